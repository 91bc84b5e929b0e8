//! Messages from a client.

use serde::{Deserialize, Serialize};

use crate::{
    EditBatch, Finish, ModeCommand, Rect, Say,
    board::view,
    is_default,
    lenient::{choice, optional, text, whole},
};

/// A message from a client. The first on a connection is `join`, `watch`, `resume` or `host`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ClientMessage {
    /// Takes a seat.
    Join(Join),
    /// Follows a live match, or plays a finished one back.
    Watch(Watch),
    /// Returns to a seat.
    Resume(Resume),
    /// Follows a match as its host or referee, who may send `edit`.
    Host(Host),
    /// Sets the direction that the player holds.
    Move(Move),
    /// Uses a skill.
    Cast(Cast),
    /// Starts a private match or a rematch. Only its leader may: of those connected, the one who came first.
    Start,
    /// Gives up the seat at once, and closes the connection.
    Leave,
    /// Adds a host's edits to the next tick of a realtime clock.
    Edit(EditBatch),
    /// Moves the viewport.
    View(Rect),
    /// Stops ticks until `sync`. `end` still comes.
    Pause,
    /// Asks for a fresh snapshot, and ends a pause.
    Sync,
    /// Asks for a `pong`.
    Ping {
        /// Any number, to be sent back.
        #[serde(default, deserialize_with = "whole")]
        id: u64,
    },
    /// Changes the speed or the place of a finished match that is being watched.
    Playback(Playback),
    /// Passes a message to others in the match.
    Say(Say),
    /// Ends a hosted match. Only its host may.
    Finish(Finish),
    /// Sets the stick that the player holds.
    Steer(Steer),
    /// Chooses the player's weapon.
    Choose(Choose),
    /// Uses an item.
    Use(UseItem),
    /// Asks for an `overview` every second.
    Overview {
        /// Stops them instead.
        #[serde(default)]
        off: bool,
    },
    /// In the lobby, moves to another team that has a free seat.
    Team {
        /// The team.
        #[serde(deserialize_with = "whole")]
        team: u16,
    },
    /// In a private lobby, frees another person's seat. Only its leader may.
    Remove {
        /// Whose seat it is.
        #[serde(deserialize_with = "whole")]
        player: u32,
    },
    /// In a private lobby, sets how well the bots will play. Only its leader may.
    Bots {
        /// `easy`, `normal` or `hard`.
        level: String,
    },
    /// Asks for an action of the mode's own. Its script hears of it after the next tick, or its host at once.
    Command(ModeCommand),
    /// A type that this release does not know.
    #[serde(other)]
    #[cfg_attr(feature = "schema", schemars(skip))]
    Unknown,
}

impl ClientMessage {
    /// Whether it is a player's input, which acts only in the next tick.
    pub fn waits_for_the_tick(&self) -> bool {
        self.seq_and_tick().is_some()
    }

    /// An input's `seq` and `tick`. Any other message has neither.
    pub fn seq_and_tick(&self) -> Option<(Option<u64>, Option<u32>)> {
        let (Self::Move(Move { seq, tick, .. })
        | Self::Cast(Cast { seq, tick, .. })
        | Self::Steer(Steer { seq, tick, .. })
        | Self::Use(UseItem { seq, tick, .. })) = *self
        else {
            return None;
        };
        Some((seq, tick))
    }

    /// Names the tick that is to take an input. Any other message stays as it is.
    pub fn set_tick(&mut self, wanted: u32) {
        if let Self::Move(Move { tick, .. })
        | Self::Cast(Cast { tick, .. })
        | Self::Steer(Steer { tick, .. })
        | Self::Use(UseItem { tick, .. }) = self
        {
            *tick = Some(wanted);
        }
    }
}

/// Takes a seat. It names one of `preset`, `match`, `code` and `rematch`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Join {
    /// Joins an open lobby of this preset, or makes one.
    #[serde(deserialize_with = "text", skip_serializing_if = "is_default")]
    pub preset: Option<String>,
    /// With `preset`, makes a private match. The `welcome` has its code.
    #[serde(skip_serializing_if = "is_default")]
    pub private: bool,
    /// Joins this public match.
    #[serde(rename = "match", deserialize_with = "text", skip_serializing_if = "is_default")]
    pub match_id: Option<String>,
    /// Joins the private match that has this code.
    #[serde(deserialize_with = "text", skip_serializing_if = "is_default")]
    pub code: Option<String>,
    /// What others see.
    #[serde(deserialize_with = "text", skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// The team to play on. With 0 the server picks one.
    #[serde(deserialize_with = "whole", skip_serializing_if = "is_default")]
    pub team: u16,
    /// A token from the game's backend, where the server asks for one.
    #[serde(deserialize_with = "text", skip_serializing_if = "is_default")]
    pub jwt: Option<String>,
    /// The part of the board to be sent. The default is all of it.
    #[serde(deserialize_with = "view", skip_serializing_if = "is_default")]
    pub view: Option<Rect>,
    /// With `preset`, a secret that friends share. They are seated together once `party_size` of them have come.
    #[serde(deserialize_with = "text", skip_serializing_if = "is_default")]
    pub party: Option<String>,
    /// How many are in the party.
    #[serde(deserialize_with = "whole", skip_serializing_if = "is_default")]
    pub party_size: u32,
    /// A seat's token from a finished match. All who played it get one new match, with the same teams.
    #[serde(deserialize_with = "text", skip_serializing_if = "is_default")]
    pub rematch: Option<String>,
    /// Makes a retry harmless: a join with the same key returns to the same seat. It opens that seat, so it is a
    /// secret: 16 to 128 random characters, new for each match that the player asks for.
    #[serde(deserialize_with = "text", skip_serializing_if = "is_default")]
    pub key: Option<String>,
}

