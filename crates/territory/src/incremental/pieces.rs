//! Long searches, a chunk at a time.
//!
//! A chunk is 64×64 tiles, and a piece is a connected part of one. A piece remembers where it leads out of its chunk
//! and what it holds, so a search crosses an unchanged chunk in one step, whatever the shape inside. Pieces are
//! worked out when a search first enters them, and dropped when their chunk or one beside it changes.

use super::grid::{Grid, Span, Word, fill};

/// What is searched through, and what is looked for.
pub trait Terrain<const P: usize> {
    type Finding: Copy + Default;

    fn tiles(&self, word: &Word<P>) -> u64;
    fn inspect(&self, grid: &Grid<P>, span: Span, found: &mut Self::Finding);
    /// Adds one finding to another, and returns whether nothing further could change the result.
    fn merge(found: &mut Self::Finding, other: Self::Finding) -> bool;
}

/// Rows to a chunk. Unit tests use few, so that small boards have many chunks.
const ROWS: usize = if cfg!(test) { 4 } else { 64 };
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
    stride: usize,
    /// Searches are numbered from 1, and that number is the clock for everything here.
    search: u64,
    /// By chunk, the last search before it changed. Chunks are laid out as words are, with a margin all round.
    changed: Vec<u64>,
    /// Empty until the first search, which most small boards never need.
    chunks: Vec<Chunk<F>>,
    /// The findings of the latest searches, for as long as the board stays as it was.
    findings: Vec<F>,
    queue: Vec<(usize, [u64; 4])>,
    spans: Vec<Span>,
}

impl<F: Copy + Default> Pieces<F> {
    pub fn new<const P: usize>(grid: &Grid<P>) -> Self {
        let changed = vec![0; (grid.words.len() / grid.stride / ROWS + 3) * grid.stride + 2];
        let (chunks, findings, queue, spans) = Default::default();
        Self { stride: grid.stride, search: 0, changed, chunks, findings, queue, spans }
    }

    #[inline]
    pub fn invalidate(&mut self, at: usize) {
        if self.search != 0 {
            let (chunk, _) = self.locate(at);
            self.changed[chunk] = self.search;
        }
    }

    /// To be called between a change of the board and the next search.
    pub fn forget_findings(&mut self) {
        self.findings.clear();
    }

    /// What is to be found in the terrain that `start` is part of. `work` counts the steps.
    pub fn search<const P: usize, T>(&mut self, grid: &Grid<P>, terrain: &T, start: Span, work: &mut usize) -> F
    where
        T: Terrain<P, Finding = F>,
    {
        let empty = || Chunk { labelled: 0, piece_at: [[0; 64]; 4], pieces: Vec::new() };
        self.chunks.resize_with(self.changed.len(), empty);
        self.search += 1;
        let found = self.walk(grid, terrain, start, work);
        self.findings.push(found);
        found
    }

