//! Who is sent what. Subscribers that get the same bytes form a group, and a tick is encoded once for each group.
//!
//! A subscriber is in one of three places: in a group, in the queue for a snapshot, or paused.

mod chunks;
mod snapshots;
mod ticks;

use std::{
    collections::{BTreeMap, VecDeque},
    sync::Arc,
};

use chunks::View;
use paintwar_game::{Game, Phase};
use paintwar_protocol::{ClientMessage, Feed, Format, Pong, Rect, ServerMessage, Welcome};
use paintwar_territory::Tick;
use snapshots::Snapshots;
use ticks::{TickEncoder, Unsent};

use crate::{
    metrics::Metrics,
    outbox::{Batch, Closing, Outbox},
    refusal::{Code, Refusal},
    wire,
};

/// The largest board whose `full` feed can be had without a viewport.
const MAX_WHOLE_BOARD_TILES: usize = 1024 * 1024;

/// The most frames that a match writes itself in one tick, which takes under 10 ms. A larger crowd's go through the
/// connections' own tasks, and so over all cores.
const MAX_SHORTCUTS: u64 = 1024;

/// A connection's number. It is never used again, so it also tells an old connection to a seat from a new one.
pub type ConnectionId = u64;

/// What a client asks to be sent.
#[derive(Clone, Copy, Default)]
pub struct Wish {
    pub feed: Feed,
    pub rate: u32,
    pub view: Option<Rect>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Board,
    Scores { every: Tick },
    View(View),
}

impl Wish {
    pub fn scope(self, game: &Game) -> Result<Scope, Refusal> {
        match (self.feed, self.view) {
            (Feed::Scores, _) if self.rate == 0 => Ok(Scope::Scores { every: 1 }),
            (Feed::Scores, _) => Ok(Scope::Scores { every: game.rules().tick_rate.div_ceil(self.rate) }),
            _ if self.rate != 0 => Err(Code::BadRequest.because("`rate` goes with the `scores` feed")),
            (_, Some(view)) => View::covering(view, game.territory()).map(Scope::View),
            _ if game.territory().cells().len() <= MAX_WHOLE_BOARD_TILES => Ok(Scope::Board),
            _ => Err(Code::ViewRequired.because("on a board larger than 1024×1024 the `full` feed needs a `view`")),
        }
    }
}

/// A slow scores feed is due in the ticks that leave the remainder of its members' snapshots. That makes their deltas
/// add up, and spreads a crowd's messages over the ticks.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct GroupKey {
    scope: Scope,
    format: Format,
    remainder: Tick,
}

#[derive(Default)]
struct Group {
    members: BTreeMap<ConnectionId, Arc<Outbox>>,
    unsent: Unsent,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    In(GroupKey),
    Queued,
    Paused,
}

struct Subscriber {
    outbox: Arc<Outbox>,
    scope: Scope,
    place: Place,
}

pub struct Feeds {
    subscribers: BTreeMap<ConnectionId, Subscriber>,
    groups: BTreeMap<GroupKey, Group>,
    queue: VecDeque<ConnectionId>,
    /// How many at the front of the queue have been passed over since the last retry.
    passed_over: usize,
    snapshots: Snapshots,
    shown_phase: (Phase, Option<Tick>),
    metrics: Arc<Metrics>,
}

impl Feeds {
    pub fn new(game: &Game, metrics: Arc<Metrics>) -> Self {
        let (subscribers, groups, queue) = Default::default();
        let shown_phase = (game.phase(), game.phase_ends_at());
        Self { subscribers, groups, queue, passed_over: 0, snapshots: Snapshots::new(), shown_phase, metrics }
    }

    /// Sends the welcome. The snapshot follows from [`Self::serve_snapshots`].
    pub fn admit(&mut self, id: ConnectionId, outbox: Arc<Outbox>, scope: Scope, welcome: Welcome) {
        outbox.push(&Batch::of(outbox.format, ServerMessage::Welcome(welcome)));
        self.subscribers.insert(id, Subscriber { outbox, scope, place: Place::Queued });
        self.queue.push_back(id);
    }

