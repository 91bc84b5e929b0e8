use serde::{Deserialize, Serialize};

/// Where a match is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    /// Players gather. Ticks run, but nobody moves.
    Lobby,
    /// The match is on.
    Playing,
    /// First place was tied, and the first team to lead wins.
    Overtime,
    /// It is over.
    Finished,
}

impl Phase {
    /// The name that messages use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Lobby => "lobby",
            Self::Playing => "playing",
            Self::Overtime => "overtime",
            Self::Finished => "finished",
        }
    }

    /// Whether players can act.
    pub fn is_in_play(self) -> bool {
        matches!(self, Self::Playing | Self::Overtime)
    }
}

/// Why a match ended.
// Journals store a variant by its position, so new ones go last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EndReason {
    /// A team reached the winning score.
    Score,
    /// A team led when time ran out.
    Time,
    /// A team took the lead in overtime.
    Overtime,
    /// Overtime ran out with a tie for first.
    Draw,
    /// Its host or an admin ended it.
    Stopped,
    /// Its players or its host had gone.
    Abandoned,
    /// The server could not go on with it.
    Failed,
    /// All teams but one were eliminated.
    Elimination,
    /// Its script ended it.
    Decided,
    /// In a ranked match, the people of all teams but one had gone.
    Forfeit,
}

impl EndReason {
    /// The name that messages use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Score => "score",
            Self::Time => "time",
            Self::Overtime => "overtime",
            Self::Draw => "draw",
            Self::Stopped => "stopped",
            Self::Abandoned => "abandoned",
            Self::Failed => "failed",
            Self::Elimination => "elimination",
            Self::Decided => "decided",
            Self::Forfeit => "forfeit",
        }
    }
}
