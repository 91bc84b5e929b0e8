//! Who is sent what. Subscribers that get the same bytes form a group, and a tick is encoded once for each group.

mod broadcast;
mod chunks;
mod overview;
mod queue;
mod scope;
mod snapshots;
mod ticks;

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use overview::Cuts;
use paintwar_game::{Game, Phase};
use paintwar_protocol::{ClientMessage, Format, Pong, ServerMessage, Welcome};
use paintwar_territory::{Team, Tick};
use queue::{SnapshotQueue, Ticket};
pub use scope::Scope;
use scope::View;
use snapshots::Snapshots;
use ticks::Unsent;

use crate::{
    Closing, Code, ConnectionId, Delivery, Effect, Frames, Recipients, Refusal, Report,
    effect::Context,
    wire::{self, Viewer},
};

/// A slow scores feed is due in the ticks that leave the remainder of its members' snapshots. That makes their deltas
/// add up, and spreads a crowd's messages over the ticks.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct GroupKey {
    scope: Scope,
    format: Format,
    remainder: Tick,
    is_host: bool,
}

#[derive(Default)]
struct Group {
    /// In order.
    members: Arc<Vec<ConnectionId>>,
    unsent: Unsent,
}

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Following(GroupKey),
    /// It needs a snapshot, and has yet to take what it was sent.
    Draining,
    Queued,
    Paused,
}

/// How a connection is to be written to.
#[derive(Clone, Copy)]
pub struct Reader {
    pub format: Format,
    pub scope: Scope,
    /// Whether its ticks acknowledge edits.
    pub is_host: bool,
}

struct Subscriber {
    format: Format,
    scope: Scope,
    viewer: Viewer,
    status: Status,
    /// Its place in the queue, now or when it was last there.
    ticket: Ticket,
    has_had_snapshot: bool,
    wants_overview: bool,
}

pub struct Feeds {
    subscribers: BTreeMap<ConnectionId, Subscriber>,
    groups: BTreeMap<GroupKey, Group>,
    queue: SnapshotQueue,
    snapshots: Snapshots,
    shown_phase: (Phase, Option<Tick>),
    stored_seq: u64,
    /// There from the first time that anyone asks for the overview.
    cuts: Option<Cuts>,
}

impl Feeds {
    pub fn new(game: &Game) -> Self {
        Self {
            subscribers: BTreeMap::new(),
            groups: BTreeMap::new(),
            queue: SnapshotQueue::default(),
            snapshots: Snapshots::default(),
            shown_phase: (game.phase(), game.phase_ends_at()),
            cuts: None,
            stored_seq: game.edit_seq(),
        }
    }

