//! TMX, TSX and TX, turned into the JSON that Tiled would export for them.

use quick_xml::{
    Reader, XmlVersion,
    events::{BytesStart, Event},
};
use serde_json::{Value, json};

use crate::{Error, error::invalid};

const MAX_DEPTH: usize = 64;
const TEXTS: [&str; 9] = ["name", "type", "class", "value", "source", "template", "points", "encoding", "compression"];

pub fn read(text: &str) -> Result<Value, Error> {
    let (mut reader, mut open) = (Reader::from_str(text), Vec::<(String, Value)>::new());
    reader.config_mut().expand_empty_elements = true;
    loop {
        let event = reader.read_event();
        let line =
            || text.as_bytes()[..text.len().min(reader.buffer_position() as usize)].split(|&it| it == b'\n').count();
        let fault = |cause: &dyn std::fmt::Display| Error(format!("line {}: {cause}", line()));
        match event.map_err(|error| fault(&error))? {
            Event::Start(_) if open.len() == MAX_DEPTH => return Err(fault(&"it is nested too deeply")),
            Event::Start(start) => open.push(element(&start).map_err(|error| fault(&error))?),
            Event::Text(content) if !content.trim().is_empty() => {
                open.last_mut().into_iter().for_each(|(_, element)| element["text"] = content.to_string().into());
            }
            Event::End(_) => match (open.pop(), open.last_mut()) {
                (Some((name, child)), Some((_, parent))) => adopt(parent, &name, child),
                (root, _) => return Ok(root.unwrap_or_default().1),
            },
            Event::Eof => return invalid("its XML is cut short"),
            Event::Text(_) | Event::Empty(_) | Event::CData(_) | Event::Comment(_) | Event::Decl(_) => {}
            Event::PI(_) | Event::DocType(_) | Event::GeneralRef(_) => {}
        }
    }
}

fn element(start: &BytesStart) -> Result<(String, Value), quick_xml::Error> {
    let (name, mut element) = (start.name().as_ref().to_owned(), json!({}));
    for attribute in start.attributes() {
        let attribute = attribute?;
        let (key, text) = (attribute.key.as_ref(), attribute.normalized_value(XmlVersion::Implicit1_0)?);
        let number = text.trim().parse::<serde_json::Number>().ok().filter(|_| !TEXTS.contains(&key));
        element[key] = number.map_or_else(|| text.as_ref().into(), Value::Number);
    }
    if name == "map" {
        element["layers"] = json!([]);
    }
    Ok((name, element))
}

fn adopt(parent: &mut Value, name: &str, mut child: Value) {
    let mut add = |key: &str, child: Value| match parent[key].as_array_mut() {
        Some(list) => list.push(child),
        None => parent[key] = json!([child]),
    };
    // Tile data is text, or a `tile` for each, or chunks of either.
    let data = |child: &mut Value| match child["tiles"].as_array() {
        Some(tiles) => tiles.iter().map(|tile| tile.get("gid").cloned().unwrap_or(0.into())).collect(),
        None => child["text"].take(),
    };
    match name {
        "layer" | "objectgroup" | "imagelayer" | "group" => {
            child["type"] = if name == "layer" { "tilelayer" } else { name }.into();
            add("layers", child);
        }
        "chunk" => {
            child["data"] = data(&mut child);
            add("chunks", child);
        }
        "data" => {
            parent["data"] = data(&mut child);
            ["chunks", "encoding", "compression"].into_iter().for_each(|key| parent[key] = child[key].take());
        }
        "property" => {
            if child["value"].is_null() {
                child["value"] = child["text"].take();
            }
            add("properties", child);
        }
        "properties" => parent[name] = child[name].take(),
        "polygon" | "polyline" => {
            let axis = |text: &str| text.parse::<f64>().map_or_else(|_| text.into(), Value::from);
            let point = |pair: &str| {
                pair.split_once(',').map_or(json!({"x": pair}), |(x, y)| json!({"x": axis(x), "y": axis(y)}))
            };
            parent[name] = super::text(&child, "points").split_whitespace().map(point).collect();
        }
        "ellipse" | "point" | "capsule" | "text" => parent[name] = true.into(),
        "tileoffset" | "image" => parent[name] = child,
        "tileset" | "tile" | "object" => add(&format!("{name}s"), child),
        _ => {}
    }
}
