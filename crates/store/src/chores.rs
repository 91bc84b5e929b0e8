//! What is done to each finished match, some time after its end, by any node.

use std::time::Duration;

/// How long a node has for a chore before it is given out again.
pub(crate) const HOLD: Duration = Duration::from_secs(60);

/// Each kind goes through all results in their order, however old they are when it first runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Chore {
    /// Compress the journal.
    Pack,
    /// Move the replay and the result to a bucket.
    Archive,
}

impl Chore {
    pub(crate) const ALL: [Self; 2] = [Self::Pack, Self::Archive];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Pack => "pack",
            Self::Archive => "archive",
        }
    }
}
