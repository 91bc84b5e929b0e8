//! The two engines on the same ticks: `cargo bench --bench engines [NAME]`.
//!
//! `SEARCH=0..300` runs generated cases in place of the named ones, and lists the worst. With `CITY_MAP` set to a
//! 1024×1024 Moving AI map, the city workload uses that in place of generated blocks.

mod generated;
mod named;

use std::time::Instant;

use paintwar_territory::{Board, Edit, Engine, Error, Territory};
use rand_core::{RngCore, SeedableRng};
use rand_pcg::Pcg32;

type Workload = Result<(Board, Vec<Vec<Edit>>), Error>;

struct Dice(Pcg32);

impl Dice {
    fn new(seed: u64) -> Self {
        Self(Pcg32::seed_from_u64(seed))
    }

    fn below(&mut self, bound: u32) -> u32 {
        self.0.next_u32() % bound
    }

    fn pick<T: Copy>(&mut self, from: &[T]) -> T {
        from[self.below(from.len() as u32) as usize]
    }
}

/// The mean microseconds of a tick, for the reference and for the incremental engine. Each is the best of three runs
/// in turn, since a shared machine only ever adds time.
fn measure(workload: Workload) -> Result<(f64, f64), Error> {
    let (board, ticks) = workload?;
    let run = |engine| {
        let mut territory = Territory::new(&board, engine)?;
        let began = Instant::now();
        ticks.iter().try_for_each(|edits| territory.step(edits).map(drop))?;
        Ok::<_, Error>((began.elapsed().as_secs_f64() * 1e6 / ticks.len() as f64, territory.checksum()))
    };
    (0..3).try_fold((f64::MAX, f64::MAX), |best, _| {
        let ((slow, expected), (fast, found)) = (run(Engine::Reference)?, run(Engine::Incremental)?);
        assert_eq!(found, expected, "the engines disagree");
        Ok((slow.min(best.0), fast.min(best.1)))
    })
}

fn main() -> Result<(), Error> {
    let print = |name: &str, (slow, fast): (f64, f64)| println!("{name:24}{slow:14.1}{fast:16.2}{:9.2}", slow / fast);
    println!("{:24}{:>14}{:>16}{:>9}", "workload", "reference µs", "incremental µs", "ratio");
    if let Ok(range) = std::env::var("SEARCH") {
        let seeds = range.split_once("..").and_then(|(from, to)| Some(from.parse().ok()?..to.parse().ok()?));
        let cases = seeds.expect("SEARCH is like 0..300").map(generated::Case::random);
        let mut found = cases.map(|case| Ok((measure(case.workload())?, case))).collect::<Result<Vec<_>, Error>>()?;
        found.sort_by(|(a, _), (b, _)| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
        let under = found.iter().filter(|((slow, fast), _)| slow < fast).count();
        found.iter().take(20).for_each(|(times, case)| print(&format!("{case:?}\n{:24}", ""), *times));
        println!("{under} of {} are slower than the reference", found.len());
        return Ok(());
    }
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    for (name, make) in named::ALL.iter().filter(|(name, _)| name.contains(&wanted)) {
        print(name, measure(make())?);
    }
    Ok(())
}
