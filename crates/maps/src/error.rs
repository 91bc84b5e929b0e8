use std::fmt::Display;

/// Why a map cannot be used. The message names the cause and the place.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub(crate) String);

impl From<paintwar_territory::Error> for Error {
    fn from(error: paintwar_territory::Error) -> Self {
        Self(error.to_string())
    }
}

impl Error {
    /// Says where the fault was.
    pub fn at(self, place: impl Display) -> Self {
        Self(format!("{place}: {self}"))
    }
}

pub fn invalid<T>(message: impl Into<String>) -> Result<T, Error> {
    Err(Error(message.into()))
}

/// Refuses a setting that is out of range, by its name.
pub fn within<T: PartialOrd + Display>(key: &str, value: T, least: T, most: T) -> Result<T, Error> {
    if least <= value && value <= most {
        Ok(value)
    } else {
        invalid(format!("`{key}` is {value}, but must be from {least} to {most}"))
    }
}
