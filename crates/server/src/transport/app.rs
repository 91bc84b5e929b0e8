//! What every connection and route of a node shares.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use paintwar_match::{ConnectionId, Key};
use tokio::sync::{Notify, watch};

use crate::{
    Settings,
    admin_record::AdminRecord,
    admission::{Admission, Pass},
    clock::Clock,
    matchmaker::Matchmaker,
    metrics::Metrics,
    outbox::DirectWrite,
    peers::Peers,
    status::Status,
    turns::Turns,
    webhook::Deliveries,
};

pub struct App {
    pub settings: Arc<Settings>,
    pub clock: Clock,
    pub metrics: Arc<Metrics>,
    pub admission: Admission,
    pub matchmaker: Matchmaker,
    pub peers: Arc<dyn Peers>,
    /// There if the settings have a webhook.
    pub deliveries: Option<Deliveries>,
    pub status: Arc<Status>,
    pub admin_record: AdminRecord,
    /// Told when the admin asks this node to drain.
    pub drain_request: Notify,
    /// The same on every node of a cluster.
    pub admin_key: Key,
    /// True once the server stops. Every WebSocket and call holds a receiver, so this also tells when the last has closed.
    pub stopping: watch::Sender<bool>,
    /// By address.
    pub read_turns: Turns,
    pub connection_count: AtomicU64,
}

impl App {
    pub fn next_connection(&self) -> ConnectionId {
        self.connection_count.fetch_add(1, Ordering::Relaxed)
    }
}

/// A TCP connection, as its requests know it.
pub struct Connection {
    pub pass: Pass,
    /// One without TLS has this.
    pub direct_write: Option<DirectWrite>,
}
