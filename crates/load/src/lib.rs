//! A load generator for Paint War: many real connections, each checking all that it is sent.

mod report;
mod user;

use std::{
    net::IpAddr,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use paintwar_client::protocol::Format;
use report::Tally;
pub use report::{Percentiles, Report, Second};
use tokio::{
    task::JoinSet,
    time::{Instant, sleep_until},
};

/// What a connection does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Behaviour {
    /// Joins, and sends inputs on a schedule.
    Play,
    /// Plays, but breaks its connection every few seconds and resumes.
    Drop,
    /// Watches the `full` feed.
    Watch,
    /// Watches the `scores` feed.
    Scores,
    /// Watches, but reads two messages a second.
    Slow,
    /// Watches, and never reads.
    Stall,
    /// Watches, sends pings as fast as it can, and connects again when it is thrown out.
    Flood,
}

impl Behaviour {
    /// Whether it takes a seat.
    pub fn plays(self) -> bool {
        matches!(self, Self::Play | Self::Drop)
    }
}

/// What to put on a server.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The server.
    pub url: String,
    /// How many connections.
    pub clients: u32,
    /// How they are shared out, by weight.
    pub mix: Vec<(Behaviour, u32)>,
    /// The time over which they connect. It is part of `duration`.
    pub ramp: Duration,
    /// How long the run lasts.
    pub duration: Duration,
    /// What players join.
    pub preset: String,
    /// One match for all. Without it, watchers follow the players' matches.
    pub match_id: Option<String>,
    /// A player's inputs a second.
    pub input_rate: f64,
    /// Whether players send a ping with each input.
    pub pings: bool,
    /// A scores watcher's messages a second, or 0 for every tick.
    pub score_rate: u32,
    /// The side of a viewport, which follows the player.
    pub view: Option<u32>,
    /// The encoding.
    pub format: Format,
    /// Decides the inputs and their timing.
    pub seed: u64,
    /// Tokens, which the connections take in turn.
    pub jwts: Vec<String>,
    /// Local addresses, which the connections take in turn.
    pub sources: Vec<IpAddr>,
}

struct Shared {
    plan: Plan,
    start: Instant,
    tally: Mutex<Tally>,
}

impl Shared {
    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// How often the tool tests whether it is keeping up with its own timers.
const PROBE_INTERVAL: Duration = Duration::from_millis(10);

/// Runs the plan, and stops by itself. `progress` hears of each second as it ends.
pub async fn run(plan: Plan, mut progress: impl FnMut(&Second)) -> Report {
    let shared = Arc::new(Shared { start: Instant::now(), tally: Mutex::new(Tally::new()), plan });
    let (plan, mut users) = (&shared.plan, JoinSet::new());
    for (number, behaviour) in (0..plan.clients).zip(interleave(&plan.mix)) {
        users.spawn(user::live(shared.clone(), number, behaviour));
    }
    let (mut probe, mut second_began) = (Duration::ZERO, Duration::ZERO);
    while probe < plan.duration {
        probe = (probe + PROBE_INTERVAL).min(plan.duration);
        sleep_until(shared.start + probe).await;
        let mut tally = shared.tally();
        tally.own_lag(shared.start + probe);
        if probe - second_began >= Duration::from_secs(1) || probe == plan.duration {
            second_began = probe;
            progress(tally.close_second());
        }
    }
    users.join_all().await;
    shared.tally().report(plan)
}

/// Behaviours in an order in which any stretch has about the weights of the whole.
fn interleave(mix: &[(Behaviour, u32)]) -> impl Iterator<Item = Behaviour> {
    let (total, mut credit) = (mix.iter().map(|(_, weight)| i64::from(*weight)).sum::<i64>(), vec![0; mix.len()]);
    std::iter::from_fn(move || {
        credit.iter_mut().zip(mix).for_each(|(credit, (_, weight))| *credit += i64::from(*weight));
        let next = (0..mix.len()).rev().max_by_key(|&position| credit[position])?;
        credit[next] -= total;
        Some(mix[next].0)
    })
}

#[test]
fn a_mix_is_shared_out_exactly() {
    let mix = [(Behaviour::Play, 5), (Behaviour::Stall, 200), (Behaviour::Flood, 50)];
    let all: Vec<_> = interleave(&mix).take(255).collect();
    assert_eq!(mix.map(|(behaviour, _)| all.iter().filter(|&&other| other == behaviour).count()), [5, 200, 50]);
}
