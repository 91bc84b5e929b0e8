//! What all connections and matches on a node share, and the finding of a match by its id.

mod chores;
mod entrance;
mod opening;
mod registry;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

pub use entrance::Entrance;
pub use opening::Naming;
use paintwar_game::Preset;
use paintwar_protocol::http::MatchInfo;
use paintwar_store::{Found, Store, Valkey};
use registry::{Arrival, Registry};
pub use registry::{Registration, Reservation};
use tokio::time::{Instant, sleep};

use crate::{
    Config, Error,
    feeds::ConnectionId,
    identity::Verifier,
    metrics::Metrics,
    refusal::{Code, Refusal},
    room::{
        Handle,
        meta::{Meta, Setup},
    },
    secrets::{Key, KeySource, is_id},
};

/// How long a request waits for a match that is between owners, and how often it looks.
const MOVING_PATIENCE: Duration = Duration::from_secs(2);
const MOVING_POLL: Duration = Duration::from_millis(40);

pub struct Hub {
    pub config: Config,
    pub presets: BTreeMap<String, Arc<Preset>>,
    pub store: Arc<dyn Store>,
    pub cluster: Option<Cluster>,
    pub metrics: Arc<Metrics>,
    pub registry: Arc<Registry>,
    keys: KeySource,
    verifier: Verifier,
    /// Held from the last look for a seat to the opening of a lobby, so that joins that race do not each open one.
    lobby_opening: Mutex<()>,
    adopting: Mutex<BTreeSet<String>>,
    /// Matches that a later release stored, which are not tried again.
    too_new: Mutex<BTreeSet<String>>,
    connections: AtomicU64,
}

pub struct Cluster {
    pub valkey: Valkey,
    /// This node's, with no slash at the end.
    url: String,
    began: Instant,
    renewed_after_millis: AtomicU64,
}

impl Cluster {
    pub fn new(valkey: Valkey, url: &str) -> Self {
        let url = url.trim_end_matches('/').trim_end_matches("/v1/ws").into();
        Self { valkey, url, began: Instant::now(), renewed_after_millis: AtomicU64::new(0) }
    }

    fn note_renewal(&self, sent: Instant) {
        self.renewed_after_millis.store((sent - self.began).as_millis() as u64, Ordering::Relaxed);
    }

    fn since_renewal(&self) -> Duration {
        self.began.elapsed().saturating_sub(Duration::from_millis(self.renewed_after_millis.load(Ordering::Relaxed)))
    }
}

pub enum Place {
    Here(Handle),
    /// On the node with this URL.
    Elsewhere(String),
    Finished(Arc<Setup>, Box<MatchInfo>),
}

impl Hub {
    /// All of its ids, seeds and tokens follow from `root`.
    pub fn new(
        config: Config,
        presets: Vec<Preset>,
        store: Arc<dyn Store>,
        cluster: Option<Cluster>,
        root: Key,
    ) -> Result<Arc<Self>, Error> {
        let metrics = Arc::new(Metrics::new());
        Ok(Arc::new(Self {
            presets: presets.into_iter().map(|preset| (preset.name().to_owned(), Arc::new(preset))).collect(),
            store,
            cluster,
            registry: Registry::new(&config, metrics.clone()),
            metrics,
            keys: KeySource::new(root),
            verifier: Verifier::new(&config)?,
            lobby_opening: Mutex::default(),
            adopting: Mutex::default(),
            too_new: Mutex::default(),
            connections: AtomicU64::new(0),
            config,
        }))
    }

    pub fn next_connection(&self) -> ConnectionId {
        self.connections.fetch_add(1, Ordering::Relaxed)
    }

    pub fn is_in_cluster(&self) -> bool {
        self.cluster.is_some()
    }

    pub fn is_draining(&self) -> bool {
        self.registry.is_closed()
    }

    /// Whether the lease has gone unrenewed for so long that matches should stand still.
    pub fn is_cut_off(&self) -> bool {
        let patience = Duration::from_secs(self.config.partition_seconds.max(self.config.lease_seconds).into());
        self.cluster.as_ref().is_some_and(|cluster| cluster.since_renewal() > patience)
    }

    pub fn preset(&self, name: &str) -> Result<&Arc<Preset>, Refusal> {
        let known = || self.presets.keys().cloned().collect::<Vec<_>>().join(", ");
        self.presets
            .get(name)
            .ok_or_else(|| Code::NotFound.because(format!("there is no such preset; try {}", known())))
    }

    pub async fn locate(self: &Arc<Self>, id: &str) -> Result<Place, Refusal> {
        if !is_id(id) {
            return Err(Refusal::no_match());
        }
        if let Some(handle) = self.registry.get(id) {
            return Ok(Place::Here(handle));
        }
        let damaged =
            |cause: &dyn std::fmt::Display| Code::Damaged.because(format!("the match cannot be loaded: {cause}"));
        match self.store.find(id).await?.ok_or_else(Refusal::no_match)? {
            Found::Here => self.adopt(id).await.map(Place::Here),
            Found::Elsewhere(url) => Ok(Place::Elsewhere(url)),
            Found::Moving => Err(Refusal::moving()),
            Found::SetAside => Err(damaged(&"it has been set aside")),
            Found::Finished { meta, result } => {
                let setup = Meta::decode(&meta).map_err(|error| damaged(&error))?.setup;
                Ok(Place::Finished(setup, serde_json::from_str(&result).map_err(|error| damaged(&error))?))
            }
        }
    }

    /// The segments of a finished match.
    pub async fn journal_of(&self, id: &str) -> Result<Vec<Vec<u8>>, Refusal> {
        let segments = Some(self.store.segments(id).await?).filter(|segments| !segments.is_empty());
        segments
            .ok_or_else(|| Code::NotFound.because("the match has no replay: it has expired, or the server keeps none"))
    }

    /// Where to send a new match that this node has refused.
    pub async fn node_with_room(&self, (width, height): (u32, u32), refusal: Refusal) -> Result<String, Refusal> {
        match (&self.cluster, refusal.code) {
            (Some(cluster), Code::TooManyMatches | Code::TooManyTiles | Code::Stopping) => {
                cluster.valkey.roomiest_node(u64::from(width) * u64::from(height)).await?.ok_or(refusal)
            }
            _ => Err(refusal),
        }
    }
}

pub async fn retry_while_moving<T, F: Future<Output = Result<T, Refusal>>>(
    attempt: impl Fn() -> F,
) -> Result<T, Refusal> {
    let deadline = Instant::now() + MOVING_PATIENCE;
    loop {
        match attempt().await {
            Err(Refusal { code: Code::Moving, .. }) if Instant::now() < deadline => sleep(MOVING_POLL).await,
            outcome => return outcome,
        }
    }
}
