use std::cmp::Reverse;

use paintwar_territory::{Team, Territory};
use serde::{Deserialize, Serialize};

use crate::Player;

/// Why a match ended.
// Journals store a variant by its position, so new ones go last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EndReason {
    /// A team reached the winning score.
    Score,
    /// A team led when time ran out.
    Time,
    /// A team took the lead in overtime.
    Overtime,
    /// Overtime ran out with a tie for first.
    Draw,
    /// Its host or an admin ended it.
    Stopped,
    /// Its players or its host had gone.
    Abandoned,
    /// The server could not go on with it.
    Failed,
}

impl EndReason {
    /// The name that messages use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Score => "score",
            Self::Time => "time",
            Self::Overtime => "overtime",
            Self::Draw => "draw",
            Self::Stopped => "stopped",
            Self::Abandoned => "abandoned",
            Self::Failed => "failed",
        }
    }
}

/// How a team stands, with its tile counts over the whole match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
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

/// What the edits that named one player have done over a match, in tiles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Credit {
    /// The player.
    pub player: u16,
    /// Tiles that it won for a team.
    pub painted: u64,
    /// Other teams' tiles that it cut off.
    pub cut: u64,
    /// Its own team's tiles that it cut off.
    pub team_damage: u64,
    /// The team of its seat. For a player with no seat, the team that it last painted for, or 0.
    pub team: Team,
    /// Isolated tiles that it joined again.
    pub restored: u64,
    /// Skills that it used.
    pub casts: u32,
    /// Ticks of play in which a person was at its controls.
    pub connected_ticks: u32,
}

/// A player whose id is past 65535 has no figures.
pub(crate) fn add_to(credits: &mut Vec<Credit>, player: u32, change: impl FnOnce(&mut Credit)) {
    let Ok(player) = u16::try_from(player) else { return };
    let found = credits.binary_search_by_key(&player, |credit| credit.player);
    let position = found.unwrap_or_else(|at| {
        credits.insert(at, Credit { player, ..Credit::default() });
        at
    });
    change(&mut credits[position]);
}

/// Adds a tick to the credits, which are in order of player.
pub(crate) fn credit(credits: &mut Vec<Credit>, players: &[Player], territory: &Territory) {
    let known = credits.len();
    for new in &territory.changes().credits {
        let position =
            credits[..known].binary_search_by_key(&new.player, |credit| credit.player).unwrap_or_else(|_| {
                credits.push(Credit { player: new.player, ..Credit::default() });
                credits.len() - 1
            });
        let credit = &mut credits[position];
        credit.painted = credit.painted.saturating_add(new.painted.into());
        if let Ok(seat) = players.binary_search_by_key(&new.player.into(), |player| player.id) {
            credit.team = players[seat].team;
        } else if let Some(team) = new.painted_for {
            credit.team = team;
        }
        for (&team, &tiles) in &new.cut {
            let total = if team == credit.team { &mut credit.team_damage } else { &mut credit.cut };
            *total = total.saturating_add(tiles.into());
        }
        credit.restored = credit.restored.saturating_add(new.restored.into());
    }
    if credits.len() > known {
        credits.sort_by_key(|credit| credit.player);
    }
}

/// Adds a tick to the totals, which are in order of team.
pub(crate) fn tally(totals: &mut Vec<Standing>, territory: &Territory) {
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

/// How the teams are placed at the end of a match.
// Journals store a variant by its position, so new ones go last.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ranking {
    /// By score. Equal scores share a rank.
    ByScore,
    /// These teams from first to last, and then any others by score.
    Ordered(Vec<Team>),
    /// Nobody has won, so every team has rank 1.
    Draw,
}

/// The teams, best first.
pub(crate) fn rank(totals: &[Standing], territory: &Territory, ranking: &Ranking) -> Vec<Standing> {
    // Smaller is better, and teams with an equal merit share a rank.
    let merit = |standing: &Standing| match ranking {
        Ranking::ByScore => (0, Reverse(standing.score)),
        Ranking::Ordered(teams) => {
            let place = teams.iter().position(|&team| team == standing.team);
            (place.unwrap_or(teams.len()), Reverse(standing.score))
        }
        Ranking::Draw => (0, Reverse(0)),
    };
    let mut standings: Vec<_> =
        totals.iter().map(|&total| Standing { score: territory.score(total.team), ..total }).collect();
    standings.sort_by_cached_key(|standing| (merit(standing), Reverse(standing.score)));
    let merits: Vec<_> = standings.iter().map(merit).collect();
    for (standing, own) in standings.iter_mut().zip(&merits) {
        standing.rank = merits.partition_point(|other| other < own) as u32 + 1;
    }
    standings
}

/// The highest score, and the team that has it alone, if one does.
pub(crate) fn lead(territory: &Territory) -> (u32, Option<Team>) {
    let best = territory.teams().iter().map(|&team| territory.score(team)).max().unwrap_or(0);
    let mut leaders = territory.teams().iter().copied().filter(|&team| territory.score(team) == best);
    (best, leaders.next().filter(|_| leaders.next().is_none()))
}
