//! What all of a node's cores share, and how the store's words become theirs.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, atomic::AtomicU32},
    time::Duration,
};

use paintwar_match::{Code, Refusal, Write, rating::Rated, stored::encode_summary};
use paintwar_protocol::http::ScriptError;
use paintwar_store::{self as store, Answer, Error, RatingUpdate, Store};
use tokio::{sync::Semaphore, time::timeout};
use tracing::error;

use crate::{clock::Clock, lease::Lease, log_limit::LogLimit, metrics::Metrics, pace::Pace};

/// How long a write may take, and how much longer for each of its bytes.
const WRITE_TIMEOUT: Duration = Duration::from_secs(10);
const TIME_A_BYTE: Duration = Duration::from_nanos(500);

pub struct Services {
    pub clock: Clock,
    pub pace: Arc<Pace>,
    pub store: Arc<dyn Store>,
    pub lease: Lease,
    pub metrics: Arc<Metrics>,
    /// Seeks and fast playbacks take turns, so that all of them together have half a core at most.
    pub background_turn: Semaphore,
    /// How many matches have stopped without their last write.
    pub unwritten: AtomicU32,
    /// What all of the node's scripts may print together.
    pub printed: LogLimit,
    pub comings_and_goings: LogLimit,
    /// The last few, oldest first.
    pub script_errors: Mutex<VecDeque<ScriptError>>,
}

impl Services {
    pub fn write(&self, id: &str, write: Write) -> Answer<'static, ()> {
        let Write { epoch, serial, is_new, is_urgent, number, segment, checkpoint, meta, result, .. } = write;
        let bytes = segment.len() + checkpoint.as_ref().map_or(0, Vec::len);
        self.metrics.store_writes.inc();
        self.metrics.store_bytes.inc_by(bytes as u64);
        let (meta, listing) = meta.unzip();
        let listing = listing.map(|listing| store::Listing {
            is_public: listing.summary.is_public(),
            preset: listing.summary.preset.clone().unwrap_or_default(),
            summary: encode_summary(listing.summary),
            open_seats: listing.open_seats,
            full_teams: listing.full_teams,
        });
        let answer = self.store.write(store::Write {
            id: id.into(),
            epoch,
            serial,
            is_new,
            is_urgent,
            number,
            segment,
            checkpoint,
            meta,
            listing,
            result,
            ratings: write.ratings.map(|(board, rated)| (board, rated.into_iter().map(update_for).collect())),
            format_version: write.format_version,
            rules_version: write.rules_version,
        });
        Box::pin(async move {
            let outcome = timeout(WRITE_TIMEOUT + TIME_A_BYTE * bytes as u32, answer).await;
            outcome.unwrap_or_else(|_| Err(Error::Unavailable("the write took too long".into())))
        })
    }

    pub async fn set_aside(&self, id: &str, reason: &str) {
        error!(id, reason, "a match is set aside; its journal stays in the store");
        self.metrics.matches_set_aside.inc();
        let _ = self.store.set_aside(id, reason).await;
    }
}

fn update_for(Rated { subject, name, before, change }: Rated) -> RatingUpdate {
    RatingUpdate { subject, name, mu_change: change.mu - before.mu, sigma_factor: change.sigma / before.sigma }
}

/// What a caller is told when the store has failed it.
pub fn refusal_for(error: Error) -> Refusal {
    match error {
        Error::BadCursor => Code::BadRequest.because(error),
        Error::Fenced | Error::Exists => Refusal::moving(),
        Error::Unavailable(_) | Error::Refused(_) | Error::Behind { .. } => Refusal::store_unavailable(),
    }
}
