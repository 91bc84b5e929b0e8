//! The files of a data directory: opening and migrating the database, the space kept in reserve, and backups.

use std::{
    error::Error,
    fs::{self, File, TryLockError},
    io::{self, Read},
    path::Path,
};

use rusqlite::{Connection, OpenFlags, Transaction};
use rusqlite_migration::{M, Migrations};

use crate::FORMAT_VERSION;

pub const DATABASE: &str = "paintwar.db";
const RESERVE: &str = "reserve";
const RESERVE_BYTES: u64 = 16 << 20;
/// Enough for the last writes of some hundreds of small matches. The rest is for the starts that may follow.
pub const STOP_BYTES: u64 = 14 << 20;
pub const START_BYTES: u64 = 256 << 10;
const INCREMENTAL_VACUUM: u32 = 2;

pub type Outcome<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

/// Those that are due run in one transaction with the change of `user_version`, so a kill leaves the old database.
fn migrations() -> Migrations<'static> {
    let fill_in = |db: &Transaction| {
        let mut results = db.prepare("SELECT cursor, CAST(json AS BLOB) FROM results")?;
        let crcs = results.query_map([], |row| {
            let (cursor, json): (i64, Vec<u8>) = row.try_into()?;
            super::queries::index_subjects(db, cursor, &json).map(|()| (crc32fast::hash(&json), cursor))
        })?;
        for pair in crcs.collect::<Result<Vec<(u32, i64)>, _>>()? {
            db.execute("UPDATE results SET crc = ? WHERE cursor = ?", pair)?;
        }
        Ok(())
    };
    Migrations::new(vec![
        M::up(include_str!("1-tables.sql")),
        M::up_with_hook(include_str!("2-additions.sql"), fill_in),
        M::up(include_str!("3-additions.sql")),
    ])
}

/// Refuses a database that must not be touched, and then keeps other servers out.
pub fn lock(directory: &Path) -> Outcome<File> {
    // Opening a database can change it, so the version is first read straight from its header.
    let mut header = [0; 64];
    let read = File::open(directory.join(DATABASE)).and_then(|mut file| file.read_exact(&mut header));
    if read.is_ok() && header.starts_with(b"SQLite") {
        check_version(u32::from_be_bytes([header[60], header[61], header[62], header[63]]))?;
    }
    let size = |name: &str| directory.join(name).metadata().map_or(0, |file| file.len());
    // SQLite would delete the log, which may be all that is left.
    if size(DATABASE) == 0 && size("paintwar.db-wal") > 0 {
        return Err(
            "it is empty or missing, but paintwar.db-wal is not: restore a backup, or move that file away".into()
        );
    }
    let lock = File::create(directory.join("lock"))?;
    match lock.try_lock() {
        Ok(()) => Ok(lock),
        Err(TryLockError::WouldBlock) => Err("another server is using it".into()),
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}

fn check_version(found: u32) -> Outcome {
    if found > FORMAT_VERSION.into() {
        return Err(format!("its format version is {found}, but this release reads up to {FORMAT_VERSION}").into());
    }
    Ok(())
}

/// It holds the secrets that tokens are made from. SQLite gives its side files the same mode.
fn create_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.append(true).create(true).open(path)
}

/// A container may have no directory for temporary files, and on macOS only a full sync reaches the disk.
pub fn connect(directory: &Path) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let db = Connection::open_with_flags(directory.join(DATABASE), flags)?;
    db.execute_batch("PRAGMA temp_store = MEMORY; PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON;")?;
    Ok(db)
}

/// The connection that makes all changes, to a database of the present version.
pub fn open_writer(directory: &Path) -> Outcome<Connection> {
    create_private(&directory.join(DATABASE))?;
    let mut db = connect(directory)?;
    let pragma = |db: &Connection, name| db.pragma_query_value(None, name, |row| row.get::<_, u32>(0));
    let version = pragma(&db, "user_version")?;
    check_version(version)?;
    if pragma(&db, "auto_vacuum")? != INCREMENTAL_VACUUM {
        db.pragma_update(None, "auto_vacuum", INCREMENTAL_VACUUM)?;
        // Only a new file can take that up. With no room for one, the old one serves, and the next start tries again.
        let rebuilt = directory.join("paintwar.db.new");
        if version > 0 && copy(&db, &rebuilt).is_ok() {
            db.close().map_err(|(_, error)| error)?;
            // The log is gone unless another program has the old file open, and it must not be applied to the new.
            if directory.join("paintwar.db-wal").exists() {
                fs::remove_file(rebuilt)?;
            } else {
                replace(&rebuilt, &directory.join(DATABASE))?;
            }
            db = connect(directory)?;
        }
    }
    db.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;
         PRAGMA cache_size = -8192; PRAGMA journal_size_limit = 8388608;",
    )?;
    migrations().to_latest(&mut db).map_err(|error| format!("it cannot be brought up to date: {error}"))?;
    db.set_prepared_statement_cache_capacity(64);
    Ok(db)
}

