//! Tiled's maps, in JSON or XML. A tileset or a template is opened only for what the result needs of it.

mod bases;
mod library;
mod shapes;
mod tiles;
mod xml;

use library::{Library, Object};
use paintwar_territory::{Cell, Rect};
use serde_json::Value;
use shapes::Span;
use tiles::Tiles;

use crate::{Error, Map, MapFiles, MapLayers, Zone, error::invalid};

/// The top four bits of a tile's id flip and turn it.
const ID_BITS: u32 = 0x0fff_ffff;

/// A layer that is not a group, with the groups around it from the outermost, and their offset in pixels.
struct Leaf<'a> {
    layer: &'a Value,
    groups: Vec<&'a Value>,
    offset: (f64, f64),
}

impl Leaf<'_> {
    fn is(&self, kind: &str) -> bool {
        self.layer["type"] == kind
    }

    fn name(&self) -> &str {
        text(self.layer, "name")
    }

    /// A group may hold objects that were never meant to block, so only its tile layers go by its name.
    fn goes_by(&self, name: &str) -> bool {
        let has_name = |layer: &Value| text(layer, "name").eq_ignore_ascii_case(name);
        let is_in_group = self.is("tilelayer") && self.groups.iter().any(|group| has_name(group));
        !self.is("imagelayer") && (has_name(self.layer) || is_in_group)
    }

    /// Its own property, or else that of the nearest group that has one.
    fn property(&self, name: &str) -> Option<&Value> {
        property(self.layer, name).or_else(|| self.groups.iter().rev().find_map(|group| property(group, name)))
    }
}

fn text<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap_or_default()
}

fn list<'a>(value: &'a Value, key: &str) -> &'a [Value] {
    value[key].as_array().map_or(&[], Vec::as_slice)
}

/// One that is left out is 0.
fn number(value: &Value, key: &str) -> Result<f64, Error> {
    let found = if value[key].is_null() { Some(0.0) } else { value[key].as_f64() };
    found
        .filter(|it| it.abs() < 1e10)
        .map_or_else(|| invalid(format!("`{key}` is not a number that a map could have")), Ok)
}

/// Before Tiled 1.2, properties were an object.
fn property<'a>(owner: &'a Value, name: &str) -> Option<&'a Value> {
    let listed = list(owner, "properties").iter().map(|it| (text(it, "name"), &it["value"]));
    let keyed = owner["properties"].as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value));
    listed.chain(keyed).find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}

fn is_true(value: &Value) -> bool {
    let word = value.as_str().map_or_else(|| value.to_string(), |word| word.trim().to_lowercase());
    !["", "false", "no", "null"].contains(&word.as_str()) && word.parse() != Ok(0.0)
}

/// A map, a tileset or a template, in the shape that its JSON has.
fn document(text: &str) -> Result<Value, Error> {
    if text.trim_start().starts_with('<') {
        xml::read(text)
    } else {
        serde_json::from_str(text).or_else(|error| invalid(error.to_string()))
    }
}

