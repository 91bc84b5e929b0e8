//! What is different in a ranked match: a team whose people have gone forfeits.

use std::collections::BTreeSet;

use paintwar_game::{Command, Phase, PlayerId};
use paintwar_territory::Team;

use super::Match;
use crate::{Guest, Origin};

impl Match {
    /// The team that the roster gave a person. A script may have moved the player to another for a time.
    fn roster_team(&self, subject: &Option<String>) -> Option<Team> {
        let is_own = |guest: &Guest| matches!(guest, Guest::Subject(own) if Some(own) == subject.as_ref());
        self.setup.expected.iter().find(|expected| is_own(&expected.guest)).map(|expected| expected.team)
    }

    /// Whoever could see its rivals before taking its seat could stay away from a hard match, and lose nothing.
    pub(super) fn hides_its_players(&self) -> bool {
        self.setup.origin == Origin::Queue && self.game().phase() == Phase::Lobby
    }

    /// Whether giving up this seat now counts against its person. Once its team is out, there is nothing to walk away from.
    pub(super) fn is_leaving_early(&self, player: PlayerId) -> bool {
        let Some(person) = self.seats.people().iter().find(|person| person.id == player) else { return false };
        let is_out = |team| self.game().rulings().eliminated.contains_key(&team);
        self.setup.is_ranked() && !self.roster_team(&person.subject).is_some_and(is_out)
    }

    /// Teams that are deserted in the same moment forfeit together, so that none wins by being looked at last.
    pub(super) fn forfeit_deserted_teams(&mut self) {
        if !self.may_have_deserted_team || !self.game().phase().is_in_play() || self.waiters.is_mid_step() {
            return;
        }
        self.may_have_deserted_team = false;
        let manned: BTreeSet<Team> =
            self.seats.seated().filter_map(|person| self.roster_team(&person.subject)).collect();
        let deserted: Vec<Team> = self.game().teams_still_in().filter(|team| !manned.contains(team)).collect();
        if !deserted.is_empty() {
            self.apply_own(&Command::Forfeit(deserted));
        }
    }
}
