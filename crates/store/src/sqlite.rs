//! The embedded store. One thread makes all changes, many matches' to a transaction; reads have their own connection.

mod queries;

use std::{
    fs::{File, TryLockError},
    io::Read,
    path::Path,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    thread,
    time::{Duration, Instant},
};

use rusqlite::{Connection, ErrorCode};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use crate::{Answer, Claimed, Error, FORMAT_VERSION, Found, Store, Write, numeric_cursor};

/// How long a write that nobody is waiting for waits for others to share its sync of the disk.
const BATCH_WINDOW: Duration = Duration::from_millis(100);
/// The most that may be queued for a disk that has stalled. Beyond it, writes fail at once.
const QUEUE_KIB: u32 = 256 * 1024;

/// A change. It may run twice, if its first transaction fails through another's fault.
trait Job: Send {
    fn run(&mut self, db: &Connection) -> rusqlite::Result<()>;
    fn finish(self: Box<Self>, committed: Result<(), Error>);
}

struct Call<T, F> {
    body: F,
    output: Option<T>,
    reply: oneshot::Sender<Result<T, Error>>,
    _room: OwnedSemaphorePermit,
}

impl<T: Send, F: FnMut(&Connection) -> rusqlite::Result<T> + Send> Job for Call<T, F> {
    fn run(&mut self, db: &Connection) -> rusqlite::Result<()> {
        self.output = Some((self.body)(db)?);
        Ok(())
    }

    fn finish(self: Box<Self>, committed: Result<(), Error>) {
        let _ = self.reply.send(committed.and(self.output.ok_or_else(stopped)));
    }
}

/// A store in one directory, which no other server may have open.
pub struct Sqlite {
    jobs: mpsc::Sender<Box<dyn Job>>,
    writer: thread::Thread,
    urgent: Arc<AtomicBool>,
    queue_room: Arc<Semaphore>,
    reader: Arc<Mutex<Connection>>,
    _lock: File,
}

impl Sqlite {
    /// Opens the store in a directory that exists, making it if need be.
    pub fn open(directory: &Path) -> Result<Self, Error> {
        let path = directory.join("paintwar.db");
        let refuse = |problem: &dyn std::fmt::Display| Error::Refused(format!("{}: {problem}", path.display()));
        let check_version = |found: u32| match found > FORMAT_VERSION.into() {
            true => {
                Err(refuse(&format!("its format version is {found}, but this release reads up to {FORMAT_VERSION}")))
            }
            false => Ok(()),
        };
        // Opening a database can change it, so the version is first read straight from its header.
        let mut header = [0; 64];
        if File::open(&path).and_then(|mut file| file.read_exact(&mut header)).is_ok() && header.starts_with(b"SQLite")
        {
            check_version(u32::from_be_bytes([header[60], header[61], header[62], header[63]]))?;
        }
        let lock = File::create(directory.join("lock")).map_err(|error| refuse(&error))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => refuse(&"another server is using it"),
            TryLockError::Error(error) => refuse(&error),
        })?;
        // It holds the secrets that tokens are made from. SQLite gives its side files the same mode.
        let mut private = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut private, 0o600);
        private.append(true).create(true).open(&path).map_err(|error| refuse(&error))?;

        let connect = || Connection::open(&path).map_err(|error| refuse(&error));
        let db = connect()?;
        let version = db.pragma_query_value(None, "user_version", |row| row.get(0)).map_err(|error| refuse(&error))?;
        check_version(version)?;
        let schema =
            format!("BEGIN; {} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;", include_str!("sqlite/schema.sql"));
        db.execute_batch(if version == 0 { &schema } else { "" })
            .and_then(|()| {
                db.execute_batch(
                    "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;
                     PRAGMA cache_size = -8192; PRAGMA journal_size_limit = 67108864;",
                )
            })
            .map_err(|error| refuse(&error))?;
        db.set_prepared_statement_cache_capacity(32);

        let ((jobs, queue), urgent) = (mpsc::channel(), Arc::<AtomicBool>::default());
        let is_urgent = urgent.clone();
        let writer = thread::Builder::new().name("store".into()).spawn(move || write_batches(db, &queue, &is_urgent));
        Ok(Self {
            jobs,
            writer: writer.map_err(|error| refuse(&error))?.thread().clone(),
            urgent,
            queue_room: Arc::new(Semaphore::new(QUEUE_KIB as usize)),
            reader: Arc::new(Mutex::new(connect()?)),
            _lock: lock,
        })
    }

    fn change<T: Send + 'static>(
        &self,
        bytes: usize,
        is_urgent: bool,
        body: impl FnMut(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Answer<'static, T> {
        let (reply, answer) = oneshot::channel();
        let room = self.queue_room.clone().try_acquire_many_owned((bytes / 1024 + 1).min(QUEUE_KIB as usize) as u32);
        let Ok(_room) = room else {
            return Box::pin(async { Err(Error::Unavailable("the disk is too far behind".into())) });
        };
        let _ = self.jobs.send(Box::new(Call { body, output: None, reply, _room }));
        if is_urgent {
            self.urgent.store(true, Ordering::Release);
            self.writer.unpark();
        }
        Box::pin(async { answer.await.map_err(|_| stopped())? })
    }

    fn read<T: Send + 'static>(
        &self,
        body: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Answer<'static, T> {
        let reader = self.reader.clone();
        let job = move || body(&reader.lock().unwrap_or_else(PoisonError::into_inner)).map_err(unavailable);
        Box::pin(async { tokio::task::spawn_blocking(job).await.map_err(|_| stopped())? })
    }
}

