//! A finished match, played back to one watcher through the ordinary feeds.

use std::time::Duration;

use paintwar_game::{self as game, Error, Keyframe, Replay};
use paintwar_protocol::{ClientMessage, Welcome};
use paintwar_territory::{Engine, Tick};

use crate::{
    Answer, Attach, Closing, Code, ConnectionId, Core, Effect, Event, Now, Refusal, Request,
    effect::Context,
    feeds::{Feeds, Reader, Scope},
    schedule::Schedule,
    wire,
};

const MAX_SPEED: f64 = 32.0;
/// How much of a seek one wake does: about a millisecond, counting a tick, a player in it and a changed run as one each.
const SEEK_WORK: usize = 4096;
/// The ticks between keyframes at first. When they pass either limit, every other one goes and the gap doubles.
const KEYFRAME_TICKS: Tick = 200;
const MAX_KEYFRAMES: usize = 64;
const MAX_KEYFRAME_BYTES: usize = 16 << 20;

/// A finished match that is being watched.
pub struct Playback {
    id: String,
    replay: Replay,
    playback: game::Playback,
    keyframes: Keyframes,
    feeds: Feeds,
    schedule: Schedule,
    speed: f64,
    /// The ticks that are due and have yet to be shown.
    owed: f64,
    /// The tick that is being sought. Nothing is sent on the way there.
    goal: Option<Tick>,
    /// What the match did to ratings, which its replay does not have.
    pub ratings: Vec<paintwar_protocol::RatingChange>,
}

/// Places that have been passed, in order, so that a seek need not start from the beginning.
struct Keyframes {
    kept: Vec<Keyframe>,
    every: Tick,
    /// The work since the last, which must outweigh the cost of another.
    work: usize,
}

impl Keyframes {
    fn note(&mut self, playback: &game::Playback, work: usize) {
        let (game, last) = (playback.game(), self.kept.last().map_or(0, Keyframe::tick));
        self.work += if game.tick() > last { work } else { 0 };
        if game.tick() < last + self.every || self.work < game.territory().cells().len() / 32 {
            return;
        }
        self.kept.push(playback.keyframe());
        self.work = 0;
        let bytes: usize = self.kept[1..].iter().map(Keyframe::size).sum();
        if self.kept.len() > MAX_KEYFRAMES || bytes > MAX_KEYFRAME_BYTES {
            self.kept = std::mem::take(&mut self.kept).into_iter().step_by(2).collect();
            self.every = self.every.saturating_mul(2).min(paintwar_territory::MAX_GRACE_TICKS);
        }
    }

    /// The last one that is not after this tick, or the first.
    fn before(&self, tick: Tick) -> &Keyframe {
        &self.kept[self.kept.partition_point(|keyframe| keyframe.tick() <= tick).saturating_sub(1)]
    }
}

impl Playback {
    /// A playback that stands at the start until its watcher attaches.
    pub fn new(now: Now, id: String, replay: Replay, engine: Engine) -> Result<Self, Error> {
        let playback = replay.play(engine)?;
        Ok(Self {
            id,
            ratings: Vec::new(),
            replay,
            keyframes: Keyframes { kept: vec![playback.keyframe()], every: KEYFRAME_TICKS, work: 0 },
            feeds: Feeds::new(playback.game()),
            schedule: Schedule::new(playback.game().rules().tick_rate, now.steady),
            playback,
            speed: 0.0,
            owed: 0.0,
            goal: None,
        })
    }

    fn attach(&mut self, attach: &Attach, context: &mut Context) -> Result<Answer, Refusal> {
        let game = self.playback.game();
        let (start_tick, last_tick) = (self.replay.start_tick(), self.replay.last_tick());
        let welcome = Welcome { playback: true, start_tick, last_tick, ..wire::welcome(&self.id, game) };
        let reader = Reader { format: attach.format, scope: Scope::of(attach.subscription, game)?, is_host: false };
        self.feeds.admit(attach.connection, reader, welcome, game, context);
        (self.speed, self.schedule) = (1.0, Schedule::new(game.rules().tick_rate, context.now));
        Ok(Answer::Done)
    }

    fn steer(&mut self, id: ConnectionId, message: &ClientMessage, context: &mut Context) -> Result<(), Refusal> {
        let ClientMessage::Playback(change) = message else {
            return self.feeds.handle(id, message, self.playback.game(), context);
        };
        let speed = change.speed.unwrap_or(self.speed);
        if !(0.0..=MAX_SPEED).contains(&speed) {
            return Err(Code::BadRequest.because(format!("`speed` is from 0 to {MAX_SPEED}")));
        }
        (self.speed, self.goal) = (speed, change.tick.or(self.goal));
        if self.goal.is_some() {
            // What the watcher holds is of no use from here on.
            self.feeds.restart(self.playback.game(), context);
        }
        Ok(())
    }

