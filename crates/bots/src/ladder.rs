//! What comes before expanding: repair a cut, finish, deny a rival who is about to win, cut the leader, and where
//! the rules allow, fetch an item or raid.

use paintwar_game::{BotLevel, Effect, TILE_PROGRESS};
use paintwar_territory::{Team, Tick};

use crate::{
    items, mines,
    routes::{Point, distance, point_of},
    situation::{Goal, Plan, Situation, Tools},
};

/// The most tiles that the search for one repair visits.
const REPAIR_TILES: u32 = 1500;

pub fn most_pressing(now: &Situation, current: Goal, tools: &mut Tools) -> Option<Plan> {
    if let Some(plan) = repair(now, tools) {
        return Some(plan);
    }
    if is_near_winning(now, now.player.team) || current == Goal::Fence {
        return None;
    }
    let fetch = items::to_fetch(now).map(|place| Plan { goal: Goal::Fetch, waypoints: vec![place] });
    fetch.or_else(|| cut(now, tools)).or_else(|| mines::raid(now))
}

fn cut(now: &Situation, tools: &mut Tools) -> Option<Plan> {
    let rivals = || now.territory.teams().iter().copied().filter(|&team| team != now.player.team);
    let best = rivals().map(|team| now.territory.score(team)).max()?;
    // A cut is worth a walk when it takes this many tiles for each step. Among mines, a walk is worth more.
    let price = |team: Team| match now.level {
        _ if is_near_winning(now, team) => Some(1),
        BotLevel::Hard => {
            Some(if now.territory.score(team) == best { 4 } else { 8 } * if now.has_mines() { 2 } else { 1 })
        }
        BotLevel::Easy | BotLevel::Normal => (now.territory.score(team) == best).then_some(2),
    };
    let reach = cutting_reach(now)?;
    let necks = rivals().filter_map(|team| Some((tools.analyser.necks(team), price(team)?)));
    let (_, neck) = necks
        .flat_map(|(necks, price)| necks.iter().take(24).map(move |neck| (neck, price)))
        .filter_map(|(neck, price)| {
            let place = point_of(now.territory, neck.index);
            let steps = distance(place, now.from).saturating_sub(reach);
            let gain = neck.behind.checked_sub(price * (steps + 3))?;
            (steps <= 24 && now.is_enemy(now.cell(place)) && now.cell(place).scores()).then_some((gain, place))
        })
        .max_by_key(|(gain, _)| *gain)?;
    Some(Plan { goal: Goal::Cut(reach), waypoints: vec![neck] })
}

fn is_near_winning(now: &Situation, team: Team) -> bool {
    let goal = u64::from(now.game.rules().winning_score);
    goal > 0 && 10 * u64::from(now.game.score(team)) >= 9 * goal
}

/// How near it has to get to take a tile away, if it has the means to within a second.
fn cutting_reach(now: &Situation) -> Option<u32> {
    let rules = now.game.rules();
    let soon = now.game.tick() + rules.tick_rate;
    let ready = now.skills().filter(|(position, _)| now.player.ready_at[usize::from(*position)] <= soon);
    let cutting = ready.filter(|(_, skill)| skill.effect.has_pattern() && skill.effect != Effect::Mend);
    let reach = cutting.map(|(_, skill)| skill.at_level(now.abilities.level_index).1).max();
    if rules.walking_takes_enemy_paint { Some(0) } else { reach }
}

pub fn repair(now: &Situation, tools: &mut Tools) -> Option<Plan> {
    let team = now.player.team;
    let at = |index: u32| point_of(now.territory, index);
    let isolated = tools.analyser.isolated(now.territory, team).take(256);
    let (nearest, deadline) = isolated.min_by_key(|&(index, _)| distance(at(index), now.from))?;
    let ticks_for = |steps: u32| -> Tick { steps * TILE_PROGRESS / now.game.rules().speeds.neutral };
    let gap = distance(at(nearest), now.from);
    // Whoever on the team is nearest goes.
    let mut team_mates = now.game.players().iter().filter(|other| other.team == team && other.id != now.player.id);
    if team_mates.any(|other| !other.connected && distance(other.tile(), at(nearest)) + 4 < gap)
        || now.game.tick() + ticks_for(gap) / 2 > deadline
    {
        return None;
    }
    let steps_through = |tiles: &[u32]| {
        let ends: Option<(Point, Point)> = tiles.first().zip(tiles.last()).map(|(&a, &b)| (at(a), at(b)));
        ends.map_or(0, |(a, b)| distance(now.from, a).min(distance(now.from, b)) + tiles.len() as u32)
    };
    tools.routes.budget = tools.routes.budget.saturating_sub(REPAIR_TILES / 4);
    let (can_paint, time) = (|cell| now.can_claim(cell), |tiles: &[u32]| ticks_for(steps_through(tiles)));
    let repair = tools.analyser.cheapest_repair(now.territory, nearest, REPAIR_TILES, can_paint, time)?;
    let least = if now.level == BotLevel::Hard { steps_through(&repair.tiles) } else { 3 };
    let mut waypoints: Vec<Point> = repair.tiles.iter().map(|&index| at(index)).collect();
    if distance(now.from, *waypoints.first()?) < distance(now.from, *waypoints.last()?) {
        waypoints.reverse();
    }
    (repair.saves >= least).then_some(Plan { goal: Goal::Repair(repair.saves), waypoints })
}
