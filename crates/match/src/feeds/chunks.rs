//! Viewports. A view is a rectangle of chunks, and each chunk is encoded once for all the views that hold it.

use std::collections::{BTreeMap, BTreeSet};

use paintwar_game::{Game, PlayerId};
use paintwar_protocol::{CHUNK_SIDE, Format, Fragment, Update};
use paintwar_territory::{Cell, Rect, Territory, checksum, runs};

use super::scope::{Chunk, View};
use crate::wire;

fn chunk_of((x, y): (u32, u32)) -> Chunk {
    (y / CHUNK_SIDE, x / CHUNK_SIDE)
}

fn chunks_of(area: Rect) -> impl Iterator<Item = Chunk> {
    View(area).chunks()
}

fn tiles_of((row, column): Chunk, territory: &Territory) -> Rect {
    let (x, y) = (column * CHUNK_SIDE, row * CHUNK_SIDE);
    Rect::new(x, y, CHUNK_SIDE.min(territory.width() - x), CHUNK_SIDE.min(territory.height() - y))
}

/// Encoded chunks, made as they are first needed.
#[derive(Default)]
pub struct Fragments(BTreeMap<(Format, Chunk), Fragment>);

impl Fragments {
    /// The fragments of those chunks for which `content` has any.
    pub fn get(
        &mut self,
        format: Format,
        chunks: impl Iterator<Item = Chunk> + Clone,
        mut content: impl FnMut(Chunk) -> Option<Update>,
    ) -> impl Iterator<Item = &Fragment> {
        for chunk in chunks.clone() {
            if !self.0.contains_key(&(format, chunk))
                && let Some(mut update) = content(chunk)
            {
                self.0.insert((format, chunk), Fragment::take(format, &mut update));
            }
        }
        let made = &self.0;
        chunks.filter_map(move |chunk| made.get(&(format, chunk)))
    }
}

/// A player's own avatar, if it is outside that player's view. It is sent beside the view's chunks.
pub fn avatar_out_of_view(game: &Game, player: PlayerId, view: View, format: Format) -> Option<Fragment> {
    if game.rules().is_hosted() {
        return None;
    }
    let player = game.player(player)?;
    if view.holds(chunk_of(player.tile())) {
        return None;
    }
    let mut update = Update::default();
    wire::add_player(&mut update, game, player);
    Some(Fragment::take(format, &mut update))
}

/// The players whose place, gear or cooldowns the last tick changed.
pub fn changed_players(game: &Game) -> BTreeSet<PlayerId> {
    let outcome = game.outcome();
    let mut changed = BTreeSet::new();
    changed.extend(outcome.moved.iter().map(|(id, _)| id));
    changed.extend(outcome.casts.iter().map(|cast| cast.player));
    changed.extend(&outcome.geared);
    changed.extend(&outcome.refilled);
    changed
}

/// All that a chunk holds now.
pub fn state(game: &Game, chunk: Chunk) -> Update {
    let (territory, mut update) = (game.territory(), Update::default());
    for row in tiles_of(chunk, territory).rows(territory.width()) {
        wire::add_tiles(&mut update, game, runs(&territory.cells()[row.clone()], row.start as u32));
        let trails = wire::trail_cells(game).get(row.clone()).unwrap_or_default();
        for run in runs(trails, row.start as u32) {
            update.trails.push(run.index, run.len, run.cell.into());
        }
    }
    for player in game.avatars().iter().filter(|player| chunk_of(player.tile()) == chunk) {
        wire::add_player(&mut update, game, player);
    }
    for thing in game.things() {
        if View(thing.area).chunks().any(|covered| covered == chunk) {
            update.things.push(wire::thing(game, &thing));
        }
    }
    update
}

