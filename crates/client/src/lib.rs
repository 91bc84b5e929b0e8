//! A Paint War client. It keeps a mirror of the match that it checks against the server's checksums, joins split
//! messages, follows redirects, and resumes by itself when the connection drops.
//!
//! ```no_run
//! use paintwar_client::{Client, Event, Options, protocol::{ClientMessage, Dir, Join}};
//!
//! # async fn play() -> Result<(), paintwar_client::Error> {
//! let join = Join::preset("classic").named("Ada");
//! let mut client = Client::connect("ws://127.0.0.1:7878", ClientMessage::Join(join), Options::default()).await?;
//! loop {
//!     match client.next().await? {
//!         Event::Tick(tick) if tick.phase.is_some() => drop(client.walk(Dir::Down).await),
//!         Event::End(end) => return Ok(println!("team {:?} won", end.winner)),
//!         _ => {}
//!     }
//! }
//! # }
//! ```

mod client;
mod dial;
mod mirror;

pub use client::{Client, Options, Traffic};
pub use mirror::Mirror;
pub use paintwar_protocol as protocol;
use paintwar_protocol::{End, ErrorMessage, Pong, Update};
pub use paintwar_territory::{Cell, State};

/// Something that has happened. Messages come whole, and the [`Mirror`] has already taken them in.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// The server has admitted this connection: the first, or one that replaces another.
    Welcome,
    /// All state has been replaced.
    Snapshot {
        /// Whether the match has gone back to an earlier tick, as it may after a server's crash.
        rewound: bool,
    },
    /// A tick.
    Tick(Box<Update>),
    /// The viewport has moved.
    View,
    /// The result. Nothing follows.
    End(End),
    /// The server refused a message. The connection stays open, unless [`Event::Reconnecting`] follows.
    Refused(ErrorMessage),
    /// The answer to a ping.
    Pong(Pong),
    /// The mirror disagreed with the server. A [`Client`] asks for a snapshot by itself.
    Desync(String),
    /// The connection was lost with this close code, and another is being made.
    Reconnecting(u16),
}

/// Why a client cannot go on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The server could not be reached.
    #[error("cannot connect: {0}")]
    Connect(String),
    /// The server closed the connection.
    #[error("closed with {code}{}", .error.as_ref().map_or(String::new(), |e| format!(" ({}): {}", e.code, e.message)))]
    Closed {
        /// The close code, or 1006 if there was none.
        code: u16,
        /// The refusal that came before it.
        error: Option<ErrorMessage>,
    },
    /// The server sent something that is not a message.
    #[error("bad message from the server: {0}")]
    Protocol(String),
}
