//! Where it is about to be dangerous to stand, and the way out.

use paintwar_game::{BotLevel, Direction};

use crate::{
    routes::Point,
    situation::{Situation, Tools},
};

/// The most tiles that the search for a safe one visits.
const ESCAPE_TILES: u32 = 150;

/// Whether a bot of this level has noticed that a tile is about to be hit.
pub fn is_feared(now: &Situation, place: Point) -> bool {
    let tenths = if now.level == BotLevel::Easy { 2 } else { 4 };
    let Some(ticks) = now.dangers.ticks_until_hit(now.game, place) else { return false };
    !now.abilities.is_shielded && ticks * 10 <= tenths * now.game.rules().tick_rate
}

/// Puts the way to the nearest tile that is safe for the next second in `path`, if there is one.
pub fn escape(now: &Situation, tools: &mut Tools, order: [Direction; 4], path: &mut Vec<Point>) {
    let mut best: Option<(u32, Point)> = None;
    tools.routes.explore(now.territory, now.from, order, ESCAPE_TILES, |place, steps| {
        let is_safe =
            now.dangers.ticks_until_hit(now.game, place).is_none_or(|ticks| ticks > now.game.rules().tick_rate);
        // Of those that are equally near, one that it gains by stepping on.
        if best.is_none_or(|(least, _)| steps == least && now.can_claim(now.cell(place))) && is_safe {
            best = Some((steps, place));
        }
        best.is_none_or(|(least, _)| steps == least)
    });
    if let Some((_, place)) = best {
        tools.routes.trace(now.territory, place, path);
    }
}