fn write_batches(mut db: Connection, queue: &mpsc::Receiver<Box<dyn Job>>, urgent: &AtomicBool) {
    let mut commit = |jobs: &mut [Box<dyn Job>]| {
        let transaction = db.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
        jobs.iter_mut().try_for_each(|job| job.run(&transaction))?;
        transaction.commit()
    };
    while let Ok(first) = queue.recv() {
        // Parking, where waiting on the queue would wake this thread once for every write.
        let until = Instant::now() + BATCH_WINDOW;
        while !urgent.swap(false, Ordering::Acquire) && Instant::now() < until {
            thread::park_timeout(until.saturating_duration_since(Instant::now()));
        }
        let mut batch: Vec<_> = [first].into_iter().chain(queue.try_iter()).collect();
        let outcome = commit(&mut batch);
        // A full or failing disk fails them all alike. Any other fault may be one match's alone.
        let is_general = |error: &rusqlite::Error| {
            use ErrorCode::{DatabaseBusy, DiskFull, SystemIoFailure};
            matches!(error.sqlite_error_code(), Some(DiskFull | SystemIoFailure | DatabaseBusy))
        };
        let try_each = batch.len() > 1 && outcome.as_ref().is_err_and(|error| !is_general(error));
        let outcome = outcome.map_err(unavailable);
        for mut job in batch {
            let own =
                if try_each { commit(std::slice::from_mut(&mut job)).map_err(unavailable) } else { outcome.clone() };
            job.finish(own);
        }
    }
}

fn unavailable(error: rusqlite::Error) -> Error {
    Error::Unavailable(error.to_string())
}

fn stopped() -> Error {
    Error::Unavailable("the store has stopped".into())
}

impl Store for Sqlite {
    fn write(&self, write: Write) -> Answer<'static, ()> {
        let bytes =
            write.segment.len() + [&write.checkpoint, &write.meta].into_iter().flatten().map(Vec::len).sum::<usize>();
        let answer = self.change(bytes, write.is_urgent, move |db| queries::write(db, &write));
        Box::pin(async { answer.await? })
    }

    fn owned(&self) -> Answer<'_, Vec<String>> {
        self.read(queries::unfinished)
    }

    fn claim(&self, id: &str) -> Answer<'_, Option<Claimed>> {
        let id = id.to_owned();
        self.change(0, true, move |db| queries::claim(db, &id))
    }

    fn set_aside(&self, id: &str, reason: &str) -> Answer<'_, ()> {
        let (id, reason) = (id.to_owned(), reason.to_owned());
        self.change(0, true, move |db| queries::set_aside(db, &id, &reason))
    }

    fn find(&self, id: &str) -> Answer<'_, Option<Found>> {
        let id = id.to_owned();
        self.read(move |db| queries::find(db, &id))
    }

    fn segments(&self, id: &str) -> Answer<'_, Vec<Vec<u8>>> {
        let id = id.to_owned();
        self.read(move |db| queries::segments(db, &id))
    }

    fn results(&self, after: &str, limit: usize) -> Answer<'_, Vec<(String, String)>> {
        let after = numeric_cursor(after);
        Box::pin(async move {
            let after = after?;
            self.read(move |db| queries::results(db, after, limit)).await
        })
    }

    fn expire(&self, journals_before: u64, results_before: u64) -> Answer<'_, bool> {
        self.change(0, false, move |db| queries::expire(db, journals_before, results_before))
    }
}
