//! One match's task. It owns the game, takes requests from a channel, and never waits for a client or the store.

mod durability;
mod journal;
pub mod meta;
pub mod playback;
mod requests;
mod schedule;
mod seats;

use std::{
    collections::{BTreeMap, VecDeque},
    panic::AssertUnwindSafe,
    pin::pin,
    sync::Arc,
    time::Duration,
};

use durability::{Ending, QueuedStep, Waiter};
use futures_util::FutureExt;
use journal::Journal;
use meta::{Meta, Origin, Setup};
use paintwar_bots::Bots;
use paintwar_game::{Command, EndReason, Game, Phase, PlayerId};
use paintwar_protocol::{
    ClientMessage,
    http::{Clock, MatchInfo, MatchSummary, Participant},
};
pub use requests::{Handle, INBOX_INPUTS, INBOX_REQUESTS, Input, Peer, Reply, Request, Role};
use schedule::Schedule;
use seats::Seat;
use tokio::time::{Instant, sleep_until};
use tracing::error;

use crate::{
    feeds::{ConnectionId, Feeds},
    hub::{Hub, Registration},
    outbox::Closing,
    refusal::{Code, Refusal},
    wire,
};

/// How often a match looks in on what is waiting for a snapshot or for the store, if no tick comes sooner.
const POLL: Duration = Duration::from_millis(50);

/// How long a stop waits for a store that hangs, which leaves time to say goodbye before the process exits.
const STOP_PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Life {
    Running,
    /// No more ticks run, and what has happened is being written. It is given up on at this time.
    Stopping(Instant),
    Over,
}

pub struct Room {
    hub: Arc<Hub>,
    registration: Registration,
    setup: Arc<Setup>,
    meta: Meta,
    game: Game,
    bots: Bots,
    feeds: Feeds,
    schedule: Schedule,
    life: Life,
    /// The tick at which this task took the match up.
    epoch_tick: u32,
    /// What clients are told if the match goes on without them.
    farewell: Refusal,

    seats: BTreeMap<PlayerId, Seat>,
    /// The connections of players and hosts.
    roles: BTreeMap<ConnectionId, Role>,
    idle_since: Instant,
    /// The summary and the open seats, as the hub has them.
    published: (MatchSummary, u32),

    journal: Journal,
    /// Who waits for the next write, and who for the one in flight.
    waiting: Vec<Waiter>,
    writing: Vec<Waiter>,
    writing_result: bool,
    steps: VecDeque<QueuedStep>,
    /// Requests to end the match that came in the middle of a step.
    deferred: Vec<Request>,
    ending: Option<Ending>,
}

impl Room {
    /// `stored` is the epoch and the number of segments of a match that has been loaded.
    pub fn new(hub: Arc<Hub>, registration: Registration, meta: Meta, game: Game, stored: Option<(u64, u32)>) -> Self {
        let setup = meta.setup.clone();
        let mut room = Self {
            bots: Bots::new(setup.bot_level),
            feeds: Feeds::new(&game, hub.metrics.clone()),
            schedule: Schedule::new(
                if setup.clock == Clock::Manual { 1 } else { game.rules().tick_rate },
                hub.registry.began,
            ),
            life: Life::Running,
            epoch_tick: game.tick(),
            farewell: Refusal::moving(),
            seats: BTreeMap::new(),
            roles: BTreeMap::new(),
            idle_since: Instant::now(),
            published: Default::default(),
            journal: Journal::new(hub.store.clone(), hub.metrics.clone(), stored),
            waiting: Vec::new(),
            writing: Vec::new(),
            writing_result: false,
            steps: VecDeque::new(),
            deferred: Vec::new(),
            ending: None,
            hub,
            registration,
            setup,
            meta,
            game,
        };
        let people: Vec<_> = room.game.players().iter().filter(|player| !player.bot).map(|player| player.id).collect();
        people.into_iter().for_each(|player| room.hold(player, room.hub.config.seat_hold_seconds));
        room
    }

