//! A match's side of the store: what is waiting to be written, the one write in flight, and the way back from failure.

use std::{sync::Arc, time::Duration};

use paintwar_game::{Command, Game, journal::Recorder};
use paintwar_store::{Answer, Error, Listing, Store, Write};
use paintwar_territory::Tick;
use tokio::time::{Instant, timeout};

use super::meta::{Meta, seal};
use crate::metrics::Metrics;

/// With the store's own batching and a sync of the disk, this keeps the loss from a crash under a second.
const WRITE_INTERVAL: Duration = Duration::from_millis(500);
const RETRY_INTERVAL: Duration = Duration::from_secs(1);
const WRITE_TIMEOUT: Duration = Duration::from_secs(10);
/// A checkpoint follows this many ticks or bytes of records, which bounds the work of a recovery.
const CHECKPOINT_TICKS: Tick = 600;
const CHECKPOINT_BYTES: usize = 4 << 20;
/// The most records that are held while the store fails: an hour of a small match. Beyond it there is a gap.
const MAX_HELD_BYTES: usize = 256 * 1024;

/// What goes into a write besides records.
#[derive(Default)]
pub struct Extras<'a> {
    pub is_urgent: bool,
    /// The edits of a tick that is to run once it is durable.
    pub step: Option<&'a Command>,
    pub result: Option<(String, u64)>,
}

struct InFlight {
    answer: Answer<'static, ()>,
    /// What to write again if it fails.
    records: Vec<u8>,
}

pub struct Journal {
    store: Arc<dyn Store>,
    metrics: Arc<Metrics>,
    is_on: bool,
    pub epoch: u64,
    serial: u64,
    next_segment: u32,
    /// Whether the store has yet to hear of the match.
    pub is_new: bool,
    recorder: Recorder,
    /// The records of a write that failed, which go before the recorder's.
    held: Vec<u8>,
    has_gap: bool,
    pub is_failing: bool,
    /// Whether the next write has the whole state: checkpoint, metadata and listing.
    pub needs_checkpoint: bool,
    pub needs_meta: bool,
    checkpoint_tick: Tick,
    bytes_since_checkpoint: usize,
    due: Instant,
    in_flight: Option<InFlight>,
}

impl Journal {
    /// `stored` is the epoch and the number of segments of a match that has been claimed.
    pub fn new(store: Arc<dyn Store>, metrics: Arc<Metrics>, stored: Option<(u64, u32)>) -> Self {
        let (epoch, next_segment) = stored.unwrap_or((1, 0));
        Self {
            is_on: store.keeps_journals(),
            store,
            metrics,
            epoch,
            serial: 0,
            next_segment,
            is_new: stored.is_none(),
            recorder: Recorder::default(),
            held: Vec::new(),
            has_gap: false,
            is_failing: false,
            needs_checkpoint: true,
            needs_meta: true,
            checkpoint_tick: 0,
            bytes_since_checkpoint: 0,
            due: Instant::now(),
            in_flight: None,
        }
    }

    pub fn record(&mut self, write: impl FnOnce(&mut Recorder)) {
        if self.is_on && !self.has_gap {
            write(&mut self.recorder);
        }
        let limit = if self.is_failing { MAX_HELD_BYTES } else { CHECKPOINT_BYTES * 16 };
        if self.held.len() + self.recorder.len() > limit {
            self.give_up_records();
        }
    }

    fn give_up_records(&mut self) {
        (self.held, self.recorder, self.needs_checkpoint) = (Vec::new(), Recorder::default(), true);
        if !std::mem::replace(&mut self.has_gap, true) {
            self.metrics.journal_gaps.inc();
        }
    }

    pub fn is_busy(&self) -> bool {
        self.in_flight.is_some()
    }

    pub fn is_clean(&self) -> bool {
        self.recorder.is_empty() && !self.needs_checkpoint && !self.needs_meta
    }

    pub fn write_everything_soon(&mut self) {
        (self.needs_checkpoint, self.due) = (true, Instant::now());
    }

    pub fn is_due(&self) -> bool {
        Instant::now() >= self.due
    }

    /// Asks for a checkpoint if it has been long enough since the last.
    pub fn note_progress(&mut self, game: &Game) {
        let is_long =
            game.tick() - self.checkpoint_tick >= CHECKPOINT_TICKS || self.bytes_since_checkpoint >= CHECKPOINT_BYTES;
        self.needs_checkpoint |= self.is_on && is_long;
    }

    /// Starts a write. A `step` cannot go with a checkpoint, which would be from before it.
    pub fn write(&mut self, game: &Game, meta: &Meta, listing: impl FnOnce() -> Listing, extras: Extras) {
        let wants_checkpoint = self.needs_checkpoint && (extras.result.is_none() || self.has_gap || self.is_new);
        let checkpoint = (self.is_on && wants_checkpoint).then(|| game.save());
        if let Some(checkpoint) = &checkpoint {
            if self.has_gap {
                self.recorder.gap(checkpoint);
            } else if self.is_new {
                self.recorder = Recorder::default();
                self.recorder.start(checkpoint);
            }
            (self.checkpoint_tick, self.bytes_since_checkpoint) = (game.tick(), 0);
        }
        let mut records = std::mem::take(&mut self.held);
        records.extend(self.recorder.take());
        if let Some(step) = extras.step.filter(|_| self.is_on) {
            self.recorder.command(step);
            self.recorder.step_ahead();
        }
        let segment = seal([&records[..], &self.recorder.take()].concat());
        self.bytes_since_checkpoint += segment.len();
        self.metrics.store_writes.inc();
        self.metrics.store_bytes.inc_by((segment.len() + checkpoint.as_ref().map_or(0, Vec::len)) as u64);

        let has_meta = self.needs_meta || self.needs_checkpoint;
        self.serial += 1;
        let answer = self.store.write(Write {
            id: meta.setup.id.clone(),
            epoch: self.epoch,
            serial: self.serial,
            is_new: self.is_new,
            is_urgent: extras.is_urgent,
            number: self.next_segment,
            segment,
            checkpoint: checkpoint.map(seal),
            meta: has_meta.then(|| meta.encode()),
            listing: has_meta.then(listing),
            result: extras.result,
        });
        let late = || Err(Error::Unavailable("the write took too long".into()));
        let answer = Box::pin(async move { timeout(WRITE_TIMEOUT, answer).await.unwrap_or_else(|_| late()) });
        (self.needs_checkpoint, self.needs_meta, self.has_gap) = (false, false, false);
        self.due = Instant::now() + WRITE_INTERVAL;
        self.in_flight = Some(InFlight { answer, records });
    }

    /// Waits for the write in flight, for ever if there is none. It may be cancelled and called again.
    pub async fn written(&mut self) -> Result<(), Error> {
        let Some(in_flight) = &mut self.in_flight else { return std::future::pending().await };
        let outcome = (&mut in_flight.answer).await;
        let records = self.in_flight.take().map(|in_flight| in_flight.records).unwrap_or_default();
        match outcome {
            Ok(()) => (self.next_segment, self.is_new, self.is_failing) = (self.next_segment + 1, false, false),
            Err(Error::Behind { segments }) => {
                (self.next_segment, self.due) = (segments, Instant::now());
                self.give_up_records();
            }
            Err(_) => {
                self.metrics.store_failures.inc();
                // The failed write may have been kept after all, so its checkpoint has to be replaced with it.
                (self.is_failing, self.needs_checkpoint, self.due) = (true, true, Instant::now() + RETRY_INTERVAL);
                if !self.has_gap {
                    self.held = records;
                    self.record(|_| {});
                }
            }
        }
        outcome
    }
}
