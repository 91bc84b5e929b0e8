//! Step 1: gathers a tick's edits by word, so that their order cannot matter, and decides each tile.

use super::grid::{Grid, Planes, Span, TeamBits, Word, for_each_span};
use crate::{Op, edit::RectEdit, layout::Layout, plan::Plan};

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
    pub block: u64,
    /// In a new base, of the team in `painters`.
    base: u64,
}

impl<const P: usize> Intent<P> {
    /// Leaves each tile in the one mask that takes effect, if any does.
    #[inline]
    pub fn decide(&mut self, word: &Word<P>, capture: bool) {
        let mut open = (word.painted | word.floor) & !word.base & !self.base;
        self.clear &= word.clearable & !self.base;
        self.destroy &= open;
        self.block &= open & !self.destroy;
        open &= !(self.destroy | self.block);
        self.paint &= open & !self.clash;
        self.erase &= open & !self.paint;
        if capture {
            let captured = word.enclosed & open & !(self.paint | self.erase);
            self.painters.copy(captured, &word.teams);
            self.paint |= captured;
        }
        self.erase &= word.painted;
        if self.base != 0 {
            self.paint |= self.base & !(word.painted & word.teams.agreeing(&self.painters));
        }
    }

    /// The tiles that a decided intent changes.
    #[inline]
    pub fn tiles(&self) -> u64 {
        self.paint | self.erase | self.destroy | self.clear | self.block
    }
}

pub fn gather<const P: usize>(
    layout: &Layout,
    grid: &mut Grid<P>,
    edits: &[RectEdit],
    plan: &Plan,
    intents: &mut Vec<Intent<P>>,
) {
    let team_bits = |team| TeamBits::of(layout.position(team).unwrap_or(0));
    for edit in edits {
        if let Op::Paint(team) = edit.op {
            let team = team_bits(team);
            for_each_span(edit.rect, grid.stride, |span| paint(&mut grid.words[span.at], span, team, intents));
        } else {
            for_each_span(edit.rect, grid.stride, |span| alter(&mut grid.words[span.at], span, edit.op, intents));
        }
    }
    for strip in &plan.strips {
        let span = Span { at: grid.word_at(strip.x, strip.y), tiles: strip.tiles };
        if let Op::Paint(team) = strip.op {
            paint(&mut grid.words[span.at], span, team_bits(team), intents);
        } else {
            alter(&mut grid.words[span.at], span, strip.op, intents);
        }
    }
    for base in &plan.added {
        for_each_span(base.rect, grid.stride, |span| {
            let intent = intent_for(&mut grid.words[span.at], span.at, intents);
            intent.base |= span.tiles;
            intent.painters.set(span.tiles, team_bits(base.team));
        });
    }
}

#[inline(always)]
fn paint<const P: usize>(word: &mut Word<P>, span: Span, team: TeamBits<P>, intents: &mut Vec<Intent<P>>) {
    // With many planes, a comparison costs more than a branch around it.
    let own = if P > 4 && span.tiles & word.painted == 0 { 0 } else { word.paint_of(team) };
    let tiles = span.tiles & (word.floor | word.painted) & !own;
    if tiles != 0 {
        let intent = intent_for(word, span.at, intents);
        if tiles & intent.paint != 0 {
            intent.clash |= tiles & intent.paint & !intent.painters.matching(team);
        }
        intent.painters.add(tiles, team);
        intent.paint |= tiles;
    }
}

#[inline(always)]
fn alter<const P: usize>(word: &mut Word<P>, span: Span, op: Op, intents: &mut Vec<Intent<P>>) {
    let intent = intent_for(word, span.at, intents);
    match op {
        Op::Destroy => intent.destroy |= span.tiles,
        Op::Block => intent.block |= span.tiles,
        Op::Clear => intent.clear |= span.tiles,
        Op::Erase => intent.erase |= span.tiles,
        Op::Paint(_) | Op::Fill(_) | Op::EraseTeam(_) | Op::AddBase(_) | Op::RemoveBase(_) => {
            unreachable!("a plan leaves only operations on single tiles")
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
