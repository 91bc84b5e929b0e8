//! The same for the optional parts of the rules.

use paintwar_game::{self as game, Game, PlayerId, parts::Parts};
use paintwar_protocol::{self as wire, Welcome};
use paintwar_territory::{Cell, Rect};

pub fn pattern(tiles: &[(i8, i8)]) -> Vec<i32> {
    tiles.iter().flat_map(|&(right, down)| [i32::from(right), i32::from(down)]).collect()
}

/// A welcome with only the parts' lists.
pub fn welcome(game: &Game) -> Welcome {
    let (skills, parts) = (&game.rules().skills, game.parts());
    let mut welcome = Welcome::default();
    for skill in skills {
        for upgrade in &skill.traits.upgrades {
            welcome.upgrades.push(wire::Upgrade {
                skill: skill.name.clone(),
                level: u32::from(upgrade.level_index) + 1,
                reach: upgrade.reach,
                pattern: pattern(&upgrade.pattern),
            });
        }
    }
    if let Some(events) = &parts.events {
        welcome.hazards = events.names().map(Into::into).collect();
    }
    if let Some(levels) = &parts.levels {
        for (level_index, level) in (0..).zip(&levels.steps) {
            welcome.levels.push(wire::Level {
                experience: level.experience,
                speed_factor: level.speed_factor,
                cooldown_factor: level.cooldown_factor,
                mines: parts.mines.as_ref().map_or(0, |mines| mines.at_once(level_index).into()),
            });
        }
    }
    if let Some(statuses) = &parts.statuses {
        for status in &statuses.kinds {
            let locked = (0..).zip(skills).filter(|(position, _)| status.locks_skill(*position));
            welcome.statuses.push(wire::Status {
                name: status.name.clone(),
                harmful: status.is_harmful,
                speed_factor: status.speed_factor,
                reverses: status.reverses,
                shields: status.shields,
                locks_items: status.locks_items,
                stops_painting: status.stops_painting,
                locks_skills: locked.map(|(_, skill)| skill.name.clone()).collect(),
            });
        }
        for skill in skills {
            for given in &skill.traits.on_user {
                let Some(status) = statuses.kinds.get(usize::from(given.status)) else { continue };
                let (skill, status) = (skill.name.clone(), status.name.clone());
                welcome.doses.push(wire::SkillStatus { skill, status, ticks: given.ticks });
            }
        }
    }
    if let Some(items) = &parts.items {
        for item in &items.kinds {
            let (name, description) = (item.name.clone(), item.description.clone());
            welcome.items.push(wire::Item { name, description, instant: item.is_instant });
        }
    }
    welcome
}

/// Whether any part gives players something to show.
pub fn has_gear(game: &Game) -> bool {
    let Parts { weapons, levels, statuses, items, .. } = game.parts();
    weapons.is_some() || levels.is_some() || statuses.is_some() || items.is_some()
}

pub fn gear(game: &Game, player: &game::Player) -> wire::Gear {
    let parts = game.parts();
    let level = u32::from(game.abilities(player).level_index) + 1;
    let mut gear = wire::Gear { player: player.id, level, ..wire::Gear::default() };
    if let Some(levels) = &parts.levels {
        gear.experience = levels.experience_of(player.id);
    }
    if let Some(weapons) = &parts.weapons
        && let Some(choice) = weapons.of(player.id)
    {
        gear.weapon = game.rules().skills[usize::from(choice.skill)].name.clone();
        gear.can_choose = !choice.has_fired;
    }
    if let Some(items) = &parts.items {
        for slot in items.slots_of(player.id) {
            gear.items.push(slot.map(|kind| items.kind(kind).name.clone()).unwrap_or_default());
        }
    }
    if let Some(statuses) = &parts.statuses {
        for (active, status) in statuses.of(player.id) {
            gear.statuses.push(wire::ActiveStatus {
                name: status.name.clone(),
                since: active.since,
                until: active.until,
            });
        }
    }
    gear
}

fn indexes(game: &Game, tiles: &[(u32, u32)]) -> Vec<u32> {
    tiles.iter().map(|&(x, y)| y * game.territory().width() + x).collect()
}

