//! Putting a match into the bucket, and deleting it from there when it expires.

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use paintwar_game::Replay;
use paintwar_match::{Refusal, is_id, stored::bundle};
use paintwar_store::{Found, Redaction, subjects_in};

use super::{Archive, REPLAYS, REQUESTS_AT_ONCE, RESULTS, Stub, id_in, name_of, time_in};
use crate::{clock::unix_seconds, driver::refusal_for, journals::read_sound_records, off_the_runtime};

const EXPIRY_BATCH: usize = 256;
/// A result's object outlasts its stub by this long, so that no stub is left to point at nothing.
const GRACE_SECONDS: u64 = 3600;

/// The stub and the object for a result, unless it is damaged.
fn prepare(meta: &[u8], result: &str) -> Option<(Stub, Bytes)> {
    let stub = Stub { name: name_of(result)?, size: 0, subjects: subjects_in(result.as_bytes()) };
    Some((stub, bundle(meta, result).into()))
}

impl Archive {
    /// It is safe to repeat, and to run on two nodes at once. A match that is damaged stays in the store, as it is.
    pub async fn move_match(&self, id: &str) -> Result<(), Refusal> {
        let Some(Found::Finished { meta, result }) = self.store.find(id).await.map_err(refusal_for)? else {
            return Ok(());
        };
        let old_result = result.clone();
        let Some(Some((mut stub, object))) = off_the_runtime(move || prepare(&meta, &result)).await else {
            return Ok(());
        };
        let (bucket, failed) = (self.bucket()?, |cause| self.refusal_for(cause));
        // This goes first, so that no journal is read while the bucket is down.
        bucket.put(&stub.result_object(), object).await.map_err(failed)?;
        let Some(records) = read_sound_records(&*self.store, id).await? else { return Ok(()) };
        if !records.is_empty() && time_in(&stub.name).is_some_and(|time| !self.has_replay_expired(time)) {
            stub.size = records.len() as u64;
            let file = off_the_runtime(move || Replay::encode(&records)).await.ok_or_else(Refusal::stopping)?;
            bucket.put(&stub.replay_object(), file.into()).await.map_err(failed)?;
        }

        let result = serde_json::to_string(&stub).expect("plain data is written to memory");
        let swap = Redaction { id: id.into(), subject: None, old_result, result, meta: Vec::new() };
        self.store.redact(swap).await.map_err(refusal_for)?;
        let Some(Found::Finished { result, .. }) = self.store.find(id).await.map_err(refusal_for)? else {
            return Ok(());
        };
        if Stub::read(&result).is_some_and(|stored| stored.name == stub.name) {
            self.metrics.matches_archived.inc();
            return Ok(());
        }
        // A subject has been erased meanwhile, and must not live on in these objects.
        self.delete_outdated(&stub.name).await
    }

    /// Deletes some of the objects that have expired, and returns whether there may be more.
    pub async fn expire(&self) -> Result<bool, Refusal> {
        let Some(bucket) = &self.bucket else { return Ok(false) };
        let (mut has_more, failed) = (false, |cause| self.refusal_for(cause));
        for (folder, seconds) in [(REPLAYS, self.replay_seconds), (RESULTS, self.result_seconds + GRACE_SECONDS)] {
            let mut names = bucket.first_names(folder, EXPIRY_BATCH).await.map_err(failed)?;
            names.retain(|name| name.strip_prefix(folder).is_some_and(|name| has_expired(name, seconds)));
            has_more |= names.len() == EXPIRY_BATCH;
            let deletions = stream::iter(names).map(|name| async move { bucket.delete(&name).await });
            deletions.buffer_unordered(REQUESTS_AT_ONCE).try_collect::<()>().await.map_err(failed)?;
        }
        Ok(has_more)
    }
}

/// An object that is not named as ours are never expires.
fn has_expired(name: &str, seconds: u64) -> bool {
    id_in(name).is_some_and(is_id) && time_in(name).is_some_and(|time| time.saturating_add(seconds) < unix_seconds())
}
