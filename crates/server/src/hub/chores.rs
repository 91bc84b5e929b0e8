//! What a node does in the background, and how it starts and stops.

use std::{
    collections::BTreeSet,
    sync::Arc,
    time::{Duration, SystemTime},
};

use futures_util::{StreamExt, future::join_all, stream};
use paintwar_store::NodeStatus;
use tokio::time::{Instant, sleep};
use tracing::{error, info};

use super::{Cluster, Hub};
use crate::{
    Error,
    refusal::Code,
    room::{Request, meta::Origin},
};

/// Often enough that a match that is handed over stands still for a few ticks only.
const BEAT: Duration = Duration::from_millis(200);
const EXPIRY_INTERVAL: Duration = Duration::from_secs(60);
/// How many matches are loaded at once. Their claims share a sync of the disk.
const ADOPTIONS_AT_ONCE: usize = 128;

impl Hub {
    /// Continues every unfinished match of an embedded store, or joins the cluster.
    pub async fn start(self: &Arc<Self>) -> Result<(), Error> {
        let unavailable = |error: paintwar_store::Error| Error::Runtime(format!("the store cannot be used: {error}"));
        match &self.cluster {
            Some(cluster) => drop(self.beat(cluster, false).await.map_err(unavailable)?),
            None => drop(self.adopt_all(self.store.orphans(usize::MAX).await.map_err(unavailable)?).await),
        }
        Ok(())
    }

    /// Returns those that are worth another try.
    async fn adopt_all(self: &Arc<Self>, ids: impl IntoIterator<Item = String>) -> BTreeSet<String> {
        let adopt = |id: String| {
            let hub = self.clone();
            async move { hub.adopt(&id).await.is_err_and(|refusal| refusal.code == Code::StoreUnavailable).then_some(id) }
        };
        let adoptions: Vec<_> = ids.into_iter().map(adopt).collect();
        stream::iter(adoptions).buffered(ADOPTIONS_AT_ONCE).filter_map(std::future::ready).collect().await
    }

    async fn beat(&self, cluster: &Cluster, may_reap: bool) -> Result<paintwar_store::Beat, paintwar_store::Error> {
        let (sent, lease) = (Instant::now(), Duration::from_secs(self.config.lease_seconds.into()));
        let status = NodeStatus { url: &cluster.url, room: self.registry.room(), lease, may_reap };
        cluster.valkey.beat(status).await.inspect(|_| cluster.note_renewal(sent))
    }

    /// Keeps the lease, and takes this node's share of the matches that have no owner.
    pub async fn keep_lease(self: Arc<Self>) {
        let Some(cluster) = &self.cluster else { return };
        let lease = Duration::from_secs(self.config.lease_seconds.into());
        // After Valkey has been away every lease looks lapsed, so the others are given one lease's time to renew.
        let mut in_touch_since = Some(Instant::now());
        let mut adopting = tokio::spawn(async { BTreeSet::new() });
        loop {
            sleep(BEAT).await;
            if cluster.since_renewal() > lease / 2 {
                in_touch_since = in_touch_since.map(|_| Instant::now());
            }
            let beat = match self.beat(cluster, in_touch_since.is_some_and(|since| since.elapsed() >= lease)).await {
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
            if adopting.is_finished() {
                let (hub, mut ids) = (self.clone(), adopting.await.unwrap_or_default());
                adopting = tokio::spawn(async move {
                    if beat.has_orphans && hub.registry.room() > 0 {
                        ids.extend(hub.store.orphans(hub.registry.room()).await.unwrap_or_default());
                    }
                    hub.adopt_all(ids).await
                });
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
            if !self
                .registry
                .handles()
                .iter()
                .any(|(handle, _)| handle.setup.origin == Origin::Demo && self.registry.get(&handle.setup.id).is_some())
            {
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
