//! Step 5. Only floor beside a changed tile can change its verdict, and a search from there stops as soon as it has
//! seen two teams or reached floor that this tick has settled. A search that runs long goes on by whole chunks.

use super::{
    grid::{Grid, Span, TeamBits, Word},
    pieces::{Pieces, Terrain},
};
use crate::{
    bits::{fill, lowest_bit},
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
}

impl Regions {
    pub fn new<const P: usize>(grid: &Grid<P>) -> Self {
        Self { pieces: Pieces::new(grid), searched: Vec::new(), settled_words: Vec::new() }
    }

    /// Brings the enclosed tiles up to date after changes in these words.
    pub fn update<const P: usize>(&mut self, grid: &mut Grid<P>, changed_words: &[usize]) {
        self.pieces.forget_findings();
        changed_words.iter().for_each(|&at| self.pieces.invalidate(at));
        for &at in changed_words {
            let changed = Span { at, tiles: grid.words[at].changed };
            self.settle(grid, changed);
            changed.for_each_adjacent(grid.stride, |span| self.settle(grid, span));
        }
        self.settled_words.drain(..).for_each(|at| grid.words[at].seen[SETTLED] = 0);
    }

    #[inline]
    fn settle<const P: usize>(&mut self, grid: &mut Grid<P>, span: Span) {
        loop {
            let word = &grid.words[span.at];
            let unsettled = span.tiles & word.floor & !word.seen[SETTLED];
            if unsettled == 0 {
                return;
            }
            let encloser = self.search(grid, Span { at: span.at, tiles: lowest_bit(unsettled) });
            self.apply(grid, encloser);
        }
    }

    /// The position of the team that encloses the region of `start`, if one does.
    fn search<const P: usize>(&mut self, grid: &mut Grid<P>, start: Span) -> Option<u16> {
        let mut border = Border::default();
        let mut settled = None;
        self.searched.clear();
        self.reach(grid, start, &mut settled);
        for head in 0..NEAR_STEPS {
            let Some(&span) = self.searched.get(head) else { return border.encloser() };
            span.for_each_neighbour(grid.stride, |next| self.reach(grid, next, &mut settled));
            if let Some(Span { at, tiles }) = settled {
                let word = &grid.words[at];
                return (word.enclosed & tiles != 0).then(|| word.teams.first_position(tiles));
            }
            Floor.inspect(grid, span, &mut border);
            if border.mixed {
                return None;
            }
        }
        self.pieces.search(grid, &Floor, start, &mut 0).encloser()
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

    /// Gives the verdict to what the search saw, and to all floor joined to it that holds another.
    fn apply<const P: usize>(&mut self, grid: &mut Grid<P>, encloser: Option<u16>) {
        let team = encloser.map(TeamBits::of);
        let wrong = |word: &Word<P>| match team {
            Some(team) => word.floor & !(word.enclosed & word.teams.matching(team)),
            None => word.enclosed,
        };
        let mut mark_settled = |word: &mut Word<P>, span: Span| {
            if word.seen[SETTLED] == 0 {
                self.settled_words.push(span.at);
            }
            word.seen[SETTLED] |= span.tiles;
        };
        for &span in &self.searched {
            let word = &mut grid.words[span.at];
            word.seen[SEARCHED] = 0;
            mark_settled(word, span);
            if wrong(word) & span.tiles == 0 {
                continue;
            }
            grid.flood(span, |word, span| {
                // Marks cover whole runs of floor, so that a later search cannot start inside a settled run.
                let run = fill(span.tiles & wrong(word), word.floor);
                if run != 0 {
                    let tiles = run & wrong(word);
                    word.changed |= tiles;
                    word.enclosed &= !tiles;
                    if let Some(team) = team {
                        word.enclosed |= tiles;
                        word.teams.set(tiles, team);
                    }
                    mark_settled(word, Span { at: span.at, tiles: run });
                }
                run
            });
        }
    }
}
