//! Posting every result to the game's backend, as Standard Webhooks describes.
//!
//! The store keeps a queue with an entry for each result that has yet to be taken. One node at a time posts those that
//! are due, and writes down what came of each. So a kill repeats only the posts that were in flight.

mod endpoint;
mod schedule;
mod sender;

use std::{sync::Arc, time::Duration};

use endpoint::Endpoint;
use paintwar_match::{Code, Refusal};
use paintwar_protocol::http::{self, DeliveryPage};
use paintwar_store::{Delivery, DeliveryList, Error, Found, NextTry, Store};
use sender::Sender;
use tokio::sync::watch;

use crate::{Settings, archive::Archive, driver::refusal_for, metrics::Metrics, peers::Peers};

/// How many results are made due at a time.
const RESEND_BATCH: usize = 200;

/// The admin's way to the queue.
pub struct Deliveries {
    store: Arc<dyn Store>,
    stopping: watch::Sender<bool>,
}

/// Starts posting, if the settings have a webhook. The first time, it begins after the results that are there.
pub async fn start(
    settings: &Settings,
    store: Arc<dyn Store>,
    archive: Arc<Archive>,
    backend: Arc<dyn Peers>,
    metrics: Arc<Metrics>,
) -> Result<Option<Deliveries>, Error> {
    let Some(endpoint) = Endpoint::new(settings, backend) else { return Ok(None) };
    let lease = Duration::from_secs(settings.lease_seconds.into());
    let sender = Sender::new(endpoint, store.clone(), archive, metrics, lease).await?;
    let (stopping, is_stopping) = watch::channel(false);
    tokio::spawn(sender.run(is_stopping));
    Ok(Some(Deliveries { store, stopping }))
}

impl Deliveries {
    /// Starts no more posts, and waits for those in flight, so that a restart does not repeat them.
    pub async fn stop(&self) {
        self.stopping.send_replace(true);
        self.stopping.closed().await;
    }

    pub async fn page(&self, list: DeliveryList, after: &str, limit: usize) -> Result<DeliveryPage, Refusal> {
        let stored = self.store.deliveries(list, after, limit).await.map_err(refusal_for)?;
        let next = stored.get(limit - 1).map(|last| last.id.clone());
        let shown = |Delivery { id, attempts, cause, .. }| http::Delivery { id, attempts, cause };
        let stopped = sender::is_gone(&*self.store).await.map_err(refusal_for)?;
        Ok(DeliveryPage { deliveries: stored.into_iter().map(shown).collect(), next, stopped })
    }

    /// Has one result posted now, whether it is waiting, was set aside or has been taken already.
    pub async fn resend(&self, id: &str) -> Result<(), Refusal> {
        let Some(Found::Finished { .. }) = self.store.find(id).await.map_err(refusal_for)? else {
            return Err(Code::NotFound.because("there is no result of that id"));
        };
        self.make_due(id.into()).await.map_err(refusal_for)?;
        sender::go_on(&*self.store).await.map_err(refusal_for)
    }

    /// Has every result posted now that is waiting or was set aside.
    pub async fn resend_all(&self) -> Result<(), Refusal> {
        for list in [DeliveryList::Waiting, DeliveryList::SetAside] {
            self.make_all_due(list).await.map_err(refusal_for)?;
        }
        sender::go_on(&*self.store).await.map_err(refusal_for)
    }

    async fn make_all_due(&self, list: DeliveryList) -> Result<(), Error> {
        let mut after = String::new();
        loop {
            let page = self.store.deliveries(list, &after, RESEND_BATCH).await?;
            let Some(last) = page.last() else { return Ok(()) };
            after = last.id.clone();
            futures_util::future::try_join_all(page.into_iter().map(|delivery| self.make_due(delivery.id))).await?;
        }
    }

    async fn make_due(&self, id: String) -> Result<(), Error> {
        self.store.settle_delivery(Delivery { id, ..Delivery::default() }, NextTry::After(Duration::ZERO)).await
    }
}
