//! What the functions of the API work on. The VM holds it while the script runs.

use std::{collections::BTreeMap, sync::Arc};

use mlua::{AnyUserData, Lua, Value};
use paintwar_game::{Command, Game, PlayerId};
use paintwar_territory::Tick;

use crate::{Memory, budget::Budget};

/// What any call into the game costs, in steps, before its own work.
const CALL_STEPS: u64 = 4;
const MAX_LINES_A_SECOND: u32 = 20;

/// Each player's object and its `data`. A player has one object, so that `==` works.
pub type Objects = BTreeMap<PlayerId, (AnyUserData, Value)>;

#[derive(Default)]
pub struct Session {
    pub memory: Memory,
    pub budget: Arc<Budget>,
    /// The game, on loan for one run.
    pub game: Option<AnyUserData>,
    /// The table that the script returned. It is `None` while the script's top level runs.
    pub rules: Option<mlua::Table>,
    pub objects: Objects,
    /// The commands that the game has taken in this run.
    pub commands: Vec<Command>,
    /// The bytes that it has announced in this run.
    pub announced_bytes: usize,
    /// Whether the script has called `game.finish`.
    pub has_finished: bool,
    /// Lines for the log, which the caller has yet to take.
    pub printed: Vec<String>,
    /// A second of the match, and how many lines it has had.
    pub print_count: (Tick, u32),
}

impl Session {
    /// The top level runs again after every restart, so what it did would be done twice.
    pub fn require_hook(&self) -> Result<(), String> {
        match self.rules {
            Some(_) => Ok(()),
            None => Err("it can be called only from a hook, since the top level runs again after a restart".into()),
        }
    }

    /// Keeps a line for the log, unless this second of the match has had its share.
    pub fn print(&mut self, line: &str, game: &Game) {
        let second = game.tick() / game.rules().tick_rate;
        let count = if self.print_count.0 == second { self.print_count.1.saturating_add(1) } else { 1 };
        self.print_count = (second, count);
        if count <= MAX_LINES_A_SECOND {
            self.printed.push(line.into());
        } else if count == MAX_LINES_A_SECOND + 1 {
            self.printed.push(format!("(more than {MAX_LINES_A_SECOND} lines in this second: the rest are left out)"));
        }
    }
}

/// Runs the body of an API function. `work` must not call the script, since the session is borrowed.
pub fn with_game<R>(
    lua: &Lua,
    name: &str,
    work: impl FnOnce(&mut Game, &mut Session) -> Result<R, String>,
) -> mlua::Result<R> {
    let not_now = || mlua::Error::runtime("the game cannot be reached just now");
    let mut session = lua.try_app_data_mut::<Session>().ok().flatten().ok_or_else(not_now)?;
    let game = session.game.clone().ok_or_else(not_now)?;
    session.budget.charge(CALL_STEPS).map_err(mlua::Error::runtime)?;
    let outcome = game.borrow_mut_scoped(|game: &mut Game| work(game, &mut session))?;
    outcome.map_err(|fault| mlua::Error::runtime(format!("{name}: {fault}")))
}

/// An argument that must be a number.
pub fn number(value: &Value, name: &str) -> Result<f64, String> {
    let number = value.as_number().or(value.as_integer().map(|integer| integer as f64));
    match number {
        Some(number) if number.is_finite() => Ok(number),
        Some(number) => Err(format!("`{name}` is {number}")),
        None => Err(format!("`{name}` must be a number, and not {}", kind_of(value))),
    }
}

/// An argument that must be a whole number.
pub fn whole(value: &Value, name: &str) -> Result<i64, String> {
    let number = number(value, name)?;
    if number.fract() == 0.0 {
        Ok(number as i64)
    } else {
        Err(format!("`{name}` must be a whole number, and not {number}"))
    }
}

pub fn kind_of(value: &Value) -> String {
    if value.is_nil() {
        "nil".into()
    } else if value.is_userdata() {
        "a player".into()
    } else if value.is_integer() {
        "a number".into()
    } else {
        format!("a {}", value.type_name())
    }
}
