//! A player, as a script sees it.

use mlua::{AnyUserData, IntoLua, Lua, MetaMethod, MultiValue, UserDataMethods, Value};
use paintwar_game::{Game, PlayerId};

use crate::{
    acting::{METHODS, PlayerObject, act, fields_of},
    names::{PLAYER_FIELDS, suggestion},
    session::{Objects, Session, with_game},
};

pub fn register(lua: &Lua) -> mlua::Result<()> {
    lua.register_userdata_type::<PlayerObject>(|registry| {
        for (name, keys) in METHODS {
            registry.add_function(name, move |lua, arguments: MultiValue| call_method(lua, name, keys, arguments));
        }
        registry.add_meta_method(MetaMethod::Index, |lua, player, key: mlua::LuaString| {
            with_game(lua, "player", |game, session| field(lua, player.0, &key.to_string_lossy(), game, session))
        });
        registry.add_meta_method(MetaMethod::NewIndex, |lua, player, (key, value): (Value, Value)| {
            with_game(lua, "player", |_, session| {
                if key.as_string().is_none_or(|key| *key != "data") {
                    return Err("its fields cannot be set: use its methods, and keep your own values in `data`".into());
                }
                if value.is_nil() {
                    return Err("its `data` cannot be nil: to empty it, set it to `{}`".into());
                }
                session.objects.entry(player.0).and_modify(|(_, data)| *data = value);
                Ok(())
            })
        });
        // The usual text has an address in it, which differs from run to run.
        registry.add_meta_method(MetaMethod::ToString, |_, player, ()| Ok(format!("player {}", player.0)));
    })
}

/// A player's object, which is made if it has none.
pub fn object_of(lua: &Lua, id: PlayerId, session: &mut Session) -> mlua::Result<AnyUserData> {
    if let Some((object, _)) = session.objects.get(&id) {
        return Ok(object.clone());
    }
    add_object(lua, id, Value::Table(lua.create_table()?), &mut session.objects)
}

pub fn add_object(lua: &Lua, id: PlayerId, data: Value, objects: &mut Objects) -> mlua::Result<AnyUserData> {
    let object = lua.create_any_userdata(PlayerObject(id))?;
    objects.insert(id, (object.clone(), data));
    Ok(object)
}

fn field(lua: &Lua, id: PlayerId, key: &str, game: &Game, session: &Session) -> Result<Value, String> {
    let (seated, known) = (game.player(id), session.memory.players.get(&id));
    let tile = seated.map(|player| player.tile()).or(known.map(|player| player.left_from.unwrap_or(player.tile)));
    let value = match key {
        "id" => id.into_lua(lua),
        "team" => seated.map(|player| player.team).or(known.map(|player| player.team)).into_lua(lua),
        "name" => seated.map(|player| &*player.name).or(known.map(|player| &*player.name)).into_lua(lua),
        "bot" => seated.map(|player| player.bot).or(known.map(|player| player.bot)).into_lua(lua),
        "x" => tile.map(|(x, _)| x).into_lua(lua),
        "y" => tile.map(|(_, y)| y).into_lua(lua),
        "alive" => seated.is_some_and(|player| !player.is_out).into_lua(lua),
        "data" => Ok(session.objects.get(&id).map(|(_, data)| data.clone()).unwrap_or_default()),
        _ => {
            let names = PLAYER_FIELDS.into_iter().chain(METHODS.map(|(name, _)| name));
            return Err(format!("it has no `{key:.64}`{}", suggestion(key, names)));
        }
    };
    value.map_err(|error| error.to_string())
}

fn call_method(lua: &Lua, name: &str, keys: &[&str], mut arguments: MultiValue) -> mlua::Result<()> {
    with_game(lua, &format!("player:{name}"), |game, session| {
        let first = arguments.pop_front().unwrap_or_default();
        let Some(player) = first.as_userdata().and_then(|object| object.borrow::<PlayerObject>().ok()) else {
            return Err(format!("call it with a colon, as in `player:{name}({})`", keys.join(", ")));
        };
        // The `left` hook may pass its player to code that does not know that it has gone.
        if game.player(player.0).is_none() {
            return Ok(());
        }
        let mut fields = fields_of(keys, &arguments)?;
        fields.insert("player".into(), player.0.into());
        act(name, fields, game, session)
    })
}
