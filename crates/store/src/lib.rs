//! Where journals and results are kept: SQLite for one node, Valkey for a cluster, or memory.
//!
//! A match is some metadata, numbered segments of its journal, its latest checkpoint, and in the end its result. A
//! store looks inside none of them, but for the subjects in a result, which it indexes.

mod chores;
mod deliveries;
mod directory;
mod memory;
mod notes;
mod ratings;
mod sqlite;
mod valkey;

use std::time::Duration;

pub use chores::Chore;
pub use deliveries::{Delivery, DeliveryList, DeliveryTurn, NextTry};
pub use directory::{Beat, Directory, NodeStatus, OpenLobby, Peer, Post};
use futures_util::future::BoxFuture;
pub use memory::Memory;
pub use notes::{NoteKind, Notes, subjects_in};
pub use ratings::{BoardPage, BoardPlace, Rating, RatingUpdate};
pub use sqlite::Sqlite;
pub use valkey::{Safety, Valkey};

/// The latest version of the stores' layout, and of the metadata, segments and checkpoints in them.
pub const FORMAT_VERSION: u16 = 3;

/// Why a store did not do what was asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// It may work later. A write that failed this way may or may not have been kept.
    #[error("{0}")]
    Unavailable(String),
    /// The store cannot be opened as it was asked to be.
    #[error("{0}")]
    Refused(String),
    /// A new match's id is taken.
    #[error("the match already exists")]
    Exists,
    /// The match has a later epoch, or a result: the writer is no longer its owner.
    #[error("the match has another owner")]
    Fenced,
    /// The store has lost the end of the journal, or all of it.
    #[error("the store has only {segments} segments of the journal")]
    Behind {
        /// The number of the segment that it needs next.
        segments: u32,
    },
    /// A cursor is not one that the store gave out.
    #[error("that is not a cursor of this store")]
    BadCursor,
}

/// A store's answer.
pub type Answer<'a, T> = BoxFuture<'a, Result<T, Error>>;

/// One atomic addition to a match.
#[derive(Clone, Debug, Default)]
pub struct Write {
    /// The match.
    pub id: String,
    /// The writer's claim to it. A new match has epoch 1.
    pub epoch: u64,
    /// Rises with every attempt in an epoch, so that one that was given up on cannot land on top of a later one.
    pub serial: u64,
    /// Whether this makes the match.
    pub is_new: bool,
    /// Whether someone is waiting for the answer, so that it should not wait for a batch to fill.
    pub is_urgent: bool,
    /// The segment's number, from 0. It replaces a segment of that number that an earlier attempt left.
    pub number: u32,
    /// The segment.
    pub segment: Vec<u8>,
    /// The state at the end of this segment.
    pub checkpoint: Option<Vec<u8>>,
    /// New metadata.
    pub meta: Option<Vec<u8>>,
    /// How other nodes are to find the match.
    pub listing: Option<Listing>,
    /// The result, which finishes the match, and its time in seconds since 1970.
    pub result: Option<(String, u64)>,
    /// With a result: a board, and what the match does to the ratings on it. They change only if the result is new.
    pub ratings: Option<(String, Vec<RatingUpdate>)>,
    /// The format version that a node needs to take the match over.
    pub format_version: u16,
    /// The rules version that the match began with.
    pub rules_version: u16,
}

impl Write {
    /// Takes out a checkpoint that is to be written a piece at a time, which the first format does not allow.
    fn take_large_checkpoint(&mut self) -> Option<Vec<u8>> {
        let is_large = |checkpoint: &&mut Vec<u8>| self.format_version > 1 && checkpoint.len() > PIECE_BYTES;
        self.checkpoint.as_mut().filter(is_large).map(std::mem::take)
    }
}

/// What a cluster's indexes hold of a live match.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    /// Its entry in a list of matches.
    pub summary: String,
    /// Whether anyone may see that entry.
    pub is_public: bool,
    /// Its preset.
    pub preset: String,
    /// The seats that quick join may fill.
    pub open_seats: u32,
    /// The teams that have none of those seats.
    pub full_teams: Vec<u16>,
}

/// What a new owner needs to go on with a match.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Claimed {
    /// The epoch to write with.
    pub epoch: u64,
    /// The latest metadata.
    pub meta: Vec<u8>,
    /// The latest checkpoint.
    pub checkpoint: Vec<u8>,
    /// The segments since that checkpoint. There are fewer than there should be if some have been lost.
    pub tail: Vec<Vec<u8>>,
    /// The number of the first of them.
    pub tail_from: u32,
    /// The number of the next segment to write.
    pub segments: u32,
}

