//! Finding fair places for a map's bases by playing on it. It starts from many placings of all sorts, and then again
//! and again tries small changes to the fairest so far.

use std::sync::Mutex;

use indicatif::ProgressBar;
use paintwar_bots::Bots;
use paintwar_game::{Command, Dice, Map, Phase, Preset};
use paintwar_match::Runner;

/// A race is a list of heats: how many placings are left in each, and how many more matches each plays.
type Race = &'static [(usize, u64)];
const FIRST_RACE: Race = &[(300, 2), (50, 6), (14, 24), (KEPT, 32)];
const RACE_OF_CHANGES: Race = &[(24, 4), (8, 12), (3, 32)];
const RACE_OF_THE_BEST: Race = &[(KEPT, 16)];
const LAST_RACE: Race = &[(KEPT, 100), (2, 200)];
const KEPT: usize = 5;
const GENERATIONS: usize = 20;
/// Scores say which way is fairer long before wins do, so they count too.
const WEIGHT_OF_SCORES: f64 = 6.0;
/// A text map has a digit for each.
const MAX_TEAMS: u32 = 9;
const MAX_TILES: u32 = 128 * 128;

struct Placing {
    preset: Preset,
    wins: Vec<u64>,
    /// Summed over its matches.
    scores: Vec<u64>,
    matches: u64,
}

fn shares(counts: &[u64]) -> Vec<f64> {
    let total = counts.iter().sum::<u64>().max(1);
    counts.iter().map(|&count| count as f64 / total as f64).collect()
}

/// The sum of the squares of how far each share is from an equal one.
fn inequality(counts: &[u64]) -> f64 {
    shares(counts).iter().map(|share| (share - 1.0 / counts.len() as f64).powi(2)).sum()
}

impl Placing {
    fn new(preset: &Preset, map: Map) -> Result<Self, String> {
        let (preset, zeros) =
            (preset.with_map(map).map_err(|error| error.to_string())?, vec![0; preset.teams() as usize]);
        Ok(Self { preset, wins: zeros.clone(), scores: zeros, matches: 0 })
    }

    fn map(&self) -> Map {
        Map::clone(&self.preset.map(0))
    }

    fn play(&mut self) -> Result<(), String> {
        let failed = |error: &dyn std::fmt::Display| format!("a trial match failed: {error}");
        let mut runner =
            Runner::of_preset(&self.preset, self.matches, paintwar_server::CPU_CLOCK).map_err(|it| failed(&it))?;
        let mut bots = Bots::new(self.preset.bot_level);
        runner.seat_bots(self.preset.bots_per_team.max(1));
        runner.apply(&Command::Start).map_err(|it| failed(&it))?;
        while runner.game().phase() != Phase::Finished {
            runner.tick(Some(&mut bots)).map_err(|it| failed(&it))?;
        }
        for (seat, team) in (1..).take(self.wins.len()).enumerate() {
            self.wins[seat] += u64::from(runner.game().winner() == Some(team));
            self.scores[seat] += u64::from(runner.game().score(team));
        }
        self.matches += 1;
        Ok(())
    }

    fn is_surely_fair(&self) -> bool {
        let teams = self.wins.len() as f64;
        self.matches >= 128 && shares(&self.wins).iter().all(|share| (share * teams - 1.0).abs() < 0.2)
    }

    /// In a few matches wins are mostly luck, so their inequality counts for more as matches add up.
    fn unfairness(&self) -> f64 {
        let trust = self.matches as f64 / (self.matches as f64 + 16.0);
        let of_scores = WEIGHT_OF_SCORES * inequality(&self.scores).sqrt();
        trust * inequality(&self.wins).sqrt() + (1.0 - trust) * of_scores
    }
}

fn play_all(placings: &mut [Placing], matches: u64) -> Result<(), String> {
    let waiting = Mutex::new(placings.iter_mut());
    let next = || waiting.lock().ok()?.next();
    let work = || {
        while let Some(placing) = next() {
            for _ in 0..matches {
                placing.play()?;
            }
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

fn sort(placings: &mut [Placing]) {
    placings.sort_by(|a, b| a.unfairness().total_cmp(&b.unfairness()));
}

/// Leaves those of the last heat, fairest first.
fn run(race: Race, placings: &mut Vec<Placing>) -> Result<(), String> {
    for &(left, matches) in race {
        placings.truncate(left);
        play_all(placings, matches)?;
        sort(placings);
    }
    Ok(())
}

/// The preset's map with the fairest bases that were found, and each seat's share of the wins there.
pub fn fairest(preset: &Preset, seed: u64) -> Result<(Map, Vec<f64>), String> {
    let (map, teams) = (preset.map(seed), preset.teams());
    let Some(base) = map.bases().first() else { return Err("its mode has no bases to place".into()) };
    if !(2..=MAX_TEAMS).contains(&teams) || map.width() * map.height() > MAX_TILES {
        return Err(format!("--place-bases is for 2 to {MAX_TEAMS} teams, on a map of up to {MAX_TILES} tiles"));
    }
    let (bar, mut dice) = (ProgressBar::new(GENERATIONS as u64), Dice::new(seed));
    let mut nudged = |mut map: Map, most: u32| {
        for _ in 0..=dice.below(most) {
            map.nudge_a_base(&mut dice);
        }
        map
    };
    let mut best = Vec::new();
    for number in 0..FIRST_RACE[0].0 as u64 / 10 {
        let mut even = map.without_bases();
        even.place_bases_quickly(teams, base.rect.w, seed.wrapping_add(number)).map_err(|error| error.to_string())?;
        // What looks even need not play so, so most wander far from there.
        for distance in 0..10 {
            best.push(Placing::new(preset, nudged(even.clone(), 1 + 20 * distance * distance))?);
        }
    }
    run(FIRST_RACE, &mut best)?;
    for _ in 0..GENERATIONS {
        let mut changes = Vec::new();
        for number in 0..RACE_OF_CHANGES[0].0 {
            changes.push(Placing::new(preset, nudged(best[number % KEPT].map(), 4))?);
        }
        run(RACE_OF_CHANGES, &mut changes)?;
        best.append(&mut changes);
        sort(&mut best);
        run(RACE_OF_THE_BEST, &mut best)?;
        bar.inc(1);
        if best[0].is_surely_fair() {
            break;
        }
    }
    run(LAST_RACE, &mut best)?;
    bar.finish_and_clear();
    Ok((best[0].map(), shares(&best[0].wins)))
}
