//! What is known of a connection's way to its client. It outlives the connection, and holds no socket open.

use std::{
    net::IpAddr,
    sync::{Mutex, OnceLock},
    time::Duration,
};

use crate::lock;

#[derive(Default)]
pub struct Link {
    pub address: OnceLock<IpAddr>,
    round_trip: Mutex<Option<Duration>>,
}

impl Link {
    pub fn address(&self) -> Option<String> {
        self.address.get().map(ToString::to_string)
    }

    pub fn note_round_trip(&self, round_trip: Duration) {
        *lock(&self.round_trip) = Some(round_trip);
    }

    pub fn round_trip_ms(&self) -> Option<u32> {
        lock(&self.round_trip).map(|round_trip| round_trip.as_millis() as u32)
    }
}
