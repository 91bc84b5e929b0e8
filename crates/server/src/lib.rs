//! Paint War's server: HTTP, WebSockets, matches and their journals.
//!
//! Its interface is the protocol. The Rust API is there for the `paintwar` binary, and may change in any release.

mod config;
mod feeds;
mod http;
mod hub;
mod identity;
mod metrics;
mod net;
mod outbox;
mod refusal;
mod room;
mod secrets;
#[cfg(test)]
mod simulation;
mod startup;
mod wire;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use config::{Config, ConfigBuilder, LogFormat, Network, Secret};
pub use startup::run;

/// Why the server did not start.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A setting is wrong. The message names it.
    #[error("{0}")]
    Config(String),
    /// The settings are sound, but something that they name cannot be used.
    #[error("{0}")]
    Runtime(String),
}

/// A file of the web page.
pub struct Asset {
    /// Where it is served.
    pub path: &'static str,
    /// Its media type.
    pub content_type: &'static str,
    /// Its content.
    pub text: &'static str,
}

/// No lock is held across a change that could be left half done, so a panic elsewhere does not spoil it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
