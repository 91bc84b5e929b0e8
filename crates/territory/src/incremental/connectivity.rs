//! Step 2. Lost paint is taken away one run at a time, and new paint then floods what it joins.
//!
//! Between any two removals, a tile is marked connected exactly when paint joins it to a base. A lost run is settled
//! by the cheapest of four means that can: the ring of tiles around it, a search from its sides in lockstep, a search
//! by whole chunks, and, in a tick that has had too many long searches, one flood from all bases. The searches stop
//! when they have cost what that flood does, which bounds the worst tick.

use super::{
    flood::{Flood, Joining},
    grid::{Grid, Span, TeamBits, Word, for_each_span},
    pieces::{Pieces, Terrain},
};
use crate::{
    bits::{fill, lowest_bit, lowest_run, ones},
    layout::Layout,
};

/// Steps of a lockstep search before it goes by chunks. That costs about as much as tracing a dozen chunks.
const LOCKSTEP_STEPS: usize = if cfg!(test) { 6 } else { 512 };

struct Paint<const P: usize>(TeamBits<P>);

impl<const P: usize> Terrain<P> for Paint<P> {
    /// Whether there is a base.
    type Finding = bool;

    fn tiles(&self, word: &Word<P>) -> u64 {
        word.paint_of(self.0)
    }

    fn inspect(&self, grid: &Grid<P>, span: Span, found: &mut bool) {
        *found |= grid.words[span.at].base & span.tiles != 0;
    }

    fn merge(found: &mut bool, other: bool) -> bool {
        *found |= other;
        *found
    }
}

/// One side of a lockstep search. Its queue keeps all that it has seen.
#[derive(Default)]
struct Front {
    queue: Vec<Span>,
    head: usize,
    has_base: bool,
}

impl Front {
    /// Returns whether it has met the other side.
    #[inline(always)]
    fn reach<const P: usize>(&mut self, words: &mut [Word<P>], team: TeamBits<P>, side: usize, span: Span) -> bool {
        let word = &mut words[span.at];
        let open = word.connected_of(team) & !word.seen[side];
        if span.tiles & open == 0 {
            return false;
        }
        let tiles = fill(span.tiles, open);
        word.seen[side] |= tiles;
        self.has_base |= tiles & word.base != 0;
        self.queue.push(Span { at: span.at, tiles });
        tiles & word.seen[1 - side] != 0
    }
}

enum Race {
    Met,
    BothHaveBases,
    /// This side has no base, and its front holds all of it.
    RanOut(usize),
    TooFar,
}

pub struct Connectivity {
    fronts: [Front; 2],
    pub pieces: Pieces<bool>,
    flood: Flood,
    sides: Vec<Span>,
    /// The words that have had a tile cut in this tick.
    pub cut_words: Vec<usize>,
    /// Search steps taken in this tick, and the number at which one flood of the board is the better bargain.
    work: usize,
    work_limit: usize,
    /// Whether a removal in this tick was left unsettled, for that flood.
    owes_flood: bool,
}

impl Connectivity {
    pub fn new<const P: usize>(grid: &Grid<P>) -> Self {
        Self {
            fronts: Default::default(),
            pieces: Pieces::new(grid),
            flood: Flood::new(grid),
            sides: Vec::new(),
            cut_words: Vec::new(),
            work: 0,
            owes_flood: false,
            work_limit: if cfg!(test) { 150 } else { grid.words.len() / 2 + 48 },
        }
    }

    pub fn begin_tick<const P: usize>(&mut self, grid: &Grid<P>, edited_words: usize) {
        (self.work, self.owes_flood) = (0, edited_words > self.work_limit);
        self.pieces.begin_tick(grid.words.len());
    }

    /// Takes away paint, and disconnects whatever hung on it.
    #[inline]
    pub fn remove<const P: usize>(&mut self, grid: &mut Grid<P>, at: usize, lost: u64) {
        while lost & grid.words[at].connected != 0 {
            self.owes_flood |= self.work > self.work_limit;
            if self.owes_flood {
                break;
            }
            let word = &mut grid.words[at];
            let connected = lost & word.connected;
            let team = word.teams.first(connected);
            let run = Span { at, tiles: lowest_run(connected & word.teams.matching(team)) };
            word.painted &= !run.tiles;
            word.connected &= !run.tiles;
            self.pieces.invalidate(at);
            if self.find_sides(grid, run, team) {
                self.settle_sides(grid, team);
            }
            self.work += 1;
        }
        let word = &mut grid.words[at];
        word.painted &= !lost;
        word.connected &= !lost;
        word.isolated &= !lost;
        word.cut &= !lost;
    }

