//! Items: obstacles hide them, and players pick them up and use them.

mod hiding;
pub(crate) mod runners;
mod table;

use std::collections::BTreeMap;

use paintwar_motion::{Tile, tile_at};
use paintwar_territory::{Cell, Rect, Tick};
use runners::Runner;
pub use runners::RunnerKind;
use serde::{Deserialize, Serialize};

use crate::{
    Abilities, Command, Error, Moment, Player, PlayerId, Refusal, Thing, TimedStatus,
    checksum::fold,
    core::{Core, Hit, TickEvent, is_within},
    error::{invalid, require_sound, within},
    part::Part,
    settings::{MAX_KINDS, check_name},
};

const MAX_HIDDEN: u32 = 4096;

/// The kinds of item, and where every item is.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Items {
    /// How many obstacles hide one at the start.
    hidden: u32,
    /// How many a player can carry.
    pub slots: u8,
    /// The kinds, which are equally likely.
    pub kinds: Vec<Item>,
    /// The kind that each obstacle still hides, by its index.
    pub(crate) in_obstacles: BTreeMap<u32, u8>,
    /// In order of id.
    pub(crate) lying: Vec<LyingItem>,
    pub(crate) carried: BTreeMap<PlayerId, Carried>,
    /// In order of id.
    pub(crate) runners: Vec<Runner>,
    /// The tiles that players have been on in this tick.
    #[serde(skip)]
    visits: Vec<(Tile, PlayerId)>,
}

/// A kind of item. It does all that it has a value for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    pub on_user: Vec<TimedStatus>,
    /// On the rivals within `radius`, or on the one that its runner meets.
    pub inflicts: Vec<TimedStatus>,
    /// In thousandths of a tile.
    pub radius: u32,
    /// What it sends out.
    pub runner: Option<RunnerKind>,
}

/// An item that can be picked up.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct LyingItem {
    pub(crate) id: u32,
    /// Its position among the kinds.
    pub kind: u8,
    /// Where it lies.
    pub tile: Tile,
    pub(crate) since: Tick,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Carried {
    /// The kind in each slot.
    pub slots: Vec<Option<u8>>,
    /// The slot that the next tick uses.
    pub using: Option<u8>,
}

impl Item {
    fn check(&self) -> Result<(), Error> {
        check_name(&self.name)?;
        within("the length of `description`", self.description.len(), 0, 200)?;
        if !self.inflicts.is_empty() && self.radius == 0 && !self.runner.is_some_and(|runner| runner.seeks) {
            return invalid("`inflicts` needs a `radius`, or a `runner` that `seeks`");
        }
        self.runner.iter().try_for_each(RunnerKind::check)
    }
}

impl Items {
    /// The items that can be picked up.
    pub fn lying(&self) -> &[LyingItem] {
        &self.lying
    }

    /// The kind of item in each of a player's slots.
    pub fn slots_of(&self, player: PlayerId) -> &[Option<u8>] {
        self.carried.get(&player).map_or(&[], |carried| &carried.slots)
    }

    /// The kind at a position.
    pub fn kind(&self, kind: u8) -> &Item {
        &self.kinds[usize::from(kind)]
    }

    /// Gives an item to all who reached it in this tick and have room. Returns whether anyone did.
    fn offer(&mut self, item: LyingItem, core: &mut Core) -> bool {
        let first = self.visits.partition_point(|&(tile, _)| tile < item.tile);
        let end = self.visits.partition_point(|&(tile, _)| tile <= item.tile);
        let mut is_taken = false;
        for visit in first..end {
            let id = self.visits[visit].1;
            let Ok(player) = core.position_of(id) else { continue };
            if self.kind(item.kind).is_instant {
                self.act(item.kind, player, core.next_tick() + 1, core);
            } else if !self.put_in_slot(item.kind, id) {
                continue;
            }
            is_taken = true;
            let id = core.progress.players[player].id;
            core.announce(TickEvent::ItemShown { player: id, kind: item.kind, moment: "picked_up" });
            core.announce(TickEvent::PickedUp(id));
        }
        is_taken
    }

