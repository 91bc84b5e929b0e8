use paintwar_motion::{FreeMovement, MAX_SPEED, Speeds};
use paintwar_territory::{Team, Tick};
use serde::{Deserialize, Serialize};

use crate::{
    Skill,
    error::{Error, invalid, within},
    settings::{MAX_TICK_RATE, MAX_TICKS},
};

/// The most players in a match at one time.
pub(crate) const MAX_PLAYERS: u32 = 2048;
pub(crate) const MAX_SKILLS: usize = 16;

/// Who paints in a match.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mode {
    /// An outside program does. There are no avatars.
    #[default]
    Hosted,
    /// Avatars do, by the rules of a preset.
    Played {
        /// The preset's name.
        preset: String,
    },
}

impl Mode {
    /// The name of its preset. A hosted match has none.
    pub fn preset(&self) -> Option<&str> {
        match self {
            Self::Hosted => None,
            Self::Played { preset } => Some(preset),
        }
    }
}

/// What a team's score counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scored {
    /// Its tiles.
    #[default]
    Tiles,
    /// The points that a referee has given it.
    Points,
}

/// Who adds rules of their own to a match that has avatars.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Referee {
    /// Nobody does.
    #[default]
    None,
    /// The preset's script, which runs after each tick. The match is judged only once it has.
    Script,
    /// An outside program.
    Host,
}

/// The rules that every match has, in ticks and integers. Grace and enclosure belong to its territory, and the
/// optional rules are its [parts](crate::parts).
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rules {
    /// Who paints.
    pub mode: Mode,
    /// Who adds rules of their own.
    pub referee: Referee,
    /// What a score counts.
    pub scored: Scored,
    /// The teams that have seats, in order. If it is empty, all have.
    pub seated_teams: Vec<Team>,
    /// Ticks a second.
    pub tick_rate: u32,
    /// Seats on each team. A hosted match may have none.
    pub players_per_team: u32,
    /// A hosted match with more than 0 begins in its lobby, and waits there for this many people.
    pub min_players: u32,
    /// Whether players may join after the start.
    pub drop_in: bool,
    /// The length of play before any overtime, or 0 for no clock.
    pub duration_ticks: Tick,
    /// The most that a tie for first may add.
    pub overtime_ticks: Tick,
    /// How long before the end all obstacles clear, or 0 for never.
    pub obstacles_clear_ticks: Tick,
    /// How long before the end clients are asked to hide the scores, or 0 for never.
    pub hide_scores_ticks: Tick,
    /// The score that wins at once, or 0 for none.
    pub winning_score: u32,
    /// How fast players go.
    pub speeds: Speeds,
    /// With this, players move in any direction.
    pub free_movement: Option<FreeMovement>,
    /// Whether walking paints over another team.
    pub walking_takes_enemy_paint: bool,
    /// What players can do besides walk.
    pub skills: Vec<Skill>,
}

impl Rules {
    /// Whether the match has no avatars, and takes its host's edits instead.
    pub fn is_hosted(&self) -> bool {
        self.mode == Mode::Hosted
    }

    /// Whether an outside program hosts or referees the match.
    pub fn has_host(&self) -> bool {
        self.is_hosted() || self.referee == Referee::Host
    }

    /// The limits that a tick relies on, whether the rules came from a preset or from a checkpoint.
    pub(crate) fn check(&self, teams: usize) -> Result<(), Error> {
        within("tick_rate", self.tick_rate, 1, MAX_TICK_RATE)?;
        let teams = if self.seated_teams.is_empty() { teams } else { self.seated_teams.len() };
        let seats = u64::from(self.players_per_team) * teams as u64;
        within("players_per_team × teams", seats, (!self.is_hosted()).into(), MAX_PLAYERS.into())?;
        within("min_players", self.min_players.into(), 0, seats)?;
        for ticks in [self.duration_ticks, self.overtime_ticks, self.obstacles_clear_ticks, self.hide_scores_ticks] {
            within("a span of ticks", ticks, 0, MAX_TICKS)?;
        }
        for speed in [self.speeds.neutral, self.speeds.own_paint, self.speeds.enemy_paint] {
            within("a speed, in thousandths of a tile a tick", speed, (!self.is_hosted()).into(), MAX_SPEED)?;
        }
        if let Some(free) = self.free_movement {
            for value in [free.dead_zone, free.lane_assist, free.settle] {
                within("a setting of free movement, in thousandths", value, 0, 1000)?;
            }
        }
        if self.skills.len() > MAX_SKILLS {
            return invalid(format!("there may be at most {MAX_SKILLS} skills"));
        }
        for skill in &self.skills {
            skill.check().map_err(|error| error.at(format!("skills.{}", skill.name)))?;
        }
        Ok(())
    }
}
