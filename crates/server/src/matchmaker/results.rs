//! Finished matches. A large result is read from the store and encoded once, however many ask for it.

use std::{
    collections::VecDeque,
    ops::Deref,
    sync::{Arc, Mutex, OnceLock},
    time::Duration,
};

use bytes::Bytes;
use paintwar_match::{
    Setup,
    stored::{decode_result, decode_setup},
};
use paintwar_protocol::http::MatchInfo;
use tokio::time::Instant;

use crate::{lock, off_the_runtime};

/// A smaller result costs less to read again than to keep.
const LARGE_BYTES: usize = 32 << 10;
/// How much of the store's bytes the kept results may stand for. The oldest makes way.
const MAX_KEPT_BYTES: usize = 16 << 20;
/// How long one is kept, and so how long it can outlast its expiry.
const KEPT_FOR: Duration = Duration::from_secs(60);

pub struct StoredResult {
    pub info: MatchInfo,
    public_json: OnceLock<Bytes>,
}

impl Deref for StoredResult {
    type Target = MatchInfo;

    fn deref(&self) -> &MatchInfo {
        &self.info
    }
}

impl StoredResult {
    /// What anyone but the admin is shown.
    pub fn public_json(&self) -> Bytes {
        let encode = || {
            let text = serde_json::to_string(&without_subjects(self.info.clone()));
            Bytes::from(text.expect("plain data is written to memory") + "\n")
        };
        self.public_json.get_or_init(encode).clone()
    }
}

/// Only the admin learns who the players are.
pub fn without_subjects(mut info: MatchInfo) -> MatchInfo {
    for player in &mut info.players {
        player.subject = None;
    }
    info.summary.tag = None;
    info.absent.clear();
    info.script_error = None;
    info.state = None;
    info
}

pub type Finished = (Arc<Setup>, Arc<StoredResult>);

struct Kept {
    finished: Finished,
    bytes: usize,
    since: Instant,
}

/// The large results that were asked for last, oldest first.
#[derive(Default)]
pub struct Results(Mutex<VecDeque<Kept>>);

impl Results {
    pub fn clear(&self) {
        lock(&self.0).clear();
    }

    pub fn get(&self, id: &str) -> Option<Finished> {
        let mut all = lock(&self.0);
        while all.front().is_some_and(|kept| kept.since.elapsed() > KEPT_FOR) {
            all.pop_front();
        }
        all.iter().find(|kept| kept.finished.0.id == id).map(|kept| kept.finished.clone())
    }

    /// Reads what the store has of a match, and keeps it if it is large. The error says what is damaged.
    pub async fn read(&self, meta: Vec<u8>, result: String) -> Result<Finished, String> {
        let bytes = meta.len() + result.len();
        if bytes < LARGE_BYTES {
            return decode(&meta, &result);
        }
        let decode_and_encode = move || decode(&meta, &result).inspect(|(_, result)| drop(result.public_json()));
        let finished = off_the_runtime(decode_and_encode).await.ok_or("reading it failed")??;
        let mut all = lock(&self.0);
        all.push_back(Kept { finished: finished.clone(), bytes, since: Instant::now() });
        while all.len() > 1 && all.iter().map(|kept| kept.bytes).sum::<usize>() > MAX_KEPT_BYTES {
            all.pop_front();
        }
        Ok(finished)
    }
}

fn decode(meta: &[u8], result: &str) -> Result<Finished, String> {
    let setup = decode_setup(meta).map_err(|error| error.to_string())?;
    let info = decode_result(result).map_err(|error| error.to_string())?;
    Ok((Arc::new(setup), Arc::new(StoredResult { info, public_json: OnceLock::new() })))
}
