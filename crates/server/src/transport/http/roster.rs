//! Checks a new match's roster, and gives everyone on it a team.

use std::collections::{BTreeMap, BTreeSet};

use paintwar_match::{Expected, Guest};
use paintwar_protocol::http::Invitation;
use paintwar_territory::Team;

use crate::admission::MAX_SUBJECT_BYTES;

pub fn seat(roster: &[Invitation], teams: impl Iterator<Item = Team>, team_size: u32) -> Result<Vec<Expected>, String> {
    let (mut free, mut subjects): (BTreeMap<Team, u32>, _) =
        (teams.map(|it| (it, team_size)).collect(), BTreeSet::new());
    if roster.is_empty() {
        return Err("`roster` is empty".into());
    }
    let mut order: Vec<_> = roster.iter().enumerate().collect();
    order.sort_by_key(|(_, invitation)| invitation.team.is_none_or(|team| team == 0));
    let place = |(position, Invitation { subject, team }): (usize, &Invitation)| {
        let fault = |cause: &str| format!("`roster[{position}]`: {cause}");
        if !(1..=MAX_SUBJECT_BYTES).contains(&subject.len()) || !subjects.insert(subject.clone()) {
            return Err(fault(&format!("a `subject` has 1 to {MAX_SUBJECT_BYTES} bytes, and comes once")));
        }
        let emptiest = || free.iter().rev().max_by_key(|(_, seats)| **seats).map_or(0, |(&team, _)| team);
        let team = team.filter(|&team| team != 0).unwrap_or_else(emptiest);
        let seats = free.get_mut(&team).ok_or_else(|| fault(&format!("the match has no team {team}")))?;
        *seats = seats.checked_sub(1).ok_or_else(|| fault(&format!("team {team} has only {team_size} seats")))?;
        Ok(Expected::new(Guest::Subject(subject.clone()), team))
    };
    order.into_iter().map(place).collect()
}
