//! The values of a game's main line. That line is all that comes before the game's first `)`, so no tree is built,
//! however deeply a server nests its moves.

use crate::{ParseError, text::fault};

/// Moves and stones that are set down. The longest real games have under a thousand.
const MAX_VALUES: usize = 20_000;
const KEPT: [&str; 14] = ["GM", "SZ", "KM", "HA", "RU", "RE", "AP", "B", "W", "AB", "AW", "AE", "TB", "TW"];

pub struct Value {
    pub name: String,
    pub text: String,
    pub line: usize,
    pub column: usize,
}

impl Value {
    pub fn is_move(&self) -> bool {
        self.name == "B" || self.name == "W"
    }
}

/// A character, with its line and column.
type Symbol = (char, usize, usize);

/// The character set that a record names in `CA`. It must be known before the rest can be read.
pub fn charset_of(file: &[u8]) -> Option<&[u8]> {
    let at = file.windows(4).position(|four| !four[0].is_ascii_alphabetic() && four[1..] == *b"CA[")?;
    file[at + 4..].split(|&byte| byte == b']').next().filter(|label| !label.is_empty())
}

/// The main line of one game, counted from 1, and how many games the text has.
pub fn main_line(text: &str, skipped: usize, wanted: usize) -> Result<(Vec<Value>, usize), ParseError> {
    let lines = (1..).zip(text.split_inclusive('\n')).skip(skipped);
    let with_places =
        lines.flat_map(|(line, content)| (1..).zip(content.chars()).map(move |(column, it)| (it, line, column)));
    let mut symbols = with_places.peekable();
    let (mut values, mut games) = (Vec::new(), 0);
    while symbols.any(|(symbol, ..)| symbol == '(') {
        while symbols.next_if(|(symbol, ..)| symbol.is_whitespace()).is_some() {}
        // Text may follow a game, with brackets of its own.
        if symbols.next_if(|&(symbol, ..)| symbol == ';').is_none() {
            continue;
        }
        games += 1;
        let mut depth = 1;
        if games == wanted {
            let Some(read) = read_main_line(&mut symbols, &mut depth)? else {
                return fault(text.lines().count(), 1, "the record is cut short".into());
            };
            values = read;
        }
        skip_tree(&mut symbols, depth);
    }
    if games == 0 {
        return fault(skipped + 1, 1, "the record has no game".into());
    }
    Ok((values, games))
}

/// Reads up to the first `)`, and keeps count of how many are still to come.
fn read_main_line(
    symbols: &mut impl Iterator<Item = Symbol>,
    depth: &mut usize,
) -> Result<Option<Vec<Value>>, ParseError> {
    let (mut values, mut name, mut is_named) = (Vec::new(), String::new(), false);
    while let Some((symbol, line, column)) = symbols.next() {
        match symbol {
            ')' => {
                *depth -= 1;
                return Ok(Some(values));
            }
            '[' => {
                let Some(text) = read_value(symbols) else {
                    return fault(line, column, "this value is not closed".into());
                };
                if KEPT.contains(&name.as_str()) {
                    values.push(Value { name: name.clone(), text: text.trim().into(), line, column });
                }
                if values.len() > MAX_VALUES {
                    return fault(line, column, format!("a record has at most {MAX_VALUES} moves"));
                }
                is_named = true;
            }
            // Old records write `AddBlack` for `AB`.
            letter if letter.is_ascii_alphabetic() => {
                if std::mem::take(&mut is_named) {
                    name.clear();
                }
                name.extend(letter.is_ascii_uppercase().then_some(letter));
            }
            '(' | ';' => {
                *depth += usize::from(symbol == '(');
                name.clear();
            }
            space if space.is_whitespace() => {}
            _ => return fault(line, column, format!("{symbol:?} does not belong in SGF")),
        }
    }
    Ok(None)
}

fn read_value(symbols: &mut impl Iterator<Item = Symbol>) -> Option<String> {
    let mut text = String::new();
    loop {
        match symbols.next()?.0 {
            ']' => return Some(text),
            '\\' => text.push(symbols.next()?.0),
            symbol => text.push(symbol),
        }
    }
}

fn skip_tree(symbols: &mut impl Iterator<Item = Symbol>, mut depth: usize) {
    while depth > 0 {
        match symbols.next() {
            Some(('(', ..)) => depth += 1,
            Some((')', ..)) => depth -= 1,
            Some(('[', ..)) => drop(read_value(symbols)),
            Some(_) => {}
            None => return,
        }
    }
}
