//! The plain search for enclosed regions.

use crate::{Cell, State, Team};

/// What has been seen of the painted tiles around a region. `team` is whatever the caller numbers teams by.
#[derive(Clone, Copy, Default)]
pub(crate) struct Border {
    pub team: Option<Team>,
    pub mixed: bool,
    pub connected: bool,
}

impl Border {
    #[inline]
    pub fn add(&mut self, team: Team, connected: bool) {
        self.mixed |= *self.team.get_or_insert(team) != team;
        self.connected |= connected;
    }

    pub fn encloser(self) -> Option<Team> {
        self.team.filter(|_| self.connected && !self.mixed)
    }
}

/// A board's cells, with the neutral tiles that one team's connected paint surrounds marked as enclosed.
pub fn with_enclosed(mut cells: Vec<Cell>, width: usize) -> Vec<Cell> {
    let mut queue = vec![0; cells.len()];
    enclose(&mut cells, width, &mut queue);
    cells
}

/// Marks the neutral tiles that one team surrounds as enclosed. `queue` has room for every tile.
pub(crate) fn enclose(cells: &mut [Cell], width: usize, queue: &mut [u32]) {
    // No real cell is enclosed by team 0, so that can stand for "searched".
    const SEARCHED: Cell = Cell::new(0, State::Enclosed);
    for start in 0..cells.len() {
        if cells[start] != Cell::NEUTRAL {
            continue;
        }
        let (mut head, mut tail, mut border) = (0, 1, Border::default());
        (queue[0], cells[start]) = (start as u32, SEARCHED);
        while head < tail {
            let tile = queue[head] as usize;
            head += 1;
            for_each_neighbour(tile, width, cells.len(), |next| match cells[next] {
                Cell::NEUTRAL => {
                    (queue[tail], cells[next]) = (next as u32, SEARCHED);
                    tail += 1;
                }
                cell if cell.is_painted() => border.add(cell.team(), cell.state() == State::Connected),
                _ => {}
            });
        }
        if let Some(team) = border.encloser() {
            queue[..tail].iter().for_each(|&tile| cells[tile as usize] = Cell::new(team, State::Enclosed));
        }
    }
    for cell in cells {
        *cell = if *cell == SEARCHED { Cell::NEUTRAL } else { *cell };
    }
}

#[inline(always)]
pub(crate) fn for_each_neighbour(tile: usize, width: usize, tiles: usize, mut visit: impl FnMut(usize)) {
    let x = (tile as u32 % width as u32) as usize;
    if x > 0 {
        visit(tile - 1);
    }
    if x + 1 < width {
        visit(tile + 1);
    }
    if tile >= width {
        visit(tile - width);
    }
    if tile + width < tiles {
        visit(tile + width);
    }
}
