//! Saving a territory, and checking what is loaded.

use serde::{Deserialize, Serialize};

use crate::{
    Base, Board, Cell, DeadlineRun, Enclosure, Engine, Error, MAX_TICK, Scoring, State, Team, Territory, Tick,
    board::check_team, layout::Layout, reference,
};

/// All of a territory's state but its tiles and their deadlines.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outline {
    /// The number of columns.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
    /// How long isolated paint lasts.
    pub grace_ticks: Tick,
    /// What surrounding floor does.
    pub enclosure: Enclosure,
    /// Which paint scores.
    pub scoring: Scoring,
    /// The bases that stand.
    pub bases: Vec<Base>,
    /// The teams that have none.
    pub baseless_teams: Vec<Team>,
    /// The last tick that ran.
    pub tick: Tick,
}

fn require(holds: bool, fault: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Saved(fault)) }
}

impl Territory {
    /// Continues from an outline, every tile and the deadlines in order, after checking that the rules could have
    /// led there. With [`Territory::outline`], it lets a caller keep the tiles in a form of its own.
    pub fn restore(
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

    /// What [`Territory::restore`] needs beside the tiles.
    pub fn outline(&self) -> Outline {
        let Layout { width, height, grace_ticks, enclosure, scoring, .. } = self.layout;
        let (bases, baseless_teams) = (self.layout.bases.clone(), self.layout.baseless_teams());
        Outline { width, height, grace_ticks, enclosure, scoring, bases, baseless_teams, tick: self.tick() }
    }
}
