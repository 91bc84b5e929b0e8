//! What is on the board besides paint and players, and the moments that clients mark with a flash or a sound.

use std::collections::{BTreeMap, BTreeSet};

use paintwar_territory::{Rect, Team, Territory, Tick};
use serde::{Deserialize, Serialize};

use super::{events::EventShape, free_movement::FULL};
use crate::{Direction, Outcome, Player, PlayerId, Record, Rules, fold};

/// A mine, an item, a runner or a warning.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Thing {
    /// Its number in the match, from 1.
    pub id: u32,
    /// What it is.
    pub kind: ThingKind,
    /// Whose it is, or 0. That player may have left.
    pub owner: PlayerId,
    /// Its owner's team, or 0.
    pub team: Team,
    /// Across and down, in thousandths of a tile from the centre of the first tile.
    pub position: [i32; 2],
    /// What its position gains in the next tick, unless it turns.
    pub velocity: [i32; 2],
    /// The tick from which a mine warns, or in which a lane's sweep begins; otherwise the tick that made it.
    pub starts_at: Tick,
    /// The tick in which it bursts, strikes or ends. An item has 0.
    pub ends_at: Tick,
}

/// What a [`Thing`] is. Items and events are named by their position in the rules.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ThingKind {
    /// A mine.
    Mine {
        /// Its layer's level less one.
        rank: u8,
        /// Its place in a chain, from 1.
        depth: u8,
        /// The tiles that it would hit now.
        blast: Vec<(u32, u32)>,
    },
    /// An item that can be picked up.
    Item(u8),
    /// What an item has sent out.
    Runner(u8),
    /// A disc that an event has marked.
    Disc(u8),
    /// A lane that an event has marked. The thing's position is the middle of the edge where the sweep begins.
    Lane {
        /// The event.
        event: u8,
        /// The way that it is swept.
        direction: Direction,
        /// Whom it has caught, since it catches nobody twice.
        caught: Vec<PlayerId>,
    },
}

pub fn centre((x, y): (u32, u32)) -> [i32; 2] {
    [x as i32 * FULL, y as i32 * FULL]
}

impl Thing {
    pub(crate) fn new(kind: ThingKind, position: [i32; 2], (starts_at, ends_at): (Tick, Tick)) -> Self {
        Self { id: 0, kind, owner: 0, team: 0, position, velocity: [0, 0], starts_at, ends_at }
    }

    pub(crate) fn owned_by(self, player: &Player) -> Self {
        Self { owner: player.id, team: player.team, ..self }
    }

    /// The tile that its position is in.
    pub fn tile(&self) -> (u32, u32) {
        self.position.map(|at| ((at + FULL / 2) / FULL) as u32).into()
    }

    /// The smallest rectangle that holds all that it covers or threatens.
    pub fn area(&self, rules: &Rules, territory: &Territory) -> Rect {
        let (x, y) = self.tile();
        let around = |at: u32, size: u32| [at.saturating_sub(size.div_ceil(1000)), at + size.div_ceil(1000)];
        let size = |event: u8| rules.parts.events[usize::from(event)].half_size();
        let (across, down) = match self.kind {
            ThingKind::Mine { ref blast, .. } => blast.iter().fold(([x, x], [y, y]), |(across, down), &(x, y)| {
                ([across[0].min(x), across[1].max(x)], [down[0].min(y), down[1].max(y)])
            }),
            ThingKind::Item(_) | ThingKind::Runner(_) => ([x, x], [y, y]),
            ThingKind::Disc(event) => (around(x, size(event)), around(y, size(event))),
            ThingKind::Lane { event, direction, .. } if direction.axis() == 0 => {
                ([0, u32::MAX], around(y, size(event)))
            }
            ThingKind::Lane { event, .. } => (around(x, size(event)), [0, u32::MAX]),
        };
        let length = |[first, last]: [u32; 2], side: u32| last.min(side - 1) - first + 1;
        Rect::new(across[0], down[0], length(across, territory.width()), length(down, territory.height()))
    }

