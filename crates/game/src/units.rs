//! A designer's seconds, tiles and factors as the rules' ticks and thousandths.

use paintwar_territory::Tick;

use crate::{Error, invalid, within};

#[derive(Clone, Copy)]
pub struct Units {
    pub tick_rate: u32,
}

impl Units {
    pub fn ticks(self, key: &str, seconds: f64) -> Result<Tick, Error> {
        Ok((within(key, seconds, 0.0, 86_400.0)? * f64::from(self.tick_rate)).round() as Tick)
    }

    /// In thousandths of a tile a tick.
    pub fn speed(self, key: &str, tiles_per_second: f64) -> Result<u32, Error> {
        let rate = f64::from(self.tick_rate);
        Ok((within(key, tiles_per_second, 0.5, 2.0 * rate)? * 1000.0 / rate).round() as u32)
    }
}

pub fn thousandths(key: &str, value: f64, least: f64, most: f64) -> Result<u32, Error> {
    Ok((within(key, value, least, most)? * 1000.0).round() as u32)
}

pub fn required<T>(key: &str, value: Option<T>) -> Result<T, Error> {
    value.map_or_else(|| invalid(format!("it needs `{key}`")), Ok)
}

pub fn check_name(name: &str) -> Result<(), Error> {
    let is_plain = |symbol: char| symbol.is_ascii_alphanumeric() || matches!(symbol, '_' | '-');
    if (1..=32).contains(&name.len()) && name.chars().all(is_plain) {
        Ok(())
    } else {
        invalid("a name is 1 to 32 letters, digits, `_` or `-`")
    }
}

/// The position of a name that a preset refers to.
pub fn position_of(key: &str, name: &str, (what, known): (&str, &[&str])) -> Result<usize, Error> {
    known.iter().position(|&other| other == name).map_or_else(
        || invalid(format!("`{key}` names {name:?}, but the preset's {what} are [{}]", known.join(", "))),
        Ok,
    )
}
