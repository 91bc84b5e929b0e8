//! The calls that change the game. Each is read as the same data that a host would send.

use mlua::{Lua, MultiValue, Table, Value};
use paintwar_game::{Action, Command, DisplayKind, Game, PlayerId, Recipient};
use paintwar_protocol::read_strictly;
use serde_json::{Map, Value as Json};

use crate::{
    actions::{convert, ticks_of},
    memory::Timer,
    names::suggestion,
    saving::{MAX_STORED_BYTES, Saver},
    session::{Session, kind_of, number, with_game},
};

/// The functions of `game`, each with the names of its arguments.
pub const CALLS: [(&str, &[&str]); 8] = [
    ("edit", &["edit"]),
    ("add_points", &["team", "points"]),
    ("eliminate", &["team"]),
    ("finish", &["result"]),
    ("show", &["id", "display"]),
    ("hide", &["id"]),
    ("announce", &["text", "to"]),
    ("goal", &["id", "area", "to"]),
];

/// The methods of a player.
pub const METHODS: [(&str, &[&str]); 5] = [
    ("teleport", &["x", "y"]),
    ("set_team", &["team"]),
    ("inflict", &["status", "seconds"]),
    ("cure", &["status"]),
    ("knock_out", &["seconds"]),
];

const ACTION_STEPS: u64 = 50;
/// What is shown goes to every client and into the journal, so it costs by the byte.
const STEPS_A_BYTE_SHOWN: u64 = 20;
/// What may be announced in one tick.
const ANNOUNCED_BYTES: usize = 4096;
const ANNOUNCED_BYTES_A_PLAYER: usize = 64;
const EDITED_TILES_A_STEP: u64 = 64;
const MAX_ARGUMENT_DEPTH: usize = 3;
/// Enough to rank every team.
const MAX_ARGUMENT_VALUES: usize = 1100;
const MAX_ARGUMENT_TEXT_BYTES: usize = 4096;

/// What a player's object holds.
pub struct PlayerObject(pub PlayerId);

pub fn add_to(game_table: &Table, lua: &Lua) -> mlua::Result<()> {
    for (name, keys) in CALLS {
        let label = format!("game.{name}");
        let call = move |lua: &Lua, arguments: MultiValue| {
            with_game(lua, &label, |game, session| act(name, fields_of(keys, &arguments)?, game, session))
        };
        game_table.raw_set(name, lua.create_function(call)?)?;
    }
    game_table.raw_set("after", lua.create_function(after)?)
}

pub fn fields_of(keys: &[&str], arguments: &MultiValue) -> Result<Map<String, Json>, String> {
    if arguments.iter().skip(keys.len()).any(|extra| !extra.is_nil()) {
        return Err(format!("it takes only ({})", keys.join(", ")));
    }
    let (mut fields, mut values_left) = (Map::new(), MAX_ARGUMENT_VALUES);
    for (key, argument) in keys.iter().zip(arguments) {
        match to_json(argument, 0, &mut values_left).map_err(|fault| format!("`{key}` {fault}"))? {
            Json::Null => {}
            // `finish` takes its keys in a table.
            Json::Object(result) if *key == "result" => fields.extend(result),
            json @ (Json::Bool(_) | Json::Number(_) | Json::String(_) | Json::Array(_) | Json::Object(_)) => {
                _ = fields.insert((*key).into(), json)
            }
        }
    }
    Ok(fields)
}

fn id_of(value: &Value) -> Option<PlayerId> {
    Some(value.as_userdata()?.borrow::<PlayerObject>().ok()?.0)
}

