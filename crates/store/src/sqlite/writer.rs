//! The one thread that changes the database, many matches' changes to a transaction.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    thread,
    time::{Duration, Instant},
};

use rusqlite::{Connection, ErrorCode};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use crate::{Answer, Error};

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

#[derive(Clone)]
pub struct Writer {
    jobs: mpsc::Sender<Box<dyn Job>>,
    thread: thread::Thread,
    urgent: Arc<AtomicBool>,
    queue_room: Arc<Semaphore>,
}

impl Writer {
    pub fn start(db: Connection) -> std::io::Result<Self> {
        let ((jobs, queue), urgent) = (mpsc::channel(), Arc::<AtomicBool>::default());
        let is_urgent = urgent.clone();
        let thread =
            thread::Builder::new().name("store".into()).spawn(move || write_batches(db, &queue, &is_urgent))?;
        Ok(Self {
            jobs,
            thread: thread.thread().clone(),
            urgent,
            queue_room: Arc::new(Semaphore::new(QUEUE_KIB as usize)),
        })
    }

    pub fn change<T: Send + 'static>(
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
            self.thread.unpark();
        }
        Box::pin(async { answer.await.map_err(|_| stopped())? })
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

pub fn unavailable(error: rusqlite::Error) -> Error {
    Error::Unavailable(error.to_string())
}

pub fn stopped() -> Error {
    Error::Unavailable("the store has stopped".into())
}
