//! What a referee does, and what clients are shown of it.

use serde::{Deserialize, Serialize};

use crate::{
    Edit, Rect,
    board::view,
    is_default,
    lenient::{optional, signed, whole, wholes},
};

/// What an action does. Each is the call of the same name in a script.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ActionOp {
    /// Adds `points` to those of `team`.
    #[default]
    AddPoints,
    /// Puts `team` out.
    Eliminate,
    /// Ends the match, with `ranks` and `data` if they are given.
    Finish,
    /// Puts `player` on the tile at `x` and `y`.
    Teleport,
    /// Moves `player` to `team`.
    SetTeam,
    /// Puts `player` under `status` for `seconds`.
    Inflict,
    /// Ends that `status` of `player`.
    Cure,
    /// Takes `player` off the board for `seconds`.
    KnockOut,
    /// Shows `display` under `id`.
    Show,
    /// Takes the display with this `id` away.
    Hide,
    /// Sends `text` to everyone, or to those in `to`.
    Announce,
    /// Tells bots, or those in `to`, that it pays to be in `area`. With no `area`, the goal with this `id` is taken back.
    Goal,
    /// Makes `edit`.
    Edit,
}

/// One decision of a referee. Its `op` says which other keys it needs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Action {
    /// What is done.
    pub op: ActionOp,
    /// The team.
    #[serde(default, deserialize_with = "whole", skip_serializing_if = "is_default")]
    pub team: u16,
    /// A whole number, which may be negative. A team's points stop at 0.
    #[serde(default, deserialize_with = "signed", skip_serializing_if = "is_default")]
    pub points: Option<i32>,
    /// The player's id.
    #[serde(default, deserialize_with = "whole", skip_serializing_if = "is_default")]
    pub player: u32,
    /// A column.
    #[serde(default, deserialize_with = "optional", skip_serializing_if = "is_default")]
    pub x: Option<u32>,
    /// A row.
    #[serde(default, deserialize_with = "optional", skip_serializing_if = "is_default")]
    pub y: Option<u32>,
    /// The name of one of the preset's statuses.
    #[serde(default, skip_serializing_if = "is_default")]
    pub status: String,
    /// How long it lasts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub seconds: Option<f64>,
    /// The referee's own name for a display or a goal.
    #[serde(default, skip_serializing_if = "is_default")]
    pub id: String,
    /// What to show.
    #[serde(default, skip_serializing_if = "is_default")]
    pub display: Option<Display>,
    /// What to announce.
    #[serde(default, skip_serializing_if = "is_default")]
    pub text: String,
    /// Whom an announcement or a goal is for. The default is everyone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub to: Option<Recipient>,
    /// A goal's place.
    #[serde(default, deserialize_with = "view", skip_serializing_if = "is_default")]
    pub area: Option<Rect>,
    /// The teams from first to last. Without it, the scores decide.
    #[serde(default, deserialize_with = "wholes", skip_serializing_if = "is_default")]
    pub ranks: Vec<u16>,
    /// Up to 2,048 bytes for the result.
    #[serde(default, skip_serializing_if = "is_default")]
    pub data: String,
    /// The edit.
    #[serde(default, skip_serializing_if = "is_default")]
    pub edit: Option<Edit>,
}

impl Action {
    /// Adds to a team's points.
    pub fn add_points(team: u16, points: i32) -> Self {
        Self { op: ActionOp::AddPoints, team, points: Some(points), ..Self::default() }
    }

    /// Shows something, in place of anything with the same id.
    pub fn show(id: impl Into<String>, display: Display) -> Self {
        Self { op: ActionOp::Show, id: id.into(), display: Some(display), ..Self::default() }
    }
}

/// One team or one player.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Recipient {
    /// The team.
    #[serde(deserialize_with = "whole", skip_serializing_if = "is_default")]
    pub team: u16,
    /// The player.
    #[serde(deserialize_with = "whole", skip_serializing_if = "is_default")]
    pub player: u32,
}

/// Something that a client can draw without knowing the mode. Even in MessagePack it is a map.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Display {
    /// The referee's own name for it. In an action, it stands beside the display and not in it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub id: String,
    /// `zone`, `marker`, `meter`, `text` or `button`.
    pub kind: String,
    /// Its label. Show it as text only.
    #[serde(default, skip_serializing_if = "is_default")]
    pub text: String,
    /// The team whose colour it has.
    #[serde(default, deserialize_with = "whole", skip_serializing_if = "is_default")]
    pub team: u16,
    /// Who sees it, unless everyone does.
    #[serde(default, skip_serializing_if = "is_default")]
    pub to: Option<Recipient>,
    /// A zone's tiles.
    #[serde(default, deserialize_with = "view", skip_serializing_if = "is_default")]
    pub area: Option<Rect>,
    /// A marker's column.
    #[serde(default, deserialize_with = "optional", skip_serializing_if = "is_default")]
    pub x: Option<u32>,
    /// A marker's row.
    #[serde(default, deserialize_with = "optional", skip_serializing_if = "is_default")]
    pub y: Option<u32>,
    /// In place of `x` and `y`, the player who carries a marker.
    #[serde(default, deserialize_with = "whole", skip_serializing_if = "is_default")]
    pub player: u32,
    /// A marker's picture: a name such as `flag`, or an emoji.
    #[serde(default, skip_serializing_if = "is_default")]
    pub icon: String,
    /// How full a meter is. It is kept to three decimal places.
    #[serde(default, skip_serializing_if = "is_default")]
    pub value: Option<f64>,
    /// The value of a full meter.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max: Option<f64>,
    /// The `name` of the `command` that a button sends.
    #[serde(default, skip_serializing_if = "is_default")]
    pub command: String,
}

/// An action of the mode's own, for its script or its host.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ModeCommand {
    /// Up to 64 bytes.
    pub name: String,
    /// Up to 1,024 bytes. Check it as you would any input.
    #[serde(default)]
    pub data: String,
    /// Who sent it. The server fills this in for the host.
    #[serde(default, deserialize_with = "whole", skip_serializing_if = "is_default")]
    pub from: u32,
}
