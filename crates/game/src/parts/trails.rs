//! Trails: outside its land a player leaves a tail that anyone can kill it by, and on coming home takes all that the
//! loop surrounds.

use paintwar_territory::{Batch, Cell, Op, Run, Shape, ShapedEdit, State, Team, Territory, Tick};
use serde::{Deserialize, Serialize};

use super::lives::{Cause, Death};
use crate::{
    Direction, Error, Outcome, Player, PlayerId, Rules, invalid, rules::MAX_TICKS, turn::Turn, units::Units, within,
};

/// The rules of trails. Each player is a team, and no team has a base.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trails {
    /// The side of the square that a life begins on.
    pub home_size: u32,
    /// From a death until the player may come back.
    pub respawn_ticks: Tick,
}

/// Every trail by tile, as loose paint of its team. It follows from the players, so it is not stored.
#[derive(Default)]
pub struct TrailLayer {
    cells: Vec<Cell>,
    width: u32,
    checksum: u32,
}

impl TrailLayer {
    pub(crate) fn of<'a>(trails: impl Iterator<Item = (Team, &'a Vec<(u32, u32)>)>, territory: &Territory) -> Self {
        let mut layer =
            Self { cells: vec![Cell::NEUTRAL; territory.cells().len()], width: territory.width(), checksum: 0 };
        for (team, tiles) in trails {
            tiles.iter().for_each(|&tile| _ = layer.set(tile, Cell::new(team, State::Loose)));
        }
        layer
    }

    /// By tile index. It is empty if the rules have no trails.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// Of those cells, as a territory's is of its own.
    pub fn checksum(&self) -> u32 {
        self.checksum
    }

    /// Whose trail is on a tile of the board.
    #[inline]
    pub fn owner(&self, (x, y): (u32, u32)) -> Option<Team> {
        self.cells.get(y.wrapping_mul(self.width).wrapping_add(x) as usize)?.owner()
    }

    fn set(&mut self, (x, y): (u32, u32), cell: Cell) -> u32 {
        let index = y * self.width + x;
        let old = std::mem::replace(&mut self.cells[index as usize], cell);
        let [old, new] = [old, cell].map(|cell| Run { index, len: 1, cell }.checksum());
        self.checksum = self.checksum.wrapping_sub(old).wrapping_add(new);
        index
    }

    pub(crate) fn remove(&mut self, tiles: Vec<(u32, u32)>, outcome: &mut Outcome) {
        outcome.trail_tiles.extend(tiles.into_iter().map(|tile| self.set(tile, Cell::NEUTRAL)));
    }
}

/// One player's arrival on a tile.
#[derive(Clone, Copy)]
pub struct Step {
    pub player: PlayerId,
    pub from: (u32, u32),
    pub to: (u32, u32),
    pub way: Direction,
}

fn position_of(players: &[Player], id: PlayerId) -> usize {
    players.partition_point(|player| player.id < id)
}

impl Trails {
    pub(crate) fn check(&self, rules: &Rules) -> Result<(), Error> {
        within("trails.home_size", self.home_size, 1, 15)?;
        within("trails.respawn_seconds, in ticks", self.respawn_ticks, 1, MAX_TICKS)?;
        if rules.players_per_team != 1 {
            invalid("with `[trails]` each player is a team, so `match.players_per_team` must be 1")
        } else if rules.parts.free_movement.is_some() {
            invalid("trails go along rows and columns, so `movement.free` must be false")
        } else {
            Ok(())
        }
    }

    /// Settles the tick's steps: first who dies, by the trails as they were before it, and then the rest.
    pub(crate) fn settle(&self, players: &mut [Player], turn: &mut Turn) {
        let steps = std::mem::take(&mut turn.steps);
        let mut deaths: Vec<_> = turn.crashed.iter().map(|&id| (id, Cause::Wall, 0)).collect();
        let winners = meetings(&steps, players, turn.territory, &mut deaths);
        for step in &steps {
            let owner = turn.trails.owner(step.to).and_then(|team| players.iter().find(|player| player.team == team));
            let victim = owner.map(|victim| victim.id).filter(|&victim| !winners.contains(&(victim, step.player)));
            deaths.extend(victim.map(|victim| (victim, Cause::Trail, step.player)));
        }
        self.kill(deaths, players, turn.tick, turn.trails, turn.outcome);
        for step in &steps {
            let Player { id, team, life, .. } = &mut players[position_of(players, step.player)];
            if life.is_out {
                continue;
            }
            if turn.floor_at(step.to).and_then(Cell::owner) == Some(*team) {
                let trail = std::mem::take(&mut life.trail);
                (life.home, life.is_owed_a_fill) = (step.to, life.is_owed_a_fill || !trail.is_empty());
                for &tile in trail.iter().chain([&step.to]) {
                    life.extend_to(tile);
                }
                trail.iter().for_each(|&tile| turn.edit(tile, *id, false, |_| Some(Op::Paint(*team))));
                turn.trails.remove(trail, turn.outcome);
            } else {
                life.trail.push(step.to);
                turn.outcome.trail_tiles.push(turn.trails.set(step.to, Cell::new(*team, State::Loose)));
            }
        }
    }

