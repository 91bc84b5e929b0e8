//! The board as bit masks: a word holds 64 tiles of one row, so a search takes a whole run in one step.

use crate::{
    Cell, State,
    bits::{bits, ones},
    layout::Layout,
};

/// A team's position in the layout's list, one bit to a plane, spread over a whole word.
#[derive(Clone, Copy)]
pub struct TeamBits<const P: usize>([u64; P]);

impl<const P: usize> TeamBits<P> {
    #[inline]
    pub fn of(position: u16) -> Self {
        Self(std::array::from_fn(|plane| u64::from(position >> plane & 1).wrapping_neg()))
    }
}

/// A team for each of 64 tiles, as `P` bit planes. It is meaningless on a tile that has none.
#[derive(Clone, Copy)]
pub struct Planes<const P: usize>(pub [u64; P]);

impl<const P: usize> Default for Planes<P> {
    fn default() -> Self {
        Self([0; P])
    }
}

impl<const P: usize> Planes<P> {
    #[inline]
    pub fn matching(&self, team: TeamBits<P>) -> u64 {
        !(0..P).fold(0, |differs, plane| differs | (self.0[plane] ^ team.0[plane]))
    }

    /// The team of the lowest of these tiles.
    #[inline]
    pub fn first(&self, tiles: u64) -> TeamBits<P> {
        let bit = tiles.trailing_zeros() % 64;
        TeamBits(std::array::from_fn(|plane| (self.0[plane] >> bit & 1).wrapping_neg()))
    }

    /// The position of the team of the lowest of these tiles.
    #[inline]
    pub fn first_position(&self, tiles: u64) -> u16 {
        let bit = tiles.trailing_zeros() % 64;
        (0..P).fold(0, |position, plane| position | ((self.0[plane] >> bit & 1) as u16) << plane)
    }

    /// The tiles on which both name one team.
    #[inline]
    pub fn agreeing(&self, other: &Self) -> u64 {
        self.matching(TeamBits(other.0))
    }

    /// The tiles that have the team of the next tile in the word.
    #[inline]
    pub fn agreeing_with_next(&self) -> u64 {
        !self.0.iter().fold(1 << 63, |differs, plane| differs | plane ^ plane >> 1)
    }

    /// Whether the last tile has the team of the first tile of the next word.
    #[inline]
    pub fn continues_in(&self, next: &Self) -> bool {
        self.0.iter().zip(next.0).fold(0, |differs, (own, next)| differs | own >> 63 ^ next) & 1 == 0
    }

    #[inline]
    pub fn set(&mut self, tiles: u64, team: TeamBits<P>) {
        self.copy(tiles, &Self(team.0));
    }

    /// As `set`, on tiles that are 0 or have that team already.
    #[inline]
    pub fn add(&mut self, tiles: u64, team: TeamBits<P>) {
        (0..P).for_each(|plane| self.0[plane] |= team.0[plane] & tiles);
    }

    #[inline]
    pub fn copy(&mut self, tiles: u64, from: &Self) {
        for plane in 0..P {
            self.0[plane] = self.0[plane] & !tiles | from.0[plane] & tiles;
        }
    }
}

/// 64 tiles of a row; bit 0 is the leftmost. A tile in none of the masks is a wall.
/// What a search through connected paint reads comes first, in one cache line.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Word<const P: usize> {
    /// The owner of paint, or the encloser of floor. A tile that has just become an obstacle has 1, and a new hole 0.
    pub teams: Planes<P>,
    pub connected: u64,
    pub base: u64,
    /// Marks for the searches, which clear them when they finish.
    pub seen: [u64; 2],
    pub painted: u64,
    pub isolated: u64,
    /// Unpainted floor.
    pub floor: u64,
    pub enclosed: u64,
    /// Holes and obstacles, which behave alike.
    pub clearable: u64,
    /// Paint that has lost its connection in this tick, and may yet regain it.
    pub cut: u64,
    /// Tiles whose cell this tick has changed.
    pub changed: u64,
    /// The tile index of bit 0.
    pub origin: u32,
    /// One more than the position of this word's intent in this tick, or 0.
    pub intent: u32,
}

impl<const P: usize> Word<P> {
    #[inline]
    pub fn paint_of(&self, team: TeamBits<P>) -> u64 {
        self.painted & self.teams.matching(team)
    }

    #[inline]
    pub fn connected_of(&self, team: TeamBits<P>) -> u64 {
        self.connected & self.teams.matching(team)
    }
}

/// Some tiles of one word.
#[derive(Clone, Copy)]
pub struct Span {
    pub at: usize,
    pub tiles: u64,
}

impl Span {
    /// Visits what lies above and below, and past either end of the word if the span reaches it.
    #[inline(always)]
    pub fn for_each_neighbour(self, stride: usize, mut visit: impl FnMut(Span)) {
        let Self { at, tiles } = self;
        visit(Span { at: at - stride, tiles });
        visit(Span { at: at + stride, tiles });
        if tiles & 1 != 0 {
            visit(Span { at: at - 1, tiles: 1 << 63 });
        }
        if tiles >> 63 != 0 {
            visit(Span { at: at + 1, tiles: 1 });
        }
    }

