//! SGF records: the position at the end of a game's main line, and what the record says about scoring it.

mod lexer;
mod record;

use lexer::Value;
pub use lexer::charset_of;
pub use record::Record;

use super::{Colour, ParseError, Position, text::fault};

/// `None` if the text is not SGF. `game` chooses one of a collection, from 1.
pub fn read(text: &str, game: Option<usize>) -> Option<Result<Position, ParseError>> {
    let is_start = |line: &str| {
        let rest = line.trim_start().strip_prefix('(');
        rest.is_some_and(|rest| rest.trim().is_empty() || rest.trim_start().starts_with(';'))
    };
    let skipped = text.lines().position(is_start)?;
    Some(choose(text, skipped, game).and_then(|values| play_out(&values)))
}

/// Go servers have formats of their own, which would otherwise be taken for a badly typed board.
pub fn refuse_other_records(text: &str) -> Result<(), ParseError> {
    let is_ngf_move = |line: &str| {
        let letters = line.trim().as_bytes();
        letters.len() == 9 && letters.starts_with(b"PM") && matches!(letters[4], b'B' | b'W')
    };
    for (line, content) in (1..).zip(text.lines()) {
        let format = match content.trim() {
            "\\HS" | "\\GS" => "GIB, Tygem's format",
            _ if is_ngf_move(content) => "NGF, WBaduk's format",
            _ => continue,
        };
        return fault(line, 1, format!("this is {format}, which is not read: convert it to SGF"));
    }
    Ok(())
}

fn choose(text: &str, skipped: usize, game: Option<usize>) -> Result<Vec<Value>, ParseError> {
    let (values, games) = lexer::main_line(text, skipped, game.unwrap_or(1))?;
    match game {
        None if games > 1 => {
            fault(skipped + 1, 1, format!("this is a collection of {games} games: choose one with --game"))
        }
        Some(game) if game == 0 || game > games => {
            fault(skipped + 1, 1, format!("there is no game {game}: its games are 1 to {games}"))
        }
        _ => Ok(values),
    }
}

fn named<'a>(values: &'a [Value], name: &str) -> Option<&'a Value> {
    values.iter().find(|value| value.name == name && !value.text.is_empty())
}

fn refuse<T>(value: &Value, problem: &str) -> Result<T, ParseError> {
    fault(value.line, value.column, format!("{}[{:.20}]: {problem}", value.name, value.text))
}

fn size_of(values: &[Value]) -> Result<(usize, usize), ParseError> {
    let Some(size) = named(values, "SZ") else { return Ok((19, 19)) };
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=52).contains(side));
    let (across, down) = size.text.split_once(':').unwrap_or((&size.text, &size.text));
    side(across).zip(side(down)).map_or_else(|| refuse(size, "a side is from 1 to 52"), Ok)
}

/// The indexes of the points that a value names: one, or a rectangle such as `aa:cc`. A pass has none.
fn points_of(value: &Value, (width, height): (usize, usize)) -> Result<Vec<usize>, ParseError> {
    let place = |text: &str| {
        let axis = |letter: u8| (b'a'..=b'z').chain(b'A'..=b'Z').position(|it| it == letter);
        let &[x, y] = text.as_bytes() else { return None };
        axis(x).zip(axis(y)).filter(|&(x, y)| x < width && y < height)
    };
    if value.text.is_empty() || value.is_move() && value.text == "tt" && place("tt").is_none() {
        return Ok(Vec::new());
    }
    let (from, to) = value.text.split_once(':').filter(|_| !value.is_move()).unwrap_or((&value.text, &value.text));
    let corners = place(from).zip(place(to)).filter(|(a, b)| a.0 <= b.0 && a.1 <= b.1);
    let Some(((left, top), (right, bottom))) = corners else {
        return refuse(value, &format!("this is not on the {width}×{height} board"));
    };
    Ok((top..=bottom).flat_map(|y| y * width + left..=y * width + right).collect())
}

/// Handicap stones are set down before White's first move, or played as Black's first moves.
fn handicap_of(values: &[Value], size: (usize, usize)) -> Result<u32, ParseError> {
    let Some(value) = named(values, "HA") else { return Ok(0) };
    let Ok(handicap) = value.text.parse::<u32>() else { return refuse(value, "a handicap is a number of stones") };
    if handicap < 2 {
        return Ok(0);
    }
    let mut placed = 0;
    for value in values.iter().take_while(|value| value.name != "W" || value.text.is_empty()) {
        if value.name == "AB" || value.name == "B" {
            placed += points_of(value, size)?.len();
        }
    }
    if placed < handicap as usize {
        return refuse(value, "the record has a handicap, but does not place its stones: add them with AB");
    }
    Ok(handicap)
}

fn play_out(values: &[Value]) -> Result<Position, ParseError> {
    if let Some(game) = named(values, "GM").filter(|game| game.text != "1") {
        return refuse(game, "this is a record of another game than Go");
    }
    let size = size_of(values)?;
    let mut position = Position { width: size.0, points: vec![None; size.0 * size.1], record: None };
    // Whose territory each point is marked as. Marks that a move follows were only a comment.
    let mut marks = Vec::new();
    for value in values {
        let colour = match value.name.as_str() {
            "B" | "AB" | "TB" => Some(Colour::Black),
            "W" | "AW" | "TW" => Some(Colour::White),
            "AE" => None,
            _ => continue,
        };
        for point in points_of(value, size)? {
            if value.name.starts_with('T') {
                marks.resize(position.points.len(), None);
                marks[point] = colour;
                continue;
            }
            marks.clear();
            match colour {
                Some(colour) if value.is_move() => position.play(point, colour),
                _ => position.points[point] = colour,
            }
        }
    }
    let mut dead_stones = 0;
    for (stone, mark) in position.points.iter_mut().zip(&marks) {
        if stone.is_some() && mark.is_some() && stone != mark {
            *stone = None;
            dead_stones += 1;
        }
    }
    let text = |name: &str| named(values, name).map(|value| value.text.clone());
    position.record = Some(Record {
        komi: text("KM"),
        result: text("RE"),
        rules: text("RU").unwrap_or_default().to_lowercase(),
        is_from_fox: values.iter().any(|value| value.name == "AP" && value.text.to_lowercase().contains("fox")),
        handicap: handicap_of(values, size)?,
        has_territory_marks: !marks.is_empty(),
        dead_stones,
    });
    Ok(position)
}
