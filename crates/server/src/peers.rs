//! Calls to other servers: the nodes of a cluster, and the game's backend. No redirect is followed.

use std::{sync::OnceLock, time::Duration};

use axum::{body::Body, extract::Request, response::Response};
use futures_util::future::BoxFuture;
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::{
    client::legacy::{Client, connect::HttpConnector},
    rt::{TokioExecutor, TokioTimer},
};

use super::tls;
use crate::Settings;

pub enum Undelivered {
    /// It never got there.
    NotSent,
    /// It may have been acted on.
    Unanswered,
}

pub trait Peers: Send + Sync {
    fn send(&self, request: Request) -> BoxFuture<'_, Result<Response, Undelivered>>;
}

pub struct HttpPeers {
    /// Made when it is first needed, since reading the system's roots is slow.
    client: OnceLock<Client<HttpsConnector<HttpConnector>, Body>>,
    idle_timeout: Duration,
    connect_timeout: Duration,
}

impl HttpPeers {
    pub fn new(settings: &Settings) -> Self {
        // An idle connection is dropped before the other node can close it under a request.
        let seconds = settings.header_seconds.min(settings.keep_alive_seconds);
        let idle_timeout = Duration::from_secs(seconds.into()) / 2;
        Self { client: OnceLock::new(), idle_timeout, connect_timeout: Duration::from_secs(1) }
    }

    /// For servers that may be far away, and close an idle connection after as little as 5 s.
    pub fn for_backend() -> Self {
        Self { client: OnceLock::new(), idle_timeout: Duration::from_secs(2), connect_timeout: Duration::from_secs(5) }
    }
}

impl Peers for HttpPeers {
    fn send(&self, request: Request) -> BoxFuture<'_, Result<Response, Undelivered>> {
        let client = self.client.get_or_init(|| {
            let mut tcp = HttpConnector::new();
            tcp.enforce_http(false);
            tcp.set_nodelay(true);
            tcp.set_connect_timeout(Some(self.connect_timeout));
            let https =
                HttpsConnectorBuilder::new().with_tls_config(tls::client_config()).https_or_http().enable_http1();
            let mut builder = Client::builder(TokioExecutor::new());
            builder.pool_timer(TokioTimer::new()).pool_idle_timeout(self.idle_timeout).build(https.wrap_connector(tcp))
        });
        Box::pin(async {
            match client.request(request).await {
                Ok(response) => Ok(response.map(Body::new)),
                Err(error) if error.is_connect() => Err(Undelivered::NotSent),
                Err(_) => Err(Undelivered::Unanswered),
            }
        })
    }
}
