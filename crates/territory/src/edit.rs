use std::{fmt, ops::Range};

use serde::{Deserialize, Serialize};

use crate::{Error, Stroke, Team};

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
// Journals store a variant by its position, so new ones go last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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
    /// Paints what the team's paint surrounds within the rectangle, counting its paint of the same tick.
    Fill(Team),
    /// Makes one team's paint neutral.
    EraseTeam(Team),
    /// Makes floor an obstacle.
    Block,
    /// Stands a base, whatever its tiles held. A team exists from its first.
    AddBase(Team),
    /// Removes each of the team's bases that has a tile in the rectangle. Its tiles stay, as paint.
    RemoveBase(Team),
}

impl Op {
    /// The team that it names, if it names one.
    pub const fn team(self) -> Option<Team> {
        match self {
            Self::Paint(team)
            | Self::Fill(team)
            | Self::EraseTeam(team)
            | Self::AddBase(team)
            | Self::RemoveBase(team) => Some(team),
            Self::Erase | Self::Destroy | Self::Clear | Self::Block => None,
        }
    }

    /// Whether it acts on each tile alone, so that an engine takes it as it is.
    #[inline]
    pub(crate) const fn is_plain(self) -> bool {
        matches!(self, Self::Paint(_) | Self::Erase | Self::Destroy | Self::Clear | Self::Block)
    }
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

/// Where a [`ShapedEdit`] acts.
// Journals store a variant by its position, so new ones go last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Shape {
    /// A rectangle, which must lie on the board.
    Rect(Rect),
    /// A disc or a stroke. Fills and bases cannot take one.
    Stroke(Stroke),
    /// Every tile.
    Board,
}

/// An [`Edit`] of any shape, which may name the player who made it.
// Journals store the fields by position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ShapedEdit {
    /// What is done.
    pub op: Op,
    /// Where it is done.
    pub shape: Shape,
    /// Who gets the [credit](crate::Credit), or 0 for nobody.
    pub player: u16,
}

impl ShapedEdit {
    /// An edit that names no player.
    pub const fn new(op: Op, shape: Shape) -> Self {
        Self { op, shape, player: 0 }
    }

    /// The same edit, made by a player.
    pub const fn by(self, player: u16) -> Self {
        Self { player, ..self }
    }

    /// The same as an [`Edit`], if it acts on each tile of a rectangle alone and names no player.
    #[inline]
    pub fn plain(&self) -> Option<Edit> {
        let Shape::Rect(rect) = self.shape else { return None };
        (self.op.is_plain() && self.player == 0).then_some(Edit { op: self.op, rect })
    }
}

impl From<Edit> for ShapedEdit {
    fn from(edit: Edit) -> Self {
        Self::new(edit.op, Shape::Rect(edit.rect))
    }
}
