use std::{future::poll_fn, pin::Pin, time::Duration};

use futures_util::{FutureExt, SinkExt, StreamExt, future::BoxFuture};
use paintwar_protocol::{
    Action, ClientMessage, Dir, Edit, EditBatch, Finish, ModeCommand, Rect, Say, ServerMessage, close,
};
use tokio::time::{Instant, Sleep, sleep};

use crate::{
    Drawn, Error, Event, Mirror, Predictor, Session,
    backlog::split,
    dial::{BROKEN, Heard, Socket, dial, frame, interpret},
    options::Options,
};

/// The id of the pings that the client sends to test a quiet connection.
const PROBE: u64 = paintwar_protocol::MAX_INTEGER;

/// What a client has received.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    /// Messages, counting each part.
    pub frames: u64,
    /// Their payload.
    pub bytes: u64,
}

enum Link {
    Open(Box<Socket>),
    Dialling(BoxFuture<'static, Result<(Socket, ServerMessage), Error>>),
    Over(Error),
}

/// A connection to one match, which outlives the sockets that carry it.
pub struct Client {
    session: Session,
    options: Options,
    link: Link,
    traffic: Traffic,
    /// Looks in twice within the patience, and counts the looks since anything was heard.
    watchdog: Pin<Box<Sleep>>,
    quiet_looks: u8,
    must_flush: bool,
    predictor: Predictor,
    began: Instant,
}

impl Client {
    /// Sends a first message, which is `join`, `watch`, `resume` or `host`, and waits for the snapshot. The URL may
    /// leave out `/v1/ws`.
    pub async fn connect(url: &str, first: ClientMessage, options: Options) -> Result<Self, Error> {
        let session = Session::new(url, first);
        let mut client = Self {
            link: Link::Dialling(dial(session.handshake(), options.clone(), false).boxed()),
            watchdog: Box::pin(sleep(options.patience / 2)),
            session,
            options,
            traffic: Traffic::default(),
            quiet_looks: 0,
            must_flush: false,
            predictor: Predictor::default(),
            began: Instant::now(),
        };
        while !matches!(client.next().await?, Event::Snapshot { .. }) {}
        Ok(client)
    }

    /// The match as it stands.
    pub fn mirror(&self) -> &Mirror {
        self.session.mirror()
    }

    /// Where to draw everyone now. Call it every frame. Without [`Options::predict`], and in a playback, it gives them
    /// as of the last tick.
    pub fn positions(&mut self) -> Vec<Drawn> {
        if !self.predicts() {
            return Drawn::at_last_tick(self.mirror());
        }
        self.keep_clock();
        self.predictor.positions(self.session.mirror(), self.began.elapsed())
    }

    /// What has been predicted, if [`Options::predict`] is on.
    pub fn predictor(&self) -> &Predictor {
        &self.predictor
    }

    fn predicts(&self) -> bool {
        self.options.predict && !self.mirror().welcome().playback
    }

    fn keep_clock(&mut self) {
        if let Some(ping) = self.predictor.ping(self.began.elapsed()) {
            self.post(&ping);
        }
    }

    /// What has been received so far.
    pub fn traffic(&self) -> Traffic {
        self.traffic
    }

    /// Waits for the next event. It is cancel-safe. After [`Event::End`] it returns [`Error::Closed`] with code 1000.
    pub async fn next(&mut self) -> Result<Event, Error> {
        loop {
            self.send_outgoing().await;
            let heard = match &mut self.link {
                Link::Over(error) => return Err(error.clone()),
                Link::Dialling(dialling) => {
                    let Ok((socket, welcome)) = dialling.await.map_err(|error| self.give_up(error)) else { continue };
                    self.link = Link::Open(socket.into());
                    Heard::Message(welcome, 0)
                }
                Link::Open(socket) => tokio::select! {
                    biased;
                    read = socket.next() => interpret(read)?,
                    () = &mut self.watchdog => {
                        self.watchdog.as_mut().reset(Instant::now() + self.options.patience / 2);
                        self.quiet_looks += 1;
                        if self.quiet_looks <= 2 {
                            if self.quiet_looks == 2 {
                                self.post(&ClientMessage::Ping { id: PROBE });
                            }
                            continue;
                        }
                        Heard::Closed(BROKEN)
                    }
                },
            };
            self.quiet_looks = 0;
            let event = match heard {
                Heard::Message(message, bytes) => {
                    self.traffic =
                        Traffic { frames: self.traffic.frames + 1, bytes: self.traffic.bytes + bytes as u64 };
                    self.take(message)
                }
                Heard::Closed(code) => self.lose(code),
                Heard::Nothing => None,
            };
            if let Some(event) = event {
                return Ok(event);
            }
        }
    }

    fn take(&mut self, message: ServerMessage) -> Option<Event> {
        let event = self.session.receive(message)?;
        let _ = self.send_outgoing().now_or_never();
        if self.predicts() {
            self.predictor.observe(&event, self.session.mirror(), self.began.elapsed());
            self.keep_clock();
        }
        if let Event::End(_) = event {
            if let Link::Open(socket) = &mut self.link {
                let _ = socket.as_mut().close(None).now_or_never();
            }
            self.link = Link::Over(Error::Closed { code: close::DONE, error: None });
        }
        (!matches!(event, Event::Pong(pong) if pong.id == PROBE)).then_some(event)
    }

