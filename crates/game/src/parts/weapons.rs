//! Weapons: of the skills that are marked as weapons, each player has only the one that it has chosen.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    Abilities, Command, Error, Player, PlayerId, Refusal, Rules,
    checksum::fold,
    core::{Core, TickEvent},
    error::require_sound,
    outcome::note_once,
    part::{FromPreset, Part, PresetContext},
};

/// Each player's weapon.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Weapons {
    pub(crate) choices: BTreeMap<PlayerId, Choice>,
}

/// One player's weapon.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    /// Its position among the skills.
    pub skill: u8,
    /// Whether the player has used it, which settles the choice.
    pub has_fired: bool,
}

impl Weapons {
    /// A seated player's weapon.
    pub fn of(&self, player: PlayerId) -> Option<Choice> {
        self.choices.get(&player).copied()
    }
}

fn is_weapon(skill: u8, rules: &Rules) -> bool {
    rules.skills.get(usize::from(skill)).is_some_and(|skill| skill.traits.is_weapon)
}

impl Part for Weapons {
    fn check(&self, core: &Core) -> Result<(), Error> {
        require_sound(self.choices.values().all(|choice| is_weapon(choice.skill, &core.rules)), "weapons")
    }

    fn on_join(&mut self, player: usize, core: &mut Core) {
        let id = core.progress.players[player].id;
        if let Some(first) = core.rules.skills.iter().position(|skill| skill.traits.is_weapon) {
            self.choices.insert(id, Choice { skill: first as u8, has_fired: false });
        }
        core.next_outcome.geared.push(id);
    }

    fn on_leave(&mut self, player: &Player) {
        self.choices.remove(&player.id);
    }

    fn check_cast(&self, skill: u8, player: &Player, _: &Abilities, core: &Core) -> Result<(), Refusal> {
        if is_weapon(skill, &core.rules) && self.of(player.id).is_none_or(|choice| choice.skill != skill) {
            return Err(Refusal::NotReady("that is not the player's weapon"));
        }
        Ok(())
    }

    fn check_command(&self, command: &Command, player: &Player, core: &Core) -> Result<(), Refusal> {
        if let Command::Choose { skill, .. } = *command
            && let Some(choice) = self.of(player.id)
        {
            if !is_weapon(skill, &core.rules) {
                return Err(Refusal::NotInRules("such weapon"));
            }
            if choice.has_fired || player.casting.is_some_and(|(skill, _)| is_weapon(skill, &core.rules)) {
                return Err(Refusal::NotReady("a weapon cannot be changed once it has been used"));
            }
        }
        Ok(())
    }

    fn take_command(&mut self, command: &Command, core: &mut Core) -> bool {
        let Command::Choose { player, skill } = *command else { return false };
        self.choices.insert(player, Choice { skill, has_fired: false });
        note_once(&mut core.next_outcome.geared, player);
        true
    }

    fn hear(&mut self, event: &TickEvent, core: &mut Core) {
        if let TickEvent::Cast { player, skill, .. } = *event
            && is_weapon(skill, &core.rules)
            && let Some(choice) = self.choices.get_mut(&player)
        {
            choice.has_fired = true;
            core.outcome.geared.push(player);
        }
    }

    fn checksum(&self) -> u32 {
        fold(0, self.choices.values().map(|choice| choice.skill.into()))
    }
}

/// It has no settings: a preset has weapons if any of its skills says `weapon = true`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WeaponsTable {}

impl FromPreset for Weapons {
    type Table = WeaponsTable;

    fn from_preset(_: Option<&WeaponsTable>, context: PresetContext) -> Result<Option<Self>, Error> {
        Ok(context.rules.skills.iter().any(|skill| skill.traits.is_weapon).then(Self::default))
    }
}
