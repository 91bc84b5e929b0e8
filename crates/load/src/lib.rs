//! A load generator for Paint War: many real connections, each checking all that it is sent.

mod capacity;
mod findings;
mod http;
mod page;
mod report;
mod scrape;
mod trial;
mod user;

use std::{
    hash::BuildHasher,
    net::IpAddr,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, SystemTime},
};

pub use capacity::{Cause, Probe, Thresholds, find_capacity};
pub use findings::Findings;
pub use page::page;
use paintwar_client::protocol::Format;
use report::Tally;
pub use report::{Percentiles, Report, Second};
pub use scrape::ServerSecond;
use tokio::{
    task::JoinSet,
    time::{Instant, sleep_until},
};
pub use trial::{Kind, Trial};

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
    trial: Trial,
    http: http::Http,
    /// Keeps this run's parties apart from those of another machine.
    nonce: u64,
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
pub async fn run(plan: Plan, progress: impl FnMut(&Second)) -> Report {
    run_trial(plan.into(), progress).await.report
}

/// The same, with all that a [`Trial`] adds to a plan.
pub async fn run_trial(trial: Trial, mut progress: impl FnMut(&Second)) -> Findings {
    let (http, nonce) = (http::Http::new(&trial.plan.url), std::hash::RandomState::new().hash_one(0));
    let first_reading = scrape::read(&http, &trial).await;
    let started_at = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs());
    let shared = Arc::new(Shared { start: Instant::now(), tally: Mutex::new(Tally::new()), trial, http, nonce });
    let (plan, mut users) = (&shared.trial.plan, JoinSet::new());
    for (number, role) in (0..).zip(shared.trial.roles()) {
        users.spawn(user::live(shared.clone(), number, role));
    }
    let scraping = tokio::spawn(scrape::follow(shared.clone(), first_reading));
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
    let server = scraping.await.unwrap_or_default();
    shared.tally().findings(plan, started_at, server)
}
