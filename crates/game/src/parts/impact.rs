//! Hits on players. They are gathered against where everyone stood as the tick began, and land together at its end.

use paintwar_territory::Team;

use super::{free_movement::FULL, statuses::Dose};
use crate::{Direction, Moment, MomentKind, Player, PlayerId, turn::Turn};

/// Where a player stood as the tick began.
#[derive(Clone, Copy)]
pub struct Spot {
    pub player: PlayerId,
    pub team: Team,
    pub tile: (u32, u32),
    pub position: [i32; 2],
}

impl Spot {
    pub fn of(player: &Player) -> Self {
        Self { player: player.id, team: player.team, tile: player.tile(), position: player.position() }
    }
}

/// The square of the distance between two positions.
pub fn squared_distance(a: [i32; 2], b: [i32; 2]) -> i64 {
    (i64::from(a[0]) - i64::from(b[0])).pow(2) + (i64::from(a[1]) - i64::from(b[1])).pow(2)
}

pub fn is_within(a: [i32; 2], b: [i32; 2], radius: u32) -> bool {
    squared_distance(a, b) <= i64::from(radius).pow(2)
}

/// What is done to each player who is caught.
#[derive(Clone, Copy, Default)]
pub struct Blow<'a> {
    /// Whose doing it is, or 0.
    pub by: PlayerId,
    pub doses: &'a [Dose],
    /// In thousandths of a tile, across and down.
    pub push: [i32; 2],
}

impl<'a> Turn<'a> {
    pub fn strike(&mut self, blow: Blow<'a>, mut is_caught: impl FnMut(&Spot) -> bool) {
        if !blow.doses.is_empty() || blow.push != [0, 0] {
            self.hits.extend(self.spots.iter().filter(|spot| is_caught(spot)).map(|spot| (spot.player, blow)));
        }
    }

    pub fn land_hits(&mut self, players: &mut [Player]) {
        let mut hits = std::mem::take(&mut self.hits);
        hits.sort_by_key(|(victim, _)| *victim);
        for blows in hits.chunk_by(|a, b| a.0 == b.0) {
            let Ok(at) = players.binary_search_by_key(&blows[0].0, |player| player.id) else { continue };
            let (player, mut push) = (&mut players[at], [0, 0]);
            if player.life.is_out {
                continue;
            }
            let is_shielded = player.gear.is_shielded(self.rules);
            for (_, blow) in blows {
                player.gear.take_doses(blow.doses, self.tick + 1, self.rules);
                push = [push[0] + blow.push[0], push[1] + blow.push[1]];
                let kind = if is_shielded { MomentKind::Blocked } else { MomentKind::Hit };
                self.outcome.moments.push(Moment { by: blow.by, ..Moment::of(kind, player) });
            }
            self.outcome.geared.push(player.id);
            if push != [0, 0] && !is_shielded && self.rules.parts.trails.is_none() {
                self.shove(player, push);
            }
        }
    }

    /// A push paints nothing, and stops at whatever stops a walk. It would break a trail, so it is not made there.
    fn shove(&mut self, player: &mut Player, push: [i32; 2]) {
        self.outcome.note_moved(player);
        if self.rules.parts.free_movement.is_some() {
            return player.slide(push, false, self);
        }
        (player.speed, player.progress) = (0, 0);
        for (axis, push) in push.into_iter().enumerate() {
            let (from, way) = (player.tile(), Direction::along(axis, push));
            let line = (1..=(push.abs() + FULL / 2) / FULL).map(|tiles| way.from(from, tiles as u32));
            (player.x, player.y) = line.take_while(|&tile| self.floor_at(tile).is_some()).last().unwrap_or(from);
        }
    }
}
