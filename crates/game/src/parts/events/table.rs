//! `[events.NAME]` in a preset.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Event, Events, Shape};
use crate::{
    Effect, Error,
    error::invalid,
    part::{FromPreset, PresetContext},
    settings::{TimedStatusTable, Units, required, thousandths},
};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EventTable {
    enabled: Option<bool>,
    seconds_left: Option<f64>,
    every_seconds: f64,
    warning_seconds: Option<f64>,
    count: Option<u32>,
    radius: Option<f64>,
    width: Option<f64>,
    tiles_per_second: Option<f64>,
    push: Option<f64>,
    effect: Option<Effect>,
    inflicts: TimedStatusTable,
}

impl FromPreset for Events {
    type Table = BTreeMap<String, EventTable>;

    fn from_preset(tables: Option<&Self::Table>, context: PresetContext) -> Result<Option<Self>, Error> {
        let mut kinds = Vec::new();
        for (name, table) in tables.into_iter().flatten().filter(|(_, table)| table.enabled != Some(false)) {
            kinds.push(table.build(name, context.units).map_err(|error| error.at(format!("events.{name}")))?);
        }
        Ok(if kinds.is_empty() { None } else { Some(Self { kinds, marks: Vec::new() }) })
    }
}

impl EventTable {
    fn build(&self, name: &str, units: Units) -> Result<Event, Error> {
        Ok(Event {
            name: name.into(),
            shape: self.shape(units)?,
            ticks_left: units.ticks("seconds_left", required("seconds_left", self.seconds_left)?)?,
            every_ticks: units.ticks("every_seconds", self.every_seconds)?,
            warning_ticks: units.required_ticks("warning_seconds", self.warning_seconds)?,
            count: self.count.unwrap_or(1),
            effect: self.effect,
            inflicts: units.timed_statuses("inflicts", &self.inflicts)?,
        })
    }

    fn shape(&self, units: Units) -> Result<Shape, Error> {
        match (self.radius, self.width) {
            (Some(_), None) if self.tiles_per_second.is_some() || self.push.is_some() => {
                invalid("`tiles_per_second` and `push` go with the `width` of a lane, not with a `radius`")
            }
            (Some(radius), None) => Ok(Shape::Discs { radius: thousandths("radius", radius, 0.5, 16.0)? }),
            (None, Some(width)) => Ok(Shape::Lanes {
                width: thousandths("width", width, 1.0, 32.0)?,
                speed: units.speed("tiles_per_second", required("tiles_per_second", self.tiles_per_second)?)?,
                push: thousandths("push", self.push.unwrap_or(0.0), 0.0, 16.0)?,
            }),
            _ => invalid("it needs either a `radius`, for discs, or a `width`, for lanes"),
        }
    }
}
