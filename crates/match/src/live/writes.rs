//! What waits for the store: a new match, a welcome, a denied seat, a manual step and the result.

use std::{collections::VecDeque, time::Duration};

use paintwar_game::{Command, EndReason, Phase, PlayerId};
use paintwar_protocol::http::{Clock, MatchInfo};

use super::{Match, Stage, arrivals::Arrival, listing};
use crate::{
    Answer, Code, Refusal, Report, RequestId, Step, WriteError,
    durability::{Contents, Status},
    effect::Context,
    reading,
    stored::{encode_meta, encode_result},
};

/// How long the result waits for the store before it goes out marked as not durable.
const END_PATIENCE: Duration = Duration::from_secs(2);
const MAX_QUEUED_STEPS: usize = 64;

pub enum Waiter {
    Done(RequestId),
    Joining(PlayerId, Arrival),
    Denied(RequestId, Refusal),
    Result(RequestId),
}

/// Those who wait for the write in flight.
#[derive(Default)]
struct Flight {
    waiters: Vec<Waiter>,
    /// A manual step, which runs once it is durable.
    step: Option<(RequestId, Step, Option<Command>)>,
    has_result: bool,
    /// The host's last batch that a tick in it took.
    edit_seq: u64,
}

#[derive(Default)]
pub struct Waiters {
    flight: Option<Flight>,
    next: Vec<Waiter>,
    steps: VecDeque<(RequestId, Step)>,
}

impl Waiters {
    pub fn await_next_write(&mut self, waiter: Waiter) {
        self.next.push(waiter);
    }

    pub fn await_first_write(&mut self, request: RequestId) {
        self.flight.as_mut().map_or(&mut self.next, |flight| &mut flight.waiters).push(Waiter::Done(request));
    }

    pub fn await_result(&mut self, request: RequestId) {
        let flight = self.flight.as_mut().filter(|flight| flight.has_result);
        flight.map_or(&mut self.next, |flight| &mut flight.waiters).push(Waiter::Result(request));
    }

    /// Whether a manual step is in the journal and has yet to run. No command may come between the two.
    pub fn is_mid_step(&self) -> bool {
        self.flight.as_ref().is_some_and(|flight| flight.step.is_some())
    }
}

pub struct Ending {
    result: MatchInfo,
    withheld: Option<Withheld>,
}

/// What clients have yet to hear, while the result is not durable.
struct Withheld {
    until: Duration,
    /// Whether the last tick has run without being sent. It shows the result, so it waits with it.
    has_tick: bool,
}

impl Ending {
    pub fn wake_at(&self) -> Option<Duration> {
        self.withheld.as_ref().map(|withheld| withheld.until)
    }
}

impl Match {
    pub(super) fn queue_step(&mut self, request: RequestId, step: Step, context: &mut Context) {
        self.lobby.note_life(context.now);
        if self.setup.clock != Clock::Manual {
            context.reply(request, Err(Code::WrongClock.because("only a manual clock takes `step`")));
        } else if self.waiters.steps.len() == MAX_QUEUED_STEPS {
            context.reply(request, Err(Code::TooManySteps.because("too many steps are waiting; send one at a time")));
        } else {
            self.waiters.steps.push_back((request, step));
        }
    }

    /// The first queued step that has a tick to run. Those before it are answered.
    fn next_step(&mut self, context: &mut Context) -> Option<(RequestId, Step, Option<Command>)> {
        while let Some((request, step)) = self.waiters.steps.pop_front() {
            let last = self.game().tick();
            let answer = match (step.tick, self.game().check_shaped_edits(&step.edits)) {
                (Some(tick), _) if tick == last && last > 0 => Ok(self.stepped(&step)),
                _ if self.game().phase() == Phase::Finished => Err(Refusal::finished()),
                (Some(tick), _) if tick != last + 1 => {
                    Err(Code::WrongTick.because(format!("the next tick is {}, not {tick}", last + 1)))
                }
                _ if step.edits.is_empty() && !self.game().rules().is_hosted() => {
                    self.prepare_step(context);
                    return Some((request, step, None));
                }
                (_, Err(refusal)) => Err(refusal.into()),
                (_, Ok(_)) => {
                    let edits = Command::edit(step.edits.clone(), 0);
                    return Some((request, step, Some(edits)));
                }
            };
            context.reply(request, answer);
        }
        None
    }

    fn stepped(&self, step: &Step) -> Answer {
        Answer::Stepped(reading::step(self.game(), step.changes).into())
    }

    pub(super) fn begin_ending(&mut self, has_tick: bool, context: &mut Context) {
        let result = MatchInfo { finished_at: Some(context.unix_seconds), ..self.info() };
        self.ending = Some(Ending { result, withheld: Some(Withheld { until: context.now + END_PATIENCE, has_tick }) });
        self.durability.hurry();
    }

    /// Notices that a command has finished the game, and announces the result if the store is taking too long.
    pub(super) fn tend_ending(&mut self, context: &mut Context) {
        if self.ending.is_none() && self.game().phase() == Phase::Finished {
            self.begin_ending(false, context);
        }
        if self.ending.as_ref().is_some_and(|ending| ending.wake_at().is_none_or(|until| context.now >= until)) {
            self.announce(false, context);
        }
    }

    fn announce(&mut self, durable: bool, context: &mut Context) {
        if let Some(withheld) = self.ending.as_mut().and_then(|ending| ending.withheld.take()) {
            self.feeds.broadcast(self.runner.game(), withheld.has_tick, context);
        }
        self.feeds.end(self.runner.game(), durable, context);
    }

