//! The checksum that journals kept of each tick.

use paintwar_motion::centre;

use crate::{Game, Player, checksum::fold, parts::Parts};

/// The first version of the rules that had parts.
const PARTS_SINCE: u16 = 3;

pub fn checksum(game: &Game) -> u32 {
    let mut sum = fold(game.territory().checksum(), [game.phase() as u32]);
    for player in game.players() {
        let cooldowns = fold(0, player.ready_at.iter().copied());
        sum = fold(sum, [player.id, player.x << 16 | player.y, player.progress << 2 | player.facing as u32, cooldowns]);
    }
    if game.rules_version() < PARTS_SINCE {
        return sum;
    }
    let parts = game.parts();
    sum = fold(sum, [of_things(parts), parts.trails.as_ref().map_or(0, |trails| trails.layer().checksum())]);
    for player in game.players() {
        let body = fold(player.offset[0] as u32, [player.offset[1] as u32]);
        sum = fold(sum, [body, of_gear(player, parts), of_life(player, parts)]);
    }
    sum
}

fn of_things(parts: &Parts) -> u32 {
    let mut digests = Vec::new();
    let mut add = |id: u32, kind: [u8; 3], owner: u32, [x, y]: [i32; 2], ends_at: u32| {
        digests.push((id, fold(fold(id, kind.map(u32::from)), [owner, x as u32, y as u32, ends_at])));
    };
    for mine in parts.mines.iter().flat_map(|mines| &mines.laid) {
        add(mine.id, [0, mine.level_index, mine.depth], mine.owner, centre(mine.tile), mine.bursts_at);
    }
    for item in parts.items.iter().flat_map(|items| &items.lying) {
        add(item.id, [1, item.kind, 0], 0, centre(item.tile), 0);
    }
    for runner in parts.items.iter().flat_map(|items| &items.runners) {
        add(runner.id, [2, runner.item, 0], runner.owner, runner.position, runner.ends_at);
    }
    for mark in parts.events.iter().flat_map(|events| &events.marks) {
        let kind = mark.sweep.map_or([3, mark.event, 0], |direction| [4, mark.event, direction as u8]);
        add(mark.id, kind, 0, centre(mark.tile), mark.ends_at);
    }
    digests.sort_unstable();
    let hidden = parts.items.as_ref().map_or(0, |items| items.in_obstacles.len() as u32);
    let erased = parts.levels.as_ref().map_or(0, |levels| levels.erased.len() as u32);
    fold(fold(hidden, [erased]), digests.into_iter().map(|(_, digest)| digest))
}

fn of_gear(player: &Player, parts: &Parts) -> u32 {
    let number = |held: Option<u8>| held.map_or(0, |position| u32::from(position) + 1);
    let experience = parts.levels.as_ref().map_or(0, |levels| levels.experience_of(player.id));
    let weapon = parts.weapons.as_ref().and_then(|weapons| weapons.of(player.id));
    let mut sum = fold(experience, [number(weapon.map(|choice| choice.skill))]);
    if let Some(items) = &parts.items {
        sum = fold(sum, items.slots_of(player.id).iter().copied().map(number));
    }
    for (active, _) in parts.statuses.iter().flat_map(|statuses| statuses.of(player.id)) {
        sum = fold(sum, [active.status.into(), active.until]);
    }
    sum
}

fn of_life(player: &Player, parts: &Parts) -> u32 {
    match parts.trails.as_ref().and_then(|trails| trails.life_of(player.id)) {
        Some(life) => fold(life.trail.len() as u32, [player.is_out.into(), life.kills, life.deaths, life.most_land]),
        None => fold(0, [0; 4]),
    }
}
