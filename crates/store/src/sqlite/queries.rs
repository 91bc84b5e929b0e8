//! The SQL behind each operation. Those that write run inside the writer's transaction.

use rusqlite::{Connection, OptionalExtension, Params, Result, Row, params};

use crate::{
    Claimed, EXPIRY_BATCH, Error, Found, Head, Notes, PAGE_BYTES, PAGE_SEGMENTS, Redaction, Write,
    notes::{LOGGED_CHANGES, subjects_in},
};

/// The most free pages that one call of `expire` gives back to the file system.
const VACUUM_PAGES: u32 = 1024;

pub fn run(db: &Connection, sql: &str, values: impl Params) -> Result<usize> {
    db.prepare_cached(sql)?.execute(values)
}

pub fn one<T>(
    db: &Connection,
    sql: &str,
    values: impl Params,
    read: impl FnOnce(&Row) -> Result<T>,
) -> Result<Option<T>> {
    db.prepare_cached(sql)?.query_row(values, read).optional()
}

pub fn all<T>(db: &Connection, sql: &str, values: impl Params, read: impl FnMut(&Row) -> Result<T>) -> Result<Vec<T>> {
    db.prepare_cached(sql)?.query_map(values, read)?.collect()
}

/// `upload` names the pieces that stand for the write's checkpoint. Returns whether the write was new.
pub fn write(db: &Connection, write: &Write, upload: Option<i64>) -> Result<Result<bool, Error>> {
    let sql = "SELECT key, epoch, serial, segments, finished_at IS NOT NULL FROM matches WHERE id = ?";
    let stored = one(db, sql, [&write.id], |row| {
        let head = Head { epoch: row.get(1)?, serial: row.get(2)?, segments: row.get(3)?, is_finished: row.get(4)? };
        Ok((row.get::<_, i64>(0)?, head))
    })?;
    match write.is_needed(stored.map(|(_, head)| head)) {
        Ok(true) => {}
        verdict => return Ok(verdict),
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
        run(db, "REPLACE INTO checkpoints VALUES (?, ?, ?, ?)", params![key, segments, checkpoint, upload])?;
    }
    if write.checkpoint.is_some() || write.result.is_some() {
        let kept = upload.filter(|_| write.result.is_none());
        let sql = "DELETE FROM checkpoint_pieces WHERE id = ? AND upload <= ? AND upload IS NOT ?";
        run(db, sql, params![write.id, (epoch << 32 | serial) as i64, kept])?;
    }
    if let Some((json, time)) = &write.result {
        run(db, "UPDATE matches SET finished_at = ? WHERE key = ?", params![time, key])?;
        let crc = crc32fast::hash(json.as_bytes());
        run(db, "INSERT INTO results (match, json, crc) VALUES (?, ?, ?)", params![key, json, crc])?;
        index_subjects(db, db.last_insert_rowid(), json.as_bytes())?;
        run(db, "DELETE FROM checkpoints WHERE match = ?", [key])?;
    }
    Ok(Ok(true))
}

pub fn add_piece(db: &Connection, id: &str, upload: i64, number: usize, bytes: &[u8]) -> Result<()> {
    if number == 0 {
        // What earlier attempts left, which on a failing disk would pile up.
        let sql = "DELETE FROM checkpoint_pieces WHERE id = ?1 AND upload < ?2
                   AND upload IS NOT (SELECT upload FROM checkpoints JOIN matches ON match = key WHERE id = ?1)";
        run(db, sql, params![id, upload])?;
    }
    run(db, "REPLACE INTO checkpoint_pieces VALUES (?, ?, ?, ?)", params![id, upload, number, bytes]).map(drop)
}

/// Those of uploads that a kill cut short.
pub fn delete_stray_pieces(db: &Connection) -> Result<usize> {
    let sql = "DELETE FROM checkpoint_pieces WHERE (id, upload) NOT IN
               (SELECT id, upload FROM checkpoints JOIN matches ON match = key WHERE upload IS NOT NULL)";
    run(db, sql, [])
}

