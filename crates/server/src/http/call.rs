//! A request to the API: who makes it, its body, and passing it on to another node.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use axum::{
    body::{Body, to_bytes},
    extract::{FromRequest, Request},
    http::{HeaderMap, Method, Uri, header},
    response::Response,
};
use bytes::Bytes;
use http_body_util::LengthLimitError;
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::{
    client::legacy::{Client, connect::HttpConnector},
    rt::{TokioExecutor, TokioTimer},
};
use paintwar_protocol::http::decode_request;
use tokio::time::timeout;

use super::App;
use crate::{
    lock,
    net::gate::Pass,
    refusal::{Code, Refusal},
    secrets::same,
};

/// Marks a request that one node has passed to another, which neither passes it on nor meters it again.
const FORWARDED: &str = "x-paintwar-forwarded";
/// Longer than a write may take, so that the owner's own answer comes first.
const FORWARD_TIMEOUT: Duration = Duration::from_secs(12);

/// In attempts: a hundred calls a second by default.
const ANONYMOUS_COST: f64 = 0.02;

#[derive(PartialEq, Eq)]
pub enum Caller {
    Admin,
    /// Some other token, which may be a host's.
    Bearer(String),
    Anonymous,
}

pub struct Call {
    pub method: Method,
    pub caller: Caller,
    pub is_forwarded: bool,
    uri: Uri,
    headers: HeaderMap,
    /// The body is read only once the caller may be entitled to send one.
    unread: std::sync::Mutex<Body>,
    body: Bytes,
    app: Arc<App>,
    /// A stop waits for this to be dropped.
    _open: tokio::sync::watch::Receiver<bool>,
}

impl FromRequest<Arc<App>> for Call {
    type Rejection = Refusal;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Self, Refusal> {
        let (parts, unread) = request.into_parts();
        let pass = parts.extensions.get::<Arc<Pass>>().ok_or_else(Refusal::stopping)?;
        pass.refusal.clone().map_or(Ok(()), Err)?;
        let credentials = parts.headers.get(header::AUTHORIZATION).map(|value| value.to_str().unwrap_or_default());
        let caller = match credentials.map(|text| text.split_once(' ').unwrap_or_default()) {
            None => Caller::Anonymous,
            Some((scheme, _)) if !scheme.eq_ignore_ascii_case("bearer") => return Err(Refusal::bad_token()),
            Some((_, token)) if same(token.trim(), &app.admin_token) => Caller::Admin,
            Some((_, token)) => Caller::Bearer(token.trim().into()),
        };
        let mark = parts.headers.get(FORWARDED).and_then(|mark| mark.to_str().ok());
        let is_forwarded = mark.is_some_and(|mark| same(mark, &app.forwarding_mark()));
        if caller == Caller::Anonymous && !is_forwarded {
            app.gate.attempt(app.gate.client_address(pass.peer, &parts.headers), ANONYMOUS_COST)?;
        }
        let (method, uri, headers, unread) = (parts.method, parts.uri, parts.headers, unread.into());
        Ok(Self {
            method,
            caller,
            is_forwarded,
            uri,
            headers,
            unread,
            body: Bytes::new(),
            app: app.clone(),
            _open: app.stopping.subscribe(),
        })
    }
}

impl Call {
    pub fn require_admin(&self) -> Result<(), Refusal> {
        if self.caller == Caller::Admin { Ok(()) } else { Err(Refusal::bad_token()) }
    }

    pub async fn read_body(&mut self) -> Result<(), Refusal> {
        let config = &self.app.hub.config;
        let (limit, seconds) = (config.max_body_bytes, config.silence_seconds);
        let body = std::mem::take(&mut *lock(&self.unread));
        self.body = timeout(Duration::from_secs(seconds.into()), to_bytes(body, limit as usize))
            .await
            .map_err(|_| Code::RequestTimeout.because(format!("the body did not come within {seconds} s")))?
            .map_err(|error| match error.into_inner() {
                error if error.is::<LengthLimitError>() => {
                    Code::TooLarge.because(format!("a body is at most {limit} bytes"))
                }
                error => Code::BadRequest.because(format!("the body cannot be read: {error}")),
            })?;
        Ok(())
    }

    pub fn parse<T: serde::de::DeserializeOwned>(&self) -> Result<T, Refusal> {
        decode_request(&self.body).map_err(|error| Code::BadRequest.because(error))
    }
}

/// The client for other nodes, made when it is first needed.
#[derive(Default)]
pub struct Forwarder(OnceLock<Client<HttpsConnector<HttpConnector>, Body>>);

impl App {
    /// Only the nodes of one cluster know it.
    fn forwarding_mark(&self) -> String {
        self.admin_key.derive("forwarded").text()
    }

    pub(super) async fn forward(&self, node_url: &str, call: &Call) -> Result<Response, Refusal> {
        if call.is_forwarded {
            return Err(Refusal::moving());
        }
        let client = self.forwarder.0.get_or_init(|| {
            let mut tcp = HttpConnector::new();
            tcp.enforce_http(false);
            tcp.set_nodelay(true);
            tcp.set_connect_timeout(Some(Duration::from_secs(1)));
            let tls = crate::net::tls::client_config();
            let connector =
                HttpsConnectorBuilder::new().with_tls_config(tls).https_or_http().enable_http1().wrap_connector(tcp);
            // An idle connection is dropped before the other node's header time-out can close it under a request.
            let idle = Duration::from_secs(self.hub.config.header_seconds.into()) / 2;
            Client::builder(TokioExecutor::new()).pool_timer(TokioTimer::new()).pool_idle_timeout(idle).build(connector)
        });
        let url = format!("{}{}", node_url.replacen("ws", "http", 1), call.uri.path());
        let mut request = Request::builder().method(&call.method).uri(url).header(FORWARDED, self.forwarding_mark());
        if let Some(credentials) = call.headers.get(header::AUTHORIZATION) {
            request = request.header(header::AUTHORIZATION, credentials);
        }
        let unanswered =
            || Code::NodeUnreachable.because("the match's node did not answer, and may or may not have acted");
        let request = request.body(Body::from(call.body.clone())).map_err(|_| unanswered())?;
        match timeout(FORWARD_TIMEOUT, client.request(request)).await {
            Ok(Ok(response)) => Ok(response.map(Body::new)),
            // It never got there, so it is safe to look for the match again.
            Ok(Err(error)) if error.is_connect() => Err(Refusal::moving()),
            _ => Err(unanswered()),
        }
    }
}