    /// It is cancel-safe: a message is taken from the session only when the socket has room for it.
    async fn send_outgoing(&mut self) {
        let Link::Open(socket) = &mut self.link else { return };
        while self.session.has_outgoing() && poll_fn(|cx| socket.poll_ready_unpin(cx)).await.is_ok() {
            let Some(message) = self.session.next_outgoing() else { break };
            self.session.note_sent(&message);
            let _ = socket.start_send_unpin(frame(&message, self.options.format));
            self.must_flush = true;
        }
        if self.must_flush {
            let _ = socket.flush().await;
            self.must_flush = false;
        }
    }

    fn give_up(&mut self, error: Error) {
        if self.session.fall_back(&error) {
            self.lose(BROKEN);
        } else {
            self.link = Link::Over(error);
        }
    }

    fn lose(&mut self, code: u16) -> Option<Event> {
        let will_return = close::should_reconnect(code) && !self.options.reconnect_for.is_zero();
        self.link = if will_return {
            Link::Dialling(dial(self.session.handshake(), self.options.clone(), true).boxed())
        } else {
            Link::Over(self.session.closed(code))
        };
        will_return.then_some(Event::Reconnecting(code))
    }

    /// Drops the socket without a goodbye, as a broken network would. The client then resumes.
    pub fn break_connection(&mut self) {
        if matches!(self.link, Link::Open(_)) {
            self.lose(BROKEN);
        }
    }

    /// Sends without waiting. What the socket cannot take now goes out with the next message.
    fn post(&mut self, message: &ClientMessage) {
        let _ = self.send(message).now_or_never();
    }

    /// Sends any message, and returns whether it went out: between sockets it is dropped. A `view` or a `pause` is
    /// remembered for the next socket.
    pub async fn send(&mut self, message: &ClientMessage) -> bool {
        self.session.note_sent(message);
        let Link::Open(socket) = &mut self.link else { return false };
        let ClientMessage::Edit(batch @ EditBatch { more: false, .. }) = message else {
            let mut message = message.clone();
            self.predictor.stamp(&mut message, self.session.mirror(), self.began.elapsed());
            return socket.send(frame(&message, self.options.format)).await.is_ok();
        };
        let parts: Vec<_> = split(batch).iter().map(|part| Ok(frame(part, self.options.format))).collect();
        socket.send_all(&mut futures_util::stream::iter(parts)).await.is_ok()
    }

    /// Holds a direction. Returns the input's `seq`, if it went out.
    pub async fn walk(&mut self, dir: Dir) -> Option<u64> {
        let (message, seq) = self.session.walk(dir);
        self.send(&message).await.then_some(seq)
    }

    /// Uses a skill on a tile, or straight ahead. Returns the input's `seq`, if it went out.
    pub async fn cast(&mut self, skill: &str, target: Option<(u32, u32)>) -> Option<u64> {
        let (message, seq) = self.session.cast(skill, target);
        self.send(&message).await.then_some(seq)
    }

    /// Holds a stick, each of whose axes is from −1 to 1. Returns the input's `seq`, if it went out.
    pub async fn steer(&mut self, stick: (f64, f64)) -> Option<u64> {
        let (message, seq) = self.session.steer(stick);
        self.send(&message).await.then_some(seq)
    }

    /// Uses the item in a slot. Returns the input's `seq`, if it went out.
    pub async fn use_item(&mut self, slot: u8) -> Option<u64> {
        let (message, seq) = self.session.use_item(slot);
        self.send(&message).await.then_some(seq)
    }

    /// Chooses a weapon. Returns whether that went out.
    pub async fn choose(&mut self, weapon: &str) -> bool {
        self.send(&ClientMessage::Choose(paintwar_protocol::Choose::new(weapon))).await
    }

    /// Sends a host's edits for the next tick, as [`Session::edit`] describes, and returns their `seq`. Between
    /// sockets they wait.
    pub async fn edit(&mut self, edits: Vec<Edit>) -> Option<u64> {
        let seq = self.session.edit(edits);
        self.send_outgoing().await;
        seq
    }

    /// The same, with a referee's actions, and with the state that a host which takes over will be given.
    pub async fn referee(&mut self, edits: Vec<Edit>, actions: Vec<Action>, state: Option<String>) -> Option<u64> {
        let seq = self.session.referee(edits, actions, state);
        self.send_outgoing().await;
        seq
    }

    /// Asks for an action of the mode's own, as a button does. Returns whether that went out.
    pub async fn command(&mut self, name: &str, data: &str) -> bool {
        self.send(&ClientMessage::Command(ModeCommand { name: name.into(), data: data.into(), from: 0 })).await
    }

    /// Passes a message to others in the match. Returns whether it went out.
    pub async fn say(&mut self, say: Say) -> bool {
        self.send(&ClientMessage::Say(say)).await
    }

    /// Ends a hosted match as its host, once the match has all the edits so far. Between sockets it waits. Returns
    /// false if the client has closed.
    pub async fn finish(&mut self, finish: Finish) -> bool {
        self.session.finish(finish);
        self.send_outgoing().await;
        !matches!(self.link, Link::Over(_))
    }

    /// Moves the viewport.
    pub async fn set_view(&mut self, view: Rect) {
        self.send(&ClientMessage::View(view)).await;
    }

    /// Gives up the seat, if there is one, and closes. If the connection is down, it first goes back to do that.
    pub async fn leave(mut self) {
        if self.mirror().welcome().token.is_none() {
            self.options.reconnect_for = Duration::ZERO;
            if !matches!(self.link, Link::Open(_)) {
                return;
            }
        }
        self.send(&ClientMessage::Leave).await;
        while let Ok(event) = self.next().await {
            if event == Event::Welcome {
                self.send(&ClientMessage::Leave).await;
            }
        }
    }
}