    fn put_in_slot(&mut self, kind: u8, player: PlayerId) -> bool {
        let Some(carried) = self.carried.get_mut(&player) else { return false };
        let Some(free) = carried.slots.iter_mut().find(|slot| slot.is_none()) else { return false };
        *free = Some(kind);
        true
    }

    /// An item does its work for the player at a position. Any statuses on its user hold from `since`.
    fn act(&mut self, kind: u8, player: usize, since: Tick, core: &mut Core) {
        let item = &self.kinds[usize::from(kind)];
        let user = &core.progress.players[player];
        let (id, team, position) = (user.id, user.team, user.position());
        core.announce(TickEvent::StatusesGiven { player: id, statuses: item.on_user.clone(), since });
        core.announce(TickEvent::Earned { player: id, experience: item.experience });
        if item.refills {
            let tick = core.next_tick();
            core.progress.players[player].ready_at.fill(tick);
            core.outcome.refilled.push(id);
        }
        if item.radius > 0 {
            let hit = Hit { by: id, cause: item.name.clone(), statuses: item.inflicts.clone(), ..Hit::default() };
            core.strike(&hit, |other| other.team != team && is_within(other.position, position, item.radius));
        }
        if let Some(runner) = item.runner {
            self.runners.push(runner.release(kind, player, core));
        }
        core.announce(TickEvent::ItemShown { player: id, kind, moment: "used" });
    }

    fn show(&self, moment: &'static str, kind: u8, player: usize, core: &mut Core) {
        let player = &core.progress.players[player];
        core.outcome.geared.push(player.id);
        core.outcome.moments.push(Moment { name: self.kind(kind).name.clone(), ..Moment::of(moment, player) });
    }

    fn is_sound(&self, core: &Core) -> bool {
        let is_known = |kind: u8| usize::from(kind) < self.kinds.len();
        let tiles = core.territory.cells().len();
        self.in_obstacles.iter().all(|(&index, &kind)| (index as usize) < tiles && is_known(kind))
            && self.lying.iter().all(|item| is_known(item.kind) && core.cell(item.tile).is_some())
            && self.carried.values().all(|carried| carried.slots.iter().flatten().all(|&kind| is_known(kind)))
            && self.runners.iter().all(|runner| is_known(runner.item) && runner.is_sound(core))
    }
}

impl Part for Items {
    fn check(&self, core: &Core) -> Result<(), Error> {
        within("items.hidden", self.hidden, 0, MAX_HIDDEN)?;
        within("items.slots", self.slots, self.kinds.iter().any(|item| !item.is_instant).into(), 8)?;
        within("the number of `items.kinds`", self.kinds.len(), 1, MAX_KINDS)?;
        for item in &self.kinds {
            item.check().map_err(|error| error.at(format!("items.kinds.{}", item.name)))?;
        }
        require_sound(self.is_sound(core), "items")
    }

    fn begin(&mut self, secret: u64, core: &Core) {
        self.in_obstacles = hiding::hide(self.hidden, self.kinds.len(), &core.territory, secret);
    }

    fn on_join(&mut self, player: usize, core: &mut Core) {
        let id = core.progress.players[player].id;
        self.carried.insert(id, Carried { slots: vec![None; self.slots.into()], using: None });
        core.next_outcome.geared.push(id);
    }

    fn on_leave(&mut self, player: &Player) {
        self.carried.remove(&player.id);
    }

    fn check_command(&self, command: &Command, player: &Player, _: &Core) -> Result<(), Refusal> {
        let Command::UseItem { slot, .. } = *command else { return Ok(()) };
        match self.slots_of(player.id).get(usize::from(slot)) {
            None => return Err(Refusal::NotInRules("such slot for an item")),
            Some(None) => return Err(Refusal::NotReady("that slot is empty")),
            Some(Some(_)) => {}
        }
        if player.is_out {
            return Err(Refusal::NotReady("the player is not on the board"));
        }
        if self.carried[&player.id].using.is_some() {
            return Err(Refusal::NotReady("a player can use one item a tick"));
        }
        Ok(())
    }

