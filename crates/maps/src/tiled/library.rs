//! Tilesets and templates, and the objects that draw on them.

use std::{collections::BTreeMap, rc::Rc};

use serde_json::Value;

use super::{ID_BITS, Leaf, document, is_true, list, number, property, text};
use crate::{Error, MapFiles, error::invalid};

/// The most tilesets and templates that one map may name.
const MAX_FILES: usize = 1000;

/// What a tileset says of its tiles, or a template of its object.
#[derive(Default)]
struct File {
    root: Value,
    tiles: BTreeMap<u32, Rc<Value>>,
}

/// A file, or words that name it and say why it cannot be read.
type Opened = Result<Rc<File>, String>;

pub struct Library<'a> {
    files: MapFiles<'a>,
    /// By first id: a tileset that is in the map, or the path of one.
    tilesets: BTreeMap<u32, Result<Rc<File>, &'a str>>,
    opened: BTreeMap<String, Opened>,
    blocking: BTreeMap<u32, bool>,
}

/// An object, with what its template and its tile add.
pub struct Object<'a> {
    pub leaf: &'a Leaf<'a>,
    own: &'a Value,
    template: Rc<File>,
    tileset: Rc<File>,
    tile: Rc<Value>,
    /// A file that it needs and that cannot be read.
    pub missing: Option<String>,
}

impl File {
    /// Before Tiled 1.2, tiles and their properties were objects with ids for keys.
    fn new(mut root: Value) -> Rc<Self> {
        let mut tiles: BTreeMap<u32, Value> = BTreeMap::new();
        let keyed = |key: &str| {
            root[key].as_object().into_iter().flatten().filter_map(|(id, it)| Some((id.parse().ok()?, it.clone())))
        };
        tiles.extend(keyed("tiles").filter(|(_, tile)| tile.is_object()));
        keyed("tileproperties").for_each(|(id, properties)| tiles.entry(id).or_default()["properties"] = properties);
        tiles.extend(list(&root, "tiles").iter().filter_map(|tile| Some((tile["id"].as_u64()? as u32, tile.clone()))));
        root.as_object_mut().into_iter().for_each(|root| drop(root.remove("tiles")));
        Rc::new(Self { root, tiles: tiles.into_iter().map(|(id, tile)| (id, tile.into())).collect() })
    }

    /// In XML a template's object and tileset are each in a list of one.
    fn only(&self, key: &str) -> &Value {
        self.root.get(key).unwrap_or(&self.root[format!("{key}s")][0])
    }
}