pub fn unfinished(db: &Connection) -> Result<Vec<String>> {
    let sql = "SELECT id FROM matches WHERE has_journal = 1 AND finished_at IS NULL AND set_aside IS NULL";
    all(db, sql, [], |row| row.get(0))
}

pub fn claim(db: &Connection, id: &str) -> Result<()> {
    let sql =
        "UPDATE matches SET epoch = epoch + 1, serial = 0 WHERE id = ? AND finished_at IS NULL AND set_aside IS NULL";
    run(db, sql, [id]).map(drop)
}

pub fn note_claim(db: &Connection, id: &str, epoch: u64) -> Result<()> {
    run(db, "UPDATE matches SET epoch = ?1, serial = 0 WHERE id = ?2 AND epoch < ?1", params![epoch, id]).map(drop)
}

pub fn load(db: &Connection, id: &str) -> Result<Option<Claimed>> {
    let db = db.unchecked_transaction()?;
    let sql = "SELECT key, epoch, segments FROM matches WHERE id = ? AND finished_at IS NULL AND set_aside IS NULL";
    let Some((key, epoch, segments)) = one(&db, sql, [id], |row| <(i64, _, _)>::try_from(row))? else {
        return Ok(None);
    };
    // A row that is missing reads as empty, which the caller finds to be damage.
    let meta = one(&db, "SELECT bytes FROM metadata WHERE match = ?", [key], |row| row.get(0))?.unwrap_or_default();
    let sql = "SELECT tail_from, bytes, upload FROM checkpoints WHERE match = ?";
    let (tail_from, mut checkpoint, upload): (u32, Vec<u8>, Option<i64>) =
        one(&db, sql, [key], |row| row.try_into())?.unwrap_or_default();
    let sql = "SELECT bytes FROM checkpoint_pieces WHERE id = ? AND upload = ? ORDER BY number";
    all(&db, sql, params![id, upload], |row| {
        row.get_ref(0).map(|piece| checkpoint.extend(piece.as_bytes().unwrap_or_default()))
    })?;
    let sql = "SELECT bytes FROM segments WHERE match = ? AND number >= ? ORDER BY number";
    let tail = all(&db, sql, params![key, tail_from], |row| row.get(0))?;
    Ok(Some(Claimed { epoch, meta, checkpoint, tail, tail_from, segments }))
}

pub fn set_aside(db: &Connection, id: &str, reason: &str) -> Result<()> {
    run(db, "UPDATE matches SET set_aside = ? WHERE id = ?", [reason, id]).map(drop)
}

/// The result in these two columns, which is empty if it is damaged.
fn checked_result(row: &Row, json: usize, crc: usize) -> Result<String> {
    let (json, crc) = (row.get_ref(json)?.as_bytes().unwrap_or_default(), row.get_ref(crc)?.as_i64().ok());
    let sound = str::from_utf8(json).ok().filter(|_| crc == Some(crc32fast::hash(json).into()));
    Ok(sound.unwrap_or_default().into())
}

pub fn find(db: &Connection, id: &str) -> Result<Option<Found>> {
    let sql = "SELECT finished_at IS NOT NULL, set_aside IS NOT NULL, bytes, json, crc FROM matches
               LEFT JOIN results ON results.match = key LEFT JOIN metadata ON metadata.match = key WHERE id = ?";
    one(db, sql, [id], |row| {
        Ok(match (row.get(0)?, row.get(1)?) {
            (true, _) => {
                let meta = row.get::<_, Option<_>>(2)?.unwrap_or_default();
                Found::Finished { meta, result: checked_result(row, 3, 4)? }
            }
            (false, true) => Found::SetAside,
            (false, false) => Found::Here,
        })
    })
}

pub fn segments_from(db: &Connection, id: &str, first: u32) -> Result<Vec<Vec<u8>>> {
    let sql = "SELECT bytes FROM segments JOIN matches ON match = key
               WHERE id = ? AND has_journal = 1 AND number >= ? ORDER BY number LIMIT ?";
    let (mut query, mut page, mut bytes) = (db.prepare_cached(sql)?, Vec::<Vec<u8>>::new(), 0);
    let mut rows = query.query(params![id, first, PAGE_SEGMENTS])?;
    while bytes < PAGE_BYTES
        && let Some(row) = rows.next()?
    {
        page.push(row.get(0)?);
        bytes += page[page.len() - 1].len();
    }
    Ok(page)
}