    /// Plays one tick. Returns its work, or `None` at the end.
    fn advance(&mut self) -> Result<Option<usize>, Error> {
        if !self.playback.advance()? {
            return Ok(None);
        }
        let game = self.playback.game();
        let edits = game.last_edit_cost().unwrap_or(0) as usize / 256;
        let work = 1 + game.players().len() + game.territory().changes().runs.len() + edits;
        self.keyframes.note(&self.playback, work);
        Ok(Some(work))
    }

    /// Does a slice of a seek.
    fn seek(&mut self, goal: Tick, context: &mut Context) -> Result<(), Error> {
        let (keyframe, here) = (self.keyframes.before(goal), self.playback.game().tick());
        if goal < here && keyframe.tick() < here || keyframe.tick() > here {
            return self.playback.go_to(keyframe);
        }
        let mut work = 0;
        while self.playback.game().tick() < goal {
            let Some(done) = self.advance()? else { break };
            work += done;
            if work >= SEEK_WORK {
                return Ok(());
            }
        }
        (self.goal, self.owed) = (None, 0.0);
        self.schedule = Schedule::new(self.playback.game().rules().tick_rate, context.now);
        self.feeds.restart(self.playback.game(), context);
        Ok(())
    }

    /// Shows one tick at most, so that the driver can say in between that the watcher is behind.
    fn on_wake(&mut self, context: &mut Context) -> Result<(), Error> {
        if let Some(goal) = self.goal {
            return self.seek(goal, context);
        }
        if self.owed < 1.0 && self.schedule.take(context.now).is_some() {
            self.owed += self.speed;
        }
        if self.owed < 1.0 {
            return Ok(());
        }
        self.owed -= 1.0;
        let (has_run, game) = (self.advance()?.is_some(), self.playback.game());
        if has_run && self.playback.has_jumped() {
            self.feeds.restart(game, context);
        } else {
            self.feeds.broadcast(game, has_run, context);
        }
        if !has_run {
            self.feeds.end(game, true, &self.ratings, context);
            context.push(Effect::Exit(Refusal::stopping()));
        }
        Ok(())
    }
}

impl Core for Playback {
    fn handle(&mut self, now: Now, event: Event, effects: &mut Vec<Effect>) {
        let context = &mut Context::new(now, effects);
        match event {
            Event::Wake => {
                if let Err(error) = self.on_wake(context) {
                    return context.push(Effect::Exit(Refusal::unplayable(&error)));
                }
            }
            Event::Request(id, request) => {
                let answer = if let Request::Attach(attach) = request {
                    self.attach(&attach, context)
                } else {
                    Err(Refusal::finished())
                };
                context.reply(id, answer.clone());
                if let Err(refusal) = answer {
                    context.push(Effect::Exit(refusal));
                }
            }
            Event::Message(id, message) if *message != ClientMessage::Leave => {
                if let Err(refusal) = self.steer(id, &message, context) {
                    self.feeds.refuse(id, &refusal, None, context);
                }
            }
            Event::Message(id, _) | Event::Closed(id) => {
                self.feeds.close(id, Closing::Done, context);
                context.push(Effect::Exit(Refusal::stopping()));
            }
            Event::Notice(notice) => self.feeds.tell_all(&paintwar_protocol::ServerMessage::Notice(*notice), context),
            Event::Behind(id) => self.feeds.on_behind(id, context),
            Event::Drained(id) => self.feeds.on_drained(id, self.playback.game()),
            Event::Stop(_) => context.push(Effect::Exit(Refusal::stopping())),
            Event::Panicked => return context.push(Effect::Exit(Refusal::unplayable(&"it has failed"))),
            Event::Stored(_)
            | Event::CutOff(_)
            | Event::Recheck
            | Event::Party(_)
            | Event::Banned(_)
            | Event::Expelled(_) => {}
        }
        if self.goal.is_none() {
            self.feeds.serve_snapshots(self.playback.game(), context);
        }
    }

    fn wake_at(&self) -> Duration {
        let next = if self.is_background() { Duration::ZERO } else { self.schedule.deadline() };
        self.feeds.wake_at(self.playback.game()).map_or(next, |snapshot| snapshot.min(next))
    }

    fn is_background(&self) -> bool {
        self.goal.is_some() || self.owed >= 1.0
    }
}
