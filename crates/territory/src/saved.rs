//! Saving a territory, and checking what is loaded.

use serde::{Deserialize, Serialize};

use crate::{
    Base, Board, Cell, DeadlineRun, Enclosure, Engine, Error, MAX_TICK, Rect, Run, Scoring, State, Team, Territory,
    Tick, board::check_team, layout::Layout, reference, runs,
};

/// [`Saved`] can gain no field. So among its bases, this rectangle marks a team that has none, and with team 0 it
/// marks [`Scoring::Painted`].
const NOWHERE: Rect = Rect::new(0, 0, 0, 0);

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
    scoring: Scoring,
    bases: Vec<Base>,
    baseless_teams: Vec<Team>,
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

impl Territory {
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
        let (marks, bases): (Vec<Base>, _) = saved.bases.iter().partition(|base| base.rect == NOWHERE);
        let scoring = if marks.iter().any(|mark| mark.team == 0) { Scoring::Painted } else { Scoring::Connected };
        let baseless_teams = marks.iter().map(|mark| mark.team).filter(|&team| team != 0).collect();
        let outline = Outline { width, height, grace_ticks, enclosure, scoring, bases, baseless_teams, tick };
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
        board.set_scoring(outline.scoring);
        outline.baseless_teams.iter().copied().try_for_each(check_team)?;
        outline.bases.iter().try_for_each(|base| board.add_base(base.team, base.rect))?;
        let layout = Layout::of(&board, &outline.baseless_teams)?;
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

    /// What [`Territory::rebuild`] needs beside the tiles.
    pub fn outline(&self) -> Outline {
        let Layout { width, height, grace_ticks, enclosure, scoring, .. } = self.layout;
        let (bases, baseless_teams) = (self.layout.bases.clone(), self.layout.baseless_teams());
        Outline { width, height, grace_ticks, enclosure, scoring, bases, baseless_teams, tick: self.tick() }
    }

    /// The state to continue from.
    pub fn save(&self) -> Saved {
        let marked = self.layout.baseless_teams().into_iter().chain((self.scoring() == Scoring::Painted).then_some(0));
        Saved {
            width: self.layout.width,
            height: self.layout.height,
            grace_ticks: self.layout.grace_ticks,
            enclosure: self.layout.enclosure,
            bases: self.bases().iter().copied().chain(marked.map(|team| Base { team, rect: NOWHERE })).collect(),
            tick: self.tick(),
            tiles: runs(self.cells(), 0).map(|run| (run.index, run.len, run.cell)).collect(),
            deadlines: runs(self.cells(), 0)
                .flat_map(|run| self.deadlines(run))
                .map(|run| (run.index, run.len, run.tick))
                .collect(),
        }
    }
}
