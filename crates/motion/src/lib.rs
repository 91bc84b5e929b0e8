//! How an avatar moves. The game and the Rust client's predictor both run this code, so they cannot disagree.
//!
//! Everything is in integers. Lengths are in thousandths of a tile, and speeds in thousandths of a tile a tick.

mod avatar;
mod direction;
mod free;
mod speeds;

pub use avatar::{Avatar, Controls, Gait, Ground};
pub use direction::{Direction, GRID_DEAD_ZONE};
pub use free::FreeMovement;
pub use speeds::{MAX_SPEED, Speeds};

/// A tile's column and row.
pub type Tile = (u32, u32);

/// The side of a tile, and a stick that is pushed all the way.
pub const FULL: i32 = 1000;

/// The progress at which a walker arrives on the next tile.
pub const TILE_PROGRESS: u32 = FULL as u32;

/// The middle of a tile, in thousandths of a tile from the middle of the first.
pub fn centre((x, y): Tile) -> [i32; 2] {
    [x as i32 * FULL, y as i32 * FULL]
}

/// The tile that holds a position.
pub fn tile_at([x, y]: [i32; 2]) -> Tile {
    (((x + FULL / 2) / FULL) as u32, ((y + FULL / 2) / FULL) as u32)
}
