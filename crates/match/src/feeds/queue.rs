//! Who gets the next snapshot, and when. They are paced to leave the ticks their time, and that pace is shared fairly.
//!
//! This is weighted fair queueing: whoever would be done first, if all who wait were served at once and at one rate,
//! goes first. So a small snapshot does not wait for large ones, nor a first for those who keep asking.

use std::{collections::BTreeSet, time::Duration};

use crate::{ConnectionId, Frames};

/// What making a snapshot is charged: about ten times its real cost, so that each lane takes about a tenth of a
/// match's time at most.
const MAKING_A_BYTE: Duration = Duration::from_nanos(60);
const MAKING_A_TILE: Duration = Duration::from_nanos(8);
/// What sending one is charged, after a connection's first.
const SENDING_A_BYTE: Duration = Duration::from_nanos(10);
/// How much may be charged at once.
const BURST: Duration = Duration::from_millis(50);
/// Snapshots of up to this many tiles have a lane of their own, since the charge for one large one can be a second.
const SMALL_TILES: u64 = 160 * 160;
/// What the rest of a snapshot counts for, in tiles.
const OVERHEAD_TILES: u64 = 1024;

/// A place in the queue.
#[derive(Clone, Copy, Default)]
pub struct Ticket {
    lane: usize,
    tiles: u64,
    /// The lane's progress at which its holder is due.
    due: u64,
}

#[derive(Default)]
struct Lane {
    /// Each with when it is due, and its tiles.
    waiting: BTreeSet<(u64, ConnectionId, u64)>,
    /// The tiles that each would have had so far, had all been served at once.
    progress: u64,
    paid_until: Duration,
}

impl Lane {
    fn free_at(&self) -> Duration {
        self.paid_until.saturating_sub(BURST)
    }
}

#[derive(Default)]
pub struct SnapshotQueue([Lane; 2]);

fn lane_of(tiles: u64) -> usize {
    usize::from(tiles > SMALL_TILES)
}

impl SnapshotQueue {
    /// `last` is the same subscriber's last ticket.
    pub fn add(&mut self, id: ConnectionId, tiles: u64, last: Ticket) -> Ticket {
        let (lane, tiles) = (lane_of(tiles), tiles + OVERHEAD_TILES);
        let progress = self.0[lane].progress;
        // What it had before counts against it, but only once, so that a busy lane cannot starve it.
        let ahead = if last.lane == lane { last.due.saturating_sub(progress).min(last.tiles) } else { 0 };
        let ticket = Ticket { lane, tiles, due: progress + ahead + tiles };
        self.0[lane].waiting.insert((ticket.due, id, tiles));
        ticket
    }

    pub fn remove(&mut self, id: ConnectionId, ticket: Ticket) {
        self.0[ticket.lane].waiting.remove(&(ticket.due, id, ticket.tiles));
    }

    pub fn waiting(&self) -> impl Iterator<Item = ConnectionId> {
        self.0.iter().flat_map(|lane| &lane.waiting).map(|&(_, id, _)| id)
    }

    /// Takes out the next who can be served now.
    pub fn next(&mut self, now: Duration) -> Option<ConnectionId> {
        self.0.iter_mut().filter(|lane| lane.free_at() <= now).find_map(|lane| {
            let (_, id, tiles) = lane.waiting.pop_first()?;
            lane.progress += tiles.div_ceil(lane.waiting.len() as u64 + 1);
            Some(id)
        })
    }

    pub fn wake_at(&self) -> Option<Duration> {
        self.0.iter().filter(|lane| !lane.waiting.is_empty()).map(Lane::free_at).min()
    }

    /// Whether something of this size can be made now, at nobody's expense.
    pub fn is_free(&self, size: u64, now: Duration) -> bool {
        let lane = &self.0[lane_of(size)];
        lane.waiting.is_empty() && lane.free_at() <= now
    }

    /// `size` chooses the lane, and `tiles` were read.
    pub fn charge_making(&mut self, size: u64, frames: &Frames, tiles: u64, now: Duration) {
        self.charge(size, MAKING_A_BYTE * frames.size() as u32 + MAKING_A_TILE * tiles as u32, now);
    }

    pub fn charge_sending(&mut self, size: u64, frames: &Frames, now: Duration) {
        self.charge(size, SENDING_A_BYTE * frames.size() as u32, now);
    }

    fn charge(&mut self, size: u64, charge: Duration, now: Duration) {
        let lane = &mut self.0[lane_of(size)];
        lane.paid_until = lane.paid_until.max(now) + charge;
    }
}
