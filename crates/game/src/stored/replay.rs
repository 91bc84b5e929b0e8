use std::{
    io::{Read, Write},
    sync::Arc,
};

use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use paintwar_territory::{Engine, Tick};

use super::{
    FORMAT_VERSION,
    journal::{Cursor, Passed, Record},
    legacy,
};
use crate::{Command, Error, Game, Phase, Player, RULES_VERSION, error::invalid};

const MAGIC: &[u8; 8] = b"PAINTWAR";
/// The most ticks in a replay: 28 days at 20 ticks a second. Without it a small file could keep a reader busy.
const MAX_TICKS: u64 = 50_000_000;

/// The most that a body of this size may inflate to. The writer stores records plainly if they would pass it.
fn inflation_limit(compressed: usize) -> usize {
    (1 << 20) + 64 * compressed
}

/// The rules version of a match, which is the first two bytes of the checkpoint that its records begin with.
fn rules_version_of(records: &[u8]) -> u16 {
    match Cursor::default().read(records) {
        Ok(Some(Record::Start(&[low, high, ..]) | Record::Gap(&[low, high, ..]))) => u16::from_le_bytes([low, high]),
        _ => RULES_VERSION,
    }
}

/// A whole match as one file. It needs no preset, map generator or bot to play.
#[derive(Clone)]
pub struct Replay {
    records: Arc<[u8]>,
    rules_version: u16,
    gaps: u32,
    start_tick: Tick,
    last_tick: Tick,
}

impl Replay {
    /// The file for a match's [records](crate::journal), which begin with a checkpoint.
    pub fn encode(records: &[u8]) -> Vec<u8> {
        let rules_version = rules_version_of(records);
        let pack = |level| {
            let header = [&MAGIC[..], &FORMAT_VERSION.to_le_bytes(), &rules_version.to_le_bytes()].concat();
            let mut writer = GzEncoder::new(header, level);
            writer.write_all(records).and_then(|()| writer.finish()).expect("bytes are written to memory")
        };
        let file = pack(Compression::default());
        if records.len() <= inflation_limit(file.len() - MAGIC.len() - 4) { file } else { pack(Compression::none()) }
    }

    /// Reads a file, without playing it.
    pub fn decode(file: &[u8]) -> Result<Self, Error> {
        let Some((&[f0, f1, r0, r1], body)) = file.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk) else {
            return invalid("it is not a replay: it does not start with PAINTWAR and two version numbers");
        };
        let (format, rules_version) = (u16::from_le_bytes([f0, f1]), u16::from_le_bytes([r0, r1]));
        for (what, found, supported) in [("format", format, FORMAT_VERSION), ("rules", rules_version, RULES_VERSION)] {
            if found > supported {
                return Err(Error::Newer { what, found, supported });
            }
        }
        let (mut records, limit) = (Vec::new(), inflation_limit(body.len()));
        match GzDecoder::new(body).take(limit as u64 + 1).read_to_end(&mut records) {
            Err(error) => invalid(format!("the replay is damaged or cut short: {error}")),
            Ok(size) if size > limit => invalid("the replay inflates to more than a file of its size may"),
            Ok(_) => Ok(Self { rules_version, ..Self::from_records(records)? }),
        }
    }

    /// A replay of records that were not in a file.
    pub fn from_records(records: Vec<u8>) -> Result<Self, Error> {
        let (mut cursor, mut ticks, mut gaps, mut last_gap) = (Cursor::default(), 0, 0, None);
        let mut start = (None, 0);
        while let Some(record) = cursor.read(&records)? {
            match record {
                Record::Command(Command::Start) | Record::LegacyCommand(legacy::Command::Start) => {
                    start = (last_gap, ticks)
                }
                Record::Ticks { count, .. } | Record::LegacyTicks { count, .. } => ticks += u64::from(count),
                Record::Step => ticks += 1,
                Record::Gap(checkpoint) => (gaps, last_gap) = (gaps + 1, Some((checkpoint, ticks))),
                Record::Command(_) | Record::LegacyCommand(_) => {}
                Record::Start(_) | Record::Check(_) | Record::LegacyCheck(_) => {}
            }
        }
        if ticks > MAX_TICKS {
            return invalid(format!("a replay holds at most {MAX_TICKS} ticks"));
        }
        let tick_at = |(gap, ticks): (Option<(&[u8], u64)>, u64)| match gap {
            Some((checkpoint, before)) => {
                Game::restore(checkpoint, Engine::default()).map(|game| game.tick() + (ticks - before) as Tick)
            }
            None => Ok(ticks as Tick),
        };
        let (start_tick, last_tick) = (tick_at(start)?, tick_at((last_gap, ticks))?);
        Ok(Self { rules_version: rules_version_of(&records), records: records.into(), gaps, start_tick, last_tick })
    }

    /// The version of the rules that the match was played by.
    pub fn rules_version(&self) -> u16 {
        self.rules_version
    }

    /// How many stretches of the match are missing, because the store was down or the journal full.
    pub fn gaps(&self) -> u32 {
        self.gaps
    }

    /// The tick at which the lobby ended, or 0 if it holds no such moment.
    pub fn start_tick(&self) -> Tick {
        self.start_tick
    }

    /// The last tick that it holds.
    pub fn last_tick(&self) -> Tick {
        self.last_tick
    }

    /// Starts playing from the beginning.
    pub fn play(&self, engine: Engine) -> Result<Playback, Error> {
        let mut cursor = Cursor::default();
        let Some(Record::Start(checkpoint) | Record::Gap(checkpoint)) = cursor.read(&self.records)? else {
            return invalid("the replay does not begin with a checkpoint");
        };
        let game = Game::restore(checkpoint, engine)?;
        Ok(Playback { game, records: self.records.clone(), cursor, engine, passed: Passed::Gap })
    }
}

