//! Which rivals met in the last tick.

use std::collections::{BTreeMap, BTreeSet};

use paintwar_game::{Game, PlayerId, Tile};

/// More than this many in one tick are left out. A crowd on one tile makes pairs by the square of its size.
const MAX_PAIRS: usize = 1024;

/// Each pair once, with the lower id first. Two rivals meet if one comes onto a tile that the other also came onto or
/// ended the tick on, or if they change places. Two who then stand together do not meet again.
pub fn pairs(game: &Game) -> BTreeSet<(PlayerId, PlayerId)> {
    let (arrivals, mut pairs) = (&game.outcome().arrivals, BTreeSet::new());
    if arrivals.is_empty() {
        return pairs;
    }
    let team_of = |id: PlayerId| game.player(id).filter(|player| !player.is_out).map(|player| player.team);
    // By tile and then by team, so that a crowd of teammates costs nothing.
    let mut visitors = BTreeMap::<Tile, BTreeMap<_, Vec<PlayerId>>>::new();
    let mut steps = BTreeMap::<(Tile, Tile), BTreeMap<_, Vec<PlayerId>>>::new();
    for arrival in arrivals {
        if let Some(team) = team_of(arrival.player) {
            visitors.entry(arrival.to).or_default().entry(team).or_default().push(arrival.player);
            steps.entry((arrival.from, arrival.to)).or_default().entry(team).or_default().push(arrival.player);
        }
    }
    for player in game.players().iter().filter(|player| !player.is_out) {
        if let Some(here) = visitors.get_mut(&player.tile()) {
            here.entry(player.team).or_default().push(player.id);
        }
    }
    for arrival in arrivals {
        let Some(own_team) = team_of(arrival.player) else { continue };
        let met = visitors[&arrival.to].iter().chain(steps.get(&(arrival.to, arrival.from)).into_iter().flatten());
        for (_, rivals) in met.filter(|(team, _)| **team != own_team) {
            for &rival in rivals {
                pairs.insert((arrival.player.min(rival), arrival.player.max(rival)));
                if pairs.len() == MAX_PAIRS {
                    return pairs;
                }
            }
        }
    }
    pairs
}
