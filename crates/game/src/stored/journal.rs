//! The record of a match: a checkpoint, then every command and tick in order. Journals and replays both hold it.

use paintwar_territory::{Engine, Tick};
use serde::{Deserialize, Serialize};

pub use super::FORMAT_VERSION;
use super::legacy;
use crate::{Command, Error, Game, Phase, Referee, error::invalid};

/// One entry of a journal. It is stored by its position here, so new ones go last.
#[derive(Serialize, Deserialize)]
pub(crate) enum Record<'a, C = Command> {
    /// As `Ticks`, with the checksum of formats 1 and 2. It is no longer written.
    LegacyTicks {
        count: u8,
        checksum: [u8; 4],
    },
    /// A command of formats 1 and 2. It is no longer written.
    #[serde(skip_serializing)]
    LegacyCommand(legacy::Command),
    /// The state at the start of the match.
    Start(&'a [u8]),
    /// The state after some records were lost.
    Gap(&'a [u8]),
    /// A tick that was recorded before it ran.
    Step,
    /// As `Check`, with the checksum of formats 1 and 2. It is no longer written.
    LegacyCheck([u8; 4]),
    /// Ticks with no command between them, each of which ended with this checksum.
    Ticks {
        count: u8,
        checksum: [u8; 4],
    },
    Command(C),
    /// The checksum of the game as it now stands.
    Check([u8; 4]),
}

#[derive(Clone, Copy)]
enum Checksum {
    Current([u8; 4]),
    Legacy([u8; 4]),
}

/// Gathers records in memory.
#[derive(Default)]
pub struct Recorder {
    bytes: Vec<u8>,
    /// Equal ticks that have not been written yet, all with this checksum.
    equal_ticks: u8,
    checksum: u32,
}

impl Recorder {
    /// Records the state that the match starts from, as [`Game::save`] gave it.
    pub fn start(&mut self, checkpoint: &[u8]) {
        self.write(Record::Start(checkpoint));
    }

    /// Records that something is missing here, and the state that follows.
    pub fn gap(&mut self, checkpoint: &[u8]) {
        self.write(Record::Gap(checkpoint));
    }

    /// Records a command that the game took.
    pub fn command(&mut self, command: &Command) {
        self.write(Record::Command(command));
    }

    /// Records the tick that has just run.
    pub fn tick(&mut self, game: &Game) {
        let checksum = game.checksum();
        if self.equal_ticks == u8::MAX || self.checksum != checksum {
            self.write_ticks();
        }
        self.equal_ticks += 1;
        self.checksum = checksum;
    }

    /// Records a tick that is yet to run. [`Recorder::check`] follows once it has.
    pub fn step_ahead(&mut self) {
        self.write(Record::Step);
    }

    /// Records the game's checksum.
    pub fn check(&mut self, game: &Game) {
        self.write(Record::Check(game.checksum().to_le_bytes()));
    }

    /// About how many bytes are waiting.
    pub fn len(&self) -> usize {
        self.bytes.len() + usize::from(self.equal_ticks > 0)
    }

    /// Whether nothing is waiting.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Hands over what has been recorded. The pieces from successive calls can be joined end to end.
    pub fn take(&mut self) -> Vec<u8> {
        self.write_ticks();
        std::mem::take(&mut self.bytes)
    }

    fn write(&mut self, record: Record<&Command>) {
        self.write_ticks();
        postcard::to_io(&record, &mut self.bytes).expect("plain data is written to memory");
    }

    fn write_ticks(&mut self) {
        let count = std::mem::take(&mut self.equal_ticks);
        if count > 0 {
            self.write(Record::Ticks { count, checksum: self.checksum.to_le_bytes() });
        }
    }
}

/// Applies records to a game, and holds it to their checksums. Returns whether they end with a tick that was recorded
/// before it ran. Whatever follows that tick, such as a script's run, has then yet to be done.
pub fn catch_up(game: &mut Game, records: &[u8], engine: Engine) -> Result<bool, Error> {
    let mut cursor = Cursor::default();
    while cursor.advance(game, records, engine, |_, _| {})?.is_some() {}
    Ok(cursor.has_just_read_step)
}

/// How many bytes each record has. Whatever cannot be read counts as one last record, so the lengths always add up.
pub fn record_lengths(records: &[u8]) -> Vec<usize> {
    let (mut lengths, mut rest) = (Vec::new(), records);
    while !rest.is_empty() {
        let after = postcard::take_from_bytes::<Record>(rest).map_or(&[][..], |(_, after)| after);
        lengths.push(rest.len() - after.len());
        rest = after;
    }
    lengths
}

/// What a cursor has just passed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Passed {
    Tick,
    Gap,
}

