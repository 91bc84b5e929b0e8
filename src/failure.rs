use std::{fmt::Display, io, path::Path};

/// Why a command did not succeed, which decides the exit status.
#[derive(Debug)]
pub enum Failure {
    /// Bad usage or bad input: 2.
    Input(String),
    /// A failure at run time, or a failed verification: 1.
    Runtime(String),
    /// Whoever was reading the output has seen enough, as `head` does.
    ReaderGone,
}

pub type Outcome<T = ()> = Result<T, Failure>;

/// Turns an error into bad input in a file.
pub fn in_file<E: Display>(path: &Path) -> impl Fn(E) -> Failure {
    move |error| Failure::Input(format!("{}: {error}", path.display()))
}

impl Failure {
    /// Says which key of which file led to bad input.
    pub fn under(self, path: &Path, key: &str) -> Self {
        match self {
            Self::Input(cause) => in_file(path)(format!("`{key}`: {cause}")),
            Self::Runtime(_) | Self::ReaderGone => self,
        }
    }

    pub fn into_message(self) -> String {
        match self {
            Self::Input(message) | Self::Runtime(message) => message,
            Self::ReaderGone => "the reader of the output has gone".into(),
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::BrokenPipe { Self::ReaderGone } else { Self::Runtime(error.to_string()) }
    }
}

impl From<paintwar_server::Error> for Failure {
    fn from(error: paintwar_server::Error) -> Self {
        match error {
            paintwar_server::Error::Config(message) => Self::Input(message),
            paintwar_server::Error::Runtime(message) => Self::Runtime(message),
        }
    }
}
