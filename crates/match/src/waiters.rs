//! Those who wait for the store: a new match, a welcome, a denied seat, a manual step and the result.

use paintwar_game::{Command, PlayerId};

use crate::{ConnectionId, ManualTick, Refusal, RequestId, feeds::Reader};

/// A connection that has yet to be welcomed.
pub struct Arrival {
    pub request: RequestId,
    pub connection: ConnectionId,
    pub reader: Reader,
}

pub enum Waiter {
    Done(RequestId),
    Joining(PlayerId, Arrival),
    /// A join by someone who has that seat already.
    Returning(PlayerId, Arrival),
    Denied(RequestId, Refusal),
    Result(RequestId),
}

/// A manual step that has been checked. It runs once it is durable.
pub struct CheckedTick {
    pub request: RequestId,
    pub asked: ManualTick,
    pub commands: Vec<Command>,
}

/// Those who wait for the write in flight.
#[derive(Default)]
pub struct Flight {
    pub waiters: Vec<Waiter>,
    pub step: Option<CheckedTick>,
    pub has_result: bool,
    /// The host's last batch that a tick in it took.
    pub edit_seq: u64,
}

#[derive(Default)]
pub struct Waiters {
    pub flight: Option<Flight>,
    /// Those who wait for the write after that.
    pub next: Vec<Waiter>,
}

impl Waiters {
    pub fn await_next_write(&mut self, waiter: Waiter) {
        self.next.push(waiter);
    }

    pub fn await_first_write(&mut self, request: RequestId) {
        match &mut self.flight {
            Some(flight) => flight.waiters.push(Waiter::Done(request)),
            None => self.next.push(Waiter::Done(request)),
        }
    }

    pub fn await_result(&mut self, request: RequestId) {
        match &mut self.flight {
            Some(flight) if flight.has_result => flight.waiters.push(Waiter::Result(request)),
            Some(_) | None => self.next.push(Waiter::Result(request)),
        }
    }

    /// Whether a manual step is in the journal and has yet to run. No command may come between the two.
    pub fn is_mid_step(&self) -> bool {
        self.flight.as_ref().is_some_and(|flight| flight.step.is_some())
    }
}
