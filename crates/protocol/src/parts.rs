//! What the optional parts of the rules add to the messages.
//!
//! MessagePack writes the entries of a list as arrays of their fields, so a new field of an entry goes last.

use serde::{Deserialize, Serialize};

use crate::{Rect, lenient::entries};

/// One level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Level {
    /// The experience that it needs.
    pub experience: u32,
    /// What speeds are multiplied by, in thousandths.
    pub speed_factor: u32,
    /// What cooldowns are multiplied by, in thousandths.
    pub cooldown_factor: u32,
    /// How many mines a player may have on the board.
    pub mines: u32,
}

/// A skill's pattern and reach from some level on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Upgrade {
    /// Its name.
    pub skill: String,
    /// That level.
    pub level: u32,
    /// As in `skills`.
    pub reach: u32,
    /// As in `skills`.
    pub pattern: Vec<i32>,
}

/// A kind of status.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Status {
    /// What `gear` calls it.
    pub name: String,
    /// Whether a shield keeps it off.
    pub harmful: bool,
    /// What speed is multiplied by, in thousandths. With 0 the player can neither move nor turn.
    pub speed_factor: u32,
    /// Whether the player goes the opposite way to the one that it holds.
    pub reverses: bool,
    /// Whether it ends and keeps off harmful statuses, and pushes.
    pub shields: bool,
    /// Whether no item can be used.
    pub locks_items: bool,
    /// The skills that cannot be used.
    pub locks_skills: Vec<String>,
    /// Whether walking paints nothing.
    #[serde(default)]
    pub stops_painting: bool,
}

/// A kind of item.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Item {
    /// What `gear`, `things` and `moments` call it.
    pub name: String,
    /// A line for players.
    pub description: String,
    /// Whether it acts as it is picked up, and takes no slot.
    pub instant: bool,
}

/// Where a player is within its tile, under free movement. All are in thousandths of a tile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Body {
    /// Right of the tile's centre, from −500 to 500.
    pub x: i32,
    /// Below it.
    pub y: i32,
    /// What `x` gains each tick, until the player is listed again.
    pub dx: i32,
    /// The same for `y`.
    pub dy: i32,
}

/// All that a player has gained, and is under.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Gear {
    /// Whose it is.
    pub player: u32,
    /// From 1.
    pub level: u32,
    /// All that it has earned.
    pub experience: u32,
    /// The skill that it has chosen, or `""` if the rules have no weapons.
    pub weapon: String,
    /// Whether it may still `choose` another.
    pub can_choose: bool,
    /// For each slot, the item's name or `""`.
    pub items: Vec<String>,
    /// One that runs out is not listed again.
    #[serde(deserialize_with = "entries")]
    pub statuses: Vec<ActiveStatus>,
}

/// A status that a player is under.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ActiveStatus {
    /// Its name.
    pub name: String,
    /// The first tick in which it holds.
    pub since: u32,
    /// The first tick in which it no longer does.
    pub until: u32,
}

/// Something on the board besides paint and players. It stays until `gone` lists it, or its `area` is out of view.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Thing {
    /// Its number in the match.
    pub id: u32,
    /// `mine`, `item`, `runner`, `disc` or `lane`.
    pub kind: String,
    /// The name of its item or its event.
    pub name: String,
    /// Whose it is, or 0.
    pub player: u32,
    /// That player's team, or 0.
    pub team: u16,
    /// In thousandths of a tile, with the centre of column n at 1000 n. A lane's is where its sweep begins.
    pub x: i32,
    /// The same for rows.
    pub y: i32,
    /// What a runner's `x` gains each tick, or a lane's front from `starts_at` on.
    pub dx: i32,
    /// The same for `y`.
    pub dy: i32,
    /// The tick from which a mine warns, or in which a lane's sweep begins; otherwise the tick that made it.
    pub starts_at: u32,
    /// The tick in which it bursts, strikes or ends. An item has 0.
    pub ends_at: u32,
    /// A disc's radius or a lane's width, in thousandths of a tile; or a mine's depth in a chain, from 1.
    pub size: u32,
    /// The smallest rectangle that holds all that it covers or threatens.
    pub area: Rect,
    /// The indexes of the tiles that a mine would hit now.
    pub tiles: Vec<u32>,
}

/// Something that happened in this tick, for a flash or a sound.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Moment {
    /// `hit`, `blocked`, `level`, `picked_up`, `used`, `stolen`, `burst` or `struck`.
    pub kind: String,
    /// The name of its item or its event.
    pub name: String,
    /// Whom it happened to, or 0.
    pub player: u32,
    /// Who caused it, or 0.
    pub by: u32,
    /// The column of its tile.
    pub x: u32,
    /// The row.
    pub y: u32,
    /// A burst's depth in a chain, or the radius of a disc that struck, as in `things`.
    pub size: u32,
    /// The indexes of the tiles that a burst hit.
    pub tiles: Vec<u32>,
}

/// Whether a player is on the board, and under trails how it has fared. One that has no entry is on the board.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Life {
    /// Whose it is.
    pub player: u32,
    /// If it is not, its entry in `players` only says where it last was.
    pub alive: bool,
    /// The column that it is in, for a viewport to go to.
    pub x: u32,
    /// The row.
    pub y: u32,
    /// Rivals whose deaths it caused.
    pub kills: u32,
    /// Its own deaths.
    pub deaths: u32,
    /// While it is dead: `trail`, `head_on`, `wall` or `no_land` under trails, and `knocked_out` or `eliminated` by a referee.
    pub cause: String,
    /// Who caused that, which may be the player itself, or 0.
    pub killer: u32,
    /// While it is dead, the first tick in which a `move` brings it back. One that is knocked out returns then by itself.
    pub back_at: u32,
    /// Whether it has just appeared with no clear way ahead, and stands still until its first `move`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub waits: bool,
}

/// What one player did in a round of trails.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Tally {
    /// The player.
    pub player: u32,
    /// The team that it was.
    pub team: u16,
    /// What the player typed. Show it as text only.
    pub name: String,
    /// Whether no person was behind it.
    pub bot: bool,
    /// Its land at the end, which is 0 if it had left.
    pub land: u32,
    /// The most that it had at once.
    pub most_land: u32,
    /// Rivals whose deaths it caused.
    pub kills: u32,
    /// Its own deaths.
    pub deaths: u32,
}

/// A status that a skill gives its user, from the tick that takes the cast.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SkillStatus {
    /// The skill's name.
    pub skill: String,
    /// The status's name.
    pub status: String,
    /// How many ticks it holds in.
    pub ticks: u32,
}
