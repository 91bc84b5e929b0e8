//! How long ago this node last told its cluster that it is alive.

use std::{
    sync::atomic::{AtomicU64, Ordering},
    time::Duration,
};

use crate::Settings;

pub struct Lease {
    /// A lone node has none.
    patience: Option<Duration>,
    renewed_at_millis: AtomicU64,
}

impl Lease {
    pub fn new(settings: &Settings) -> Self {
        let patience = Duration::from_secs(settings.partition_seconds.max(settings.lease_seconds).into());
        Self { patience: settings.is_in_cluster().then_some(patience), renewed_at_millis: AtomicU64::new(0) }
    }

    pub fn note_renewal(&self, sent_at: Duration) {
        self.renewed_at_millis.store(sent_at.as_millis() as u64, Ordering::Relaxed);
    }

    pub fn age(&self, now: Duration) -> Duration {
        now.saturating_sub(Duration::from_millis(self.renewed_at_millis.load(Ordering::Relaxed)))
    }

    /// Whether it has gone unrenewed for so long that matches should stand still.
    pub fn is_cut_off(&self, now: Duration) -> bool {
        self.patience.is_some_and(|patience| self.age(now) > patience)
    }
}
