//! The two engines on the same ticks: `cargo bench --bench engines [NAME]`. With `CITY_MAP` set to a 1024×1024
//! Moving AI map, the city workload uses that in place of generated blocks.

use std::time::Instant;

use paintwar_game::{Dice, Direction, Map, MapLayers};
use paintwar_territory::{Board, Cell, Edit, Enclosure, Engine, Error, Rect, Territory};

type Workload = Result<(Board, Vec<Vec<Edit>>), Error>;
type Recipe = fn() -> Workload;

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
            *place =
                Some(Direction::ALL[*heading].from(*place, 1)).filter(|&(x, y)| x.max(y) < side - 2).unwrap_or(*place);
            Edit::paint(n % 16 + 1, Rect::new(place.0, place.1, 3, 3))
        };
        (0..).zip(&mut walkers).map(advance).collect()
    };
    Ok((board, (0..ticks).map(|_| tick()).collect()))
}

fn city(side: u32, dice: &mut Dice) -> Vec<Rect> {
    if let Ok(path) = std::env::var("CITY_MAP") {
        let map = Map::parse(&std::fs::read_to_string(path).expect("CITY_MAP is a file"), &MapLayers::default());
        return map.expect("CITY_MAP is a map").rects_of(Cell::WALL).collect();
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

fn main() -> Result<(), Error> {
    use Enclosure::{Off, Score};
    let workloads: [(&str, Recipe); 11] = [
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
    ];
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    println!("{:24}{:>14}{:>16}{:>8}", "workload", "reference µs", "incremental µs", "ratio");
    for (name, make) in workloads.into_iter().filter(|(name, _)| name.contains(&wanted)) {
        let (board, ticks) = make()?;
        let run = |engine| {
            let mut territory = Territory::new(&board, engine)?;
            let began = Instant::now();
            ticks.iter().try_for_each(|edits| territory.step(edits).map(drop))?;
            Ok::<_, Error>((began.elapsed().as_secs_f64() * 1e6 / ticks.len() as f64, territory.checksum()))
        };
        let ((slow, expected), (fast, found)) = (run(Engine::Reference)?, run(Engine::Incremental)?);
        assert_eq!(found, expected, "the engines disagree on {name}");
        println!("{name:24}{slow:14.1}{fast:16.2}{:8.1}", slow / fast);
    }
    Ok(())
}