/// A place in a replay that can be returned to without playing up to it.
pub struct Keyframe {
    tick: Tick,
    checkpoint: Vec<u8>,
    cursor: Cursor,
}

impl Keyframe {
    /// The last tick that had run.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// The memory that it takes, in bytes.
    pub fn size(&self) -> usize {
        self.checkpoint.len()
    }
}

/// A replay that is being played.
pub struct Playback {
    game: Game,
    records: Arc<[u8]>,
    cursor: Cursor,
    engine: Engine,
    passed: Passed,
}

impl Playback {
    /// The match as it stands.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// Plays one tick, or passes one gap, and checks it against the record. Returns false at the end.
    pub fn advance(&mut self) -> Result<bool, Error> {
        self.advance_noting_leavers(|_| {})
    }

    /// The same, and shows `on_leave` each person who gives up or loses a seat after the lobby.
    pub fn advance_noting_leavers(&mut self, mut on_leave: impl FnMut(&Player)) -> Result<bool, Error> {
        let observe = |game: &Game, command: &Command| {
            if let Command::Leave { player } = command
                && let Some(player) = game.player(*player)
                && game.phase() != Phase::Lobby
                && !player.bot
            {
                on_leave(player);
            }
        };
        let passed = self.cursor.advance(&mut self.game, &self.records, self.engine, observe)?;
        self.passed = passed.unwrap_or(self.passed);
        Ok(passed.is_some())
    }

    /// The match's state and its place in the records, for [`Playback::go_to`].
    pub fn keyframe(&self) -> Keyframe {
        Keyframe { tick: self.game.tick(), checkpoint: self.game.save(), cursor: self.cursor }
    }

    /// Goes on from a keyframe of the same replay.
    pub fn go_to(&mut self, keyframe: &Keyframe) -> Result<(), Error> {
        self.game = Game::restore(&keyframe.checkpoint, self.engine)?;
        (self.cursor, self.passed) = (keyframe.cursor, Passed::Gap);
        Ok(())
    }

    /// Whether the match came to this state from a checkpoint, and not by a tick.
    pub fn has_jumped(&self) -> bool {
        self.passed == Passed::Gap
    }
}
