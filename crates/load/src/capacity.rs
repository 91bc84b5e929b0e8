//! Whether a run was good enough, what is to blame if it was not, and the search for the largest that is.

use std::time::Duration;

use tokio::time::sleep;

use crate::{Cause, Plan, Probe, Report, Second, run::run, scrape};

const FIRST_PROBE: u32 = 64;
/// The search ends when what passed and what failed are this close: a twentieth.
const PRECISION: u32 = 20;
/// Ticks that are later than this at p99 are a cause of latency.
const LATE_MS: f64 = 10.0;
/// How many times it looks whether the last run's matches have gone, before it starts the next anyway.
const SETTLING_LOOKS: u32 = 25;
/// The refusals that a setting decides.
const LIMITS: [(&str, &str); 7] = [
    ("too_many_matches", "max_matches"),
    ("too_many_tiles", "max_tiles"),
    ("too_many_connections", "max_connections"),
    ("too_many_from_address", "unlimited_addresses"),
    ("too_many_attempts", "unlimited_addresses"),
    ("over_share", "unlimited_addresses"),
    ("too_fast", "max_messages_per_second"),
];

/// What a run must keep to. By default that is only to have no desyncs.
#[derive(Clone, Debug, Default)]
pub struct Thresholds {
    /// The most latency at p99.
    pub p99_ms: Option<f64>,
    /// The most that the server's ticks may be late at p99.
    pub lateness_ms: Option<f64>,
    /// The most errors.
    pub errors: Option<u64>,
    /// The most desyncs.
    pub desyncs: u64,
}

impl Thresholds {
    /// The first that a run has missed, in words.
    pub fn missed_by(&self, report: &Report) -> Option<&'static str> {
        let lateness = report.lateness_p99_ms();
        let misses = [
            (report.connected == 0, "no client could connect"),
            (
                report.players > 0 && report.latency_ms.samples == 0,
                "no input was acknowledged, so nothing was measured: run for longer than the lobby, or for a hosted match \
                 give --messages",
            ),
            (report.desyncs > self.desyncs, "there were more desyncs than --max-desyncs"),
            (self.errors.is_some_and(|most| report.errors > most), "there were more errors than --max-errors"),
            (
                self.p99_ms.is_some() && report.latency_ms.samples == 0,
                "no input was acknowledged, so --max-p99-ms cannot be met",
            ),
            (self.p99_ms.is_some_and(|most| report.latency_ms.p99 > most), "the latency was above --max-p99-ms"),
            (self.lateness_ms.is_some() && lateness.is_none(), "--max-lateness-ms needs the server's /metrics"),
            (self.lateness_ms.is_some() && lateness > self.lateness_ms, "the ticks were later than --max-lateness-ms"),
        ];
        misses.into_iter().find_map(|(is_missed, miss)| is_missed.then_some(miss))
    }

    /// One stall of either machine can cause such a miss, so it counts only if it happens again.
    fn missed_only_in_timing(&self, report: &Report) -> bool {
        let untimed = Self { p99_ms: None, lateness_ms: None, ..self.clone() };
        untimed.failure(report).is_none()
    }

    fn failure(&self, report: &Report) -> Option<Cause> {
        let server = report.server.as_ref();
        let is_short = report.connected < report.clients;
        let miss = self.missed_by(report).or(is_short.then_some("some clients were never admitted"))?;
        let has_cause = |words: &str| report.causes.keys().any(|cause| cause.contains(words));
        let was_refused = |code: &str| has_cause(code) || server.is_some_and(|it| it.refusals.contains_key(code));
        let limit = LIMITS.into_iter().find(|(code, _)| (is_short || report.errors > 0) && was_refused(code));
        let (lateness, lag) = (report.lateness_p99_ms().unwrap_or(0.0), report.own_lag_ms.p99);
        let are_ticks_late = lateness > self.lateness_ms.unwrap_or(LATE_MS).min(LATE_MS);
        let (kind, why) = if has_cause("Too many open files") || has_cause("assign requested address") {
            ("tool", "this tool, which ran out of open files or of ports".into())
        } else if let Some((code, setting)) = limit {
            ("limit", format!("the server's settings: it refused with {code}, so see {setting}"))
        } else if are_ticks_late && (lateness >= lag || !report.was_bottleneck) {
            ("ticks", format!("the server's ticks, which were up to {lateness:.0} ms late at p99"))
        } else if report.was_bottleneck {
            ("tool", format!("this tool, whose own timers were {lag:.0} ms late at p99; use more machines"))
        } else if let Some((cause, _)) = report.causes.iter().max_by_key(|(_, count)| **count) {
            ("other", format!("errors, most often: {}", cause.escape_debug()))
        } else if server.is_some() {
            (
                "other",
                "neither the server's ticks nor this tool, so the network or a threshold that is too tight".into(),
            )
        } else {
            ("other", "the server or the network; without its /metrics they cannot be told apart".into())
        };
        Some(Cause { kind: kind.into(), message: format!("{why} ({miss})") })
    }
}

/// Doubles the connections, up to the plan's, until a run fails, and then narrows in. Each run lasts the plan's
/// duration. It returns the largest run that passed, or else the smallest, with the search's outcome.
pub async fn find_capacity(
    plan: Plan,
    thresholds: &Thresholds,
    mut progress: impl FnMut(&Second),
    mut on_probe: impl FnMut(&Probe),
) -> Report {
    let (http, most) = (plan.routes(), plan.clients);
    let matches = async || scrape::read(&http, &plan).await.map(|reading| reading.get("matches"));
    let (at_rest, mut probes) = (matches().await, Vec::new());
    let settle = async || {
        for _ in 0..SETTLING_LOOKS {
            if matches().await <= at_rest {
                break;
            }
            sleep(Duration::from_millis(200)).await;
        }
    };
    let (mut passed, mut failed): (Option<Report>, Option<(u32, Cause)>) = (None, None);
    let mut clients = FIRST_PROBE.min(most);
    loop {
        let mut smaller = plan.clone();
        // They come no faster than in the largest run, and no faster than one a millisecond if that fits.
        let ramp = (plan.ramp * clients / most.max(1)).max(Duration::from_millis(clients.into()));
        (smaller.clients, smaller.ramp) = (clients, ramp.min(plan.ramp));
        let report = run(smaller, &mut progress).await;
        let probe = Probe { clients, p99_ms: report.latency_ms.p99, failure: thresholds.failure(&report) };
        on_probe(&probe);
        let is_first_try = probes.last().is_none_or(|last: &Probe| last.clients != clients);
        probes.push(probe.clone());
        if is_first_try && probe.failure.is_some() && thresholds.missed_only_in_timing(&report) {
            settle().await;
            continue;
        }
        let is_unreachable = report.connected == 0;
        let shown = match probe.failure {
            Some(cause) => {
                failed = Some((clients, cause));
                report
            }
            None => passed.insert(report).clone(),
        };
        let low = passed.as_ref().map_or(0, |report| report.clients);
        let next = match &failed {
            None => (low < most).then(|| low.saturating_mul(2).min(most)),
            Some((high, _)) => (high - low > (low / PRECISION).max(1) && !is_unreachable).then(|| low.midpoint(*high)),
        };
        let Some(next) = next else {
            let mut report = passed.unwrap_or(shown);
            (report.capacity, report.limited_by, report.probes) = (Some(low), failed.map(|it| it.1), probes);
            return report;
        };
        clients = next;
        settle().await;
    }
}
