//! What a script may spend after one tick.
//!
//! A step is a call, a return or a turn of a loop, so the count is the same on every machine. But one step can join
//! two strings of megabytes, which no count sees. So there is a limit on CPU time as well, far above what the steps
//! of an ordinary script can take.

use std::{
    sync::atomic::{AtomicI64, AtomicU64, Ordering::Relaxed},
    time::Duration,
};

/// It includes garbage that has yet to be collected, which can be half of it.
pub const MAX_MEMORY_BYTES: usize = 16 << 20;
const STEPS: u64 = 250_000;
const STEPS_A_PLAYER: u64 = 2_000;
/// Loading and `start` may set up a whole board, so they get this many ticks' worth.
const START_FACTOR: u64 = 4;
const CPU_TIME_A_STEP: Duration = Duration::from_nanos(400);
/// Reading the clock is a system call, so a short run never does.
const STEPS_BETWEEN_READINGS: i64 = 64;

/// Gives the CPU time that the calling thread has used. Time in which the thread did not run must not count, or a
/// stall of the machine would fail an innocent script.
pub type CpuClock = fn() -> Duration;

/// The VM's interrupt and the API share it. Only one thread uses it at a time.
#[derive(Default)]
pub struct Budget {
    clock: Option<CpuClock>,
    allowed: AtomicU64,
    left: AtomicI64,
    /// The clock is next read once `left` is below this.
    next_reading: AtomicI64,
    /// In nanoseconds on the clock. It is 0 until the first reading.
    deadline: AtomicU64,
}

impl Budget {
    pub fn new(clock: Option<CpuClock>) -> Self {
        Self { clock, ..Self::default() }
    }

    pub fn refill(&self, players: usize, is_start: bool) {
        let steps = (STEPS + STEPS_A_PLAYER * players as u64) * if is_start { START_FACTOR } else { 1 };
        self.allowed.store(steps, Relaxed);
        self.left.store(steps as i64, Relaxed);
        self.next_reading.store(steps as i64 - STEPS_BETWEEN_READINGS, Relaxed);
        self.deadline.store(0, Relaxed);
    }

    /// Once it has failed, it fails at every later step. That is why `pcall` cannot get round it.
    #[inline]
    pub fn charge(&self, steps: u64) -> Result<(), String> {
        let left = self.left.load(Relaxed).saturating_sub_unsigned(steps);
        self.left.store(left, Relaxed);
        if left >= self.next_reading.load(Relaxed) { Ok(()) } else { self.review(left) }
    }

    #[cold]
    fn review(&self, left: i64) -> Result<(), String> {
        let allowed = self.allowed.load(Relaxed);
        if left < 0 {
            return Err(format!("the script has spent its budget of {allowed} steps for one tick"));
        }
        if let Some(clock) = self.clock {
            let (now, limit) = (clock(), CPU_TIME_A_STEP * allowed as u32);
            match self.deadline.load(Relaxed) {
                0 => self.deadline.store((now + limit).as_nanos() as u64, Relaxed),
                deadline if now.as_nanos() as u64 > deadline => {
                    return Err(format!("the script has spent its {} ms of CPU time for one tick", limit.as_millis()));
                }
                _ => {}
            }
        }
        self.next_reading.store((left - STEPS_BETWEEN_READINGS).max(0), Relaxed);
        Ok(())
    }

    pub fn spent(&self) -> u64 {
        self.allowed.load(Relaxed).saturating_add_signed(self.left.load(Relaxed).saturating_neg())
    }
}
