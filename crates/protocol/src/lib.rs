//! Paint War's wire types: WebSocket messages, HTTP bodies, and their JSON and MessagePack encodings.
//!
//! Messages gain fields over time, so build one from a constructor or from `default()`.

mod backend;
mod board;
mod client;
mod edit;
mod encode;
mod friends;
mod from_host;
mod hosting;
pub mod http;
mod lenient;
mod operating;
mod overview;
mod parts;
mod phase;
mod ranked;
mod referee;
mod server;
mod strict;
mod update;

pub use board::{Base, Board, Enclosure, Rect, Scored, Scoring};
pub use client::{Cast, Choose, ClientMessage, Dir, Feed, Host, Join, Move, Playback, Resume, Steer, UseItem, Watch};
pub use edit::{Edit, Op};
pub use encode::{DecodeError, Format, Fragment};
pub use friends::{Lobby, Waiting};
pub use hosting::{Audience, EditBatch, Finish, Said, SaidDropped, Say};
pub use operating::Notice;
pub use overview::{Cut, Marks, Mate, Overview};
pub use parts::{ActiveStatus, Body, Gear, Item, Level, Life, Moment, SkillStatus, Status, Tally, Thing, Upgrade};
pub use phase::Phase;
pub use ranked::RatingChange;
pub use referee::{Action, ActionOp, Display, ModeCommand, Recipient};
pub use server::{Credit, End, ErrorMessage, Pong, Redirect, Rules, ServerMessage, Skill, Standing, Timing, Welcome};
pub use strict::read_strictly;
pub use update::{CastEvent, Cooldown, Event, EventKind, Player, RosterEntry, Runs, Score, Update};

/// The most bytes in a message from the server. A longer one is sent in parts.
pub const MAX_MESSAGE_BYTES: usize = 16_384;
/// The largest integer in any message: the last that every JSON reader holds exactly.
pub const MAX_INTEGER: u64 = 1 << 53;
/// The WebSocket subprotocol that selects MessagePack.
pub const MSGPACK_SUBPROTOCOL: &str = "paintwar.msgpack";
/// The side of the squares that a view is rounded out to.
pub const CHUNK_SIDE: u32 = 32;

/// The codes that the server closes a WebSocket with.
pub mod close {
    /// The match has ended, or the player has left it.
    pub const DONE: u16 = 1000;
    /// A frame broke the rules of WebSocket itself.
    pub const BAD_FRAME: u16 = 1002;
    /// The server is stopping, or has passed the match on.
    pub const MOVING: u16 = 4000;
    /// The server or the match has no room, or cannot serve the request just now.
    pub const BUSY: u16 = 4001;
    /// The client was silent for too long, or took nothing that was sent.
    pub const TIMED_OUT: u16 = 4002;
    /// The client sent too many messages.
    pub const TOO_FAST: u16 = 4003;
    /// A message was malformed, too long or of an unknown type.
    pub const BAD_MESSAGE: u16 = 4500;
    /// A token or a code was wrong.
    pub const UNAUTHORIZED: u16 = 4501;
    /// There is no such match or preset.
    pub const NOT_FOUND: u16 = 4502;
    /// A newer connection has taken the seat.
    pub const REPLACED: u16 = 4503;
    /// The player has been removed or banned.
    pub const REMOVED: u16 = 4504;
    /// The request does not fit the match.
    pub const REFUSED: u16 = 4505;

    /// Whether a client should connect again after this code. 1006 is a connection that broke without one.
    pub fn should_reconnect(code: u16) -> bool {
        code != DONE && code < BAD_MESSAGE
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
