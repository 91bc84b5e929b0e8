//! Keeping the keys from `jwks_url` fresh. Only the clock causes a fetch, so no client can.

use std::{sync::Arc, time::Duration};

use axum::{
    body::{Body, to_bytes},
    extract::Request,
    http::header,
};
use paintwar_match::Key;
use paintwar_store::NoteKind;
use tokio::time::{sleep, timeout};
use tracing::{info, warn};

use crate::{admission::Keys, peers::Peers, transport::app::App};

const INTERVAL: Duration = Duration::from_secs(20);
/// While there are no keys at all, nobody can join.
const FIRST_INTERVAL: Duration = Duration::from_secs(2);
const TIMEOUT: Duration = Duration::from_secs(8);
const MAX_BYTES: usize = 256 << 10;

pub struct Fetcher {
    app: Arc<App>,
    backend: Arc<dyn Peers>,
    url: String,
    /// The last good answer.
    text: Option<String>,
    is_failing: bool,
}

impl Fetcher {
    /// Takes up the keys that the store kept, or else waits for a first fetch.
    pub async fn start(app: Arc<App>, backend: Arc<dyn Peers>, url: String) {
        let mut this = Self { app, backend, url, text: None, is_failing: false };
        let notes = this.app.matchmaker.driver.services.store.notes(NoteKind::Keys, 0).await;
        let kept =
            notes.ok().flatten().into_iter().flat_map(|notes| notes.entries).find(|(name, _)| *name == this.note());
        let has_keys = kept.is_some_and(|(_, text)| this.take(text).is_ok());
        if !has_keys {
            let _ = timeout(FIRST_INTERVAL, this.refresh()).await;
        }
        tokio::spawn(async move {
            if has_keys {
                this.refresh().await;
            }
            loop {
                sleep(if this.text.is_some() { INTERVAL } else { FIRST_INTERVAL }).await;
                this.refresh().await;
            }
        });
    }

    /// Keys from one URL must never stand in for another's.
    fn note(&self) -> String {
        Key::of(&self.url).text()
    }

    fn take(&mut self, text: String) -> Result<(), String> {
        self.app.admission.set_keys(Keys::of_jwks(&text)?);
        self.text = Some(text);
        Ok(())
    }

    async fn refresh(&mut self) {
        let outcome =
            match timeout(TIMEOUT, self.fetch()).await.unwrap_or_else(|_| Err("it did not answer in time".into())) {
                Ok(text) if self.text.as_ref() == Some(&text) => Ok(false),
                fetched => fetched.and_then(|text| self.take(text)).map(|()| true),
            };
        let was_failing = std::mem::replace(&mut self.is_failing, outcome.is_err());
        match outcome {
            Ok(false) => {}
            Ok(true) => {
                info!("the keys from `jwks_url` are taken up");
                let store = &self.app.matchmaker.driver.services.store;
                let _ = store.set_note(NoteKind::Keys, &self.note(), self.text.as_deref()).await;
            }
            Err(cause) => {
                self.app.metrics.jwks_failures.inc();
                if !was_failing {
                    warn!(cause, "`jwks_url` gave no keys; any from before stay");
                }
            }
        }
    }

    async fn fetch(&self) -> Result<String, String> {
        let request = Request::get(&self.url).header(header::USER_AGENT, "paintwar").body(Body::empty());
        let response = self.backend.send(request.map_err(|_| "it is not a URL")?).await;
        let response = response.map_err(|_| "it cannot be reached, or its certificate is not trusted")?;
        if !response.status().is_success() {
            return Err(format!("it answered {}", response.status()));
        }
        let body =
            to_bytes(response.into_body(), MAX_BYTES).await.map_err(|_| "its answer is cut short or too long")?;
        Ok(String::from_utf8_lossy(&body).into())
    }
}