    pub fn has(&self, id: ConnectionId) -> bool {
        self.subscribers.contains_key(&id)
    }

    pub fn close(&mut self, id: ConnectionId, closing: Closing) {
        self.move_to(id, Place::Paused);
        self.subscribers.remove(&id).into_iter().for_each(|subscriber| subscriber.outbox.close(closing.clone()));
    }

    pub fn close_all(&mut self, closing: &Closing) {
        (self.groups, self.queue) = Default::default();
        std::mem::take(&mut self.subscribers).values().for_each(|subscriber| subscriber.outbox.close(closing.clone()));
    }

    pub fn refuse(&self, id: ConnectionId, refusal: &Refusal, seq: Option<u64>) {
        self.metrics.refused(refusal.code);
        self.reply(id, ServerMessage::Error(refusal.to_wire(seq)));
    }

    fn reply(&self, id: ConnectionId, message: ServerMessage) {
        if let Some(subscriber) = self.subscribers.get(&id) {
            subscriber.outbox.reply(message);
        }
    }

    /// Takes a message that is about the feed, and refuses any other.
    pub fn handle(&mut self, id: ConnectionId, message: &ClientMessage, game: &Game) -> Result<(), Refusal> {
        match *message {
            ClientMessage::Ping { id: ping } => {
                self.reply(id, ServerMessage::Pong(Pong { id: ping, tick: game.tick() }))
            }
            ClientMessage::Pause => self.move_to(id, Place::Paused),
            ClientMessage::Sync => self.move_to(id, Place::Queued),
            ClientMessage::View(rect) => return self.set_view(id, View::covering(rect, game.territory())?, game),
            ClientMessage::Unknown => return Err(Code::UnknownType.because("the message's `type` is not known")),
            _ => return Err(Code::NotAllowed.because("this connection cannot send that message")),
        }
        Ok(())
    }

    fn set_view(&mut self, id: ConnectionId, to: View, game: &Game) -> Result<(), Refusal> {
        let Some(subscriber) = self.subscribers.get_mut(&id) else { return Ok(()) };
        if matches!(subscriber.scope, Scope::Scores { .. }) {
            return Err(Code::NotAllowed.because("the `scores` feed has no view"));
        }
        let (from, scope) = (std::mem::replace(&mut subscriber.scope, Scope::View(to)), Scope::View(to));
        if let (Place::In(key), true) = (subscriber.place, from != scope) {
            let has_panned = matches!(from, Scope::View(from) if self.snapshots.can_afford_more()
                && subscriber.outbox.push_delta(&self.snapshots.pan(game, key.format, from, to)));
            self.move_to(id, if has_panned { Place::In(GroupKey { scope, ..key }) } else { Place::Queued });
        }
        Ok(())
    }

    fn move_to(&mut self, id: ConnectionId, place: Place) {
        let Some(subscriber) = self.subscribers.get_mut(&id).filter(|subscriber| subscriber.place != place) else {
            return;
        };
        match std::mem::replace(&mut subscriber.place, place) {
            Place::In(key) => {
                let is_empty = |group: &mut Group| group.members.remove(&id).is_some() && group.members.is_empty();
                if self.groups.get_mut(&key).is_some_and(is_empty) {
                    self.groups.remove(&key);
                }
            }
            Place::Queued if place == Place::Paused => self.queue.retain(|&queued| queued != id),
            _ => {}
        }
        match place {
            Place::In(key) => drop(self.groups.entry(key).or_default().members.insert(id, subscriber.outbox.clone())),
            Place::Queued => {
                subscriber.outbox.drop_deltas();
                self.queue.push_back(id);
            }
            Place::Paused => {}
        }
    }

    /// To be called when a command has changed what a snapshot shows.
    pub fn forget_snapshots(&mut self) {
        self.snapshots.forget();
    }