/// What the last tick changed, by chunk.
pub fn changes(game: &Game) -> BTreeMap<Chunk, Update> {
    let (width, mut changes) = (game.territory().width(), BTreeMap::<Chunk, Update>::new());
    for run in &game.territory().changes().runs {
        let (mut index, end) = (run.index, run.index + run.len);
        while index < end {
            let (x, y) = (index % width, index / width);
            let len = (end - index).min(width - x).min(CHUNK_SIDE - x % CHUNK_SIDE);
            changes.entry(chunk_of((x, y))).or_default().tiles.push(index, len, run.cell.into());
            index += len;
        }
    }
    // What crosses a border is listed on both sides of it, so that a view sees a player leave.
    for &(id, before) in &game.outcome().moved {
        let Some(player) = game.player(id) else { continue };
        let (here, there) = (chunk_of(player.tile()), chunk_of(before));
        if here != there {
            // A view that has only this side has seen nothing of the player.
            wire::add_player(changes.entry(here).or_default(), game, player);
        }
        changes.entry(there).or_default().players.push(wire::player(game, player));
    }
    for cast in &game.outcome().casts {
        let Some(caster) = game.player(cast.player) else { continue };
        for chunk in BTreeSet::from([chunk_of(cast.target), chunk_of(caster.tile())]) {
            changes.entry(chunk).or_default().casts.push(wire::cast(game, cast));
        }
    }
    add_parts(game, &mut changes);
    changes
}

fn add_parts(game: &Game, changes: &mut BTreeMap<Chunk, Update>) {
    let (outcome, width) = (game.outcome(), game.territory().width());
    for (index, cell) in wire::changed_trails(game) {
        changes.entry(chunk_of((index % width, index / width))).or_default().trails.push(index, 1, cell.into());
    }
    for player in outcome.geared.iter().filter_map(|&id| game.player(id)) {
        changes.entry(chunk_of(player.tile())).or_default().gear.push(wire::gear(game, player));
    }
    for player in outcome.refilled.iter().filter_map(|&id| game.player(id)) {
        changes.entry(chunk_of(player.tile())).or_default().cooldowns.extend(wire::cooldowns(game, player));
    }
    // A thing is listed wherever it is or was, so that a view sees it leave.
    for (thing, before) in wire::changed_things(game) {
        let areas = before.into_iter().chain([thing.area.into()]);
        for chunk in areas.flat_map(chunks_of).collect::<BTreeSet<_>>() {
            changes.entry(chunk).or_default().things.push(thing.clone());
        }
    }
    for &(id, area) in &outcome.gone {
        for chunk in chunks_of(area) {
            changes.entry(chunk).or_default().gone.push(id);
        }
    }
    for moment in &outcome.moments {
        changes.entry(chunk_of(moment.tile)).or_default().moments.push(wire::moment(game, moment));
    }
}

/// The checksums of the tiles and of the trails, of the chunks that have been asked for and have not changed since.
#[derive(Default)]
pub struct Checksums([BTreeMap<Chunk, u32>; 2]);

impl Checksums {
    pub fn forget(&mut self, changes: &BTreeMap<Chunk, Update>) {
        for (chunk, update) in changes {
            for (known, _) in self.0.iter_mut().zip([&update.tiles, &update.trails]).filter(|it| !it.1.0.is_empty()) {
                known.remove(chunk);
            }
        }
    }

    /// The update with the checksums of a view.
    pub fn add(&mut self, update: Update, view: View, game: &Game) -> Update {
        let territory = game.territory();
        let sum = |known: &mut BTreeMap<Chunk, u32>, cells: &[Cell]| {
            let work_out = |chunk: Chunk| {
                let rows = tiles_of(chunk, territory).rows(territory.width());
                rows.map(|row| checksum(&cells[row.clone()], row.start as u32)).fold(0, u32::wrapping_add)
            };
            let chunks = view.chunks().take_while(|_| !cells.is_empty());
            chunks.map(|chunk| *known.entry(chunk).or_insert_with(|| work_out(chunk))).fold(0, u32::wrapping_add)
        };
        let checksum = Some(sum(&mut self.0[0], territory.cells()));
        Update { checksum, trail_checksum: sum(&mut self.0[1], wire::trail_cells(game)), ..update }
    }

    /// The same for the whole board.
    pub fn add_for_board(update: Update, game: &Game) -> Update {
        let (checksum, trail_checksum) = (Some(game.territory().checksum()), wire::trail_checksum(game));
        Update { checksum, trail_checksum, ..update }
    }
}
