//! A live match. Each of its parts owns its state, and this passes events among them.

mod arrivals;
mod connections;
mod controls;
mod writes;

use std::{sync::Arc, time::Duration};

use paintwar_bots::Bots;
use paintwar_game::{Command, EndReason, Game, Phase, PlayerId};
use paintwar_protocol::{
    Finish,
    http::{Clock, MatchInfo, MatchSummary, Participant},
};
use paintwar_territory::{Team, Tick};
use writes::{Ending, Waiter, Waiters};

use crate::{
    Answer, Autopilot, Core, Effect, Event, Guest, Limits, Listing, Now, Refusal, Report, Request, RequestId, Role,
    Runner, Setup,
    batches::Batches,
    durability::{Durability, Owed, Status},
    effect::Context,
    feeds::Feeds,
    inputs::{self, Postponed},
    lobby::Lobby,
    reading,
    relay::Relay,
    schedule::Schedule,
    seating,
    seats::{Actor, Departure, Seat, Seats},
    stored::{Loaded, People, Person, Position},
    timed::Timed,
    wire,
};

/// How long a stop waits for a store that hangs, which leaves time to say goodbye before the process exits.
const STOP_PATIENCE: Duration = Duration::from_secs(3);

enum Stage {
    Running,
    /// No more ticks run, and what has happened is being written.
    Stopping {
        until: Duration,
        farewell: Refusal,
    },
    Over,
}

/// A match that is being played.
pub struct Match {
    setup: Arc<Setup>,
    stage: Stage,
    runner: Runner,
    autopilot: Option<Box<dyn Autopilot>>,
    schedule: Schedule,
    seats: Seats,
    lobby: Lobby,
    postponed: Postponed,
    timed: Timed,
    batches: Batches,
    relay: Relay,
    feeds: Feeds,
    /// Under a manual clock, the players whose coming or going has yet to be sent.
    roster_news: Vec<PlayerId>,
    durability: Durability,
    waiters: Waiters,
    ending: Option<Ending>,
    /// The tick at which this owner took the match up.
    epoch_tick: Tick,
    /// The phase, the people, the open seats and all seats, as the matchmaker has them.
    published: Option<(Phase, u32, u32, u32)>,
}

impl Match {
    /// A match that the store has yet to hear of. It stays at tick 0 until it has.
    pub fn new(now: Now, setup: Arc<Setup>, game: Game, limits: Limits) -> Self {
        Self::assemble(now, setup, game, People::default(), None, limits)
    }

    /// Goes on with a stored match. Every person's seat is held afresh.
    pub fn resume(now: Now, loaded: Loaded, limits: Limits) -> Self {
        let Loaded { setup, people, game, position } = loaded;
        let mut resumed = Self::assemble(now, setup.into(), game, people, Some(position), limits);
        let until = resumed.lobby.hold_until(resumed.game());
        let people: Vec<_> = resumed.game().players().iter().filter(|player| !player.bot).map(|p| p.id).collect();
        people.into_iter().for_each(|player| resumed.hold(player, until));
        resumed
    }

    fn assemble(
        now: Now,
        setup: Arc<Setup>,
        game: Game,
        people: People,
        stored: Option<Position>,
        limits: Limits,
    ) -> Self {
        let rate = if setup.clock == Clock::Manual { 1 } else { game.rules().tick_rate };
        Self {
            stage: Stage::Running,
            autopilot: (setup.bots_per_team > 0).then(|| Box::new(Bots::new(setup.bot_level)) as _),
            schedule: Schedule::new(rate, now.steady),
            seats: Seats::new(people),
            lobby: Lobby::new(now.steady, setup.clone(), limits),
            postponed: Postponed::default(),
            timed: Timed::default(),
            batches: Batches::default(),
            relay: Relay::default(),
            feeds: Feeds::new(&game),
            roster_news: Vec::new(),
            durability: Durability::new(stored, limits.journal_bytes),
            waiters: Waiters::default(),
            ending: None,
            epoch_tick: game.tick(),
            published: None,
            runner: Runner::new(game),
            setup,
        }
    }

    /// Has something other than the usual bots play the seats that have no person.
    pub fn set_autopilot(&mut self, autopilot: Box<dyn Autopilot>) {
        self.autopilot = Some(autopilot);
    }

    /// The game as it stands.
    pub fn game(&self) -> &Game {
        self.runner.game()
    }

