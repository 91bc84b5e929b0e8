//! What it gains to hit some tiles.

use paintwar_game::Effect;
use paintwar_territory::{Op, Team};

use crate::{
    routes::{Point, index_of},
    situation::{Goal, Plan, Situation, Tools},
};

/// What a tile that joins the bot's land is worth. Other gains are measured against it.
pub const TILE: i32 = 4;
/// How far a test for a cut searches.
const CUT_TILES: u32 = 160;

pub fn tile_worth(now: &Situation, effect: Effect, place: Point, plan: &Plan) -> i32 {
    let cell = now.cell(place);
    let Some(op) = effect.on(cell, now.player.team) else { return 0 };
    let is_enemy = now.is_enemy(cell);
    if is_enemy && now.is_base(place) || place == now.from && now.can_claim(cell) {
        return 0;
    }
    let is_near = now.touches_mine(place);
    let for_plan = match plan.goal {
        Goal::Repair(saves) if matches!(op, Op::Paint(_)) && plan.waypoints.contains(&place) => saves.min(50) as i32,
        Goal::Cut(_) if plan.waypoints.last() == Some(&place) && is_enemy => 100,
        Goal::Expand | Goal::Fence | Goal::Fetch | Goal::Repair(_) | Goal::Cut(_) => 0,
    };
    for_plan
        + match op {
            Op::Paint(_) if is_near => TILE + i32::from(is_enemy),
            Op::Paint(_) => TILE / 2,
            Op::Destroy | Op::Block if is_enemy => TILE / 2 + i32::from(cell.scores()),
            Op::Destroy | Op::Block => -TILE,
            Op::Clear => 1 + 2 * i32::from(is_near),
            Op::Erase => i32::from(cell.scores()) + 2 * i32::from(is_near),
            Op::Fill(_) | Op::EraseTeam(_) | Op::AddBase(_) | Op::RemoveBase(_) => {
                unreachable!("no skill fills, wipes or moves a base")
            }
        }
}

/// How much enemy paint the pattern would cut off.
pub fn cut_off(now: &Situation, tiles: impl Iterator<Item = Point>, tools: &mut Tools) -> u32 {
    let hit: Vec<Point> = tiles.filter(|&place| now.is_enemy(now.cell(place))).collect();
    let patch: Vec<u32> = hit.iter().map(|&place| index_of(now.territory, place)).collect();
    let mut teams: Vec<Team> = hit.iter().map(|&place| now.cell(place).team()).collect();
    teams.sort_unstable();
    teams.dedup();
    teams.into_iter().map(|team| tools.analyser.cut_off_by(now.territory, team, &patch, CUT_TILES)).sum()
}
