//! A Paint War client. It keeps a mirror of the match that it checks against the server's checksums, joins split
//! messages, follows redirects, and resumes by itself when the connection drops.
//!
//! [`Session`] is all of that with no I/O, for any socket and any runtime. `Client` is a thin connection around it,
//! which needs the default feature `tokio`.
//!
//! ```no_run
//! use paintwar_client::{Client, Event, Options, protocol::{ClientMessage, Dir, Join}};
//!
//! # async fn play() -> Result<(), paintwar_client::Error> {
//! let join = Join::preset("classic").named("Ada");
//! let mut client = Client::connect("ws://127.0.0.1:7878", ClientMessage::Join(join), Options::default()).await?;
//! loop {
//!     match client.next().await? {
//!         Event::Tick(_) if client.mirror().me().is_some_and(|me| me.speed == 0) => drop(client.walk(Dir::Down).await),
//!         Event::End(end) => return Ok(println!("team {:?} won", end.winner)),
//!         _ => {}
//!     }
//! }
//! # }
//! ```

mod backlog;
#[cfg(feature = "tokio")]
mod client;
#[cfg(feature = "tokio")]
mod delay;
#[cfg(feature = "tokio")]
mod dial;
mod handshake;
mod mirror;
#[cfg(feature = "tokio")]
mod options;
mod prediction;
mod session;
mod tiles;

#[cfg(feature = "tokio")]
pub use client::{Client, Traffic};
pub use handshake::{Handshake, Progress};
pub use mirror::Mirror;
#[cfg(feature = "tokio")]
pub use options::Options;
pub use paintwar_protocol as protocol;
use paintwar_protocol::{End, ErrorMessage, Pong, Said, Timing, Update};
pub use paintwar_territory::{Cell, State};
pub use prediction::{Drawn, Predictor};
pub use session::Session;

/// Something that has happened. Messages come whole, and the [`Mirror`] has already taken them in.
#[derive(Clone, Debug, PartialEq)]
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
    /// The mirror disagreed with the server. A [`Session`] asks for a snapshot by itself.
    Desync(String),
    /// The connection was lost with this close code, and another is being made.
    Reconnecting(u16),
    /// Another player, or the host, has said something.
    Said(Said),
    /// For a host: a player has sent `command`.
    Command(paintwar_protocol::ModeCommand),
    /// A line of text from the server's operator.
    Notice(String),
    /// This many `said` messages were dropped, because this client was not reading.
    SaidDropped(u32),
    /// The server took a message that is probably not what was meant.
    Warning(ErrorMessage),
    /// The mirror's overview, or the marks on it, have been renewed.
    Overview,
    /// How early or late an input that named its tick has come.
    Timing(Timing),
    /// The lobby's leader has changed a setting, which the mirror's welcome now has.
    Lobby,
}

/// Why a client cannot go on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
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
