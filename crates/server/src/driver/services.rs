//! What all of a node's cores share, and how the store's words become theirs.

use std::{
    sync::{Arc, Mutex, atomic::AtomicU32},
    time::Duration,
};

use paintwar_match::{Code, Refusal, Write, stored::encode_summary};
use paintwar_store::{self as store, Answer, Error, Store};
use tokio::{sync::Semaphore, time::timeout};
use tracing::{error, info};

use crate::{clock::Clock, lease::Lease, metrics::Metrics, pace::Pace};

/// How long a write may take, and how much longer for each of its bytes.
const WRITE_TIMEOUT: Duration = Duration::from_secs(10);
const TIME_A_BYTE: Duration = Duration::from_nanos(500);

/// What all of a node's scripts may print together.
const MAX_PRINTED_A_SECOND: u32 = 200;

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
    /// A second on the node's clock, and how many lines scripts have printed in it.
    pub printed: Mutex<(u64, u32)>,
}

impl Services {
    pub fn print_for_script(&self, id: &str, line: &str) {
        let (second, mut printed) = (self.clock.elapsed().as_secs(), crate::lock(&self.printed));
        let count = if printed.0 == second { printed.1 + 1 } else { 1 };
        *printed = (second, count);
        drop(printed);
        if count <= MAX_PRINTED_A_SECOND {
            info!(id, line, "a script printed");
        } else {
            self.metrics.script_lines_dropped.inc();
        }
    }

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

/// What a caller is told when the store has failed it.
pub fn refusal_for(error: Error) -> Refusal {
    match error {
        Error::BadCursor => Code::BadRequest.because(error),
        Error::Fenced | Error::Exists => Refusal::moving(),
        Error::Unavailable(_) | Error::Refused(_) | Error::Behind { .. } => Refusal::store_unavailable(),
    }
}
