//! When ticks are due. Deadlines are counted from a fixed start, so lateness never adds up to drift.

use std::time::Duration;

/// Ticks that are missed by less than this are run at once, to catch up. After a longer stall they are given up,
/// and match time simply runs later: a burst would decide timers that no player had a chance to answer.
const CATCH_UP: Duration = Duration::from_millis(250);

/// Matches start on a grid of this many milliseconds, so that several tick on one wake-up. That saves a tenth of a
/// busy server's CPU, and a coarser grid would make the last of them late.
const SLOT_MILLIS: u64 = 5;

pub struct Schedule {
    start: Duration,
    rate: u32,
    next: u64,
    is_suspended: bool,
}

impl Schedule {
    pub fn new(rate: u32, now: Duration) -> Self {
        let slots = now.as_millis() as u64 / SLOT_MILLIS;
        Self { start: Duration::from_millis(slots * SLOT_MILLIS), rate, next: 1, is_suspended: false }
    }

    /// While it is suspended, deadlines pass unused.
    pub fn set_suspended(&mut self, is_suspended: bool) {
        self.is_suspended = is_suspended;
    }

    pub fn deadline(&self) -> Duration {
        let rate = u64::from(self.rate);
        self.start + Duration::new(self.next / rate, (self.next % rate * 1_000_000_000 / rate) as u32)
    }

    /// Takes the deadline, if it has come. Returns how late it is, and how many more were given up.
    pub fn take(&mut self, now: Duration) -> Option<(Duration, u64)> {
        let lateness = now.checked_sub(self.deadline())?;
        let skipped = if lateness > CATCH_UP { lateness.as_millis() as u64 * u64::from(self.rate) / 1000 } else { 0 };
        self.next += 1 + skipped;
        (!self.is_suspended).then_some((lateness, skipped))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn late_ticks_do_not_drift_and_a_stall_does_not_burst() {
        let mut schedule = Schedule::new(30, Duration::from_millis(12));
        let start = schedule.start;
        for _ in 0..2999 {
            assert_eq!(
                schedule.take(schedule.deadline() + Duration::from_millis(7)),
                Some((Duration::from_millis(7), 0))
            );
        }
        assert_eq!(schedule.deadline(), start + Duration::from_secs(100));
        let after_stall = start + Duration::from_secs(110);
        assert_eq!(schedule.take(after_stall).unwrap().1, 300);
        assert!(schedule.deadline() > after_stall);
    }
}