pub fn journal_size(db: &Connection, id: &str) -> Result<u64> {
    let sql = "SELECT coalesce(unpacked_bytes, sum(length(bytes)), 0) FROM segments JOIN matches ON match = key
               WHERE id = ? AND has_journal = 1";
    Ok(one(db, sql, [id], |row| row.get(0))?.unwrap_or(0))
}

pub fn results(db: &Connection, after: i64, limit: usize) -> Result<Vec<(String, String)>> {
    let sql = "SELECT CAST(cursor AS TEXT), json, crc FROM results WHERE cursor > ? ORDER BY cursor LIMIT ?";
    all(db, sql, params![after, limit], |row| Ok((row.get(0)?, checked_result(row, 1, 2)?)))
}

pub fn index_subjects(db: &Connection, cursor: i64, result: &[u8]) -> Result<()> {
    let add = |subject| run(db, "INSERT INTO results_by_subject VALUES (?, ?)", params![subject, cursor]).map(drop);
    subjects_in(result).into_iter().try_for_each(add)
}

pub fn results_of(db: &Connection, subject: &str, after: i64, limit: usize) -> Result<Vec<(String, String)>> {
    let sql = "SELECT CAST(cursor AS TEXT), json, crc FROM results_by_subject AS own JOIN results USING (cursor)
               WHERE subject = ? AND own.cursor > ? ORDER BY own.cursor LIMIT ?";
    all(db, sql, params![subject, after, limit], |row| Ok((row.get(0)?, checked_result(row, 1, 2)?)))
}

pub fn latest_results(
    db: &Connection,
    subject: Option<&str>,
    before: i64,
    limit: usize,
) -> Result<Vec<(String, String)>> {
    let read = |row: &Row| Ok((row.get(0)?, checked_result(row, 1, 2)?));
    let Some(subject) = subject else {
        let sql = "SELECT CAST(cursor AS TEXT), json, crc FROM results WHERE cursor < ? ORDER BY cursor DESC LIMIT ?";
        return all(db, sql, params![before, limit], read);
    };
    let sql = "SELECT CAST(cursor AS TEXT), json, crc FROM results_by_subject AS own JOIN results USING (cursor)
        WHERE subject = ? AND own.cursor < ? ORDER BY own.cursor DESC LIMIT ?";
    all(db, sql, params![subject, before, limit], read)
}

/// The journal is marked as expired, and the next call of `expire` deletes it.
pub fn redact(db: &Connection, Redaction { id, subject, old_result, result, meta }: &Redaction) -> Result<()> {
    let sql = "SELECT key, cursor FROM matches JOIN results ON match = key WHERE id = ? AND json = ?";
    let Some((key, cursor)) = one(db, sql, [id, old_result], |row| <(i64, i64)>::try_from(row))? else { return Ok(()) };
    let crc = crc32fast::hash(result.as_bytes());
    run(db, "UPDATE results SET json = ?, crc = ? WHERE cursor = ?", params![result, crc, cursor])?;
    run(db, "REPLACE INTO metadata VALUES (?, ?)", params![key, meta])?;
    run(db, "DELETE FROM results_by_subject WHERE subject = ? AND cursor = ?", params![subject, cursor])?;
    run(db, "UPDATE matches SET has_journal = 2 WHERE key = ? AND has_journal = 1", [key]).map(drop)
}

pub fn counter(db: &Connection, name: &str) -> Result<Option<u64>> {
    one(db, "SELECT value FROM counters WHERE name = ?", [name], |row| row.get(0))
}

