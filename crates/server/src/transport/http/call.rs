//! A request: who makes it and pays for it, its body, and passing it on to another node.

use std::{
    marker::PhantomData,
    net::IpAddr,
    sync::{Arc, Mutex},
    time::Duration,
};

use aide::{OperationInput, generate::GenContext, openapi::Operation};
use axum::{
    Json,
    body::{Body, to_bytes},
    extract::{FromRequest, FromRequestParts, Request},
    http::{HeaderValue, Method, Uri, header, request::Parts},
};
use bytes::Bytes;
use http_body_util::LengthLimitError;
use paintwar_match::{Code, Refusal, same};
use paintwar_protocol::http::{AdminAction, decode_request};
use tokio::time::timeout;

use super::{
    answers::{Refused, Reply},
    billing::{Debtor, send_bill_to},
};
use crate::{
    admission::{Account, Caller, Cost},
    lock,
    peers::Undelivered,
    replays::Asker,
    transport::app::{App, Connection},
};

/// Marks a request that one node has passed to another, which neither passes it on nor meters it again.
const FORWARDED: &str = "x-paintwar-forwarded";
/// With that mark, the address of the client.
const FORWARDED_FOR: &str = "x-paintwar-client";
/// Longer than a write may take, so that the owner's own answer comes first.
const FORWARD_TIMEOUT: Duration = Duration::from_secs(12);

fn client_of(parts: &Parts, app: &App) -> Result<(Arc<Connection>, IpAddr), Refusal> {
    let connection = parts.extensions.get::<Arc<Connection>>().ok_or_else(Refusal::stopping)?;
    Ok((connection.clone(), app.admission.client_address(connection.pass.peer, &parts.headers)))
}

/// A request to a route that is open to all.
pub struct OpenCall {
    pub connection: Arc<Connection>,
    pub address: IpAddr,
}

impl FromRequestParts<Arc<App>> for OpenCall {
    type Rejection = Refused;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Refused> {
        let (connection, address) = client_of(parts, app)?;
        let account = app.admission.account(address);
        account.pay_for_open_route()?;
        send_bill_to(Debtor::OfOpenRoute(account), parts);
        Ok(Self { connection, address })
    }
}

impl OperationInput for OpenCall {}

/// A request to the API, whose body is a `B`.
pub struct Call<B = ()> {
    pub app: Arc<App>,
    pub method: Method,
    pub caller: Caller,
    pub account: Account,
    pub is_forwarded: bool,
    /// The client's, even if another node has passed the request on.
    address: IpAddr,
    uri: Uri,
    credentials: Option<HeaderValue>,
    /// The body is read only once the caller may be entitled to send one.
    unread: Mutex<Body>,
    body: Bytes,
    /// A stop waits for this to be dropped.
    _open: tokio::sync::watch::Receiver<bool>,
    _body: PhantomData<fn() -> B>,
}

impl<B> FromRequest<Arc<App>> for Call<B> {
    type Rejection = Refused;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Self, Refused> {
        let (mut parts, unread) = request.into_parts();
        let (connection, address) = client_of(&parts, app)?;
        let mark = parts.headers.get(FORWARDED).and_then(|mark| mark.to_str().ok());
        let is_forwarded = mark.is_some_and(|mark| same(mark, &forwarding_mark(app)));
        // A node speaks for many clients, so the limit on one address's connections is not for it.
        if let Some(refusal) = &connection.pass.refusal
            && !(is_forwarded && refusal.code == Code::TooManyFromAddress)
        {
            return Err(refusal.clone().into());
        }
        let account = if is_forwarded { app.admission.free_account() } else { app.admission.account(address) };
        let credentials = parts.headers.remove(header::AUTHORIZATION);
        let credential_bytes = credentials.as_ref().map(HeaderValue::as_bytes);
        if !app.admission.is_trusted(credential_bytes) {
            account.pay(Cost::CALL)?;
            send_bill_to(Debtor::OfCall(account.clone()), &parts);
        }
        let client = parts.headers.get(FORWARDED_FOR).and_then(|text| text.to_str().ok()?.parse().ok());
        let log = |refusal: &Refusal| app.admission.log_refused_login(refusal, address, None, None);
        Ok(Self {
            app: app.clone(),
            address: if is_forwarded { client.unwrap_or(address) } else { address },
            method: parts.method,
            caller: app.admission.caller(credential_bytes, address).inspect_err(log)?,
            account,
            is_forwarded,
            uri: parts.uri,
            credentials,
            unread: unread.into(),
            body: Bytes::new(),
            _open: app.stopping.subscribe(),
            _body: PhantomData,
        })
    }
}

