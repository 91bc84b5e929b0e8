mod generate;
mod grid;
mod place;
mod ring;
mod text;
mod tiled;

pub(crate) use generate::Recipe;
use paintwar_territory::{Base, Board, Cell, Rect, plain_lines};
pub use place::Placement;

use crate::{Error, invalid};

/// What blocks in a Tiled map. A group's name stands for every tile layer in it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MapLayers {
    /// Layers whose tiles or shapes are walls. If nothing at all is named, a map that has any tile layer is refused
    /// with a list of them.
    pub walls: Option<Vec<String>>,
    /// Layers whose tiles are obstacles.
    pub obstacles: Vec<String>,
    /// Properties that make a wall of any tile, object or layer on which they are true.
    pub wall_properties: Vec<String>,
}

impl MapLayers {
    /// Names the layers of walls and of obstacles.
    pub fn new(walls: Option<Vec<String>>, obstacles: Vec<String>) -> Self {
        Self { walls, obstacles, wall_properties: Vec::new() }
    }
}

/// Gives the text of a tileset or a template by its path from the map, or says why not.
pub type MapFiles<'a> = &'a dyn Fn(&str) -> Result<String, String>;

/// Walls, obstacles and bases.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Map {
    width: u32,
    height: u32,
    terrain: Vec<Cell>,
    bases: Vec<Base>,
}

impl Map {
    /// Reads a plain text map, a CSV grid, a Moving AI `.map` or a Tiled map, telling them apart by their content.
    pub fn parse(text: &str, layers: &MapLayers) -> Result<Self, Error> {
        Ok(Self::read(text, layers, &|_| Err("it was not supplied".into()))?.0)
    }

    /// The same with the files that a Tiled map names. It also gives warnings of what may not be as it was meant.
    pub fn read(text: &str, layers: &MapLayers, files: MapFiles) -> Result<(Self, Vec<String>), Error> {
        let (text, mut warnings) = (plain_lines(text), Vec::new());
        let map = match text.trim_start() {
            start if is_image(start) => {
                return invalid(
                    "this is an image, which is not read: trace it in Tiled, or write it as text with # for a wall",
                );
            }
            start if start.starts_with('{') && start.contains("\"jsonVersion\"") || start.contains("\"LDtk") => {
                return invalid(
                    "this is an LDtk project, which is not read: use LDtk's export to Tiled, or the CSV of an IntGrid layer",
                );
            }
            start if start.starts_with(['{', '<']) => tiled::read(&text, layers, files, &mut warnings)?,
            _ => text::parse(&text)?,
        };
        if !map.bases.is_empty() {
            map.board()?;
        }
        Ok((map, warnings))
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

/// By how PNG, JPEG, GIF, BMP, WebP, TIFF, Netpbm and SVG begin. Bytes that are not UTF-8 have been replaced.
fn is_image(start: &str) -> bool {
    let head: String = start.chars().take(400).collect();
    let is_binary = head.contains(['\0', '\u{fffd}']);
    let begins = |marks: &[&str]| marks.iter().any(|mark| head.starts_with(mark));
    is_binary && begins(&["\u{fffd}PNG", "\u{fffd}\u{fffd}\u{fffd}", "GIF8", "BM", "RIFF", "II*", "MM\0"])
        || begins(&["P1\n", "P2\n", "P3\n", "P4\n", "P5\n", "P6\n"])
        || head.contains("<svg")
}

/// Joins equal stretches of successive rows into rectangles.
fn stack(bases: &mut Vec<Base>) {
    bases.sort_by_key(|base| (base.team, base.rect.x, base.rect.w, base.rect.y));
    bases.dedup_by(|next, base| {
        let is_below = next.team == base.team && next.rect == Rect { y: base.rect.y + base.rect.h, h: 1, ..base.rect };
        base.rect.h += u32::from(is_below);
        is_below
    });
}
