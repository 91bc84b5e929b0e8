//! Step 1: gathers a tick's edits by word, so that their order cannot matter, and decides each tile.

use super::grid::{Grid, Planes, TeamBits, Word, for_each_span};
use crate::{Edit, Op, territory::Layout};

/// What a tick's edits ask of one word.
#[derive(Clone, Copy, Default)]
pub struct Intent<const P: usize> {
    pub at: usize,
    pub paint: u64,
    pub painters: Planes<P>,
    /// Painted by two or more teams.
    clash: u64,
    pub erase: u64,
    pub destroy: u64,
    pub clear: u64,
}

impl<const P: usize> Intent<P> {
    /// Leaves each tile in the one mask that takes effect, if any does.
    #[inline]
    pub fn decide(&mut self, word: &Word<P>, capture: bool) {
        let open = (word.painted | word.floor) & !word.base;
        self.clear &= word.clearable;
        self.destroy &= open;
        self.paint &= open & !self.clash & !self.destroy;
        self.erase &= open & !self.destroy & !self.paint;
        if capture {
            let captured = word.enclosed & !(self.destroy | self.paint | self.erase);
            self.painters.copy(captured, &word.teams);
            self.paint |= captured;
        }
        self.erase &= word.painted;
    }

    /// The tiles that a decided intent changes.
    #[inline]
    pub fn tiles(&self) -> u64 {
        self.paint | self.erase | self.destroy | self.clear
    }
}

pub fn gather<const P: usize>(layout: &Layout, grid: &mut Grid<P>, edits: &[Edit], intents: &mut Vec<Intent<P>>) {
    for edit in edits {
        if let Op::Paint(team) = edit.op {
            let team = TeamBits::of(layout.position(team).unwrap_or(0));
            for_each_span(edit.rect, grid.stride, |span| {
                let word = &mut grid.words[span.at];
                let tiles = span.tiles & (word.floor | word.painted & !word.teams.matching(team));
                if tiles != 0 {
                    let intent = intent_for(word, span.at, intents);
                    intent.clash |= tiles & intent.paint & !intent.painters.matching(team);
                    intent.painters.set(tiles, team);
                    intent.paint |= tiles;
                }
            });
        } else {
            for_each_span(edit.rect, grid.stride, |span| {
                let intent = intent_for(&mut grid.words[span.at], span.at, intents);
                match edit.op {
                    Op::Destroy => intent.destroy |= span.tiles,
                    Op::Clear => intent.clear |= span.tiles,
                    Op::Erase | Op::Paint(_) => intent.erase |= span.tiles,
                }
            });
        }
    }
}

#[inline]
pub fn intent_for<'a, const P: usize>(
    word: &mut Word<P>,
    at: usize,
    intents: &'a mut Vec<Intent<P>>,
) -> &'a mut Intent<P> {
    if word.intent == 0 {
        intents.push(Intent { at, ..Intent::default() });
        word.intent = intents.len() as u32;
    }
    &mut intents[word.intent as usize - 1]
}
