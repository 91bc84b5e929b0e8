use std::{io::Write, path::PathBuf};

use encoding_rs::{Encoding, UTF_8};
use paintwar_go::{Colour, Position, Record, charset_of};
use serde::Serialize;

use crate::{
    failure::{Failure, Outcome, in_file},
    files::{print_json, read_bytes},
};

/// Score a Go position by area. Stones count as alive, unless an SGF record marks them dead
#[derive(clap::Args)]
#[command(after_help = "Example:\n  printf '.....\\nXXXXX\\n.....\\nOOOOO\\n.....\\n' | paintwar score - --komi 6.5")]
pub struct Arguments {
    /// SGF, or a line for each row with X for Black, O for White and . for empty; - is standard input
    board: PathBuf,
    /// Points that are added to White's area [default: an SGF record's, or else 0]
    #[arg(long, value_name = "K", allow_negative_numbers = true)]
    komi: Option<f64>,
    /// Which game of an SGF collection, from 1
    #[arg(long, value_name = "N")]
    game: Option<usize>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Point {
    x: usize,
    y: usize,
}

#[derive(Serialize)]
struct Side {
    stones: usize,
    territory: usize,
    territory_points: Vec<Point>,
}

#[derive(Serialize)]
struct Result {
    black: Side,
    white: Side,
    neutral: usize,
    neutral_points: Vec<Point>,
    komi: f64,
    /// Points that White gets besides the komi.
    handicap_compensation: u32,
    dead_stones: u32,
    /// A record's own result, and why it is not this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    recorded_result: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    difference: Option<&'static str>,
    margin: f64,
    winner: &'static str,
    ownership: Vec<String>,
}

/// In some character sets a letter's second byte is a bracket or a backslash, so a record must be decoded as it says.
fn decode(file: &[u8]) -> std::result::Result<String, String> {
    let label = charset_of(file).filter(|_| !file.is_ascii()).unwrap_or(b"UTF-8");
    let Some(encoding) = Encoding::for_label_no_replacement(label) else {
        return Err(format!(
            "CA[{:.20}] is not a character set that is known: save it as UTF-8",
            UTF_8.decode(label).0
        ));
    };
    Ok(encoding.output_encoding().decode(file).0.into())
}

pub fn run(Arguments { board, komi, game, json }: Arguments, out: &mut impl Write) -> Outcome {
    if komi.is_some_and(|komi| !komi.is_finite()) {
        return Err(Failure::Input("--komi must be a number".into()));
    }
    let text = decode(&read_bytes(&board)?).map_err(in_file(&board))?;
    let position = Position::parse_game(&text, game).map_err(in_file(&board))?;
    let record = position.record();
    let komi = match komi {
        Some(komi) => komi,
        None => record.map_or(Ok(0.0), Record::komi).map_err(in_file(&board))?,
    };
    let handicap_compensation = record.map_or(0, Record::handicap_compensation);
    let (width, stones, owners) = (position.width(), position.stones(), position.ownership());
    let empty_points = |owner: Option<Colour>| -> Vec<Point> {
        let points = (0..stones.len()).filter(|&point| stones[point].is_none() && owners[point] == owner);
        points.map(|point| Point { x: point % width, y: point / width }).collect()
    };
    let [black, white] = [Some(Colour::Black), Some(Colour::White)].map(|colour| {
        let territory_points = empty_points(colour);
        Side {
            stones: stones.iter().filter(|&&stone| stone == colour).count(),
            territory: territory_points.len(),
            territory_points,
        }
    });
    let lead = (black.stones + black.territory) as f64
        - (white.stones + white.territory) as f64
        - f64::from(handicap_compensation);
    // To as many decimals as the komi has, so that 5 less 4.9 is 0.1.
    let decimals = komi.to_string().split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let margin = format!("{:.decimals$}", lead - komi).parse().unwrap_or(lead - komi);
    let winner =
        [(margin > 0.0, "black"), (margin < 0.0, "white")].iter().find(|side| side.0).map_or("draw", |side| side.1);
    let symbol = |owner: &Option<Colour>| owner.map_or('.', |colour| if colour == Colour::Black { 'X' } else { 'O' });
    let ownership = owners.chunks(width).map(|row| row.iter().map(symbol).collect()).collect();
    let neutral_points = empty_points(None);
    let result = Result {
        black,
        white,
        neutral: neutral_points.len(),
        neutral_points,
        komi,
        handicap_compensation,
        dead_stones: record.map_or(0, |record| record.dead_stones),
        recorded_result: record.and_then(|record| record.result.clone()),
        difference: record.and_then(|record| record.why_it_differs(margin)),
        margin,
        winner,
        ownership,
    };
    if json { print_json(out, &result) } else { describe(&position, &result, out) }
}

fn describe(position: &Position, result: &Result, out: &mut impl Write) -> Outcome {
    const LETTERS: &[u8] = b"ABCDEFGHJKLMNOPQRSTUVWXYZ";
    let (width, height) = (position.width(), result.ownership.len());
    let has_letters = width <= LETTERS.len();
    if has_letters {
        writeln!(out, "    {}", LETTERS[..width].iter().flat_map(|&letter| [' ', letter.into()]).collect::<String>())?;
    }
    for (y, (owners, stones)) in result.ownership.iter().zip(position.stones().chunks(width)).enumerate() {
        let symbols = owners
            .chars()
            .zip(stones)
            .map(|(owner, stone)| if stone.is_some() { owner } else { owner.to_ascii_lowercase() });
        writeln!(
            out,
            "{:4}{}",
            if has_letters { height - y } else { y },
            symbols.flat_map(|symbol| [' ', symbol]).collect::<String>()
        )?;
    }
    writeln!(out, "\nX and O are stones, x and o their territory, and . is neutral.\n")?;
    let name = |&Point { x, y }: &Point| {
        if has_letters { format!(" {}{}", char::from(LETTERS[x]), height - y) } else { format!(" {x},{y}") }
    };
    let list = |points: &[Point]| {
        if points.is_empty() { String::new() } else { format!("\n {}", points.iter().map(name).collect::<String>()) }
    };
    for (label, side) in [("Black", &result.black), ("White", &result.white)] {
        let Side { stones, territory, territory_points } = side;
        writeln!(
            out,
            "{label}: {stones} stones + {territory} territory = {}{}",
            stones + territory,
            list(territory_points)
        )?;
    }
    writeln!(out, "Neutral: {}{}\nKomi: {}", result.neutral, list(&result.neutral_points), result.komi)?;
    if result.handicap_compensation > 0 {
        writeln!(out, "For the handicap, White gets: {}", result.handicap_compensation)?;
    }
    if result.dead_stones > 0 {
        writeln!(out, "Dead stones, as the record marks them: {}", result.dead_stones)?;
    }
    match result.winner {
        "draw" => writeln!(out, "It is a draw.")?,
        "black" => writeln!(out, "Black wins by {}.", result.margin)?,
        _ => writeln!(out, "White wins by {}.", -result.margin)?,
    }
    if let (Some(recorded), Some(why)) = (&result.recorded_result, result.difference) {
        writeln!(out, "The record says {:?}: {why}.", format!("{recorded:.40}"))?;
    }
    Ok(())
}