    /// Starts everyone again from a snapshot, when the game has come to its state by other means than a tick.
    pub fn restart(&mut self, game: &Game) {
        (self.snapshots, self.shown_phase) = (Snapshots::new(), (game.phase(), game.phase_ends_at()));
        let members: Vec<_> = self.groups.values().flat_map(|group| group.members.keys().copied()).collect();
        members.into_iter().for_each(|id| self.move_to(id, Place::Queued));
    }

    pub fn has_queue(&self) -> bool {
        !self.queue.is_empty()
    }

    /// Has the next [`Self::serve_snapshots`] look at the whole queue again. Otherwise a flood of messages would have
    /// it look at every stalled client each time.
    pub fn retry_snapshots(&mut self) {
        self.passed_over = 0;
    }

    /// Gives a snapshot to each newly queued client who has room for one, as far as the pace allows.
    pub fn serve_snapshots(&mut self, game: &Game) {
        for id in self.queue.split_off(self.passed_over.min(self.queue.len())) {
            let Some(Subscriber { outbox, scope, .. }) = self.subscribers.get(&id) else { continue };
            let (format, scope) = (outbox.format, *scope);
            if outbox.is_clear() && (self.snapshots.has(format, scope) || self.snapshots.can_afford_more()) {
                outbox.push_snapshot(&self.snapshots.get(game, format, scope));
                let remainder = if let Scope::Scores { every } = scope { game.tick() % every } else { 0 };
                self.move_to(id, Place::In(GroupKey { scope, format, remainder }));
            } else {
                self.queue.push_back(id);
            }
        }
        self.passed_over = self.queue.len();
    }

    /// Sends what the last tick changed, if it `has_run` since the last call, and any change of phase.
    pub fn broadcast(&mut self, game: &Game, has_run: bool) {
        self.snapshots.forget();
        let phase = (game.phase(), game.phase_ends_at());
        let mut encoder = TickEncoder::new(game, has_run, std::mem::replace(&mut self.shown_phase, phase) != phase);
        // Views sort last.
        if self.groups.last_key_value().is_some_and(|(key, _)| matches!(key.scope, Scope::View(_))) {
            encoder.sort_into_chunks(&mut self.snapshots.checksums);
        } else {
            self.snapshots.checksums = Default::default();
        }
        let (mut behind, mut written, mut bytes) = (Vec::new(), 0, 0);
        for (key, group) in &mut self.groups {
            let batch = match key.scope {
                Scope::Board => encoder.board(key.format),
                Scope::Scores { every } => {
                    encoder.scores(key.format, &mut group.unsent, game.tick() % every == key.remainder)
                }
                Scope::View(view) => encoder.view(key.format, view, &mut self.snapshots.checksums),
            };
            let Some(batch) = batch else { continue };
            let framed = batch.framed();
            for (&id, outbox) in &group.members {
                if written < MAX_SHORTCUTS && framed.as_ref().is_some_and(|framed| outbox.try_shortcut(framed)) {
                    (written, bytes) = (written + 1, bytes + batch.bytes as u64);
                } else if !outbox.push_delta(&batch) {
                    behind.push(id);
                }
            }
        }
        self.metrics.frames_sent.inc_by(written);
        self.metrics.sent_bytes.inc_by(bytes);
        for id in behind {
            self.metrics.resyncs.inc();
            self.move_to(id, Place::Queued);
        }
    }

    /// Sends the result and closes every connection. Whoever was behind or paused gets the last state first.
    pub fn end(&mut self, game: &Game, durable: bool) {
        let mut ends = BTreeMap::new();
        for Subscriber { outbox, scope, place } in self.subscribers.values() {
            let format = outbox.format;
            if !matches!(place, Place::In(_)) {
                outbox.push_snapshot(&self.snapshots.get(game, format, *scope));
            }
            outbox.push(
                ends.entry(format).or_insert_with(|| Batch::of(format, ServerMessage::End(wire::end(game, durable)))),
            );
        }
        self.close_all(&Closing::Done);
    }
}
