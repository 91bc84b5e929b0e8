//! Long searches, a chunk at a time.
//!
//! A chunk is 64×64 tiles, and a piece is a connected part of one. A piece remembers where it leads out of its chunk
//! and what it holds, so a search crosses an unchanged chunk in one step, whatever the shape inside. Pieces are
//! worked out when a search first enters them, and dropped when their chunk or one beside it changes.

use super::grid::{Chunks, Grid, ROWS, Span, Word};
use crate::bits::{fill, ones};

/// What is searched through, and what is looked for.
pub trait Terrain<const P: usize> {
    type Finding: Copy + Default;

    fn tiles(&self, word: &Word<P>) -> u64;
    fn inspect(&self, grid: &Grid<P>, span: Span, found: &mut Self::Finding);
    /// Adds one finding to another, and returns whether nothing further could change the result.
    fn merge(found: &mut Self::Finding, other: Self::Finding) -> bool;
}

// The sides of a chunk. `side ^ 1` is the opposite one.
const TOP: usize = 0;
const BOTTOM: usize = 1;
const LEFT: usize = 2;
const RIGHT: usize = 3;

struct Piece<F> {
    /// For each side, the columns or rows at which the terrain goes on into the next chunk.
    exits: [u64; 4],
    found: F,
    /// The search that last passed through.
    search: u64,
}

struct Chunk<F> {
    /// The last search that found `pieces` up to date, or emptied it.
    labelled: u64,
    /// For each side and each place along it, one more than the position of the piece that exits there, or 0.
    /// Only 252 tiles lie on a chunk's sides, so a byte is enough.
    piece_at: [[u8; 64]; 4],
    pieces: Vec<Piece<F>>,
}

pub struct Pieces<F> {
    layout: Chunks,
    /// The runs that may still be traced. Tracing is slower than a flood, and pays only if its pieces last, so a
    /// board may be traced whole once, and after that only a little in each tick.
    allowance: usize,
    /// Searches are numbered from 1, and that number is the clock for everything here.
    search: u64,
    /// By chunk, the last search before it changed.
    changed: Vec<u64>,
    /// Empty until the first search, which most small boards never need.
    chunks: Vec<Chunk<F>>,
    /// The findings of the latest searches, for as long as the board stays as it was.
    findings: Vec<F>,
    queue: Vec<(usize, [u64; 4])>,
    stack: Vec<(usize, u64)>,
}

impl<F: Copy + Default> Pieces<F> {
    pub fn new<const P: usize>(grid: &Grid<P>) -> Self {
        let (layout, changed) = (Chunks::of(grid), vec![0; Chunks::of(grid).count]);
        let (chunks, findings, queue, stack) = Default::default();
        Self { layout, allowance: usize::MAX, search: 0, changed, chunks, findings, queue, stack }
    }

    pub fn begin_tick(&mut self, words: usize) {
        self.allowance = self.allowance.saturating_add(words / 2).min(if cfg!(test) { 200 } else { 36 * words });
    }

    #[inline]
    pub fn invalidate(&mut self, at: usize) {
        if self.search != 0 {
            let (chunk, _) = self.layout.locate(at);
            self.changed[chunk] = self.search;
        }
    }

    /// To be called between a change of the board and the next search.
    pub fn forget_findings(&mut self) {
        self.findings.clear();
    }

    /// What is to be found in the terrain that `start` is part of. `None` is a search that was given up, after
    /// which the findings must be forgotten. `work` counts the steps.
    pub fn search<const P: usize, T>(&mut self, grid: &Grid<P>, terrain: &T, start: Span, work: &mut usize) -> Option<F>
    where
        T: Terrain<P, Finding = F>,
    {
        let empty = || Chunk { labelled: 0, piece_at: [[0; 64]; 4], pieces: Vec::new() };
        self.chunks.resize_with(self.changed.len(), empty);
        self.search += 1;
        let found = self.walk(grid, terrain, start, work)?;
        self.findings.push(found);
        Some(found)
    }

    fn walk<const P: usize, T>(&mut self, grid: &Grid<P>, terrain: &T, start: Span, work: &mut usize) -> Option<F>
    where
        T: Terrain<P, Finding = F>,
    {
        let (chunk, row) = self.layout.locate(start.at);
        let mut tracer = Tracer::new(grid, terrain, start.at - row * grid.stride);
        let first = tracer.trace(grid, terrain, (row, start.tiles), &mut self.stack, work);
        let mut found = F::default();
        if T::merge(&mut found, first.found) || first.exits == [0; 4] {
            return Some(found);
        }
        self.queue.clear();
        self.queue.push((chunk, first.exits));
        self.refresh(chunk);
        self.chunks[chunk].keep(first);
        let oldest_remembered = self.search - self.findings.len() as u64;
        let mut head = 0;
        while let Some(&(from, exits)) = self.queue.get(head) {
            head += 1;
            *work += 1;
            for (side, mut exits) in exits.into_iter().enumerate().filter(|&(_, exits)| exits != 0) {
                let (chunk, entry) = ([from - grid.stride, from + grid.stride, from - 1, from + 1][side], side ^ 1);
                self.refresh(chunk);
                while exits != 0 {
                    let place = exits.trailing_zeros() as usize;
                    if self.chunks[chunk].piece_at[entry][place] == 0 {
                        let before = *work;
                        self.trace_side(grid, terrain, chunk, entry, work);
                        self.allowance = self.allowance.saturating_sub(*work - before);
                        if self.allowance == 0 {
                            return None;
                        }
                    }
                    let Chunk { piece_at, pieces, .. } = &mut self.chunks[chunk];
                    let piece = &mut pieces[usize::from(piece_at[entry][place]) - 1];
                    exits &= !piece.exits[entry];
                    if piece.search == self.search {
                        continue;
                    }
                    if piece.search >= oldest_remembered {
                        return Some(self.findings[(piece.search - oldest_remembered) as usize]);
                    }
                    piece.search = self.search;
                    if T::merge(&mut found, piece.found) {
                        return Some(found);
                    }
                    // The way in leads back to a piece that has been seen.
                    let onward = std::array::from_fn(|side| piece.exits[side] & !(u64::from(side == entry) << place));
                    self.queue.push((chunk, onward));
                }
            }
        }
        Some(found)
    }