impl Join {
    /// Asks to play again with those of a finished match, by a seat's token from it.
    pub fn rematch(token: impl Into<String>) -> Self {
        Self { rematch: Some(token.into()), ..Self::default() }
    }

    /// Waits for `size` friends in all who give this secret, to be seated with them.
    pub fn in_party(self, secret: impl Into<String>, size: u32) -> Self {
        Self { party: Some(secret.into()), party_size: size, ..self }
    }

    /// Asks for a seat in any open lobby of a preset.
    pub fn preset(preset: impl Into<String>) -> Self {
        Self { preset: Some(preset.into()), ..Self::default() }
    }

    /// Asks for a seat in a public match.
    pub fn match_id(id: impl Into<String>) -> Self {
        Self { match_id: Some(id.into()), ..Self::default() }
    }

    /// Asks for a seat in a private match.
    pub fn code(code: impl Into<String>) -> Self {
        Self { code: Some(code.into()), ..Self::default() }
    }

    /// Sets the token that a server with logins asks for.
    pub fn with_jwt(self, jwt: impl Into<String>) -> Self {
        Self { jwt: Some(jwt.into()), ..self }
    }

    /// Sets the name that others see.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }
}

/// How much of a match a watcher is sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Feed {
    /// Everything.
    #[default]
    Full,
    /// Scores, events and the phase.
    Scores,
}

/// Follows a match. It names `match` or `code`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Watch {
    /// A match that is not private.
    #[serde(rename = "match", deserialize_with = "text", skip_serializing_if = "is_default")]
    pub match_id: Option<String>,
    /// A private match's code.
    #[serde(deserialize_with = "text", skip_serializing_if = "is_default")]
    pub code: Option<String>,
    /// How much to send.
    #[serde(deserialize_with = "choice")]
    pub feed: Feed,
    /// On the `scores` feed, the most messages a second. With 0 every tick is sent.
    #[serde(deserialize_with = "whole", skip_serializing_if = "is_default")]
    pub rate: u32,
    /// A token from the game's backend, where the server asks for one.
    #[serde(deserialize_with = "text", skip_serializing_if = "is_default")]
    pub jwt: Option<String>,
    /// The admin token, which opens any match with no code and no `jwt`.
    #[serde(deserialize_with = "text", skip_serializing_if = "is_default")]
    pub token: Option<String>,
    /// On the `full` feed, the part of the board to be sent.
    #[serde(deserialize_with = "view", skip_serializing_if = "is_default")]
    pub view: Option<Rect>,
}

impl Watch {
    /// Asks for the `full` feed of a match that is not private.
    pub fn match_id(id: impl Into<String>) -> Self {
        Self { match_id: Some(id.into()), ..Self::default() }
    }

    /// Asks for the `full` feed of a private match.
    pub fn code(code: impl Into<String>) -> Self {
        Self { code: Some(code.into()), ..Self::default() }
    }
}

/// Returns to a seat.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Resume {
    /// From the seat's `welcome`.
    pub token: String,
    /// The part of the board to be sent.
    #[serde(default, deserialize_with = "view", skip_serializing_if = "is_default")]
    pub view: Option<Rect>,
    /// The server needs none for a resume. A library uses it to fetch the result, if the match has ended meanwhile.
    #[serde(default, deserialize_with = "text", skip_serializing_if = "is_default")]
    pub jwt: Option<String>,
}

impl Resume {
    /// Asks for the seat that a token holds.
    pub fn new(token: impl Into<String>, view: Option<Rect>) -> Self {
        Self { token: token.into(), view, jwt: None }
    }
}

/// Follows a hosted match as its host.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Host {
    /// The match's `host_token`.
    pub token: String,
    /// How much to send.
    #[serde(default, deserialize_with = "choice")]
    pub feed: Feed,
    /// On the `full` feed, the part of the board to be sent.
    #[serde(default, deserialize_with = "view", skip_serializing_if = "is_default")]
    pub view: Option<Rect>,
}

