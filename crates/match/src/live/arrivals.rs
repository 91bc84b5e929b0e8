//! Connections that come to a live match, alone or as a party.

use paintwar_game::{Command, Phase, PlayerId};
use paintwar_protocol::Welcome;
use paintwar_territory::Team;

use super::Match;
use crate::{
    Answer, Attach, Closing, Code, Newcomer, Refusal, Report, RequestId, Role,
    durability::{NextWrite, Status},
    effect::Context,
    feeds::{Reader, Scope},
    seating,
    seats::{Departure, Seat},
    stored::Person,
    waiters::{Arrival, Waiter},
    wire,
};

impl Match {
    pub(super) fn attach(&mut self, request: RequestId, attach: Attach, context: &mut Context) {
        if let Err(refusal) = self.admit(request, attach, context) {
            context.reply(request, Err(refusal));
        }
    }

    fn admit(&mut self, request: RequestId, attach: Attach, context: &mut Context) -> Result<(), Refusal> {
        let Attach { connection, format, role, subscription } = attach;
        let reader = Reader { format, scope: Scope::of(subscription, self.game())?, is_host: role == Role::Host };
        let arrival = Arrival { request, connection, reader };
        match role {
            Role::Newcomer(newcomer) => match self.own_seat(&newcomer) {
                Some(player) => self.give_back(player, arrival),
                None => {
                    let player = self.join(newcomer)?;
                    self.waiters.await_next_write(Waiter::Joining(player, arrival));
                }
            },
            Role::Holder(holder) => match self.seats.of_holder(&holder) {
                Some(player) if self.stage.ending().is_none() => self.give_back(player, arrival),
                Some(_) | None => self.deny_seat(request, Code::NotFound.because("the seat is gone")),
            },
            // A resume does not wait, so that it works while the store is down. If this node has lost the match, its
            // next write shows that, and the client resumes again at the new owner.
            Role::Player(player) => match self.seats.get(player) {
                Some(Seat::Taken(_) | Seat::Held { .. }) => self.welcome(arrival, Some(player), context),
                None if self.seats.removed().any(|person| person.id == player) => {
                    self.deny_seat(request, Refusal::removed());
                }
                Some(Seat::Joining) | None => self.deny_seat(request, Refusal::bad_token()),
            },
            Role::Host => {
                self.note_host(connection);
                self.feeds.set_waiting_for_host(false, self.runner.game(), context);
                self.welcome(arrival, None, context);
            }
            Role::Watcher if self.hides_its_players() => {
                return Err(Code::Moving.because("a match from the queue can be watched once it has begun; try again"));
            }
            Role::Watcher => self.welcome(arrival, None, context),
        }
        Ok(())
    }

    pub(super) fn attach_party(&mut self, mut party: Vec<(RequestId, Attach)>, context: &mut Context) {
        let placed = self.place_party(&mut party);
        for (request, attach) in party {
            match &placed {
                Ok(()) => self.attach(request, attach, context),
                Err(refusal) => context.reply(request, Err(refusal.clone())),
            }
        }
    }

    /// Gives each member its team, if the match will take them all.
    fn place_party(&self, party: &mut [(RequestId, Attach)]) -> Result<(), Refusal> {
        if let Some(farewell) = self.stage.farewell() {
            return Err(farewell.clone());
        }
        let newcomers = party.iter_mut().filter_map(|(_, attach)| match &mut attach.role {
            Role::Newcomer(newcomer) => Some(newcomer),
            Role::Player(_) | Role::Holder(_) | Role::Watcher | Role::Host => None,
        });
        let newcomers: Vec<_> = newcomers.filter(|newcomer| self.own_seat(newcomer).is_none()).collect();
        for newcomer in &newcomers {
            self.check_not_removed(newcomer)?;
        }
        if !self.seats.can_list(newcomers.len()) {
            return Err(paintwar_game::Refusal::Full.into());
        }
        let wishes: Vec<_> = newcomers.iter().map(|newcomer| newcomer.team).collect();
        let free = seating::free_seats(&self.setup, self.game(), &self.seats, None);
        let teams = seating::teams_for(&wishes, free, self.game().rules().players_per_team)?;
        for (newcomer, team) in newcomers.into_iter().zip(teams) {
            newcomer.team = Some(team);
        }
        Ok(())
    }

    /// The seat that a second join returns to.
    fn own_seat(&self, newcomer: &Newcomer) -> Option<PlayerId> {
        let by_subject = self.setup.has_roster() && newcomer.subject.is_some();
        let is_same = |person: &&Person| {
            by_subject && person.subject == newcomer.subject
                || newcomer.holder.is_some() && person.holder() == newcomer.holder.as_deref()
                || newcomer.former_seat.is_some() && person.former_seat == newcomer.former_seat
        };
        self.seats.seated().find(is_same).map(|person| person.id)
    }

    /// Another node may have taken the match, and the person may have left it or finished it there. Only a write shows
    /// that none has. It also keeps a token from going out before the store has its seat.
    fn give_back(&mut self, player: PlayerId, arrival: Arrival) {
        self.waiters.await_next_write(Waiter::Returning(player, arrival));
    }

    /// Another node may have taken the match and given out that seat. Only a write shows that none has.
    fn deny_seat(&mut self, request: RequestId, refusal: Refusal) {
        self.waiters.await_next_write(Waiter::Denied(request, refusal));
    }

