mod contestant;
mod pace;
mod parts;
mod program;
mod seats;
mod statistics;
mod summary;

use std::{
    io::Write,
    num::NonZeroUsize,
    path::PathBuf,
    sync::atomic::{AtomicU32, Ordering},
    time::{Duration, Instant},
};

use contestant::Contestant;
use indicatif::ProgressBar;
use pace::TickTimes;
use paintwar_bots::Bots;
use paintwar_game::{Phase, Preset, Replay};
use paintwar_match::Runner;
use paintwar_server::CPU_CLOCK;
use paintwar_territory::{Engine, Team, Tick};
use seats::{OutsideSeats, Programs};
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
    /// For each team in order, or a few that repeat: easy, normal, hard, or exec:COMMAND for a program of your own [default: the preset's level]
    #[arg(long, value_delimiter = ',', value_name = "LEVEL,…")]
    bots: Vec<Contestant>,
    /// How long a program may take to answer a tick
    #[arg(long, default_value = "2s", value_name = "TIME", value_parser = humantime::parse_duration)]
    bot_timeout: Duration,
    /// Teams whose bots ignore the script's goals, to measure what those are worth
    #[arg(long, value_delimiter = ',', value_name = "TEAM,…")]
    ignore_goals: Vec<Team>,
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
    /// The teams whose program lost through a fault.
    faulted: Vec<Team>,
    script: ScriptFigures,
}

/// What a script cost in one match, and how it failed if it did.
#[derive(Default)]
struct ScriptFigures {
    time: Duration,
    most_steps: u64,
    most_bytes: usize,
    failure: Option<String>,
}

pub fn run(arguments: Arguments, out: &mut impl Write) -> Outcome {
    let preset = presets::one(&arguments.preset)?;
    let first = preset.new_game(0, Engine::default()).map_err(|error| Failure::Input(error.to_string()))?;
    let teams = first.territory().teams();
    let levels = match arguments.bots[..] {
        [] => vec![Contestant::Bot(preset.bot_level); teams.len()],
        _ if teams.len().is_multiple_of(arguments.bots.len()) => {
            arguments.bots.iter().cycle().take(teams.len()).cloned().collect()
        }
        _ => {
            return Err(Failure::Input(format!(
                "--bots has {} levels, but the preset has {} teams",
                arguments.bots.len(),
                teams.len()
            )));
        }
    };
    if let Some(team) = arguments.ignore_goals.iter().find(|team| !teams.contains(team)) {
        return Err(Failure::Input(format!("--ignore-goals: the preset has no team {team}")));
    }
    let seats: Vec<_> = teams.iter().copied().zip(levels).collect();
    if let Some(directory) = &arguments.replays {
        std::fs::create_dir_all(directory)
            .map_err(|error| Failure::Runtime(format!("{}: {error}", directory.display())))?;
    }
    let (next, bar) = (AtomicU32::new(0), ProgressBar::new(arguments.matches.into()));
    let work = || -> Outcome<(Vec<Played>, TickTimes)> {
        let (mut times, mut programs) = (TickTimes::default(), Programs::new());
        let numbers =
            std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&n| n < arguments.matches);
        let played = numbers.map(|number| play(&arguments, &preset, &seats, number, &mut times, &mut programs));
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
    seats: &[(Team, Contestant)],
    number: u32,
    times: &mut TickTimes,
    programs: &mut Programs,
) -> Outcome<Played> {
    let (began, seed) = (Instant::now(), arguments.seed.rotate_left(32).wrapping_add(number.into()));
    let failed = |error: &dyn std::fmt::Display| Failure::Runtime(format!("match {number}: {error}"));
    let mut runner = Runner::of_preset(preset, seed, CPU_CLOCK).map_err(|error| failed(&error))?;
    let mut bots = Bots::new(preset.bot_level);
    for (team, contestant) in seats {
        if let Contestant::Bot(level) = contestant {
            bots.set_team_level(*team, *level);
        }
    }
    for &team in &arguments.ignore_goals {
        bots.ignore_goals(team);
    }
    let mut outside = OutsideSeats::new(number, arguments.bot_timeout.min(Duration::from_secs(86_400)));
    outside.start_match(seats, preset.bots_per_team.max(1), &mut runner, programs)?;
    runner.restart_records();
    let (mut bots_time, mut script) = (Duration::ZERO, ScriptFigures::default());
    let (mut events, mut parts, mut pace) = ([0; 3], parts::Tally::default(), pace::Tally::default());
    while runner.game().phase() != Phase::Finished {
        let tick_began = Instant::now();
        runner.take_commands(&mut bots).map_err(|refusal| failed(&format!("a bot was refused: {refusal}")))?;
        bots_time += tick_began.elapsed();
        runner.step();
        run_script(&mut runner, &mut script);
        times.add(tick_began.elapsed());
        outside.after_tick(&mut runner, programs);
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
    script.failure = runner.script_failure().map(ToString::to_string);
    let game = runner.game();
    let met = game.standings().iter().any(|standing| standing.lost > 0);
    parts.add_result(game);
    let scores = seats.iter().map(|(team, _)| game.score(*team)).collect();
    let faulted = outside.faulted;
    Ok(Played {
        winner: game.winner(),
        ticks: game.tick(),
        events,
        met,
        parts,
        pace,
        scores,
        time,
        bots_time,
        faulted,
        script,
    })
}

fn run_script(runner: &mut Runner, figures: &mut ScriptFigures) {
    if runner.script().is_none() {
        return;
    }
    let began = Instant::now();
    runner.run_script();
    // A server stores the script's state twice a second, and fails the match if it cannot.
    if runner.game().tick().is_multiple_of(runner.game().rules().tick_rate.div_ceil(2)) {
        runner.save_script();
    }
    figures.time += began.elapsed();
    if let Some(script) = runner.script() {
        script.take_printed();
        figures.most_steps = figures.most_steps.max(script.steps_spent());
        figures.most_bytes = figures.most_bytes.max(script.used_memory());
    }
}