/// Writes one consistent state of a database to a new file, however busy it is. A failure leaves no file.
fn copy(db: &Connection, to: &Path) -> Outcome {
    let attempt = || -> Outcome {
        let file = create_private(to)?;
        file.set_len(0)?;
        db.execute("VACUUM INTO ?", [to.to_str().ok_or("the path is not UTF-8")?])?;
        Ok(file.sync_all()?)
    };
    // A copy that was cut short by a kill leaves its own journal too.
    let _ = fs::remove_file(to.with_extension("new-journal"));
    attempt().inspect_err(|_| drop(fs::remove_file(to)))
}

fn replace(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)?;
    #[cfg(unix)]
    File::open(to.with_file_name("."))?.sync_all()?;
    Ok(())
}

pub fn back_up(directory: &Path, target: &Path) -> Outcome {
    let partial = target.join("paintwar.db.new");
    copy(&connect(directory)?, &partial)?;
    Ok(replace(&partial, &target.join(DATABASE))?)
}

/// Sets space aside, if there is plenty, for a stop or a start on a disk that has filled up since.
pub fn keep_reserve(directory: &Path) {
    let path = directory.join(RESERVE);
    let fill = || fs4::fs_std::FileExt::allocate(&File::create(&path)?, RESERVE_BYTES);
    let is_kept = path.metadata().is_ok_and(|file| file.len() == RESERVE_BYTES);
    let has_room = fs4::available_space(directory).is_ok_and(|free| free > 4 * RESERVE_BYTES);
    if !is_kept && has_room && fill().is_err() {
        spend_reserve(directory, RESERVE_BYTES);
    }
}

/// Gives the disk this much of the reserve.
pub fn spend_reserve(directory: &Path, bytes: u64) {
    let shrink = |file: File| file.set_len(file.metadata()?.len().saturating_sub(bytes));
    let _ = File::options().write(true).open(directory.join(RESERVE)).and_then(shrink);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first_release(directory: &Path) {
        let mut db = Connection::open(directory.join(DATABASE)).unwrap();
        db.pragma_update(None, "journal_mode", "WAL").unwrap();
        migrations().to_version(&mut db, 1).unwrap();
        let rows = "INSERT INTO matches (key, id, epoch, serial, segments) VALUES (1, 'a', 1, 1, 1);
                    INSERT INTO results (match, json) VALUES (1, '{}');";
        db.execute_batch(rows).unwrap();
    }

    #[test]
    fn sqlite_has_the_fix_for_commits_that_were_lost_in_a_checkpoint() {
        assert!(rusqlite::version_number() >= 3_051_003, "{}", rusqlite::version());
    }

    #[test]
    fn a_migration_that_was_cut_short_runs_again() {
        let [directory, killed] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        first_release(directory.path());
        // The files as a kill would leave them: half of a rebuilt file, and half of a migration in the log.
        let db = connect(directory.path()).unwrap();
        db.execute_batch(concat!("BEGIN;", include_str!("2-additions.sql"), "PRAGMA user_version = 2;")).unwrap();
        db.cache_flush().unwrap();
        for name in [DATABASE, "paintwar.db-wal"] {
            assert!(fs::copy(directory.path().join(name), killed.path().join(name)).unwrap() > 0);
        }
        fs::write(killed.path().join("paintwar.db.new"), "SQLite format 3").unwrap();

        let db = open_writer(killed.path()).unwrap();
        let found = "SELECT crc, user_version, auto_vacuum FROM results, pragma_user_version, pragma_auto_vacuum";
        let found: (u32, u16, u32) = db.query_row(found, [], |row| row.try_into()).unwrap();
        assert_eq!(found, (crc32fast::hash(b"{}"), FORMAT_VERSION, INCREMENTAL_VACUUM));
    }
}
