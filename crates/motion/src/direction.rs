use serde::{Deserialize, Serialize};

use crate::Tile;

/// How far a stick has to be pushed to count as a direction on the grid.
pub const GRID_DEAD_ZONE: i32 = 300;

/// A way to walk or face.
// Journals store a variant by its position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// Towards row 0.
    #[default]
    Up,
    /// Away from row 0.
    Down,
    /// Towards column 0.
    Left,
    /// Away from column 0.
    Right,
}

impl Direction {
    /// All four.
    pub const ALL: [Self; 4] = [Self::Up, Self::Down, Self::Left, Self::Right];

    /// The place that lies `tiles` this way. Past the top or left edge it wraps to a place off any board.
    #[inline]
    pub fn from(self, (x, y): Tile, tiles: u32) -> Tile {
        match self {
            Self::Up => (x, y.wrapping_sub(tiles)),
            Self::Down => (x, y.wrapping_add(tiles)),
            Self::Left => (x.wrapping_sub(tiles), y),
            Self::Right => (x.wrapping_add(tiles), y),
        }
    }

    /// One step this way, across and down.
    pub fn unit(self) -> [i32; 2] {
        [[0, -1], [0, 1], [-1, 0], [1, 0]][self as usize]
    }

    /// The way back.
    pub fn opposite(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }

    /// The one that is nearest to a step across and down, unless that is no step. A tie goes across.
    pub fn nearest(step: [i32; 2]) -> Option<Self> {
        let axis = usize::from(step[1].unsigned_abs() > step[0].unsigned_abs());
        (step != [0, 0]).then(|| Self::along(axis, step[axis]))
    }

    /// 0 for across, and 1 for down.
    pub fn axis(self) -> usize {
        usize::from(matches!(self, Self::Up | Self::Down))
    }

    /// The direction of a step along an axis.
    pub fn along(axis: usize, sign: i32) -> Self {
        [[Self::Left, Self::Right], [Self::Up, Self::Down]][axis][usize::from(sign > 0)]
    }

    /// The direction that a stick stands for on the grid, unless it is at rest.
    pub fn of_stick(stick: [i32; 2]) -> Option<Self> {
        Self::nearest(stick.map(|axis| if axis.abs() < GRID_DEAD_ZONE { 0 } else { axis }))
    }

    /// Where one tile of a skill's pattern lands. A pattern is drawn as steps right and down for a player who faces up.
    pub fn turn_pattern(self, (x, y): Tile, right: i32, down: i32) -> Tile {
        let (dx, dy) = match self {
            Self::Up => (right, down),
            Self::Right => (-down, right),
            Self::Down => (-right, -down),
            Self::Left => (down, -right),
        };
        (x.wrapping_add_signed(dx), y.wrapping_add_signed(dy))
    }
}
