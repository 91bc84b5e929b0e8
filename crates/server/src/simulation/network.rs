//! What stands for sockets: a WebSocket in memory that ends in a real session, and HTTP calls to a real router.

use std::{
    collections::{BTreeMap, VecDeque},
    net::IpAddr,
    pin::Pin,
    sync::{Arc, Mutex},
    task::{Context, Poll, Waker},
};

use axum::{
    Router,
    extract::{Request, ws::Message},
    response::Response,
};
use futures_util::{Sink, Stream, future::BoxFuture};
use hyper::service::Service;
use hyper_util::service::TowerToHyperService;
use paintwar_game::Dice;
use paintwar_protocol::{ClientMessage, Format, ServerMessage};
use tokio::{runtime::Handle, task::JoinHandle};

use crate::{
    peers::{Peers, Undelivered},
    transport::{
        app::{App, Connection},
        session::Session,
    },
};

/// The frames that a socket takes before its reader has to read.
const SOCKET_FRAMES: usize = 8;

#[derive(Clone)]
pub struct Endpoint {
    pub runtime: Handle,
    pub app: Arc<App>,
    pub router: Router,
}

/// The nodes that are up, by URL.
#[derive(Clone, Default)]
pub struct Network(Arc<Mutex<BTreeMap<String, Endpoint>>>);

impl Network {
    pub fn set(&self, url: &str, endpoint: Option<Endpoint>) {
        let mut nodes = self.0.lock().unwrap();
        nodes.remove(url);
        nodes.extend(endpoint.map(|endpoint| (url.into(), endpoint)));
    }

    /// As a load balancer would choose.
    pub fn any_url(&self, dice: &mut Dice) -> Option<String> {
        let nodes = self.0.lock().unwrap();
        nodes.keys().nth(dice.below(nodes.len() as u32) as usize).cloned()
    }

    fn endpoint(&self, url: &str) -> Option<Endpoint> {
        let host = url.split('/').nth(2)?;
        self.0.lock().unwrap().get(&format!("ws://{host}")).cloned()
    }

    pub fn connect(&self, url: &str, from: IpAddr, format: Format) -> Option<Link> {
        let (Endpoint { runtime, app, .. }, wire) = (self.endpoint(url)?, Arc::<Mutex<Wire>>::default());
        let socket = ServerEnd(wire.clone());
        runtime.spawn(async move {
            let Some(pass) = app.admission.connections.admit(from) else { return };
            Session::new(app, socket, format, None).run(from, pass.refusal.clone()).await;
        });
        Some(Link { wire, format })
    }

    pub fn call(&self, mut request: Request, from: IpAddr) -> Option<JoinHandle<Response>> {
        let Endpoint { runtime, app, router } = self.endpoint(&request.uri().to_string())?;
        let pass = app.admission.connections.admit(from)?;
        request.extensions_mut().insert(Arc::new(Connection { pass, direct_write: None }));
        Some(runtime.spawn(async move { TowerToHyperService::new(router).call(request).await.unwrap() }))
    }
}

impl Peers for Network {
    fn send(&self, request: Request) -> BoxFuture<'_, Result<Response, Undelivered>> {
        let call = self.call(request, [127, 0, 0, 1].into());
        Box::pin(async {
            let answer = call.ok_or_else(|| Undelivered::NotSent("the node is down".into()))?;
            answer.await.map_err(|_| Undelivered::Unanswered("the node has died".into()))
        })
    }
}

#[derive(Default)]
struct Wire {
    up: VecDeque<Message>,
    down: VecDeque<Message>,
    is_broken: bool,
    server: Option<Waker>,
}

/// A client's end of a WebSocket.
pub struct Link {
    wire: Arc<Mutex<Wire>>,
    format: Format,
}

impl Link {
    fn change<T>(&self, change: impl FnOnce(&mut Wire) -> T) -> T {
        let mut wire = self.wire.lock().unwrap();
        wire.server.take().into_iter().for_each(Waker::wake);
        change(&mut wire)
    }

    pub fn send(&self, message: &ClientMessage) {
        self.change(|wire| wire.up.push_back(Message::Binary(message.encode(self.format))));
    }

    /// The next message, or the close code.
    pub fn read(&self) -> Option<Result<ServerMessage, u16>> {
        let wire = self.wire.lock().unwrap();
        if wire.down.is_empty() {
            return wire.is_broken.then_some(Err(1006));
        }
        drop(wire);
        match self.change(|wire| wire.down.pop_front())? {
            Message::Close(frame) => Some(Err(frame.map_or(1005, |frame| frame.code))),
            Message::Ping(bytes) => {
                self.change(|wire| wire.up.push_back(Message::Pong(bytes)));
                self.read()
            }
            frame => Some(Ok(self.format.decode(&frame.into_data()).unwrap())),
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.change(|wire| wire.is_broken = true);
    }
}

struct ServerEnd(Arc<Mutex<Wire>>);

impl Drop for ServerEnd {
    fn drop(&mut self) {
        self.0.lock().unwrap().is_broken = true;
    }
}

impl Stream for ServerEnd {
    type Item = Result<Message, axum::Error>;

    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let mut wire = self.0.lock().unwrap();
        wire.server = Some(cx.waker().clone());
        match wire.up.pop_front() {
            None if !wire.is_broken => Poll::Pending,
            frame => Poll::Ready(frame.map(Ok)),
        }
    }
}

impl Sink<Message> for ServerEnd {
    type Error = axum::Error;

    fn poll_ready(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<Result<(), Self::Error>> {
        Poll::Ready(Ok(()))
    }

    fn start_send(self: Pin<&mut Self>, frame: Message) -> Result<(), Self::Error> {
        self.0.lock().unwrap().down.push_back(frame);
        Ok(())
    }

    fn poll_flush(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Result<(), Self::Error>> {
        let mut wire = self.0.lock().unwrap();
        wire.server = Some(cx.waker().clone());
        match (wire.is_broken, wire.down.len() > SOCKET_FRAMES) {
            (true, _) => Poll::Ready(Err(axum::Error::new("the client has gone"))),
            (false, true) => Poll::Pending,
            (false, false) => Poll::Ready(Ok(())),
        }
    }

    fn poll_close(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Result<(), Self::Error>> {
        self.poll_flush(cx)
    }
}
