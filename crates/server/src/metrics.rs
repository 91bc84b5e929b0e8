//! Prometheus metrics. The only label is a refusal's code, which comes from a fixed list.

use std::{
    sync::atomic::{AtomicU64, Ordering},
    time::Duration,
};

use paintwar_match::Code;
use prometheus_client::{
    metrics::{counter::Counter, family::Family, gauge::Gauge, histogram::Histogram},
    registry::Registry,
};

macro_rules! metrics {
    ($($name:ident: $kind:ty = $new:expr, $help:literal;)*) => {
        pub struct Metrics {
            registry: Registry,
            /// Since the node's last sample of itself.
            recent_refusals: AtomicU64,
            worst_recent_lateness_us: AtomicU64,
            $(pub $name: $kind,)*
        }

        impl Metrics {
            pub fn new() -> Self {
                let mut metrics = Self { registry: Registry::with_prefix("paintwar"), recent_refusals: 0.into(), worst_recent_lateness_us: 0.into(), $($name: $new,)* };
                $(metrics.registry.register(stringify!($name), $help, metrics.$name.clone());)*
                // A series that exists from the start can be alerted on.
                Code::ALL.iter().for_each(|code| drop(metrics.refusals.get_or_create(&[("code", code.name())])));
                metrics
            }
        }
    };
}

fn seconds() -> Histogram {
    Histogram::new([1e-5, 5e-5, 1e-4, 5e-4, 0.001, 0.002, 0.003, 0.004, 0.005, 0.0075, 0.01, 0.025, 0.05, 0.25, 1.0])
}

metrics! {
    tick_seconds: Histogram = seconds(), "Time to run a tick and queue its messages";
    tick_lateness_seconds: Histogram = seconds(), "How long after its deadline a tick began";
    ticks_skipped: Counter = Counter::default(), "Deadlines that were given up on";
    matches: Gauge = Gauge::default(), "Matches and playbacks on this node";
    tiles: Gauge = Gauge::default(), "Tiles over all of them";
    matches_finished: Counter = Counter::default(), "Results that were stored";
    matches_recovered: Counter = Counter::default(), "Matches that were loaded from the store";
    matches_set_aside: Counter = Counter::default(), "Matches that could not be loaded";
    matches_fenced: Counter = Counter::default(), "Matches that another node had taken";
    match_panics: Counter = Counter::default(), "Matches that ended with a panic";
    script_failures: Counter = Counter::default(), "Matches that ended because their script failed";
    script_lines_dropped: Counter = Counter::default(), "Lines that scripts printed and the log had no room for";
    connections: Gauge = Gauge::default(), "Open TCP connections";
    cpu_seconds: Counter<f64, AtomicU64> = Counter::default(), "CPU time of the process, on Linux";
    resident_bytes: Gauge = Gauge::default(), "Memory of the process, on Linux";
    tasks: Gauge = Gauge::default(), "Live tasks";
    frames_sent: Counter = Counter::default(), "WebSocket messages sent";
    sent_bytes: Counter = Counter::default(), "Their payload";
    frames_received: Counter = Counter::default(), "WebSocket frames received";
    received_bytes: Counter = Counter::default(), "Their payload";
    resyncs: Counter = Counter::default(), "Times that a client fell behind and skipped to a snapshot";
    refusals: Family<[(&'static str, &'static str); 1], Counter> = Family::default(), "Refusals, by code";
    store_writes: Counter = Counter::default(), "Journal writes that were tried";
    store_bytes: Counter = Counter::default(), "The segments and checkpoints in them";
    store_failures: Counter = Counter::default(), "Journal writes and lease renewals that failed";
    journal_gaps: Counter = Counter::default(), "Times that part of a journal was lost";
    journals_restarted: Counter = Counter::default(), "Times that a journal reached its limit and lost its beginning";
    damaged_entries: Counter = Counter::default(), "Times that a damaged result or listing was passed over";
    heavy_matches: Gauge = Gauge::default(), "Matches whose ticks are so slow that each has a thread of its own";
    parties_waiting: Gauge = Gauge::default(), "Parties that are not yet complete";
    queued_players: Gauge = Gauge::default(), "People who wait in a ranked queue on this node";
    queue_round_seconds: Histogram = seconds(), "Time to read the ranked queues and match those in them";
    players: Gauge = Gauge::default(), "Seats that people hold";
    store_size_bytes: Gauge = Gauge::default(), "The size of the database, or the memory that the fullest Valkey uses";
    store_limit_bytes: Gauge = Gauge::default(), "The size at which the store would be full, or 0 if that is not known";
    log_lines_dropped: Counter = Counter::default(), "Joins, leaves and refused logins that the log had no room for";
    matches_archived: Counter = Counter::default(), "Finished matches that have moved to the bucket";
    archive_failures: Counter = Counter::default(), "Requests to the bucket that failed";
    jwks_failures: Counter = Counter::default(), "Fetches of `jwks_url` that gave no keys";
    webhook_deliveries: Counter = Counter::default(), "Results that the webhook has taken";
    webhook_failures: Counter = Counter::default(), "Posts to the webhook that failed";
    webhook_pending: Gauge = Gauge::default(), "Results that wait to be posted, on the node that posts them";
    webhook_set_aside: Gauge = Gauge::default(), "Results that the webhook did not take in three days";
    webhook_stopped: Gauge = Gauge::default(), "1 while nothing is posted, because the webhook has answered 410";
    reload_failures: Counter = Counter::default(), "Reloads that were refused";
}

impl Metrics {
    pub fn refused(&self, code: Code) {
        self.refusals.get_or_create(&[("code", code.name())]).inc();
        self.recent_refusals.fetch_add(1, Ordering::Relaxed);
    }

    pub fn note_lateness(&self, lateness: Duration, ticks_skipped: u64) {
        self.tick_lateness_seconds.observe(lateness.as_secs_f64());
        self.ticks_skipped.inc_by(ticks_skipped);
        self.worst_recent_lateness_us.fetch_max(lateness.as_micros() as u64, Ordering::Relaxed);
    }

    /// The worst lateness and the number of refusals since the last call.
    pub fn take_recent(&self) -> (Duration, u64) {
        let lateness = Duration::from_micros(self.worst_recent_lateness_us.swap(0, Ordering::Relaxed));
        (lateness, self.recent_refusals.swap(0, Ordering::Relaxed))
    }

    pub fn render(&self) -> String {
        if let Some((cpu_seconds, resident_bytes)) = process_usage() {
            self.cpu_seconds.inner().store(cpu_seconds.to_bits(), Ordering::Relaxed);
            self.resident_bytes.set(resident_bytes);
        }
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry).expect("text is written to memory");
        text
    }
}

/// Linux gives times to programs in hundredths of a second.
fn process_usage() -> Option<(f64, i64)> {
    let [stat, status] = ["stat", "status"].map(|name| std::fs::read_to_string(format!("/proc/self/{name}")).ok());
    let times = stat?
        .rsplit_once(')')?
        .1
        .split_whitespace()
        .skip(11)
        .take(2)
        .map(|it| it.parse::<f64>().ok())
        .sum::<Option<f64>>()?;
    let kib: i64 = status?.split_once("VmRSS:")?.1.split_whitespace().next()?.parse().ok()?;
    Some((times / 100.0, kib * 1024))
}
