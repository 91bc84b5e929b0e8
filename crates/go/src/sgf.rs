//! The end of the main line of an SGF record. That line is all that comes before the first `)`, so no tree is built,
//! however deeply a server nests its moves.

use super::{Colour, ParseError, Position, text::fault};

/// Moves and stones that are set down. The longest real games have under a thousand.
const MAX_VALUES: usize = 20_000;

struct Value {
    name: String,
    text: String,
    line: usize,
    column: usize,
}

/// `None` if the text is not SGF.
pub fn read(text: &str) -> Option<Result<Position, ParseError>> {
    let is_start = |line: &str| {
        line.trim_start()
            .strip_prefix('(')
            .is_some_and(|rest| rest.trim().is_empty() || rest.trim_start().starts_with(';'))
    };
    let skipped = text.lines().position(is_start)?;
    Some(main_line(text, skipped).and_then(|values| play_out(&values)))
}

fn main_line(text: &str, skipped: usize) -> Result<Vec<Value>, ParseError> {
    let lines = (1..).zip(text.split_inclusive('\n')).skip(skipped);
    let mut symbols =
        lines.flat_map(|(line, content)| (1..).zip(content.chars()).map(move |(column, it)| (it, line, column)));
    let (mut values, mut name, mut is_named) = (Vec::new(), String::new(), false);
    while let Some((symbol, line, column)) = symbols.next() {
        match symbol {
            ')' => return Ok(values),
            '[' => {
                let mut text = String::new();
                loop {
                    match symbols.next().map(|(symbol, ..)| symbol) {
                        Some(']') => break,
                        Some('\\') => text.extend(symbols.next().map(|(symbol, ..)| symbol)),
                        Some(symbol) => text.push(symbol),
                        None => return fault(line, column, "this value is not closed".into()),
                    }
                }
                if ["GM", "SZ", "KM", "B", "W", "AB", "AW", "AE"].contains(&name.as_str()) {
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
            '(' | ';' => name.clear(),
            space if space.is_whitespace() => {}
            _ => return fault(line, column, format!("{symbol:?} does not belong in SGF")),
        }
    }
    fault(text.lines().count(), 1, "the record is cut short".into())
}

fn play_out(values: &[Value]) -> Result<Position, ParseError> {
    let named = |name: &str| values.iter().find(|value| value.name == name && !value.text.is_empty());
    let refuse = |value: &Value, problem: &str| {
        fault(value.line, value.column, format!("{}[{:.20}]: {problem}", value.name, value.text))
    };
    if let Some(game) = named("GM").filter(|game| game.text != "1") {
        return refuse(game, "this is a record of another game than Go");
    }
    let size = named("SZ").map_or("19", |size| &size.text);
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=52).contains(side));
    let (across, down) = size.split_once(':').unwrap_or((size, size));
    let (Some(width), Some(height)): (Option<usize>, _) = (side(across), side(down)) else {
        return refuse(named("SZ").expect("the default is a size"), "a side is from 1 to 52");
    };
    let place = |text: &str| {
        let axis = |letter: u8| (b'a'..=b'z').chain(b'A'..=b'Z').position(|it| it == letter);
        let &[x, y] = text.as_bytes() else { return None };
        axis(x).zip(axis(y)).filter(|&(x, y)| x < width && y < height)
    };
    let mut position =
        Position { width, points: vec![None; width * height], komi: named("KM").map(|it| it.text.clone()) };
    for value in values {
        let (colour, is_move) = match value.name.as_str() {
            "B" | "AB" => (Some(Colour::Black), value.name == "B"),
            "W" | "AW" => (Some(Colour::White), value.name == "W"),
            "AE" => (None, false),
            _ => continue,
        };
        if value.text.is_empty() || is_move && value.text == "tt" && place("tt").is_none() {
            continue;
        }
        let (from, to) = value.text.split_once(':').filter(|_| !is_move).unwrap_or((&value.text, &value.text));
        let Some(((x, y), (last_x, last_y))) = place(from).zip(place(to)).filter(|(a, b)| a.0 <= b.0 && a.1 <= b.1)
        else {
            return refuse(value, &format!("this is not on the {width}×{height} board"));
        };
        match colour.filter(|_| is_move) {
            Some(colour) if !position.play(y * width + x, colour) => {
                return refuse(value, "there is a stone there already");
            }
            Some(_) => {}
            None => (y..=last_y).for_each(|y| position.points[y * width + x..=y * width + last_x].fill(colour)),
        }
    }
    Ok(position)
}