    /// Works out every piece of the terrain that leads out of one side of a chunk, since they are often needed in turn.
    fn trace_side<const P: usize, T>(
        &mut self,
        grid: &Grid<P>,
        terrain: &T,
        chunk: usize,
        side: usize,
        work: &mut usize,
    ) where
        T: Terrain<P, Finding = F>,
    {
        let mut tracer = Tracer::new(grid, terrain, self.layout.top(chunk));
        for place in ones(tracer.exits[side]) {
            if self.chunks[chunk].piece_at[side][place] == 0 {
                let (row, bit) = [(0, place), (ROWS - 1, place), (place, 0), (place, 63)][side];
                self.chunks[chunk].keep(tracer.trace(grid, terrain, (row, 1 << bit), &mut self.stack, work));
            }
        }
    }

    /// Drops a chunk's pieces if they are out of date. They look one tile into the chunks beside them.
    #[inline]
    fn refresh(&mut self, at: usize) {
        let (chunk, stride) = (&mut self.chunks[at], self.layout.stride);
        if chunk.labelled == self.search {
            return;
        }
        if [at, at - 1, at + 1, at - stride, at + stride].iter().any(|&at| self.changed[at] >= chunk.labelled) {
            chunk.piece_at = [[0; 64]; 4];
            chunk.pieces.clear();
        }
        chunk.labelled = self.search;
    }
}

/// One chunk of one terrain, copied out of the grid.
struct Tracer {
    /// The word of its first row.
    top: usize,
    /// What has not been traced yet, with an empty row above and below.
    rows: [u64; ROWS + 2],
    exits: [u64; 4],
}

impl Tracer {
    fn new<const P: usize>(grid: &Grid<P>, terrain: &impl Terrain<P>, top: usize) -> Self {
        let open = |at: usize| grid.words.get(at).map_or(0, |word| terrain.tiles(word));
        let mut tracer = Self { top, rows: [0; ROWS + 2], exits: [0; 4] };
        for (row, at) in (0..ROWS).map(|row| (row, top + row * grid.stride)) {
            let tiles = open(at);
            tracer.rows[row + 1] = tiles;
            if tiles & (1 | 1 << 63) != 0 {
                tracer.exits[LEFT] |= (tiles & open(at - 1) >> 63) << row;
                tracer.exits[RIGHT] |= (tiles >> 63 & open(at + 1)) << row;
            }
        }
        tracer.exits[TOP] = tracer.rows[1] & open(top - grid.stride);
        tracer.exits[BOTTOM] = tracer.rows[ROWS] & open(top + ROWS * grid.stride);
        tracer
    }

    /// Takes out the piece that holds some tiles of a row.
    fn trace<const P: usize, T: Terrain<P>>(
        &mut self,
        grid: &Grid<P>,
        terrain: &T,
        (row, tiles): (usize, u64),
        stack: &mut Vec<(usize, u64)>,
        work: &mut usize,
    ) -> Piece<T::Finding> {
        let mut piece = Piece { exits: [0; 4], found: T::Finding::default(), search: 0 };
        let mut next = Some((row, tiles));
        while let Some((row, seeds)) = next.or_else(|| stack.pop()) {
            let tiles = fill(seeds, self.rows[row + 1]);
            self.rows[row + 1] &= !tiles;
            let [above, below] = [row, row + 2].map(|beside| tiles & self.rows[beside] != 0);
            if above && below {
                stack.push((row - 1, tiles));
            }
            next = if below { Some((row + 1, tiles)) } else { above.then(|| (row - 1, tiles)) };
            piece.exits[TOP] |= if row == 0 { tiles } else { 0 };
            piece.exits[BOTTOM] |= if row == ROWS - 1 { tiles } else { 0 };
            piece.exits[LEFT] |= (tiles & 1) << row;
            piece.exits[RIGHT] |= tiles >> 63 << row;
            terrain.inspect(grid, Span { at: self.top + row * grid.stride, tiles }, &mut piece.found);
            *work += 1;
        }
        piece.exits = std::array::from_fn(|side| piece.exits[side] & self.exits[side]);
        piece
    }
}

impl<F> Chunk<F> {
    /// Adds a piece that has an exit, unless it is there already.
    fn keep(&mut self, piece: Piece<F>) {
        let label = self.pieces.len() as u8 + 1;
        for (places, exits) in self.piece_at.iter_mut().zip(piece.exits) {
            for place in ones(exits) {
                if places[place] != 0 {
                    return;
                }
                places[place] = label;
            }
        }
        self.pieces.push(piece);
    }
}
