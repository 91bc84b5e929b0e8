//! A preset as its designer writes it, in seconds and tiles a second, and its conversion to ticks and integers.

use std::collections::BTreeMap;

use paintwar_maps::{MapLayers, Recipe};
use paintwar_motion::{FreeMovement, Speeds, TILE_PROGRESS};
use paintwar_territory::{Enclosure, Scoring};
use serde::{Deserialize, de::IgnoredAny};

use super::{bot_level::BotLevel, skills::SkillTable};
use crate::{
    Error, Mode, Referee, Rules, Scored, Skill,
    error::{invalid, within},
    part::PresetContext,
    parts::{Parts, Tables},
    rules::MAX_PLAYERS,
    settings::{MAX_TICK_RATE, Units, thousandths},
};

const MAX_TABLES: usize = 256;

/// The tables that every preset has. Each part reads its own.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Document {
    pub extends: Option<String>,
    pub description: String,
    #[serde(rename = "match")]
    pub flow: MatchTable,
    pub territory: TerritoryTable,
    movement: MovementTable,
    pub map: MapTable,
    pub bots: BotsTable,
    pub script: ScriptTable,
    pub ranked: RankedTable,
    skills: BTreeMap<String, SkillTable>,
    /// Skills and other parts refer to these by name.
    statuses: BTreeMap<String, IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MatchTable {
    tick_rate: u32,
    pub ticks_per_send: u32,
    players_per_team: u32,
    drop_in: bool,
    pub lobby_seconds: f64,
    duration_seconds: f64,
    overtime_seconds: f64,
    obstacles_clear_seconds: f64,
    hide_scores_seconds: f64,
    winning_score: u32,
    score: Scored,
    pub say: bool,
    pub backend_only: bool,
}

