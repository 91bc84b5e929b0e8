//! What the connections count while a run goes on.

use std::collections::BTreeMap;

use hdrhistogram::Histogram;
use tokio::time::Instant;

use crate::{
    Percentiles, Plan, Report, Second,
    report::{BOTTLENECK_LAG_MS, Histograms, Server},
};

/// The most distinct causes that are listed.
const MAX_CAUSES: usize = 16;

pub struct Counters {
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

impl Counters {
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

    pub fn report(&self, plan: &Plan, started_at: u64, server: Option<Server>) -> Report {
        let sum = |field: fn(&Second) -> u64| self.series.iter().chain([&self.now]).map(field).sum::<u64>();
        let (seconds, own_lag_ms) = (plan.duration.as_secs_f64(), self.lag.percentiles());
        Report {
            clients: plan.clients,
            connected: self.connected,
            players: plan.roles().filter(|role| role.behaviour.plays()).count() as u32,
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
            started_at,
            series_p50_ms: self.medians.clone(),
            server,
            histograms: Some(Histograms {
                latency_us: self.latency.list(),
                ping_us: self.pings.list(),
                own_lag_us: self.lag.list(),
            }),
            ..Report::default()
        }
        .with_notes()
    }
}
