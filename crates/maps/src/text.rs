//! Maps that are drawn as text: the plain format, and Moving AI's.

use paintwar_territory::{Base, Cell, MAX_BASES, Rect, Team};

use crate::{Error, error::invalid};
use crate::{
    Map,
    grid::{self, Line},
};

pub fn parse(text: &str) -> Result<Map, Error> {
    let has_content = |(_, line): &Line| !line.trim().is_empty() && !line.trim_start().starts_with("//");
    let lines: Vec<Line> = (1..).zip(text.lines()).filter(has_content).collect();
    match lines.iter().take(8).position(|(_, line)| line.trim().eq_ignore_ascii_case("map")) {
        Some(end) => moving_ai(&lines[..end], &lines[end + 1..]),
        None => {
            let rows = &lines
                [lines.iter().take_while(|(_, line)| is_title(line)).count().min(lines.len().saturating_sub(1))..];
            let redrawn = grid::as_plain(rows)?.map_or_else(|| with_spaces_as_floor(rows), |rows| Ok(Some(rows)))?;
            redrawn.map_or_else(
                || plain(rows),
                |rows| plain(&rows.iter().map(|(n, row)| (*n, row.as_str())).collect::<Vec<_>>()),
            )
        }
    }
}

fn is_title(line: &str) -> bool {
    let letters = line.chars().filter(|symbol| symbol.is_alphabetic()).count();
    // A first row with a bad cell is no title, and must not be dropped as one.
    let cells = || line.split([',', ';', '\t', ' ']).map(|cell| cell.trim_matches('"')).filter(|it| !it.is_empty());
    let tiles = cells().filter(|cell| matches!(*cell, "." | "#" | "+") || cell.parse::<f64>().is_ok()).count();
    let is_row = tiles >= 2 && 2 * tiles > cells().count() || line.matches(['0', '1']).count() > letters;
    letters >= 3 && letters > line.matches(['.', '#', '+']).count() && !is_row && !line.contains("#REF!")
}

/// The rows with a dot for each space, unless spaces only part the tiles.
fn with_spaces_as_floor(rows: &[Line]) -> Result<Option<Vec<(usize, String)>>, Error> {
    let gaps = |line: &str| symbols(line.trim()).map(|(column, _)| column).collect::<Vec<_>>();
    let is_even = |line: &str| gaps(line).windows(3).all(|three| three[1] - three[0] == three[2] - three[1]);
    let first = rows.first().map(|(_, line)| gaps(line)).unwrap_or_default();
    let has_dots = rows.iter().any(|(_, line)| line.contains('.'));
    let is_parted =
        |line: &str| if has_dots { is_even(line) || gaps(line) == first } else { is_even(line) && gaps(line) == first };
    let Some((number, _)) = rows.iter().find(|(_, line)| !is_parted(line)) else { return Ok(None) };
    if has_dots || rows.iter().any(|(_, line)| line.contains('\t')) {
        return invalid(format!("line {number}: it is not clear which spaces are floor: write . for all of it"));
    }
    // Editors drop the spaces at the end of a line, and leave nothing of a row that is all floor.
    let width = rows.iter().map(|(_, line)| line.trim_end().chars().count()).max().unwrap_or(0);
    if let Some(pair) = rows.windows(2).find(|pair| pair[1].0 > pair[0].0 + 1) {
        return invalid(format!(
            "line {}: with spaces as floor, this may or may not be a row: write . for floor",
            pair[0].0 + 1
        ));
    }
    if width.max(rows.len()) > paintwar_territory::MAX_SIDE as usize {
        return invalid(format!("a map's side is at most {}", paintwar_territory::MAX_SIDE));
    }
    Ok(Some(
        rows.iter()
            .map(|&(number, line)| (number, format!("{:.<width$}", line.trim_end().replace(' ', "."))))
            .collect(),
    ))
}

fn moving_ai(header: &[Line], rows: &[Line]) -> Result<Map, Error> {
    let size = |key: &str| {
        let stated = header.iter().find_map(|&(number, line)| {
            let (name, value) = line.trim().split_once(char::is_whitespace)?;
            name.eq_ignore_ascii_case(key).then_some((number, value.trim()))
        });
        let Some((number, value)) = stated else { return invalid(format!("the header has no `{key}` line")) };
        value.parse::<usize>().or_else(|_| invalid(format!("line {number}: {value:?} is not a {key}")))
    };
    let (width, height) = (size("width")?, size("height")?);
    if rows.len() != height {
        return invalid(format!("the header says {height} rows, but there are {}", rows.len()));
    }
    read_rows(rows, width, "`.`, G or S for floor, or @, O, T or W for a wall", |symbol, _, _| {
        match symbol.to_ascii_uppercase() {
            '.' | 'G' | 'S' => Some(Cell::NEUTRAL),
            '@' | 'O' | 'T' | 'W' => Some(Cell::WALL),
            _ => None,
        }
    })
}

fn plain(rows: &[Line]) -> Result<Map, Error> {
    let Some((_, first)) = rows.first() else { return invalid("there is no map") };
    let mut bases: Vec<Base> = Vec::new();
    let expected = "`.` for floor, # for a wall, + for an obstacle or 1 to 9 for a base (start a title line with //)";
    let map = read_rows(rows, symbols(first).count(), expected, |symbol, x, y| match symbol {
        '.' => Some(Cell::NEUTRAL),
        '#' => Some(Cell::WALL),
        '+' => Some(Cell::OBSTACLE),
        '1'..='9' => {
            let team = symbol as Team - '0' as Team;
            let is_over_limit = bases.len() > MAX_BASES;
            match bases.last_mut() {
                Some(last) if last.team == team && last.rect.y == y && last.rect.x + last.rect.w == x => {
                    last.rect.w += 1
                }
                _ if is_over_limit => {}
                _ => bases.push(Base { team, rect: Rect::tile(x, y) }),
            }
            Some(Cell::NEUTRAL)
        }
        _ => None,
    })?;
    if bases.len() > MAX_BASES {
        return Err(paintwar_territory::Error::BaseCount.into());
    }
    crate::map::stack(&mut bases);
    Ok(Map { bases, ..map })
}

/// A row's symbols with their columns. Spaces between them are passed over.
fn symbols(line: &str) -> impl Iterator<Item = (usize, char)> {
    (1..).zip(line.chars()).filter(|(_, symbol)| !symbol.is_whitespace())
}

fn read_rows(
    rows: &[Line],
    width: usize,
    expected: &str,
    mut read: impl FnMut(char, u32, u32) -> Option<Cell>,
) -> Result<Map, Error> {
    // The terrain grows with the text, so a header cannot claim more memory than its file fills.
    let mut terrain = Vec::new();
    for (y, &(number, line)) in (0..).zip(rows) {
        for (x, (column, symbol)) in (0..).zip(symbols(line)) {
            let Some(cell) = read(symbol, x, y) else {
                return invalid(format!("line {number}, column {column}: {symbol:?} is not a tile: use {expected}"));
            };
            terrain.push(cell);
        }
        let found = terrain.len() - y as usize * width;
        if found != width {
            return invalid(format!("line {number}: this row has {found} tiles, but the map is {width} wide"));
        }
    }
    let side = |len: usize| len.try_into().unwrap_or(u32::MAX);
    Ok(Map { terrain, ..Map::open(side(width), side(rows.len()))? })
}