impl Default for MatchTable {
    fn default() -> Self {
        Self {
            tick_rate: 20,
            ticks_per_send: 1,
            players_per_team: 1,
            drop_in: false,
            lobby_seconds: 5.0,
            duration_seconds: 150.0,
            overtime_seconds: 15.0,
            obstacles_clear_seconds: 0.0,
            hide_scores_seconds: 0.0,
            winning_score: 0,
            score: Scored::Tiles,
            say: true,
            backend_only: false,
        }
    }
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TerritoryTable {
    pub grace_seconds: f64,
    pub enclosure: Enclosure,
    pub scoring: Scoring,
}

impl Default for TerritoryTable {
    fn default() -> Self {
        Self { grace_seconds: 3.0, enclosure: Enclosure::Off, scoring: Scoring::Connected }
    }
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct MovementTable {
    tiles_per_second: f64,
    own_paint_factor: f64,
    enemy_paint_factor: f64,
    takes_enemy_paint: bool,
    free: bool,
    dead_zone: f64,
    lane_assist: f64,
    settle: f64,
}

impl Default for MovementTable {
    fn default() -> Self {
        Self {
            tiles_per_second: 7.0,
            own_paint_factor: 1.0,
            enemy_paint_factor: 1.0,
            takes_enemy_paint: true,
            free: false,
            dead_zone: 0.16,
            lane_assist: 0.2,
            settle: 0.28,
        }
    }
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MapTable {
    pub file: Option<String>,
    wall_layers: Option<Vec<String>>,
    obstacle_layers: Vec<String>,
    wall_properties: Vec<String>,
    width: u32,
    height: u32,
    pub teams: u32,
    pub base_size: u32,
    bases_per_team: u32,
    base_shift: f64,
    obstacles: u32,
    walls: u32,
    open_centre: u32,
    pub zones: BTreeMap<String, OneOrMany<AreaTable>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AreaTable {
    pub x: u32,
    pub y: u32,
    pub w: Option<u32>,
    pub h: Option<u32>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected an area such as { x = 1, y = 2, w = 3, h = 4 }, or a list of them")]
pub enum OneOrMany<T> {
    Many(Vec<T>),
    One(T),
}

impl<T> OneOrMany<T> {
    pub fn as_slice(&self) -> &[T] {
        match self {
            Self::Many(all) => all,
            Self::One(one) => std::slice::from_ref(one),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ScriptTable {
    pub file: Option<String>,
    pub settings: toml::Table,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RankedTable {
    pub enabled: bool,
}

impl Default for MapTable {
    fn default() -> Self {
        Self {
            file: None,
            wall_layers: None,
            obstacle_layers: Vec::new(),
            wall_properties: Vec::new(),
            zones: BTreeMap::new(),
            width: 50,
            height: 50,
            teams: 4,
            base_size: 5,
            bases_per_team: 1,
            base_shift: 0.0,
            obstacles: 0,
            walls: 0,
            open_centre: 0,
        }
    }
}

impl MapTable {
    pub fn recipe(&self) -> Recipe {
        let Self { width, height, teams, base_size, bases_per_team, base_shift, obstacles, walls, open_centre, .. } =
            *self;
        Recipe { width, height, teams, base_size, bases_per_team, base_shift, obstacles, walls, open_centre }
    }

    pub fn layers(&self) -> MapLayers {
        MapLayers {
            walls: self.wall_layers.clone(),
            obstacles: self.obstacle_layers.clone(),
            wall_properties: self.wall_properties.clone(),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BotsTable {
    pub level: BotLevel,
    pub per_team: Option<u32>,
}

impl Document {
    pub const KEYS: &[&str] =
        &["extends", "description", "match", "territory", "movement", "map", "bots", "skills", "script", "ranked"];

    pub fn units(&self) -> Units<'static> {
        Units { tick_rate: self.flow.tick_rate, statuses: &[] }
    }

    pub fn rules_and_parts(&self, name: &str, tables: &Tables) -> Result<(Rules, Parts), Error> {
        // The limits on those that are in force come later. This one keeps the work until then small.
        for (key, count) in [("skills", self.skills.len()), ("statuses", self.statuses.len())] {
            if count > MAX_TABLES {
                return invalid(format!(
                    "`{key}` has {count} tables, but may have {MAX_TABLES}, counting any that are off"
                ));
            }
        }
        let statuses: Vec<&str> = self.statuses.keys().map(String::as_str).collect();
        let tick_rate = within("match.tick_rate", self.flow.tick_rate, 1, MAX_TICK_RATE)?;
        // Clients take a longer gap than 200 ms for a stall, and remember only so many ticks of each player.
        within("match.ticks_per_send", self.flow.ticks_per_send, 1, (tick_rate / 5).clamp(1, 8))?;
        let units = Units { tick_rate, statuses: &statuses };
        let rules = self.rules(name, units)?;
        let turned_off = self.skills.iter().filter(|(_, table)| table.enabled == Some(false));
        let skills_off: Vec<&str> = turned_off.map(|(name, _)| name.as_str()).collect();
        let tiles_per_second = self.movement.tiles_per_second;
        let context = PresetContext { units, rules: &rules, skills_off: &skills_off, tiles_per_second };
        let parts = Parts::from_preset(tables, context)?;
        Ok((rules, parts))
    }

    fn rules(&self, name: &str, units: Units) -> Result<Rules, Error> {
        let flow = &self.flow;
        let duration = within("match.duration_seconds", flow.duration_seconds, 1.0, 86_400.0)?;
        let duration_ticks = units.ticks("match.duration_seconds", duration)?;
        let clear_ticks = units.ticks("match.obstacles_clear_seconds", flow.obstacles_clear_seconds)?;
        Ok(Rules {
            mode: Mode::Played { preset: name.into() },
            referee: if self.script.file.as_ref().is_some_and(|path| !path.is_empty()) {
                Referee::Script
            } else {
                Referee::None
            },
            scored: flow.score,
            seated_teams: Vec::new(),
            min_players: 0,
            tick_rate: units.tick_rate,
            players_per_team: within("match.players_per_team", flow.players_per_team, 1, MAX_PLAYERS)?,
            drop_in: flow.drop_in,
            duration_ticks,
            overtime_ticks: units.ticks("match.overtime_seconds", flow.overtime_seconds)?,
            // In a match that is shorter than that, they clear in its first tick.
            obstacles_clear_ticks: clear_ticks.min(duration_ticks - 1),
            hide_scores_ticks: units.ticks("match.hide_scores_seconds", flow.hide_scores_seconds)?,
            winning_score: flow.winning_score,
            speeds: self.movement.speeds(units.tick_rate)?,
            free_movement: self.movement.free_movement()?,
            walking_takes_enemy_paint: self.movement.takes_enemy_paint,
            skills: self.skills(units)?,
        })
    }

    fn skills(&self, units: Units) -> Result<Vec<Skill>, Error> {
        let mut skills = Vec::new();
        for (name, table) in &self.skills {
            if table.enabled != Some(false) {
                skills.push(table.build(name, units).map_err(|error| error.at(format!("skills.{name}")))?);
            } else if table.cooldown_seconds.is_none() {
                // Every real skill has a cooldown, its own or an inherited one.
                return invalid(format!("skills.{name}: there is no such skill to turn off"));
            }
        }
        Ok(skills)
    }
}

impl MovementTable {
    fn speeds(&self, tick_rate: u32) -> Result<Speeds, Error> {
        let rate = f64::from(tick_rate);
        let tiles_per_second = within("movement.tiles_per_second", self.tiles_per_second, 0.5, 2.0 * rate)?;
        let speed = |factor: f64| (factor * tiles_per_second * (f64::from(TILE_PROGRESS) / rate)).round() as u32;
        Ok(Speeds {
            neutral: speed(1.0),
            own_paint: speed(within("movement.own_paint_factor", self.own_paint_factor, 0.25, 4.0)?),
            enemy_paint: speed(within("movement.enemy_paint_factor", self.enemy_paint_factor, 0.25, 4.0)?),
        })
    }

    fn free_movement(&self) -> Result<Option<FreeMovement>, Error> {
        let settings = FreeMovement {
            dead_zone: thousandths("movement.dead_zone", self.dead_zone, 0.0, 0.9)?,
            lane_assist: thousandths("movement.lane_assist", self.lane_assist, 0.0, 1.0)?,
            settle: thousandths("movement.settle", self.settle, 0.0, 1.0)?,
        };
        Ok(self.free.then_some(settings))
    }
}