pub fn read(text: &str, wanted: &MapLayers, files: MapFiles, warnings: &mut Vec<String>) -> Result<Map, Error> {
    let document = document(text).map_err(|error| error.at("not a Tiled map"))?;
    if let Some(key) =
        ["layers", "width", "height", "tilewidth", "tileheight"].into_iter().find(|key| document[key].is_null())
    {
        return invalid(format!("not a Tiled map: it has no `{key}`"));
    }
    if let Some(orientation) = document["orientation"].as_str().filter(|&orientation| orientation != "orthogonal") {
        return invalid(format!("the map is {orientation:?}, and only orthogonal maps are read"));
    }
    let tile = (number(&document, "tilewidth")?, number(&document, "tileheight")?);
    if tile.0 < 1.0 || tile.1 < 1.0 {
        return invalid("its tiles have no size");
    }
    let mut leaves = Vec::new();
    flatten(list(&document, "layers"), &[], (0.0, 0.0), &mut leaves)?;
    check_names(&leaves, wanted)?;
    let mut library = Library::new(&document, files)?;
    let objects = library.objects(&leaves)?;
    let mut tiles = Tiles::new(&document, tile)?;
    let found = bases::find(&objects, tile, warnings)?;
    let area = tiles.area(&leaves, found.iter().map(|(_, span)| *span))?;
    let mut map = Map::open(area.side(0), area.side(1))?;

    let mut is_property_used = false;
    for (names, cell) in [(Some(&wanted.obstacles), Cell::OBSTACLE), (wanted.walls.as_ref(), Cell::WALL)] {
        let properties = if cell == Cell::WALL { &wanted.wall_properties[..] } else { &[] };
        let is_named = |leaf: &Leaf| names.into_iter().flatten().any(|name| leaf.goes_by(name));
        let is_marked = |leaf: &Leaf| properties.iter().any(|name| leaf.property(name).is_some_and(is_true));
        let mut block = |span: Span| {
            let rows = area.clip(span).into_iter().flat_map(|rect: Rect| rect.rows(map.width));
            rows.for_each(|row| map.terrain[row].fill(cell));
        };
        for leaf in leaves.iter().filter(|leaf| leaf.is("tilelayer") && (is_named(leaf) || !properties.is_empty())) {
            let (is_solid, mut dropped) = (is_named(leaf) || is_marked(leaf), 0);
            tiles.each(leaf, |span, id| {
                if is_solid || library.tile_blocks(id, properties)? {
                    is_property_used |= !is_named(leaf);
                    dropped += u32::from(area.clip(span).is_none());
                    block(span);
                }
                Ok(())
            })?;
            warnings.extend(
                (dropped > 0)
                    .then(|| format!("layer {:?} has an offset that takes {dropped} tiles off the map", leaf.name())),
            );
        }
        for object in objects.iter().filter(|object| !bases::is_base(object) && !is_zone(object)) {
            let has_property = properties.iter().any(|name| object.property(name).is_some_and(is_true));
            let is_unknown = !properties.is_empty() && object.missing.is_some();
            if is_named(object.leaf) || is_marked(object.leaf) || has_property || is_unknown {
                is_property_used |= !is_named(object.leaf);
                object.require_its_files()?;
                tiles.paid_for(shapes::cover(object, tile)?)?.into_iter().for_each(&mut block);
            }
        }
    }
    if !wanted.wall_properties.is_empty() && !is_property_used {
        return invalid(format!(
            "nothing on the map has a property {:?} that is true. If it is a default of a class, export the map with \
             \"Resolve object types and properties\" turned on in Tiled's preferences",
            wanted.wall_properties.join("\" or \"")
        ));
    }
    let on_map =
        |(team, span)| area.clip(span).filter(|_| area.holds(span)).map(|rect| paintwar_territory::Base { team, rect });
    map.bases =
        found.into_iter().map(on_map).collect::<Option<_>>().map_or_else(|| invalid("a base leaves the map"), Ok)?;
    for object in objects.iter().filter(|object| is_zone(object)) {
        // A zone is a rectangle, so any other shape counts as its box.
        let span = shapes::cover_base(object, tile)?.into_iter().reduce(Span::join);
        match span.and_then(|span| area.clip(span)) {
            Some(area) => map.zones.push(Zone { name: object.name().into(), area }),
            None => warnings.push(format!("the zone {:?} lies off the map, and is left out", object.name())),
        }
    }
    Ok(map)
}

fn is_zone(object: &Object) -> bool {
    object.class().trim().eq_ignore_ascii_case("zone")
}

fn check_names(leaves: &[Leaf], wanted: &MapLayers) -> Result<(), Error> {
    let named = || leaves.iter().filter(|leaf| !leaf.is("imagelayer")).take(50);
    let known = || named().map(|leaf| format!("{:?}", leaf.name())).collect::<Vec<_>>().join(", ");
    let names_nothing = wanted.walls.is_none() && wanted.obstacles.is_empty() && wanted.wall_properties.is_empty();
    if names_nothing && leaves.iter().any(|leaf| leaf.is("tilelayer")) {
        return invalid(format!(
            "name the layers that block, in `wall_layers` or with --wall-layer, or a property, in `wall_properties` or \
             with --wall-property; it has {}",
            known()
        ));
    }
    match wanted
        .walls
        .iter()
        .flatten()
        .chain(&wanted.obstacles)
        .find(|name| !leaves.iter().any(|leaf| leaf.goes_by(name)))
    {
        Some(name) => invalid(format!("no layer of tiles or objects is named {name:?}; it has {}", known())),
        None => Ok(()),
    }
}

fn flatten<'a>(
    layers: &'a [Value],
    groups: &[&'a Value],
    offset: (f64, f64),
    leaves: &mut Vec<Leaf<'a>>,
) -> Result<(), Error> {
    for layer in layers {
        let offset = (offset.0 + number(layer, "offsetx")?, offset.1 + number(layer, "offsety")?);
        if layer["type"] == "group" {
            flatten(list(layer, "layers"), &[groups, &[layer]].concat(), offset, leaves)?;
        } else {
            leaves.push(Leaf { layer, groups: groups.to_vec(), offset });
        }
    }
    Ok(())
}
