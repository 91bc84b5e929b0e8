//! Paint War's rules: maps, avatars, skills and phases, on top of [`paintwar_territory`].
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

mod command;
mod dice;
mod ending;
mod game;
pub mod journal;
mod map;
mod parts;
mod player;
mod preset;
mod replay;
mod rules;
mod skill;
mod turn;
mod units;

pub use command::{Command, Refusal, Winner};
pub use dice::Dice;
pub use ending::{Credit, EndReason, Ranking, Standing};
pub use game::{Cast, Game, Outcome, Phase};
pub use map::{Map, MapFiles, MapLayers, Placement};
use paintwar_territory::{Cell, Rect, runs};
pub use parts::{
    Gear, Parts,
    events::{Event, EventShape},
    free_movement::{Body, FreeMovement},
    items::{Item, Items},
    levels::{Level, Levels},
    lives::{Cause, Death, Life, Record},
    mines::{Depth, Mines},
    runners::Runner,
    statuses::{ActiveStatus, Dose, Status},
    things::{Moment, MomentKind, Thing, ThingKind},
    trails::{TrailLayer, Trails},
};
pub use player::{Direction, Player, PlayerId, TILE_PROGRESS};
pub use preset::{BotLevel, Preset, PresetFile};
pub use replay::{Keyframe, Playback, Replay};
pub use rules::Rules;
pub use skill::{Effect, Skill, Traits, Upgrade};

/// The latest version of the rules that [`Game`] can play by. A match keeps [its own](Game::rules_version), so a
/// change that alters any tick's result must raise this and keep the old behaviour for matches of an earlier one.
pub const RULES_VERSION: u16 = 4;

/// Why a preset, a map or a stored match cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is wrong. The message names the cause and the place.
    #[error("{0}")]
    Invalid(String),
    /// It was stored by a later release.
    #[error("its {what} version is {found}, but this release reads up to {supported}")]
    Newer {
        /// `format` or `rules`.
        what: &'static str,
        /// The version that it names.
        found: u16,
        /// The latest that this release knows.
        supported: u16,
    },
    /// Running a stored match again gave another result.
    #[error("tick {tick} differs from the record: {cause}")]
    Diverged {
        /// The first tick that differs.
        tick: paintwar_territory::Tick,
        /// How it differs.
        cause: String,
    },
}

impl From<paintwar_territory::Error> for Error {
    fn from(error: paintwar_territory::Error) -> Self {
        Self::Invalid(error.to_string())
    }
}

impl Error {
    /// Says where an invalid input was.
    fn at(self, place: impl std::fmt::Display) -> Self {
        match self {
            Self::Invalid(message) => Self::Invalid(format!("{place}: {message}")),
            Self::Newer { .. } | Self::Diverged { .. } => self,
        }
    }
}

/// The stretches of one cell in each row of a board.
fn row_rects(cells: &[Cell], width: u32, cell: Cell) -> impl Iterator<Item = Rect> {
    (0..).zip(cells.chunks(width as usize)).flat_map(move |(y, row)| {
        runs(row, 0).filter(move |run| run.cell == cell).map(move |run| Rect::new(run.index, y, run.len, 1))
    })
}

/// Adds a part to a checksum.
fn fold(sum: u32, part: u32) -> u32 {
    (sum.rotate_left(5) ^ part).wrapping_mul(0x9e37_79b1)
}

fn invalid<T>(message: impl Into<String>) -> Result<T, Error> {
    Err(Error::Invalid(message.into()))
}

/// Refuses a setting that is out of range, by its name.
fn within<T: PartialOrd + std::fmt::Display>(key: &str, value: T, least: T, most: T) -> Result<T, Error> {
    if least <= value && value <= most {
        Ok(value)
    } else {
        invalid(format!("`{key}` is {value}, but must be from {least} to {most}"))
    }
}
