//! What a match does for its referee, which is a script or a host.

use paintwar_game::{Phase, PlayerId};
use paintwar_protocol::{Audience, EditBatch, Finish, ModeCommand, Say, ServerMessage};

use super::Match;
use crate::{
    Closing, Code, ConnectionId, Refusal, Report, batches, clock::MatchClock, durability::NextWrite, effect::Context,
    inputs, seats::Actor,
};

impl Match {
    /// Runs the script for the tick that has just run, and follows up what a referee has changed.
    pub(super) fn after_referee(&mut self, context: &mut Context) {
        self.runner.run_script();
        if let Some(script) = self.runner.script() {
            self.has_unsaved_script = true;
            for line in script.take_printed() {
                context.report(Report::Printed(line));
            }
        }
        // A referee can move a person to another team.
        let game = self.runner.game();
        for player in game.outcome().roster.iter().filter_map(|&id| game.player(id)) {
            if let Some(person) = self.seats.person_mut(player.id)
                && person.team != player.team
            {
                person.team = player.team;
                self.published = None;
                if let Some(connection) = self.seats.connection(player.id) {
                    self.feeds.set_team(connection, player.team);
                }
            }
        }
    }

    /// Brings the script's memory up to date, so that it goes into the same write as the ticks that it belongs to.
    pub(super) fn save_script(&mut self) {
        if !std::mem::take(&mut self.has_unsaved_script) {
            return;
        }
        let Some(memory) = self.runner.save_script().map(|memory| memory.to_bytes()) else { return };
        if memory != self.referee.script {
            self.referee.script = memory;
            self.durability.owe(NextWrite::Metadata);
        }
    }

    pub(super) fn take_command(
        &mut self,
        player: PlayerId,
        command: &ModeCommand,
        context: &mut Context,
    ) -> Result<(), Refusal> {
        let game = self.runner.game();
        if !game.rules().has_host() {
            self.has_unsaved_script = true;
            return inputs::give_to_script(player, command, &mut self.runner);
        }
        inputs::check_command(player, command, game)?;
        let say = Say::new(Audience::Host, command.data.clone());
        let (_, hosts) = self.relay.pass(Actor::Player(player), &say, (game, &self.seats), context.now)?;
        self.feeds.relay(&ServerMessage::Command(ModeCommand { from: player, ..command.clone() }), &hosts, context);
        Ok(())
    }

    pub(super) fn require_host(&self) -> Result<(), Refusal> {
        if self.game().rules().has_host() { Ok(()) } else { Err(paintwar_game::Refusal::NotHosted.into()) }
    }

    pub(super) fn take_edits(
        &mut self,
        from: ConnectionId,
        part: &EditBatch,
        context: &mut Context,
    ) -> Result<(), Refusal> {
        let MatchClock::Realtime(realtime) = &mut self.clock else {
            return Err(Code::WrongClock.because("a manual clock takes its edits with `step`"));
        };
        let Some(batch) = realtime.batches.take(from, part)? else { return Ok(()) };
        let editor = realtime.editor;
        if editor.is_some_and(|newer| from < newer) {
            self.replace_host(from, context);
            return Ok(());
        }
        let held = self.game().waiting_edit_seq().unwrap_or(self.game().edit_seq());
        let is_known = (1..=held).contains(&batch.seq);
        if is_known && !batch.resent {
            let message = format!("`seq` is {}, but must be above {held}, which the match has taken", batch.seq);
            return Err(Code::BadRequest.because(message));
        }
        if !is_known {
            batches::check_state(batch.state.as_ref())?;
            let edits = batches::convert_edits(&batch.edits)?;
            self.apply(&batches::command(edits, &batch.actions, batch.seq, self.game())?)?;
            self.keep_host_state(batch.state);
        }
        if batch.seq > 0
            && let MatchClock::Realtime(realtime) = &mut self.clock
            && let Some(older) = realtime.editor.replace(from)
            && older != from
        {
            self.replace_host(older, context);
        }
        Ok(())
    }

    fn replace_host(&mut self, connection: ConnectionId, context: &mut Context) {
        let replaced = Code::Replaced.because("a newer connection is the match's host");
        self.feeds.close(connection, Closing::Refused(replaced), context);
        self.detach(connection, context);
    }

    pub(super) fn keep_host_state(&mut self, state: Option<String>) {
        if state.is_some() && state != self.referee.host_state {
            self.feeds.set_host_state(state.clone());
            self.referee.host_state = state;
            self.durability.owe(NextWrite::Metadata);
        }
    }

    pub(super) fn note_host(&mut self, connection: ConnectionId) {
        self.seats.add_host(connection);
        if !std::mem::replace(&mut self.referee.has_had_host, true) {
            self.durability.owe(NextWrite::Metadata);
        }
    }

    /// Whether the clock stands still for want of a host. A plain hosted match runs until its first host has come and
    /// gone, since it may be only a timer that nobody edits.
    pub(super) fn waits_for_host(&self) -> bool {
        let rules = self.game().rules();
        let expects_host = self.referee.has_had_host || self.setup.has_referee || rules.min_players > 0;
        expects_host && !self.clock.is_manual() && self.game().phase().is_in_play() && !self.seats.has_host()
    }

    /// Ends the match as its host says. Edits that it has taken run in one last tick, so that none is lost.
    pub(super) fn finish(&mut self, finish: &Finish, context: &mut Context) -> Result<(), Refusal> {
        self.apply(&inputs::finish(finish)?)?;
        if self.game().phase() != Phase::Finished {
            self.runner.step();
            self.after_tick(context);
        }
        Ok(())
    }
}
