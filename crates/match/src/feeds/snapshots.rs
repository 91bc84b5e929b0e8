//! Snapshots, each made once for all who need it in the same tick.

use std::collections::BTreeMap;

use paintwar_game::{Game, PlayerId};
use paintwar_protocol::{CHUNK_SIDE, Format, Fragment, ServerMessage, Update};
use paintwar_territory::runs;

use super::{
    chunks::{self, Checksums, Fragments},
    scope::{Scope, View},
};
use crate::{Frames, wire};

#[derive(Default)]
pub struct Snapshots {
    pub checksums: Checksums,
    made: BTreeMap<(Format, Scope), Frames>,
    /// The scores and the roster, which every view has.
    commons: BTreeMap<Format, Fragment>,
    chunks: Fragments,
}

impl Snapshots {
    /// To be called whenever the game changes in a way that a snapshot shows.
    pub fn forget(&mut self) {
        if !self.made.is_empty() || !self.commons.is_empty() {
            (self.made, self.commons) = Default::default();
        }
        self.chunks = Fragments::default();
    }

    pub fn has(&self, format: Format, scope: Scope) -> bool {
        self.made.contains_key(&(format, scope))
    }

    /// `player` is the one whose snapshot it is, or 0.
    pub fn get(&mut self, game: &Game, format: Format, scope: Scope, player: PlayerId) -> Frames {
        let own = match scope {
            Scope::View(view) => chunks::avatar_out_of_view(game, player, view, format),
            Scope::Board | Scope::Scores { .. } => None,
        };
        if let Some(frames) = self.made.get(&(format, scope))
            && own.is_none()
        {
            return frames.clone();
        }
        let territory = game.territory();
        let (phase, phase_ends_at) = (Some(wire::phase(game.phase())), game.phase_ends_at());
        let (edit_seq, bases_changed) = (Some(game.edit_seq()).filter(|&seq| seq > 0), game.have_bases_changed());
        let head = Update { tick: game.tick(), phase, phase_ends_at, edit_seq, bases_changed, ..Update::default() };
        let with_roster = |mut update: Update| {
            update.scores = wire::scores(game);
            update.roster = game.players().iter().map(wire::roster_entry).collect();
            if bases_changed {
                update.add_bases(territory);
            }
            update
        };
        let with_lives = |update| Update { lives: wire::all_lives(game), ..with_roster(update) };
        let parts = match scope {
            Scope::Scores { .. } => ServerMessage::Snapshot(with_roster(head)).encode(format),
            Scope::Board => {
                let mut update = Checksums::add_for_board(with_lives(head), game);
                update.trails = runs(wire::trail_cells(game), 0).collect();
                wire::add_tiles(&mut update, game, runs(territory.cells(), 0));
                for player in game.avatars() {
                    wire::add_player(&mut update, game, player);
                }
                update.things = game.things().iter().map(|thing| wire::thing(game, thing)).collect();
                ServerMessage::Snapshot(update).encode(format)
            }
            Scope::View(view) => {
                let head = self.checksums.add(Update { view: Some(view.0.into()), ..head }, view, game);
                let common = self
                    .commons
                    .entry(format)
                    .or_insert_with(|| Fragment::take(format, &mut with_lives(Update::default())));
                let chunks = self.chunks.get(format, view.chunks(), |chunk| Some(chunks::state(game, chunk)));
                let fragments: Vec<_> = [&*common].into_iter().chain(chunks).chain(&own).collect();
                ServerMessage::Snapshot(head).encode_with(format, &fragments)
            }
        };
        let frames = Frames::new(parts);
        if own.is_none() {
            self.made.insert((format, scope), frames.clone());
        }
        frames
    }

    /// The `view` message that takes a client from one viewport to another, and how many tiles it has.
    pub fn pan(&mut self, game: &Game, format: Format, from: View, to: View) -> (Frames, u64) {
        let head =
            self.checksums.add(Update { tick: game.tick(), view: Some(to.0.into()), ..Update::default() }, to, game);
        let uncovered = to.chunks().filter(|&chunk| !from.holds(chunk));
        let fragments: Vec<_> = self.chunks.get(format, uncovered, |chunk| Some(chunks::state(game, chunk))).collect();
        let tiles = fragments.len() as u64 * u64::from(CHUNK_SIDE.pow(2));
        (Frames::new(ServerMessage::View(head).encode_with(format, &fragments)), tiles)
    }
}
