//! The same for the optional parts of the rules.

use paintwar_game::{self as game, EventShape, Game, MomentKind, Rules, ThingKind};
use paintwar_protocol::{self as wire, Welcome};

pub fn pattern(tiles: &[(i8, i8)]) -> Vec<i32> {
    tiles.iter().flat_map(|&(right, down)| [i32::from(right), i32::from(down)]).collect()
}

pub fn body(game::Body { offset: [x, y], velocity: [dx, dy], .. }: game::Body) -> wire::Body {
    wire::Body { x, y, dx, dy }
}

/// A welcome with only the parts' lists.
pub fn welcome(rules: &Rules) -> Welcome {
    let parts = &rules.parts;
    let upgrades = rules.skills.iter().flat_map(|skill| {
        skill.traits.upgrades.iter().map(|upgrade| wire::Upgrade {
            skill: skill.name.clone(),
            level: u32::from(upgrade.rank) + 1,
            reach: upgrade.reach,
            pattern: pattern(&upgrade.pattern),
        })
    });
    let level = |(rank, &game::Level { experience, speed_factor, cooldown_factor, .. })| {
        let mines = parts.mines.as_ref().map_or(0, |mines| mines.at_once(rank).into());
        wire::Level { experience, speed_factor, cooldown_factor, mines }
    };
    let status = |status: &game::Status| {
        let locked = rules.skills.iter().enumerate().filter(|(at, _)| status.locked_skills >> at & 1 == 1);
        wire::Status {
            name: status.name.clone(),
            harmful: status.is_harmful,
            speed_factor: status.speed_factor,
            reverses: status.reverses,
            shields: status.shields,
            locks_items: status.locks_items,
            locks_skills: locked.map(|(_, skill)| skill.name.clone()).collect(),
        }
    };
    let item = |item: &game::Item| wire::Item {
        name: item.name.clone(),
        description: item.description.clone(),
        instant: item.is_instant,
    };
    let doses = rules.skills.iter().flat_map(|skill| {
        skill.traits.on_user.iter().map(|dose| wire::Dose {
            skill: skill.name.clone(),
            status: parts.statuses[usize::from(dose.status)].name.clone(),
            ticks: dose.ticks,
        })
    });
    Welcome {
        doses: doses.collect(),
        upgrades: upgrades.collect(),
        levels: (0..).zip(parts.levels.iter().flat_map(|levels| &levels.steps)).map(level).collect(),
        statuses: parts.statuses.iter().map(status).collect(),
        items: parts.items.iter().flat_map(|items| &items.kinds).map(item).collect(),
        ..Welcome::default()
    }
}

fn item_name(game: &Game, kind: u8) -> String {
    game.rules().parts.items.as_ref().map(|items| items.kinds[usize::from(kind)].name.clone()).unwrap_or_default()
}

fn event(game: &Game, position: u8) -> &game::Event {
    &game.rules().parts.events[usize::from(position)]
}

fn indexes(game: &Game, tiles: &[(u32, u32)]) -> Vec<u32> {
    tiles.iter().map(|&(x, y)| y * game.territory().width() + x).collect()
}

pub fn gear(game: &Game, player: &game::Player) -> wire::Gear {
    let (gear, rules) = (&player.gear, game.rules());
    let status = |&game::ActiveStatus { status, since, until, .. }| wire::ActiveStatus {
        name: rules.parts.statuses[usize::from(status)].name.clone(),
        since,
        until,
    };
    wire::Gear {
        player: player.id,
        level: u32::from(gear.rank) + 1,
        experience: gear.experience,
        weapon: gear.weapon.map(|weapon| rules.skills[usize::from(weapon)].name.clone()).unwrap_or_default(),
        can_choose: gear.weapon.is_some() && !gear.has_fired,
        items: gear.items.iter().map(|slot| slot.map(|kind| item_name(game, kind)).unwrap_or_default()).collect(),
        statuses: gear.statuses.iter().map(status).collect(),
    }
}

pub fn thing(game: &Game, thing: &game::Thing) -> wire::Thing {
    let game::Thing { id, owner: player, team, position: [x, y], velocity: [dx, dy], starts_at, ends_at, .. } = *thing;
    let area = thing.area(game.rules(), game.territory()).into();
    let of_kind = |kind: &str, name: String, size: u32| {
        let (kind, tiles) = (kind.into(), Vec::new());
        wire::Thing { id, kind, name, player, team, x, y, dx, dy, starts_at, ends_at, size, area, tiles }
    };
    match thing.kind {
        ThingKind::Mine { depth, ref blast, .. } => {
            wire::Thing { tiles: indexes(game, blast), ..of_kind("mine", String::new(), depth.into()) }
        }
        ThingKind::Item(kind) => of_kind("item", item_name(game, kind), 0),
        ThingKind::Runner(kind) => of_kind("runner", item_name(game, kind), 0),
        ThingKind::Disc(at) => of_kind("disc", event(game, at).name.clone(), event(game, at).half_size()),
        ThingKind::Lane { event: at, direction, .. } => {
            let game::Event { name, shape: EventShape::Lanes { width, speed, .. }, .. } = event(game, at) else {
                unreachable!("a lane's event has lanes")
            };
            let [dx, dy] = direction.unit().map(|unit| unit * *speed as i32);
            wire::Thing { dx, dy, ..of_kind("lane", name.clone(), *width) }
        }
        _ => unreachable!("every thing is named above"),
    }
}

pub fn moment(game: &Game, moment: &game::Moment) -> wire::Moment {
    let game::Moment { player, by, tile: (x, y), .. } = *moment;
    let of_kind = |kind: &str| wire::Moment { kind: kind.into(), player, by, x, y, ..wire::Moment::default() };
    match moment.kind {
        MomentKind::Hit => of_kind("hit"),
        MomentKind::Blocked => of_kind("blocked"),
        MomentKind::Level => of_kind("level"),
        MomentKind::Stolen => of_kind("stolen"),
        MomentKind::PickedUp(kind) => wire::Moment { name: item_name(game, kind), ..of_kind("picked_up") },
        MomentKind::Used(kind) => wire::Moment { name: item_name(game, kind), ..of_kind("used") },
        MomentKind::Burst { depth, ref blast } => {
            wire::Moment { size: depth.into(), tiles: indexes(game, blast), ..of_kind("burst") }
        }
        MomentKind::Struck(at) => {
            wire::Moment { name: event(game, at).name.clone(), size: event(game, at).half_size(), ..of_kind("struck") }
        }
        _ => unreachable!("every moment is named above"),
    }
}

/// Of those among the ids who are seated, and only under trails.
pub fn lives(game: &Game, ids: impl IntoIterator<Item = u32>) -> Vec<wire::Life> {
    let life = |&game::Player { id: player, x, y, ref life, .. }| {
        let (cause, killer, back_at) = life.death.map_or(("", 0, 0), |it| (it.cause.name(), it.killer, it.back_at));
        let (kills, deaths) = (life.kills, life.deaths);
        wire::Life {
            player,
            alive: !life.is_out,
            x,
            y,
            kills,
            deaths,
            cause: cause.into(),
            killer,
            back_at,
            waits: life.waits,
        }
    };
    let ids = ids.into_iter().take_while(|_| game.rules().parts.trails.is_some());
    ids.filter_map(|id| game.player(id)).map(life).collect()
}

pub fn records(game: &Game) -> Vec<wire::Record> {
    let record = |game::Record { player, team, name, bot, land, most_land, kills, deaths, .. }| wire::Record {
        player,
        team,
        name,
        bot,
        land,
        most_land,
        kills,
        deaths,
    };
    game.records().into_iter().map(record).collect()
}