    fn take(&mut self, event: Event, context: &mut Context) {
        if self.waiters.is_mid_step() && self.could_change_the_game(&event) {
            return self.postpone(event, context);
        }
        match event {
            Event::Wake => self.on_wake(context),
            Event::Request(id, request) => self.on_request(id, request, context),
            Event::Party(party) => self.attach_party(party, context),
            Event::Banned(subjects) => {
                let is_banned = |person: &&Person| person.subject.as_ref().is_some_and(|it| subjects.contains(it));
                let banned: Vec<_> = self.seats.seated().filter(is_banned).map(|person| person.id).collect();
                banned.into_iter().for_each(|id| self.vacate(id, Departure::Removed(Refusal::banned()), context));
            }
            Event::Message(connection, message) => self.on_message(connection, &message, context),
            Event::Expelled(connection) => {
                if let Some(Actor::Player(player)) = self.seats.actor(connection) {
                    self.vacate(player, Departure::Removed(Refusal::banned()), context);
                }
            }
            Event::Closed(connection) => self.detach(connection, context),
            Event::Behind(connection) => self.feeds.on_behind(connection, context),
            Event::Drained(connection) => self.feeds.on_drained(connection, self.runner.game()),
            Event::Stored(outcome) => self.on_stored(outcome, context),
            Event::CutOff(is_cut_off) => self.schedule.set_suspended(is_cut_off),
            Event::Recheck => {
                self.durability.owe(Owed::Checkpoint);
                self.durability.hurry();
            }
            Event::Stop(farewell) => {
                if matches!(self.stage, Stage::Running) {
                    self.stage = Stage::Stopping { until: context.now + STOP_PATIENCE, farewell };
                    self.durability.owe(Owed::Metadata);
                    self.durability.owe_checkpoint_if_worth_it(self.runner.game());
                    self.durability.hurry();
                }
            }
            Event::Panicked => self.end(EndReason::Failed),
        }
    }

    fn could_change_the_game(&self, event: &Event) -> bool {
        match event {
            Event::Message(connection, _) | Event::Closed(connection) | Event::Expelled(connection) => {
                self.seats.actor(*connection).is_some() || self.postponed.holds(*connection)
            }
            Event::Request(_, request) => match request {
                Request::Attach(attach) => {
                    matches!(attach.role, Role::Newcomer(_) | Role::Player(_) | Role::Holder(_))
                }
                Request::End | Request::Finish(_) | Request::Remove(_) | Request::Release(_) => true,
                Request::Created
                | Request::CheckJoin(_)
                | Request::Info
                | Request::KeepAlive
                | Request::Step(_)
                | Request::Tiles(_)
                | Request::Checkpoint(_) => false,
            },
            Event::Panicked | Event::Party(_) | Event::Banned(_) => true,
            Event::Wake
            | Event::Behind(_)
            | Event::Drained(_)
            | Event::Stored(_)
            | Event::CutOff(_)
            | Event::Recheck
            | Event::Stop(_) => false,
        }
    }

    fn on_request(&mut self, id: RequestId, request: Request, context: &mut Context) {
        if let Stage::Stopping { farewell, .. } = &self.stage {
            return context.reply(id, Err(farewell.clone()));
        }
        match request {
            Request::Attach(attach) => self.attach(id, *attach, context),
            Request::Created if self.durability.status() == Status::New => self.waiters.await_first_write(id),
            Request::Created => context.reply(id, Ok(Answer::Done)),
            Request::Info if self.ending.is_some() => self.waiters.await_result(id),
            Request::Info => context.reply(id, Ok(Answer::Info(self.info().into()))),
            Request::KeepAlive => {
                self.lobby.note_life(context.now);
                context.reply(id, Ok(Answer::Done));
            }
            Request::Step(step) => self.queue_step(id, step, context),
            Request::End => {
                // If it has ended already, this is a retry or a race, and the answer is the same.
                if self.game().has_waiting_edits() && self.game().phase() != Phase::Finished {
                    self.finish(&Finish::default(), context).expect("a hosted match can always end by its scores");
                } else {
                    self.end(EndReason::Stopped);
                }
                self.waiters.await_result(id);
            }
            Request::Finish(_) if self.game().phase() == Phase::Finished => self.waiters.await_result(id),
            Request::Finish(finish) => match self.finish(&finish, context) {
                Ok(()) => self.waiters.await_result(id),
                Err(refusal) => context.reply(id, Err(refusal)),
            },
            Request::CheckJoin(newcomer) => context.reply(id, self.check_join(&newcomer).map(|_| Answer::Done)),
            Request::Release(holder) => {
                if let Some(player) = self.seats.of_holder(&holder)
                    && self.ending.is_none()
                {
                    self.vacate(player, Departure::Moved, context);
                }
                // Even with no seat here, only a write shows that no newer owner has given the holder one.
                self.waiters.await_next_write(Waiter::Done(id));
            }
            Request::Tiles(rect) => {
                context.reply(id, reading::tiles(self.game(), rect).map(|tiles| Answer::Tiles(tiles.into())));
            }
            Request::Checkpoint(team) => {
                let allowed = reading::check_analysis(self.game(), team);
                context.reply(id, allowed.map(|()| Answer::Checkpoint(self.game().save())));
            }
            Request::Remove(player) => match self.remove(player, context) {
                Ok(()) => self.waiters.await_next_write(Waiter::Done(id)),
                Err(refusal) => context.reply(id, Err(refusal)),
            },
        }
    }

