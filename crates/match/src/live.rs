//! A live match. Each of its parts owns its state, and this passes events among them.

mod arrivals;
mod connections;
mod controls;
mod ranked;
mod referee;
mod steps;
mod writes;

use std::{sync::Arc, time::Duration};

use paintwar_bots::Bots;
use paintwar_game::{Command, EndReason, Game, Phase, PlayerId};
use paintwar_protocol::{
    Finish, ServerMessage,
    http::{Clock, MatchInfo},
};
use paintwar_script::{Memory, Script};
use paintwar_territory::Tick;

use crate::{
    Answer, Autopilot, Core, Effect, Event, Limits, Now, Refusal, Report, Request, RequestId, Runner, Setup,
    clock::MatchClock,
    durability::{Durability, NextWrite, Status},
    effect::Context,
    feeds::Feeds,
    listing,
    lobby::Lobby,
    reading,
    relay::Relay,
    schedule::Schedule,
    seats::{Actor, Departure, Seat, Seats},
    stage::Stage,
    stored::{Loaded, People, Person, Position, RefereeMemory},
    timed::Timed,
    waiters::{Waiter, Waiters},
};

/// How long a stop waits for a store that hangs, which leaves time to say goodbye before the process exits.
const STOP_PATIENCE: Duration = Duration::from_secs(3);

/// A match that this node is running.
///
/// # Its stages
///
/// ```text
/// Creating ──first write kept──▶ Running ──game finishes──▶ Ending ──result kept──▶ Over
///     └──────────────────────────────┴────────Event::Stop──────┴──▶ Stopping ──all written──▶ Over
/// ```
///
/// A match that is [resumed](Self::resume) begins as `Running`. Ticks run only then. A match is `Over` at once if the
/// store says that it has another owner, or refuses its first write.
///
/// # The order within one event
///
/// 1. The event is taken. A wake lets holds and lobbies run out, takes the inputs that are due and the bots' commands,
///    runs a tick and then the script, and sends what they changed.
/// 2. If the game has finished, the result is made. Clients hear of it once the store has it, or after two seconds.
/// 3. Events that waited for a manual step are taken, and clients that wait for a snapshot are served.
/// 4. Any change in its listing is published.
/// 5. A write starts, if one is due and none is in flight.
///
/// A player's input changes nothing before the next tick, so it needs only step 1.
pub struct Match {
    setup: Arc<Setup>,
    stage: Stage,
    /// The game, and the records of it that have yet to be written.
    runner: Runner,
    /// What plays the seats that have no person, if anything does.
    autopilot: Option<Box<dyn Autopilot>>,
    clock: MatchClock,
    /// When the next tick is due. Under a manual clock it comes once a second, to let holds run out.
    schedule: Schedule,
    seats: Seats,
    lobby: Lobby,
    /// Inputs that wait for the tick that they name.
    timed: Timed,
    /// How much each sender has said.
    relay: Relay,
    /// Every connection, and what it is sent.
    feeds: Feeds,
    /// While no tick is coming, the players whose coming or going has yet to be sent.
    roster_news: Vec<PlayerId>,
    /// What its script or its host has stored with it.
    referee: RefereeMemory,
    /// Whether the script has run, been sent a command or lost a player, since `referee` was brought up to date.
    has_unsaved_script: bool,
    /// In a ranked match, whether a seat has been given up since the teams were last looked at.
    may_have_deserted_team: bool,
    /// How the store stands with the match.
    durability: Durability,
    /// Requests that are answered once a write has been kept.
    waiters: Waiters,
    /// The tick at which this owner took the match up.
    epoch_tick: Tick,
    /// The phase, the people, the open seats, all seats and whether it has a host, as the matchmaker has them.
    published: Option<(Phase, u32, u32, u32, bool)>,
}

impl Match {
    /// A match that the store has yet to hear of. It stays at tick 0 until it has.
    pub fn new(now: Now, setup: Arc<Setup>, game: Game, limits: Limits) -> Self {
        Self::assemble(now, setup, (game, Memory::default()), People::default(), None, limits)
    }

