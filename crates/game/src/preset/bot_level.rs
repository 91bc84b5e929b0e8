use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Error, error::invalid};

/// How well a bot plays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BotLevel {
    /// It expands.
    Easy,
    /// It repairs, finishes, denies, cuts and expands, in that order.
    #[default]
    Normal,
    /// It also weighs gain against travel, guards its necks and aims at real cuts.
    Hard,
}

impl fmt::Display for BotLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["easy", "normal", "hard"][*self as usize])
    }
}

impl FromStr for BotLevel {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        for level in [Self::Easy, Self::Normal, Self::Hard] {
            if level.to_string().eq_ignore_ascii_case(name) {
                return Ok(level);
            }
        }
        invalid(format!("{name:?} is not a bot level: use easy, normal or hard"))
    }
}