    fn fits(&self, rules: &Rules, territory: &Territory) -> bool {
        let parts = &rules.parts;
        let item = |kind: u8| parts.items.as_ref()?.kinds.get(usize::from(kind));
        let shape = |event: u8| parts.events.get(usize::from(event)).map(|event| event.shape);
        let is_known = match self.kind {
            ThingKind::Mine { depth, ref blast, .. } => {
                parts.mines.is_some() && depth > 0 && blast.iter().all(|&(x, y)| territory.cell(x, y).is_some())
            }
            ThingKind::Item(kind) => item(kind).is_some(),
            ThingKind::Runner(kind) => item(kind).is_some_and(|item| item.runner.is_some()),
            ThingKind::Disc(event) => matches!(shape(event), Some(EventShape::Discs { .. })),
            ThingKind::Lane { event, .. } => matches!(shape(event), Some(EventShape::Lanes { .. })),
        };
        let is_owned = matches!(self.kind, ThingKind::Mine { .. } | ThingKind::Runner(_));
        let last = centre((territory.width() - 1, territory.height() - 1));
        is_known
            && (!is_owned || territory.teams().contains(&self.team))
            && (0..2).all(|axis| (0..=last[axis]).contains(&self.position[axis]))
            && self.velocity.iter().all(|speed| (-8 * FULL..=8 * FULL).contains(speed))
    }

    fn digest(&self) -> u32 {
        let kind = match self.kind {
            ThingKind::Mine { rank, depth, .. } => [0, rank, depth],
            ThingKind::Item(kind) => [1, kind, 0],
            ThingKind::Runner(kind) => [2, kind, 0],
            ThingKind::Disc(event) => [3, event, 0],
            ThingKind::Lane { event, direction, .. } => [4, event, direction as u8],
        };
        let parts = [self.owner, self.position[0] as u32, self.position[1] as u32, self.ends_at];
        kind.map(u32::from).into_iter().chain(parts).fold(self.id, fold)
    }
}

/// A match's things, and what its parts remember of its tiles.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Field {
    /// In order of id.
    pub things: Vec<Thing>,
    last_id: u32,
    /// The kind of item that each obstacle hides, by its index.
    pub hidden: BTreeMap<u32, u8>,
    /// The bare tiles that a player made neutral.
    pub erased: BTreeSet<u32>,
    /// The trails of players who have left since the last tick.
    pub abandoned: Vec<(Team, Vec<(u32, u32)>)>,
    /// Under trails, what those who have left did.
    pub records: Vec<Record>,
}

impl Field {
    pub fn add(&mut self, thing: Thing, outcome: &mut Outcome) {
        self.last_id = self.last_id.wrapping_add(1);
        outcome.things.push((self.last_id, None));
        self.things.push(Thing { id: self.last_id, ..thing });
    }

    pub fn fits(&self, rules: &Rules, territory: &Territory) -> bool {
        let kinds = rules.parts.items.as_ref().map_or(0, |items| items.kinds.len());
        self.things.iter().all(|thing| thing.fits(rules, territory))
            && self.abandoned.iter().all(|(team, tiles)| {
                territory.teams().contains(team) && tiles.iter().all(|&(x, y)| territory.cell(x, y).is_some())
            })
            && self.things.is_sorted_by(|a, b| a.id < b.id)
            && self
                .hidden
                .iter()
                .all(|(&at, &kind)| (at as usize) < territory.cells().len() && usize::from(kind) < kinds)
    }

    pub fn digest(&self) -> u32 {
        self.things.iter().map(Thing::digest).fold(fold(self.hidden.len() as u32, self.erased.len() as u32), fold)
    }
}

/// Something that happened in a tick, and that leaves no state of its own.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Moment {
    /// What it was.
    pub kind: MomentKind,
    /// Whom it happened to, or 0.
    pub player: PlayerId,
    /// Who caused it, or 0.
    pub by: PlayerId,
    /// Where.
    pub tile: (u32, u32),
}

/// What a [`Moment`] was. Items and events are named by their position in the rules.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MomentKind {
    /// The player was hit.
    Hit,
    /// Its shield kept a hit off.
    Blocked,
    /// It reached a new level.
    Level,
    /// It picked up an item.
    PickedUp(u8),
    /// An item of its acted.
    Used(u8),
    /// A mine of its was stolen.
    Stolen,
    /// A mine burst.
    Burst {
        /// Its place in a chain, from 1.
        depth: u8,
        /// The tiles that it hit.
        blast: Vec<(u32, u32)>,
    },
    /// A disc of an event struck.
    Struck(u8),
}

impl Moment {
    pub(crate) fn of(kind: MomentKind, player: &Player) -> Self {
        Self { kind, player: player.id, by: 0, tile: player.tile() }
    }
}
