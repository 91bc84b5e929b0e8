use paintwar_protocol::{Rect, Runs};
use paintwar_territory::{self as territory, Cell, Run, State};

/// The tiles of a rectangle: the viewport, the whole board, or nothing on the scores feed.
#[derive(Default)]
pub struct Tiles {
    pub area: Rect,
    pub board_width: u32,
    pub cells: Vec<Cell>,
    pub deadlines: Vec<u32>,
    pub checksum: u32,
    /// A cell of a later release is held as a wall, and the checksum then proves nothing until the next snapshot.
    pub has_unknown_cells: bool,
}

impl Tiles {
    pub fn new(area: Rect, board_width: u32) -> Self {
        let size = area.w as usize * area.h as usize;
        Self { area, board_width, cells: vec![Cell::NEUTRAL; size], deadlines: vec![0; size], ..Self::default() }
    }

    pub fn position(&self, x: u32, y: u32) -> Option<usize> {
        let Rect { x: left, y: top, w, .. } = self.area;
        territory::Rect::from(self.area).contains(x, y).then(|| ((y - top) * w + x - left) as usize)
    }

    pub fn overlaps(&self, other: Rect) -> bool {
        let meets = |a: u32, a_len: u32, b: u32, b_len: u32| a < b.saturating_add(b_len) && b < a + a_len;
        meets(self.area.x, self.area.w, other.x, other.w) && meets(self.area.y, self.area.h, other.y, other.h)
    }

    pub fn range(&self, index: u32, len: u32) -> Result<std::ops::Range<usize>, String> {
        let at = |index: u32| self.position(index % self.board_width.max(1), index / self.board_width.max(1));
        let ends = at(index).zip(len.checked_sub(1).and_then(|more| at(index.checked_add(more)?)));
        let range = ends.map(|(first, last)| first..last + 1).filter(|range| range.len() == len as usize);
        range.ok_or_else(|| format!("the run of {len} tiles at {index} is out of view"))
    }

    pub fn write_all(&mut self, runs: &Runs, deadline: u32) -> Result<(), String> {
        runs.triples().iter().try_for_each(|&[index, len, cell]| {
            let known = Cell::try_from(cell);
            self.has_unknown_cells |= known.is_err();
            self.write(Run { index, len, cell: known.unwrap_or(Cell::WALL) }, deadline)
        })
    }

    fn write(&mut self, run: Run, deadline: u32) -> Result<(), String> {
        let range = self.range(run.index, run.len)?;
        let old = territory::checksum(&self.cells[range.clone()], run.index);
        self.checksum = self.checksum.wrapping_sub(old).wrapping_add(run.checksum());
        self.cells[range.clone()].fill(run.cell);
        if run.cell.state() == State::Isolated {
            self.deadlines[range].fill(deadline);
        }
        Ok(())
    }

    /// Keeps what the old area and the new one share.
    pub fn moved_to(&self, area: Rect) -> Self {
        let mut moved = Self { has_unknown_cells: self.has_unknown_cells, ..Self::new(area, self.board_width) };
        let (left, right) = (area.x.max(self.area.x), (area.x + area.w).min(self.area.x + self.area.w));
        for y in area.y..area.y + area.h {
            if let (Some(from), Some(to)) = (self.position(left, y), moved.position(left, y)) {
                let (from, len) = (from.., (right - left) as usize);
                moved.cells[to..][..len].copy_from_slice(&self.cells[from.clone()][..len]);
                moved.deadlines[to..][..len].copy_from_slice(&self.deadlines[from][..len]);
                let row = territory::checksum(&moved.cells[to..][..len], y * self.board_width + left);
                moved.checksum = moved.checksum.wrapping_add(row);
            }
        }
        moved
    }
}
