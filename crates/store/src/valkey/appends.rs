//! Batches of ordinary writes. Waking Valkey and starting a script cost far more than adding a segment does.

use std::{collections::BTreeMap, time::Duration};

use tokio::{sync::oneshot, time::sleep};

use super::{Valkey, calls::late, listings::teams_text, lock, scripts::APPENDS};
use crate::{Error, PIECE_BYTES, Write};

/// How long a write that nobody is waiting for waits for others.
const BATCH_WINDOW: Duration = Duration::from_millis(100);
/// These keep one script from holding Valkey for more than a millisecond or two.
const MAX_BATCH: usize = 128;
const MAX_APPEND_BYTES: usize = PIECE_BYTES / 8;

/// A write that waits for its batch. It is given back if it could not be appended.
pub struct Append {
    write: Write,
    reply: oneshot::Sender<Result<Option<Write>, Error>>,
}

/// Whether a write can wait, and probably only adds to the end of its journal.
pub fn is_ordinary(write: &Write) -> bool {
    let is_special = write.is_urgent || write.is_new || write.checkpoint.is_some() || write.result.is_some();
    let bytes = write.segment.len() + write.meta.as_ref().map_or(0, Vec::len);
    !is_special && bytes <= MAX_APPEND_BYTES && write.meta.is_some() == write.listing.is_some()
}

impl Valkey {
    /// Gives the write back if there is more to it than an append.
    pub(super) async fn append(&self, write: Write) -> Result<Option<Write>, Error> {
        let (reply, answer) = oneshot::channel();
        let is_first = {
            let mut waiting = lock(&self.0.appends);
            waiting.push(Append { write, reply });
            waiting.len() == 1
        };
        if is_first {
            tokio::spawn(self.clone().send_appends_soon());
        }
        answer.await.map_err(|_| late())?
    }

    async fn send_appends_soon(self) {
        sleep(BATCH_WINDOW).await;
        let mut by_shard: BTreeMap<usize, Vec<Append>> = BTreeMap::new();
        for append in std::mem::take(&mut *lock(&self.0.appends)) {
            by_shard.entry(self.0.keys.shard_number(&append.write.id)).or_default().push(append);
        }
        let mut batches = Vec::new();
        for mut appends in by_shard.into_values() {
            while !appends.is_empty() {
                batches.push(self.send_batch(appends.split_off(appends.len().saturating_sub(MAX_BATCH))));
            }
        }
        futures_util::future::join_all(batches).await;
    }

    async fn send_batch(&self, batch: Vec<Append>) {
        let (mut keys, mut arguments) = (Vec::new(), Vec::new());
        for Append { write, .. } in &batch {
            keys.extend([self.0.keys.of_match(&write.id), self.0.keys.journal(&write.id)]);
            let listing = match &write.listing {
                Some(listing) => (listing.summary.as_str(), listing.open_seats, teams_text(&listing.full_teams)),
                None => ("", 0, String::new()),
            };
            let meta = write.meta.as_deref().unwrap_or_default();
            arguments.push((write.epoch, write.serial, write.number, &write.segment, meta, listing));
        }
        let answer = self.call::<Vec<bool>>(&APPENDS, "append", &keys, arguments).await;
        for (position, Append { write, reply }) in batch.into_iter().enumerate() {
            let _ = reply.send(match &answer {
                Ok(appended) if appended.get(position) == Some(&true) => Ok(None),
                Ok(_) => Ok(Some(write)),
                Err(error) => Err(error.clone()),
            });
        }
    }
}
