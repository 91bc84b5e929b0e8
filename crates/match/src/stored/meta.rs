//! A match's metadata: how it was made, and who has had a seat.

use std::sync::Arc;

use paintwar_game::{Error, ScriptSource};
use paintwar_protocol::http::Clock;
use serde::{Deserialize, Serialize};

use super::{seal, unseal};
use crate::{Code, Company, Expected, Guest, Key, Newcomer, Origin, Refusal, Setup, Stakes};

#[derive(Serialize, Deserialize)]
struct Meta<P: Default> {
    setup: StoredSetup,
    people: P,
    /// Those who were only in the lobby. The result does not list them, but any who were removed must stay out.
    #[serde(default)]
    turned_away: P,
    #[serde(default)]
    journal_bytes: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    referee: Option<RefereeMemory>,
}

/// A match's metadata, once it has been read.
pub struct Metadata {
    pub setup: Setup,
    pub people: People,
    pub referee: RefereeMemory,
    pub journal_bytes: u64,
}

/// What a script or a host keeps with its match. It is here and not in the journal, so that each write replaces it, and
/// so that no replay shows it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RefereeMemory {
    /// The script's [`Memory`](paintwar_script::Memory), or nothing before it has run.
    #[serde(with = "serde_bytes", skip_serializing_if = "Vec::is_empty")]
    pub script: Vec<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host_state: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_had_host: bool,
    /// Whether the match was ended from outside, and not by its referee's `finish`. Both have the reason `stopped`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub was_cut_short: bool,
}

/// Someone who has had a seat.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Person {
    pub id: u32,
    pub team: u16,
    pub name: String,
    pub bot: bool,
    pub left: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    /// Their [`Newcomer::holder`], unless that is their subject.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub holder: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left_because: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub former_seat: Option<u32>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_fixed_team: bool,
    /// Whether they led this match's lobby when it started, or until then the lobby of the match before.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub leads: bool,
    /// Whether they left a ranked match while their team was still in it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_leaver: bool,
    /// In a result: tiles painted, cut and restored, casts, and seconds connected.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub figures: Option<(u64, u64, u64, u32, u32)>,
    /// In a result: its own team's tiles that it cut off.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub team_damage: Option<u64>,
}

impl Person {
    pub fn holder(&self) -> Option<&str> {
        self.holder.as_deref().or(self.subject.as_deref())
    }

    pub fn was_removed(&self) -> bool {
        self.left_because.as_deref() == Some("removed")
    }
}

