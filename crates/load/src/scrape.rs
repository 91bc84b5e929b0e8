//! What the server says of itself in `/metrics`, second by second.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use paintwar_http::Routes;
use tokio::time::{Instant, sleep_until, timeout};

use crate::{Plan, ServerSecond, report::Server, shared::Shared};

const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Reading {
    at: Instant,
    values: BTreeMap<String, f64>,
}

impl Reading {
    pub fn get(&self, name: &str) -> f64 {
        self.values.get(name).copied().unwrap_or(0.0)
    }

    /// How much each series of a metric has grown, by its label. A server that has restarted counts from 0 again.
    fn growth<'a>(&'a self, before: &'a Self, prefix: &'a str) -> impl Iterator<Item = (&'a str, f64)> {
        self.values.iter().filter_map(move |(name, &now)| {
            let grown = if now < before.get(name) { now } else { now - before.get(name) };
            Some((name.strip_prefix(prefix)?.trim_end_matches(['"', '}']), grown))
        })
    }

    fn total(&self, before: &Self, name: &str) -> f64 {
        self.growth(before, name).map(|(_, grown)| grown).sum()
    }

    fn lateness_p99_ms(&self, before: &Self) -> f64 {
        let ticks = self.total(before, "tick_lateness_seconds_count");
        let buckets = self.growth(before, "tick_lateness_seconds_bucket{le=\"");
        let holding = buckets.filter(|&(_, count)| count >= 0.99 * ticks).filter_map(|(bound, _)| bound.parse().ok());
        // The last bucket has no bound, and begins at a second.
        if ticks == 0.0 { 0.0 } else { 1000.0 * holding.fold(1.0, f64::min) }
    }
}

pub async fn read(http: &Routes, plan: &Plan) -> Option<Reading> {
    let token = plan.metrics_token.as_deref().or(plan.admin_token.as_deref());
    let text = timeout(PATIENCE, http.get("/metrics", token)).await.ok()?.ok()?;
    let value = |line: &str| {
        let (name, value) = line.strip_prefix("paintwar_")?.rsplit_once(' ')?;
        Some((name.into(), value.parse().ok().filter(|value: &f64| value.is_finite())?))
    };
    let values: BTreeMap<_, _> = text.lines().filter_map(value).collect();
    (!values.is_empty()).then(|| Reading { at: Instant::now(), values })
}

/// `None` if the server does not show its metrics.
pub async fn follow(shared: Arc<Shared>, first: Option<Reading>) -> Option<Server> {
    let (mut last, mut series, duration) = (first.clone()?, Vec::new(), shared.plan.duration);
    while shared.start.elapsed() < duration {
        let second = shared.start.elapsed().as_secs() + 1;
        sleep_until(shared.start + duration.min(Duration::from_secs(second))).await;
        let Some(now) = read(&shared.http, &shared.plan).await else { continue };
        series.push(ServerSecond {
            second: second as usize,
            lateness_p99_ms: now.lateness_p99_ms(&last),
            cpu_percent: 100.0 * now.total(&last, "cpu_seconds_total") / (now.at - last.at).as_secs_f64(),
            memory_mib: now.get("resident_bytes") / f64::from(1 << 20),
        });
        last = now;
    }
    let first = first?;
    let refusals = last.growth(&first, "refusals_total{code=\"").filter(|&(_, count)| count > 0.0);
    Some(Server {
        lateness_p99_ms: last.lateness_p99_ms(&first),
        ticks_skipped: last.total(&first, "ticks_skipped_total") as u64,
        refusals: refusals.map(|(code, count)| (code.into(), count as u64)).collect(),
        series,
    })
}
