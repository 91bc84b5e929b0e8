//! One signed post to the backend, and what its answer means.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use axum::{
    body::Body,
    extract::Request,
    http::{HeaderValue, StatusCode, header},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use paintwar_protocol::http::MatchInfo;
use ring::hmac;
use tokio::time::timeout;

use crate::{Settings, clock::unix_seconds, peers::Peers};

const TIMEOUT: Duration = Duration::from_secs(15);
/// The last second that RFC 3339 can write, which is in the year 9999.
const LAST_SECOND: u64 = 253_402_300_799;

pub struct Endpoint {
    url: String,
    /// There are several while a secret is being rotated, and each signs every post.
    keys: Vec<hmac::Key>,
    backend: Arc<dyn Peers>,
}

/// Why a result was not taken.
pub struct Failure {
    pub cause: String,
    pub status: Option<StatusCode>,
    pub retry_after: Option<Duration>,
}

impl Failure {
    pub fn because(cause: &str) -> Self {
        Self { cause: cause.into(), status: None, retry_after: None }
    }

    /// Whether the backend wants no more posts at all.
    pub fn is_gone(&self) -> bool {
        self.status == Some(StatusCode::GONE)
    }

    /// Whether the backend as a whole is overloaded, so that other results should wait too.
    pub fn is_overload(&self) -> bool {
        match self.status {
            Some(StatusCode::TOO_MANY_REQUESTS | StatusCode::BAD_GATEWAY | StatusCode::GATEWAY_TIMEOUT) => true,
            Some(StatusCode::SERVICE_UNAVAILABLE) => self.retry_after.is_some(),
            Some(_) | None => false,
        }
    }
}

impl Endpoint {
    pub fn new(settings: &Settings, backend: Arc<dyn Peers>) -> Option<Self> {
        let url = settings.results_webhook_url.clone()?.0;
        let keys = settings.webhook_keys()?.iter().map(|key| hmac::Key::new(hmac::HMAC_SHA256, key)).collect();
        Some(Self { url, keys, backend })
    }

    pub async fn post(&self, result: MatchInfo) -> Result<(), Failure> {
        let finished_at = Duration::from_secs(result.finished_at.unwrap_or_default().min(LAST_SECOND));
        let timestamp = humantime::format_rfc3339(SystemTime::UNIX_EPOCH + finished_at).to_string();
        let id = result.summary.id.clone();
        let body = serde_json::json!({"type": "match.finished", "timestamp": timestamp, "data": result}).to_string();
        let now = unix_seconds();
        let signed = format!("{id}.{now}.{body}");
        let sign = |key| format!("v1,{}", BASE64_STANDARD.encode(hmac::sign(key, signed.as_bytes())));
        let signatures: Vec<String> = self.keys.iter().map(sign).collect();
        let request = Request::post(&self.url)
            .header(header::CONTENT_TYPE, "application/json")
            .header(header::USER_AGENT, "paintwar")
            .header("webhook-id", id)
            .header("webhook-timestamp", now)
            .header("webhook-signature", signatures.join(" "))
            .body(Body::from(body))
            .map_err(|_| Failure::because("it is not a URL"))?;
        let answer = timeout(TIMEOUT, self.backend.send(request))
            .await
            .map_err(|_| Failure::because("it did not answer in time"))?
            .map_err(|undelivered| Failure::because(&undelivered.to_string()))?;
        if answer.status().is_success() {
            return Ok(());
        }
        Err(Failure {
            cause: format!("it answered {}", answer.status()),
            status: Some(answer.status()),
            retry_after: answer.headers().get(header::RETRY_AFTER).and_then(read_retry_after),
        })
    }
}

/// The header has a number of seconds, or a date.
fn read_retry_after(value: &HeaderValue) -> Option<Duration> {
    let text = value.to_str().ok()?.trim();
    match text.parse() {
        Ok(seconds) => Some(Duration::from_secs(seconds)),
        Err(_) => httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).ok(),
    }
}

#[test]
fn retry_after_is_seconds_or_a_date() {
    let read = |text: &str| read_retry_after(&text.parse().unwrap()).map(|wait| wait.as_secs());
    let in_an_hour = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(3600));
    assert_eq!((read(" 120"), read("soon"), read("Sun, 06 Nov 1994 08:49:37 GMT")), (Some(120), None, None));
    assert!((3500..=3600).contains(&read(&in_an_hour).unwrap()));
}
