use std::{io::Write, path::PathBuf};

use paintwar_go::{Colour, Position};
use serde::Serialize;

use crate::{
    failure::{Failure, Outcome, in_file},
    files::{print_json, read_text},
};

/// Score a Go position by area. All stones count as alive
#[derive(clap::Args)]
#[command(after_help = "Example:\n  printf '.....\\nXXXXX\\n.....\\nOOOOO\\n.....\\n' | paintwar score - --komi 6.5")]
pub struct Arguments {
    /// SGF, or a line for each row with X for Black, O for White and . for empty; - is standard input
    board: PathBuf,
    /// Points that are added to White's area [default: an SGF record's, or else 0]
    #[arg(long, value_name = "K", allow_negative_numbers = true)]
    komi: Option<f64>,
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
    margin: f64,
    winner: &'static str,
    ownership: Vec<String>,
}

pub fn run(Arguments { board, komi, json }: Arguments, out: &mut impl Write) -> Outcome {
    if komi.is_some_and(|komi| !komi.is_finite()) {
        return Err(Failure::Input("--komi must be a number".into()));
    }
    let position = Position::parse(&read_text(&board)?).map_err(in_file(&board))?;
    // Some servers write 375 for 3¾ stones, which is not a number of points.
    let recorded = |text: &str| {
        let points = text.replace(',', ".").parse().ok().filter(|komi: &f64| komi.abs() < 150.0);
        points.ok_or_else(|| in_file(&board)(format!("KM[{text:.20}] is not a komi in points: give it with --komi")))
    };
    let komi = komi.map(Ok).or_else(|| position.komi().map(recorded)).unwrap_or(Ok(0.0))?;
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
    let lead = (black.stones + black.territory) as f64 - (white.stones + white.territory) as f64;
    // To as many decimals as the komi has, so that 5 less 4.9 is 0.1.
    let decimals = komi.to_string().split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let margin = format!("{:.decimals$}", lead - komi).parse().unwrap_or(lead - komi);
    let winner =
        [(margin > 0.0, "black"), (margin < 0.0, "white")].iter().find(|side| side.0).map_or("draw", |side| side.1);
    let symbol = |owner: &Option<Colour>| owner.map_or('.', |colour| if colour == Colour::Black { 'X' } else { 'O' });
    let ownership = owners.chunks(width).map(|row| row.iter().map(symbol).collect()).collect();
    let neutral_points = empty_points(None);
    let result =
        Result { black, white, neutral: neutral_points.len(), neutral_points, komi, margin, winner, ownership };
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
    Ok(match result.winner {
        "draw" => writeln!(out, "It is a draw."),
        winner => {
            writeln!(out, "{} wins by {}.", if winner == "black" { "Black" } else { "White" }, result.margin.abs())
        }
    }?)
}
