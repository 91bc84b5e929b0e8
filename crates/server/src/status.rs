//! How this node stands, which it posts for the others, and the list of all nodes that is made from those posts.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
    time::Duration,
};

use paintwar_match::Refusal;
use paintwar_protocol::http::{NodeInfo, NodeList, NodeSample, StoreInfo};
use paintwar_store::Directory;
use tokio::time::{Instant, sleep};

use crate::{
    Settings,
    clock::unix_seconds,
    driver::{Driver, refusal_for},
    lock,
};

const TOPIC: &str = "nodes";
const INTERVAL: Duration = Duration::from_secs(5);
const SILENT_AFTER: Duration = Duration::from_secs(12);
/// Five minutes of the node, and an hour of the store.
const KEPT_SAMPLES: usize = 60;
const KEPT_SIZES: usize = 720;

pub struct Status {
    pub name: String,
    settings: Arc<Settings>,
    driver: Arc<Driver>,
    directory: Arc<dyn Directory>,
    samples: Mutex<VecDeque<NodeSample>>,
    store_sizes: Mutex<VecDeque<(Instant, u64)>>,
}

fn push_bounded<T>(list: &Mutex<VecDeque<T>>, entry: T, most: usize) {
    let mut list = lock(list);
    list.push_back(entry);
    if list.len() > most {
        list.pop_front();
    }
}

impl Status {
    pub fn new(name: String, settings: Arc<Settings>, driver: Arc<Driver>, directory: Arc<dyn Directory>) -> Arc<Self> {
        Arc::new(Self { name, settings, driver, directory, samples: Mutex::default(), store_sizes: Mutex::default() })
    }

    /// Runs for as long as the node does. A store that is away only leaves the figures as they were.
    pub async fn keep_posting(self: Arc<Self>) {
        let services = &self.driver.services;
        loop {
            let (lateness, refusals) = services.metrics.take_recent();
            let sample = NodeSample { lateness_ms: lateness.as_micros() as f64 / 1000.0, refusals, ..self.present() };
            services.metrics.players.set(sample.players as i64);
            push_bounded(&self.samples, sample, KEPT_SAMPLES);
            self.post().await;
            if let Ok(size) = services.store.size().await {
                services.metrics.store_size_bytes.set(size.bytes as i64);
                services.metrics.store_limit_bytes.set(size.limit_bytes as i64);
                push_bounded(&self.store_sizes, (Instant::now(), size.bytes), KEPT_SIZES);
            }
            sleep(INTERVAL).await;
        }
    }

    async fn post(&self) {
        let _ = self.directory.post(TOPIC, serde_json::to_string(&self.own()).unwrap_or_default()).await;
    }

    /// Takes this node off the list.
    pub async fn withdraw(&self) {
        let _ = self.directory.post(TOPIC, String::new()).await;
    }

    fn present(&self) -> NodeSample {
        let matches = self.driver.services.metrics.matches.get() as u64;
        NodeSample { at: unix_seconds(), players: self.driver.registry.people(), matches, ..NodeSample::default() }
    }

    fn own(&self) -> NodeInfo {
        let mut samples = Vec::from(lock(&self.samples).clone());
        if let Some(last) = samples.last_mut() {
            let NodeSample { players, matches, .. } = self.present();
            *last = NodeSample { players, matches, ..*last };
        }
        NodeInfo {
            name: self.name.clone(),
            url: self.settings.node_url(),
            version: env!("CARGO_PKG_VERSION").into(),
            state: if self.driver.registry.is_closed() { "draining" } else { "ready" }.into(),
            connections: self.driver.services.metrics.connections.get() as u64,
            max_matches: self.settings.max_matches,
            samples,
            script_errors: lock(&self.driver.services.script_errors).clone().into(),
        }
    }

    pub async fn list(&self) -> Result<NodeList, Refusal> {
        let mut nodes = vec![self.own()];
        for post in self.directory.posts(TOPIC).await.map_err(refusal_for)? {
            if !post.is_own
                && let Ok(mut node) = serde_json::from_str::<NodeInfo>(&post.text)
            {
                if post.age > SILENT_AFTER {
                    node.state = "silent".into();
                }
                nodes.push(node);
            }
        }
        nodes.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(NodeList { nodes, store: self.store() })
    }

    fn store(&self) -> StoreInfo {
        let sizes = lock(&self.store_sizes);
        let Some((&(first_at, first), &(last_at, last))) = sizes.front().zip(sizes.back()) else {
            return StoreInfo::default();
        };
        let seconds = (last_at - first_at).as_secs().max(1) as i64;
        StoreInfo {
            bytes: last,
            limit_bytes: self.driver.services.metrics.store_limit_bytes.get() as u64,
            growth_bytes_per_hour: (last as i64 - first as i64) * 3600 / seconds,
        }
    }
}
