//! The SQL behind each operation. Those that write run inside the writer's transaction.

use rusqlite::{Connection, OptionalExtension, Params, Result, Row, params};

use crate::{Claimed, EXPIRY_BATCH, Error, Found, Head, Write};

fn run(db: &Connection, sql: &str, values: impl Params) -> Result<usize> {
    db.prepare_cached(sql)?.execute(values)
}

fn one<T>(db: &Connection, sql: &str, values: impl Params, read: impl FnOnce(&Row) -> Result<T>) -> Result<Option<T>> {
    db.prepare_cached(sql)?.query_row(values, read).optional()
}

fn all<T>(db: &Connection, sql: &str, values: impl Params, read: impl FnMut(&Row) -> Result<T>) -> Result<Vec<T>> {
    db.prepare_cached(sql)?.query_map(values, read)?.collect()
}

pub fn write(db: &Connection, write: &Write) -> Result<Result<(), Error>> {
    let sql = "SELECT key, epoch, serial, segments, finished_at IS NOT NULL FROM matches WHERE id = ?";
    let stored = one(db, sql, [&write.id], |row| {
        let head = Head { epoch: row.get(1)?, serial: row.get(2)?, segments: row.get(3)?, is_finished: row.get(4)? };
        Ok((row.get::<_, i64>(0)?, head))
    })?;
    match write.is_needed(stored.map(|(_, head)| head)) {
        Ok(true) => {}
        verdict => return Ok(verdict.map(drop)),
    }
    let (epoch, serial, segments) = (write.epoch, write.serial, write.number + 1);
    let key = if let Some((key, head)) = stored {
        let sql = "UPDATE matches SET epoch = ?, serial = ?, segments = ? WHERE key = ?";
        run(db, sql, params![epoch, serial, segments, key])?;
        if write.number < head.segments {
            run(db, "DELETE FROM segments WHERE match = ? AND number >= ?", params![key, write.number])?;
        }
        key
    } else {
        let sql = "INSERT INTO matches (id, epoch, serial, segments) VALUES (?, ?, ?, ?)";
        run(db, sql, params![write.id, epoch, serial, segments])?;
        db.last_insert_rowid()
    };
    run(db, "INSERT INTO segments VALUES (?, ?, ?)", params![key, write.number, write.segment])?;
    if let Some(meta) = &write.meta {
        run(db, "REPLACE INTO metadata VALUES (?, ?)", params![key, meta])?;
    }
    if let Some(checkpoint) = &write.checkpoint {
        run(db, "REPLACE INTO checkpoints VALUES (?, ?, ?)", params![key, segments, checkpoint])?;
    }
    if let Some((json, time)) = &write.result {
        run(db, "UPDATE matches SET finished_at = ? WHERE key = ?", params![time, key])?;
        run(db, "INSERT INTO results (match, json) VALUES (?, ?)", params![key, json])?;
        run(db, "DELETE FROM checkpoints WHERE match = ?", [key])?;
    }
    Ok(Ok(()))
}

pub fn unfinished(db: &Connection) -> Result<Vec<String>> {
    let sql = "SELECT id FROM matches WHERE has_journal = 1 AND finished_at IS NULL AND set_aside IS NULL";
    all(db, sql, [], |row| row.get(0))
}

pub fn claim(db: &Connection, id: &str) -> Result<Option<Claimed>> {
    let sql = "UPDATE matches SET epoch = epoch + 1, serial = 0
               WHERE id = ? AND finished_at IS NULL AND set_aside IS NULL RETURNING key, epoch, segments";
    let Some((key, epoch, segments)) = one(db, sql, [id], |row| <(i64, _, _)>::try_from(row))? else { return Ok(None) };
    // A row that is missing reads as empty, which the caller finds to be damage.
    let meta = one(db, "SELECT bytes FROM metadata WHERE match = ?", [key], |row| row.get(0))?.unwrap_or_default();
    let sql = "SELECT tail_from, bytes FROM checkpoints WHERE match = ?";
    let (tail_from, checkpoint) = one(db, sql, [key], |row| <(u32, _)>::try_from(row))?.unwrap_or_default();
    let sql = "SELECT bytes FROM segments WHERE match = ? AND number >= ? ORDER BY number";
    let tail = all(db, sql, params![key, tail_from], |row| row.get(0))?;
    Ok(Some(Claimed { epoch, meta, checkpoint, tail, tail_from, segments }))
}

pub fn set_aside(db: &Connection, id: &str, reason: &str) -> Result<()> {
    run(db, "UPDATE matches SET set_aside = ? WHERE id = ?", [reason, id]).map(drop)
}

pub fn find(db: &Connection, id: &str) -> Result<Option<Found>> {
    let sql = "SELECT set_aside IS NOT NULL, json, bytes FROM matches
               LEFT JOIN results ON results.match = key LEFT JOIN metadata ON metadata.match = key WHERE id = ?";
    one(db, sql, [id], |row| {
        Ok(match <(bool, Option<String>, Option<Vec<u8>>)>::try_from(row)? {
            (_, Some(result), meta) => Found::Finished { meta: meta.unwrap_or_default(), result },
            (true, ..) => Found::SetAside,
            _ => Found::Here,
        })
    })
}

pub fn segments(db: &Connection, id: &str) -> Result<Vec<Vec<u8>>> {
    all(db, "SELECT bytes FROM segments JOIN matches ON match = key WHERE id = ? ORDER BY number", [id], |row| {
        row.get(0)
    })
}

pub fn results(db: &Connection, after: i64, limit: usize) -> Result<Vec<(String, String)>> {
    let sql = "SELECT CAST(cursor AS TEXT), json FROM results WHERE cursor > ? ORDER BY cursor LIMIT ?";
    all(db, sql, params![after, limit], |row| row.try_into())
}

pub fn expire(db: &Connection, journals_before: u64, results_before: u64) -> Result<bool> {
    let older = |has_journal: bool, time: u64| {
        let sql = "SELECT key FROM matches WHERE has_journal = ? AND finished_at < ? LIMIT ?";
        all(db, sql, params![has_journal, time, EXPIRY_BATCH], |row| row.get::<_, i64>(0))
    };
    let journals = older(true, journals_before.max(results_before))?;
    for key in &journals {
        run(db, "DELETE FROM segments WHERE match = ?", [key])?;
        run(db, "UPDATE matches SET has_journal = 0 WHERE key = ?", [key])?;
    }
    let results = older(false, results_before)?;
    for key in &results {
        run(db, "DELETE FROM matches WHERE key = ?", [key])?;
    }
    Ok(journals.len().max(results.len()) == EXPIRY_BATCH)
}
