//! The rules that a preset switches on, each in a file of its own, with the TOML table that tunes it.
//!
//! Checkpoints hold these types by the names of their fields, so a new field needs `#[serde(default)]`.

pub(crate) mod events;
pub(crate) mod free_movement;
pub(crate) mod impact;
pub(crate) mod items;
pub(crate) mod levels;
pub(crate) mod lives;
pub(crate) mod mines;
pub(crate) mod runners;
pub(crate) mod statuses;
mod teleport;
pub(crate) mod things;
pub(crate) mod trails;

use events::Event;
use free_movement::FreeMovement;
use items::Items;
use levels::Levels;
use mines::Mines;
use paintwar_territory::Tick;
use serde::{Deserialize, Serialize};
use statuses::{ActiveStatus, Status};
use trails::Trails;

use crate::{Error, Rules, fold, rules::MAX_TICKS, within};

/// The most kinds of status, of item and of event, and the most levels.
pub(crate) const MAX_KINDS: usize = 32;

/// The optional rules. With none of them, players walk from tile to tile and cannot touch each other.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Parts {
    /// Players move in any direction.
    pub free_movement: Option<FreeMovement>,
    /// What can be wrong, or right, with a player for a time.
    pub statuses: Vec<Status>,
    /// Players grow stronger.
    pub levels: Option<Levels>,
    /// What a skill with the effect `mine` lays.
    pub mines: Option<Mines>,
    /// What obstacles hide.
    pub items: Option<Items>,
    /// What happens to everyone at set times.
    pub events: Vec<Event>,
    /// Players leave trails, take what their loops surround, and die.
    pub trails: Option<Trails>,
    /// How long before the end clients are asked to hide the scores, or 0 for never.
    pub hide_scores_ticks: Tick,
}

impl Parts {
    pub(crate) fn are_used(&self) -> bool {
        *self != Self::default()
    }

    /// The limits that a tick relies on, whether the rules came from a preset or from a checkpoint.
    pub(crate) fn check(&self, rules: &Rules, seats: u64) -> Result<(), Error> {
        within("the number of statuses", self.statuses.len(), 0, MAX_KINDS)?;
        within("the number of events", self.events.len(), 0, MAX_KINDS)?;
        within("match.hide_scores_seconds, in ticks", self.hide_scores_ticks, 0, MAX_TICKS)?;
        self.free_movement.iter().try_for_each(FreeMovement::check)?;
        self.statuses.iter().try_for_each(|it| it.check().map_err(|e| e.at(format!("statuses.{}", it.name))))?;
        self.trails.iter().try_for_each(|trails| trails.check(rules))?;
        self.levels.iter().try_for_each(Levels::check)?;
        self.mines.iter().try_for_each(|mines| mines.check(rules, seats))?;
        self.items.iter().try_for_each(|items| items.check(rules))?;
        self.events.iter().try_for_each(|it| it.check(rules).map_err(|e| e.at(format!("events.{}", it.name))))
    }
}

/// What a player has gained, and what it is under.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Gear {
    /// All that it has earned.
    pub experience: u32,
    /// Its level less one.
    pub rank: u8,
    /// The position of its weapon among the skills, if the rules have weapons.
    pub weapon: Option<u8>,
    /// Whether it has used that weapon, which settles the choice.
    pub has_fired: bool,
    /// For each slot, the position of the item's kind in the rules.
    pub items: Vec<Option<u8>>,
    /// In the order of the rules.
    pub statuses: Vec<ActiveStatus>,
    /// The slot that the next tick uses.
    pub(crate) using: Option<u8>,
}

impl Gear {
    pub(crate) fn new(rules: &Rules) -> Self {
        Self {
            weapon: rules.skills.iter().position(|skill| skill.traits.is_weapon).map(|position| position as u8),
            items: vec![None; rules.parts.items.as_ref().map_or(0, |items| items.slots.into())],
            ..Self::default()
        }
    }

    pub(crate) fn fits(&self, rules: &Rules) -> bool {
        let kinds = rules.parts.items.as_ref().map_or(0, |items| items.kinds.len());
        usize::from(self.rank) < rules.parts.levels.as_ref().map_or(1, |levels| levels.steps.len())
            && self.weapon.is_none_or(|weapon| usize::from(weapon) < rules.skills.len())
            && self.items.len() == Self::new(rules).items.len()
            && self.items.iter().flatten().all(|&kind| usize::from(kind) < kinds)
            && self.statuses.is_sorted_by(|a, b| a.status < b.status)
            && self.statuses.iter().all(|active| usize::from(active.status) < rules.parts.statuses.len())
    }

    pub(crate) fn digest(&self) -> u32 {
        let held = [&self.weapon].into_iter().chain(&self.items).map(|held| held.map_or(0, |at| u32::from(at) + 1));
        let statuses = self.statuses.iter().flat_map(|active| [active.status.into(), active.until]);
        held.chain(statuses).fold(self.experience, fold)
    }
}

/// The entry for a rank in a list that goes by level. The last one holds for all higher levels.
pub(crate) fn at_rank<T>(list: &[T], rank: u8) -> &T {
    &list[usize::from(rank).min(list.len() - 1)]
}
