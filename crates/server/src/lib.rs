//! Paint War's server: HTTP, WebSockets, matches and their journals.
//!
//! Its interface is the protocol. The Rust API is there for the `paintwar` binary.

mod admin_record;
mod admission;
mod archive;
mod bucket_url;
mod clock;
mod config;
mod data_dir;
mod driver;
mod journals;
mod jwks;
mod lease;
mod log_limit;
mod matchmaker;
mod metrics;
mod node;
mod outbox;
mod ownership;
mod pace;
mod peers;
mod preset_files;
mod replays;
mod retention;
mod signals;
#[cfg(test)]
mod simulation;
mod startup;
mod status;
mod tls;
mod transport;
mod turns;
mod webhook;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use clock::CPU_CLOCK;
pub use config::{ConfigBuilder, LogFormat, Network, Secret, Secrets, Settings};
pub use matchmaker::matching;
pub use startup::{back_up, serve};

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

/// Runs long work on a thread of its own, and gives `None` if it panics. A simulation has to repeat, so there it runs in place.
async fn off_the_runtime<T: Send + 'static>(job: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    if cfg!(test) { Some(job()) } else { tokio::task::spawn_blocking(job).await.ok() }
}
