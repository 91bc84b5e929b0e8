//! A match's metadata: how it was made, and who has had a seat.

use paintwar_game::Error;
use paintwar_protocol::http::Clock;
use serde::{Deserialize, Serialize};

use super::{seal, unseal};
use crate::{Key, Origin, Setup};

#[derive(Serialize, Deserialize)]
struct Meta<P> {
    setup: StoredSetup,
    people: P,
    #[serde(default)]
    journal_bytes: u64,
}

/// Someone who has had a seat.
#[derive(Clone, Serialize, Deserialize)]
pub struct Person {
    pub id: u32,
    pub team: u16,
    pub name: String,
    pub bot: bool,
    pub left: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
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
    };
    Ok((setup, people, journal_bytes))
}

/// How a match was made, from its metadata.
pub fn decode_setup(meta: &[u8]) -> Result<Setup, Error> {
    Ok(decode_meta(meta)?.0)
}
