//! Where to draw everyone now: the client's own avatar a little ahead of the server, and the others a little behind.

mod clock;
mod ground;
mod motion;

use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

use clock::Clock;
use motion::{Motion, OwnPlayer, Pose, avatar_of, pose_of};
use paintwar_protocol::{ClientMessage, Dir, Phase, Player};

use crate::{Event, Mirror};

/// How far past the last word from the server it goes on, in seconds. Then the avatar waits.
const MAX_LEAD: u32 = 3;
/// An error falls to a third in this time, and so is gone in about 100 ms.
const EASING: f64 = 0.035;
/// A longer way than this, in thousandths of a tile, is jumped and not eased or walked.
const MAX_ERROR: f64 = 3000.0;
const MAX_STEP: f64 = 1500.0;
const HISTORY: usize = 16;

/// Where to draw a player.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Drawn {
    /// The player.
    pub id: u32,
    /// In tiles.
    pub x: f64,
    /// In tiles.
    pub y: f64,
    /// The way that it faces.
    pub facing: Dir,
}

impl Drawn {
    /// Everyone who is on the board and in view, as of the mirror's tick.
    pub fn at_last_tick(mirror: &Mirror) -> Vec<Self> {
        let living = mirror.players().filter(|player| mirror.life(player.id).is_none_or(|life| life.alive));
        let drawn = |player: &Player| {
            let (x, y) = mirror.position(player.id, mirror.tick().into())?;
            Some(Self { id: player.id, x, y, facing: player.facing })
        };
        living.filter_map(drawn).collect()
    }
}

struct Input {
    seq: u64,
    tick: u32,
    /// In ticks of the client's own clock.
    sent_at: f64,
    message: ClientMessage,
}

/// Keeps the server's clock, and predicts the client's own avatar. It does no I/O: show it every event, pass every
/// input through it, and send the pings that it asks for. Each `now` is on one steady clock.
#[derive(Default)]
pub struct Predictor {
    clock: Clock,
    /// The avatar at the end of the last tick that the server has confirmed.
    confirmed: Option<OwnPlayer>,
    /// Those that no tick is known to have taken.
    inputs: VecDeque<Input>,
    /// The avatar in each tick from the confirmed one on.
    path: Vec<Pose>,
    paint: Vec<(u32, u32)>,
    /// What is left of the corrections so far, and when that was worked out.
    error: ([f64; 2], f64),
    corrections: u64,
    /// How each player was last listed, and when.
    history: BTreeMap<u32, VecDeque<(u32, Player)>>,
}

fn in_ticks(time: Duration, mirror: &Mirror) -> f64 {
    time.as_secs_f64() * f64::from(mirror.welcome().tick_rate)
}

fn between((from, _): Pose, (to, facing): Pose, share: f64) -> ([f64; 2], Dir) {
    let step = [0, 1].map(|axis| f64::from(to[axis]) - f64::from(from[axis]));
    let share = if step[0].hypot(step[1]) > MAX_STEP { 1.0 } else { share };
    ([0, 1].map(|axis| f64::from(from[axis]) + step[axis] * share), facing)
}

impl Predictor {
    /// The places of the client's own avatar in the ticks after the mirror's, in thousandths of a tile, if it holds
    /// nothing now and then takes these inputs in their ticks.
    pub fn forecast(mirror: &Mirror, inputs: &[ClientMessage], ticks: u32) -> Vec<[i32; 2]> {
        let Some(avatar) = OwnPlayer::of(mirror, mirror.tick()) else { return Vec::new() };
        let mut motion = Motion::new(mirror, avatar);
        let step = |tick| {
            motion.step(inputs.iter().filter(|input| input.seq_and_tick().is_some_and(|(_, at)| at == Some(tick))));
            motion.pose().0
        };
        (mirror.tick() + 1..).take(ticks as usize).map(step).collect()
    }

