//! A game's whole state as bytes: the rules version in two, the format version in one, and then MessagePack with named
//! fields, so that later versions can add to it.

use std::borrow::Cow;

use paintwar_territory::{Batch, Engine, Outline};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::{FORMAT_VERSION, from_message_pack, legacy, packing};
use crate::{
    Error, Game, Phase, Player, RULES_VERSION, Rules,
    core::{Core, Progress},
    error::{invalid, require_sound},
    parts::Parts,
    rules::MAX_PLAYERS,
};

/// Formats 1 and 2 have no byte for their version. Their third byte begins a MessagePack map, so it is at least this.
const LEGACY_MAP: u8 = 0x80;

#[derive(Serialize, Deserialize)]
struct Checkpoint<'a> {
    rules: Cow<'a, Rules>,
    seed: u64,
    progress: Cow<'a, Progress>,
    parts: Cow<'a, Parts>,
    outline: Outline,
    tiles: ByteBuf,
}

impl Game {
    /// The state from which [`Game::restore`] continues exactly.
    pub fn save(&self) -> Vec<u8> {
        let checkpoint = Checkpoint {
            rules: Cow::Borrowed(self.rules()),
            seed: self.seed(),
            progress: Cow::Borrowed(&self.core.progress),
            parts: Cow::Borrowed(&self.parts),
            outline: self.territory().outline(),
            tiles: packing::pack(self.territory()).into(),
        };
        let mut bytes = self.rules_version().to_le_bytes().to_vec();
        bytes.push(FORMAT_VERSION as u8);
        rmp_serde::encode::write_named(&mut bytes, &checkpoint).expect("plain data is written to memory");
        bytes
    }

    /// Continues from [`Game::save`], of this release or an earlier one. The bytes are checked, so they may come from
    /// anywhere.
    pub fn restore(bytes: &[u8], engine: Engine) -> Result<Self, Error> {
        let &[low, high, format, ref body @ ..] = bytes else { return invalid("a checkpoint is cut short") };
        let rules_version = u16::from_le_bytes([low, high]);
        if rules_version > RULES_VERSION {
            return Err(Error::Newer { what: "rules", found: rules_version, supported: RULES_VERSION });
        }
        let (mut core, parts) = if format >= LEGACY_MAP {
            legacy::read_checkpoint(&bytes[2..], rules_version, engine)?
        } else if u16::from(format) > FORMAT_VERSION {
            return Err(Error::Newer { what: "format", found: format.into(), supported: FORMAT_VERSION });
        } else {
            let Checkpoint { rules, seed, progress, parts, outline, tiles } = from_message_pack(body)?;
            let territory = packing::unpack(&outline, &tiles, engine)?;
            (Core::new(rules.into_owned(), rules_version, seed, territory, progress.into_owned()), parts.into_owned())
        };
        check(&core)?;
        if !core.progress.edits.is_empty() {
            core.batch = core.territory.add_to_batch(Batch::default(), &core.progress.edits)?;
        }
        let game = Self::assemble(core, parts)?;
        game.check_rulings().or_else(|why| invalid(format!("a checkpoint is damaged: {why}")))?;
        Ok(game)
    }
}

fn check(core: &Core) -> Result<(), Error> {
    let (rules, progress, teams) = (&core.rules, &core.progress, core.territory.teams());
    // A hosted match may have gained teams, whose seats it does not all fill.
    let most_teams = (MAX_PLAYERS / rules.players_per_team.max(1)).max(1) as usize;
    rules.check(if rules.is_hosted() { teams.len().min(most_teams) } else { teams.len() })?;
    let is_sound = |player: &Player| {
        core.cell(player.tile()).is_some()
            && core.has_team(player.team)
            && player.id <= progress.last_player
            && player.avatar.is_sound()
            && player.ready_at.len() == rules.skills.len()
            && player.casting.is_none_or(|(skill, _)| usize::from(skill) < rules.skills.len())
    };
    require_sound(progress.players.iter().all(is_sound), "players")?;
    require_sound(progress.players.is_sorted_by(|a, b| a.id < b.id), "players")?;
    require_sound(progress.players.len() <= rules.players_per_team as usize * teams.len(), "players")?;
    require_sound(rules.seated_teams.iter().all(|&team| core.has_team(team)), "teams")?;
    require_sound(rules.seated_teams.is_sorted_by(|a, b| a < b), "teams")?;
    require_sound(progress.totals.iter().map(|total| &total.team).eq(teams), "teams")?;
    require_sound(progress.credits.0.is_sorted_by(|a, b| a.player < b.player), "credits")?;
    require_sound((progress.phase == Phase::Finished) == progress.end_reason.is_some(), "phase and ending")
}
