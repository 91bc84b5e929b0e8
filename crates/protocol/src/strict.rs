//! Reading that refuses unknown keys. Messages ignore them, and share types with the bodies and files that do not.

use serde::{Deserialize, Deserializer};
use serde_ignored::Path;

use crate::DecodeError;

/// Reads a request's body or a part of a scenario, where a key that nothing reads is a mistake. An error names its place.
pub fn read_strictly<'de, T: Deserialize<'de>>(reader: impl Deserializer<'de>) -> Result<T, DecodeError> {
    let mut first_unknown = None;
    let mut note = |path: Path| {
        first_unknown.get_or_insert_with(|| place(&path));
    };
    let read = serde_path_to_error::deserialize(serde_ignored::Deserializer::new(reader, &mut note));
    match first_unknown {
        // A misspelt key explains a missing one, so it is told first.
        Some(place) => Err(DecodeError(format!("unknown field `{}`", place.trim_start_matches('.')))),
        None => read.map_err(|error| DecodeError(error.to_string())),
    }
}

pub(crate) fn place(path: &Path) -> String {
    match path {
        Path::Root => String::new(),
        Path::Seq { parent, index } => format!("{}[{index}]", place(parent)),
        Path::Map { parent, key } => format!("{}.{key}", place(parent)),
        Path::Some { parent } | Path::NewtypeStruct { parent } | Path::NewtypeVariant { parent } => place(parent),
    }
}
