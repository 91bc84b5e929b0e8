//! Inputs that wait for the tick that they name. Each is taken as if it had only come then, so a client that lies
//! about time gains nothing by it.

use std::collections::{BTreeMap, VecDeque};

use paintwar_game::Game;
use paintwar_protocol::{ClientMessage, Timing};
use paintwar_territory::Tick;

use crate::{Code, ConnectionId, Refusal};

/// The most that wait for one connection: all that it may send in the second that it can name.
const MAX_HELD: usize = 256;
/// A client is told at most this many times a second that it is on time, and once a tick that it is not.
const REPORTS_A_SECOND: u32 = 4;

#[derive(Default)]
struct Queue {
    held: VecDeque<(Tick, ClientMessage)>,
    reported_at: Option<Tick>,
}

#[derive(Default)]
pub struct Timed(BTreeMap<ConnectionId, Queue>);

impl Timed {
    /// Returns whether it holds the input. One with no tick waits only behind others, to keep their order.
    pub fn hold(&mut self, from: ConnectionId, input: &ClientMessage, game: &Game) -> Result<bool, Refusal> {
        let (next, rate) = (game.tick() + 1, game.rules().tick_rate);
        let mut tick = input.seq_and_tick().and_then(|(_, tick)| tick).unwrap_or(next);
        if tick > next + rate {
            // The sender's clock is wrong, as it is after this server has stood still. So it was wrong for the inputs
            // that are waiting too, and all of them are taken at once.
            tick = next;
            for (waits_for, _) in &mut self.0.entry(from).or_default().held {
                *waits_for = next;
            }
        }
        if tick <= next && self.0.get(&from).is_none_or(|queue| queue.held.is_empty()) {
            return Ok(false);
        }
        let held = &mut self.0.entry(from).or_default().held;
        if held.len() == MAX_HELD {
            return Err(Code::TooFast.because(format!("{MAX_HELD} inputs are waiting for their ticks")));
        }
        held.push_back((tick, input.clone()));
        Ok(true)
    }

    /// What to tell the sender of an input that has just come, if anything.
    pub fn report(&mut self, from: ConnectionId, input: &ClientMessage, game: &Game) -> Option<Timing> {
        let (Some(seq), Some(tick @ 1..)) = input.seq_and_tick()? else { return None };
        let (next, reported_at) = (game.tick() + 1, &mut self.0.entry(from).or_default().reported_at);
        let gap = if tick < next || tick > next + game.rules().tick_rate {
            1
        } else {
            game.rules().tick_rate / REPORTS_A_SECOND
        };
        reported_at.is_none_or(|at| next >= at + gap).then(|| {
            *reported_at = Some(next);
            Timing { seq, early: (i64::from(tick) - i64::from(next)).clamp(i32::MIN.into(), i32::MAX.into()) as i32 }
        })
    }

    /// Takes out those that the next tick takes, each connection's in order.
    pub fn take_due(&mut self, game: &Game) -> Vec<(ConnectionId, ClientMessage)> {
        let mut due = Vec::new();
        for (&from, Queue { held, .. }) in &mut self.0 {
            let count = held.iter().take_while(|(tick, _)| *tick <= game.tick() + 1).count();
            due.extend(held.drain(..count).map(|(_, input)| (from, input)));
        }
        due
    }

    pub fn forget(&mut self, connection: ConnectionId) {
        self.0.remove(&connection);
    }
}
