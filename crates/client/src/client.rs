use std::{net::IpAddr, pin::Pin, sync::mpsc::Sender, time::Duration};

use futures_util::{FutureExt, SinkExt, StreamExt, future::BoxFuture};
use paintwar_protocol::{
    Cast, ClientMessage, Dir, ErrorMessage, Format, Move, Phase, Playback, Rect, Resume, ServerMessage, Watch, close,
};
use tokio::time::{Instant, Sleep, sleep};

use crate::{
    Error, Event, Mirror,
    dial::{BROKEN, Heard, Socket, dial, frame, interpret},
};

/// The id of the pings that the client sends to test a quiet connection.
const PROBE: u64 = paintwar_protocol::MAX_INTEGER;

/// How a client connects. Start from `Options::default()`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The encoding. The default is JSON.
    pub format: Format,
    /// How long to keep trying after a connection is lost or refused for now: 60 s, as long as a seat is held.
    /// With zero there is no second try.
    pub reconnect_for: Duration,
    /// Is sent the cause of each failed try that will be repeated, such as a full server, to explain a wait.
    pub failed_tries: Option<Sender<Error>>,
    /// How long a server may be silent, even when pinged, before the connection is taken to be lost: 10 s.
    pub patience: Duration,
    /// The local address to connect from.
    pub source: Option<IpAddr>,
    /// A fixed size for the socket's receive buffer. A small one stands in for a slow link in tests.
    pub receive_buffer_bytes: Option<u32>,
}

impl Default for Options {
    fn default() -> Self {
        let (reconnect_for, patience) = (Duration::from_secs(60), Duration::from_secs(10));
        Self {
            format: Format::Json,
            reconnect_for,
            failed_tries: None,
            patience,
            source: None,
            receive_buffer_bytes: None,
        }
    }
}

/// What a client has received.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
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
    url: String,
    options: Options,
    /// What to send first on the next socket.
    first: ClientMessage,
    /// How a player would watch its own match.
    as_watcher: Option<Watch>,
    link: Link,
    mirror: Mirror,
    traffic: Traffic,
    seq: u64,
    /// The last refusal, if nothing has come since. It explains a close.
    refusal: Option<ErrorMessage>,
    is_paused: bool,
    /// Looks in twice within the patience, and counts the looks since anything was heard.
    watchdog: Pin<Box<Sleep>>,
    quiet_looks: u8,
}

impl Client {
    /// Sends a first message, which is `join`, `watch`, `resume` or `host`, and waits for the snapshot. The URL may
    /// leave out `/v1/ws`.
    pub async fn connect(url: &str, first: ClientMessage, options: Options) -> Result<Self, Error> {
        let mut client = Self {
            link: Link::Dialling(dial(url.into(), first.clone(), options.clone(), false).boxed()),
            url: url.into(),
            watchdog: Box::pin(sleep(options.patience / 2)),
            options,
            first,
            as_watcher: None,
            mirror: Mirror::default(),
            traffic: Traffic::default(),
            seq: 0,
            refusal: None,
            is_paused: false,
            quiet_looks: 0,
        };
        while !matches!(client.next().await?, Event::Snapshot { .. }) {}
        Ok(client)
    }

    /// The match as it stands.
    pub fn mirror(&self) -> &Mirror {
        &self.mirror
    }

    /// What has been received so far.
    pub fn traffic(&self) -> Traffic {
        self.traffic
    }

