//! Paint War's rules: avatars, skills, phases and optional parts, on top of [`paintwar_territory`].
//!
//! Commands go in and one tick's outcome comes out. There is no I/O, no clock and no floating point in a tick, so
//! the same commands always give the same match.
//!
//! ```
//! use paintwar_game::{Command, Direction, Preset};
//! use paintwar_territory::Engine;
//!
//! let preset = Preset::parse("duel", "map = { width = 40, height = 20, teams = 2 }")?;
//! let mut game = preset.new_game(7, Engine::Incremental)?;
//! game.apply(&Command::Join { name: "Ada".into(), team: None, bot: false })?;
//! game.apply(&Command::Start)?;
//! game.apply(&Command::Move { player: 1, direction: Some(Direction::Down), seq: Some(1) })?;
//! for _ in 0..20 {
//!     game.step();
//! }
//! assert!(game.territory().score(1) > game.territory().score(2));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod action;
mod apply;
mod checksum;
mod command;
mod core;
mod credits;
mod error;
mod game;
mod judge;
mod outcome;
mod part;
pub mod parts;
mod phase;
mod player;
mod preset;
mod referee;
mod rules;
mod rulings;
mod seats;
mod settings;
mod skill;
mod standings;
mod stored;
mod tick;

pub use action::{Action, Display, DisplayKind, Goal, Ranking, Recipient};
pub use command::{Command, Refusal};
pub use credits::Credit;
pub use error::Error;
pub use game::Game;
pub use outcome::{Arrival, Cast, Moment, Outcome, Strike, Thing};
pub use paintwar_maps::{Map, MapFiles, MapLayers, Placement, Zone, no_files};
pub use paintwar_motion::{Avatar, Direction, Speeds, TILE_PROGRESS, Tile};
pub use paintwar_territory::Dice;
pub use phase::{EndReason, Phase};
pub use player::{Abilities, Player, PlayerId};
pub use preset::{Attachments, BotLevel, Preset, PresetFile, ScriptSource};
pub use rules::{Mode, Referee, Rules, Scored};
pub use rulings::{RulingNews, Rulings};
pub use settings::TimedStatus;
pub use skill::{Effect, Skill, Traits, Upgrade};
pub use standings::Standing;
pub use stored::{Keyframe, Playback, Replay, journal};

/// The version of the rules that a new match gets. A match keeps [its own](Game::rules_version), so a change that
/// alters any tick's result must raise this, and keep the old behaviour for matches of an earlier version.
pub const RULES_VERSION: u16 = 4;
