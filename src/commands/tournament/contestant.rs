//! Who plays a team.

use std::{fmt, str::FromStr};

use paintwar_game::BotLevel;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Contestant {
    Bot(BotLevel),
    /// The command that starts it.
    Program(String),
}

impl FromStr for Contestant {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().strip_prefix("exec:") {
            Some(command) => Ok(Self::Program(command.into())),
            None => text.trim().parse().map(Self::Bot).map_err(|error| format!("{error}, or exec:COMMAND")),
        }
    }
}

impl fmt::Display for Contestant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bot(level) => level.fmt(f),
            Self::Program(command) => f.pad(&format!("exec:{command}")),
        }
    }
}

impl serde::Serialize for Contestant {
    fn serialize<S: serde::Serializer>(&self, writer: S) -> Result<S::Ok, S::Error> {
        writer.collect_str(self)
    }
}
