use paintwar_territory::{Base, Board, Cell, Rect, row_rects};
use serde::{Deserialize, Serialize};

use crate::Error;

/// Walls, obstacles and bases.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Map {
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) terrain: Vec<Cell>,
    pub(crate) bases: Vec<Base>,
    pub(crate) zones: Vec<Zone>,
}

/// An area that a map marks for a script.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Zone {
    /// Several zones may share a name.
    pub name: String,
    /// Its tiles.
    pub area: Rect,
}

impl Map {
    pub(crate) fn open(width: u32, height: u32) -> Result<Self, Error> {
        let terrain = Board::new(width, height)?.cells().to_vec();
        Ok(Self { width, height, terrain, bases: Vec::new(), zones: Vec::new() })
    }

    /// The number of columns.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// By tile index: neutral floor, a wall or an obstacle.
    pub fn terrain(&self) -> &[Cell] {
        &self.terrain
    }

    /// The bases. A map from a file may have none.
    pub fn bases(&self) -> &[Base] {
        &self.bases
    }

    /// The objects of the class `zone` in a Tiled map.
    pub fn zones(&self) -> &[Zone] {
        &self.zones
    }

    /// The number of teams that have a base.
    pub fn teams(&self) -> usize {
        self.bases.iter().map(|base| base.team).collect::<std::collections::BTreeSet<_>>().len()
    }

    /// Rectangles that cover exactly the tiles of one kind, such as [`Cell::WALL`].
    pub fn rects_of(&self, cell: Cell) -> impl Iterator<Item = Rect> {
        row_rects(&self.terrain, self.width, cell)
    }

    /// The same walls and obstacles, with no bases.
    pub fn without_bases(&self) -> Self {
        Self { bases: Vec::new(), ..self.clone() }
    }

    /// The map in the plain text format, which has digits for nine teams and no zones.
    pub fn to_text(&self) -> String {
        let symbol = |&cell: &Cell| match cell {
            Cell::WALL => '#',
            Cell::OBSTACLE => '+',
            _ => '.',
        };
        let mut symbols: Vec<char> = self.terrain.iter().map(symbol).collect();
        for base in &self.bases {
            for row in base.rect.rows(self.width) {
                symbols[row].fill(char::from_digit(base.team.into(), 10).unwrap_or('?'));
            }
        }
        symbols.chunks(self.width as usize).flat_map(|row| row.iter().chain(&['\n'])).collect()
    }

    /// The map as a starting board.
    pub fn board(&self) -> Result<Board, Error> {
        let mut board = Board::new(self.width, self.height)?;
        self.rects_of(Cell::OBSTACLE).try_for_each(|rect| board.add_obstacle(rect))?;
        self.rects_of(Cell::WALL).try_for_each(|rect| board.add_wall(rect))?;
        self.bases.iter().try_for_each(|base| board.add_base(base.team, base.rect))?;
        Ok(board)
    }
}

/// Joins equal stretches of successive rows into rectangles.
pub(crate) fn stack(bases: &mut Vec<Base>) {
    bases.sort_by_key(|base| (base.team, base.rect.x, base.rect.w, base.rect.y));
    bases.dedup_by(|next, base| {
        let is_below = next.team == base.team && next.rect == Rect { y: base.rect.y + base.rect.h, h: 1, ..base.rect };
        base.rect.h += u32::from(is_below);
        is_below
    });
}
