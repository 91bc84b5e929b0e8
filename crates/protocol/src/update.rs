//! The state of a match, and changes to it.
//!
//! MessagePack writes the entries of a list as arrays of their fields, so a new field of an entry goes last.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::{
    Base, Body, Dir, Display, Gear, Life, Moment, Phase, Rect, Thing, is_default,
    lenient::{entries, optional_entry, or_default},
};

/// The body of a `snapshot`, a `tick` or a `view`. Every part has all of its fields that are not lists.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Update {
    /// The tick whose end it shows.
    pub tick: u32,
    /// On every snapshot, and on a tick when it or `phase_ends_at` changes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub phase: Option<Phase>,
    /// With `phase`, the tick at which it ends. It is left out when the phase has no clock.
    #[serde(default, skip_serializing_if = "is_default")]
    pub phase_ends_at: Option<u32>,
    /// On the `full` feed, the checksum of the board or of the view.
    #[serde(default, skip_serializing_if = "is_default")]
    pub checksum: Option<u32>,
    /// In a snapshot or a `view`, the viewport in force: what was asked for, rounded out to whole chunks.
    #[serde(default, skip_serializing_if = "is_default")]
    pub view: Option<Rect>,
    /// The `seq` of the last `edit` that a tick has taken: in a snapshot, and for a host in the tick that took it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub edit_seq: Option<u64>,
    /// With `edit_seq` in a tick, the last `seq` that is in the store. A crash cannot lose it or those before it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stored_seq: Option<u64>,
    /// In a host's snapshot, the `state` that goes with `edit_seq`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub state: Option<String>,
    /// It is on every snapshot and tick while the clock has stopped because the match's host has gone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub waits_for_host: bool,
    /// Whether `bases` lists all that now stand. A snapshot without it has those of the `welcome`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bases_changed: bool,
    /// With `bases_changed`, every team's bases.
    #[serde(default, deserialize_with = "entries", skip_serializing_if = "Vec::is_empty")]
    pub bases: Vec<Base>,
    /// All teams in a snapshot, and those that changed in a tick.
    #[serde(default, deserialize_with = "entries", skip_serializing_if = "Vec::is_empty")]
    pub scores: Vec<Score>,
    /// One for each kind and team.
    #[serde(default, deserialize_with = "entries", skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<Event>,
    /// Everyone in a snapshot; in a tick, those who joined, dropped or came back.
    #[serde(default, deserialize_with = "entries", skip_serializing_if = "Vec::is_empty")]
    pub roster: Vec<RosterEntry>,
    /// The ids of players who gave up their seats.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left: Vec<u32>,
    /// Index, length and cell of each run. In a snapshot, a tile that is not listed is 0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tiles: Runs,
    /// In a snapshot or a `view`: index, length and deadline of each run of isolated tiles.
    #[serde(default, skip_serializing_if = "is_default")]
    pub deadlines: Runs,
    /// Everyone in a snapshot; in a tick, those whose tile, facing, speed or `seq` changed.
    #[serde(default, deserialize_with = "entries", skip_serializing_if = "Vec::is_empty")]
    pub players: Vec<Player>,
    /// The skills that were used in this tick.
    #[serde(default, deserialize_with = "entries", skip_serializing_if = "Vec::is_empty")]
    pub casts: Vec<CastEvent>,
    /// The skills that are not ready, of each player who comes into view; or that an item has made ready.
    #[serde(default, deserialize_with = "entries", skip_serializing_if = "Vec::is_empty")]
    pub cooldowns: Vec<Cooldown>,
    /// Where the rules have any: that of each player who comes into view, or whose gear changed.
    #[serde(default, deserialize_with = "entries", skip_serializing_if = "Vec::is_empty")]
    pub gear: Vec<Gear>,
    /// Those that come into view or changed.
    #[serde(default, deserialize_with = "entries", skip_serializing_if = "Vec::is_empty")]
    pub things: Vec<Thing>,
    /// The ids of the things that are no more.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gone: Vec<u32>,
    /// What else happened in this tick.
    #[serde(default, deserialize_with = "entries", skip_serializing_if = "Vec::is_empty")]
    pub moments: Vec<Moment>,
    /// Like `tiles`, for a second layer: a trail is loose paint of its team, and 0 is none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub trails: Runs,
    /// The checksum of that layer, when it is not 0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub trail_checksum: u32,
    /// On the `full` feed. A snapshot has everyone under trails, and otherwise those who are off the board. A tick has
    /// those that changed.
    #[serde(default, deserialize_with = "entries", skip_serializing_if = "Vec::is_empty")]
    pub lives: Vec<Life>,
    /// The teams that are out: all in a snapshot, and the new ones in a tick.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub eliminated: Vec<u16>,
    /// All that this client may see in a snapshot, and those that changed in a tick.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub displays: Vec<Display>,
    /// The ids of the displays that this client sees no more.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hidden: Vec<String>,
    /// Passing lines from the referee. Show them as text only.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub announcements: Vec<String>,
    /// Whether another part follows.
    #[serde(default, skip_serializing_if = "is_default")]
    pub more: bool,
    /// Which part this is, from 0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub part: u32,
}

