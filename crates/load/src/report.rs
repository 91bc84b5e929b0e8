//! All that a run found, as it is saved.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// When the tool's own timers are this late at p99, its latencies say more about it than about the server.
pub const BOTTLENECK_LAG_MS: f64 = 10.0;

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
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// Connections asked for.
    pub clients: u32,
    /// Those that were admitted at least once.
    pub connected: u32,
    /// Those that were to send inputs.
    #[serde(default)]
    pub players: u32,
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
    /// What the run did not put to the test, in words.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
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
    pub(crate) started_at: u64,
    #[serde(default)]
    pub(crate) series_p50_ms: Vec<f64>,
    #[serde(default)]
    pub(crate) server: Option<Server>,
    #[serde(default)]
    pub(crate) histograms: Option<Histograms>,
}

impl Report {
    pub(crate) fn with_notes(mut self) -> Self {
        if self.ends == 0 {
            let note =
                "No match finished, so results, replays and webhooks were not tested. Run for longer than a match.";
            self.notes.push(note.into());
        }
        self
    }

    /// The server's own figures, if it showed its metrics.
    pub fn server_series(&self) -> &[ServerSecond] {
        self.server.as_ref().map_or(&[], |server| &server.series)
    }

    /// How late the server's ticks began over the whole run, at most, at p99.
    pub fn lateness_p99_ms(&self) -> Option<f64> {
        self.server.as_ref().map(|server| server.lateness_p99_ms)
    }
}

/// Flat lists of a time and its number of samples.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Histograms {
    pub latency_us: Vec<u64>,
    pub ping_us: Vec<u64>,
    pub own_lag_us: Vec<u64>,
}

/// What broke a run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cause {
    /// `ticks`, `limit`, `tool`, or `other`.
    pub kind: String,
    /// The same in words, with the threshold that was missed.
    pub message: String,
}

/// One run of a search.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Probe {
    /// Its connections.
    pub clients: u32,
    /// Its latency at p99.
    pub p99_ms: f64,
    /// Why it failed, if it did.
    pub failure: Option<Cause>,
}

/// One second on the server, or all since the last reading that it answered.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ServerSecond {
    /// Counted from 1.
    pub second: usize,
    /// The upper bound of the bucket that holds the 99th percentile of how late its ticks began.
    pub lateness_p99_ms: f64,
    /// Of one core.
    pub cpu_percent: f64,
    /// Its resident memory.
    pub memory_mib: f64,
}

/// What the server said over a whole run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Server {
    pub lateness_p99_ms: f64,
    pub ticks_skipped: u64,
    pub refusals: BTreeMap<String, u64>,
    pub series: Vec<ServerSecond>,
}