/// Under the key `player`, a player stands for its id.
fn to_json(value: &Value, depth: usize, values_left: &mut usize) -> Result<Json, String> {
    *values_left = values_left.checked_sub(1).ok_or("holds too many values")?;
    if let Some(table) = value.as_table() {
        if depth == MAX_ARGUMENT_DEPTH {
            return Err("has tables within tables, deeper than any call takes".into());
        }
        let (mut list, mut object) = (Vec::new(), Map::new());
        for pair in table.pairs::<Value, Value>() {
            let (key, entry) = pair.map_err(|error| error.to_string())?;
            let entry = match id_of(&entry) {
                Some(id) if key.as_string().is_some_and(|key| key == "player") => id.into(),
                _ => to_json(&entry, depth + 1, values_left)?,
            };
            match to_json(&key, depth + 1, values_left)? {
                // Luau cannot tell an empty list from an empty table, and this is the one key that holds a list.
                Json::String(key) if key == "ranks" && entry.as_object().is_some_and(Map::is_empty) => {}
                Json::String(key) => _ = object.insert(key, entry),
                position @ (Json::Null | Json::Bool(_) | Json::Number(_) | Json::Array(_) | Json::Object(_)) => {
                    *values_left += 1;
                    list.push((position.as_i64(), entry));
                }
            }
        }
        list.sort_by_key(|(position, _)| *position);
        return match (list.is_empty(), object.is_empty()) {
            (true, _) => Ok(object.into()),
            (false, true) => Ok(list.into_iter().map(|(_, entry)| entry).collect()),
            (false, false) => Err("mixes named keys with a list".into()),
        };
    }
    if let Some(text) = value.as_string() {
        if text.as_bytes().len() > MAX_ARGUMENT_TEXT_BYTES {
            return Err("has a string that is longer than any call takes".into());
        }
        return Ok(text.to_string_lossy().into());
    }
    // Taken as its id, it would pass for a team's number.
    if id_of(value).is_some() {
        return Err("has a player: use its `team`, `id` or `name`".into());
    }
    match *value {
        Value::Nil => Ok(Json::Null),
        Value::Boolean(boolean) => Ok(boolean.into()),
        Value::Integer(integer) => Ok(integer.into()),
        Value::Number(number) if number.is_finite() => Ok(number.into()),
        Value::Number(number) => Err(format!("has the number {number}")),
        Value::LightUserData(_)
        | Value::Vector(_)
        | Value::String(_)
        | Value::Table(_)
        | Value::Function(_)
        | Value::Thread(_)
        | Value::UserData(_)
        | Value::Buffer(_)
        | Value::Error(_)
        | Value::Other(_) => Err(format!("has {}", kind_of(value))),
    }
}

pub fn act(op: &str, mut fields: Map<String, Json>, game: &mut Game, session: &mut Session) -> Result<(), String> {
    session.require_hook()?;
    session.budget.charge(ACTION_STEPS)?;
    if op == "finish" && fields.contains_key("winner") {
        return Err("it takes `ranks`, a list of teams with the winner first, and no `winner`".into());
    }
    fields.insert("op".into(), op.into());
    let action = convert(&read_strictly(Json::Object(fields)).map_err(|error| error.to_string())?, game)?;
    if changes_nothing(&action, game) {
        return Ok(());
    }
    if let Action::Announce { text, .. } = &action
        && !take_room_to_announce(text, game, session)
    {
        session.print("(this tick has too many announcements: one is left out)", game);
        return Ok(());
    }
    session.budget.charge(steps_for(&action, game))?;
    let command = Command::Act(action);
    game.apply(&command).map_err(|refusal| refusal.to_string().replace("edit 0: ", ""))?;
    session.commands.push(command);
    session.has_finished = game.has_verdict();
    Ok(())
}

/// Players can bring about a flood of announcements, by pressing a button that makes one. They must not end the match
/// by that, so the flood is cut off well before it has spent the script's steps.
fn take_room_to_announce(text: &str, game: &Game, session: &mut Session) -> bool {
    let most_bytes = ANNOUNCED_BYTES + ANNOUNCED_BYTES_A_PLAYER * game.players().len();
    if game.announcements_left() == 0 || session.announced_bytes >= most_bytes {
        return false;
    }
    session.announced_bytes += text.len();
    true
}

