//! The SQL behind the queue of deliveries.

use std::time::SystemTime;

use rusqlite::{Connection, Result, Row, params};

use super::queries::{all, counter, one, run};
use crate::{Delivery, DeliveryList, NextTry, deliveries::QUEUEING_BATCH};

pub fn now_millis() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis() as u64)
}

fn read(row: &Row) -> Result<Delivery> {
    Ok(Delivery { id: row.get(0)?, attempts: row.get(1)?, waited_seconds: row.get(2)?, cause: row.get(3)? })
}

fn condition(list: DeliveryList) -> &'static str {
    match list {
        DeliveryList::Waiting => "due_at IS NOT NULL",
        DeliveryList::SetAside => "due_at IS NULL",
    }
}

fn last_result(db: &Connection) -> Result<u64> {
    Ok(one(db, "SELECT ifnull(max(cursor), 0) FROM results", [], |row| row.get(0))?.unwrap_or(0))
}

/// Whether [`queue_new_results`] has anything to write.
pub fn has_new_results(db: &Connection) -> Result<bool> {
    match counter(db, "delivered")? {
        Some(queued) => Ok(queued < last_result(db)?),
        None => Ok(true),
    }
}

pub fn queue_new_results(db: &Connection, skips_history: bool) -> Result<()> {
    let mut queued = match counter(db, "delivered")? {
        Some(cursor) => cursor,
        None if skips_history => last_result(db)?,
        None => 0,
    };
    let sql = "SELECT cursor, id FROM results JOIN matches ON match = key WHERE cursor > ? ORDER BY cursor LIMIT ?";
    for (cursor, id) in all(db, sql, params![queued, QUEUEING_BATCH], |row| <(u64, String)>::try_from(row))? {
        run(db, "REPLACE INTO deliveries (id, due_at) VALUES (?, ?)", params![id, now_millis()])?;
        queued = cursor;
    }
    run(db, "REPLACE INTO counters VALUES ('delivered', ?)", [queued])?;
    Ok(())
}

pub fn due(db: &Connection, limit: usize) -> Result<Vec<Delivery>> {
    let sql = "SELECT id, attempts, waited_seconds, cause FROM deliveries WHERE due_at <= ? ORDER BY due_at LIMIT ?";
    all(db, sql, params![now_millis(), limit], read)
}

pub fn settle(db: &Connection, delivery: &Delivery, next: NextTry) -> Result<()> {
    let Delivery { id, attempts, waited_seconds, cause } = delivery;
    let due_at = match next {
        NextTry::Done => return run(db, "DELETE FROM deliveries WHERE id = ?", [id]).map(drop),
        NextTry::After(wait) => Some(now_millis() + wait.as_millis() as u64),
        NextTry::SetAside => None,
    };
    let sql = "REPLACE INTO deliveries SELECT id, ?, ?, ?, ? FROM matches WHERE id = ?";
    run(db, sql, params![attempts, waited_seconds, cause, due_at, id])?;
    Ok(())
}

pub fn page(db: &Connection, list: DeliveryList, after: &str, limit: usize) -> Result<Vec<Delivery>> {
    let condition = condition(list);
    let sql = format!(
        "SELECT id, attempts, waited_seconds, cause FROM deliveries WHERE {condition} AND id > ? ORDER BY id LIMIT ?"
    );
    all(db, &sql, params![after, limit], read)
}

pub fn count(db: &Connection, list: DeliveryList) -> Result<u64> {
    let sql = format!("SELECT count(*) FROM deliveries WHERE {}", condition(list));
    Ok(one(db, &sql, [], |row| row.get(0))?.unwrap_or(0))
}
