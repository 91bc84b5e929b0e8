//! Finished matches' records: read a page at a time, packed into a file once, and kept for the next who asks.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
};

use bytes::Bytes;
use paintwar_game::Replay;
use paintwar_match::{Code, Refusal};
use paintwar_store::Store;
use tokio::{
    sync::Semaphore,
    time::{Instant, sleep},
};

use crate::{
    archive::Archive,
    driver::refusal_for,
    journals::{read_records, unreadable},
    lock, off_the_runtime,
};

/// The files that are kept, in bytes and in number. The one that was used longest ago goes first.
const CACHE_BYTES: usize = 64 << 20;
const CACHE_FILES: usize = 1024;
/// After work for the public or for hosts, its turn stays taken for this many times as long. So that has a quarter of a core.
const REST: u32 = 3;

const FETCHES_AT_ONCE: usize = 4;

/// Who asks. Nobody waits behind another kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Asker {
    Public,
    Host,
    Admin,
}

pub struct Replays {
    store: Arc<dyn Store>,
    archive: Arc<Archive>,
    turns: [Arc<Semaphore>; 3],
    fetches: [Semaphore; 3],
    files: Mutex<VecDeque<(String, Bytes)>>,
}

impl Replays {
    pub fn new(store: Arc<dyn Store>, archive: Arc<Archive>) -> Arc<Self> {
        let fetches = [(); 3].map(|()| Semaphore::new(FETCHES_AT_ONCE));
        Arc::new(Self {
            store,
            archive,
            fetches,
            turns: [(); 3].map(|()| Semaphore::new(1).into()),
            files: Mutex::default(),
        })
    }

    /// The size of a match's records, which is what the other calls cost.
    pub async fn size(&self, id: &str) -> Result<u64, Refusal> {
        match self.store.journal_size(id).await.map_err(refusal_for)? {
            0 => self.archive.journal_size(id).await?.ok_or_else(no_replay),
            size => Ok(size),
        }
    }

    pub async fn replay(self: &Arc<Self>, id: &str, asker: Asker) -> Result<Replay, Refusal> {
        let archived = self.fetch_if_archived(id, asker).await?;
        let (this, id) = (self.clone(), id.to_owned());
        let read = async move {
            let source = this.source(&id, archived).await?;
            let decode = move || match source {
                Source::Records(records) => Replay::from_records(records),
                Source::File(file) => Replay::decode(&file),
            };
            off_the_runtime(decode).await.ok_or_else(unreadable)?.map_err(|error| Refusal::unplayable(&error))
        };
        self.in_turn(asker, read).await
    }

    pub async fn file(self: &Arc<Self>, id: &str, asker: Asker) -> Result<Bytes, Refusal> {
        if let Some(file) = self.cached(id) {
            return Ok(file);
        }
        let archived = self.fetch_if_archived(id, asker).await?;
        let (this, id) = (self.clone(), id.to_owned());
        let pack = async move {
            // Whoever had the turn before may have asked for the same one.
            if let Some(file) = this.cached(&id) {
                return Ok(file);
            }
            let file = match this.source(&id, archived).await? {
                Source::Records(records) => {
                    off_the_runtime(move || Bytes::from(Replay::encode(&records))).await.ok_or_else(unreadable)?
                }
                Source::File(file) => file,
            };
            let mut files = lock(&this.files);
            files.push_back((id, file.clone()));
            while files.len() > CACHE_FILES || files.iter().map(|(_, file)| file.len()).sum::<usize>() > CACHE_BYTES {
                files.pop_front();
            }
            Ok(file)
        };
        self.in_turn(asker, pack).await
    }

    fn cached(&self, id: &str) -> Option<Bytes> {
        let mut files = lock(&self.files);
        let position = files.iter().position(|(other, _)| other == id)?;
        let entry = files.remove(position)?;
        files.push_back(entry.clone());
        Some(entry.1)
    }

    /// The work has a task of its own, which keeps its turn until it is done even if the caller has gone.
    pub async fn in_turn<T: Send + 'static>(
        &self,
        asker: Asker,
        work: impl Future<Output = Result<T, Refusal>> + Send + 'static,
    ) -> Result<T, Refusal> {
        let turn = self.turns[asker as usize].clone().acquire_owned().await;
        let (reply, answer) = tokio::sync::oneshot::channel();
        tokio::spawn(async move {
            let (_turn, began) = (turn, Instant::now());
            let _ = reply.send(work.await);
            if asker != Asker::Admin {
                sleep(REST * began.elapsed()).await;
            }
        });
        answer.await.unwrap_or_else(|_| Err(Refusal::stopping()))
    }

    /// This takes no turn, or a bucket that hangs would hold up the replays that are still in the store.
    async fn fetch_if_archived(&self, id: &str, asker: Asker) -> Result<Option<Bytes>, Refusal> {
        if self.store.journal_size(id).await.map_err(refusal_for)? > 0 {
            return Ok(None);
        }
        let _place = self.fetches[asker as usize].acquire().await;
        self.archive.replay_file(id).await?.map(Some).ok_or_else(no_replay)
    }

    async fn source(&self, id: &str, archived: Option<Bytes>) -> Result<Source, Refusal> {
        if let Some(file) = archived {
            return Ok(Source::File(file));
        }
        let records = read_records(&*self.store, id).await?;
        if !records.is_empty() {
            return Ok(Source::Records(records));
        }
        // It may have moved while this waited for its turn.
        self.archive.replay_file(id).await?.map(Source::File).ok_or_else(no_replay)
    }
}

enum Source {
    Records(Vec<u8>),
    File(Bytes),
}

fn no_replay() -> Refusal {
    Code::NotFound.because("the match has no replay: it has expired, or the server keeps none")
}
