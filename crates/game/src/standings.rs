//! How the teams stand.

use std::cmp::Reverse;

use paintwar_territory::{Team, Territory, Tick};
use serde::{Deserialize, Serialize};

use crate::{Ranking, rulings::Rulings};

/// How a team stands, with its tile counts over the whole match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Standing {
    /// The team.
    pub team: Team,
    /// One more than the number of teams that did better.
    #[serde(skip)]
    pub rank: u32,
    /// Its score.
    #[serde(skip)]
    pub score: u32,
    /// Tiles that became its paint.
    pub painted: u64,
    /// Its tiles that were cut off.
    pub isolated: u64,
    /// Its isolated tiles that were joined again.
    pub restored: u64,
    /// Its isolated tiles whose time ran out.
    pub collapsed: u64,
    /// Tiles that ceased to be its paint, collapsed ones included.
    pub lost: u64,
}

/// Adds a tick to the totals, which are in order of team.
pub fn tally(totals: &mut Vec<Standing>, territory: &Territory) {
    for change in &territory.changes().teams {
        let position = totals.binary_search_by_key(&change.team, |total| total.team).unwrap_or_else(|position| {
            totals.insert(position, Standing { team: change.team, ..Standing::default() });
            position
        });
        let total = &mut totals[position];
        total.painted = total.painted.saturating_add(change.painted.into());
        total.isolated = total.isolated.saturating_add(change.isolated.into());
        total.restored = total.restored.saturating_add(change.restored.into());
        total.collapsed = total.collapsed.saturating_add(change.collapsed.into());
        total.lost = total.lost.saturating_add(change.lost.into());
    }
}

/// The teams, best first. Their scores have been filled in.
pub fn rank(mut standings: Vec<Standing>, rulings: &Rulings, ranking: &Ranking) -> Vec<Standing> {
    let has_stayers = rulings.forfeited.len() < standings.len();
    // Smaller is better, and teams with an equal merit share a rank.
    let merit = |standing: &Standing| {
        let lasted = rulings.eliminated.get(&standing.team).copied().unwrap_or(Tick::MAX);
        if has_stayers && rulings.forfeited.contains(&standing.team) {
            return (usize::MAX, Reverse((lasted, 0)));
        }
        match ranking {
            Ranking::ByScore => (0, Reverse((lasted, standing.score))),
            Ranking::Ordered(teams) => {
                let place = teams.iter().position(|&team| team == standing.team);
                (place.unwrap_or(teams.len()), Reverse((lasted, standing.score)))
            }
            Ranking::Draw => (0, Reverse((0, 0))),
        }
    };
    standings.sort_by_cached_key(|standing| (merit(standing), Reverse(standing.score)));
    let merits: Vec<_> = standings.iter().map(merit).collect();
    for (standing, own) in standings.iter_mut().zip(&merits) {
        standing.rank = merits.partition_point(|other| other < own) as u32 + 1;
    }
    standings
}
