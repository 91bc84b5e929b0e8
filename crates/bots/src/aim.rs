//! Whether to use a skill now, and where.

use paintwar_game::{BotLevel, Command, Dice, Effect, Skill, ThingKind};
use paintwar_territory::{Cell, Op, Team};

use crate::{
    routes::{Point, distance, index_of},
    situation::{Goal, Plan, Situation, Tools},
};

/// What a tile that joins the bot's land is worth. Other gains are measured against it.
const TILE: i32 = 4;
/// What it is worth to give a rival a status, and what it costs to be held still by one's own skill.
const STRIKE: i32 = 5 * TILE;
const STANDING_STILL: i32 = TILE;
/// How many of its best targets a hard bot tests for a real cut, and how far each test searches.
const CUT_TESTS: usize = 8;
const CUT_TILES: u32 = 160;
/// Targets are looked for no further off than this, whatever a skill's reach.
const AIM_RADIUS: u32 = 5;

pub fn choose(now: &Situation, plan: &Plan, path: &[Point], tools: &mut Tools, dice: &mut Dice) -> Option<Command> {
    // An easy bot mostly forgets that it has skills, until it has nowhere to walk.
    if now.level == BotLevel::Easy && !path.is_empty() && dice.below(24) != 0 {
        return None;
    }
    let mut ready = now.skills().filter(|(position, _)| now.game.check_cast(now.player.id, *position, None).is_ok());
    ready.find_map(|(position, skill)| {
        let reach = skill.at_rank(now.player.gear.rank).1;
        let target = match skill.effect {
            Effect::Dash => is_worth_a_dash(now, reach, path).then_some(None)?,
            Effect::Teleport => is_worth_a_teleport(now, reach, path).then_some(None)?,
            Effect::Mine => is_worth_a_mine(now, plan, path.is_empty()).then_some(None)?,
            Effect::Hit | Effect::Paint | Effect::Destroy | Effect::Mend | Effect::Block | Effect::Erase => {
                Some(best_target(now, skill, plan, path.is_empty(), tools, dice)?)
            }
            _ => unreachable!("every effect is named above"),
        };
        Some(Command::Cast { player: now.player.id, skill: position, target, seq: None })
    })
}

/// It shortens a walk over tiles that there is nothing to gain from.
fn is_worth_a_teleport(now: &Situation, reach: u32, path: &[Point]) -> bool {
    let Some(tiles) = now.player.jump(reach, now.territory).filter(|_| now.facing == now.player.facing) else {
        return false;
    };
    let landing = now.facing.from(now.player.tile(), tiles);
    let skipped = path.iter().rev().take(8).position(|&place| place == landing);
    skipped
        .is_some_and(|skipped| skipped > 0 && path.iter().rev().take(skipped).all(|&at| !now.can_claim(now.cell(at))))
}

/// A mine is worth most where another will set it off, since a chain takes enemy paint.
fn is_worth_a_mine(now: &Situation, plan: &Plan, is_idle: bool) -> bool {
    let (Some(mines), here) = (&now.game.rules().parts.mines, now.player.tile()) else { return false };
    let reaching = now.game.things().iter().filter_map(|thing| match &thing.kind {
        ThingKind::Mine { depth, blast, .. } if blast.contains(&here) => Some(depth.saturating_add(1)),
        ThingKind::Mine { .. }
        | ThingKind::Item(_)
        | ThingKind::Runner(_)
        | ThingKind::Disc(_)
        | ThingKind::Lane { .. }
        | _ => None,
    });
    let depth = reaching.max().unwrap_or(1);
    let (blast, effect) = (mines.blast(here, now.player.gear.rank, depth, now.territory), mines.at_depth(depth).effect);
    let value = |&place: &Point| match now.cell(place) {
        Cell::OBSTACLE => TILE,
        // It will have walked over most of these before the mine bursts.
        cell if cell.is_bare_floor() => 1,
        _ => tile_worth(now, effect, place, plan),
    };
    let enough = if is_idle || depth > 1 { TILE } else { 2 * TILE };
    blast.iter().map(value).sum::<i32>() >= enough
}

fn is_worth_a_dash(now: &Situation, reach: u32, path: &[Point]) -> bool {
    let ahead = |tiles| now.player.facing.from(now.from, tiles);
    let is_useful = |place: Point| now.cell(place).is_bare_floor() || path.iter().rev().take(40).any(|&on| on == place);
    now.player.speed > 0 && path.last() == Some(&ahead(1)) && (1..=reach).map(ahead).all(is_useful)
}

