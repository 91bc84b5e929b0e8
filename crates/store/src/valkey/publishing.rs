//! Bringing a result from its match's shard into the order of results, the ratings and the index of subjects.
//!
//! Those are in other slots, so this cannot be atomic. Instead the match stays in its shard's `unpublished` set until
//! every step is done, each step is safe to repeat, and any node [finishes the job](super::ownership).

use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};

use super::{
    Lane, Valkey,
    scripts::{ENDINGS, RESULTS},
};
use crate::{Error, FORMAT_VERSION, RatingUpdate, notes::subjects_in, ratings::tie_breaker};

/// How many entries of the stream one step of indexing looks at.
const INDEXING_BATCH: usize = 256;

/// What a match's hash holds, besides its result, until that is published.
#[derive(Default, Serialize, Deserialize)]
pub struct Ending {
    finished_at: u64,
    board: String,
    updates: Vec<RatingUpdate>,
}

impl Ending {
    pub fn new(finished_at: u64, ratings: Option<(String, Vec<RatingUpdate>)>) -> Self {
        let (board, updates) = ratings.unwrap_or_default();
        Self { finished_at, board, updates }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("plain data is written to memory")
    }
}

/// A result's entry in a subject's index.
pub fn index_entry(cursor: &str, id: &str) -> String {
    format!("{} {id}", padded(cursor))
}

/// A cursor in a form that sorts as text.
pub fn padded(cursor: &str) -> String {
    let (time, count) = cursor.split_once('-').unwrap_or_default();
    format!("{time:0>20}-{count:0>20}")
}

impl Valkey {
    pub(super) async fn publish(&self, id: &str) -> Result<(), Error> {
        let own_keys = [self.0.keys.of_match(id), self.0.keys.shard(id).key("unpublished")];
        let waiting = self.call::<Option<(Vec<u8>, Vec<u8>)>>(&ENDINGS, "unpublished", &own_keys, id).await?;
        let Some((result, ending)) = waiting else { return Ok(()) };
        let cursor = self.record(id, serde_json::from_slice(&ending).unwrap_or_default()).await?;
        if let Some(cursor) = &cursor {
            self.index(cursor, id, result).await?;
        }
        // The cursor stays in `publishing` for now, since a failover of the shard could still undo this step.
        self.call(&ENDINGS, "mark_published", &own_keys, (id, cursor.unwrap_or_default())).await
    }

    /// Fails unless every result that has been written is now published.
    pub(super) async fn publish_all(&self) -> Result<(), Error> {
        let waiting = self.0.keys.shards.iter().map(|shard| self.command("SMEMBERS", shard.key("unpublished")));
        let ids: Vec<Vec<String>> = try_join_all(waiting).await?;
        try_join_all(ids.iter().flatten().map(|id| self.publish(id))).await.map(drop)
    }

    /// Gives the result's cursor, unless it was published long ago.
    async fn record(&self, id: &str, ending: Ending) -> Result<Option<String>, Error> {
        let group = &self.0.keys.results;
        let mut keys = group.keys(["results", "finished", "journals", "publishing"]);
        keys.push(group.key_of("board", &ending.board));
        let mut players = Vec::new();
        for RatingUpdate { subject, name, mu_change, sigma_factor } in &ending.updates {
            keys.push(group.key_of("ratings", subject));
            players.push((subject, name, mu_change, sigma_factor, tie_breaker(subject)));
        }
        self.call(&RESULTS, "record", &keys, (id, ending.finished_at, FORMAT_VERSION, &ending.board, players)).await
    }

    /// The keys of the indexes that a result is in.
    pub(super) async fn indexes_of(&self, result: Vec<u8>) -> Result<Vec<String>, Error> {
        // A result can have megabytes.
        let subjects = tokio::task::spawn_blocking(move || subjects_in(&result)).await;
        let subjects = subjects.map_err(|_| Error::Unavailable("the server is stopping".into()))?;
        Ok(subjects.iter().map(|subject| self.0.keys.alone.key_of("subject", subject)).collect())
    }

    async fn index(&self, cursor: &str, id: &str, result: Vec<u8>) -> Result<(), Error> {
        let add = |index| self.call::<()>(&ENDINGS, "index", &[index], index_entry(cursor, id));
        try_join_all(self.indexes_of(result).await?.into_iter().map(add)).await.map(drop)
    }

    /// Indexes some of what nodes of earlier releases have stored, and returns whether there may be more.
    pub(super) async fn index_earlier_results(&self) -> Result<bool, Error> {
        // They never ran on Valkey Cluster.
        if self.0.link.is_cluster() {
            return Ok(false);
        }
        let keys = self.0.keys.results.keys(["results", "progress"]);
        let batch: Option<(String, Vec<(String, String)>)> =
            self.call_on(Lane::Bulk, &RESULTS, "unindexed", &keys, INDEXING_BATCH).await?;
        let Some((last, waiting)) = batch else { return Ok(false) };
        for (cursor, id) in waiting {
            if let Some((_, result)) = self.stored_result(&id).await? {
                self.index(&cursor, &id, result).await?;
            }
        }
        self.call::<()>(&RESULTS, "note_indexed", &keys[1..], last).await?;
        Ok(true)
    }
}
