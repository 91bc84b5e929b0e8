use std::{
    io::{IsTerminal, Write},
    path::PathBuf,
    time::{Duration, Instant},
};

use paintwar_protocol::{Score, ServerMessage, Update};
use paintwar_territory::{Cell, Engine, State, Territory, runs};

use crate::{
    failure::{Outcome, in_file},
    files::{print_json, read_text},
    picture::team_colour,
    scenario::Scenario,
};

/// Run a scenario, and print each tick as a line of JSON
#[derive(clap::Args)]
#[command(after_help = "Example:\n  paintwar simulate config/scenarios/cut-and-repair.json --show")]
pub struct Arguments {
    /// A JSON file with a board and the edits of each tick
    scenario: PathBuf,
    /// Both give the same results
    #[arg(long, default_value = "incremental", value_parser = ["incremental", "reference"])]
    engine: String,
    /// Print only how long the ticks took
    #[arg(long)]
    stats: bool,
    /// Draw each tick as text
    #[arg(long, conflicts_with = "stats")]
    show: bool,
}

pub fn run(arguments: Arguments, out: &mut impl Write) -> Outcome {
    let (path, engine) =
        (&arguments.scenario, if arguments.engine == "reference" { Engine::Reference } else { Engine::Incremental });
    let Scenario { mut territory, ticks } = Scenario::parse(path, &read_text(path)?, engine)?;
    let mut report = |territory: &Territory| match (arguments.stats, arguments.show) {
        (true, _) => Ok(()),
        (_, true) => draw(territory, out),
        _ => print_json(out, &ServerMessage::Tick(update(territory))),
    };
    report(&territory)?;
    let mut times = Vec::with_capacity(ticks.len());
    for edits in &ticks {
        let began = Instant::now();
        territory.step(edits).map_err(in_file(path))?;
        times.push(began.elapsed());
        report(&territory)?;
    }
    if arguments.stats {
        times.sort_unstable();
        let micros = |time: Option<&Duration>| time.map_or(0.0, |time| time.as_nanos() as f64 / 1000.0);
        let (count, mean) =
            (times.len(), micros(times.iter().sum::<Duration>().checked_div(times.len() as u32).as_ref()));
        let (p99, max) = (micros(times.get((count * 99).div_ceil(100).max(1) - 1)), micros(times.last()));
        writeln!(out, r#"{{"ticks":{count},"mean_us":{mean},"p99_us":{p99},"max_us":{max}}}"#)?;
    }
    Ok(())
}

/// Tick 0 is the change from an empty board.
fn update(territory: &Territory) -> Update {
    let mut update = Update { tick: territory.tick(), checksum: Some(territory.checksum()), ..Update::default() };
    if territory.tick() == 0 {
        let score = |&team: &u16| Score { team, score: territory.score(team), delta: territory.score(team) as i32 };
        update.scores = territory.teams().iter().map(score).collect();
        update.tiles = runs(territory.cells(), 0).collect();
    } else {
        update.add_changes(&territory.changes().teams);
        update.tiles = territory.changes().runs.iter().copied().collect();
    }
    if territory.changes().bases_changed {
        update.add_bases(territory);
    }
    update
}

fn draw(territory: &Territory, out: &mut impl Write) -> Outcome {
    let in_colour = std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let letter = |team: u16| b'A' + (territory.teams().binary_search(&team).unwrap_or(0) % 26) as u8;
    if territory.tick() == 0 {
        writeln!(out, "A connected  a isolated  a? loose  a. enclosed  . floor  # wall  + obstacle  _ hole")?;
    }
    write!(out, "\ntick {}", territory.tick())?;
    let events = update(territory).events;
    for &team in territory.teams() {
        write!(out, "   team {team} ({}): {}", char::from(letter(team)), territory.score(team))?;
        for event in events.iter().filter(|event| event.team == team) {
            write!(out, ", {} {}", format!("{:?}", event.kind).to_lowercase(), event.tiles)?;
        }
    }
    let symbol = |cell: &Cell| {
        let (upper, lower) = (char::from(letter(cell.team())), char::from(letter(cell.team()).to_ascii_lowercase()));
        let text = match cell.state() {
            State::Connected => format!("{upper} "),
            State::Isolated => format!("{lower} "),
            State::Loose => format!("{lower}?"),
            State::Enclosed => format!("{lower}."),
            State::Neutral => ". ".into(),
            State::Destroyed => "_ ".into(),
            State::Wall => "# ".into(),
            State::Obstacle => "+ ".into(),
        };
        let [red, green, blue] = team_colour(cell.team());
        if in_colour && cell.team() != 0 { format!("\x1b[38;2;{red};{green};{blue}m{text}\x1b[0m") } else { text }
    };
    for row in territory.cells().chunks(territory.width() as usize) {
        write!(out, "\n{}", row.iter().map(symbol).collect::<String>().trim_end())?;
    }
    Ok(writeln!(out)?)
}
