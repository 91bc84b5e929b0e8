//! The server's clock as a client needs it: ahead for its own avatar, and behind for the others. Time is in ticks.

use std::{collections::VecDeque, time::Duration};

const SAMPLES: usize = 20;
/// A clock runs at most this much faster or slower to catch up, unless it is further out than `MAX_DRIFT` ticks.
const SLEW: f64 = 0.1;
const MAX_DRIFT: f64 = 4.0;
/// Neither is a whole number of ticks, so that pings come at every point of one.
const FIRST_PINGS: Duration = Duration::from_millis(263);
const LATER_PINGS: Duration = Duration::from_millis(1013);

/// In seconds. A tick that comes this late suggests that the server has stood still.
const LATE: f64 = 0.2;
/// While the clock is in doubt, pings are this far apart.
const DOUBT_PINGS: Duration = Duration::from_millis(113);

/// What one message and its answer have shown.
#[derive(Clone, Copy)]
struct Sample {
    /// The first tick that could take the message, less the time at which it was sent.
    offset: f64,
    round_trip: f64,
}

impl Sample {
    /// Whether the server's clock has jumped between two samples. Each places that clock within its round trip and a
    /// tick, so two that do not overlap cannot both be true.
    fn disagrees_with(self, other: Self) -> bool {
        self.offset - self.round_trip - 1.0 > other.offset || other.offset - other.round_trip - 1.0 > self.offset
    }
}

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
    trips: VecDeque<Sample>,
    last_ping: Duration,
    pings: VecDeque<u64>,
    next_ping: Duration,
}

impl Clock {
    /// A message can be late but never early, so the quickest count, and are only slowly forgotten.
    pub fn note_tick(&mut self, tick: u32, now: f64, rate: f64) {
        let offset = f64::from(tick) - now;
        if !std::mem::replace(&mut self.is_set, true) {
            self.heard.set(offset);
            self.ahead.set(offset + 1.0);
        }
        if offset < self.heard.target - LATE * rate {
            self.ping_soon();
        }
        self.heard.target = offset.max(self.heard.target - 0.02);
    }

    /// A sample is half a tick too high on average. So four in five and a quarter of a tick leave a margin of about
    /// one tick, which grows with the jitter. Trips that a stall held up are left out.
    pub fn note_trip(&mut self, sent_at: f64, first_tick: f64, now: f64, rate: f64) {
        let sample = Sample { offset: first_tick - sent_at, round_trip: now - sent_at };
        if self.trips.iter().any(|earlier| earlier.disagrees_with(sample)) {
            // The server has given up ticks after a stall, so all that was known of its clock is void.
            self.trips.clear();
            self.heard.set(first_tick - 1.0 - now);
            self.ping_soon();
        }
        self.trips.push_back(sample);
        self.trips.drain(..self.trips.len().saturating_sub(SAMPLES));
        let quickest = self.trips.iter().map(|trip| trip.round_trip).fold(f64::MAX, f64::min).max(0.0);
        let longest_usual = 2.0 * quickest + rate / 10.0;
        if sample.round_trip > longest_usual {
            self.ping_soon();
        }
        let usual = self.trips.iter().filter(|trip| trip.round_trip <= longest_usual);
        let mut offsets: Vec<f64> = usual.map(|trip| trip.offset).collect();
        offsets.sort_by(f64::total_cmp);
        self.ahead.target = offsets[offsets.len() * 4 / 5] + 0.25;
        if self.trips.len() == 1 {
            self.ahead.set(self.ahead.target);
        }
    }

    pub fn own_tick(&mut self, now: f64) -> f64 {
        self.ahead.read(now)
    }

    /// One send behind, to have two states to draw between, and 50 ms more for jitter.
    pub fn others_tick(&mut self, now: f64, rate: f64, ticks_per_send: u32) -> f64 {
        self.heard.read(now) - f64::from(ticks_per_send.max(1)) - rate / 20.0
    }

    /// The id of a ping that is due, which is its time in microseconds.
    pub fn ping(&mut self, now: Duration) -> Option<u64> {
        (self.is_set && now >= self.next_ping).then(|| {
            self.last_ping = now;
            self.next_ping = now + if self.trips.len() < SAMPLES / 2 { FIRST_PINGS } else { LATER_PINGS };
            self.pings.push_back(now.as_micros() as u64);
            self.pings.drain(..self.pings.len().saturating_sub(SAMPLES));
            now.as_micros() as u64
        })
    }

    fn ping_soon(&mut self) {
        self.next_ping = self.next_ping.min(self.last_ping + DOUBT_PINGS);
    }

    pub fn is_own_ping(&self, id: u64) -> bool {
        self.pings.contains(&id)
    }
}

#[test]
fn the_clock_is_right_within_a_second_of_any_stall() {
    const RATE: f64 = 20.0;
    for (stall, one_way) in [(6.0, 0.1), (14.0, 0.1), (40.0, 0.1), (14.0, 1.5), (40.0, 1.5)] {
        // The server stands still at tick 300, and then goes on from there.
        let served_at = |time: f64| if (300.0..300.0 + stall).contains(&time) { 300.0 + stall } else { time };
        let tick_at = |time: f64| if time < 300.0 { time.floor() } else { (time - stall).floor().max(300.0) };
        let (mut clock, mut pings, mut now) = (Clock::default(), VecDeque::new(), 2.0);
        let mut last_tick = 0.0;
        while now < 300.0 + stall + RATE {
            now += 0.1;
            if tick_at(now - one_way) > last_tick {
                last_tick = tick_at(now - one_way);
                clock.note_tick(last_tick as u32, now, RATE);
            }
            if clock.ping(Duration::from_secs_f64(now / RATE)).is_some() {
                pings.push_back(now);
            }
            while pings.front().is_some_and(|sent_at| served_at(sent_at + one_way) + one_way <= now) {
                let sent_at = pings.pop_front().unwrap();
                clock.note_trip(sent_at, tick_at(served_at(sent_at + one_way)) + 1.0, now, RATE);
            }
            clock.own_tick(now);
        }
        let lead = clock.own_tick(now) - (now - stall + one_way);
        assert!((0.0..2.5).contains(&lead), "after a stall of {stall} ticks, inputs are {lead} ticks early");
    }
}
