use serde::{Deserialize, Serialize};

use crate::{
    Base, Batch, Board, Cell, Changes, Counts, DeadlineRun, Edit, Enclosure, Error, MAX_TICK, Op, Run, Scoring, State,
    Team, Tick,
    batch::BoardNow,
    board::area_limit,
    credit::{Log, credit},
    edit::{RectEdit, Strip},
    incremental::Incremental,
    layout::Layout,
    ledger::Ledger,
    plan::Plan,
    reference::{self, Reference},
    runs,
    stepper::Stepper,
};

/// The teams that four bit planes name, which keep a word within two cache lines. Ten name them all.
const FEW_TEAMS: usize = 16;

/// How a tick is worked out. Both engines give identical results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Engine {
    /// Its cost follows what changed.
    #[default]
    Incremental,
    /// It searches the whole board on each tick with a change.
    Reference,
}

fn start(engine: Engine, layout: &Layout, cells: &[Cell], deadlines: &[DeadlineRun]) -> Box<dyn Stepper> {
    match engine {
        Engine::Reference => Box::new(Reference::new(layout, cells, deadlines)),
        Engine::Incremental if layout.teams.len() <= FEW_TEAMS => {
            Box::new(Incremental::<4>::new(layout, cells, deadlines))
        }
        Engine::Incremental => Box::new(Incremental::<10>::new(layout, cells, deadlines)),
    }
}

/// A board in play.
pub struct Territory {
    pub(crate) layout: Layout,
    tick: Tick,
    ledger: Ledger,
    kind: Engine,
    engine: Box<dyn Stepper>,
    /// Room for the usual tick, which needs no plan.
    plain: Vec<RectEdit>,
    /// What the next tick is to credit, beside what its own edits name.
    credited: Vec<Strip>,
}

impl Territory {
    /// Tick 0 of a board. It needs a team, and every team that has paint needs a base or to have been added.
    pub fn new(board: &Board, engine: Engine) -> Result<Self, Error> {
        let layout = Layout::of(board, &[])?;
        let mut cells = board.cells.clone();
        reference::settle(&layout, &mut cells);
        Ok(Self::assemble(layout, 0, cells, &[], engine))
    }

    pub(crate) fn assemble(
        layout: Layout,
        tick: Tick,
        cells: Vec<Cell>,
        deadlines: &[DeadlineRun],
        kind: Engine,
    ) -> Self {
        let engine = start(kind, &layout, &cells, deadlines);
        let ledger = Ledger::new(cells, layout.highest_team(), layout.scoring);
        Self { layout, tick, ledger, kind, engine, plain: Vec::new(), credited: Vec::new() }
    }

    /// A batch with more edits in it, if the next tick would take them all. They may cost eight boards in all, or
    /// 2²⁰ tiles if that is more.
    pub fn add_to_batch(&self, batch: Batch, edits: &[Edit]) -> Result<Batch, Error> {
        let batch = batch.with(BoardNow { layout: &self.layout, ledger: &self.ledger }, edits)?;
        if self.tick == MAX_TICK { Err(Error::OutOfTicks) } else { Ok(batch) }
    }

    fn check_plain(&self, edits: &[RectEdit]) -> Result<(), Error> {
        let mut area = 0;
        for (position, edit) in edits.iter().enumerate() {
            let at_fault = |cause| Error::Edit { position, cause: Box::new(cause) };
            edit.rect.check(self.layout.width, self.layout.height).map_err(at_fault)?;
            if let Op::Paint(team) = edit.op
                && self.layout.position(team).is_none()
            {
                return Err(at_fault(Error::NoBase(team)));
            }
            area += edit.rect.area();
        }
        if area > self.edit_area_limit() {
            return Err(Error::Area { limit: self.edit_area_limit() });
        }
        if self.tick == MAX_TICK { Err(Error::OutOfTicks) } else { Ok(()) }
    }

    /// The most that one tick's edits may [cost](Batch::cost). A plain edit costs the tiles of its rectangle.
    pub fn edit_area_limit(&self) -> u64 {
        area_limit(self.ledger.cells.len())
    }

    /// Runs one tick. One bad edit refuses them all, and no tick runs.
    pub fn step(&mut self, edits: &[Edit]) -> Result<&Changes, Error> {
        let mut plain = std::mem::take(&mut self.plain);
        plain.clear();
        plain.extend(edits.iter().map_while(Edit::plain));
        let is_plain = plain.len() == edits.len() && self.check_plain(&plain).is_ok();
        if is_plain {
            self.run(&plain, &Plan::default());
        }
        self.plain = plain;
        if is_plain {
            return Ok(&self.ledger.changes);
        }
        let batch = self.add_to_batch(Batch::default(), edits)?;
        let (rects, plan) = Plan::of(&self.layout, &mut self.ledger, edits, &batch);
        if plan.changes_bases() {
            self.move_bases(&plan);
        }
        self.credited.extend(&plan.credited);
        self.run(&rects, &plan);
        Ok(&self.ledger.changes)
    }

