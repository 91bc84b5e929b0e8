//! Boards, as scenarios and hosts write them.

use paintwar_territory as territory;
use serde::{Deserialize, Serialize};

use crate::lenient::{choice, optional, whole};

pub(crate) fn one() -> u32 {
    1
}

/// Reads a viewport. Unity's `JsonUtility` writes an unset object as one full of zeros.
pub(crate) fn view<'de, D: serde::Deserializer<'de>>(reader: D) -> Result<Option<Rect>, D::Error> {
    Ok(Option::deserialize(reader)?.filter(|rect| *rect != Rect::default()))
}

/// A rectangle of tiles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Rect {
    /// The left column.
    #[serde(deserialize_with = "whole")]
    pub x: u32,
    /// The top row.
    #[serde(deserialize_with = "whole")]
    pub y: u32,
    /// The width.
    #[serde(default = "one", deserialize_with = "whole")]
    pub w: u32,
    /// The height.
    #[serde(default = "one", deserialize_with = "whole")]
    pub h: u32,
}

/// A rectangle that belongs to a team: a base, or paint on a starting board.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Base {
    /// From 1 to 1024.
    #[serde(deserialize_with = "whole")]
    pub team: u16,
    /// The left column.
    #[serde(deserialize_with = "whole")]
    pub x: u32,
    /// The top row.
    #[serde(deserialize_with = "whole")]
    pub y: u32,
    /// The width.
    #[serde(default = "one", deserialize_with = "whole")]
    pub w: u32,
    /// The height.
    #[serde(default = "one", deserialize_with = "whole")]
    pub h: u32,
}

/// What surrounding unpainted floor does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Enclosure {
    /// Nothing.
    #[default]
    Off,
    /// It scores for as long as it is surrounded.
    Score,
    /// It scores, and is painted for its encloser in the next tick.
    Capture,
}

/// Which paint scores.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Scoring {
    /// Only paint that is joined to a base.
    #[default]
    Connected,
    /// Isolated and loose paint too.
    Painted,
}

/// What a team's score counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Scored {
    /// Its tiles.
    #[default]
    Tiles,
    /// The points that a script or a host has given it.
    Points,
}

/// A starting board. It is laid in this order, later over earlier: paint, obstacles, walls, bases.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Board {
    /// From 1 to 4096.
    #[serde(deserialize_with = "whole")]
    pub width: u32,
    /// From 1 to 4096.
    #[serde(deserialize_with = "whole")]
    pub height: u32,
    /// How long isolated paint lasts. The default is 60.
    #[serde(default, deserialize_with = "optional", skip_serializing_if = "Option::is_none")]
    pub grace_ticks: Option<u32>,
    /// What surrounding floor does.
    #[serde(default, deserialize_with = "choice")]
    pub enclosure: Enclosure,
    /// Which paint scores.
    #[serde(default, deserialize_with = "choice", skip_serializing_if = "crate::is_default")]
    pub scoring: Scoring,
    /// At least one for every team, unless the match's create names its `teams`.
    pub bases: Vec<Base>,
    /// Paint that is there from the start.
    #[serde(default)]
    pub paint: Vec<Base>,
    /// Walls that can be cleared.
    #[serde(default)]
    pub obstacles: Vec<Rect>,
    /// Permanent walls.
    #[serde(default)]
    pub walls: Vec<Rect>,
}

impl Board {
    /// A board that has nothing on it but its bases.
    pub fn new(width: u32, height: u32, bases: Vec<Base>) -> Self {
        Self { width, height, bases, ..Self::default() }
    }

    /// The board that this describes. An error names the entry at fault.
    pub fn build(&self) -> Result<territory::Board, String> {
        let at = |list: &'static str, position: usize| move |error| format!("{list}[{position}]: {error}");
        let mut board = territory::Board::new(self.width, self.height).map_err(|error| error.to_string())?;
        let grace = self.grace_ticks.unwrap_or(board.grace_ticks());
        board.set_grace_ticks(grace).map_err(|error| format!("grace_ticks: {error}"))?;
        board.set_enclosure(match self.enclosure {
            Enclosure::Off => territory::Enclosure::Off,
            Enclosure::Score => territory::Enclosure::Score,
            Enclosure::Capture => territory::Enclosure::Capture,
        });
        board.set_scoring(match self.scoring {
            Scoring::Connected => territory::Scoring::Connected,
            Scoring::Painted => territory::Scoring::Painted,
        });
        let rect = |base: &Base| territory::Rect::new(base.x, base.y, base.w, base.h);
        for (position, paint) in self.paint.iter().enumerate() {
            board.paint(paint.team, rect(paint)).map_err(at("paint", position))?;
        }
        for (position, &obstacle) in self.obstacles.iter().enumerate() {
            board.add_obstacle(obstacle.into()).map_err(at("obstacles", position))?;
        }
        for (position, &wall) in self.walls.iter().enumerate() {
            board.add_wall(wall.into()).map_err(at("walls", position))?;
        }
        for (position, base) in self.bases.iter().enumerate() {
            board.add_base(base.team, rect(base)).map_err(at("bases", position))?;
        }
        Ok(board)
    }
}

impl From<Rect> for territory::Rect {
    fn from(Rect { x, y, w, h }: Rect) -> Self {
        Self { x, y, w, h }
    }
}

impl From<territory::Rect> for Rect {
    fn from(territory::Rect { x, y, w, h }: territory::Rect) -> Self {
        Self { x, y, w, h }
    }
}

impl From<territory::Base> for Base {
    fn from(territory::Base { team, rect }: territory::Base) -> Self {
        Self { team, x: rect.x, y: rect.y, w: rect.w, h: rect.h }
    }
}

impl From<territory::Enclosure> for Enclosure {
    fn from(enclosure: territory::Enclosure) -> Self {
        match enclosure {
            territory::Enclosure::Score => Self::Score,
            territory::Enclosure::Capture => Self::Capture,
            territory::Enclosure::Off => Self::Off,
        }
    }
}

impl From<territory::Scoring> for Scoring {
    fn from(scoring: territory::Scoring) -> Self {
        match scoring {
            territory::Scoring::Connected => Self::Connected,
            territory::Scoring::Painted => Self::Painted,
        }
    }
}