    /// Each death is a victim, a cause and a killer. All of a victim's killers are credited.
    fn kill(
        &self,
        mut deaths: Vec<(PlayerId, Cause, PlayerId)>,
        players: &mut [Player],
        tick: Tick,
        layer: &mut TrailLayer,
        outcome: &mut Outcome,
    ) {
        deaths
            .sort_unstable_by_key(|&(victim, cause, killer)| (victim, killer == victim || killer == 0, killer, cause));
        deaths.dedup_by_key(|&mut (victim, _, killer)| (victim, killer));
        for (victim, cause, killer) in deaths {
            if killer != victim && killer != 0 {
                players[position_of(players, killer)].life.kills += 1;
                outcome.lives.push(killer);
            }
            let player = &mut players[position_of(players, victim)];
            if !std::mem::replace(&mut player.life.is_out, true) {
                outcome.note_moved(player);
                outcome.lives.push(victim);
                (player.speed, player.progress, player.held, player.tapped) = (0, 0, None, None);
                let life = &mut player.life;
                life.death = Some(Death { cause, killer, back_at: tick + self.respawn_ticks });
                (life.deaths, life.is_owed_a_fill) = (life.deaths + 1, false);
                life.waits = false;
                layer.remove(std::mem::take(&mut life.trail), outcome);
            }
        }
    }

    /// Adds to a tick's edits the wipes of land whose player has gone, and the fills that are owed. Any that the
    /// territory could not take in this tick wait for the next, from the largest down, so that no tick can fail.
    pub(crate) fn add_fills_and_wipes(players: &mut [Player], territory: &Territory, edits: &mut Vec<ShapedEdit>) {
        let mut living: Vec<Team> = players.iter().filter(|it| !it.life.is_out).map(|player| player.team).collect();
        living.sort_unstable();
        let orphans =
            territory.teams().iter().filter(|&&team| territory.score(team) > 0 && living.binary_search(&team).is_err());
        let wipes = orphans.map(|&team| (0, team, ShapedEdit::new(Op::EraseTeam(team), Shape::Board)));
        let fills =
            players.iter().filter(|player| player.life.is_owed_a_fill).map(|Player { id, team, life, .. }| {
                let fill = ShapedEdit::new(Op::Fill(*team), Shape::Rect(life.bounds()));
                (life.bounds().area(), *team, fill.by(u16::try_from(*id).unwrap_or(0)))
            });
        let mut wanted: Vec<_> = wipes.chain(fills).collect();
        wanted.sort_unstable_by_key(|&(area, team, _)| (area, team));
        let mut batch = if wanted.is_empty() { None } else { Batch::default().with(territory, edits).ok() };
        for (_, team, edit) in wanted {
            batch = batch.and_then(|batch| batch.with(territory, &[edit]).ok());
            if batch.is_some() {
                edits.push(edit);
                players.iter_mut().filter(|it| it.team == team).for_each(|it| it.life.is_owed_a_fill = false);
            }
        }
    }

    /// To be called once the territory has run the tick. Whoever now has the last of a player's land has killed it.
    pub(crate) fn count_land(
        &self,
        players: &mut [Player],
        territory: &Territory,
        layer: &mut TrailLayer,
        outcome: &mut Outcome,
    ) {
        for player in players.iter_mut().filter(|player| !player.life.is_out) {
            player.life.most_land = player.life.most_land.max(territory.score(player.team));
        }
        let landless = players.iter().filter(|player| !player.life.is_out && territory.score(player.team) == 0);
        let deaths = landless.map(|Player { id, life, .. }| {
            let taker = territory.cell(life.home.0, life.home.1).and_then(Cell::owner);
            (*id, Cause::NoLand, players.iter().find(|it| Some(it.team) == taker).map_or(0, |it| it.id))
        });
        self.kill(deaths.collect(), players, territory.tick(), layer, outcome);
    }
}

/// Two players meet who arrive on one tile or change places, or when one arrives where another stands facing it. Each
/// dies that is not on its own land. Returns the others, each with whom it met.
fn meetings(
    steps: &[Step],
    players: &[Player],
    territory: &Territory,
    deaths: &mut Vec<(PlayerId, Cause, PlayerId)>,
) -> Vec<(PlayerId, PlayerId)> {
    let mut winners = Vec::new();
    let mut meet = |pair: [PlayerId; 2], tiles: [(u32, u32); 2]| {
        for [id, other] in [pair, [pair[1], pair[0]]] {
            let team = players[position_of(players, id)].team;
            if tiles.iter().any(|&(x, y)| territory.cell(x, y).and_then(Cell::owner) == Some(team)) {
                winners.push((id, other));
            } else {
                deaths.push((id, Cause::HeadOn, other));
            }
        }
    };
    for (at, step) in steps.iter().enumerate() {
        for other in steps[..at].iter().filter(|other| other.player != step.player) {
            if other.to == step.to || (other.from, other.to) == (step.to, step.from) {
                meet([step.player, other.player], [step.to, other.to]);
            }
        }
        let is_facing = |it: &&Player| it.tile() == step.to && it.facing == step.way.opposite() && !it.life.is_out;
        for other in players.iter().filter(is_facing).filter(|it| steps.iter().all(|step| step.player != it.id)) {
            meet([step.player, other.id], [step.to; 2]);
        }
    }
    winners
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TrailsTable {
    pub enabled: bool,
    home_size: u32,
    respawn_seconds: f64,
}

impl Default for TrailsTable {
    fn default() -> Self {
        Self { enabled: true, home_size: 5, respawn_seconds: 2.0 }
    }
}

impl TrailsTable {
    pub fn build(&self, units: Units) -> Result<Trails, Error> {
        let respawn_ticks = units.ticks("trails.respawn_seconds", self.respawn_seconds)?.max(1);
        Ok(Trails { home_size: self.home_size, respawn_ticks })
    }
}