pub fn move_seat(db: &Connection, holder: &str, from: Option<&str>, to: Option<&str>) -> Result<bool> {
    if seat_of(db, holder)?.as_deref() != from {
        return Ok(false);
    }
    run(db, "DELETE FROM last_matches WHERE subject = ?", [holder])?;
    run(db, "INSERT INTO last_matches SELECT ?, key FROM matches WHERE id = ?", params![holder, to])?;
    Ok(true)
}

pub fn seat_of(db: &Connection, subject: &str) -> Result<Option<String>> {
    one(db, "SELECT id FROM last_matches JOIN matches ON match = key WHERE subject = ?", [subject], |row| row.get(0))
}

pub fn notes(db: &Connection, kind: &str, known: u64) -> Result<Option<Notes>> {
    let db = db.unchecked_transaction()?;
    let Some(version) = counter(&db, kind)?.filter(|&version| version != known) else { return Ok(None) };
    if known > 0 {
        let sql = "SELECT key, text FROM note_changes LEFT JOIN notes USING (kind, key) WHERE kind = ? AND version > ?";
        let changed: Vec<(String, Option<String>)> = all(&db, sql, params![kind, known], |row| row.try_into())?;
        if known + changed.len() as u64 == version {
            return Ok(Some(Notes::changes(version, changed)));
        }
    }
    let entries = all(&db, "SELECT key, text FROM notes WHERE kind = ?", [kind], |row| row.try_into())?;
    Ok(Some(Notes::whole(version, entries)))
}

pub fn set_note(db: &Connection, kind: &str, key: &str, text: Option<&str>) -> Result<()> {
    run(db, "INSERT INTO counters VALUES (?, 1) ON CONFLICT DO UPDATE SET value = value + 1", [kind])?;
    let version = counter(db, kind)?.unwrap_or(0);
    run(db, "INSERT INTO note_changes VALUES (?, ?, ?)", params![kind, version, key])?;
    let last_forgotten = version.saturating_sub(LOGGED_CHANGES);
    run(db, "DELETE FROM note_changes WHERE kind = ? AND version <= ?", params![kind, last_forgotten])?;
    match text {
        Some(text) => run(db, "REPLACE INTO notes VALUES (?, ?, ?)", [kind, key, text]).map(drop),
        None => run(db, "DELETE FROM notes WHERE kind = ? AND key = ?", [kind, key]).map(drop),
    }
}

/// `has_journal` goes from 1 to 2 when a journal expires, and to 0 when the last of its segments has been deleted.
pub fn expire(db: &Connection, journals_before: u64, results_before: u64) -> Result<bool> {
    let older = |has_journal: u8, time: u64| {
        let sql = "SELECT key FROM matches WHERE has_journal = ? AND finished_at < ? LIMIT ?";
        all(db, sql, params![has_journal, time, EXPIRY_BATCH], |row| row.get::<_, i64>(0))
    };
    let expired = older(1, journals_before.max(results_before))?;
    for key in &expired {
        run(db, "UPDATE matches SET has_journal = 2 WHERE key = ?", [key])?;
    }
    let (doomed, mut budget) = (older(2, i64::MAX as u64)?, 8 * PAGE_BYTES);
    for &key in &doomed {
        let sql =
            "DELETE FROM segments WHERE match = ?1 AND number = (SELECT max(number) FROM segments WHERE match = ?1)
                   RETURNING length(bytes)";
        while budget > 0 {
            let Some(bytes) = one(db, sql, [key], |row| row.get::<_, usize>(0))? else {
                run(db, "UPDATE matches SET has_journal = 0 WHERE key = ?", [key])?;
                break;
            };
            budget = budget.saturating_sub(bytes + 8 * PAGE_BYTES / PAGE_SEGMENTS);
        }
    }
    let results = older(0, results_before)?;
    for key in &results {
        run(db, "DELETE FROM matches WHERE key = ?", [key])?;
    }
    let freed = all(db, &format!("PRAGMA incremental_vacuum({VACUUM_PAGES})"), [], |_| Ok(()))?.len();
    let batches = [expired.len(), doomed.len(), results.len()];
    Ok(batches.contains(&EXPIRY_BATCH) || budget == 0 || freed == VACUUM_PAGES as usize)
}
