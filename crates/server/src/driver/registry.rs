//! The matches on this node, and the index of the seats that quick join may fill.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::{Add, Sub},
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use paintwar_match::{Code, Origin, Refusal};
use paintwar_protocol::http::MatchSummary;
use tokio::sync::Notify;

use super::handle::Handle;
use crate::{Settings, clock::Clock, lock, metrics::Metrics};

/// Anyone can start a playback, so together they get only this fraction of the limits. The first is never refused.
const PLAYBACK_SHARE: u64 = 8;
/// A playback holds its records in memory, and this many bytes of them count as a tile.
const BYTES_A_TILE: u64 = 16;

/// What an entry is. A match that has been recovered is never turned away.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    New,
    Recovered,
    Playback { bytes: u64 },
}

/// What some entries take of a node.
#[derive(Clone, Copy, Default)]
pub struct Load {
    pub count: u64,
    pub tiles: u64,
}

impl Load {
    pub fn of(tiles: u64, kind: Kind) -> Self {
        Self { count: 1, tiles: tiles + if let Kind::Playback { bytes } = kind { bytes / BYTES_A_TILE } else { 0 } }
    }

    pub fn of_board((width, height): (u32, u32)) -> Self {
        Self::of(u64::from(width) * u64::from(height), Kind::New)
    }

    /// The most that a node has of this kind.
    pub fn limit(settings: &Settings, kind: Kind) -> Self {
        let share = if matches!(kind, Kind::Playback { .. }) { PLAYBACK_SHARE } else { 1 };
        Self { count: u64::from(settings.max_matches) / share, tiles: settings.max_tiles / share }
    }

    pub fn percent(self, percent: u32) -> Self {
        Self { count: self.count * u64::from(percent) / 100, tiles: self.tiles * u64::from(percent) / 100 }
    }

    pub fn fits(self, limit: Self) -> bool {
        self.count <= limit.count && self.tiles <= limit.tiles
    }
}

impl Add for Load {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { count: self.count + other.count, tiles: self.tiles + other.tiles }
    }
}

impl Sub for Load {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { count: self.count.saturating_sub(other.count), tiles: self.tiles.saturating_sub(other.tiles) }
    }
}

/// Counts an entry against whoever asked for it, until it is dropped.
pub type Holding = Box<dyn Send + Sync>;

pub struct Registry {
    state: Mutex<State>,
    /// Told whenever an entry goes.
    pub shrank: Notify,
    limit: Load,
    playback_limit: Load,
    metrics: Arc<Metrics>,
    clock: Clock,
}

#[derive(Default)]
struct State {
    /// A match under its id, and a playback under a name of its own.
    entries: BTreeMap<String, Entry>,
    /// By preset, the matches with a seat that is neither taken nor reserved.
    open: BTreeMap<String, BTreeSet<String>>,
    load: Load,
    playback_load: Load,
    playbacks_begun: u64,
    is_closed: bool,
}

struct Entry {
    handle: Handle,
    /// A playback has none, and nor has a match that is still being made.
    summary: Option<MatchSummary>,
    open_seats: u32,
    /// Seats promised to joins that the match has yet to hear of.
    reserved: u32,
    /// When its task last ran, in milliseconds on the node's clock.
    progress: Arc<AtomicU64>,
}

/// An entry's place in the registry, which it keeps for as long as its task lives.
pub struct Registration {
    registry: Arc<Registry>,
    name: String,
    preset: Option<String>,
    kind: Kind,
    load: Load,
    progress: Arc<AtomicU64>,
    holding: Option<Holding>,
}

/// Seats that are kept out of other quick joins until this is dropped.
pub struct Reservation {
    seats: u32,
    registry: Arc<Registry>,
    name: String,
    /// The match's open seats, once it has heard of the join.
    seats_left: Option<u32>,
}

