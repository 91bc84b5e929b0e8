//! Copying values out of the VM, and back into a new one.
//!
//! A script may keep one table in several places, as after `player.data.flag = state.flags[2]`. It is stored in full at
//! each of them, and [`Aliases`] says which are the same, so that a change through one still shows in the others.

use std::{collections::BTreeMap, ffi::c_void};

use mlua::{Lua, Table, Value};

use crate::values::Stored;

/// What `state`, the players' `data` and the timers may hold in all.
pub const MAX_STORED_BYTES: usize = 64 * 1024;
/// A table that holds itself would go on for ever, and stops here.
const MAX_DEPTH: usize = 32;

/// Tables are numbered from 0 in the order in which they are met. For each that has been met before, this has the
/// number that it had the first time.
pub type Aliases = BTreeMap<usize, usize>;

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

/// Copies values out of the VM.
pub struct Saver {
    /// The bytes that are left. A string counts 2 and its bytes, a whole number as a key counts nothing, and all else
    /// counts 4.
    pub room: usize,
    pub aliases: Aliases,
    /// By a table's address, the number that it had when it was first met.
    first_numbers: BTreeMap<*const c_void, usize>,
}

impl Saver {
    pub fn new(room: usize) -> Self {
        Self { room, aliases: Aliases::new(), first_numbers: BTreeMap::new() }
    }

    pub fn copy(&mut self, value: &Value) -> Result<Stored, Unstorable> {
        self.copy_at(value, 0)
    }

    fn copy_at(&mut self, value: &Value, depth: usize) -> Result<Stored, Unstorable> {
        self.take_room(value.as_string().map_or(4, |text| 2 + text.as_bytes().len()))?;
        match value {
            Value::Nil => Ok(Stored::Nil),
            Value::Boolean(boolean) => Ok(Stored::Boolean(*boolean)),
            Value::Integer(integer) => Ok(Stored::Integer(*integer)),
            Value::Number(number) => Ok(Stored::Number(*number)),
            Value::String(text) => Ok(Stored::Text(text.as_bytes().to_vec())),
            Value::Table(_) if depth == MAX_DEPTH => {
                Err(Unstorable::because(format!("holds itself, or is over {MAX_DEPTH} tables deep")))
            }
            Value::Table(table) if table.metatable().is_some() => {
                Err(Unstorable::because("has a metatable, which cannot be stored: keep only plain tables"))
            }
            Value::Table(table) => self.copy_table(table, depth),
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

    fn take_room(&mut self, size: usize) -> Result<(), Unstorable> {
        if size > self.room {
            return Err(Unstorable::because(format!("takes what the script stores past {MAX_STORED_BYTES} bytes")));
        }
        self.room -= size;
        Ok(())
    }

    fn copy_table(&mut self, table: &Table, depth: usize) -> Result<Stored, Unstorable> {
        let number = self.first_numbers.len() + self.aliases.len();
        let first_number = *self.first_numbers.entry(table.to_pointer()).or_insert(number);
        if first_number != number {
            self.aliases.insert(number, first_number);
        }
        let mut entries = Vec::new();
        for (key, value) in self.sorted_entries(table, depth)? {
            match self.copy_at(&value, depth + 1) {
                Ok(stored) => entries.push((key, stored)),
                Err(fault) => return Err(Unstorable { path: key.as_path() + &fault.path, ..fault }),
            }
        }
        Ok(Stored::Table(entries))
    }

    /// The keys are sorted before any value is copied, so that tables are met in the order in which they are restored.
    fn sorted_entries(&mut self, table: &Table, depth: usize) -> Result<Vec<(Stored, Value)>, Unstorable> {
        let mut entries = Vec::new();
        for pair in table.pairs::<Value, Value>() {
            let (key, value) = pair.map_err(|error| Unstorable::because(format!("cannot be read: {error}")))?;
            if key.is_table() || key.is_userdata() {
                return Err(Unstorable::because("has a table or a player as a key: use a number or a string"));
            }
            let key = match key.as_integer() {
                Some(integer) => Stored::Integer(integer),
                None => self.copy_at(&key, depth)?,
            };
            entries.push((key, value));
            // Each value will take 2 bytes at least, so a huge list need not be read to its end.
            if 2 * entries.len() > self.room {
                self.take_room(2 * entries.len())?;
            }
        }
        // Luau has no NaN as a key, so all keys can be compared.
        entries.sort_by(|(a, _), (b, _)| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
        Ok(entries)
    }
}

/// Puts values back into a VM. It must be given them in the order in which they were copied.
pub struct Restorer<'a> {
    lua: &'a Lua,
    aliases: &'a Aliases,
    /// By number.
    tables: Vec<Table>,
}

impl<'a> Restorer<'a> {
    pub fn new(lua: &'a Lua, aliases: &'a Aliases) -> Self {
        Self { lua, aliases, tables: Vec::new() }
    }

    pub fn restore(&mut self, stored: &Stored) -> mlua::Result<Value> {
        Ok(match stored {
            Stored::Nil => Value::Nil,
            Stored::Boolean(boolean) => Value::Boolean(*boolean),
            Stored::Integer(integer) => Value::Integer(*integer),
            Stored::Number(number) => Value::Number(*number),
            Stored::Text(text) => Value::String(self.lua.create_string(text)?),
            Stored::Table(_) => {
                let same = self.aliases.get(&self.tables.len()).and_then(|&first| self.tables.get(first));
                let table = match same {
                    Some(table) => table.clone(),
                    None => self.lua.create_table()?,
                };
                self.fill(&table, stored)?;
                Value::Table(table)
            }
        })
    }

    /// Restores a stored table into one that exists.
    pub fn fill(&mut self, table: &Table, stored: &Stored) -> mlua::Result<()> {
        let Stored::Table(entries) = stored else { return Ok(()) };
        self.tables.push(table.clone());
        for (key, value) in entries {
            table.raw_set(self.restore(key)?, self.restore(value)?)?;
        }
        Ok(())
    }
}