pub fn thing(game: &Game, thing: &game::Thing) -> wire::Thing {
    wire::Thing {
        id: thing.id,
        kind: thing.kind.into(),
        name: thing.name.into(),
        player: thing.owner,
        team: thing.team,
        x: thing.position[0],
        y: thing.position[1],
        dx: thing.velocity[0],
        dy: thing.velocity[1],
        starts_at: thing.starts_at,
        ends_at: thing.ends_at,
        size: thing.size,
        area: thing.area.into(),
        tiles: indexes(game, thing.tiles),
    }
}

/// The things that the last tick changed, each with the area that it had before unless it is new.
pub fn changed_things(game: &Game) -> Vec<(wire::Thing, Option<Rect>)> {
    let mut changed = Vec::new();
    if game.outcome().things.is_empty() {
        return changed;
    }
    let things = game.things();
    for &(id, before) in &game.outcome().things {
        if let Ok(position) = things.binary_search_by_key(&id, |thing| thing.id) {
            changed.push((thing(game, &things[position]), before));
        }
    }
    changed
}

pub fn moment(game: &Game, moment: &game::Moment) -> wire::Moment {
    wire::Moment {
        kind: moment.kind.into(),
        name: moment.name.clone(),
        player: moment.player,
        by: moment.by,
        x: moment.tile.0,
        y: moment.tile.1,
        size: moment.size,
        tiles: indexes(game, &moment.tiles),
    }
}

/// The layer of trails by tile index. It is empty in a match without them.
pub fn trail_cells(game: &Game) -> &[Cell] {
    game.parts().trails.as_ref().map_or(&[], |trails| trails.layer().cells())
}

pub fn trail_checksum(game: &Game) -> u32 {
    game.parts().trails.as_ref().map_or(0, |trails| trails.layer().checksum())
}

/// The tiles of that layer which the last tick changed.
pub fn changed_trails(game: &Game) -> impl Iterator<Item = (u32, Cell)> {
    let changed = game.parts().trails.as_ref().map_or(&[][..], |trails| trails.layer().changed());
    changed.iter().map(|&index| (index, trail_cells(game)[index as usize]))
}

/// Everyone's under trails, and otherwise those of the players whom a referee has taken off the board.
pub fn all_lives(game: &Game) -> Vec<wire::Life> {
    if game.parts().trails.is_some() {
        game.players().iter().filter_map(|player| life(game, player.id)).collect()
    } else {
        game.rulings().benched.keys().filter_map(|&player| life(game, player)).collect()
    }
}

pub fn changed_lives(game: &Game) -> Vec<wire::Life> {
    let mut players = game.outcome().rulings.benched.clone();
    if let Some(trails) = &game.parts().trails {
        players.extend(trails.changed_lives());
    }
    players.sort_unstable();
    players.dedup();
    players.into_iter().filter_map(|player| life(game, player)).collect()
}

fn life(game: &Game, id: PlayerId) -> Option<wire::Life> {
    let player = game.player(id)?;
    let mut life = wire::Life { player: id, alive: !player.is_out, x: player.x, y: player.y, ..wire::Life::default() };
    if let Some(under_trails) = game.parts().trails.as_ref().and_then(|trails| trails.life_of(id)) {
        life.kills = under_trails.kills;
        life.deaths = under_trails.deaths;
        life.waits = under_trails.waits;
        if let Some(death) = under_trails.death {
            life.cause = death.cause.name().into();
            life.killer = death.killer;
            life.back_at = death.back_at;
        }
    }
    if let Some(&back_at) = game.rulings().benched.get(&id) {
        life.cause = if back_at == 0 { "eliminated" } else { "knocked_out" }.into();
        life.back_at = back_at;
    }
    Some(life)
}

pub fn tallies(game: &Game) -> Vec<wire::Tally> {
    let Some(trails) = &game.parts().trails else { return Vec::new() };
    let mut tallies = Vec::new();
    for tally in trails.tallies(game.players(), game.territory()) {
        let game::parts::trails::Tally { player, team, name, bot, land, most_land, kills, deaths } = tally;
        tallies.push(wire::Tally { player, team, name, bot, land, most_land, kills, deaths });
    }
    tallies
}
