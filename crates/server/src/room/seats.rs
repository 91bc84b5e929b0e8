//! Seats and the lobby.
//!
//! A person's seat is *joining* until the store has it, then *taken* by one connection or *held* for a resume.

use paintwar_game::{Command, EndReason, Phase, PlayerId};
use paintwar_protocol::{
    ClientMessage, Edit, Welcome,
    http::{Clock, Participant},
};
use paintwar_territory::Tick;
use tokio::time::Instant;

use super::{Origin, Peer, Reply, Role, Room, Waiter};
use crate::{
    feeds::{ConnectionId, Scope, Wish},
    outbox::Closing,
    refusal::{Code, Refusal},
    wire,
};

/// The most people who may pass through one match, since its result lists them all.
const MAX_PARTICIPANTS: usize = 10_000;
/// How long a lobby that a player made waits for that player to be seated.
const FIRST_JOIN_SECONDS: u32 = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Seat {
    Joining,
    Taken(ConnectionId),
    /// In ticks, so that time spent down does not count.
    Held {
        until: Tick,
    },
}

pub struct Joining {
    player: PlayerId,
    peer: Peer,
    scope: Scope,
    reply: Reply<()>,
}

impl Room {
    pub(super) fn attach(&mut self, peer: Peer, role: Role, wish: Wish, reply: Reply<()>) {
        let is_seated = |player| self.seats.get(player).is_some_and(|seat| *seat != Seat::Joining);
        let refusal = match (wish.scope(&self.game), role) {
            (Err(refusal), _) => refusal,
            (_, Role::Player(player)) if !is_seated(&player) => Refusal::bad_token(),
            (Ok(scope), Role::Newcomer { name, team, subject }) => match self.join(name, team, subject) {
                Ok(player) => return self.waiting.push(Waiter::Joining(Joining { player, peer, scope, reply })),
                Err(refusal) => refusal,
            },
            (Ok(scope), role) => return self.admit(peer, role, scope, reply),
        };
        let _ = reply.send(Err(refusal));
    }

    fn join(&mut self, name: String, team: Option<u16>, subject: Option<String>) -> Result<PlayerId, Refusal> {
        if self.journal.is_failing {
            return Err(Code::StoreUnavailable.because("no seat can be given while the store is down; try again"));
        }
        if self.meta.people.len() >= MAX_PARTICIPANTS {
            return Err(paintwar_game::Refusal::Full.into());
        }
        self.apply(&Command::Join { name: name.clone(), team, bot: false })?;
        let (id, team) = self.game.players().last().map_or((0, 0), |player| (player.id, player.team));
        self.seats.insert(id, Seat::Joining);
        self.meta.people.push(Participant { id, team, name, bot: false, left: false, subject });
        self.journal.needs_meta = true;
        if self.game.phase() == Phase::Lobby
            && self.game.phase_ends_at().is_none()
            && self.setup.origin != Origin::Player
        {
            self.apply(&Command::SetLobbyEnd(Some(self.game.tick() + self.setup.lobby_ticks)))?;
        }
        Ok(id)
    }

    /// Welcomes a newcomer whose seat the store now has, or frees the seat if it has not.
    pub(super) fn settle_join(&mut self, Joining { player, peer, scope, reply }: Joining, stored: Result<(), Refusal>) {
        match stored.and_then(|()| self.seats.get(&player).map(drop).ok_or_else(removed)) {
            Ok(()) if !reply.is_closed() => self.admit(peer, Role::Player(player), scope, reply),
            outcome => {
                self.meta.people.retain(|person| person.id != player);
                self.vacate(player, Closing::Done);
                let _ = reply.send(outcome);
            }
        }
    }

