//! The figures of a mode that has weapons, mines, items or levels.

use std::fmt;

use paintwar_game::{Game, Preset};
use serde::Serialize;

use super::{
    Played,
    statistics::{Happening, Wins},
};

/// What one match adds.
#[derive(Default)]
pub struct Tally {
    /// Each player's weapon, and whether its team won.
    weapons: Vec<(u8, bool)>,
    chains: u32,
    items_used: u32,
    hits: u32,
    best_level_index: u8,
}

impl Tally {
    pub fn add_tick(&mut self, game: &Game) {
        for moment in &game.outcome().moments {
            self.chains += u32::from(moment.kind == "burst" && moment.size >= 2);
            self.items_used += u32::from(moment.kind == "used");
            self.hits += u32::from(moment.kind == "hit");
        }
    }

    pub fn add_result(&mut self, game: &Game) {
        let winner = game.winner();
        for player in game.players() {
            self.best_level_index = self.best_level_index.max(game.abilities(player).level_index);
            if let Some(weapons) = &game.parts().weapons
                && let Some(choice) = weapons.of(player.id)
            {
                self.weapons.push((choice.skill, winner == Some(player.team)));
            }
        }
    }
}

#[derive(Serialize)]
pub struct Figures {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    weapons: Vec<Weapon>,
    /// Bursts of mines that another had set off.
    #[serde(skip_serializing_if = "Option::is_none")]
    chains: Option<Happening>,
    #[serde(skip_serializing_if = "Option::is_none")]
    items_used: Option<Happening>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hits: Option<Happening>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    reached: Vec<Reached>,
}

/// Its rate is out of the times that it was chosen.
#[derive(Serialize)]
struct Weapon {
    name: String,
    chosen: usize,
    #[serde(flatten)]
    wins: Wins,
}

/// The matches in which someone reached a level.
#[derive(Serialize)]
struct Reached {
    level: usize,
    matches: usize,
}

impl Figures {
    pub(super) fn new(preset: &Preset, played: &[Played]) -> Self {
        let (parts, tallies) = (preset.parts(), || played.iter().map(|one| &one.parts));
        let weapon = |(position, skill): (u8, &paintwar_game::Skill)| {
            let uses = || tallies().flat_map(|tally| &tally.weapons).filter(|(weapon, _)| *weapon == position);
            let (chosen, wins) = (uses().count(), uses().filter(|(_, won)| *won).count());
            (chosen > 0).then(|| Weapon { name: skill.name.clone(), chosen, wins: Wins::new(wins, chosen) })
        };
        let reached = |level_index: usize| Reached {
            level: level_index + 1,
            matches: tallies().filter(|tally| usize::from(tally.best_level_index) >= level_index).count(),
        };
        Self {
            weapons: (0..).zip(&preset.rules().skills).filter_map(weapon).collect(),
            chains: parts.mines.as_ref().map(|_| Happening::new(tallies().map(|tally| tally.chains))),
            items_used: parts.items.as_ref().map(|_| Happening::new(tallies().map(|tally| tally.items_used))),
            hits: parts.statuses.as_ref().map(|_| Happening::new(tallies().map(|tally| tally.hits))),
            reached: (1..parts.levels.as_ref().map_or(0, |levels| levels.steps.len())).map(reached).collect(),
        }
    }

    pub fn write_weapons(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.weapons.is_empty() {
            writeln!(f, "\nweapon      chosen   wins    rate   95% interval")?;
        }
        self.weapons.iter().try_for_each(|it| writeln!(f, "{:11} {:6}{}", it.name, it.chosen, it.wins))
    }

    pub fn write_happenings(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, happening) in [("chains", &self.chains), ("items used", &self.items_used), ("hits", &self.hits)] {
            happening.iter().try_for_each(|happening| writeln!(f, "{name:10} {happening}"))?;
        }
        self.reached.iter().try_for_each(|it| writeln!(f, "level {:<4} reached in {} matches", it.level, it.matches))
    }
}
