//! Checks a tick's edits, and prices them before any of them runs.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    Base, Counts, Edit, Error, MAX_BASES, Op, Rect, Shape, Team,
    board::{area_limit, check_team},
    layout::Layout,
    ledger::Ledger,
};

/// What a row costs, in tiles, where the work is by the row.
const ROW: u64 = 64;
/// What finding one tile of a team costs, in tiles, at worst.
const FINDING: u64 = 16;

/// What the edits that have been gathered for one tick come to.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    cost: u64,
    /// For each team, its fills, and what laying its paint edits into the fence of one costs.
    fences: BTreeMap<Team, (u64, u64)>,
    base_edits: u64,
    fills: u64,
    /// What laying the added bases into the fence of one fill costs.
    base_words: u64,
    pub(crate) added: BTreeSet<(Team, Rect)>,
    /// Positions in the list of bases.
    pub(crate) removed: BTreeSet<usize>,
}

/// The board that edits are priced against, as the last tick left it.
#[derive(Clone, Copy)]
pub(crate) struct BoardNow<'a> {
    pub layout: &'a Layout,
    pub ledger: &'a Ledger,
}

/// The cost of reading every tile of a rectangle into words.
pub(crate) fn scan_cost(rect: Rect) -> u64 {
    u64::from((rect.x + rect.w).div_ceil(64) - rect.x / 64) * 64 * u64::from(rect.h)
}

/// The cost of finding a team's paint by the blocks that hold some.
pub(crate) fn search_cost(counts: Counts, tiles: usize) -> u64 {
    FINDING * u64::from(counts.connected + counts.isolated + counts.loose) + tiles as u64 / 16_384
}

impl Batch {
    /// In tiles. It is at most [`Territory::edit_area_limit`](crate::Territory::edit_area_limit).
    pub fn cost(&self) -> u64 {
        self.cost
    }

    /// This batch with more edits, if the territory's next tick would take them all.
    pub(crate) fn with(mut self, board: BoardNow, edits: &[Edit]) -> Result<Self, Error> {
        let at = |position| move |cause| Error::Edit { position, cause: Box::new(cause) };
        let limit = area_limit(board.ledger.cells.len());
        for (position, edit) in edits.iter().enumerate() {
            self.charge(board, edit).map_err(at(position))?;
            if self.cost > limit {
                return Err(if edits.iter().all(|edit| edit.plain().is_some()) {
                    Error::Area { limit }
                } else {
                    Error::Cost { limit }
                });
            }
        }
        // The edits are a set, so each is judged with all the bases that the others add and remove.
        for (position, edit) in edits.iter().enumerate() {
            self.check_team_and_place(board, edit).map_err(at(position))?;
        }
        if edits.iter().any(|edit| matches!(edit.op, Op::AddBase(_))) {
            let standing =
                self.kept(board).map(|base| (base.team, base.rect)).filter(|base| !self.added.contains(base));
            let areas = standing.chain(self.added.iter().copied()).map(|(_, rect)| rect.area());
            let (count, area) = areas.fold((0, 0), |(count, sum), area| (count + 1, sum + area));
            if count > MAX_BASES {
                return Err(Error::BaseCount);
            } else if area > limit {
                return Err(Error::Area { limit });
            }
        }
        Ok(self)
    }

    fn charge(&mut self, board: BoardNow, edit: &Edit) -> Result<(), Error> {
        let (width, height) = (board.layout.width, board.layout.height);
        let (rect, area) = match edit.shape {
            Shape::Rect(rect) => rect.check(width, height).map(|()| (rect, rect.area()))?,
            Shape::Board => (Rect::new(0, 0, width, height), board.ledger.cells.len() as u64),
            Shape::Stroke(_) if matches!(edit.op, Op::Fill(_) | Op::AddBase(_) | Op::RemoveBase(_)) => {
                return Err(Error::NeedsRect);
            }
            Shape::Stroke(stroke) => {
                stroke.check().map(|()| (stroke.bounds(width, height), stroke.area_at_most(width, height)))?
            }
        };
        let is_stroke = matches!(edit.shape, Shape::Stroke(_));
        let rows = if is_stroke || edit.player != 0 { ROW * u64::from(rect.h) } else { 0 };
        let (bases, words) = (board.layout.bases.len() as u64 + self.base_edits, area / 64 + u64::from(rect.h));
        self.cost += match edit.op {
            Op::Erase | Op::Destroy | Op::Clear | Op::Block => area + rows,
            Op::Paint(team) => {
                let fence = self.fences.entry(team).or_default();
                fence.1 += words;
                area + rows + fence.0 * words
            }
            Op::Fill(team) => {
                let fence = self.fences.entry(team).or_default();
                fence.0 += 1;
                self.fills += 1;
                scan_cost(rect) + fence.1 + self.base_words
            }
            Op::EraseTeam(_) if is_stroke => area + 2 * rows,
            Op::EraseTeam(team) => {
                scan_cost(rect).min(search_cost(board.ledger.counts(team), board.ledger.cells.len())) + 1
            }
            Op::AddBase(team) => {
                check_team(team)?;
                self.base_edits += 1;
                self.added.insert((team, rect));
                self.base_words += words;
                area + rows + bases + self.fills * words
            }
            Op::RemoveBase(team) => {
                self.base_edits += 1;
                let is_hit = |base: &Base| base.team == team && base.rect.overlap(rect).is_some();
                self.removed.extend((0..).zip(&board.layout.bases).filter(|(_, base)| is_hit(base)).map(|(at, _)| at));
                bases
            }
        };
        Ok(())
    }

    fn check_team_and_place(&self, board: BoardNow, edit: &Edit) -> Result<(), Error> {
        let Some(team) = edit.op.team() else { return Ok(()) };
        if edit.op == Op::AddBase(team) {
            let whole = Rect::new(0, 0, board.layout.width, board.layout.height);
            let rect = if let Shape::Rect(rect) = edit.shape { rect } else { whole };
            let bases = self.kept(board).map(|base| (base.team, base.rect)).chain(self.added.iter().copied());
            let mut overlaps =
                bases.filter(|base| base.0 != team).filter_map(|(other, at)| Some((other, at.overlap(rect)?)));
            return overlaps
                .next()
                .map_or(Ok(()), |(other, Rect { x, y, .. })| Err(Error::BasesOverlap { team, other, x, y }));
        }
        let gets_a_base =
            || self.added.range((team, Rect::new(0, 0, 0, 0))..).next().is_some_and(|base| base.0 == team);
        if board.layout.teams.binary_search(&team).is_ok() || gets_a_base() { Ok(()) } else { Err(Error::NoBase(team)) }
    }

    fn kept<'a>(&'a self, board: BoardNow<'a>) -> impl Iterator<Item = &'a Base> {
        let mut removed = self.removed.iter().copied().peekable();
        (0..).zip(&board.layout.bases).filter(move |(at, _)| removed.next_if_eq(at).is_none()).map(|(_, base)| base)
    }
}
