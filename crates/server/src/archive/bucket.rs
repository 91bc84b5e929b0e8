//! An S3-compatible bucket. Each request's URL is signed, so no error may repeat it.

use std::{sync::Arc, time::Duration};

use axum::{body::Body, extract::Request, http::Method};
use bytes::Bytes;
use rusty_s3::{Credentials, S3Action, actions::ListObjectsV2};
use tokio::time::timeout;

use crate::{Settings, bucket_url::read_url, peers::Peers};

const SIGNATURE_LIFE: Duration = Duration::from_secs(900);
/// How long the bucket may take to begin its answer, and how much longer for each byte that it is sent: 1 MB a second.
const PATIENCE: Duration = Duration::from_secs(10);
const TIME_A_BYTE: Duration = Duration::from_micros(1);
const BODY_PATIENCE: Duration = Duration::from_secs(120);

/// Why the bucket did not do what was asked.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// No whole answer came, and the text says why.
    #[error("the bucket failed: {0}")]
    Unreachable(String),
    /// With S3's own code, such as `NoSuchBucket`.
    #[error("the bucket answered {0} {1}")]
    Refused(u16, String),
    #[error("the bucket's answer is not what was stored, or not S3's")]
    Garbled,
}

pub struct Bucket {
    address: rusty_s3::Bucket,
    /// Empty, or with a slash at its end.
    folder: String,
    credentials: Credentials,
    web: Arc<dyn Peers>,
}

impl Bucket {
    pub fn new(settings: &Settings, web: Arc<dyn Peers>) -> Option<Self> {
        let (address, folder) = read_url(&settings.archive_url.as_ref()?.0, &settings.archive_region)?;
        let credentials =
            Credentials::new(&settings.archive_access_key.as_ref()?.0, &settings.archive_secret_key.as_ref()?.0);
        Some(Self { address, folder, credentials, web })
    }

    async fn send(&self, method: Method, url: &str, body: Bytes) -> Result<Bytes, Failure> {
        let patience = PATIENCE + TIME_A_BYTE.saturating_mul(body.len() as u32);
        let request = Request::builder().method(method).uri(url).body(Body::from(body));
        let request = request.map_err(|_| Failure::Unreachable("its address is not a URL".into()))?;
        let answer = timeout(patience, self.web.send(request))
            .await
            .map_err(|_| Failure::Unreachable("it did not answer in time".into()))?
            .map_err(|undelivered| Failure::Unreachable(undelivered.to_string()))?;
        let status = answer.status();
        let Ok(Ok(body)) = timeout(BODY_PATIENCE, axum::body::to_bytes(answer.into_body(), usize::MAX)).await else {
            return Err(Failure::Unreachable("its answer was cut short".into()));
        };
        if status.is_success() {
            return Ok(body);
        }
        let text = String::from_utf8_lossy(&body);
        let code = text.split_once("<Code>").map_or("", |(_, rest)| rest);
        Err(Failure::Refused(status.as_u16(), code.chars().take_while(char::is_ascii_alphanumeric).take(64).collect()))
    }

    pub async fn get(&self, name: &str) -> Result<Option<Bytes>, Failure> {
        let key = format!("{}{name}", self.folder);
        let url = self.address.get_object(Some(&self.credentials), &key).sign(SIGNATURE_LIFE);
        match self.send(Method::GET, url.as_str(), Bytes::new()).await {
            Err(Failure::Refused(_, code)) if code == "NoSuchKey" => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    /// It reads the object back, since the caller is about to delete the only other copy.
    pub async fn put(&self, name: &str, bytes: Bytes) -> Result<(), Failure> {
        let key = format!("{}{name}", self.folder);
        let url = self.address.put_object(Some(&self.credentials), &key).sign(SIGNATURE_LIFE);
        self.send(Method::PUT, url.as_str(), bytes.clone()).await?;
        if self.get(name).await? == Some(bytes) { Ok(()) } else { Err(Failure::Garbled) }
    }

    pub async fn delete(&self, name: &str) -> Result<(), Failure> {
        let key = format!("{}{name}", self.folder);
        let url = self.address.delete_object(Some(&self.credentials), &key).sign(SIGNATURE_LIFE);
        match self.send(Method::DELETE, url.as_str(), Bytes::new()).await {
            Err(Failure::Refused(_, code)) if code == "NoSuchKey" => Ok(()),
            outcome => outcome.map(drop),
        }
    }

    /// The first names that begin with `prefix`, in the order of their text.
    pub async fn first_names(&self, prefix: &str, limit: usize) -> Result<Vec<String>, Failure> {
        let mut action = self.address.list_objects_v2(Some(&self.credentials));
        action.with_prefix(format!("{}{prefix}", self.folder));
        action.with_max_keys(limit);
        let body = self.send(Method::GET, action.sign(SIGNATURE_LIFE).as_str(), Bytes::new()).await?;
        let page = ListObjectsV2::parse_response(&String::from_utf8_lossy(&body)).map_err(|_| Failure::Garbled)?;
        Ok(page.contents.iter().filter_map(|object| object.key.strip_prefix(&self.folder).map(Into::into)).collect())
    }
}
