//! Modules depend one way.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

type Imports = BTreeMap<String, BTreeSet<String>>;

/// The paths in a `use` tree, such as `a::{b, c::d}`, each as its segments.
fn expand(tree: &str) -> Vec<Vec<String>> {
    let (mut paths, mut prefixes, mut path) = (Vec::new(), vec![Vec::new()], Vec::new());
    for piece in tree.split_inclusive(['{', '}', ',', ':']) {
        path.extend(piece.trim_end_matches(['{', '}', ',', ':']).split_whitespace().next().map(String::from));
        if piece.ends_with('{') {
            prefixes.push(path.clone());
        } else if !piece.ends_with(':') {
            paths.push(path);
            prefixes.truncate(prefixes.len() - usize::from(piece.ends_with('}')));
            path = prefixes.last().unwrap().clone();
        }
    }
    paths
}

fn used_paths(file: &Path) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(file).unwrap();
    // A file's own tests may use anything.
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let statements = ["\nuse ", "\npub use ", "\npub(crate) use "].iter().flat_map(|start| code.split(start).skip(1));
    statements.flat_map(|rest| expand(rest.split(';').next().unwrap())).collect()
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

fn module_path(file: &Path, root: &Path) -> Vec<String> {
    let path = file.strip_prefix(root).unwrap().with_extension("");
    let segments = path.iter().map(|segment| segment.to_str().unwrap().to_owned());
    segments.filter(|segment| !["lib", "main", "mod"].contains(&&**segment)).collect()
}

/// For each module directly inside the module of `parent`, the others of them that it imports.
fn imports_within(parent: &Path, root: &Path, files: &[PathBuf]) -> Imports {
    let prefix = module_path(parent, root);
    let mut exporters = BTreeMap::new();
    for path in used_paths(parent) {
        exporters.insert(path.last().cloned().unwrap_or_default(), path.first().cloned().unwrap_or_default());
    }
    let mut imports = Imports::new();
    for file in files {
        let own = module_path(file, root);
        let Some([child, ..]) = own.strip_prefix(&prefix[..]) else { continue };
        let imported = imports.entry(child.clone()).or_default();
        for path in used_paths(file) {
            let ups = path.iter().take_while(|segment| *segment == "super").count();
            let absolute = match path.first().map(|first| &**first) {
                Some("crate") => path[1..].to_vec(),
                Some("super") => [&own[..own.len() - ups], &path[ups..]].concat(),
                _ => continue,
            };
            if let Some([name, ..]) = absolute.strip_prefix(&prefix[..]) {
                imported.insert(exporters.get(name).unwrap_or(name).clone());
            }
        }
        imported.remove(child);
    }
    imports
}

/// What is left once every module that cannot be on a cycle has been taken out.
fn cycles(mut imports: Imports) -> Imports {
    loop {
        let before = imports.clone();
        imports.retain(|name, imported| {
            imported.retain(|other| before.contains_key(other));
            !imported.is_empty() && before.values().any(|others| others.contains(name))
        });
        if imports == before {
            return imports;
        }
    }
}

#[test]
fn no_crate_has_an_import_cycle() {
    let crates = Path::new("crates").read_dir().unwrap().map(|entry| entry.unwrap().path().join("src"));
    let mut found = BTreeMap::new();
    for root in crates.chain(["src".into()]) {
        let mut files = files_in(&root);
        files.retain(|file| file.extension().is_some_and(|it| it == "rs") && !file.ends_with("tests.rs"));
        for parent in &files {
            found.insert(parent.clone(), cycles(imports_within(parent, &root, &files)));
        }
    }
    found.retain(|_, cycles| !cycles.is_empty());
    assert!(found.is_empty(), "{found:?}");
}

#[test]
fn a_cycle_through_a_parents_export_is_found() {
    let root = tempfile::tempdir().unwrap();
    let sources =
        [("lib", "pub use a::{A, x::Y};"), ("a", "use crate::{b::{self, B}};"), ("b", "use super::Y;"), ("c", "")];
    for (name, text) in sources {
        std::fs::write(root.path().join(format!("{name}.rs")), format!("\n{text}")).unwrap();
    }
    let found = cycles(imports_within(&root.path().join("lib.rs"), root.path(), &files_in(root.path())));
    assert_eq!(Vec::from_iter(found.keys()), ["a", "b"]);
}

#[test]
fn the_servers_stages_import_only_those_after_them() {
    let root = Path::new("crates/server/src");
    let imports = imports_within(&root.join("lib.rs"), root, &files_in(root));
    let stages = ["transport", "admission", "matchmaker", "driver"];
    for (position, stage) in stages.iter().enumerate() {
        assert!(stages[..position].iter().all(|earlier| !imports[*stage].contains(*earlier)), "{stage}");
    }
}

#[test]
fn no_part_imports_another() {
    let root = Path::new("crates/game/src");
    let imports = imports_within(&root.join("parts.rs"), root, &files_in(root));
    assert!(imports.values().flatten().all(|name| !imports.contains_key(name)), "{imports:?}");
}
