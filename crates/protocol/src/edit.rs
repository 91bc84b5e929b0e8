//! Edits, as scenarios and hosts write them.

use paintwar_territory::{self as territory, Shape, Stroke};
use serde::{Deserialize, Serialize};

use crate::{
    Rect, is_default,
    lenient::{optional, signed, whole},
};

/// What an edit does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Op {
    /// Gives floor to `team`.
    #[default]
    Paint,
    /// Makes painted floor neutral: all of it, or that of `team`.
    Erase,
    /// Makes floor a hole.
    Destroy,
    /// Makes a hole or an obstacle neutral floor.
    Clear,
    /// Paints what the paint of `team` surrounds within the rectangle.
    Fill,
    /// Makes floor an obstacle.
    Block,
    /// Stands a base of `team`.
    AddBase,
    /// Removes each base of `team` that has a tile in the rectangle.
    RemoveBase,
}

/// A change to a rectangle, a disc or a stroke. `remove_base`, and `erase` with a `team`, may leave all three out,
/// and then cover the board.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Edit {
    /// What is done.
    pub op: Op,
    /// Whose paint or base. `destroy`, `block` and `clear` leave it out, or at 0.
    #[serde(default, deserialize_with = "whole", skip_serializing_if = "is_default")]
    pub team: u16,
    /// The left column, or with `r` that of the centre.
    #[serde(default, deserialize_with = "signed", skip_serializing_if = "is_default")]
    pub x: Option<i32>,
    /// The top row, or with `r` that of the centre.
    #[serde(default, deserialize_with = "signed", skip_serializing_if = "is_default")]
    pub y: Option<i32>,
    /// The width. The default is 1.
    #[serde(default, deserialize_with = "optional", skip_serializing_if = "is_default")]
    pub w: Option<u32>,
    /// The height. The default is 1.
    #[serde(default, deserialize_with = "optional", skip_serializing_if = "is_default")]
    pub h: Option<u32>,
    /// In place of `w` and `h`, the radius of a round brush, from 0 to 256.
    #[serde(default, deserialize_with = "optional", skip_serializing_if = "is_default")]
    pub r: Option<u32>,
    /// With `r` and `y2`, the column that the brush is drawn to.
    #[serde(default, deserialize_with = "signed", skip_serializing_if = "is_default")]
    pub x2: Option<i32>,
    /// The row that the brush is drawn to.
    #[serde(default, deserialize_with = "signed", skip_serializing_if = "is_default")]
    pub y2: Option<i32>,
    /// The player whom the result credits, from 1 to 65535. It need not have a seat.
    #[serde(default, deserialize_with = "whole", skip_serializing_if = "is_default")]
    pub player: u16,
}

impl Edit {
    /// An edit of the whole board. `team` is 0 for an operation that takes none.
    pub fn board(op: Op, team: u16) -> Self {
        Self { op, team, ..Self::default() }
    }

    /// An edit of a rectangle.
    pub fn rect(op: Op, team: u16, Rect { x, y, w, h }: Rect) -> Self {
        let [x, y] = [x, y].map(|at| Some(at.try_into().unwrap_or(i32::MAX)));
        Self { x, y, w: Some(w), h: Some(h), ..Self::board(op, team) }
    }

    /// An edit by a round brush, drawn from one tile to another or to the same one.
    pub fn stroke(op: Op, team: u16, (x, y): (i32, i32), (x2, y2): (i32, i32), r: u32) -> Self {
        Self { x: Some(x), y: Some(y), x2: Some(x2), y2: Some(y2), r: Some(r), ..Self::board(op, team) }
    }

    /// The same edit, made by a player.
    pub fn by(self, player: u16) -> Self {
        Self { player, ..self }
    }

    /// The territory's form of some edits. An error names the one at fault.
    pub fn convert(edits: &[Self]) -> Result<Vec<territory::Edit>, String> {
        let mut converted = Vec::with_capacity(edits.len());
        for (position, edit) in edits.iter().enumerate() {
            converted.push(edit.to_territory().map_err(|fault| format!("edit {position}: {fault}"))?);
        }
        Ok(converted)
    }

    /// The territory's form of it.
    pub fn to_territory(&self) -> Result<territory::Edit, String> {
        let op = self.op.with_team(self.team)?;
        Ok(territory::Edit::new(op, self.shape(op)?).by(self.player))
    }

    fn shape(&self, op: territory::Op) -> Result<Shape, String> {
        let may_cover_board = matches!(op, territory::Op::EraseTeam(_) | territory::Op::RemoveBase(_));
        let Some((x, y)) = self.x.zip(self.y) else {
            let is_bare = *self == Self::board(self.op, self.team).by(self.player);
            return if may_cover_board && is_bare { Ok(Shape::Board) } else { Err("it needs `x` and `y`".into()) };
        };
        match (self.r, self.x2, self.y2) {
            (Some(_), ..) if self.w.or(self.h).is_some() => Err("`r` takes the place of `w` and `h`".into()),
            (Some(r), None, None) => Ok(Shape::Stroke(Stroke::disc((x, y), r))),
            (Some(r), Some(x2), Some(y2)) => Ok(Shape::Stroke(Stroke::new((x, y), (x2, y2), r))),
            (None, None, None) if x < 0 || y < 0 => Err(format!("the rectangle at x={x} y={y} leaves the board")),
            (None, None, None) => {
                Ok(Shape::Rect(territory::Rect::new(x as u32, y as u32, self.w.unwrap_or(1), self.h.unwrap_or(1))))
            }
            _ => Err("a stroke needs all of `r`, `x2` and `y2`".into()),
        }
    }
}

impl Op {
    fn with_team(self, team: u16) -> Result<territory::Op, String> {
        let needed = |name: &str| if team == 0 { Err(format!("`{name}` needs a `team`")) } else { Ok(team) };
        let none = |name: &str, op| if team == 0 { Ok(op) } else { Err(format!("`{name}` takes no `team`")) };
        match self {
            Self::Paint => needed("paint").map(territory::Op::Paint),
            Self::Fill => needed("fill").map(territory::Op::Fill),
            Self::AddBase => needed("add_base").map(territory::Op::AddBase),
            Self::RemoveBase => needed("remove_base").map(territory::Op::RemoveBase),
            Self::Erase => Ok(if team == 0 { territory::Op::Erase } else { territory::Op::EraseTeam(team) }),
            Self::Destroy => none("destroy", territory::Op::Destroy),
            Self::Block => none("block", territory::Op::Block),
            Self::Clear => none("clear", territory::Op::Clear),
        }
    }
}
