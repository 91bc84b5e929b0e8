//! Where it is about to be dangerous to stand, and the way out.

use paintwar_game::{BotLevel, Direction, Game, ThingKind};
use paintwar_territory::Tick;

use crate::{
    routes::Point,
    situation::{Situation, Tools},
};

/// The most tiles that the search for a safe one visits.
const ESCAPE_TILES: u32 = 150;

/// The ticks until something hits a tile, if anything on the board will.
pub fn ticks_until_hit(game: &Game, place: Point) -> Option<Tick> {
    let position = [place.0 as i32 * 1000, place.1 as i32 * 1000];
    let hits = game.things().iter().filter_map(|thing| match thing.kind {
        ThingKind::Mine { ref blast, .. } => blast.contains(&place).then(|| thing.ends_at.saturating_sub(game.tick())),
        ThingKind::Disc(event) | ThingKind::Lane { event, .. } => {
            game.rules().parts.events[usize::from(event)].ticks_until_hit(thing, position, game.tick())
        }
        ThingKind::Item(_) | ThingKind::Runner(_) => None,
        _ => unreachable!("every thing is named above"),
    });
    hits.min()
}

/// Whether a bot of this level has noticed that a tile is about to be hit.
pub fn is_feared(now: &Situation, place: Point) -> bool {
    let tenths = if now.level == BotLevel::Easy { 2 } else { 4 };
    !now.game.things().is_empty()
        && !now.player.gear.under(now.game.rules()).any(|status| status.shields)
        && ticks_until_hit(now.game, place).is_some_and(|ticks| ticks * 10 <= tenths * now.game.rules().tick_rate)
}

/// Puts the way to the nearest tile that is safe for the next second in `path`, if there is one.
pub fn escape(now: &Situation, tools: &mut Tools, order: [Direction; 4], path: &mut Vec<Point>) {
    let mut best: Option<(u32, Point)> = None;
    tools.routes.explore(now.territory, now.from, order, ESCAPE_TILES, |place, steps| {
        let is_safe = ticks_until_hit(now.game, place).is_none_or(|ticks| ticks > now.game.rules().tick_rate);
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
