//! Keeping this node's lease, and running every match that the store says is this node's.

use std::{sync::Arc, time::Duration};

use futures_util::{StreamExt, stream};
use paintwar_match::Event;
use paintwar_store::{Beat, Directory, Error, NodeStatus};
use tokio::{
    task::JoinHandle,
    time::{Instant, sleep},
};
use tracing::{error, info};

use crate::{Settings, driver::Driver};

/// Often enough that a match that is handed over stands still for a few ticks only.
const BEAT: Duration = Duration::from_millis(200);
const STRAY_INTERVAL: Duration = Duration::from_secs(5);
/// How many matches are loaded at once. Their claims share a sync of the disk.
const ADOPTIONS_AT_ONCE: usize = 128;

pub struct Ownership {
    driver: Arc<Driver>,
    directory: Arc<dyn Directory>,
    url: Option<String>,
    lease: Duration,
}

impl Ownership {
    pub fn new(settings: &Settings, driver: Arc<Driver>, directory: Arc<dyn Directory>) -> Arc<Self> {
        let url = settings.node_url();
        Arc::new(Self { driver, directory, url, lease: Duration::from_secs(settings.lease_seconds.into()) })
    }

    /// Joins the cluster, or continues every unfinished match of a lone node.
    pub async fn start(&self) -> Result<(), Error> {
        match &self.url {
            Some(url) => self.beat(url, true, false).await.map(drop),
            None => self.adopt_owned().await,
        }
    }

    pub async fn retire(&self) {
        let _ = self.directory.retire().await;
    }

    async fn adopt_owned(&self) -> Result<(), Error> {
        let ids = self.driver.services.store.owned().await?.into_iter().filter(|id| self.driver.lacks(id));
        let adopt = |id: String| async move { drop(self.driver.adopt(&id).await) };
        stream::iter(ids).for_each_concurrent(ADOPTIONS_AT_ONCE, adopt).await;
        Ok(())
    }

    /// A claim can fail, and a write that was given up on can land after all. Either leaves a match with no task.
    pub async fn adopt_strays(self: Arc<Self>) {
        loop {
            sleep(STRAY_INTERVAL).await;
            let _ = tokio::join!(self.adopt_owned(), self.directory.mend());
        }
    }

    async fn beat(&self, url: &str, is_first: bool, may_reap: bool) -> Result<Beat, Error> {
        let (services, free) = (&self.driver.services, self.driver.registry.free());
        let status =
            NodeStatus { url, room: free.count as usize, tiles: free.tiles, lease: self.lease, may_reap, is_first };
        let sent_at = services.clock.elapsed();
        self.directory.beat(status).await.inspect(|_| services.lease.note_renewal(sent_at))
    }

    async fn take_orphans(self: Arc<Self>, room: usize) {
        if self.directory.take_orphans(room).await.is_ok_and(|taken| !taken.is_empty()) {
            tokio::spawn(async move { self.adopt_owned().await });
        }
    }

    /// Keeps the lease, and takes this node's share of the matches that have no owner.
    pub async fn keep_lease(self: Arc<Self>) {
        let (Some(url), services) = (&self.url, &self.driver.services) else { return };
        // After the directory has been away every lease looks lapsed, so the others get one lease's time to renew.
        let mut in_touch_since = Some(Instant::now());
        let mut taking = None;
        loop {
            sleep(BEAT).await;
            if services.lease.age(services.clock.elapsed()) > self.lease / 2 {
                in_touch_since = in_touch_since.map(|_| Instant::now());
            }
            let may_reap = in_touch_since.is_some_and(|since| since.elapsed() >= self.lease);
            let beat = match self.beat(url, false, may_reap).await {
                Ok(beat) => beat,
                Err(cause) => {
                    services.metrics.store_failures.inc();
                    in_touch_since.take().inspect(|_| error!(%cause, "the lease cannot be renewed"));
                    continue;
                }
            };
            let is_back = in_touch_since.is_none();
            if is_back {
                info!("the lease is being renewed again");
                in_touch_since = Some(Instant::now());
            }
            if beat.must_recheck || is_back {
                let driver = self.driver.clone();
                tokio::spawn(async move { driver.tell_all(|| Event::Recheck).await });
            }
            let room = if beat.has_orphans { self.driver.registry.free().count as usize } else { 0 };
            // A shard that is slow must not hold up the next beat.
            if room > 0 && taking.as_ref().is_none_or(JoinHandle::is_finished) {
                taking = Some(tokio::spawn(self.clone().take_orphans(room)));
            }
        }
    }
}
