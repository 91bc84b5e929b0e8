//! Trails: outside its land a player leaves a tail that anyone can kill it by, and on coming home takes all that the
//! loop surrounds. Each player is a team, and no team has a base.

mod deaths;
mod homes;
mod layer;
mod life;
mod loops;
#[cfg(test)]
mod tests;

use std::{cmp::Reverse, collections::BTreeMap};

pub use layer::TrailLayer;
pub use life::{Cause, Death, Life, Tally};
use paintwar_motion::Tile;
use paintwar_territory::{Scoring, Team, Territory, Tick};
use serde::{Deserialize, Serialize};

use crate::{
    Abilities, Command, Effect, Error, Player, PlayerId, Rules, Standing,
    checksum::fold,
    core::{Arrival, Core, TickEvent},
    error::{invalid, require_sound, within},
    part::{FromPreset, Part, PresetContext},
    settings::MAX_TICKS,
};

/// The most players who have left a round that its result lists.
const MAX_DEPARTED: usize = 20_000;

/// The rules of trails, and every player's life.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Trails {
    /// The side of the square that a life begins on.
    pub home_size: u32,
    /// From a death until the player may come back.
    respawn_ticks: Tick,
    /// The highest speed of each player who is off the board. As it appears, it looks that far for a clear way.
    #[serde(skip)]
    top_speeds: BTreeMap<PlayerId, u32>,
    /// There is one for each seated player.
    pub(crate) lives: BTreeMap<PlayerId, Life>,
    /// The trails of players who have left since the last tick.
    pub(crate) abandoned: Vec<(Team, Vec<Tile>)>,
    /// What those who have left did.
    pub(crate) departed: Vec<Tally>,
    #[serde(skip)]
    layer: TrailLayer,
    /// Players who have joined since the last tick.
    #[serde(skip)]
    joined: Vec<PlayerId>,
    #[serde(skip)]
    changed_lives: Vec<PlayerId>,
    /// This tick's steps onto a tile.
    #[serde(skip)]
    arrivals: Vec<Arrival>,
    /// Who has met a wall in this tick.
    #[serde(skip)]
    crashed: Vec<PlayerId>,
}

impl Trails {
    /// A seated player's life.
    pub fn life_of(&self, player: PlayerId) -> Option<&Life> {
        self.lives.get(&player)
    }

    /// The trails, by tile.
    pub fn layer(&self) -> &TrailLayer {
        &self.layer
    }

    /// The players whose lives the last tick changed, in order.
    pub fn changed_lives(&self) -> &[PlayerId] {
        &self.changed_lives
    }

    /// What everyone who has played did, the largest first. It has the first 20,000 of those who left.
    pub fn tallies(&self, players: &[Player], territory: &Territory) -> Vec<Tally> {
        let mut tallies = Vec::new();
        for player in players {
            tallies.extend(self.lives[&player.id].tally(player, territory.score(player.team)));
        }
        tallies.extend_from_slice(&self.departed);
        tallies.sort_by_key(|tally| Reverse((tally.land, tally.most_land)));
        tallies
    }

    fn life_mut(&mut self, player: PlayerId) -> &mut Life {
        self.lives.get_mut(&player).expect("every seated player has a life")
    }

    fn is_sound(&self, core: &Core) -> bool {
        let is_on_board = |tiles: &[Tile]| tiles.iter().all(|&tile| core.cell(tile).is_some());
        self.lives.keys().eq(core.progress.players.iter().map(|player| &player.id))
            && self.lives.values().all(|life| life.is_sound(&core.territory))
            && self.abandoned.iter().all(|(team, tiles)| core.has_team(*team) && is_on_board(tiles))
    }
}

impl Part for Trails {
    fn adapt_rules(&self, rules: &mut Rules, warnings: &mut Vec<String>) {
        for skill in rules.skills.iter_mut().filter(|skill| skill.effect == Effect::Teleport) {
            skill.effect = Effect::Dash;
            warnings.push(format!("skills.{}: a jump would leave a gap in a trail, so it is a dash", skill.name));
        }
    }

    fn home_size(&self) -> Option<u32> {
        Some(self.home_size)
    }

    fn check(&self, core: &Core) -> Result<(), Error> {
        within("trails.home_size", self.home_size, 1, 15)?;
        within("trails.respawn_seconds, in ticks", self.respawn_ticks, 1, MAX_TICKS)?;
        if core.rules.players_per_team != 1 {
            return invalid("with `[trails]` each player is a team, so `match.players_per_team` must be 1");
        }
        if core.rules.free_movement.is_some() {
            return invalid("trails go along rows and columns, so `movement.free` must be false");
        }
        if core.territory.scoring() != Scoring::Painted {
            return invalid("with `[trails]` nobody has a base, so `territory.scoring` must be \"painted\"");
        }
        require_sound(self.is_sound(core), "trails")
    }

    fn prepare(&mut self, core: &Core) {
        let living = core.progress.players.iter().map(|player| (player.team, &self.lives[&player.id].trail));
        let abandoned = self.abandoned.iter().map(|(team, tiles)| (*team, tiles));
        self.layer = TrailLayer::of(living.chain(abandoned), &core.territory);
    }

