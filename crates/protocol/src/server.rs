//! Messages from the server.
//!
//! MessagePack writes the entries of a list as arrays of their fields, so a new field of an entry goes last.

use serde::{Deserialize, Serialize};

use crate::{
    Base, Enclosure, Item, Level, Lobby, Marks, Overview, Said, SaidDropped, Score, Scoring, SkillStatus, Status,
    Tally, Update, Upgrade, Waiting, is_default,
    lenient::{entries, or_default},
};

/// A message from the server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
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
    /// A message from another player, or from the host.
    Said(Said),
    /// Some `said` messages were dropped.
    SaidDropped(SaidDropped),
    /// A message was taken, but is probably not what its sender meant.
    Warning(ErrorMessage),
    /// A coarse map of the whole board, once a second, for a client that has asked for it.
    Overview(Overview),
    /// What a player's own team has on that map.
    Marks(Marks),
    /// How early or late an input that named its tick has come.
    Timing(Timing),
    /// Before the `welcome`: how a party stands, in answer to a `ping`, or every second how a ranked queue does.
    Waiting(Waiting),
    /// A private lobby's settings have changed.
    Lobby(Lobby),
    /// For a host: a player has sent `command`.
    Command(crate::ModeCommand),
    /// A line of text from the server's operator.
    Notice(crate::Notice),
    /// A type that this release does not know.
    #[serde(other)]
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
    /// In a lobby that a player leads, how well the bots will play.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bot_level: Option<String>,
    /// In a rematch's lobby, the player who led the match before. It leads whenever it is connected.
    #[serde(default, skip_serializing_if = "is_default")]
    pub leader: u32,
    /// In a rematch or a match with a roster, how many people it keeps seats for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub expected: u32,
    /// Whether a `join` with `rematch` will be refused after this match.
    #[serde(default, skip_serializing_if = "is_default")]
    pub no_rematch: bool,
    /// If the `tick` messages of several ticks arrive together, how many.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ticks_per_send: u32,
    /// Whether the match is ranked, so that leaving it counts as a loss.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ranked: bool,
    /// Whether this is the playback of a finished match.
    #[serde(default, skip_serializing_if = "is_default")]
    pub playback: bool,
    /// In a playback, the tick at which the lobby ended.
    #[serde(default, skip_serializing_if = "is_default")]
    pub start_tick: u32,
    /// In a playback, the match's last tick.
    #[serde(default, skip_serializing_if = "is_default")]
    pub last_tick: u32,
    /// Every team's bases, until a snapshot or a tick has `bases_changed`.
    #[serde(default, deserialize_with = "entries", skip_serializing_if = "Vec::is_empty")]
    pub bases: Vec<Base>,
    /// The skills that players have.
    #[serde(default, deserialize_with = "entries", skip_serializing_if = "Vec::is_empty")]
    pub skills: Vec<Skill>,
    /// How they grow, each in order of level.
    #[serde(default, deserialize_with = "entries", skip_serializing_if = "Vec::is_empty")]
    pub upgrades: Vec<Upgrade>,
    /// From level 1, if the rules have levels.
    #[serde(default, deserialize_with = "entries", skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<Level>,
    /// The kinds of status.
    #[serde(default, deserialize_with = "entries", skip_serializing_if = "Vec::is_empty")]
    pub statuses: Vec<Status>,
    /// The kinds of item.
    #[serde(default, deserialize_with = "entries", skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<Item>,
    /// The names of the events that strike the board, such as `meteors`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hazards: Vec<String>,
    /// The statuses that skills give their own users.
    #[serde(default, deserialize_with = "entries", skip_serializing_if = "Vec::is_empty")]
    pub doses: Vec<SkillStatus>,
    /// Whether another part follows.
    #[serde(default, skip_serializing_if = "is_default")]
    pub more: bool,
    /// Which part this is, from 0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub part: u32,
}

