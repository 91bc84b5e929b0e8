//! What the engines allocate. It is alone in its binary, since the counts are the whole process's.

use std::alloc::System;

use paintwar_territory::{Board, Edit, Enclosure, Engine, Rect, Territory};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

#[test]
fn a_tile_takes_under_16_bytes_and_a_steady_tick_allocates_nothing() {
    let mut board = Board::new(512, 512).unwrap();
    board.set_enclosure(Enclosure::Score);
    board.set_grace_ticks(1).unwrap();
    (1..=1024)
        .for_each(|team| board.add_base(team, Rect::tile(u32::from(team) % 512, 509 + u32::from(team) / 512)).unwrap());
    board.add_base(1, Rect::tile(0, 0)).unwrap();
    let (field, wall) = (Edit::paint(1, Rect::new(0, 0, 500, 500)), Edit::erase(Rect::new(200, 0, 1, 500)));
    for engine in [Engine::Reference, Engine::Incremental] {
        let mut region = Region::new(ALLOCATOR);
        let mut territory = Territory::new(&board, engine).unwrap();
        let mut cycle = || {
            [&[field][..], &[wall], &[field], &[wall], &[], &[]].map(|edits| territory.step(edits).unwrap().runs.len())
        };
        (0..3).for_each(|_| assert!(cycle()[4] > 0));
        let held = region.change_and_reset();
        assert!(held.bytes_allocated - held.bytes_deallocated <= 16 * 512 * 512, "{engine:?}: {held:?}");
        cycle();
        assert_eq!((region.change().allocations, region.change().reallocations), (0, 0), "{engine:?}");
    }
}
