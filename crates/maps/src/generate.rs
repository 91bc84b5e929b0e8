//! The generator. It draws one plot, and mirrors it over a grid with a plot for each team.

use paintwar_territory::{Base, Cell, MAX_SIDE, MAX_TEAM, Rect, Team};

use crate::{Error, error::invalid, error::within};
use crate::{
    Map,
    recipe::{BAND_DEPTH, BAND_WEIGHT, BASE_CLEARANCE, Recipe},
};
use paintwar_territory::Dice;

impl Recipe {
    /// Refuses a recipe that no map could follow.
    pub fn checked(self) -> Result<Self, Error> {
        within("map.width", self.width, 1, MAX_SIDE)?;
        within("map.height", self.height, 1, MAX_SIDE)?;
        within("map.teams", self.teams, 1, MAX_TEAM.into())?;
        if ![1, 4, 9, 16].contains(&self.bases_per_team) {
            return invalid(format!("`map.bases_per_team` is {}, but must be 1, 4, 9 or 16", self.bases_per_team));
        }
        let (columns, rows) = if self.is_ring() { (1, 1) } else { self.grid() };
        if !self.width.is_multiple_of(columns) || !self.height.is_multiple_of(rows) {
            return invalid(format!(
                "{} teams take {columns}×{rows} equal plots, so `map.width` must divide by {columns} and \
                 `map.height` by {rows}",
                self.teams
            ));
        }
        within("map.base_size", self.base_size, 1, (self.width / columns).min(self.height / rows))?;
        within("map.base_shift", self.base_shift, 0.0, 0.9)?;
        within("map.open_centre", self.open_centre, 0, self.width.min(self.height))?;
        let blocked = u64::from(self.obstacles) + u64::from(self.walls);
        within("map.obstacles + map.walls", blocked, 0, u64::from(self.width * self.height) / 2)?;
        Ok(self)
    }

    /// Plots give every team the same neighbours only if there are 2 or 4, so other small numbers stand in a ring.
    fn is_ring(&self) -> bool {
        let (short, long) = (self.width.min(self.height), self.width.max(self.height));
        let has_room = short >= (self.base_size.min(MAX_SIDE) + 1) * self.teams.max(5);
        matches!(self.teams, 3 | 5..=8) && self.bases_per_team == 1 && 3 * short >= 2 * long && has_room
    }

    /// Whether every team has the same surroundings, or so many bases that it evens out.
    pub fn is_even(&self) -> bool {
        self.is_ring() || matches!(self.teams, 1 | 2 | 4) || self.bases_per_team > 1
    }

    /// Plots across and down. Spare plots have no base.
    fn grid(&self) -> (u32, u32) {
        let ((columns, rows), blocks) = (self.block(), self.bases_per_team.isqrt());
        (columns * blocks, rows * blocks)
    }

    /// Plots across and down in a block that has one for each team.
    fn block(&self) -> (u32, u32) {
        let rows = self.teams.isqrt();
        (self.teams.div_ceil(rows), rows)
    }

    /// Each block is shifted by half against its neighbours, so that no team has only plots at the board's edge.
    fn team_of(&self, column: u32, row: u32) -> u32 {
        let (columns, rows) = self.block();
        (row + column / columns * (rows / 2)) % rows * columns + (column + row / rows * (columns / 2)) % columns + 1
    }

