//! A designer's seconds, tiles, factors and names, as the rules' ticks, thousandths and positions.

use std::collections::BTreeMap;

use paintwar_territory::Tick;
use serde::{Deserialize, Serialize};

use crate::error::{Error, invalid, within};

pub const MAX_TICK_RATE: u32 = 120;
/// The longest of any span of time in the rules: a day at the highest tick rate.
pub const MAX_TICKS: Tick = 24 * 3600 * MAX_TICK_RATE;
/// The most kinds of status, of item and of event, and the most levels.
pub const MAX_KINDS: usize = 32;

/// A status, and how long it is given for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TimedStatus {
    /// Its position among the preset's statuses.
    pub status: u8,
    /// How many ticks it holds in.
    pub ticks: Tick,
}

/// Seconds by the name of a status. With 0, an inherited one is not given.
pub type TimedStatusTable = BTreeMap<String, f64>;

/// What every table of a preset is read with.
#[derive(Clone, Copy)]
pub struct Units<'a> {
    pub tick_rate: u32,
    /// The names of the preset's statuses, in order.
    pub statuses: &'a [&'a str],
}

impl Units<'_> {
    pub fn ticks(self, key: &str, seconds: f64) -> Result<Tick, Error> {
        Ok((within(key, seconds, 0.0, 86_400.0)? * f64::from(self.tick_rate)).round() as Tick)
    }

    /// For a time that must be given, and lasts a tick at least.
    pub fn required_ticks(self, key: &str, seconds: Option<f64>) -> Result<Tick, Error> {
        Ok(self.ticks(key, required(key, seconds)?)?.max(1))
    }

    /// In thousandths of a tile a tick.
    pub fn speed(self, key: &str, tiles_per_second: f64) -> Result<u32, Error> {
        let rate = f64::from(self.tick_rate);
        Ok((within(key, tiles_per_second, 0.5, 2.0 * rate)? * 1000.0 / rate).round() as u32)
    }

    pub fn timed_statuses(self, key: &str, table: &TimedStatusTable) -> Result<Vec<TimedStatus>, Error> {
        let mut statuses = Vec::new();
        for (name, &seconds) in table {
            if seconds != 0.0 {
                let status = position_of(key, name, "statuses", self.statuses)? as u8;
                statuses.push(TimedStatus { status, ticks: self.ticks(&format!("{key}.{name}"), seconds)?.max(1) });
            }
        }
        Ok(statuses)
    }
}

pub fn thousandths(key: &str, value: f64, least: f64, most: f64) -> Result<u32, Error> {
    Ok((within(key, value, least, most)? * 1000.0).round() as u32)
}

pub fn required<T>(key: &str, value: Option<T>) -> Result<T, Error> {
    match value {
        Some(value) => Ok(value),
        None => invalid(format!("it needs `{key}`")),
    }
}

pub fn check_name(name: &str) -> Result<(), Error> {
    let is_plain = |symbol: char| symbol.is_ascii_alphanumeric() || matches!(symbol, '_' | '-');
    if (1..=32).contains(&name.len()) && name.chars().all(is_plain) {
        Ok(())
    } else {
        invalid("a name is 1 to 32 letters, digits, `_` or `-`")
    }
}

/// The position of a name that a preset refers to. `what` says what the known names are of.
pub fn position_of(key: &str, name: &str, what: &str, known: &[&str]) -> Result<usize, Error> {
    match known.iter().position(|&other| other == name) {
        Some(position) => Ok(position),
        None => invalid(format!("`{key}` names {name:?}, but the preset's {what} are [{}]", known.join(", "))),
    }
}

/// The entry for a level in a list that goes by level. The last one holds for all higher levels.
pub fn at_level<T>(list: &[T], level_index: u8) -> &T {
    &list[usize::from(level_index).min(list.len() - 1)]
}
