//! The queue of results that the webhook has yet to take. Each result has an entry of its own, so one that is always
//! refused holds back no other.

use std::time::Duration;

/// How many new results join the queue in one turn.
pub(crate) const QUEUEING_BATCH: usize = 256;

/// A node's request to be, or to stay, the one that delivers results.
#[derive(Clone, Copy, Debug)]
pub struct DeliveryTurn {
    /// Whether, if no result has ever been queued, to pass over those that are there.
    pub skips_history: bool,
    /// How long the turn lasts.
    pub lease: Duration,
    /// The most deliveries to give.
    pub limit: usize,
}

/// A result that the webhook has yet to take.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Delivery {
    /// The match.
    pub id: String,
    /// How many times it has been posted.
    pub attempts: u32,
    /// The waits between those posts, added up.
    pub waited_seconds: u32,
    /// Why the last post failed.
    pub cause: String,
}

/// What is to become of a delivery.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NextTry {
    /// It leaves the queue.
    Done,
    /// It is due again after this long.
    After(Duration),
    /// It stays in the queue, and is not due until the admin says so.
    SetAside,
}

/// The two lists of the queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeliveryList {
    /// Those that will be tried again.
    Waiting,
    /// Those that have been given up on.
    SetAside,
}

impl DeliveryList {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::SetAside => "set_aside",
        }
    }
}
