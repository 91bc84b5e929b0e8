//! One seat of a match that has no server and no clock, for a program that answers each tick before the next.

use paintwar_game::{Game, PlayerId};
use paintwar_protocol::{ClientMessage, Format, ServerMessage, Update};

use crate::{
    Effect, Frames, Now, Refusal, Runner, Subscription,
    effect::Context,
    feeds::{Feeds, Reader, Scope},
    inputs, wire,
};

/// Gives one player the messages that a server would, as lines of JSON, and takes that player's.
pub struct Lockstep {
    player: PlayerId,
    feeds: Feeds,
    /// What the player has yet to be given.
    effects: Vec<Effect>,
}

impl Lockstep {
    /// The first lines will be the `welcome` and a snapshot. `id` names the match.
    pub fn new(id: &str, game: &Game, player: PlayerId) -> Result<Self, Refusal> {
        let mut seat = Self { player, feeds: Feeds::new(game), effects: Vec::new() };
        let context = &mut Context::new(Now::default(), &mut seat.effects);
        let mut welcome = wire::welcome(id, game);
        welcome.player = Some(player);
        welcome.team = game.player(player).map(|player| player.team);
        let reader = Reader { format: Format::Json, scope: Scope::of(Subscription::default(), game)?, is_host: false };
        seat.feeds.admit(0, reader, welcome, game, context);
        seat.feeds.serve_snapshots(game, context);
        Ok(seat)
    }

    /// The lines up to the `tick` that has just run. There is one even if the tick changed nothing.
    pub fn tick(&mut self, game: &Game) -> Vec<u8> {
        let mut lines = self.take_lines();
        let context = &mut Context::new(Now::default(), &mut self.effects);
        self.feeds.set_team(0, game.player(self.player).map_or(0, |player| player.team));
        self.feeds.broadcast(game, true, context);
        if self.effects.is_empty() {
            self.send(ServerMessage::Tick(Update { tick: game.tick(), ..Update::default() }));
        }
        lines.extend(self.take_lines());
        lines
    }

    /// The lines up to the `end`.
    pub fn end(&mut self, game: &Game) -> Vec<u8> {
        self.feeds.end(game, false, &[], &mut Context::new(Now::default(), &mut self.effects));
        self.take_lines()
    }

    /// Takes a message for the next tick. If it is refused, the player's next lines have the `error`.
    pub fn take(&mut self, message: &ClientMessage, runner: &mut Runner) {
        if let Err(refusal) = self.try_to_take(message, runner) {
            self.send(ServerMessage::Error(refusal.to_wire(inputs::seq_of(message))));
        }
    }

    fn try_to_take(&self, message: &ClientMessage, runner: &mut Runner) -> Result<(), Refusal> {
        if let ClientMessage::Command(command) = message {
            return inputs::give_to_script(self.player, command, runner);
        }
        let command = inputs::command_for(self.player, message, runner.game())?.ok_or_else(Refusal::not_yours)?;
        Ok(runner.apply(&command)?)
    }

    fn send(&mut self, message: ServerMessage) {
        let context = &mut Context::new(Now::default(), &mut self.effects);
        context.send(0, Frames::of(Format::Json, message), crate::Delivery::Certain);
    }

    fn take_lines(&mut self) -> Vec<u8> {
        let mut lines = Vec::new();
        for effect in self.effects.drain(..) {
            let Effect::Send(_, frames, _) = effect else { continue };
            for part in frames.parts() {
                lines.extend_from_slice(part);
                lines.push(b'\n');
            }
        }
        lines
    }
}
