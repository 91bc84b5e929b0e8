//! The loop of bots, commands, record and step.

use paintwar_bots::Bots;
use paintwar_game::{BotLevel, Command, Game, Refusal, journal::Recorder};

/// Plays the seats that have no person at their controls.
pub trait Autopilot: Send {
    /// The commands for the next tick.
    fn commands(&mut self, game: &Game) -> &[Command];

    /// A lobby's leader has asked for bots of this level. By default that changes nothing.
    fn set_level(&mut self, _level: BotLevel) {}
}

impl Autopilot for Bots {
    fn commands(&mut self, game: &Game) -> &[Command] {
        Self::commands(self, game)
    }

    fn set_level(&mut self, level: BotLevel) {
        *self = Self::new(level);
    }
}

/// A game that records all that is done to it.
pub struct Runner {
    game: Game,
    recorder: Recorder,
}

impl Runner {
    /// Nothing is recorded of the state that it starts from.
    pub fn new(game: Game) -> Self {
        Self { game, recorder: Recorder::default() }
    }

    /// The game as it stands.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// The records so far.
    pub fn recorder(&mut self) -> &mut Recorder {
        &mut self.recorder
    }

    /// Drops the records so far, and begins them with the game as it stands.
    pub fn restart_records(&mut self) {
        self.recorder = Recorder::default();
        self.recorder.start(&self.game.save());
    }

    /// Takes a command, and records it if the game does.
    pub fn apply(&mut self, command: &Command) -> Result<(), Refusal> {
        self.game.apply(command).map(|()| self.recorder.command(command))
    }

    /// Seats bots until every team has this many players.
    pub fn seat_bots(&mut self, per_team: u32) {
        paintwar_bots::fill_seats(&mut self.game, per_team, |command| self.recorder.command(command));
    }

    /// Takes the autopilot's commands and runs a tick. A command that is refused is left out, and returned.
    pub fn tick(&mut self, autopilot: Option<&mut dyn Autopilot>) -> Result<(), Refusal> {
        let refused = autopilot.map_or(Ok(()), |autopilot| self.take_commands(autopilot));
        self.step();
        refused
    }

    /// Runs a tick, and records it.
    pub(crate) fn step(&mut self) {
        self.game.step();
        self.recorder.tick(&self.game);
    }

    /// Returns the first refusal, if there was any.
    pub(crate) fn take_commands(&mut self, autopilot: &mut dyn Autopilot) -> Result<(), Refusal> {
        let mut outcome = Ok(());
        for command in autopilot.commands(&self.game) {
            outcome = outcome.and(self.apply(command));
        }
        outcome
    }

    /// Runs a tick that was recorded ahead, with its host's commands.
    pub(crate) fn tick_as_recorded(&mut self, commands: &[Command]) -> Result<(), Refusal> {
        for command in commands {
            self.game.apply(command)?;
        }
        self.game.step();
        self.recorder.check(&self.game);
        Ok(())
    }
}
