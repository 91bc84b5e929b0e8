//! Messages from the server.
//!
//! MessagePack writes the entries of a list as arrays of their fields, so a new field of an entry goes last.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::{Base, Dir, Enclosure, Rect, is_default};

/// A message from the server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum ServerMessage {
    /// The answer to a first message that was accepted.
    Welcome(Welcome),
    /// The whole state. Its first part replaces all that the client holds.
    Snapshot(Update),
    /// What a tick changed.
    Tick(Update),
    /// The viewport has moved. The client drops the tiles and players outside `view`, and adds those listed.
    View(Update),
    /// The result.
    End(End),
    /// A refusal.
    Error(ErrorMessage),
    /// The answer to a `ping`.
    Pong(Pong),
    /// Another node has the match.
    Redirect(Redirect),
    /// A type that this release does not know.
    #[serde(other, skip_serializing)]
    #[cfg_attr(feature = "schema", schemars(skip))]
    Unknown,
}

/// The match that a connection has been admitted to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Welcome {
    /// The match's id.
    #[serde(rename = "match")]
    pub match_id: String,
    /// Columns.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// Ticks a second.
    pub tick_rate: u32,
    /// A tile that a `tick` shows as isolated collapses this many ticks later.
    pub grace_ticks: u32,
    /// Rises each time that the match is loaded from the store.
    pub epoch: u64,
    /// The tick at which this epoch began. A client that saw a later one in an earlier epoch has been rewound.
    pub epoch_tick: u32,
    /// The other rules in force.
    pub rules: Rules,
    /// A player's own id.
    #[serde(default, skip_serializing_if = "is_default")]
    pub player: Option<u32>,
    /// A player's own team.
    #[serde(default, skip_serializing_if = "is_default")]
    pub team: Option<u16>,
    /// What a player sends in `resume`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub token: Option<String>,
    /// A private match's code.
    #[serde(default, skip_serializing_if = "is_default")]
    pub code: Option<String>,
    /// Whether this is the playback of a finished match.
    #[serde(default, skip_serializing_if = "is_default")]
    pub playback: bool,
    /// In a playback, the match's last tick.
    #[serde(default, skip_serializing_if = "is_default")]
    pub last_tick: u32,
    /// Every team's bases.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bases: Vec<Base>,
    /// The skills that players have.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skills: Vec<Skill>,
    /// Whether another part follows.
    #[serde(default, skip_serializing_if = "is_default")]
    pub more: bool,
    /// Which part this is, from 0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub part: u32,
}

/// The rules of a match. A hosted match has 0 for all that concern players or the clock.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Rules {
    /// The preset's name. A hosted match has none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub preset: Option<String>,
    /// What surrounding floor does.
    pub enclosure: Enclosure,
    /// Seats on each team.
    pub players_per_team: u32,
    /// Whether players may join after the start.
    pub drop_in: bool,
    /// The length of play.
    pub duration_ticks: u32,
    /// The most that a tie for first may add.
    pub overtime_ticks: u32,
    /// How long before the end all obstacles clear, or 0 for never.
    pub obstacles_clear_ticks: u32,
    /// The score that wins at once, or 0 for none.
    pub winning_score: u32,
    /// On unpainted floor, in thousandths of a tile a tick.
    pub speed: u32,
    /// On the player's own connected paint.
    pub own_paint_speed: u32,
    /// On another team's paint.
    pub enemy_paint_speed: u32,
    /// Whether walking paints over another team.
    pub walking_takes_enemy_paint: bool,
}

/// Something that a player can do besides walk.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Skill {
    /// What `cast` calls it.
    pub name: String,
    /// `hit`, `paint`, `destroy`, `mend` or `dash`.
    pub effect: String,
    /// How far the target may be, in steps along rows and columns. For a dash, its length.
    pub reach: u32,
    /// The time from one use to the next.
    pub cooldown_ticks: u32,
    /// A flat list of pairs: steps right and down from the target, for a player who faces up.
    pub pattern: Vec<i32>,
}

/// Where a match is in its life.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Phase {
    /// Players gather.
    #[default]
    Lobby,
    /// The match is on.
    Playing,
    /// First place was tied, and the first team to lead wins.
    Overtime,
    /// It is over.
    Finished,
}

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
    /// All teams in a snapshot, and those that changed in a tick.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scores: Vec<Score>,
    /// One for each kind and team.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<Event>,
    /// Everyone in a snapshot; in a tick, those who joined, dropped or came back.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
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
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub players: Vec<Player>,
    /// The skills that were used in this tick.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub casts: Vec<CastEvent>,
    /// In a snapshot or a `view`, the skills that are not ready.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cooldowns: Vec<Cooldown>,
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
    /// Its connected and enclosed tiles.
    pub score: u32,
    /// In a tick, the change since the score that this client last received.
    #[serde(default, skip_serializing_if = "is_default")]
    pub delta: i32,
}

/// What happened to some tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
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
    pub facing: Dir,
    /// In thousandths of a tile a tick.
    pub speed: u32,
    /// How far it is towards the next tile, in thousandths.
    pub progress: u32,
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
    pub facing: Dir,
    /// The first tick in which the player can use it again.
    pub ready_at: u32,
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

/// A team's place in a result, with its tile counts over the match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Standing {
    /// The team.
    pub team: u16,
    /// One more than the number of teams with a higher score.
    pub rank: u32,
    /// Its last score.
    pub score: u32,
    /// Tiles that became its paint.
    pub painted: u64,
    /// Its tiles that were cut off.
    pub isolated: u64,
    /// Its isolated tiles that were joined again.
    pub restored: u64,
    /// Its isolated tiles whose time ran out.
    pub collapsed: u64,
    /// Tiles that ceased to be its paint, collapsed ones included.
    pub lost: u64,
}

/// The result.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct End {
    /// The last tick that ran.
    pub tick: u32,
    /// `score`, `time`, `overtime`, `draw`, `stopped`, `abandoned` or `failed`.
    pub reason: String,
    /// The team that leads alone, if the match was decided.
    #[serde(default, skip_serializing_if = "is_default")]
    pub winner: Option<u16>,
    /// Whether the store had the result when this was sent.
    pub durable: bool,
    /// Every team's last score.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scores: Vec<Score>,
    /// The teams, best first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub standings: Vec<Standing>,
    /// Whether another part follows.
    #[serde(default, skip_serializing_if = "is_default")]
    pub more: bool,
    /// Which part this is, from 0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub part: u32,
}

/// A refusal, over a WebSocket or as the body of an HTTP error.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ErrorMessage {
    /// A fixed word for programs.
    pub code: String,
    /// The cause, for people.
    pub message: String,
    /// The `seq` of the input that was refused.
    #[serde(default, skip_serializing_if = "is_default")]
    pub seq: Option<u64>,
}

/// The answer to a `ping`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Pong {
    /// The ping's `id`.
    pub id: u64,
    /// The last tick that ran.
    pub tick: u32,
}

/// Where to send the first message again.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Redirect {
    /// A WebSocket URL.
    pub url: String,
    /// The match to name there, in place of any `preset`.
    #[serde(rename = "match", default, skip_serializing_if = "is_default")]
    pub match_id: Option<String>,
}
