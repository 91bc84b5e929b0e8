//! Map files, as people and Tiled save them.

use std::io::Write;

use base64::Engine as _;
use paintwar_maps::{Error, Map, MapLayers, no_files};
use paintwar_territory::{Base, Rect};
use serde_json::{Value, json};

fn parse(text: &str) -> Result<Map, Error> {
    Map::read(text, &MapLayers::default(), &no_files).map(|(map, _)| map)
}

#[test]
fn text_maps_read_as_people_save_them() {
    let read = |text| parse(text);
    let plain = read("11.#\n11+2\n").unwrap();
    assert_eq!(
        plain.bases(),
        [Base { team: 1, rect: Rect::new(0, 0, 2, 2) }, Base { team: 2, rect: Rect::tile(3, 1) }]
    );
    assert_eq!(read("\u{feff}// a title\r\n\r\n1 1 . #\r\n1 1 + 2 \r\n\r\n"), Ok(plain));
    assert_eq!(read("TYPE octile\r\nWidth 3\r\nHeight 2\r\nMAP\r\n.@T\r\nGSw\r\n"), read(".##\n..#"));
    assert!(
        read("type octile\nheight 1\nwidth 4000\nmap\n..")
            .unwrap_err()
            .to_string()
            .starts_with("line 5: this row has 2 tiles")
    );
}

#[test]
fn tiled_maps_read_in_every_encoding() {
    let read = |layer: Value, changes: Value| {
        let base = json!({"class": "Base", "x": 0, "y": 16, "width": 30, "height": 17, "properties": [{"name": "team", "value": 7}]});
        let mut solid = json!({"type": "tilelayer", "name": "Rock"});
        solid.as_object_mut().unwrap().extend(layer.as_object().unwrap().clone());
        let group = json!({"type": "group", "name": "Solid", "offsetx": 16, "layers": [solid, {"type": "objectgroup", "objects": [base]}]});
        let mut document = json!({"width": 3, "height": 2, "tilewidth": 16, "tileheight": 16, "layers": [group]});
        document.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        let layers = MapLayers { walls: Some(vec!["solid".into()]), ..MapLayers::default() };
        Map::read(&document.to_string(), &layers, &no_files).map(|(map, _)| map)
    };
    // A flipped tile blocks, and a flip of nothing does not. The group's offset moves tiles as it does bases.
    let ids = [0x8000_0005_u32, 0x4000_0000, 2, 0, 0, 0];
    let expected = parse(".#.\n.77");
    assert_eq!(read(json!({"data": ids}), json!({})), expected);
    let bytes = ids.map(u32::to_le_bytes).concat();
    let zlib = |bytes: &[u8]| {
        let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::best());
        encoder.write_all(bytes).and_then(|()| encoder.finish()).unwrap()
    };
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    gzip.write_all(&bytes).unwrap();
    let zstd = ruzstd::encoding::compress_to_vec(&bytes[..], ruzstd::encoding::CompressionLevel::Fastest);
    let layer = |compression, data| json!({"compression": compression, "data": base64::engine::general_purpose::STANDARD.encode(data)});
    for (compression, data) in [("zlib", zlib(&bytes)), ("gzip", gzip.finish().unwrap()), ("zstd", zstd), ("", bytes)] {
        assert_eq!(read(layer(compression, data), json!({})), expected, "{compression}");
    }
    let refusal = |layer, changes| read(layer, changes).unwrap_err().to_string();
    assert!(refusal(layer("zlib", zlib(&vec![0; 1 << 22])), json!({})).contains("more than the map's 6 tiles"));
    assert!(refusal(json!({}), json!({"width": 100_000})).contains("from 1 to 4096"));
}

#[test]
fn a_tiled_base_takes_the_team_in_its_name_or_a_spare_one() {
    let teams = |names: &[&str]| {
        let objects: Vec<_> =
            (0..).zip(names).map(|(x, name)| json!({"class": "base", "name": name, "x": 2 * x, "y": 0})).collect();
        let layers = json!([{"type": "objectgroup", "objects": objects}]);
        let document = json!({"width": 8, "height": 1, "tilewidth": 1, "tileheight": 1, "layers": layers});
        let map = parse(&document.to_string()).map_err(|error| error.to_string())?;
        Ok::<Vec<_>, String>(map.bases().iter().map(|base| base.team).collect())
    };
    assert_eq!(teams(&["Team 2", "Team 1"]), Ok(vec![2, 1]));
    assert_eq!(teams(&["Base 2", "Base", "Red"]), Ok(vec![2, 1, 3]));
    assert!(teams(&["Base 0"]).unwrap_err().contains("the number in its name"));
}

