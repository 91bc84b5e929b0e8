use serde::{Deserialize, Serialize};

use crate::MAX_TEAM;

/// A team's number, from 1 to [`MAX_TEAM`].
pub type Team = u16;

/// What a tile is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// Unpainted floor.
    Neutral,
    /// Painted, and joined to a base of its team. It scores.
    Connected,
    /// Cut off from its bases, with a timer running.
    Isolated,
    /// Painted, and not connected at any time since. It never expires.
    Loose,
    /// Unpainted floor that one team surrounds. It scores.
    Enclosed,
    /// A hole.
    Destroyed,
    /// A permanent wall.
    Wall,
    /// A wall that can be cleared.
    Obstacle,
}

/// A tile's team and state in one integer: `team * 8 + state`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub struct Cell(u16);

impl Cell {
    /// Unpainted floor.
    pub const NEUTRAL: Self = Self::new(0, State::Neutral);
    /// A hole.
    pub const DESTROYED: Self = Self::new(0, State::Destroyed);
    /// A wall.
    pub const WALL: Self = Self::new(0, State::Wall);
    /// An obstacle.
    pub const OBSTACLE: Self = Self::new(0, State::Obstacle);

    /// The cell of a team, or of team 0 for the states that have none.
    #[inline]
    pub const fn new(team: Team, state: State) -> Self {
        Self(team << 3 | state as u16)
    }

    /// `state` is a [`State`]'s number.
    #[inline]
    pub(crate) const fn of_numbers(team: Team, state: u16) -> Self {
        Self(team << 3 | state)
    }

    /// The team that has painted or enclosed the tile, or 0.
    #[inline]
    pub const fn team(self) -> Team {
        self.0 >> 3
    }

    /// The tile's state.
    #[inline]
    pub const fn state(self) -> State {
        match self.0 & 7 {
            0 => State::Neutral,
            1 => State::Connected,
            2 => State::Isolated,
            3 => State::Loose,
            4 => State::Enclosed,
            5 => State::Destroyed,
            6 => State::Wall,
            _ => State::Obstacle,
        }
    }

    /// The team whose paint is on the tile. An enclosed tile has no owner.
    #[inline]
    pub const fn owner(self) -> Option<Team> {
        if self.is_painted() { Some(self.team()) } else { None }
    }

    /// Whether the tile is connected, isolated or loose.
    #[inline]
    pub const fn is_painted(self) -> bool {
        self.0 & 4 == 0 && self.0 & 3 != 0
    }

    /// Whether the tile is neutral or enclosed.
    #[inline]
    pub const fn is_bare_floor(self) -> bool {
        self.0 & 3 == 0
    }

    /// Whether the tile is a hole, a wall or an obstacle.
    #[inline]
    pub const fn is_blocked(self) -> bool {
        self.0 & 7 >= State::Destroyed as u16
    }

    /// Whether the tile counts towards its team's score, where only connected paint does.
    #[inline]
    pub const fn scores(self) -> bool {
        matches!(self.state(), State::Connected | State::Enclosed)
    }
}

impl From<Cell> for u32 {
    #[inline]
    fn from(cell: Cell) -> Self {
        cell.0.into()
    }
}

/// A number that stands for no cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0} is not a cell")]
pub struct NotACell(u32);

impl TryFrom<u32> for Cell {
    type Error = NotACell;

    #[inline]
    fn try_from(number: u32) -> Result<Self, Self::Error> {
        let (team, needs_team) = (number >> 3, (1..=4).contains(&(number & 7)));
        if team <= MAX_TEAM.into() && (team != 0) == needs_team {
            Ok(Self(number as u16))
        } else {
            Err(NotACell(number))
        }
    }
}
