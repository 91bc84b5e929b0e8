//! Go's area scoring: enclosure on a board without bases, where every stone counts as connected and alive.

use crate::{Cell, MAX_SIDE, State, regions::enclose};

/// What is on a point, or whom it counts for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    /// Black.
    Black = 1,
    /// White.
    White = 2,
}

/// A Go position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    width: usize,
    points: Vec<Option<Colour>>,
}

/// Why text is not a Go position.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {problem}")]
pub struct ParseError {
    line: usize,
    column: usize,
    problem: String,
}

/// The points of one row, with the line that it is on and the column after its end.
struct Row {
    points: Vec<Option<Colour>>,
    line: usize,
    columns: Vec<usize>,
}

impl Position {
    /// Reads a board as people type it.
    ///
    /// A stone is `X`, `B` or `1` for Black and `O`, `W` or `2` for White, in either case; an empty point is `.`,
    /// `+`, `-`, `_` or `0`. Points may be parted by spaces, commas or bars. Coordinate labels, blank lines and lines
    /// that start with `#` are passed over. A JSON array of rows, each a string or an array, is read too.
    pub fn parse(text: &str) -> Result<Self, ParseError> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let rows = if text.trim_start().starts_with('[') { json_rows(&text)? } else { typed_rows(&text)? };
        let fault = |line, column, problem| Err(ParseError { line, column, problem });
        let Some(first) = rows.first() else { return fault(1, 1, "there is no board".into()) };
        let width = first.points.len();
        if width.max(rows.len()) > MAX_SIDE as usize {
            return fault(first.line, 1, format!("a board's side is at most {MAX_SIDE}"));
        }
        if let Some(row) = rows.iter().find(|row| row.points.len() != width) {
            let column = row.columns.get(width).copied().unwrap_or_else(|| row.columns.last().map_or(1, |c| c + 1));
            let problem = format!("this row has {} points, but the first has {width}", row.points.len());
            return fault(row.line, column, problem);
        }
        Ok(Self { width, points: rows.into_iter().flat_map(|row| row.points).collect() })
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The stone on each point, row by row from the top.
    pub fn stones(&self) -> &[Option<Colour>] {
        &self.points
    }

    /// Whom each point counts for: its stone's colour, or the one colour that borders its empty region.
    pub fn ownership(&self) -> Vec<Option<Colour>> {
        let stone = |colour: Colour| Cell::new(colour as u16, State::Connected);
        let mut cells: Vec<Cell> = self.points.iter().map(|point| point.map_or(Cell::NEUTRAL, stone)).collect();
        enclose(&mut cells, self.width, &mut vec![0; self.points.len()]);
        cells.iter().map(|cell| [None, Some(Colour::Black), Some(Colour::White)][usize::from(cell.team())]).collect()
    }
}

impl Row {
    fn new(line: usize) -> Self {
        Self { points: Vec::new(), line, columns: Vec::new() }
    }

    fn push(&mut self, symbol: char, line: usize, column: usize) -> Result<(), ParseError> {
        self.points.push(match symbol.to_ascii_uppercase() {
            'X' | 'B' | '1' | '●' => Some(Colour::Black),
            'O' | 'W' | '2' | '○' => Some(Colour::White),
            '.' | '+' | '-' | '_' | '0' | '·' => None,
            _ => {
                let problem = format!(
                    "{symbol:?} is not a point: use X, B or 1, O, W or 2, and . or 0; start a title line with #"
                );
                return Err(ParseError { line, column, problem });
            }
        });
        (self.line, _) = (line, self.columns.push(column));
        Ok(())
    }
}

fn is_separator(symbol: char) -> bool {
    symbol.is_whitespace() || matches!(symbol, ',' | ';' | '|' | '"')
}

/// JSON is scanned and not parsed, so that a fault keeps its line and column.
fn json_rows(text: &str) -> Result<Vec<Row>, ParseError> {
    let (mut rows, mut row, mut depth, mut quoted) = (Vec::new(), Row::new(1), 0, false);
    let mut place = (1, 1);
    for (line, content) in (1..).zip(text.lines()) {
        for (column, symbol) in (1..).zip(content.chars()) {
            place = (line, column);
            let ends_row = match symbol {
                '"' => {
                    quoted = !quoted;
                    !quoted && depth == 1
                }
                '[' if !quoted && depth < 2 => {
                    depth += 1;
                    false
                }
                ']' if !quoted && depth > 0 => {
                    depth -= 1;
                    depth == 1
                }
                _ if is_separator(symbol) => false,
                _ if (depth == 1 && !quoted) || depth == 0 || symbol == '-' && !quoted => {
                    let problem = format!("{symbol:?} does not belong in an array of rows of 0, 1, 2 or strings");
                    return Err(ParseError { line, column, problem });
                }
                _ => row.push(symbol, line, column).map(|()| false)?,
            };
            if ends_row {
                rows.push(std::mem::replace(&mut row, Row::new(line)));
            }
        }
    }
    let problem = match rows.first() {
        _ if depth != 0 || quoted => "the array is not closed",
        Some(first) if first.points.is_empty() => "the first row is empty",
        _ => return Ok(rows),
    };
    Err(ParseError { line: place.0, column: place.1, problem: problem.into() })
}