/// Everyone whom a match remembers.
#[derive(Default)]
pub struct People {
    /// Those who are seated or have been in play, in order of id.
    pub listed: Vec<Person>,
    /// Those who never played, because they were removed from the lobby or left it. Of those who left, it has only the
    /// ones with a subject, so that an erasure can find their names in the replay.
    pub turned_away: Vec<Person>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredGuest {
    Subject(String, u16),
    FormerSeat(u32, u16),
}

impl From<Expected> for StoredGuest {
    fn from(Expected { guest, team }: Expected) -> Self {
        match guest {
            Guest::Subject(subject) => Self::Subject(subject, team),
            Guest::FormerSeat(player) => Self::FormerSeat(player, team),
        }
    }
}

impl From<StoredGuest> for Expected {
    fn from(guest: StoredGuest) -> Self {
        match guest {
            StoredGuest::Subject(subject, team) => Self::new(Guest::Subject(subject), team),
            StoredGuest::FormerSeat(player, team) => Self::new(Guest::FormerSeat(player), team),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct StoredSetup {
    id: String,
    key: [u8; 32],
    code: Option<String>,
    origin: StoredOrigin,
    preset: Option<String>,
    clock: StoredClock,
    width: u32,
    height: u32,
    seats: u32,
    lobby_ticks: u32,
    bot_level: String,
    bots_per_team: u32,
    request: Option<String>,
    #[serde(default)]
    say_off: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    expected: Vec<StoredGuest>,
    /// Format 2 has none.
    #[serde(default)]
    allows_rematch: Option<bool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    ticks_per_send: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    script: Option<Arc<ScriptSource>>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    has_referee: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    stakes: Option<Stakes>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    tag: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    started_at: Option<u64>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredOrigin {
    QuickJoin,
    Player,
    Backend,
    Demo,
    PublicRematch,
    PrivateRematch,
    RosterRematch,
    Queue,
}

impl From<Origin> for StoredOrigin {
    fn from(origin: Origin) -> Self {
        match origin {
            Origin::QuickJoin => Self::QuickJoin,
            Origin::Private => Self::Player,
            Origin::Backend => Self::Backend,
            Origin::Demo => Self::Demo,
            Origin::Queue => Self::Queue,
            Origin::Rematch(Company::Strangers | Company::Bots) => Self::PublicRematch,
            Origin::Rematch(Company::Friends) => Self::PrivateRematch,
            Origin::Rematch(Company::Invited) => Self::RosterRematch,
        }
    }
}

impl StoredSetup {
    fn origin(&self) -> Origin {
        let origin = match self.origin {
            StoredOrigin::QuickJoin => Origin::QuickJoin,
            StoredOrigin::Player => Origin::Private,
            StoredOrigin::Backend => Origin::Backend,
            StoredOrigin::Demo => Origin::Demo,
            StoredOrigin::Queue => Origin::Queue,
            StoredOrigin::PublicRematch => Origin::Rematch(Company::Strangers),
            StoredOrigin::PrivateRematch => Origin::Rematch(Company::Friends),
            StoredOrigin::RosterRematch => Origin::Rematch(Company::Invited),
        };
        // Format 2 marks a rematch only by its request.
        if self.request.as_deref() == Some("rematch") { Origin::Rematch(origin.company()) } else { origin }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredClock {
    Realtime,
    Manual,
}

impl From<Clock> for StoredClock {
    fn from(clock: Clock) -> Self {
        match clock {
            Clock::Realtime => Self::Realtime,
            Clock::Manual => Self::Manual,
        }
    }
}

impl From<StoredClock> for Clock {
    fn from(clock: StoredClock) -> Self {
        match clock {
            StoredClock::Realtime => Self::Realtime,
            StoredClock::Manual => Self::Manual,
        }
    }
}

/// Without `referee`, the script is left out too.
pub fn encode_meta(setup: &Setup, people: &People, referee: Option<RefereeMemory>, journal_bytes: u64) -> Vec<u8> {
    let setup = StoredSetup {
        id: setup.id.clone(),
        key: setup.key.bytes(),
        code: setup.code.clone(),
        origin: setup.origin.into(),
        preset: setup.preset.clone(),
        clock: setup.clock.into(),
        width: setup.width,
        height: setup.height,
        seats: setup.seats,
        lobby_ticks: setup.lobby_ticks,
        bot_level: setup.bot_level.to_string(),
        bots_per_team: setup.bots_per_team,
        request: setup.request.clone(),
        say_off: setup.say_off,
        expected: setup.expected.iter().cloned().map(Into::into).collect(),
        allows_rematch: Some(setup.allows_rematch),
        ticks_per_send: Some(setup.ticks_per_send).filter(|&ticks| ticks > 1),
        script: referee.as_ref().and(setup.script.clone()),
        has_referee: setup.has_referee,
        stakes: setup.stakes.clone(),
        tag: setup.tag.clone(),
        started_at: setup.started_at,
    };
    let meta = Meta { setup, people: &people.listed[..], turned_away: &people.turned_away[..], journal_bytes, referee };
    seal(rmp_serde::to_vec_named(&meta).expect("plain data is written to memory"))
}

pub fn decode_meta(bytes: &[u8]) -> Result<Metadata, Error> {
    let Meta { setup, people, turned_away, journal_bytes, referee } =
        rmp_serde::from_slice(unseal(bytes, "the metadata")?)
            .map_err(|error| Error::Invalid(format!("the metadata is damaged: {error}")))?;
    let has_roster = matches!(setup.expected.first(), Some(StoredGuest::Subject(..)));
    let setup = Setup {
        origin: setup.origin(),
        ticks_per_send: setup.ticks_per_send.unwrap_or(1),
        allows_rematch: setup.allows_rematch.unwrap_or(setup.preset.is_some() && !has_roster),
        id: setup.id,
        key: Key::new(setup.key),
        code: setup.code,
        preset: setup.preset,
        clock: setup.clock.into(),
        width: setup.width,
        height: setup.height,
        seats: setup.seats,
        lobby_ticks: setup.lobby_ticks,
        bot_level: setup.bot_level.parse()?,
        bots_per_team: setup.bots_per_team,
        request: setup.request,
        script: setup.script,
        has_referee: setup.has_referee,
        stakes: setup.stakes,
        tag: setup.tag,
        started_at: setup.started_at,
        say_off: setup.say_off,
        expected: setup.expected.into_iter().map(Into::into).collect(),
    };
    Ok(Metadata {
        setup,
        people: People { listed: people, turned_away },
        referee: referee.unwrap_or_default(),
        journal_bytes,
    })
}

/// How a match was made, from its metadata.
pub fn decode_setup(meta: &[u8]) -> Result<Setup, Error> {
    Ok(decode_meta(meta)?.setup)
}

/// Someone who had a seat in a finished match, as a newcomer to its rematch.
pub fn returning_player(meta: &[u8], player: u32) -> Result<Newcomer, Refusal> {
    let people = decode_meta(meta).map_err(|error| Code::Damaged.because(error))?.people;
    let mut everyone = people.listed.into_iter().chain(people.turned_away.into_iter().filter(Person::was_removed));
    let person = everyone.find(|person| person.id == player).ok_or_else(Refusal::bad_token)?;
    if person.was_removed() {
        return Err(Refusal::removed());
    }
    Ok(Newcomer {
        has_fixed_team: person.has_fixed_team,
        former_seat: Some(player),
        leads: person.leads,
        ..Newcomer::new(person.name, Some(person.team), person.subject)
    })
}

/// The [holders](Newcomer::holder) of the seats that a match's metadata shows as taken or held.
pub fn seat_holders(meta: &[u8]) -> Result<Vec<String>, Error> {
    let people = decode_meta(meta)?.people;
    let seated = people.listed.iter().filter(|person| !person.left);
    Ok(seated.filter_map(|person| person.holder().map(Into::into)).collect())
}