    fn admit(&mut self, peer: Peer, role: Role, scope: Scope, reply: Reply<()>) {
        if reply.send(Ok(())).is_err() {
            return;
        }
        let id = &self.setup.id;
        let mut welcome = Welcome {
            code: self.setup.code.clone(),
            epoch: self.journal.epoch,
            epoch_tick: self.epoch_tick,
            ..wire::welcome(id, &self.game)
        };
        if let Role::Player(player) = role {
            welcome.player = Some(player);
            welcome.team = self.game.player(player).map(|player| player.team);
            welcome.token = Some(self.setup.key.seat_token(id, player));
            match self.seats.insert(player, Seat::Taken(peer.id)) {
                Some(Seat::Taken(old)) => {
                    self.roles.remove(&old);
                    self.feeds.close(old, Closing::Refused(Code::Replaced.because("a newer connection has the seat")));
                }
                Some(Seat::Held { .. }) => drop(self.apply(&Command::SetConnected { player, connected: true })),
                _ => {}
            }
        }
        if !matches!(role, Role::Watcher) {
            self.roles.insert(peer.id, role);
        }
        self.feeds.admit(peer.id, peer.outbox, scope, welcome);
    }

    pub(super) fn detach(&mut self, connection: ConnectionId) {
        self.feeds.close(connection, Closing::Done);
        // A connection that was replaced has no role any more, so its close cannot unseat the newer one.
        match self.roles.remove(&connection) {
            Some(Role::Player(player)) => {
                // Friends leave a private lobby for a moment to pass its code on, and no stranger is kept waiting.
                let is_short = self.game.phase() == Phase::Lobby && self.setup.origin == Origin::QuickJoin;
                let config = &self.hub.config;
                self.hold(player, if is_short { config.lobby_hold_seconds } else { config.seat_hold_seconds });
            }
            Some(_) => self.idle_since = Instant::now(),
            None => {}
        }
    }

    pub(super) fn hold(&mut self, player: PlayerId, seconds: u32) {
        self.seats.insert(player, Seat::Held { until: self.game.tick() + seconds * self.game.rules().tick_rate });
        if self.game.player(player).is_some_and(|player| player.connected) {
            let _ = self.apply(&Command::SetConnected { player, connected: false });
        }
    }

    pub(super) fn remove(&mut self, player: PlayerId) -> Result<(), Refusal> {
        if self.game.phase() == Phase::Finished {
            return Err(Refusal::finished());
        }
        self.seats.get(&player).ok_or_else(|| Code::NotFound.because("no person has that seat"))?;
        self.vacate(player, Closing::Refused(removed()));
        Ok(())
    }

    fn vacate(&mut self, player: PlayerId, closing: Closing) {
        if let Some(Seat::Taken(connection)) = self.seats.remove(&player) {
            self.roles.remove(&connection);
            self.feeds.close(connection, closing);
        }
        if self.apply(&Command::Leave { player }).is_err() {
            return;
        }
        (self.journal.needs_meta, self.idle_since) = (true, Instant::now());
        if self.game.phase() == Phase::Lobby {
            self.meta.people.retain(|person| person.id != player);
        } else {
            self.meta.people.iter_mut().filter(|person| person.id == player).for_each(|person| person.left = true);
            self.seat_bots();
        }
        if self.seats.is_empty() {
            let _ = match (self.setup.origin, self.game.phase()) {
                (Origin::Demo, _) => Ok(()),
                (Origin::Backend, Phase::Lobby) => self.apply(&Command::SetLobbyEnd(None)),
                _ => self.apply(&Command::End(EndReason::Abandoned)),
            };
        }
    }

