mod boards;
mod directory;

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant, SystemTime},
};

use crate::{
    Answer, BoardPage, BoardPlace, Chore, Claimed, Delivery, DeliveryList, DeliveryTurn, Error, Found, Head, Listing,
    NextTry, NoteKind, Notes, Rating, Redaction, Size, Store, Write,
    notes::{LOGGED_CHANGES, subjects_in},
    numeric_cursor, numeric_cursor_or_end,
};

/// The most results that are kept. The oldest goes first.
const MAX_RESULTS: usize = 10_000;

/// A store and a directory that are gone with their process.
pub struct Memory {
    keeps_journals: bool,
    node: String,
    state: Arc<Mutex<State>>,
}

struct State {
    clock: Box<dyn Fn() -> Duration + Send>,
    matches: BTreeMap<String, Match>,
    /// Cursor, time and id.
    finished: VecDeque<(i64, u64, String)>,
    last_cursor: i64,
    nodes: BTreeMap<String, directory::Node>,
    extras: Extras,
}

#[derive(Default)]
struct Extras {
    /// Subject, cursor and id.
    by_subject: BTreeSet<(String, i64, String)>,
    last_matches: BTreeMap<String, String>,
    notes: BTreeMap<NoteKind, (u64, BTreeMap<String, String>)>,
    /// The keys that the last versions changed, oldest first.
    note_changes: BTreeMap<NoteKind, std::collections::VecDeque<String>>,
    /// The cursor of the last result that has joined the deliveries.
    queued: Option<i64>,
    /// By id, each with the time at which it is due, unless it is set aside.
    deliveries: BTreeMap<String, (Delivery, Option<Duration>)>,
    /// The node that delivers, and until when.
    deliverer: (String, Duration),
    /// The cursor of the last result that each chore has come to.
    chore_cursors: BTreeMap<Chore, i64>,
    /// The chores that have been begun, each with the time at which it is given out again.
    chores: BTreeMap<(Chore, String), Duration>,
    boards: BTreeMap<String, boards::Board>,
    /// By topic and node, each with the time at which it was posted.
    posts: BTreeMap<&'static str, BTreeMap<String, (Duration, String)>>,
}

#[derive(Default)]
struct Match {
    head: Head,
    owner: Option<String>,
    is_orphan: bool,
    listing: Option<Listing>,
    /// Who has been sent to a seat, oldest first, and until when it counts.
    holds: Vec<(String, Duration)>,
    meta: Vec<u8>,
    checkpoint: (u32, Vec<u8>),
    segments: Vec<Vec<u8>>,
    result: String,
    is_set_aside: bool,
    /// Those whose last match this has been.
    subjects: BTreeSet<String>,
}

impl Memory {
    /// A store of results alone, for a server that keeps no journals.
    pub fn results_only() -> Self {
        let store = Self { keeps_journals: false, ..Self::with_journals() };
        // A cursor from before a restart must not pass over the new results.
        store.lock().last_cursor = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_micros() as i64);
        store
    }

    /// A store that keeps everything, for tests.
    pub fn with_journals() -> Self {
        let began = Instant::now();
        Self::with_clock(move || began.elapsed())
    }

    /// A store that keeps everything, and whose leases and holds run on this clock.
    pub fn with_clock(clock: impl Fn() -> Duration + Send + 'static) -> Self {
        let (matches, finished, nodes, extras) = Default::default();
        let state = State { clock: Box::new(clock), matches, finished, last_cursor: 0, nodes, extras };
        Self { keeps_journals: true, node: String::new(), state: Arc::new(state.into()) }
    }

    /// The same store, as another node of a cluster uses it.
    pub fn node(&self, name: &str) -> Self {
        Self { keeps_journals: self.keeps_journals, node: name.into(), state: self.state.clone() }
    }

    fn lock(&self) -> std::sync::MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn answer<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut State, Duration) -> Result<T, Error>,
    ) -> Answer<'static, T> {
        let mut state = self.lock();
        let now = (state.clock)();
        Box::pin(std::future::ready(job(&mut state, now)))
    }

    fn owns(&self, stored: &Match) -> bool {
        stored.is_live() && stored.owner.as_ref() == Some(&self.node)
    }
}

