//! A team's own rules, in [Luau](https://luau.org). docs/scripts.md is the reference for authors.
//!
//! A script runs just after each tick, as a bot does. It reads the game, and its calls become commands that the game
//! checks and the journal keeps. So a replay needs no script.
//!
//! ```
//! use paintwar_game::{Attachments, Command, Preset};
//! use paintwar_script::Script;
//!
//! let text = "return { tick = function() game.add_points(1, 2) end }";
//! let attachments = Attachments { script: Some(text), ..Attachments::default() };
//! let preset = Preset::uploaded("mode", "match.score = 'points'", attachments, &[])?;
//! let mut game = preset.new_game(7, Default::default())?;
//! let mut script = Script::new(preset.script().unwrap().clone(), None);
//!
//! game.apply(&Command::Start)?;
//! game.step();
//! script.run(&mut game, |command| println!("for the journal: {command:?}"))?;
//! assert_eq!(game.score(1), 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod acting;
pub mod actions;
mod budget;
mod failure;
mod hooks;
mod memory;
mod names;
mod players;
mod reading;
mod sandbox;
mod saving;
mod script;
mod session;
mod touches;
mod values;

pub use budget::CpuClock;
pub use failure::Failure;
pub use memory::Memory;
pub use script::Script;

#[cfg(test)]
mod tests;
