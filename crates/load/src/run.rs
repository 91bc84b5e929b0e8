//! One run of a plan.

use std::{
    hash::{BuildHasher, RandomState},
    sync::{Arc, Mutex},
    time::{Duration, SystemTime},
};

use tokio::{
    task::JoinSet,
    time::{Instant, sleep_until},
};

use crate::{Plan, Report, Second, counters::Counters, scrape, shared::Shared, user};

/// How often the tool tests whether it is keeping up with its own timers.
const PROBE_INTERVAL: Duration = Duration::from_millis(10);

/// Runs the plan, and stops by itself. `progress` hears of each second as it ends.
pub async fn run(plan: Plan, mut progress: impl FnMut(&Second)) -> Report {
    let http = plan.routes();
    let first_reading = scrape::read(&http, &plan).await;
    let started_at = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs());
    let nonce = RandomState::new().hash_one(0);
    let shared = Arc::new(Shared { start: Instant::now(), counters: Mutex::new(Counters::new()), plan, http, nonce });

    let mut users = JoinSet::new();
    for (number, role) in (0..).zip(shared.plan.roles()) {
        users.spawn(user::live(shared.clone(), number, role));
    }
    let scraping = tokio::spawn(scrape::follow(shared.clone(), first_reading));

    let duration = shared.plan.duration;
    let (mut elapsed, mut second_began) = (Duration::ZERO, Duration::ZERO);
    while elapsed < duration {
        elapsed = (elapsed + PROBE_INTERVAL).min(duration);
        sleep_until(shared.start + elapsed).await;
        let mut counters = shared.counters();
        counters.own_lag(shared.start + elapsed);
        if elapsed - second_began >= Duration::from_secs(1) || elapsed == duration {
            second_began = elapsed;
            progress(counters.close_second());
        }
    }
    users.join_all().await;
    let server = scraping.await.unwrap_or_default();
    shared.counters().report(&shared.plan, started_at, server)
}
