//! Luau values outside the VM: those that outlive a restart, and the arguments of calls.

use mlua::{Lua, Value};
use serde::{Deserialize, Serialize};

/// What `state`, the players' `data` and the timers may hold in all.
pub const MAX_STORED_BYTES: usize = 64 * 1024;
/// A table that holds itself would go on for ever, and stops here.
const MAX_DEPTH: usize = 32;

/// A value that can outlive a restart. A table's entries are sorted, so equal values are equal bytes.
// A match's metadata holds a variant by its short name.
#[derive(Clone, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
pub enum Stored {
    #[default]
    Nil,
    #[serde(rename = "b")]
    Boolean(bool),
    #[serde(rename = "i")]
    Integer(i64),
    #[serde(rename = "n")]
    Number(f64),
    #[serde(rename = "s")]
    Text(#[serde(with = "serde_bytes")] Vec<u8>),
    #[serde(rename = "t")]
    Table(Vec<(Stored, Stored)>),
}

impl Stored {
    /// For people to read. A table's keys become text.
    pub fn to_json(&self) -> serde_json::Value {
        match self {
            Self::Nil => serde_json::Value::Null,
            Self::Boolean(boolean) => (*boolean).into(),
            Self::Integer(integer) => (*integer).into(),
            Self::Number(number) => (*number).into(),
            Self::Text(bytes) => String::from_utf8_lossy(bytes).into(),
            Self::Table(entries) => {
                let mut fields = serde_json::Map::new();
                for (key, value) in entries {
                    let key = key.to_json();
                    fields.insert(key.as_str().map_or_else(|| key.to_string(), String::from), value.to_json());
                }
                fields.into()
            }
        }
    }
}

/// Why a value cannot be stored.
pub struct Unstorable {
    /// The keys that lead to it, such as `.flags[2]`.
    path: String,
    cause: String,
}

impl Unstorable {
    fn because(cause: impl Into<String>) -> Self {
        Self { path: String::new(), cause: cause.into() }
    }

    /// `root` is what the script calls the whole value.
    pub fn describe(&self, root: &str) -> String {
        format!("`{root}{:.120}` {}", self.path, self.cause)
    }
}

impl Stored {
    /// Copies a value, and takes its size from `room`. A string counts 2 and its bytes, a whole number as a key counts
    /// nothing, and all else counts 4.
    pub fn copy(value: &Value, room: &mut usize) -> Result<Self, Unstorable> {
        Self::copy_at(value, room, 0)
    }

    fn copy_at(value: &Value, room: &mut usize, depth: usize) -> Result<Self, Unstorable> {
        let size = value.as_string().map_or(4, |text| 2 + text.as_bytes().len());
        let Some(rest) = room.checked_sub(size) else {
            return Err(Unstorable::because(format!("takes what the script stores past {MAX_STORED_BYTES} bytes")));
        };
        *room = rest;
        match value {
            Value::Nil => Ok(Self::Nil),
            Value::Boolean(boolean) => Ok(Self::Boolean(*boolean)),
            Value::Integer(integer) => Ok(Self::Integer(*integer)),
            Value::Number(number) => Ok(Self::Number(*number)),
            Value::String(text) => Ok(Self::Text(text.as_bytes().to_vec())),
            Value::Table(_) if depth == MAX_DEPTH => {
                Err(Unstorable::because(format!("holds itself, or is over {MAX_DEPTH} tables deep")))
            }
            Value::Table(table) => Self::copy_table(table, room, depth),
            Value::UserData(_) => Err(Unstorable::because("is a player, which cannot be stored: keep its `id`")),
            Value::LightUserData(_)
            | Value::Vector(_)
            | Value::Function(_)
            | Value::Thread(_)
            | Value::Buffer(_)
            | Value::Error(_)
            | Value::Other(_) => Err(Unstorable::because(format!(
                "is a {}, but only booleans, numbers, strings and tables can be stored",
                value.type_name()
            ))),
        }
    }

    fn copy_table(table: &mlua::Table, room: &mut usize, depth: usize) -> Result<Self, Unstorable> {
        let mut entries = Vec::new();
        for pair in table.pairs::<Value, Value>() {
            let (key, value) = pair.map_err(|error| Unstorable::because(format!("cannot be read: {error}")))?;
            let stored_key = if let Value::Integer(integer) = key {
                Self::Integer(integer)
            } else if key.is_table() || key.is_userdata() {
                return Err(Unstorable::because("has a table or a player as a key: use a number or a string"));
            } else {
                Self::copy_at(&key, room, depth)?
            };
            match Self::copy_at(&value, room, depth + 1) {
                Ok(stored) => entries.push((stored_key, stored)),
                Err(fault) => return Err(Unstorable { path: stored_key.as_path() + &fault.path, ..fault }),
            }
        }
        // Luau has no NaN as a key, so all keys can be compared.
        entries.sort_by(|(a, _), (b, _)| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
        Ok(Self::Table(entries))
    }

    fn as_path(&self) -> String {
        match self {
            Self::Text(text) => format!(".{:.40}", String::from_utf8_lossy(text)),
            Self::Integer(integer) => format!("[{integer}]"),
            Self::Number(number) => format!("[{number}]"),
            Self::Boolean(boolean) => format!("[{boolean}]"),
            Self::Nil | Self::Table(_) => String::new(),
        }
    }

    pub fn to_lua(&self, lua: &Lua) -> mlua::Result<Value> {
        Ok(match self {
            Self::Nil => Value::Nil,
            Self::Boolean(boolean) => Value::Boolean(*boolean),
            Self::Integer(integer) => Value::Integer(*integer),
            Self::Number(number) => Value::Number(*number),
            Self::Text(text) => Value::String(lua.create_string(text)?),
            Self::Table(_) => {
                let table = lua.create_table()?;
                self.fill(&table, lua)?;
                Value::Table(table)
            }
        })
    }

    /// Adds a stored table's entries to a table.
    pub fn fill(&self, table: &mlua::Table, lua: &Lua) -> mlua::Result<()> {
        if let Self::Table(entries) = self {
            for (key, value) in entries {
                table.raw_set(key.to_lua(lua)?, value.to_lua(lua)?)?;
            }
        }
        Ok(())
    }
}

/// A preset's settings, which the script cannot change.
pub fn settings_to_lua(setting: &toml::Value, lua: &Lua) -> mlua::Result<Value> {
    let table = match setting {
        toml::Value::String(text) => return lua.pack(text.as_str()),
        toml::Value::Integer(integer) => return lua.pack(*integer),
        toml::Value::Float(number) => return lua.pack(*number),
        toml::Value::Boolean(boolean) => return lua.pack(*boolean),
        toml::Value::Datetime(time) => return lua.pack(time.to_string()),
        toml::Value::Array(list) => {
            let table = lua.create_table()?;
            for entry in list {
                table.raw_push(settings_to_lua(entry, lua)?)?;
            }
            table
        }
        toml::Value::Table(entries) => {
            let table = lua.create_table()?;
            for (key, entry) in entries {
                table.raw_set(key.as_str(), settings_to_lua(entry, lua)?)?;
            }
            table
        }
    };
    table.set_readonly(true);
    Ok(Value::Table(table))
}