fn best_target(
    now: &Situation,
    skill: &Skill,
    plan: &Plan,
    is_idle: bool,
    tools: &mut Tools,
    dice: &mut Dice,
) -> Option<Point> {
    let (pattern, full_reach) = skill.at_rank(now.player.gear.rank);
    let (here, reach) = (now.player.tile(), full_reach.min(AIM_RADIUS));
    let is_cutting = matches!(plan.goal, Goal::Cut(_));
    let neck = plan.waypoints.last().copied().filter(|_| is_cutting);
    let on_board = |&(x, y): &Point| now.territory.cell(x, y).is_some();
    let mut targets: Vec<Point> = if now.level == BotLevel::Hard || is_idle {
        let span = |at: u32| at.saturating_sub(reach)..=at + reach;
        let square = span(here.1).flat_map(|y| span(here.0).map(move |x| (x, y)));
        square.filter(|&place| distance(place, here) <= reach).filter(on_board).collect()
    } else {
        let straight_ahead = now.facing.from(here, full_reach);
        neck.into_iter()
            .filter(|&neck| distance(neck, here) <= full_reach)
            .chain([straight_ahead])
            .filter(on_board)
            .collect()
    };
    dice.shuffle(&mut targets);
    let mut valued: Vec<(i32, Point)> = targets.into_iter().map(|at| (worth(now, skill, at, plan), at)).collect();
    valued.sort_by_key(|(value, _)| -value);
    if now.level == BotLevel::Hard {
        let hits_enemy = |at: Point| covered(now, skill, at).any(|tile| now.is_enemy(now.cell(tile)));
        for (value, at) in valued.iter_mut().filter(|(_, at)| hits_enemy(*at)).take(CUT_TESTS) {
            *value += TILE * cut_off(now, skill, *at, tools) as i32;
        }
    }
    let (value, target) = valued.into_iter().rev().max_by_key(|(value, _)| *value)?;
    // With nothing to do, any gain is enough. A hard bot waits for a good target, and others save up for a cut.
    let tiles = pattern.len() as i32;
    let enough = match (is_cutting, is_idle) {
        (_, true) => 1,
        _ if now.level == BotLevel::Hard => TILE * tiles * 3 / 4,
        (true, _) => TILE * tiles + 1,
        _ => TILE * tiles / 2,
    };
    let holds_still = skill
        .traits
        .on_user
        .iter()
        .any(|dose| now.game.rules().parts.statuses[usize::from(dose.status)].speed_factor == 0);
    let enough = enough + if holds_still && !is_idle { STANDING_STILL } else { 0 };
    (value >= enough).then_some(target)
}

fn covered(now: &Situation, skill: &Skill, target: Point) -> impl Iterator<Item = Point> {
    skill.tiles_at_rank(now.player.gear.rank, target, now.facing)
}

fn worth(now: &Situation, skill: &Skill, target: Point, plan: &Plan) -> i32 {
    let is_caught = |tile: Point| distance(tile, target) < 16 && covered(now, skill, target).any(|at| at == tile);
    let caught =
        if skill.traits.inflicts.is_empty() { 0 } else { now.rivals().filter(|it| is_caught(it.tile())).count() };
    STRIKE * caught as i32
        + covered(now, skill, target).map(|place| tile_worth(now, skill.effect, place, plan)).sum::<i32>()
}

fn tile_worth(now: &Situation, effect: Effect, place: Point, plan: &Plan) -> i32 {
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
            Op::Fill(_) | Op::EraseTeam(_) | Op::AddBase(_) | Op::RemoveBase(_) | _ => {
                unreachable!("every op of a skill is named above")
            }
        }
}

/// How much enemy paint the pattern would cut off.
fn cut_off(now: &Situation, skill: &Skill, target: Point, tools: &mut Tools) -> u32 {
    let hit = || covered(now, skill, target).filter(|&place| now.is_enemy(now.cell(place)));
    let patch: Vec<u32> = hit().map(|place| index_of(now.territory, place)).collect();
    let mut teams: Vec<Team> = hit().map(|place| now.cell(place).team()).collect();
    teams.sort_unstable();
    teams.dedup();
    teams.into_iter().map(|team| tools.analyser.cut_off_by(now.territory, team, &patch, CUT_TILES)).sum()
}
