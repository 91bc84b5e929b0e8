//! Going where a referee says that it pays to be.

use paintwar_game::{Direction, Game, Player, Recipient};
use paintwar_territory::{Rect, Scoring};

use crate::{
    routes::{Point, distance},
    situation::{Situation, Tools},
};

/// The most tiles that a search for work within a goal visits.
const SEARCH_TILES: u32 = 600;

/// The same for the way back to its own paint.
const RETURN_TILES: u32 = 2500;

/// A goal that a bot has taken up.
#[derive(Clone, Copy)]
pub struct Pursuit {
    pub area: Rect,
    /// Whether it comes even before mending a cut. That is so of a single tile, and of a goal for this bot alone.
    pub is_pressing: bool,
}

/// The tile of an area that is nearest to a place.
pub fn nearest_in(area: Rect, (x, y): Point) -> Point {
    (x.clamp(area.x, area.x + area.w - 1), y.clamp(area.y, area.y + area.h - 1))
}

/// The goals for the bot itself come before those for its team, and those before everyone's. Of these it takes the
/// nearest.
pub fn choose(game: &Game, player: &Player) -> Option<Pursuit> {
    let own = game.rulings().goals.values().filter(|goal| goal.to.includes(player.id, player.team));
    let steps_to = |area: Rect| distance(nearest_in(area, player.tile()), player.tile());
    let goal = own.min_by_key(|goal| (std::cmp::Reverse(goal.to), steps_to(goal.area)))?;
    Some(Pursuit { area: goal.area, is_pressing: goal.area.area() == 1 || matches!(goal.to, Recipient::Player(_)) })
}

/// For a bot that is in its goal: the nearest tile there that it can win, or else any next to it, so that it keeps
/// moving. The way is left in `tools.routes`.
pub fn work_within(area: Rect, now: &Situation, tools: &mut Tools, order: [Direction; 4]) -> Option<Point> {
    let (mut to_win, mut next_door) = (None, None);
    tools.routes.explore(now.territory, now.from, order, SEARCH_TILES, |place, steps| {
        if steps == 0 || !area.contains(place.0, place.1) {
            return true;
        }
        next_door.get_or_insert(place);
        if now.abilities.paints && now.can_claim(now.cell(place)) && !now.is_base(place) {
            to_win = Some(place);
        }
        to_win.is_none()
    });
    to_win.or(next_door)
}

/// Paint that is not joined to a base holds nothing. So a bot that has lost touch with its own, on the way to a goal that
/// can be painted, first paints its way back to the nearest. The way is left in `tools.routes`.
pub fn way_back(pursuit: Pursuit, now: &Situation, tools: &mut Tools, order: [Direction; 4]) -> Option<Point> {
    let is_for_paint = !pursuit.is_pressing && !now.is_base(nearest_in(pursuit.area, now.from)) && now.abilities.paints;
    let is_in_touch = now.is_mine(now.player.tile()) || now.is_mine(now.from) || now.touches_mine(now.from);
    if !is_for_paint || is_in_touch || now.territory.scoring() != Scoring::Connected {
        return None;
    }
    let mut nearest = None;
    tools.routes.explore(now.territory, now.from, order, RETURN_TILES, |place, _| {
        if now.is_mine(place) {
            nearest = Some(place);
        }
        nearest.is_none()
    });
    nearest
}