impl Host {
    /// Asks for the `full` feed of the match that a token opens.
    pub fn new(token: impl Into<String>) -> Self {
        Self { token: token.into(), ..Self::default() }
    }
}

/// A way to walk or face.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Dir {
    /// Towards row 0.
    Up,
    /// Away from row 0.
    Down,
    /// Towards column 0.
    Left,
    /// Away from column 0.
    Right,
    /// Stand still. Nobody faces this way.
    #[default]
    Stop,
}

/// Sets the direction that the player holds until the next `move`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Move {
    /// The direction.
    pub dir: Dir,
    /// The sender's number for this input, which shows in `players` once a tick has taken it.
    #[serde(default, deserialize_with = "optional", skip_serializing_if = "is_default")]
    pub seq: Option<u64>,
    /// The tick that is to take it, up to a second ahead. The default, and one that has passed, is the next.
    #[serde(default, deserialize_with = "optional", skip_serializing_if = "is_default")]
    pub tick: Option<u32>,
}

impl Move {
    /// A direction to hold.
    pub fn new(dir: Dir, seq: Option<u64>) -> Self {
        Self { dir, seq, tick: None }
    }
}

/// Uses a skill in the next tick.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Cast {
    /// A name from the `welcome`.
    pub skill: String,
    /// With `y`, the tile to aim at. The default is straight ahead, at full reach.
    #[serde(default, deserialize_with = "optional", skip_serializing_if = "is_default")]
    pub x: Option<u32>,
    /// The target's row.
    #[serde(default, deserialize_with = "optional", skip_serializing_if = "is_default")]
    pub y: Option<u32>,
    /// As in `move`.
    #[serde(default, deserialize_with = "optional", skip_serializing_if = "is_default")]
    pub seq: Option<u64>,
    /// The tick that is to take it, up to a second ahead. The default, and one that has passed, is the next.
    #[serde(default, deserialize_with = "optional", skip_serializing_if = "is_default")]
    pub tick: Option<u32>,
}

impl Cast {
    /// A skill to use on a tile, or straight ahead.
    pub fn new(skill: impl Into<String>, target: Option<(u32, u32)>, seq: Option<u64>) -> Self {
        let (x, y) = target.unzip();
        Self { skill: skill.into(), x, y, seq, tick: None }
    }
}

/// Sets the stick that the player holds until the next `steer` or `move`. Without free movement, the nearest of the
/// four directions counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Steer {
    /// From −1, left, to 1. It is rounded to thousandths.
    pub x: f64,
    /// From −1, up, to 1.
    pub y: f64,
    /// As in `move`.
    #[serde(default, deserialize_with = "optional", skip_serializing_if = "is_default")]
    pub seq: Option<u64>,
    /// The tick that is to take it, up to a second ahead. The default, and one that has passed, is the next.
    #[serde(default, deserialize_with = "optional", skip_serializing_if = "is_default")]
    pub tick: Option<u32>,
}

impl Steer {
    /// A stick to hold.
    pub fn new((x, y): (f64, f64), seq: Option<u64>) -> Self {
        Self { x, y, seq, tick: None }
    }

    /// Across and down, in thousandths.
    pub fn thousandths(&self) -> [i16; 2] {
        [self.x, self.y].map(|axis| (axis.clamp(-1.0, 1.0) * 1000.0).round() as i16)
    }
}

/// Chooses the player's weapon: in the lobby, or later until it is first used.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Choose {
    /// The name of a skill that has `weapon`.
    pub weapon: String,
}

impl Choose {
    /// A weapon to choose.
    pub fn new(weapon: impl Into<String>) -> Self {
        Self { weapon: weapon.into() }
    }
}

/// Uses an item in the next tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct UseItem {
    /// Its place in the player's `items`, from 0.
    #[serde(deserialize_with = "whole")]
    pub slot: u8,
    /// As in `move`.
    #[serde(default, deserialize_with = "optional", skip_serializing_if = "is_default")]
    pub seq: Option<u64>,
    /// The tick that is to take it, up to a second ahead. The default, and one that has passed, is the next.
    #[serde(default, deserialize_with = "optional", skip_serializing_if = "is_default")]
    pub tick: Option<u32>,
}

impl UseItem {
    /// A slot to use.
    pub fn new(slot: u8, seq: Option<u64>) -> Self {
        Self { slot, seq, tick: None }
    }
}

/// Steers the playback of a finished match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Playback {
    /// A multiple of real time, up to 32. With 0 it stands still.
    #[serde(skip_serializing_if = "is_default")]
    pub speed: Option<f64>,
    /// The tick to go to. A snapshot follows.
    #[serde(deserialize_with = "optional", skip_serializing_if = "is_default")]
    pub tick: Option<u32>,
}

impl Playback {
    /// A change of speed, of place or of both.
    pub fn new(speed: Option<f64>, tick: Option<u32>) -> Self {
        Self { speed, tick }
    }
}
