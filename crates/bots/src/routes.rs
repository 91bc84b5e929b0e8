//! Finding the way on foot.

use std::{cmp::Reverse, collections::BinaryHeap};

use paintwar_game::Direction;
use paintwar_territory::{Rect, Territory};

pub type Point = (u32, u32);

pub fn distance(a: Point, b: Point) -> u32 {
    a.0.abs_diff(b.0) + a.1.abs_diff(b.1)
}

pub fn point_of(territory: &Territory, index: u32) -> Point {
    (index % territory.width(), index / territory.width())
}

pub fn index_of(territory: &Territory, (x, y): Point) -> u32 {
    y * territory.width() + x
}

pub struct Routes {
    /// Tiles that may still be searched in this tick.
    pub budget: u32,
    /// By tile: the number of the search that reached it, and in the low two bits the direction it came in.
    marks: Vec<u32>,
    search: u32,
    start: Point,
    queue: Vec<(Point, u32)>,
    frontier: BinaryHeap<Reverse<(u32, u32)>>,
}

impl Routes {
    pub fn new(territory: &Territory) -> Self {
        let (queue, frontier) = Default::default();
        Self { budget: 0, marks: vec![0; territory.cells().len()], search: 0, start: (0, 0), queue, frontier }
    }

    fn begin(&mut self, territory: &Territory, start: Point) {
        if self.search == u32::MAX >> 2 {
            self.marks.fill(0);
            self.search = 0;
        }
        self.search += 1;
        self.start = start;
        self.marks[index_of(territory, start) as usize] = self.search << 2;
        self.queue.clear();
        self.queue.push((start, 0));
    }

    #[inline]
    fn enter(&mut self, territory: &Territory, from: Point, direction: Direction) -> Option<Point> {
        let place = direction.from(from, 1);
        territory.cell(place.0, place.1).filter(|cell| !cell.is_blocked())?;
        let mark = &mut self.marks[index_of(territory, place) as usize];
        (*mark >> 2 != self.search).then(|| {
            *mark = self.search << 2 | direction as u32;
            place
        })
    }

    /// Visits up to `limit` tiles with their distance, nearest first, for as long as `visit` returns true.
    pub fn explore(
        &mut self,
        territory: &Territory,
        start: Point,
        order: [Direction; 4],
        limit: u32,
        visit: impl FnMut(Point, u32) -> bool,
    ) {
        self.explore_avoiding(territory, start, order, limit, |_| false, visit);
    }

    pub fn explore_avoiding(
        &mut self,
        territory: &Territory,
        start: Point,
        order: [Direction; 4],
        limit: u32,
        is_barred: impl Fn(Point) -> bool,
        mut visit: impl FnMut(Point, u32) -> bool,
    ) {
        self.begin(territory, start);
        let mut head = 0;
        while let Some(&(place, steps)) = self.queue.get(head).filter(|_| head < limit as usize) {
            head += 1;
            if !visit(place, steps) {
                break;
            }
            for direction in order {
                if let Some(next) = self.enter(territory, place, direction).filter(|&next| !is_barred(next)) {
                    self.queue.push((next, steps + 1));
                }
            }
        }
        self.budget = self.budget.saturating_sub(head as u32);
    }

    /// Heads for `goal`, and returns the first tile that it finds within `slack` steps of it.
    pub fn seek(
        &mut self,
        territory: &Territory,
        (start, goal): (Point, Point),
        slack: u32,
        order: [Direction; 4],
        limit: u32,
    ) -> Option<Point> {
        self.head_for(territory, start, order, limit, slack, |place| distance(place, goal))
    }

    /// Heads for an area, and returns the first of its tiles that it finds.
    pub fn seek_area(
        &mut self,
        territory: &Territory,
        start: Point,
        area: Rect,
        order: [Direction; 4],
        limit: u32,
    ) -> Option<Point> {
        let gap = |at: u32, first: u32, length: u32| first.saturating_sub(at) + at.saturating_sub(first + length - 1);
        self.head_for(territory, start, order, limit, 0, |(x, y)| gap(x, area.x, area.w) + gap(y, area.y, area.h))
    }

    fn head_for(
        &mut self,
        territory: &Territory,
        start: Point,
        order: [Direction; 4],
        limit: u32,
        slack: u32,
        steps_left: impl Fn(Point) -> u32,
    ) -> Option<Point> {
        self.begin(territory, start);
        self.frontier.clear();
        self.frontier.push(Reverse((0, 0)));
        for _ in 0..limit {
            let (place, steps) = self.queue[self.frontier.pop()?.0.1 as usize];
            self.budget = self.budget.saturating_sub(2);
            if steps_left(place) <= slack {
                return Some(place);
            }
            for direction in order {
                if let Some(next) = self.enter(territory, place, direction) {
                    // Weighing what is left double gives routes that are nearly shortest for far less searching.
                    self.frontier.push(Reverse((steps + 2 * steps_left(next), self.queue.len() as u32)));
                    self.queue.push((next, steps + 1));
                }
            }
        }
        None
    }

    /// The way to a tile that the last search reached, last step first.
    pub fn trace(&self, territory: &Territory, mut place: Point, path: &mut Vec<Point>) {
        path.clear();
        while place != self.start {
            path.push(place);
            let came = Direction::ALL[self.marks[index_of(territory, place) as usize] as usize & 3];
            place = came.opposite().from(place, 1);
        }
    }
}
