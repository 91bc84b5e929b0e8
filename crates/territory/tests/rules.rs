//! The rules, on boards drawn as text.

use paintwar_territory::{
    Board, Cell, Edit, Enclosure, Engine, Error, Rect, State, Territory, analysis::Analyser, checksum,
};

/// Rows are parted by `/`. `1` and `2` are bases, `A` and `B` paint, `#` a wall and `+` an obstacle.
fn lay(drawing: &str, grace_ticks: u32, enclosure: Enclosure, engine: Engine) -> Territory {
    let rows: Vec<_> = drawing.split('/').collect();
    let mut board = Board::new(rows[0].len() as u32, rows.len() as u32).unwrap();
    board.set_grace_ticks(grace_ticks).unwrap();
    board.set_enclosure(enclosure);
    for (rect, symbol) in
        (0..).zip(rows).flat_map(|(y, row)| (0..).zip(row.bytes()).map(move |(x, s)| (Rect::tile(x, y), s)))
    {
        match symbol {
            b'1' | b'2' => board.add_base((symbol - b'0').into(), rect),
            b'A' | b'B' => board.paint((symbol - b'@').into(), rect),
            b'#' => board.add_wall(rect),
            b'+' => board.add_obstacle(rect),
            _ => Ok(()),
        }
        .unwrap();
    }
    Territory::new(&board, engine).unwrap()
}

/// For teams 1 and 2: `A` `B` connected, `a` `b` isolated, `l` `m` loose, `e` `f` enclosed. `_` is a hole.
fn draw(territory: &Territory) -> String {
    let symbol =
        |cell: &Cell| [".Aale_#+", ".Bbmf"][usize::from(cell.team() == 2)].as_bytes()[cell.state() as usize] as char;
    territory
        .cells()
        .chunks(territory.width() as usize)
        .map(|row| row.iter().map(symbol).collect())
        .collect::<Vec<String>>()
        .join("/")
}

fn check(drawing: &str, grace_ticks: u32, enclosure: Enclosure, ticks: &[(&[Edit], &str)]) {
    for engine in [Engine::Reference, Engine::Incremental] {
        let mut territory = lay(drawing, grace_ticks, enclosure, engine);
        for (edits, expected) in ticks {
            territory.step(edits).unwrap();
            assert_eq!(draw(&territory), *expected, "{engine:?}, tick {}", territory.tick());
        }
    }
}

const fn at(x: u32) -> Rect {
    Rect::tile(x, 0)
}

#[test]
fn paint_is_isolated_restored_and_collapses() {
    check(
        "1AAA.A#2",
        2,
        Enclosure::Off,
        &[
            (&[Edit::paint(2, at(1))], "Amaa.l#B"),
            (&[Edit::paint(1, at(1))], "AAAA.l#B"),
            (&[Edit::erase(at(2))], "AA.a.l#B"),
            (&[Edit::paint(1, at(4))], "AA.all#B"),
            (&[], "AA..ll#B"),
        ],
    );
    check("1AAA", 0, Enclosure::Off, &[(&[Edit::erase(at(1))], "A...")]);
    check("1AAA", 1, Enclosure::Off, &[(&[Edit::erase(at(1))], "A.aa"), (&[Edit::paint(1, at(1))], "AAAA")]);
}

#[test]
fn edits_are_a_set_with_an_order_of_precedence() {
    let all = Rect::new(0, 0, 6, 1);
    check(
        "1A.+#2",
        9,
        Enclosure::Off,
        &[
            (&[Edit::paint(1, all), Edit::paint(2, all), Edit::paint(1, all)], "Am.+#B"),
            (&[Edit::erase(all), Edit::paint(1, all), Edit::clear(all)], "AAA.#B"),
            (&[Edit::paint(2, all), Edit::destroy(all)], "A___#B"),
        ],
    );
}