    /// Names the player who makes one of the next tick's plain edits, a tile's.
    pub fn credit_next(&mut self, player: u16, op: Op, (x, y): (u32, u32)) {
        if player != 0 && self.cell(x, y).is_some() {
            self.credited.push(Strip { player, op, y, x: x / 64 * 64, tiles: 1 << (x % 64) });
        }
    }

    fn move_bases(&mut self, plan: &Plan) {
        let had_few_teams = self.layout.teams.len() <= FEW_TEAMS;
        plan.added.iter().for_each(|base| self.layout.add_team(base.team));
        self.ledger.make_room(self.layout.highest_team());
        if self.kind == Engine::Incremental && had_few_teams && self.layout.teams.len() > FEW_TEAMS {
            let deadlines = self.all_deadlines();
            self.engine = start(self.kind, &self.layout, &self.ledger.cells, &deadlines);
        }
        let mut removed = plan.removed.iter().peekable();
        self.layout.bases.retain(|base| removed.next_if_eq(&base).is_none());
        self.layout.bases.extend(&plan.added);
    }

    fn run(&mut self, edits: &[RectEdit], plan: &Plan) {
        self.tick += 1;
        self.ledger.log = (!self.credited.is_empty()).then(Log::default);
        self.ledger.begin_tick();
        self.ledger.changes.bases_changed = plan.changes_bases();
        self.engine.step(&self.layout, self.tick, edits, plan, &mut self.ledger);
        self.ledger.end_tick();
        if let Some(log) = self.ledger.log.take() {
            self.ledger.changes.credits = credit(std::mem::take(&mut self.credited), log, self.layout.width);
        }
    }

    /// What the last tick changed. It is empty until a tick has run.
    pub fn changes(&self) -> &Changes {
        &self.ledger.changes
    }

    /// The last tick that ran.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// The number of columns.
    #[inline]
    pub fn width(&self) -> u32 {
        self.layout.width
    }

    /// The number of rows.
    #[inline]
    pub fn height(&self) -> u32 {
        self.layout.height
    }

    /// How long isolated paint lasts.
    pub fn grace_ticks(&self) -> Tick {
        self.layout.grace_ticks
    }

    /// What surrounding floor does.
    pub fn enclosure(&self) -> Enclosure {
        self.layout.enclosure
    }

    /// Which paint scores.
    pub fn scoring(&self) -> Scoring {
        self.layout.scoring
    }

    /// The bases that stand.
    pub fn bases(&self) -> &[Base] {
        &self.layout.bases
    }

    /// The teams that have ever had a base, in order of number.
    pub fn teams(&self) -> &[Team] {
        &self.layout.teams
    }

    /// Every tile, by index: `y * width + x`.
    #[inline]
    pub fn cells(&self) -> &[Cell] {
        &self.ledger.cells
    }

    /// One tile, or `None` off the board.
    #[inline]
    pub fn cell(&self, x: u32, y: u32) -> Option<Cell> {
        (x < self.width() && y < self.height()).then(|| self.cells()[(y * self.width() + x) as usize])
    }

    /// A team's tiles by state, in constant time.
    pub fn counts(&self, team: Team) -> Counts {
        self.ledger.counts(team)
    }

    /// A team's score, in constant time.
    pub fn score(&self, team: Team) -> u32 {
        self.ledger.score(team)
    }

    /// The [`checksum`](crate::checksum) of the whole board, in constant time.
    pub fn checksum(&self) -> u32 {
        self.ledger.checksum
    }

    /// The tick in which the tile at this index collapses, if it is isolated.
    pub fn deadline(&self, index: u32) -> Option<Tick> {
        (self.cells().get(index as usize)?.state() == State::Isolated).then(|| self.engine.deadline(index))
    }

    /// The deadlines of all the isolated tiles, in order of index.
    pub fn all_deadlines(&self) -> Vec<DeadlineRun> {
        runs(self.cells(), 0).flat_map(|run| self.deadlines(run)).collect()
    }

    /// The deadlines within one of the board's runs. There are none unless it is isolated.
    pub fn deadlines(&self, run: Run) -> impl Iterator<Item = DeadlineRun> {
        let mut index = run.index;
        let end = if run.cell.state() == State::Isolated { run.index.saturating_add(run.len) } else { index };
        std::iter::from_fn(move || {
            let tick = self.deadline(index).filter(|_| index < end)?;
            let len = (index..end).take_while(|&tile| self.deadline(tile) == Some(tick)).count() as u32;
            index += len;
            Some(DeadlineRun { index: index - len, len, tick })
        })
    }
}
