//! Calls to other servers: the nodes of a cluster, and the game's backend. No redirect is followed.

use std::{
    error::Error,
    fmt::{Display, Formatter},
    sync::OnceLock,
    time::Duration,
};

use crate::Settings;
use axum::{body::Body, extract::Request, response::Response};
use futures_util::future::BoxFuture;
use paintwar_http::{Client, Timeouts};

/// Why a call got no answer. The text is the root cause, such as a refused connection.
pub enum Undelivered {
    /// It never got there.
    NotSent(String),
    /// It may have been acted on.
    Unanswered(String),
}

impl Display for Undelivered {
    fn fmt(&self, formatter: &mut Formatter) -> std::fmt::Result {
        match self {
            Self::NotSent(cause) => write!(formatter, "it cannot be reached: {cause}"),
            Self::Unanswered(cause) => write!(formatter, "it gave no answer: {cause}"),
        }
    }
}

/// The outer errors only name the layer that failed.
fn root_cause(mut error: &dyn Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}

pub trait Peers: Send + Sync {
    fn send(&self, request: Request) -> BoxFuture<'_, Result<Response, Undelivered>>;
}

pub struct HttpPeers {
    /// Made when it is first needed, since reading the system's roots is slow.
    client: OnceLock<Client<Body>>,
    timeouts: Timeouts,
}

impl HttpPeers {
    pub fn new(settings: &Settings) -> Self {
        // An idle connection is dropped before the other node can close it under a request.
        let seconds = settings.header_seconds.min(settings.keep_alive_seconds);
        let idle = Duration::from_secs(seconds.into()) / 2;
        Self { client: OnceLock::new(), timeouts: Timeouts { connect: Duration::from_secs(1), idle } }
    }

    pub fn for_backend() -> Self {
        Self { client: OnceLock::new(), timeouts: Timeouts::default() }
    }
}

impl Peers for HttpPeers {
    fn send(&self, request: Request) -> BoxFuture<'_, Result<Response, Undelivered>> {
        let client = self.client.get_or_init(|| paintwar_http::client(self.timeouts));
        Box::pin(async {
            match client.request(request).await {
                Ok(response) => Ok(response.map(Body::new)),
                Err(error) if error.is_connect() => Err(Undelivered::NotSent(root_cause(&error))),
                Err(error) => Err(Undelivered::Unanswered(root_cause(&error))),
            }
        })
    }
}
