//! Luau values outside the VM: those that outlive a restart, and a preset's settings.

use mlua::{Lua, Value};
use serde::{Deserialize, Serialize};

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

    /// As a key in a path, such as `.flags` or `[2]`.
    pub fn as_path(&self) -> String {
        match self {
            Self::Text(text) => format!(".{:.40}", String::from_utf8_lossy(text)),
            Self::Integer(integer) => format!("[{integer}]"),
            Self::Number(number) => format!("[{number}]"),
            Self::Boolean(boolean) => format!("[{boolean}]"),
            Self::Nil | Self::Table(_) => String::new(),
        }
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
