//! A preset's TOML, before any of it is given a meaning.

use std::collections::BTreeMap;

use serde::{
    Deserialize, Deserializer,
    de::{Error as _, IgnoredAny},
};
use toml::{Table, Value};

use super::schema::Document;
use crate::{
    Error,
    parts::{Parts, Tables},
};

/// One preset's TOML, which may name another preset to extend and a map file to read. The caller supplies both.
#[derive(Clone, Debug)]
pub struct PresetFile {
    table: Table,
    extends: Option<String>,
    map_file: Option<String>,
    script_file: Option<String>,
}

/// A top-level key that the core or a part knows. It is refused as it is read, so that the error has its line.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct KnownKey(String);

impl<'de> Deserialize<'de> for KnownKey {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        let (key, known) = (String::deserialize(reader)?, [Document::KEYS, Parts::NAMES].concat());
        if known.contains(&key.as_str()) {
            return Ok(Self(key));
        }
        Err(D::Error::custom(format!("unknown field `{key}`, expected one of `{}`", known.join("`, `"))))
    }
}

fn describe(error: toml::de::Error) -> Error {
    Error::Invalid(error.to_string().trim_end().into())
}

impl PresetFile {
    /// Reads the text. An unknown key or a value of the wrong type is refused with its line.
    pub fn parse(text: &str) -> Result<Self, Error> {
        toml::from_str::<BTreeMap<KnownKey, IgnoredAny>>(text).map_err(describe)?;
        toml::from_str::<Tables>(text).map_err(describe)?;
        let document: Document = toml::from_str(text).map_err(describe)?;
        let table = toml::from_str(text).map_err(describe)?;
        Ok(Self { table, extends: document.extends, map_file: document.map.file, script_file: document.script.file })
    }

    /// Whether a preset can have this top-level key.
    pub fn has_key(key: &str) -> bool {
        Document::KEYS.contains(&key) || Parts::NAMES.contains(&key)
    }

    /// The name of the preset that this one changes.
    pub fn extends(&self) -> Option<&str> {
        self.extends.as_deref()
    }

    /// The map file that this file itself names.
    pub fn map_file(&self) -> Option<&str> {
        self.map_file.as_deref().filter(|path| !path.is_empty())
    }

    /// The script that this file itself names.
    pub fn script_file(&self) -> Option<&str> {
        self.script_file.as_deref().filter(|path| !path.is_empty())
    }

    /// Fills in, key by key, whatever this file leaves out. A description is left out where it may no longer be true.
    pub fn inherit(&mut self, parent: &Self) {
        let described =
            [("match", "winning_score"), ("match", "players_per_team"), ("map", "teams"), ("script", "file")];
        let changes = |(table, key): (&str, &str)| self.table.get(table).is_some_and(|table| table.get(key).is_some());
        if described.into_iter().any(changes) {
            self.table.entry("description").or_insert("".into());
        }
        fill_in(&mut self.table, &parent.table);
    }

    pub(super) fn to_toml(&self) -> String {
        self.table.to_string()
    }

    /// The core's tables and the parts'.
    pub(super) fn tables(&self) -> Result<(Document, Tables), Error> {
        Ok((self.table.clone().try_into().map_err(describe)?, self.table.clone().try_into().map_err(describe)?))
    }
}

fn fill_in(child: &mut Table, parent: &Table) {
    for (key, inherited) in parent {
        match (child.get_mut(key), inherited) {
            (Some(Value::Table(child)), Value::Table(parent)) => fill_in(child, parent),
            (Some(_), _) => {}
            (None, _) => _ = child.insert(key.clone(), inherited.clone()),
        }
    }
}
