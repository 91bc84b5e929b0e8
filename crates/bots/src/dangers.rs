//! What is about to hit each tile. It is worked out once a tick for all the bots, since each of them asks about many
//! tiles, and a board may have thousands of mines.

use paintwar_game::Game;
use paintwar_territory::Tick;

use crate::routes::Point;

const NEVER: Tick = Tick::MAX;

#[derive(Default)]
pub struct Dangers {
    /// By tile index, the tick of the first burst that will reach it. It is empty in a match without mines.
    bursts_at: Vec<Tick>,
    /// The indexes that have a burst.
    threatened: Vec<usize>,
}

impl Dangers {
    pub fn update(&mut self, game: &Game) {
        for index in self.threatened.drain(..) {
            self.bursts_at[index] = NEVER;
        }
        let Some(mines) = &game.parts().mines else { return };
        let territory = game.territory();
        self.bursts_at.resize(territory.cells().len(), NEVER);
        for mine in mines.laid() {
            for &(x, y) in &mine.blast {
                let index = (y * territory.width() + x) as usize;
                self.bursts_at[index] = self.bursts_at[index].min(mine.bursts_at);
                self.threatened.push(index);
            }
        }
    }

    /// The ticks until something hits a tile of the board, if anything will.
    pub fn ticks_until_hit(&self, game: &Game, (x, y): Point) -> Option<Tick> {
        let bursts_at = self.bursts_at.get((y * game.territory().width() + x) as usize).copied().unwrap_or(NEVER);
        let mut soonest = if bursts_at == NEVER { NEVER } else { bursts_at.saturating_sub(game.tick()) };
        if let Some(events) = &game.parts().events {
            soonest = soonest.min(events.ticks_until_hit((x, y), game.tick()).unwrap_or(NEVER));
        }
        if soonest == NEVER { None } else { Some(soonest) }
    }
}
