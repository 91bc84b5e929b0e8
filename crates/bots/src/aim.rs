//! Whether to use a skill now, and where.

use paintwar_game::{BotLevel, Command, Dice, Effect, Skill};
use paintwar_territory::{Op, Team};

use crate::{
    routes::{Point, distance, index_of},
    situation::{Goal, Plan, Situation, Tools},
};

/// What a tile that joins the bot's land is worth. Other gains are measured against it.
const TILE: i32 = 4;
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
    let mut skills = (0..).zip(&now.game.rules().skills);
    skills.find_map(|(position, skill): (u8, &Skill)| {
        let is_ready = now.player.ready_at[usize::from(position)] <= now.game.tick() + 1;
        let target = match skill.effect {
            _ if !is_ready => return None,
            Effect::Dash => is_worth_a_dash(now, skill.reach, path).then_some(None)?,
            Effect::Hit | Effect::Paint | Effect::Destroy | Effect::Mend | Effect::Block => {
                Some(best_target(now, skill, plan, path.is_empty(), tools, dice)?)
            }
            _ => unreachable!("every effect is named above"),
        };
        Some(Command::Cast { player: now.player.id, skill: position, target, seq: None })
    })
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
    let (here, reach) = (now.player.tile(), skill.reach.min(AIM_RADIUS));
    let is_cutting = matches!(plan.goal, Goal::Cut(_));
    let neck = plan.waypoints.last().copied().filter(|_| is_cutting);
    let on_board = |&(x, y): &Point| now.territory.cell(x, y).is_some();
    let mut targets: Vec<Point> = if now.level == BotLevel::Hard || is_idle {
        let span = |at: u32| at.saturating_sub(reach)..=at + reach;
        let square = span(here.1).flat_map(|y| span(here.0).map(move |x| (x, y)));
        square.filter(|&place| distance(place, here) <= reach).filter(on_board).collect()
    } else {
        let straight_ahead = now.player.facing.from(here, skill.reach);
        neck.into_iter()
            .filter(|&neck| distance(neck, here) <= skill.reach)
            .chain([straight_ahead])
            .filter(on_board)
            .collect()
    };
    dice.shuffle(&mut targets);
    let mut valued: Vec<(i32, Point)> = targets.into_iter().map(|at| (worth(now, skill, at, plan), at)).collect();
    valued.sort_by_key(|(value, _)| -value);
    if now.level == BotLevel::Hard {
        let hits_enemy = |at: Point| skill.tiles(at, now.player.facing).any(|tile| now.is_enemy(now.cell(tile)));
        for (value, at) in valued.iter_mut().filter(|(_, at)| hits_enemy(*at)).take(CUT_TESTS) {
            *value += TILE * cut_off(now, skill, *at, tools) as i32;
        }
    }
    let (value, target) = valued.into_iter().rev().max_by_key(|(value, _)| *value)?;
    // With nothing to do, any gain is enough. A hard bot waits for a good target, and others save up for a cut.
    let tiles = skill.pattern.len() as i32;
    let enough = match (is_cutting, is_idle) {
        (_, true) => 1,
        _ if now.level == BotLevel::Hard => TILE * tiles * 3 / 4,
        (true, _) => TILE * tiles + 1,
        _ => TILE * tiles / 2,
    };
    (value >= enough).then_some(target)
}

fn worth(now: &Situation, skill: &Skill, target: Point, plan: &Plan) -> i32 {
    let value = |place: Point| {
        let cell = now.cell(place);
        let Some(op) = skill.effect.on(cell, now.player.team) else { return 0 };
        let is_enemy = now.is_enemy(cell);
        if is_enemy && now.is_base(place) || place == now.from && now.can_claim(cell) {
            return 0;
        }
        let is_near = now.touches_mine(place);
        let for_plan = match plan.goal {
            Goal::Repair(saves) if matches!(op, Op::Paint(_)) && plan.waypoints.contains(&place) => {
                saves.min(50) as i32
            }
            Goal::Cut(_) if plan.waypoints.last() == Some(&place) && is_enemy => 100,
            Goal::Expand | Goal::Fence | Goal::Repair(_) | Goal::Cut(_) => 0,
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
    };
    skill.tiles(target, now.player.facing).map(value).sum()
}

/// How much enemy paint the pattern would cut off.
fn cut_off(now: &Situation, skill: &Skill, target: Point, tools: &mut Tools) -> u32 {
    let hit = || skill.tiles(target, now.player.facing).filter(|&place| now.is_enemy(now.cell(place)));
    let patch: Vec<u32> = hit().map(|place| index_of(now.territory, place)).collect();
    let mut teams: Vec<Team> = hit().map(|place| now.cell(place).team()).collect();
    teams.sort_unstable();
    teams.dedup();
    teams.into_iter().map(|team| tools.analyser.cut_off_by(now.territory, team, &patch, CUT_TILES)).sum()
}
