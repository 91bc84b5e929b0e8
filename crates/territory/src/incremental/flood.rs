//! Floods whose cost hardly depends on the shape.
//!
//! A flood begins on the grid, a run at a time, which is all that most need. A longer one goes on in *sheets*: chunks
//! that are copied out as links between tiles. There a step is a few instructions whichever way it goes, and all
//! teams and all fronts in a word advance together.

use std::collections::VecDeque;

use super::grid::{Chunks, Grid, ROWS, Span, Word};
use crate::bits::{fill, follow, ones};

/// Steps on the grid before a flood goes on in sheets: about what it costs to copy a chunk out and back.
const NEAR_STEPS: usize = if cfg!(test) { 3 } else { 64 };

/// Which neighbours a flood passes between, among the tiles that are open to it.
#[derive(Clone, Copy, PartialEq)]
pub enum Joining {
    Any,
    SameTeam,
}

#[derive(Clone, Copy, Default)]
struct Row {
    /// What has not been reached.
    open: u64,
    seeds: u64,
    /// Tiles that are joined to the next in the row, and to the one above.
    right: u64,
    up: u64,
}

#[derive(Clone)]
struct Sheet {
    /// The last is the first of the chunk below, for its links upwards.
    rows: [Row; ROWS + 1],
    /// A bit for each row that is joined to the chunk on the left, that has seeds, and that has been reached.
    left: u64,
    seeded: u64,
    reached: u64,
    is_copied: bool,
}

pub struct Flood {
    chunks: Chunks,
    near: Vec<Span>,
    /// By chunk, once a flood has been there.
    sheets: Vec<Option<Box<Sheet>>>,
    seeded: VecDeque<usize>,
    copied: Vec<usize>,
}

impl Flood {
    pub fn new<const P: usize>(grid: &Grid<P>) -> Self {
        let (near, sheets, seeded, copied) = Default::default();
        Self { chunks: Chunks::of(grid), near, sheets, seeded, copied }
    }

    /// Takes the first few runs, and leaves seeds for [`Self::finish`]. `take` must close the tiles that it is given.
    /// Returns the steps taken.
    #[inline]
    pub fn begin<const P: usize>(
        &mut self,
        grid: &mut Grid<P>,
        start: Span,
        open: impl Fn(&Word<P>) -> u64,
        mut take: impl FnMut(&mut Grid<P>, Span),
    ) -> usize {
        let (stride, mut head) = (grid.stride, 0);
        self.near.clear();
        let mut offer = |flood: &mut Self, span: Span| {
            let open = open(&grid.words[span.at]);
            if span.tiles & open == 0 {
                return;
            }
            let reached = Span { at: span.at, tiles: fill(span.tiles, open) };
            if flood.near.len() < NEAR_STEPS {
                take(grid, reached);
                flood.near.push(reached);
            } else {
                flood.seed(reached);
            }
        };
        offer(self, start);
        while let Some(&span) = self.near.get(head) {
            head += 1;
            span.for_each_neighbour(
                stride,
                #[inline(always)]
                |next| offer(self, next),
            );
        }
        head
    }

    pub fn seed(&mut self, span: Span) {
        if span.tiles != 0 {
            self.sheets.resize(self.chunks.count, None);
            let (chunk, row) = self.chunks.locate(span.at);
            self.seed_rows(chunk, 1 << row, span.tiles);
        }
    }

    #[inline]
    fn seed_rows(&mut self, chunk: usize, rows: u64, tiles: u64) {
        let empty = || Sheet { rows: [Row::default(); ROWS + 1], left: 0, seeded: 0, reached: 0, is_copied: false };
        let sheet = self.sheets[chunk].get_or_insert_with(|| empty().into());
        let was_seeded = sheet.seeded != 0;
        for row in ones(rows) {
            let tiles = if sheet.is_copied { tiles & sheet.rows[row].open } else { tiles };
            sheet.rows[row].seeds |= tiles;
            sheet.seeded |= u64::from(tiles != 0) << row;
        }
        if !was_seeded && sheet.seeded != 0 {
            self.seeded.push_back(chunk);
        }
    }