    fn take_command(&mut self, command: &Command, _: &mut Core) -> bool {
        let Command::UseItem { player, slot, .. } = *command else { return false };
        self.carried.entry(player).and_modify(|carried| carried.using = Some(slot));
        true
    }

    fn before_tick(&mut self) {
        self.visits.clear();
    }

    fn before_player(&mut self, player: usize, _: &Abilities, core: &mut Core) {
        if let Some(carried) = self.carried.get_mut(&core.progress.players[player].id)
            && let Some(slot) = carried.using.take()
            && let Some(kind) = carried.slots.get_mut(usize::from(slot)).and_then(Option::take)
        {
            self.act(kind, player, core.next_tick(), core);
        }
    }

    fn after_players(&mut self, core: &mut Core) {
        // Runners go first, so one that a pick-up sends out first moves in the next tick.
        self.runners.retain_mut(|runner| runner.run(&self.kinds[usize::from(runner.item)], core));
        if self.lying.is_empty() {
            return;
        }
        self.visits.extend(core.players_on_board().map(|player| (player.tile(), player.id)));
        self.visits.sort_unstable();
        self.visits.dedup();
        let mut lying = std::mem::take(&mut self.lying);
        lying.retain(|&item| {
            let is_taken = self.offer(item, core);
            if is_taken {
                core.outcome.gone.push((item.id, Rect::tile(item.tile.0, item.tile.1)));
            }
            !is_taken
        });
        self.lying = lying;
    }

    /// Puts out the items whose obstacles the tick has broken.
    fn after_board(&mut self, core: &mut Core) {
        let mut found = Vec::new();
        for run in core.territory.changes().runs.iter().filter(|run| run.cell != Cell::OBSTACLE) {
            found.extend(self.in_obstacles.range(run.index..run.index + run.len).map(|(&index, &kind)| (index, kind)));
        }
        for (index, kind) in found {
            self.in_obstacles.remove(&index);
            let tile = (index % core.territory.width(), index / core.territory.width());
            self.lying.push(LyingItem { id: core.new_thing(), kind, tile, since: core.territory.tick() });
        }
    }

    fn hear(&mut self, event: &TickEvent, core: &mut Core) {
        if let TickEvent::Arrived(arrival) = event {
            self.visits.push((arrival.to, arrival.player));
        } else if let TickEvent::ItemShown { player, kind, moment } = *event
            && let Ok(position) = core.position_of(player)
        {
            self.show(moment, kind, position, core);
        }
    }

    fn add_things<'a>(&'a self, _: &Core, things: &mut Vec<Thing<'a>>) {
        for item in &self.lying {
            let name = &self.kind(item.kind).name;
            things.push(Thing { name, starts_at: item.since, ..Thing::on_tile(item.id, "item", item.tile) });
        }
        for runner in &self.runners {
            things.push(Thing {
                name: &self.kind(runner.item).name,
                owner: runner.owner,
                team: runner.team,
                position: runner.position,
                velocity: runner.velocity,
                starts_at: runner.since,
                ends_at: runner.ends_at,
                ..Thing::on_tile(runner.id, "runner", tile_at(runner.position))
            });
        }
    }

    fn checksum(&self) -> u32 {
        let mut sum = fold(self.in_obstacles.len() as u32, self.lying.iter().map(|item| item.id));
        for carried in self.carried.values() {
            sum = fold(sum, carried.slots.iter().map(|slot| slot.map_or(0, |kind| u32::from(kind) + 1)));
        }
        for runner in &self.runners {
            sum = fold(sum, [runner.id, runner.position[0] as u32, runner.position[1] as u32]);
        }
        sum
    }
}