fn typed_rows(text: &str) -> Result<Vec<Row>, ParseError> {
    let is_blank = |content: &str| content.chars().all(is_separator) || content.trim_start().starts_with('#');
    let mut lines: Vec<(usize, &str)> = (1..).zip(text.lines()).filter(|(_, content)| !is_blank(content)).collect();
    let count = lines.len();
    let is_frame = |content: &str| {
        let content = content.trim();
        text.contains('|') && content.len() > 2 && content.trim_matches('+').chars().all(|symbol| symbol == '-')
    };
    lines.retain(|(_, content)| !is_frame(content));
    let has_digit_stones =
        |content: &&str| content.chars().all(|symbol| is_separator(symbol) || "012".contains(symbol));
    let all_digits = lines.iter().map(|(_, content)| *content).all(|content| has_digit_stones(&content));
    if !all_digits {
        for end in [lines.len().saturating_sub(1), 0] {
            if lines.len() > 1 && is_column_labels(lines[end].1) {
                lines.remove(end);
            }
        }
    }
    // Plain 0, 1 and 2 are stones, unless something else shows that the board has labels.
    let may_have_labels = !all_digits || lines.len() < count;
    let numbers = |label: fn(&str) -> &str| -> bool {
        let numbers: Option<Vec<i64>> = lines.iter().map(|(_, content)| label(content).parse().ok()).collect();
        let steps_by = |numbers: &[i64], step| numbers.windows(2).all(|pair| pair[1] - pair[0] == step);
        may_have_labels && numbers.is_some_and(|numbers| steps_by(&numbers, 1) || steps_by(&numbers, -1))
    };
    let left = numbers(leading_digits);
    let right = left && lines.iter().all(|(_, content)| trailing_digits(content) == leading_digits(content));
    let right = right && numbers(trailing_digits) || !left && numbers(trailing_digits) && lines.len() > 3;

    let read = |&(line, content): &(usize, &str)| {
        let indent = content.len() - content.trim_start_matches(is_separator).len();
        let start = if left { indent + leading_digits(content).len() } else { 0 };
        let start = start + usize::from(left && content[start..].starts_with(':'));
        let end = content.trim_end_matches(is_separator).len() - if right { trailing_digits(content).len() } else { 0 };
        let mut row = Row::new(line);
        for (column, (offset, symbol)) in (1..).zip(content.char_indices()) {
            if (start..end).contains(&offset) && !is_separator(symbol) {
                row.push(symbol, line, column)?;
            }
        }
        if row.points.is_empty() {
            return Err(ParseError { line, column: 1, problem: "this row has no points".into() });
        }
        Ok(row)
    };
    lines.iter().map(read).collect()
}

fn leading_digits(content: &str) -> &str {
    let content = content.trim_start_matches(is_separator);
    &content[..content.len() - content.trim_start_matches(|symbol: char| symbol.is_ascii_digit()).len()]
}

fn trailing_digits(content: &str) -> &str {
    let content = content.trim_end_matches(is_separator);
    &content[content.trim_end_matches(|symbol: char| symbol.is_ascii_digit()).len()..]
}

/// `A B C …`, with or without `I`, or numbers that count up from 0 or 1.
fn is_column_labels(content: &str) -> bool {
    let joined: String = content.chars().filter(|&symbol| !is_separator(symbol)).collect::<String>().to_uppercase();
    let counts_from = |first: usize| {
        let whole: String = (first..).take(joined.len()).map(|n| n.to_string()).collect();
        let last_digits: String = (first..).take(joined.len()).map(|n| (n % 10).to_string()).collect();
        whole.starts_with(&joined) || last_digits == joined
    };
    ["ABCDEFGHJKLMNOPQRSTUVWXYZ", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"].iter().any(|letters| letters.starts_with(&joined))
        || joined.len() > 1 && (counts_from(0) || counts_from(1))
}
