use serde::{Deserialize, Serialize};

use crate::{
    Base, Board, Cell, Changes, Counts, DeadlineRun, Edit, Enclosure, Error, MAX_TICK, Op, Run, State, Team, Tick,
    board::area_limit,
    incremental::Incremental,
    ledger::Ledger,
    reference::{self, Reference},
    runs,
};

/// How a tick is worked out. Both engines give identical results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Engine {
    /// Its cost follows what changed.
    #[default]
    Incremental,
    /// It searches the whole board on each tick with a change.
    Reference,
}

/// What never changes during a match.
pub(crate) struct Layout {
    pub width: u32,
    pub height: u32,
    pub grace_ticks: Tick,
    pub enclosure: Enclosure,
    pub bases: Vec<Base>,
    /// In order of number.
    pub teams: Vec<Team>,
    /// By team number, the position in `teams`.
    positions: Vec<Option<u16>>,
}

impl Layout {
    fn of(board: &Board) -> Result<Self, Error> {
        let mut teams: Vec<Team> = board.bases().iter().map(|base| base.team).collect();
        teams.sort_unstable();
        teams.dedup();
        let highest = *teams.last().ok_or(Error::BaseCount)?;
        if let Some(&team) = board.painters.iter().find(|team| teams.binary_search(team).is_err()) {
            return Err(Error::NoBase(team));
        }
        Ok(Self {
            width: board.width(),
            height: board.height(),
            grace_ticks: board.grace_ticks(),
            enclosure: board.enclosure(),
            bases: board.bases().to_vec(),
            positions: (0..=highest).map(|team| teams.binary_search(&team).ok().map(|at| at as u16)).collect(),
            teams,
        })
    }

    #[inline]
    pub fn position(&self, team: Team) -> Option<u16> {
        *self.positions.get(usize::from(team))?
    }
}

pub(crate) trait Stepper: Send + Sync {
    /// Runs one tick of edits that have been checked.
    fn step(&mut self, layout: &Layout, tick: Tick, edits: &[Edit], ledger: &mut Ledger);
    /// The deadline of a tile that is isolated.
    fn deadline(&self, index: u32) -> Tick;
}

/// A territory's logical state between two ticks. Either engine can continue from it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Saved {
    width: u32,
    height: u32,
    grace_ticks: Tick,
    enclosure: Enclosure,
    bases: Vec<Base>,
    tick: Tick,
    tiles: Vec<(u32, u32, Cell)>,
    deadlines: Vec<(u32, u32, Tick)>,
}

impl Saved {
    /// The board's width and height, for a caller that limits size before it restores.
    pub fn size(&self) -> (u32, u32) {
        (self.width, self.height)
    }
}

/// All of a territory's state but its tiles and their deadlines.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outline {
    width: u32,
    height: u32,
    grace_ticks: Tick,
    enclosure: Enclosure,
    bases: Vec<Base>,
    tick: Tick,
}

impl Outline {
    /// The board's width and height.
    pub fn size(&self) -> (u32, u32) {
        (self.width, self.height)
    }
}

fn require(holds: bool, fault: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Saved(fault)) }
}

/// A board in play.
pub struct Territory {
    layout: Layout,
    tick: Tick,
    ledger: Ledger,
    engine: Box<dyn Stepper>,
}

impl Territory {
    /// Tick 0 of a board. It needs a base, and one for every team that has paint.
    pub fn new(board: &Board, engine: Engine) -> Result<Self, Error> {
        let layout = Layout::of(board)?;
        let mut cells = board.cells.clone();
        reference::settle(&layout, &mut cells);
        Ok(Self::assemble(layout, 0, cells, &[], engine))
    }

    /// Continues from [`Territory::save`], after checking that the rules could have led there.
    pub fn restore(saved: &Saved, engine: Engine) -> Result<Self, Error> {
        let Saved { width, height, grace_ticks, enclosure, tick, .. } = *saved;
        let (mut cells, mut end) = (Board::new(width, height)?.cells, 0);
        for &(index, len, cell) in &saved.tiles {
            let range = Run { index, len, cell }.range();
            require(end <= range.start && range.end <= cells.len(), "its runs overlap or leave the board")?;
            end = range.end;
            cells[range].fill(cell);
        }
        let deadlines: Vec<_> =
            saved.deadlines.iter().map(|&(index, len, tick)| DeadlineRun { index, len, tick }).collect();
        let outline = Outline { width, height, grace_ticks, enclosure, bases: saved.bases.clone(), tick };
        Self::rebuild(&outline, cells, &deadlines, engine)
    }

