//! All that a run found, as it is saved, and the sum of several machines' runs.

use serde::{Deserialize, Serialize};

use crate::{
    Cause, Probe, Report, Second, ServerSecond,
    report::{BOTTLENECK_LAG_MS, Times},
    scrape::Server,
};

/// Flat lists of a time and its number of samples.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Histograms {
    pub latency_us: Vec<u64>,
    pub ping_us: Vec<u64>,
    pub own_lag_us: Vec<u64>,
}

/// A [`Report`], and what that has no room for. The JSON of a plain report reads as one too.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Findings {
    /// What the connections measured.
    #[serde(flatten)]
    pub report: Report,
    /// After a search, the most connections that met the thresholds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub capacity: Option<u32>,
    /// After a search, what broke first above that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limited_by: Option<Cause>,
    /// The runs of a search, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub probes: Vec<Probe>,
    /// In seconds of Unix time.
    #[serde(default)]
    started_at: u64,
    #[serde(default)]
    pub(crate) series_p50_ms: Vec<f64>,
    #[serde(default)]
    pub(crate) server: Option<Server>,
    #[serde(default)]
    histograms: Option<Histograms>,
}

impl Findings {
    pub(crate) fn new(
        report: Report,
        started_at: u64,
        histograms: Histograms,
        series_p50_ms: Vec<f64>,
        server: Option<Server>,
    ) -> Self {
        let (capacity, limited_by, probes) = Default::default();
        Self { report, capacity, limited_by, probes, started_at, series_p50_ms, server, histograms: Some(histograms) }
    }

    /// The server's own figures, if it showed its metrics.
    pub fn server_series(&self) -> &[ServerSecond] {
        self.server.as_ref().map_or(&[], |server| &server.series)
    }

    /// How late the server's ticks began over the whole run, at most, at p99.
    pub fn lateness_p99_ms(&self) -> Option<f64> {
        self.server.as_ref().map(|server| server.lateness_p99_ms)
    }

    /// Adds up runs that were made side by side. Their seconds are lined up by the clock, or at the start if they do not
    /// overlap, and each second has the worst of their percentiles. The error is the position of a run that has no
    /// histograms.
    pub fn merge(first: &Self, others: &[Self]) -> Result<Self, usize> {
        let runs = || std::iter::once(first).chain(others);
        let earliest = runs().min_by_key(|run| run.started_at).unwrap_or(first);
        let offset = |run: &Self| {
            let offset = run.started_at - earliest.started_at;
            if offset < earliest.report.series.len() as u64 { offset as usize } else { 0 }
        };
        let length = runs().map(|run| offset(run) + run.report.series.len()).max().unwrap_or(0);
        let mut series: Vec<_> = (1..=length).map(|second| Second { second, ..Second::default() }).collect();
        let (mut medians, mut causes) = (vec![0.0_f64; length], std::collections::BTreeMap::<_, u64>::new());
        let [mut latency, mut ping, mut lag] = std::array::from_fn(|_| Times::new());
        for (position, run) in runs().enumerate() {
            let histograms = run.histograms.as_ref().ok_or(position)?;
            latency.add(&histograms.latency_us);
            ping.add(&histograms.ping_us);
            lag.add(&histograms.own_lag_us);
            series[offset(run)..].iter_mut().zip(&run.report.series).for_each(|(sum, second)| add(sum, second));
            medians[offset(run)..].iter_mut().zip(&run.series_p50_ms).for_each(|(worst, &it)| *worst = worst.max(it));
            for (cause, &count) in &run.report.causes {
                let sum = causes.entry(cause.clone()).or_default();
                *sum = sum.saturating_add(count);
            }
        }
        let count = |field: fn(&Report) -> u64| runs().map(|run| field(&run.report)).fold(0, u64::saturating_add);
        let seconds = runs().map(|run| offset(run) as f64 + run.report.seconds).fold(f64::MIN_POSITIVE, f64::max);
        let rate = |field: fn(&Report) -> f64| {
            runs().map(|run| field(&run.report) * run.report.seconds).sum::<f64>() / seconds
        };
        let report = Report {
            clients: count(|it| it.clients.into()).try_into().unwrap_or(u32::MAX),
            connected: count(|it| it.connected.into()).try_into().unwrap_or(u32::MAX),
            seconds,
            errors: count(|it| it.errors),
            desyncs: count(|it| it.desyncs),
            resyncs: count(|it| it.resyncs),
            resumes: count(|it| it.resumes),
            ends: count(|it| it.ends),
            latency_ms: latency.percentiles(),
            ping_ms: ping.percentiles(),
            inputs_per_second: rate(|it| it.inputs_per_second),
            frames_per_second: rate(|it| it.frames_per_second),
            bytes_per_second: rate(|it| it.bytes_per_second),
            own_lag_ms: lag.percentiles(),
            was_bottleneck: runs().any(|run| run.report.own_lag_ms.p99 > BOTTLENECK_LAG_MS),
            causes,
            series,
        };
        // All saw the same server, so one account of it is enough.
        let server = runs().filter(|run| offset(run) == 0).find_map(|run| run.server.clone());
        let histograms = Histograms { latency_us: latency.list(), ping_us: ping.list(), own_lag_us: lag.list() };
        Ok(Self::new(report, earliest.started_at, histograms, medians, server))
    }
}

fn add(sum: &mut Second, second: &Second) {
    (sum.open, sum.p99_ms) = (sum.open.saturating_add(second.open), sum.p99_ms.max(second.p99_ms));
    let Second { inputs, frames, bytes, resyncs, resumes, errors, desyncs, .. } = sum;
    let more =
        [second.inputs, second.frames, second.bytes, second.resyncs, second.resumes, second.errors, second.desyncs];
    for (count, more) in [inputs, frames, bytes, resyncs, resumes, errors, desyncs].into_iter().zip(more) {
        *count = count.saturating_add(more);
    }
}
