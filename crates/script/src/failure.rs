use std::fmt;

const MAX_MESSAGE_CHARS: usize = 500;

/// Why a script cannot go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// The script's file.
    pub file: String,
    /// The line, counted from 1, if the fault has one.
    pub line: Option<usize>,
    /// What went wrong.
    pub message: String,
}

impl Failure {
    pub(crate) fn new(file: &str, line: Option<usize>, message: &str) -> Self {
        Self { file: file.into(), line, message: message.chars().take(MAX_MESSAGE_CHARS).collect() }
    }

    /// Luau puts the place before its own messages. For ours, it is the first line of the file in the traceback.
    pub(crate) fn from_lua(file: &str, error: &mlua::Error, fallback_line: Option<usize>) -> Self {
        let place = format!("{file}:");
        let whole = error.to_string();
        let line = whole.split(&place).skip(1).find_map(|rest| rest.split([':', ' ']).next()?.parse().ok());
        let cause = cause_of(error);
        let mut message = cause.split("\nstack traceback:").next().unwrap_or_default();
        if let Some((_, rest)) = message.strip_prefix(&place).and_then(|rest| rest.split_once(": ")) {
            message = rest;
        }
        Self::new(file, line.or(fallback_line), message)
    }
}

fn cause_of(error: &mlua::Error) -> String {
    if let mlua::Error::CallbackError { cause, .. } = error {
        cause_of(cause)
    } else if let mlua::Error::RuntimeError(message) | mlua::Error::SyntaxError { message, .. } = error {
        message.clone()
    } else if let mlua::Error::MemoryError(_) = error {
        format!("the script has used up its {} MiB of memory", crate::budget::MAX_MEMORY_BYTES >> 20)
    } else {
        error.to_string()
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.file, self.message),
            None => write!(f, "{}: {}", self.file, self.message),
        }
    }
}

impl std::error::Error for Failure {}
