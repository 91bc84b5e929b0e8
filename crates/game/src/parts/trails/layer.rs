use paintwar_motion::Tile;
use paintwar_territory::{Cell, Run, State, Team, Territory};

/// Every trail by tile, as loose paint of its team. It follows from the players' lives, so it is not stored.
#[derive(Clone, Debug, Default)]
pub struct TrailLayer {
    cells: Vec<Cell>,
    width: u32,
    checksum: u32,
    changed: Vec<u32>,
}

impl TrailLayer {
    pub(super) fn of<'a>(trails: impl Iterator<Item = (Team, &'a Vec<Tile>)>, territory: &Territory) -> Self {
        let cells = vec![Cell::NEUTRAL; territory.cells().len()];
        let mut layer = Self { cells, width: territory.width(), ..Self::default() };
        for (team, tiles) in trails {
            for &tile in tiles {
                layer.add(tile, team);
            }
        }
        layer.forget_changes();
        layer
    }

    /// By tile index.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// Of those cells, worked out as a territory's is.
    pub fn checksum(&self) -> u32 {
        self.checksum
    }

    /// The indexes that the last tick changed, in order.
    pub fn changed(&self) -> &[u32] {
        &self.changed
    }

    /// Whose trail is on a tile of the board.
    #[inline]
    pub fn owner(&self, (x, y): Tile) -> Option<Team> {
        self.cells.get(y.wrapping_mul(self.width).wrapping_add(x) as usize)?.owner()
    }

    pub(super) fn add(&mut self, tile: Tile, team: Team) {
        self.set(tile, Cell::new(team, State::Loose));
    }

    pub(super) fn remove(&mut self, tiles: &[Tile]) {
        for &tile in tiles {
            self.set(tile, Cell::NEUTRAL);
        }
    }

    fn set(&mut self, (x, y): Tile, cell: Cell) {
        let index = y * self.width + x;
        let before = std::mem::replace(&mut self.cells[index as usize], cell);
        let weight = |cell| Run { index, len: 1, cell }.checksum();
        self.checksum = self.checksum.wrapping_sub(weight(before)).wrapping_add(weight(cell));
        self.changed.push(index);
    }

    pub(super) fn forget_changes(&mut self) {
        self.changed.clear();
    }

    pub(super) fn tidy_changes(&mut self) {
        self.changed.sort_unstable();
        self.changed.dedup();
    }
}