    fn walk<const P: usize, T>(&mut self, grid: &Grid<P>, terrain: &T, start: Span, work: &mut usize) -> F
    where
        T: Terrain<P, Finding = F>,
    {
        let (chunk, _) = self.locate(start.at);
        let first = self.trace(grid, terrain, start, work);
        let mut found = F::default();
        if T::merge(&mut found, first.found) || first.exits == [0; 4] {
            return found;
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
                let (chunk, entry) = ([from - self.stride, from + self.stride, from - 1, from + 1][side], side ^ 1);
                self.refresh(chunk);
                while exits != 0 {
                    let place = exits.trailing_zeros() as usize;
                    if self.chunks[chunk].piece_at[entry][place] == 0 {
                        let piece = self.trace(grid, terrain, self.tile_on_side(chunk, entry, place), work);
                        self.chunks[chunk].keep(piece);
                    }
                    let Chunk { piece_at, pieces, .. } = &mut self.chunks[chunk];
                    let piece = &mut pieces[usize::from(piece_at[entry][place]) - 1];
                    exits &= !piece.exits[entry];
                    if piece.search == self.search {
                        continue;
                    }
                    if piece.search >= oldest_remembered {
                        return self.findings[(piece.search - oldest_remembered) as usize];
                    }
                    piece.search = self.search;
                    if T::merge(&mut found, piece.found) {
                        return found;
                    }
                    let mut onward = piece.exits;
                    // The way in leads back to a piece that has been seen.
                    onward[entry] &= !(1 << place);
                    self.queue.push((chunk, onward));
                }
            }
        }
        found
    }

    /// Works out the piece that holds `start`.
    fn trace<const P: usize, T>(&mut self, grid: &Grid<P>, terrain: &T, start: Span, work: &mut usize) -> Piece<F>
    where
        T: Terrain<P, Finding = F>,
    {
        let top = start.at - self.locate(start.at).1 * self.stride;
        let open = |at: usize| terrain.tiles(&grid.words[at]);
        let mut piece = Piece { exits: [0; 4], found: F::default(), search: 0 };
        let mut seen = [0; ROWS];
        // Here a span's `at` is a row of the chunk.
        self.spans.clear();
        self.spans.push(Span { at: (start.at - top) / self.stride, tiles: start.tiles });
        while let Some(Span { at: row, tiles }) = self.spans.pop() {
            let at = top + row * self.stride;
            let tiles = fill(tiles, open(at) & !seen[row]);
            if tiles == 0 {
                continue;
            }
            *work += 1;
            seen[row] |= tiles;
            terrain.inspect(grid, Span { at, tiles }, &mut piece.found);
            for (side, next_row, next) in
                [(TOP, row.wrapping_sub(1), at - self.stride), (BOTTOM, row + 1, at + self.stride)]
            {
                match seen.get(next_row) {
                    None => piece.exits[side] |= tiles & open(next),
                    Some(seen) if tiles & !seen != 0 && tiles & !seen & open(next) != 0 => {
                        self.spans.push(Span { at: next_row, tiles });
                    }
                    Some(_) => {}
                }
            }
            if tiles & 1 != 0 {
                piece.exits[LEFT] |= open(at - 1) >> 63 << row;
            }
            if tiles >> 63 != 0 {
                piece.exits[RIGHT] |= (open(at + 1) & 1) << row;
            }
        }
        piece
    }

    /// Drops a chunk's pieces if they are out of date. They look one tile into the chunks beside them.
    #[inline]
    fn refresh(&mut self, at: usize) {
        let chunk = &mut self.chunks[at];
        if chunk.labelled == self.search {
            return;
        }
        if [at, at - 1, at + 1, at - self.stride, at + self.stride].iter().any(|&at| self.changed[at] >= chunk.labelled)
        {
            chunk.piece_at = [[0; 64]; 4];
            chunk.pieces.clear();
        }
        chunk.labelled = self.search;
    }

    /// A word's chunk, and its row in that chunk.
    #[inline]
    fn locate(&self, at: usize) -> (usize, usize) {
        let (from_first, stride) = ((at - self.stride - 1) as u32, self.stride as u32);
        let (y, column) = ((from_first / stride) as usize, (from_first % stride) as usize);
        ((y / ROWS + 1) * self.stride + column + 1, y % ROWS)
    }

    fn tile_on_side(&self, chunk: usize, side: usize, place: usize) -> Span {
        let (band, column) = ((chunk - 1) / self.stride - 1, (chunk - 1) % self.stride);
        let (row, bit) = [(0, place), (ROWS - 1, place), (place, 0), (place, 63)][side];
        Span { at: (band * ROWS + row + 1) * self.stride + column + 1, tiles: 1 << bit }
    }
}

impl<F> Chunk<F> {
    /// Adds a piece that has an exit, unless it is there already.
    fn keep(&mut self, piece: Piece<F>) {
        let label = self.pieces.len() as u8 + 1;
        for (places, exits) in self.piece_at.iter_mut().zip(piece.exits) {
            for place in super::grid::ones(exits) {
                if places[place] != 0 {
                    return;
                }
                places[place] = label;
            }
        }
        self.pieces.push(piece);
    }
}