    fn check_not_removed(&self, newcomer: &Newcomer) -> Result<(), Refusal> {
        for person in self.seats.removed() {
            let is_same = newcomer.subject.is_some() && person.subject == newcomer.subject
                || newcomer.holder.is_some() && person.holder() == newcomer.holder.as_deref()
                || newcomer.former_seat.is_some() && person.former_seat == newcomer.former_seat;
            if is_same {
                return Err(Refusal::removed());
            }
        }
        Ok(())
    }

    /// The team that a newcomer would be seated on, or `None` for whichever the game chooses.
    pub(super) fn check_join(&self, newcomer: &Newcomer) -> Result<Option<Team>, Refusal> {
        if self.own_seat(newcomer).is_some() {
            return Ok(None);
        }
        self.check_not_removed(newcomer)?;
        let team = seating::team_for(newcomer, &self.setup, self.game(), &self.seats)?;
        if self.durability.status() == Status::Failing {
            return Err(Code::StoreUnavailable.because("no seat can be given while the store is down; try again"));
        }
        if !self.seats.can_list(1) {
            return Err(paintwar_game::Refusal::Full.into());
        }
        self.game().check_join(team)?;
        Ok(team)
    }

    fn join(&mut self, newcomer: Newcomer) -> Result<PlayerId, Refusal> {
        let team = self.check_join(&newcomer)?;
        let Newcomer { name, subject, mut holder, has_fixed_team, former_seat, leads, .. } = newcomer;
        if holder == subject {
            holder = None;
        }
        self.apply(&Command::Join { name: name.clone(), team, bot: false })?;
        let (id, team) = self.game().players().last().map_or((0, 0), |player| (player.id, player.team));
        self.seats.add(Person {
            id,
            team,
            name,
            subject,
            holder,
            has_fixed_team,
            former_seat,
            leads,
            ..Person::default()
        });
        self.durability.owe(NextWrite::Metadata);
        if let Some(command) = self.lobby.on_join(self.runner.game(), &self.seats) {
            self.apply_own(&command);
        }
        Ok(id)
    }

    /// Welcomes a newcomer whose seat the store now has, or frees the seat if it has not.
    pub(super) fn finish_join(
        &mut self,
        player: PlayerId,
        arrival: Arrival,
        stored: Result<(), Refusal>,
        context: &mut Context,
    ) {
        match stored.and_then(|()| self.seats.get(player).ok_or_else(Refusal::removed)) {
            Ok(_) => self.welcome(arrival, Some(player), context),
            Err(refusal) => {
                self.seats.forget(player);
                self.vacate(player, Departure::Dropped, context);
                context.reply(arrival.request, Err(refusal));
            }
        }
    }

    /// Welcomes a person back, now that the store has answered. A refusal leaves the seat as it is.
    pub(super) fn finish_return(
        &mut self,
        player: PlayerId,
        arrival: Arrival,
        stored: Result<(), Refusal>,
        context: &mut Context,
    ) {
        if let Err(refusal) = stored {
            context.reply(arrival.request, Err(refusal));
        } else if self.seats.get(player).is_none() || self.stage.ending().is_some() {
            // The seat has gone meanwhile, so the join must be placed afresh.
            context.reply(arrival.request, Err(Refusal::moving()));
        } else {
            self.welcome(arrival, Some(player), context);
        }
    }

    fn welcome(&mut self, arrival: Arrival, player: Option<PlayerId>, context: &mut Context) {
        let Arrival { request, connection, reader } = arrival;
        let mut welcome = Welcome {
            code: self.setup.code.clone(),
            bot_level: (self.setup.has_leader() && self.game().phase() == Phase::Lobby)
                .then(|| self.setup.bot_level.to_string()),
            expected: self.setup.expected.len() as u32,
            no_rematch: !self.setup.allows_rematch,
            ticks_per_send: if self.sends_every_tick() { 0 } else { self.setup.ticks_per_send },
            ranked: self.setup.is_ranked(),
            epoch: self.durability.epoch(),
            epoch_tick: self.epoch_tick,
            ..wire::welcome(&self.setup.id, self.game())
        };
        welcome.rules.say_off = self.setup.say_off;
        if welcome.bot_level.is_some() {
            welcome.leader = self.seats.former_leader();
            if player == Some(welcome.leader) {
                self.announce_lobby(context);
            }
        }
        if let Some(player) = player {
            welcome.player = Some(player);
            welcome.team = self.game().player(player).map(|player| player.team);
            welcome.token = Some(self.setup.key.seat_token(&self.setup.id, player));
            let is_new = self.seats.get(player) == Some(Seat::Joining);
            if let Some(Person { name, subject, .. }) = self.seats.person_mut(player) {
                context.report(Report::Seated {
                    player,
                    connection,
                    name: name.clone(),
                    subject: subject.clone(),
                    is_new,
                });
            }
            match self.seats.set(player, Some(Seat::Taken(connection))) {
                Some(Seat::Taken(old)) => {
                    let replaced = Code::Replaced.because("a newer connection has the seat");
                    self.feeds.close(old, Closing::Refused(replaced), context);
                    // The new connection cannot know what the old one held.
                    self.apply_own(&Command::SetConnected { player, connected: true });
                }
                Some(Seat::Held { .. }) => self.apply_own(&Command::SetConnected { player, connected: true }),
                Some(Seat::Joining) | None => {}
            }
        }
        self.feeds.admit(connection, reader, welcome, self.runner.game(), context);
        context.reply(request, Ok(Answer::Done));
    }
}
