//! The parts, whose settings were in the rules, and whose state was in one `Field` and in each player.

use std::collections::{BTreeMap, BTreeSet};

use paintwar_motion::{Direction, FreeMovement, Tile, tile_at};
use paintwar_territory::{Team, Tick};
use serde::Deserialize;

use crate::{
    Error, PlayerId, Rules,
    error::require_sound,
    parts::{
        Parts,
        events::{Event, Events, Mark},
        items::{Carried, Items, LyingItem, runners::Runner},
        levels::Levels,
        mines::{Mine, Mines},
        statuses::{ActiveStatus, Status, Statuses},
        trails::{Life, Tally, Trails},
        weapons::{Choice, Weapons},
    },
};

/// The parts' settings still have the names that they had, so they are read into today's types.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub free_movement: Option<FreeMovement>,
    pub hide_scores_ticks: Tick,
    statuses: Vec<Status>,
    levels: Option<Levels>,
    mines: Option<Mines>,
    items: Option<Items>,
    events: Vec<Event>,
    trails: Option<Trails>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Field {
    things: Vec<Thing>,
    pub last_id: u32,
    hidden: BTreeMap<u32, u8>,
    erased: BTreeSet<u32>,
    abandoned: Vec<(Team, Vec<Tile>)>,
    records: Vec<Tally>,
}

#[derive(Deserialize)]
struct Thing {
    id: u32,
    kind: ThingKind,
    owner: PlayerId,
    team: Team,
    position: [i32; 2],
    velocity: [i32; 2],
    starts_at: Tick,
    ends_at: Tick,
}

#[derive(Deserialize)]
enum ThingKind {
    Mine { rank: u8, depth: u8, blast: Vec<Tile> },
    Item(u8),
    Runner(u8),
    Disc(u8),
    Lane { event: u8, direction: Direction, caught: Vec<PlayerId> },
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Gear {
    experience: u32,
    weapon: Option<u8>,
    has_fired: bool,
    items: Vec<Option<u8>>,
    statuses: Vec<ActiveStatus>,
    using: Option<u8>,
}

#[derive(Default, Deserialize)]
pub struct OldLife {
    #[serde(default)]
    pub is_out: bool,
    #[serde(flatten)]
    pub rest: Life,
}

impl Settings {
    pub fn convert(self, field: Field, rules: &Rules) -> Result<Parts, Error> {
        let has_weapons = rules.skills.iter().any(|skill| skill.traits.is_weapon);
        let mut parts = Parts {
            trails: self.trails,
            weapons: has_weapons.then(Weapons::default),
            levels: self.levels,
            items: self.items,
            mines: self.mines,
            ..Parts::default()
        };
        if !self.statuses.is_empty() {
            parts.statuses = Some(Statuses { kinds: self.statuses, active: BTreeMap::new() });
        }
        if !self.events.is_empty() {
            parts.events = Some(Events { kinds: self.events, marks: Vec::new() });
        }
        if let Some(trails) = &mut parts.trails {
            trails.abandoned = field.abandoned;
            trails.departed = field.records;
        }
        if let Some(levels) = &mut parts.levels {
            levels.erased = field.erased;
        }
        if let Some(items) = &mut parts.items {
            items.in_obstacles = field.hidden;
        }
        for thing in field.things {
            require_sound(thing.hand_over(&mut parts).is_some(), "things")?;
        }
        Ok(parts)
    }
}

impl Thing {
    /// Gives `None` if the rules lack its part.
    fn hand_over(self, parts: &mut Parts) -> Option<()> {
        let Self { id, owner, team, position, velocity, starts_at, ends_at, .. } = self;
        let tile = tile_at(position.map(|axis| axis.min(i32::MAX / 2)));
        let mark = |event, sweep, caught| Mark { id, event, tile, sweep, starts_at, ends_at, caught };
        match self.kind {
            ThingKind::Mine { rank: level_index, depth, blast } => {
                let (warns_at, bursts_at) = (starts_at, ends_at);
                parts.mines.as_mut()?.laid.push(Mine {
                    id,
                    owner,
                    team,
                    tile,
                    level_index,
                    depth,
                    blast,
                    warns_at,
                    bursts_at,
                });
            }
            ThingKind::Item(kind) => parts.items.as_mut()?.lying.push(LyingItem { id, kind, tile, since: starts_at }),
            ThingKind::Runner(item) => {
                let runner = Runner { id, item, owner, team, position, velocity, since: starts_at, ends_at };
                parts.items.as_mut()?.runners.push(runner);
            }
            ThingKind::Disc(event) => parts.events.as_mut()?.marks.push(mark(event, None, Vec::new())),
            ThingKind::Lane { event, direction, caught } => {
                parts.events.as_mut()?.marks.push(mark(event, Some(direction), caught));
            }
        }
        Some(())
    }
}

impl Gear {
    pub fn hand_over(self, player: PlayerId, parts: &mut Parts) {
        if let (Some(weapons), Some(skill)) = (&mut parts.weapons, self.weapon) {
            weapons.choices.insert(player, Choice { skill, has_fired: self.has_fired });
        }
        if let Some(levels) = &mut parts.levels
            && self.experience > 0
        {
            levels.experience.insert(player, self.experience);
        }
        if let Some(statuses) = &mut parts.statuses
            && !self.statuses.is_empty()
        {
            statuses.active.insert(player, self.statuses);
        }
        if let Some(items) = &mut parts.items {
            items.carried.insert(player, Carried { slots: self.items, using: self.using });
        }
    }
}
