use paintwar_territory::Tick;
use serde::{Deserialize, Serialize};

use crate::{Effect, Error, Parts, Skill, TILE_PROGRESS, Traits, invalid, within};

/// The most players in a match at one time.
pub(crate) const MAX_PLAYERS: u32 = 2048;
pub(crate) const MAX_SKILLS: usize = 16;
pub(crate) const MAX_TICK_RATE: u32 = 120;
/// The longest of any span of time in the rules: a day at the highest tick rate.
pub(crate) const MAX_TICKS: Tick = 24 * 3600 * MAX_TICK_RATE;

/// The rules in force in a match, in ticks and integers. Grace and enclosure belong to its territory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rules {
    /// The preset that they came from. A hosted match has none.
    pub preset: Option<String>,
    /// Ticks a second.
    pub tick_rate: u32,
    /// Seats on each team. A hosted match may have none.
    pub players_per_team: u32,
    /// Whether players may join after the start.
    pub drop_in: bool,
    /// The length of play before any overtime, or 0 for no clock.
    pub duration_ticks: Tick,
    /// The most that a tie for first may add.
    pub overtime_ticks: Tick,
    /// How long before the end all obstacles clear, or 0 for never.
    pub obstacles_clear_ticks: Tick,
    /// The score that wins at once, or 0 for none.
    pub winning_score: u32,
    /// Speed on unpainted floor, in thousandths of a tile a tick.
    pub speed: u32,
    /// Speed on the player's own connected paint.
    pub own_paint_speed: u32,
    /// Speed on another team's paint.
    pub enemy_paint_speed: u32,
    /// Whether walking paints over another team.
    pub walking_takes_enemy_paint: bool,
    /// What players can do besides walk.
    pub skills: Vec<Skill>,
    /// The optional rules.
    #[serde(skip)]
    pub parts: Parts,
}

impl Rules {
    /// Whether the match has no avatars, and takes its host's edits instead.
    pub fn is_hosted(&self) -> bool {
        self.preset.is_none() || self.players_per_team == 0
    }

    /// Whether players have levels, weapons, items or statuses.
    pub fn has_gear(&self) -> bool {
        let Parts { levels, items, statuses, .. } = &self.parts;
        levels.is_some() || items.is_some() || !statuses.is_empty() || self.skills.iter().any(|it| it.traits.is_weapon)
    }

    /// The lowest rules version that can play these, so that as many releases as possible can take the match over.
    pub(crate) fn lowest_version(&self) -> u16 {
        let is_refereed = self.players_per_team > 0 || self.duration_ticks > 0 || self.winning_score > 0;
        let needs_parts = |skill: &Skill| {
            matches!(skill.effect, Effect::Erase | Effect::Teleport) || skill.traits != Traits::default()
        };
        if self.parts.trails.is_some() {
            4
        } else if self.parts.are_used() || self.skills.iter().any(needs_parts) {
            3
        } else if self.is_hosted() && is_refereed || self.skills.iter().any(|skill| skill.effect == Effect::Block) {
            2
        } else {
            1
        }
    }

    /// The limits that a tick relies on, whether the rules came from a preset or from a file.
    pub(crate) fn check(&self, teams: usize) -> Result<(), Error> {
        within("tick_rate", self.tick_rate, 1, MAX_TICK_RATE)?;
        within("players_per_team × teams", u64::from(self.players_per_team) * teams as u64, 0, MAX_PLAYERS.into())?;
        for ticks in [self.duration_ticks, self.overtime_ticks, self.obstacles_clear_ticks] {
            within("a span of ticks", ticks, 0, MAX_TICKS)?;
        }
        for speed in [self.speed, self.own_paint_speed, self.enemy_paint_speed] {
            within("a speed, in thousandths of a tile a tick", speed, u32::from(!self.is_hosted()), 8 * TILE_PROGRESS)?;
        }
        if self.skills.len() > MAX_SKILLS {
            return invalid(format!("there may be at most {MAX_SKILLS} skills"));
        }
        self.skills
            .iter()
            .try_for_each(|skill| skill.check(self).map_err(|e| e.at(format!("skills.{}", skill.name))))?;
        self.parts.check(self, u64::from(self.players_per_team) * teams as u64)
    }
}
