//! The generator for teams in a ring: a round board, on which all is repeated for each team by turning it.

use paintwar_territory::{Base, Cell, Rect};

use crate::{
    Map, Recipe,
    recipe::{BAND_DEPTH, BAND_WEIGHT, BASE_CLEARANCE},
};
use paintwar_territory::Dice;

type Point = (f64, f64);

/// By a series, since a library's sine may differ between machines, and a seed must give one map everywhere.
fn turn((x, y): Point, turns: f64) -> Point {
    let (angle, mut term, mut sum) = ((turns - turns.round()) * std::f64::consts::TAU, (x, y), (x, y));
    for n in 1..24 {
        term = (-term.1 * angle / f64::from(n), term.0 * angle / f64::from(n));
        sum = (sum.0 + term.0, sum.1 + term.1);
    }
    sum
}

struct Ring<'a> {
    recipe: &'a Recipe,
    /// The way from the middle to each base.
    spokes: Vec<Point>,
    terrain: Vec<Cell>,
    is_free: Vec<bool>,
}

impl Ring<'_> {
    fn middle(&self) -> Point {
        (f64::from(self.recipe.width) / 2.0, f64::from(self.recipe.height) / 2.0)
    }

    /// Where a point is for each team. It is given as so far along that team's spoke, and so far to its side.
    fn copies(&self, (along, aside): Point) -> impl Iterator<Item = Point> {
        let middle = self.middle();
        self.spokes.iter().map(move |(x, y)| (middle.0 + x * along - y * aside, middle.1 + y * along + x * aside))
    }

    fn index(&self, (x, y): Point) -> usize {
        ((y as u32).min(self.recipe.height - 1) * self.recipe.width + (x as u32).min(self.recipe.width - 1)) as usize
    }

    /// Blocks every team's copy of a point, or none.
    fn block(&mut self, point: Point, cell: Cell) -> bool {
        let tiles: Vec<_> = self.copies(point).map(|copy| self.index(copy)).collect();
        let fits = tiles.iter().all(|&tile| self.is_free[tile]);
        tiles.into_iter().filter(|_| fits).for_each(|tile| (self.terrain[tile], self.is_free[tile]) = (cell, false));
        fits
    }

    fn keep_clear(&mut self, Rect { x, y, w, h }: Rect, margin: u32) {
        let (from, to) = ((x.saturating_sub(margin), y.saturating_sub(margin)), (x + w + margin, y + h + margin));
        let rect =
            Rect::new(from.0, from.1, to.0.min(self.recipe.width) - from.0, to.1.min(self.recipe.height) - from.1);
        rect.rows(self.recipe.width).for_each(|row| self.is_free[row].fill(false));
    }
}

pub fn generate(recipe: &Recipe, dice: &mut Dice) -> Map {
    let Recipe { width, height, teams, base_size: side, .. } = *recipe;
    let (radius, share) = (f64::from(width.min(height)) / 2.0, 1.0 / f64::from(teams));
    // Walking favours no team for long if the ring lies differently on the grid in each match.
    let mut fraction = || f64::from(dice.below(1 << 20)) / f64::from(1 << 20);
    let first = fraction();
    let spokes = (0..teams).map(|team| turn((1.0, 0.0), first + share * f64::from(team))).collect();
    let distance = |tile: u32| {
        let (x, y) = (
            f64::from(tile % width) + 0.5 - f64::from(width) / 2.0,
            f64::from(tile / width) + 0.5 - f64::from(height) / 2.0,
        );
        (x * x + y * y).sqrt()
    };
    let terrain =
        (0..width * height).map(|tile| if distance(tile) > radius { Cell::WALL } else { Cell::NEUTRAL }).collect();
    let is_free = (0..width * height)
        .map(|tile| (f64::from(recipe.open_centre) / 2.0..=radius).contains(&distance(tile)))
        .collect();
    let mut ring = Ring { recipe, spokes, terrain, is_free };

    // Neighbours stay a base and a half apart, and a base's corners stay clear of the rim.
    let nearest = f64::from(side) * 0.75 / turn((1.0, 0.0), share / 2.0).1;
    let out = (radius * 0.64 * (1.0 - recipe.base_shift / 2.0)).min(radius - f64::from(side) * 0.71 - 4.0).max(nearest);
    let corner = |at: f64, length: u32| ((at - f64::from(side) / 2.0).round() as u32).min(length - side);
    let homes = ring.copies((out, 0.0)).map(|(x, y)| Rect::new(corner(x, width), corner(y, height), side, side));
    let bases: Vec<_> = (1..).zip(homes).map(|(team, rect)| Base { team, rect }).collect();
    bases.iter().for_each(|base| ring.keep_clear(base.rect, BASE_CLEARANCE));
    // A lane from each base to the middle joins them all.
    for (x, y) in (0..2 * out as u32).flat_map(|step| ring.copies((f64::from(step) / 2.0, 0.0))).collect::<Vec<_>>() {
        ring.keep_clear(Rect::new((x - 0.5) as u32, (y - 0.5) as u32, 2, 2), 0);
    }

    let edge = turn((1.0, 0.0), share / 2.0);
    for (cell, total) in [(Cell::WALL, recipe.walls), (Cell::OBSTACLE, recipe.obstacles)] {
        let (mut left, mut tries) = ((total + teams / 2) / teams, 60 * total / teams);
        while left > 0 && tries > 0 {
            tries -= 1;
            let point = turn((radius * fraction().sqrt(), 0.0), share * (fraction() - 0.5));
            let is_in_band = point.0 * edge.1 - point.1.abs() * edge.0 < f64::from(BAND_DEPTH);
            if is_in_band || fraction() * f64::from(BAND_WEIGHT) < 1.0 {
                // Walls come in short lines, which read as cover where single tiles would read as noise.
                let (length, step) = (if cell == Cell::WALL { 3 } else { 1 }, turn((1.0, 0.0), fraction()));
                for n in (0..length.min(left)).map(f64::from) {
                    left -= u32::from(ring.block((point.0 + step.0 * n, point.1 + step.1 * n), cell));
                }
            }
        }
    }
    Map { width, height, terrain: ring.terrain, bases, zones: Vec::new() }
}
