//! What a part of the rules is. docs/architecture.md shows how to add one.

use serde::de::DeserializeOwned;

use crate::{
    Abilities, Command, Error, Player, Refusal, Rules, Thing,
    core::{Core, TickEvent},
    settings::Units,
};

/// What a part's table is read with.
#[derive(Clone, Copy)]
pub struct PresetContext<'a> {
    pub units: Units<'a>,
    /// The rules that every match has.
    pub rules: &'a Rules,
    /// The skills that the preset has turned off.
    pub skills_off: &'a [&'a str],
    /// The preset's `movement.tiles_per_second`.
    pub tiles_per_second: f64,
}

/// How a part is made from a preset.
pub trait FromPreset: Sized {
    /// Its table in the preset's TOML, which has the part's own name.
    type Table: DeserializeOwned;

    /// The part as a match begins with it, or `None` if the preset does not use it.
    fn from_preset(table: Option<&Self::Table>, context: PresetContext) -> Result<Option<Self>, Error>;
}

/// An optional rule, with its settings and its state. Only `check` and `checksum` must be written.
///
/// The methods are listed in the order in which a match calls them. At each, the parts take their turns in the order
/// of [their list](crate::parts::Parts).
#[expect(unused_variables, reason = "a part ignores whatever it has no use for")]
pub trait Part {
    /// Changes any of a preset's rules that cannot go with this part, and says so in `warnings`.
    fn adapt_rules(&self, rules: &mut Rules, warnings: &mut Vec<String>) {}

    /// A part that finds players their places gives the side of the open square that one needs. Teams then have no bases.
    fn home_size(&self) -> Option<u32> {
        None
    }

    /// Refuses settings or state that a tick could not rely on. They may have come from a preset or from a checkpoint.
    fn check(&self, core: &Core) -> Result<(), Error>;

    /// Works out again whatever it does not store. It follows `check`, for a new match and for a loaded one.
    fn prepare(&mut self, core: &Core) {}

    /// A new match begins. `secret` is for chance that players must not be able to work out from the match's seed.
    fn begin(&mut self, secret: u64, core: &Core) {}

    // Between ticks

    /// A player has been seated. It is the last of the core's players.
    fn on_join(&mut self, player: usize, core: &mut Core) {}

    /// A player has given up its seat.
    fn on_leave(&mut self, player: &Player) {}

    /// Refuses any other command of a player. It changes nothing, since another part may yet refuse.
    fn check_command(&self, command: &Command, player: &Player, core: &Core) -> Result<(), Refusal> {
        Ok(())
    }

    /// Refuses the use of the skill at a position, which the core has found to be ready.
    fn check_cast(&self, skill: u8, player: &Player, abilities: &Abilities, core: &Core) -> Result<(), Refusal> {
        Ok(())
    }

    /// Sees a player's command that nobody has refused. Returns whether that command is one of this part's own.
    fn take_command(&mut self, command: &Command, core: &mut Core) -> bool {
        false
    }

    // In a tick

    /// A tick begins.
    fn before_tick(&mut self) {}

    /// A player is about to turn, use its skill and move. `player` is its position among the core's players.
    fn before_player(&mut self, player: usize, abilities: &Abilities, core: &mut Core) {}

    /// Every player has moved. Things on the board act now, and their hits land afterwards.
    fn after_players(&mut self, core: &mut Core) {}

    /// The hits have landed. This is the last chance to add an edit.
    fn before_board(&mut self, core: &mut Core) {}

    /// The tick's edits have landed, and the territory has its changes.
    fn after_board(&mut self, core: &mut Core) {}

    // At any time

    /// Hears of something that the core or a part has announced.
    fn hear(&mut self, event: &TickEvent, core: &mut Core) {}

    /// Changes what a player can do.
    fn adjust(&self, player: &Player, abilities: &mut Abilities) {}

    /// Adds what it has on the board, for clients to draw.
    fn add_things<'a>(&'a self, core: &Core, things: &mut Vec<Thing<'a>>) {}

    /// A digest of its state, with which a replay is checked at every tick.
    fn checksum(&self) -> u32;
}
