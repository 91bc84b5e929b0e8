//! A checkpoint's core, by the names of its fields.

use paintwar_motion::{Avatar, Controls, Direction, Speeds, Tile};
use paintwar_territory::{Edit, Engine, Outline, Team, Tick};
use serde::Deserialize;
use serde_bytes::ByteBuf;

use super::{
    command::RectEdit,
    parts::{Field, Gear, OldLife, Settings},
    territory::PlainTerritory,
};
use crate::{
    Credit, EndReason, Error, Mode, Phase, Player, PlayerId, Ranking, Rules, Skill, Standing,
    core::{Core, Progress},
    credits::Credits,
    error::invalid,
    parts::Parts,
    stored::{from_message_pack, packing},
};

/// It has `territory` or `packed`.
#[derive(Deserialize)]
struct Checkpoint {
    game: OldGame,
    territory: Option<PlainTerritory>,
    packed: Option<(Outline, ByteBuf)>,
}

#[derive(Deserialize)]
struct OldGame {
    rules: OldRules,
    seed: u64,
    phase: Phase,
    phase_ends_at: Option<Tick>,
    end_reason: Option<EndReason>,
    last_player: PlayerId,
    edits: Vec<RectEdit>,
    #[serde(default)]
    hosting: Hosting,
    #[serde(default)]
    field: Field,
    players: Vec<OldPlayer>,
    totals: Vec<Standing>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Hosting {
    edits: Vec<Edit>,
    taken_seq: u64,
    waiting_seq: u64,
    bases_changed: bool,
    /// The winner, or nobody for a draw, and the host's data.
    verdict: Option<(Option<Team>, String)>,
    credits: Vec<Credit>,
}

#[derive(Deserialize)]
struct OldRules {
    preset: Option<String>,
    tick_rate: u32,
    players_per_team: u32,
    drop_in: bool,
    duration_ticks: Tick,
    overtime_ticks: Tick,
    obstacles_clear_ticks: Tick,
    winning_score: u32,
    speed: u32,
    own_paint_speed: u32,
    enemy_paint_speed: u32,
    walking_takes_enemy_paint: bool,
    #[serde(default)]
    parts: Settings,
    skills: Vec<Skill>,
}

#[derive(Deserialize)]
struct OldPlayer {
    id: PlayerId,
    team: Team,
    name: String,
    bot: bool,
    connected: bool,
    x: u32,
    y: u32,
    facing: Direction,
    speed: u32,
    progress: u32,
    seq: u64,
    ready_at: Vec<Tick>,
    held: Option<Direction>,
    tapped: Option<Direction>,
    next_seq: u64,
    casting: Option<(u8, Option<Tile>)>,
    #[serde(default)]
    body: Body,
    #[serde(default)]
    gear: Gear,
    #[serde(default)]
    life: OldLife,
}

#[derive(Default, Deserialize)]
struct Body {
    offset: [i32; 2],
    velocity: [i32; 2],
    stick: [i32; 2],
}

pub fn read_checkpoint(bytes: &[u8], rules_version: u16, engine: Engine) -> Result<(Core, Parts), Error> {
    let Checkpoint { game, territory, packed } = from_message_pack(bytes)?;
    let territory = match (territory, packed) {
        (Some(plain), None) => plain.convert(engine)?,
        (None, Some((outline, tiles))) => packing::unpack(&outline, &tiles, engine)?,
        _ => return invalid("a checkpoint is damaged: it needs one territory"),
    };
    let (rules, settings) = game.rules.convert();
    let last_thing = game.field.last_id;
    let mut parts = settings.convert(game.field, &rules)?;
    let mut players = Vec::new();
    for old in game.players {
        players.push(old.convert(&mut parts));
    }
    let hosting = game.hosting;
    let ranking = |winner: Option<Team>| winner.map_or(Ranking::Draw, |team| Ranking::Ordered(vec![team]));
    let progress = Progress {
        phase: game.phase,
        phase_ends_at: game.phase_ends_at,
        end_reason: game.end_reason,
        verdict: hosting.verdict.map(|(winner, data)| (ranking(winner), data)),
        players,
        last_player: game.last_player,
        last_thing,
        totals: game.totals,
        credits: Credits(hosting.credits),
        edits: hosting.edits.into_iter().chain(game.edits.into_iter().map(RectEdit::convert)).collect(),
        taken_seq: hosting.taken_seq,
        waiting_seq: hosting.waiting_seq,
        bases_changed: hosting.bases_changed,
        rulings: Default::default(),
    };
    Ok((Core::new(rules, rules_version, game.seed, territory, progress), parts))
}

impl OldRules {
    fn convert(self) -> (Rules, Settings) {
        let mode = match self.preset {
            Some(preset) if self.players_per_team > 0 => Mode::Played { preset },
            Some(_) | None => Mode::Hosted,
        };
        let rules = Rules {
            mode,
            tick_rate: self.tick_rate,
            players_per_team: self.players_per_team,
            drop_in: self.drop_in,
            duration_ticks: self.duration_ticks,
            overtime_ticks: self.overtime_ticks,
            obstacles_clear_ticks: self.obstacles_clear_ticks,
            hide_scores_ticks: self.parts.hide_scores_ticks,
            winning_score: self.winning_score,
            speeds: Speeds {
                neutral: self.speed,
                own_paint: self.own_paint_speed,
                enemy_paint: self.enemy_paint_speed,
            },
            free_movement: self.parts.free_movement,
            walking_takes_enemy_paint: self.walking_takes_enemy_paint,
            skills: self.skills,
            ..Rules::default()
        };
        (rules, self.parts)
    }
}

impl OldPlayer {
    /// Hands the parts what the player carried for them.
    fn convert(self, parts: &mut Parts) -> Player {
        let Self { id, team, name, bot, connected, x, y, facing, speed, progress, seq, ready_at, .. } = self;
        let Body { offset, velocity, stick } = self.body;
        let controls = Controls { held: self.held, tapped: self.tapped, stick };
        let avatar = Avatar { x, y, facing, speed, progress, offset, velocity, controls };
        let (is_out, next_seq, casting) = (self.life.is_out, self.next_seq, self.casting);
        self.gear.hand_over(id, parts);
        if let Some(trails) = &mut parts.trails {
            trails.lives.insert(id, self.life.rest);
        }
        Player { id, team, name, bot, connected, is_out, avatar, seq, ready_at, next_seq, casting }
    }
}
