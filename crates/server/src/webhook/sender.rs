//! The loop that posts the results that are due, no faster than the backend can take them.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use paintwar_match::stored::decode_result;
use paintwar_store::{Delivery, DeliveryList, DeliveryTurn, Error, Found, NextTry, NoteKind, Store};
use tokio::{
    sync::watch,
    task::JoinSet,
    time::{Instant, sleep, timeout},
};
use tracing::{error, warn};

use super::{
    endpoint::{Endpoint, Failure},
    schedule::{self, LONGEST_RETRY_AFTER},
};
use crate::{archive::Archive, metrics::Metrics, off_the_runtime};

const POLL: Duration = Duration::from_millis(250);
/// How often the queue is counted for the metrics.
const COUNT_INTERVAL: Duration = Duration::from_secs(1);
const MAX_IN_FLIGHT: usize = 64;
/// How long all posts wait after a sign of overload that has no `Retry-After`.
const OVERLOAD_PAUSE: Duration = Duration::from_secs(1);
/// The note that says that the backend has answered 410. It is in the store so that every node heeds it.
const GONE: &str = "gone";

pub async fn is_gone(store: &dyn Store) -> Result<bool, Error> {
    Ok(store.notes(NoteKind::Webhook, 0).await?.is_some_and(|notes| !notes.entries.is_empty()))
}

/// Ends a stop or a pause. Even with no note to delete, the notes' version changes, which the posting node sees.
pub async fn go_on(store: &dyn Store) -> Result<(), Error> {
    store.set_note(NoteKind::Webhook, GONE, None).await
}

/// What every post needs.
struct Poster {
    endpoint: Endpoint,
    store: Arc<dyn Store>,
    archive: Arc<Archive>,
    metrics: Arc<Metrics>,
}

pub struct Sender {
    poster: Arc<Poster>,
    lease: Duration,
    /// Each gives its id, and how it failed if it did.
    posts: JoinSet<(String, Option<Failure>)>,
    in_flight: BTreeSet<String>,
    /// How many posts may be in flight. It is halved at each sign of overload, and grows by one with each success.
    window: usize,
    paused_until: Instant,
    /// The version of the webhook's notes when they were last read.
    notes_version: u64,
    counted_at: Instant,
}

impl Sender {
    pub async fn new(
        endpoint: Endpoint,
        store: Arc<dyn Store>,
        archive: Arc<Archive>,
        metrics: Arc<Metrics>,
        lease: Duration,
    ) -> Result<Self, Error> {
        store.take_delivery_turn(DeliveryTurn { skips_history: true, lease, limit: 0 }).await?;
        // A start is the operator's doing, and the backend may have been mended.
        if is_gone(&*store).await? {
            go_on(&*store).await?;
        }
        Ok(Self {
            poster: Arc::new(Poster { endpoint, store, archive, metrics }),
            lease,
            posts: JoinSet::new(),
            in_flight: BTreeSet::new(),
            window: MAX_IN_FLIGHT,
            paused_until: Instant::now(),
            notes_version: 0,
            counted_at: Instant::now(),
        })
    }

    pub async fn run(mut self, is_stopping: watch::Receiver<bool>) {
        while !*is_stopping.borrow() {
            // Posts are struck off before the store is asked, and never after. Otherwise one that was taken in between
            // would still be in the answer, and would be sent twice.
            while let Some(Ok(done)) = self.posts.try_join_next() {
                self.on_done(done);
            }
            // A failure of the store is left for the next look.
            let has_more = self.start_due_posts().await.unwrap_or(false);
            if !has_more {
                sleep(POLL).await;
            } else if let Ok(Some(Ok(done))) = timeout(POLL, self.posts.join_next()).await {
                self.on_done(done);
            }
        }
        self.posts.join_all().await;
    }

    fn on_done(&mut self, (id, failure): (String, Option<Failure>)) {
        self.in_flight.remove(&id);
        match failure {
            None => self.window = (self.window + 1).min(MAX_IN_FLIGHT),
            Some(failure) if failure.is_overload() => {
                let pause = failure.retry_after.unwrap_or(OVERLOAD_PAUSE).min(LONGEST_RETRY_AFTER);
                if pause > OVERLOAD_PAUSE && self.paused_until <= Instant::now() {
                    warn!(seconds = pause.as_secs(), "the webhook has asked for a pause, so all results wait");
                }
                self.paused_until = self.paused_until.max(Instant::now() + pause);
                self.window = (self.window / 2).max(1);
            }
            Some(_) => {}
        }
    }

