use crate::{MAX_BASES, MAX_GRACE_TICKS, MAX_RADIUS, MAX_SIDE, MAX_TEAM, MAX_TICK, Rect, Team};

/// Why a board, an edit or a saved state was refused. A refusal changes nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message is its variant's documentation")]
pub enum Error {
    #[error("a board of {width}×{height} is not allowed: each side is from 1 to {MAX_SIDE}")]
    Size { width: u32, height: u32 },
    #[error("the rectangle {0} is empty")]
    EmptyRect(Rect),
    #[error("the rectangle {rect} leaves the {width}×{height} board")]
    OffBoard { rect: Rect, width: u32, height: u32 },
    #[error("team {0} is not allowed: teams are numbered from 1 to {MAX_TEAM}")]
    TeamNumber(Team),
    #[error("team {0} has no base")]
    NoBase(Team),
    #[error("a board needs from 1 to {MAX_BASES} bases")]
    BaseCount,
    #[error("a base of team {team} overlaps a base of team {other} at x={x} y={y}")]
    BasesOverlap { team: Team, other: Team, x: u32, y: u32 },
    #[error("the grace period is at most {MAX_GRACE_TICKS} ticks")]
    Grace,
    #[error("the rectangles cover more than the limit of {limit} tiles in all")]
    Area { limit: u64 },
    #[error("edit {position}: {cause}")]
    Edit { position: usize, cause: Box<Error> },
    #[error("no tick can run after tick {MAX_TICK}")]
    OutOfTicks,
    #[error("the saved territory is damaged: {0}")]
    Saved(&'static str),
    #[error("a radius of {0} is not allowed: it is from 0 to {MAX_RADIUS}")]
    Radius(u32),
    #[error("{0} is not allowed as a coordinate of a disc or a stroke: they run from -4096 to 8191")]
    Coordinate(i32),
    #[error("a fill or a base takes a rectangle, not a radius")]
    NeedsRect,
    #[error("the edits of one tick cost more than the limit of {limit} tiles")]
    Cost { limit: u64 },
}

impl Rect {
    /// Refuses a rectangle that is empty or leaves the board.
    #[inline]
    pub fn check(self, width: u32, height: u32) -> Result<(), Error> {
        if self.w == 0 || self.h == 0 {
            Err(Error::EmptyRect(self))
        } else if self.w > width.saturating_sub(self.x) || self.h > height.saturating_sub(self.y) {
            Err(Error::OffBoard { rect: self, width, height })
        } else {
            Ok(())
        }
    }
}