/// What a store knows of a match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Found {
    /// It is this node's to run.
    Here,
    /// The node at this URL runs it.
    Elsewhere(String),
    /// It is between owners.
    Moving,
    /// It is over.
    Finished {
        /// Its last metadata.
        meta: Vec<u8>,
        /// Its result, or nothing if that is damaged.
        result: String,
    },
    /// It could not be loaded, and is kept as it was.
    SetAside,
}

/// What is left of a finished match's records once a subject has been taken out, or once they are in a bucket.
#[derive(Clone, Debug)]
pub struct Redaction {
    /// The match.
    pub id: String,
    /// Who is taken out of the index.
    pub subject: Option<String>,
    /// The result that this was made from. If the store has another by now, nothing changes.
    pub old_result: String,
    /// Its new result.
    pub result: String,
    /// Its new metadata.
    pub meta: Vec<u8>,
}

/// How large a store is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    /// What it takes now.
    pub bytes: u64,
    /// What it can grow to, or 0 if that is not known.
    pub limit_bytes: u64,
}

/// What the server asks of any store.
pub trait Store: Send + Sync {
    /// Answers once the write is durable.
    fn write(&self, write: Write) -> Answer<'static, ()>;

    /// The unfinished matches that are this node's, whether it is running them or has yet to [claim](Store::claim) them.
    fn owned(&self) -> Answer<'_, Vec<String>>;

    /// Raises the epoch of an unfinished match that is this node's, and loads it.
    fn claim(&self, id: &str) -> Answer<'_, Option<Claimed>>;

    /// Lets another node have a match that this one has stopped running.
    fn release(&self, id: &str, epoch: u64) -> Answer<'_, ()>;

    /// Keeps a match that cannot be loaded from being tried again. Nothing of it is deleted.
    fn set_aside(&self, id: &str, reason: &str) -> Answer<'_, ()>;

    /// Looks a match up.
    fn find(&self, id: &str) -> Answer<'_, Option<Found>>;

    /// A match's segments from this number on: one at least, and about a megabyte at most. There are none past the
    /// last, and none once the replay has expired.
    fn segments_from(&self, id: &str, first: u32) -> Answer<'_, Vec<Vec<u8>>>;

    /// About how many bytes a match's segments had as they were written. It is 0 only if there are none.
    fn journal_size(&self, id: &str) -> Answer<'_, u64>;

    /// Replaces all segments of a finished match with one, unless they have been deleted.
    fn pack_journal(&self, id: &str, packed: Vec<u8>) -> Answer<'_, ()>;

    /// Some matches that ended at least `age` ago, and still need a chore. Each is given out again a minute later,
    /// unless the chore has been [finished](Store::finish_chore).
    fn take_chores(&self, chore: Chore, age: Duration, limit: usize) -> Answer<'_, Vec<String>>;

    /// Says that a match no longer needs a chore.
    fn finish_chore(&self, chore: Chore, id: &str) -> Answer<'_, ()>;

    /// The results stored after a cursor, oldest first, each with its own cursor. The empty cursor is the start. A result
    /// that is damaged is given as empty.
    fn results(&self, after: &str, limit: usize) -> Answer<'_, Vec<(String, String)>>;

    /// The same, of the matches in which a subject played.
    fn results_of(&self, subject: &str, after: &str, limit: usize) -> Answer<'_, Vec<(String, String)>>;

    /// The results stored before a cursor, newest first: all, or those of one subject. The empty cursor is the end.
    fn latest_results(&self, subject: Option<&str>, before: &str, limit: usize) -> Answer<'_, Vec<(String, String)>>;

    /// Replaces a finished match's result and metadata, and deletes its journal, which has the players' names.
    fn redact(&self, redaction: Redaction) -> Answer<'_, ()>;

    /// The ratings of some subjects on a board, in their order. One who is not on it has a new rating.
    fn ratings(&self, board: &str, subjects: Vec<String>) -> Answer<'_, Vec<Rating>>;

    /// A page of a board.
    fn board(&self, board: &str, place: BoardPlace, limit: usize) -> Answer<'_, BoardPage>;

    /// Takes a subject off every board.
    fn erase_ratings(&self, subject: &str) -> Answer<'_, ()>;

    /// How large the store is.
    fn size(&self) -> Answer<'_, Size>;

