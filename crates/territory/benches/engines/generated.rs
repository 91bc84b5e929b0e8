//! Boards and edits that are meant to be hard: thin shapes, many teams, and ticks that change much.

use paintwar_territory::{Board, Edit, Enclosure, Op, Rect, Shape, Team};

use crate::{Dice, Workload};

#[derive(Clone, Copy, Debug)]
pub enum Pattern {
    Solid,
    Snake,
    UprightSnake,
    Comb,
    Stairs,
    Maze,
    Noise,
}

#[derive(Clone, Copy, Debug)]
pub enum Edits {
    /// A line near the bases is erased and mended on alternate ticks.
    CutLine,
    /// So is one tile in this many.
    CutTiles(u32),
    /// One tile in this many goes to a random team.
    Repaint(u32),
    /// The whole board is erased, and painted as it was.
    Wipe,
}

#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub size: (u32, u32),
    pub pattern: Pattern,
    /// Each has an upright band of the board.
    pub teams: u32,
    /// Whether what is not paint is wall, or floor.
    pub has_walls: bool,
    pub enclosure: Enclosure,
    pub grace_ticks: u32,
    pub edits: Edits,
}

impl Case {
    pub fn random(seed: u64) -> Self {
        use {Edits::*, Enclosure::*, Pattern::*};
        let mut dice = Dice::new(seed);
        let size = dice.pick(&[(64, 64), (256, 256), (512, 512), (512, 512), (2048, 32), (32, 2048)]);
        let share = dice.pick(&[3, 20, 200, 5000]);
        Self {
            size,
            pattern: dice.pick(&[Solid, Snake, UprightSnake, Comb, Stairs, Maze, Noise]),
            teams: dice.pick(&[1, 1, 4, 16, 32, 1024]).min(size.0),
            has_walls: dice.below(3) == 0,
            enclosure: dice.pick(&[Off, Off, Score, Capture]),
            grace_ticks: dice.pick(&[0, 1, 60, 60]),
            edits: dice.pick(&[CutLine, CutLine, CutTiles(share), CutTiles(share), Repaint(share), Wipe]),
        }
    }

    pub fn workload(self) -> Workload {
        let ((width, height), mut dice) = (self.size, Dice::new(1));
        let (mut board, band) = (Board::new(width, height)?, width / self.teams);
        board.set_enclosure(self.enclosure);
        board.set_grace_ticks(self.grace_ticks)?;
        let shape = self.pattern.draw(band, height, &mut dice);
        let mut painted = Vec::new();
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            if shape[(y * band + x % band) as usize] {
                painted.push(Edit::paint((x / band + 1) as Team, Rect::tile(x, y)));
                board.paint((x / band + 1) as Team, Rect::tile(x, y))?;
            } else if self.has_walls {
                board.add_wall(Rect::tile(x, y))?;
            }
        }
        (0..self.teams).try_for_each(|n| board.add_base(n as Team + 1, Rect::tile(n * band, 0)))?;
        let some = |share: u32, dice: &mut Dice| -> Vec<_> {
            (0..=painted.len() as u32 / share).map(|_| dice.pick(&painted)).collect()
        };
        let erased = |mend: &[Edit]| mend.iter().map(|edit| Edit { op: Op::Erase, ..*edit }).collect();
        let mut pair = || match self.edits {
            Edits::CutLine => {
                let mend: Vec<_> = painted
                    .iter()
                    .copied()
                    .filter(|edit| matches!(edit.shape, Shape::Rect(Rect { y: 1, .. })))
                    .collect();
                [erased(&mend), mend]
            }
            Edits::CutTiles(share) => {
                let mend = some(share, &mut dice);
                [erased(&mend), mend]
            }
            Edits::Repaint(share) => [(); 2].map(|()| {
                let tiles = some(share, &mut dice).into_iter();
                tiles.map(|edit| Edit { op: Op::Paint(1 + dice.below(self.teams) as Team), ..edit }).collect()
            }),
            Edits::Wipe => [vec![Edit::erase(Rect::new(0, 0, width, height))], painted.clone()],
        };
        Ok((board, (0..(2_000_000 / (width * height)).clamp(6, 100)).flat_map(|_| pair()).collect()))
    }
}

impl Pattern {
    /// By tile, whether it is paint. The shape starts in the top left corner.
    fn draw(self, width: u32, height: u32, dice: &mut Dice) -> Vec<bool> {
        let winds = |along: u32, across: u32, length: u32| match across % 4 {
            1 => along == length - 1,
            3 => along == 0,
            _ => true,
        };
        let mut is_paint = |x: u32, y: u32| match self {
            Self::Solid => true,
            Self::Snake => winds(x, y, width),
            Self::UprightSnake => winds(y, x, height),
            Self::Comb => y == 0 || x.is_multiple_of(2),
            Self::Stairs => y == 0 || x == 0 || (x + 3 * y) % 4 < 2,
            Self::Maze => false,
            Self::Noise => x.min(y) < 2 || dice.below(100) < 62,
        };
        let mut tiles: Vec<_> = (0..width * height).map(|tile| is_paint(tile % width, tile / width)).collect();
        let mut path = vec![(0_u32, 0_u32); usize::from(matches!(self, Self::Maze))];
        while let Some(&(x, y)) = path.last() {
            tiles[(y * width + x) as usize] = true;
            let beside = [(x + 2, y), (x, y + 2), (x.wrapping_sub(2), y), (x, y.wrapping_sub(2))];
            let is_new = |&(x, y): &(u32, u32)| x < width && y < height && !tiles[(y * width + x) as usize];
            let ways: Vec<_> = beside.into_iter().filter(is_new).collect();
            if ways.is_empty() {
                path.pop();
            } else {
                let next = dice.pick(&ways);
                tiles[(y.midpoint(next.1) * width + x.midpoint(next.0)) as usize] = true;
                path.push(next);
            }
        }
        tiles
    }
}
