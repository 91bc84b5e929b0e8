//! How lively a mode is, and what its ticks cost.

use std::{collections::BTreeSet, fmt, time::Duration};

use hdrhistogram::Histogram;
use paintwar_game::{Game, Player, PlayerId};
use paintwar_territory::Team;
use serde::Serialize;

use super::Played;

/// About half of what the page shows around a player, in tiles.
const IN_SIGHT: u32 = 16;
const EARLY_SECONDS: u32 = 20;

/// What one match adds.
#[derive(Default)]
pub struct Tally {
    leader: Option<Team>,
    lead_changes: u32,
    /// Those who have had a rival in sight early on.
    met: BTreeSet<PlayerId>,
    players: usize,
}

impl Tally {
    /// It looks once a second.
    pub fn add_tick(&mut self, game: &Game) {
        let (rate, territory) = (game.rules().tick_rate, game.territory());
        if !game.tick().is_multiple_of(rate) {
            return;
        }
        let leader =
            territory.teams().iter().copied().max_by_key(|&team| (game.score(team), Some(team) == self.leader));
        self.lead_changes +=
            u32::from(std::mem::replace(&mut self.leader, leader) != leader && game.tick() > EARLY_SECONDS * rate);
        let present = || game.players().iter().filter(|player| !player.is_out);
        let sees = |a: &Player, b: &Player| a.team != b.team && a.x.abs_diff(b.x).max(a.y.abs_diff(b.y)) <= IN_SIGHT;
        if game.tick() <= EARLY_SECONDS * rate {
            self.met.extend(present().filter(|a| present().any(|b| sees(a, b))).map(|player| player.id));
            self.players = game.players().len();
        }
    }
}

/// How long ticks took, bots included.
pub struct TickTimes(Histogram<u32>);

impl Default for TickTimes {
    fn default() -> Self {
        Self(Histogram::new(2).expect("two significant figures are in range"))
    }
}

impl TickTimes {
    pub fn add(&mut self, time: Duration) {
        self.0.record(time.as_nanos() as u64).expect("the histogram grows as needed");
    }

    pub fn join(mut self, other: Self) -> Self {
        self.0.add(other.0).expect("the histogram grows as needed");
        self
    }
}

#[derive(Serialize)]
pub struct Figures {
    /// After the first 20 s.
    lead_changes_per_match: f64,
    /// The share of players who had a rival in sight within 20 s.
    met_early: f64,
    tick_mean_us: f64,
    tick_p99_us: f64,
}

impl Figures {
    pub(super) fn new(played: &[Played], TickTimes(times): &TickTimes) -> Self {
        let sum = |part: fn(&Tally) -> usize| played.iter().map(|one| part(&one.pace)).sum::<usize>() as f64;
        Self {
            lead_changes_per_match: sum(|tally| tally.lead_changes as usize) / played.len() as f64,
            met_early: sum(|tally| tally.met.len()) / sum(|tally| tally.players).max(1.0),
            tick_mean_us: times.mean() / 1000.0,
            tick_p99_us: times.value_at_quantile(0.99) as f64 / 1000.0,
        }
    }
}

impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "lead       changes {:.1} times a match, after {EARLY_SECONDS} s", self.lead_changes_per_match)?;
        writeln!(f, "meeting    {:.0}% have a rival in sight within {EARLY_SECONDS} s", self.met_early * 100.0)?;
        writeln!(f, "a tick     takes {:.0} µs on average, and {:.0} µs at p99", self.tick_mean_us, self.tick_p99_us)
    }
}
