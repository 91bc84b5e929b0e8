//! Locks by name, for work that must not run twice at once for one person or one match.

use std::{collections::BTreeSet, sync::Mutex};

use tokio::sync::Notify;

use crate::lock;

#[derive(Default)]
pub struct Turns {
    taken: Mutex<BTreeSet<String>>,
    given_back: Notify,
}

/// Keeps others from its names until it is dropped.
pub struct Turn<'a> {
    turns: &'a Turns,
    names: Vec<String>,
}

impl Turns {
    /// Waits until all of the names are free, and takes them in one step, so that two callers cannot deadlock.
    pub async fn take(&self, names: impl IntoIterator<Item = impl Into<String>>) -> Turn<'_> {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        loop {
            let given_back = self.given_back.notified();
            {
                let mut taken = lock(&self.taken);
                if !names.iter().any(|name| taken.contains(name)) {
                    taken.extend(names.iter().cloned());
                    return Turn { turns: self, names };
                }
            }
            given_back.await;
        }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut taken = lock(&self.turns.taken);
        for name in &self.names {
            taken.remove(name);
        }
        self.turns.given_back.notify_waiters();
    }
}
