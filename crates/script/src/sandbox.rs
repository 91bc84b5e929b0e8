//! A VM that has the API and Luau's pure libraries, and nothing that reaches outside it.

use std::sync::Arc;

use mlua::{
    Function, Lua, LuaOptions, MultiValue, StdLib, Table, Value, VmState,
    state::{GcIncParams, GcMode},
};
use paintwar_game::{Game, ScriptSource};

use crate::{
    acting,
    budget::{Budget, MAX_MEMORY_BYTES},
    names::suggestion,
    players, reading,
    session::with_game,
    values::settings_to_lua,
};

/// They read files, load code, or tell of memory and addresses, which differ from run to run.
const REMOVED: [&str; 7] = ["require", "loadstring", "collectgarbage", "gcinfo", "getfenv", "setfenv", "newproxy"];
const GC_GOAL_PERCENT: i32 = 120;
const MAX_LINE_BYTES: usize = 1000;

/// The steps that a built-in is charged for these arguments, before it runs.
type Price = fn(&MultiValue) -> u64;

/// The built-ins of which one call could run for seconds. All others take time in proportion to memory, at worst.
const PRICED: [(&str, &str, Price); 4] = [
    ("table", "sort", |arguments| length(arguments, 0) * u64::from(length(arguments, 0).max(1).ilog2())),
    ("table", "move", |arguments| (integer(arguments, 2) - integer(arguments, 1)).max(0.0) as u64 / 4),
    ("string", "find", |arguments| length(arguments, 0) * length(arguments, 1) / 1024),
    ("string", "split", |arguments| length(arguments, 0) * length(arguments, 1).max(64) / 1024),
];

fn length(arguments: &MultiValue, position: usize) -> u64 {
    match arguments.get(position) {
        Some(Value::Table(table)) => table.raw_len() as u64,
        Some(Value::String(text)) => text.as_bytes().len() as u64,
        _ => 0,
    }
}

/// Luau takes a string of digits for a number, and wraps one that is too large. Both are charged as the worst case.
fn integer(arguments: &MultiValue, position: usize) -> f64 {
    match arguments.get(position) {
        Some(Value::Integer(integer)) if i32::try_from(*integer).is_ok() => *integer as f64,
        None | Some(Value::Nil) => 0.0,
        Some(_) if position == 1 => f64::MIN,
        Some(_) => f64::MAX,
    }
}

/// Returns the VM, and its `game` table.
pub fn build(source: &Arc<ScriptSource>, game: &Game, budget: &Arc<Budget>) -> mlua::Result<(Lua, Table)> {
    let libraries = StdLib::TABLE | StdLib::STRING | StdLib::UTF8 | StdLib::BIT | StdLib::MATH;
    let lua = Lua::new_with(libraries, LuaOptions::default())?;
    let globals = lua.globals();
    for name in REMOVED {
        globals.raw_remove(name)?;
    }
    for (library, name, price) in PRICED {
        let (library, budget) = (globals.raw_get::<Table>(library)?, budget.clone());
        let built_in: Function = library.raw_get(name)?;
        let charged = move |_: &Lua, arguments: MultiValue| {
            budget.charge(price(&arguments)).map_err(mlua::Error::runtime)?;
            built_in.call::<MultiValue>(arguments)
        };
        library.raw_set(name, lua.create_function(charged)?)?;
    }
    let math: Table = globals.raw_get("math")?;
    math.raw_set("random", lua.create_function(reading::math_random)?)?;
    math.raw_set("randomseed", lua.create_function(|_, ()| Ok(()))?)?;
    globals.raw_set("print", lua.create_function(print)?)?;
    globals.raw_set("state", lua.create_table()?)?;
    globals.raw_set("settings", settings_to_lua(&source.settings.clone().into(), &lua)?)?;
    let game_table = game_table(&lua, source, game)?;
    globals.raw_set("game", &game_table)?;
    players::register(&lua)?;

    let (budget, file) = (budget.clone(), source.name.clone());
    lua.set_interrupt(move |lua| match budget.charge(1) {
        Ok(()) => Ok(VmState::Continue),
        Err(fault) => {
            let line = (0..4).find_map(|level| lua.inspect_stack(level, |frame| frame.current_line())?);
            Err(mlua::Error::runtime(format!("{file}:{}: {fault}", line.unwrap_or(1))))
        }
    });
    lua.set_memory_limit(MAX_MEMORY_BYTES)?;
    // By default the heap may double before it is collected, and a node has thousands of these.
    lua.gc_set_mode(GcMode::Incremental(GcIncParams::default().goal(GC_GOAL_PERCENT)));
    Ok((lua, game_table))
}

fn game_table(lua: &Lua, source: &Arc<ScriptSource>, game: &Game) -> mlua::Result<Table> {
    let table = lua.create_table()?;
    table.raw_set("tick", game.tick())?;
    table.raw_set("tick_rate", game.rules().tick_rate)?;
    table.raw_set("width", game.territory().width())?;
    table.raw_set("height", game.territory().height())?;
    reading::add_to(&table, lua, source.clone())?;
    acting::add_to(&table, lua)?;

    let names = names_in(&table);
    let unknown = move |_: &Lua, (_, key): (Value, mlua::LuaString)| -> mlua::Result<()> {
        Err(mlua::Error::runtime(unknown_call(&key.to_string_lossy(), &names)))
    };
    table.set_metatable(Some(lua.create_table_from([("__index", lua.create_function(unknown)?)])?))?;
    table.set_readonly(true);
    Ok(table)
}

/// The keys of a table that are strings, in order.
pub fn names_in(table: &Table) -> Vec<String> {
    let mut names: Vec<String> = table.pairs::<String, Value>().flatten().map(|(name, _)| name).collect();
    names.sort();
    names
}

pub fn unknown_call(wrong: &str, known: &[String]) -> String {
    format!("`game` has no `{wrong:.64}`{}", suggestion(wrong, known.iter().map(String::as_str)))
}

fn print(lua: &Lua, arguments: MultiValue) -> mlua::Result<()> {
    let mut line = Vec::new();
    for argument in arguments.iter().take(32) {
        // A table's own `__tostring` may call the API, so this comes before the session is borrowed.
        let text = match argument.as_string() {
            Some(text) => text.clone(),
            None => lua.create_string(argument.to_string()?)?,
        };
        line.extend(text.as_bytes().iter().chain(b" ").take(MAX_LINE_BYTES - line.len()));
    }
    with_game(lua, "print", |game, session| {
        session.print(String::from_utf8_lossy(&line).trim_end(), game);
        Ok(())
    })
}
