use std::{
    collections::{BTreeMap, VecDeque},
    sync::{Mutex, PoisonError},
    time::SystemTime,
};

use crate::{Answer, Claimed, Error, Found, Head, Store, Write, numeric_cursor};

/// The most results that are kept. The oldest goes first.
const MAX_RESULTS: usize = 10_000;

/// A store that is gone with its process.
pub struct Memory {
    keeps_journals: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    matches: BTreeMap<String, Match>,
    /// Cursor, time and id.
    finished: VecDeque<(i64, u64, String)>,
    last_cursor: i64,
}

#[derive(Default)]
struct Match {
    head: Head,
    meta: Vec<u8>,
    checkpoint: (u32, Vec<u8>),
    segments: Vec<Vec<u8>>,
    result: String,
    is_set_aside: bool,
}

impl Memory {
    /// A store of results alone, for a server that keeps no journals.
    pub fn results_only() -> Self {
        // A cursor from before a restart must not pass over the new results.
        let last_cursor = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_micros() as i64);
        Self { keeps_journals: false, state: State { last_cursor, ..State::default() }.into() }
    }

    /// A store that keeps everything, for tests.
    pub fn with_journals() -> Self {
        Self { keeps_journals: true, state: Mutex::default() }
    }

    fn answer<T: Send + 'static>(&self, job: impl FnOnce(&mut State) -> Result<T, Error>) -> Answer<'static, T> {
        Box::pin(std::future::ready(job(&mut self.state.lock().unwrap_or_else(PoisonError::into_inner))))
    }
}

impl Match {
    fn is_live(&self) -> bool {
        !self.head.is_finished && !self.is_set_aside
    }
}

impl State {
    fn drop_oldest(&mut self) {
        self.finished.pop_front().and_then(|(.., id)| self.matches.remove(&id));
    }
}

impl Store for Memory {
    fn write(&self, write: Write) -> Answer<'static, ()> {
        self.answer(|state| {
            if !write.is_needed(state.matches.get(&write.id).map(|stored| stored.head))? {
                return Ok(());
            }
            let stored = state.matches.entry(write.id.clone()).or_default();
            let (segments, is_finished) = (write.number + 1, write.result.is_some());
            stored.head = Head { epoch: write.epoch, serial: write.serial, segments, is_finished };
            stored.segments.truncate(write.number as usize);
            stored.segments.extend(self.keeps_journals.then_some(write.segment));
            if let Some(meta) = write.meta {
                stored.meta = meta;
            }
            if let Some(checkpoint) = write.checkpoint {
                stored.checkpoint = (segments, checkpoint);
            }
            if let Some((result, time)) = write.result {
                stored.result = result;
                state.last_cursor += 1;
                state.finished.push_back((state.last_cursor, time, write.id));
                if state.finished.len() > MAX_RESULTS {
                    state.drop_oldest();
                }
            }
            Ok(())
        })
    }

    fn owned(&self) -> Answer<'_, Vec<String>> {
        self.answer(|state| {
            Ok(state.matches.iter().filter(|(_, stored)| stored.is_live()).map(|(id, _)| id.clone()).collect())
        })
    }

    fn claim(&self, id: &str) -> Answer<'_, Option<Claimed>> {
        self.answer(|state| {
            Ok(state.matches.get_mut(id).filter(|stored| stored.is_live()).map(|stored| {
                (stored.head.epoch, stored.head.serial) = (stored.head.epoch + 1, 0);
                let (tail_from, checkpoint) = stored.checkpoint.clone();
                let tail = stored.segments.iter().skip(tail_from as usize).cloned().collect();
                let Head { epoch, segments, .. } = stored.head;
                Claimed { epoch, meta: stored.meta.clone(), checkpoint, tail, tail_from, segments }
            }))
        })
    }

    fn set_aside(&self, id: &str, _reason: &str) -> Answer<'_, ()> {
        self.answer(|state| {
            state.matches.entry(id.into()).and_modify(|stored| stored.is_set_aside = true);
            Ok(())
        })
    }

    fn find(&self, id: &str) -> Answer<'_, Option<Found>> {
        self.answer(|state| {
            Ok(state.matches.get(id).map(|stored| match stored {
                _ if stored.head.is_finished => {
                    Found::Finished { meta: stored.meta.clone(), result: stored.result.clone() }
                }
                _ if stored.is_set_aside => Found::SetAside,
                _ => Found::Here,
            }))
        })
    }

    fn segments(&self, id: &str) -> Answer<'_, Vec<Vec<u8>>> {
        self.answer(|state| Ok(state.matches.get(id).map(|stored| stored.segments.clone()).unwrap_or_default()))
    }

    fn results(&self, after: &str, limit: usize) -> Answer<'_, Vec<(String, String)>> {
        self.answer(|state| {
            let after = numeric_cursor(after)?;
            let later = state.finished.iter().filter(|(cursor, ..)| *cursor > after).take(limit);
            Ok(later.map(|(cursor, _, id)| (cursor.to_string(), state.matches[id].result.clone())).collect())
        })
    }

    fn expire(&self, journals_before: u64, results_before: u64) -> Answer<'_, bool> {
        self.answer(|state| {
            while state.finished.front().is_some_and(|(_, time, _)| *time < results_before) {
                state.drop_oldest();
            }
            for (.., id) in state.finished.iter().take_while(|(_, time, _)| *time < journals_before) {
                state.matches.entry(id.clone()).and_modify(|stored| stored.segments = Vec::new());
            }
            Ok(false)
        })
    }

    fn keeps_journals(&self) -> bool {
        self.keeps_journals
    }
}
