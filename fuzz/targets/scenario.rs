#![no_main]

use paintwar_protocol::{Board, Edit, read_strictly};
use paintwar_territory::{Engine, Territory};
use serde_json::{Map, Value};

fn run(bytes: &[u8]) -> Option<()> {
    let mut keys: Map<String, Value> = serde_json::from_slice(bytes).ok()?;
    let ticks: Vec<Vec<Edit>> = read_strictly(keys.remove("ticks")?).ok()?;
    let board = read_strictly::<Board>(Value::from(keys)).ok()?.build().ok()?;
    // Larger boards are allowed, but would make the search for faults slow.
    if board.cells().len() > 1 << 16 {
        return None;
    }
    let mut reference = Territory::new(&board, Engine::Reference).ok()?;
    let mut incremental = Territory::new(&board, Engine::Incremental).ok()?;
    for edits in ticks {
        let edits = Edit::convert(&edits).ok()?;
        assert_eq!(reference.step(&edits), incremental.step(&edits));
    }
    let (cells, deadlines) = (incremental.cells().to_vec(), incremental.all_deadlines());
    let restored = Territory::restore(&incremental.outline(), cells, &deadlines, Engine::Reference).unwrap();
    assert_eq!((restored.cells(), restored.all_deadlines()), (reference.cells(), reference.all_deadlines()));
    None
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    run(bytes);
});
