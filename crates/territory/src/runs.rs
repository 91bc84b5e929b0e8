use serde::{Deserialize, Serialize};

use crate::{Cell, Tick};

/// Consecutive tiles that share a cell. A run may cross the end of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    /// The first tile's index, `y * width + x`.
    pub index: u32,
    /// The number of tiles.
    pub len: u32,
    /// What they are.
    pub cell: Cell,
}

impl Run {
    /// The indexes that the run covers.
    pub fn range(self) -> std::ops::Range<usize> {
        self.index as usize..self.index as usize + self.len as usize
    }

    /// What these tiles add to a checksum, in constant time.
    #[inline]
    pub fn checksum(self) -> u32 {
        weight(self.index, self.len).wrapping_mul(self.cell.into())
    }
}

/// Consecutive isolated tiles that collapse together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DeadlineRun {
    /// The first tile's index.
    pub index: u32,
    /// The number of tiles.
    pub len: u32,
    /// The tick in which they collapse.
    pub tick: Tick,
}

/// The runs of cells that are not neutral, in a stretch of a board that starts at `first_index`.
pub fn runs(cells: &[Cell], first_index: u32) -> impl Iterator<Item = Run> {
    let mut next = first_index;
    cells.chunk_by(PartialEq::eq).filter_map(move |same| {
        let run = Run { index: next, len: same.len() as u32, cell: same[0] };
        next += run.len;
        (run.cell != Cell::NEUTRAL).then_some(run)
    })
}

/// The wrapping sum of `cell * (mix(index + 1) - mix(index))` over a stretch of a board that starts at `first_index`.
pub fn checksum(cells: &[Cell], first_index: u32) -> u32 {
    runs(cells, first_index).fold(0, |sum, run| sum.wrapping_add(run.checksum()))
}

/// A tile's weight is a difference, so that the weights of a run cancel down to its two ends.
#[inline]
pub(crate) fn weight(index: u32, len: u32) -> u32 {
    mix(index.wrapping_add(len)).wrapping_sub(mix(index))
}

/// MurmurHash3's 32-bit finaliser. It is a bijection, so no tile has a weight of 0.
#[inline]
pub(crate) fn mix(mut n: u32) -> u32 {
    n = (n ^ n >> 16).wrapping_mul(0x85eb_ca6b);
    n = (n ^ n >> 13).wrapping_mul(0xc2b2_ae35);
    n ^ n >> 16
}

/// Rectangles, each one row high, that cover exactly the tiles that hold `cell`.
pub fn row_rects(cells: &[Cell], width: u32, cell: Cell) -> impl Iterator<Item = crate::Rect> {
    (0..).zip(cells.chunks(width as usize)).flat_map(move |(y, row)| {
        runs(row, 0).filter(move |run| run.cell == cell).map(move |run| crate::Rect::new(run.index, y, run.len, 1))
    })
}
