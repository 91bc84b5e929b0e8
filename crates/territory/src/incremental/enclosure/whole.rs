//! Enclosure on the whole board, in a few floods.

use crate::incremental::{
    flood::{Flood, Joining},
    grid::{Grid, Span, Word},
};

/// Works out every region at once, with no need to tell them apart. A region has one team around it unless, for some
/// bit of a team's position, it touches both paint that has that bit and paint that lacks it.
/// `floor` is empty, and lends its room.
pub fn enclose_all<const P: usize>(grid: &mut Grid<P>, flood: &mut Flood, floor: &mut Vec<usize>, teams: usize) {
    // What the two marks mean here: floor that may still be enclosed, and that of it which touches the bit.
    const KEPT: usize = 0;
    const HAS_BIT: usize = 1;
    floor.extend((0..grid.words.len()).filter(|&at| grid.words[at].floor != 0));
    spread(grid, flood, floor, |word| word.connected, |word| word.floor, |word, tiles| word.seen[KEPT] = tiles);
    // An obstacle leaves its mark in the first plane, even with one team.
    for plane in 0..=(teams.max(2) - 1).ilog2() as usize {
        let (with, without) =
            (|word: &Word<P>| word.painted & word.teams.0[plane], |word: &Word<P>| word.painted & !word.teams.0[plane]);
        spread(grid, flood, floor, with, |word| word.seen[KEPT], |word, tiles| word.seen[HAS_BIT] = tiles);
        spread(grid, flood, floor, without, |word| word.seen[HAS_BIT], |word, tiles| word.seen[KEPT] &= !tiles);
        for &at in floor.iter() {
            let word = &mut grid.words[at];
            let flipped = (word.teams.0[plane] ^ std::mem::take(&mut word.seen[HAS_BIT])) & word.seen[KEPT];
            word.teams.0[plane] ^= flipped;
            word.changed |= flipped & word.enclosed;
        }
    }
    for at in floor.drain(..) {
        let word = &mut grid.words[at];
        let kept = std::mem::take(&mut word.seen[KEPT]);
        word.changed |= std::mem::replace(&mut word.enclosed, kept) ^ kept;
        if word.changed != 0 {
            grid.dirty.insert(at);
        }
    }
}

/// Floods through the open tiles of some words, from those that lie beside certain paint.
fn spread<const P: usize>(
    grid: &mut Grid<P>,
    flood: &mut Flood,
    words: &[usize],
    paint: impl Fn(&Word<P>) -> u64,
    open: impl Fn(&Word<P>) -> u64,
    take: impl Fn(&mut Word<P>, u64),
) {
    for (at, tiles) in words.iter().map(|&at| (at, open(&grid.words[at]))).filter(|&(_, tiles)| tiles != 0) {
        let paint = |at: usize| paint(&grid.words[at]);
        let level = paint(at) << 1 | paint(at) >> 1 | paint(at - 1) >> 63 | paint(at + 1) << 63;
        flood.seed(Span { at, tiles: tiles & (level | paint(at - grid.stride) | paint(at + grid.stride)) });
    }
    flood.finish(grid, Joining::Any, open, |grid, span| take(&mut grid.words[span.at], span.tiles));
}
