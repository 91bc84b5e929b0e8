//! Leaderboards in SQLite.
//!
//! An index cannot say how many entries come before one, and counting a million takes too long. So `rating_counts`
//! is a tree of counts over the bytes of the sort key, and a place is found by adding up at most 256 at each level.

use rusqlite::{Connection, Result, Row, params};

use super::queries::{all, one, run};
use crate::{BoardPage, BoardPlace, Rating, RatingUpdate, ratings::TIE_BITS};

/// The levels of the tree, from its root down.
const SHIFTS: [u32; 3] = [24, 16, 8];
const LOW_BYTE: i64 = 255;

fn read(row: &Row) -> Result<Rating> {
    Ok(Rating { subject: row.get(0)?, name: row.get(1)?, mu: row.get(2)?, sigma: row.get(3)?, matches: row.get(4)? })
}

pub fn get(db: &Connection, board: &str, subject: &str) -> Result<Rating> {
    let sql = "SELECT subject, name, mu, sigma, matches FROM ratings WHERE subject = ? AND board = ?";
    Ok(one(db, sql, [subject, board], read)?.unwrap_or_else(|| Rating::new(subject.into())))
}

fn add_to_counts(db: &Connection, board: &str, sort_key: i64, change: i64) -> Result<()> {
    let sql = "INSERT INTO rating_counts VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET count = count + excluded.count";
    for shift in SHIFTS {
        let prefix = sort_key >> shift;
        run(db, sql, params![board, shift, prefix, change])?;
        let sql = "DELETE FROM rating_counts WHERE board = ? AND shift = ? AND prefix = ? AND count = 0";
        run(db, sql, params![board, shift, prefix])?;
    }
    Ok(())
}

pub fn apply(db: &Connection, board: &str, update: &RatingUpdate) -> Result<()> {
    let mut rating = get(db, board, &update.subject)?;
    if rating.matches > 0 {
        add_to_counts(db, board, rating.sort_key(), -1)?;
    }
    rating.apply(update);
    let Rating { subject, name, mu, sigma, matches } = &rating;
    let values = params![subject, board, name, mu, sigma, matches, rating.sort_key()];
    run(db, "REPLACE INTO ratings VALUES (?, ?, ?, ?, ?, ?, ?)", values)?;
    add_to_counts(db, board, rating.sort_key(), 1)
}

pub fn erase(db: &Connection, subject: &str) -> Result<()> {
    let sql = "DELETE FROM ratings WHERE subject = ? RETURNING board, sort_key";
    for (board, sort_key) in all(db, sql, [subject], |row| <(String, i64)>::try_from(row))? {
        add_to_counts(db, &board, sort_key, -1)?;
    }
    run(db, "DELETE FROM last_matches WHERE subject = ?", [subject]).map(drop)
}

fn number(db: &Connection, sql: &str, values: impl rusqlite::Params) -> Result<u64> {
    Ok(one(db, sql, values, |row| row.get::<_, Option<u64>>(0))?.flatten().unwrap_or(0))
}

/// How many entries have a higher sort key.
fn count_above(db: &Connection, board: &str, sort_key: i64) -> Result<u64> {
    let sql = "SELECT count(*) FROM ratings WHERE board = ? AND sort_key > ? AND sort_key <= ?";
    let mut count = number(db, sql, params![board, sort_key, sort_key | LOW_BYTE])?;
    for shift in SHIFTS {
        let prefix = sort_key >> shift;
        let last = if shift == SHIFTS[0] { i64::MAX } else { prefix | LOW_BYTE };
        let sql = "SELECT sum(count) FROM rating_counts WHERE board = ? AND shift = ? AND prefix > ? AND prefix <= ?";
        count += number(db, sql, params![board, shift, prefix, last])?;
    }
    Ok(count)
}

/// The entries that follow so many others.
fn entries_after(db: &Connection, board: &str, mut to_skip: u64, limit: usize) -> Result<Vec<Rating>> {
    let mut highest = i64::MAX;
    for shift in SHIFTS {
        let sql = "SELECT prefix, count FROM rating_counts WHERE board = ? AND shift = ? AND prefix <= ? ORDER BY prefix DESC";
        let mut query = db.prepare_cached(sql)?;
        let mut rows = query.query(params![board, shift, highest])?;
        loop {
            let Some(row) = rows.next()? else { return Ok(Vec::new()) };
            let (prefix, count): (i64, u64) = row.try_into()?;
            if to_skip < count {
                highest = prefix << 8 | LOW_BYTE;
                break;
            }
            to_skip -= count;
        }
    }
    let sql = "SELECT subject, name, mu, sigma, matches FROM ratings WHERE board = ? AND sort_key <= ?
        ORDER BY sort_key DESC, subject DESC LIMIT ? OFFSET ?";
    all(db, sql, params![board, highest, limit, to_skip], read)
}

fn position(db: &Connection, board: &str, subject: &str) -> Result<Option<u64>> {
    let rating = get(db, board, subject)?;
    if rating.matches == 0 {
        return Ok(None);
    }
    let sql = "SELECT count(*) FROM ratings WHERE board = ? AND sort_key = ? AND subject > ?";
    let tied = number(db, sql, params![board, rating.sort_key(), subject])?;
    Ok(Some(count_above(db, board, rating.sort_key())? + tied))
}

pub fn page(db: &Connection, board: &str, place: &BoardPlace, limit: usize) -> Result<BoardPage> {
    let db = db.unchecked_transaction()?;
    let sql = "SELECT sum(count) FROM rating_counts WHERE board = ? AND shift = ?";
    let total = number(&db, sql, params![board, SHIFTS[0]])?;
    let before = match place {
        BoardPlace::After(count) => *count,
        BoardPlace::Around(subject) => {
            position(&db, board, subject)?.map_or(total, |at| at.saturating_sub(limit as u64 / 2))
        }
    };
    let ratings = entries_after(&db, board, before, limit)?;
    let better = match ratings.first() {
        Some(first) => count_above(&db, board, first.sort_key() | ((1 << TIE_BITS) - 1))?,
        None => 0,
    };
    Ok(BoardPage { total, before, better, ratings })
}
