#![no_main]

use paintwar_go::Position;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(position) = Position::parse(text) {
        let mut points = position.stones().iter().zip(position.ownership());
        assert!(points.all(|(stone, owner)| stone.is_none() || *stone == owner));
    }
});
