//! Where to paint next, when nothing is pressing.

use paintwar_game::{BotLevel, Dice, Direction, Effect};
use paintwar_territory::{Cell, Rect};

use crate::{
    routes::{Point, distance, point_of},
    situation::{Situation, Tools},
};

/// The most tiles that a search for work visits.
const SEARCH_TILES: u32 = 3000;
/// What a step of travel costs, in the units of `worth`.
const STEP_COST: i32 = 16;
/// A neck is worth thickening when this much hangs on it.
const THICKEN_ABOVE: u32 = 20;

/// How much further an easy bot walks for a tile on its own side of the board than for one elsewhere.
const HOMESICKNESS: u32 = 25;

/// The best tile to claim within walking range, or failing that a place to use skills from. The way there is left
/// in `tools.routes`.
pub fn nearby(now: &Situation, tools: &mut Tools, order: [Direction; 4]) -> Option<Point> {
    let can_hit = now.game.rules().skills.iter().any(|skill| matches!(skill.effect, Effect::Hit | Effect::Paint));
    let is_live = now.is_mine(now.from) || now.can_claim(now.cell(now.from)) && now.touches_mine(now.from);
    let necks = tools.analyser.necks(now.player.team).iter().take_while(|neck| neck.behind >= THICKEN_ABOVE);
    let necks: Vec<Point> = match now.level {
        BotLevel::Hard => {
            necks.map(|neck| point_of(now.territory, neck.index)).filter(|&at| distance(at, now.from) < 6).collect()
        }
        BotLevel::Easy | BotLevel::Normal => Vec::new(),
    };
    let lookahead = if now.level == BotLevel::Hard { 3 } else { 0 };
    let (mut best, mut horizon, mut post) = (None, u32::MAX, None);
    tools.routes.explore(now.territory, now.from, order, SEARCH_TILES, |place, steps| {
        let cell = now.cell(place);
        let is_free = now.can_claim(cell) && steps > 0 && place != now.player.tile();
        if steps > horizon {
            return false;
        }
        if is_free && (steps == 1 && is_live || now.touches_mine(place)) && !(cell.is_painted() && now.is_base(place)) {
            let steps = steps + if now.level == BotLevel::Easy && !is_home(now, place) { HOMESICKNESS } else { 0 };
            horizon = horizon.min(steps + lookahead);
            let value = worth(now, place, &necks) - STEP_COST * steps as i32;
            if best.is_none_or(|(most, _)| value > most) {
                best = Some((value, place));
            }
        } else if post.is_none() && can_hit && now.is_mine(place) {
            let is_target =
                |next: Point| now.cell(next) == Cell::OBSTACLE || now.is_enemy(now.cell(next)) && !now.is_base(next);
            post = order.iter().any(|direction| is_target(direction.from(place, 1))).then_some(place);
        }
        true
    });
    best.map(|(_, place)| place).or(post)
}

fn is_home(now: &Situation, place: Point) -> bool {
    let middle = |rect: Rect| (rect.x + rect.w / 2, rect.y + rect.h / 2);
    let nearest = now.territory.bases().iter().min_by_key(|base| distance(middle(base.rect), place));
    nearest.is_some_and(|base| base.team == now.player.team)
}

fn worth(now: &Situation, place: Point, necks: &[Point]) -> i32 {
    let is_open = |direction: &&Direction| {
        let next = direction.from(place, 1);
        next != now.from && now.can_claim(now.cell(next))
    };
    let open_sides = Direction::ALL.iter().filter(is_open).count() as i32;
    let goes_straight = now.player.facing.from(now.from, 1) == place;
    match now.level {
        BotLevel::Easy => 2 * i32::from(goes_straight),
        // Hugging what is already painted leaves no scraps to come back for.
        BotLevel::Normal => i32::from(goes_straight) - 2 * open_sides,
        BotLevel::Hard => {
            // Land near the middle goes to whoever is first, while a corner can wait.
            let (width, height) = (now.territory.width(), now.territory.height());
            let off_centre = |(x, y): Point| ((2 * x + 1).abs_diff(width) + (2 * y + 1).abs_diff(height)) as i32 / 2;
            let thickens = necks.iter().any(|&neck| neck.0.abs_diff(place.0) <= 1 && neck.1.abs_diff(place.1) <= 1);
            // Mines make it the hardest to hold.
            let pull = if now.has_mines() { 1 } else { 3 };
            let inwards = off_centre(now.from) - off_centre(place);
            momentum(now, place) - 8 * open_sides + pull * inwards + 4 * i32::from(thickens)
        }
    }
}

/// On the grid a turn costs nothing and gains nothing. Under free movement, a tile whose edge is near is reached sooner.
fn momentum(now: &Situation, place: Point) -> i32 {
    let Some(way) = Direction::ALL.into_iter().find(|way| way.from(now.from, 1) == place) else { return 0 };
    if now.game.rules().free_movement.is_none() {
        return i32::from(way == now.player.facing);
    }
    let ([x, y], [dx, dy]) = (now.player.offset, way.unit());
    (x * dx + y * dy + 500) * 5 * STEP_COST / 1000
}

/// For a bot that has found nothing near: the way back to its land, or the far edge of that land.
pub fn far_away(now: &Situation, dice: &mut Dice) -> Option<Point> {
    if !now.is_mine(now.from) {
        let home = now.territory.bases().iter().filter(|base| base.team == now.player.team);
        return home.map(|base| (base.rect.x, base.rect.y)).min_by_key(|&place| distance(place, now.from));
    }
    let heading = Direction::ALL[dice.below(4) as usize];
    let line = (1..).map(|tiles| heading.from(now.from, tiles));
    line.take_while(|&(x, y)| now.territory.cell(x, y).is_some_and(|cell| cell.is_blocked() || now.is_mine((x, y))))
        .last()
}
