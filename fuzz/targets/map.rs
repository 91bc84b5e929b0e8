#![no_main]

use paintwar_game::{Map, MapLayers, Preset};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let layers = MapLayers::new(Some(vec!["walls".into()]), Vec::new());
    if let Ok(mut map) = Map::parse(text, &layers)
        && map.terrain().len() <= 400
        && map.place_bases(3, 2).is_ok()
    {
        map.board().expect("bases that were read or placed fit the map");
    }
    // A preset describes a generated map.
    let _ = Preset::parse("fuzz", text);
});
