//! Snapshots, each made once for all who need it in the same tick.

use std::collections::BTreeMap;

use paintwar_game::Game;
use paintwar_protocol::{CHUNK_SIDE, Format, Fragment, ServerMessage, Update};
use paintwar_territory::runs;

use super::{
    chunks::{self, Checksums, Fragments},
    scope::{Scope, View},
};
use crate::{
    Frames,
    wire::{self, Viewer},
};

#[derive(Default)]
pub struct Snapshots {
    pub checksums: Checksums,
    /// What the match's host last gave as its own state.
    pub host_state: Option<String>,
    pub waits_for_host: bool,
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

    /// Whether a viewer's snapshot has something that is not for others, so that it cannot be shared.
    pub fn is_private(&self, game: &Game, viewer: Viewer) -> bool {
        viewer.has_own_displays(game) || viewer.is_host && self.host_state.is_some()
    }

    pub fn get(&mut self, game: &Game, format: Format, scope: Scope, viewer: Viewer) -> Frames {
        let own_avatar = match scope {
            Scope::View(view) => chunks::avatar_out_of_view(game, viewer.player, view, format),
            Scope::Board | Scope::Scores { .. } => None,
        };
        let is_shared = own_avatar.is_none() && !self.is_private(game, viewer);
        if is_shared && let Some(frames) = self.made.get(&(format, scope)) {
            return frames.clone();
        }
        let mut update = self.head(game, viewer);
        let parts = match scope {
            Scope::Scores { .. } => {
                add_roster_and_scores(&mut update, game);
                update.displays = wire::displays(game, viewer);
                ServerMessage::Snapshot(update).encode(format)
            }
            Scope::Board => {
                add_roster_and_scores(&mut update, game);
                add_whole_board(&mut update, game);
                update.displays = wire::displays(game, viewer);
                ServerMessage::Snapshot(Checksums::add_for_board(update, game)).encode(format)
            }
            Scope::View(view) => {
                let head = self.checksums.add(Update { view: Some(view.0.into()), ..update }, view, game);
                let common = self.commons.entry(format).or_insert_with(|| {
                    let mut common = Update { lives: wire::all_lives(game), ..Update::default() };
                    add_roster_and_scores(&mut common, game);
                    Fragment::take(format, &mut common)
                });
                let mut shown = Update { displays: wire::displays(game, viewer), ..Update::default() };
                let shown = Fragment::take(format, &mut shown);
                let chunks = self.chunks.get(format, view.chunks(), |chunk| Some(chunks::state(game, chunk)));
                let fragments: Vec<_> = [&*common, &shown].into_iter().chain(chunks).chain(&own_avatar).collect();
                ServerMessage::Snapshot(head).encode_with(format, &fragments)
            }
        };
        let frames = Frames::new(parts);
        if is_shared {
            self.made.insert((format, scope), frames.clone());
        }
        frames
    }

    fn head(&self, game: &Game, viewer: Viewer) -> Update {
        Update {
            tick: game.tick(),
            phase: Some(wire::phase(game.phase())),
            phase_ends_at: game.phase_ends_at(),
            edit_seq: if game.edit_seq() > 0 { Some(game.edit_seq()) } else { None },
            bases_changed: game.have_bases_changed(),
            state: if viewer.is_host { self.host_state.clone() } else { None },
            waits_for_host: self.waits_for_host,
            ..Update::default()
        }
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

fn add_roster_and_scores(update: &mut Update, game: &Game) {
    update.scores = wire::scores(game);
    update.roster = game.players().iter().map(wire::roster_entry).collect();
    update.eliminated = game.rulings().eliminated.keys().copied().collect();
    if game.have_bases_changed() {
        update.add_bases(game.territory());
    }
}

fn add_whole_board(update: &mut Update, game: &Game) {
    update.lives = wire::all_lives(game);
    update.trails = runs(wire::trail_cells(game), 0).collect();
    wire::add_tiles(update, game, runs(game.territory().cells(), 0));
    for player in game.avatars() {
        wire::add_player(update, game, player);
    }
    update.things = game.things().iter().map(|thing| wire::thing(game, thing)).collect();
}
