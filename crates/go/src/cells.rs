//! Boards from spreadsheets and numeric libraries, where a point is a cell of several symbols.

use super::{
    ParseError,
    text::{fault, is_separator},
};

const SPREADSHEET_ERRORS: [&str; 9] =
    ["#REF!", "#N/A", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#ERROR!"];

/// At the start of a row they would pass for a comment.
pub fn refuse_spreadsheet_errors(text: &str) -> Result<(), ParseError> {
    for (line, content) in (1..).zip(text.lines()) {
        if let Some((at, name)) = SPREADSHEET_ERRORS.iter().find_map(|name| Some((content.find(name)?, name))) {
            return fault(
                line,
                content[..at].chars().count() + 1,
                format!("{name} is a spreadsheet's error, and not a point"),
            );
        }
    }
    Ok(())
}

/// Remembers how White is written, since -1 beside 2 is some other scheme.
#[derive(Default)]
pub struct Numbers(Option<bool>);

impl Numbers {
    pub fn symbol(&mut self, number: f64, line: usize, column: usize) -> Result<char, ParseError> {
        match number {
            0.0 => Ok('0'),
            1.0 => Ok('1'),
            2.0 | -1.0 if *self.0.get_or_insert(number < 0.0) == (number < 0.0) => Ok('2'),
            2.0 | -1.0 => fault(line, column, "the board has both -1 and 2, so it is not clear which is White".into()),
            _ => fault(line, column, format!("{number} is not a point: use 0, 1 for Black, and 2 or -1 for White")),
        }
    }
}

/// Writes each cell such as `1.0` or `-1` as one digit, in its place.
pub fn as_symbols(text: &str) -> Result<String, ParseError> {
    // Between semicolons, a comma is a decimal point.
    let text = &if text.contains(';') { with_decimal_points(text) } else { text.into() };
    let (mut numbers, mut plain) = (Numbers::default(), String::new());
    let has_minus_one = text.split(is_separator).any(|cell| cell.parse() == Ok(-1.0));
    let has_labels = text.split(is_separator).any(|cell| cell == "3");
    for (line, content) in (1..).zip(text.lines()) {
        let cells = || content.split(is_separator).filter(|cell| !cell.is_empty());
        // Elsewhere `1.` is a row's label.
        let has_bare_points = cells().all(|cell| cell.ends_with('.') && cell.parse::<f64>().is_ok());
        let (count, mut column) = (cells().count(), 1);
        for piece in content.split_inclusive(is_separator) {
            let cell = piece.trim_end_matches(is_separator);
            let is_long =
                cell.contains(['.', '-']) && !cell.starts_with('.') && (has_bare_points || !cell.ends_with('.'));
            let number = cell.parse().ok().filter(|_| count > 1 && !content.trim_start().starts_with('#'));
            match number {
                Some(number) if is_long => {
                    plain +=
                        &format!("{:1$}{2}", numbers.symbol(number, line, column)?, cell.len(), &piece[cell.len()..]);
                }
                Some(2.0) if !has_labels && has_minus_one => {
                    numbers.symbol(2.0, line, column)?;
                    plain += piece;
                }
                Some(_) | None => plain += piece,
            }
            column += piece.chars().count();
        }
        plain.push('\n');
    }
    Ok(plain)
}

fn with_decimal_points(text: &str) -> String {
    let cell = |cell: &str| match cell.replace(',', ".") {
        number if number.trim_matches([';', '\n', '"', ' ']).parse::<f64>().is_ok() => number,
        _ => cell.into(),
    };
    text.split_inclusive([';', '\n']).map(cell).collect()
}
