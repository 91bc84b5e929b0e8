//! A match's side of the store: what it owes, the one write in flight, who waits for it, and the way back from failure.

use std::time::Duration;

use paintwar_game::{
    Command, Game,
    journal::{FORMAT_VERSION, Recorder},
};
use paintwar_territory::Tick;

use crate::{
    Effect, Listing, Report, Write, WriteError,
    effect::Context,
    runner::Runner,
    stored::{Position, seal},
};

/// With the store's own batching and a sync of the disk, this keeps the loss from a crash under a second.
const WRITE_INTERVAL: Duration = Duration::from_millis(500);
/// A retry has a checkpoint, so on a large board it also waits several times as long as one takes to make.
const RETRY_INTERVAL: Duration = Duration::from_secs(1);
const RETRY_A_TILE: Duration = Duration::from_nanos(100);
/// A checkpoint follows this many ticks, bytes of records or units of work, which bounds a recovery's. A unit is about
/// what a tile adds to a checkpoint's cost, and none is made before the work that it saves outweighs that cost.
const CHECKPOINT_TICKS: Tick = 600;
const CHECKPOINT_BYTES: u64 = 4 << 20;
const CHECKPOINT_WORK: u64 = 1 << 28;
/// The work of a tick, and of each player in it, beside one for each tile that it changes or its edits cost.
const TICK_WORK: u64 = 64;
/// What a segment counts for in a journal's size beside its bytes, which bounds their number too.
const SEGMENT_OVERHEAD: u64 = 128;
/// The most records that are held while the store fails: an hour of a small match. Beyond it there is a gap.
const MAX_HELD_BYTES: usize = 256 * 1024;
/// The same while a write is merely slow.
const MAX_PENDING_BYTES: usize = 64 << 20;

/// How the store stands with the match.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// It has yet to confirm the first write.
    New,
    /// It confirmed the last write.
    Current,
    /// The last write failed, and may or may not have been kept.
    Failing,
}

/// What the next write must hold. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum NextWrite {
    Records,
    Metadata,
    Checkpoint,
    /// The records so far are given up, and the journal goes on from a checkpoint of its own.
    Gap,
}

/// What goes into a write besides records.
pub struct Contents<'a> {
    pub is_urgent: bool,
    /// A manual tick that is to run once it is durable, with its host's commands.
    pub step: Option<&'a [Command]>,
    pub result: Option<(String, u64)>,
    pub ratings: Option<(String, Vec<crate::rating::Rated>)>,
}

struct InFlight {
    /// What to write again if it fails.
    records: Vec<u8>,
    size: u64,
    tiles: u32,
}

#[derive(Default)]
struct SinceCheckpoint {
    ticks: Tick,
    bytes: u64,
    work: u64,
}

pub struct Durability {
    status: Status,
    next: NextWrite,
    position: Position,
    serial: u64,
    /// `None` if no journal is kept.
    max_journal_bytes: Option<u64>,
    /// The records of a write that failed, which go before the recorder's.
    held: Vec<u8>,
    since: SinceCheckpoint,
    due: Duration,
    in_flight: Option<InFlight>,
}

impl Durability {
    /// `stored` is where the journal of a match that has been loaded ends.
    pub fn new(stored: Option<Position>, max_journal_bytes: Option<u64>) -> Self {
        Self {
            status: if stored.is_some() { Status::Current } else { Status::New },
            next: NextWrite::Checkpoint,
            position: stored.unwrap_or(Position { epoch: 1, segments: 0, bytes: 0 }),
            serial: 0,
            max_journal_bytes,
            held: Vec::new(),
            since: SinceCheckpoint::default(),
            due: Duration::ZERO,
            in_flight: None,
        }
    }

    pub fn status(&self) -> Status {
        self.status
    }

    pub fn epoch(&self) -> u64 {
        self.position.epoch
    }

    pub fn owe(&mut self, next: NextWrite) {
        self.next = self.next.max(next);
    }

    pub fn owes_checkpoint(&self) -> bool {
        self.next >= NextWrite::Checkpoint
    }

    pub fn is_writing(&self) -> bool {
        self.in_flight.is_some()
    }

    pub fn has_news(&self, recorder: &Recorder) -> bool {
        self.next > NextWrite::Records || !recorder.is_empty()
    }

    pub fn is_due(&self, now: Duration) -> bool {
        now >= self.due
    }

    pub fn hurry(&mut self) {
        self.due = Duration::ZERO;
    }

    /// Owes a checkpoint if a recovery would otherwise have too much to do.
    pub fn note_tick(&mut self, game: &Game) {
        let teams = game.territory().changes().teams.iter();
        let changed: u64 = teams.map(|team| u64::from(team.painted + team.lost + team.isolated + team.restored)).sum();
        self.since.ticks += 1;
        self.since.work +=
            TICK_WORK * (1 + game.players().len() as u64) + changed.max(game.last_edit_cost().unwrap_or(0));
        if self.since.ticks >= CHECKPOINT_TICKS || self.since.work >= CHECKPOINT_WORK {
            self.owe_checkpoint_if_worth_it(game);
        }
        if self.since.bytes >= CHECKPOINT_BYTES {
            self.owe(NextWrite::Checkpoint);
        }
    }

