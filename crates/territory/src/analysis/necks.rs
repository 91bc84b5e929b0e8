//! Articulation points by Tarjan's depth-first search, spread over ticks on a copy of the board.

use crate::{Cell, Team, Territory};

const MAX_NECKS: usize = 64;
/// The order of every base tile: a team's bases act as one root.
const ROOT: u32 = 1;

/// A tile on which other paint depends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Neck {
    /// The tile.
    pub index: u32,
    /// How many tiles would be cut off without it.
    pub behind: u32,
}

struct Visit {
    tile: u32,
    /// The earliest order that this tile's subtree has an edge to.
    low: u32,
    behind: u32,
    sides_done: u8,
}

pub struct Survey {
    cells: Vec<Cell>,
    /// By tile, when it was visited. Orders keep rising over surveys, and those up to `stale` are from earlier ones.
    order: Vec<u32>,
    stale: u32,
    clock: u32,
    base_tiles: Vec<u32>,
    next_base_tile: usize,
    stack: Vec<Visit>,
    /// By team number: the survey under way, and the last whole one.
    found: Vec<Vec<Neck>>,
    published: Vec<Vec<Neck>>,
}

impl Survey {
    pub fn new(territory: &Territory) -> Self {
        let mut order = vec![0; territory.cells().len()];
        let mut base_tiles = Vec::new();
        for tile in territory.bases().iter().flat_map(|base| base.rect.rows(territory.width())).flatten() {
            if std::mem::replace(&mut order[tile], ROOT) != ROOT {
                base_tiles.push(tile as u32);
            }
        }
        let teams = vec![Vec::new(); usize::from(territory.teams().last().copied().unwrap_or(0)) + 1];
        let (cells, stack) = (territory.cells().to_vec(), Vec::new());
        let (found, published) = (teams.clone(), teams);
        Self { cells, order, stale: ROOT, clock: ROOT, base_tiles, next_base_tile: 0, stack, found, published }
    }

    pub fn is_base(&self, tile: u32) -> bool {
        self.order[tile as usize] == ROOT
    }

    pub fn necks(&self, team: Team) -> &[Neck] {
        self.published.get(usize::from(team)).map_or(&[], Vec::as_slice)
    }

    pub fn advance(&mut self, territory: &Territory, budget: u32) {
        if self.next_base_tile == 0 {
            self.cells.copy_from_slice(territory.cells());
        }
        let mut entered = 0;
        while entered < budget {
            entered += u32::from(self.stack.is_empty());
            if !self.stack.is_empty() {
                entered += self.descend_or_return(territory.width());
            } else if let Some(&tile) = self.base_tiles.get(self.next_base_tile) {
                self.next_base_tile += 1;
                self.stack.push(Visit { tile, low: ROOT, behind: 0, sides_done: 0 });
            } else {
                return self.publish();
            }
        }
    }

    /// One move of the search. Returns 1 if it entered a tile.
    #[inline]
    fn descend_or_return(&mut self, width: u32) -> u32 {
        let Some(visit) = self.stack.last_mut() else { return 0 };
        let (tile, x) = (visit.tile, visit.tile % width);
        let outside = u32::MAX;
        let sides = [
            if x > 0 { tile - 1 } else { outside },
            if x + 1 < width { tile + 1 } else { outside },
            tile.wrapping_sub(width),
            tile + width,
        ];
        let cell = self.cells[tile as usize];
        while let Some(&next) = sides.get(usize::from(visit.sides_done)) {
            visit.sides_done += 1;
            if self.cells.get(next as usize) != Some(&cell) {
                continue;
            }
            let order = &mut self.order[next as usize];
            if *order == ROOT || *order > self.stale {
                visit.low = visit.low.min(*order);
            } else {
                self.clock += 1;
                *order = self.clock;
                self.stack.push(Visit { tile: next, low: self.clock, behind: 0, sides_done: 0 });
                return 1;
            }
        }
        let (low, behind) = (visit.low, visit.behind);
        self.stack.pop();
        if let Some(parent) = self.stack.last_mut() {
            parent.low = parent.low.min(low);
            if low >= self.order[parent.tile as usize] {
                parent.behind += self.clock - self.order[tile as usize] + 1;
            }
            if behind > 0 {
                let found = &mut self.found[usize::from(cell.team())];
                found.push(Neck { index: tile, behind });
                if found.len() == 4 * MAX_NECKS {
                    keep_largest(found);
                }
            }
        }
        0
    }

    fn publish(&mut self) {
        std::mem::swap(&mut self.found, &mut self.published);
        self.published.iter_mut().for_each(keep_largest);
        self.found.iter_mut().for_each(Vec::clear);
        if self.clock > u32::MAX / 2 {
            self.order.iter_mut().filter(|order| **order != ROOT).for_each(|order| *order = 0);
            self.clock = ROOT;
        }
        (self.stale, self.next_base_tile) = (self.clock, 0);
    }
}

fn keep_largest(necks: &mut Vec<Neck>) {
    necks.sort_unstable_by_key(|neck| (std::cmp::Reverse(neck.behind), neck.index));
    necks.truncate(MAX_NECKS);
}
