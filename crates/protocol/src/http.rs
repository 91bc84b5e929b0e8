//! The bodies of the HTTP API. Requests refuse unknown keys, and an error is an [`ErrorMessage`](crate::ErrorMessage).

use serde::{
    Deserialize, Serialize,
    de::{DeserializeOwned, IgnoredAny},
};

pub use crate::backend::{
    Ban, BanList, CreateBan, Delivery, DeliveryPage, Figures, Invitation, PresetSource, ReleaseSeat,
};
pub use crate::operating::{
    AdminAction, AdminActions, NodeInfo, NodeList, NodeSample, PresetDetail, ScriptError, StoreInfo,
};
pub use crate::ranked::{Erasure, Guest, Leaderboard, LeaderboardEntry, Rating};
use crate::{
    Action, Board, Credit, DecodeError, Edit, Format, Phase, Runs, Score, Scored, Standing, Update, is_default,
    lenient::{choice, optional, or_default, text, wholes},
    read_strictly,
};

/// Reads the body of a request.
pub fn decode_request<T: DeserializeOwned>(body: &[u8]) -> Result<T, DecodeError> {
    let body = crate::encode::json_of(body);
    Format::Json.decode::<IgnoredAny>(body)?;
    read_strictly(&mut serde_json::Deserializer::from_slice(body))
}

/// What makes a match's ticks run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Clock {
    /// The server's own time.
    #[default]
    Realtime,
    /// The host's `step` requests.
    Manual,
}

/// Asks for a match. It has `preset` for an ordinary match, and `board` or `map_of` for a hosted one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct CreateMatch {
    /// The preset of an ordinary match.
    #[serde(deserialize_with = "text", skip_serializing_if = "is_default")]
    pub preset: Option<String>,
    /// With `preset` or `map_of`: the seed of its map and bots, in decimal. The default is random.
    #[serde(deserialize_with = "text", skip_serializing_if = "is_default")]
    pub seed: Option<String>,
    /// The starting board of a hosted match.
    #[serde(skip_serializing_if = "is_default")]
    pub board: Option<Board>,
    /// In place of `board`: the name of a preset, whose map a hosted match begins with.
    #[serde(deserialize_with = "text", skip_serializing_if = "is_default")]
    pub map_of: Option<String>,
    /// With `preset`: whether an outside program referees it. The answer then has a `host_token`.
    #[serde(skip_serializing_if = "is_default")]
    pub referee: bool,
    /// With `board` or `referee`: what a score counts. The default is tiles, or what the preset says.
    #[serde(skip_serializing_if = "is_default")]
    pub score: Option<Scored>,
    /// With `board`: the teams that have seats, with or without a base. The default is those that have a base.
    #[serde(deserialize_with = "wholes", skip_serializing_if = "is_default")]
    pub teams: Vec<u16>,
    /// With `players_per_team`: the match stays in its lobby, with its timer unstarted, until so many people have come.
    #[serde(deserialize_with = "optional", skip_serializing_if = "is_default")]
    pub min_players: Option<u32>,
    /// What runs its ticks.
    #[serde(deserialize_with = "choice")]
    pub clock: Clock,
    /// With `board`: ticks a second, from 1 to 120. The default is 20.
    #[serde(deserialize_with = "optional", skip_serializing_if = "is_default")]
    pub tick_rate: Option<u32>,
    /// With `board`: seats on each team. Without it nobody can join.
    #[serde(deserialize_with = "optional", skip_serializing_if = "is_default")]
    pub players_per_team: Option<u32>,
    /// With `board`: the length of play, counted in ticks at the tick rate. Without it there is no timer.
    #[serde(deserialize_with = "optional", skip_serializing_if = "is_default")]
    pub duration_seconds: Option<u32>,
    /// With `board`: the most that a tie for first may add. The default is 0.
    #[serde(deserialize_with = "optional", skip_serializing_if = "is_default")]
    pub overtime_seconds: Option<u32>,
    /// With `board`: the score that wins at once.
    #[serde(deserialize_with = "optional", skip_serializing_if = "is_default")]
    pub winning_score: Option<u32>,
    /// Whether it takes a code to join or watch.
    pub private: bool,
    /// The only people who may join. A match of a preset starts once all have come.
    #[serde(skip_serializing_if = "is_default")]
    pub roster: Option<Vec<Invitation>>,
    /// With `preset` and `roster`: whether it is played by the rules of ranked matches, and rated.
    #[serde(skip_serializing_if = "is_default")]
    pub ranked: bool,
    /// Up to 256 bytes of the backend's own, which come back in lists and in the result.
    #[serde(deserialize_with = "text", skip_serializing_if = "is_default")]
    pub tag: Option<String>,
    /// With `preset`: how long the lobby waits after the first player. The default is the preset's, or with a roster 60.
    #[serde(deserialize_with = "optional", skip_serializing_if = "is_default")]
    pub lobby_seconds: Option<u32>,
    /// With `preset`: whether its players may make a rematch. The default is that they may, unless it has a `roster`.
    #[serde(skip_serializing_if = "is_default")]
    pub rematch: Option<bool>,
    /// Makes a retry harmless: a request with a key that has been used gets the same match again.
    #[serde(deserialize_with = "text", skip_serializing_if = "is_default")]
    pub key: Option<String>,
}

