//! Tiled's JSON maps. Tilesets are never opened: a tile of a named layer blocks, whatever it shows.

use std::{collections::BTreeSet, io::Read};

use base64::Engine as _;
use paintwar_territory::{Base, Cell, MAX_TEAM, Rect, Team};
use serde::Deserialize;
use serde_json::Value;

use super::{Map, MapLayers};
use crate::{Error, invalid};

/// The top four bits of a tile's id flip and turn it.
const ID_BITS: u32 = 0x0fff_ffff;
/// Each blocking layer is unpacked in full, so their number bounds what a small file can cost.
const MAX_BLOCKING_LAYERS: usize = 32;

#[derive(Deserialize)]
struct Document {
    width: u32,
    height: u32,
    tilewidth: f64,
    tileheight: f64,
    #[serde(default)]
    infinite: bool,
    orientation: Option<String>,
    layers: Vec<Layer>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Layer {
    name: String,
    #[serde(rename = "type")]
    kind: String,
    data: Value,
    compression: String,
    offsetx: f64,
    offsety: f64,
    layers: Vec<Layer>,
    objects: Vec<Object>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Object {
    id: u64,
    name: String,
    /// Tiled 1.9 alone calls this `class`.
    #[serde(rename = "type")]
    kind: String,
    class: String,
    x: f64,
    y: f64,
    width: f64,
    height: f64,
    rotation: f64,
    gid: Option<u32>,
    properties: Vec<Property>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Property {
    name: String,
    value: Value,
}

/// A layer that is not a group, with the names of itself and its groups and their offset in pixels.
struct Leaf<'a> {
    layer: &'a Layer,
    names: Vec<&'a str>,
    offset: (f64, f64),
}

pub fn parse(text: &str, wanted: &MapLayers) -> Result<Map, Error> {
    let document: Document =
        serde_json::from_str(text).or_else(|error| invalid(format!("not a Tiled map: {error}")))?;
    if document.infinite {
        return invalid("the map is infinite: in Tiled, untick Infinite under Map > Map Properties, and save again");
    }
    if let Some(orientation) = document.orientation.as_deref().filter(|&orientation| orientation != "orthogonal") {
        return invalid(format!("the map is {orientation:?}, and only orthogonal maps are read"));
    }
    let mut map = Map::open(document.width, document.height)?;
    let mut leaves = Vec::new();
    flatten(&document.layers, &[], (0.0, 0.0), &mut leaves);
    let tile_layers = || leaves.iter().filter(|leaf| leaf.layer.kind == "tilelayer");
    let known = || tile_layers().map(|leaf| format!("{:?}", leaf.layer.name)).collect::<Vec<_>>().join(", ");
    if wanted.walls.is_none() && wanted.obstacles.is_empty() && tile_layers().next().is_some() {
        return invalid(format!(
            "name the layers that block, in `wall_layers` or with --wall-layer; it has {}",
            known()
        ));
    }
    let walls = wanted.walls.iter().flatten().map(|name| (name, Cell::WALL));
    for (name, cell) in wanted.obstacles.iter().map(|name| (name, Cell::OBSTACLE)).chain(walls) {
        let named: Vec<_> =
            tile_layers().filter(|leaf| leaf.names.iter().any(|n| n.eq_ignore_ascii_case(name))).collect();
        if named.is_empty() {
            return invalid(format!("no tile layer is named {name:?}, and only tile layers block; it has {}", known()));
        }
        if named.len() > MAX_BLOCKING_LAYERS {
            return invalid(format!(
                "{name:?} names {} tile layers, and the most is {MAX_BLOCKING_LAYERS}",
                named.len()
            ));
        }
        for Leaf { layer, .. } in named {
            let ids =
                tile_ids(layer, map.terrain.len()).map_err(|error| error.at(format!("layer {:?}", layer.name)))?;
            map.terrain.iter_mut().zip(ids).filter(|(_, id)| id & ID_BITS != 0).for_each(|(tile, _)| *tile = cell);
        }
    }
    map.bases = bases(&document, &leaves)?;
    Ok(map)
}

/// A base that names no team takes the lowest one that no other base has.
fn bases(document: &Document, leaves: &[Leaf]) -> Result<Vec<Base>, Error> {
    let mut found = Vec::new();
    for leaf in leaves {
        for object in leaf.layer.objects.iter().filter(|object| object.is_base()) {
            let at = |error: Error| error.at(format!("layer {:?}, object {}", leaf.layer.name, object.id));
            found.push((object.team().map_err(at)?, object.rect(document, leaf.offset).map_err(at)?));
        }
    }
    let named: BTreeSet<Team> = found.iter().filter_map(|&(team, _)| team).collect();
    let mut spare = (1..=MAX_TEAM).filter(|team| !named.contains(team));
    let base = |(team, rect): (Option<Team>, Rect)| match team.or_else(|| spare.next()) {
        Some(team) => Ok(Base { team, rect }),
        None => invalid(format!("the map has bases for more than {MAX_TEAM} teams")),
    };
    found.into_iter().map(base).collect()
}

fn flatten<'a>(layers: &'a [Layer], groups: &[&'a str], offset: (f64, f64), leaves: &mut Vec<Leaf<'a>>) {
    for layer in layers {
        let names = [groups, &[layer.name.as_str()]].concat();
        let offset = (offset.0 + layer.offsetx, offset.1 + layer.offsety);
        if layer.kind == "group" {
            flatten(&layer.layers, &names, offset, leaves);
        } else {
            leaves.push(Leaf { layer, names, offset });
        }
    }
}

fn tile_ids(layer: &Layer, tiles: usize) -> Result<Vec<u32>, Error> {
    let ids = match &layer.data {
        Value::String(text) => {
            let text: String = text.split_whitespace().collect();
            let packed = (base64::engine::general_purpose::STANDARD.decode(text))
                .or_else(|error| invalid(format!("its data is not base64: {error}")))?;
            let damaged = |error: &dyn std::fmt::Display| Error::Invalid(format!("its data is damaged: {error}"));
            let reader: Box<dyn Read> = match layer.compression.as_str() {
                "" => Box::new(&packed[..]),
                "zlib" => Box::new(flate2::read::ZlibDecoder::new(&packed[..])),
                "gzip" => Box::new(flate2::read::GzDecoder::new(&packed[..])),
                "zstd" => Box::new(ruzstd::decoding::StreamingDecoder::new(&packed[..]).map_err(|e| damaged(&e))?),
                other => return invalid(format!("{other:?} is not a known compression")),
            };
            let mut bytes = Vec::new();
            reader.take(4 * (tiles as u64 + 1)).read_to_end(&mut bytes).map_err(|error| damaged(&error))?;
            bytes.as_chunks().0.iter().map(|&id| u32::from_le_bytes(id)).collect()
        }
        data @ (Value::Null | Value::Bool(_) | Value::Number(_) | Value::Array(_) | Value::Object(_)) => {
            Vec::deserialize(data).or_else(|error| invalid(format!("its data is not a list of tile ids: {error}")))?
        }
    };
    match ids.len() {
        found if found > tiles => invalid(format!("it has more than the map's {tiles} tiles")),
        found if found < tiles => invalid(format!("it has {found} tiles, but the map has {tiles}")),
        _ => Ok(ids),
    }
}

impl Object {
    fn is_base(&self) -> bool {
        let name = self.name_and_number().0.trim_end_matches([' ', '_', '-']);
        [&self.kind, &self.class, name].iter().any(|word| word.eq_ignore_ascii_case("base"))
    }

    /// A name such as `Base 2`, parted before the digits that end it.
    fn name_and_number(&self) -> (&str, &str) {
        let name = self.name.trim();
        name.split_at(name.trim_end_matches(|symbol: char| symbol.is_ascii_digit()).len())
    }

    fn team(&self) -> Result<Option<Team>, Error> {
        let property = self.properties.iter().find(|property| property.name.eq_ignore_ascii_case("team"));
        let (source, number) = match (property.map(|property| &property.value), self.name_and_number().1) {
            (Some(Value::String(text)), _) => ("its `team`", text.trim().parse().ok()),
            (Some(value), _) => ("its `team`", value.as_f64()),
            (None, "") => return Ok(None),
            (None, digits) => ("the number in its name is its team, and", digits.parse().ok()),
        };
        match number.filter(|n| n.fract() == 0.0 && (1.0..=MAX_TEAM.into()).contains(n)) {
            Some(team) => Ok(Some(team as Team)),
            None => invalid(format!("{source} must be a whole number from 1 to {MAX_TEAM}")),
        }
    }

    fn rect(&self, document: &Document, offset: (f64, f64)) -> Result<Rect, Error> {
        if self.rotation != 0.0 {
            return invalid("a base cannot be rotated");
        }
        // A tile object hangs from its bottom left corner, and any other from its top left.
        let top = self.y - if self.gid.is_some() { self.height } else { 0.0 };
        let span = |start: f64, length: f64, tile: f64, side: u32| {
            let first = if length < tile { ((start + length / 2.0) / tile).floor() } else { (start / tile).round() };
            let end = ((start + length) / tile).round().max(first + 1.0);
            (first >= 0.0 && end <= side.into()).then_some((first as u32, (end - first) as u32))
        };
        let across = span(self.x + offset.0, self.width, document.tilewidth, document.width);
        match across.zip(span(top + offset.1, self.height, document.tileheight, document.height)) {
            Some(((x, w), (y, h))) => Ok(Rect::new(x, y, w, h)),
            None => invalid("the base leaves the map"),
        }
    }
}
