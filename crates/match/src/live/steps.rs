//! The ticks of a manual clock. Each is checked, then written, and only then run.

use paintwar_game::{Command, Phase};

use super::Match;
use crate::{
    Answer, Code, Event, ManualTick, Refusal, Request, RequestId, Role, batches, clock::MatchClock, effect::Context,
    inputs, reading, waiters::CheckedTick,
};

const MAX_QUEUED_STEPS: usize = 64;

impl Match {
    pub(super) fn queue_step(&mut self, request: RequestId, asked: ManualTick, context: &mut Context) {
        self.lobby.note_life(context.now);
        let Some(manual) = self.clock.manual() else {
            return context.reply(request, Err(Code::WrongClock.because("only a manual clock takes `step`")));
        };
        if manual.queued.len() == MAX_QUEUED_STEPS {
            let refusal = Code::TooManySteps.because("too many steps are waiting; send one at a time");
            return context.reply(request, Err(refusal));
        }
        manual.queued.push_back((request, asked));
    }

    /// The first queued step that has a tick to run. Those before it are answered.
    pub(super) fn next_step(&mut self, context: &mut Context) -> Option<CheckedTick> {
        while let Some((request, asked)) = self.clock.manual()?.queued.pop_front() {
            let is_retry = self.game().tick() > 0 && asked.tick == Some(self.game().tick());
            if is_retry {
                context.reply(request, Ok(self.answer_step(&asked)));
                continue;
            }
            match self.prepare_step(&asked, context) {
                Ok(commands) => return Some(CheckedTick { request, asked, commands }),
                Err(refusal) => context.reply(request, Err(refusal)),
            }
        }
        None
    }

    /// Checks a step, and returns its host's commands. All else that its tick takes is applied now, and so is written
    /// ahead of it.
    fn prepare_step(&mut self, asked: &ManualTick, context: &mut Context) -> Result<Vec<Command>, Refusal> {
        if self.game().phase() == Phase::Finished {
            return Err(Refusal::finished());
        }
        let next = self.game().tick() + 1;
        if let Some(tick) = asked.tick
            && tick != next
        {
            return Err(Code::WrongTick.because(format!("the next tick is {next}, not {tick}")));
        }
        let mut commands = Vec::new();
        if self.game().rules().is_hosted()
            || !asked.edits.is_empty()
            || !asked.actions.is_empty()
            || asked.state.is_some()
        {
            self.require_host()?;
            batches::check_state(asked.state.as_ref())?;
            let command = batches::command(asked.edits.clone(), &asked.actions, 0, self.game())?;
            if let Command::Edit { edits, actions, .. } = &command {
                self.game().check_actions(edits, actions)?;
            }
            commands.push(command);
        }
        if !self.game().rules().is_hosted() {
            if self.game().phase() == Phase::Lobby {
                self.start()?;
            }
            self.take_due_inputs(context);
            self.take_bots_commands();
        } else if self.lobby.is_over(self.game(), &self.seats) {
            self.start()?;
        }
        Ok(commands)
    }

    pub(super) fn run_step(&mut self, step: &CheckedTick, context: &mut Context) -> Result<Answer, Refusal> {
        self.runner.step_as_recorded(&step.commands)?;
        if let Some(state) = &step.asked.state {
            // The step's own write had it.
            self.referee.host_state = Some(state.clone());
            self.feeds.set_host_state(Some(state.clone()));
        }
        self.after_tick(context);
        Ok(self.answer_step(&step.asked))
    }

    fn answer_step(&self, asked: &ManualTick) -> Answer {
        Answer::Stepped(reading::step(self.game(), asked.changes).into())
    }

    /// Whether an event has to wait until the step that is being written has run.
    pub(super) fn must_wait_for_step(&self, event: &Event) -> bool {
        let MatchClock::Manual(manual) = &self.clock else { return false };
        if !self.waiters.is_mid_step() {
            return false;
        }
        match event {
            Event::Message(connection, _) | Event::Closed(connection) | Event::Expelled(connection) => {
                self.seats.actor(*connection).is_some() || manual.postponed.holds(*connection)
            }
            Event::Request(_, request) => could_change_the_game(request),
            Event::Panicked | Event::Party(_) | Event::Banned(_) => true,
            Event::Wake
            | Event::Behind(_)
            | Event::Drained(_)
            | Event::Stored(_)
            | Event::CutOff(_)
            | Event::Recheck
            | Event::Notice(_)
            | Event::Stop(_) => false,
        }
    }

    pub(super) fn postpone(&mut self, event: Event, context: &mut Context) {
        let manual = self.clock.manual().expect("only a manual clock has steps");
        if manual.postponed.is_full()
            && let Event::Message(connection, message) = &event
        {
            let refusal = Code::TooFast.because("too many messages are waiting for the host's step");
            return self.feeds.refuse(*connection, &refusal, inputs::seq_of(message), context);
        }
        manual.postponed.push(event);
    }
}

fn could_change_the_game(request: &Request) -> bool {
    match request {
        Request::Attach(attach) => matches!(attach.role, Role::Newcomer(_) | Role::Player(_) | Role::Holder(_)),
        Request::End | Request::Finish(_) | Request::Remove(_) | Request::Release(_) => true,
        Request::Created
        | Request::CheckJoin(_)
        | Request::Info
        | Request::Inspect
        | Request::KeepAlive
        | Request::Step(_)
        | Request::Tiles(_)
        | Request::Checkpoint(_) => false,
    }
}