/// Removes the displays and goals of a player who has left. In a long match they would otherwise add up to the limit.
pub fn clear_away(player: PlayerId, game: &mut Game, session: &mut Session) {
    let mut removals = Vec::new();
    for (id, display) in &game.rulings().displays {
        let is_carried = matches!(display.kind, DisplayKind::CarriedMarker { player: by, .. } if by == player);
        if is_carried || display.to == Recipient::Player(player) {
            removals.push(Action::Hide { id: id.clone() });
        }
    }
    for (id, goal) in &game.rulings().goals {
        if goal.to == Recipient::Player(player) {
            removals.push(Action::Goal { id: id.clone(), goal: None });
        }
    }
    for command in removals.into_iter().map(Command::Act) {
        if game.apply(&command).is_ok() {
            session.commands.push(command);
        }
    }
}

/// A script may say the same thing after every tick, and the journal need not hear it.
fn changes_nothing(action: &Action, game: &Game) -> bool {
    let rulings = game.rulings();
    if let Action::Show { id, display } = action {
        rulings.displays.get(id) == Some(display)
    } else if let Action::Hide { id } = action {
        !rulings.displays.contains_key(id)
    } else if let Action::Goal { id, goal } = action {
        rulings.goals.get(id) == goal.as_ref()
    } else {
        false
    }
}

fn steps_for(action: &Action, game: &Game) -> u64 {
    if let Action::Show { id, display } = action {
        STEPS_A_BYTE_SHOWN * (20 + id.len() + display.text.len()) as u64
    } else if let Action::Announce { text, .. } = action {
        STEPS_A_BYTE_SHOWN * text.len() as u64
    } else if let Action::Edit(edit) = action {
        let alone = game.territory().add_to_batch(Default::default(), &[*edit]);
        alone.map_or(0, |batch| batch.cost() / EDITED_TILES_A_STEP)
    } else {
        0
    }
}

fn after(lua: &Lua, (seconds, hook, data): (Value, Value, Value)) -> mlua::Result<()> {
    with_game(lua, "game.after", |game, session| {
        session.require_hook()?;
        let due = game.tick() + ticks_of(number(&seconds, "seconds")?, game)?;
        let hook = hook_name(&hook, session)?;
        let timers = &session.memory.timers;
        session.budget.charge(ACTION_STEPS + timers.len() as u64 / 16)?;

        let room_before = MAX_STORED_BYTES.saturating_sub(session.memory.timer_bytes());
        let mut saver = Saver::new(room_before.saturating_sub(4 + hook.len()));
        let data = saver.copy(&data).map_err(|fault| fault.describe("data"))?;
        let size = room_before - saver.room;
        session.budget.charge(size as u64)?;
        let position = timers.partition_point(|timer| timer.due <= due);
        session.memory.timers.insert(position, Timer { due, hook, data, size });
        Ok(())
    })
}

fn hook_name(hook: &Value, session: &Session) -> Result<String, String> {
    let Some(name) = hook.as_string() else {
        return Err(format!("`hook` must be the name of a function in the script's table, and not {}", kind_of(hook)));
    };
    let rules = session.rules.as_ref().ok_or("the script has yet to load")?;
    if rules.raw_get::<Value>(name).is_ok_and(|found| found.is_function()) {
        return Ok(name.to_string_lossy());
    }
    let (name, known) = (name.to_string_lossy(), function_names(rules));
    Err(format!("the script has no hook `{name:.64}`{}", suggestion(&name, known.iter().map(String::as_str))))
}

/// The names of the functions in a table, in order.
pub fn function_names(table: &Table) -> Vec<String> {
    let mut names = Vec::new();
    for (name, value) in table.pairs::<Value, Value>().flatten().take(256) {
        if let (Value::String(name), Value::Function(_)) = (name, value) {
            names.push(name.to_string_lossy().chars().take(64).collect());
        }
    }
    names.sort();
    names
}
