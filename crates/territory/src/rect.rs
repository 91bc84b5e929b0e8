use std::{fmt, ops::Range};

use serde::{Deserialize, Serialize};

/// A rectangle of tiles. `x` grows to the right and `y` downwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Rect {
    /// The left column.
    pub x: u32,
    /// The top row.
    pub y: u32,
    /// The width.
    pub w: u32,
    /// The height.
    pub h: u32,
}

impl Rect {
    /// A rectangle from its top left tile and its size.
    pub const fn new(x: u32, y: u32, w: u32, h: u32) -> Self {
        Self { x, y, w, h }
    }

    /// A single tile.
    pub const fn tile(x: u32, y: u32) -> Self {
        Self::new(x, y, 1, 1)
    }

    /// The number of tiles.
    pub const fn area(self) -> u64 {
        self.w as u64 * self.h as u64
    }

    /// Whether the tile lies inside.
    pub const fn contains(self, x: u32, y: u32) -> bool {
        x >= self.x && x - self.x < self.w && y >= self.y && y - self.y < self.h
    }

    /// The tile indexes of each row, on a board of this width that holds the rectangle.
    pub fn rows(self, board_width: u32) -> impl Iterator<Item = Range<usize>> {
        (self.y..self.y + self.h).map(move |y| {
            let start = (y * board_width + self.x) as usize;
            start..start + self.w as usize
        })
    }

    /// The tiles that both hold, if there are any. Both lie on a board.
    pub(crate) fn overlap(self, other: Self) -> Option<Self> {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let (right, bottom) = ((self.x + self.w).min(other.x + other.w), (self.y + self.h).min(other.y + other.h));
        (x < right && y < bottom).then(|| Self::new(x, y, right - x, bottom - y))
    }
}

impl fmt::Display for Rect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "x={} y={} w={} h={}", self.x, self.y, self.w, self.h)
    }
}
