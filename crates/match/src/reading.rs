//! What a backend can ask about a board, with no WebSocket.

use std::cmp::Reverse;

use paintwar_game::Game;
use paintwar_protocol::{
    Update,
    http::{Analysis, Neck, Repair, StepAnswer, Tiles},
};
use paintwar_territory::{Rect, State, Team, Territory, analysis::Analyser, runs};

use crate::{Code, Refusal, wire};

/// The most runs in one answer, which then has about 16 MB.
const MAX_RUNS: usize = 1 << 20;
/// The most painted tiles on a board that is analysed, which takes memory for each.
const MAX_ANALYSED_TILES: u32 = 1 << 22;
const MAX_REPAIRS: usize = 16;
/// How many tiles a search for a repair may reach beside its patch.
const REPAIR_REACH: u32 = 1 << 18;

/// The tiles of a rectangle.
pub fn tiles(game: &Game, rect: Rect) -> Result<Tiles, Refusal> {
    let (territory, mut update) = (game.territory(), Update::default());
    let (width, height) = (territory.width(), territory.height());
    if rect.area() == 0 || rect.w > width.saturating_sub(rect.x) || rect.h > height.saturating_sub(rect.y) {
        return Err(
            Code::BadRequest.because(format!("the rectangle {rect} is empty or leaves the {width}×{height} board"))
        );
    }
    for row in rect.rows(width) {
        wire::add_tiles(&mut update, game, runs(&territory.cells()[row.clone()], row.start as u32));
        if update.tiles.triples().len() + update.deadlines.triples().len() > MAX_RUNS {
            return Err(Code::TooLarge.because(format!("that is over {MAX_RUNS} runs: read a smaller rectangle")));
        }
    }
    Ok(Tiles { tick: game.tick(), tiles: update.tiles, deadlines: update.deadlines })
}

/// The answer to the step that ran the last tick.
pub(crate) fn step(game: &Game, with_changes: bool) -> StepAnswer {
    let (territory, mut update) = (game.territory(), Update { tick: game.tick(), ..Update::default() });
    let changes = territory.changes();
    let incomplete = with_changes && (game.last_edit_cost().is_none() || changes.runs.len() > MAX_RUNS);
    if with_changes {
        (update.phase, update.phase_ends_at) = (Some(wire::phase(game.phase())), game.phase_ends_at());
        update.checksum = Some(territory.checksum());
        update.trail_checksum = wire::trail_checksum(game);
    }
    if with_changes && !incomplete {
        wire::add_common_changes(&mut update, game);
        wire::add_board_changes(&mut update, game);
        wire::Shown::in_last_tick(game).add_to(&mut update, game, wire::Viewer::HOST);
    }
    StepAnswer { update, incomplete }
}

/// Whether [`analysis`] would answer.
pub(crate) fn check_analysis(game: &Game, team: Team) -> Result<(), Refusal> {
    let territory = game.territory();
    territory.teams().binary_search(&team).map_err(|_| paintwar_game::Refusal::UnknownTeam(team))?;
    let painted = territory.teams().iter().map(|&team| territory.counts(team));
    if painted.map(|counts| counts.connected + counts.isolated).sum::<u32>() > MAX_ANALYSED_TILES {
        return Err(
            Code::TooLarge.because(format!("a board with over {MAX_ANALYSED_TILES} painted tiles is not analysed"))
        );
    }
    Ok(())
}

/// A team's necks and repairs. It reads the whole board.
pub fn analysis(game: &Game, team: Team) -> Result<Analysis, Refusal> {
    check_analysis(game, team)?;
    let (territory, width) = (game.territory(), game.territory().width());
    let mut analyser = Analyser::new(territory);
    analyser.update(territory, u32::MAX);
    let neck = |neck: &paintwar_territory::analysis::Neck| Neck {
        x: neck.index % width,
        y: neck.index / width,
        cuts_off: neck.behind,
    };
    let necks = analyser.necks(team).iter().map(neck).collect();
    let repair = |(size, tile): (u32, u32)| {
        let found = analyser.cheapest_repair(territory, tile, size + REPAIR_REACH, |cell| !cell.is_blocked(), |_| 1)?;
        Some(Repair { tiles: found.tiles, saves: found.saves, deadline: found.deadline })
    };
    Ok(Analysis {
        tick: game.tick(),
        necks,
        repairs: largest_patches(territory, team).into_iter().filter_map(repair).collect(),
    })
}

/// The size and a tile of each, counting the loose paint that joins isolated tiles.
fn largest_patches(territory: &Territory, team: Team) -> Vec<(u32, u32)> {
    let (cells, width) = (territory.cells(), territory.width() as usize);
    let (mut patches, mut seen, mut stack) = (Vec::new(), vec![false; cells.len()], Vec::new());
    for start in (0..cells.len()).filter(|&tile| cells[tile].team() == team && cells[tile].state() == State::Isolated) {
        let mut size = 0;
        stack.push(start);
        while let Some(tile) = stack.pop() {
            if cells.get(tile).is_some_and(|cell| cell.owner() == Some(team))
                && !std::mem::replace(&mut seen[tile], true)
            {
                size += 1;
                stack.extend([tile.wrapping_sub(width), tile + width]);
                if tile % width > 0 {
                    stack.push(tile - 1);
                }
                if tile % width + 1 < width {
                    stack.push(tile + 1);
                }
            }
        }
        if size > 0 {
            patches.push((size, start as u32));
        }
    }
    patches.sort_unstable_by_key(|&(size, tile)| (Reverse(size), tile));
    patches.truncate(MAX_REPAIRS);
    patches
}
