#![no_main]

use paintwar_game::{Map, MapLayers, Preset};

libfuzzer_sys::fuzz_target!(|text: &str| {
    // What follows a form feed is every tileset and template that the map names.
    let (text, beside) = text.split_once('\u{c}').unwrap_or((text, ""));
    let mut layers = MapLayers { walls: Some(vec!["walls".into()]), ..MapLayers::default() };
    layers.wall_properties.extend((!beside.is_empty()).then(|| "collides".into()));
    if let Ok((mut map, _)) = Map::read(text, &layers, &|_| Ok(beside.into()))
        && map.terrain().len() <= 400
        && map.place_bases(3, 2).is_ok()
    {
        map.board().expect("bases that were read or placed fit the map");
    }
    // A preset describes a generated map.
    let _ = Preset::parse("fuzz", text);
});
