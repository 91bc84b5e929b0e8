//! Keeps what clients and scripts can cause from flooding the log.

use std::{sync::Mutex, time::Duration};

use crate::lock;

pub struct LogLimit {
    lines_a_second: u32,
    /// A second on the node's clock, and how many lines it has had.
    latest: Mutex<(u64, u32)>,
}

impl LogLimit {
    pub fn new(lines_a_second: u32) -> Self {
        Self { lines_a_second, latest: Mutex::default() }
    }

    /// Whether there is room for one more line now.
    pub fn admits(&self, now: Duration) -> bool {
        let mut latest = lock(&self.latest);
        let count = if latest.0 == now.as_secs() { latest.1.saturating_add(1) } else { 1 };
        *latest = (now.as_secs(), count);
        count <= self.lines_a_second
    }
}

#[test]
fn each_second_has_its_own_lines() {
    let limit = LogLimit::new(2);
    assert_eq!([0, 1, 999, 1000].map(|ms| limit.admits(Duration::from_millis(ms))), [true, true, false, true]);
}