impl State {
    /// The open seats and the id of the fullest lobby that has room for so many.
    fn fullest(&self, preset: &str, seats: u32, passed_over: &[String]) -> Option<(u32, &String)> {
        if self.is_closed {
            return None;
        }
        let lobbies = self.open.get(preset)?.iter().filter(|id| !passed_over.contains(id));
        let with_room = lobbies.map(|id| (self.entries[id].open_seats - self.entries[id].reserved, id));
        with_room.filter(|(open_seats, _)| *open_seats >= seats).min()
    }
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
    pub fn new(settings: &Settings, metrics: Arc<Metrics>, clock: Clock) -> Arc<Self> {
        let [limit, playback_limit] = [Kind::New, Kind::Playback { bytes: 0 }].map(|kind| Load::limit(settings, kind));
        Arc::new(Self { state: Mutex::default(), shrank: Notify::new(), limit, playback_limit, metrics, clock })
    }

    fn check(&self, state: &State, kind: Kind, load: Load) -> Result<(), Refusal> {
        let Load { count, tiles } = self.limit;
        if state.is_closed {
            Err(Refusal::stopping())
        } else if kind == Kind::Recovered {
            Ok(())
        } else if kind != Kind::New && !state.playback_load.fits(self.playback_limit) {
            Err(Code::TooManyMatches.because("too many replays are being watched"))
        } else if state.load.count >= count {
            Err(Code::TooManyMatches.because(format!("the server is at its limit of {count} matches")))
        } else if state.load.tiles + load.tiles > tiles {
            Err(Code::TooManyTiles.because(format!("the server would pass its limit of {tiles} tiles")))
        } else {
            Ok(())
        }
    }

    pub fn check_room(&self, kind: Kind, load: Load) -> Result<(), Refusal> {
        self.check(&lock(&self.state), kind, load)
    }

    /// How much more it would take.
    pub fn free(&self) -> Load {
        let state = lock(&self.state);
        Some(self.limit - state.load).filter(|free| !state.is_closed && free.tiles > 0).unwrap_or_default()
    }

    /// A new public lobby is open from this moment, with one seat reserved for its maker.
    pub fn add(
        self: &Arc<Self>,
        handle: Handle,
        kind: Kind,
        holding: Option<Holding>,
    ) -> Result<(Registration, Option<Reservation>), Refusal> {
        let (mut state, setup) = (lock(&self.state), handle.setup.clone());
        let (load, mut name) = (Load::of(setup.tiles(), kind), setup.id.clone());
        self.check(&state, kind, load)?;
        if let Kind::Playback { .. } = kind {
            state.playbacks_begun += 1;
            (name, state.playback_load) = (format!("playback {}", state.playbacks_begun), state.playback_load + load);
        } else if state.entries.contains_key(&name) {
            return Err(Refusal::moving());
        }
        let progress = Arc::new(AtomicU64::new(self.clock.elapsed().as_millis() as u64));
        let entry = Entry { handle, summary: None, open_seats: 0, reserved: 0, progress: progress.clone() };
        state.load = state.load + load;
        state.entries.insert(name.clone(), entry);
        let is_lobby = kind == Kind::New && setup.origin == Origin::QuickJoin;
        if is_lobby {
            state.update(&name, |entry| (entry.open_seats, entry.reserved) = (setup.seats, 1));
        }
        self.count(&state);
        let reservation =
            is_lobby.then(|| Reservation { seats: 1, registry: self.clone(), name: name.clone(), seats_left: None });
        Ok((
            Registration { registry: self.clone(), name, preset: setup.preset.clone(), kind, load, progress, holding },
            reservation,
        ))
    }

    fn count(&self, state: &State) {
        self.metrics.matches.set(state.load.count as i64);
        self.metrics.tiles.set(state.load.tiles as i64);
    }

    pub fn get(&self, id: &str) -> Option<Handle> {
        lock(&self.state).entries.get(id).map(|entry| entry.handle.clone())
    }