    /// Takes an event that the mirror has just taken in.
    #[expect(clippy::wildcard_enum_match_arm, reason = "no other event bears on time or place")]
    pub fn observe(&mut self, event: &Event, mirror: &Mirror, now: Duration) {
        let (now, rate) = (in_ticks(now, mirror), f64::from(mirror.welcome().tick_rate));
        match event {
            Event::Welcome => *self = Self { corrections: self.corrections, ..Self::default() },
            Event::Snapshot { .. } | Event::Tick(_) | Event::View => {
                self.clock.note_tick(mirror.tick(), now, rate);
                self.history.retain(|&id, _| mirror.listing(id).is_some());
                for listing in mirror.players().filter_map(|player| mirror.listing(player.id)) {
                    let history = self.history.entry(listing.1.id).or_default();
                    history.extend((history.back() != Some(&listing)).then_some(listing));
                    history.drain(..history.len().saturating_sub(HISTORY));
                }
                self.confirm(mirror.tick(), mirror, now);
            }
            Event::Pong(pong) => {
                let sent_at = in_ticks(Duration::from_micros(pong.id), mirror);
                if self.clock.is_own_ping(pong.id) {
                    self.clock.note_trip(sent_at, f64::from(pong.tick) + 1.0, now, rate);
                }
                self.confirm(pong.tick, mirror, now);
            }
            Event::Timing(timing) => {
                for input in self.inputs.iter().filter(|input| input.seq == timing.seq) {
                    self.clock.note_trip(input.sent_at, f64::from(input.tick) - f64::from(timing.early), now, rate);
                }
                // The server takes at once what is named for over a second ahead, and all that waited before it.
                if f64::from(timing.early) > rate {
                    for input in &mut self.inputs {
                        input.tick = input.tick.min(mirror.tick() + 1);
                    }
                }
            }
            Event::Refused(refusal) => {
                self.inputs.retain(|input| Some(input.seq) != refusal.seq);
                self.plan(mirror, now);
            }
            _ => {}
        }
    }

    /// Names the tick in which an input is shown. It needs a `seq`; any other message stays as it is.
    pub fn stamp(&mut self, message: &mut ClientMessage, mirror: &Mirror, now: Duration) {
        let (Some((Some(seq), _)), Some(_)) = (message.seq_and_tick(), &self.confirmed) else { return };
        let sent_at = in_ticks(now, mirror);
        let tick = (self.clock.own_tick(sent_at) as u32 + 1).max(self.inputs.back().map_or(0, |input| input.tick));
        message.set_tick(tick);
        self.inputs.push_back(Input { seq, tick, sent_at, message: message.clone() });
        self.plan(mirror, sent_at);
    }

    /// A ping to send, if one is due.
    pub fn ping(&mut self, now: Duration) -> Option<ClientMessage> {
        self.clock.ping(now).map(|id| ClientMessage::Ping { id })
    }

    /// Where to draw everyone who is on the board and in view.
    pub fn positions(&mut self, mirror: &Mirror, now: Duration) -> Vec<Drawn> {
        let (now, rate) = (in_ticks(now, mirror), f64::from(mirror.welcome().tick_rate));
        self.plan(mirror, now);
        let own = self.own_place(mirror, now);
        let time = self.clock.others_tick(now, rate, mirror.welcome().ticks_per_send).max(0.0);
        let living = self.history.iter().filter(|(id, _)| mirror.life(**id).is_none_or(|life| life.alive));
        let drawn = living.filter_map(|(&id, history)| {
            let pose = |tick: u32| {
                let (listed, player) = history.iter().rfind(|(listed, _)| *listed <= tick).or(history.front())?;
                Some(pose_of(&avatar_of(player, tick.saturating_sub(*listed))))
            };
            let others = || Some(between(pose(time as u32)?, pose(time as u32 + 1)?, time.fract()));
            let ([x, y], facing) = own.filter(|_| Some(id) == mirror.welcome().player).or_else(others)?;
            Some(Drawn { id, x: x / 1000.0, y: y / 1000.0, facing })
        });
        drawn.collect()
    }

