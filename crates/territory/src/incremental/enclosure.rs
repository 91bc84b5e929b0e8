//! Step 5. Only floor beside a changed tile can change its verdict, and a search from there stops as soon as it has
//! seen two teams or reached floor that this tick has settled. A search that runs long goes on by whole chunks,
//! and a tick that has had too many works out the whole board by floods.

mod whole;

use super::{
    flood::{Flood, Joining},
    grid::{Grid, Span, TeamBits, Word},
    pieces::{Pieces, Terrain},
};
use crate::{
    bits::{fill, lowest_bit},
    layout::Layout,
    regions::Border,
};

/// Steps of a search before it goes by chunks: about what it costs to trace two open chunks.
const NEAR_STEPS: usize = if cfg!(test) { 4 } else { 128 };
// What the two marks of a word mean here.
const SEARCHED: usize = 0;
const SETTLED: usize = 1;

struct Floor;

impl<const P: usize> Terrain<P> for Floor {
    /// Teams are given by their position.
    type Finding = Border;

    fn tiles(&self, word: &Word<P>) -> u64 {
        word.floor
    }

    #[inline]
    fn inspect(&self, grid: &Grid<P>, span: Span, border: &mut Border) {
        span.for_each_adjacent(grid.stride, |next| {
            let word = &grid.words[next.at];
            let paint = next.tiles & word.painted;
            if paint != 0 {
                let position = *border.team.get_or_insert_with(|| word.teams.first_position(paint));
                border.mixed |= paint & !word.teams.matching(TeamBits::of(position)) != 0;
                border.connected |= paint & word.connected != 0;
            }
        });
    }

    fn merge(border: &mut Border, other: Border) -> bool {
        if let Some(team) = other.team {
            border.add(team, other.connected);
        }
        border.mixed |= other.mixed;
        border.mixed
    }
}

pub struct Regions {
    pieces: Pieces<Border>,
    searched: Vec<Span>,
    settled_words: Vec<usize>,
    flood: Flood,
    /// The steps that this tick may still take, before working out the whole board is the better bargain.
    steps_left: usize,
    owes_flood: bool,
}

impl Regions {
    pub fn new<const P: usize>(grid: &Grid<P>) -> Self {
        Self {
            pieces: Pieces::new(grid),
            searched: Vec::new(),
            settled_words: Vec::new(),
            flood: Flood::new(grid),
            steps_left: 0,
            owes_flood: false,
        }
    }

    /// Brings the enclosed tiles up to date after changes in these words.
    pub fn update<const P: usize>(&mut self, layout: &Layout, grid: &mut Grid<P>, changed_words: &[usize]) {
        self.pieces.forget_findings();
        self.pieces.begin_tick(grid.words.len());
        changed_words.iter().for_each(|&at| self.pieces.invalidate(at));
        let limit = if cfg!(test) { 100 } else { 3 * grid.words.len() + 64 };
        self.steps_left = limit.saturating_sub(6 * changed_words.len());
        for &at in changed_words {
            let changed = Span { at, tiles: grid.words[at].changed };
            self.settle(grid, changed);
            changed.for_each_adjacent(grid.stride, |span| self.settle(grid, span));
        }
        self.settled_words.drain(..).for_each(|at| grid.words[at].seen[SETTLED] = 0);
        if std::mem::take(&mut self.owes_flood) {
            whole::enclose_all(grid, &mut self.flood, &mut self.settled_words, layout.teams.len());
        }
    }

    #[inline]
    fn settle<const P: usize>(&mut self, grid: &mut Grid<P>, span: Span) {
        while !self.owes_flood {
            let word = &grid.words[span.at];
            let unsettled = span.tiles & word.floor & !word.seen[SETTLED];
            if unsettled == 0 {
                return;
            }
            let (start, mut work) = (Span { at: span.at, tiles: lowest_bit(unsettled) }, 0);
            self.searched.clear();
            let border = (self.steps_left > 0).then(|| self.search(grid, start, &mut work)).flatten();
            self.searched.iter().for_each(|span| grid.words[span.at].seen[SEARCHED] = 0);
            match border {
                Some(border) => work += self.searched.len() + self.apply(grid, border.encloser()),
                None => self.owes_flood = true,
            }
            self.steps_left = self.steps_left.saturating_sub(work);
        }
    }

    /// Enough of the border of the region of `start` to tell who encloses it, unless the search is given up.
    fn search<const P: usize>(&mut self, grid: &mut Grid<P>, start: Span, work: &mut usize) -> Option<Border> {
        let mut border = Border::default();
        let mut settled = None;
        self.reach(grid, start, &mut settled);
        for head in 0..NEAR_STEPS.min(self.steps_left) {
            let Some(&span) = self.searched.get(head) else { return Some(border) };
            span.for_each_neighbour(grid.stride, |next| self.reach(grid, next, &mut settled));
            if let Some(Span { at, tiles }) = settled {
                let word = &grid.words[at];
                let team = (word.enclosed & tiles != 0).then(|| word.teams.first_position(tiles));
                return Some(Border { team, mixed: false, connected: true });
            }
            Floor.inspect(grid, span, &mut border);
            if border.mixed {
                return Some(border);
            }
        }
        (self.steps_left > NEAR_STEPS).then(|| self.pieces.search(grid, &Floor, start, work))?
    }

    #[inline]
    fn reach<const P: usize>(&mut self, grid: &mut Grid<P>, span: Span, settled: &mut Option<Span>) {
        let word = &mut grid.words[span.at];
        let open = word.floor & !word.seen[SEARCHED];
        if span.tiles & word.seen[SETTLED] != 0 {
            *settled = Some(Span { at: span.at, tiles: span.tiles & word.seen[SETTLED] });
        } else if span.tiles & open != 0 {
            let tiles = fill(span.tiles, open);
            word.seen[SEARCHED] |= tiles;
            self.searched.push(Span { at: span.at, tiles });
        }
    }

    /// Gives the verdict to what the search saw, and to all floor joined to it that holds another. Returns the steps.
    fn apply<const P: usize>(&mut self, grid: &mut Grid<P>, encloser: Option<u16>) -> usize {
        let team = encloser.map(TeamBits::of);
        let wrong = |word: &Word<P>| match team {
            Some(team) => word.floor & !(word.enclosed & word.teams.matching(team)),
            None => word.enclosed,
        };
        let correct = |grid: &mut Grid<P>, span: Span, settled_words: &mut Vec<usize>| {
            mark_settled(grid, span, settled_words);
            let word = &mut grid.words[span.at];
            word.changed |= span.tiles;
            word.enclosed &= !span.tiles;
            if let Some(team) = team {
                word.enclosed |= span.tiles;
                word.teams.set(span.tiles, team);
            }
            grid.dirty.insert(span.at);
        };
        let (settled, mut steps) = (&mut self.settled_words, 0);
        for &span in &self.searched {
            mark_settled(grid, span, settled);
            if wrong(&grid.words[span.at]) & span.tiles != 0 {
                steps += self.flood.begin(grid, span, wrong, |grid, span| correct(grid, span, settled));
            }
        }
        steps + self.flood.finish(grid, Joining::Any, wrong, |grid, span| correct(grid, span, settled))
    }
}

#[inline]
fn mark_settled<const P: usize>(grid: &mut Grid<P>, span: Span, settled_words: &mut Vec<usize>) {
    let marks = &mut grid.words[span.at].seen[SETTLED];
    if *marks == 0 {
        settled_words.push(span.at);
    }
    *marks |= span.tiles;
}
