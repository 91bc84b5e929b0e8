//! What comes out of a core.

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use paintwar_game::EndReason;
use paintwar_protocol::{
    Format, ServerMessage,
    http::{MatchInfo, MatchSummary, StepAnswer, Tiles},
};
use paintwar_territory::Team;

use crate::{Code, ConnectionId, Now, Refusal, RequestId};

/// Something that a driver must do.
#[derive(Debug)]
pub enum Effect {
    /// Sends one message, in order with all else for each connection.
    Send(Recipients, Frames, Delivery),
    /// The deltas that follow, up to [`Effect::Hold`] or [`Effect::Flush`], may be kept back, so that those of several
    /// ticks share one write. Any later message that must follow them sends them first.
    Gather,
    /// Ends the gathering, and keeps what has been gathered.
    Hold,
    /// Ends the gathering, and sends all that has been gathered.
    Flush,
    /// Drops a connection's waiting ticks, and answers with [`Event::Drained`](crate::Event::Drained) once it has
    /// room for a snapshot.
    AwaitDrain(ConnectionId),
    /// Closes a connection.
    Close(ConnectionId, Closing),
    /// Writes to the store, and answers with [`Event::Stored`](crate::Event::Stored). One is in flight at a time.
    Persist(Box<Write>),
    /// Tells the matchmaker how the match now stands.
    Publish(Box<Listing>),
    /// Answers a request.
    Reply(RequestId, Result<Answer, Refusal>),
    /// Counts or logs something.
    Report(Report),
    /// The core is done. Connections that are still open are closed with this.
    Exit(Refusal),
}

/// Who is sent a message.
#[derive(Clone, Debug)]
pub enum Recipients {
    /// One connection.
    One(ConnectionId),
    /// Connections that share a feed.
    Group(Arc<Vec<ConnectionId>>),
}

impl Recipients {
    /// Their numbers.
    pub fn ids(&self) -> &[ConnectionId] {
        match self {
            Self::One(id) => std::slice::from_ref(id),
            Self::Group(ids) => ids,
        }
    }
}

/// The frames of one message, shared by all who are sent it.
#[derive(Clone, Debug)]
pub struct Frames {
    parts: Arc<[Bytes]>,
    size: usize,
}

impl Frames {
    /// A message that has been encoded.
    pub fn new(parts: Vec<Bytes>) -> Self {
        Self { size: parts.iter().map(Bytes::len).sum(), parts: parts.into() }
    }

    /// Encodes a message.
    pub fn of(format: Format, message: ServerMessage) -> Self {
        Self::new(message.encode(format))
    }

    /// The payload of each frame.
    pub fn parts(&self) -> &[Bytes] {
        &self.parts
    }

    /// Their bytes in all.
    pub fn size(&self) -> usize {
        self.size
    }
}

/// What becomes of a message whose reader is slow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    /// It may be dropped, with all others of its kind up to the next snapshot. The core must then be told, with
    /// [`Event::Behind`](crate::Event::Behind).
    Delta,
    /// It is always sent, and deltas go on from it.
    Snapshot,
    /// It is always sent. Only a few come in a connection's life.
    Certain,
    /// It answers something that the client sent, and is dropped if the client is not reading its answers.
    Answer,
    /// Someone has said it. It is dropped if the client is not keeping up, who must then be told how many were.
    Relay,
}

/// Why a connection is to close.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Closing {
    /// With 1000, after all that is waiting.
    Done,
    /// At once, with an error.
    Refused(Refusal),
}

/// One atomic addition to a match's journal.
#[derive(Clone, Debug)]
pub struct Write {
    /// The writer's claim to the match.
    pub epoch: u64,
    /// Rises with every attempt.
    pub serial: u64,
    /// Whether this makes the match.
    pub is_new: bool,
    /// Whether someone is waiting for it.
    pub is_urgent: bool,
    /// The segment's number. It replaces any that are stored from that number on.
    pub number: u32,
    /// The segment.
    pub segment: Vec<u8>,
    /// The state at the end of the segment.
    pub checkpoint: Option<Vec<u8>>,
    /// New metadata, and the listing that goes with it.
    pub meta: Option<(Vec<u8>, Listing)>,
    /// The result, and its time in seconds since 1970.
    pub result: Option<(String, u64)>,
    /// With a ranked match's result: its leaderboard, and what it does to the ratings there.
    pub ratings: Option<(String, Vec<crate::rating::Rated>)>,
    /// The version of the format that it is written in.
    pub format_version: u16,
    /// The rules version that it began with.
    pub rules_version: u16,
}

/// What lists and quick join need to know of a match.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    /// Its entry in a list.
    pub summary: MatchSummary,
    /// The seats that quick join may fill.
    pub open_seats: u32,
    /// The teams that have none of those seats.
    pub full_teams: Vec<Team>,
}

/// The answer to a request that was carried out.
#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// There is nothing more to say.
    Done,
    /// How the match stands, or its result.
    Info(Box<MatchInfo>),
    /// How a live match stands, for the admin. The driver adds what it knows of the connections.
    Inspection(Box<MatchInfo>),
    /// The tick that has run.
    Stepped(Box<StepAnswer>),
    /// The tiles that were asked for.
    Tiles(Box<Tiles>),
    /// What [`Game::restore`](paintwar_game::Game::restore) takes.
    Checkpoint(Vec<u8>),
}

/// Something for metrics and logs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Report {
    /// A connection has been given a seat.
    Seated {
        /// The seat's player.
        player: u32,
        /// The connection.
        connection: ConnectionId,
        /// The person's name.
        name: String,
        /// The person's subject.
        subject: Option<String>,
        /// Whether the person has just joined, and is not coming back.
        is_new: bool,
    },
    /// A person's seat has been freed.
    Left {
        /// The seat's player.
        player: u32,
        /// The person's subject.
        subject: Option<String>,
        /// `quit`, `dropped` or `removed`.
        why: &'static str,
    },
    /// The script has printed this line.
    Printed(String),
    /// The script has failed, in this place and for this reason.
    ScriptFailed(String),
    /// A realtime tick began this long after its deadline, and this many deadlines were given up.
    Lateness(Duration, u64),
    /// A tick has run, and its messages are among the effects before this.
    Ticked,
    /// A message was refused.
    Refused(Code),
    /// Records were given up while the store was away.
    JournalGap,
    /// The journal had reached its limit, and starts again from a checkpoint.
    JournalFull,
    /// The result is in the store.
    Finished(EndReason),
    /// A stop has given up on the store, so the latest play may be lost.
    Unwritten,
}

/// The time of the event that is being handled, and the place for its effects.
pub(crate) struct Context<'a> {
    pub now: Duration,
    pub unix_seconds: u64,
    effects: &'a mut Vec<Effect>,
}

impl<'a> Context<'a> {
    pub fn new(now: Now, effects: &'a mut Vec<Effect>) -> Self {
        Self { now: now.steady, unix_seconds: now.unix_seconds, effects }
    }

    pub fn push(&mut self, effect: Effect) {
        self.effects.push(effect);
    }

    pub fn send(&mut self, to: ConnectionId, frames: Frames, delivery: Delivery) {
        self.push(Effect::Send(Recipients::One(to), frames, delivery));
    }

    pub fn reply(&mut self, request: RequestId, answer: Result<Answer, Refusal>) {
        self.push(Effect::Reply(request, answer));
    }

    pub fn report(&mut self, report: Report) {
        self.push(Effect::Report(report));
    }
}
