//! The engine whose cost follows what changed. Each step of a tick has a module; this one runs them in order.

mod bases;
mod connectivity;
mod enclosure;
mod flood;
mod grid;
mod intents;
mod pieces;
mod report;
mod timers;

use connectivity::Connectivity;
use enclosure::Regions;
use grid::{Grid, Span, TeamBits};
use intents::Intent;
use timers::Timers;

use crate::{
    Cell, DeadlineRun, Enclosure, Rect, Tick, edit::RectEdit, layout::Layout, ledger::Ledger, plan::Plan,
    stepper::Stepper,
};

/// `P` is the number of bits that it takes to tell the teams apart.
pub(crate) struct Incremental<const P: usize> {
    width: u32,
    grid: Grid<P>,
    intents: Vec<Intent<P>>,
    connectivity: Connectivity,
    timers: Timers,
    regions: Regions,
    /// The words with enclosed tiles, when the next tick is to capture them.
    to_capture: Vec<usize>,
    changed_words: Vec<usize>,
}

impl<const P: usize> Incremental<P> {
    pub fn new(layout: &Layout, cells: &[Cell], deadlines: &[DeadlineRun]) -> Self {
        let grid = Grid::new(layout, cells);
        let mut timers = Timers::new(grid.words.len(), cells.len());
        deadlines.iter().for_each(|run| timers.load(run.index, run.len, run.tick));
        let mut to_capture = Vec::new();
        for (at, word) in grid.words.iter().enumerate() {
            timers.find_earliest(at, word.origin, word.isolated);
            if layout.enclosure == Enclosure::Capture && word.enclosed != 0 {
                to_capture.push(at);
            }
        }
        Self {
            width: layout.width,
            connectivity: Connectivity::new(&grid),
            regions: Regions::new(&grid),
            grid,
            intents: Vec::new(),
            timers,
            to_capture,
            changed_words: Vec::new(),
        }
    }

    /// Steps 0 to 2. All losses come before any gain, so that no search passes through paint of unknown standing.
    fn edit(&mut self, layout: &Layout, edits: &[RectEdit], plan: &Plan) {
        let Self { grid, intents, connectivity, .. } = self;
        intents.clear();
        intents::gather(layout, grid, edits, plan, intents);
        for at in self.to_capture.drain(..) {
            intents::intent_for(&mut grid.words[at], at, intents);
        }
        connectivity.begin_tick(grid, intents.len());
        let (capture, moves_bases) = (layout.enclosure == Enclosure::Capture, plan.changes_bases());
        let mut stand_ins = Vec::new();
        if moves_bases {
            bases::unprotect(plan, grid, connectivity);
            intents.iter_mut().for_each(|intent| intent.decide(&grid.words[intent.at], capture));
            stand_ins = bases::mark_stand_ins(layout, plan, intents, grid, connectivity);
            let stride = grid.stride;
            let corner = |Rect { x, y, .. }| Span { at: grid::word_at(x, y, stride), tiles: 1 << (x % 64) };
            connectivity.settle_former_bases(grid, plan.removed.iter().map(|base| corner(base.rect)));
        }
        for intent in intents.iter_mut() {
            let word = &mut grid.words[intent.at];
            word.intent = 0;
            if !moves_bases {
                intent.decide(word, capture);
            }
            let lost = intent.tiles() & word.painted;
            if lost != 0 {
                connectivity.remove(grid, intent.at, lost);
            }
        }
        for intent in intents.iter() {
            let (word, tiles) = (&mut grid.words[intent.at], intent.tiles());
            word.teams.copy(intent.paint, &intent.painters);
            word.painted |= intent.paint;
            word.floor = word.floor & !tiles | intent.erase | intent.clear;
            word.clearable &= !tiles;
            if intent.destroy | intent.block != 0 {
                word.clearable |= intent.destroy | intent.block;
                word.teams.set(intent.destroy, TeamBits::of(0));
                word.teams.set(intent.block, TeamBits::of(1));
            }
            word.enclosed &= !tiles;
            word.changed |= tiles;
            grid.dirty.insert(intent.at);
            connectivity.join(grid, intent.at, intent.paint);
        }
        if moves_bases {
            bases::protect(plan, &stand_ins, grid, connectivity);
        }
        connectivity.finish(layout, grid);
    }

    /// Steps 3 and 4.
    fn run_timers(&mut self, layout: &Layout, tick: Tick, ledger: &mut Ledger) {
        for at in self.connectivity.cut_words.drain(..) {
            let word = &mut self.grid.words[at];
            let cut = std::mem::take(&mut word.cut);
            if cut != 0 {
                self.timers.start(at, word, cut, tick + layout.grace_ticks);
                word.isolated |= cut;
                word.changed |= cut;
                report::by_team(word, cut, ledger, |ledger, team, tiles| ledger.cut(team, word.origin, tiles));
            }
        }
        while let Some((at, due)) = self.timers.pop_due(&self.grid.words, tick) {
            let word = &mut self.grid.words[at];
            report::by_team(word, due, ledger, |ledger, team, tiles| {
                ledger.events(team).collapsed += tiles.count_ones()
            });
            word.painted &= !due;
            word.isolated &= !due;
            word.floor |= due;
            word.changed |= due;
            self.grid.dirty.insert(at);
            self.connectivity.pieces.invalidate(at);
        }
    }

    fn list_changed_words(&mut self) {
        self.changed_words.clear();
        self.grid.dirty.drain_into(&mut self.changed_words);
    }
}

impl<const P: usize> Stepper for Incremental<P> {
    fn step(&mut self, layout: &Layout, tick: Tick, edits: &[RectEdit], plan: &Plan, ledger: &mut Ledger) {
        if edits.is_empty()
            && plan.strips.is_empty()
            && !plan.changes_bases()
            && self.to_capture.is_empty()
            && !self.timers.any_due(tick)
        {
            return;
        }
        self.edit(layout, edits, plan);
        self.intents.iter().for_each(|intent| self.connectivity.pieces.invalidate(intent.at));
        self.run_timers(layout, tick, ledger);
        self.list_changed_words();
        if layout.enclosure != Enclosure::Off {
            self.regions.update(layout, &mut self.grid, &self.changed_words);
            self.changed_words.iter().for_each(|&at| self.grid.dirty.insert(at));
            self.list_changed_words();
        }
        for &at in &self.changed_words {
            let word = &mut self.grid.words[at];
            report::write(word, &layout.by_position, ledger);
            if layout.enclosure == Enclosure::Capture && word.enclosed != 0 {
                self.to_capture.push(at);
            }
        }
    }

    fn deadline(&self, index: u32) -> Tick {
        let (x, y) = (index % self.width, index / self.width);
        self.timers.deadline(self.grid.word_at(x, y), x % 64, index)
    }
}

/// The engines are held equal twice: here, where the thresholds are so small that every kind of search runs on small
/// boards, and as an integration test with the real ones.
#[cfg(test)]
#[path = "../../tests/engines.rs"]
mod tests;
