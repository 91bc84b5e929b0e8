//! A preset's script. The game never runs it: `paintwar-script` does, and sends the game commands.

use paintwar_maps::Zone;
use paintwar_territory::Rect;
use serde::{Deserialize, Serialize};

use super::schema::{AreaTable, OneOrMany, ScriptTable};
use crate::{Error, error::invalid};

/// Every running match keeps its own copy in the store.
const MAX_SCRIPT_BYTES: usize = 128 * 1024;
const MAX_SETTINGS_BYTES: usize = 64 * 1024;
const MAX_ZONES: usize = 4096;

/// All that a match needs in order to run its script.
// A match's metadata holds it by the names of its fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScriptSource {
    /// The file's name, for errors.
    pub name: String,
    /// Its Luau.
    pub text: String,
    /// The preset's `script.settings`.
    pub settings: toml::Table,
    /// The areas that the map or the preset marks.
    pub zones: Vec<Zone>,
}

impl ScriptSource {
    pub(super) fn new(table: &ScriptTable, text: Option<&str>, zones: Vec<Zone>) -> Result<Option<Self>, Error> {
        let Some(path) = table.file.as_deref().filter(|path| !path.is_empty()) else {
            if table.file.is_none() && !table.settings.is_empty() {
                return invalid("`script.settings` needs a `script.file`");
            }
            return Ok(None);
        };
        let Some(text) = text else { return invalid(format!("the script {path} was not supplied")) };
        if text.len() > MAX_SCRIPT_BYTES {
            return invalid(format!("{path} has {} bytes, but a script may have {MAX_SCRIPT_BYTES}", text.len()));
        }
        if table.settings.to_string().len() > MAX_SETTINGS_BYTES {
            return invalid(format!("`script.settings` is over {MAX_SETTINGS_BYTES} bytes"));
        }
        if zones.len() > MAX_ZONES {
            return invalid(format!("a map may have {MAX_ZONES} zones, and this has {}", zones.len()));
        }
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path).chars().take(100).collect();
        Ok(Some(Self { name, text: text.into(), settings: table.settings.clone(), zones }))
    }
}

/// The zones of `[map.zones]`, on a board of this size.
pub(super) fn listed_zones<'a>(
    tables: impl IntoIterator<Item = (&'a String, &'a OneOrMany<AreaTable>)>,
    (width, height): (u32, u32),
) -> Result<Vec<Zone>, Error> {
    let mut zones = Vec::new();
    for (name, areas) in tables {
        for table in areas.as_slice() {
            let area = Rect::new(table.x, table.y, table.w.unwrap_or(1), table.h.unwrap_or(1));
            area.check(width, height).map_err(|error| Error::from(error).at(format!("map.zones.{name}")))?;
            zones.push(Zone { name: name.clone(), area });
        }
    }
    Ok(zones)
}
