//! What goes into a core.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use paintwar_game::PlayerId;
use paintwar_protocol::{ClientMessage, Feed, Finish, Format, Rect};
use paintwar_territory::{Edit, Team, Tick};

use crate::Refusal;

/// A connection's number. It is never used again, so it also tells an old connection to a seat from a new one.
pub type ConnectionId = u64;

/// The driver's number for a request, which comes back on its [`Effect::Reply`](crate::Effect::Reply).
pub type RequestId = u64;

/// The time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Now {
    /// Since any moment that all of a driver's cores share. It never goes back.
    pub steady: Duration,
    /// Seconds since 1970, which only date a result.
    pub unix_seconds: u64,
}

impl Now {
    /// The time on both scales.
    pub fn new(steady: Duration, unix_seconds: u64) -> Self {
        Self { steady, unix_seconds }
    }
}

/// Something that has happened to a match.
#[derive(Debug)]
pub enum Event {
    /// The time that [`Core::wake_at`](crate::Core::wake_at) named has come. An early one does no harm.
    Wake,
    /// A request, which gets one reply unless the core exits first.
    Request(RequestId, Request),
    /// Newcomers who are all to be seated, on one team if one is large enough, or else all refused. Each gets a reply.
    Party(Vec<(RequestId, Attach)>),
    /// The subjects who may have no seat.
    Banned(Arc<BTreeSet<String>>),
    /// A message from an attached connection.
    Message(ConnectionId, Box<ClientMessage>),
    /// A connection's address has been banned, so its seat is not to be held.
    Expelled(ConnectionId),
    /// The operator has something to tell every connection.
    Notice(Box<paintwar_protocol::Notice>),
    /// A connection has gone.
    Closed(ConnectionId),
    /// A connection's ticks had to be dropped, so it needs a snapshot.
    Behind(ConnectionId),
    /// The answer to [`Effect::AwaitDrain`](crate::Effect::AwaitDrain).
    Drained(ConnectionId),
    /// The answer to [`Effect::Persist`](crate::Effect::Persist).
    Stored(Result<(), WriteError>),
    /// Whether the match may have another owner by now. While it may, it stands still.
    CutOff(bool),
    /// Write everything, to find out whether the match is still this node's.
    Recheck,
    /// Stop ticking, write everything, and exit with this word for the clients.
    Stop(Refusal),
    /// The last call panicked. The match ends, with the reason `failed`.
    Panicked,
}

/// Something that a match answers.
#[derive(Debug)]
pub enum Request {
    /// Admits a connection. A newcomer is answered once the store has its seat.
    Attach(Box<Attach>),
    /// Is answered once the store has the match.
    Created,
    /// Asks how the match stands.
    Info,
    /// The same, with what only the admin may see.
    Inspect,
    /// Says that the host is still there.
    KeepAlive,
    /// Runs one tick of a manual clock, once it is durable.
    Step(ManualTick),
    /// Ends the match, and is answered with its result once that is durable.
    End,
    /// Frees a person's seat.
    Remove(PlayerId),
    /// Ends a hosted match as its host decides, and is answered as [`Request::End`] is.
    Finish(Finish),
    /// Asks whether a newcomer would be given a seat. It gives none.
    CheckJoin(Box<Newcomer>),
    /// Frees any seat that this [holder](Newcomer::holder) has, and is answered once that is durable.
    Release(String),
    /// Asks for the tiles of a rectangle.
    Tiles(paintwar_territory::Rect),
    /// Asks for the state from which to [analyse](crate::reading::analysis) a team, which is too slow to do here.
    Checkpoint(Team),
}

/// A connection that wants in. Its token or code has been checked.
#[derive(Clone, Debug)]
pub struct Attach {
    /// Its number.
    pub connection: ConnectionId,
    /// How its messages are written.
    pub format: Format,
    /// What it comes as.
    pub role: Role,
    /// What it is to be sent.
    pub subscription: Subscription,
}

impl Attach {
    /// A request for a connection to be admitted.
    pub fn new(connection: ConnectionId, format: Format, role: Role, subscription: Subscription) -> Self {
        Self { connection, format, role, subscription }
    }
}

/// What a connection comes as.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    /// Someone who wants a seat.
    Newcomer(Newcomer),
    /// Someone who has one.
    Player(PlayerId),
    /// Someone who has one, if this [holder](Newcomer::holder) does.
    Holder(String),
    /// Someone who only looks.
    Watcher,
    /// A hosted match's host.
    Host,
}

/// Someone who wants a seat.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Newcomer {
    /// What others see.
    pub name: String,
    /// The team to play on, if it matters.
    pub team: Option<Team>,
    /// Who the game's backend says that this is.
    pub subject: Option<String>,
    /// Whether the backend chose the team, so that it cannot be changed.
    pub has_fixed_team: bool,
    /// What tells this person from all others: their subject, or else a digest of their JWT or of their join's key.
    /// A holder has one seat at most, and a second join returns to it.
    pub holder: Option<String>,
    /// In a rematch, their id in the match before.
    pub former_seat: Option<PlayerId>,
    /// In a rematch, whether they led the lobby of the match before.
    pub leads: bool,
}

impl Newcomer {
    /// Someone of this name.
    pub fn new(name: String, team: Option<Team>, subject: Option<String>) -> Self {
        Self { name, team, subject, ..Self::default() }
    }
}

/// What a client asks to be sent.
#[derive(Clone, Copy, Debug, Default)]
pub struct Subscription {
    /// How much.
    pub feed: Feed,
    /// On the scores feed, the most messages a second, or 0 for every tick.
    pub rate: u32,
    /// On the full feed, which part of the board.
    pub view: Option<Rect>,
}

impl Subscription {
    /// A subscription as a first message gives it.
    pub fn new(feed: Feed, rate: u32, view: Option<Rect>) -> Self {
        Self { feed, rate, view }
    }
}

/// One tick of a manual clock.
#[derive(Clone, Debug, Default)]
pub struct ManualTick {
    /// Its edits.
    pub edits: Vec<Edit>,
    /// Its host's actions.
    pub actions: Vec<paintwar_protocol::Action>,
    /// Its host's own state, if that has changed.
    pub state: Option<String>,
    /// The number that it is to have, which makes a retry harmless.
    pub tick: Option<Tick>,
    /// Whether its answer is to have what it changed.
    pub changes: bool,
}

/// Why a write was not confirmed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WriteError {
    /// It may or may not have been kept.
    Unavailable,
    /// The match has another owner.
    Fenced,
    /// The store has lost the journal from this segment on, and kept nothing of the write.
    Behind(u32),
}
