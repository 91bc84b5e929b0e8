//! Finished matches that have moved to a bucket. The store keeps a [`Stub`] in place of each one's result, so cursors,
//! indexes and expiry work as they do for any other match.

mod bucket;
mod moving;

use std::{collections::BTreeSet, sync::Arc};

use bucket::{Bucket, Failure};
use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use paintwar_match::{
    Code, Refusal,
    stored::{decode_result, unbundle},
};
use paintwar_store::{Found, Redaction, Store};
use serde::{Deserialize, Serialize};
use tracing::warn;

use crate::{
    Settings, clock::unix_seconds, driver::refusal_for, log_limit::LogLimit, metrics::Metrics, off_the_runtime,
    peers::Peers,
};

const REQUESTS_AT_ONCE: usize = 16;
const RESULTS: &str = "results/";
const REPLAYS: &str = "replays/";

/// Its keys are short, because Valkey keeps a hash in its compact form only while no value has over 64 bytes.
#[derive(Serialize, Deserialize)]
pub struct Stub {
    /// `TIME-ID-CRC`. With the time first, the objects that expire first are listed first. The CRC is the result's, so
    /// a result that has changed never takes the old one's name.
    #[serde(rename = "s3")]
    name: String,
    /// The size of the journal, or 0 if there was none.
    size: u64,
    /// The store needs them to clear its index.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    subjects: BTreeSet<String>,
}

impl Stub {
    pub fn read(result: &str) -> Option<Self> {
        if result.starts_with(r#"{"s3":"#) { serde_json::from_str(result).ok() } else { None }
    }

    fn result_object(&self) -> String {
        format!("{RESULTS}{}", self.name)
    }

    fn replay_object(&self) -> String {
        format!("{REPLAYS}{}.replay", self.name)
    }
}

/// What a result's objects are named, unless it is damaged or a stub.
fn name_of(result: &str) -> Option<String> {
    let info = decode_result(result).ok()?;
    Some(format!("{:010}-{}-{:08x}", info.finished_at?, info.summary.id, crc32fast::hash(result.as_bytes())))
}

fn id_in(name: &str) -> Option<&str> {
    name.split('-').nth(1)
}

/// When the match of this name ended.
fn time_in(name: &str) -> Option<u64> {
    name.split_once('-')?.0.parse().ok()
}

pub struct Archive {
    store: Arc<dyn Store>,
    bucket: Option<Bucket>,
    metrics: Arc<Metrics>,
    result_seconds: u64,
    replay_seconds: u64,
    log_limit: LogLimit,
}

impl Archive {
    pub fn new(settings: &Settings, store: Arc<dyn Store>, web: Arc<dyn Peers>, metrics: Arc<Metrics>) -> Arc<Self> {
        let result_seconds = u64::from(settings.result_retention_hours) * 3600;
        let replay_seconds = result_seconds.min(u64::from(settings.replay_retention_hours) * 3600);
        let (bucket, log_limit) = (Bucket::new(settings, web), LogLimit::new(1));
        Arc::new(Self { store, bucket, metrics, result_seconds, replay_seconds, log_limit })
    }

    pub fn has_bucket(&self) -> bool {
        self.bucket.is_some()
    }

    fn bucket(&self) -> Result<&Bucket, Refusal> {
        self.bucket.as_ref().ok_or_else(|| {
            Code::StoreUnavailable.because("the match is archived, and this server has no `archive_url`")
        })
    }

    fn refusal_for(&self, cause: Failure) -> Refusal {
        self.metrics.archive_failures.inc();
        if self.log_limit.admits(std::time::Duration::from_secs(unix_seconds())) {
            warn!(%cause, "the archive cannot be used; finished matches stay in the store");
        }
        Code::StoreUnavailable.because("the archive of finished matches cannot be reached just now; try again")
    }

