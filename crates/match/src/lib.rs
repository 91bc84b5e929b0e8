//! One match as a value. [`Core::handle`] takes the time and an [`Event`], and gives [`Effect`]s for a driver to
//! perform. There is no socket, store, clock or lock here, so a server, a test and a simulation run the same code.
//!
//! ```
//! use std::{sync::Arc, time::Duration};
//!
//! use paintwar_game::Preset;
//! use paintwar_match::{Core, Effect, Event, Key, Limits, Match, Now, Origin, Setup};
//!
//! let preset = Preset::parse("duel", "map = { width = 40, height = 20, teams = 2 }")?;
//! let setup = Setup::ordinary("an id".into(), Key::of("a secret"), Origin::Backend, &preset);
//! let (now, game) = (Now::new(Duration::ZERO, 0), preset.new_game(7, Default::default())?);
//! let mut core = Match::new(now, Arc::new(setup), game, Limits::default());
//!
//! let mut effects = Vec::new();
//! core.handle(now, Event::Wake, &mut effects);
//! assert!(matches!(effects[..], [Effect::Publish(_), Effect::Persist(_)]));
//! # Ok::<(), paintwar_game::Error>(())
//! ```

mod batches;
mod clock;
mod durability;
mod effect;
mod event;
mod feeds;
mod inputs;
mod listing;
mod live;
mod lobby;
mod lockstep;
mod playback;
pub mod rating;
pub mod reading;
mod refusal;
mod relay;
mod runner;
mod schedule;
mod seating;
mod seats;
mod secrets;
mod setup;
mod skill;
mod stage;
pub mod stored;
mod timed;
mod waiters;
mod wire;

use std::time::Duration;

pub use effect::{Answer, Closing, Delivery, Effect, Frames, Listing, Recipients, Report, Write};
pub use event::{
    Attach, ConnectionId, Event, ManualTick, Newcomer, Now, Request, RequestId, Role, Subscription, WriteError,
};
pub use listing::mark_of_subject;
pub use live::Match;
pub use lockstep::Lockstep;
pub use playback::Playback;
pub use refusal::{Code, Refusal};
pub use runner::{Autopilot, Runner};
pub use secrets::{Key, id_of_code, is_id, same, tidy_code, token_claims};
pub use setup::{Company, Expected, Guest, Limits, Origin, Setup, Stakes};
pub use skill::Skill;

/// What a driver runs: a live [`Match`], or the [`Playback`] of a finished one.
pub trait Core: Send {
    /// Takes one event, and adds to `effects` what must be done about it, in order. A new core needs an
    /// [`Event::Wake`] first, and none needs anything after [`Effect::Exit`].
    fn handle(&mut self, now: Now, event: Event, effects: &mut Vec<Effect>);

    /// When it next needs an [`Event::Wake`], on the scale of [`Now::steady`].
    fn wake_at(&self) -> Duration;

    /// Whether its next wake is work that can wait for live matches, such as a seek.
    fn is_background(&self) -> bool {
        false
    }
}
