//! The overview: once a second, a coarse map for all who have asked, and for each team where its players and cuts are.

use std::{cmp::Reverse, collections::BTreeMap};

use paintwar_game::Game;
use paintwar_protocol::{Cut, Format, Marks, Mate, Overview, ServerMessage};
use paintwar_territory::{Run, State, Team, Territory, runs};

use crate::{ConnectionId, Delivery, Effect, Frames, Recipients, effect::Context};

/// The most squares along a side. Even a map in which every one differs from the last fits in one message.
const MAX_SQUARES: u32 = 40;
/// How many tiles are looked at along each side of a square.
const SAMPLES: u32 = 4;
const MAX_MATES: usize = 256;
const MAX_CUTS: usize = 32;

/// Who is sent one: by format and team, where a watcher's team is 0.
pub type Audience = BTreeMap<(Format, Team), Vec<ConnectionId>>;

fn square_side(territory: &Territory) -> u32 {
    territory.width().max(territory.height()).div_ceil(MAX_SQUARES)
}

/// Follows the cuts, so that finding them takes no scan of the board.
pub struct Cuts {
    /// By team and square: one of the tiles that were last cut off there, and how many were cut off in all.
    by_square: BTreeMap<(Team, u32, u32), (u32, u32)>,
}

impl Cuts {
    pub fn new(territory: &Territory) -> Self {
        let mut cuts = Self { by_square: BTreeMap::new() };
        cuts.note(territory, runs(territory.cells(), 0));
        cuts
    }

    pub fn note(&mut self, territory: &Territory, runs: impl Iterator<Item = Run>) {
        let (width, side) = (territory.width(), square_side(territory));
        for run in runs.filter(|run| run.cell.state() == State::Isolated) {
            let cut = self
                .by_square
                .entry((run.cell.team(), run.index / width / side, run.index % width / side))
                .or_default();
            *cut = (run.index, cut.1.saturating_add(run.len));
        }
    }

    fn of(&self, team: Team, territory: &Territory) -> Vec<Cut> {
        let own = self.by_square.range((team, 0, 0)..=(team, u32::MAX, u32::MAX));
        let cut = |(_, &(index, tiles))| {
            let (x, y) = (index % territory.width(), index / territory.width());
            Some(Cut { x, y, tiles, collapses_at: territory.deadline(index)? })
        };
        let mut cuts: Vec<Cut> = own.filter_map(cut).collect();
        cuts.sort_by_key(|cut| Reverse(cut.tiles));
        cuts.truncate(MAX_CUTS);
        cuts
    }

    pub fn send(&mut self, game: &Game, audience: Audience, context: &mut Context) {
        let cells = game.territory().cells();
        let is_still_cut =
            |team: Team, index: u32| cells[index as usize] == paintwar_territory::Cell::new(team, State::Isolated);
        self.by_square.retain(|&(team, ..), &mut (index, _)| is_still_cut(team, index));
        let (mut map, mut encoded) = (None, BTreeMap::new());
        for ((format, team), ids) in audience {
            let to = || Recipients::Group(ids.clone().into());
            let mut overview =
                || ServerMessage::Overview(map.get_or_insert_with(|| coarse_map(game.territory())).clone());
            let frames = encoded.entry(format).or_insert_with(|| Frames::of(format, overview()));
            context.push(Effect::Send(to(), frames.clone(), Delivery::Delta));
            let mates = game.avatars().iter().filter(|player| player.team == team).take(MAX_MATES);
            let mates: Vec<_> = mates.map(|player| Mate { id: player.id, x: player.x, y: player.y }).collect();
            let cuts = self.of(team, game.territory());
            if mates.len() > 1 || !cuts.is_empty() {
                let marks = ServerMessage::Marks(Marks { tick: game.tick(), mates, cuts });
                context.push(Effect::Send(to(), Frames::of(format, marks), Delivery::Delta));
            }
        }
    }
}

fn coarse_map(territory: &Territory) -> Overview {
    let square = square_side(territory);
    let (columns, rows) = (territory.width().div_ceil(square), territory.height().div_ceil(square));
    let (mut owners, mut found) = (Vec::<u16>::new(), Vec::new());
    for number in 0..columns * rows {
        let within = |n: u32| (2 * n + 1) * square / (2 * SAMPLES);
        let (left, top) = (number % columns * square, number / columns * square);
        let samples = (0..SAMPLES * SAMPLES)
            .filter_map(|n| territory.cell(left + within(n % SAMPLES), top + within(n / SAMPLES)));
        found.clear();
        found.extend(samples.map(|cell| cell.team()).filter(|&team| team > 0));
        found.sort_unstable();
        let team = found.chunk_by(PartialEq::eq).max_by_key(|same| same.len()).map_or(0, |same| same[0]);
        match owners.last_chunk_mut() {
            Some([length, last]) if *last == team => *length += 1,
            _ => owners.extend([1, team]),
        }
    }
    Overview { tick: territory.tick(), square, columns, owners }
}
