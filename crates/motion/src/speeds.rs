use serde::{Deserialize, Serialize};

use crate::TILE_PROGRESS;

/// No factor takes a player past eight tiles a tick.
pub const MAX_SPEED: u32 = 8 * TILE_PROGRESS;

/// How fast a player goes on each kind of tile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Speeds {
    /// On unpainted floor.
    pub neutral: u32,
    /// On its own team's connected paint.
    pub own_paint: u32,
    /// On another team's paint.
    pub enemy_paint: u32,
}

impl Speeds {
    /// Multiplies each by a factor in thousandths. Each step rounds down, so the order of the factors matters.
    pub fn scale(&mut self, factor: u32) {
        for speed in [&mut self.neutral, &mut self.own_paint, &mut self.enemy_paint] {
            *speed = (speed.saturating_mul(factor) / 1000).min(MAX_SPEED);
        }
    }

    /// The highest of them.
    pub fn fastest(self) -> u32 {
        self.neutral.max(self.own_paint).max(self.enemy_paint)
    }
}
