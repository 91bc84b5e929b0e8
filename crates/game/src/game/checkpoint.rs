//! A game's whole logical state as bytes: MessagePack with named fields, so that later versions can add to it.

use paintwar_territory::{Batch, Engine, Outline, Saved, Territory};
use serde::{
    Deserialize, Serialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_bytes::ByteBuf;

use super::{Game, Phase, State, hosting::shaped, packing, stored::StoredState};
use crate::{Error, Life, Player, RULES_VERSION, TILE_PROGRESS, invalid};

/// The largest board that is kept as plain runs, which the first format has. At worst they come to about a megabyte.
pub(super) const MAX_PLAIN_TILES: usize = 256 * 256;

/// It has `territory` or `packed`.
#[derive(Serialize, Deserialize)]
struct Checkpoint {
    game: StoredState,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    territory: Option<Saved>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    packed: Option<(Outline, ByteBuf)>,
}

fn decode<T: DeserializeOwned>(body: &[u8]) -> Result<T, Error> {
    let mut reader = rmp_serde::Deserializer::from_read_ref(body);
    reader.set_max_depth(16);
    T::deserialize(&mut reader).or_else(|error| invalid(format!("a checkpoint is damaged: {error}")))
}

/// The rules version and the format version that a checkpoint needs, without loading it.
pub(crate) fn versions_of(checkpoint: &[u8]) -> Option<(u16, u16)> {
    #[derive(Deserialize)]
    struct Keys {
        packed: Option<IgnoredAny>,
    }
    let (rules, body) = checkpoint.split_first_chunk()?;
    Some((u16::from_le_bytes(*rules), 1 + u16::from(decode::<Keys>(body).ok()?.packed.is_some())))
}

impl Game {
    /// The lowest format version that holds this match's checkpoints and records.
    pub fn format_version(&self) -> u16 {
        self.format_version
    }

    /// The state from which [`Game::restore`] continues exactly: the rules version in two bytes, then the game.
    pub fn save(&self) -> Vec<u8> {
        let (mut bytes, is_plain) = (self.rules_version.to_le_bytes().to_vec(), self.format_version() == 1);
        let checkpoint = Checkpoint {
            game: self.state.clone().into(),
            territory: is_plain.then(|| self.territory.save()),
            packed: (!is_plain).then(|| (self.territory.outline(), packing::pack(&self.territory).into())),
        };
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
        let Checkpoint { game, territory, packed } = decode(body)?;
        let is_packed = packed.is_some();
        let territory = match (territory, packed) {
            (Some(saved), None) => Territory::restore(&saved, engine)?,
            (None, Some((outline, bytes))) => packing::unpack(&outline, &bytes, engine)?,
            _ => return invalid("a checkpoint is damaged: it needs one territory"),
        };
        let state = State::from(game);
        // A hosted match may have gained teams, whose seats it does not all fill.
        state.rules.check(if state.rules.is_hosted() { 1 } else { territory.teams().len() })?;
        let edits = [shaped(&state.edits), state.hosting.edits.clone()].concat();
        let batch = if edits.is_empty() { Batch::default() } else { Batch::default().with(&territory, &edits)? };
        let skills = state.rules.skills.len();
        let is_sound = |player: &Player| {
            territory.cell(player.x, player.y).is_some()
                && territory.teams().binary_search(&player.team).is_ok()
                && player.id <= state.last_player
                && player.progress < TILE_PROGRESS
                && player.speed <= 8 * TILE_PROGRESS
                && player.ready_at.len() == skills
                && player.life.fits(&territory)
                && (state.rules.parts.trails.is_some() || player.life == Life::default())
                && player.body.fits()
                && player.gear.fits(&state.rules)
                && player.casting.is_none_or(|(skill, _)| usize::from(skill) < skills)
        };
        if !state.players.iter().all(is_sound)
            || !state.field.fits(&state.rules, &territory)
            || found < state.rules.lowest_version().min(3)
            || !state.players.is_sorted_by(|a, b| a.id < b.id)
            || state.players.len() > state.rules.players_per_team as usize * territory.teams().len()
            || !state.totals.iter().map(|total| &total.team).eq(territory.teams())
            || !state.hosting.credits.is_sorted_by(|a, b| a.player < b.player)
            || (state.phase == Phase::Finished) != state.end_reason.is_some()
        {
            return invalid("a checkpoint is damaged: its players, teams, things or phase do not fit together");
        }
        let game = Self::assemble(found, state, territory);
        Ok(Self { batch, format_version: game.format_version.max(1 + u16::from(is_packed)), ..game })
    }
}
