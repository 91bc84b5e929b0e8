//! Where each team has paint, coarsely, so that finding a small team does not scan the board.

use crate::{Cell, Rect, Team, bits::ones};

/// Tiles to a block, in order of index.
const BLOCK: usize = 256;

/// For each team number, a bit for each block that it has painted in since the block was last found empty.
pub(crate) struct Holdings {
    blocks: Vec<u64>,
    words_per_team: usize,
}

impl Holdings {
    pub fn new(tiles: usize) -> Self {
        Self { blocks: Vec::new(), words_per_team: tiles.div_ceil(64 * BLOCK) }
    }

    pub fn make_room(&mut self, teams: usize) {
        self.blocks.resize(teams * self.words_per_team, 0);
    }

    #[inline]
    pub fn note(&mut self, team: Team, index: u32, len: u32) {
        let (mut block, last) = (index as usize / BLOCK, (index + len - 1) as usize / BLOCK);
        while block <= last {
            self.blocks[usize::from(team) * self.words_per_team + block / 64] |= 1 << (block % 64);
            block += 1;
        }
    }

    /// Parts of rows that hold all of a team's paint. Blocks that turn out to hold none are forgotten.
    pub fn rows(&mut self, team: Team, cells: &[Cell], width: u32) -> Vec<Rect> {
        let mut rows = Vec::new();
        for (at, word) in self.blocks.chunks_mut(self.words_per_team).nth(team.into()).into_iter().flatten().enumerate()
        {
            for bit in ones(*word) {
                let block = (at * 64 + bit) * BLOCK..cells.len().min((at * 64 + bit + 1) * BLOCK);
                let (start, end) = (block.start as u32, block.end as u32);
                if !cells[block].iter().fold(false, |any, cell| any | (cell.owner() == Some(team))) {
                    *word &= !(1 << bit);
                    continue;
                }
                rows.extend((start / width..end.div_ceil(width)).map(|y| {
                    let first = start.max(y * width);
                    Rect::new(first - y * width, y, end.min((y + 1) * width) - first, 1)
                }));
            }
        }
        rows
    }
}
