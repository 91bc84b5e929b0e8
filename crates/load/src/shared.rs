//! What the connections of one run share.

use std::sync::{Mutex, MutexGuard, PoisonError};

use paintwar_http::Routes;
use tokio::time::Instant;

use crate::{Plan, counters::Counters};

pub struct Shared {
    pub plan: Plan,
    pub http: Routes,
    /// Keeps this run's parties apart from those of another machine.
    pub nonce: u64,
    pub start: Instant,
    pub counters: Mutex<Counters>,
}

impl Shared {
    pub fn counters(&self) -> MutexGuard<'_, Counters> {
        self.counters.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