    /// Visits every tile next to the span, in its own word too.
    #[inline(always)]
    pub fn for_each_adjacent(self, stride: usize, mut visit: impl FnMut(Span)) {
        visit(Span { at: self.at, tiles: self.tiles << 1 | self.tiles >> 1 });
        self.for_each_neighbour(stride, visit);
    }
}

/// Rows to a chunk, which is one word wide. Unit tests use few, so that small boards have many chunks.
pub const ROWS: usize = if cfg!(test) { 4 } else { 64 };

/// Chunks are laid out as words are, with a margin all round.
#[derive(Clone, Copy)]
pub struct Chunks {
    pub stride: usize,
    pub count: usize,
}

impl Chunks {
    pub fn of<const P: usize>(grid: &Grid<P>) -> Self {
        Self { stride: grid.stride, count: (grid.words.len() / grid.stride / ROWS + 3) * grid.stride + 2 }
    }

    /// A word's chunk, and its row in that chunk.
    #[inline]
    pub fn locate(self, at: usize) -> (usize, usize) {
        let (from_first, stride) = ((at - self.stride - 1) as u32, self.stride as u32);
        let (y, column) = ((from_first / stride) as usize, (from_first % stride) as usize);
        ((y / ROWS + 1) * self.stride + column + 1, y % ROWS)
    }

    /// The word of a chunk's first row.
    pub fn top(self, chunk: usize) -> usize {
        let (band, column) = ((chunk - 1) / self.stride - 1, (chunk - 1) % self.stride);
        (band * ROWS + 1) * self.stride + column + 1
    }
}

/// Walls surround the board and end every row, so no search checks for an edge.
pub struct Grid<const P: usize> {
    pub words: Vec<Word<P>>,
    /// Words to a row.
    pub stride: usize,
    pub dirty: WordSet,
}

impl<const P: usize> Grid<P> {
    pub fn new(layout: &Layout, cells: &[Cell]) -> Self {
        let stride = layout.width as usize / 64 + 1;
        let words = vec![Word::default(); (layout.height as usize + 2) * stride + 2];
        let mut grid = Self { dirty: WordSet::new(words.len()), words, stride };
        for (y, row) in (0..).zip(cells.chunks(layout.width as usize)) {
            for (x, cells) in (0..).step_by(64).zip(row.chunks(64)) {
                let at = grid.word_at(x, y);
                let word = &mut grid.words[at];
                word.origin = y * layout.width + x;
                let mut bit = 0;
                for same in cells.chunk_by(PartialEq::eq) {
                    let (cell, tiles) = (same[0], bits(bit, same.len() as u32));
                    bit += same.len() as u32;
                    let when = |condition| if condition { tiles } else { 0 };
                    word.teams.set(tiles, TeamBits::of(layout.position(cell.team()).unwrap_or(0)));
                    word.painted |= when(cell.is_painted());
                    word.connected |= when(cell.state() == State::Connected);
                    word.isolated |= when(cell.state() == State::Isolated);
                    word.floor |= when(cell.is_bare_floor());
                    word.enclosed |= when(cell.state() == State::Enclosed);
                    word.clearable |= when(cell == Cell::DESTROYED || cell == Cell::OBSTACLE);
                }
            }
        }
        for base in &layout.bases {
            for_each_span(base.rect, stride, |span| grid.words[span.at].base |= span.tiles);
        }
        grid
    }

    #[inline]
    pub fn word_at(&self, x: u32, y: u32) -> usize {
        word_at(x, y, self.stride)
    }
}

#[inline]
pub fn word_at(x: u32, y: u32, stride: usize) -> usize {
    (y as usize + 1) * stride + x as usize / 64 + 1
}

#[inline(always)]
pub fn for_each_span(rect: crate::Rect, stride: usize, mut visit: impl FnMut(Span)) {
    let (mut x, end) = (rect.x, rect.x + rect.w);
    while x < end {
        let len = (64 - x % 64).min(end - x);
        let (top, tiles) = (word_at(x, rect.y, stride), bits(x % 64, len));
        for row in 0..rect.h as usize {
            visit(Span { at: top + row * stride, tiles });
        }
        x += len;
    }
}

/// A set of word positions that lists itself in order without a sort, and without a scan of the whole board.
pub struct WordSet {
    members: Vec<u64>,
    /// A bit for each element of `members` that is not 0.
    summary: Vec<u64>,
}

impl WordSet {
    fn new(words: usize) -> Self {
        Self { members: vec![0; words.div_ceil(64)], summary: vec![0; words.div_ceil(64 * 64)] }
    }

    #[inline]
    pub fn insert(&mut self, at: usize) {
        self.members[at / 64] |= 1 << (at % 64);
        self.summary[at / (64 * 64)] |= 1 << (at / 64 % 64);
    }

    /// Moves the members to the end of `list`, rising.
    pub fn drain_into(&mut self, list: &mut Vec<usize>) {
        for (high, groups) in self.summary.iter_mut().enumerate() {
            for group in ones(std::mem::take(groups)).map(|low| high * 64 + low) {
                list.extend(ones(std::mem::take(&mut self.members[group])).map(|bit| group * 64 + bit));
            }
        }
    }
}
