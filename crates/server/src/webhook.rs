//! Posting every result to the game's backend, as Standard Webhooks describes.
//!
//! The store's list of results is the queue. One node at a time follows it, and keeps in the store how far all have
//! been taken, so a kill only makes some go twice.

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, SystemTime},
};

use axum::{body::Body, extract::Request, http::header};
use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use paintwar_match::stored::decode_result;
use paintwar_protocol::http::MatchInfo;
use paintwar_store::{DeliveryTurn, Error, Store};
use ring::hmac;
use tokio::{
    task::JoinSet,
    time::{sleep, timeout},
};
use tracing::{error, warn};

use crate::{Settings, clock::unix_seconds, metrics::Metrics, transport::peers::Peers};

const POLL: Duration = Duration::from_millis(250);
/// The most results that are held in memory and tried at once.
const MAX_PENDING: usize = 64;
const TIMEOUT: Duration = Duration::from_secs(15);
const FIRST_WAIT: Duration = Duration::from_secs(1);
const LONGEST_WAIT: Duration = Duration::from_secs(60);

pub struct Webhook {
    url: String,
    key: hmac::Key,
    settings: Arc<Settings>,
    store: Arc<dyn Store>,
    backend: Arc<dyn Peers>,
    metrics: Arc<Metrics>,
}

#[derive(Default)]
struct Turn {
    /// The cursor of the last result that has been read.
    read_to: String,
    count: u64,
    /// By number, each result that has yet to be taken, as the cursor before it.
    pending: BTreeMap<u64, String>,
    posts: JoinSet<u64>,
    stored: String,
}

impl Turn {
    fn delivered(&mut self) -> Option<String> {
        while let Some(done) = self.posts.try_join_next() {
            done.into_iter().for_each(|number| drop(self.pending.remove(&number)));
        }
        Some(self.pending.values().next().unwrap_or(&self.read_to)).filter(|cursor| **cursor != self.stored).cloned()
    }
}

impl Webhook {
    /// Does nothing unless the settings have a webhook. The first time, it begins after the results that are there.
    pub async fn start(
        settings: Arc<Settings>,
        store: Arc<dyn Store>,
        backend: Arc<dyn Peers>,
        metrics: Arc<Metrics>,
    ) -> Result<(), Error> {
        let Some((url, key)) = settings.results_webhook_url.clone().zip(settings.webhook_key()) else { return Ok(()) };
        let this = Self { url: url.0, key: hmac::Key::new(hmac::HMAC_SHA256, &key), settings, store, backend, metrics };
        let mut first = this.request(None);
        first.skips_history = true;
        this.store.take_delivery_turn(first).await?;
        tokio::spawn(Arc::new(this).run());
        Ok(())
    }

    fn request(&self, delivered: Option<String>) -> DeliveryTurn {
        let mut request = DeliveryTurn::new(Duration::from_secs(self.settings.lease_seconds.into()));
        request.delivered = delivered;
        request
    }

    async fn run(self: Arc<Self>) {
        let mut turn: Option<Turn> = None;
        loop {
            match self.store.take_delivery_turn(self.request(turn.as_mut().and_then(Turn::delivered))).await {
                Ok(Some(stored)) => {
                    let turn = turn.get_or_insert_with(|| Turn { read_to: stored.clone(), ..Turn::default() });
                    turn.stored = stored;
                    self.post_more(turn).await;
                }
                Ok(None) => turn = None,
                Err(_) => {}
            }
            self.metrics.webhook_pending.set(turn.as_ref().map_or(0, |turn| turn.pending.len() as i64));
            sleep(POLL).await;
        }
    }

    async fn post_more(self: &Arc<Self>, turn: &mut Turn) {
        if turn.pending.len() == MAX_PENDING {
            return;
        }
        for (cursor, text) in
            self.store.results(&turn.read_to, MAX_PENDING - turn.pending.len()).await.unwrap_or_default()
        {
            let (before, this, number) = (std::mem::replace(&mut turn.read_to, cursor), self.clone(), turn.count);
            let Ok(result) = decode_result(&text) else {
                self.metrics.damaged_entries.inc();
                continue;
            };
            turn.count += 1;
            turn.pending.insert(number, before);
            turn.posts.spawn(async move {
                this.deliver(result).await;
                number
            });
        }
    }

    /// Tries for as long as the store keeps the result.
    async fn deliver(&self, result: MatchInfo) {
        let (id, finished_at) = (result.summary.id.clone(), result.finished_at.unwrap_or_default());
        let time = humantime::format_rfc3339(SystemTime::UNIX_EPOCH + Duration::from_secs(finished_at.min(1 << 37)));
        let event = serde_json::json!({"type": "match.finished", "timestamp": time.to_string(), "data": result});
        let (body, mut wait) = (Bytes::from(event.to_string()), FIRST_WAIT);
        drop((result, event));
        while let Err(cause) = self.post(&id, &body).await {
            self.metrics.webhook_failures.inc();
            if unix_seconds() > finished_at + u64::from(self.settings.result_retention_hours) * 3600 {
                return error!(id, cause, "the webhook has not taken a result, which has now expired");
            }
            if wait == FIRST_WAIT {
                warn!(id, cause, "the webhook has not taken a result; it will be sent again");
            }
            sleep(wait).await;
            wait = (2 * wait).min(LONGEST_WAIT);
        }
        self.metrics.webhook_deliveries.inc();
    }

    async fn post(&self, id: &str, body: &Bytes) -> Result<(), String> {
        let now = unix_seconds();
        let signature = hmac::sign(&self.key, &[format!("{id}.{now}.").as_bytes(), body].concat());
        let request = Request::post(&self.url)
            .header(header::CONTENT_TYPE, "application/json")
            .header(header::USER_AGENT, "paintwar")
            .header("webhook-id", id)
            .header("webhook-timestamp", now)
            .header("webhook-signature", format!("v1,{}", BASE64_STANDARD.encode(signature)))
            .body(Body::from(body.clone()));
        let answer = timeout(TIMEOUT, self.backend.send(request.map_err(|_| "it is not a URL")?)).await;
        let status = answer.map_err(|_| "it did not answer in time")?.map_err(|_| "it cannot be reached")?.status();
        if status.is_success() { Ok(()) } else { Err(format!("it answered {status}")) }
    }
}
