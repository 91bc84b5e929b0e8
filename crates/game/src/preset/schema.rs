//! A preset as its designer writes it, in seconds and tiles a second, and its conversion to ticks and integers.

use std::collections::BTreeMap;

use paintwar_territory::{Enclosure, Scoring, Tick};
use serde::Deserialize;

use super::skills::SkillTable;
use crate::{
    BotLevel, Effect, Error, FreeMovement, MapLayers, Parts, Rules, Skill, TILE_PROGRESS, invalid,
    map::Recipe,
    parts::{
        events::EventTable,
        items::ItemsTable,
        levels::LevelsTable,
        mines::MinesTable,
        statuses::{Context, StatusTable},
        trails::TrailsTable,
    },
    rules::{MAX_PLAYERS, MAX_TICK_RATE},
    units::{Units, thousandths},
    within,
};

const MAX_TABLES: usize = 256;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Document {
    pub extends: Option<String>,
    pub description: String,
    #[serde(rename = "match")]
    pub flow: MatchTable,
    pub territory: TerritoryTable,
    movement: MovementTable,
    pub map: MapTable,
    pub bots: BotsTable,
    skills: BTreeMap<String, SkillTable>,
    statuses: BTreeMap<String, StatusTable>,
    levels: Option<LevelsTable>,
    mines: Option<MinesTable>,
    items: Option<ItemsTable>,
    events: BTreeMap<String, EventTable>,
    trails: Option<TrailsTable>,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MatchTable {
    tick_rate: u32,
    players_per_team: u32,
    drop_in: bool,
    pub lobby_seconds: f64,
    duration_seconds: f64,
    overtime_seconds: f64,
    obstacles_clear_seconds: f64,
    hide_scores_seconds: f64,
    winning_score: u32,
    pub say: bool,
}

impl Default for MatchTable {
    fn default() -> Self {
        Self {
            tick_rate: 20,
            players_per_team: 1,
            drop_in: false,
            lobby_seconds: 5.0,
            duration_seconds: 150.0,
            overtime_seconds: 15.0,
            obstacles_clear_seconds: 0.0,
            hide_scores_seconds: 0.0,
            winning_score: 0,
            say: true,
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
}

impl Default for MapTable {
    fn default() -> Self {
        let (file, wall_layers, obstacle_layers, wall_properties) = Default::default();
        let (width, height, teams, base_size) = (50, 50, 4, 5);
        Self {
            file,
            wall_layers,
            obstacle_layers,
            wall_properties,
            width,
            height,
            teams,
            base_size,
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
    pub fn ticks(&self, key: &str, seconds: f64) -> Result<Tick, Error> {
        Units { tick_rate: self.flow.tick_rate }.ticks(key, seconds)
    }

    pub fn rules(&self, name: &str) -> Result<Rules, Error> {
        // The limits on those that are in force come later. This one keeps the work until then small.
        for (key, count) in
            [("skills", self.skills.len()), ("statuses", self.statuses.len()), ("events", self.events.len())]
        {
            if count > MAX_TABLES {
                return invalid(format!(
                    "`{key}` has {count} tables, but may have {MAX_TABLES}, counting any that are off"
                ));
            }
        }
        let (flow, movement) = (&self.flow, &self.movement);
        let tick_rate = within("match.tick_rate", flow.tick_rate, 1, MAX_TICK_RATE)?;
        let per_tick = f64::from(TILE_PROGRESS) / f64::from(tick_rate);
        let speed = within("movement.tiles_per_second", movement.tiles_per_second, 0.5, 2.0 * f64::from(tick_rate))?;
        let speed_at =
            |key, factor| Ok::<_, Error>((within(key, factor, 0.25, 4.0)? * speed * per_tick).round() as u32);
        let duration = within("match.duration_seconds", flow.duration_seconds, 1.0, 86_400.0)?;
        let duration_ticks = self.ticks("match.duration_seconds", duration)?;
        let clear_ticks = self.ticks("match.obstacles_clear_seconds", flow.obstacles_clear_seconds)?;
        // Every real skill has a cooldown, its own or an inherited one.
        if let Some((name, _)) =
            self.skills.iter().find(|(_, table)| table.enabled == Some(false) && table.cooldown_seconds.is_none())
        {
            return invalid(format!("skills.{name}: there is no such skill to turn off"));
        }
        let enabled = self.skills.iter().filter(|(_, table)| table.enabled != Some(false));
        let statuses: Vec<&str> = self.statuses.keys().map(String::as_str).collect();
        let context = Context { units: Units { tick_rate }, statuses: &statuses };
        let skills =
            enabled.map(|(name, table)| table.build(name, context).map_err(|e| e.at(format!("skills.{name}"))));
        let skills: Vec<Skill> = skills.collect::<Result<_, _>>()?;
        Ok(Rules {
            preset: Some(name.into()),
            tick_rate,
            players_per_team: within("match.players_per_team", flow.players_per_team, 1, MAX_PLAYERS)?,
            drop_in: flow.drop_in,
            duration_ticks,
            overtime_ticks: self.ticks("match.overtime_seconds", flow.overtime_seconds)?,
            // In a match that is shorter than that, they clear in its first tick.
            obstacles_clear_ticks: clear_ticks.min(duration_ticks - 1),
            winning_score: flow.winning_score,
            speed: speed_at("", 1.0)?,
            own_paint_speed: speed_at("movement.own_paint_factor", movement.own_paint_factor)?,
            enemy_paint_speed: speed_at("movement.enemy_paint_factor", movement.enemy_paint_factor)?,
            walking_takes_enemy_paint: movement.takes_enemy_paint,
            parts: self.parts(&skills, context)?,
            skills,
        })
    }

    fn parts(&self, skills: &[Skill], context: Context) -> Result<Parts, Error> {
        let MovementTable { free, dead_zone, lane_assist, settle, tiles_per_second, .. } = self.movement;
        let free_movement = FreeMovement {
            dead_zone: thousandths("movement.dead_zone", dead_zone, 0.0, 0.9)?,
            lane_assist: thousandths("movement.lane_assist", lane_assist, 0.0, 1.0)?,
            settle: thousandths("movement.settle", settle, 0.0, 1.0)?,
        };
        let (on, off): (Vec<&str>, Vec<&str>) =
            self.skills.keys().map(String::as_str).partition(|name| skills.iter().any(|skill| skill.name == *name));
        let statuses = self.statuses.iter();
        let statuses =
            statuses.map(|(name, it)| it.build(name, &on, &off).map_err(|e| e.at(format!("statuses.{name}"))));
        let events = self.events.iter().filter(|(_, table)| table.enabled != Some(false));
        let events = events.map(|(name, it)| it.build(name, context).map_err(|e| e.at(format!("events.{name}"))));
        let levels = self.levels.as_ref().filter(|table| table.enabled != Some(false));
        let mines = self.mines.as_ref().filter(|_| skills.iter().any(|skill| skill.effect == Effect::Mine));
        let items = self.items.as_ref().filter(|table| table.enabled != Some(false));
        Ok(Parts {
            free_movement: free.then_some(free_movement),
            statuses: statuses.collect::<Result<_, _>>()?,
            levels: levels.map(|table| table.build(tiles_per_second)).transpose()?,
            mines: mines.map(|table| table.build(context).map_err(|e| e.at("mines"))).transpose()?,
            items: items.map(|table| table.build(context)).transpose()?,
            events: events.collect::<Result<_, _>>()?,
            trails: self.trails.as_ref().filter(|it| it.enabled).map(|it| it.build(context.units)).transpose()?,
            hide_scores_ticks: self.ticks("match.hide_scores_seconds", self.flow.hide_scores_seconds)?,
        })
    }
}
