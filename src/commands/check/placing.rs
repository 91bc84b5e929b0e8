//! Finding fair places for a map's bases by playing on it. Each round plays more matches on every placing, drops the
//! worse ones, and adds small changes of the best.

use std::sync::Mutex;

use indicatif::ProgressBar;
use paintwar_bots::Bots;
use paintwar_game::{Command, Dice, Map, Phase, Preset};
use paintwar_match::Runner;

/// For each round: how many placings are kept from the last, how many are new, and each one's matches for each team.
const ROUNDS: [(usize, usize, u64); 7] =
    [(0, 80, 4), (16, 24, 6), (10, 20, 8), (8, 16, 10), (8, 0, 25), (4, 0, 50), (2, 0, 75)];
/// A text map has a digit for each.
const MAX_TEAMS: u32 = 9;
const MAX_TILES: u32 = 128 * 128;

struct Placing {
    preset: Preset,
    wins: Vec<u64>,
    matches: u64,
}

impl Placing {
    fn play(&mut self, matches: u64) -> Result<(), String> {
        for seed in self.matches..self.matches + matches {
            let failed = |error: &dyn std::fmt::Display| format!("a trial match failed: {error}");
            let mut runner =
                Runner::of_preset(&self.preset, seed, paintwar_server::CPU_CLOCK).map_err(|it| failed(&it))?;
            let mut bots = Bots::new(self.preset.bot_level);
            runner.seat_bots(self.preset.bots_per_team.max(1));
            runner.apply(&Command::Start).map_err(|it| failed(&it))?;
            while runner.game().phase() != Phase::Finished {
                runner.tick(Some(&mut bots)).map_err(|it| failed(&it))?;
            }
            if let Some(team) = runner.game().winner() {
                self.wins[usize::from(team) - 1] += 1;
            }
        }
        self.matches += matches;
        Ok(())
    }

    fn shares(&self) -> Vec<f64> {
        let decided = self.wins.iter().sum::<u64>().max(1);
        self.wins.iter().map(|&won| won as f64 / decided as f64).collect()
    }

    /// How far its seats are from equal shares, plus an allowance for the luck of a placing that has had few matches.
    fn unfairness(&self) -> f64 {
        let fair = 1.0 / self.wins.len() as f64;
        self.shares().iter().map(|share| (share - fair).powi(2)).sum::<f64>().sqrt()
            + 0.5 / (self.matches as f64).sqrt()
    }
}

fn play_all(placings: &mut [Placing], matches: u64, bar: &ProgressBar) -> Result<(), String> {
    let waiting = Mutex::new(placings.iter_mut());
    let next = || waiting.lock().ok()?.next();
    let work = || {
        while let Some(placing) = next() {
            placing.play(matches)?;
            bar.inc(matches);
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        workers
            .into_iter()
            .try_for_each(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// The preset's map with the fairest bases that were found, and each seat's share of the wins there.
pub fn fairest(preset: &Preset, seed: u64) -> Result<(Map, Vec<f64>), String> {
    let (map, teams) = (preset.map(seed), preset.teams());
    let Some(base) = map.bases().first() else { return Err("its mode has no bases to place".into()) };
    if !(2..=MAX_TEAMS).contains(&teams) || map.width() * map.height() > MAX_TILES {
        return Err(format!("--place-bases is for 2 to {MAX_TEAMS} teams, on a map of up to {MAX_TILES} tiles"));
    }
    let all_matches = ROUNDS.iter().map(|&(kept, new, matches)| (kept + new) as u64 * matches * u64::from(teams));
    let (bar, mut dice) = (ProgressBar::new(all_matches.sum()), Dice::new(seed));
    let mut placings: Vec<Placing> = Vec::new();
    for (kept, new, matches) in ROUNDS {
        placings.truncate(kept);
        for number in 0..new {
            let mut candidate = map.without_bases();
            if kept == 0 {
                let seed = seed.wrapping_add(number as u64);
                candidate.place_bases_quickly(teams, base.rect.w, seed).map_err(|error| error.to_string())?;
            } else {
                candidate = Map::clone(&placings[number % (kept / 2)].preset.map(0));
                for _ in 0..3 {
                    candidate.nudge_a_base(&mut dice);
                }
            }
            let preset = preset.with_map(candidate).map_err(|error| error.to_string())?;
            placings.push(Placing { preset, wins: vec![0; teams as usize], matches: 0 });
        }
        play_all(&mut placings, matches * u64::from(teams), &bar)?;
        placings.sort_by(|a, b| a.unfairness().total_cmp(&b.unfairness()));
    }
    bar.finish_and_clear();
    Ok((Map::clone(&placings[0].preset.map(0)), placings[0].shares()))
}
