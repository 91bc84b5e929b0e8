//! A territory as format 1 held it: plain runs of tiles and of deadlines.

use paintwar_territory::{
    Base, Board, Cell, DeadlineRun, Enclosure, Engine, Outline, Rect, Run, Scoring, Territory, Tick,
};
use serde::Deserialize;

use crate::{Error, error::require_sound};

/// Among the bases, this rectangle marks a team that has none. With team 0, it marks [`Scoring::Painted`].
const NOWHERE: Rect = Rect::new(0, 0, 0, 0);

#[derive(Deserialize)]
pub struct PlainTerritory {
    width: u32,
    height: u32,
    grace_ticks: Tick,
    enclosure: Enclosure,
    bases: Vec<Base>,
    tick: Tick,
    tiles: Vec<(u32, u32, Cell)>,
    deadlines: Vec<(u32, u32, Tick)>,
}

impl PlainTerritory {
    pub fn convert(self, engine: Engine) -> Result<Territory, Error> {
        let Self { width, height, grace_ticks, enclosure, tick, .. } = self;
        let (mut cells, mut end) = (Board::new(width, height)?.cells().to_vec(), 0);
        for (index, len, cell) in self.tiles {
            let range = Run { index, len, cell }.range();
            require_sound(end <= range.start && range.end <= cells.len(), "tiles")?;
            end = range.end;
            cells[range].fill(cell);
        }
        let deadlines: Vec<_> =
            self.deadlines.iter().map(|&(index, len, tick)| DeadlineRun { index, len, tick }).collect();
        let (marks, bases): (Vec<Base>, _) = self.bases.iter().partition(|base| base.rect == NOWHERE);
        let scoring = if marks.iter().any(|mark| mark.team == 0) { Scoring::Painted } else { Scoring::Connected };
        let baseless_teams = marks.iter().map(|mark| mark.team).filter(|&team| team != 0).collect();
        let outline = Outline { width, height, grace_ticks, enclosure, scoring, bases, baseless_teams, tick };
        Ok(Territory::restore(&outline, cells, &deadlines, engine)?)
    }
}
