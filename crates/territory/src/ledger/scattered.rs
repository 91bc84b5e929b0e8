//! Writing a stretch of up to 64 tiles that has many short runs, at a third of the cost of a call for each.

use super::Ledger;
use crate::{Cell, Run, bits::ones, runs::mix};

impl Ledger {
    /// Changes a tile for each bit of `changed`, from an index on. `ends` has the last tile of each run of new cells.
    #[inline]
    pub fn write_scattered(&mut self, index: u32, changed: u64, ends: u64, cell_at: impl Fn(usize) -> Cell) {
        if self.log.is_some() {
            return ones(changed).for_each(|bit| self.write(index + bit as u32, 1, cell_at(bit)));
        }
        self.moves.resize(self.accounts.len(), [0; 64]);
        let (cells, moves) = (&mut self.cells[index as usize..], self.moves.as_flattened_mut());
        // With an element to spare at each end.
        let mut growth = [0_u32; 66];
        for bit in ones(changed) {
            let new = cell_at(bit);
            let (from, to) = (u32::from(std::mem::replace(&mut cells[bit], new)), u32::from(new));
            growth[bit % 64 + 1] = to.wrapping_sub(from);
            if from >> 3 == to >> 3 {
                moves[(from << 3 | to & 7) as usize] += 1;
            } else {
                // A tile that changes its team goes by way of neutral.
                moves[(from << 3) as usize] += 1;
                moves[(to >> 3 << 6 | to & 7) as usize] += 1;
                self.holdings.note(new.team(), index + bit as u32, 1);
            }
        }
        // Each tile's weight is a difference of two mixes, so each mix is needed once, and this is vector code.
        let term = |at: usize| mix(index + at as u32).wrapping_mul(growth[at].wrapping_sub(growth[at + 1]));
        self.checksum = (0..65).map(term).fold(self.checksum, u32::wrapping_add);

        let (mut starts, mut ends, count) = (changed & !((changed & !ends) << 1), ends, ends.count_ones());
        let mut next_run = |cells: &[Cell]| {
            let (first, last) = (index + starts.trailing_zeros(), index + ends.trailing_zeros());
            (starts, ends) = (starts & starts.wrapping_sub(1), ends & ends.wrapping_sub(1));
            Run { index: first, len: last + 1 - first, cell: cells[first as usize] }
        };
        self.push(next_run(&self.cells));
        self.changes.runs.extend((1..count).map(|_| next_run(&self.cells)));
    }

    pub(super) fn count_scattered(&mut self) {
        let mut moves = std::mem::take(&mut self.moves);
        for (team, moves) in (0..).zip(&moves).filter(|(_, moves)| moves.iter().fold(0, |any, n| any | n) != 0) {
            for (states, &len) in (0..).zip(moves).filter(|(_, len)| **len != 0) {
                self.count(Cell::of_numbers(team, states >> 3), Cell::of_numbers(team, states & 7), len);
            }
        }
        moves.clear();
        self.moves = moves;
    }
}
