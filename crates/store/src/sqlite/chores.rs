//! The SQL behind chores.

use std::time::Duration;

use rusqlite::{Connection, Result, params};

use super::{
    deliveries::now_millis,
    queries::{all, counter, one, run},
};
use crate::{Chore, chores::HOLD};

fn due(db: &Connection, chore: Chore, limit: usize) -> Result<Vec<String>> {
    let sql = "SELECT id FROM chores WHERE chore = ? AND due_at <= ? LIMIT ?";
    all(db, sql, params![chore.name(), now_millis(), limit], |row| row.get(0))
}

/// The cursors and ids of the next results, as far as they are old enough.
fn new_results(db: &Connection, chore: Chore, age: Duration, limit: usize) -> Result<Vec<(u64, String)>> {
    let sql = "SELECT cursor, id, finished_at FROM results JOIN matches ON match = key
               WHERE cursor > ? ORDER BY cursor LIMIT ?";
    let after = counter(db, chore.name())?.unwrap_or(0);
    let next = all(db, sql, params![after, limit], |row| <(u64, String, u64)>::try_from(row))?;
    let latest_end = (now_millis() / 1000).saturating_sub(age.as_secs());
    Ok(next.into_iter().take_while(|(.., end)| *end <= latest_end).map(|(cursor, id, _)| (cursor, id)).collect())
}

/// Whether [`take`] has anything to write.
pub fn are_waiting(db: &Connection, chore: Chore, age: Duration) -> Result<bool> {
    Ok(!due(db, chore, 1)?.is_empty() || !new_results(db, chore, age, 1)?.is_empty())
}

pub fn take(db: &Connection, chore: Chore, age: Duration, limit: usize) -> Result<Vec<String>> {
    let mut ids = due(db, chore, limit)?;
    for (cursor, id) in new_results(db, chore, age, limit - ids.len())? {
        run(db, "REPLACE INTO counters VALUES (?, ?)", params![chore.name(), cursor])?;
        ids.push(id);
    }
    for id in &ids {
        run(
            db,
            "REPLACE INTO chores VALUES (?, ?, ?)",
            params![id, chore.name(), now_millis() + HOLD.as_millis() as u64],
        )?;
    }
    Ok(ids)
}

pub fn finish(db: &Connection, chore: Chore, id: &str) -> Result<()> {
    run(db, "DELETE FROM chores WHERE id = ? AND chore = ?", [id, chore.name()]).map(drop)
}

pub fn pack_journal(db: &Connection, id: &str, packed: &[u8]) -> Result<()> {
    let sql = "SELECT key FROM matches WHERE id = ? AND has_journal = 1 AND finished_at IS NOT NULL";
    let Some(key) = one(db, sql, [id], |row| row.get::<_, i64>(0))? else { return Ok(()) };
    let size = super::queries::journal_size(db, id)?;
    run(db, "UPDATE matches SET segments = 1, unpacked_bytes = ? WHERE key = ?", params![size, key])?;
    run(db, "DELETE FROM segments WHERE match = ?", [key])?;
    run(db, "INSERT INTO segments VALUES (?, 0, ?)", params![key, packed]).map(drop)
}
