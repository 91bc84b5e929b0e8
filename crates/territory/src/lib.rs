//! Connected territory on a tile grid.
//!
//! Teams paint tiles, but paint scores only while a path of the same paint joins it to a base. Paint that is cut off
//! is isolated for a grace period and then collapses. The crate has no I/O and no clock: time is a tick number.
//!
//! ```
//! use paintwar_territory::{Board, Edit, Engine, Rect, State, Territory};
//!
//! let mut board = Board::new(6, 1)?;
//! board.set_grace_ticks(2)?;
//! board.paint(1, Rect::new(1, 0, 3, 1))?;
//! board.add_base(1, Rect::tile(0, 0))?;
//! let mut territory = Territory::new(&board, Engine::Incremental)?;
//! assert_eq!(territory.score(1), 4);
//!
//! let changes = territory.step(&[Edit::erase(Rect::tile(1, 0))])?;
//! assert_eq!(changes.teams[0].isolated, 2);
//! assert_eq!(territory.cells()[2].state(), State::Isolated);
//! assert_eq!(territory.deadline(2), Some(3));
//! # Ok::<(), paintwar_territory::Error>(())
//! ```

pub mod analysis;
mod batch;
mod bits;
mod board;
mod cell;
mod credit;
mod dice;
mod edit;
mod error;
mod holdings;
mod incremental;
mod layout;
mod ledger;
mod lines;
mod plan;
mod rect;
mod reference;
mod regions;
mod runs;
mod saved;
mod stepper;
mod stroke;
mod territory;

pub use batch::Batch;
pub use board::{Base, Board, Enclosure, Scoring};
pub use cell::{Cell, NotACell, State, Team};
pub use credit::Credit;
pub use dice::Dice;
pub use edit::{Edit, Op, Shape};
pub use error::Error;
pub use ledger::{Changes, Counts, TeamChange};
pub use lines::plain_lines;
pub use rect::Rect;
pub use regions::with_enclosed;
pub use runs::{DeadlineRun, Run, checksum, row_rects, runs};
pub use saved::Outline;
pub use stroke::Stroke;
pub use territory::{Engine, Territory};

/// A point in a match's time. The starting board is tick 0.
pub type Tick = u32;

/// The longest side of a board.
pub const MAX_SIDE: u32 = 4096;
/// The highest team number.
pub const MAX_TEAM: Team = 1024;
/// The most bases on a board: 16 for each possible team.
pub const MAX_BASES: usize = 16 * MAX_TEAM as usize;
/// The largest radius of a stroke.
pub const MAX_RADIUS: u32 = 256;
/// The longest grace period.
pub const MAX_GRACE_TICKS: Tick = 1_000_000_000;
/// The last tick that can run, so that any deadline fits a [`Tick`]. At 20 ticks a second it is over four years away.
pub const MAX_TICK: Tick = 3_000_000_000;

#[cfg(test)]
extern crate self as paintwar_territory;
