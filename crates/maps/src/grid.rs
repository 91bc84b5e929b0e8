//! Maps from spreadsheets and level editors: a cell for each tile, parted by commas, semicolons or tabs.

use crate::{Error, error::invalid};

/// A line of the file, with its number.
pub type Line<'a> = (usize, &'a str);

/// The same rows in the plain format, or `None` if they are not a grid.
pub fn as_plain(rows: &[Line]) -> Result<Option<Vec<(usize, String)>>, Error> {
    let has = |symbol: char| rows.iter().any(|(_, line)| line.trim().contains(symbol));
    let Some(separator) = [';', ',', '\t'].into_iter().find(|&it| has(it)).or(has('0').then_some(' ')) else {
        return Ok(None);
    };
    let cells = |line| cells_of(line, separator);
    let all = || rows.iter().flat_map(|&(_, line)| cells(line));
    let number = |cell: &str| cell.parse::<f64>().ok().filter(|number| number.is_finite());
    let is_numeric = all().all(|cell| !matches!(cell, "." | "#" | "+"));
    // Tiled exports -1 for no tile, and numbers its tiles from 0.
    let floor = if all().any(|cell| number(cell) == Some(-1.0)) { -1.0 } else { 0.0 };
    // Where floor has a sign of its own, a blank is no tile: it is a blank row, or what follows a last separator.
    let is_blank_floor = !all().any(|cell| cell == "." || number(cell) == Some(floor));
    let mut plain = Vec::new();
    for &(line, content) in rows {
        let cells: Vec<_> = cells(content).collect();
        let used = if is_blank_floor {
            cells.len()
        } else {
            cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
        };
        let symbol = |(column, &cell): (usize, &&str)| match (cell, number(cell)) {
            ("" | ".", _) => Ok('.'),
            ("#", _) => Ok('#'),
            ("+", _) => Ok('+'),
            (_, Some(number)) if number == floor => Ok('.'),
            (_, Some(number))
                if is_numeric && (number == 1.0 || floor < 0.0 && number >= 0.0) && number.fract() == 0.0 =>
            {
                Ok('#')
            }
            (_, Some(number)) if !is_numeric && (1.0..=9.0).contains(&number) && number.fract() == 0.0 => {
                Ok((b'0' + number as u8).into())
            }
            _ => invalid(format!(
                "line {line}, cell {column}: {:?} is not a tile: use 0 and 1 alone for floor and wall, or else . for floor, \
                 # for a wall, + for an obstacle and 1 to 9 for a base",
                format!("{cell:.20}")
            )),
        };
        let row: String = (1..).zip(&cells[..used]).map(symbol).collect::<Result<_, _>>()?;
        plain.extend((!row.is_empty()).then_some((line, row)));
    }
    Ok(Some(plain))
}

/// With no separator but spaces, `0110` is four cells.
fn cells_of(line: &str, separator: char) -> Box<dyn Iterator<Item = &str> + '_> {
    match separator {
        ' ' if line.trim().contains(' ') => Box::new(line.split_whitespace()),
        ' ' => Box::new(line.trim().split_inclusive(|_| true)),
        _ => Box::new(line.split(separator).map(|cell| cell.trim().trim_matches('"').trim())),
    }
}
