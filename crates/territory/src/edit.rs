use serde::{Deserialize, Serialize};

use crate::{Rect, Stroke, Team};

/// What an edit does to its tiles.
// Journals store a variant by its position, so new ones go last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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

/// Where an [`Edit`] acts.
// Journals store a variant by its position, so new ones go last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shape {
    /// A rectangle, which must lie on the board.
    Rect(Rect),
    /// A disc or a stroke. Fills and bases cannot take one.
    Stroke(Stroke),
    /// Every tile.
    Board,
}

/// A change to some tiles. The edits of one tick are a set: order and repetition never matter.
// Journals store the fields by position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edit {
    /// What is done.
    pub op: Op,
    /// Where it is done.
    pub shape: Shape,
    /// Who gets the [credit](crate::Credit), or 0 for nobody.
    pub player: u16,
}

impl Edit {
    /// An edit that names no player.
    pub const fn new(op: Op, shape: Shape) -> Self {
        Self { op, shape, player: 0 }
    }

    /// An [`Op::Paint`] of a rectangle.
    pub const fn paint(team: Team, rect: Rect) -> Self {
        Self::new(Op::Paint(team), Shape::Rect(rect))
    }

    /// An [`Op::Erase`] of a rectangle.
    pub const fn erase(rect: Rect) -> Self {
        Self::new(Op::Erase, Shape::Rect(rect))
    }

    /// An [`Op::Destroy`] of a rectangle.
    pub const fn destroy(rect: Rect) -> Self {
        Self::new(Op::Destroy, Shape::Rect(rect))
    }

    /// An [`Op::Clear`] of a rectangle.
    pub const fn clear(rect: Rect) -> Self {
        Self::new(Op::Clear, Shape::Rect(rect))
    }

    /// The same edit, made by a player.
    pub const fn by(self, player: u16) -> Self {
        Self { player, ..self }
    }

    /// The edit as an engine takes it, if it acts on each tile of a rectangle alone and names no player.
    #[inline]
    pub(crate) fn plain(&self) -> Option<RectEdit> {
        let Shape::Rect(rect) = self.shape else { return None };
        (self.op.is_plain() && self.player == 0).then_some(RectEdit { op: self.op, rect })
    }
}

/// What the engines work on: one thing that is done to each tile of a rectangle.
#[derive(Clone, Copy)]
pub(crate) struct RectEdit {
    pub op: Op,
    pub rect: Rect,
}

/// Some of the 64 tiles of a row from a column that is a multiple of 64, and what is done to them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Strip {
    pub player: u16,
    pub op: Op,
    pub y: u32,
    pub x: u32,
    pub tiles: u64,
}
