//! When a busy node's threads wake.
//!
//! A thread that waits on its sockets is woken by every input, though no input can act before its match's next tick,
//! and the wake-up costs more than the input. So a busy node's idle thread sleeps until the next tick that is due, if
//! that is only a moment away, and then takes all that has come in one batch.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use tokio::time::Instant;

use crate::lock;

/// Tokio's timers fire up to this long after their time.
const TIMER_GRAIN: Duration = Duration::from_millis(1);
/// The longest that anything waits for this. Ticks are due on a grid of 5 ms.
const MAX_SLEEP: Duration = Duration::from_millis(6);

#[derive(Default)]
pub struct Pace {
    is_busy: AtomicBool,
    /// How many tasks are to wake at each time.
    due: Mutex<BTreeMap<Instant, u32>>,
}

/// A task's next time to wake, which no sleep goes past.
pub struct Appointment {
    pace: Arc<Pace>,
    at: Option<Instant>,
}

impl Pace {
    pub fn set_busy(&self, is_busy: bool) {
        self.is_busy.store(is_busy, Ordering::Relaxed);
    }

    /// For a thread that has nothing to do.
    pub fn rest(&self) {
        if let Some(time) = self.time_to_rest(Instant::now()) {
            std::thread::sleep(time);
        }
    }

    fn time_to_rest(&self, now: Instant) -> Option<Duration> {
        let next = self.is_busy.load(Ordering::Relaxed).then(|| lock(&self.due).keys().next().copied())??;
        (next + TIMER_GRAIN).checked_duration_since(now).filter(|time| *time <= MAX_SLEEP)
    }
}

impl Appointment {
    pub fn new(pace: Arc<Pace>) -> Self {
        Self { pace, at: None }
    }

    pub fn set(&mut self, at: Option<Instant>) {
        if self.at == at {
            return;
        }
        let mut due = lock(&self.pace.due);
        if let Some(Entry::Occupied(mut entry)) = std::mem::replace(&mut self.at, at).map(|old| due.entry(old)) {
            *entry.get_mut() -= 1;
            if *entry.get() == 0 {
                entry.remove();
            }
        }
        at.into_iter().for_each(|at| *due.entry(at).or_default() += 1);
    }
}

impl Drop for Appointment {
    fn drop(&mut self) {
        self.set(None);
    }
}

#[test]
fn a_thread_rests_only_on_a_busy_node_and_never_past_a_tick() {
    let (pace, now, ms) = (Arc::new(Pace::default()), Instant::now(), Duration::from_millis);
    let [mut early, mut late] = [(); 2].map(|()| Appointment::new(pace.clone()));
    early.set(Some(now + ms(2)));
    late.set(Some(now + ms(4)));
    assert_eq!(pace.time_to_rest(now), None);
    pace.set_busy(true);
    assert_eq!(pace.time_to_rest(now), Some(ms(3)));
    assert_eq!(pace.time_to_rest(now + ms(4)), None, "the first is overdue");
    drop(early);
    assert_eq!(pace.time_to_rest(now + ms(4)), Some(ms(1)));
    late.set(Some(now + ms(50)));
    assert_eq!(pace.time_to_rest(now), None);
}