    fn on_wake(&mut self, context: &mut Context) {
        if matches!(self.stage, Stage::Stopping { until, .. } if context.now >= until) {
            return self.give_up_stopping(context);
        }
        let Some((lateness, skipped)) = self.schedule.take(context.now) else { return };
        let can_change = matches!(self.stage, Stage::Running)
            && self.durability.status() != Status::New
            && !self.waiters.is_mid_step();
        if !can_change || self.game().phase() == Phase::Finished {
            return;
        }
        self.let_time_pass(context);
        if self.setup.clock == Clock::Manual || self.game().phase() == Phase::Finished {
            return;
        }
        context.report(Report::Lateness(lateness, skipped));
        self.take_due_inputs(context);
        // A bot's command that is refused is simply not taken.
        let _ = self.runner.tick(self.autopilot.as_mut().map(|autopilot| &mut **autopilot as _));
        self.after_tick(context);
    }

    /// Before a manual step of a preset is written, all that its tick takes is.
    fn prepare_step(&mut self, context: &mut Context) {
        if self.game().phase() == Phase::Lobby {
            let _ = self.start();
        }
        self.take_due_inputs(context);
        let _ = self.runner.take_commands(self.autopilot.as_mut().map(|autopilot| &mut **autopilot as _));
    }

    /// Holds run out, lobbies start, and matches that nobody wants end.
    fn let_time_pass(&mut self, context: &mut Context) {
        if self.setup.clock == Clock::Manual {
            self.lobby.note_second(self.runner.game());
        }
        let is_attended = !self.feeds.is_empty();
        for player in self.lobby.lapsed_seats(self.game(), &self.seats, is_attended) {
            self.vacate(player, Departure::Dropped, context);
        }
        if self.lobby.is_over(self.game(), &self.seats) {
            let _ = self.start();
        }
        if self.lobby.is_abandoned(context.now, self.game(), &self.seats) {
            self.end(EndReason::Abandoned);
        }
    }

    fn after_tick(&mut self, context: &mut Context) {
        self.durability.note_tick(self.runner.game());
        if self.game().phase() == Phase::Finished {
            self.begin_ending(true, context);
        } else {
            self.feeds.broadcast(self.runner.game(), true, context);
        }
        context.report(Report::Ticked);
    }

    fn start(&mut self) -> Result<(), Refusal> {
        self.apply(&Command::Start)?;
        if self.setup.has_leader() {
            self.seats.note_leader();
        }
        self.runner.seat_bots(self.setup.bots_per_team);
        let until = self.lobby.hold_until(self.game());
        self.seats.held_until(Tick::MAX).into_iter().for_each(|player| self.hold(player, until));
        Ok(())
    }

    fn hold(&mut self, player: u32, until: Tick) {
        self.seats.set(player, Some(Seat::Held { until }));
        if self.game().player(player).is_some_and(|player| player.connected) {
            let _ = self.apply(&Command::SetConnected { player, connected: false });
        }
    }

    /// Ends a hosted match as its host says. Edits that it has taken run in one last tick, so that none is lost.
    fn finish(&mut self, finish: &Finish, context: &mut Context) -> Result<(), Refusal> {
        self.apply(&inputs::finish(finish)?)?;
        if self.game().phase() != Phase::Finished {
            self.runner.tick(None)?;
            self.after_tick(context);
        }
        Ok(())
    }

    /// A match that has ended already keeps its reason.
    fn end(&mut self, reason: EndReason) {
        let _ = self.apply(&Command::End(reason));
    }

    fn apply(&mut self, command: &Command) -> Result<(), Refusal> {
        self.runner.apply(command)?;
        if !command.waits_for_the_tick() {
            self.feeds.forget_snapshots();
        }
        if self.setup.clock == Clock::Manual {
            if let Command::Leave { player } | Command::SetConnected { player, .. } | Command::SetTeam { player, .. } =
                *command
            {
                self.roster_news.push(player);
            } else if let Command::Join { .. } = command {
                self.roster_news.extend(self.runner.game().players().last().map(|player| player.id));
            }
        }
        Ok(())
    }

