//! Where to go with mines, and whether to lay one here.

use paintwar_game::{BotLevel, Direction, Effect, parts::mines::Mine};
use paintwar_territory::{Cell, State, Tick};

use crate::{
    routes::{Point, distance},
    situation::{Goal, Plan, Situation, Tools},
    worth::{TILE, cut_off, tile_worth},
};

/// Heads into the leader's land, where a chain takes the most. A hard bot goes only when the leader is close to
/// winning, since the walk gains it nothing, but then goes further.
pub fn raid(now: &Situation) -> Option<Plan> {
    let (mines, team) = (now.game.parts().mines.as_ref()?, now.player.team);
    let leader =
        now.territory.teams().iter().copied().max_by_key(|&other| (now.territory.score(other), other == team))?;
    let laid = mines.laid().iter().filter(|mine| mine.owner == now.player.id).count();
    let is_armed = laid < mines.at_once(now.abilities.level_index).into();
    let (lead, goal) = (u64::from(now.territory.score(leader)), u64::from(now.game.rules().winning_score));
    let is_hard = now.level == BotLevel::Hard;
    if leader == team || !is_armed || is_hard && (goal == 0 || 100 * lead < 85 * goal) {
        return None;
    }
    let base = now.territory.bases().iter().find(|base| base.team == leader)?.rect;
    let (range, towards_base) = if is_hard { (24, 0) } else { (16, 1) };
    let span = |at: u32| at.saturating_sub(range)..=at + range;
    let near = span(now.from.1).flat_map(|y| span(now.from.0).map(move |x| (x, y)));
    let is_leaders = |place: Point| now.cell(place) == Cell::new(leader, State::Connected);
    let is_deep = |&place: &Point| {
        is_leaders(place) && Direction::ALL.iter().all(|way| is_leaders(way.from(place, 1))) && !now.is_base(place)
    };
    let home = (base.x + base.w / 2, base.y + base.h / 2);
    // Ties fall differently each second, so that no corner of the board suits the bots better than another.
    let second = now.game.seed() ^ u64::from(now.game.tick() / now.game.rules().tick_rate) << 32;
    let lot = |(x, y): Point| (second ^ u64::from(x << 16 | y)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23);
    let cost = |at: Point| 2 * distance(at, now.from) + towards_base * distance(at, home);
    let place = near.filter(is_deep).min_by_key(|&at| (cost(at), lot(at)))?;
    Some(Plan { goal: Goal::Cut(0), waypoints: vec![place] })
}

/// A mine is worth most where another will set it off, since a chain takes enemy paint. A hard bot sees a step
/// further down a chain and what the blast would cut off, and cares less for what obstacles may hide.
pub fn is_worth_one(now: &Situation, plan: &Plan, is_idle: bool, tools: &mut Tools) -> bool {
    let (Some(mines), here) = (&now.game.parts().mines, now.player.tile()) else { return false };
    let is_hard = now.level == BotLevel::Hard;
    let depth = depth_in_chain(mines.laid(), here, Tick::MAX, if is_hard { 3 } else { 2 });
    let (blast, effect) =
        (mines.blast(here, now.abilities.level_index, depth, now.territory), mines.at_depth(depth).effect);
    let value = |&place: &Point| match now.cell(place) {
        Cell::OBSTACLE if is_hard => TILE,
        Cell::OBSTACLE => 5 * TILE / 2,
        // It will have walked over most of these before the mine bursts.
        cell if cell.is_bare_floor() => 1,
        cell if is_hard && effect == Effect::Hit && now.is_enemy(cell) => TILE / 2,
        _ => tile_worth(now, effect, place, plan),
    };
    let cut = if is_hard { cut_off(now, blast.iter().copied(), tools) as i32 * TILE / 2 } else { 0 };
    let enough = match (is_hard, depth) {
        _ if is_idle => TILE,
        (true, 1) => 4 * TILE,
        (true, _) => TILE,
        (false, 1) => 3 * TILE,
        (false, _) => 15 * TILE / 2,
    };
    cut + blast.iter().map(value).sum::<i32>() >= enough
}

/// The depth, up to `most`, that the mines which burst before some tick would give to one on this tile.
fn depth_in_chain(mines: &[Mine], place: Point, before: Tick, most: u8) -> u8 {
    let mut deepest = 0;
    for mine in mines {
        if most > 1 && mine.bursts_at < before && mine.blast.contains(&place) {
            deepest = deepest.max(depth_in_chain(mines, mine.tile, mine.bursts_at, most - 1));
        }
    }
    deepest + 1
}
