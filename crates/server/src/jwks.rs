//! Keeping the keys from `jwks_url` fresh. A token with an unknown key id causes an early fetch, at a bounded rate.

use std::{sync::Arc, time::Duration};

use axum::{
    body::{Body, to_bytes},
    extract::Request,
    http::{HeaderMap, header},
};
use paintwar_match::Key;
use paintwar_store::NoteKind;
use tokio::time::{Instant, sleep, timeout};
use tracing::{info, warn};

use crate::{admission::Keys, peers::Peers, transport::app::App};

/// Between fetches, unless `Cache-Control` allows longer.
const INTERVAL: Duration = Duration::from_secs(20);
/// A key that has been withdrawn is trusted for no longer than this.
const MAX_INTERVAL: Duration = Duration::from_secs(3600);
/// The least time between fetches, whatever clients send.
const EARLY_INTERVAL: Duration = Duration::from_secs(5);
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
    /// How long that answer may be kept.
    interval: Duration,
    is_failing: bool,
}

fn interval_for(headers: &HeaderMap) -> Duration {
    let text =
        |name| headers.get_all(name).iter().filter_map(|value| value.to_str().ok()).collect::<Vec<_>>().join(",");
    let control = text(header::CACHE_CONTROL).to_lowercase();
    let max_age = control.split(',').find_map(|rule| rule.trim().strip_prefix("max-age=")?.parse::<u64>().ok());
    let may_keep = !control.contains("no-cache") && !control.contains("no-store");
    let seconds = max_age.filter(|_| may_keep).unwrap_or(0).saturating_sub(text(header::AGE).parse().unwrap_or(0));
    Duration::from_secs(seconds).clamp(INTERVAL, MAX_INTERVAL)
}

impl Fetcher {
    /// Takes up the keys that the store kept, or else waits for a first fetch.
    pub async fn start(app: Arc<App>, backend: Arc<dyn Peers>, url: String) {
        let mut this = Self { app, backend, url, text: None, interval: INTERVAL, is_failing: false };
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
                this.wait().await;
                this.refresh().await;
            }
        });
    }

    async fn wait(&self) {
        if self.text.is_none() {
            return sleep(FIRST_INTERVAL).await;
        }
        sleep(EARLY_INTERVAL).await;
        let _ = timeout(self.interval - EARLY_INTERVAL, self.app.admission.new_keys.wanted.notified()).await;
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
        let began = Instant::now();
        let outcome =
            match timeout(TIMEOUT, self.fetch()).await.unwrap_or_else(|_| Err("it did not answer in time".into())) {
                Ok(text) if self.text.as_ref() == Some(&text) => Ok(false),
                fetched => fetched.and_then(|text| self.take(text)).map(|()| true),
            };
        if outcome.is_ok() {
            self.app.admission.new_keys.note_fetch(began);
        } else {
            self.interval = INTERVAL;
        }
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

    async fn fetch(&mut self) -> Result<String, String> {
        let request = Request::get(&self.url).header(header::USER_AGENT, "paintwar").body(Body::empty());
        let response = self.backend.send(request.map_err(|_| "it is not a URL")?).await;
        let response = response.map_err(|undelivered| undelivered.to_string())?;
        if !response.status().is_success() {
            return Err(format!("it answered {}", response.status()));
        }
        self.interval = interval_for(response.headers());
        let body =
            to_bytes(response.into_body(), MAX_BYTES).await.map_err(|_| "its answer is cut short or too long")?;
        Ok(String::from_utf8_lossy(&body).into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_kept_for_as_long_as_their_answer_allows_within_limits() {
        let cases = [
            ("public, Max-Age=600", 500),
            ("max-age=86400", 3600),
            ("max-age=1", 20),
            ("no-cache, max-age=600", 20),
            ("", 20),
        ];
        for (control, seconds) in cases {
            let headers = [(header::CACHE_CONTROL, control), (header::AGE, "100")]
                .map(|(name, text)| (name, text.parse().unwrap()));
            assert_eq!(interval_for(&HeaderMap::from_iter(headers)).as_secs(), seconds, "{control}");
        }
    }
}