    pub async fn run(mut self) {
        if AssertUnwindSafe(self.serve()).catch_unwind().await.is_err() {
            self.hub.metrics.match_panics.inc();
            error!(id = self.setup.id, "the match panicked, and is being ended");
            let give_result = async {
                let _ = self.apply(&Command::End(EndReason::Failed));
                self.serve().await;
            };
            if AssertUnwindSafe(give_result).catch_unwind().await.is_err() {
                self.farewell = Code::Damaged.because("the match has failed");
                self.hub.set_aside(&self.setup.id, "it panicked twice").await;
            }
        }
        if self.farewell.code != Code::Damaged && self.hub.is_draining() {
            let _ = self.hub.store.release(&self.setup.id, self.journal.epoch).await;
        }
        self.registration.refuse_the_rest(&self.farewell);
        self.feeds.close_all(&Closing::Refused(self.farewell));
    }

    async fn serve(&mut self) {
        let mut timer = pin!(sleep_until(self.schedule.deadline()));
        loop {
            self.settle();
            if self.life == Life::Over {
                return;
            }
            let mut wake = self.schedule.deadline();
            if self.feeds.has_queue() || self.ending.is_some() {
                wake = wake.min(Instant::now() + POLL);
            }
            if timer.is_elapsed() || wake < timer.deadline() {
                timer.as_mut().reset(wake);
            }
            let was_failing = self.journal.is_failing;
            tokio::select! {
                biased;
                outcome = self.journal.written() => self.on_written(outcome, was_failing),
                () = &mut timer => {
                    self.take_inputs();
                    // A match that is always late must still hear.
                    for _ in 0..self.registration.inbox.len() {
                        self.registration.inbox.try_recv().into_iter().for_each(|request| self.handle(request));
                    }
                    self.on_timer();
                }
                Some(request) = self.registration.inbox.recv() => {
                    // A move that was sent before a request, such as a start, is judged before it.
                    self.take_inputs();
                    self.handle(request);
                }
            }
        }
    }

    fn take_inputs(&mut self) {
        for _ in 0..self.registration.inputs.len() {
            if let Ok((connection, message)) = self.registration.inputs.try_recv() {
                self.handle(Request::Message(connection, message));
            }
        }
    }

    /// Does whatever the last event has made possible.
    fn settle(&mut self) {
        if !self.deferred.is_empty() && !self.is_mid_step() {
            std::mem::take(&mut self.deferred).into_iter().for_each(|request| self.handle(request));
        }
        self.tend_ending(false);
        if self.feeds.has_queue() && self.ending.is_none() {
            self.feeds.serve_snapshots(&self.game);
        }
        self.publish();
        self.flush();
    }

    fn on_timer(&mut self) {
        let began = Instant::now();
        self.registration.note_progress(began);
        self.feeds.retry_snapshots();
        if matches!(self.life, Life::Stopping(until) if began >= until) {
            self.life = Life::Over;
            // A step that is in flight may yet be kept, so it must not be repeated as if it had never been tried.
            self.fail_writers();
        }
        if began < self.schedule.deadline() {
            return;
        }
        let (lateness, skipped) = self.schedule.take(began);
        // A match that the store has not got yet stays at tick 0, and one that may have another owner stands still.
        if self.life != Life::Running || self.journal.is_new || self.hub.is_cut_off() || self.is_mid_step() {
            return;
        }
        if self.game.phase() != Phase::Finished {
            self.tend_seats();
        }
        if self.setup.clock == Clock::Manual || self.game.phase() == Phase::Finished {
            return;
        }
        self.hub.metrics.tick_lateness_seconds.observe(lateness.as_secs_f64());
        self.hub.metrics.ticks_skipped.inc_by(skipped);
        if self.setup.bots_per_team > 0 {
            for command in self.bots.commands(&self.game) {
                if self.game.apply(command).is_ok() {
                    self.journal.record(|recorder| recorder.command(command));
                }
            }
        }
        self.game.step();
        self.journal.record(|recorder| recorder.tick(&self.game));
        self.after_tick(began);
    }

    fn after_tick(&mut self, began: Instant) {
        self.journal.note_progress(&self.game);
        if self.game.phase() == Phase::Finished {
            self.tend_ending(true);
        } else {
            self.feeds.broadcast(&self.game, true);
        }
        self.hub.metrics.tick_seconds.observe(began.elapsed().as_secs_f64());
    }

    fn apply(&mut self, command: &Command) -> Result<(), Refusal> {
        self.game.apply(command)?;
        self.journal.record(|recorder| recorder.command(command));
        if !matches!(command, Command::Move { .. } | Command::Cast { .. } | Command::Edit(_)) {
            self.feeds.forget_snapshots();
        }
        Ok(())
    }

