//! Writing to the store, and what follows from its answer.

use std::time::Duration;

use paintwar_game::{EndReason, Phase};
use paintwar_protocol::http::MatchInfo;

use super::Match;
use crate::{
    Answer, Refusal, Report, WriteError,
    durability::{Contents, NextWrite, Status},
    effect::Context,
    listing::listing,
    rating::rate_match,
    stage::{Ending, Stage, Withheld},
    stored::{RefereeMemory, encode_meta, encode_result},
    waiters::{Flight, Waiter},
};

/// How long the result waits for the store before it goes out marked as not durable.
const END_PATIENCE: Duration = Duration::from_secs(2);

impl Match {
    pub(super) fn begin_ending(&mut self, has_tick: bool, context: &mut Context) {
        let script_error = self.runner.script_failure().map(ToString::to_string);
        if let Some(error) = &script_error {
            context.report(Report::ScriptFailed(error.clone()));
        }
        let mut rated = rate_match(&self.setup, self.game(), self.seats.people());
        if self.referee.was_cut_short {
            rated.clear();
        }
        let result = MatchInfo {
            finished_at: Some(context.unix_seconds),
            seed: Some(self.game().seed().to_string()),
            ratings: rated.iter().map(|person| person.change).collect(),
            script_error,
            state: None,
            ..self.info()
        };
        let withheld = Some(Withheld { until: context.now + END_PATIENCE, has_tick });
        self.stage.begin_ending(Ending { result, rated, withheld });
        self.durability.hurry();
    }

    /// Notices that a command has finished the game, and announces the result if the store is taking too long.
    pub(super) fn tend_ending(&mut self, context: &mut Context) {
        if self.stage.ending().is_none() && self.game().phase() == Phase::Finished {
            self.begin_ending(false, context);
        }
        if let Some(ending) = self.stage.ending()
            && ending.withheld.as_ref().is_none_or(|withheld| context.now >= withheld.until)
        {
            self.announce_end(false, context);
        }
    }

    fn announce_end(&mut self, durable: bool, context: &mut Context) {
        if let Some(withheld) = self.stage.take_withheld() {
            self.feeds.broadcast(self.runner.game(), withheld.has_tick, context);
        }
        let ratings = self.stage.ending().map_or(&[][..], |ending| &ending.result.ratings);
        self.feeds.end(self.runner.game(), durable, ratings, context);
    }

    /// Starts a write if none is in flight and there is a reason for one.
    pub(super) fn write_if_needed(&mut self, context: &mut Context) {
        if self.durability.is_writing() {
            return;
        }
        let is_stopping = self.stage.farewell().is_some();
        let has_steps = self.clock.manual().is_some_and(|manual| !manual.queued.is_empty());
        if is_stopping || has_steps || !self.waiters.next.is_empty() || self.durability.is_due(context.now) {
            self.save_script();
            // A script whose state cannot be stored has just failed.
            if self.stage.ending().is_none() && self.game().phase() == Phase::Finished {
                self.begin_ending(false, context);
                self.publish(context);
            }
        }
        let is_ending = self.stage.ending().is_some();
        let can_step = !is_stopping && (!self.durability.owes_checkpoint() || is_ending);
        let step = if can_step { self.next_step(context) } else { None };
        let has_queued_steps = self.clock.manual().is_some_and(|manual| !manual.queued.is_empty());
        let is_awaited = step.is_some() || has_queued_steps || !self.waiters.next.is_empty();
        if is_stopping && self.durability.status() != Status::Failing {
            self.durability.hurry();
        }
        let has_news = is_ending || self.durability.has_news(self.runner.recorder());
        if !(is_awaited || has_news && self.durability.is_due(context.now)) {
            return;
        }

        let result = self.stage.ending().map(|ending| &ending.result);
        let contents = Contents {
            is_urgent: is_awaited || is_ending || is_stopping,
            step: step.as_ref().map(|step| &step.commands[..]),
            result: result.map(|result| {
                (encode_result(result.clone(), self.seats.everyone()), result.finished_at.unwrap_or_default())
            }),
            ratings: self
                .setup
                .stakes
                .as_ref()
                .zip(self.stage.ending())
                .map(|(stakes, ending)| (stakes.board.clone(), ending.rated.clone())),
        };
        let step_state = step.as_ref().and_then(|step| step.asked.state.as_ref());
        if step_state.is_some() {
            self.durability.owe(NextWrite::Metadata);
        }
        let (setup, seats, lobby, referee) = (&self.setup, &self.seats, &self.lobby, &self.referee);
        let meta = |bytes, game: &_| {
            let host_state = step_state.or(referee.host_state.as_ref()).cloned();
            // A finished match needs neither its script nor what its referee remembered.
            let referee = if is_ending { None } else { Some(RefereeMemory { host_state, ..referee.clone() }) };
            (encode_meta(setup, seats.everyone(), referee, bytes), listing(setup, game, seats, lobby))
        };
        self.durability.write(&mut self.runner, contents, meta, context);
        let waiters = std::mem::take(&mut self.waiters.next);
        self.waiters.flight = Some(Flight { waiters, step, has_result: is_ending, edit_seq: self.game().edit_seq() });
    }

