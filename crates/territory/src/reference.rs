//! The classic method: on each tick with a change, search the whole board again and compare with the last tick.

use crate::{
    Cell, DeadlineRun, Enclosure, Op, State, Team, Tick,
    bits::ones,
    edit::RectEdit,
    layout::Layout,
    ledger::Ledger,
    plan::Plan,
    regions::{enclose, for_each_neighbour},
    stepper::Stepper,
};

const BASE: u8 = 1;
const EDITED: u8 = 2;
const ERASE: u8 = 4;
const DESTROY: u8 = 8;
const CLEAR: u8 = 16;
const BLOCK: u8 = 32;
/// In `painter`: two or more teams painted the tile.
const CLASH: Team = Team::MAX;
/// Tiles are compared this many at a time, so that the compiler can pass over quiet stretches with vector code.
const STRETCH: usize = 32;

pub(crate) struct Reference {
    /// The board that the tick is working on. Between ticks it equals the ledger's.
    next: Vec<Cell>,
    flags: Vec<u8>,
    painter: Vec<Team>,
    deadlines: Vec<Tick>,
    earliest_deadline: Tick,
    queue: Vec<u32>,
}

impl Reference {
    pub fn new(layout: &Layout, cells: &[Cell], deadline_runs: &[DeadlineRun]) -> Self {
        let (mut flags, mut deadlines) = (vec![0; cells.len()], vec![0; cells.len()]);
        for row in layout.bases.iter().flat_map(|base| base.rect.rows(layout.width)) {
            flags[row].fill(BASE);
        }
        for run in deadline_runs {
            deadlines[run.index as usize..][..run.len as usize].fill(run.tick);
        }
        let (painter, queue) = (vec![0; cells.len()], vec![0; cells.len()]);
        Self { next: cells.to_vec(), flags, painter, deadlines, earliest_deadline: 0, queue }
    }

    /// Step 0.
    fn move_bases(&mut self, layout: &Layout, plan: &Plan) {
        for row in plan.removed.iter().flat_map(|base| base.rect.rows(layout.width)) {
            self.flags[row].fill(0);
        }
        for base in &layout.bases {
            for tile in base.rect.rows(layout.width).flatten() {
                self.flags[tile] = BASE;
                if self.next[tile].owner() != Some(base.team) {
                    self.next[tile] = Cell::new(base.team, State::Loose);
                }
            }
        }
    }

    /// Step 1. Returns whether any tile changed.
    fn edit(&mut self, layout: &Layout, edits: &[RectEdit], plan: &Plan, cells: &[Cell]) -> bool {
        let mut changed = false;
        if layout.enclosure == Enclosure::Capture {
            for cell in self.next.iter_mut().filter(|cell| cell.state() == State::Enclosed) {
                *cell = Cell::new(cell.team(), State::Loose);
                changed = true;
            }
        }
        let mut edited = 0;
        let mut mark = |tile: usize, op: Op| {
            if self.flags[tile] & EDITED == 0 {
                self.flags[tile] |= EDITED;
                self.queue[edited] = tile as u32;
                edited += 1;
            }
            match op {
                Op::Paint(team) if cells[tile].owner() == Some(team) => {}
                Op::Paint(team) if self.painter[tile] == 0 || self.painter[tile] == team => self.painter[tile] = team,
                Op::Paint(_) => self.painter[tile] = CLASH,
                Op::Erase => self.flags[tile] |= ERASE,
                Op::Destroy => self.flags[tile] |= DESTROY,
                Op::Block => self.flags[tile] |= BLOCK,
                Op::Clear => self.flags[tile] |= CLEAR,
                Op::Fill(_) | Op::EraseTeam(_) | Op::AddBase(_) | Op::RemoveBase(_) => {
                    unreachable!("a plan leaves only operations on single tiles")
                }
            }
        };
        for edit in edits {
            edit.rect.rows(layout.width).flatten().for_each(|tile| mark(tile, edit.op));
        }
        for strip in &plan.strips {
            ones(strip.tiles).for_each(|bit| mark((strip.y * layout.width + strip.x) as usize + bit, strip.op));
        }
        for tile in self.queue[..edited].iter().map(|&tile| tile as usize) {
            let (flags, painter) = (self.flags[tile], std::mem::take(&mut self.painter[tile]));
            self.flags[tile] &= BASE;
            self.next[tile] = match cells[tile] {
                cell if flags & BASE != 0 || cell == Cell::WALL => continue,
                cell if cell.is_blocked() && flags & CLEAR == 0 => continue,
                cell if cell.is_blocked() => Cell::NEUTRAL,
                _ if flags & DESTROY != 0 => Cell::DESTROYED,
                _ if flags & BLOCK != 0 => Cell::OBSTACLE,
                _ if painter != 0 && painter != CLASH => Cell::new(painter, State::Loose),
                _ if flags & ERASE != 0 => Cell::NEUTRAL,
                _ => continue,
            };
            changed |= self.next[tile] != cells[tile];
        }
        changed
    }

