//! Connections that speak to a live match, and go.

use paintwar_game::{Command, Phase, PlayerId};
use paintwar_protocol::{ClientMessage, ServerMessage};

use super::Match;
use crate::{
    Closing, Code, ConnectionId, Refusal, Report,
    clock::MatchClock,
    durability::NextWrite,
    effect::Context,
    inputs,
    seats::{Actor, Departure, Seat},
    stage::Stage,
};

impl Match {
    pub(super) fn detach(&mut self, connection: ConnectionId, context: &mut Context) {
        if self.stage.farewell().is_some() {
            return;
        }
        self.feeds.close(connection, Closing::Done, context);
        self.timed.forget(connection);
        match self.seats.disconnect(connection) {
            Some(Actor::Player(player)) => self.hold(player, self.lobby.hold_dropped_until(self.game())),
            Some(Actor::Host) => {
                if let MatchClock::Realtime(realtime) = &mut self.clock {
                    realtime.batches.forget(connection);
                }
                self.lobby.note_life(context.now);
            }
            None => {}
        }
    }

    pub(super) fn remove(&mut self, player: PlayerId, context: &mut Context) -> Result<(), Refusal> {
        if self.game().phase() == Phase::Finished {
            return Err(Refusal::finished());
        }
        self.seats.get(player).ok_or_else(|| Code::NotFound.because("no person has that seat"))?;
        self.vacate(player, Departure::Removed(Refusal::removed()), context);
        Ok(())
    }

    pub(super) fn vacate(&mut self, player: PlayerId, departure: Departure, context: &mut Context) {
        if let Some(Seat::Taken(connection)) = self.seats.set(player, None) {
            let closing = match &departure {
                Departure::Quit | Departure::Dropped => Closing::Done,
                Departure::Moved => Closing::Refused(Code::Replaced.because("this player has joined another match")),
                Departure::Removed(why) => Closing::Refused(why.clone()),
            };
            self.feeds.close(connection, closing, context);
        }
        if self.apply(&Command::Leave { player }).is_err() {
            return;
        }
        self.durability.owe(NextWrite::Metadata);
        self.relay.forget(player);
        if !self.game().rules().is_hosted() {
            self.lobby.note_life(context.now);
        }
        let is_leaver = self.is_leaving_early(player);
        if let Some(person) = self.seats.person_mut(player) {
            person.is_leaver = is_leaver;
            context.report(Report::Left { player, subject: person.subject.clone(), why: departure.name() });
        }
        self.seats.mark_left(player, departure);
        self.may_have_deserted_team = self.setup.is_ranked();
        // Someone who has seen the rivals of a ranked match has come to it, and cannot dodge it by leaving.
        if self.game().phase() == Phase::Lobby && !self.setup.is_ranked() {
            self.seats.forget(player);
        } else {
            self.runner.seat_bots(self.setup.bots_per_team);
        }
        if self.seats.count() == 0
            && let Some(command) = self.lobby.on_empty(self.game())
        {
            self.apply_own(&command);
        }
    }

    pub(super) fn on_message(&mut self, connection: ConnectionId, message: &ClientMessage, context: &mut Context) {
        // Any answer would show that the match has ended, before the result is durable.
        let is_heard = matches!(self.stage, Stage::Creating | Stage::Running) && self.feeds.has(connection);
        if is_heard && let Err(refusal) = self.hold_or_take(connection, message, context) {
            self.feeds.refuse(connection, &refusal, inputs::seq_of(message), context);
        }
    }

    fn hold_or_take(
        &mut self,
        from: ConnectionId,
        message: &ClientMessage,
        context: &mut Context,
    ) -> Result<(), Refusal> {
        let game = self.runner.game();
        // What is sent in one phase is not kept for the next.
        if message.waits_for_the_tick()
            && game.phase().is_in_play()
            && matches!(self.seats.actor(from), Some(Actor::Player(_)))
        {
            if let Some(timing) = self.timed.report(from, message, game) {
                self.feeds.answer(from, ServerMessage::Timing(timing), context);
            }
            if self.timed.hold(from, message, game)? {
                return Ok(());
            }
        }
        self.take_message(from, message, context)
    }

    pub(super) fn take_due_inputs(&mut self, context: &mut Context) {
        for (from, input) in self.timed.take_due(self.runner.game()) {
            if let Err(refusal) = self.take_message(from, &input, context) {
                self.feeds.refuse(from, &refusal, inputs::seq_of(&input), context);
            }
        }
    }

    fn take_message(
        &mut self,
        connection: ConnectionId,
        message: &ClientMessage,
        context: &mut Context,
    ) -> Result<(), Refusal> {
        let actor = self.seats.actor(connection);
        let player = || if let Some(Actor::Player(player)) = actor { Ok(player) } else { Err(Refusal::not_yours()) };
        match message {
            ClientMessage::Move(_)
            | ClientMessage::Cast(_)
            | ClientMessage::Steer(_)
            | ClientMessage::Choose(_)
            | ClientMessage::Use(_) => match inputs::command_for(player()?, message, self.game())? {
                Some(command) => self.apply(&command),
                None => Ok(()),
            },
            ClientMessage::Command(command) => self.take_command(player()?, command, context),
            ClientMessage::Start => self.require_leader(player()?).and_then(|()| self.start()),
            ClientMessage::Team { team } => self.change_team(player()?, *team),
            ClientMessage::Remove { player: other } => self.remove_from_lobby(player()?, *other, context),
            ClientMessage::Bots { level } => self.set_bot_level(player()?, level, context),
            ClientMessage::Leave => {
                match player() {
                    Ok(player) => self.vacate(player, Departure::Quit, context),
                    Err(_) => self.detach(connection, context),
                }
                Ok(())
            }
            ClientMessage::Edit(_) | ClientMessage::Finish(_) if actor != Some(Actor::Host) => {
                Err(Refusal::not_yours())
            }
            ClientMessage::Edit(batch) => self.take_edits(connection, batch, context),
            ClientMessage::Finish(input) => self.finish(input, context),
            ClientMessage::Say(_) if self.setup.say_off => {
                Err(Code::NotAllowed.because("this preset has `say` turned off"))
            }
            ClientMessage::Say(say) => {
                let sender = actor.ok_or_else(Refusal::not_yours)?;
                let (said, hearers) = self.relay.pass(sender, say, (self.runner.game(), &self.seats), context.now)?;
                self.feeds.relay(&said, &hearers, context);
                Ok(())
            }
            ClientMessage::View(_)
            | ClientMessage::Pause
            | ClientMessage::Sync
            | ClientMessage::Overview { .. }
            | ClientMessage::Ping { .. }
            | ClientMessage::Playback(_)
            | ClientMessage::Join(_)
            | ClientMessage::Watch(_)
            | ClientMessage::Resume(_)
            | ClientMessage::Host(_)
            | ClientMessage::Unknown => self.feeds.handle(connection, message, self.runner.game(), context),
        }
    }
}
