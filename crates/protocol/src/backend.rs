//! The bodies of the routes that only a game's backend uses: rosters, bans, deliveries and uploaded presets.

use serde::{Deserialize, Serialize};

use crate::{
    is_default,
    lenient::{optional, text, whole},
};

/// Someone for whom a match keeps a seat.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Invitation {
    /// The `sub` of their JWT.
    pub subject: String,
    /// Their team. The default is one with the fewest.
    #[serde(default, deserialize_with = "optional", skip_serializing_if = "is_default")]
    pub team: Option<u16>,
}

/// What a player did over a match. Players who share a deed each get all of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Figures {
    /// Tiles that it won for its team.
    pub painted: u64,
    /// Other teams' tiles that it cut off.
    pub cut: u64,
    /// Its own team's tiles that it cut off.
    #[serde(default)]
    pub team_damage: u64,
    /// Isolated tiles that it joined again.
    pub restored: u64,
    /// Skills that it used.
    pub casts: u32,
    /// For how long in play a person was connected to the seat.
    pub connected_seconds: u32,
}

/// Asks for a ban. It has `subject` or `address`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct CreateBan {
    /// The `sub` of a JWT.
    #[serde(default, deserialize_with = "text", skip_serializing_if = "is_default")]
    pub subject: Option<String>,
    /// An address, or a range such as `192.0.2.0/24`. An IPv6 address stands for its /64.
    #[serde(default, deserialize_with = "text", skip_serializing_if = "is_default")]
    pub address: Option<String>,
    /// How long it lasts.
    #[serde(deserialize_with = "whole")]
    pub seconds: u32,
    /// A note for other admins, of up to 256 bytes.
    #[serde(default, deserialize_with = "text", skip_serializing_if = "is_default")]
    pub reason: Option<String>,
}

/// A ban that is in force.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Ban {
    /// What lifts it. A later ban of the same subject or address has the same id, and replaces it.
    pub id: String,
    /// Who is banned.
    #[serde(default, skip_serializing_if = "is_default")]
    pub subject: Option<String>,
    /// The range that is banned.
    #[serde(default, skip_serializing_if = "is_default")]
    pub address: Option<String>,
    /// When it ends, in seconds since 1970.
    pub until: u64,
    /// The admin's note.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reason: Option<String>,
}

/// The bans that are in force.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct BanList {
    /// In order of id.
    pub bans: Vec<Ban>,
    /// The `after` for the next page, if there may be one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
}

/// A result that the webhook has yet to take.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Delivery {
    /// The match's id.
    pub id: String,
    /// How many times it has been posted.
    pub attempts: u32,
    /// Why the last post failed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cause: String,
}

/// A page of deliveries, in order of id.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct DeliveryPage {
    /// The deliveries.
    pub deliveries: Vec<Delivery>,
    /// The `after` of the next page, if there may be one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub next: Option<String>,
    /// Whether the webhook has answered 410, so that nothing is being posted.
    pub stopped: bool,
}

/// Asks for a person's seat in a match to be freed, because they are taking one in another.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct ReleaseSeat {
    /// The person's subject, or the digest that stands for one.
    pub holder: String,
}

/// A preset as it is uploaded.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct PresetSource {
    /// The preset's TOML. It may extend one of the server's own presets, and cannot have `map.file`.
    pub toml: String,
    /// The text of a map file.
    #[serde(default, deserialize_with = "text", skip_serializing_if = "is_default")]
    pub map: Option<String>,
    /// The text of a Luau script.
    #[serde(default, deserialize_with = "text", skip_serializing_if = "is_default")]
    pub script: Option<String>,
}
