//! The loop of bots, commands, step, script and record.

use paintwar_bots::Bots;
use paintwar_game::{BotLevel, Command, EndReason, Game, Phase, Preset, Refusal, journal::Recorder};
use paintwar_script::{CpuClock, Failure, Memory, Script};
use paintwar_territory::Engine;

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

/// A game with its script, which records all that is done to it.
pub struct Runner {
    game: Game,
    recorder: Recorder,
    script: Option<Script>,
    script_failure: Option<Failure>,
}

impl Runner {
    /// Nothing is recorded of the state that it starts from.
    pub fn new(game: Game, script: Option<Script>) -> Self {
        Self { game, recorder: Recorder::default(), script, script_failure: None }
    }

    /// A match of a preset, in its lobby. `clock` limits its script's CPU time.
    pub fn of_preset(preset: &Preset, seed: u64, clock: Option<CpuClock>) -> Result<Self, paintwar_game::Error> {
        let script = preset.script().map(|source| Script::new(source.clone(), clock));
        Ok(Self::new(preset.new_game(seed, Engine::default())?, script))
    }

    /// The game as it stands.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// The records so far.
    pub fn recorder(&mut self) -> &mut Recorder {
        &mut self.recorder
    }

    /// Its script, if it has one.
    pub fn script(&mut self) -> Option<&mut Script> {
        self.script.as_mut()
    }

    /// Why its script has failed, which has ended the match.
    pub fn script_failure(&self) -> Option<&Failure> {
        self.script_failure.as_ref()
    }

    /// Drops the records so far, and begins them with the game as it stands.
    pub fn restart_records(&mut self) {
        self.recorder = Recorder::default();
        self.recorder.start(&self.game.save());
    }

    /// Takes a command, and records it if the game does.
    pub fn apply(&mut self, command: &Command) -> Result<(), Refusal> {
        if command.may_unseat()
            && let Some(script) = &mut self.script
        {
            script.note_places(&self.game);
        }
        self.game.apply(command).map(|()| self.recorder.command(command))
    }

    /// Seats bots until every team has this many players.
    pub fn seat_bots(&mut self, per_team: u32) {
        paintwar_bots::fill_seats(&mut self.game, per_team, |command| self.recorder.command(command));
    }

    /// Takes the autopilot's commands, and runs a tick and the script. A command that is refused is left out, and
    /// returned.
    pub fn tick(&mut self, autopilot: Option<&mut dyn Autopilot>) -> Result<(), Refusal> {
        let refused = autopilot.map_or(Ok(()), |autopilot| self.take_commands(autopilot));
        self.step();
        self.run_script();
        refused
    }

    /// Takes the autopilot's commands for the next tick. Returns the first refusal, if there was any.
    pub fn take_commands(&mut self, autopilot: &mut dyn Autopilot) -> Result<(), Refusal> {
        let mut outcome = Ok(());
        for command in autopilot.commands(&self.game) {
            outcome = outcome.and(self.apply(command));
        }
        outcome
    }

    /// Runs a tick, and records it. [`Self::run_script`] must follow before any other command.
    pub fn step(&mut self) {
        self.game.step();
        self.recorder.tick(&self.game);
    }

    /// Runs a tick that was recorded ahead, with its host's commands.
    pub(crate) fn step_as_recorded(&mut self, commands: &[Command]) -> Result<(), Refusal> {
        for command in commands {
            self.game.apply(command)?;
        }
        self.game.step();
        self.recorder.check(&self.game);
        Ok(())
    }

    /// Runs the script, if there is one, for the tick that has just run.
    pub fn run_script(&mut self) {
        if let Some(script) = &mut self.script
            && let Err(failure) = script.run(&mut self.game, |command| self.recorder.command(command))
        {
            self.fail(failure);
        }
    }

    /// All of the script that outlives a restart. If that cannot be stored, the match fails.
    pub fn save_script(&mut self) -> Option<Memory> {
        if self.game.phase() == Phase::Finished {
            return None;
        }
        let script = self.script.as_mut()?;
        script.note_places(&self.game);
        let saved = script.save().cloned();
        saved.map_err(|failure| self.fail(failure)).ok()
    }

    fn fail(&mut self, failure: Failure) {
        self.script_failure = Some(failure);
        self.apply(&Command::End(EndReason::Failed)).expect("a script runs only in a match that can still end");
    }
}