    /// Waits for the next event. It is cancel-safe. After [`Event::End`] it returns [`Error::Closed`] with code 1000.
    pub async fn next(&mut self) -> Result<Event, Error> {
        loop {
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
        let (was_playback, was_welcomed) = (self.mirror.welcome().playback, self.mirror.welcome().width > 0);
        let event = self.mirror.apply(message)?;
        self.refusal = None;
        match &event {
            Event::Welcome => {
                let welcome = self.mirror.welcome();
                if welcome.token.is_some() && self.as_watcher.is_none() {
                    let mut watch = Watch::match_id(&welcome.match_id);
                    watch.code.clone_from(&welcome.code);
                    watch.jwt = if let ClientMessage::Join(join) = &self.first { join.jwt.clone() } else { None };
                    self.as_watcher = Some(watch);
                }
                if let (ClientMessage::Join(join), Some(token)) = (&self.first, welcome.token.clone()) {
                    self.first = ClientMessage::Resume(Resume::new(token, join.view));
                }
                // A watcher that comes back to a finished match wants its end, or the place where it was.
                let tick = Some(if was_playback { self.mirror.tick() } else { welcome.last_tick });
                if welcome.playback && was_welcomed {
                    self.post(&ClientMessage::Playback(Playback::new(None, tick)));
                }
            }
            Event::Snapshot { .. } => {
                self.seq = self.seq.max(self.mirror.me().map_or(0, |me| me.seq));
                if self.is_paused {
                    self.post(&ClientMessage::Pause);
                }
            }
            Event::Desync(_) => self.post(&ClientMessage::Sync),
            Event::Refused(refusal) => self.refusal = Some(refusal.clone()),
            Event::Pong(pong) if pong.id == PROBE => return None,
            Event::End(_) => {
                if let Link::Open(socket) = &mut self.link {
                    let _ = socket.as_mut().close(None).now_or_never();
                }
                self.link = Link::Over(Error::Closed { code: close::DONE, error: None });
            }
            _ => {}
        }
        Some(event)
    }

    /// A player whose match ended while it was away fetches the result as a watcher.
    fn give_up(&mut self, error: Error) {
        let is_finished = matches!(&error, Error::Closed { error: Some(refusal), .. } if refusal.code == "wrong_phase");
        match (&self.first, self.as_watcher.take()) {
            (ClientMessage::Resume(resume), Some(mut watch)) if is_finished => {
                watch.view = resume.view;
                self.first = ClientMessage::Watch(watch);
                self.lose(BROKEN);
            }
            _ => self.link = Link::Over(error),
        }
    }

    fn lose(&mut self, code: u16) -> Option<Event> {
        let will_return = close::should_reconnect(code) && !self.options.reconnect_for.is_zero();
        self.link = if will_return {
            Link::Dialling(dial(self.url.clone(), self.first.clone(), self.options.clone(), true).boxed())
        } else {
            Link::Over(Error::Closed { code, error: self.refusal.take() })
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
        match (message, &mut self.first) {
            (ClientMessage::View(rect), ClientMessage::Resume(first)) => first.view = Some(*rect),
            (ClientMessage::View(rect), ClientMessage::Watch(first)) => first.view = Some(*rect),
            (ClientMessage::View(rect), ClientMessage::Host(first)) => first.view = Some(*rect),
            (ClientMessage::Pause | ClientMessage::Sync, _) => self.is_paused = *message == ClientMessage::Pause,
            _ => {}
        }
        let Link::Open(socket) = &mut self.link else { return false };
        socket.send(frame(message, self.options.format)).await.is_ok()
    }

    /// Holds a direction. Returns the input's `seq`, if it went out.
    pub async fn walk(&mut self, dir: Dir) -> Option<u64> {
        self.seq += 1;
        self.send(&ClientMessage::Move(Move::new(dir, Some(self.seq)))).await.then_some(self.seq)
    }

    /// Uses a skill on a tile, or straight ahead. Returns the input's `seq`, if it went out.
    pub async fn cast(&mut self, skill: &str, target: Option<(u32, u32)>) -> Option<u64> {
        self.seq += 1;
        self.send(&ClientMessage::Cast(Cast::new(skill, target, Some(self.seq)))).await.then_some(self.seq)
    }

    /// Moves the viewport.
    pub async fn set_view(&mut self, view: Rect) {
        self.send(&ClientMessage::View(view)).await;
    }

    /// Gives up the seat, if there is one, and closes.
    pub async fn leave(mut self) {
        self.options.reconnect_for = Duration::ZERO;
        if self.mirror.phase() != Phase::Finished && self.send(&ClientMessage::Leave).await {
            while self.next().await.is_ok() {}
        }
    }
}
