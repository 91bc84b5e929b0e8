//! Reading a finished match's journal, which may be packed or deleted at any moment.

use paintwar_match::{Code, Refusal, stored::join_segments};
use paintwar_store::{Store, all_segments};

use crate::{driver::refusal_for, off_the_runtime};

/// All the records that the store has of a finished match. There are none if it has no journal.
pub async fn read_records(store: &dyn Store, id: &str) -> Result<Vec<u8>, Refusal> {
    loop {
        let segments = all_segments(store, id).await.map_err(refusal_for)?;
        let Some(last) = segments.len().checked_sub(1) else { return Ok(Vec::new()) };
        // If it was packed or deleted between two pages, then these are only its beginning.
        if store.segments_from(id, last as u32).await.map_err(refusal_for)?.first() != segments.last() {
            continue;
        }
        let records = off_the_runtime(move || join_segments(&segments)).await.ok_or_else(unreadable)?;
        return records.map_err(|error| Refusal::unplayable(&error));
    }
}

/// The same, for a chore. A journal that is damaged gives `None`, and is to be left as it is: no later try would mend it.
pub async fn read_sound_records(store: &dyn Store, id: &str) -> Result<Option<Vec<u8>>, Refusal> {
    match read_records(store, id).await {
        Err(Refusal { code: Code::Damaged, .. }) => Ok(None),
        outcome => outcome.map(Some),
    }
}

pub fn unreadable() -> Refusal {
    Refusal::unplayable(&"reading it failed")
}
