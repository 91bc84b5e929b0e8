//! Levels: experience comes from tiles and items, and makes a player faster and its skills stronger.

use std::collections::{BTreeMap, BTreeSet};

use paintwar_territory::Op;
use serde::{Deserialize, Serialize};

use crate::{
    Abilities, Error, Moment, Player, PlayerId,
    checksum::fold,
    core::{Contribution, Core, TickEvent},
    error::{invalid, within},
    part::{FromPreset, Part, PresetContext},
    settings::{MAX_KINDS, thousandths},
};

/// The levels, what earns experience, and what each player has earned.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Levels {
    /// From level 1.
    pub steps: Vec<Level>,
    /// For a bare tile claimed.
    for_claiming: u32,
    /// For an enemy tile made neutral.
    for_erasing: u32,
    /// For claiming with a skill a tile that is an enemy's, or that a player has made neutral.
    for_taking: u32,
    /// For picking up an item.
    for_item: u32,
    /// A player who has earned nothing has no entry.
    #[serde(default)]
    pub(crate) experience: BTreeMap<PlayerId, u32>,
    /// The indexes of the bare tiles that a player made neutral.
    #[serde(default)]
    pub(crate) erased: BTreeSet<u32>,
}

/// One level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Level {
    /// The experience that it needs.
    pub experience: u32,
    /// What speeds are multiplied by, in thousandths.
    pub speed_factor: u32,
    /// What cooldowns are multiplied by, in thousandths.
    pub cooldown_factor: u32,
}

impl Levels {
    /// All that a player has earned.
    pub fn experience_of(&self, player: PlayerId) -> u32 {
        self.experience.get(&player).copied().unwrap_or(0)
    }

    /// A player's level, counted from 0.
    fn level_index_of(&self, player: PlayerId) -> u8 {
        let experience = self.experience_of(player);
        self.steps.partition_point(|level| level.experience <= experience) as u8 - 1
    }

    fn give(&mut self, id: PlayerId, experience: u32, core: &mut Core) {
        // A mine or a runner may outlast its player.
        let Ok(player) = core.player(id) else { return };
        if experience == 0 {
            return;
        }
        let level_before = self.level_index_of(id);
        self.experience.insert(id, self.experience_of(id).saturating_add(experience));
        if self.level_index_of(id) > level_before {
            core.outcome.moments.push(Moment::of("level", player));
        }
        core.outcome.geared.push(id);
    }
}

/// The edits that changed a tile's owner as their players meant them to, with one for each player and tile.
fn successful_edits(core: &Core) -> Vec<Contribution> {
    let mut edits = Vec::new();
    for edit in &core.contributions {
        let owner = core.cell(edit.tile).and_then(|cell| cell.owner());
        if matches!(edit.op, Op::Paint(_) | Op::Erase) && owner != edit.before.owner() && owner == edit.op.team() {
            edits.push(*edit);
        }
    }
    edits.sort_by_key(|edit| (edit.player, edit.tile, !edit.with_skill));
    edits.dedup_by_key(|edit| (edit.player, edit.tile));
    edits
}

impl Part for Levels {
    fn check(&self, _: &Core) -> Result<(), Error> {
        within("the length of `levels.experience`", self.steps.len(), 1, MAX_KINDS)?;
        if self.steps[0].experience != 0 || !self.steps.is_sorted_by(|a, b| a.experience < b.experience) {
            return invalid("`levels.experience` must start at 0 and rise");
        }
        for level in &self.steps {
            within("a level's speed factor, in thousandths", level.speed_factor, 10, 4000)?;
            within("a level's cooldown factor, in thousandths", level.cooldown_factor, 10, 4000)?;
        }
        Ok(())
    }

    fn on_join(&mut self, player: usize, core: &mut Core) {
        core.next_outcome.geared.push(core.progress.players[player].id);
    }

    fn on_leave(&mut self, player: &Player) {
        self.experience.remove(&player.id);
    }

    fn after_board(&mut self, core: &mut Core) {
        let width = core.territory.width();
        let index_of = |edit: &Contribution| edit.tile.1 * width + edit.tile.0;
        let edits = successful_edits(core);
        for edit in &edits {
            let was_fought_for = edit.before.is_painted() || self.erased.contains(&index_of(edit));
            let experience = if edit.op == Op::Erase {
                self.for_erasing
            } else if edit.with_skill && was_fought_for {
                self.for_taking
            } else {
                self.for_claiming
            };
            self.give(edit.player, experience, core);
        }
        for run in core.territory.changes().runs.iter().filter(|run| !run.cell.is_bare_floor()) {
            while let Some(&index) = self.erased.range(run.index..run.index + run.len).next() {
                self.erased.remove(&index);
            }
        }
        self.erased.extend(edits.iter().filter(|edit| edit.op == Op::Erase).map(index_of));
    }

    fn hear(&mut self, event: &TickEvent, core: &mut Core) {
        if let TickEvent::Earned { player, experience } = *event {
            self.give(player, experience, core);
        } else if let TickEvent::PickedUp(player) = *event {
            self.give(player, self.for_item, core);
        }
    }

    fn adjust(&self, player: &Player, abilities: &mut Abilities) {
        abilities.level_index = self.level_index_of(player.id);
        let level = self.steps[usize::from(abilities.level_index)];
        abilities.speeds.scale(level.speed_factor);
        abilities.cooldown_factor = level.cooldown_factor;
    }

    fn checksum(&self) -> u32 {
        fold(self.erased.len() as u32, self.experience.values().copied())
    }
}

/// `[levels]`
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LevelsTable {
    enabled: Option<bool>,
    experience: Vec<u32>,
    tiles_per_second: Vec<f64>,
    cooldown_factor: Vec<f64>,
    for_claiming: u32,
    for_erasing: u32,
    for_taking: u32,
    for_item: u32,
}

impl FromPreset for Levels {
    type Table = LevelsTable;

    fn from_preset(table: Option<&LevelsTable>, context: PresetContext) -> Result<Option<Self>, Error> {
        let Some(table) = table.filter(|table| table.enabled != Some(false)) else { return Ok(None) };
        for (key, list) in [("tiles_per_second", &table.tiles_per_second), ("cooldown_factor", &table.cooldown_factor)]
        {
            if !list.is_empty() && list.len() != table.experience.len() {
                let (found, levels) = (list.len(), table.experience.len());
                return invalid(format!("`levels.{key}` has {found} entries, but `levels.experience` has {levels}"));
            }
        }
        let (plain_speed, mut steps) = (context.tiles_per_second, Vec::new());
        for (index, &experience) in table.experience.iter().enumerate() {
            let speed = table.tiles_per_second.get(index).copied().unwrap_or(plain_speed);
            within("levels.tiles_per_second", speed, plain_speed / 4.0, plain_speed * 4.0)?;
            let cooldown = table.cooldown_factor.get(index).copied().unwrap_or(1.0);
            steps.push(Level {
                experience,
                speed_factor: (speed / plain_speed * 1000.0).round() as u32,
                cooldown_factor: thousandths("levels.cooldown_factor", cooldown, 0.01, 4.0)?,
            });
        }
        Ok(Some(Self {
            steps,
            for_claiming: table.for_claiming,
            for_erasing: table.for_erasing,
            for_taking: table.for_taking,
            for_item: table.for_item,
            experience: BTreeMap::new(),
            erased: BTreeSet::new(),
        }))
    }
}