/// The rules of a match. A hosted match has 0 for all that concern avatars.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Rules {
    /// The preset's name. A hosted match has none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub preset: Option<String>,
    /// What surrounding floor does.
    #[serde(deserialize_with = "or_default")]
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
    /// Which paint scores.
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "is_default")]
    pub scoring: Scoring,
    /// Whether `say` is refused.
    #[serde(default, skip_serializing_if = "is_default")]
    pub say_off: bool,
    /// Whether players move in any direction.
    #[serde(default, skip_serializing_if = "is_default")]
    pub free_movement: bool,
    /// Under free movement, a stick that is pushed less than this many thousandths is at rest.
    #[serde(default, skip_serializing_if = "is_default")]
    pub dead_zone: u32,
    /// A stick whose lesser axis is at most this many thousandths of its greater goes along a lane.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lane_assist: u32,
    /// A player who stops within this many thousandths of a tile's centre settles on it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub settle: u32,
    /// How many items a player can carry.
    #[serde(default, skip_serializing_if = "is_default")]
    pub item_slots: u32,
    /// How long before the end clients are asked to hide the scores, or 0 for never.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hide_scores_ticks: u32,
    /// Whether players leave trails and die. No team then has a base, and loose paint is ordinary land.
    #[serde(default, skip_serializing_if = "is_default")]
    pub trails: bool,
    /// What a score counts.
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "is_default")]
    pub score: crate::Scored,
    /// `script` or `host`, if one adds rules of its own to a preset.
    #[serde(default, skip_serializing_if = "is_default")]
    pub referee: String,
}

/// Something that a player can do besides walk.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Skill {
    /// What `cast` calls it.
    pub name: String,
    /// `hit`, `paint`, `destroy`, `mend`, `block`, `erase`, `dash`, `teleport` or `mine`.
    pub effect: String,
    /// How far the target may be, in steps along rows and columns. For a dash or a teleport, its length.
    pub reach: u32,
    /// The time from one use to the next.
    pub cooldown_ticks: u32,
    /// A flat list of pairs: steps right and down from the target, for a player who faces up.
    pub pattern: Vec<i32>,
    /// Whether it is one of those of which each player chooses one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub weapon: bool,
}

/// A team's place in a result, with its tile counts over the match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Standing {
    /// The team.
    pub team: u16,
    /// One more than the number of teams that did better. In a match that nobody has won, first place is shared.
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

/// What one player did over a match, in tiles. Players who share a deed each get all of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Credit {
    /// The player.
    pub player: u32,
    /// Tiles that it won for a team.
    pub painted: u64,
    /// Other teams' tiles that it cut off.
    pub cut: u64,
    /// Isolated tiles that it joined again.
    pub restored: u64,
    /// Its own team's tiles that it cut off.
    #[serde(default)]
    pub team_damage: u64,
}

/// The result.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct End {
    /// The last tick that ran.
    pub tick: u32,
    /// `score`, `time`, `overtime`, `draw`, `elimination`, `decided` (by its script), `forfeit`, `stopped`, `abandoned`
    /// or `failed`.
    pub reason: String,
    /// The one team that has rank 1, if the match was decided.
    #[serde(default, skip_serializing_if = "is_default")]
    pub winner: Option<u16>,
    /// Whether the store had the result when this was sent.
    pub durable: bool,
    /// Every team's last score.
    #[serde(default, deserialize_with = "entries", skip_serializing_if = "Vec::is_empty")]
    pub scores: Vec<Score>,
    /// The teams, best first.
    #[serde(default, deserialize_with = "entries", skip_serializing_if = "Vec::is_empty")]
    pub standings: Vec<Standing>,
    /// What each player did, of those who painted or cut anything.
    #[serde(default, deserialize_with = "entries", skip_serializing_if = "Vec::is_empty")]
    pub credits: Vec<Credit>,
    /// Under trails, what everyone who played did, the largest first.
    #[serde(default, deserialize_with = "entries", skip_serializing_if = "Vec::is_empty")]
    pub records: Vec<Tally>,
    /// If the match was rated, what that did to each player.
    #[serde(default, deserialize_with = "entries", skip_serializing_if = "Vec::is_empty")]
    pub ratings: Vec<crate::RatingChange>,
    /// What the host gave in `finish`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub data: Option<String>,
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

/// How early or late an input that named its tick has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Timing {
    /// The input's.
    pub seq: u64,
    /// The tick that it named, less the first that could have taken it. Below 0 it was late.
    pub early: i32,
}
