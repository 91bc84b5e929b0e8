//! `[items]` in a preset.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Item, Items, RunnerKind};
use crate::{
    Error,
    part::{FromPreset, PresetContext},
    settings::{TimedStatusTable, Units, required, thousandths},
};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ItemsTable {
    enabled: Option<bool>,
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
    on_user: TimedStatusTable,
    inflicts: TimedStatusTable,
    radius: f64,
    runner: Option<RunnerTable>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RunnerTable {
    tiles_per_second: Option<f64>,
    seconds: Option<f64>,
    seeks: bool,
    paints: bool,
}

impl FromPreset for Items {
    type Table = ItemsTable;

    fn from_preset(table: Option<&ItemsTable>, context: PresetContext) -> Result<Option<Self>, Error> {
        let Some(table) = table.filter(|table| table.enabled != Some(false)) else { return Ok(None) };
        let mut kinds = Vec::new();
        for (name, item) in table.kinds.iter().filter(|(_, item)| item.enabled != Some(false)) {
            kinds.push(item.build(name, context.units).map_err(|error| error.at(format!("items.kinds.{name}")))?);
        }
        Ok(Some(Self { hidden: table.hidden, slots: table.slots, kinds, ..Self::default() }))
    }
}

impl ItemTable {
    fn build(&self, name: &str, units: Units) -> Result<Item, Error> {
        Ok(Item {
            name: name.into(),
            description: self.description.clone(),
            is_instant: self.instant,
            experience: self.experience,
            refills: self.refills,
            on_user: units.timed_statuses("on_user", &self.on_user)?,
            inflicts: units.timed_statuses("inflicts", &self.inflicts)?,
            radius: thousandths("radius", self.radius, 0.0, 4096.0)?,
            runner: self.runner.as_ref().map(|runner| runner.build(units)).transpose()?,
        })
    }
}

impl RunnerTable {
    fn build(&self, units: Units) -> Result<RunnerKind, Error> {
        let speed_key = "runner.tiles_per_second";
        Ok(RunnerKind {
            speed: units.speed(speed_key, required(speed_key, self.tiles_per_second)?)?,
            ticks: units.required_ticks("runner.seconds", self.seconds)?,
            seeks: self.seeks,
            paints: self.paints,
        })
    }
}