    /// Connects new paint that touches its team's connected paint, and begins on everything that it joins.
    #[inline]
    pub fn join<const P: usize>(&mut self, grid: &mut Grid<P>, at: usize, gained: u64) {
        if self.owes_flood || gained == 0 {
            return;
        }
        let word = &grid.words[at];
        let beside = |other: &Word<P>| other.connected & other.teams.agreeing(&word.teams);
        let links = word.teams.agreeing_with_next();
        let mut touching = (word.connected & links) << 1 | word.connected >> 1 & links;
        touching |= beside(&grid.words[at - grid.stride]) | beside(&grid.words[at + grid.stride]);
        if gained & (1 | 1 << 63) != 0 {
            let (before, after) = (&grid.words[at - 1], &grid.words[at + 1]);
            touching |= before.connected >> 63 & u64::from(before.teams.continues_in(&word.teams));
            touching |= (after.connected & u64::from(word.teams.continues_in(&after.teams))) << 63;
        }
        self.connect(grid, Span { at, tiles: gained & touching });
    }

    /// Begins to connect paint that is known to reach a base.
    #[inline]
    pub fn connect<const P: usize>(&mut self, grid: &mut Grid<P>, Span { at, mut tiles }: Span) {
        while tiles & !grid.words[at].connected != 0 {
            tiles &= !grid.words[at].connected;
            if self.work > self.work_limit {
                return self.flood.seed(Span { at, tiles });
            }
            let team = grid.words[at].teams.first(tiles);
            let open = |word: &Word<P>| word.paint_of(team) & !word.connected;
            self.work += self.flood.begin(grid, Span { at, tiles }, open, mark_connected);
        }
    }

    /// Settles all that the tick's losses and gains have left open.
    pub fn finish<const P: usize>(&mut self, layout: &Layout, grid: &mut Grid<P>) {
        if !self.owes_flood {
            self.flood.finish(grid, Joining::SameTeam, |word| word.painted & !word.connected, mark_connected);
            return;
        }
        layout.bases.iter().for_each(|base| for_each_span(base.rect, grid.stride, |span| self.flood.seed(span)));
        self.flood.finish(
            grid,
            Joining::SameTeam,
            |word| word.painted,
            |grid, it| grid.words[it.at].seen[0] = it.tiles,
        );
        for at in 0..grid.words.len() {
            let (reached, connected) = (std::mem::take(&mut grid.words[at].seen[0]), grid.words[at].connected);
            if reached != connected {
                disconnect(grid, Span { at, tiles: connected & !reached }, &mut self.cut_words);
                mark_connected(grid, Span { at, tiles: reached & !connected });
            }
        }
    }

    /// Disconnects the paint around each of these tiles, which were in bases, unless it reaches another base.
    pub fn settle_former_bases<const P: usize>(&mut self, grid: &mut Grid<P>, tiles: impl Iterator<Item = Span>) {
        // Disconnecting changes no paint, so what one search finds holds for the next.
        self.pieces.forget_findings();
        for start in tiles {
            let word = &grid.words[start.at];
            let team = word.teams.first(start.tiles);
            self.owes_flood |= self.work > self.work_limit;
            if !self.owes_flood && word.connected & start.tiles != 0 {
                match self.pieces.search(grid, &Paint(team), start, &mut self.work) {
                    Some(true) => {}
                    Some(false) => self.disconnect_from(grid, start, team),
                    None => self.owes_flood = true,
                }
            }
        }
    }

    fn disconnect_from<const P: usize>(&mut self, grid: &mut Grid<P>, start: Span, team: TeamBits<P>) {
        let open = |word: &Word<P>| word.connected_of(team);
        let mut take = |grid: &mut Grid<P>, span| disconnect(grid, span, &mut self.cut_words);
        self.work += self.flood.begin(grid, start, open, &mut take) + self.flood.finish(grid, Joining::Any, open, take);
    }

    /// Lists the paint on each side of a lost run, unless the ring of tiles around it shows that they are all joined.
    #[inline]
    fn find_sides<const P: usize>(&mut self, grid: &Grid<P>, run: Span, team: TeamBits<P>) -> bool {
        let live = |at: usize| grid.words[at].connected_of(team);
        let column = |at: usize| [live(at - grid.stride), live(at), live(at + grid.stride)];
        let rows = column(run.at);
        let (above, below) = (rows[0] & run.tiles, rows[2] & run.tiles);

        // Whether the tile past one end of the run is paint, and how many of the rows above and below it is joined to.
        let flank = |end: u64, tile: Span| {
            let [up, level, down] = if tile.at == run.at { rows } else { column(tile.at) };
            let (up, level, down) = (up & tile.tiles != 0, level & tile.tiles != 0, down & tile.tiles != 0);
            (u8::from(level), u8::from(level & up & (above & end != 0)) + u8::from(level & down & (below & end != 0)))
        };
        let (first, last) = (lowest_bit(run.tiles), run.tiles & !(run.tiles >> 1));
        let left = Span { at: run.at - usize::from(first == 1), tiles: first.rotate_right(1) };
        let right = Span { at: run.at + usize::from(last == 1 << 63), tiles: last.rotate_left(1) };
        let ((has_left, left_links), (has_right, right_links)) = (flank(first, left), flank(last, right));

        let has_gaps = (above != lowest_run(above)) | (below != lowest_run(below));
        let sides = u8::from(above != 0) + u8::from(below != 0) + has_left + has_right;
        if !has_gaps & (sides <= left_links + right_links + 1) {
            return false;
        }
        self.sides.clear();
        for (at, tiles) in [(run.at - grid.stride, above), (run.at + grid.stride, below)] {
            self.sides.extend(ones(tiles & !(tiles << 1)).map(|bit| Span { at, tiles: 1 << bit }));
        }
        self.sides.extend((has_left > left_links).then_some(left));
        self.sides.extend((has_right > right_links).then_some(right));
        true
    }

