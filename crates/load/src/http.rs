//! The server's HTTP routes, which lie beside its WebSocket.

use std::{error::Error, time::Duration};

use http_body_util::{BodyExt, Limited};
use hyper::{Request, header::AUTHORIZATION};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::{
    client::legacy::{Client, connect::HttpConnector},
    rt::TokioExecutor,
};

const PATIENCE: Duration = Duration::from_secs(5);
const MAX_ANSWER_BYTES: usize = 1 << 20;

pub struct Http {
    client: Client<HttpsConnector<HttpConnector>, String>,
    root: String,
}

impl Http {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds in a fraction of the time")]
    pub fn new(socket_url: &str) -> Self {
        let mut roots = rustls::RootCertStore::empty();
        if socket_url.starts_with("wss") {
            roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        }
        let tls = rustls::ClientConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
        let tls = tls.with_safe_default_protocol_versions().expect("ring supports the default versions");
        let tls = tls.with_root_certificates(roots).with_no_client_auth();
        let connector = HttpsConnectorBuilder::new().with_tls_config(tls).https_or_http().enable_http1().build();
        let root = socket_url.trim_end_matches('/').trim_end_matches("/v1/ws").replacen("ws", "http", 1);
        Self { client: Client::builder(TokioExecutor::new()).build(connector), root }
    }

    pub async fn get(&self, path: &str, token: Option<&str>) -> Result<String, String> {
        let mut request = Request::get(self.root.clone() + path);
        if let Some(token) = token {
            request = request.header(AUTHORIZATION, format!("Bearer {token}"));
        }
        self.send(request.body(String::new())).await
    }

    pub async fn post(&self, path: &str, token: &str, body: String) -> Result<String, String> {
        let request = Request::post(self.root.clone() + path).header(AUTHORIZATION, format!("Bearer {token}"));
        self.send(request.body(body)).await
    }

    async fn send(&self, request: hyper::http::Result<Request<String>>) -> Result<String, String> {
        let exchange = async {
            let (head, body) = self.client.request(request?).await?.into_parts();
            let body = Limited::new(body, MAX_ANSWER_BYTES).collect().await?.to_bytes();
            let text = String::from_utf8_lossy(&body).into_owned();
            if head.status.is_success() { Ok(text) } else { Err(format!("{}: {text:.200}", head.status).into()) }
        };
        let answer: Result<_, Box<dyn Error + Send + Sync>> =
            tokio::time::timeout(PATIENCE, exchange).await.unwrap_or_else(|_| Err("it did not answer in time".into()));
        answer.map_err(|error| error.to_string())
    }
}
