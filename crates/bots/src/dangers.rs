//! What is about to hit each tile. It is worked out once a tick for all the bots, since each of them asks about many
//! tiles, and a board may have thousands of mines.

use paintwar_game::{Game, ThingKind};
use paintwar_territory::Tick;

use crate::routes::Point;

const NEVER: Tick = Tick::MAX;

#[derive(Default)]
pub struct Dangers {
    /// By tile index, the tick of the first burst that will reach it. It is empty until there is a mine.
    bursts_at: Vec<Tick>,
    /// The indexes that have a burst.
    threatened: Vec<usize>,
    /// The positions of the events' marks among the game's things, each with its event.
    marks: Vec<(usize, u8)>,
}

impl Dangers {
    pub fn update(&mut self, game: &Game) {
        for index in self.threatened.drain(..) {
            self.bursts_at[index] = NEVER;
        }
        self.marks.clear();
        let territory = game.territory();
        for (position, thing) in game.things().iter().enumerate() {
            if let ThingKind::Mine { blast, .. } = &thing.kind {
                self.bursts_at.resize(territory.cells().len(), NEVER);
                for &(x, y) in blast {
                    let index = (y * territory.width() + x) as usize;
                    self.bursts_at[index] = self.bursts_at[index].min(thing.ends_at);
                    self.threatened.push(index);
                }
            } else if let ThingKind::Disc(event) | ThingKind::Lane { event, .. } = thing.kind {
                self.marks.push((position, event));
            }
        }
    }

    /// The ticks until something hits a tile of the board, if anything will.
    pub fn ticks_until_hit(&self, game: &Game, (x, y): Point) -> Option<Tick> {
        let bursts_at = self.bursts_at.get((y * game.territory().width() + x) as usize).copied().unwrap_or(NEVER);
        let mut soonest = if bursts_at == NEVER { NEVER } else { bursts_at.saturating_sub(game.tick()) };
        for &(position, event) in &self.marks {
            let event = &game.rules().parts.events[usize::from(event)];
            let centre = [x as i32 * 1000, y as i32 * 1000];
            soonest =
                soonest.min(event.ticks_until_hit(&game.things()[position], centre, game.tick()).unwrap_or(NEVER));
        }
        if soonest == NEVER { None } else { Some(soonest) }
    }
}