    /// Starts a write if none is in flight and there is a reason for one.
    pub(super) fn write_if_needed(&mut self, context: &mut Context) {
        if self.durability.is_writing() {
            return;
        }
        let is_running = matches!(self.stage, Stage::Running);
        let can_step = is_running && (!self.durability.owes_checkpoint() || self.ending.is_some());
        let step = if can_step { self.next_step(context) } else { None };
        let is_awaited = step.is_some() || !self.waiters.next.is_empty() || !self.waiters.steps.is_empty();
        if !is_running && self.durability.status() != Status::Failing {
            self.durability.hurry();
        }
        let has_news = self.durability.has_news(self.runner.recorder()) || self.ending.is_some();
        if !(is_awaited || has_news && self.durability.is_due(context.now)) {
            return;
        }
        let result = self
            .ending
            .as_ref()
            .map(|Ending { result, .. }| (encode_result(result.clone()), result.finished_at.unwrap_or_default()));
        let has_result = result.is_some();
        let contents = Contents {
            is_urgent: is_awaited || has_result || !is_running,
            format_version: 1 + u16::from(!self.setup.expected.is_empty()),
            step: step.as_ref().map(|(.., edits)| edits.as_ref()),
            result,
        };
        let (setup, seats, lobby) = (&self.setup, &self.seats, &self.lobby);
        let meta = |bytes, game: &_| (encode_meta(setup, seats.everyone(), bytes), listing(setup, game, seats, lobby));
        self.durability.write(&mut self.runner, contents, meta, context);
        let (waiters, edit_seq) = (std::mem::take(&mut self.waiters.next), self.game().edit_seq());
        self.waiters.flight = Some(Flight { waiters, step, has_result, edit_seq });
    }

    pub(super) fn on_stored(&mut self, outcome: Result<(), WriteError>, context: &mut Context) {
        let Some(flight) = self.waiters.flight.take() else { return };
        self.durability.on_written(outcome, context);
        let (stored, has_result) = match outcome {
            Ok(()) => {
                self.feeds.note_stored(flight.edit_seq);
                (Ok(()), flight.has_result)
            }
            Err(WriteError::Unavailable) => (Err(Refusal::store_unavailable()), false),
            Err(WriteError::Fenced) => return self.exit(Refusal::moving(), context),
            Err(WriteError::Behind(_)) => return self.wait_again(flight),
        };
        self.release(flight, &stored, context);
        if let Err(refusal) = &stored {
            self.waiters.steps.drain(..).for_each(|(request, _)| context.reply(request, Err(refusal.clone())));
            let waiters = std::mem::take(&mut self.waiters.next);
            self.release(Flight { waiters, ..Flight::default() }, &stored, context);
        }
        let is_written = !self.durability.has_news(self.runner.recorder()) && self.ending.is_none();
        if has_result {
            context.report(Report::Finished(self.game().end_reason().unwrap_or(EndReason::Failed)));
            self.announce(true, context);
            self.exit(Refusal::moving(), context);
        } else if self.durability.status() == Status::New {
            self.exit(Refusal::store_unavailable(), context);
        } else if let (Stage::Stopping { farewell, .. }, true) = (&self.stage, is_written) {
            self.exit(farewell.clone(), context);
        }
    }

    /// Nothing was written, and the write that heals the journal starts at once.
    fn wait_again(&mut self, flight: Flight) {
        self.waiters.next.extend(flight.waiters);
        if let Some((request, step, _)) = flight.step {
            self.waiters.steps.push_front((request, step));
        }
    }

    /// Exits without the store's word, if the match is stopping.
    pub(super) fn give_up_stopping(&mut self, context: &mut Context) {
        let Stage::Stopping { farewell, .. } = &self.stage else { return };
        let farewell = farewell.clone();
        // A step that is in flight may yet be kept, so it must not be repeated as if it had never been tried.
        if let Some(flight) = self.waiters.flight.take() {
            self.release(flight, &Err(Refusal::store_unavailable()), context);
        }
        // Every tick of a manual clock was durable before it ran.
        if self.setup.clock != Clock::Manual || self.ending.is_some() {
            context.report(Report::Unwritten);
        }
        self.exit(farewell, context);
    }

    fn release(&mut self, flight: Flight, stored: &Result<(), Refusal>, context: &mut Context) {
        // The step goes first, since the journal has nothing between it and its tick.
        if let Some((request, step, edits)) = flight.step {
            let ran = stored.clone().and_then(|()| Ok(self.runner.tick_as_recorded(edits.as_ref())?));
            let answer = ran.map(|()| self.after_tick(context)).map(|()| self.stepped(&step));
            context.reply(request, answer);
        }
        for waiter in flight.waiters {
            match waiter {
                Waiter::Done(request) => context.reply(request, stored.clone().map(|()| Answer::Done)),
                Waiter::Joining(player, arrival) => self.finish_join(player, arrival, stored.clone(), context),
                Waiter::Denied(request, refusal) => context.reply(request, stored.clone().and(Err(refusal))),
                Waiter::Result(request) => {
                    let result = || self.ending.as_ref().map_or_else(|| self.info(), |ending| ending.result.clone());
                    context.reply(request, stored.clone().map(|()| Answer::Info(result().into())));
                }
            }
        }
    }
}
