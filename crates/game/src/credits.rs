//! What each player has done over a match.

use paintwar_territory::{Team, Territory};
use serde::{Deserialize, Serialize};

use crate::{Player, PlayerId};

/// What the edits that named one player have done over a match, in tiles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Credit {
    /// The player.
    pub player: u16,
    /// Tiles that it won for a team.
    pub painted: u64,
    /// Other teams' tiles that it cut off.
    pub cut: u64,
    /// Its own team's tiles that it cut off.
    pub team_damage: u64,
    /// The team of its seat. For a player with no seat, the team that it last painted for, or 0.
    pub team: Team,
    /// Isolated tiles that it joined again.
    pub restored: u64,
    /// Skills that it used.
    pub casts: u32,
    /// Ticks of play in which a person was at its controls.
    pub connected_ticks: u32,
}

/// In order of player.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Credits(pub Vec<Credit>);

impl Credits {
    /// A player's entry, which is made if it has none. A player whose id is past 65535 gets none.
    pub fn of(&mut self, player: PlayerId) -> Option<&mut Credit> {
        let player = u16::try_from(player).ok()?;
        let position = match self.0.binary_search_by_key(&player, |credit| credit.player) {
            Ok(position) => position,
            Err(position) => {
                self.0.insert(position, Credit { player, ..Credit::default() });
                position
            }
        };
        Some(&mut self.0[position])
    }

    /// Adds what the territory's last tick has credited.
    pub fn add_tick(&mut self, players: &[Player], territory: &Territory) {
        // A host may name thousands of new players in one tick, so they are sorted in together at the end.
        let known = self.0.len();
        for new in &territory.changes().credits {
            let found = self.0[..known].binary_search_by_key(&new.player, |credit| credit.player);
            let position = found.unwrap_or(self.0.len());
            if found.is_err() {
                self.0.push(Credit { player: new.player, ..Credit::default() });
            }
            let credit = &mut self.0[position];
            if let Ok(seat) = players.binary_search_by_key(&new.player.into(), |player| player.id) {
                credit.team = players[seat].team;
            } else if let Some(team) = new.painted_for {
                credit.team = team;
            }
            credit.painted = credit.painted.saturating_add(new.painted.into());
            credit.restored = credit.restored.saturating_add(new.restored.into());
            for (&team, &tiles) in &new.cut {
                let total = if team == credit.team { &mut credit.team_damage } else { &mut credit.cut };
                *total = total.saturating_add(tiles.into());
            }
        }
        if self.0.len() > known {
            self.0.sort_by_key(|credit| credit.player);
        }
    }
}
