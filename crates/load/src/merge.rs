//! The sum of several machines' runs.

use crate::{
    Report, Second,
    counters::Times,
    report::{BOTTLENECK_LAG_MS, Histograms},
};

impl Report {
    /// Adds up runs that were made side by side. Their seconds are lined up by the clock, or at the start if they do not
    /// overlap, and each second has the worst of their percentiles. The error is the position of a run that has no
    /// histograms.
    pub fn merge(first: &Self, others: &[Self]) -> Result<Self, usize> {
        let runs = || std::iter::once(first).chain(others);
        let earliest = runs().min_by_key(|run| run.started_at).unwrap_or(first);
        let offset = |run: &Self| {
            let offset = run.started_at - earliest.started_at;
            if offset < earliest.series.len() as u64 { offset as usize } else { 0 }
        };
        let length = runs().map(|run| offset(run) + run.series.len()).max().unwrap_or(0);
        let mut series: Vec<_> = (1..=length).map(|second| Second { second, ..Second::default() }).collect();
        let (mut medians, mut causes) = (vec![0.0_f64; length], std::collections::BTreeMap::<_, u64>::new());
        let [mut latency, mut ping, mut lag] = std::array::from_fn(|_| Times::new());
        for (position, run) in runs().enumerate() {
            let histograms = run.histograms.as_ref().ok_or(position)?;
            latency.add(&histograms.latency_us);
            ping.add(&histograms.ping_us);
            lag.add(&histograms.own_lag_us);
            series[offset(run)..].iter_mut().zip(&run.series).for_each(|(sum, second)| add(sum, second));
            medians[offset(run)..].iter_mut().zip(&run.series_p50_ms).for_each(|(worst, &it)| *worst = worst.max(it));
            for (cause, &count) in &run.causes {
                let sum = causes.entry(cause.clone()).or_default();
                *sum = sum.saturating_add(count);
            }
        }
        let count = |field: fn(&Report) -> u64| runs().map(field).fold(0, u64::saturating_add);
        let seconds = runs().map(|run| offset(run) as f64 + run.seconds).fold(f64::MIN_POSITIVE, f64::max);
        let rate = |field: fn(&Report) -> f64| runs().map(|run| field(run) * run.seconds).sum::<f64>() / seconds;
        Ok(Self {
            clients: count(|it| it.clients.into()).try_into().unwrap_or(u32::MAX),
            connected: count(|it| it.connected.into()).try_into().unwrap_or(u32::MAX),
            players: count(|it| it.players.into()).try_into().unwrap_or(u32::MAX),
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
            was_bottleneck: runs().any(|run| run.own_lag_ms.p99 > BOTTLENECK_LAG_MS),
            causes,
            series,
            started_at: earliest.started_at,
            series_p50_ms: medians,
            // All saw the same server, so one account of it is enough.
            server: runs().filter(|run| offset(run) == 0).find_map(|run| run.server.clone()),
            histograms: Some(Histograms { latency_us: latency.list(), ping_us: ping.list(), own_lag_us: lag.list() }),
            ..Self::default()
        }
        .with_notes())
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
