//! Go boards in JSON, which is scanned and not parsed so that a fault keeps its line and column.

use super::{
    ParseError,
    cells::Numbers,
    text::{Row, fault, is_separator},
};

/// An element of a row that is an array, with its quotes, and the line and column at which it begins.
struct Element(String, usize, usize);

pub fn json_rows(text: &str) -> Result<Vec<Row>, ParseError> {
    let (mut rows, mut row, mut depth, mut quoted) = (Vec::new(), Row::new(1), 0, false);
    let (mut place, mut element, mut numbers) = ((1, 1), None, Numbers::default());
    let strings = || text.split('"').skip(1).step_by(2);
    let is_space_empty = !strings().any(|row| row.contains(['.', '+', '-', '_', '0', '·']));
    let is_parted = |row: &str| {
        row.len() > 2 && row.len() % 2 == 1 && row.bytes().enumerate().all(|(at, it)| (it == b' ') == (at % 2 == 1))
    };
    if is_space_empty && strings().next().is_some() && strings().all(is_parted) {
        return fault(
            1,
            1,
            "the spaces may be empty points, or may only part the stones: write . for an empty point".into(),
        );
    }
    for (line, content) in (1..).zip(text.lines()) {
        for (column, symbol) in (1..).zip(content.chars().chain([' '])) {
            place = (line, column);
            quoted ^= symbol == '"';
            if depth == 2 && (quoted || symbol == '"' || !is_separator(symbol) && symbol != ']') {
                element.get_or_insert_with(|| Element(String::new(), line, column)).0.push(symbol);
                continue;
            }
            if let Some(Element(text, line, column)) = element.take() {
                row.push(point(&text, &mut numbers, line, column)?, line, column)?;
            }
            let ends_row = match symbol {
                '"' => !quoted && depth == 1,
                '[' if !quoted => {
                    depth += 1;
                    false
                }
                ']' if !quoted && depth > 0 => {
                    depth -= 1;
                    depth == 1
                }
                ' ' if quoted && depth == 1 && is_space_empty => row.push('.', line, column).map(|()| false)?,
                _ if is_separator(symbol) => false,
                _ if quoted && depth == 1 => row.push(symbol, line, column).map(|()| false)?,
                _ => return fault(line, column, format!("{symbol:?} does not belong in an array of rows")),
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
    fault(place.0, place.1, problem.into())
}

/// The one symbol that an element stands for.
fn point(element: &str, numbers: &mut Numbers, line: usize, column: usize) -> Result<char, ParseError> {
    let text = element.trim_matches('"').trim();
    let mut symbols = text.chars();
    match (text.parse::<f64>(), symbols.next(), symbols.next()) {
        (Ok(number), ..) => numbers.symbol(number, line, column),
        (_, None, _) => Ok('0'),
        (_, Some(symbol), None) => Ok(symbol),
        _ if element == "null" => Ok('0'),
        _ => fault(line, column, "this element is not one point: use 0, 1 or 2, or a string of one symbol".into()),
    }
}
