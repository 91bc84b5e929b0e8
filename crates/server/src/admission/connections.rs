//! Limits on connections, in all and by address.

use std::{
    collections::HashMap,
    net::IpAddr,
    sync::{Arc, Mutex},
};

use paintwar_match::{Code, Refusal};

use super::addresses;
use crate::{Settings, lock, metrics::Metrics};

/// How many connections past a limit are kept long enough to be told so. Any more are dropped unanswered.
pub const MAX_REFUSED_CONNECTIONS: u32 = 256;
const MAX_REFUSED_FROM_ADDRESS: u32 = 16;

pub struct Connections {
    settings: Arc<Settings>,
    metrics: Arc<Metrics>,
    counts: Mutex<Counts>,
}

#[derive(Default)]
struct Counts {
    admitted: u32,
    refused: u32,
    by_address: HashMap<IpAddr, u32>,
}

/// A connection's place in the counts, which lasts through an upgrade to a WebSocket.
pub struct Pass {
    connections: Arc<Connections>,
    pub peer: IpAddr,
    /// What it is to be told, if it is over a limit.
    pub refusal: Option<Refusal>,
    _slot: Slot,
}

/// A place in one address's count.
pub struct Slot(Arc<Connections>, Option<IpAddr>);

impl Connections {
    pub fn new(settings: Arc<Settings>, metrics: Arc<Metrics>) -> Arc<Self> {
        Arc::new(Self { settings, metrics, counts: Mutex::default() })
    }

    /// Counts a connection against an address, and says how far over its limit that takes it.
    fn count(self: &Arc<Self>, address: IpAddr) -> (Slot, u32) {
        let Some(subscriber) = addresses::subscriber(&self.settings, address) else {
            return (Slot(self.clone(), None), 0);
        };
        let limit = self.settings.max_connections_per_address.saturating_mul(subscriber.factor);
        let mut counts = lock(&self.counts);
        let count = counts.by_address.entry(subscriber.address).or_default();
        *count += 1;
        (Slot(self.clone(), Some(subscriber.address)), count.saturating_sub(limit))
    }

    fn too_many_from_address(&self) -> Refusal {
        Code::TooManyFromAddress.because("this address has as many connections as it may")
    }

    pub fn admit(self: &Arc<Self>, peer: IpAddr) -> Option<Pass> {
        let (peer, limit) = (peer.to_canonical(), self.settings.max_connections);
        let (_slot, excess) = self.count(peer);
        let mut counts = lock(&self.counts);
        let refusal = (excess > 0).then(|| self.too_many_from_address()).or_else(|| {
            let full =
                || Code::TooManyConnections.because(format!("the server is at its limit of {limit} connections"));
            (counts.admitted >= limit).then(full)
        });
        match &refusal {
            None => counts.admitted += 1,
            Some(_) if counts.refused < MAX_REFUSED_CONNECTIONS && excess <= MAX_REFUSED_FROM_ADDRESS => {
                counts.refused += 1
            }
            Some(refusal) => {
                self.metrics.refused(refusal.code);
                return None;
            }
        }
        self.metrics.connections.inc();
        Some(Pass { connections: self.clone(), peer, refusal, _slot })
    }
}

impl Pass {
    /// Counts a WebSocket against the client behind a proxy. One that came directly is counted already.
    pub fn count_client(&self, client: IpAddr) -> Result<Option<Slot>, Refusal> {
        match (client != self.peer).then(|| self.connections.count(client)) {
            Some((_, 1..)) => Err(self.connections.too_many_from_address()),
            counted => self.refusal.clone().map_or(Ok(counted.map(|(slot, _)| slot)), Err),
        }
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        let mut counts = lock(&self.connections.counts);
        *if self.refusal.is_some() { &mut counts.refused } else { &mut counts.admitted } -= 1;
        self.connections.metrics.connections.dec();
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let Some(key) = self.1 else { return };
        if let std::collections::hash_map::Entry::Occupied(mut count) = lock(&self.0.counts).by_address.entry(key) {
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
        }
    }
}
