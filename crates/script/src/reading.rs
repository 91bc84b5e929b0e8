//! The calls that read the game.

use std::sync::Arc;

use mlua::{FromLuaMulti, IntoLuaMulti, Lua, Table, Value};
use paintwar_game::{Dice, Game, ScriptSource};
use paintwar_territory::{Cell, Rect, State, Team};

use crate::{
    players::object_of,
    session::{Session, kind_of, number, whole, with_game},
};

const COUNTED_TILES_A_STEP: u64 = 64;
const STEPS_AN_ENTRY: u64 = 2;
const STEPS_AN_AREA: u64 = 20;

/// Adds a function to `game`.
fn add<A: FromLuaMulti, R: IntoLuaMulti>(
    (table, lua): (&Table, &Lua),
    name: &str,
    body: impl Fn(&Lua, &Game, &mut Session, A) -> Result<R, String> + Send + 'static,
) -> mlua::Result<()> {
    let label = format!("game.{name}");
    let call = move |lua: &Lua, arguments| with_game(lua, &label, |game, session| body(lua, game, session, arguments));
    table.raw_set(name, lua.create_function(call)?)
}

pub fn add_to(table: &Table, lua: &Lua, source: Arc<ScriptSource>) -> mlua::Result<()> {
    let to = (table, lua);
    add(to, "teams", |_, game, session, ()| {
        session.budget.charge(STEPS_AN_ENTRY * game.territory().teams().len() as u64)?;
        Ok(game.teams_still_in().collect::<Vec<_>>())
    })?;
    add(to, "players", |lua, game, session, team: Value| {
        let team = if team.is_nil() { None } else { Some(team_of(&team, game)?) };
        session.budget.charge(STEPS_AN_ENTRY * game.players().len() as u64)?;
        let players = game.players().iter().filter(|player| team.is_none_or(|team| player.team == team));
        let objects: mlua::Result<Vec<_>> = players.map(|player| object_of(lua, player.id, session)).collect();
        objects.map_err(|error| error.to_string())
    })?;
    add(to, "player", |lua, game, session, id: Value| {
        // `game.player(state.carrier)` should not need a test for nil first.
        let id = if id.is_nil() { 0 } else { whole(&id, "id")? };
        let Some(player) = u32::try_from(id).ok().and_then(|id| game.player(id)) else { return Ok(None) };
        object_of(lua, player.id, session).map(Some).map_err(|error| error.to_string())
    })?;
    add(to, "tile", |_, game, _, (x, y): (Value, Value)| {
        let [x, y] = [whole(&x, "x")?, whole(&y, "y")?].map(|at| u32::try_from(at).unwrap_or(u32::MAX));
        let cell = game.territory().cell(x, y).unwrap_or(Cell::WALL);
        Ok((cell.team(), name_of(cell.state())))
    })?;
    add(to, "count", |_, game, session, (area, team): (Value, Value)| {
        let (area, wanted) = (area_on_board(&area, game)?, Cell::new(team_of(&team, game)?, State::Connected));
        session.budget.charge(area.area() / COUNTED_TILES_A_STEP + u64::from(area.h))?;
        let rows = area.rows(game.territory().width()).map(|row| &game.territory().cells()[row]);
        Ok(rows.map(|row| row.iter().filter(|&&cell| cell == wanted).count()).sum::<usize>())
    })?;
    add(to, "score", |_, game, _, team: Value| Ok(game.score(team_of(&team, game)?)))?;
    add(to, "bases", |lua, game, session, team: Value| {
        let (team, bases) = (team_of(&team, game)?, game.territory().bases());
        session.budget.charge(bases.len() as u64)?;
        areas_to_lua(lua, session, bases.iter().filter(|base| base.team == team).map(|base| base.rect))
    })?;
    add(to, "zones", move |lua, _, session, name: Option<mlua::LuaString>| {
        session.budget.charge(source.zones.len() as u64)?;
        let zones = source.zones.iter().filter(|zone| name.as_ref().is_none_or(|name| *name == zone.name));
        areas_to_lua(lua, session, zones.map(|zone| zone.area))
    })?;
    add(to, "random", |_, game, session, (low, high): (Value, Value)| {
        random_between(whole(&low, "low")?, whole(&high, "high")?, game, session)
    })
}