#[test]
fn grids_titles_and_spaces_read_rightly_or_are_refused_by_name() {
    let read = |text| parse(text).map_err(|error| error.to_string());
    let walls = [
        "0,1,0\n1,1,0",
        "Level one;;\n0;1;0\n;;\n1.0;1;0",
        "-1,7,-1\n0,12,-1",
        "0,1,0,\n1,1,0,",
        "0 1 0\n1 1 0",
        "010\n110",
        ",#,\n#,\"#\",",
    ];
    walls.into_iter().for_each(|text| assert_eq!(read(text), read(".#.\n##."), "{text}"));
    for text in ["NaN,1,0\n1,1,0", "#DIV/0!;1;0\n1;1;0", "about 0,1,0\n1,1,0"] {
        assert!(read(text).unwrap_err().starts_with("line 1, cell 1: "), "{text}");
    }
    assert_eq!(read("1,.,#\n+,.,2"), read("My level\n1.#\n+.2"));
    assert_eq!(read("#####\n#1  #\n# 2\n#####"), read("#####\n#1..#\n#.2..\n#####"));
    for (text, cause) in [
        ("0,1\n2,0", "line 2, cell 1"),
        ("#REF!,1\n0,1", "#REF!"),
        ("#. .#\n# ..#", "spaces"),
        ("\u{fffd}PNG\n\u{1a}\n\0", "an image"),
        (r#"{"jsonVersion": "1.5.3", "levels": []}"#, "LDtk"),
    ] {
        assert!(read(text).unwrap_err().contains(cause), "{text}");
    }
}

/// A map of 6×3 tiles of 10 pixels, with files beside it.
fn tmx(attributes: &str, inside: &str, walls: &str) -> Result<Map, String> {
    let files = |path: &str| {
        match path {
        "sets/t.tsx" | "parts/../sets/t.tsx" => Ok(r#"<tileset tilewidth="10" tileheight="10" objectalignment="center"><tile id="1" type="base"/>
            <tile id="0"><properties><property name="Collides" type="bool" value="true"/></properties></tile>
            <tile id="2"><properties><property name="collides" type="bool" value="false"/></properties></tile></tileset>"#.into()),
        "parts/keep.tx" => Ok(r#"<template><tileset firstgid="1" source="../sets/t.tsx"/><object gid="2" width="20" height="20"/></template>"#.into()),
        "home.tj" => Ok(json!({"object": {"name": "Base", "width": 10, "height": 20}}).to_string()),
        _ => Err("there is no such file".to_owned()),
    }
    };
    let mut layers = MapLayers { walls: Some(Vec::new()), ..MapLayers::default() };
    match walls.strip_prefix('.') {
        Some(property) => layers.wall_properties.push(property.into()),
        None => layers.walls = Some(walls.split_terminator(',').map(Into::into).collect()),
    }
    let text = format!(
        r#"<?xml version="1.0"?><map width="6" height="3" tilewidth="10" tileheight="10" {attributes}>{inside}</map>"#
    );
    Map::read(&text, &layers, &files).map(|(map, _)| map).map_err(|error| error.to_string())
}

#[test]
fn tmx_is_read_as_tiled_draws_it() {
    let set = r#"<tileset firstgid="5" source="sets/t.tsx"/>"#;
    let objects = |inside: &str| format!(r#"{set}<objectgroup name="Things">{inside}</objectgroup>"#);
    let ground = r#"<layer name="Ground"><data encoding="csv">5,7,6,0,0,0,
0,2147483653,0,0,0,0,
0,0,0,0,0,0</data></layer>"#;
    for (inside, walls, drawn) in [
        (format!("{set}{ground}"), ".collides", "#..... .#.... ......"),
        (format!(r#"<group offsetx="20" offsety="10">{ground}</group>"#), "Ground", "...... ..###. ...#.."),
        (
            objects(
                r#"<object gid="6" x="10" y="10" width="20" height="20"/><object template="parts/keep.tx" x="50" y="20"/>"#,
            ),
            "",
            "11.... 11..22 ....22",
        ),
        (
            objects(
                r#"<object template="home.tj" x="0" y="0"/><object template="home.tj" name="Base 1" x="50" y="10"/>"#,
            ),
            "",
            "2..... 2....1 .....1",
        ),
        (
            objects(
                r#"<object name="Red Base 1"/><object name="BlueBase1" x="20"/><object name="red_base_2" x="40"/><object name="Lamp base" type="Scenery" y="10"/>"#,
            ),
            "",
            "1.2.1. ...... ......",
        ),
        (
            objects(r#"<object type="base"><polygon points="0,0 30,0 30,10 10,10 10,30 0,30"/></object>"#),
            "",
            "111... 1..... 1.....",
        ),
        (
            objects(
                r#"<object x="30" width="30" height="2" rotation="90"/><object x="50" y="10" width="90" height="10"/><object><point/></object>"#,
            ),
            "Things",
            "..#... ..#..# ..#...",
        ),
    ] {
        let [mut found, mut right] = [tmx("", &inside, walls).unwrap(), parse(&drawn.replace(' ', "\n")).unwrap()]
            .map(|map| (map.terrain().to_vec(), map.bases().iter().map(|it| (it.team, it.rect)).collect::<Vec<_>>()));
        found.1.sort();
        right.1.sort();
        assert_eq!(found, right, "{inside}");
    }
    let chunk = r#"<layer name="W"><data><chunk x="-2" y="-1" width="2" height="1"><tile gid="1"/><tile/></chunk></data></layer>"#;
    let infinite = tmx(r#"infinite="1""#, &(objects(r#"<object name="Base"/>"#) + chunk), "W");
    assert_eq!(infinite.ok(), parse("#..\n..1").ok());

    let lost = r#"<tileset firstgid="1" source="lost.tsx"/>"#;
    assert!(tmx("", &format!("{lost}{ground}"), "Ground").is_ok());
    assert!(tmx("", &objects(r#"<object name="Base"/><object template="tree.tx"/>"#), "").is_ok());
    for (inside, walls, cause) in [
        (format!("{lost}{ground}"), ".collides", "lost.tsx"),
        (objects(r#"<object name="Base"/><object template="base.tx"/>"#), "", "base.tx"),
        (format!("{set}{ground}"), ".solid", "nothing on the map has"),
        ("<group>".repeat(100), "", "too deeply"),
    ] {
        assert!(tmx("", &inside, walls).unwrap_err().contains(cause), "{inside}");
    }
}
