mod generate;
mod place;
mod text;
mod tiled;

pub(crate) use generate::Recipe;
use paintwar_territory::{Base, Board, Cell, Rect};

use crate::{Error, invalid};

/// Which tile layers of a Tiled map block. A group's name stands for every layer in it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MapLayers {
    /// Layers whose tiles are walls. With `None`, a map that has any tile layer is refused with a list of them.
    pub walls: Option<Vec<String>>,
    /// Layers whose tiles are obstacles.
    pub obstacles: Vec<String>,
}

impl MapLayers {
    /// Names the layers of walls and of obstacles.
    pub fn new(walls: Option<Vec<String>>, obstacles: Vec<String>) -> Self {
        Self { walls, obstacles }
    }
}

/// Walls, obstacles and bases.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Map {
    width: u32,
    height: u32,
    terrain: Vec<Cell>,
    bases: Vec<Base>,
}

impl Map {
    /// Reads a plain text map, a Moving AI `.map` or a Tiled JSON map, telling them apart by their content.
    pub fn parse(text: &str, layers: &MapLayers) -> Result<Self, Error> {
        let text = text.trim_start_matches('\u{feff}');
        let map = match text.trim_start() {
            start if start.starts_with('{') => tiled::parse(text, layers)?,
            start if start.starts_with("<?xml") || start.starts_with("<map") => {
                return invalid("this is XML: in Tiled, use File > Export As to export it as JSON (.tmj)");
            }
            _ => text::parse(text)?,
        };
        if !map.bases.is_empty() {
            map.board()?;
        }
        Ok(map)
    }

    fn open(width: u32, height: u32) -> Result<Self, Error> {
        let terrain = Board::new(width, height)?.cells().to_vec();
        Ok(Self { width, height, terrain, bases: Vec::new() })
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

    /// The number of teams that have a base.
    pub fn teams(&self) -> usize {
        self.bases.iter().map(|base| base.team).collect::<std::collections::BTreeSet<_>>().len()
    }

    /// Rectangles that cover exactly the tiles of one kind, such as [`Cell::WALL`].
    pub fn rects_of(&self, cell: Cell) -> impl Iterator<Item = Rect> {
        crate::row_rects(&self.terrain, self.width, cell)
    }

    pub(crate) fn without_bases(&self) -> Self {
        Self { bases: Vec::new(), ..self.clone() }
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
