//! What a node does in the background, and how it starts and stops.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use futures_util::{StreamExt, future::join_all, stream};
use paintwar_store::{Beat, NodeStatus};
use tokio::time::{Instant, sleep};
use tracing::{error, info};

use super::{Cluster, Hub};
use crate::{
    Error, lock,
    room::{
        Request,
        meta::{Origin, Setup},
    },
};

/// Often enough that a match that is handed over stands still for a few ticks only.
const BEAT: Duration = Duration::from_millis(200);
const STRAY_INTERVAL: Duration = Duration::from_secs(5);
const EXPIRY_INTERVAL: Duration = Duration::from_secs(60);
/// How many matches are loaded at once. Their claims share a sync of the disk.
const ADOPTIONS_AT_ONCE: usize = 128;

impl Hub {
    /// Continues every unfinished match of an embedded store, or joins the cluster.
    pub async fn start(self: &Arc<Self>) -> Result<(), Error> {
        let started = match &self.cluster {
            Some(cluster) => self.beat(cluster, true, false).await.map(drop),
            None => self.adopt_owned().await,
        };
        started.map_err(|error| Error::Runtime(format!("the store cannot be used: {error}")))
    }

    /// Loads the matches that the store says are this node's, and that it is not running.
    async fn adopt_owned(self: &Arc<Self>) -> Result<(), paintwar_store::Error> {
        let mut ids = self.store.owned().await?;
        ids.retain(|id| self.registry.get(id).is_none() && !lock(&self.too_new).contains(id));
        stream::iter(ids).for_each_concurrent(ADOPTIONS_AT_ONCE, |id| async move { drop(self.adopt(&id).await) }).await;
        Ok(())
    }

    /// A claim can fail, and a write that was given up on can land after all. Either leaves a match with no task.
    pub async fn adopt_strays(self: Arc<Self>) {
        loop {
            sleep(STRAY_INTERVAL).await;
            let _ = self.adopt_owned().await;
        }
    }

    async fn beat(&self, cluster: &Cluster, is_first: bool, may_reap: bool) -> Result<Beat, paintwar_store::Error> {
        let (sent, lease) = (Instant::now(), Duration::from_secs(self.config.lease_seconds.into()));
        let (room, tiles) = (self.registry.room(), self.registry.free_tiles());
        let status = NodeStatus { url: &cluster.url, room, tiles, lease, may_reap, is_first };
        cluster.valkey.beat(status).await.inspect(|_| cluster.note_renewal(sent))
    }

    /// Keeps the lease, and takes this node's share of the matches that have no owner.
    pub async fn keep_lease(self: Arc<Self>) {
        let Some(cluster) = &self.cluster else { return };
        let lease = Duration::from_secs(self.config.lease_seconds.into());
        // After Valkey has been away every lease looks lapsed, so the others are given one lease's time to renew.
        let mut in_touch_since = Some(Instant::now());
        loop {
            sleep(BEAT).await;
            if cluster.since_renewal() > lease / 2 {
                in_touch_since = in_touch_since.map(|_| Instant::now());
            }
            let beat =
                match self.beat(cluster, false, in_touch_since.is_some_and(|since| since.elapsed() >= lease)).await {
                    Ok(beat) => beat,
                    Err(cause) => {
                        self.metrics.store_failures.inc();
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
                let hub = self.clone();
                tokio::spawn(async move { hub.tell_all(|| Request::Recheck).await });
            }
            let room = if beat.has_orphans { self.registry.room() } else { 0 };
            if room > 0 && cluster.valkey.take_orphans(room).await.is_ok_and(|taken| !taken.is_empty()) {
                let hub = self.clone();
                tokio::spawn(async move { hub.adopt_owned().await });
            }
        }
    }

    pub async fn expire_old_matches(self: Arc<Self>) {
        loop {
            let now = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs());
            let before = |hours: u32| now.saturating_sub(u64::from(hours) * 3600);
            let (replays, results) = (self.config.replay_retention_hours, self.config.result_retention_hours);
            if self.store.expire(before(replays), before(results)).await != Ok(true) {
                sleep(EXPIRY_INTERVAL).await;
            }
        }
    }

    pub async fn keep_demo_running(self: Arc<Self>) {
        let Some(preset) = self.presets.get("classic").filter(|_| self.config.demo) else { return };
        loop {
            let is_demo = |setup: &Setup| setup.origin == Origin::Demo && self.registry.get(&setup.id).is_some();
            if !self.registry.handles().iter().any(|(handle, _)| is_demo(&handle.setup)) {
                let _ = self.open_ordinary(preset, Origin::Demo, self.random_naming(false), None);
            }
            sleep(Duration::from_secs(1)).await;
        }
    }

    async fn tell_all(&self, request: impl Fn() -> Request) {
        join_all(self.registry.handles().iter().map(|(handle, _)| handle.tell(request()))).await;
    }

    async fn wait_until_none(&self, counts: impl Fn(bool) -> bool) {
        loop {
            let shrank = self.registry.shrank.notified();
            if !self.registry.handles().into_iter().any(|(_, is_play)| counts(is_play)) {
                return;
            }
            shrank.await;
            // Many go at once, and one look covers them all.
            sleep(Duration::from_millis(20)).await;
        }
    }

    /// Takes no new matches, and waits for those that are running to finish.
    pub async fn drain(&self) {
        self.registry.close();
        self.wait_until_none(|is_play| is_play).await;
    }

    /// Stops every match where it is, with all of it written, and hands it to the cluster if there is one.
    pub async fn stop(&self) {
        self.registry.close();
        self.tell_all(|| Request::Stop).await;
        self.wait_until_none(|_| true).await;
    }
}