    /// What the store has of a finished match, or else what that stands for. Both parts are empty if it is damaged.
    pub async fn open(&self, meta: Vec<u8>, result: String) -> Result<(Vec<u8>, String), Refusal> {
        let Some(stub) = Stub::read(&result) else { return Ok((meta, result)) };
        let object = self.bucket()?.get(&stub.result_object()).await.map_err(|cause| self.refusal_for(cause))?;
        if let Some(object) = object {
            return Ok(off_the_runtime(move || unbundle(&object).ok()).await.flatten().unwrap_or_default());
        }
        // An erasure may have brought the match back into the store since the stub was read.
        match self.store.find(id_in(&stub.name).unwrap_or_default()).await.map_err(refusal_for)? {
            Some(Found::Finished { meta, result: latest }) if latest != result => {
                Box::pin(self.open(meta, latest)).await
            }
            Some(_) | None => Ok(Default::default()),
        }
    }

    /// The same for a page of cursors and results.
    pub async fn open_page(&self, page: Vec<(String, String)>) -> Result<Vec<(String, String)>, Refusal> {
        let open = |(cursor, result)| async move { Ok((cursor, self.open(Vec::new(), result).await?.1)) };
        stream::iter(page).map(open).buffered(REQUESTS_AT_ONCE).try_collect().await
    }

    fn has_replay_expired(&self, finished_at: u64) -> bool {
        finished_at.saturating_add(self.replay_seconds) < unix_seconds()
    }

    /// The stub of a match whose replay is in the bucket.
    async fn stub_with_replay(&self, id: &str) -> Result<Option<Stub>, Refusal> {
        let Some(Found::Finished { result, .. }) = self.store.find(id).await.map_err(refusal_for)? else {
            return Ok(None);
        };
        let is_kept =
            |stub: &Stub| stub.size > 0 && time_in(&stub.name).is_some_and(|time| !self.has_replay_expired(time));
        Ok(Stub::read(&result).filter(is_kept))
    }

    pub async fn journal_size(&self, id: &str) -> Result<Option<u64>, Refusal> {
        Ok(self.stub_with_replay(id).await?.map(|stub| stub.size))
    }

    pub async fn replay_file(&self, id: &str) -> Result<Option<Bytes>, Refusal> {
        let Some(stub) = self.stub_with_replay(id).await? else { return Ok(None) };
        self.bucket()?.get(&stub.replay_object()).await.map_err(|cause| self.refusal_for(cause))
    }

    /// Erases a subject from a match. An archived one comes back into the store, where two erasures cannot cross.
    pub async fn redact(&self, redaction: Redaction) -> Result<(), Refusal> {
        if !self.has_bucket() {
            return self.store.redact(redaction).await.map_err(refusal_for);
        }
        // The subject stays in the index until the bucket is clean, so that a retry comes back to this match.
        self.store.redact(Redaction { subject: None, ..redaction.clone() }).await.map_err(refusal_for)?;
        if let Some(name) = name_of(&redaction.result) {
            self.delete_outdated(&name).await?;
        }
        self.store.redact(Redaction { old_result: redaction.result.clone(), ..redaction }).await.map_err(refusal_for)
    }

    /// Deletes the objects that were made from any earlier result of a match, even by a move that never finished.
    async fn delete_outdated(&self, name: &str) -> Result<(), Refusal> {
        let (bucket, failed) = (self.bucket()?, |cause| self.refusal_for(cause));
        let (stem, _) = name.rsplit_once('-').unwrap_or_default();
        let mut objects = Vec::new();
        for folder in [REPLAYS, RESULTS] {
            objects.extend(bucket.first_names(&format!("{folder}{stem}-"), 1000).await.map_err(failed)?);
        }
        // The store is read after the bucket, so no object in the list is newer than this result.
        let found = self.store.find(id_in(name).unwrap_or_default()).await.map_err(refusal_for)?;
        let Some(Found::Finished { result, .. }) = found else { return Ok(()) };
        let Some(current) = Stub::read(&result).map(|stub| stub.name).or_else(|| name_of(&result)) else {
            return Ok(());
        };
        for object in objects.iter().filter(|object| !object.contains(&current)) {
            bucket.delete(object).await.map_err(failed)?;
        }
        Ok(())
    }
}
