//! Limits on connections, in all and by address, and on how often an address may try its luck.

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv6Addr},
    sync::{Arc, Mutex},
};

use axum::http::HeaderMap;
use tokio::time::Instant;

use super::shortcut::Shortcut;
use crate::{
    Network,
    hub::Hub,
    lock,
    refusal::{Code, Refusal},
};

/// How many connections past a limit are kept long enough to be told so. Any more are dropped unanswered.
pub const MAX_REFUSED_CONNECTIONS: u32 = 256;
const MAX_REFUSED_FROM_ADDRESS: u32 = 16;
/// The most addresses whose attempts are remembered. At the bound, all are forgotten.
const MAX_TRACKED_ADDRESSES: usize = 100_000;

/// A token bucket.
pub struct Allowance {
    left: f64,
    at: Instant,
}

impl Allowance {
    pub fn full() -> Self {
        Self { left: f64::INFINITY, at: Instant::now() }
    }

    /// Takes `cost` if there is at least one left.
    pub fn take(&mut self, cost: f64, per_second: f64, burst: f64, now: Instant) -> bool {
        self.left = burst.min(self.left + per_second * (now - std::mem::replace(&mut self.at, now)).as_secs_f64());
        let is_allowed = self.left >= 1.0;
        self.left = (self.left - if is_allowed { cost } else { 0.0 }).max(-burst);
        is_allowed
    }
}

pub struct Gate {
    hub: Arc<Hub>,
    counts: Mutex<Counts>,
    attempts: Mutex<HashMap<IpAddr, Allowance>>,
}

#[derive(Default)]
struct Counts {
    admitted: u32,
    refused: u32,
    by_address: HashMap<IpAddr, u32>,
}

/// A connection's place in the counts, which lasts through an upgrade to a WebSocket.
pub struct Pass {
    gate: Arc<Gate>,
    pub peer: IpAddr,
    /// What it is to be told, if it is over a limit.
    pub refusal: Option<Refusal>,
    /// A connection without TLS has one.
    pub shortcut: Option<Shortcut>,
    _slot: Slot,
}

/// A place in one address's count.
pub struct Slot(Arc<Gate>, Option<IpAddr>);

fn is_in(networks: &[Network], address: IpAddr) -> bool {
    networks.iter().any(|network| network.0.contains(&address))
}

impl Gate {
    pub fn new(hub: Arc<Hub>) -> Arc<Self> {
        Arc::new(Self { hub, counts: Mutex::default(), attempts: Mutex::default() })
    }

    /// What an address is counted under, unless it has no limits. One subscriber has a whole IPv6 /64.
    fn key(&self, address: IpAddr) -> Option<IpAddr> {
        let config = &self.hub.config;
        let is_exempt = is_in(&config.unlimited_addresses, address) || is_in(&config.trusted_proxies, address);
        (!is_exempt).then(|| match address {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        })
    }

    /// Counts a connection against an address, and says how far over its limit that takes it.
    fn count(self: &Arc<Self>, address: IpAddr) -> (Slot, u32) {
        let key = self.key(address);
        let count = key.map_or(0, |key| *lock(&self.counts).by_address.entry(key).and_modify(|n| *n += 1).or_insert(1));
        (Slot(self.clone(), key), count.saturating_sub(self.hub.config.max_connections_per_address))
    }

    fn too_many_from_address(&self) -> Refusal {
        let limit = self.hub.config.max_connections_per_address;
        Code::TooManyFromAddress.because(format!("this address is at its limit of {limit} connections"))
    }

    pub fn admit(self: &Arc<Self>, peer: IpAddr) -> Option<Pass> {
        let (peer, limit) = (peer.to_canonical(), self.hub.config.max_connections);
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
                self.hub.metrics.refused(refusal.code);
                return None;
            }
        }
        self.hub.metrics.connections.inc();
        Some(Pass { gate: self.clone(), peer, refusal, shortcut: None, _slot })
    }

    /// The client behind a connection: the last forwarded address that is not a trusted proxy, if it came by one.
    pub fn client_address(&self, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
        let lines = headers.get_all("x-forwarded-for").iter().map(|line| line.to_str().unwrap_or_default());
        let mut hops = lines.flat_map(|line| line.split(',')).rev().map(str::trim);
        let mut client = peer;
        while is_in(&self.hub.config.trusted_proxies, client) {
            let parse = |hop: &str| hop.parse().or_else(|_| hop.parse().map(|at: std::net::SocketAddr| at.ip())).ok();
            let Some(hop) = hops.next().and_then(parse) else { break };
            client = IpAddr::to_canonical(&hop);
        }
        client
    }

    /// Counts a WebSocket against the client behind a proxy. One that came directly is counted already.
    pub fn admit_forwarded(self: &Arc<Self>, pass: &Pass, client: IpAddr) -> Result<Option<Slot>, Refusal> {
        match (client != pass.peer).then(|| self.count(client)) {
            Some((_, 1..)) => Err(self.too_many_from_address()),
            counted => pass.refusal.clone().map_or(Ok(counted.map(|(slot, _)| slot)), Err),
        }
    }

    /// Whether an address may make another attempt, and charges it `cost` attempts if so.
    pub fn attempt(&self, address: IpAddr, cost: f64) -> Result<(), Refusal> {
        let Some(key) = self.key(address) else { return Ok(()) };
        let (mut attempts, limit) = (lock(&self.attempts), f64::from(self.hub.config.max_attempts_per_minute));
        if attempts.len() >= MAX_TRACKED_ADDRESSES {
            attempts.clear();
        }
        if cost == 0.0 && !attempts.contains_key(&key)
            || attempts.entry(key).or_insert_with(Allowance::full).take(cost, limit / 60.0, limit, Instant::now())
        {
            return Ok(());
        }
        Err(Code::TooManyAttempts.because(format!("this address is past its limit of {limit} attempts a minute")))
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        let mut counts = lock(&self.gate.counts);
        *if self.refusal.is_some() { &mut counts.refused } else { &mut counts.admitted } -= 1;
        self.gate.hub.metrics.connections.dec();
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
