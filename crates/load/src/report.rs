use std::collections::BTreeMap;

use hdrhistogram::Histogram;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use crate::{Findings, Plan, findings::Histograms, scrape::Server};

/// When the tool's own timers are this late at p99, its latencies say more about it than about the server.
pub const BOTTLENECK_LAG_MS: f64 = 10.0;
/// The most distinct causes that are listed.
const MAX_CAUSES: usize = 16;

/// A spread of times, in milliseconds. All are 0 when there are no samples.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Percentiles {
    pub samples: u64,
    pub p50: f64,
    pub p90: f64,
    pub p99: f64,
    pub max: f64,
}

/// One second of a run, or the sum of them all.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Second {
    /// Counted from 1.
    pub second: usize,
    /// Connections that were open at its end.
    pub open: u32,
    /// Inputs sent.
    pub inputs: u64,
    /// Messages received, counting each part.
    pub frames: u64,
    /// Their payload.
    pub bytes: u64,
    /// Snapshots that the server sent in place of ticks.
    pub resyncs: u64,
    /// Connections that were made again after a break.
    pub resumes: u64,
    /// Failures that the connection did not bring on itself.
    pub errors: u64,
    /// Checksums or deltas that did not match.
    pub desyncs: u64,
    /// The 99th percentile of the latencies that ended in it.
    pub p99_ms: f64,
}

/// What a run measured.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    /// Connections asked for.
    pub clients: u32,
    /// Those that were admitted at least once.
    pub connected: u32,
    /// The length of the run.
    pub seconds: f64,
    /// See [`Second`].
    pub errors: u64,
    /// See [`Second`].
    pub desyncs: u64,
    /// See [`Second`].
    pub resyncs: u64,
    /// See [`Second`].
    pub resumes: u64,
    /// Results that were received.
    pub ends: u64,
    /// From when an input was due to be sent to the message that acknowledges it.
    pub latency_ms: Percentiles,
    /// From when a ping was due to be sent to its pong.
    pub ping_ms: Percentiles,
    /// Inputs sent, a second.
    pub inputs_per_second: f64,
    /// Messages received, a second.
    pub frames_per_second: f64,
    /// Payload received, a second.
    pub bytes_per_second: f64,
    /// How late the tool's own timers ran.
    pub own_lag_ms: Percentiles,
    /// Whether that was enough to spoil the latencies.
    pub was_bottleneck: bool,
    /// The errors and desyncs, by cause.
    pub causes: BTreeMap<String, u64>,
    /// The run, second by second.
    pub series: Vec<Second>,
}

pub struct Tally {
    pub now: Second,
    pub connected: u32,
    pub ends: u64,
    /// The matches that players are in, for watchers to pick from.
    pub matches: BTreeMap<String, u32>,
    /// For each party and each of its joins, the match that its first member got, until its last has come.
    pub parties: BTreeMap<(u32, u32), (String, u32)>,
    series: Vec<Second>,
    medians: Vec<f64>,
    causes: BTreeMap<String, u64>,
    latency: Times,
    latency_now: Times,
    pub pings: Times,
    lag: Times,
}

/// In microseconds.
pub struct Times(Histogram<u64>);

impl Times {
    pub fn new() -> Self {
        Self(Histogram::new_with_max(3_600_000_000, 3).expect("the bounds are valid"))
    }

    pub fn record_since(&mut self, start: Instant) {
        self.0.saturating_record(start.elapsed().as_micros() as u64);
    }

    /// Each time that has samples, and then how many.
    pub fn list(&self) -> Vec<u64> {
        self.0.iter_recorded().flat_map(|it| [it.value_iterated_to(), it.count_at_value()]).collect()
    }

    pub fn add(&mut self, list: &[u64]) {
        list.as_chunks().0.iter().for_each(|&[time, count]| self.0.saturating_record_n(time, count.min(1 << 40)));
    }

    pub fn percentiles(&self) -> Percentiles {
        let [p50, p90, p99, max] = [0.5, 0.9, 0.99, 1.0].map(|share| self.0.value_at_quantile(share) as f64 / 1000.0);
        Percentiles { samples: self.0.len(), p50, p90, p99, max }
    }
}

impl Tally {
    pub fn new() -> Self {
        let (now, matches, parties, series, medians, causes) = Default::default();
        let [latency, latency_now, pings, lag] = std::array::from_fn(|_| Times::new());
        Self { now, connected: 0, ends: 0, matches, parties, series, medians, causes, latency, latency_now, pings, lag }
    }

    pub fn acknowledged(&mut self, due: Instant) {
        self.latency.record_since(due);
        self.latency_now.record_since(due);
    }

    pub fn own_lag(&mut self, due: Instant) {
        self.lag.record_since(due);
    }

    pub fn note_cause(&mut self, cause: String) {
        let is_listed = self.causes.len() < MAX_CAUSES || self.causes.contains_key(&cause);
        *self.causes.entry(if is_listed { cause } else { "other causes".into() }).or_default() += 1;
    }

    pub fn close_second(&mut self) -> &Second {
        let next = Second { open: self.now.open, ..Second::default() };
        let (second, p99_ms) = (self.series.len() + 1, self.latency_now.percentiles().p99);
        self.series.push(Second { second, p99_ms, ..std::mem::replace(&mut self.now, next) });
        self.medians.push(self.latency_now.percentiles().p50);
        self.latency_now.0.reset();
        &self.series[second - 1]
    }

    pub fn findings(&self, plan: &Plan, started_at: u64, server: Option<Server>) -> Findings {
        let histograms =
            Histograms { latency_us: self.latency.list(), ping_us: self.pings.list(), own_lag_us: self.lag.list() };
        Findings::new(self.report(plan), started_at, histograms, self.medians.clone(), server)
    }

    fn report(&self, plan: &Plan) -> Report {
        let sum = |field: fn(&Second) -> u64| self.series.iter().chain([&self.now]).map(field).sum::<u64>();
        let (seconds, own_lag_ms) = (plan.duration.as_secs_f64(), self.lag.percentiles());
        Report {
            clients: plan.clients,
            connected: self.connected,
            seconds,
            errors: sum(|second| second.errors),
            desyncs: sum(|second| second.desyncs),
            resyncs: sum(|second| second.resyncs),
            resumes: sum(|second| second.resumes),
            ends: self.ends,
            latency_ms: self.latency.percentiles(),
            ping_ms: self.pings.percentiles(),
            inputs_per_second: sum(|second| second.inputs) as f64 / seconds,
            frames_per_second: sum(|second| second.frames) as f64 / seconds,
            bytes_per_second: sum(|second| second.bytes) as f64 / seconds,
            was_bottleneck: own_lag_ms.p99 > BOTTLENECK_LAG_MS,
            own_lag_ms,
            causes: self.causes.clone(),
            series: self.series.clone(),
        }
    }
}
