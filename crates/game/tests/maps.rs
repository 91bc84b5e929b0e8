//! Generated maps and the placing of bases.

use std::collections::VecDeque;

use paintwar_game::{Direction, Map, MapLayers, Preset, no_files};
use paintwar_territory::{Base, Cell, Rect};

/// By tile, the steps on foot from the middle of a base.
fn distances(map: &Map, Base { rect, .. }: Base) -> Vec<Option<u32>> {
    let (mut found, mut queue) =
        (vec![None; map.terrain().len()], VecDeque::from([((rect.x + rect.w / 2, rect.y + rect.h / 2), 0)]));
    while let Some(((x, y), steps)) = queue.pop_front() {
        let index = (x < map.width() && y < map.height()).then(|| (y * map.width() + x) as usize);
        if let Some(index) = index.filter(|&index| map.terrain()[index] == Cell::NEUTRAL && found[index].is_none()) {
            found[index] = Some(steps);
            queue.extend(Direction::ALL.map(|direction| (direction.from((x, y), 1), steps + 1)));
        }
    }
    found
}

#[test]
fn classic_maps_are_symmetric_and_no_corner_is_enough_to_win() {
    let classic = Preset::parse("classic", include_str!("../../../config/presets/classic.toml")).unwrap();
    for map in (0..50).map(|seed| classic.map(seed)) {
        let at = |x: u32, y: u32| map.terrain()[(y * 50 + x) as usize];
        let count = |rect: Rect, cell| rect.rows(50).flatten().filter(|&tile| map.terrain()[tile] == cell).count();
        assert!(
            (0..2500).map(|n| (n % 50, n / 50)).all(|(x, y)| at(x, y) == at(49 - x, y) && at(x, y) == at(x, 49 - y))
        );
        assert_eq!([Cell::OBSTACLE, Cell::WALL].map(|cell| count(Rect::new(0, 0, 50, 50), cell)), [600, 152]);
        assert_eq!(
            [Rect::new(17, 17, 16, 16), Rect::new(7, 7, 11, 11)].map(|rect| count(rect, Cell::NEUTRAL)),
            [256, 121]
        );
        assert!(count(Rect::new(0, 0, 25, 25), Cell::NEUTRAL) < 500);
        assert_eq!(
            map.bases().iter().map(|base| (base.rect.x, base.rect.y)).collect::<Vec<_>>(),
            [(10, 10), (35, 10), (10, 35), (35, 35)]
        );
    }
    assert_ne!(classic.map(1), classic.map(2));
}

#[test]
fn every_generated_base_can_walk_to_every_other() {
    for (teams, seed) in [2, 3, 4, 5, 9, 16].into_iter().flat_map(|teams| (0..8).map(move |seed| (teams, seed))) {
        let recipe = format!(
            "map = {{ width = 96, height = 96, teams = {teams}, base_size = 3, obstacles = 2300, walls = 2300 }}"
        );
        let map = Preset::parse("dense", &recipe).unwrap().map(seed);
        let reached = distances(&map, map.bases()[0]);
        assert!(
            map.bases().iter().all(|base| reached[(base.rect.y * 96 + base.rect.x) as usize].is_some()),
            "{teams} teams, seed {seed}"
        );
    }
}

#[test]
fn bases_are_placed_fairly_on_the_largest_open_area() {
    // An L of floor, and a closet that nobody can reach.
    let row = |y| {
        if y < 20 {
            format!("{}#....{}\n", ".".repeat(16), "#".repeat(39))
        } else if y == 20 {
            format!("{}{}\n", ".".repeat(16), "#".repeat(44))
        } else {
            ".".repeat(60) + "\n"
        }
    };
    let mut map = Map::read(&(0..36).map(row).collect::<String>(), &MapLayers::default(), &no_files).unwrap().0;
    map.place_bases(4, 3).unwrap();
    let reach: Vec<_> = map.bases().iter().map(|&base| distances(&map, base)).collect();
    let mut shares = [0; 4];
    (0..60 * 36)
        .filter(|&tile| reach[0][tile].is_some())
        .for_each(|tile| shares[(0..4).min_by_key(|&team| reach[team][tile]).unwrap()] += 1);
    assert!(shares.iter().all(|share| (280..=340).contains(share)), "{shares:?}");
}

#[test]
fn teams_in_a_ring_are_all_as_far_from_their_neighbours() {
    for (teams, seed) in [3, 5, 6, 7, 8].into_iter().flat_map(|teams| (0..8).map(move |seed| (teams, seed))) {
        let recipe = format!("map = {{ width = 61, height = 50, teams = {teams}, obstacles = 400, walls = 100 }}");
        let map = Preset::parse("ring", &recipe).unwrap().map(seed);
        let pairs = map.bases().iter().zip(map.bases().iter().cycle().skip(1));
        let gaps: Vec<_> = pairs
            .map(|(a, b)| f64::from(a.rect.x.abs_diff(b.rect.x)).hypot(a.rect.y.abs_diff(b.rect.y).into()))
            .collect();
        assert!(gaps.iter().all(|gap| (gap - gaps[0]).abs() < 2.5) && map.board().is_ok(), "{gaps:?}");
    }
}