    /// The tiles that the avatar is predicted to have painted, or to have added to its trail. They are only for
    /// drawing, and never enter the mirror.
    pub fn paint(&self) -> &[(u32, u32)] {
        &self.paint
    }

    /// How many ticks have shown the avatar somewhere other than it was predicted to be.
    pub fn corrections(&self) -> u64 {
        self.corrections
    }

    fn on_path(&mut self, now: f64) -> Option<([f64; 2], Dir)> {
        let (first, last) = (self.confirmed.as_ref()?.tick, self.path.len().checked_sub(1)?);
        let time = (self.clock.own_tick(now) - f64::from(first)).clamp(0.0, last as f64);
        Some(between(self.path[time as usize], self.path[last.min(time as usize + 1)], time.fract()))
    }

    fn own_place(&mut self, mirror: &Mirror, now: f64) -> Option<([f64; 2], Dir)> {
        let (place, facing) = self.on_path(now)?;
        let left = ((self.error.1 - now) / f64::from(mirror.welcome().tick_rate) / EASING).exp().min(1.0);
        self.error = (self.error.0.map(|error| error * left), now);
        let eased = [0, 1].map(|axis| place[axis] + self.error.0[axis]);
        let [x, y] = eased.map(|at| (at / 1000.0).round() as u32);
        let is_open = mirror.cell(x, y).is_some_and(|cell| !cell.is_blocked());
        Some((if is_open && self.error.0[0].hypot(self.error.0[1]) <= MAX_ERROR { eased } else { place }, facing))
    }

    /// Goes back to the server's state, and keeps the difference to be eased out.
    fn confirm(&mut self, tick: u32, mirror: &Mirror, now: f64) {
        if self.confirmed.as_ref().is_some_and(|old| tick < old.tick) {
            return;
        }
        let taken = self.inputs.iter().take_while(|input| mirror.me().is_some_and(|me| input.seq <= me.seq)).count();
        let taken: Vec<Input> = self.inputs.drain(..taken).collect();
        let shown = self.own_place(mirror, now);
        let is_in_play = matches!(mirror.phase(), Phase::Playing | Phase::Overtime) && !mirror.waits_for_host();
        let mut new = OwnPlayer::of(mirror, tick).filter(|_| is_in_play);
        if let (Some(old), Some(new)) = (self.confirmed.take(), &mut new) {
            let expected = self.path.get((tick - old.tick) as usize);
            self.corrections += u64::from(expected.is_some_and(|(place, _)| *place != pose_of(&new.avatar).0));
            // What the avatar holds and remembers is not sent, but follows from the inputs that this tick took.
            let mut motion = Motion::new(mirror, old);
            motion.run_to(tick, taken.iter().map(|input| &input.message));
            new.avatar.controls = motion.own.avatar.controls;
        }
        self.confirmed = new;
        self.plan(mirror, now);
        let error = shown.zip(self.on_path(now)).map(|((old, _), (new, _))| [old[0] - new[0], old[1] - new[1]]);
        self.error = (error.unwrap_or_default(), now);
    }

    /// Runs the inputs again from the confirmed state. One that is overdue is expected in the next tick.
    fn plan(&mut self, mirror: &Mirror, now: f64) {
        (self.path, self.paint) = Default::default();
        let Some(avatar) = self.confirmed.clone() else { return };
        let (first, rate) = (avatar.tick + 1, mirror.welcome().tick_rate);
        let mut motion = Motion::new(mirror, avatar);
        self.path.push(motion.pose());
        let shown = self.clock.own_tick(now) as u32;
        // It runs a little further than it shows, for the ticks that come before it is next run.
        for tick in first..=(shown + 1 + rate / 4).min(first + MAX_LEAD * rate) {
            motion.step(self.inputs.iter().filter(|input| input.tick.max(first) == tick).map(|input| &input.message));
            self.path.push(motion.pose());
            self.paint.extend(motion.ground.painted.drain(..).filter(|_| tick <= shown));
        }
    }
}