    /// Sends the welcome. The snapshot follows from [`Self::serve_snapshots`], unless one is ready.
    pub fn admit(
        &mut self,
        id: ConnectionId,
        Reader { format, scope, is_host }: Reader,
        welcome: Welcome,
        game: &Game,
        context: &mut Context,
    ) {
        let team = welcome.team.unwrap_or(0);
        let viewer = Viewer { player: welcome.player.unwrap_or(0), team, former_team: team, is_host };
        context.send(id, Frames::of(format, ServerMessage::Welcome(welcome)), Delivery::Certain);
        let (status, ticket) = (Status::Draining, Ticket::default());
        let subscriber =
            Subscriber { format, scope, viewer, status, ticket, has_had_snapshot: false, wants_overview: false };
        self.subscribers.insert(id, subscriber);
        let is_ready = self.snapshots.has(format, scope) && !self.snapshots.is_private(game, viewer);
        if is_ready && game.phase() != Phase::Finished && game.waiting_edit_seq().is_none() {
            self.send_snapshot(id, game, context);
        } else {
            self.on_drained(id, game);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.subscribers.is_empty()
    }

    pub fn set_team(&mut self, id: ConnectionId, team: Team) {
        self.subscribers.entry(id).and_modify(|subscriber| subscriber.viewer.team = team);
    }

    pub fn set_host_state(&mut self, state: Option<String>) {
        self.snapshots.host_state = state;
    }

    pub fn tell_all(&self, message: &ServerMessage, context: &mut Context) {
        self.relay(message, &self.subscribers.keys().copied().collect::<Vec<_>>(), context);
    }

    pub fn has(&self, id: ConnectionId) -> bool {
        self.subscribers.contains_key(&id)
    }

    pub fn close(&mut self, id: ConnectionId, closing: Closing, context: &mut Context) {
        self.set_status(id, Status::Paused);
        if self.subscribers.remove(&id).is_some() {
            context.push(Effect::Close(id, closing));
        }
    }

    pub fn refuse(&self, id: ConnectionId, refusal: &Refusal, seq: Option<u64>, context: &mut Context) {
        context.report(Report::Refused(refusal.code));
        self.answer(id, ServerMessage::Error(refusal.to_wire(seq)), context);
    }

    pub fn answer(&self, id: ConnectionId, message: ServerMessage, context: &mut Context) {
        if let Some(subscriber) = self.subscribers.get(&id) {
            context.send(id, Frames::of(subscriber.format, message), Delivery::Answer);
        }
    }

    /// Sends what someone has said, encoded once for each format.
    pub fn relay(&self, said: &ServerMessage, to: &[ConnectionId], context: &mut Context) {
        for format in [Format::Json, Format::MessagePack] {
            let reads = |id: &ConnectionId| self.subscribers.get(id).is_some_and(|it| it.format == format);
            let ids: Vec<_> = to.iter().copied().filter(reads).collect();
            if !ids.is_empty() {
                context.push(Effect::Send(
                    Recipients::Group(ids.into()),
                    Frames::of(format, said.clone()),
                    Delivery::Relay,
                ));
            }
        }
    }

    /// Takes a message that is about the feed, and refuses any other.
    #[expect(clippy::wildcard_enum_match_arm, reason = "the match has taken all that is not about the feed")]
    pub fn handle(
        &mut self,
        id: ConnectionId,
        message: &ClientMessage,
        game: &Game,
        context: &mut Context,
    ) -> Result<(), Refusal> {
        match *message {
            ClientMessage::Ping { id: ping } => {
                self.answer(id, ServerMessage::Pong(Pong { id: ping, tick: game.tick() }), context);
            }
            ClientMessage::Pause => self.set_status(id, Status::Paused),
            ClientMessage::Sync => self.resync(id, context),
            ClientMessage::View(rect) => {
                let size = (game.territory().width(), game.territory().height());
                return self.set_view(id, View::covering(rect, size)?, game, context);
            }
            ClientMessage::Overview { off } => {
                self.subscribers.entry(id).and_modify(|subscriber| subscriber.wants_overview = !off);
                self.cuts.get_or_insert_with(|| Cuts::new(game.territory()));
            }
            ClientMessage::Unknown => return Err(Refusal::unknown_type()),
            _ => return Err(Refusal::not_yours()),
        }
        Ok(())
    }

    fn set_view(&mut self, id: ConnectionId, to: View, game: &Game, context: &mut Context) -> Result<(), Refusal> {
        let Some(subscriber) = self.subscribers.get_mut(&id) else { return Ok(()) };
        if matches!(subscriber.scope, Scope::Scores { .. }) {
            return Err(Code::NotAllowed.because("the `scores` feed has no view"));
        }
        let (from, scope) = (std::mem::replace(&mut subscriber.scope, Scope::View(to)), Scope::View(to));
        match (subscriber.status, from) {
            _ if from == scope => {}
            (Status::Following(key), Scope::View(from)) if self.queue.is_free(scope.tiles(game), context.now) => {
                let (frames, tiles) = self.snapshots.pan(game, key.format, from, to);
                self.queue.charge_making(scope.tiles(game), &frames, tiles, context.now);
                context.send(id, frames, Delivery::Delta);
                self.set_status(id, Status::Following(GroupKey { scope, ..key }));
            }
            (Status::Following(_), _) => self.resync(id, context),
            // Its place was for a snapshot of another size.
            (Status::Queued, _) => {
                self.set_status(id, Status::Draining);
                self.on_drained(id, game);
            }
            (Status::Draining | Status::Paused, _) => {}
        }
        Ok(())
    }

    fn resync(&mut self, id: ConnectionId, context: &mut Context) {
        if matches!(self.status(id), Some(Status::Following(_) | Status::Paused)) {
            self.set_status(id, Status::Draining);
            context.push(Effect::AwaitDrain(id));
        }
    }

    pub fn on_behind(&mut self, id: ConnectionId, context: &mut Context) {
        if self.status(id) != Some(Status::Paused) {
            self.resync(id, context);
        }
    }

    pub fn on_drained(&mut self, id: ConnectionId, game: &Game) {
        if let Some(subscriber) = self.subscribers.get_mut(&id).filter(|it| it.status == Status::Draining) {
            subscriber.ticket = self.queue.add(id, subscriber.scope.tiles(game), subscriber.ticket);
            subscriber.status = Status::Queued;
        }
    }

    fn status(&self, id: ConnectionId) -> Option<Status> {
        self.subscribers.get(&id).map(|subscriber| subscriber.status)
    }

    fn set_status(&mut self, id: ConnectionId, status: Status) {
        let Some(subscriber) = self.subscribers.get_mut(&id) else { return };
        match std::mem::replace(&mut subscriber.status, status) {
            Status::Following(key) => {
                let members = Arc::make_mut(&mut self.groups.entry(key).or_default().members);
                if let Ok(position) = members.binary_search(&id) {
                    members.remove(position);
                }
                if members.is_empty() {
                    self.groups.remove(&key);
                }
            }
            Status::Queued => self.queue.remove(id, subscriber.ticket),
            Status::Draining | Status::Paused => {}
        }
        if let Status::Following(key) = status {
            let members = Arc::make_mut(&mut self.groups.entry(key).or_default().members);
            members.insert(members.partition_point(|&member| member < id), id);
        }
    }

    /// To be called when a command has changed what a snapshot shows.
    pub fn forget_snapshots(&mut self) {
        self.snapshots.forget();
    }

    /// Starts everyone again from a snapshot, when the game has come to its state by other means than a tick.
    pub fn restart(&mut self, game: &Game, context: &mut Context) {
        (self.snapshots, self.shown_phase) = (Snapshots::default(), (game.phase(), game.phase_ends_at()));
        let members: Vec<_> = self.groups.values().flat_map(|group| group.members.iter().copied()).collect();
        for id in members {
            self.resync(id, context);
        }
    }

    /// When the next of those who wait can have a snapshot.
    pub fn wake_at(&self, game: &Game) -> Option<Duration> {
        if game.waiting_edit_seq().is_some() { None } else { self.queue.wake_at() }
    }

    /// Gives snapshots to those who wait, as far as the pace allows.
    pub fn serve_snapshots(&mut self, game: &Game, context: &mut Context) {
        // A snapshot's `edit_seq` must cover all that the match holds, so it waits for the tick that takes the rest.
        if game.waiting_edit_seq().is_some() {
            return;
        }
        while let Some(id) = self.queue.next(context.now) {
            let Subscriber { format, scope, .. } = self.subscribers[&id];
            let was_ready = self.snapshots.has(format, scope);
            self.send_snapshot(id, game, context);
            if was_ready || !self.snapshots.has(format, scope) {
                continue;
            }
            // It has been made now, so newcomers who want the same one need not wait.
            let is_alike = |it: &Subscriber| !it.has_had_snapshot && (it.format, it.scope) == (format, scope);
            let alike: Vec<_> = self.queue.waiting().filter(|other| is_alike(&self.subscribers[other])).collect();
            for other in alike {
                self.send_snapshot(other, game, context);
            }
        }
    }

    fn send_snapshot(&mut self, id: ConnectionId, game: &Game, context: &mut Context) {
        let Some(subscriber) = self.subscribers.get_mut(&id) else { return };
        subscriber.viewer.former_team = subscriber.viewer.team;
        let Subscriber { format, scope, viewer, .. } = *subscriber;
        let tiles = scope.tiles(game);
        let was_ready = self.snapshots.has(format, scope) && !self.snapshots.is_private(game, viewer);
        let frames = self.snapshots.get(game, format, scope, viewer);
        if !was_ready {
            self.queue.charge_making(tiles, &frames, tiles, context.now);
        }
        if std::mem::replace(&mut subscriber.has_had_snapshot, true) {
            self.queue.charge_sending(tiles, &frames, context.now);
        }
        context.send(id, frames, Delivery::Snapshot);
        let remainder = if let Scope::Scores { every } = scope { game.tick() % every } else { 0 };
        self.set_status(id, Status::Following(GroupKey { scope, format, remainder, is_host: viewer.is_host }));
    }

    /// Says up to which of the host's batches the store has the match.
    pub fn note_stored(&mut self, edit_seq: u64) {
        self.stored_seq = edit_seq;
    }

    /// Sends the result and closes every connection. Whoever was behind or paused gets the last state first.
    pub fn end(
        &mut self,
        game: &Game,
        durable: bool,
        ratings: &[paintwar_protocol::RatingChange],
        context: &mut Context,
    ) {
        let mut ends = BTreeMap::new();
        (self.groups, self.queue) = Default::default();
        for (id, Subscriber { format, scope, status, viewer, .. }) in std::mem::take(&mut self.subscribers) {
            if !matches!(status, Status::Following(_)) {
                context.send(id, self.snapshots.get(game, format, scope, viewer), Delivery::Snapshot);
            }
            let end = || Frames::of(format, ServerMessage::End(wire::end(game, durable, ratings)));
            context.send(id, ends.entry(format).or_insert_with(end).clone(), Delivery::Certain);
            context.push(Effect::Close(id, Closing::Done));
        }
    }
}
