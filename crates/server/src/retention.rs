//! Keeping the store in order, a little at a time: finishing its migration, and deleting what has expired.

use std::{sync::Arc, time::Duration};

use paintwar_store::Store;
use tokio::time::sleep;

use crate::{Settings, clock::unix_seconds};

const INTERVAL: Duration = Duration::from_secs(60);

pub async fn run(store: Arc<dyn Store>, settings: Arc<Settings>) {
    loop {
        let before = |hours: u32| unix_seconds().saturating_sub(u64::from(hours) * 3600);
        let (replays, results) = (before(settings.replay_retention_hours), before(settings.result_retention_hours));
        if store.migrate().await != Ok(true) && store.expire(replays, results).await != Ok(true) {
            sleep(INTERVAL).await;
        }
    }
}
