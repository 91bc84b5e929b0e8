//! Where a live match is in its life on this node.

use std::time::Duration;

use paintwar_protocol::http::MatchInfo;

use crate::{Refusal, rating::Rated};

pub enum Stage {
    /// The store has yet to confirm the match, so no tick runs.
    Creating,
    /// The game is in its lobby or in play.
    Running,
    /// The game has finished, and its result is on its way to the store.
    Ending(Box<Ending>),
    /// The node is letting the match go. No more ticks run, and what has happened is being written.
    Stopping {
        /// When it gives up on the store.
        until: Duration,
        /// What its clients are told.
        farewell: Refusal,
        /// It is there if the game has finished as well.
        ending: Option<Box<Ending>>,
    },
    /// It has exited, and takes no more events.
    Over,
}

pub struct Ending {
    pub result: MatchInfo,
    /// What the result does to ratings, which is stored with it.
    pub rated: Vec<Rated>,
    /// It is `None` once clients have heard of the end.
    pub withheld: Option<Withheld>,
}

/// What clients have yet to hear, while the result is not durable.
pub struct Withheld {
    /// When they are told anyway.
    pub until: Duration,
    /// Whether the last tick has run without being sent. It shows the result, so it waits with it.
    pub has_tick: bool,
}

impl Stage {
    pub fn ending(&self) -> Option<&Ending> {
        match self {
            Self::Ending(ending) => Some(ending),
            Self::Stopping { ending, .. } => ending.as_deref(),
            Self::Creating | Self::Running | Self::Over => None,
        }
    }

    /// Takes what clients have yet to hear of the end.
    pub fn take_withheld(&mut self) -> Option<Withheld> {
        match self {
            Self::Ending(ending) | Self::Stopping { ending: Some(ending), .. } => ending.withheld.take(),
            Self::Creating | Self::Running | Self::Stopping { ending: None, .. } | Self::Over => None,
        }
    }

    /// What clients are told, if the node is letting the match go.
    pub fn farewell(&self) -> Option<&Refusal> {
        if let Self::Stopping { farewell, .. } = self { Some(farewell) } else { None }
    }

    pub fn begin_ending(&mut self, new: Ending) {
        debug_assert!(self.ending().is_none(), "a game finishes once");
        match self {
            Self::Creating | Self::Running => *self = Self::Ending(new.into()),
            Self::Stopping { ending, .. } => *ending = Some(new.into()),
            Self::Ending(_) | Self::Over => {}
        }
    }

    /// A second stop changes nothing.
    pub fn begin_stopping(&mut self, until: Duration, farewell: Refusal) {
        *self = match std::mem::replace(self, Self::Over) {
            Self::Creating | Self::Running => Self::Stopping { until, farewell, ending: None },
            Self::Ending(ending) => Self::Stopping { until, farewell, ending: Some(ending) },
            stage @ (Self::Stopping { .. } | Self::Over) => stage,
        };
    }
}