impl<'a> Library<'a> {
    pub fn new(map: &'a Value, files: MapFiles<'a>) -> Result<Self, Error> {
        let entry = |set: &'a Value| {
            Ok((
                number(set, "firstgid")? as u32,
                set["source"].as_str().map_or_else(|| Ok(File::new(set.clone())), Err),
            ))
        };
        let tilesets = list(map, "tilesets").iter().map(entry).collect::<Result<_, Error>>()?;
        Ok(Self { files, tilesets, opened: BTreeMap::new(), blocking: BTreeMap::new() })
    }

    fn open(&mut self, path: &str) -> Opened {
        if self.opened.len() >= MAX_FILES && !self.opened.contains_key(path) {
            return Err(format!("{path:?} is past the limit of {MAX_FILES} files"));
        }
        let read = || {
            (self.files)(&path.replace('\\', "/")).and_then(|text| document(&text).map_err(|error| error.to_string()))
        };
        let opened = || read().map(File::new).map_err(|cause| format!("{path:?} cannot be read: {cause}"));
        self.opened.entry(path.into()).or_insert_with(opened).clone()
    }

    /// The tileset of one of the map's ids, and the tile's number in it.
    fn tileset_of(&mut self, id: u32) -> (Opened, u32) {
        match self.tilesets.range(..=id).next_back().map(|(first, set)| (first, set.clone())) {
            Some((&first, set)) => (set.or_else(|path| self.open(path)), id - first),
            None => (Ok(Rc::default()), 0),
        }
    }

    pub fn tile_blocks(&mut self, id: u32, properties: &[String]) -> Result<bool, Error> {
        if let Some(&known) = self.blocking.get(&id) {
            return Ok(known);
        }
        let (tileset, number) = self.tileset_of(id);
        let tile = tileset
            .or_else(|cause| invalid(format!("its tiles' properties are needed, but {cause}")))?
            .tiles
            .get(&number)
            .cloned();
        let blocks = tile.is_some_and(|tile| properties.iter().any(|name| property(&tile, name).is_some_and(is_true)));
        self.blocking.insert(id, blocks);
        Ok(blocks)
    }

    pub fn objects<'b>(&mut self, leaves: &'b [Leaf<'b>]) -> Result<Vec<Object<'b>>, Error> {
        let all = leaves.iter().flat_map(|leaf| list(leaf.layer, "objects").iter().map(move |own| (leaf, own)));
        all.map(|(leaf, own)| self.object(leaf, own)).collect()
    }

    fn object<'b>(&mut self, leaf: &'b Leaf<'b>, own: &'b Value) -> Result<Object<'b>, Error> {
        let path = text(own, "template");
        let template = if path.is_empty() { Ok(Rc::default()) } else { self.open(path) };
        let (mut missing, template) = (template.as_ref().err().cloned(), template.unwrap_or_default());
        let id_of = |object: &Value| number(object, "gid").map(|id| id as u32 & ID_BITS);
        let (tileset, tile) = match (id_of(own)?, id_of(template.only("object"))?) {
            (0, 0) => (Ok(Rc::default()), 0),
            (0, id) => {
                let (set, folder) = (template.only("tileset"), path.rfind(['/', '\\']).map_or("", |end| &path[..=end]));
                (
                    self.open(&format!("{folder}{}", text(set, "source"))),
                    id.saturating_sub(number(set, "firstgid")? as u32),
                )
            }
            (id, _) => self.tileset_of(id),
        };
        missing = missing.or(tileset.as_ref().err().cloned());
        let tileset = tileset.unwrap_or_default();
        Ok(Object {
            leaf,
            own,
            tile: tileset.tiles.get(&tile).cloned().unwrap_or_default(),
            template,
            tileset,
            missing,
        })
    }
}

impl Object<'_> {
    /// Whichever of the object and its template has this key.
    pub fn source_of(&self, key: &str) -> &Value {
        if self.own[key].is_null() { self.template.only("object") } else { self.own }
    }

    pub fn get(&self, key: &str) -> &Value {
        &self.source_of(key)[key]
    }

    pub fn number(&self, key: &str) -> Result<f64, Error> {
        number(self.source_of(key), key).map_err(|error| self.blame(error))
    }

    fn sources(&self) -> [&Value; 3] {
        [self.own, self.template.only("object"), &self.tile]
    }

    pub fn name(&self) -> &str {
        self.sources()[..2].iter().map(|it| text(it, "name").trim()).find(|name| !name.is_empty()).unwrap_or_default()
    }

    /// Tiled 1.9 alone calls it `class`.
    pub fn class(&self) -> &str {
        self.sources()
            .into_iter()
            .flat_map(|it| [text(it, "type"), text(it, "class")])
            .find(|it| !it.is_empty())
            .unwrap_or_default()
    }

    pub fn property(&self, name: &str) -> Option<&Value> {
        self.sources().into_iter().find_map(|source| property(source, name))
    }

    pub fn tileset(&self) -> &Value {
        &self.tileset.root
    }

    /// Whether its size is in a template that cannot be read.
    pub fn lacks_template(&self) -> bool {
        self.own["template"].is_string() && self.template.root.is_null()
    }

    pub fn blame(&self, error: Error) -> Error {
        error.at(format!("layer {:?}, object {}", self.leaf.name(), self.own["id"].as_u64().unwrap_or(0)))
    }

    pub fn require_its_files(&self) -> Result<(), Error> {
        self.missing.clone().map_or(Ok(()), |cause| Err(self.blame(Error(cause))))
    }
}
