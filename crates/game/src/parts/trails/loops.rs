//! A trail grows, becomes land when its player comes home, and takes what it surrounds.

use paintwar_territory::{Batch, Cell, Edit, Op, Shape, Team};

use super::Trails;
use crate::core::{Author, Core};

impl Trails {
    pub(super) fn extend_trails(&mut self, core: &mut Core) {
        for arrival in &self.arrivals {
            let (Ok(player), Some(life)) = (core.player(arrival.player), self.lives.get_mut(&arrival.player)) else {
                continue;
            };
            if player.is_out {
                continue;
            }
            let team = player.team;
            if core.floor_at(arrival.to).and_then(Cell::owner) != Some(team) {
                life.trail.push(arrival.to);
                self.layer.add(arrival.to, team);
                continue;
            }
            let trail = std::mem::take(&mut life.trail);
            life.home = arrival.to;
            life.extend_to(arrival.to);
            life.is_owed_a_fill |= !trail.is_empty();
            for &tile in &trail {
                life.extend_to(tile);
                core.edit_tile(tile, Author::Walking(arrival.player), |_| Some(Op::Paint(team)));
            }
            self.layer.remove(&trail);
        }
    }

    /// Wipes the land of players who have gone, and fills the loops that have closed. The smallest go first. Those that
    /// the territory could not take in this tick wait for the next, so that no tick can fail.
    pub(super) fn add_wipes_and_fills(&mut self, core: &mut Core) {
        let mut living: Vec<Team> = core.players_on_board().map(|player| player.team).collect();
        living.sort_unstable();
        let mut wanted = Vec::new();
        for &team in core.territory.teams() {
            if core.territory.score(team) > 0 && living.binary_search(&team).is_err() {
                wanted.push((0, team, Edit::new(Op::EraseTeam(team), Shape::Board)));
            }
        }
        for (player, life) in core.progress.players.iter().zip(self.lives.values()) {
            if life.is_owed_a_fill {
                let fill = Edit::new(Op::Fill(player.team), Shape::Rect(life.bounds()));
                wanted.push((life.bounds().area(), player.team, fill.by(u16::try_from(player.id).unwrap_or(0))));
            }
        }
        if wanted.is_empty() {
            return;
        }
        wanted.sort_unstable_by_key(|&(area, team, _)| (area, team));

        let Ok(mut batch) = core.territory.add_to_batch(Batch::default(), &core.progress.edits) else { return };
        for (_, team, edit) in wanted {
            let Ok(larger) = core.territory.add_to_batch(batch, &[edit]) else { return };
            batch = larger;
            core.progress.edits.push(edit);
            if let Some(player) = core.progress.players.iter().find(|player| player.team == team) {
                self.life_mut(player.id).is_owed_a_fill = false;
            }
        }
    }
}
