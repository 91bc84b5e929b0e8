//! The workloads that docs/performance.md lists.

use paintwar_territory::{
    Board, Cell, Edit,
    Enclosure::{self, Off, Score},
    Rect,
};

use crate::{
    Dice, Workload,
    generated::{Case, Edits, Pattern},
};

type Recipe = fn() -> Workload;

pub const ALL: &[(&str, Recipe)] = &[
    ("skirmish-64", || skirmish(64, 8, 2000, Ground::Painted, Off)),
    ("skirmish-1024", || skirmish(1024, 256, 400, Ground::Painted, Off)),
    ("skirmish-4096", || skirmish(4096, 256, 20, Ground::Painted, Off)),
    ("city-1024", || skirmish(1024, 256, 400, Ground::City, Off)),
    ("enclosure-1024", || skirmish(1024, 256, 200, Ground::Painted, Score)),
    ("enclosure-bare-1024", || skirmish(1024, 256, 200, Ground::Bare, Score)),
    ("enclosure-lonely-1024", || skirmish(1024, 2, 200, Ground::Bare, Score)),
    ("loop-1024", || winding(1024, true, false)),
    ("loop-upright-1024", || winding(1024, true, true)),
    ("snake-1024", || winding(1024, false, false)),
    ("snake-upright-1024", || winding(1024, false, true)),
    ("columns-1024", || columns(1024)),
    ("comb-1024", || comb(1024)),
    ("maze-1024", || hard((1024, 1024), Pattern::Maze, 1, 60, Edits::CutLine)),
    ("stairs-512", || hard((512, 512), Pattern::Stairs, 1, 60, Edits::CutTiles(200))),
    ("noise-64", || hard((64, 64), Pattern::Noise, 1, 60, Edits::CutLine)),
    ("narrow-comb", || hard((32, 2048), Pattern::Comb, 1, 1, Edits::CutTiles(200))),
    ("collapse-512", || hard((512, 512), Pattern::Solid, 512, 0, Edits::CutLine)),
    ("wipe-256", || hard((256, 256), Pattern::Solid, 256, 1, Edits::Wipe)),
];

const STEPS: [(i32, i32); 4] = [(0, -1), (0, 1), (-1, 0), (1, 0)];

#[derive(Clone, Copy, PartialEq)]
enum Ground {
    Painted,
    City,
    Bare,
}

/// Sixteen teams each start with a sixteenth of the board, and 3×3 brushes wander over it at a tile a tick.
fn skirmish(side: u32, brushes: u32, ticks: u32, ground: Ground, enclosure: Enclosure) -> Workload {
    let (mut board, mut dice, plot) = (Board::new(side, side)?, Dice::new(1), side / 4);
    board.set_enclosure(enclosure);
    let plots = (0..16).map(|n| (n as u16 + 1, Rect::new(n % 4 * plot, n / 4 * plot, plot, plot)));
    plots.clone().filter(|_| ground != Ground::Bare).try_for_each(|(team, rect)| board.paint(team, rect))?;
    if ground == Ground::City {
        city(side, &mut dice).into_iter().try_for_each(|wall| board.add_wall(wall))?;
    }
    for (team, Rect { x, y, .. }) in plots {
        let is_floor = |&x: &u32| board.cells()[((y + plot / 2) * side + x) as usize] != Cell::WALL;
        board.add_base(team, Rect::tile((x + plot / 2..x + plot).find(is_floor).unwrap_or(x), y + plot / 2))?;
    }
    let mut walkers: Vec<_> =
        (0..brushes).map(|n| ((dice.below(side - 2), dice.below(side - 2)), n as usize % 4)).collect();
    let mut tick = || {
        let advance = |(n, (place, heading)): (u16, &mut ((u32, u32), usize))| {
            *heading = if dice.below(16) == 0 { dice.below(4) as usize } else { *heading };
            let moved =
                (place.0.wrapping_add_signed(STEPS[*heading].0), place.1.wrapping_add_signed(STEPS[*heading].1));
            *place = if moved.0.max(moved.1) < side - 2 { moved } else { *place };
            Edit::paint(n % 16 + 1, Rect::new(place.0, place.1, 3, 3))
        };
        (0..).zip(&mut walkers).map(advance).collect()
    };
    Ok((board, (0..ticks).map(|_| tick()).collect()))
}

