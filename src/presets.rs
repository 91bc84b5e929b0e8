//! Finding presets: those in the binary, and users' own files, which may extend either.

#[cfg(test)]
mod scripted_modes;

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use paintwar_game::{Attachments, Preset, PresetFile};

use paintwar_script::Script;

use crate::{
    failure::{Failure, Outcome, in_file},
    files::{beside, read_text},
};

const BUILT_IN: [(&str, &str); 12] = [
    ("arena", include_str!("../config/presets/arena.toml")),
    ("classic", include_str!("../config/presets/classic.toml")),
    ("duel", include_str!("../config/presets/duel.toml")),
    ("enclosure", include_str!("../config/presets/enclosure.toml")),
    ("flags", include_str!("../config/presets/flags.toml")),
    ("hill", include_str!("../config/presets/hill.toml")),
    ("infection", include_str!("../config/presets/infection.toml")),
    ("royale", include_str!("../config/presets/royale.toml")),
    ("teams", include_str!("../config/presets/teams.toml")),
    ("trails", include_str!("../config/presets/trails.toml")),
    ("turf", include_str!("../config/presets/turf.toml")),
    ("war", include_str!("../config/presets/war.toml")),
];

const BUILT_IN_SCRIPTS: [(&str, &str); 5] = [
    ("flags.luau", include_str!("../config/presets/flags.luau")),
    ("hill.luau", include_str!("../config/presets/hill.luau")),
    ("infection.luau", include_str!("../config/presets/infection.luau")),
    ("royale.luau", include_str!("../config/presets/royale.luau")),
    ("turf.luau", include_str!("../config/presets/turf.luau")),
];

/// A preset's file with all that it inherits, and what that names.
struct Resolved {
    file: PresetFile,
    map: Option<PathBuf>,
    script: Option<ScriptPlace>,
}

enum ScriptPlace {
    BuiltIn(&'static str),
    File(PathBuf),
}

fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

fn name_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

fn files_in(directory: &Path) -> Outcome<Vec<PathBuf>> {
    let directory = if directory.as_os_str().is_empty() { Path::new(".") } else { directory };
    let entries = directory.read_dir().map_err(in_file(directory))?.flatten().map(|entry| entry.path());
    Ok(entries.filter(|path| is_toml(path) && !name_of(path).starts_with('.')).collect())
}

/// The built-in presets, and those of a directory, which replace any of the same name.
pub fn all(directory: Option<&Path>) -> Outcome<Vec<Preset>> {
    let files = directory.map_or(Ok(Vec::new()), files_in)?;
    let own: BTreeSet<String> = files.iter().map(|path| name_of(path)).collect();
    let built_in = BUILT_IN.iter().filter(|(name, _)| !own.contains(*name)).map(|(name, _)| one(name));
    built_in.chain(files.iter().map(|path| from_file(path))).collect()
}

pub fn is_built_in(name: &str) -> bool {
    BUILT_IN.iter().any(|(known, _)| *known == name)
}

/// A built-in preset by its name, or a file by its path.
pub fn one(name_or_path: &str) -> Outcome<Preset> {
    if is_toml(Path::new(name_or_path)) {
        return from_file(Path::new(name_or_path));
    }
    make(Path::new(name_or_path), built_in(name_or_path)?)
}

pub fn from_file(path: &Path) -> Outcome<Preset> {
    make(path, resolve(path, &mut Vec::new())?)
}

fn make(path: &Path, Resolved { file, map, script }: Resolved) -> Outcome<Preset> {
    let map_text = map.as_deref().map(read_text).transpose().map_err(|failure| failure.under(path, "map.file"))?;
    let script = match script {
        Some(ScriptPlace::File(script)) => {
            Some(read_text(&script).map_err(|failure| failure.under(path, "script.file"))?)
        }
        Some(ScriptPlace::BuiltIn(text)) => Some(text.into()),
        None => None,
    };
    let map_files = beside(map.as_deref().unwrap_or(path));
    let attachments =
        Attachments { map: map_text.as_deref(), script: script.as_deref(), map_files: &map_files, placement: None };
    let preset = Preset::new(&name_of(path), &file, attachments).map_err(in_file(path))?;
    Script::check(&preset, paintwar_server::CPU_CLOCK).map_err(in_file(path))?;
    Ok(preset)
}

fn built_in(name: &str) -> Outcome<Resolved> {
    let Some((_, text)) = BUILT_IN.iter().find(|(known, _)| *known == name) else {
        let known = BUILT_IN.map(|(name, _)| name).join(", ");
        return Err(Failure::Input(format!(
            "there is no preset {name:?}: the built-in ones are {known}, and a path ends in .toml"
        )));
    };
    let mut file = PresetFile::parse(text).map_err(in_file(Path::new(name)))?;
    if let Some(parent) = file.extends().map(built_in).transpose()? {
        file.inherit(&parent.file);
    }
    let script = BUILT_IN_SCRIPTS.iter().find(|(known, _)| Some(*known) == file.script_file());
    Ok(Resolved { file, map: None, script: script.map(|(_, text)| ScriptPlace::BuiltIn(text)) })
}

/// `chain` holds the files that led to it.
fn resolve(path: &Path, chain: &mut Vec<String>) -> Outcome<Resolved> {
    let mut file = PresetFile::parse(&read_text(path)?).map_err(in_file(path))?;
    let directory = path.with_file_name("");
    let map = file.map_file().map(|map| directory.join(map));
    let script = file.script_file().map(|script| ScriptPlace::File(directory.join(script)));
    let Some(parent) = file.extends() else { return Ok(Resolved { file, map, script }) };
    if is_toml(Path::new(parent)) || parent.contains(['/', '\\']) {
        let name = name_of(Path::new(parent));
        return Err(in_file(path)(format!(
            "`extends` is a preset's name, such as {name:?}, and not a path: a built-in one, or a file beside this one"
        )));
    }
    chain.push(name_of(path));
    // A file that extends its own name changes the built-in preset of that name.
    let sibling = files_in(&directory)?.into_iter().find(|other| name_of(other) == parent && parent != name_of(path));
    let inherited = match sibling {
        Some(_) if chain.iter().any(|name| name == parent) => {
            return Err(in_file(path)(format!("`extends` goes in a circle: {} → {parent}", chain.join(" → "))));
        }
        Some(sibling) => resolve(&sibling, chain)?,
        None => built_in(parent).map_err(|failure| failure.under(path, "extends"))?,
    };
    file.inherit(&inherited.file);
    Ok(Resolved { file, map: map.or(inherited.map), script: script.or(inherited.script) })
}