    /// Goes on with a stored match. Every person's seat is held afresh.
    pub fn resume(now: Now, loaded: Loaded, limits: Limits) -> Self {
        let Loaded { setup, people, game, position, referee, script_memory, ends_with_step } = loaded;
        let mut resumed = Self::assemble(now, setup.into(), (game, script_memory), people, Some(position), limits);
        resumed.feeds.set_host_state(referee.host_state.clone());
        resumed.referee = referee;
        if ends_with_step {
            // The script had yet to run for that tick, or what it did was lost. Either way it does the same now.
            resumed.runner.run_script();
            resumed.has_unsaved_script = true;
        }
        let until = resumed.lobby.hold_until(resumed.game());
        let people: Vec<_> = resumed.game().players().iter().filter(|it| !it.bot).map(|it| (it.id, it.team)).collect();
        for (player, team) in people {
            // The journal may have a change of team that came after the last metadata.
            if let Some(person) = resumed.seats.person_mut(player) {
                person.team = team;
            }
            resumed.hold(player, until);
        }
        resumed
    }

    fn assemble(
        now: Now,
        setup: Arc<Setup>,
        (game, memory): (Game, Memory),
        people: People,
        stored: Option<Position>,
        limits: Limits,
    ) -> Self {
        let rate = if setup.clock == Clock::Manual { 1 } else { game.rules().tick_rate };
        Self {
            stage: if stored.is_some() { Stage::Running } else { Stage::Creating },
            autopilot: if setup.bots_per_team > 0 { Some(Box::new(Bots::new(setup.bot_level))) } else { None },
            clock: MatchClock::new(setup.clock),
            schedule: Schedule::new(rate, now.steady),
            seats: Seats::new(people),
            lobby: Lobby::new(now.steady, setup.clone(), limits),
            timed: Timed::default(),
            relay: Relay::default(),
            feeds: Feeds::new(&game),
            durability: Durability::new(stored, limits.journal_bytes),
            waiters: Waiters::default(),
            epoch_tick: game.tick(),
            published: None,
            roster_news: Vec::new(),
            referee: RefereeMemory::default(),
            has_unsaved_script: false,
            may_have_deserted_team: setup.is_ranked(),
            runner: Runner::new(
                game,
                setup.script.clone().map(|source| Script::resume(source, memory, limits.cpu_clock)),
            ),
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
        if self.must_wait_for_step(&event) {
            return self.postpone(event, context);
        }
        match event {
            Event::Wake => self.on_wake(context),
            Event::Request(id, request) => self.on_request(id, request, context),
            Event::Party(party) => self.attach_party(party, context),
            Event::Banned(subjects) => {
                let is_banned = |person: &&Person| person.subject.as_ref().is_some_and(|it| subjects.contains(it));
                let banned: Vec<_> = self.seats.seated().filter(is_banned).map(|person| person.id).collect();
                for player in banned {
                    self.vacate(player, Departure::Removed(Refusal::banned()), context);
                }
            }
            Event::Message(connection, message) => self.on_message(connection, &message, context),
            Event::Expelled(connection) => {
                if let Some(Actor::Player(player)) = self.seats.actor(connection) {
                    self.vacate(player, Departure::Removed(Refusal::banned()), context);
                }
            }
            Event::Notice(notice) => self.feeds.tell_all(&ServerMessage::Notice(*notice), context),
            Event::Closed(connection) => self.detach(connection, context),
            Event::Behind(connection) => self.feeds.on_behind(connection, context),
            Event::Drained(connection) => self.feeds.on_drained(connection, self.runner.game()),
            Event::Stored(outcome) => self.on_stored(outcome, context),
            Event::CutOff(is_cut_off) => self.schedule.set_suspended(is_cut_off),
            Event::Recheck => {
                self.durability.owe(NextWrite::Checkpoint);
                self.durability.hurry();
            }
            Event::Stop(farewell) => {
                if self.stage.farewell().is_none() {
                    self.stage.begin_stopping(context.now + STOP_PATIENCE, farewell);
                    self.durability.owe(NextWrite::Metadata);
                    self.durability.owe_checkpoint_if_worth_it(self.runner.game());
                    self.durability.hurry();
                }
            }
            Event::Panicked => self.end(EndReason::Failed),
        }
    }

    fn on_request(&mut self, id: RequestId, request: Request, context: &mut Context) {
        if let Some(farewell) = self.stage.farewell() {
            return context.reply(id, Err(farewell.clone()));
        }
        match request {
            Request::Attach(attach) => self.attach(id, *attach, context),
            Request::Created if self.durability.status() == Status::New => self.waiters.await_first_write(id),
            Request::Created => context.reply(id, Ok(Answer::Done)),
            Request::Info | Request::Inspect if self.stage.ending().is_some() => self.waiters.await_result(id),
            Request::Inspect => context.reply(id, Ok(Answer::Inspection(self.inspection().into()))),
            Request::Info if self.hides_its_players() => {
                context.reply(id, Ok(Answer::Info(MatchInfo { players: Vec::new(), ..self.info() }.into())));
            }
            Request::Info => context.reply(id, Ok(Answer::Info(self.info().into()))),
            Request::KeepAlive => {
                self.lobby.note_life(context.now);
                context.reply(id, Ok(Answer::Done));
            }
            Request::Step(step) => self.queue_step(id, step, context),
            Request::End => {
                self.referee.was_cut_short |= self.game().phase() != Phase::Finished;
                // If it has ended already, this is a retry or a race, and the answer is the same.
                if self.game().has_waiting_edits() && self.game().phase() != Phase::Finished {
                    self.finish(&Finish::default(), context).expect("a match can always end by its scores");
                } else {
                    self.end(EndReason::Stopped);
                }
                self.waiters.await_result(id);
            }
            Request::Finish(_) if self.game().phase() == Phase::Finished => self.waiters.await_result(id),
            Request::Finish(finish) => match self.require_host().and_then(|()| self.finish(&finish, context)) {
                Ok(()) => self.waiters.await_result(id),
                Err(refusal) => context.reply(id, Err(refusal)),
            },
            Request::CheckJoin(newcomer) => context.reply(id, self.check_join(&newcomer).map(|_| Answer::Done)),
            Request::Release(holder) => {
                if let Some(player) = self.seats.of_holder(&holder)
                    && self.stage.ending().is_none()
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
        if !matches!(self.stage, Stage::Running) || self.waiters.is_mid_step() || self.game().phase() == Phase::Finished
        {
            return;
        }
        self.let_time_pass(context);
        if self.clock.is_manual() || self.game().phase() == Phase::Finished {
            return;
        }
        // The last edits of a host that has gone are still run.
        if self.waits_for_host() && !self.game().has_waiting_edits() {
            return;
        }
        context.report(Report::Lateness(lateness, skipped));
        self.take_due_inputs(context);
        self.take_bots_commands();
        self.runner.step();
        self.after_tick(context);
    }

    fn take_bots_commands(&mut self) {
        if let Some(autopilot) = &mut self.autopilot {
            // An embedder's autopilot may ask for anything. What is refused is left out, as a player's input would be.
            self.runner.take_commands(&mut **autopilot).ok();
        }
    }

    /// Holds run out, lobbies start, and matches that nobody wants end.
    fn let_time_pass(&mut self, context: &mut Context) {
        if self.clock.is_manual() {
            self.lobby.note_second(self.runner.game());
        }
        let is_attended = !self.feeds.is_empty();
        for player in self.lobby.lapsed_seats(self.game(), &self.seats, is_attended) {
            self.vacate(player, Departure::Dropped, context);
        }
        if self.lobby.is_over(self.game(), &self.seats) {
            self.start().expect("a lobby can always be ended");
        }
        self.forfeit_deserted_teams();
        if self.lobby.is_abandoned(context.now, self.game(), &self.seats) {
            self.end(EndReason::Abandoned);
        }
    }

    fn after_tick(&mut self, context: &mut Context) {
        self.after_referee(context);
        self.durability.note_tick(self.runner.game());
        if self.game().phase() == Phase::Finished {
            self.begin_ending(true, context);
        } else if self.sends_every_tick() {
            self.feeds.broadcast(self.runner.game(), true, context);
        } else {
            context.push(Effect::Gather);
            self.feeds.broadcast(self.runner.game(), true, context);
            let is_due = self.game().tick().is_multiple_of(self.setup.ticks_per_send);
            context.push(if is_due { Effect::Flush } else { Effect::Hold });
        }
        context.report(Report::Ticked);
    }

    /// On a manual clock the next tick may never come.
    fn sends_every_tick(&self) -> bool {
        self.setup.ticks_per_send <= 1 || self.clock.is_manual()
    }

    fn start(&mut self) -> Result<(), Refusal> {
        self.apply(&Command::Start)?;
        if self.setup.has_leader() {
            self.seats.note_leader();
        }
        self.runner.seat_bots(self.setup.bots_per_team);
        let until = self.lobby.hold_until(self.game());
        for player in self.seats.held_until(Tick::MAX) {
            self.hold(player, until);
        }
        Ok(())
    }

    fn hold(&mut self, player: PlayerId, until: Tick) {
        self.seats.set(player, Some(Seat::Held { until }));
        if self.game().player(player).is_some_and(|player| player.connected) {
            self.apply_own(&Command::SetConnected { player, connected: false });
        }
    }

    /// A match that has ended already keeps its reason.
    fn end(&mut self, reason: EndReason) {
        self.apply_own(&Command::End(reason));
    }

    /// Applies a command of the match's own, which only a finished game may refuse.
    fn apply_own(&mut self, command: &Command) {
        if self.game().phase() != Phase::Finished {
            let outcome = self.apply(command);
            debug_assert_eq!(outcome, Ok(()), "{command:?}");
        }
    }

    fn apply(&mut self, command: &Command) -> Result<(), Refusal> {
        debug_assert!(!self.waiters.is_mid_step(), "nothing comes between a manual step and its tick");
        self.runner.apply(command)?;
        self.has_unsaved_script |= command.may_unseat() && self.game().phase().is_in_play();
        if !command.waits_for_the_tick() {
            self.feeds.forget_snapshots();
        }
        if self.clock.is_manual() || self.waits_for_host() {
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
        if matches!(self.stage, Stage::Running) {
            self.forfeit_deserted_teams();
        }
        self.note_start(context);
        self.tend_ending(context);
        if !self.waiters.is_mid_step()
            && let Some(manual) = self.clock.manual()
        {
            for event in manual.postponed.take() {
                self.take(event, context);
                self.tend_ending(context);
            }
        }
        if self.stage.ending().is_none() {
            self.feeds.set_waiting_for_host(self.waits_for_host(), self.runner.game(), context);
            self.feeds.announce_roster(self.runner.game(), std::mem::take(&mut self.roster_news), context);
            self.feeds.serve_snapshots(self.runner.game(), context);
        }
        self.publish(context);
        self.durability.limit_records(self.runner.recorder(), context);
        self.write_if_needed(context);
        self.assert_invariants();
    }

    /// A match that was loaded in play keeps the time that it has, or its lack of one.
    fn note_start(&mut self, context: &Context) {
        let was_waiting = matches!(self.stage, Stage::Creating) || matches!(self.published, Some((Phase::Lobby, ..)));
        let has_begun = self.game().phase().is_in_play() || self.game().end_reason() == Some(EndReason::Forfeit);
        if was_waiting && has_begun && self.setup.started_at.is_none() {
            Arc::make_mut(&mut self.setup).started_at = Some(context.unix_seconds);
        }
    }

    /// Tests and the fault simulation run with these on.
    fn assert_invariants(&self) {
        let is_finished = self.game().phase() == Phase::Finished;
        debug_assert_eq!(self.stage.ending().is_some(), is_finished, "a finished game, and only that, has a result");
        debug_assert_eq!(self.waiters.flight.is_some(), self.durability.is_writing(), "each write has its waiters");
        debug_assert!(self.waiters.next.is_empty() || self.durability.is_writing(), "nobody waits for no write");
        debug_assert!(
            is_finished || self.seats.count() as usize == self.game().players().iter().filter(|it| !it.bot).count(),
            "every person in the game has a seat"
        );
    }

    /// Tells the matchmaker, and through the next write the cluster, of any change in what they need.
    fn publish(&mut self, context: &mut Context) {
        let game = self.game();
        let open_seats = self.lobby.open_seats(game, &self.seats);
        let now = (game.phase(), self.seats.count(), open_seats, game.capacity(), self.seats.has_host());
        if self.published.replace(now) != Some(now) {
            context.push(Effect::Publish(listing::listing(&self.setup, self.game(), &self.seats, &self.lobby).into()));
            self.durability.owe(NextWrite::Metadata);
        }
    }

    fn exit(&mut self, farewell: Refusal, context: &mut Context) {
        self.stage = Stage::Over;
        context.push(Effect::Exit(farewell));
    }

    /// What the admin is shown.
    fn inspection(&self) -> MatchInfo {
        let mut info = self.info();
        info.summary.code.clone_from(&self.setup.code);
        info.script_state = Memory::from_bytes(&self.referee.script).ok().map(|memory| memory.describe());
        info
    }

    fn info(&self) -> MatchInfo {
        MatchInfo { state: self.referee.host_state.clone(), ..listing::info(&self.setup, self.game(), &self.seats) }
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
        let mut soonest = self.schedule.deadline();
        if let Stage::Stopping { until, .. } = self.stage {
            soonest = soonest.min(until);
        }
        let waiting = match self.stage.ending() {
            Some(ending) => ending.withheld.as_ref().map(|withheld| withheld.until),
            None => self.feeds.wake_at(self.game()),
        };
        soonest.min(waiting.unwrap_or(soonest))
    }
}
