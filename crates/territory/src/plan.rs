//! Turns a tick's checked edits into what both engines take: rectangles, strips of tiles, and bases that come and go.

use crate::{
    Base, Batch, Cell, Edit, Op, Rect, Shape, Team,
    batch::{scan_cost, search_cost},
    bits::{fill, words_of},
    edit::RectEdit,
    edit::Strip,
    layout::Layout,
    ledger::Ledger,
};

/// What a tick does besides its edits of rectangles.
#[derive(Default)]
pub(crate) struct Plan {
    pub strips: Vec<Strip>,
    pub added: Vec<Base>,
    pub removed: Vec<Base>,
    /// The bases that stay, and may share a tile with one that is removed.
    pub overlapping: Vec<Base>,
    /// What the edits that name a player cover.
    pub credited: Vec<Strip>,
}

impl Plan {
    /// Reads the board as the last tick left it. Returns the edits of rectangles too.
    pub fn of(layout: &Layout, ledger: &mut Ledger, edits: &[Edit], batch: &Batch) -> (Vec<RectEdit>, Self) {
        let (mut rects, mut fills, mut plan) = (Vec::new(), Vec::new(), Self::for_bases(layout, batch));
        for &Edit { op, shape, player } in edits {
            let mut take = |rect: Rect| match op {
                Op::Paint(_) | Op::Erase | Op::Destroy | Op::Clear | Op::Block => {
                    rects.push(RectEdit { op, rect });
                    plan.credit(player, op, rect);
                }
                Op::AddBase(team) => plan.credit(player, Op::Paint(team), rect),
                Op::RemoveBase(_) => {}
                Op::Fill(team) => fills.push((team, rect, player)),
                Op::EraseTeam(team) => {
                    let is_stroke = matches!(shape, Shape::Stroke(_));
                    if is_stroke || scan_cost(rect) <= search_cost(ledger.counts(team), ledger.cells.len()) {
                        plan.erase(layout, ledger, team, rect, player);
                    } else {
                        let parts = ledger.holdings.rows(team, &ledger.cells, layout.width);
                        for part in parts.into_iter().filter_map(|row| row.overlap(rect)) {
                            plan.erase(layout, ledger, team, part, player);
                        }
                    }
                }
            };
            match shape {
                Shape::Rect(rect) => take(rect),
                Shape::Board => take(layout.whole()),
                Shape::Stroke(stroke) => stroke.rows(layout.width, layout.height).for_each(take),
            }
        }
        if !fills.is_empty() {
            rects.sort_unstable_by_key(|edit| edit.op);
        }
        for (team, rect, player) in fills {
            let own = &rects[rects.partition_point(|edit| edit.op < Op::Paint(team))..];
            let own = &own[..own.partition_point(|edit| edit.op == Op::Paint(team))];
            plan.fill(layout, ledger, team, rect, own, player);
        }
        plan.credited.extend(plan.strips.iter().filter(|strip| strip.player != 0));
        (rects, plan)
    }

    fn for_bases(layout: &Layout, batch: &Batch) -> Self {
        let mut plan = Self::default();
        if batch.added.is_empty() && batch.removed.is_empty() {
            return plan;
        }
        let (mut added, mut lost_a_base) = (batch.added.clone(), vec![false; usize::from(layout.highest_team()) + 1]);
        batch.removed.iter().for_each(|&at| lost_a_base[usize::from(layout.bases[at].team)] = true);
        for (at, &base) in layout.bases.iter().enumerate() {
            // A base that is added where it stands just stays.
            let is_added_again = batch.added.contains(&(base.team, base.rect));
            added.remove(&(base.team, base.rect));
            if batch.removed.contains(&at) && !is_added_again {
                plan.removed.push(base);
            } else if lost_a_base[usize::from(base.team)] {
                plan.overlapping.push(base);
            }
        }
        plan.added.extend(added.into_iter().map(|(team, rect)| Base { team, rect }));
        plan
    }

    pub fn changes_bases(&self) -> bool {
        !self.added.is_empty() || !self.removed.is_empty()
    }

    fn credit(&mut self, player: u16, op: Op, rect: Rect) {
        if player != 0 {
            for y in rect.y..rect.y + rect.h {
                self.credited.extend(words_of(rect).map(|(x, tiles)| Strip { player, op, y, x, tiles }));
            }
        }
    }

    fn erase(&mut self, layout: &Layout, ledger: &Ledger, team: Team, rect: Rect, player: u16) {
        for y in rect.y..rect.y + rect.h {
            for (x, tiles) in words_of(rect) {
                let tiles = tiles & owned(layout, &ledger.cells, team, x, y);
                self.strips.extend((tiles != 0).then_some(Strip { player, op: Op::Erase, y, x, tiles }));
            }
        }
    }

    /// Floods in from the rectangle's rim, and paints what neither that nor the fence reaches.
    fn fill(&mut self, layout: &Layout, ledger: &Ledger, team: Team, rect: Rect, paint: &[RectEdit], player: u16) {
        let columns: Vec<(u32, u64)> = words_of(rect).collect();
        let place = |x: u32, y: u32| (y - rect.y) as usize * columns.len() + (x / 64 - rect.x / 64) as usize;
        let words = (rect.y..rect.y + rect.h).flat_map(|y| columns.iter().map(move |&(x, tiles)| (x, y, tiles)));
        let mut open: Vec<u64> =
            words.clone().map(|(x, y, tiles)| tiles & !owned(layout, &ledger.cells, team, x, y)).collect();
        let bases = self.added.iter().map(|base| (base.rect, base.team == team));
        for (part, is_fence) in bases.chain(paint.iter().map(|edit| (edit.rect, true))) {
            let Some(part) = part.overlap(rect) else { continue };
            for (x, tiles) in words_of(part) {
                for y in part.y..part.y + part.h {
                    let word = &mut open[place(x, y)];
                    *word = if is_fence { *word & !tiles } else { *word | tiles };
                }
            }
        }
        let (right, bottom) = (rect.x + rect.w - 1, rect.y + rect.h - 1);
        let mut reached: Vec<(usize, u64)> = Vec::new();
        for &(x, tiles) in &columns {
            reached.extend([(place(x, rect.y), tiles), (place(x, bottom), tiles)]);
        }
        for y in rect.y..=bottom {
            reached.extend([rect.x, right].map(|x| (place(x, y), 1 << (x % 64))));
        }
        while let Some((at, seeds)) = reached.pop() {
            let tiles = fill(seeds, open[at]);
            open[at] &= !tiles;
            // A step past the end of a row lands on the rim, which is reached anyway.
            let beside = [
                (at.wrapping_sub(columns.len()), tiles),
                (at + columns.len(), tiles),
                (at.wrapping_sub(1), tiles << 63),
                (at + 1, tiles >> 63),
            ];
            reached
                .extend(beside.into_iter().filter(|&(at, tiles)| open.get(at).is_some_and(|open| open & tiles != 0)));
        }
        let inside = words.zip(open).filter(|&(_, tiles)| tiles != 0);
        self.strips.extend(inside.map(|((x, y, _), tiles)| Strip { player, op: Op::Paint(team), y, x, tiles }));
    }
}

/// A team's paint among the 64 tiles from a place on.
fn owned(layout: &Layout, cells: &[Cell], team: Team, x: u32, y: u32) -> u64 {
    let row = &cells[(y * layout.width + x) as usize..][..(layout.width - x).min(64) as usize];
    row.iter().rev().fold(0, |tiles, cell| tiles << 1 | u64::from(cell.owner() == Some(team)))
}
