//! The matches on this node, and the index of the seats that quick join may fill.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use paintwar_protocol::http::MatchSummary;
use tokio::{
    sync::{Notify, mpsc},
    time::Instant,
};

use crate::{
    Config, lock,
    metrics::Metrics,
    refusal::{Code, Refusal},
    room::{
        Handle, INBOX_INPUTS, INBOX_REQUESTS, Input, Request,
        meta::{Origin, Setup},
    },
};

/// Anyone can start a playback, so together they get only this fraction of the limits, though one always fits.
const PLAYBACK_SHARE: usize = 8;

pub struct Registry {
    state: Mutex<State>,
    /// Told whenever a match goes.
    pub shrank: Notify,
    max_matches: usize,
    max_tiles: u64,
    metrics: Arc<Metrics>,
    pub began: Instant,
}

#[derive(Default)]
struct State {
    entries: BTreeMap<String, Entry>,
    /// By preset, the matches with a seat that is neither taken nor reserved.
    open: BTreeMap<String, BTreeSet<String>>,
    tiles: u64,
    /// How many of the entries are playbacks, and their tiles.
    playbacks: (usize, u64),
    is_closed: bool,
}

struct Entry {
    handle: Handle,
    /// A playback has none, and nor has a match that is still being made.
    summary: Option<MatchSummary>,
    open_seats: u32,
    /// Seats promised to joins that the match has yet to hear of.
    reserved: u32,
    /// When its task last ran, in milliseconds since the registry began.
    progress: Arc<AtomicU64>,
}

/// A match's place in the registry, which it keeps for as long as its task lives.
pub struct Registration {
    registry: Arc<Registry>,
    name: String,
    progress: Arc<AtomicU64>,
    pub inbox: mpsc::Receiver<Request>,
    pub inputs: mpsc::Receiver<Input>,
}

/// A seat that is kept out of other quick joins until this is dropped.
pub struct Reservation {
    registry: Arc<Registry>,
    name: String,
    /// The match's open seats, once it has heard of the join.
    seats_left: Option<u32>,
}

/// Whether a new entry has to fit within the limits. A match that is running already is never turned away.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arrival {
    New,
    Playback,
    Recovered,
}

impl State {
    fn update(&mut self, name: &str, change: impl FnOnce(&mut Entry)) {
        let Some(entry) = self.entries.get_mut(name) else { return };
        change(entry);
        let Some(preset) = &entry.handle.setup.preset else { return };
        if entry.open_seats > entry.reserved {
            self.open.entry(preset.clone()).or_default().insert(name.into());
        } else if let Some(open) = self.open.get_mut(preset) {
            open.remove(name);
        }
    }
}

impl Registry {
    pub fn new(config: &Config, metrics: Arc<Metrics>) -> Arc<Self> {
        let (max_matches, max_tiles) = (config.max_matches as usize, config.max_tiles);
        Arc::new(Self {
            state: Mutex::default(),
            shrank: Notify::new(),
            max_matches,
            max_tiles,
            metrics,
            began: Instant::now(),
        })
    }

    fn check_room(&self, state: &State, tiles: u64, arrival: Arrival) -> Result<(), Refusal> {
        if state.is_closed {
            Err(Refusal::stopping())
        } else if arrival == Arrival::Recovered {
            Ok(())
        } else if arrival == Arrival::Playback
            && (state.playbacks.0 > self.max_matches / PLAYBACK_SHARE
                || state.playbacks.1 > self.max_tiles / PLAYBACK_SHARE as u64)
        {
            Err(Code::TooManyMatches.because("too many replays are being watched"))
        } else if state.entries.len() >= self.max_matches {
            Err(Code::TooManyMatches.because(format!("the server is at its limit of {} matches", self.max_matches)))
        } else if state.tiles + tiles > self.max_tiles {
            Err(Code::TooManyTiles.because(format!("the server would pass its limit of {} tiles", self.max_tiles)))
        } else {
            Ok(())
        }
    }

    pub fn has_room(&self, tiles: u64) -> Result<(), Refusal> {
        self.check_room(&lock(&self.state), tiles, Arrival::New)
    }

    /// How many more matches it would take.
    pub fn room(&self) -> usize {
        let state = lock(&self.state);
        if state.is_closed || state.tiles >= self.max_tiles {
            0
        } else {
            self.max_matches.saturating_sub(state.entries.len())
        }
    }

    pub fn free_tiles(&self) -> u64 {
        self.max_tiles.saturating_sub(lock(&self.state).tiles)
    }