impl<B: OperationInput> OperationInput for Call<B> {
    fn operation_input(context: &mut GenContext, operation: &mut Operation) {
        B::operation_input(context, operation);
    }
}

/// Only the nodes of one cluster know it.
fn forwarding_mark(app: &App) -> String {
    app.admin_key.derive("forwarded").text()
}

impl<B> Call<B> {
    pub fn require_admin(&self) -> Result<(), Refusal> {
        if self.caller == Caller::Admin {
            return Ok(());
        }
        if self.credentials.is_some() {
            self.app.admission.log_refused_login(&Refusal::bad_token(), self.address, self.subject(), None);
        }
        Err(Refusal::bad_token())
    }

    /// The `sub` of the caller's JWT.
    pub fn subject(&self) -> Option<&str> {
        if let Caller::Reader { subject, .. } = &self.caller { subject.as_deref() } else { None }
    }

    /// Adds to the record of what the admin has done, if the caller is the admin.
    pub fn record(&self, action: &str, match_id: Option<&str>, subject: Option<&str>, detail: &str) {
        if self.caller == Caller::Admin {
            self.app.admin_record.add(AdminAction {
                action: action.into(),
                from: self.address.to_string(),
                match_id: match_id.map(Into::into),
                subject: subject.map(Into::into),
                detail: detail.into(),
                ..AdminAction::default()
            });
        }
    }

    /// Why a read is refused. On a server with logins, the likely cause is worth naming.
    pub fn unauthorized(&self) -> Refusal {
        if self.caller == Caller::Stranger {
            Code::Unauthorized.because("this server has logins: send a player's JWT or another token as the bearer")
        } else {
            Refusal::bad_token()
        }
    }

    pub fn asker(&self) -> Asker {
        match self.caller {
            Caller::Admin => Asker::Admin,
            Caller::Host(_) => Asker::Host,
            Caller::Seat { .. } | Caller::Reader { .. } | Caller::Stranger => Asker::Public,
        }
    }

    pub async fn read_body(&mut self) -> Result<(), Refusal> {
        let (limit, seconds) = (self.app.settings.max_body_bytes, self.app.settings.silence_seconds);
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

    pub async fn forward<T, const STATUS: u16>(&self, node_url: &str) -> Result<Reply<T, STATUS>, Refusal> {
        if self.is_forwarded {
            return Err(Refusal::moving());
        }
        let path = self.uri.path_and_query().map_or("/", |path| path.as_str());
        let url = format!("{}{path}", node_url.replacen("ws", "http", 1));
        let mut request =
            Request::builder().method(&self.method).uri(url).header(FORWARDED, forwarding_mark(&self.app));
        request = request.header(FORWARDED_FOR, self.address.to_string());
        if let Some(credentials) = &self.credentials {
            request = request.header(header::AUTHORIZATION, credentials);
        }
        let unanswered =
            || Code::NodeUnreachable.because("the match's node did not answer, and may or may not have acted");
        let request = request.body(Body::from(self.body.clone())).map_err(|_| unanswered())?;
        match timeout(FORWARD_TIMEOUT, self.app.peers.send(request)).await {
            Ok(Ok(response)) => Ok(Reply::of(response)),
            // It is safe to look for the match again.
            Ok(Err(Undelivered::NotSent(_))) => Err(Refusal::moving()),
            Ok(Err(Undelivered::Unanswered(_))) | Err(_) => Err(unanswered()),
        }
    }
}

impl<T: serde::de::DeserializeOwned> Call<Json<T>> {
    pub fn parse(&self) -> Result<T, Refusal> {
        decode_request(&self.body).map_err(|error| Code::BadRequest.because(error))
    }
}