    fn handle(&mut self, request: Request) {
        self.tend_ending(false);
        let withholds_result = self.ending.as_ref().is_some_and(|ending| !ending.is_announced);
        match request {
            request if self.life != Life::Running => request.refuse(&self.farewell),
            Request::Attach { peer, role, wish, reservation, reply } => {
                self.attach(peer, role, wish, reply);
                if let Some(reservation) = reservation {
                    reservation.redeem(self.open_seats());
                }
                self.publish();
            }
            Request::Detach(connection) => self.detach(connection),
            Request::Message(connection, _) if withholds_result || !self.feeds.has(connection) => {}
            Request::Message(connection, message) => {
                if let Err(refusal) = self.take_message(connection, &message) {
                    let seq = match *message {
                        ClientMessage::Move(input) => input.seq,
                        ClientMessage::Cast(cast) => cast.seq,
                        _ => None,
                    };
                    self.feeds.refuse(connection, &refusal, seq);
                }
            }
            Request::Created(reply) if self.journal.is_new && self.journal.is_busy() => {
                self.writing.push(Waiter::Done(reply))
            }
            Request::Created(reply) if self.journal.is_new => self.waiting.push(Waiter::Done(reply)),
            Request::Created(reply) => drop(reply.send(Ok(()))),
            Request::Info { reply, .. } if self.ending.is_some() => self.await_result(reply),
            Request::Info { is_host, reply } => {
                if is_host {
                    self.idle_since = Instant::now();
                }
                let _ = reply.send(Ok(self.info()));
            }
            Request::Step { edits, tick, reply } => self.queue_step(QueuedStep { edits, tick, reply }),
            request @ Request::End(_) if self.is_mid_step() => self.deferred.push(request),
            Request::End(reply) => {
                // If it has ended already, this is a retry or a race, and the answer is the same.
                let _ = self.apply(&Command::End(EndReason::Stopped));
                self.await_result(reply);
            }
            Request::Remove(player, reply) => match self.remove(player) {
                Ok(()) => self.waiting.push(Waiter::Done(reply)),
                refused => drop(reply.send(refused)),
            },
            Request::Recheck => self.journal.write_everything_soon(),
            Request::Stop => {
                (self.life, self.journal.needs_checkpoint) = (Life::Stopping(Instant::now() + STOP_PATIENCE), true);
                if !self.hub.is_in_cluster() {
                    self.farewell = Refusal::stopping();
                }
            }
            #[cfg(test)]
            Request::Panic => panic!("a test asked for this"),
        }
    }

    fn await_result(&mut self, reply: Reply<MatchInfo>) {
        let is_on_its_way = self.writing_result && self.journal.is_busy();
        if is_on_its_way { &mut self.writing } else { &mut self.waiting }.push(Waiter::Result(reply));
    }

    /// Tells the hub, and through the next write the cluster, of any change in what lists and quick join need.
    fn publish(&mut self) {
        let (summary, open_seats) = &self.published;
        let now = (wire::phase(self.game.phase()), self.seats.len() as u32, self.open_seats());
        if now != (summary.phase, summary.people, *open_seats) || summary.id.is_empty() {
            self.published = (self.summary(), now.2);
            self.registration.publish(self.published.0.clone(), now.2);
            self.journal.needs_meta = true;
        }
    }

    fn summary(&self) -> MatchSummary {
        let Setup { clock, width, height, seats, .. } = *self.setup;
        let (id, preset, private) = (self.setup.id.clone(), self.setup.preset.clone(), self.setup.code.is_some());
        let (phase, people) = (wire::phase(self.game.phase()), self.seats.len() as u32);
        MatchSummary { id, preset, clock, private, phase, width, height, seats, people }
    }

    fn info(&self) -> MatchInfo {
        let bots = self.game.players().iter().filter(|player| player.bot).map(|bot| Participant {
            id: bot.id,
            team: bot.team,
            name: bot.name.clone(),
            bot: true,
            ..Participant::default()
        });
        MatchInfo {
            summary: self.summary(),
            tick: self.game.tick(),
            checksum: self.game.territory().checksum(),
            scores: wire::scores(&self.game),
            standings: wire::standings(&self.game),
            players: self.meta.people.iter().cloned().chain(bots).collect(),
            reason: self.game.end_reason().map(|reason| reason.name().into()),
            winner: self.game.winner(),
            finished_at: None,
        }
    }
}