    pub(super) fn take_message(&mut self, connection: ConnectionId, message: &ClientMessage) -> Result<(), Refusal> {
        match (self.roles.get(&connection), message) {
            (Some(&Role::Player(player)), ClientMessage::Move(input)) => {
                self.apply(&Command::Move { player, direction: wire::direction(input.dir), seq: input.seq })
            }
            (Some(&Role::Player(player)), ClientMessage::Cast(cast)) => {
                if cast.x.is_some() != cast.y.is_some() {
                    return Err(Code::BadRequest.because("a target needs both `x` and `y`"));
                }
                let skill = self.game.rules().skills.iter().position(|skill| skill.name == cast.skill);
                let skill = skill.ok_or(paintwar_game::Refusal::UnknownSkill)? as u8;
                self.apply(&Command::Cast { player, skill, target: cast.x.zip(cast.y), seq: cast.seq })
            }
            (Some(&Role::Player(player)), ClientMessage::Start) => {
                if self.setup.origin != Origin::Player || self.seats.keys().next() != Some(&player) {
                    return Err(Code::NotAllowed.because("only a private match's creator starts it"));
                }
                self.start()
            }
            (Some(&Role::Player(player)), ClientMessage::Leave) => {
                self.vacate(player, Closing::Done);
                Ok(())
            }
            (_, ClientMessage::Leave) => {
                self.detach(connection);
                Ok(())
            }
            (Some(Role::Host), ClientMessage::Edit { .. }) if self.setup.clock == Clock::Manual => {
                Err(Code::WrongClock.because("a manual clock takes its edits with `step`"))
            }
            (Some(Role::Host), ClientMessage::Edit { edits }) => {
                self.apply(&Command::Edit(Edit::convert(edits).map_err(|fault| Code::BadRequest.because(fault))?))
            }
            _ => self.feeds.handle(connection, message, &self.game),
        }
    }

    /// What happens to seats with time: holds run out, lobbies start, and matches that nobody wants end.
    pub(super) fn tend_seats(&mut self) {
        let tick = self.game.tick();
        while let Some((&player, _)) =
            self.seats.iter().find(|(_, seat)| matches!(seat, Seat::Held { until } if *until <= tick))
        {
            self.vacate(player, Closing::Done);
        }
        if self.game.phase() == Phase::Lobby && self.is_lobby_over() {
            let _ = self.start();
        }
        let lobby_seconds = if self.game.phase() == Phase::Lobby { tick / self.game.rules().tick_rate } else { 0 };
        if self.setup.origin == Origin::Player && lobby_seconds >= self.hub.config.idle_match_seconds {
            let _ = self.apply(&Command::End(EndReason::Abandoned));
        }
        if self.seats.is_empty() && self.roles.is_empty() && self.setup.origin != Origin::Demo {
            let is_backends = self.setup.origin == Origin::Backend;
            let patience = if is_backends { self.hub.config.idle_match_seconds } else { FIRST_JOIN_SECONDS };
            if self.idle_since.elapsed().as_secs() >= patience.into() {
                let _ = self.apply(&Command::End(EndReason::Abandoned));
            }
        }
    }

    fn is_lobby_over(&self) -> bool {
        let Some(end) = self.game.phase_ends_at() else { return self.setup.origin == Origin::Demo };
        let present = self.seats.values().filter(|seat| matches!(seat, Seat::Taken(_))).count();
        // It waits a moment for whoever has dropped to come back or be dropped, so that nobody starts with a ghost.
        let wait = if present == self.seats.len() { 0 } else { self.hub.config.lobby_hold_seconds };
        present == self.setup.seats as usize
            || present > 0 && self.game.tick() >= end + wait * self.game.rules().tick_rate
    }

    fn start(&mut self) -> Result<(), Refusal> {
        self.apply(&Command::Start)?;
        self.seat_bots();
        let held = self.seats.iter().filter(|(_, seat)| matches!(seat, Seat::Held { .. }));
        for player in held.map(|(&player, _)| player).collect::<Vec<_>>() {
            self.hold(player, self.hub.config.seat_hold_seconds);
        }
        Ok(())
    }

    fn seat_bots(&mut self) {
        let record = |command: &Command| self.journal.record(|recorder| recorder.command(command));
        paintwar_bots::fill_seats(&mut self.game, self.setup.bots_per_team, record);
    }

    /// The seats that quick join may fill. A lobby that holds only ghosts offers none.
    pub(super) fn open_seats(&self) -> u32 {
        let phase = self.game.phase();
        let is_open = self.setup.origin == Origin::QuickJoin
            && (phase == Phase::Lobby || phase == Phase::Playing && self.game.rules().drop_in)
            && (self.seats.is_empty() || self.seats.values().any(|seat| !matches!(seat, Seat::Held { .. })))
            && self.meta.people.len() < MAX_PARTICIPANTS;
        if is_open { self.setup.seats - self.seats.len() as u32 } else { 0 }
    }
}

fn removed() -> Refusal {
    Code::Removed.because("an admin has removed this player")
}