    /// Compares the sides in pairs. One of them has a base, so the last one standing needs no proof.
    fn settle_sides<const P: usize>(&mut self, grid: &mut Grid<P>, team: TeamBits<P>) {
        let (mut kept, mut kept_has_base) = (self.sides[0], false);
        for position in 1..self.sides.len() {
            let pair = [kept, self.sides[position]];
            // A side may have gone with an earlier one that it was joined to.
            let is_gone = pair.map(|side| grid.words[side.at].connected & side.tiles == 0);
            if is_gone[0] {
                (kept, kept_has_base) = (pair[1], false);
            }
            if is_gone[0] || is_gone[1] {
                continue;
            }
            if self.owes_flood || self.work > self.work_limit {
                self.owes_flood = true;
                return;
            }
            let race = self.race(grid, team, pair, kept_has_base);
            for (side, front) in self.fronts.iter().enumerate() {
                front.queue.iter().for_each(|span| grid.words[span.at].seen[side] = 0);
                self.work += front.queue.len();
            }
            let stranded = match race {
                Race::Met | Race::BothHaveBases => None,
                Race::RanOut(side) => {
                    self.fronts[side].queue.iter().for_each(|&span| disconnect(grid, span, &mut self.cut_words));
                    Some(side)
                }
                Race::TooFar => self.settle_by_chunks(grid, team, pair),
            };
            kept = pair[usize::from(stranded == Some(0))];
            kept_has_base = self.fronts.iter().any(|front| front.has_base);
        }
    }

    fn race<const P: usize>(&mut self, grid: &mut Grid<P>, team: TeamBits<P>, from: [Span; 2], based: bool) -> Race {
        let mut met = false;
        let (words, stride) = (&mut grid.words[..], grid.stride);
        for (side, front) in self.fronts.iter_mut().enumerate() {
            front.queue.clear();
            (front.head, front.has_base) = (0, based && side == 0);
            met |= front.reach(words, team, side, from[side]);
        }
        for _ in 0..LOCKSTEP_STEPS.min(self.work_limit / 4) {
            if self.fronts.iter().all(|front| front.has_base) {
                return Race::BothHaveBases;
            }
            for (side, front) in self.fronts.iter_mut().enumerate() {
                if met {
                    return Race::Met;
                }
                if !front.has_base {
                    let Some(&span) = front.queue.get(front.head) else { return Race::RanOut(side) };
                    front.head += 1;
                    span.for_each_neighbour(
                        stride,
                        #[inline(always)]
                        |next| met |= front.reach(words, team, side, next),
                    );
                }
            }
        }
        Race::TooFar
    }

    /// Disconnects the side of the pair that has no base, if there is one, and returns which it is.
    fn settle_by_chunks<const P: usize>(
        &mut self,
        grid: &mut Grid<P>,
        team: TeamBits<P>,
        pair: [Span; 2],
    ) -> Option<usize> {
        let stranded = (0..2).rev().find(|&side| {
            let front = &mut self.fronts[side];
            self.pieces.forget_findings();
            if !front.has_base {
                let found = self.pieces.search(grid, &Paint(team), pair[side], &mut self.work);
                self.owes_flood |= found.is_none();
                front.has_base = found != Some(false);
            }
            !front.has_base
        })?;
        self.disconnect_from(grid, pair[stranded], team);
        Some(stranded)
    }
}

#[inline]
fn disconnect<const P: usize>(grid: &mut Grid<P>, Span { at, tiles }: Span, cut_words: &mut Vec<usize>) {
    let word = &mut grid.words[at];
    if word.cut == 0 && tiles != 0 {
        cut_words.push(at);
    }
    word.cut |= tiles;
    word.connected &= !tiles;
    grid.dirty.insert(at);
}

#[inline]
fn mark_connected<const P: usize>(grid: &mut Grid<P>, Span { at, tiles }: Span) {
    let word = &mut grid.words[at];
    word.connected |= tiles;
    word.isolated &= !tiles;
    word.changed |= tiles & !word.cut;
    word.cut &= !tiles;
    grid.dirty.insert(at);
}
