//! When a match starts, whom it waits for, and when it is given up. It decides, and the match acts.

use std::{sync::Arc, time::Duration};

use paintwar_game::{Command, EndReason, Game, Phase, PlayerId};
use paintwar_protocol::http::Clock;
use paintwar_territory::Tick;

use crate::{Company, Limits, Origin, Setup, seating, seats::Seats};

/// How long a lobby that a player made waits for that player to be seated.
const FIRST_JOIN_SECONDS: u32 = 10;

/// How long a lobby with weapons goes on once everyone is there, so that the last to come can choose one.
const CHOOSING_SECONDS: u32 = 5;

/// The longest that a private lobby lasts, even with people in it.
const MAX_LOBBY_SECONDS: u32 = 86_400;

pub struct Lobby {
    setup: Arc<Setup>,
    limits: Limits,
    /// The last sign of life from someone who has no seat now.
    idle_since: Duration,
    /// Under a manual clock, the ticks that would have run by now, since holds go by real time.
    ticks_waited: Tick,
    /// It is given once, or leaving and joining could keep a match from ever starting.
    has_given_time_to_choose: bool,
}

impl Lobby {
    pub fn new(now: Duration, setup: Arc<Setup>, limits: Limits) -> Self {
        Self { setup, limits, idle_since: now, ticks_waited: 0, has_given_time_to_choose: false }
    }

    pub fn note_life(&mut self, now: Duration) {
        self.idle_since = now;
    }

    /// To be called once a second under a manual clock.
    pub fn note_second(&mut self, game: &Game) {
        self.ticks_waited = (self.ticks_waited + game.rules().tick_rate).min(paintwar_territory::MAX_TICK);
    }

    /// The time that holds are counted in.
    pub fn tick(&self, game: &Game) -> Tick {
        if self.setup.clock == Clock::Manual { self.ticks_waited } else { game.tick() }
    }

    /// The tick until which a seat is held from now.
    pub fn hold_until(&self, game: &Game) -> Tick {
        self.tick(game) + self.limits.seat_hold_seconds * game.rules().tick_rate
    }

    /// The same for a connection that has just dropped. Friends leave a private lobby for a moment to pass its code
    /// on, but no stranger is kept waiting.
    pub fn hold_dropped_until(&self, game: &Game) -> Tick {
        if game.phase() == Phase::Lobby && self.setup.origin.company() == Company::Strangers {
            game.tick() + self.limits.lobby_hold_seconds * game.rules().tick_rate
        } else {
            self.hold_until(game)
        }
    }

    /// The seats whose hold has run out. A private lobby keeps its creator's for as long as anyone is there.
    pub fn lapsed_seats(&self, game: &Game, seats: &Seats, is_attended: bool) -> Vec<PlayerId> {
        let mut lapsed = seats.held_until(self.tick(game));
        if is_attended && self.setup.origin.company() == Company::Friends && game.phase() == Phase::Lobby {
            lapsed.retain(|&player| Some(player) != seats.first());
        }
        lapsed
    }

    /// What follows from a join: the first one starts the countdown, and the last may leave time to choose a weapon.
    pub fn on_join(&mut self, game: &Game, seats: &Seats) -> Option<Command> {
        let has_countdown = game.phase() == Phase::Lobby
            && !game.rules().is_hosted()
            && self.setup.origin.company() != Company::Friends
            && self.setup.clock != Clock::Manual;
        if !has_countdown {
            return None;
        }
        let Some(end) = game.phase_ends_at() else {
            return Some(Command::SetLobbyEnd(Some(game.tick() + self.setup.lobby_ticks)));
        };
        let choosing_ticks = self.choosing_ticks(game);
        let is_due = self.is_complete(seats) || end < game.tick() + choosing_ticks;
        if choosing_ticks == 0 || !is_due || self.has_given_time_to_choose {
            return None;
        }
        self.has_given_time_to_choose = true;
        Some(Command::SetLobbyEnd(Some(game.tick() + choosing_ticks)))
    }

    fn choosing_ticks(&self, game: &Game) -> Tick {
        let has_weapons = game.rules().skills.iter().any(|skill| skill.traits.is_weapon);
        if has_weapons { self.setup.lobby_ticks.min(CHOOSING_SECONDS * game.rules().tick_rate) } else { 0 }
    }

    /// Whether there is nobody left to wait for.
    fn is_complete(&self, seats: &Seats) -> bool {
        let have_all_come = !self.setup.expected.is_empty()
            && seats.present() == seats.count()
            && seating::missing(&self.setup, seats, false).is_empty();
        seats.present() == self.setup.seats || have_all_come
    }

    /// What follows when the last person has left.
    pub fn on_empty(&self, game: &Game) -> Option<Command> {
        match self.setup.origin.company() {
            Company::Bots => None,
            Company::Invited if game.rules().is_hosted() => None,
            // Its teams forfeit instead. In its lobby, those who have yet to come are still owed their win.
            Company::Invited if self.setup.is_ranked() => None,
            Company::Invited if game.phase() == Phase::Lobby => Some(Command::SetLobbyEnd(None)),
            Company::Invited | Company::Strangers | Company::Friends => Some(Command::End(EndReason::Abandoned)),
        }
    }

    pub fn is_over(&self, game: &Game, seats: &Seats) -> bool {
        if game.phase() != Phase::Lobby {
            return false;
        }
        if game.rules().is_hosted() {
            return seats.present() >= game.rules().min_players;
        }
        let Some(end) = game.phase_ends_at() else { return self.setup.origin.company() == Company::Bots };
        let present = seats.present();
        // It waits a moment for whoever has dropped to come back or be dropped, so that nobody starts with a ghost.
        let wait = if present == seats.count() { 0 } else { self.limits.lobby_hold_seconds };
        self.is_complete(seats) && self.choosing_ticks(game) == 0
            || present > 0 && game.tick() >= end + wait * game.rules().tick_rate
    }

    pub fn is_abandoned(&self, now: Duration, game: &Game, seats: &Seats) -> bool {
        let is_deserted_for = |seconds: u32| seats.is_deserted() && (now - self.idle_since).as_secs() >= seconds.into();
        let idle = self.limits.idle_match_seconds;
        match self.setup.origin.company() {
            Company::Bots => false,
            // Nothing can happen without the host, whoever is seated.
            Company::Invited if game.rules().has_host() => {
                !seats.has_host() && (now - self.idle_since).as_secs() >= idle.into()
            }
            Company::Invited if self.setup.origin == Origin::Queue => {
                is_deserted_for(self.setup.lobby_ticks / game.rules().tick_rate)
            }
            Company::Invited => is_deserted_for(idle),
            Company::Strangers => is_deserted_for(FIRST_JOIN_SECONDS),
            Company::Friends => {
                is_deserted_for(FIRST_JOIN_SECONDS)
                    || game.phase() == Phase::Lobby
                        && game.tick() / game.rules().tick_rate >= idle.max(MAX_LOBBY_SECONDS)
            }
        }
    }

    /// The seats that quick join may fill. Nobody is matched with ghosts alone, unless people may drop in later.
    pub fn open_seats(&self, game: &Game, seats: &Seats) -> u32 {
        let (phase, drop_in) = (game.phase(), game.rules().drop_in);
        let is_open = self.setup.origin.company() == Company::Strangers
            && (phase == Phase::Lobby && self.setup.expected.is_empty() || phase == Phase::Playing && drop_in)
            && (drop_in || !seats.are_all_held())
            && seats.can_list(1);
        if is_open { self.setup.seats - seats.count() } else { 0 }
    }
}