    /// Does whatever the last event has made possible.
    fn settle(&mut self, context: &mut Context) {
        if matches!(self.stage, Stage::Over) {
            return;
        }
        self.tend_ending(context);
        if !self.waiters.is_mid_step() {
            for event in self.postponed.take() {
                self.take(event, context);
                self.tend_ending(context);
            }
        }
        if self.ending.is_none() {
            self.feeds.announce_roster(self.runner.game(), std::mem::take(&mut self.roster_news), context);
            self.feeds.serve_snapshots(self.runner.game(), context);
        }
        self.publish(context);
        self.durability.limit_records(self.runner.recorder(), context);
        self.write_if_needed(context);
    }

    /// Tells the matchmaker, and through the next write the cluster, of any change in what they need.
    fn publish(&mut self, context: &mut Context) {
        let game = self.game();
        let now = (game.phase(), self.seats.count(), self.lobby.open_seats(game, &self.seats), game.capacity());
        if self.published.replace(now) != Some(now) {
            context.push(Effect::Publish(listing(&self.setup, self.game(), &self.seats, &self.lobby).into()));
            self.durability.owe(Owed::Metadata);
        }
    }

    fn exit(&mut self, farewell: Refusal, context: &mut Context) {
        self.stage = Stage::Over;
        context.push(Effect::Exit(farewell));
    }

    fn info(&self) -> MatchInfo {
        let game = self.game();
        let bots = game.players().iter().filter(|player| player.bot).map(|bot| Participant {
            id: bot.id,
            team: bot.team,
            name: bot.name.clone(),
            bot: true,
            ..Participant::default()
        });
        let players = self.seats.people().iter().cloned().map(Participant::from).chain(bots);
        let absent = seating::missing(&self.setup, &self.seats, true).into_iter().filter_map(|it| match &it.guest {
            Guest::Subject(subject) => Some(subject.clone()),
            Guest::FormerSeat(_) => None,
        });
        MatchInfo {
            absent: absent.collect(),
            summary: summary(&self.setup, game, &self.seats),
            tick: game.tick(),
            checksum: game.territory().checksum(),
            scores: wire::scores(game),
            standings: wire::standings(game),
            players: players.map(|it| Participant { figures: Some(wire::figures(game, it.id)), ..it }).collect(),
            reason: game.end_reason().map(|reason| reason.name().into()),
            winner: game.winner(),
            credits: wire::credits(game),
            records: wire::records(game),
            data: game.result_data().map(Into::into),
            finished_at: None,
        }
    }
}

impl Core for Match {
    fn handle(&mut self, now: Now, event: Event, effects: &mut Vec<Effect>) {
        if matches!(self.stage, Stage::Over) {
            return;
        }
        let context = &mut Context::new(now, effects);
        let is_input = matches!(&event, Event::Message(_, message) if message.waits_for_the_tick());
        self.take(event, context);
        if !is_input {
            self.settle(context);
        }
    }

    fn wake_at(&self) -> Duration {
        let stop = if let Stage::Stopping { until, .. } = self.stage { Some(until) } else { None };
        let waiting = self.ending.as_ref().map_or_else(|| self.feeds.wake_at(self.game()), Ending::wake_at);
        stop.into_iter().chain(waiting).fold(self.schedule.deadline(), Duration::min)
    }
}

fn summary(setup: &Setup, game: &Game, seats: &Seats) -> MatchSummary {
    let Setup { clock, width, height, .. } = *setup;
    let (id, preset, private) = (setup.id.clone(), setup.preset.clone(), setup.code.is_some());
    let (phase, people) = (wire::phase(game.phase()), seats.count());
    MatchSummary { id, preset, clock, private, phase, width, height, seats: game.capacity(), people }
}

fn listing(setup: &Setup, game: &Game, seats: &Seats, lobby: &Lobby) -> Listing {
    let mut people: Vec<Team> = game.players().iter().filter(|player| !player.bot).map(|player| player.team).collect();
    people.sort_unstable();
    let full = people.chunk_by(PartialEq::eq).filter(|team| team.len() >= game.rules().players_per_team as usize);
    let full_teams = full.map(|team| team[0]).collect();
    Listing { summary: summary(setup, game, seats), open_seats: lobby.open_seats(game, seats), full_teams }
}
