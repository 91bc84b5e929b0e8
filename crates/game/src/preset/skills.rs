//! A skill as its designer writes it.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::{
    Effect, Error, Skill, Traits, Upgrade,
    error::invalid,
    settings::{MAX_KINDS, TimedStatusTable, Units},
    skill::parse_pattern,
};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SkillTable {
    pub enabled: Option<bool>,
    effect: Effect,
    pattern: String,
    reach: u32,
    pub cooldown_seconds: Option<f64>,
    weapon: bool,
    inflicts: TimedStatusTable,
    on_user: TimedStatusTable,
    sets_off_mines: bool,
    level: BTreeMap<String, UpgradeTable>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct UpgradeTable {
    pattern: Option<String>,
    reach: Option<u32>,
}

impl SkillTable {
    pub fn build(&self, name: &str, units: Units) -> Result<Skill, Error> {
        let pattern = parse_pattern(&self.pattern)?;
        Ok(Skill {
            name: name.into(),
            effect: self.effect,
            reach: self.reach,
            cooldown_ticks: units.required_ticks("cooldown_seconds", self.cooldown_seconds)?,
            traits: Traits {
                is_weapon: self.weapon,
                inflicts: units.timed_statuses("inflicts", &self.inflicts)?,
                on_user: units.timed_statuses("on_user", &self.on_user)?,
                sets_off_mines: self.sets_off_mines,
                upgrades: self.upgrades(&pattern)?,
            },
            pattern,
        })
    }

    /// What a level leaves out stays as it was at the one before.
    fn upgrades(&self, first: &[(i8, i8)]) -> Result<Vec<Upgrade>, Error> {
        let mut by_level = BTreeMap::new();
        for (key, table) in &self.level {
            let Some(level) = key.parse::<u8>().ok().filter(|&level| (2..=MAX_KINDS).contains(&level.into())) else {
                return invalid(format!("`level.{key}`: a level is a number from 2 to {MAX_KINDS}"));
            };
            by_level.insert(level, table);
        }
        let (mut pattern, mut reach, mut upgrades) = (first.to_vec(), self.reach, Vec::new());
        for (level, table) in by_level {
            if let Some(text) = &table.pattern {
                pattern = parse_pattern(text).map_err(|error| error.at(format!("level.{level}")))?;
            }
            reach = table.reach.unwrap_or(reach);
            upgrades.push(Upgrade { level_index: level - 1, pattern: pattern.clone(), reach });
        }
        Ok(upgrades)
    }
}
