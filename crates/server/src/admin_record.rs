//! The record of what the admin has done. Each action goes to the log at once, and to the store in the background.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use paintwar_match::Refusal;
use paintwar_protocol::http::{AdminAction, AdminActions};
use paintwar_store::{Error, NoteKind, Store};
use tokio::{
    sync::mpsc,
    time::{sleep, timeout},
};
use tracing::{info, warn};

use crate::{clock::unix_seconds, driver::refusal_for};

const KEPT_ACTIONS: usize = 1000;
const MAX_WAITING: usize = 256;
const FLUSH_PATIENCE: Duration = Duration::from_secs(1);

pub struct AdminRecord {
    store: Arc<dyn Store>,
    waiting: mpsc::Sender<AdminAction>,
    /// The writer holds it while it has an action in hand.
    writing: Arc<tokio::sync::Mutex<()>>,
}

impl AdminRecord {
    pub fn start(store: Arc<dyn Store>, node: String) -> Self {
        let (waiting, actions) = mpsc::channel(MAX_WAITING);
        let writing = Arc::<tokio::sync::Mutex<()>>::default();
        tokio::spawn(Writer { store: store.clone(), version: 0, keys: BTreeSet::new() }.run(
            actions,
            writing.clone(),
            node,
        ));
        Self { store, waiting, writing }
    }

    /// Waits a moment for this node's actions to be stored.
    pub async fn flush(&self) {
        let all_taken = async {
            while self.waiting.capacity() < MAX_WAITING {
                sleep(Duration::from_millis(10)).await;
            }
            drop(self.writing.lock().await);
        };
        let _ = timeout(FLUSH_PATIENCE, all_taken).await;
    }

    pub fn add(&self, action: AdminAction) {
        let AdminAction { from, match_id, subject, detail, .. } = &action;
        info!(action = action.action, r#match = match_id, subject, detail, address = from, "the admin has acted");
        if self.waiting.try_send(AdminAction { at: unix_seconds(), ..action }).is_err() {
            warn!("the store is too far behind, so that action is in this log only");
        }
    }

    /// Takes a subject out of the actions that name it, with any detail that could point back to the person.
    pub async fn erase(&self, subject: &str) -> Result<(), Refusal> {
        self.flush().await;
        let notes = self.store.notes(NoteKind::AdminAction, 0).await.map_err(refusal_for)?.unwrap_or_default();
        for (key, text) in notes.entries {
            let Ok(action) = serde_json::from_str::<AdminAction>(&text) else { continue };
            if action.subject.as_deref() == Some(subject) {
                let erased = AdminAction { subject: None, detail: String::new(), ..action };
                let text = serde_json::to_string(&erased).expect("plain data is written to memory");
                self.store.set_note(NoteKind::AdminAction, &key, Some(&text)).await.map_err(refusal_for)?;
            }
        }
        Ok(())
    }

    pub async fn list(&self) -> Result<AdminActions, Refusal> {
        let mut notes =
            self.store.notes(NoteKind::AdminAction, 0).await.map_err(refusal_for)?.unwrap_or_default().entries;
        notes.sort();
        Ok(AdminActions {
            actions: notes.iter().rev().filter_map(|(_, text)| serde_json::from_str(text).ok()).collect(),
        })
    }
}

struct Writer {
    store: Arc<dyn Store>,
    version: u64,
    /// The keys of all nodes' actions, which sort by time.
    keys: BTreeSet<String>,
}

impl Writer {
    async fn run(
        mut self,
        mut actions: mpsc::Receiver<AdminAction>,
        writing: Arc<tokio::sync::Mutex<()>>,
        node: String,
    ) {
        for number in 0_u64.. {
            let Some(action) = actions.recv().await else { return };
            let _in_hand = writing.lock().await;
            let key = format!("{:012} {node} {number:012}", action.at);
            while self.write(&key, &action).await.is_err() {
                sleep(Duration::from_secs(1)).await;
            }
        }
    }

    async fn write(&mut self, key: &str, action: &AdminAction) -> Result<(), Error> {
        self.store.set_note(NoteKind::AdminAction, key, serde_json::to_string(action).ok().as_deref()).await?;
        if let Some(notes) = self.store.notes(NoteKind::AdminAction, self.version).await? {
            for key in notes.gone(self.keys.iter()) {
                self.keys.remove(&key);
            }
            self.version = notes.version;
            self.keys.extend(notes.entries.into_iter().map(|(key, _)| key));
        }
        for oldest in self.keys.iter().take(self.keys.len().saturating_sub(KEPT_ACTIONS)) {
            self.store.set_note(NoteKind::AdminAction, oldest, None).await?;
        }
        Ok(())
    }
}
