//! Who dies, and whose doing it is.

use paintwar_motion::Tile;
use paintwar_territory::{Cell, Team, Tick};

use super::{Cause, Death, Trails};
use crate::{Player, PlayerId, core::Core};

#[derive(Clone, Copy)]
struct Kill {
    victim: PlayerId,
    cause: Cause,
    /// It may be the victim itself, or 0.
    killer: PlayerId,
}

/// Two players who have met head on, and the tiles on which they did.
struct Meeting {
    players: [PlayerId; 2],
    tiles: [Tile; 2],
}

fn player_of(team: Option<Team>, core: &Core) -> Option<PlayerId> {
    let team = team?;
    core.progress.players.iter().find(|player| player.team == team).map(|player| player.id)
}

impl Trails {
    pub(super) fn kill_those_who_collided(&mut self, core: &mut Core) {
        let mut kills: Vec<_> =
            self.crashed.iter().map(|&victim| Kill { victim, cause: Cause::Wall, killer: 0 }).collect();
        // A player survives a meeting on its own land, even though the other has then entered its trail.
        let mut survived = Vec::new();
        for Meeting { players: [first, second], tiles } in self.meetings(core) {
            for (player, other) in [(first, second), (second, first)] {
                let team = core.player(player).map(|player| player.team).ok();
                if tiles.iter().any(|&tile| core.cell(tile).and_then(Cell::owner) == team) {
                    survived.push((player, other));
                } else {
                    kills.push(Kill { victim: player, cause: Cause::HeadOn, killer: other });
                }
            }
        }
        for arrival in &self.arrivals {
            if let Some(victim) = player_of(self.layer.owner(arrival.to), core)
                && !survived.contains(&(victim, arrival.player))
            {
                kills.push(Kill { victim, cause: Cause::Trail, killer: arrival.player });
            }
        }
        self.carry_out(kills, core.next_tick(), core);
    }

    /// Two players meet if they arrive on one tile or change places, or if one arrives where another stands facing it.
    fn meetings(&self, core: &Core) -> Vec<Meeting> {
        let mut meetings = Vec::new();
        for (position, step) in self.arrivals.iter().enumerate() {
            for other in &self.arrivals[..position] {
                let changed_places = other.from == step.to && other.to == step.from;
                if (other.to == step.to || changed_places) && other.player != step.player {
                    meetings.push(Meeting { players: [step.player, other.player], tiles: [step.to, other.to] });
                }
            }
            for other in core.players_on_board() {
                let is_in_the_way = other.tile() == step.to && other.facing == step.facing.opposite();
                if is_in_the_way && !self.has_moved(other) {
                    meetings.push(Meeting { players: [step.player, other.id], tiles: [step.to; 2] });
                }
            }
        }
        meetings
    }

    fn has_moved(&self, player: &Player) -> bool {
        self.arrivals.iter().any(|arrival| arrival.player == player.id)
    }

    /// Whoever now has the tile on which a landless player was last at home has killed it.
    pub(super) fn kill_the_landless(&mut self, core: &mut Core) {
        let mut kills = Vec::new();
        for player in core.players_on_board().filter(|player| core.territory.score(player.team) == 0) {
            let taker = core.cell(self.lives[&player.id].home).and_then(Cell::owner);
            kills.push(Kill { victim: player.id, cause: Cause::NoLand, killer: player_of(taker, core).unwrap_or(0) });
        }
        self.carry_out(kills, core.territory.tick(), core);
    }

    /// Every rival who killed a player is credited. The one with the lowest id is named as its killer.
    fn carry_out(&mut self, mut kills: Vec<Kill>, tick: Tick, core: &mut Core) {
        let is_by_rival = |kill: &Kill| kill.killer != kill.victim && kill.killer != 0;
        kills.sort_unstable_by_key(|kill| (kill.victim, !is_by_rival(kill), kill.killer, kill.cause));
        kills.dedup_by_key(|kill| (kill.victim, kill.killer));
        for kill in kills {
            if is_by_rival(&kill) {
                self.life_mut(kill.killer).kills += 1;
                self.changed_lives.push(kill.killer);
            }
            let Ok(victim) = core.position_of(kill.victim) else { continue };
            if core.progress.players[victim].is_out {
                continue;
            }
            core.take_off_board(victim);
            let death = Death { cause: kill.cause, killer: kill.killer, back_at: tick + self.respawn_ticks };
            let life = self.life_mut(kill.victim);
            life.death = Some(death);
            life.deaths += 1;
            life.is_owed_a_fill = false;
            life.waits = false;
            let trail = std::mem::take(&mut life.trail);
            self.layer.remove(&trail);
            self.changed_lives.push(kill.victim);
        }
    }
}
