//! Which team a player joins, and where it starts.

use std::collections::BTreeSet;

use paintwar_motion::{Avatar, Direction};
use paintwar_territory::{Rect, Team};

use crate::{Phase, PlayerId, Referee, Refusal, core::Core};

/// From this version of the rules on, a hosted team that has no base has no seats.
const LIVING_TEAMS_SINCE: u16 = 4;

/// A seat that a player can be given.
pub struct FreeSeat {
    pub team: Team,
    /// The bot that has to make room there.
    pub displaced: Option<PlayerId>,
}

/// A seat on the wanted team, or else on the one with the fewest people, and then the fewest players.
pub fn find(wanted: Option<Team>, is_bot: bool, core: &Core) -> Result<FreeSeat, Refusal> {
    let (rules, teams, players) = (&core.rules, open_teams(core), &core.progress.players);
    if rules.players_per_team == 0 || is_bot && rules.is_hosted() {
        return Err(Refusal::NoSeats);
    }
    // A referee can crowd one team, so a free seat on another does not mean that the match has room.
    let is_full = players.len() >= core.capacity() as usize;
    if is_full && (is_bot || players.iter().all(|player| !player.bot)) && rules.referee != Referee::None
        || is_full && rules.is_hosted()
    {
        return Err(Refusal::Full);
    }
    if !is_bot && core.progress.phase != Phase::Lobby && !rules.drop_in {
        return Err(Refusal::WrongPhase(core.progress.phase));
    }
    if let Some(team) = wanted
        && !core.has_team(team)
    {
        return Err(Refusal::UnknownTeam(team));
    }
    if core.progress.last_player == PlayerId::MAX {
        return Err(Refusal::Full);
    }

    let mut counts: Vec<(u32, u32, Team)> = teams.iter().map(|&team| (0, 0, team)).collect();
    for player in players {
        if let Ok(position) = teams.binary_search(&player.team) {
            let (people, everyone, _) = &mut counts[position];
            *people += u32::from(!player.bot);
            *everyone += 1;
        }
    }
    counts.retain(|&(people, everyone, team)| {
        // A person may take a bot's seat.
        let taken = if is_bot { everyone } else { people };
        wanted.is_none_or(|wanted| wanted == team) && taken < rules.players_per_team
    });
    let (_, everyone, team) = counts.into_iter().min().ok_or(Refusal::Full)?;
    let mut displaced = None;
    if everyone >= rules.players_per_team {
        displaced = players.iter().rfind(|player| player.team == team && player.bot).map(|bot| bot.id);
    }
    if is_full && displaced.is_none() {
        displaced = players.iter().rfind(|player| player.bot).map(|bot| bot.id);
    }
    Ok(FreeSeat { team, displaced })
}

/// The teams that a newcomer may join. One that is eliminated has no seats. Nor has a hosted team that has lost its
/// last base, unless the match was made with a list of its teams.
pub fn open_teams(core: &Core) -> Vec<Team> {
    let mut teams = core.seated_teams().to_vec();
    teams.retain(|team| !core.progress.rulings.eliminated.contains_key(team));
    if core.rules.is_hosted() && core.rules.seated_teams.is_empty() && core.rules_version >= LIVING_TEAMS_SINCE {
        let with_base: BTreeSet<Team> = core.territory.bases().iter().map(|base| base.team).collect();
        // A team that the board began with no base for, as under trails, has lost nothing.
        if core.progress.bases_changed {
            teams.retain(|team| with_base.contains(team));
        }
    }
    teams
}

/// Where the next player of a team starts. Teammates take its bases in turn.
pub fn start_of(team: Team, core: &Core) -> Avatar {
    let teammates = core.progress.players.iter().filter(|player| player.team == team).count();
    start_on_base(team, teammates, core)
}

/// The start on one of a team's bases. `turn` goes round them.
pub fn start_on_base(team: Team, turn: usize, core: &Core) -> Avatar {
    let bases: Vec<_> = core.territory.bases().iter().filter(|base| base.team == team).collect();
    // A team may have no base. Its players then have no avatars, or a part finds them a place.
    let home = if bases.is_empty() { Rect::tile(0, 0) } else { bases[turn % bases.len()].rect };
    // Of a base's middle tiles, the one nearest the middle of the board, so that mirrored seats start alike.
    let is_left = 2 * home.x + home.w <= core.territory.width();
    let is_above = 2 * home.y + home.h <= core.territory.height();
    let tile = (home.x + (home.w - u32::from(!is_left)) / 2, home.y + (home.h - u32::from(!is_above)) / 2);
    Avatar::at(tile, if is_above { Direction::Down } else { Direction::Up })
}
