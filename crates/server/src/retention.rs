//! Keeping the store small, a little at a time: its migration, compressing and archiving finished matches, and expiry.

use std::{sync::Arc, time::Duration};

use futures_util::{StreamExt, stream};
use paintwar_match::{Refusal, stored::pack_records};
use paintwar_store::{Chore, Store};
use tokio::time::{Instant, sleep};

use crate::{
    Settings, archive::Archive, clock::unix_seconds, driver::refusal_for, journals::read_sound_records, off_the_runtime,
};

const EXPIRY_INTERVAL: Duration = Duration::from_secs(60);
const CHORE_INTERVAL: Duration = Duration::from_secs(2);
const CHORE_BATCH: usize = 16;
/// A journal is replaced in one step of the store, and a larger one would hold up the writes of live matches.
const MAX_PACKED_BYTES: u64 = 16 << 20;
/// The journals that are in memory at once have about this much, or are one.
const CHORE_BYTES: u64 = 1 << 20;

pub fn start(settings: Arc<Settings>, store: Arc<dyn Store>, archive: Arc<Archive>) {
    if store.keeps_journals() {
        let packer = store.clone();
        let pack = move |id: String| pack(packer.clone(), id);
        tokio::spawn(keep_doing(Chore::Pack, Duration::ZERO, store.clone(), pack));
    }
    if archive.has_bucket() {
        let (age, mover) = (Duration::from_secs(settings.archive_after_seconds.into()), archive.clone());
        let move_match = move |id: String| {
            let mover = mover.clone();
            async move { mover.move_match(&id).await }
        };
        tokio::spawn(keep_doing(Chore::Archive, age, store.clone(), move_match));
        tokio::spawn(keep_expiring_objects(archive));
    }
    tokio::spawn(keep_expiring(store, settings));
}

async fn keep_expiring(store: Arc<dyn Store>, settings: Arc<Settings>) {
    loop {
        let before = |hours: u32| unix_seconds().saturating_sub(u64::from(hours) * 3600);
        let (replays, results) = (before(settings.replay_retention_hours), before(settings.result_retention_hours));
        if store.migrate().await != Ok(true) && store.expire(replays, results).await != Ok(true) {
            sleep(EXPIRY_INTERVAL).await;
        }
    }
}

async fn keep_expiring_objects(archive: Arc<Archive>) {
    loop {
        if !archive.expire().await.is_ok_and(|has_more| has_more) {
            sleep(EXPIRY_INTERVAL).await;
        }
    }
}

/// A chore that fails is given out again later, to this node or another.
async fn keep_doing<F>(chore: Chore, age: Duration, store: Arc<dyn Store>, work: impl Fn(String) -> F)
where
    F: Future<Output = Result<(), Refusal>>,
{
    loop {
        let began = Instant::now();
        let ids = store.take_chores(chore, age, CHORE_BATCH).await.unwrap_or_default();
        let mut largest = 1;
        for id in &ids {
            largest = largest.max(store.journal_size(id).await.unwrap_or(CHORE_BYTES));
        }
        let attempts = stream::iter(ids).map(|id| async {
            work(id.clone()).await?;
            store.finish_chore(chore, &{ id }).await.map_err(refusal_for)
        });
        let outcomes: Vec<_> = attempts.buffer_unordered(CHORE_BYTES.div_ceil(largest) as usize).collect().await;
        let is_behind = outcomes.len() == CHORE_BATCH && outcomes.iter().any(Result::is_ok);
        // Even a backlog leaves half of the time to the live matches.
        sleep(if is_behind { began.elapsed().min(CHORE_INTERVAL) } else { CHORE_INTERVAL }).await;
    }
}

/// A journal that is damaged stays as it is.
async fn pack(store: Arc<dyn Store>, id: String) -> Result<(), Refusal> {
    if !(1..=MAX_PACKED_BYTES).contains(&store.journal_size(&id).await.map_err(refusal_for)?) {
        return Ok(());
    }
    let Some(records) = read_sound_records(&*store, &id).await? else { return Ok(()) };
    let packed = off_the_runtime(move || pack_records(&records)).await.ok_or_else(Refusal::stopping)?;
    store.pack_journal(&id, packed).await.map_err(refusal_for)
}