    fn on_join(&mut self, player: usize, core: &mut Core) {
        let player = &mut core.progress.players[player];
        player.is_out = true;
        self.lives.insert(player.id, Life { is_coming: true, ..Life::default() });
        self.joined.push(player.id);
    }

    fn on_leave(&mut self, player: &Player) {
        let Some(life) = self.lives.remove(&player.id) else { return };
        if self.departed.len() < MAX_DEPARTED {
            self.departed.extend(life.tally(player, 0));
        }
        if !life.trail.is_empty() {
            self.abandoned.push((player.team, life.trail));
        }
    }

    fn take_command(&mut self, command: &Command, core: &mut Core) -> bool {
        if let Command::Move { player, .. } = *command {
            // A move that was on its way at the death brings nobody back.
            let life = self.life_mut(player);
            life.is_coming |= life.death.is_some_and(|death| core.next_tick() >= death.back_at);
        }
        false
    }

    fn before_tick(&mut self) {
        self.changed_lives.clear();
        self.changed_lives.append(&mut self.joined);
        self.layer.forget_changes();
        self.arrivals.clear();
        self.crashed.clear();
        self.top_speeds.clear();
    }

    fn before_player(&mut self, player: usize, abilities: &Abilities, core: &mut Core) {
        let player = &mut core.progress.players[player];
        if player.is_out {
            self.top_speeds.insert(player.id, abilities.speeds.fastest().max(core.rules.speeds.fastest()));
        }
        // The first move of a player who waits may go any way, even straight back.
        if abilities.gait.is_held
            && self.lives[&player.id].waits
            && let Some(way) = abilities.gait.way_for(player.controls.tapped.or(player.controls.held))
        {
            player.avatar.facing = way;
            self.life_mut(player.id).waits = false;
            self.changed_lives.push(player.id);
        }
    }

    fn after_players(&mut self, core: &mut Core) {
        for (_, tiles) in std::mem::take(&mut self.abandoned) {
            self.layer.remove(&tiles);
        }
        // Deaths are judged by the trails as they were before the tick, so a loop that closes as its player dies takes
        // nothing.
        self.kill_those_who_collided(core);
        self.extend_trails(core);
    }

    fn before_board(&mut self, core: &mut Core) {
        if core.progress.phase.is_in_play() {
            self.bring_in(core);
        }
        self.add_wipes_and_fills(core);
        // A seat that is used again starts from nothing.
        let progress = &mut core.progress;
        for (player, life) in progress.players.iter().zip(self.lives.values()) {
            if !player.is_out
                && life.most_land == 0
                && let Some(total) = progress.totals.iter_mut().find(|total| total.team == player.team)
            {
                *total = Standing { team: player.team, ..Standing::default() };
            }
        }
    }

    fn after_board(&mut self, core: &mut Core) {
        for (player, life) in core.progress.players.iter().zip(self.lives.values_mut()) {
            if !player.is_out {
                life.most_land = life.most_land.max(core.territory.score(player.team));
            }
        }
        self.kill_the_landless(core);
        self.changed_lives.sort_unstable();
        self.changed_lives.dedup();
        self.layer.tidy_changes();
    }

    fn hear(&mut self, event: &TickEvent, _: &mut Core) {
        if let TickEvent::Benched(player) = *event {
            let life = self.life_mut(player);
            let trail = std::mem::take(&mut life.trail);
            (life.death, life.is_coming, life.is_owed_a_fill, life.waits) = (None, false, false, false);
            self.layer.remove(&trail);
        } else if let TickEvent::Unbenched(player) = *event {
            self.life_mut(player).is_coming = true;
        } else if let TickEvent::Arrived(arrival) = *event {
            self.arrivals.push(arrival);
        } else if let TickEvent::Crashed(player) = *event {
            self.crashed.push(player);
        }
    }

    fn adjust(&self, player: &Player, abilities: &mut Abilities) {
        abilities.gait.never_stops = true;
        abilities.gait.is_held |= player.speed == 0 && self.life_of(player.id).is_some_and(|life| life.waits);
        abilities.paints = false;
        abilities.is_fast_on_loose_paint = true;
        // A push would leave a gap in its trail.
        abilities.can_be_pushed = false;
    }

    fn checksum(&self) -> u32 {
        fold(self.layer.checksum(), self.lives.values().flat_map(|life| [life.kills, life.deaths, life.most_land]))
    }
}

/// `[trails]`
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TrailsTable {
    enabled: bool,
    home_size: u32,
    respawn_seconds: f64,
}

impl Default for TrailsTable {
    fn default() -> Self {
        Self { enabled: true, home_size: 5, respawn_seconds: 2.0 }
    }
}

impl FromPreset for Trails {
    type Table = TrailsTable;

    fn from_preset(table: Option<&TrailsTable>, context: PresetContext) -> Result<Option<Self>, Error> {
        let Some(table) = table.filter(|table| table.enabled) else { return Ok(None) };
        let respawn_ticks = context.units.ticks("trails.respawn_seconds", table.respawn_seconds)?.max(1);
        Ok(Some(Self { home_size: table.home_size, respawn_ticks, ..Self::default() }))
    }
}