#[test]
fn floor_is_enclosed_against_walls_and_edges_and_then_captured() {
    let close = [Edit::paint(1, Rect::tile(1, 1))];
    check(".1../#..2", 9, Enclosure::Score, &[(&[], "eA../#..B"), (&[Edit::paint(2, at(0))], "mA../#..B")]);
    check(
        ".1../...2",
        9,
        Enclosure::Capture,
        &[(&close, "eA../eA.B"), (&[Edit::erase(at(0))], "eA../AA.B"), (&[], "AA../AA.B")],
    );
}

#[test]
fn a_refused_tick_changes_nothing() {
    let mut territory = lay("1AA", 9, Enclosure::Off, Engine::Incremental);
    for bad in [
        Edit::erase(at(3)),
        Edit::erase(Rect::new(1, 0, u32::MAX, 1)),
        Edit::paint(2, at(1)),
        Edit::erase(Rect::new(0, 0, 0, 1)),
    ] {
        assert!(matches!(territory.step(&[Edit::erase(at(1)), bad]), Err(Error::Edit { position: 1, .. })));
    }
    assert_eq!(territory.step(&vec![Edit::erase(Rect::new(0, 0, 3, 1)); 1 << 19]), Err(Error::Area { limit: 1 << 20 }));
    assert_eq!((territory.tick(), draw(&territory).as_str()), (0, "AAA"));
}

#[test]
fn the_checksum_matches_the_documented_vectors() {
    let sum = |cells: &[u32], first| {
        checksum(&cells.iter().map(|&cell| Cell::try_from(cell).unwrap()).collect::<Vec<_>>(), first)
    };
    assert_eq!(
        [sum(&[0, 0], 0), sum(&[9], 0), sum(&[9, 9, 9, 9, 0, 17], 0), sum(&[8193], 16_777_215)],
        [0, 3_686_755_951, 3_896_497_048, 804_200_304]
    );
}

#[test]
fn necks_are_what_removing_each_tile_would_show() {
    let drawing = "1AAA.AAA/A.A.AA.A/AAAAA.AA/..A.A.../AAA.AAA1";
    let territory = lay(drawing, 9, Enclosure::Off, Engine::Incremental);
    let mut analyser = Analyser::new(&territory);
    // In small instalments, as over many ticks.
    (0..40).for_each(|_| analyser.update(&territory, 2));
    for index in 0..40 {
        let mut cut = lay(drawing, 9, Enclosure::Off, Engine::Reference);
        cut.step(&[Edit::erase(Rect::tile(index % 8, index / 8))]).unwrap();
        let surveyed = analyser.necks(1).iter().find(|neck| neck.index == index).map_or(0, |neck| neck.behind);
        assert_eq!(
            [surveyed, analyser.cut_off_by(&territory, 1, &[index], 99)],
            [cut.counts(1).isolated; 2],
            "tile {index}"
        );
    }
    assert_eq!(analyser.necks(1)[0].behind, 8);
    assert_eq!(analyser.cut_off_by(&territory, 1, &[1, 8], 99), 0);
}

#[test]
fn a_repair_is_remembered_for_as_long_as_its_timer_runs() {
    let mut territory = lay("1AAAAAA/A....AA/AAAA.AA", 9, Enclosure::Off, Engine::Incremental);
    let mut analyser = Analyser::new(&territory);
    for edits in [&[Edit::erase(Rect::new(2, 0, 3, 1))][..], &[], &[]] {
        territory.step(edits).unwrap();
        analyser.update(&territory, 99);
    }
    let isolated: Vec<_> = analyser.isolated(&territory, 1).collect();
    assert!(
        isolated.len() == 6
            && isolated
                .iter()
                .all(|&(tile, due)| territory.cells()[tile as usize].state() == State::Isolated && due == 10)
    );
    let mut repair = |ticks| analyser.cheapest_repair(&territory, 6, 99, Cell::is_bare_floor, |_| ticks);
    assert_eq!(repair(7).map(|repair| (repair.tiles, repair.saves, repair.deadline)), Some((vec![18], 6, 10)));
    assert_eq!(repair(8), None);
}