    /// Steps 3 and 4, after `connect` has left every cut-off tile isolated.
    fn run_timers(&mut self, grace_ticks: Tick, tick: Tick, ledger: &mut Ledger) {
        self.earliest_deadline = Tick::MAX;
        for (stretch, cells) in self.next.chunks_mut(STRETCH).enumerate() {
            if !cells.iter().fold(false, |any, cell| any | (cell.state() == State::Isolated)) {
                continue;
            }
            for (tile, cell) in (stretch * STRETCH..).zip(cells).filter(|(_, cell)| cell.state() == State::Isolated) {
                if ledger.cells[tile].state() == State::Connected {
                    self.deadlines[tile] = tick + grace_ticks;
                    ledger.cut(cell.team(), tile as u32, 1);
                }
                if self.deadlines[tile] <= tick {
                    ledger.events(cell.team()).collapsed += 1;
                    *cell = Cell::NEUTRAL;
                } else {
                    self.earliest_deadline = self.earliest_deadline.min(self.deadlines[tile]);
                }
            }
        }
    }

    fn compare(&self, ledger: &mut Ledger) {
        for (stretch, cells) in self.next.chunks(STRETCH).enumerate() {
            let (mut tile, end) = (stretch * STRETCH, stretch * STRETCH + cells.len());
            if !cells.iter().zip(&ledger.cells[tile..end]).fold(false, |any, (new, old)| any | (new != old)) {
                continue;
            }
            while tile < end {
                let (old, new) = (ledger.cells[tile], self.next[tile]);
                let len = (tile..end).take_while(|&i| ledger.cells[i] == old && self.next[i] == new).count();
                if old != new {
                    ledger.write(tile as u32, len as u32, new);
                }
                tile += len;
            }
        }
    }
}

impl Stepper for Reference {
    fn step(&mut self, layout: &Layout, tick: Tick, edits: &[RectEdit], plan: &Plan, ledger: &mut Ledger) {
        if plan.changes_bases() {
            self.move_bases(layout, plan);
        }
        if !self.edit(layout, edits, plan, &ledger.cells) && !plan.changes_bases() && tick < self.earliest_deadline {
            return;
        }
        connect(layout, &mut self.next, &mut self.queue);
        self.run_timers(layout.grace_ticks, tick, ledger);
        if layout.enclosure != Enclosure::Off {
            enclose(&mut self.next, layout.width as usize, &mut self.queue);
        }
        self.compare(ledger);
    }

    fn deadline(&self, index: u32) -> Tick {
        self.deadlines[index as usize]
    }
}

/// Steps 2 and 5 on a board that has just been laid or loaded.
pub(crate) fn settle(layout: &Layout, cells: &mut [Cell]) {
    let mut queue = vec![0; cells.len()];
    connect(layout, cells, &mut queue);
    if layout.enclosure != Enclosure::Off {
        enclose(cells, layout.width as usize, &mut queue);
    }
}

/// Step 2. Connected paint that is not reached again is left isolated, and enclosed floor is left neutral.
fn connect(layout: &Layout, cells: &mut [Cell], queue: &mut [u32]) {
    for cell in cells.iter_mut() {
        let unproven = if cell.state() == State::Connected { Cell::new(cell.team(), State::Isolated) } else { *cell };
        *cell = if cell.is_bare_floor() { Cell::NEUTRAL } else { unproven };
    }
    for base in &layout.bases {
        let [connected, isolated, loose] =
            [State::Connected, State::Isolated, State::Loose].map(|state| Cell::new(base.team, state));
        let (tiles, mut head, mut tail) = (cells.len(), 0, 0);
        let mut reach = |tile: usize, queue: &mut [u32], tail: &mut usize| {
            if cells[tile] == isolated || cells[tile] == loose {
                (queue[*tail], cells[tile]) = (tile as u32, connected);
                *tail += 1;
            }
        };
        base.rect.rows(layout.width).flatten().for_each(|tile| reach(tile, queue, &mut tail));
        while head < tail {
            for_each_neighbour(queue[head] as usize, layout.width as usize, tiles, |next| {
                reach(next, queue, &mut tail)
            });
            head += 1;
        }
    }
}
