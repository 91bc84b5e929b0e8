//! What runs a match's ticks, with the state that only that kind of clock needs.

use std::collections::{BTreeSet, VecDeque};

use paintwar_protocol::http::Clock;

use crate::{ConnectionId, Event, ManualTick, RequestId, batches::Batches};

/// The most messages that wait for a manual step: four for every seat of the largest match. Requests and closes are
/// bounded by the number of connections.
const MAX_POSTPONED: usize = 8192;

pub enum MatchClock {
    /// The server's own time runs them, and a host sends its edits in batches between them.
    Realtime(RealtimeClock),
    /// Requests run them, one each.
    Manual(ManualClock),
}

#[derive(Default)]
pub struct RealtimeClock {
    pub batches: Batches,
    /// The newest host connection that has sent a numbered batch. No older one may edit.
    pub editor: Option<ConnectionId>,
}

#[derive(Default)]
pub struct ManualClock {
    /// The requests that wait their turn.
    pub queued: VecDeque<(RequestId, ManualTick)>,
    pub postponed: Postponed,
}

impl MatchClock {
    pub fn new(clock: Clock) -> Self {
        match clock {
            Clock::Realtime => Self::Realtime(RealtimeClock::default()),
            Clock::Manual => Self::Manual(ManualClock::default()),
        }
    }

    pub fn is_manual(&self) -> bool {
        matches!(self, Self::Manual(_))
    }

    pub fn manual(&mut self) -> Option<&mut ManualClock> {
        match self {
            Self::Manual(manual) => Some(manual),
            Self::Realtime(_) => None,
        }
    }
}

/// A manual step is in the journal before it runs, so whatever could change the game waits here in between.
#[derive(Default)]
pub struct Postponed {
    events: VecDeque<Event>,
    /// Whose later messages must wait too, to keep their order.
    connections: BTreeSet<ConnectionId>,
}

impl Postponed {
    pub fn holds(&self, connection: ConnectionId) -> bool {
        self.connections.contains(&connection)
    }

    pub fn is_full(&self) -> bool {
        self.events.len() >= MAX_POSTPONED
    }

    pub fn push(&mut self, event: Event) {
        if let Event::Message(connection, _) = event {
            self.connections.insert(connection);
        }
        self.events.push_back(event);
    }

    pub fn take(&mut self) -> VecDeque<Event> {
        std::mem::take(self).events
    }
}
