//! Items: obstacles hide them, and players pick them up and use them.

use std::collections::BTreeMap;

use paintwar_territory::{Cell, Territory};
use serde::{Deserialize, Serialize};

use super::{
    MAX_KINDS,
    impact::{Blow, is_within},
    runners::{Runner, RunnerTable},
    statuses::{Context, Dose, DoseTable, check_doses},
    things::{Field, centre},
};
use crate::{
    Dice, Error, Moment, MomentKind, Outcome, Player, Rules, Thing, ThingKind, invalid,
    turn::Turn,
    units::{check_name, thousandths},
    within,
};

const MAX_HIDDEN: u32 = 4096;
/// How many obstacles are looked at to find each team its share.
const MAX_CANDIDATES: usize = 64 * MAX_HIDDEN as usize;

/// The items of a match.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Items {
    /// How many obstacles hide one.
    pub hidden: u32,
    /// How many a player can carry.
    pub slots: u8,
    /// The kinds, which are equally likely.
    pub kinds: Vec<Item>,
}

/// A kind of item. It does all that it has a value for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Item {
    /// What messages call it.
    pub name: String,
    /// A line for players.
    pub description: String,
    /// Whether it acts as it is picked up, and takes no slot.
    pub is_instant: bool,
    /// What its user earns.
    pub experience: u32,
    /// Whether it ends its user's cooldowns.
    pub refills: bool,
    /// On its user.
    pub on_user: Vec<Dose>,
    /// On the rivals within `radius`, or on the one that its runner meets.
    pub inflicts: Vec<Dose>,
    /// In thousandths of a tile.
    pub radius: u32,
    /// What it sends out.
    pub runner: Option<Runner>,
}

impl Items {
    pub(crate) fn check(&self, rules: &Rules) -> Result<(), Error> {
        within("items.hidden", self.hidden, 0, MAX_HIDDEN)?;
        within("items.slots", self.slots, self.kinds.iter().any(|item| !item.is_instant).into(), 8)?;
        within("the number of `items.kinds`", self.kinds.len(), 1, MAX_KINDS)?;
        let check = |item: &Item| {
            check_name(&item.name)?;
            within("the length of `description`", item.description.len(), 0, 200)?;
            check_doses(&item.on_user, rules)?;
            check_doses(&item.inflicts, rules)?;
            if !item.inflicts.is_empty() && item.radius == 0 && !item.runner.is_some_and(|runner| runner.seeks) {
                return invalid("`inflicts` needs a `radius`, or a `runner` that `seeks`");
            }
            item.runner.iter().try_for_each(Runner::check)
        };
        self.kinds.iter().try_for_each(|item| check(item).map_err(|e| e.at(format!("items.kinds.{}", item.name))))
    }

    /// Chooses the obstacles that hide items: as many nearest to each team's base as to any other's.
    pub(crate) fn hide(&self, territory: &Territory, secret: u64) -> BTreeMap<u32, u8> {
        let mut dice = Dice::new(secret);
        let cells = (0..).zip(territory.cells());
        let mut obstacles: Vec<u32> = cells.filter(|(_, cell)| **cell == Cell::OBSTACLE).map(|(at, _)| at).collect();
        dice.shuffle(&mut obstacles);
        let mut homes = territory.bases().to_vec();
        homes.sort_by_key(|base| base.team);
        homes.dedup_by_key(|base| base.team);
        let mut plots = vec![Vec::new(); homes.len().max(1)];
        for &index in obstacles.iter().take(MAX_CANDIDATES) {
            let (x, y) = (2 * (index % territory.width()) + 1, 2 * (index / territory.width()) + 1);
            let distances = homes.iter().map(|base| {
                x.abs_diff(2 * base.rect.x + base.rect.w).pow(2) + y.abs_diff(2 * base.rect.y + base.rect.h).pow(2)
            });
            plots[distances.enumerate().min_by_key(|(_, distance)| *distance).map_or(0, |(at, _)| at)].push(index);
        }
        let share = plots.iter().map(Vec::len).fold(self.hidden as usize / plots.len(), usize::min);
        let chosen = plots.iter().flat_map(|plot| &plot[..share]);
        chosen.map(|&index| (index, dice.below(self.kinds.len() as u32) as u8)).collect()
    }

