//! The HTTP client that the server, the load generator and `paintwar health` share. It follows no redirect.

use std::{error::Error, time::Duration};

use http_body_util::{BodyExt, Limited};
use hyper::{Request, body::Body, header::AUTHORIZATION};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::{
    client::legacy::{self, connect::HttpConnector},
    rt::{TokioExecutor, TokioTimer},
};

const MAX_ANSWER_BYTES: usize = 1 << 20;

/// A pool of connections, with or without TLS, whose requests have bodies of type `B`.
pub type Client<B> = legacy::Client<HttpsConnector<HttpConnector>, B>;

/// How long a client waits.
#[derive(Clone, Copy)]
pub struct Timeouts {
    /// For a connection to open.
    pub connect: Duration,
    /// Before it closes an idle connection. It should do so before the other side can, under a request.
    pub idle: Duration,
}

impl Default for Timeouts {
    /// For a server that may be far away, and that closes an idle connection after as little as 5 s.
    fn default() -> Self {
        Self { connect: Duration::from_secs(5), idle: Duration::from_secs(2) }
    }
}

/// A client that trusts the system's roots, or those that `SSL_CERT_FILE` names. Reading them is slow.
#[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds in a fraction of the time")]
pub fn client<B: Body<Data: Send> + Send>(timeouts: Timeouts) -> Client<B> {
    let mut roots = rustls::RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    let tls = rustls::ClientConfig::builder().with_root_certificates(roots).with_no_client_auth();

    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    tcp.set_connect_timeout(Some(timeouts.connect));
    let connector =
        HttpsConnectorBuilder::new().with_tls_config(tls).https_or_http().enable_http1().wrap_connector(tcp);
    legacy::Client::builder(TokioExecutor::new())
        .pool_timer(TokioTimer::new())
        .pool_idle_timeout(timeouts.idle)
        .build(connector)
}

/// One server's routes, for a tool that sends and reads text. An error is in words.
pub struct Routes {
    client: Client<String>,
    root: String,
    patience: Duration,
}

impl Routes {
    /// `root` is such as `http://127.0.0.1:7878`, and `patience` is how long a whole exchange may take.
    pub fn new(root: String, patience: Duration) -> Self {
        Self { client: client(Timeouts::default()), root, patience }
    }

    /// The body of a successful `GET`.
    pub async fn get(&self, path: &str, token: Option<&str>) -> Result<String, String> {
        let mut request = Request::get(format!("{}{path}", self.root));
        if let Some(token) = token {
            request = request.header(AUTHORIZATION, format!("Bearer {token}"));
        }
        self.send(request.body(String::new())).await
    }

    /// The body of a successful `POST`.
    pub async fn post(&self, path: &str, token: &str, body: String) -> Result<String, String> {
        let request = Request::post(format!("{}{path}", self.root)).header(AUTHORIZATION, format!("Bearer {token}"));
        self.send(request.body(body)).await
    }

    async fn send(&self, request: hyper::http::Result<Request<String>>) -> Result<String, String> {
        let request = request.map_err(|error| error.to_string())?;
        match tokio::time::timeout(self.patience, self.exchange(request)).await {
            Ok(Ok(text)) => Ok(text),
            Ok(Err(error)) => Err(root_cause(&*error)),
            Err(_) => Err("it did not answer in time".into()),
        }
    }

    async fn exchange(&self, request: Request<String>) -> Result<String, Box<dyn Error + Send + Sync>> {
        let (head, body) = self.client.request(request).await?.into_parts();
        let body = Limited::new(body, MAX_ANSWER_BYTES).collect().await?.to_bytes();
        let text = String::from_utf8_lossy(&body).into_owned();
        if head.status.is_success() { Ok(text) } else { Err(format!("{}: {text:.200}", head.status).into()) }
    }
}

/// hyper's own message is only "client error (Connect)".
fn root_cause(mut error: &dyn Error) -> String {
    while let Some(cause) = error.source() {
        error = cause;
    }
    error.to_string()
}
