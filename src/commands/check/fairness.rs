//! A short tournament among equal bots, to tell whether a map favours a seat.

use std::time::{Duration, Instant};

use paintwar_bots::Bots;
use paintwar_game::{Command, Phase, Preset};
use paintwar_match::Runner;

const MATCHES_A_TEAM: u64 = 50;
/// Ticks times players, and tiles to set up, over all matches: a few seconds' work.
const MAX_WORK: u64 = 3_000_000;
const TILES_A_UNIT: u64 = 64;

/// Some rules make a tick far dearer than that count shows, so the trial has a time limit too.
const MAX_TIME: Duration = Duration::from_secs(10);
const PROGRESS_EVERY: Duration = Duration::from_secs(2);

/// The share of wins of each team, in percent, if they differ by more than chance and by enough to matter.
pub fn uneven_wins(preset: &Preset) -> Option<Vec<u64>> {
    let began = Instant::now();
    let mut next_progress = PROGRESS_EVERY;
    let (teams, mut work) = (u64::from(preset.teams()), 0);
    let mut wins = vec![0_u64; teams as usize];
    'matches: for seed in 0..MATCHES_A_TEAM * teams {
        let mut runner = Runner::of_preset(preset, seed, paintwar_server::CPU_CLOCK).ok()?;
        let mut bots = Bots::new(preset.bot_level);
        runner.seat_bots(preset.bots_per_team.max(1));
        runner.apply(&Command::Start).ok()?;
        work += runner.game().territory().cells().len() as u64 / TILES_A_UNIT;
        while runner.game().phase() != Phase::Finished {
            if work >= MAX_WORK {
                break 'matches;
            }
            if began.elapsed() >= MAX_TIME {
                eprintln!("the trial of the bases stops after {} s, with {seed} matches played", MAX_TIME.as_secs());
                break 'matches;
            }
            if began.elapsed() >= next_progress {
                eprintln!("trying whether the bases are fair: match {}, tick {}", seed + 1, runner.game().tick());
                next_progress = began.elapsed() + PROGRESS_EVERY;
            }
            runner.tick(Some(&mut bots)).ok()?;
            work += runner.game().players().len() as u64;
        }
        let game = runner.game();
        if let Some(winner) = game.winner()
            && let Ok(position) = game.territory().teams().binary_search(&winner)
            && let Some(count) = wins.get_mut(position)
        {
            *count += 1;
        }
    }
    let total: u64 = wins.iter().sum();
    let fair = total as f64 / teams as f64;
    let allowed = (2.5 * (fair * (1.0 - 1.0 / teams as f64)).sqrt()).max(fair / 4.0);
    (fair >= 5.0 && wins.iter().any(|&won| (won as f64 - fair).abs() > allowed))
        .then(|| wins.iter().map(|won| 100 * won / total).collect())
}