fn city(side: u32, dice: &mut Dice) -> Vec<Rect> {
    if let Ok(path) = std::env::var("CITY_MAP") {
        let text = std::fs::read_to_string(path).expect("CITY_MAP is a file");
        let tiles = (0..).zip(text.lines().skip(4)).flat_map(|(y, row)| (0..).zip(row.chars()).map(move |it| (y, it)));
        return tiles.filter(|(_, (_, tile))| "@OTW".contains(*tile)).map(|(y, (x, _))| Rect::tile(x, y)).collect();
    }
    (0..500)
        .map(|_| Rect::new(dice.below(side - 40), dice.below(side - 40), 8 + dice.below(32), 8 + dice.below(32)))
        .collect()
}

/// A path one tile wide winds over half the board, and is cut and mended beside its base on alternate ticks. Open,
/// all of it changes every tick. Closed into a loop, one tile changes, but the way round is as long as can be.
fn winding(side: u32, is_closed: bool, is_upright: bool) -> Workload {
    let turn = |rect: Rect| if is_upright { Rect::new(rect.y, rect.x, rect.h, rect.w) } else { rect };
    let rows = (0..side).step_by(2).map(|y| Rect::new(2, y, side - 2, 1));
    let bends = (1..side - 1).step_by(2).map(|y| Rect::tile(if y % 4 == 1 { side - 1 } else { 2 }, y));
    let way_back = [Rect::new(0, 0, 1, side - 1), Rect::tile(1, side - 2)].into_iter().filter(|_| is_closed);
    let mut board = Board::new(side, side)?;
    rows.chain(bends).chain(way_back).chain([Rect::tile(1, 0)]).try_for_each(|rect| board.paint(1, turn(rect)))?;
    board.add_base(1, Rect::tile(0, 0))?;
    let cut = turn(Rect::tile(9, 0));
    Ok((board, (0..60).map(|tick| vec![if tick % 2 == 0 { Edit::erase(cut) } else { Edit::paint(1, cut) }]).collect()))
}

/// Each column is another team's. All are cut and mended on alternate ticks.
fn columns(side: u32) -> Workload {
    let (mut board, teams) = (Board::new(side, side)?, (1..).zip(0..side));
    for (team, x) in teams.clone() {
        board.paint(team, Rect::new(x, 0, 1, side))?;
        board.add_base(team, Rect::tile(x, 0))?;
    }
    let mend = teams.map(|(team, x)| Edit::paint(team, Rect::tile(x, 1))).collect();
    Ok((board, [vec![Edit::erase(Rect::new(0, 1, side, 1))], mend].into_iter().cycle().take(30).collect()))
}

/// Teeth on every second column, with enclosed floor between them, are cut and mended at the root.
fn comb(side: u32) -> Workload {
    let (mut board, root) = (Board::new(side, side)?, Rect::tile(0, 1));
    board.set_enclosure(Score);
    let teeth = (0..side).step_by(2).map(|x| Rect::new(x, 2, 1, side - 2));
    teeth.chain([root, Rect::new(0, 2, side, 1)]).try_for_each(|rect| board.paint(1, rect))?;
    board.add_base(1, Rect::tile(0, 0))?;
    Ok((board, [Edit::erase(root), Edit::paint(1, root)].into_iter().cycle().take(30).map(|it| vec![it]).collect()))
}

/// One of the worst that the search has found.
fn hard(size: (u32, u32), pattern: Pattern, teams: u32, grace_ticks: u32, edits: Edits) -> Workload {
    Case { size, pattern, teams, has_walls: false, enclosure: Off, grace_ticks, edits }.workload()
}
