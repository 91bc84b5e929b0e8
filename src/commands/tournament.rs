mod pace;
mod parts;
mod statistics;
mod summary;

use std::{
    io::Write,
    num::NonZeroUsize,
    path::PathBuf,
    sync::atomic::{AtomicU32, Ordering},
    time::{Duration, Instant},
};

use indicatif::ProgressBar;
use pace::TickTimes;
use paintwar_bots::Bots;
use paintwar_game::{BotLevel, Command, Game, Phase, Preset, Replay};
use paintwar_match::{Autopilot, Runner};
use paintwar_territory::{Engine, Team, Tick};
use summary::Summary;

use crate::{
    failure::{Failure, Outcome},
    files::{self, print_json},
    presets,
};

/// Play matches between bots, on all cores and with no clock
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  paintwar tournament --preset classic --bots hard,normal,normal,normal --matches 400 --seed 1"
)]
pub struct Arguments {
    /// A built-in preset's name, or the path of a TOML file
    #[arg(long, default_value = "classic", value_name = "NAME")]
    preset: String,
    /// easy, normal or hard for each team in order, or a few that repeat [default: the preset's]
    #[arg(long, value_delimiter = ',', value_name = "LEVEL,…")]
    bots: Vec<BotLevel>,
    /// How many matches
    #[arg(long, default_value_t = 100, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    matches: u32,
    /// Match n, counted from 0, has the seed S × 2³² + n
    #[arg(long, default_value_t = 0, value_name = "S")]
    seed: u64,
    /// How many matches run at once [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Save each match's replay in this directory
    #[arg(long, value_name = "DIR")]
    replays: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// What one match adds to the summary.
struct Played {
    winner: Option<Team>,
    ticks: Tick,
    /// How often a team had tiles cut off, restored, and collapse.
    events: [u32; 3],
    /// Whether any team lost paint, which only a rival can bring about.
    met: bool,
    parts: parts::Tally,
    pace: pace::Tally,
    /// In the order of the seats.
    scores: Vec<u32>,
    time: Duration,
    bots_time: Duration,
}

struct TimedBots {
    bots: Bots,
    time: Duration,
}

impl Autopilot for TimedBots {
    fn commands(&mut self, game: &Game) -> &[Command] {
        let (began, commands) = (Instant::now(), self.bots.commands(game));
        self.time += began.elapsed();
        commands
    }
}

pub fn run(arguments: Arguments, out: &mut impl Write) -> Outcome {
    let preset = presets::one(&arguments.preset)?;
    let first = preset.new_game(0, Engine::default()).map_err(|error| Failure::Input(error.to_string()))?;
    let teams = first.territory().teams();
    let levels = match arguments.bots[..] {
        [] => vec![preset.bot_level; teams.len()],
        _ if teams.len().is_multiple_of(arguments.bots.len()) => {
            arguments.bots.repeat(teams.len() / arguments.bots.len())
        }
        _ => {
            return Err(Failure::Input(format!(
                "--bots has {} levels, but the preset has {} teams",
                arguments.bots.len(),
                teams.len()
            )));
        }
    };
    let seats: Vec<_> = teams.iter().copied().zip(levels).collect();
    if let Some(directory) = &arguments.replays {
        std::fs::create_dir_all(directory)
            .map_err(|error| Failure::Runtime(format!("{}: {error}", directory.display())))?;
    }
    let (next, bar) = (AtomicU32::new(0), ProgressBar::new(arguments.matches.into()));
    let work = || -> Outcome<(Vec<Played>, TickTimes)> {
        let mut times = TickTimes::default();
        let numbers =
            std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&n| n < arguments.matches);
        let played = numbers.map(|number| play(&arguments, &preset, &seats, number, &mut times));
        Ok((played.inspect(|_| bar.inc(1)).collect::<Outcome<_>>()?, times))
    };
    let threads = arguments.threads.or(std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let (played, times): (Vec<Vec<Played>>, Vec<TickTimes>) = std::thread::scope(|scope| {
        let workers: Vec<_> =
            (0..threads.min(arguments.matches as usize).min(1024)).map(|_| scope.spawn(work)).collect();
        workers
            .into_iter()
            .map(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect::<Outcome<_>>()
    })?;
    bar.finish_and_clear();
    let times = times.into_iter().fold(TickTimes::default(), TickTimes::join);
    let summary = Summary::new(&preset, &seats, played.into_iter().flatten().collect(), &times);
    if arguments.json { print_json(out, &summary) } else { Ok(write!(out, "{summary}")?) }
}

fn play(
    arguments: &Arguments,
    preset: &Preset,
    seats: &[(Team, BotLevel)],
    number: u32,
    times: &mut TickTimes,
) -> Outcome<Played> {
    let (began, seed) = (Instant::now(), arguments.seed.rotate_left(32).wrapping_add(number.into()));
    let failed = |error: &dyn std::fmt::Display| Failure::Runtime(format!("match {number}: {error}"));
    let mut runner = Runner::new(preset.new_game(seed, Engine::default()).map_err(|error| failed(&error))?);
    let mut bots = TimedBots { bots: Bots::new(preset.bot_level), time: Duration::ZERO };
    seats.iter().for_each(|&(team, level)| bots.bots.set_team_level(team, level));
    runner.seat_bots(preset.bots_per_team.max(1));
    runner.apply(&Command::Start).map_err(|error| failed(&error))?;
    runner.restart_records();
    let (mut events, mut parts, mut pace) = ([0; 3], parts::Tally::default(), pace::Tally::default());
    while runner.game().phase() != Phase::Finished {
        let tick_began = Instant::now();
        runner.tick(Some(&mut bots)).map_err(|refusal| failed(&format!("a bot was refused: {refusal}")))?;
        times.add(tick_began.elapsed());
        pace.add_tick(runner.game());
        parts.add_tick(runner.game());
        for change in &runner.game().territory().changes().teams {
            let counts = [change.isolated, change.restored, change.collapsed];
            events = std::array::from_fn(|kind| events[kind] + u32::from(counts[kind] > 0));
        }
    }
    let time = began.elapsed();
    if let Some(directory) = &arguments.replays {
        files::write(
            &directory.join(format!("{}-{number}.replay", preset.name())),
            &Replay::encode(&runner.recorder().take()),
        )?;
    }
    let (game, bots_time) = (runner.game(), bots.time);
    let met = game.standings().iter().any(|standing| standing.lost > 0);
    parts.add_result(game);
    let scores = seats.iter().map(|&(team, _)| game.territory().score(team)).collect();
    Ok(Played { winner: game.winner(), ticks: game.tick(), events, met, parts, pace, scores, time, bots_time })
}