/// A match that has been made.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CreatedMatch {
    /// Its id.
    pub id: String,
    /// For a hosted or refereed match, the token that opens its routes and the `host` message.
    #[serde(default, skip_serializing_if = "is_default")]
    pub host_token: Option<String>,
    /// For a private match, its code.
    #[serde(default, skip_serializing_if = "is_default")]
    pub code: Option<String>,
}

/// Asks for one tick of a manual clock.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    /// One bad edit or action refuses them all.
    pub edits: Vec<Edit>,
    /// What the tick begins with, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub actions: Vec<Action>,
    /// The host's own state as of this step, of up to 12 KiB. Without it, the last one stays.
    #[serde(skip_serializing_if = "is_default")]
    pub state: Option<String>,
    /// Makes a retry harmless: the tick that this step is to be. If that is the last one run, it is answered again.
    #[serde(deserialize_with = "optional", skip_serializing_if = "is_default")]
    pub tick: Option<u32>,
    /// Whether to answer with what the tick changed.
    #[serde(skip_serializing_if = "is_default")]
    pub changes: bool,
}

/// A tick that has run and is durable. With `changes`, it has all that a `tick` message would.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct StepAnswer {
    /// The tick.
    #[serde(flatten)]
    pub update: Update,
    /// Whether the changes are left out, being too many or from before a restart. Read the tiles and scores afresh.
    #[serde(default, skip_serializing_if = "is_default")]
    pub incomplete: bool,
}

/// The tiles of a rectangle, as in a snapshot.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Tiles {
    /// The tick whose end they show.
    pub tick: u32,
    /// Index on the board, length and cell of each run. A tile that is not listed is 0.
    pub tiles: Runs,
    /// Index, length and deadline of each run of isolated tiles.
    #[serde(default, skip_serializing_if = "is_default")]
    pub deadlines: Runs,
}

/// Where one team is weak, and how to mend what it has lost.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Analysis {
    /// The tick whose end it shows.
    pub tick: u32,
    /// Up to 64 tiles whose loss alone would cut off paint, worst first.
    pub necks: Vec<Neck>,
    /// The cheapest repair of each of the 16 largest isolated patches that has one.
    pub repairs: Vec<Repair>,
}

/// A tile on which other paint depends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Neck {
    /// Its column.
    pub x: u32,
    /// Its row.
    pub y: u32,
    /// How many tiles would be cut off without it.
    pub cuts_off: u32,
}

/// A way to join an isolated patch to its team's connected paint.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Repair {
    /// The indexes of the tiles to paint, from the connected side to the patch.
    pub tiles: Vec<u32>,
    /// The size of the patch.
    pub saves: u32,
    /// The tick in which the first of it collapses. A repair in that tick is in time.
    pub deadline: u32,
}

/// What a list says of a live match.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct MatchSummary {
    /// Its id.
    pub id: String,
    /// Its preset. A hosted match has none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub preset: Option<String>,
    /// What runs its ticks.
    #[serde(deserialize_with = "or_default")]
    pub clock: Clock,
    /// Whether it takes a code.
    pub private: bool,
    /// Where it is in its life.
    pub phase: Phase,
    /// Columns.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// Seats in all.
    pub seats: u32,
    /// Seats that people hold.
    pub people: u32,
    /// Whether it is live, is hosted or refereed, and has no host connected.
    #[serde(default, skip_serializing_if = "is_default")]
    pub needs_host: bool,
    /// Whether it is played by the rules of ranked matches.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ranked: bool,
    /// The `tag` of its create. Only the admin and its host are shown it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tag: Option<String>,
    /// While it is live, a private match's code. Only the admin is shown it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub code: Option<String>,
    /// In the admin's list, the people who are in it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub seated: Vec<Seated>,
    /// Between nodes only: a mark for each subject that the match will store, even one who has left.
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "schema", schemars(skip))]
    pub subject_marks: Vec<u32>,
}

/// A person in a live match.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Seated {
    /// Its name.
    pub name: String,
    /// The `sub` of the JWT that it joined with.
    #[serde(default, skip_serializing_if = "is_default")]
    pub subject: Option<String>,
}

impl MatchSummary {
    /// Whether anyone may list and read it: it is ordinary, and not private.
    pub fn is_public(&self) -> bool {
        self.preset.is_some() && !self.private
    }
}

