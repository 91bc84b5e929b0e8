use std::fmt::Display;

use paintwar_territory::Tick;

/// Why a preset, a map or a stored match cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The input is wrong. The message names the cause and the place.
    #[error("{0}")]
    Invalid(String),
    /// It was stored by a later release.
    #[error("its {what} version is {found}, but this release reads up to {supported}")]
    Newer {
        /// `format` or `rules`.
        what: &'static str,
        /// The version that it names.
        found: u16,
        /// The latest that this release knows.
        supported: u16,
    },
    /// Running a stored match again gave another result.
    #[error("tick {tick} differs from the record: {cause}")]
    Diverged {
        /// The first tick that differs.
        tick: Tick,
        /// How it differs.
        cause: String,
    },
}

impl From<paintwar_territory::Error> for Error {
    fn from(error: paintwar_territory::Error) -> Self {
        Self::Invalid(error.to_string())
    }
}

impl Error {
    /// Says where an invalid input was.
    pub(crate) fn at(self, place: impl Display) -> Self {
        match self {
            Self::Invalid(message) => Self::Invalid(format!("{place}: {message}")),
            Self::Newer { .. } | Self::Diverged { .. } => self,
        }
    }
}

impl From<paintwar_maps::Error> for Error {
    fn from(error: paintwar_maps::Error) -> Self {
        Self::Invalid(error.to_string())
    }
}

pub fn invalid<T>(message: impl Into<String>) -> Result<T, Error> {
    Err(Error::Invalid(message.into()))
}

/// Refuses a setting that is out of range, by its name.
pub fn within<T: PartialOrd + Display>(key: &str, value: T, least: T, most: T) -> Result<T, Error> {
    if least <= value && value <= most {
        Ok(value)
    } else {
        invalid(format!("`{key}` is {value}, but must be from {least} to {most}"))
    }
}

/// Refuses a checkpoint whose state no match could have come to.
pub fn require_sound(is_sound: bool, what: &str) -> Result<(), Error> {
    if is_sound { Ok(()) } else { invalid(format!("a checkpoint is damaged: its {what} do not fit the rest")) }
}
