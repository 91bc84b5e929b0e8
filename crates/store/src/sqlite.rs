//! The embedded store. One thread makes all changes, and reads have their own connection.

mod boards;
mod chores;
mod deliveries;
mod files;
mod queries;
mod writer;

use std::{
    collections::HashMap,
    fs::File,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use rusqlite::Connection;
use tokio::sync::Semaphore;
use writer::{Writer, stopped, unavailable};

use crate::{
    Answer, BoardPage, BoardPlace, Chore, Claimed, Delivery, DeliveryList, DeliveryTurn, Error, Found, NextTry,
    NoteKind, Notes, PIECE_BYTES, Rating, Redaction, Size, Store, Write, numeric_cursor, numeric_cursor_or_end,
};

/// A store in one directory, which no other server may have open.
pub struct Sqlite {
    directory: PathBuf,
    writer: Writer,
    reader: Arc<Mutex<Connection>>,
    /// One piece of a checkpoint is queued at a time, so that no batch has more.
    piece_turn: Arc<Semaphore>,
    /// The epochs of claims that the disk had no room for. Each is written with its match's next write.
    unwritten_claims: Arc<Mutex<HashMap<String, u64>>>,
    _lock: File,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn refused(directory: &Path, problem: &dyn std::fmt::Display) -> Error {
    Error::Refused(format!("{}: {problem}", directory.join(files::DATABASE).display()))
}

impl Sqlite {
    /// Opens the store in a directory that exists, making it or migrating it if need be.
    pub fn open(directory: &Path) -> Result<Self, Error> {
        Self::try_open(directory).map_err(|problem| refused(directory, &problem))
    }

    fn try_open(directory: &Path) -> files::Outcome<Self> {
        let _lock = files::lock(directory)?;
        // Even to be read, a database needs a little room for the index of its log.
        let db = files::open_writer(directory).or_else(|_| {
            files::spend_reserve(directory, files::START_BYTES);
            files::open_writer(directory)
        })?;
        // On a full disk they stay until the next start.
        let _ = queries::delete_stray_pieces(&db);
        files::keep_reserve(directory);
        Ok(Self {
            directory: directory.into(),
            writer: Writer::start(db)?,
            reader: Arc::new(Mutex::new(files::connect(directory)?)),
            piece_turn: Semaphore::new(1).into(),
            unwritten_claims: Arc::default(),
            _lock,
        })
    }

    /// Copies the store in `directory`, which a server may be using, into `target`, which exists and has no store.
    pub fn back_up(directory: &Path, target: &Path) -> Result<(), Error> {
        if target.join(files::DATABASE).exists() {
            return Err(refused(target, &"it is there already"));
        }
        files::back_up(directory, target).map_err(|problem| refused(directory, &problem))
    }

    fn read<T: Send + 'static>(
        &self,
        body: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Answer<'static, T> {
        let reader = self.reader.clone();
        let job = move || body(&lock(&reader)).map_err(unavailable);
        Box::pin(async { tokio::task::spawn_blocking(job).await.map_err(|_| stopped())? })
    }
}

impl Store for Sqlite {
    fn write(&self, mut write: Write) -> Answer<'static, ()> {
        let large = write.take_large_checkpoint();
        let (id, upload) = (write.id.clone(), (write.epoch << 32 | write.serial) as i64);
        let (writer, turn, claims) = (self.writer.clone(), self.piece_turn.clone(), self.unwritten_claims.clone());
        let (named_upload, is_urgent) = (large.is_some().then_some(upload), write.is_urgent || large.is_some());
        let claim = lock(&claims).get(&id).copied();
        let bytes =
            write.segment.len() + [&write.checkpoint, &write.meta].into_iter().flatten().map(Vec::len).sum::<usize>();
        let body = move |db: &Connection| {
            claim.map_or(Ok(()), |epoch| queries::note_claim(db, &write.id, epoch))?;
            let verdict = queries::write(db, &write, named_upload)?;
            if let (Ok(true), Some((board, updates))) = (&verdict, &write.ratings) {
                for update in updates {
                    boards::apply(db, board, update)?;
                }
            }
            Ok(verdict.map(drop))
        };
        let commit = move |writer: &Writer, id: String| -> Answer<'static, ()> {
            let answer = writer.change(bytes, is_urgent, body);
            Box::pin(async move { answer.await?.inspect(|()| _ = claim.map(|_| lock(&claims).remove(&id))) })
        };
        let Some(checkpoint) = large else { return commit(&writer, id) };
        Box::pin(async move {
            for (number, piece) in checkpoint.chunks(PIECE_BYTES).enumerate() {
                let (_turn, id, piece) = (turn.acquire().await, id.clone(), piece.to_vec());
                writer.change(piece.len(), true, move |db| queries::add_piece(db, &id, upload, number, &piece)).await?;
            }
            commit(&writer, id).await
        })
    }

    fn owned(&self) -> Answer<'_, Vec<String>> {
        self.read(queries::unfinished)
    }

    fn claim(&self, id: &str) -> Answer<'_, Option<Claimed>> {
        let id = id.to_owned();
        Box::pin(async move {
            let (to_claim, to_load) = (id.clone(), id.clone());
            let is_written = self.writer.change(0, true, move |db| queries::claim(db, &to_claim)).await.is_ok();
            let mut claimed = self.read(move |db| queries::load(db, &to_load)).await?;
            // No other process can have the match, so on a full disk it can be played before the claim is durable.
            match claimed.as_mut().filter(|_| !is_written) {
                Some(claimed) => {
                    claimed.epoch += 1;
                    lock(&self.unwritten_claims).insert(id, claimed.epoch)
                }
                None => lock(&self.unwritten_claims).remove(&id),
            };
            Ok(claimed)
        })
    }

    fn release(&self, _id: &str, _epoch: u64) -> Answer<'_, ()> {
        // A lone node has nobody to pass a match to.
        Box::pin(async { Ok(()) })
    }

    fn set_aside(&self, id: &str, reason: &str) -> Answer<'_, ()> {
        let (id, reason) = (id.to_owned(), reason.to_owned());
        self.writer.change(0, true, move |db| queries::set_aside(db, &id, &reason))
    }

    fn find(&self, id: &str) -> Answer<'_, Option<Found>> {
        let id = id.to_owned();
        self.read(move |db| queries::find(db, &id))
    }

    fn segments_from(&self, id: &str, first: u32) -> Answer<'_, Vec<Vec<u8>>> {
        let id = id.to_owned();
        self.read(move |db| queries::segments_from(db, &id, first))
    }

    fn journal_size(&self, id: &str) -> Answer<'_, u64> {
        let id = id.to_owned();
        self.read(move |db| queries::journal_size(db, &id))
    }

    fn pack_journal(&self, id: &str, packed: Vec<u8>) -> Answer<'_, ()> {
        let id = id.to_owned();
        self.writer.change(packed.len(), false, move |db| chores::pack_journal(db, &id, &packed))
    }

    fn take_chores(&self, chore: Chore, age: Duration, limit: usize) -> Answer<'_, Vec<String>> {
        Box::pin(async move {
            if !self.read(move |db| chores::are_waiting(db, chore, age)).await? {
                return Ok(Vec::new());
            }
            self.writer.change(0, false, move |db| chores::take(db, chore, age, limit)).await
        })
    }

    fn finish_chore(&self, chore: Chore, id: &str) -> Answer<'_, ()> {
        let id = id.to_owned();
        self.writer.change(0, false, move |db| chores::finish(db, chore, &id))
    }

    fn results(&self, after: &str, limit: usize) -> Answer<'_, Vec<(String, String)>> {
        let after = numeric_cursor(after);
        Box::pin(async move {
            let after = after?;
            self.read(move |db| queries::results(db, after, limit)).await
        })
    }

    fn results_of(&self, subject: &str, after: &str, limit: usize) -> Answer<'_, Vec<(String, String)>> {
        let (subject, after) = (subject.to_owned(), numeric_cursor(after));
        Box::pin(async move {
            let after = after?;
            self.read(move |db| queries::results_of(db, &subject, after, limit)).await
        })
    }

    fn latest_results(&self, subject: Option<&str>, before: &str, limit: usize) -> Answer<'_, Vec<(String, String)>> {
        let (subject, before) = (subject.map(str::to_owned), numeric_cursor_or_end(before));
        Box::pin(async move {
            let before = before?;
            self.read(move |db| queries::latest_results(db, subject.as_deref(), before, limit)).await
        })
    }

    fn redact(&self, redaction: Redaction) -> Answer<'_, ()> {
        self.writer
            .change(redaction.result.len() + redaction.meta.len(), true, move |db| queries::redact(db, &redaction))
    }

    fn ratings(&self, board: &str, subjects: Vec<String>) -> Answer<'_, Vec<Rating>> {
        let board = board.to_owned();
        self.read(move |db| subjects.iter().map(|subject| boards::get(db, &board, subject)).collect())
    }

    fn board(&self, board: &str, place: BoardPlace, limit: usize) -> Answer<'_, BoardPage> {
        let board = board.to_owned();
        self.read(move |db| boards::page(db, &board, &place, limit))
    }

    fn erase_ratings(&self, subject: &str) -> Answer<'_, ()> {
        let subject = subject.to_owned();
        self.writer.change(0, true, move |db| boards::erase(db, &subject))
    }

    fn size(&self) -> Answer<'_, Size> {
        let directory = self.directory.clone();
        self.read(move |db| {
            let sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
            let bytes: u64 = db.query_row(sql, [], |row| row.get(0))?;
            Ok(Size { bytes, limit_bytes: fs4::available_space(directory).map_or(0, |free| bytes + free) })
        })
    }

    fn take_delivery_turn(&self, turn: DeliveryTurn) -> Answer<'_, Option<Vec<Delivery>>> {
        Box::pin(async move {
            if self.read(deliveries::has_new_results).await? {
                let queue = move |db: &Connection| deliveries::queue_new_results(db, turn.skips_history);
                self.writer.change(0, turn.skips_history, queue).await?;
            }
            self.read(move |db| deliveries::due(db, turn.limit)).await.map(Some)
        })
    }

    fn settle_delivery(&self, delivery: Delivery, next: NextTry) -> Answer<'_, ()> {
        self.writer.change(0, false, move |db| deliveries::settle(db, &delivery, next))
    }

    fn deliveries(&self, list: DeliveryList, after: &str, limit: usize) -> Answer<'_, Vec<Delivery>> {
        let after = after.to_owned();
        self.read(move |db| deliveries::page(db, list, &after, limit))
    }

    fn count_deliveries(&self, list: DeliveryList) -> Answer<'_, u64> {
        self.read(move |db| deliveries::count(db, list))
    }

    fn seat_of(&self, holder: &str) -> Answer<'_, Option<String>> {
        let holder = holder.to_owned();
        self.read(move |db| queries::seat_of(db, &holder))
    }

    fn move_seat(&self, holder: &str, from: Option<&str>, to: Option<&str>, _: Duration) -> Answer<'_, bool> {
        let (holder, from, to) = (holder.to_owned(), from.map(str::to_owned), to.map(str::to_owned));
        self.writer.change(0, true, move |db| queries::move_seat(db, &holder, from.as_deref(), to.as_deref()))
    }

    fn notes(&self, kind: NoteKind, known: u64) -> Answer<'_, Option<Notes>> {
        self.read(move |db| queries::notes(db, kind.name(), known))
    }

    fn set_note(&self, kind: NoteKind, key: &str, text: Option<&str>) -> Answer<'_, ()> {
        let (bytes, key, text) = (text.map_or(0, str::len), key.to_owned(), text.map(str::to_owned));
        self.writer.change(bytes, true, move |db| queries::set_note(db, kind.name(), &key, text.as_deref()))
    }

    fn expire(&self, journals_before: u64, results_before: u64) -> Answer<'_, bool> {
        let expiry = self.writer.change(0, false, move |db| queries::expire(db, journals_before, results_before));
        Box::pin(async {
            let has_more = expiry.await?;
            // The file is cut short only when its log is copied into it, which an idle server would never get to.
            let directory = self.directory.clone();
            let copy_log = move || files::connect(&directory)?.execute_batch("PRAGMA wal_checkpoint(PASSIVE)");
            if !has_more {
                tokio::task::spawn_blocking(copy_log).await.map_err(|_| stopped())?.map_err(unavailable)?;
            }
            Ok(has_more)
        })
    }

    fn migrate(&self) -> Answer<'_, bool> {
        // The whole migration ran when the database was opened.
        Box::pin(async { Ok(false) })
    }

    fn keeps_journals(&self) -> bool {
        true
    }

    fn prepare_to_stop(&self) {
        files::spend_reserve(&self.directory, files::STOP_BYTES);
    }
}
