//! A node's time. It follows tokio's, so that a simulation can run it faster.

use std::time::{Duration, SystemTime};

use paintwar_match::Now;
use tokio::time::Instant;

#[derive(Clone, Copy)]
pub struct Clock(Instant);

impl Clock {
    pub fn start() -> Self {
        Self(Instant::now())
    }

    pub fn elapsed(self) -> Duration {
        self.0.elapsed()
    }

    pub fn now(self) -> Now {
        Now::new(self.elapsed(), unix_seconds())
    }

    pub fn instant_at(self, elapsed: Duration) -> Instant {
        self.0 + elapsed
    }
}

pub fn unix_seconds() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs())
}

/// The CPU time of the calling thread, by which a script is limited.
#[cfg(unix)]
pub const CPU_CLOCK: Option<paintwar_script::CpuClock> = Some(|| {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime);
    Duration::try_from(time).unwrap_or_default()
});

/// This system has no such clock, so a script is limited by its steps alone.
#[cfg(not(unix))]
pub const CPU_CLOCK: Option<paintwar_script::CpuClock> = None;