    /// If it is this node's turn to deliver results: queues the new ones, and gives those that are due, oldest first.
    fn take_delivery_turn(&self, turn: DeliveryTurn) -> Answer<'_, Option<Vec<Delivery>>>;

    /// Writes how a delivery stands, whether or not it was in the queue. Answers once that is durable.
    fn settle_delivery(&self, delivery: Delivery, next: NextTry) -> Answer<'_, ()>;

    /// A page of one list of deliveries, in order of id.
    fn deliveries(&self, list: DeliveryList, after: &str, limit: usize) -> Answer<'_, Vec<Delivery>>;

    /// The length of one list of deliveries.
    fn count_deliveries(&self, list: DeliveryList) -> Answer<'_, u64>;

    /// The only match in which a holder may have a seat. A holder is a subject, or a digest that stands for a person.
    fn seat_of(&self, holder: &str) -> Answer<'_, Option<String>>;

    /// Changes what [`Store::seat_of`] gives, if that is still `from`, and returns whether it was. The entry is kept
    /// for `keep_for` at least, or until the match's result expires.
    fn move_seat(&self, holder: &str, from: Option<&str>, to: Option<&str>, keep_for: Duration) -> Answer<'_, bool>;

    /// The notes of a kind, unless they are still at the version that is `known`.
    fn notes(&self, kind: NoteKind, known: u64) -> Answer<'_, Option<Notes>>;

    /// Writes a note, or with no text deletes it. Answers once that is durable.
    fn set_note(&self, kind: NoteKind, key: &str, text: Option<&str>) -> Answer<'_, ()>;

    /// Deletes some of the journals and results of matches that finished before these times. A journal goes with its
    /// result at the latest. Returns whether there may be more to delete.
    fn expire(&self, journals_before: u64, results_before: u64) -> Answer<'_, bool>;

    /// Takes one step of a migration that runs beside the store's use, and returns whether there are more.
    fn migrate(&self) -> Answer<'_, bool>;

    /// Says that the writes to come are the last, and may use any space that was kept for them.
    fn prepare_to_stop(&self);

    /// Whether segments and checkpoints are kept at all.
    fn keeps_journals(&self) -> bool;
}

/// How many matches one call of [`Store::expire`] deals with, so that it never holds up writes for long.
const EXPIRY_BATCH: usize = 32;

/// A large checkpoint is written in pieces of this size, so that other matches' writes can go between them.
const PIECE_BYTES: usize = 256 * 1024;

/// About the most that one call of [`Store::segments_from`] gives, in bytes and in segments.
const PAGE_BYTES: usize = 1 << 20;
const PAGE_SEGMENTS: usize = 4096;

/// Where a stored match stands.
#[derive(Clone, Copy, Default)]
struct Head {
    epoch: u64,
    serial: u64,
    segments: u32,
    is_finished: bool,
}

impl Write {
    /// Whether to carry the write out, or to pass over it as one that is already there. `journals.lua` has these rules too.
    fn is_needed(&self, head: Option<Head>) -> Result<bool, Error> {
        let segments = match head {
            Some(_) if self.is_new => return Err(Error::Exists),
            Some(head) if head.epoch > self.epoch => return Err(Error::Fenced),
            Some(head) if head.is_finished && head.epoch == self.epoch && self.result.is_some() => return Ok(false),
            Some(head) if head.is_finished => return Err(Error::Fenced),
            Some(head) if head.epoch == self.epoch && head.serial >= self.serial => return Ok(false),
            Some(head) if head.epoch == self.epoch => head.segments,
            _ => 0,
        };
        if self.number > segments { Err(Error::Behind { segments }) } else { Ok(true) }
    }
}

fn numeric_cursor(cursor: &str) -> Result<i64, Error> {
    if cursor.is_empty() { Ok(0) } else { cursor.parse().map_err(|_| Error::BadCursor) }
}

fn numeric_cursor_or_end(cursor: &str) -> Result<i64, Error> {
    if cursor.is_empty() { Ok(i64::MAX) } else { numeric_cursor(cursor) }
}

/// All of a match's segments, read a page at a time.
pub async fn all_segments(store: &dyn Store, id: &str) -> Result<Vec<Vec<u8>>, Error> {
    let mut segments = Vec::new();
    loop {
        let page = store.segments_from(id, segments.len() as u32).await?;
        if page.is_empty() {
            return Ok(segments);
        }
        segments.extend(page);
    }
}
