//! Which team newcomers go to, given the seats that are taken and those that are kept for someone.

use std::collections::{BTreeMap, BTreeSet};

use paintwar_game::{Game, Phase, Refusal as GameRefusal};
use paintwar_territory::Team;

use crate::{Code, Expected, Guest, Newcomer, Refusal, Setup, seats::Seats};

/// How a match with these guests would know someone.
pub fn as_guest(setup: &Setup, subject: Option<&String>, former_seat: Option<u32>) -> Option<Guest> {
    if setup.has_roster() { subject.cloned().map(Guest::Subject) } else { former_seat.map(Guest::FormerSeat) }
}

/// Those who are expected and have no seat. With `ever`, a seat that was given up in play counts.
pub fn missing<'a>(setup: &'a Setup, seats: &Seats, ever: bool) -> Vec<&'a Expected> {
    if setup.expected.is_empty() {
        return Vec::new();
    }
    let people = seats.people().iter().filter(|person| ever || !person.left);
    let here: BTreeSet<_> = people.filter_map(|it| as_guest(setup, it.subject.as_ref(), it.former_seat)).collect();
    setup.expected.iter().filter(|expected| !here.contains(&expected.guest)).collect()
}

/// By team, the seats that no person has and that are kept for nobody but `guest`.
pub fn free_seats(setup: &Setup, game: &Game, seats: &Seats, guest: Option<&Guest>) -> BTreeMap<Team, u32> {
    let mut free: BTreeMap<_, _> =
        game.open_teams().into_iter().map(|team| (team, game.rules().players_per_team)).collect();
    let are_kept = game.phase() == Phase::Lobby && game.tick() <= setup.lobby_ticks;
    let kept = missing(setup, seats, false).into_iter().filter(|it| are_kept && Some(&it.guest) != guest);
    for team in game.players().iter().filter(|it| !it.bot).map(|it| it.team).chain(kept.map(|it| it.team)) {
        free.entry(team).and_modify(|count| *count = count.saturating_sub(1));
    }
    free
}

fn roomiest(free: &BTreeMap<Team, u32>) -> Option<Team> {
    free.iter().rev().max_by_key(|(_, count)| **count).map(|(&team, _)| team)
}

fn take(free: &mut BTreeMap<Team, u32>, team: Team) -> Result<Team, Refusal> {
    let count = free.get_mut(&team).ok_or(GameRefusal::UnknownTeam(team))?;
    *count = count.checked_sub(1).ok_or(GameRefusal::Full)?;
    Ok(team)
}

/// The team for one newcomer, or `None` to leave the choice to the game.
pub fn team_for(newcomer: &Newcomer, setup: &Setup, game: &Game, seats: &Seats) -> Result<Option<Team>, Refusal> {
    if setup.expected.is_empty() {
        return Ok(newcomer.team);
    }
    let guest = as_guest(setup, newcomer.subject.as_ref(), newcomer.former_seat);
    let kept = setup.expected.iter().find(|it| Some(&it.guest) == guest.as_ref()).map(|it| it.team);
    if setup.has_roster() {
        return kept
            .map(Some)
            .ok_or_else(|| Code::NotInvited.because("the match has a roster, and this player is not on it"));
    }
    let mut free = free_seats(setup, game, seats, guest.as_ref());
    let has_room = |team: &Team| free.get(team).is_some_and(|&count| count > 0);
    // Someone who is back from the match before would rather change team than miss this one.
    let wanted = kept.or(newcomer.team).filter(|team| guest.is_none() || newcomer.has_fixed_team || has_room(team));
    let team = wanted.or_else(|| roomiest(&free)).ok_or(GameRefusal::Full)?;
    take(&mut free, team).map(Some)
}

/// A team for each of a party. Whoever names one gets it, and the rest join them.
pub fn teams_for(wishes: &[Option<Team>], mut free: BTreeMap<Team, u32>, team_size: u32) -> Result<Vec<Team>, Refusal> {
    wishes.iter().flatten().try_for_each(|&team| take(&mut free, team).map(drop))?;
    let mut current = wishes.iter().flatten().next().copied().or_else(|| roomiest(&free)).ok_or(GameRefusal::Full)?;
    let place = |wish: &Option<Team>| {
        if wish.is_none() && free[&current] == 0 && wishes.len() > team_size as usize {
            current = roomiest(&free).unwrap_or(current);
        }
        wish.map_or_else(|| take(&mut free, current), Ok)
    };
    wishes.iter().map(place).collect()
}

#[test]
fn a_party_is_split_only_if_no_team_could_hold_it() {
    let place = |wishes: &[Option<Team>], free: [u32; 2]| teams_for(wishes, (1..).zip(free).collect(), 3).ok();
    assert_eq!(place(&[None; 3], [2, 3]), Some(vec![2; 3]));
    assert_eq!(place(&[None; 3], [2, 2]), None);
    assert_eq!(place(&[None; 4], [2, 3]), Some(vec![2, 2, 2, 1]));
    assert_eq!(place(&[None, Some(1)], [2, 3]), Some(vec![1, 1]));
    assert_eq!(place(&[None; 6], [2, 3]), None);
}
