//! What players may change in a lobby.

use std::sync::Arc;

use paintwar_game::{Command, Phase, PlayerId, Refusal as GameRefusal};
use paintwar_protocol::{Lobby, ServerMessage};
use paintwar_territory::Team;

use super::Match;
use crate::{Code, Company, Refusal, durability::NextWrite, effect::Context, seating};

impl Match {
    pub(super) fn require_leader(&self, player: PlayerId) -> Result<(), Refusal> {
        if self.setup.has_leader() && self.seats.leader() == Some(player) {
            return Ok(());
        }
        Err(Code::NotAllowed
            .because("only the leader of a private match or a rematch may: its first player who is connected"))
    }

    fn require_lobby(&self) -> Result<(), Refusal> {
        let phase = self.game().phase();
        if phase == Phase::Lobby { Ok(()) } else { Err(GameRefusal::WrongPhase(phase).into()) }
    }

    /// A public rematch is of strangers, so its leader only starts it.
    fn require_own_lobby(&self, player: PlayerId) -> Result<(), Refusal> {
        if self.setup.origin.company() != Company::Friends {
            return Err(Code::NotAllowed.because("only a private match's leader may"));
        }
        self.require_leader(player).and(self.require_lobby())
    }

    pub(super) fn change_team(&mut self, player: PlayerId, team: Team) -> Result<(), Refusal> {
        self.require_lobby()?;
        let person = self.seats.person_mut(player).ok_or_else(Refusal::not_yours)?;
        if person.team == team {
            return Ok(());
        }
        if person.has_fixed_team || self.setup.has_roster() {
            return Err(Code::NotAllowed.because("the game's backend has chosen this player's team"));
        }
        if seating::free_seats(&self.setup, self.game(), &self.seats, None).get(&team) == Some(&0) {
            return Err(GameRefusal::Full.into());
        }
        self.apply(&Command::SetTeam { player, team })?;
        if let Some(person) = self.seats.person_mut(player) {
            person.team = team;
        }
        if let Some(connection) = self.seats.connection(player) {
            self.feeds.set_team(connection, team);
        }
        // Which teams are full has changed.
        self.published = None;
        Ok(())
    }

    pub(super) fn remove_from_lobby(
        &mut self,
        by: PlayerId,
        player: PlayerId,
        context: &mut Context,
    ) -> Result<(), Refusal> {
        self.require_own_lobby(by)?;
        self.remove(player, context)
    }

    pub(super) fn set_bot_level(&mut self, by: PlayerId, level: &str, context: &mut Context) -> Result<(), Refusal> {
        self.require_own_lobby(by)?;
        let level = level.parse().map_err(|error| Code::BadRequest.because(error))?;
        if level != self.setup.bot_level {
            Arc::make_mut(&mut self.setup).bot_level = level;
            if let Some(autopilot) = &mut self.autopilot {
                autopilot.set_level(level);
            }
            self.durability.owe(NextWrite::Metadata);
            self.announce_lobby(context);
        }
        Ok(())
    }

    pub(super) fn announce_lobby(&self, context: &mut Context) {
        let lobby = Lobby { bot_level: self.setup.bot_level.to_string(), leader: self.seats.former_leader() };
        self.feeds.tell_all(&ServerMessage::Lobby(lobby), context);
    }
}