    /// How many seats are open in the lobby that [`Self::reserve`] would choose.
    pub fn fullest(&self, preset: &str, passed_over: &[String]) -> Option<u32> {
        lock(&self.state).fullest(preset, 1, passed_over).map(|(open_seats, _)| open_seats)
    }

    pub fn reserve(
        self: &Arc<Self>,
        preset: &str,
        seats: u32,
        passed_over: &[String],
    ) -> Option<(Handle, Reservation)> {
        let mut state = lock(&self.state);
        let name = state.fullest(preset, seats, passed_over)?.1.clone();
        state.update(&name, |entry| entry.reserved += seats);
        Some((
            state.entries[&name].handle.clone(),
            Reservation { seats, registry: self.clone(), name, seats_left: None },
        ))
    }

    pub fn list(&self, public_only: bool, after: &str, limit: usize) -> Vec<MatchSummary> {
        let state = lock(&self.state);
        let later = state.entries.range::<str, _>((std::ops::Bound::Excluded(after), std::ops::Bound::Unbounded));
        let live = later.filter_map(|(_, entry)| entry.summary.as_ref());
        live.filter(|summary| !public_only || summary.is_public()).take(limit).cloned().collect()
    }

    /// How many seats people hold.
    pub fn people(&self) -> u64 {
        lock(&self.state)
            .entries
            .values()
            .flat_map(|entry| &entry.summary)
            .map(|summary| u64::from(summary.people))
            .sum()
    }

    pub fn handles(&self) -> Vec<Handle> {
        lock(&self.state).entries.values().map(|entry| entry.handle.clone()).collect()
    }

    fn has_match(&self, is_wanted: impl Fn(Origin) -> bool) -> bool {
        let state = lock(&self.state);
        state
            .entries
            .iter()
            .any(|(name, Entry { handle, .. })| *name == handle.setup.id && is_wanted(handle.setup.origin))
    }

    /// Whether there is a match that people may be in the middle of.
    pub fn has_play(&self) -> bool {
        self.has_match(|origin| origin != Origin::Demo)
    }

    pub fn has_demo(&self) -> bool {
        self.has_match(|origin| origin == Origin::Demo)
    }

    /// How many tasks have not run for this long.
    pub fn stalled(&self, patience: Duration) -> usize {
        let limit = self.clock.elapsed().saturating_sub(patience).as_millis() as u64;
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

    pub fn note_progress(&self, now: Duration) {
        self.progress.store(now.as_millis() as u64, Ordering::Relaxed);
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn preset(&self) -> Option<&str> {
        self.preset.as_deref()
    }

    pub fn is_match(&self) -> bool {
        matches!(self.kind, Kind::New | Kind::Recovered)
    }

    pub fn is_node_closed(&self) -> bool {
        self.registry.is_closed()
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        drop(self.holding.take());
        let mut state = lock(&self.registry.state);
        state.update(&self.name, |entry| entry.open_seats = 0);
        state.entries.remove(&self.name);
        state.load = state.load - self.load;
        if !self.is_match() {
            state.playback_load = state.playback_load - self.load;
        }
        self.registry.count(&state);
        self.registry.shrank.notify_waiters();
    }
}

impl Reservation {
    pub fn widen(&mut self, seats: u32) {
        let more = seats - std::mem::replace(&mut self.seats, seats);
        lock(&self.registry.state).update(&self.name, |entry| entry.reserved += more);
    }

    /// Counts the seat as taken in the step that stops counting it as reserved. Between two steps, another join would
    /// see a seat too many or too few.
    pub fn redeem(mut self, seats_left: Option<u32>) {
        self.seats_left = seats_left;
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        lock(&self.registry.state).update(&self.name, |entry| {
            entry.reserved = entry.reserved.saturating_sub(self.seats);
            entry.open_seats = self.seats_left.unwrap_or(entry.open_seats);
        });
    }
}