/// `math.random`, drawing on the match's seed as `game.random` does.
pub fn math_random(lua: &Lua, (first, second): (Value, Value)) -> mlua::Result<f64> {
    with_game(lua, "math.random", |game, session| match (first.is_nil(), second.is_nil()) {
        (true, _) => Ok(random_between(0, (1 << 31) - 1, game, session)? / f64::from(1_u32 << 31)),
        (false, true) => random_between(1, whole(&first, "high")?, game, session),
        (false, false) => random_between(whole(&first, "low")?, whole(&second, "high")?, game, session),
    })
}

/// Each number follows from the seed and from how many came before it, so a count is all that has to be stored.
fn random_between(low: i64, high: i64, game: &Game, session: &mut Session) -> Result<f64, String> {
    session.require_hook()?;
    let count = u32::try_from(i128::from(high) - i128::from(low) + 1).unwrap_or(0);
    if count == 0 {
        return Err(format!("the range from {low} to {high} is empty, or has 2^32 numbers or more"));
    }
    session.memory.draws += 1;
    let mut dice = Dice::new(game.seed() ^ session.memory.draws.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    Ok((low + i64::from(dice.below(count))) as f64)
}

fn name_of(state: State) -> &'static str {
    match state {
        State::Neutral => "neutral",
        State::Connected => "connected",
        State::Isolated => "isolated",
        State::Loose => "loose",
        State::Enclosed => "enclosed",
        State::Destroyed => "destroyed",
        State::Wall => "wall",
        State::Obstacle => "obstacle",
    }
}

fn team_of(value: &Value, game: &Game) -> Result<Team, String> {
    let number = whole(value, "team")?;
    match Team::try_from(number) {
        Ok(team) if game.territory().teams().binary_search(&team).is_ok() => Ok(team),
        Ok(_) | Err(_) => Err(format!("the match has no team {number}")),
    }
}

/// The part of an area that lies on the board. It may be empty.
fn area_on_board(value: &Value, game: &Game) -> Result<Rect, String> {
    let Some(table) = value.as_table() else {
        return Err(format!("`area` must be a table with `x` and `y`, and not {}", kind_of(value)));
    };
    let get = |key: &str| table.raw_get::<Value>(key).unwrap_or_default();
    // An area may have keys of the script's own. But `width` in place of `w` would quietly count a single column.
    if get("w").is_nil() && !get("width").is_nil() || get("h").is_nil() && !get("height").is_nil() {
        return Err("an area has `w` and `h`, and no `width` or `height`".into());
    }
    let span = |start_key: &str, length_key: &str, side: u32| {
        let start = number(&get(start_key), start_key)?.floor();
        let length = if get(length_key).is_nil() { 1.0 } else { number(&get(length_key), length_key)?.floor() };
        let [first, end] = [start, start + length.max(0.0)].map(|at| at.clamp(0.0, side.into()) as u32);
        Ok::<_, String>((first, end - first))
    };
    let (x, w) = span("x", "w", game.territory().width())?;
    let (y, h) = span("y", "h", game.territory().height())?;
    Ok(Rect::new(x, y, w, h))
}

fn areas_to_lua(lua: &Lua, session: &Session, areas: impl Iterator<Item = Rect>) -> Result<Vec<Table>, String> {
    let mut tables = Vec::new();
    for Rect { x, y, w, h } in areas {
        session.budget.charge(STEPS_AN_AREA)?;
        tables
            .push(lua.create_table_from([("x", x), ("y", y), ("w", w), ("h", h)]).map_err(|error| error.to_string())?);
    }
    Ok(tables)
}