/// Someone who has had a seat.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Participant {
    /// The player's id in the match.
    pub id: u32,
    /// Its team.
    pub team: u16,
    /// Its name.
    pub name: String,
    /// Whether no person was behind it.
    pub bot: bool,
    /// Whether it gave up its seat before the end.
    pub left: bool,
    /// The `sub` of the JWT that it joined with. Only the admin is shown it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub subject: Option<String>,
    /// If it left: `quit`, `dropped` or `removed`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub left_because: Option<String>,
    /// What it did. A result from the first release has none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub figures: Option<Figures>,
    /// In a live match, the address that it last connected from. Only the admin is shown it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub address: Option<String>,
    /// With it, that connection's last round trip.
    #[serde(default, skip_serializing_if = "is_default")]
    pub round_trip_ms: Option<u32>,
}

/// A match, live or finished.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct MatchInfo {
    /// What a list says of it.
    #[serde(flatten)]
    pub summary: MatchSummary,
    /// The last tick that ran.
    pub tick: u32,
    /// The checksum of its board.
    pub checksum: u32,
    /// Every team's score.
    pub scores: Vec<Score>,
    /// The teams, best first.
    pub standings: Vec<Standing>,
    /// Its bots, and every person who has had a seat in play.
    pub players: Vec<Participant>,
    /// The subjects on its roster who have not come. Only the admin is shown them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub absent: Vec<String>,
    /// Why it ended, once it has.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reason: Option<String>,
    /// The team that won, if one did.
    #[serde(default, skip_serializing_if = "is_default")]
    pub winner: Option<u16>,
    /// What each player has done, of those who painted or cut anything.
    #[serde(default, skip_serializing_if = "is_default")]
    pub credits: Vec<Credit>,
    /// Under trails, what everyone who has played did, the largest first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub records: Vec<crate::Tally>,
    /// What the host gave when it ended the match.
    #[serde(default, skip_serializing_if = "is_default")]
    pub data: Option<String>,
    /// How it came to be: `quick_join`, `private`, `rematch`, `backend`, `queue` or `demo`. Results from before 0.2 have
    /// none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub origin: Option<String>,
    /// Once it has ended, the seed of its map, its bots and its script, in decimal.
    #[serde(default, skip_serializing_if = "is_default")]
    pub seed: Option<String>,
    /// If it was rated, what that did to each player.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ratings: Vec<crate::RatingChange>,
    /// In a player's own history, the id that this player had.
    #[serde(default, skip_serializing_if = "is_default")]
    pub you: Option<u32>,
    /// While it is live, what its script has stored, as JSON. Only the admin is shown it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub script_state: Option<String>,
    /// When play began, in seconds since 1970.
    #[serde(default, skip_serializing_if = "is_default")]
    pub started_at: Option<u64>,
    /// When it ended, in seconds since 1970.
    #[serde(default, skip_serializing_if = "is_default")]
    pub finished_at: Option<u64>,
    /// Where and why its script failed. Only the admin is shown it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub script_error: Option<String>,
    /// While it is live, the `state` that its host last gave. Only the host and the admin are shown it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub state: Option<String>,
}

/// A page of live matches, in order of id.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct MatchPage {
    /// The matches.
    pub matches: Vec<MatchSummary>,
    /// The `after` of the next page, if there may be one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub next: Option<String>,
}

/// A page of results, in the order that they were stored or in its reverse.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ResultPage {
    /// The finished matches.
    pub results: Vec<MatchInfo>,
    /// The `after` to poll with next.
    pub next: String,
}

/// A game mode that the server offers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PresetSummary {
    /// What `join` calls it.
    pub name: String,
    /// A line for menus.
    pub description: String,
    /// Columns.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// Teams.
    pub teams: u32,
    /// Seats on each team.
    pub players_per_team: u32,
    /// Ticks a second.
    pub tick_rate: u32,
    /// The length of play.
    pub duration_ticks: u32,
    /// The score that wins at once, or 0 for none.
    pub winning_score: u32,
    /// Whether players enter it through a queue, and are rated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ranked: bool,
    /// Whether it has a script.
    #[serde(default, skip_serializing_if = "is_default")]
    pub scripted: bool,
    /// Whether only the backend may make a match of it. Only the admin is shown such a preset.
    #[serde(default, skip_serializing_if = "is_default")]
    pub backend_only: bool,
}

/// The game modes that the server offers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PresetList {
    /// In order of name.
    pub presets: Vec<PresetSummary>,
}

/// The rematch of a finished match. It is empty until someone asks for one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RematchInfo {
    /// Its id.
    #[serde(default, skip_serializing_if = "is_default")]
    pub id: Option<String>,
    /// Its code, if it is private.
    #[serde(default, skip_serializing_if = "is_default")]
    pub code: Option<String>,
    /// Its phase.
    #[serde(default, skip_serializing_if = "is_default")]
    pub phase: Option<Phase>,
    /// How many people are in it.
    pub people: u32,
}
