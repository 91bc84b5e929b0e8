//! What a subscription comes to on a given board.

use paintwar_game::Game;
use paintwar_protocol::{CHUNK_SIDE, Feed};
use paintwar_territory::{Rect, Tick};

use crate::{Code, Refusal, Subscription};

/// The largest board whose `full` feed can be had without a viewport.
const MAX_WHOLE_BOARD_TILES: u32 = 1024 * 1024;
/// The longest side of a view that may be asked for. A view's cost each tick grows with its number of chunks.
const MAX_VIEW_SIDE: u32 = 512;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Board,
    Scores { every: Tick },
    View(View),
}

impl Subscription {
    /// Whether a match on a board of this size would take it, so that none need be made to find out.
    pub fn check(self, size: (u32, u32)) -> Result<(), Refusal> {
        Scope::on(self, size, 1).map(drop)
    }
}

impl Scope {
    pub fn of(subscription: Subscription, game: &Game) -> Result<Self, Refusal> {
        Self::on(subscription, (game.territory().width(), game.territory().height()), game.rules().tick_rate)
    }

    fn on(Subscription { feed, rate, view }: Subscription, size: (u32, u32), tick_rate: u32) -> Result<Self, Refusal> {
        match feed {
            Feed::Scores => Ok(Self::Scores { every: if rate == 0 { 1 } else { tick_rate.div_ceil(rate) } }),
            Feed::Full if rate != 0 => Err(Code::BadRequest.because("`rate` goes with the `scores` feed")),
            Feed::Full => match view {
                Some(view) => View::covering(view, size).map(Self::View),
                None if size.0 * size.1 <= MAX_WHOLE_BOARD_TILES => Ok(Self::Board),
                None => {
                    Err(Code::ViewRequired.because("on a board larger than 1024×1024 the `full` feed needs a `view`"))
                }
            },
        }
    }

    /// How many tiles its snapshot has.
    pub fn tiles(self, game: &Game) -> u64 {
        match self {
            Self::Board => game.territory().cells().len() as u64,
            Self::Scores { .. } => 0,
            Self::View(view) => view.0.area(),
        }
    }
}

/// A chunk's row and column.
pub type Chunk = (u32, u32);

/// Whole chunks, as a rectangle of tiles that stops at the board's edge.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct View(pub Rect);

impl View {
    pub fn covering(asked: paintwar_protocol::Rect, (width, height): (u32, u32)) -> Result<Self, Refusal> {
        if !(1..=MAX_VIEW_SIDE).contains(&asked.w) || !(1..=MAX_VIEW_SIDE).contains(&asked.h) {
            return Err(Code::BadRequest.because(format!("a view's `w` and `h` are from 1 to {MAX_VIEW_SIDE}")));
        }
        let round_out = |start: u32, len: u32, side: u32| {
            let first = start.min(side - 1);
            let (start, end) = (first - first % CHUNK_SIDE, (first + len).next_multiple_of(CHUNK_SIDE).min(side));
            (start, end - start)
        };
        let ((x, w), (y, h)) = (round_out(asked.x, asked.w, width), round_out(asked.y, asked.h, height));
        Ok(Self(Rect { x, y, w, h }))
    }

    pub fn chunks(self) -> impl Iterator<Item = Chunk> + Clone {
        let span = |start: u32, len: u32| start / CHUNK_SIDE..(start + len).div_ceil(CHUNK_SIDE);
        span(self.0.y, self.0.h).flat_map(move |row| span(self.0.x, self.0.w).map(move |column| (row, column)))
    }

    pub fn holds(self, (row, column): Chunk) -> bool {
        self.0.contains(column * CHUNK_SIDE, row * CHUNK_SIDE)
    }
}