    /// Spreads from all seeds, and gives `take` each word that was reached, once. Returns about the steps on the grid
    /// that would cost as much.
    #[inline]
    pub fn finish<const P: usize>(
        &mut self,
        grid: &mut Grid<P>,
        joining: Joining,
        open: impl Fn(&Word<P>) -> u64,
        mut take: impl FnMut(&mut Grid<P>, Span),
    ) -> usize {
        let (stride, mut work) = (self.chunks.stride, 0);
        while let Some(chunk) = self.seeded.pop_front() {
            let Some(sheet) = &mut self.sheets[chunk] else { continue };
            if !sheet.is_copied {
                sheet.copy(grid, self.chunks.top(chunk), joining, &open);
                self.copied.push(chunk);
            }
            let Exits { above, below, left, right } = sheet.spread();
            let onward = [
                (chunk - stride, u64::from(above != 0) << (ROWS - 1), above),
                (chunk + stride, u64::from(below != 0), below),
                (chunk - 1, left, 1 << 63),
                (chunk + 1, right, 1),
            ];
            for (chunk, rows, tiles) in onward {
                if rows != 0 {
                    self.seed_rows(chunk, rows, tiles);
                }
            }
            work += 1;
        }
        for chunk in self.copied.drain(..) {
            let (Some(sheet), top) = (&mut self.sheets[chunk], self.chunks.top(chunk)) else { continue };
            for (row, at) in ones(std::mem::take(&mut sheet.reached)).map(|row| (row, top + row * stride)) {
                let tiles = open(&grid.words[at]) & !sheet.rows[row].open;
                take(grid, Span { at, tiles });
            }
            sheet.is_copied = false;
            work += ROWS;
        }
        work
    }
}

/// Where a flood leaves a sheet: tiles of the first and last rows, and rows at each side.
#[derive(Default)]
struct Exits {
    above: u64,
    below: u64,
    left: u64,
    right: u64,
}

impl Sheet {
    fn copy<const P: usize>(&mut self, grid: &Grid<P>, top: usize, joining: Joining, open: impl Fn(&Word<P>) -> u64) {
        let (words, any) = (&grid.words[..], joining == Joining::Any);
        let (mut open_above, mut seeded) = (open(&words[top - grid.stride]), self.seeded);
        (self.left, self.is_copied) = (0, true);
        for (number, (row, at)) in self.rows.iter_mut().zip((top..words.len()).step_by(grid.stride)).enumerate() {
            let (word, tiles) = (&words[at], open(&words[at]));
            (row.open, row.right, row.up) = (tiles, tiles & tiles >> 1, tiles & open_above);
            open_above = tiles;
            if !any && row.right | row.up != 0 {
                row.right &= word.teams.agreeing_with_next();
                row.up &= word.teams.agreeing(&words[at - grid.stride].teams);
            }
            if tiles & (1 | 1 << 63) != 0 && number < ROWS {
                let (before, after) = (&words[at - 1], &words[at + 1]);
                let left = tiles & open(before) >> 63 != 0 && (any || before.teams.continues_in(&word.teams));
                let right = tiles >> 63 & open(after) != 0 && (any || word.teams.continues_in(&after.teams));
                self.left |= u64::from(left) << number;
                row.right |= u64::from(right) << 63;
            }
            row.seeds &= tiles;
            seeded &= !(u64::from(row.seeds == 0 && number < ROWS) << (number % 64));
        }
        self.seeded = seeded;
    }

    /// Sweeps down and up in turn, until no row has seeds.
    fn spread(&mut self) -> Exits {
        let mut exits = Exits::default();
        while self.seeded != 0 {
            self.sweep::<true>(&mut exits);
            self.sweep::<false>(&mut exits);
        }
        exits.left &= self.left;
        exits
    }

    /// Follows the flood from row to row in one direction. What turns back is left as seeds for the next sweep.
    #[inline(always)]
    fn sweep<const DOWN: bool>(&mut self, exits: &mut Exits) {
        let (mut ahead, mut reached) = (std::mem::take(&mut self.seeded), self.reached);
        while ahead != 0 {
            let mut at = if DOWN { ahead.trailing_zeros() } else { ahead.ilog2() } as usize % ROWS;
            let mut carried = 0;
            loop {
                let (row, bit) = (&mut self.rows[at], 1 << at);
                let mut tiles = (carried | std::mem::take(&mut row.seeds)) & row.open;
                if tiles & (row.right | row.right << 1 | 1) != 0 {
                    tiles = follow(tiles, row.right);
                    exits.left |= (tiles & 1) << at;
                    exits.right |= (tiles & row.right) >> 63 << at;
                }
                row.open &= !tiles;
                (ahead, reached) = (ahead & !bit, reached | bit);
                let (mut up, mut down) = (tiles & row.up, tiles & self.rows[at + 1].up);
                if at == 0 {
                    exits.above |= std::mem::take(&mut up);
                }
                if at == ROWS - 1 {
                    exits.below |= std::mem::take(&mut down);
                }
                let (above, below) = (at.wrapping_sub(1) % ROWS, (at + 1) % ROWS);
                let ((onward, next), (back, last)) =
                    if DOWN { ((down, below), (up, above)) } else { ((up, above), (down, below)) };
                if back & self.rows[last].open != 0 {
                    self.rows[last].seeds |= back;
                    self.seeded |= 1 << last;
                }
                if onward & self.rows[next].open == 0 {
                    break;
                }
                (carried, at) = (onward, next);
            }
        }
        self.reached = reached;
    }
}