    /// Returns whether more are due than the window has room for.
    async fn start_due_posts(&mut self) -> Result<bool, Error> {
        let Poster { store, metrics, .. } = &*self.poster;
        let turn = DeliveryTurn { skips_history: false, lease: self.lease, limit: 2 * MAX_IN_FLIGHT };
        let Some(due) = store.take_delivery_turn(turn).await? else {
            // The node whose turn it is reports the queue.
            for gauge in [&metrics.webhook_pending, &metrics.webhook_set_aside, &metrics.webhook_stopped] {
                gauge.set(0);
            }
            return Ok(false);
        };
        if self.counted_at.elapsed() >= COUNT_INTERVAL {
            self.counted_at = Instant::now();
            metrics.webhook_pending.set(store.count_deliveries(DeliveryList::Waiting).await? as i64);
            metrics.webhook_set_aside.set(store.count_deliveries(DeliveryList::SetAside).await? as i64);
            metrics.webhook_stopped.set(is_gone(&**store).await?.into());
        }
        if due.is_empty() {
            return Ok(false);
        }
        let notes = store.notes(NoteKind::Webhook, 0).await?.unwrap_or_default();
        if notes.version != self.notes_version {
            // The admin has asked for results to be sent now.
            (self.notes_version, self.paused_until) = (notes.version, Instant::now());
        }
        let is_stopped = !notes.entries.is_empty();
        if is_stopped || Instant::now() < self.paused_until {
            return Ok(false);
        }
        for delivery in due {
            if self.in_flight.len() >= self.window {
                return Ok(true);
            }
            if self.in_flight.insert(delivery.id.clone()) {
                let poster = self.poster.clone();
                self.posts.spawn(async move { (delivery.id.clone(), poster.deliver(delivery).await) });
            }
        }
        Ok(false)
    }
}

impl Poster {
    /// Posts one result, and writes down what came of it.
    async fn deliver(&self, mut delivery: Delivery) -> Option<Failure> {
        let opened = match self.store.find(&delivery.id).await {
            Ok(Some(Found::Finished { meta, result })) => self.archive.open(meta, result).await.ok(),
            Ok(Some(Found::Moving)) | Err(_) => None,
            Ok(Some(Found::Here | Found::Elsewhere(_) | Found::SetAside) | None) => {
                error!(id = delivery.id, "a result has gone from the store before the webhook took it");
                self.settle(delivery, NextTry::Done).await;
                return None;
            }
        };
        let Some((_, text)) = opened else {
            // The store's trouble is not the backend's, so no attempt is counted.
            self.settle(delivery, NextTry::After(OVERLOAD_PAUSE)).await;
            return None;
        };
        let Some(Ok(result)) = off_the_runtime(move || decode_result(&text)).await else {
            self.metrics.damaged_entries.inc();
            delivery.cause = "the stored result is damaged".into();
            self.settle(delivery, NextTry::SetAside).await;
            return None;
        };
        let Err(failure) = self.endpoint.post(result).await else {
            self.settle(delivery, NextTry::Done).await;
            self.metrics.webhook_deliveries.inc();
            return None;
        };
        self.metrics.webhook_failures.inc();
        let next = schedule::after_failure(&mut delivery, &failure);
        let Delivery { id, cause, attempts, .. } = &delivery;
        if failure.is_gone() {
            error!(id, "the webhook has answered 410, so results wait until the admin sends one again");
            while self.store.set_note(NoteKind::Webhook, GONE, Some(id)).await.is_err() {
                sleep(POLL).await;
            }
        } else if next == NextTry::SetAside {
            error!(id, cause, "the webhook has not taken a result in three days; it is set aside for the admin");
        } else if *attempts == 1 {
            warn!(id, cause, "the webhook has not taken a result; it will be sent again");
        }
        self.settle(delivery, next).await;
        Some(failure)
    }

    /// Waits for the store, since a delivery that is not written down would be due again at once.
    async fn settle(&self, delivery: Delivery, next: NextTry) {
        while self.store.settle_delivery(delivery.clone(), next).await.is_err() {
            sleep(POLL).await;
        }
    }
}
