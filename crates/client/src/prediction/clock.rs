//! The server's clock as a client needs it: ahead for its own avatar, and behind for the others. Time is in ticks.

use std::{collections::VecDeque, time::Duration};

const SAMPLES: usize = 20;
/// A clock runs at most this much faster or slower to catch up, unless it is further out than `MAX_DRIFT` ticks.
const SLEW: f64 = 0.1;
const MAX_DRIFT: f64 = 4.0;
/// Neither is a whole number of ticks, so that pings come at every point of one.
const FIRST_PINGS: Duration = Duration::from_millis(263);
const LATER_PINGS: Duration = Duration::from_millis(1013);

/// What to add to the client's own time.
#[derive(Default)]
struct Offset {
    value: f64,
    target: f64,
    read_at: f64,
}

impl Offset {
    fn read(&mut self, now: f64) -> f64 {
        let (gap, most) = (self.target - self.value, SLEW * (now - self.read_at).max(0.0));
        self.value += if gap.abs() > MAX_DRIFT { gap } else { gap.clamp(-most, most) };
        self.read_at = now;
        now + self.value
    }

    fn set(&mut self, value: f64) {
        (self.value, self.target) = (value, value);
    }
}

#[derive(Default)]
pub struct Clock {
    is_set: bool,
    ahead: Offset,
    heard: Offset,
    /// Each is the first tick that could take a message less the time that it was sent, and its round trip.
    trips: VecDeque<(f64, f64)>,
    pings: VecDeque<u64>,
    next_ping: Duration,
}

impl Clock {
    /// A message can be late but never early, so the quickest count, and are only slowly forgotten.
    pub fn note_tick(&mut self, tick: u32, now: f64) {
        let offset = f64::from(tick) - now;
        if !std::mem::replace(&mut self.is_set, true) {
            self.heard.set(offset);
            self.ahead.set(offset + 1.0);
        }
        self.heard.target = offset.max(self.heard.target - 0.02);
    }

    /// A sample is half a tick too high on average. So four in five and a quarter of a tick leave a margin of about
    /// one tick, which grows with the jitter. Trips that a stall held up are left out.
    pub fn note_trip(&mut self, sent_at: f64, first_tick: f64, now: f64, rate: f64) {
        self.trips.push_back((first_tick - sent_at, now - sent_at));
        self.trips.drain(..self.trips.len().saturating_sub(SAMPLES));
        let quickest = self.trips.iter().map(|(_, trip)| *trip).fold(f64::MAX, f64::min).max(0.0);
        let usual = self.trips.iter().filter(|(_, trip)| *trip <= 2.0 * quickest + rate / 10.0);
        let mut offsets: Vec<f64> = usual.map(|(offset, _)| *offset).collect();
        offsets.sort_by(f64::total_cmp);
        self.ahead.target = offsets[offsets.len() * 4 / 5] + 0.25;
        if self.trips.len() == 1 {
            self.ahead.set(self.ahead.target);
        }
    }

    pub fn own_tick(&mut self, now: f64) -> f64 {
        self.ahead.read(now)
    }

    /// A tick behind, to have two states to draw between, and 50 ms more for jitter.
    pub fn others_tick(&mut self, now: f64, rate: f64) -> f64 {
        self.heard.read(now) - 1.0 - rate / 20.0
    }

    /// The id of a ping that is due, which is its time in microseconds.
    pub fn ping(&mut self, now: Duration) -> Option<u64> {
        (self.is_set && now >= self.next_ping).then(|| {
            self.next_ping = now + if self.trips.len() < SAMPLES / 2 { FIRST_PINGS } else { LATER_PINGS };
            self.pings.push_back(now.as_micros() as u64);
            self.pings.drain(..self.pings.len().saturating_sub(SAMPLES));
            now.as_micros() as u64
        })
    }

    pub fn is_own_ping(&self, id: u64) -> bool {
        self.pings.contains(&id)
    }
}
