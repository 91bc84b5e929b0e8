use std::{fmt, ops::Range};

use serde::{Deserialize, Serialize};

use crate::{Error, Team};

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

    #[inline]
    pub(crate) fn check(self, width: u32, height: u32) -> Result<(), Error> {
        if self.w == 0 || self.h == 0 {
            Err(Error::EmptyRect(self))
        } else if self.w > width.saturating_sub(self.x) || self.h > height.saturating_sub(self.y) {
            Err(Error::OffBoard { rect: self, width, height })
        } else {
            Ok(())
        }
    }
}

impl fmt::Display for Rect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "x={} y={} w={} h={}", self.x, self.y, self.w, self.h)
    }
}

/// What an edit does to its tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Op {
    /// Gives floor to a team.
    Paint(Team),
    /// Makes painted floor neutral.
    Erase,
    /// Makes floor a hole.
    Destroy,
    /// Makes a hole or an obstacle neutral floor.
    Clear,
}

/// A change to a rectangle of tiles. The edits of one tick are a set: order and repetition never matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edit {
    /// What is done.
    pub op: Op,
    /// Where it is done.
    pub rect: Rect,
}

impl Edit {
    /// An [`Op::Paint`].
    pub const fn paint(team: Team, rect: Rect) -> Self {
        Self { op: Op::Paint(team), rect }
    }

    /// An [`Op::Erase`].
    pub const fn erase(rect: Rect) -> Self {
        Self { op: Op::Erase, rect }
    }

    /// An [`Op::Destroy`].
    pub const fn destroy(rect: Rect) -> Self {
        Self { op: Op::Destroy, rect }
    }

    /// An [`Op::Clear`].
    pub const fn clear(rect: Rect) -> Self {
        Self { op: Op::Clear, rect }
    }
}