impl Match {
    fn is_live(&self) -> bool {
        !self.head.is_finished && !self.is_set_aside
    }

    fn list(&mut self, listing: Listing, now: Duration) {
        let taken = self.listing.as_ref().map_or(0, |before| before.open_seats.saturating_sub(listing.open_seats));
        self.holds
            .iter_mut()
            .filter(|(_, until)| *until > now)
            .take(taken as usize)
            .for_each(|(_, until)| *until = now);
        self.listing = Some(listing);
    }
}

impl State {
    fn drop_oldest(&mut self) {
        let Some((cursor, _, id)) = self.finished.pop_front() else { return };
        let (stored, extras) = (self.matches.remove(&id).unwrap_or_default(), &mut self.extras);
        extras.deliveries.remove(&id);
        for subject in subjects_in(stored.result.as_bytes()) {
            extras.by_subject.remove(&(subject, cursor, id.clone()));
        }
        for subject in stored.subjects {
            if extras.last_matches.get(&subject) == Some(&id) {
                extras.last_matches.remove(&subject);
            }
        }
    }

    fn deliveries(&self, list: DeliveryList) -> impl Iterator<Item = &Delivery> {
        let all = self.extras.deliveries.values();
        all.filter(move |(_, due)| due.is_some() == (list == DeliveryList::Waiting)).map(|(delivery, _)| delivery)
    }

    fn give(&mut self, id: &str, node: &str) {
        let Some(stored) = self.matches.get_mut(id) else { return };
        stored.is_orphan = false;
        // It may still be running the match, and be too idle to find out by a write.
        let before = stored.owner.replace(node.into()).filter(|before| before != node);
        before.and_then(|before| self.nodes.get_mut(&before)).into_iter().for_each(|node| node.must_recheck = true);
    }
}

impl Store for Memory {
    fn write(&self, write: Write) -> Answer<'static, ()> {
        self.answer(|state, now| {
            let before = state.matches.get(&write.id);
            let is_anothers = |stored: &Match| stored.owner.as_ref() != Some(&self.node);
            if !write.is_new && before.is_some_and(|stored| is_anothers(stored) && stored.head.epoch >= write.epoch) {
                return Err(Error::Fenced);
            }
            if !write.is_needed(before.map(|stored| stored.head))? {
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
            if let Some(listing) = write.listing {
                stored.list(listing, now);
            }
            let takes_it = write.is_new || is_finished || write.checkpoint.is_some();
            if let Some(checkpoint) = write.checkpoint {
                stored.checkpoint = (segments, checkpoint);
            }
            if let Some((result, time)) = write.result {
                if let Some((board, updates)) = write.ratings {
                    let board = state.extras.boards.entry(board).or_default();
                    for update in &updates {
                        board.apply(update);
                    }
                }
                state.last_cursor += 1;
                let entries = subjects_in(result.as_bytes()).into_iter();
                state.extras.by_subject.extend(entries.map(|it| (it, state.last_cursor, write.id.clone())));
                (stored.result, stored.listing) = (result, None);
                state.finished.push_back((state.last_cursor, time, write.id.clone()));
                if state.finished.len() > MAX_RESULTS {
                    state.drop_oldest();
                }
            }
            if takes_it {
                state.give(&write.id, &self.node);
            }
            Ok(())
        })
    }

