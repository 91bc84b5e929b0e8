//! Key ids that the server has not fetched. A login service may sign with a new key at once, so such a token is only
//! refused for good after a fetch that began later than it.

use std::{collections::HashMap, sync::Mutex, time::Duration};

use paintwar_match::Key;
use tokio::{sync::Notify, time::Instant};

use crate::lock;

const MAX_IDS: usize = 1024;
/// After this an id counts as new again, in case the service was slow to publish its key.
const REMEMBERED_FOR: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct NewKeys {
    /// By a digest of the id.
    first_seen: Mutex<HashMap<String, Instant>>,
    /// When the last fetch that gave keys began.
    fetched_from: Mutex<Option<Instant>>,
    /// Told when an early fetch is wanted.
    pub wanted: Notify,
}

impl NewKeys {
    /// Asks for a fetch, and returns whether one may yet bring this key.
    pub fn may_bring(&self, id: &str) -> bool {
        self.wanted.notify_one();
        let mut first_seen = lock(&self.first_seen);
        if first_seen.len() >= MAX_IDS {
            first_seen.clear();
        }
        let seen = first_seen.entry(Key::of(id).text()).or_insert_with(Instant::now);
        if seen.elapsed() > REMEMBERED_FOR {
            *seen = Instant::now();
        }
        lock(&self.fetched_from).is_none_or(|began| began <= *seen)
    }

    pub fn note_fetch(&self, began: Instant) {
        *lock(&self.fetched_from) = Some(began);
    }
}
