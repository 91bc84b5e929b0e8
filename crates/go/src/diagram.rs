//! The diagrams of Sensei's Library, whose lines begin with `$$`.

use super::{
    Colour, ParseError, Position,
    text::{Row, fault},
};

pub fn read(text: &str) -> Result<Position, ParseError> {
    let lines = (1..).zip(text.lines()).skip_while(|(_, content)| !content.trim_start().starts_with("$$"));
    let mut lines = lines
        .filter(|(_, it)| !it.trim().is_empty())
        .map_while(|(line, it)| Some((line, it.trim_start().strip_prefix("$$")?, it)))
        .peekable();
    let is_edge = |rest: &str| rest.contains('-') && rest.trim_matches(['-', '+', ' ', '|']).is_empty();
    let is_drawn = |rest: &str| {
        is_edge(rest)
            || rest.starts_with(' ')
                && rest
                    .split_whitespace()
                    .all(|word| word.len() == 1 || word.contains(['.', '|']) && !word.contains(char::is_lowercase))
    };
    let heading = lines.next_if(|(_, rest, _)| !is_drawn(rest)).map_or("", |(_, rest, _)| rest);
    let (mut rows, mut moves, mut edges) = (Vec::new(), Vec::new(), [false; 4]);
    // Links and arrows follow the board.
    for (line, rest, content) in
        lines.filter(|(_, rest, _)| !rest.trim().is_empty() && !rest.trim_start().starts_with(['[', '{']))
    {
        if is_edge(rest) {
            edges[usize::from(!rows.is_empty())] = true;
            continue;
        }
        (edges[2], edges[3]) = (rest.trim().starts_with('|'), rest.trim().ends_with('|'));
        let (mut row, skipped) = (Row::new(line), content.chars().count() - rest.chars().count());
        for (column, symbol) in (skipped + 1..).zip(rest.chars()).filter(|&(_, it)| it != '|' && !it.is_whitespace()) {
            moves.extend(
                symbol.to_digit(10).map(|digit| ((digit + 9) % 10, rows.len(), row.points.len(), line, column)),
            );
            let plain = match symbol {
                'X' | 'B' | '#' | 'Y' | 'Z' => 'X',
                'O' | 'W' | '@' | 'Q' | 'P' => 'O',
                '.' | ',' | 'C' | 'S' | 'T' | 'M' | 'a'..='z' | '0'..='9' => '.',
                _ => return fault(line, column, format!("{symbol:?} is not a point that is known")),
            };
            row.push(plain, line, column)?;
        }
        rows.push(row);
    }
    if edges.contains(&true) && edges.contains(&false) {
        return fault(
            rows.first().map_or(1, |row| row.line),
            1,
            "the diagram shows only part of a board, which has no score".into(),
        );
    }
    let mut position = Position::of_rows(rows)?;
    moves.sort_unstable();
    for (at, &(number, y, x, line, column)) in moves.iter().enumerate() {
        if at > 0 && moves[at - 1].0 == number {
            return fault(line, column, "this move's number comes twice".into());
        }
        let is_black = number.is_multiple_of(2) != heading.starts_with('W');
        position.play(y * position.width + x, if is_black { Colour::Black } else { Colour::White });
    }
    Ok(position)
}