    pub fn owe_checkpoint_if_worth_it(&mut self, game: &Game) {
        if self.max_journal_bytes.is_some() && self.since.work >= game.territory().cells().len() as u64 {
            self.owe(NextWrite::Checkpoint);
        }
    }

    /// Keeps the records that wait within their bound.
    pub fn limit_records(&mut self, recorder: &mut Recorder, context: &mut Context) {
        let limit = if self.status == Status::Failing { MAX_HELD_BYTES } else { MAX_PENDING_BYTES };
        if self.held.len() + recorder.len() > limit {
            self.give_up_records(context);
        }
        if self.next == NextWrite::Gap || self.max_journal_bytes.is_none() {
            *recorder = Recorder::default();
        }
    }

    fn give_up_records(&mut self, context: &mut Context) {
        self.held = Vec::new();
        if std::mem::replace(&mut self.next, NextWrite::Gap) != NextWrite::Gap {
            context.report(Report::JournalGap);
        }
    }

    /// Starts a write. A step cannot go with a checkpoint, which would be from before it. `meta` is given the size of
    /// the journal so far.
    pub fn write(
        &mut self,
        runner: &mut Runner,
        contents: Contents,
        meta: impl FnOnce(u64, &Game) -> (Vec<u8>, Listing),
        context: &mut Context,
    ) {
        let (next, is_new) = (std::mem::replace(&mut self.next, NextWrite::Records), self.status == Status::New);
        let keeps_journal = self.max_journal_bytes.is_some();
        let wants_checkpoint =
            next == NextWrite::Gap || is_new || next == NextWrite::Checkpoint && contents.result.is_none();
        let checkpoint = if keeps_journal && wants_checkpoint { Some(runner.game().save()) } else { None };
        if let Some(checkpoint) = &checkpoint {
            self.begin_from(checkpoint, next, runner.recorder(), context);
        }
        let mut records = std::mem::take(&mut self.held);
        records.extend(runner.recorder().take());
        let mut ahead = Recorder::default();
        if keeps_journal && let Some(commands) = contents.step {
            for command in commands {
                ahead.command(command);
            }
            ahead.step_ahead();
        }
        let segment = seal([&records[..], &ahead.take()].concat());
        let (game, size) = (runner.game(), segment.len() as u64 + SEGMENT_OVERHEAD);
        // A checkpoint in the journal is not counted, or a large one would fill it at once.
        let size = if is_new || self.position.segments == 0 { SEGMENT_OVERHEAD } else { size };
        self.since.bytes += if checkpoint.is_some() || !keeps_journal { 0 } else { segment.len() as u64 };
        self.serial += 1;
        self.due = context.now + WRITE_INTERVAL;
        self.in_flight = Some(InFlight { records, size, tiles: game.territory().cells().len() as u32 });
        context.push(Effect::Persist(Box::new(Write {
            epoch: self.position.epoch,
            serial: self.serial,
            is_new,
            is_urgent: contents.is_urgent,
            number: self.position.segments,
            segment,
            checkpoint: checkpoint.map(seal),
            meta: (next >= NextWrite::Metadata).then(|| meta(self.position.bytes + size, game)),
            result: contents.result,
            ratings: contents.ratings,
            format_version: FORMAT_VERSION,
            rules_version: game.rules_version(),
        })));
    }

    /// Puts a checkpoint into the records themselves, if they cannot go on from those in the store.
    fn begin_from(&mut self, checkpoint: &[u8], next: NextWrite, recorder: &mut Recorder, context: &mut Context) {
        self.since = SinceCheckpoint::default();
        let is_full = self.is_full();
        if is_full {
            context.report(Report::JournalFull);
            (self.position.segments, self.position.bytes, self.held) = (0, 0, Vec::new());
        }
        if self.status == Status::New {
            *recorder = Recorder::default();
            recorder.start(checkpoint);
        } else if is_full || next == NextWrite::Gap {
            *recorder = Recorder::default();
            recorder.gap(checkpoint);
        }
    }

    fn is_full(&self) -> bool {
        self.max_journal_bytes.is_some_and(|limit| self.position.bytes > limit)
    }

    /// Takes the store's answer to the write in flight.
    pub fn on_written(&mut self, outcome: Result<(), WriteError>, context: &mut Context) {
        let Some(InFlight { records, size, tiles }) = self.in_flight.take() else { return };
        match outcome {
            Ok(()) => {
                self.status = Status::Current;
                self.position.segments += 1;
                self.position.bytes += size;
                if self.is_full() {
                    self.owe(NextWrite::Checkpoint);
                }
            }
            Err(WriteError::Behind(segments)) => {
                self.position.segments = segments;
                self.hurry();
                self.give_up_records(context);
            }
            Err(WriteError::Unavailable | WriteError::Fenced) => {
                if self.status != Status::New {
                    self.status = Status::Failing;
                }
                self.due = context.now + RETRY_INTERVAL + RETRY_A_TILE * tiles;
                // The failed write may have been kept after all, so its checkpoint has to be replaced with it.
                self.owe(NextWrite::Checkpoint);
                if self.next != NextWrite::Gap {
                    self.held = records;
                }
            }
        }
    }
}
