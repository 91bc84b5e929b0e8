//! Finished matches: reading them in order, erasing, expiry, and the migration.

use futures_util::future::try_join_all;

use super::{
    Lane, Valkey,
    calls::text,
    publishing::{index_entry, padded},
    scripts::{ENDINGS, NODES},
};
use crate::{Answer, Chore, Delivery, EXPIRY_BATCH, Error, FORMAT_VERSION, NextTry, Redaction, Store};

const MIGRATION_BATCH: usize = 64;

/// A cursor, and the id of the match that has it.
type Entry = (String, String);

/// A cursor is the id of an entry in the stream, or empty.
fn check_cursor(cursor: &str) -> Result<(), Error> {
    let is_number = |text: &str| text.parse::<u64>().is_ok() && !text.starts_with('+');
    match cursor.split_once('-') {
        Some((time, count)) if is_number(time) && is_number(count) => Ok(()),
        None if cursor.is_empty() => Ok(()),
        _ => Err(Error::BadCursor),
    }
}

fn read_index_entry(entry: &str) -> Option<Entry> {
    let (cursor, id) = entry.split_once(' ')?;
    let (time, count) = cursor.split_once('-')?;
    Some((format!("{}-{}", time.parse::<u64>().ok()?, count.parse::<u64>().ok()?), id.into()))
}