    /// Adds a match under its id, or a playback under a name of its own. A new public lobby is open from this moment,
    /// with one seat reserved for its maker.
    pub fn add(
        self: &Arc<Self>,
        name: &str,
        setup: Arc<Setup>,
        arrival: Arrival,
    ) -> Result<(Handle, Registration, Option<Reservation>), Refusal> {
        let mut state = lock(&self.state);
        self.check_room(&state, setup.tiles(), arrival)?;
        if state.entries.contains_key(name) {
            return Err(Refusal::moving());
        }
        let is_lobby = arrival == Arrival::New && setup.origin == Origin::QuickJoin;
        let ((sender, inbox), (input_sender, inputs)) = (mpsc::channel(INBOX_REQUESTS), mpsc::channel(INBOX_INPUTS));
        let (handle, progress) = (
            Handle { setup, inbox: sender, inputs: input_sender },
            Arc::new(AtomicU64::new(self.millis(Instant::now()))),
        );
        let entry =
            Entry { handle: handle.clone(), summary: None, open_seats: 0, reserved: 0, progress: progress.clone() };
        state.tiles += handle.setup.tiles();
        if arrival == Arrival::Playback {
            state.playbacks = (state.playbacks.0 + 1, state.playbacks.1 + handle.setup.tiles());
        }
        state.entries.insert(name.into(), entry);
        if is_lobby {
            state.update(name, |entry| (entry.open_seats, entry.reserved) = (handle.setup.seats, 1));
        }
        self.count(&state);
        let reservation = is_lobby.then(|| Reservation { registry: self.clone(), name: name.into(), seats_left: None });
        Ok((handle, Registration { registry: self.clone(), name: name.into(), progress, inbox, inputs }, reservation))
    }

    fn count(&self, state: &State) {
        self.metrics.matches.set(state.entries.len() as i64);
        self.metrics.tiles.set(state.tiles as i64);
    }

    fn millis(&self, time: Instant) -> u64 {
        (time - self.began).as_millis() as u64
    }

    pub fn get(&self, id: &str) -> Option<Handle> {
        lock(&self.state).entries.get(id).map(|entry| entry.handle.clone())
    }

    pub fn reserve(self: &Arc<Self>, preset: &str, passed_over: &[String]) -> Option<(Handle, Reservation)> {
        let mut state = lock(&self.state);
        let name =
            state.open.get(preset).filter(|_| !state.is_closed)?.iter().find(|id| !passed_over.contains(id))?.clone();
        state.update(&name, |entry| entry.reserved += 1);
        Some((state.entries[&name].handle.clone(), Reservation { registry: self.clone(), name, seats_left: None }))
    }

    pub fn list(&self, public_only: bool, after: &str, limit: usize) -> Vec<MatchSummary> {
        let state = lock(&self.state);
        let later = state.entries.range::<str, _>((std::ops::Bound::Excluded(after), std::ops::Bound::Unbounded));
        let live = later.filter_map(|(_, entry)| entry.summary.as_ref());
        live.filter(|summary| !public_only || summary.is_public()).take(limit).cloned().collect()
    }

    /// Every task, each with whether it is a match that people may be in the middle of.
    pub fn handles(&self) -> Vec<(Handle, bool)> {
        let is_play = |name: &str, setup: &Setup| name == setup.id && setup.origin != Origin::Demo;
        lock(&self.state)
            .entries
            .iter()
            .map(|(name, entry)| (entry.handle.clone(), is_play(name, &entry.handle.setup)))
            .collect()
    }

    /// How many tasks have not run for this long.
    pub fn stalled(&self, patience: Duration) -> usize {
        let limit = self.millis(Instant::now()).saturating_sub(patience.as_millis() as u64);
        lock(&self.state).entries.values().filter(|entry| entry.progress.load(Ordering::Relaxed) < limit).count()
    }

    /// Takes no more matches.
    pub fn close(&self) {
        lock(&self.state).is_closed = true;
    }

    pub fn is_closed(&self) -> bool {
        lock(&self.state).is_closed
    }
}

impl Registration {
    pub fn publish(&self, summary: MatchSummary, open_seats: u32) {
        let change = |entry: &mut Entry| (entry.summary, entry.open_seats) = (Some(summary), open_seats);
        lock(&self.registry.state).update(&self.name, change);
    }

    pub fn note_progress(&self, now: Instant) {
        self.progress.store(self.registry.millis(now), Ordering::Relaxed);
    }

    /// Leaves the registry, and refuses whatever is still in the inbox.
    pub fn refuse_the_rest(mut self, refusal: &Refusal) {
        self.inbox.close();
        let rest: Vec<_> = std::iter::from_fn(|| self.inbox.try_recv().ok()).collect();
        drop(self);
        rest.into_iter().for_each(|request| request.refuse(refusal));
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let mut state = lock(&self.registry.state);
        state.update(&self.name, |entry| entry.open_seats = 0);
        let Some(Entry { handle: Handle { setup, .. }, .. }) = state.entries.remove(&self.name) else { return };
        state.tiles -= setup.tiles();
        if self.name != setup.id {
            state.playbacks = (state.playbacks.0 - 1, state.playbacks.1 - setup.tiles());
        }
        self.registry.count(&state);
        self.registry.shrank.notify_waiters();
    }
}

impl Reservation {
    /// Counts the seat as taken in the step that stops counting it as reserved. Between two steps, another join would
    /// see a seat too many or too few.
    pub fn redeem(mut self, seats_left: u32) {
        self.seats_left = Some(seats_left);
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        lock(&self.registry.state).update(&self.name, |entry| {
            entry.reserved = entry.reserved.saturating_sub(1);
            entry.open_seats = self.seats_left.unwrap_or(entry.open_seats);
        });
    }
}