    pub(super) fn on_stored(&mut self, outcome: Result<(), WriteError>, context: &mut Context) {
        let Some(flight) = self.waiters.flight.take() else { return };
        self.durability.on_written(outcome, context);
        match outcome {
            Ok(()) => self.on_kept(flight, context),
            Err(WriteError::Unavailable) => self.on_store_unavailable(flight, context),
            Err(WriteError::Fenced) => self.exit(Refusal::moving(), context),
            Err(WriteError::Behind(_)) => self.wait_again(flight),
        }
    }

    fn on_kept(&mut self, flight: Flight, context: &mut Context) {
        if matches!(self.stage, Stage::Creating) {
            self.stage = Stage::Running;
        }
        self.feeds.note_stored(flight.edit_seq);
        let has_result = flight.has_result;
        self.release(flight, &Ok(()), context);
        if has_result {
            context.report(Report::Finished(self.game().end_reason().unwrap_or(EndReason::Failed)));
            self.announce_end(true, context);
            self.exit(Refusal::moving(), context);
        } else if let Stage::Stopping { farewell, ending: None, .. } = &self.stage
            && !self.durability.has_news(self.runner.recorder())
        {
            self.exit(farewell.clone(), context);
        }
    }

    /// Nobody is kept waiting for a store that is down, so those who waited for the next write are refused too.
    fn on_store_unavailable(&mut self, flight: Flight, context: &mut Context) {
        let failure = Err(Refusal::store_unavailable());
        self.release(flight, &failure, context);
        if let Some(manual) = self.clock.manual() {
            for (request, _) in manual.queued.drain(..) {
                context.reply(request, Err(Refusal::store_unavailable()));
            }
        }
        let waiters = std::mem::take(&mut self.waiters.next);
        self.release(Flight { waiters, ..Flight::default() }, &failure, context);
        if self.durability.status() == Status::New {
            self.exit(Refusal::store_unavailable(), context);
        }
    }

    /// Nothing was written, and the write that heals the journal starts at once.
    fn wait_again(&mut self, flight: Flight) {
        // They came first, so they are answered first: of two connections to a seat, the newer must keep it.
        self.waiters.next.splice(..0, flight.waiters);
        if let (Some(step), Some(manual)) = (flight.step, self.clock.manual()) {
            manual.queued.push_front((step.request, step.asked));
        }
    }

    /// Exits without the store's word, if the match is stopping.
    pub(super) fn give_up_stopping(&mut self, context: &mut Context) {
        let Some(farewell) = self.stage.farewell().cloned() else { return };
        // A step that is in flight may yet be kept, so it must not be repeated as if it had never been tried.
        if let Some(flight) = self.waiters.flight.take() {
            self.release(flight, &Err(Refusal::store_unavailable()), context);
        }
        // Every tick of a manual clock was durable before it ran.
        if !self.clock.is_manual() || self.stage.ending().is_some() {
            context.report(Report::Unwritten);
        }
        self.exit(farewell, context);
    }

    /// Answers all who waited for a write.
    fn release(&mut self, flight: Flight, stored: &Result<(), Refusal>, context: &mut Context) {
        // The step goes first, since the journal has nothing between it and its tick.
        if let Some(step) = flight.step {
            let answer = stored.clone().and_then(|()| self.run_step(&step, context));
            context.reply(step.request, answer);
        }
        for waiter in flight.waiters {
            match waiter {
                Waiter::Done(request) => context.reply(request, stored.clone().map(|()| Answer::Done)),
                Waiter::Joining(player, arrival) => self.finish_join(player, arrival, stored.clone(), context),
                Waiter::Returning(player, arrival) => self.finish_return(player, arrival, stored.clone(), context),
                Waiter::Denied(request, refusal) => context.reply(request, stored.clone().and(Err(refusal))),
                Waiter::Result(request) => {
                    let result = match self.stage.ending() {
                        Some(ending) => ending.result.clone(),
                        None => self.info(),
                    };
                    context.reply(request, stored.clone().map(|()| Answer::Info(result.into())));
                }
            }
        }
    }
}