impl Valkey {
    /// A finished match's cursor and result. The result is empty if it is damaged.
    pub(super) fn stored_result(&self, id: &str) -> Answer<'static, Option<(String, Vec<u8>)>> {
        self.call(&ENDINGS, "result", &[self.0.keys.of_match(id)], None::<u8>)
    }

    async fn entries(&self, is_newest_first: bool, cursor: &str, limit: usize) -> Result<Vec<Entry>, Error> {
        let (name, first, last) = if is_newest_first { ("XREVRANGE", "+", "-") } else { ("XRANGE", "-", "+") };
        let from = if cursor.is_empty() { first.into() } else { format!("({cursor}") };
        let arguments = (self.0.keys.results.key("results"), from, last, "COUNT", limit);
        let mut entries = Vec::new();
        for entry in self.command::<Vec<redis::Value>>(name, arguments).await? {
            if let Ok((cursor, fields)) = redis::from_owned_redis_value::<(String, Vec<String>)>(entry) {
                entries.push((cursor, fields.into_iter().nth(1).unwrap_or_default()));
            }
        }
        Ok(entries)
    }

    async fn entries_of(
        &self,
        subject: &str,
        is_newest_first: bool,
        cursor: &str,
        limit: usize,
    ) -> Result<Vec<Entry>, Error> {
        let (name, from, last) = match (is_newest_first, cursor.is_empty()) {
            (true, true) => ("ZREVRANGEBYLEX", "+".into(), "-"),
            (true, false) => ("ZREVRANGEBYLEX", format!("({}", padded(cursor)), "-"),
            (false, true) => ("ZRANGEBYLEX", "-".into(), "+"),
            // The tilde sorts after the space that follows the cursor in its own entry.
            (false, false) => ("ZRANGEBYLEX", format!("({}~", padded(cursor)), "+"),
        };
        let arguments = (self.0.keys.alone.key_of("subject", subject), from, last, "LIMIT", 0, limit);
        let entries: Vec<String> = self.command(name, arguments).await?;
        Ok(entries.iter().filter_map(|entry| read_index_entry(entry)).collect())
    }

    /// Cursors and results: all, or those of one subject.
    pub(super) async fn page_of_results(
        self,
        subject: Option<String>,
        is_newest_first: bool,
        mut cursor: String,
        limit: usize,
    ) -> Result<Vec<(String, String)>, Error> {
        check_cursor(&cursor)?;
        while subject.is_some() && self.index_earlier_results().await? {}
        let mut page = Vec::new();
        loop {
            let wanted = limit - page.len();
            let entries = match &subject {
                Some(subject) => self.entries_of(subject, is_newest_first, &cursor, wanted).await?,
                None => self.entries(is_newest_first, &cursor, wanted).await?,
            };
            let is_last = entries.len() < wanted;
            let results = try_join_all(entries.iter().map(|(_, id)| self.stored_result(id))).await?;
            for ((own_cursor, _), stored) in entries.into_iter().zip(results) {
                // It may have expired since its entry was read.
                if let Some((_, result)) = stored {
                    page.push((own_cursor.clone(), text(result)));
                }
                cursor = own_cursor;
            }
            if is_last || page.len() == limit {
                return Ok(page);
            }
        }
    }

    pub(super) async fn redact_match(&self, redaction: Redaction) -> Result<(), Error> {
        let Redaction { id, subject, old_result, result, meta } = redaction;
        // The hash is about to lose what publishing needs.
        self.publish(&id).await?;
        let keys = &self.0.keys;
        let own_keys = [keys.of_match(&id), keys.journal(&id)];
        let cursor: Option<String> = self.call(&ENDINGS, "redact", &own_keys, (old_result, result, meta)).await?;
        let Some(cursor) = cursor else { return Ok(()) };
        if let Some(subject) = subject {
            self.command::<()>("ZREM", (keys.alone.key_of("subject", subject), index_entry(&cursor, &id))).await?;
        }
        self.note_journal_gone(&id).await
    }

    async fn note_journal_gone(&self, id: &str) -> Result<(), Error> {
        // It is about to lose its cursor in `publishing`.
        self.publish(id).await?;
        self.command::<()>("HDEL", (self.0.keys.results.key("publishing"), id)).await?;
        self.command("ZREM", (self.0.keys.results.key("journals"), id)).await
    }

    pub(super) async fn expire_some(&self, journals_before: u64, results_before: u64) -> Result<bool, Error> {
        let older = |index: &str, time: u64| {
            let arguments = (self.0.keys.results.key(index), "-inf", format!("({time}"), "LIMIT", 0, EXPIRY_BATCH);
            self.command::<Vec<String>>("ZRANGEBYSCORE", arguments)
        };
        let (journals, results) = (older("journals", journals_before).await?, older("finished", results_before).await?);
        try_join_all(journals.iter().map(|id| self.delete_journal(id))).await?;
        try_join_all(results.iter().map(|id| self.delete_match(id))).await?;
        Ok(journals.len().max(results.len()) == EXPIRY_BATCH)
    }

    async fn delete_journal(&self, id: &str) -> Result<(), Error> {
        self.command::<()>("UNLINK", self.0.keys.journal(id)).await?;
        self.note_journal_gone(id).await
    }

    /// Its entry in `finished` goes last, so that a deletion that is cut short is begun again.
    async fn delete_match(&self, id: &str) -> Result<(), Error> {
        let group = &self.0.keys.results;
        self.delete_journal(id).await?;
        if let Some((cursor, result)) = self.stored_result(id).await? {
            let remove = |index| self.command::<()>("ZREM", (index, index_entry(&cursor, id)));
            try_join_all(self.indexes_of(result).await?.into_iter().map(remove)).await?;
            self.command::<()>("XDEL", (group.key("results"), &cursor)).await?;
            self.command::<()>("UNLINK", self.0.keys.of_match(id)).await?;
        }
        self.settle_delivery(Delivery { id: id.into(), ..Delivery::default() }, NextTry::Done).await?;
        try_join_all(Chore::ALL.map(|chore| self.finish_chore(chore, id))).await?;
        self.command("ZREM", (group.key("finished"), id)).await
    }

    /// Does a batch, and then stores its cursor, so that any node can go on after a kill. Nodes of the last release may
    /// be running beside it, so a migration only adds; one that cannot must raise `needs`.
    pub(super) async fn migrate_some(&self) -> Result<bool, Error> {
        let layout = [self.0.keys.nodes.key("layout")];
        let (version, cursor): (Option<u16>, Option<String>) =
            self.command("HMGET", (&layout[0], "version", "cursor")).await?;
        let version = version.unwrap_or(1);
        if version >= FORMAT_VERSION {
            return self.index_earlier_results().await;
        }
        // Version 2 gives each result a digest. Version 3 only has keys that version 2 lacks.
        let mut next = String::new();
        if version == 1 {
            for (cursor, id) in self.entries(false, &cursor.unwrap_or_default(), MIGRATION_BATCH).await? {
                self.call_on::<()>(Lane::Bulk, &ENDINGS, "add_digest", &[self.0.keys.of_match(&id)], None::<u8>)
                    .await?;
                next = cursor;
            }
        }
        self.call::<()>(&NODES, "note_migration", &layout, (version, next)).await?;
        Ok(true)
    }
}
