//! The small things that a store keeps beside its matches.

/// What a note is about. Each kind has keys of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum NoteKind {
    /// A ban.
    Ban,
    /// A preset that was uploaded.
    Preset,
    /// The last good keys from a JWKS URL.
    Keys,
    /// A webhook that has answered 410, and is sent nothing more.
    Webhook,
}

impl NoteKind {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Ban => "ban",
            Self::Preset => "preset",
            Self::Keys => "keys",
            Self::Webhook => "webhook",
        }
    }
}

/// All the notes of one kind.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Notes {
    /// It changes whenever they do, and is 0 if there have been none.
    pub version: u64,
    /// Keys and their texts.
    pub entries: Vec<(String, String)>,
}

/// The subjects in a result: `players[].subject`. It is all that a store reads of one.
pub(crate) fn subjects_in(result: &[u8]) -> std::collections::BTreeSet<String> {
    let result: serde_json::Value = serde_json::from_slice(result).unwrap_or_default();
    let players = result["players"].as_array().into_iter().flatten();
    players.filter_map(|player| player["subject"].as_str().map(Into::into)).collect()
}
