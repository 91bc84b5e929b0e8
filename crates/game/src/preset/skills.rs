//! A skill as its designer writes it.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::{
    Effect, Error, Skill, Traits, Upgrade, invalid,
    parts::{
        MAX_KINDS,
        statuses::{Context, DoseTable},
    },
    skill::parse_pattern,
    units::required,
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
    inflicts: DoseTable,
    on_user: DoseTable,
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
    pub fn build(&self, name: &str, context: Context) -> Result<Skill, Error> {
        let cooldown = required("cooldown_seconds", self.cooldown_seconds)?;
        let pattern = parse_pattern(&self.pattern)?;
        Ok(Skill {
            name: name.into(),
            effect: self.effect,
            reach: self.reach,
            cooldown_ticks: context.units.ticks("cooldown_seconds", cooldown)?.max(1),
            traits: Traits {
                is_weapon: self.weapon,
                inflicts: context.doses("inflicts", &self.inflicts)?,
                on_user: context.doses("on_user", &self.on_user)?,
                sets_off_mines: self.sets_off_mines,
                upgrades: self.upgrades(&pattern)?,
            },
            pattern,
        })
    }

    /// What a level leaves out stays as it was at the one before.
    fn upgrades(&self, first: &[(i8, i8)]) -> Result<Vec<Upgrade>, Error> {
        let mut by_rank = BTreeMap::new();
        for (key, table) in &self.level {
            let Some(level) = key.parse::<u8>().ok().filter(|&level| (2..=MAX_KINDS).contains(&level.into())) else {
                return invalid(format!("`level.{key}`: a level is a number from 2 to {MAX_KINDS}"));
            };
            by_rank.insert(level - 1, table);
        }
        let mut last = Upgrade { rank: 0, pattern: first.to_vec(), reach: self.reach };
        let upgrade = |(rank, table): (u8, &UpgradeTable)| {
            if let Some(text) = &table.pattern {
                last.pattern = parse_pattern(text).map_err(|error| error.at(format!("level.{}", rank + 1)))?;
            }
            (last.rank, last.reach) = (rank, table.reach.unwrap_or(last.reach));
            Ok(last.clone())
        };
        by_rank.into_iter().map(upgrade).collect()
    }
}
