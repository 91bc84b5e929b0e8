//! Step 0: bases that come and go.

use super::{
    connectivity::Connectivity,
    grid::{Grid, Span, TeamBits, for_each_span},
    intents::Intent,
};
use crate::{Base, layout::Layout, plan::Plan};

fn team_of<const P: usize>(layout: &Layout, base: &Base) -> TeamBits<P> {
    TeamBits::of(layout.position(base.team).unwrap_or(0))
}

/// Takes the protection off the tiles of removed bases, except where a base that stays covers them too.
pub fn unprotect<const P: usize>(plan: &Plan, grid: &mut Grid<P>, connectivity: &mut Connectivity) {
    for base in &plan.removed {
        for_each_span(base.rect, grid.stride, |span| {
            grid.words[span.at].base &= !span.tiles;
            connectivity.pieces.invalidate(span.at);
        });
    }
    for base in &plan.overlapping {
        for_each_span(base.rect, grid.stride, |span| grid.words[span.at].base |= span.tiles);
    }
}

/// Lets connected paint that is in or beside a new base of its team, and outlasts the tick, stand in for that base
/// while losses are settled. So a base that moves within its team's paint does not cut it all off and join it again.
pub fn mark_stand_ins<const P: usize>(
    layout: &Layout,
    plan: &Plan,
    intents: &[Intent<P>],
    grid: &mut Grid<P>,
    connectivity: &mut Connectivity,
) -> Vec<Span> {
    let (mut marked, stride) = (Vec::new(), grid.stride);
    for base in &plan.added {
        let team = team_of(layout, base);
        let mut mark = |span: Span| {
            let word = &mut grid.words[span.at];
            let lost = word.intent.checked_sub(1).map_or(0, |position| intents[position as usize].tiles());
            let tiles = span.tiles & word.connected_of(team) & !word.base & !lost;
            if tiles != 0 {
                word.base |= tiles;
                connectivity.pieces.invalidate(span.at);
                marked.push(Span { at: span.at, tiles });
            }
        };
        for_each_span(base.rect, stride, |span| {
            mark(span);
            span.for_each_adjacent(stride, &mut mark);
        });
    }
    marked
}

/// Protects the new bases, whose tiles have been painted, and connects what they join.
pub fn protect<const P: usize>(plan: &Plan, stand_ins: &[Span], grid: &mut Grid<P>, connectivity: &mut Connectivity) {
    for span in stand_ins {
        grid.words[span.at].base &= !span.tiles;
        connectivity.pieces.invalidate(span.at);
    }
    for base in &plan.added {
        for_each_span(base.rect, grid.stride, |span| {
            grid.words[span.at].base |= span.tiles;
            connectivity.connect(grid, span);
        });
    }
}
