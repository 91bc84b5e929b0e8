//! Statuses: what holds for a player for a time, such as a stun, a shield or a burst of speed.

use std::collections::BTreeMap;

use paintwar_territory::Tick;
use serde::{Deserialize, Serialize};

use crate::{
    Abilities, Command, Error, Player, PlayerId, Refusal, TimedStatus,
    checksum::fold,
    core::{Core, TickEvent},
    error::{require_sound, within},
    part::{FromPreset, Part, PresetContext},
    settings::{MAX_KINDS, MAX_TICKS, check_name, position_of, thousandths},
};

/// The kinds of status, and those that each player is under.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Statuses {
    /// In order of name.
    pub kinds: Vec<Status>,
    /// Each list is in the order of the kinds. A player who is under none has no entry.
    pub(crate) active: BTreeMap<PlayerId, Vec<ActiveStatus>>,
}

/// A kind of status.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    locked_skills: u16,
    /// Whether no item can be used.
    pub locks_items: bool,
    /// Whether walking paints nothing.
    #[serde(default)]
    pub stops_painting: bool,
}

impl Status {
    /// Whether it keeps a player from using the skill at this position.
    pub fn locks_skill(&self, skill: u8) -> bool {
        self.locked_skills.unbounded_shr(skill.into()) & 1 == 1
    }
}

/// A status that a player is under.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ActiveStatus {
    /// Its position among the kinds.
    pub status: u8,
    /// The first tick in which it holds.
    pub since: Tick,
    /// The first tick in which it no longer does.
    pub until: Tick,
}

impl Statuses {
    /// The statuses that hold for a player in the next tick, each with its kind.
    pub fn of(&self, player: PlayerId) -> impl Iterator<Item = (&ActiveStatus, &Status)> {
        let active = self.active.get(&player).into_iter().flatten();
        active.map(|active| (active, &self.kinds[usize::from(active.status)]))
    }

    /// A status that already holds is not made longer. Of those that begin together, the longest counts.
    fn give(&mut self, player: PlayerId, statuses: &[TimedStatus], since: Tick) {
        if statuses.is_empty() {
            return;
        }
        let (kinds, list) = (&self.kinds, self.active.entry(player).or_default());
        for &TimedStatus { status, ticks } in statuses.iter().filter(|timed| usize::from(timed.status) < kinds.len()) {
            let until = since + ticks.min(MAX_TICKS);
            match list.binary_search_by_key(&status, |active| active.status) {
                Ok(position) if list[position].since == since => list[position].until = list[position].until.max(until),
                Ok(_) => {}
                Err(position) => list.insert(position, ActiveStatus { status, since, until }),
            }
        }
        if list.iter().any(|active| kinds[usize::from(active.status)].shields) {
            list.retain(|active| !kinds[usize::from(active.status)].is_harmful);
        }
    }
}

impl Part for Statuses {
    fn check(&self, _: &Core) -> Result<(), Error> {
        within("the number of statuses", self.kinds.len(), 0, MAX_KINDS)?;
        for kind in &self.kinds {
            let at_kind = |error: Error| error.at(format!("statuses.{}", kind.name));
            check_name(&kind.name).map_err(at_kind)?;
            within("speed_factor, in thousandths", kind.speed_factor, 0, 4000).map_err(at_kind)?;
        }
        for list in self.active.values() {
            let are_known = list.iter().all(|active| usize::from(active.status) < self.kinds.len());
            require_sound(are_known && list.is_sorted_by(|a, b| a.status < b.status), "statuses")?;
        }
        Ok(())
    }

    fn on_join(&mut self, player: usize, core: &mut Core) {
        core.next_outcome.geared.push(core.progress.players[player].id);
    }

    fn on_leave(&mut self, player: &Player) {
        self.active.remove(&player.id);
    }

    fn check_cast(&self, skill: u8, player: &Player, _: &Abilities, _: &Core) -> Result<(), Refusal> {
        if self.of(player.id).any(|(_, status)| status.locks_skill(skill)) {
            return Err(Refusal::NotReady("a status has locked that skill"));
        }
        Ok(())
    }

    fn check_command(&self, command: &Command, player: &Player, _: &Core) -> Result<(), Refusal> {
        if matches!(command, Command::UseItem { .. }) && self.of(player.id).any(|(_, status)| status.locks_items) {
            return Err(Refusal::NotReady("a status has locked the items"));
        }
        Ok(())
    }

    fn before_board(&mut self, core: &mut Core) {
        let tick_after_this = core.next_tick() + 1;
        self.active.retain(|_, list| {
            list.retain(|active| active.until > tick_after_this);
            !list.is_empty()
        });
    }

    fn hear(&mut self, event: &TickEvent, core: &mut Core) {
        if let TickEvent::StatusesGiven { player, statuses, since } = event {
            self.give(*player, statuses, *since);
        } else if let TickEvent::Cured { player, status } = *event {
            if let Some(list) = self.active.get_mut(&player) {
                list.retain(|active| active.status != status);
            }
            core.outcome.geared.push(player);
        } else if let TickEvent::Cast { player, skill, .. } = *event {
            let on_user = &core.rules.skills[usize::from(skill)].traits.on_user;
            if !on_user.is_empty() {
                self.give(player, on_user, core.next_tick());
                core.outcome.geared.push(player);
            }
        }
    }

    fn adjust(&self, player: &Player, abilities: &mut Abilities) {
        for (_, status) in self.of(player.id) {
            abilities.speeds.scale(status.speed_factor);
            abilities.gait.is_held |= status.speed_factor == 0;
            abilities.gait.is_reversed |= status.reverses;
            abilities.is_shielded |= status.shields;
            abilities.paints &= !status.stops_painting;
        }
    }

    fn checksum(&self) -> u32 {
        let mut sum = 0;
        for (&player, list) in &self.active {
            for active in list {
                sum = fold(sum, [player, active.status.into(), active.until]);
            }
        }
        sum
    }
}

/// `[statuses.NAME]`
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StatusTable {
    harmful: bool,
    speed_factor: Option<f64>,
    reverses: bool,
    shields: bool,
    locks_all_skills: bool,
    locks_skills: Vec<String>,
    stops_painting: bool,
    locks_items: bool,
}

impl StatusTable {
    fn build(&self, name: &str, context: PresetContext) -> Result<Status, Error> {
        let skills: Vec<&str> = context.rules.skills.iter().map(|skill| skill.name.as_str()).collect();
        let mut locked_skills = if self.locks_all_skills { u16::MAX } else { 0 };
        for skill in &self.locks_skills {
            if !context.skills_off.contains(&skill.as_str()) {
                locked_skills |= 1u16.unbounded_shl(position_of("locks_skills", skill, "skills", &skills)? as u32);
            }
        }
        Ok(Status {
            name: name.into(),
            is_harmful: self.harmful,
            speed_factor: thousandths("speed_factor", self.speed_factor.unwrap_or(1.0), 0.0, 4.0)?,
            reverses: self.reverses,
            shields: self.shields,
            locked_skills,
            locks_items: self.locks_items,
            stops_painting: self.stops_painting,
        })
    }
}

impl FromPreset for Statuses {
    type Table = BTreeMap<String, StatusTable>;

    fn from_preset(tables: Option<&Self::Table>, context: PresetContext) -> Result<Option<Self>, Error> {
        let mut kinds = Vec::new();
        for (name, table) in tables.into_iter().flatten() {
            kinds.push(table.build(name, context).map_err(|error| error.at(format!("statuses.{name}")))?);
        }
        Ok(if kinds.is_empty() { None } else { Some(Self { kinds, active: BTreeMap::new() }) })
    }
}
