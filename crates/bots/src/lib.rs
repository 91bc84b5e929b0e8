//! Bots for Paint War. They read a game and return the commands that a player could send.
//!
//! Their choices follow from the match's seed and what has happened in it, and from nothing else.

mod aim;
mod dangers;
mod expand;
mod fence;
mod goals;
mod hazards;
mod items;
mod ladder;
mod loops;
mod mines;
mod pilot;
mod routes;
mod situation;
mod worth;

use std::collections::{BTreeMap, BTreeSet};

use dangers::Dangers;
use loops::Looper;
use paintwar_game::{BotLevel, Command, Dice, Game, PlayerId};
use paintwar_territory::{Team, analysis::Analyser};
use pilot::Pilot;
use routes::Routes;
use situation::Tools;

/// Tiles that all the bots of a match may search in one tick. A bot that finds it spent plans in the next.
const SEARCH_TILES_A_TICK: u32 = 40_000;

/// None is a colour, which would not be its team's.
const NAMES: [&str; 12] = [
    "Roller", "Sponge", "Stencil", "Easel", "Bristle", "Palette", "Bucket", "Canvas", "Primer", "Nozzle", "Smudge",
    "Drip",
];

/// What sets apart the bots of a match that has more of them than there are names.
const TRAITS: [&str; 10] = ["", "Bold ", "Sly ", "Old ", "Wild ", "Tiny ", "Dizzy ", "Lucky ", "Grim ", "Swift "];

fn name_of_bot(number: usize) -> String {
    format!("{}{} bot", TRAITS[number / NAMES.len() % TRAITS.len()], NAMES[number % NAMES.len()])
}

/// Seats bots until every team has `per_team` players, and hands each command that was applied to `record`.
pub fn fill_seats(game: &mut Game, per_team: u32, mut record: impl FnMut(&Command)) {
    for team in game.territory().teams().to_vec() {
        let seated = game.players().iter().filter(|player| player.team == team).count() as u32;
        for _ in seated..per_team {
            let number = game.players().last().map_or(0, |player| player.id as usize);
            let join = Command::Join { name: name_of_bot(number), team: Some(team), bot: true };
            if game.apply(&join).is_ok() {
                record(&join);
            }
        }
    }
}

/// Plays every seat of one match that has no person at its controls.
pub struct Bots {
    level: BotLevel,
    team_levels: BTreeMap<Team, BotLevel>,
    teams_without_goals: BTreeSet<Team>,
    pilots: BTreeMap<PlayerId, Pilot>,
    loopers: BTreeMap<PlayerId, Looper>,
    /// Made when the first bot plays, so that a match of people pays nothing.
    tools: Option<Tools>,
    dangers: Dangers,
    commands: Vec<Command>,
}

impl Bots {
    /// Bots that play at this level.
    pub fn new(level: BotLevel) -> Self {
        Self {
            level,
            team_levels: BTreeMap::new(),
            teams_without_goals: BTreeSet::new(),
            pilots: BTreeMap::new(),
            loopers: BTreeMap::new(),
            tools: None,
            dangers: Dangers::default(),
            commands: Vec::new(),
        }
    }

    /// Gives one team's bots another level.
    pub fn set_team_level(&mut self, team: Team, level: BotLevel) {
        self.team_levels.insert(team, level);
    }

    /// Has one team's bots play as if a referee had set no goals, to measure what the goals are worth.
    pub fn ignore_goals(&mut self, team: Team) {
        self.teams_without_goals.insert(team);
    }

    /// The bots' commands for the next tick. Call it once before every step.
    pub fn commands(&mut self, game: &Game) -> &[Command] {
        self.commands.clear();
        let is_unmanned = |id: PlayerId| game.player(id).is_some_and(|player| !player.connected);
        self.pilots.retain(|&id, _| is_unmanned(id));
        self.loopers.retain(|&id, _| is_unmanned(id));
        if !game.phase().is_in_play() || game.players().iter().all(|player| player.connected) {
            self.tools = None;
            return &self.commands;
        }
        let territory = game.territory();
        let tools = self
            .tools
            .get_or_insert_with(|| Tools { analyser: Analyser::new(territory), routes: Routes::new(territory) });
        // A small board is surveyed twice a second, and a large one as often as a few thousand tiles a tick allow.
        if game.parts().trails.is_none() {
            tools.analyser.update(territory, (territory.cells().len() as u32 / 12).min(16_384));
        }
        tools.routes.budget = SEARCH_TILES_A_TICK;
        self.dangers.update(game);
        // The first turn at the budget goes round.
        let (later, first) = game.players().split_at(game.tick() as usize * 17 % game.players().len());
        for player in first.iter().chain(later).filter(|player| !player.connected) {
            let level = self.team_levels.get(&player.team).copied().unwrap_or(self.level);
            let dice = || Dice::new(game.seed().wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(player.id.into()));
            let heeds_goals = !self.teams_without_goals.contains(&player.team);
            if game.rulings().benched.contains_key(&player.id) {
                continue;
            } else if game.parts().trails.is_some() {
                let looper = self.loopers.entry(player.id).or_insert_with(|| Looper::new(level, dice()));
                looper.heeds_goals = heeds_goals;
                looper.play(game, player, &self.dangers, tools, &mut self.commands);
            } else {
                let pilot = self.pilots.entry(player.id).or_insert_with(|| Pilot::new(level, dice()));
                pilot.heeds_goals = heeds_goals;
                pilot.play(game, player, &self.dangers, tools, &mut self.commands);
            }
        }
        &self.commands
    }
}
