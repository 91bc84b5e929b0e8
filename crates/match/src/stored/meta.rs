//! A match's metadata: how it was made, and who has had a seat.

use paintwar_game::Error;
use paintwar_protocol::http::Clock;
use serde::{Deserialize, Serialize};

use super::{seal, unseal};
use crate::{Expected, Guest, Key, Newcomer, Origin, Setup};

#[derive(Serialize, Deserialize)]
struct Meta<P> {
    setup: StoredSetup,
    people: P,
    #[serde(default)]
    journal_bytes: u64,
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left_because: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub former_seat: Option<u32>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_fixed_team: bool,
    /// In a result: tiles painted, cut and restored, casts, and seconds connected.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub figures: Option<(u64, u64, u64, u32, u32)>,
    /// In a result: its own team's tiles that it cut off.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub team_damage: Option<u64>,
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
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredOrigin {
    QuickJoin,
    Player,
    Backend,
    Demo,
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
            _ => unreachable!("every clock is named above"),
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

pub fn encode_meta(setup: &Setup, people: &[Person], journal_bytes: u64) -> Vec<u8> {
    let Setup {
        id,
        key,
        code,
        origin,
        preset,
        clock,
        width,
        height,
        seats,
        lobby_ticks,
        bot_level,
        bots_per_team,
        request,
        say_off,
        expected,
    } = setup.clone();
    let origin = match origin {
        Origin::QuickJoin => StoredOrigin::QuickJoin,
        Origin::Player => StoredOrigin::Player,
        Origin::Backend => StoredOrigin::Backend,
        Origin::Demo => StoredOrigin::Demo,
    };
    let (key, clock, bot_level) = (key.bytes(), clock.into(), bot_level.to_string());
    let setup = StoredSetup {
        id,
        key,
        code,
        origin,
        preset,
        clock,
        width,
        height,
        seats,
        lobby_ticks,
        bot_level,
        bots_per_team,
        request,
        say_off,
        expected: expected.into_iter().map(Into::into).collect(),
    };
    seal(rmp_serde::to_vec_named(&Meta { setup, people, journal_bytes }).expect("plain data is written to memory"))
}

pub fn decode_meta(bytes: &[u8]) -> Result<(Setup, Vec<Person>, u64), Error> {
    let Meta { setup, people, journal_bytes } = rmp_serde::from_slice(unseal(bytes, "the metadata")?)
        .map_err(|error| Error::Invalid(format!("the metadata is damaged: {error}")))?;
    let StoredSetup {
        id,
        key,
        code,
        origin,
        preset,
        clock,
        width,
        height,
        seats,
        lobby_ticks,
        bot_level,
        bots_per_team,
        request,
        say_off,
        expected,
    } = setup;
    let origin = match origin {
        StoredOrigin::QuickJoin => Origin::QuickJoin,
        StoredOrigin::Player => Origin::Player,
        StoredOrigin::Backend => Origin::Backend,
        StoredOrigin::Demo => Origin::Demo,
    };
    let (key, clock, bot_level) = (Key::new(key), clock.into(), bot_level.parse()?);
    let setup = Setup {
        id,
        key,
        code,
        origin,
        preset,
        clock,
        width,
        height,
        seats,
        lobby_ticks,
        bot_level,
        bots_per_team,
        request,
        say_off,
        expected: expected.into_iter().map(Into::into).collect(),
    };
    Ok((setup, people, journal_bytes))
}

/// How a match was made, from its metadata.
pub fn decode_setup(meta: &[u8]) -> Result<Setup, Error> {
    Ok(decode_meta(meta)?.0)
}

/// Someone who had a seat in a finished match, as a newcomer to its rematch. One who was removed is none.
pub fn returning_player(meta: &[u8], player: u32) -> Result<Option<Newcomer>, Error> {
    let may_return = |person: &Person| person.id == player && person.left_because.as_deref() != Some("removed");
    Ok(decode_meta(meta)?.1.into_iter().find(may_return).map(
        |Person { name, team, subject, has_fixed_team, .. }| Newcomer {
            has_fixed_team,
            former_seat: Some(player),
            ..Newcomer::new(name, Some(team), subject)
        },
    ))
}