    /// Puts out the items whose obstacles the tick has broken.
    pub(crate) fn reveal(field: &mut Field, territory: &Territory, outcome: &mut Outcome) {
        for run in territory.changes().runs.iter().filter(|run| run.cell != Cell::OBSTACLE) {
            let found: Vec<_> =
                field.hidden.range(run.index..run.index + run.len).map(|(&at, &kind)| (at, kind)).collect();
            for (index, kind) in found {
                field.hidden.remove(&index);
                let position = centre((index % territory.width(), index / territory.width()));
                field.add(Thing::new(ThingKind::Item(kind), position, (territory.tick(), 0)), outcome);
            }
        }
    }

    /// Gives an item to all who reached it in this tick and have room. Returns whether anyone did.
    pub(crate) fn offer<'a>(&'a self, kind: u8, tile: (u32, u32), players: &mut [Player], turn: &mut Turn<'a>) -> bool {
        let (is_instant, mut is_taken) = (self.kinds[usize::from(kind)].is_instant, false);
        let first = turn.visits.partition_point(|&(at, _)| at < tile);
        for visit in first..turn.visits.partition_point(|&(at, _)| at <= tile) {
            let Ok(at) = players.binary_search_by_key(&turn.visits[visit].1, |player| player.id) else { continue };
            let player = &mut players[at];
            match player.gear.items.iter_mut().find(|slot| slot.is_none()) {
                _ if is_instant => self.apply(kind, player, turn.tick + 1, turn),
                Some(slot) => *slot = Some(kind),
                None => continue,
            }
            is_taken = true;
            turn.outcome.geared.push(player.id);
            turn.outcome.moments.push(Moment::of(MomentKind::PickedUp(kind), player));
            if let Some(levels) = &turn.rules.parts.levels {
                levels.give(player, levels.for_item, turn.outcome);
            }
        }
        is_taken
    }

    pub(crate) fn apply<'a>(&'a self, kind: u8, user: &mut Player, since: u32, turn: &mut Turn<'a>) {
        let item = &self.kinds[usize::from(kind)];
        user.gear.take_doses(&item.on_user, since, turn.rules);
        if let Some(levels) = &turn.rules.parts.levels {
            levels.give(user, item.experience, turn.outcome);
        }
        if item.refills {
            user.ready_at.fill(turn.tick);
            turn.outcome.refilled.push(user.id);
        }
        if item.radius > 0 {
            turn.strike(Blow { by: user.id, doses: &item.inflicts, ..Blow::default() }, |spot| {
                spot.team != user.team && is_within(spot.position, user.position(), item.radius)
            });
        }
        if let Some(runner) = &item.runner {
            turn.field.add(runner.release(kind, user, turn.tick), turn.outcome);
        }
        turn.outcome.geared.push(user.id);
        turn.outcome.moments.push(Moment::of(MomentKind::Used(kind), user));
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ItemsTable {
    pub enabled: Option<bool>,
    hidden: u32,
    slots: u8,
    kinds: BTreeMap<String, ItemTable>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ItemTable {
    enabled: Option<bool>,
    description: String,
    instant: bool,
    experience: u32,
    refills: bool,
    on_user: DoseTable,
    inflicts: DoseTable,
    radius: f64,
    runner: Option<RunnerTable>,
}

impl ItemsTable {
    pub fn build(&self, context: Context) -> Result<Items, Error> {
        let item = |name: &String, table: &ItemTable| {
            Ok::<_, Error>(Item {
                name: name.clone(),
                description: table.description.clone(),
                is_instant: table.instant,
                experience: table.experience,
                refills: table.refills,
                on_user: context.doses("on_user", &table.on_user)?,
                inflicts: context.doses("inflicts", &table.inflicts)?,
                radius: thousandths("radius", table.radius, 0.0, 4096.0)?,
                runner: table.runner.as_ref().map(|runner| runner.build(context.units)).transpose()?,
            })
        };
        let enabled = self.kinds.iter().filter(|(_, table)| table.enabled != Some(false));
        let kinds = enabled.map(|(name, table)| item(name, table).map_err(|e| e.at(format!("items.kinds.{name}"))));
        Ok(Items { hidden: self.hidden, slots: self.slots, kinds: kinds.collect::<Result<_, _>>()? })
    }
}
