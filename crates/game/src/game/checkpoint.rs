//! A game's whole logical state as bytes: MessagePack with named fields, so that later versions can add to it.

use paintwar_territory::{Engine, Saved, Territory};
use serde::{Deserialize, Serialize};

use super::{Game, Phase, State, stored::StoredState};
use crate::{Error, Player, RULES_VERSION, TILE_PROGRESS, invalid};

#[derive(Serialize, Deserialize)]
struct Checkpoint {
    game: StoredState,
    territory: Saved,
}

impl Game {
    /// The state from which [`Game::restore`] continues exactly: the rules version in two bytes, then the game.
    pub fn save(&self) -> Vec<u8> {
        let mut bytes = self.rules_version.to_le_bytes().to_vec();
        let checkpoint = Checkpoint { game: self.state.clone().into(), territory: self.territory.save() };
        rmp_serde::encode::write_named(&mut bytes, &checkpoint).expect("plain data is written to memory");
        bytes
    }

    /// Continues from [`Game::save`]. The bytes are checked, so they may come from anywhere.
    pub fn restore(bytes: &[u8], engine: Engine) -> Result<Self, Error> {
        let Some((version, body)) = bytes.split_first_chunk() else { return invalid("a checkpoint is cut short") };
        let found = u16::from_le_bytes(*version);
        if found > RULES_VERSION {
            return Err(Error::Newer { what: "rules", found, supported: RULES_VERSION });
        }
        let mut reader = rmp_serde::Deserializer::from_read_ref(body);
        reader.set_max_depth(16);
        let Checkpoint { game, territory } = Checkpoint::deserialize(&mut reader)
            .or_else(|error| invalid(format!("a checkpoint is damaged: {error}")))?;
        let (state, territory) = (State::from(game), Territory::restore(&territory, engine)?);
        state.rules.check(territory.teams().len())?;
        if !state.edits.is_empty() {
            territory.check(&state.edits)?;
        }
        let skills = state.rules.skills.len();
        let is_sound = |player: &Player| {
            territory.cell(player.x, player.y).is_some()
                && territory.teams().binary_search(&player.team).is_ok()
                && player.id <= state.last_player
                && player.progress < TILE_PROGRESS
                && player.speed <= 8 * TILE_PROGRESS
                && player.ready_at.len() == skills
                && player.casting.is_none_or(|(skill, _)| usize::from(skill) < skills)
        };
        if !state.players.iter().all(is_sound)
            || !state.players.is_sorted_by(|a, b| a.id < b.id)
            || state.players.len() > state.rules.players_per_team as usize * territory.teams().len()
            || !state.totals.iter().map(|total| &total.team).eq(territory.teams())
            || (state.phase == Phase::Finished) != state.end_reason.is_some()
        {
            return invalid("a checkpoint is damaged: its players, teams or phase do not fit together");
        }
        Ok(Self::assemble(found, state, territory))
    }
}
