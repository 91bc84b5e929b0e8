//! Snapshots: made once for all who need one in the same tick, and at a pace that leaves the ticks their time.

use std::{collections::BTreeMap, time::Duration};

use paintwar_game::Game;
use paintwar_protocol::{Format, Fragment, ServerMessage, Update};
use paintwar_territory::runs;
use tokio::time::Instant;

use super::{
    Scope,
    chunks::{self, Checksums, Fragments, View},
};
use crate::{outbox::Batch, wire};

/// What making a snapshot is charged: about ten times its real cost, so that snapshots take about a tenth of a
/// match's time at most.
const CHARGE_A_BYTE: Duration = Duration::from_nanos(60);
const CHARGE_A_TILE: Duration = Duration::from_nanos(8);
/// How much may be charged at once.
const BURST: Duration = Duration::from_millis(50);

pub struct Snapshots {
    pub checksums: Checksums,
    made: BTreeMap<(Format, Scope), Batch>,
    /// The scores and the roster, which every view has.
    commons: BTreeMap<Format, Fragment>,
    chunks: Fragments,
    paid_until: Instant,
}

impl Snapshots {
    pub fn new() -> Self {
        let (checksums, made, commons, chunks) = Default::default();
        Self { checksums, made, commons, chunks, paid_until: Instant::now() }
    }

    /// To be called whenever the game changes in a way that a snapshot shows.
    pub fn forget(&mut self) {
        if !self.made.is_empty() {
            (self.made, self.commons) = Default::default();
        }
        self.chunks = Fragments::default();
    }

    pub fn has(&self, format: Format, scope: Scope) -> bool {
        self.made.contains_key(&(format, scope))
    }

    pub fn can_afford_more(&self) -> bool {
        self.paid_until <= Instant::now() + BURST
    }

    fn charge(&mut self, batch: &Batch, tiles: usize) {
        let charge = CHARGE_A_BYTE * batch.bytes as u32 + CHARGE_A_TILE * tiles as u32;
        self.paid_until = self.paid_until.max(Instant::now()) + charge;
    }

    pub fn get(&mut self, game: &Game, format: Format, scope: Scope) -> Batch {
        if let Some(batch) = self.made.get(&(format, scope)) {
            return batch.clone();
        }
        let territory = game.territory();
        let (phase, phase_ends_at) = (Some(wire::phase(game.phase())), game.phase_ends_at());
        let head = Update { tick: game.tick(), phase, phase_ends_at, ..Update::default() };
        let with_roster = |update: Update| Update {
            scores: wire::scores(game),
            roster: game.players().iter().map(wire::roster_entry).collect(),
            ..update
        };
        let (frames, tiles) = match scope {
            Scope::Scores { .. } => (ServerMessage::Snapshot(with_roster(head)).encode(format), 0),
            Scope::Board => {
                let mut update = Update { checksum: Some(territory.checksum()), ..with_roster(head) };
                wire::add_tiles(&mut update, game, runs(territory.cells(), 0));
                game.players().iter().for_each(|player| wire::add_player(&mut update, game, player));
                (ServerMessage::Snapshot(update).encode(format), territory.cells().len())
            }
            Scope::View(view) => {
                let head =
                    Update { checksum: Some(self.checksums.of(view, territory)), view: Some(view.0.into()), ..head };
                let common = self
                    .commons
                    .entry(format)
                    .or_insert_with(|| Fragment::take(format, &mut with_roster(Update::default())));
                let chunks = self.chunks.get(format, view.chunks(), |chunk| Some(chunks::state(game, chunk)));
                let fragments: Vec<_> = [&*common].into_iter().chain(chunks).collect();
                (ServerMessage::Snapshot(head).encode_with(format, &fragments), view.0.area() as usize)
            }
        };
        let batch = Batch::new(format, frames);
        self.charge(&batch, tiles);
        self.made.insert((format, scope), batch.clone());
        batch
    }

    /// The `view` message that takes a client from one viewport to another.
    pub fn pan(&mut self, game: &Game, format: Format, from: View, to: View) -> Batch {
        let checksum = Some(self.checksums.of(to, game.territory()));
        let head = Update { tick: game.tick(), checksum, view: Some(to.0.into()), ..Update::default() };
        let uncovered = to.chunks().filter(|&chunk| !from.holds(chunk));
        let fragments: Vec<_> = self.chunks.get(format, uncovered, |chunk| Some(chunks::state(game, chunk))).collect();
        let tiles = fragments.len() * paintwar_protocol::CHUNK_SIDE.pow(2) as usize;
        let batch = Batch::new(format, ServerMessage::View(head).encode_with(format, &fragments));
        self.charge(&batch, tiles);
        batch
    }
}