/// A place in some records.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cursor {
    offset: usize,
    /// What is left of a `Ticks` record.
    ticks_left: u8,
    checksum: Option<Checksum>,
    has_just_read_step: bool,
}

impl Cursor {
    pub fn read<'a>(&mut self, records: &'a [u8]) -> Result<Option<Record<'a>>, Error> {
        if self.offset == records.len() {
            return Ok(None);
        }
        let (record, rest) = postcard::take_from_bytes(&records[self.offset..])
            .or_else(|error| invalid(format!("the record at byte {} is damaged: {error}", self.offset)))?;
        self.offset = records.len() - rest.len();
        self.has_just_read_step = matches!(record, Record::Step);
        Ok(Some(record))
    }

    /// Applies records up to the next tick or gap, and shows `observe` each command just before the game takes it.
    /// Returns `None` at the end.
    pub fn advance(
        &mut self,
        game: &mut Game,
        records: &[u8],
        engine: Engine,
        mut observe: impl FnMut(&Game, &Command),
    ) -> Result<Option<Passed>, Error> {
        let mut apply = |game: &mut Game, command: &Command| {
            observe(game, command);
            game.apply(command).or_else(|why| diverged(game.tick() + 1, format!("a command is refused: {why}")))
        };
        while self.ticks_left == 0 {
            let Some(record) = self.read(records)? else { return Ok(None) };
            match record {
                Record::Ticks { count, checksum } => self.expect(count, Checksum::Current(checksum)),
                Record::LegacyTicks { count, checksum } => self.expect(count, Checksum::Legacy(checksum)),
                Record::Command(command) => apply(game, &command)?,
                Record::LegacyCommand(legacy) => {
                    for command in legacy.convert() {
                        // The first of several may have ended the match.
                        if !(game.phase() == Phase::Finished && matches!(command, Command::End(_))) {
                            apply(game, &command)?;
                        }
                    }
                }
                Record::Check(checksum) => compare(game, Checksum::Current(checksum))?,
                Record::LegacyCheck(checksum) => compare(game, Checksum::Legacy(checksum))?,
                Record::Start(checkpoint) | Record::Gap(checkpoint) => {
                    *game = Game::restore(checkpoint, engine)?;
                    return Ok(Some(Passed::Gap));
                }
                Record::Step => {
                    step(game)?;
                    return self.finish_tick(game, records);
                }
            }
        }
        self.ticks_left -= 1;
        step(game)?;
        if let Some(checksum) = self.checksum {
            compare(game, checksum)?;
        }
        self.finish_tick(game, records)
    }

    /// Applies what a script did just after a tick, since clients are shown that with the tick.
    fn finish_tick(&mut self, game: &mut Game, records: &[u8]) -> Result<Option<Passed>, Error> {
        while self.ticks_left == 0 && game.rules().referee == Referee::Script {
            let mut ahead = *self;
            match ahead.read(records)? {
                Some(Record::Check(checksum)) => compare(game, Checksum::Current(checksum))?,
                Some(Record::Command(command @ (Command::Act(_) | Command::Judge))) => {
                    game.apply(&command)
                        .or_else(|why| diverged(game.tick(), format!("a command is refused: {why}")))?;
                }
                _ => break,
            }
            *self = ahead;
        }
        Ok(Some(Passed::Tick))
    }

    fn expect(&mut self, ticks: u8, checksum: Checksum) {
        self.ticks_left = ticks;
        self.checksum = Some(checksum);
    }
}

fn step(game: &mut Game) -> Result<(), Error> {
    if game.phase() == Phase::Finished {
        return diverged(game.tick() + 1, "the match has already ended".into());
    }
    game.step();
    Ok(())
}

fn compare(game: &Game, checksum: Checksum) -> Result<(), Error> {
    let (recorded, found) = match checksum {
        Checksum::Current(bytes) => (u32::from_le_bytes(bytes), game.checksum()),
        Checksum::Legacy(bytes) => (u32::from_le_bytes(bytes), legacy::checksum(game)),
    };
    if recorded == found { Ok(()) } else { diverged(game.tick(), format!("its checksum is {found}, not {recorded}")) }
}

fn diverged(tick: Tick, cause: String) -> Result<(), Error> {
    Err(Error::Diverged { tick, cause })
}
