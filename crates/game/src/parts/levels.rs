//! Levels: experience comes from tiles and items, and makes a player faster and its skills stronger.

use paintwar_territory::{Cell, Op, Territory};
use serde::{Deserialize, Serialize};

use super::{MAX_KINDS, things::Field};
use crate::{Error, Moment, MomentKind, Outcome, Player, PlayerId, invalid, units::thousandths, within};

/// The levels, and what earns experience.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Levels {
    /// From level 1.
    pub steps: Vec<Level>,
    /// For a bare tile claimed.
    pub for_claiming: u32,
    /// For an enemy tile made neutral.
    pub for_erasing: u32,
    /// For claiming with a skill a tile that is an enemy's, or that a player has made neutral.
    pub for_taking: u32,
    /// For picking up an item.
    pub for_item: u32,
}

/// One level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Level {
    /// The experience that it needs.
    pub experience: u32,
    /// What speeds are multiplied by, in thousandths.
    pub speed_factor: u32,
    /// What cooldowns are multiplied by, in thousandths.
    pub cooldown_factor: u32,
}

/// An edit of one tile that may earn experience, if the tick bears it out.
#[derive(Clone, Copy)]
pub struct Deed {
    pub player: PlayerId,
    pub tile: (u32, u32),
    pub op: Op,
    pub before: Cell,
    pub with_skill: bool,
}

impl Levels {
    pub(crate) fn check(&self) -> Result<(), Error> {
        within("the length of `levels.experience`", self.steps.len(), 1, MAX_KINDS)?;
        if self.steps[0].experience != 0 || !self.steps.is_sorted_by(|a, b| a.experience < b.experience) {
            return invalid("`levels.experience` must start at 0 and rise");
        }
        let mut factors = self.steps.iter().flat_map(|level| [level.speed_factor, level.cooldown_factor]);
        factors.try_for_each(|factor| within("a level's factor, in thousandths", factor, 10, 4000).map(drop))
    }

    pub(crate) fn give(&self, player: &mut Player, experience: u32, outcome: &mut Outcome) {
        if experience == 0 {
            return;
        }
        let gear = &mut player.gear;
        gear.experience = gear.experience.saturating_add(experience);
        let rank = self.steps.partition_point(|level| level.experience <= gear.experience) as u8 - 1;
        outcome.geared.push(player.id);
        if std::mem::replace(&mut gear.rank, rank) < rank {
            outcome.moments.push(Moment::of(MomentKind::Level, player));
        }
    }

    /// To be called once the territory has run the tick.
    pub(crate) fn reward(
        &self,
        mut deeds: Vec<Deed>,
        (players, field): (&mut [Player], &mut Field),
        territory: &Territory,
        outcome: &mut Outcome,
    ) {
        let index = |(x, y): (u32, u32)| y * territory.width() + x;
        let owner = |deed: &Deed| territory.cells()[index(deed.tile) as usize].owner();
        deeds.retain(|deed| matches!(deed.op, Op::Paint(_) | Op::Erase));
        deeds.retain(|deed| owner(deed) != deed.before.owner() && owner(deed) == deed.op.team());
        deeds.sort_by_key(|deed| (deed.player, deed.tile, !deed.with_skill));
        deeds.dedup_by_key(|deed| (deed.player, deed.tile));
        for deed in &deeds {
            let was_fought_for = deed.before.is_painted() || field.erased.contains(&index(deed.tile));
            let experience = match deed.op.team() {
                None => self.for_erasing,
                Some(_) if deed.with_skill && was_fought_for => self.for_taking,
                Some(_) => self.for_claiming,
            };
            if let Ok(at) = players.binary_search_by_key(&deed.player, |player| player.id) {
                self.give(&mut players[at], experience, outcome);
            }
        }
        for run in territory.changes().runs.iter().filter(|run| !run.cell.is_bare_floor()) {
            while let Some(&index) = field.erased.range(run.index..run.index + run.len).next() {
                field.erased.remove(&index);
            }
        }
        field.erased.extend(deeds.iter().filter(|deed| deed.op == Op::Erase).map(|deed| index(deed.tile)));
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LevelsTable {
    pub enabled: Option<bool>,
    experience: Vec<u32>,
    tiles_per_second: Vec<f64>,
    cooldown_factor: Vec<f64>,
    for_claiming: u32,
    for_erasing: u32,
    for_taking: u32,
    for_item: u32,
}

impl LevelsTable {
    pub fn build(&self, plain_speed: f64) -> Result<Levels, Error> {
        for (key, list) in [("tiles_per_second", &self.tiles_per_second), ("cooldown_factor", &self.cooldown_factor)] {
            if !list.is_empty() && list.len() != self.experience.len() {
                let (found, levels) = (list.len(), self.experience.len());
                return invalid(format!("`levels.{key}` has {found} entries, but `levels.experience` has {levels}"));
            }
        }
        let level = |(rank, &experience): (usize, &u32)| {
            let speed = self.tiles_per_second.get(rank).copied().unwrap_or(plain_speed);
            let speed = within("levels.tiles_per_second", speed, plain_speed / 4.0, plain_speed * 4.0)?;
            let cooldown = self.cooldown_factor.get(rank).copied().unwrap_or(1.0);
            Ok(Level {
                experience,
                speed_factor: (speed / plain_speed * 1000.0).round() as u32,
                cooldown_factor: thousandths("levels.cooldown_factor", cooldown, 0.01, 4.0)?,
            })
        };
        let Self { for_claiming, for_erasing, for_taking, for_item, .. } = *self;
        let steps = self.experience.iter().enumerate().map(level).collect::<Result<_, Error>>()?;
        Ok(Levels { steps, for_claiming, for_erasing, for_taking, for_item })
    }
}