    /// The map for a seed. The recipe has been [checked](Self::checked).
    pub fn generate(&self, seed: u64) -> Map {
        if self.is_ring() {
            return crate::ring::generate(self, &mut Dice::new(seed));
        }
        let (columns, rows) = self.grid();
        let (width, height) = (self.width / columns, self.height / rows);
        let side = self.base_size;
        let start = |length: u32| (f64::from((length - side) / 2) * (1.0 + self.base_shift)) as u32;
        let home = Rect::new(start(width), start(height), side, side);
        let plot = self.draw_plot(width, height, home, &mut Dice::new(seed));

        let fold = |at: u32, side: u32| if (at / side).is_multiple_of(2) { at % side } else { side - 1 - at % side };
        let across: Vec<u32> = (0..self.width).map(|x| fold(x, width)).collect();
        let mut terrain = Vec::with_capacity((self.width * self.height) as usize);
        for y in 0..self.height {
            let row = fold(y, height) * width;
            terrain.extend(across.iter().map(|x| plot[(row + x) as usize]));
        }
        let unfold = |plot: u32, length: u32, at: u32| {
            plot * length + if plot.is_multiple_of(2) { at } else { length - at - side }
        };
        let base = |n: u32| Base {
            team: self.team_of(n % columns, n / columns) as Team,
            rect: Rect { x: unfold(n % columns, width, home.x), y: unfold(n / columns, height, home.y), ..home },
        };
        let mut bases: Vec<Base> =
            (0..columns * rows).map(base).filter(|base| u32::from(base.team) <= self.teams).collect();
        bases.sort_by_key(|base| base.team);
        Map { width: self.width, height: self.height, terrain, bases, zones: Vec::new() }
    }

    /// The top left plot. Its bottom right corner is where four plots meet.
    fn draw_plot(&self, width: u32, height: u32, home: Rect, dice: &mut Dice) -> Vec<Cell> {
        let (columns, rows) = self.grid();
        let mut is_free = vec![true; (width * height) as usize];
        let near = |at: u32, start: u32, len: u32| at + BASE_CLEARANCE >= start && at < start + len + BASE_CLEARANCE;
        // With one row or column of plots, the middle of the board is the middle of the plot's side.
        let central = |at: u32, side: u32, plots: u32| match plots {
            1 => (2 * at + 1).abs_diff(side) < self.open_centre,
            _ => at + self.open_centre / 2 >= side,
        };
        for (tile, is_free) in (0..).zip(&mut is_free) {
            let (x, y) = (tile % width, tile / width);
            let by_base = near(x, home.x, home.w) && near(y, home.y, home.h);
            *is_free = !(by_base || central(x, width, columns) && central(y, height, rows));
        }
        // A lane to a corner meets its own mirror images there, which joins every base to every other.
        let inner = (width - 1, if rows == 1 { height / 2 } else { height - 1 });
        for corner in [Some(inner), (columns > 2).then_some((0, 0))].into_iter().flatten() {
            let (mut x, mut y) = (home.x, home.y);
            while (x, y) != corner {
                let (across, down) = (x.abs_diff(corner.0), y.abs_diff(corner.1));
                let (at, goal) =
                    if dice.below(across + down) < across { (&mut x, corner.0) } else { (&mut y, corner.1) };
                *at = if *at < goal { *at + 1 } else { *at - 1 };
                is_free[(y * width + x) as usize] = false;
            }
        }

        let in_band = |tile: u32| {
            tile % width + BAND_DEPTH >= width && columns > 1 || tile / width + BAND_DEPTH >= height && rows > 1
        };
        let free = (0..width * height).filter(|&tile| is_free[tile as usize]);
        let mut order: Vec<(u32, u32)> =
            free.map(|tile| (dice.below(1 << 24) / if in_band(tile) { BAND_WEIGHT } else { 1 }, tile)).collect();
        order.sort_unstable();

        let mut plot = vec![Cell::NEUTRAL; is_free.len()];
        let share = |total: u32| (total + columns * rows / 2) / (columns * rows);
        let mut walls = share(self.walls);
        // Walls come in short lines, which read as cover where single tiles would read as noise.
        for _ in 0..if order.is_empty() { 0 } else { 4 * walls } {
            let start = order[dice.below(order.len() as u32) as usize].1;
            let (step, room) =
                if dice.below(2) == 0 { (1, width - start % width) } else { (width, height - start / width) };
            for tile in (0..(2 + dice.below(3)).min(room)).map(|n| (start + n * step) as usize) {
                if walls > 0 && std::mem::take(&mut is_free[tile]) {
                    plot[tile] = Cell::WALL;
                    walls -= 1;
                }
            }
        }
        for &(_, tile) in order.iter().filter(|(_, tile)| is_free[*tile as usize]).take(share(self.obstacles) as usize)
        {
            plot[tile as usize] = Cell::OBSTACLE;
        }
        plot
    }
}
