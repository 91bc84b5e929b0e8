//! Statuses: what holds for a player for a time, such as a stun, a shield or a burst of speed.

use std::collections::BTreeMap;

use paintwar_territory::Tick;
use serde::{Deserialize, Serialize};

use crate::{
    Error, Gear, Rules,
    rules::MAX_TICKS,
    units::{Units, check_name, position_of, thousandths},
    within,
};

/// A kind of status.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Status {
    /// What messages call it.
    pub name: String,
    /// Whether a shield keeps it off.
    pub is_harmful: bool,
    /// What speed is multiplied by, in thousandths. With 0 the player can neither move nor turn.
    pub speed_factor: u32,
    /// Whether the player goes the opposite way to the one that it holds.
    pub reverses: bool,
    /// Whether it ends and keeps off harmful statuses, and pushes.
    pub shields: bool,
    /// A bit for each skill that cannot be used, by its position in the rules.
    pub locked_skills: u16,
    /// Whether no item can be used.
    pub locks_items: bool,
}

impl Status {
    pub(crate) fn check(&self) -> Result<(), Error> {
        check_name(&self.name)?;
        within("speed_factor, in thousandths", self.speed_factor, 0, 4000).map(drop)
    }
}

/// A status, and how long it is given for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Dose {
    /// Its position in the rules.
    pub status: u8,
    /// How many ticks it holds in.
    pub ticks: Tick,
}

pub fn check_doses(doses: &[Dose], rules: &Rules) -> Result<(), Error> {
    within("the number of statuses given", doses.len(), 0, rules.parts.statuses.len())?;
    doses.iter().try_for_each(|dose| {
        within("a status's position", usize::from(dose.status) + 1, 1, rules.parts.statuses.len())?;
        within("a status's time, in ticks", dose.ticks, 1, MAX_TICKS).map(drop)
    })
}

/// A status that a player is under.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ActiveStatus {
    /// Its position in the rules.
    pub status: u8,
    /// The first tick in which it holds.
    pub since: Tick,
    /// The first tick in which it no longer does.
    pub until: Tick,
}

impl Gear {
    /// The statuses that hold in the next tick.
    pub fn under<'a>(&self, rules: &'a Rules) -> impl Iterator<Item = &'a Status> {
        self.statuses.iter().map(|active| &rules.parts.statuses[usize::from(active.status)])
    }

    /// A second dose lengthens nothing. Of doses that begin together the longest counts, whichever came first.
    pub(crate) fn take_doses(&mut self, doses: &[Dose], since: Tick, rules: &Rules) {
        let kind = |status: u8| &rules.parts.statuses[usize::from(status)];
        for &Dose { status, ticks } in doses {
            let until = since + ticks;
            match self.statuses.binary_search_by_key(&status, |active| active.status) {
                Ok(at) if self.statuses[at].since == since => {
                    self.statuses[at].until = self.statuses[at].until.max(until)
                }
                Ok(_) => {}
                Err(at) => self.statuses.insert(at, ActiveStatus { status, since, until }),
            }
        }
        if self.is_shielded(rules) {
            self.statuses.retain(|active| !kind(active.status).is_harmful);
        }
    }

    pub(crate) fn is_shielded(&self, rules: &Rules) -> bool {
        self.under(rules).any(|status| status.shields)
    }

    /// Whether it goes the opposite way to the one that it holds.
    pub fn is_reversed(&self, rules: &Rules) -> bool {
        self.under(rules).any(|status| status.reverses)
    }

    /// Whether it can neither move nor turn.
    pub fn is_held(&self, rules: &Rules) -> bool {
        self.under(rules).any(|status| status.speed_factor == 0)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StatusTable {
    harmful: bool,
    speed_factor: Option<f64>,
    reverses: bool,
    shields: bool,
    locks_all_skills: bool,
    locks_skills: Vec<String>,
    locks_items: bool,
}

impl StatusTable {
    /// `skills` are the ones in force, and `off` those that the preset has turned off.
    pub fn build(&self, name: &str, skills: &[&str], off: &[&str]) -> Result<Status, Error> {
        let mut locked_skills = if self.locks_all_skills { u16::MAX } else { 0 };
        for skill in self.locks_skills.iter().filter(|skill| !off.contains(&skill.as_str())) {
            locked_skills |= 1u16.unbounded_shl(position_of("locks_skills", skill, ("skills", skills))? as u32);
        }
        Ok(Status {
            name: name.into(),
            is_harmful: self.harmful,
            speed_factor: thousandths("speed_factor", self.speed_factor.unwrap_or(1.0), 0.0, 4.0)?,
            reverses: self.reverses,
            shields: self.shields,
            locked_skills,
            locks_items: self.locks_items,
        })
    }
}

/// Seconds by the name of a status. With 0 an inherited one is not given.
pub type DoseTable = BTreeMap<String, f64>;

/// What the tables of all parts are read with.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub units: Units,
    pub statuses: &'a [&'a str],
}

impl Context<'_> {
    pub fn doses(self, key: &str, table: &DoseTable) -> Result<Vec<Dose>, Error> {
        let dose = |(name, &seconds): (&String, &f64)| {
            let status = position_of(key, name, ("statuses", self.statuses))? as u8;
            Ok(Dose { status, ticks: self.units.ticks(&format!("{key}.{name}"), seconds)?.max(1) })
        };
        table.iter().filter(|(_, seconds)| **seconds != 0.0).map(dose).collect()
    }
}
