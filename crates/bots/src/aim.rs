//! Whether to use a skill now, and where.

use paintwar_game::{BotLevel, Command, Dice, Effect, Skill};

use crate::{
    mines,
    routes::{Point, distance},
    situation::{Goal, Plan, Situation, Tools},
    worth::{TILE, cut_off, tile_worth},
};

/// What it is worth to give a rival a status.
const STRIKE: i32 = 5 * TILE;
/// How many of its best targets a hard bot tests for a real cut.
const CUT_TESTS: usize = 8;
/// Targets are looked for no further off than this, whatever a skill's reach.
const AIM_RADIUS: u32 = 5;

pub fn choose(now: &Situation, plan: &Plan, path: &[Point], tools: &mut Tools, dice: &mut Dice) -> Option<Command> {
    // An easy bot mostly forgets that it has skills, until it has nowhere to walk.
    if now.level == BotLevel::Easy && !path.is_empty() && dice.below(24) != 0 {
        return None;
    }
    let mut ready = now.skills().filter(|(position, _)| now.game.check_cast(now.player.id, *position, None).is_ok());
    ready.find_map(|(position, skill)| {
        let reach = skill.at_level(now.abilities.level_index).1;
        let target = match skill.effect {
            Effect::Dash => is_worth_a_dash(now, reach, path).then_some(None)?,
            Effect::Teleport => is_worth_a_teleport(now, reach, path).then_some(None)?,
            Effect::Mine => mines::is_worth_one(now, plan, path.is_empty(), tools).then_some(None)?,
            Effect::Hit | Effect::Paint | Effect::Destroy | Effect::Mend | Effect::Block | Effect::Erase => {
                Some(best_target(now, skill, plan, path.is_empty(), tools, dice)?)
            }
        };
        Some(Command::Cast { player: now.player.id, skill: position, target, seq: None })
    })
}

/// It shortens a walk over tiles that there is nothing to gain from.
fn is_worth_a_teleport(now: &Situation, reach: u32, path: &[Point]) -> bool {
    let Some(tiles) = now.player.teleport_length(reach, now.territory).filter(|_| now.facing == now.player.facing)
    else {
        return false;
    };
    let landing = now.facing.from(now.player.tile(), tiles);
    let skipped = path.iter().rev().take(8).position(|&place| place == landing);
    skipped
        .is_some_and(|skipped| skipped > 0 && path.iter().rev().take(skipped).all(|&at| !now.can_claim(now.cell(at))))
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
    let (pattern, full_reach) = skill.at_level(now.abilities.level_index);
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
            *value += TILE * cut_off(now, covered(now, skill, *at), tools) as i32;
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
    let holds_still = now.kinds_of(&skill.traits.on_user).any(|status| status.speed_factor == 0);
    let lost_walking = if now.level == BotLevel::Hard { 3 * TILE } else { TILE };
    let enough = enough + if holds_still && !is_idle { lost_walking } else { 0 };
    (value >= enough).then_some(target)
}

fn covered(now: &Situation, skill: &Skill, target: Point) -> impl Iterator<Item = Point> {
    skill.tiles(now.abilities.level_index, target, now.facing)
}

fn worth(now: &Situation, skill: &Skill, target: Point, plan: &Plan) -> i32 {
    let is_caught = |tile: Point| distance(tile, target) < 16 && covered(now, skill, target).any(|at| at == tile);
    let caught =
        if skill.traits.inflicts.is_empty() { 0 } else { now.rivals().filter(|it| is_caught(it.tile())).count() };
    STRIKE * caught as i32
        + covered(now, skill, target).map(|place| tile_worth(now, skill.effect, place, plan)).sum::<i32>()
}