/// A flat list of triples: a tile's index, a length and a value. MessagePack packs it into bytes, as LEB128.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct Runs(pub Vec<u32>);

impl Runs {
    /// The triples.
    pub fn triples(&self) -> &[[u32; 3]] {
        self.0.as_chunks().0
    }

    /// Adds a triple.
    pub fn push(&mut self, index: u32, len: u32, value: u32) {
        self.0.extend([index, len, value]);
    }
}

impl FromIterator<paintwar_territory::Run> for Runs {
    fn from_iter<I: IntoIterator<Item = paintwar_territory::Run>>(runs: I) -> Self {
        Self(runs.into_iter().flat_map(|run| [run.index, run.len, run.cell.into()]).collect())
    }
}

impl<'de> Deserialize<'de> for Runs {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        reader.deserialize_any(Self::default())
    }
}

impl<'de> de::Visitor<'de> for Runs {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of numbers, or their LEB128 bytes")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(mut self, mut numbers: A) -> Result<Self, A::Error> {
        while let Some(number) = numbers.next_element()? {
            self.0.push(number);
        }
        Ok(self)
    }

    fn visit_bytes<E: de::Error>(mut self, bytes: &[u8]) -> Result<Self, E> {
        for number in bytes.split_inclusive(|byte| byte & 0x80 == 0) {
            self.0.push(number.iter().rev().fold(0, |high, byte| high << 7 | u32::from(byte & 0x7f)));
        }
        Ok(self)
    }
}

/// A team's score.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Score {
    /// The team.
    pub team: u16,
    /// Its enclosed tiles and those of its paint that score, or its points.
    pub score: u32,
    /// In a tick, the change since the score that this client last received.
    #[serde(default, skip_serializing_if = "is_default")]
    pub delta: i32,
}

/// What happened to some tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    /// They were cut off.
    Isolated,
    /// They were joined again in time.
    Restored,
    /// Their time ran out.
    Collapsed,
    /// A kind that this release does not know.
    #[serde(other)]
    #[cfg_attr(feature = "schema", schemars(skip))]
    Unknown,
}

/// How many of a team's tiles something happened to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Event {
    /// What happened.
    pub kind: EventKind,
    /// Whose tiles.
    pub team: u16,
    /// How many.
    pub tiles: u32,
}

impl Update {
    /// Lists the bases that stand.
    pub fn add_bases(&mut self, territory: &paintwar_territory::Territory) {
        (self.bases_changed, self.bases) = (true, territory.bases().iter().map(|&base| base.into()).collect());
    }

    /// Adds the scores and events of a territory's tick.
    pub fn add_changes(&mut self, teams: &[paintwar_territory::TeamChange]) {
        for change in teams {
            let team = change.team;
            self.scores.extend((change.delta != 0).then_some(Score { team, score: change.score, delta: change.delta }));
            let kinds = [EventKind::Isolated, EventKind::Restored, EventKind::Collapsed];
            let counts = kinds.into_iter().zip([change.isolated, change.restored, change.collapsed]);
            self.events.extend(counts.filter(|(_, tiles)| *tiles > 0).map(|(kind, tiles)| Event { kind, team, tiles }));
        }
    }
}

/// Who is in a seat.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RosterEntry {
    /// The player.
    pub id: u32,
    /// Its team.
    pub team: u16,
    /// What the player typed. Show it as text only.
    pub name: String,
    /// Whether no person is behind it.
    pub bot: bool,
    /// Whether a person is at the controls now.
    pub connected: bool,
}

/// An avatar. Until it is listed again, its progress gains `speed` each tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Player {
    /// The player.
    pub id: u32,
    /// Its team.
    pub team: u16,
    /// The column of the tile that it last arrived on.
    pub x: u32,
    /// The row of that tile.
    pub y: u32,
    /// The last input taken.
    pub seq: u64,
    /// The way that it faces, and walks if its speed is not 0.
    #[serde(deserialize_with = "or_default")]
    pub facing: Dir,
    /// In thousandths of a tile a tick.
    pub speed: u32,
    /// How far it is towards the next tile, in thousandths.
    pub progress: u32,
    /// Under free movement, where it is within its tile. Its `speed` and `progress` are then 0.
    #[serde(default, deserialize_with = "optional_entry", skip_serializing_if = "is_default")]
    pub body: Option<Body>,
}

/// One use of a skill.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CastEvent {
    /// Who used it.
    pub player: u32,
    /// Its name.
    pub skill: String,
    /// The column that it was aimed at, or where a dash began.
    pub x: u32,
    /// That tile's row.
    pub y: u32,
    /// The way that its pattern was turned.
    #[serde(deserialize_with = "or_default")]
    pub facing: Dir,
    /// The first tick in which the player can use it again.
    pub ready_at: u32,
    /// The player's level, which chose the pattern. It is left out at level 1.
    #[serde(default, skip_serializing_if = "is_default")]
    pub level: u32,
}

/// A skill that is not ready.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Cooldown {
    /// Whose it is.
    pub player: u32,
    /// Its name.
    pub skill: String,
    /// The first tick in which it can be used.
    pub ready_at: u32,
}
