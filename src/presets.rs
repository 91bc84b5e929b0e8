//! Finding presets: those in the binary, and users' own files, which may extend either.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use paintwar_game::{Attachments, Preset, PresetFile};

use crate::{
    failure::{Failure, Outcome, in_file},
    files::{beside, read_text},
};

const BUILT_IN: [(&str, &str); 6] = [
    ("arena", include_str!("../config/presets/arena.toml")),
    ("classic", include_str!("../config/presets/classic.toml")),
    ("enclosure", include_str!("../config/presets/enclosure.toml")),
    ("teams", include_str!("../config/presets/teams.toml")),
    ("trails", include_str!("../config/presets/trails.toml")),
    ("war", include_str!("../config/presets/war.toml")),
];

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
    Preset::new(name_or_path, &built_in(name_or_path)?, Attachments::default())
        .map_err(in_file(Path::new(name_or_path)))
}

pub fn from_file(path: &Path) -> Outcome<Preset> {
    let (file, map_path) = resolve(path, &mut Vec::new())?;
    let map_text = map_path.as_deref().map(read_text).transpose().map_err(|failure| failure.under(path, "map.file"))?;
    let map_files = beside(map_path.as_deref().unwrap_or(path));
    let attachments = Attachments { map: map_text.as_deref(), map_files: &map_files, ..Attachments::default() };
    Preset::new(&name_of(path), &file, attachments).map_err(in_file(path))
}

fn built_in(name: &str) -> Outcome<PresetFile> {
    let Some((_, text)) = BUILT_IN.iter().find(|(known, _)| *known == name) else {
        let known = BUILT_IN.map(|(name, _)| name).join(", ");
        return Err(Failure::Input(format!(
            "there is no preset {name:?}: the built-in ones are {known}, and a path ends in .toml"
        )));
    };
    let mut file = PresetFile::parse(text).map_err(in_file(Path::new(name)))?;
    if let Some(parent) = file.extends().map(built_in).transpose()? {
        file.inherit(&parent);
    }
    Ok(file)
}

/// A file with all that it inherits, and its map's path. `chain` holds the files that led to it.
fn resolve(path: &Path, chain: &mut Vec<String>) -> Outcome<(PresetFile, Option<PathBuf>)> {
    let mut file = PresetFile::parse(&read_text(path)?).map_err(in_file(path))?;
    let directory = path.with_file_name("");
    let map = file.map_file().map(|map| directory.join(map));
    let Some(parent) = file.extends() else { return Ok((file, map)) };
    if is_toml(Path::new(parent)) || parent.contains(['/', '\\']) {
        let name = name_of(Path::new(parent));
        return Err(in_file(path)(format!(
            "`extends` is a preset's name, such as {name:?}, and not a path: a built-in one, or a file beside this one"
        )));
    }
    chain.push(name_of(path));
    // A file that extends its own name changes the built-in preset of that name.
    let sibling = files_in(&directory)?.into_iter().find(|other| name_of(other) == parent && parent != name_of(path));
    let (inherited, inherited_map) = match sibling {
        Some(_) if chain.iter().any(|name| name == parent) => {
            return Err(in_file(path)(format!("`extends` goes in a circle: {} → {parent}", chain.join(" → "))));
        }
        Some(sibling) => resolve(&sibling, chain)?,
        None => (built_in(parent).map_err(|failure| failure.under(path, "extends"))?, None),
    };
    file.inherit(&inherited);
    Ok((file, map.or(inherited_map)))
}
