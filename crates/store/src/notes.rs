//! The small things that a store keeps beside its matches.

/// What a note is about. Each kind has keys of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NoteKind {
    /// A ban.
    Ban,
    /// A preset that was uploaded.
    Preset,
    /// The bases that were chosen for an uploaded preset's map.
    Placement,
    /// The last good keys from a JWKS URL.
    Keys,
    /// A webhook that has answered 410, and is sent nothing more.
    Webhook,
    /// The season that a ranked preset is in, once it is past its first.
    Season,
    /// Something that the admin has done.
    AdminAction,
}

impl NoteKind {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Ban => "ban",
            Self::Preset => "preset",
            Self::Placement => "placement",
            Self::Keys => "keys",
            Self::Webhook => "webhook",
            Self::Season => "season",
            Self::AdminAction => "admin_action",
        }
    }
}

/// How many of the last changes to a kind of note a store remembers. A reader who is further behind gets all the notes.
pub(crate) const LOGGED_CHANGES: u64 = 1024;

/// The notes of one kind, or what has changed in them since the version that the reader knows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Notes {
    /// It changes whenever they do, and is 0 if there have been none.
    pub version: u64,
    /// Whether `entries` has all the notes that there are.
    pub is_whole: bool,
    /// Keys and their texts.
    pub entries: Vec<(String, String)>,
    /// The keys that have been deleted, unless it is whole.
    pub deleted: Vec<String>,
}

impl Notes {
    pub(crate) fn whole(version: u64, entries: Vec<(String, String)>) -> Self {
        Self { version, is_whole: true, entries, deleted: Vec::new() }
    }

    /// From keys that have changed, each with its text unless it has been deleted.
    pub(crate) fn changes(version: u64, changed: impl IntoIterator<Item = (String, Option<String>)>) -> Self {
        let mut notes = Self { version, ..Self::default() };
        for (key, text) in changed {
            match text {
                Some(text) => notes.entries.push((key, text)),
                None => notes.deleted.push(key),
            }
        }
        notes
    }

    /// Which of the keys that a reader has are gone.
    pub fn gone<'a>(&self, known: impl Iterator<Item = &'a String>) -> Vec<String> {
        if !self.is_whole {
            return self.deleted.clone();
        }
        let kept: std::collections::BTreeSet<_> = self.entries.iter().map(|(key, _)| key).collect();
        known.filter(|key| !kept.contains(key)).cloned().collect()
    }
}

/// The subjects in a result: `players[].subject`, `absent[]` and `subjects[]`. It is all that a store reads of one.
pub fn subjects_in(result: &[u8]) -> std::collections::BTreeSet<String> {
    let result: serde_json::Value = serde_json::from_slice(result).unwrap_or_default();
    let players = result["players"].as_array().into_iter().flatten();
    let listed = ["absent", "subjects"].into_iter().filter_map(|key| result[key].as_array()).flatten();
    let subjects = players.map(|player| &player["subject"]).chain(listed);
    subjects.filter_map(|subject| subject.as_str().map(Into::into)).collect()
}
