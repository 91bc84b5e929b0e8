//! One WebSocket, from its first message to its close.

mod party;
mod queue;

use std::{
    future::poll_fn,
    net::IpAddr,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use axum::extract::ws::{CloseFrame, Message};
use bytes::Bytes;
use futures_util::{Sink, SinkExt, Stream, StreamExt};
use paintwar_match::{Closing, Code, ConnectionId, Delivery, Event, Frames, Refusal, Role};
use paintwar_protocol::{ClientMessage, Format, ServerMessage, close};
use tokio::time::{Instant, Sleep, sleep, timeout};

use super::app::App;
use crate::{
    admission::{MessageAllowance, Presence},
    driver::Handle,
    matchmaker::Placement,
    outbox::{DirectWrite, Next, Outbox},
};

/// How long a close may take. Waiting for the client's own close keeps a reset from overtaking what was just sent.
const CLOSE_PATIENCE: Duration = Duration::from_secs(2);
/// Godot drops what it has not yet read once a close arrives, so after `end` or `redirect` a client may close first.
const TIME_TO_READ: Duration = Duration::from_secs(1);
/// Heartbeats are at most this far apart, which is well inside the 60 s after which proxies drop a quiet socket.
const MAX_HEARTBEAT: Duration = Duration::from_secs(10);

/// A WebSocket, or what stands for one in a simulation.
pub trait Socket: Stream<Item = Result<Message, axum::Error>> + Sink<Message, Error = axum::Error> + Unpin {}

impl<S: Stream<Item = Result<Message, axum::Error>> + Sink<Message, Error = axum::Error> + Unpin> Socket for S {}

pub struct Session<S> {
    app: Arc<App>,
    socket: S,
    id: ConnectionId,
    outbox: Arc<Outbox>,
    allowance: MessageAllowance,
    heartbeat: Pin<Box<Sleep>>,
    heard_at: Instant,
    owes_ping: bool,
    /// When the ping that has yet to be answered was sent.
    pinged_at: Option<Instant>,
    has_left: bool,
    presence: Option<Presence>,
    /// Whether a frame has been given to the socket and is not yet written, and since when it has been stuck.
    is_flushing: bool,
    stuck_since: Option<Instant>,
}

/// How a session ends. `None` is a connection that has gone by itself.
type Parting = Option<Closing>;

fn refused(code: Code, message: impl ToString) -> Parting {
    Some(Closing::Refused(code.because(message)))
}

impl<S: Socket> Session<S> {
    pub fn new(app: Arc<App>, socket: S, format: Format, direct: Option<DirectWrite>) -> Self {
        Self {
            id: app.next_connection(),
            outbox: Outbox::new(format, app.settings.max_queue_bytes, direct),
            allowance: MessageAllowance::new(&app.settings, app.clock),
            heartbeat: Box::pin(sleep(heartbeat_interval(&app))),
            heard_at: Instant::now(),
            owes_ping: false,
            pinged_at: None,
            has_left: false,
            presence: None,
            is_flushing: false,
            stuck_since: None,
            app,
            socket,
        }
    }

    /// The futures for the start and the end are boxed, so that a connection does not carry them all its life.
    pub async fn run(&mut self, address: IpAddr, refusal: Option<Refusal>) {
        let _open = self.app.stopping.subscribe();
        self.outbox.link.address.get_or_init(|| address);
        let parting = match Box::pin(self.enter(address, refusal)).await {
            Ok(handle) => {
                let parting = self.relay(&handle).await;
                // Nothing may be written directly once the close has been sent.
                self.outbox.close(Closing::Done);
                if matches!(&parting, Some(Closing::Refused(Refusal { code: Code::Banned, .. }))) {
                    handle.tell(Event::Expelled(self.id)).await;
                }
                handle.tell(Event::Closed(self.id)).await;
                parting
            }
            Err(parting) => parting,
        };
        // On a slow link the kernel may hold the last ticks and the result for much longer.
        let silence = Duration::from_secs(self.app.settings.silence_seconds.into());
        let patience =
            if matches!(parting, Some(Closing::Done)) { silence.max(CLOSE_PATIENCE) } else { CLOSE_PATIENCE };
        let _ = Box::pin(timeout(patience, self.part(parting))).await;
    }

    async fn enter(&mut self, address: IpAddr, refusal: Option<Refusal>) -> Result<Handle, Parting> {
        let app = self.app.clone();
        let (mut stopping, seconds) = (app.stopping.subscribe(), app.settings.first_message_seconds);
        // Even a client that is to be refused is heard first, since some cannot read until they have sent.
        let first = tokio::select! {
            biased;
            first = poll_fn(|cx| self.poll_message(cx)) => first?,
            () = sleep(Duration::from_secs(seconds.into())) => {
                return Err(refused(Code::RequestTimeout, format!("no first message came within {seconds} s")));
            }
            _ = stopping.wait_for(|is_stopping| *is_stopping) => return Err(Some(Closing::Refused(Refusal::stopping()))),
        };
        let entering = async {
            refusal.map_or(Ok(()), Err)?;
            let (visit, presence) = app.admission.visit(first, address, self.id, self.outbox.clone())?;
            self.presence = presence;
            if visit.attach.role == Role::Host {
                self.allowance = MessageAllowance::for_host(&app.settings, app.clock);
            }
            // A player's round trip is wanted before its first heartbeat.
            self.owes_ping = matches!(visit.attach.role, Role::Newcomer(_) | Role::Player(_));
            let log = |refusal: &Refusal| {
                app.admission.log_refused_login(refusal, address, visit.subject(), visit.destination.match_id())
            };
            app.matchmaker.place(&visit).await.inspect_err(log)
        };
        let placed = entering.await.inspect_err(|refusal| app.admission.note_refusal(address, refusal));
        let mut placement = placed.map_err(|refusal| Some(Closing::Refused(refusal)))?;
        if let Placement::Waiting(member) = placement {
            placement = self.wait_for_party(member).await?;
        }
        if let Placement::Queued(place) = placement {
            placement = self.wait_in_queue(place.0, place.1).await?;
        }
        match placement {
            Placement::Waiting(_) | Placement::Queued(_) => unreachable!("a wait ends in a seat or a redirect"),
            Placement::Here(handle) => Ok(handle),
            Placement::Redirected(redirect) => {
                self.send(ServerMessage::Redirect(redirect)).await.map_err(|_| None)?;
                if !self.closes_first().await {
                    let frame = CloseFrame { code: close::MOVING, reason: "redirect".into() };
                    let _ = timeout(CLOSE_PATIENCE, self.socket.send(Message::Close(Some(frame)))).await;
                }
                Err(None)
            }
        }
    }

    async fn relay(&mut self, handle: &Handle) -> Parting {
        loop {
            match poll_fn(|cx| self.poll_message(cx)).await {
                Ok(Ok(message)) => {
                    self.has_left |= matches!(message, ClientMessage::Leave);
                    handle.pass_on(self.id, message).await;
                }
                Ok(Err(refusal)) => {
                    self.app.metrics.refused(refusal.code);
                    let error = Frames::of(self.outbox.format, ServerMessage::Error(refusal.to_wire(None)));
                    self.outbox.push(&error, Delivery::Answer, None);
                }
                Err(parting) => return parting,
            }
        }
    }

    /// Writes what is waiting and keeps the heartbeat, until a message comes or the session is over.
    fn poll_message(&mut self, cx: &mut Context<'_>) -> Poll<Result<Result<ClientMessage, Refusal>, Parting>> {
        self.check_pulse(cx)?;
        self.write(cx)?;
        loop {
            let frame = match std::task::ready!(self.socket.poll_next_unpin(cx)) {
                Some(Ok(Message::Close(_))) | None => return Poll::Ready(Err(None)),
                Some(Ok(frame)) => frame,
                Some(Err(error)) => return Poll::Ready(Err(self.explain(error))),
            };
            self.heard_at = Instant::now();
            self.app.metrics.frames_received.inc();
            if let (Message::Pong(_), Some(pinged_at)) = (&frame, self.pinged_at) {
                self.outbox.link.note_round_trip(self.heard_at - pinged_at);
                self.pinged_at = None;
            }
            let content = match &frame {
                Message::Text(text) => Some((Format::Json, text.as_bytes())),
                // Godot sends JSON in binary frames unless it is told otherwise.
                Message::Binary(bytes) => Some((self.outbox.format, &bytes[..])),
                Message::Ping(_) | Message::Pong(_) | Message::Close(_) => None,
            };
            let size = content.map_or(0, |(_, bytes)| bytes.len());
            self.allowance.pay(size).map_err(|refusal| Some(Closing::Refused(refusal)))?;
            self.app.metrics.received_bytes.inc_by(size as u64);
            if let Some((format, bytes)) = content {
                let message = if self.allowance.is_host() {
                    format.decode_from_host(bytes)
                } else {
                    format.decode_leniently(bytes)
                };
                return Poll::Ready(Ok(message.map_err(|error| Code::BadRequest.because(error))));
            }
        }
    }

    fn explain(&self, error: axum::Error) -> Parting {
        use tokio_tungstenite::tungstenite::{Error, error::ProtocolError};
        match error.into_inner().downcast_ref() {
            Some(Error::Capacity(_)) => {
                refused(Code::TooLarge, format!("a message is at most {} bytes", self.app.settings.max_frame_bytes))
            }
            Some(Error::Utf8(_)) => refused(Code::BadRequest, "a text frame is not UTF-8"),
            Some(Error::Protocol(ProtocolError::ResetWithoutClosingHandshake)) => None,
            Some(Error::Protocol(fault)) => refused(Code::BadFrame, fault),
            _ => None,
        }
    }

    fn check_pulse(&mut self, cx: &mut Context<'_>) -> Result<(), Parting> {
        while self.heartbeat.as_mut().poll(cx).is_ready() {
            let (now, seconds) = (Instant::now(), self.app.settings.silence_seconds);
            // If this process was itself stopped, the silence is not the client's.
            if now - self.heartbeat.deadline() > Duration::from_secs(1) {
                (self.heard_at, self.stuck_since) = (now, None);
            }
            // The last pong may have come a whole heartbeat before the silence began.
            let patience = Duration::from_secs(seconds.into()) + heartbeat_interval(&self.app);
            if self.stuck_since.is_some_and(|since| (now - since).as_secs() >= seconds.into()) {
                return Err(refused(Code::TooSlow, format!("the client took nothing for {seconds} s")));
            }
            if now - self.heard_at > patience {
                return Err(refused(Code::Silent, format!("nothing came from the client for {seconds} s")));
            }
            self.owes_ping = true;
            self.heartbeat.as_mut().reset(now + heartbeat_interval(&self.app));
        }
        Ok(())
    }

    /// Gives the socket one frame at a time, so that any backlog stays in the outbox, where it can be dropped.
    fn write(&mut self, cx: &mut Context<'_>) -> Result<(), Parting> {
        loop {
            if self.is_flushing {
                if self.socket.poll_flush_unpin(cx).map_err(|_| None)?.is_pending() {
                    self.stuck_since.get_or_insert_with(Instant::now);
                    return self.outbox.poll_refusal(cx).map_or(Ok(()), |refusal| Err(Some(Closing::Refused(refusal))));
                }
                (self.is_flushing, self.stuck_since) = (false, None);
            }
            let frame = if std::mem::take(&mut self.owes_ping) {
                self.pinged_at.get_or_insert_with(Instant::now);
                Message::Ping(Default::default())
            } else {
                match self.outbox.poll_next(cx) {
                    Poll::Pending => return Ok(()),
                    Poll::Ready(Next::Close(closing)) => return Err(Some(closing)),
                    Poll::Ready(Next::Frame(payload)) => {
                        self.app.metrics.frames_sent.inc();
                        self.app.metrics.sent_bytes.inc_by(payload.len() as u64);
                        self.frame(payload)
                    }
                    Poll::Ready(Next::Flush) => {
                        self.is_flushing = true;
                        continue;
                    }
                }
            };
            self.socket.start_send_unpin(frame).map_err(|_| None)?;
            self.is_flushing = true;
        }
    }

    async fn send(&mut self, message: ServerMessage) -> Result<(), axum::Error> {
        for payload in message.encode(self.outbox.format) {
            let frame = self.frame(payload);
            self.socket.send(frame).await?;
        }
        Ok(())
    }

    fn frame(&self, payload: Bytes) -> Message {
        match self.outbox.format {
            Format::Json => Message::Text(payload.try_into().expect("JSON is UTF-8")),
            Format::MessagePack => Message::Binary(payload),
        }
    }

    /// Gives the client a moment to close, and answers it if it does.
    async fn closes_first(&mut self) -> bool {
        let closing = async {
            while self.socket.next().await.is_some_and(|frame| frame.is_ok_and(|it| !matches!(it, Message::Close(_)))) {
                if self.allowance.pay(0).is_err() {
                    return false;
                }
            }
            let _ = self.socket.flush().await;
            true
        };
        timeout(TIME_TO_READ, closing).await.unwrap_or(false)
    }

    async fn part(&mut self, parting: Parting) -> Result<(), axum::Error> {
        if matches!(parting, Some(Closing::Done)) && !self.has_left && self.closes_first().await {
            return Ok(());
        }
        let close = match parting {
            None => None,
            Some(Closing::Done) => Some((close::DONE, "")),
            Some(Closing::Refused(refusal)) => {
                self.app.metrics.refused(refusal.code);
                self.send(ServerMessage::Error(refusal.to_wire(None))).await?;
                // The reason repeats the code, for clients that lose a message sent just before a close.
                Some((refusal.code.close_code(), refusal.code.name()))
            }
        };
        if let Some((code, reason)) = close {
            self.socket.send(Message::Close(Some(CloseFrame { code, reason: reason.into() }))).await?;
        }
        // A client that floods is not worth reading to the end, but its last words are still waited out.
        for _ in 0..1000 {
            match self.socket.next().await {
                Some(Ok(Message::Close(_))) => return self.socket.flush().await,
                Some(Ok(_)) => {}
                _ if close.is_none() => return Ok(()),
                _ => break,
            }
        }
        sleep(CLOSE_PATIENCE / 8).await;
        Ok(())
    }
}

fn heartbeat_interval(app: &App) -> Duration {
    (Duration::from_secs(app.settings.silence_seconds.into()) / 3).min(MAX_HEARTBEAT)
}