    /// Continues from an outline, every tile and the deadlines in order, after checking that the rules could have
    /// led there. With [`Territory::outline`], it lets a caller keep the tiles in a form of its own.
    pub fn rebuild(
        outline: &Outline,
        cells: Vec<Cell>,
        deadlines: &[DeadlineRun],
        engine: Engine,
    ) -> Result<Self, Error> {
        let mut board = Board::new(outline.width, outline.height)?;
        board.set_grace_ticks(outline.grace_ticks)?;
        board.set_enclosure(outline.enclosure);
        outline.bases.iter().try_for_each(|base| board.add_base(base.team, base.rect))?;
        let layout = Layout::of(&board)?;
        require(outline.tick <= MAX_TICK, "its tick is past the last")?;
        require(cells.len() == board.cells.len(), "its tiles do not fill the board")?;
        require(
            cells.iter().all(|cell| cell.team() == 0 || layout.position(cell.team()).is_some()),
            "a team has no base",
        )?;
        let mut pairs = board.cells.iter().zip(&cells);
        require(pairs.all(|(base, cell)| *base == Cell::NEUTRAL || base == cell), "a base is covered")?;
        board.cells.copy_from_slice(&cells);
        reference::settle(&layout, &mut board.cells);
        require(board.cells == cells, "a tile's state does not follow from the paint")?;
        drop(board);

        let (mut end, latest) = (0, outline.tick + outline.grace_ticks);
        for run in deadlines {
            let start = run.index as usize;
            let tiles = cells.get(start..start + run.len as usize).filter(|_| end <= start).unwrap_or_default();
            let all_isolated = !tiles.is_empty() && tiles.iter().all(|cell| cell.state() == State::Isolated);
            require(all_isolated, "a deadline is on a tile that is not isolated")?;
            require(outline.tick < run.tick && run.tick <= latest, "a deadline is impossible")?;
            end = start + tiles.len();
        }
        let isolated = cells.iter().filter(|cell| cell.state() == State::Isolated).count() as u64;
        let timed: u64 = deadlines.iter().map(|run| u64::from(run.len)).sum();
        require(timed == isolated, "an isolated tile has no deadline")?;
        Ok(Self::assemble(layout, outline.tick, cells, deadlines, engine))
    }

    fn assemble(layout: Layout, tick: Tick, cells: Vec<Cell>, deadlines: &[DeadlineRun], engine: Engine) -> Self {
        // Four bit planes name 16 teams and keep a word within two cache lines; ten name them all.
        let engine: Box<dyn Stepper> = match engine {
            Engine::Reference => Box::new(Reference::new(&layout, &cells, deadlines)),
            Engine::Incremental if layout.teams.len() <= 16 => {
                Box::new(Incremental::<4>::new(&layout, &cells, deadlines))
            }
            Engine::Incremental => Box::new(Incremental::<10>::new(&layout, &cells, deadlines)),
        };
        let ledger = Ledger::new(cells, layout.teams[layout.teams.len() - 1]);
        Self { layout, tick, ledger, engine }
    }

    /// What [`Territory::rebuild`] needs beside the tiles.
    pub fn outline(&self) -> Outline {
        let Layout { width, height, grace_ticks, enclosure, .. } = self.layout;
        Outline { width, height, grace_ticks, enclosure, bases: self.layout.bases.clone(), tick: self.tick }
    }

    /// The state to continue from.
    pub fn save(&self) -> Saved {
        Saved {
            width: self.layout.width,
            height: self.layout.height,
            grace_ticks: self.layout.grace_ticks,
            enclosure: self.layout.enclosure,
            bases: self.layout.bases.clone(),
            tick: self.tick,
            tiles: runs(self.cells(), 0).map(|run| (run.index, run.len, run.cell)).collect(),
            deadlines: runs(self.cells(), 0)
                .flat_map(|run| self.deadlines(run))
                .map(|run| (run.index, run.len, run.tick))
                .collect(),
        }
    }

    /// Whether [`Territory::step`] would take these edits. They may cover eight boards in all, or 2²⁰ tiles if that
    /// is more.
    pub fn check<'a>(&self, edits: impl IntoIterator<Item = &'a Edit>) -> Result<(), Error> {
        let mut area = 0;
        for (position, edit) in edits.into_iter().enumerate() {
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

    /// The most tiles that one tick's edits may cover, counting each edit's rectangle in full.
    pub fn edit_area_limit(&self) -> u64 {
        area_limit(self.ledger.cells.len())
    }

    /// Runs one tick. One bad edit refuses them all, and no tick runs.
    pub fn step(&mut self, edits: &[Edit]) -> Result<&Changes, Error> {
        self.check(edits)?;
        self.tick += 1;
        self.ledger.begin_tick();
        self.engine.step(&self.layout, self.tick, edits, &mut self.ledger);
        self.ledger.end_tick();
        Ok(&self.ledger.changes)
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

    /// The bases.
    pub fn bases(&self) -> &[Base] {
        &self.layout.bases
    }

    /// The teams that have a base, in order of number.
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

    /// A team's connected and enclosed tiles, in constant time.
    pub fn score(&self, team: Team) -> u32 {
        let counts = self.counts(team);
        counts.connected + counts.enclosed
    }

    /// The [`checksum`](crate::checksum) of the whole board, in constant time.
    pub fn checksum(&self) -> u32 {
        self.ledger.checksum
    }

    /// The tick in which the tile at this index collapses, if it is isolated.
    pub fn deadline(&self, index: u32) -> Option<Tick> {
        (self.cells().get(index as usize)?.state() == State::Isolated).then(|| self.engine.deadline(index))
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