    fn owned(&self) -> Answer<'_, Vec<String>> {
        self.answer(|state, _| {
            let owned = state.matches.iter().filter(|(_, stored)| self.owns(stored) && !stored.is_orphan);
            Ok(owned.map(|(id, _)| id.clone()).collect())
        })
    }

    fn claim(&self, id: &str) -> Answer<'_, Option<Claimed>> {
        self.answer(|state, _| {
            Ok(state.matches.get_mut(id).filter(|stored| self.owns(stored)).map(|stored| {
                (stored.head.epoch, stored.head.serial) = (stored.head.epoch + 1, 0);
                let (tail_from, checkpoint) = stored.checkpoint.clone();
                let tail = stored.segments.iter().skip(tail_from as usize).cloned().collect();
                let Head { epoch, segments, .. } = stored.head;
                Claimed { epoch, meta: stored.meta.clone(), checkpoint, tail, tail_from, segments }
            }))
        })
    }

    fn release(&self, id: &str, epoch: u64) -> Answer<'_, ()> {
        self.answer(|state, _| {
            // A lone node has nobody to pass a match to.
            let is_released =
                |stored: &&mut Match| !self.node.is_empty() && self.owns(stored) && stored.head.epoch == epoch;
            if let Some(stored) = state.matches.get_mut(id).filter(is_released) {
                (stored.owner, stored.is_orphan) = (None, true);
            }
            Ok(())
        })
    }

    fn set_aside(&self, id: &str, _reason: &str) -> Answer<'_, ()> {
        self.answer(|state, _| {
            if let Some(stored) = state.matches.get_mut(id).filter(|stored| self.owns(stored)) {
                (stored.is_set_aside, stored.is_orphan, stored.listing) = (true, false, None);
            }
            Ok(())
        })
    }

    fn find(&self, id: &str) -> Answer<'_, Option<Found>> {
        self.answer(|state, now| {
            Ok(state.matches.get(id).map(|stored| match stored {
                _ if stored.head.is_finished => {
                    Found::Finished { meta: stored.meta.clone(), result: stored.result.clone() }
                }
                _ if stored.is_set_aside => Found::SetAside,
                _ if self.owns(stored) => Found::Here,
                _ => state.url_if_alive(stored.owner.as_ref(), now).map_or(Found::Moving, Found::Elsewhere),
            }))
        })
    }

    fn segments_from(&self, id: &str, first: u32) -> Answer<'_, Vec<Vec<u8>>> {
        self.answer(|state, _| {
            let segments = state.matches.get(id).into_iter().flat_map(|stored| &stored.segments);
            Ok(segments.skip(first as usize).take(crate::PAGE_SEGMENTS).cloned().collect())
        })
    }

    fn journal_size(&self, id: &str) -> Answer<'_, u64> {
        self.answer(|state, _| {
            let segments = state.matches.get(id).into_iter().flat_map(|stored| &stored.segments);
            Ok(segments.map(|segment| segment.len() as u64).sum())
        })
    }

    fn pack_journal(&self, id: &str, packed: Vec<u8>) -> Answer<'_, ()> {
        self.answer(|state, _| {
            if let Some(stored) = state.matches.get_mut(id)
                && stored.head.is_finished
                && !stored.segments.is_empty()
            {
                stored.segments = vec![packed];
            }
            Ok(())
        })
    }

    /// Its clock need not be the one that results are dated by, so it takes no account of their age.
    fn take_chores(&self, chore: Chore, _age: Duration, limit: usize) -> Answer<'_, Vec<String>> {
        self.answer(|state, now| {
            let cursor = state.extras.chore_cursors.entry(chore).or_default();
            for (own_cursor, _, id) in &state.finished {
                if own_cursor > cursor {
                    state.extras.chores.insert((chore, id.clone()), now);
                    *cursor = *own_cursor;
                }
            }
            let mut taken = Vec::new();
            for ((kind, id), due) in &mut state.extras.chores {
                if *kind == chore && *due <= now && taken.len() < limit {
                    *due = now + crate::chores::HOLD;
                    taken.push(id.clone());
                }
            }
            Ok(taken)
        })
    }

    fn finish_chore(&self, chore: Chore, id: &str) -> Answer<'_, ()> {
        self.answer(|state, _| {
            state.extras.chores.remove(&(chore, id.into()));
            Ok(())
        })
    }

    fn results(&self, after: &str, limit: usize) -> Answer<'_, Vec<(String, String)>> {
        self.answer(|state, _| {
            let after = numeric_cursor(after)?;
            let later = state.finished.iter().filter(|(cursor, ..)| *cursor > after).take(limit);
            Ok(later.map(|(cursor, _, id)| (cursor.to_string(), state.matches[id].result.clone())).collect())
        })
    }

    fn results_of(&self, subject: &str, after: &str, limit: usize) -> Answer<'_, Vec<(String, String)>> {
        self.answer(|state, _| {
            let from = (subject.to_owned(), numeric_cursor(after)?.saturating_add(1), String::new());
            let own = state.extras.by_subject.range(from..).take_while(|(it, ..)| it == subject).take(limit);
            Ok(own.map(|(_, cursor, id)| (cursor.to_string(), state.matches[id].result.clone())).collect())
        })
    }

    fn latest_results(&self, subject: Option<&str>, before: &str, limit: usize) -> Answer<'_, Vec<(String, String)>> {
        self.answer(|state, _| {
            let before = numeric_cursor_or_end(before)?;
            let entries: Vec<(i64, &String)> = match subject {
                Some(subject) => {
                    let range =
                        (subject.to_owned(), 0, String::new())..(subject.to_owned(), before.max(0), String::new());
                    state
                        .extras
                        .by_subject
                        .range(range)
                        .rev()
                        .take(limit)
                        .map(|(_, cursor, id)| (*cursor, id))
                        .collect()
                }
                None => {
                    let earlier = state.finished.iter().rev().filter(|(cursor, ..)| *cursor < before);
                    earlier.take(limit).map(|(cursor, _, id)| (*cursor, id)).collect()
                }
            };
            Ok(entries.into_iter().map(|(cursor, id)| (cursor.to_string(), state.matches[id].result.clone())).collect())
        })
    }

    fn redact(&self, redaction: Redaction) -> Answer<'_, ()> {
        self.answer(|state, _| {
            if let Some(stored) = state.matches.get_mut(&redaction.id)
                && stored.result == redaction.old_result
            {
                stored.result = redaction.result;
                stored.meta = redaction.meta;
                stored.segments = Vec::new();
                state
                    .extras
                    .by_subject
                    .retain(|(subject, _, id)| Some(subject) != redaction.subject.as_ref() || *id != redaction.id);
            }
            Ok(())
        })
    }

    fn ratings(&self, board: &str, subjects: Vec<String>) -> Answer<'_, Vec<Rating>> {
        self.answer(|state, _| match state.extras.boards.get(board) {
            Some(board) => Ok(subjects.into_iter().map(|subject| board.get(subject)).collect()),
            None => Ok(subjects.into_iter().map(Rating::new).collect()),
        })
    }

    fn board(&self, board: &str, place: BoardPlace, limit: usize) -> Answer<'_, BoardPage> {
        self.answer(|state, _| Ok(state.extras.boards.get(board).map(|it| it.page(&place, limit)).unwrap_or_default()))
    }

    fn erase_ratings(&self, subject: &str) -> Answer<'_, ()> {
        self.answer(|state, _| {
            for board in state.extras.boards.values_mut() {
                board.remove(subject);
            }
            state.extras.last_matches.remove(subject);
            Ok(())
        })
    }

    fn size(&self) -> Answer<'_, Size> {
        self.answer(|_, _| Ok(Size::default()))
    }

    fn take_delivery_turn(&self, turn: DeliveryTurn) -> Answer<'_, Option<Vec<Delivery>>> {
        self.answer(|State { extras, last_cursor, finished, .. }, now| {
            let queued = extras.queued.get_or_insert(if turn.skips_history { *last_cursor } else { 0 });
            if extras.deliverer.0 != self.node && extras.deliverer.1 > now {
                return Ok(None);
            }
            extras.deliverer = (self.node.clone(), now + turn.lease);
            for (.., id) in finished.iter().rev().take_while(|(cursor, ..)| cursor > queued) {
                let delivery = Delivery { id: id.clone(), ..Delivery::default() };
                extras.deliveries.insert(id.clone(), (delivery, Some(now)));
            }
            *queued = *last_cursor;
            let mut due: Vec<_> = extras.deliveries.values().filter(|(_, at)| at.is_some_and(|at| at <= now)).collect();
            due.sort_by_key(|(_, at)| *at);
            Ok(Some(due.into_iter().take(turn.limit).map(|(delivery, _)| delivery.clone()).collect()))
        })
    }

    fn settle_delivery(&self, delivery: Delivery, next: NextTry) -> Answer<'_, ()> {
        self.answer(|State { extras, .. }, now| {
            match next {
                NextTry::Done => extras.deliveries.remove(&delivery.id),
                NextTry::After(wait) => extras.deliveries.insert(delivery.id.clone(), (delivery, Some(now + wait))),
                NextTry::SetAside => extras.deliveries.insert(delivery.id.clone(), (delivery, None)),
            };
            Ok(())
        })
    }

    fn deliveries(&self, list: DeliveryList, after: &str, limit: usize) -> Answer<'_, Vec<Delivery>> {
        self.answer(|state, _| Ok(state.deliveries(list).filter(|it| *it.id > *after).take(limit).cloned().collect()))
    }

    fn count_deliveries(&self, list: DeliveryList) -> Answer<'_, u64> {
        self.answer(|state, _| Ok(state.deliveries(list).count() as u64))
    }

    fn seat_of(&self, holder: &str) -> Answer<'_, Option<String>> {
        self.answer(|state, _| Ok(state.extras.last_matches.get(holder).cloned()))
    }

    fn move_seat(&self, holder: &str, from: Option<&str>, to: Option<&str>, _: Duration) -> Answer<'_, bool> {
        self.answer(|state, _| {
            if state.extras.last_matches.get(holder).map(String::as_str) != from {
                return Ok(false);
            }
            state.extras.last_matches.remove(holder);
            if let Some(id) = to
                && let Some(stored) = state.matches.get_mut(id)
            {
                stored.subjects.insert(holder.into());
                state.extras.last_matches.insert(holder.into(), id.into());
            }
            Ok(true)
        })
    }

    fn notes(&self, kind: NoteKind, known: u64) -> Answer<'_, Option<Notes>> {
        self.answer(|state, _| {
            let (version, entries) = state.extras.notes.entry(kind).or_default();
            if *version == known {
                return Ok(None);
            }
            let log = state.extras.note_changes.entry(kind).or_default();
            let missed = version.wrapping_sub(known);
            if known == 0 || missed > log.len() as u64 {
                return Ok(Some(Notes::whole(*version, entries.clone().into_iter().collect())));
            }
            let changed = log.iter().rev().take(missed as usize).map(|key| (key.clone(), entries.get(key).cloned()));
            Ok(Some(Notes::changes(*version, changed)))
        })
    }

    fn set_note(&self, kind: NoteKind, key: &str, text: Option<&str>) -> Answer<'_, ()> {
        self.answer(|state, _| {
            let (version, entries) = state.extras.notes.entry(kind).or_default();
            *version += 1;
            let log = state.extras.note_changes.entry(kind).or_default();
            log.push_back(key.into());
            if log.len() as u64 > LOGGED_CHANGES {
                log.pop_front();
            }
            entries.remove(key);
            entries.extend(text.map(|text| (key.into(), text.into())));
            Ok(())
        })
    }

    fn expire(&self, journals_before: u64, results_before: u64) -> Answer<'_, bool> {
        self.answer(|state, _| {
            while state.finished.front().is_some_and(|(_, time, _)| *time < results_before) {
                state.drop_oldest();
            }
            for (.., id) in state.finished.iter().take_while(|(_, time, _)| *time < journals_before) {
                state.matches.entry(id.clone()).and_modify(|stored| stored.segments = Vec::new());
            }
            Ok(false)
        })
    }

    fn migrate(&self) -> Answer<'_, bool> {
        self.answer(|_, _| Ok(false))
    }

    fn prepare_to_stop(&self) {}

    fn keeps_journals(&self) -> bool {
        self.keeps_journals
    }
}
