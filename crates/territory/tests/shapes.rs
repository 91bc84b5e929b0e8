//! Strokes, fills, wipes, bases and credit, against their definitions tile by tile.

use paintwar_territory::{Batch, Board, Cell, Edit, Engine, Error, Op, Rect, Scoring, Shape, State, Stroke, Territory};
use rand_core::{RngCore, SeedableRng};
use rand_pcg::Pcg32;

fn on(op: Op, x: u32, y: u32, w: u32, h: u32) -> Edit {
    Edit::new(op, Shape::Rect(Rect::new(x, y, w, h)))
}

/// Team 1 has a base in the first tile, and team 2 in the last.
fn board(width: u32, height: u32) -> Board {
    let mut board = Board::new(width, height).unwrap();
    board.add_base(1, Rect::tile(0, 0)).unwrap();
    board.add_base(2, Rect::tile(width - 1, height - 1)).unwrap();
    board
}

fn start(board: &Board) -> Territory {
    Territory::new(board, Engine::Incremental).unwrap()
}

fn owners(territory: &Territory) -> Vec<Option<u16>> {
    territory.cells().iter().map(|cell| cell.owner()).collect()
}

#[test]
fn a_stroke_covers_the_tiles_within_its_radius_of_the_segment() {
    let mut rng = Pcg32::seed_from_u64(1);
    for _ in 0..4000 {
        let spread = [8, 40, 4000][rng.next_u32() as usize % 3];
        let mut end =
            || ((rng.next_u32() % (2 * spread)) as i32 - spread as i32 + 12, (rng.next_u32() % 60) as i32 - 20);
        let (from, to) = (end(), end());
        let (from, to) = if rng.next_u32() % 2 == 0 { (from, to) } else { ((from.1, from.0), (to.1, to.0)) };
        let radius = [0, 1, 2, 7, 256][rng.next_u32() as usize % 5];
        let mut territory = start(&board(24, 20));
        let edit = [Edit::new(Op::Block, Shape::Stroke(Stroke::new(from, to, radius)))];
        let cost = territory.add_to_batch(Batch::default(), &edit).unwrap().cost();
        territory.step(&edit).unwrap();
        let (dx, dy, reach) = (i64::from(to.0 - from.0), i64::from(to.1 - from.1), i64::from(radius * radius));
        for index in 1..24 * 20 - 1 {
            let (px, py) = (index % 24 - i64::from(from.0), index / 24 - i64::from(from.1));
            let (along, length) = (px * dx + py * dy, dx * dx + dy * dy);
            let is_near = px * px + py * py <= reach
                || (px - dx).pow(2) + (py - dy).pow(2) <= reach
                || 0 < along && along < length && (px * dy - py * dx).pow(2) <= reach * length;
            assert_eq!(territory.cells()[index as usize] == Cell::OBSTACLE, is_near, "{edit:?} at {index}");
        }
        assert!(cost >= territory.changes().runs.iter().map(|run| u64::from(run.len)).sum());
    }
}

#[test]
fn a_fill_paints_what_a_flood_from_its_rim_does_not_reach_and_a_wipe_takes_one_team() {
    let (mut rng, mut filled) = (Pcg32::seed_from_u64(2), 0);
    for _ in 0..300 {
        let mut below = |bound: u32| rng.next_u32() % bound;
        let (width, height) = ([9, 64, 128, 150][below(4) as usize], 12);
        let (mut board, density) = (board(width, height), [2, 45, 60][below(3) as usize]);
        for tile in 0..width * height {
            let team = if below(100) < density { 1 } else { 2 };
            board.paint(team, Rect::tile(tile % width, tile / width)).unwrap();
        }
        let (x, y, row) = (below(width / 2), below(3), below(height - 1));
        let rect = Rect::new(x, y, width - x - below(2), height - y - below(2));
        let mut territory = start(&board);
        let before = owners(&territory);
        let is_fence = |tile: u32| before[tile as usize] == Some(1) || tile / width == row;
        let inside = |tile: &u32| rect.contains(tile % width, tile / width);
        let core = Rect::new(rect.x + 1, rect.y + 1, rect.w - 2, rect.h - 2);
        let mut outside: Vec<u32> = (0..width * height).filter(inside).collect();
        outside.retain(|&tile| !core.contains(tile % width, tile / width) && !is_fence(tile));
        for head in 0.. {
            let Some(&tile) = outside.get(head) else { break };
            for next in [tile.wrapping_sub(1), tile + 1, tile.wrapping_sub(width), tile + width] {
                if inside(&next) && !is_fence(next) && !outside.contains(&next) {
                    outside.push(next);
                }
            }
        }
        territory.step(&[on(Op::Paint(1), 0, row, width, 1), Edit::new(Op::Fill(1), Shape::Rect(rect))]).unwrap();
        let after = owners(&territory);
        for tile in 0..width * height - 1 {
            let is_filled = inside(&tile) && !outside.contains(&tile) && !is_fence(tile);
            assert_eq!(after[tile as usize], Some(if is_fence(tile) || is_filled { 1 } else { 2 }));
            filled += u32::from(is_filled);
        }
        territory.step(&[Edit::new(Op::EraseTeam(1), Shape::Rect(rect))]).unwrap();
        for tile in 1..width * height {
            let kept = after[tile as usize].filter(|&team| team == 2 || !inside(&tile));
            assert_eq!(territory.cells()[tile as usize].owner(), kept);
        }
    }
    assert!(filled > 1000);
}

#[test]
fn a_team_outlives_its_bases_and_its_paint_may_still_score() {
    let mut board = board(6, 1);
    board.set_scoring(Scoring::Painted);
    board.add_wall(Rect::tile(3, 0)).unwrap();
    let mut territory = start(&board);
    let edits =
        [Edit::new(Op::RemoveBase(1), Shape::Board), on(Op::Paint(7), 2, 0, 1, 1), on(Op::AddBase(7), 3, 0, 1, 1)];
    assert!(territory.step(&edits).unwrap().bases_changed);
    let territory = Territory::restore(
        &territory.outline(),
        territory.cells().to_vec(),
        &territory.all_deadlines(),
        Engine::Reference,
    )
    .unwrap();
    assert_eq!(territory.teams(), [1, 2, 7]);
    assert_eq!(territory.cells()[0].state(), State::Isolated);
    assert_eq!([1, 2, 7].map(|team| territory.score(team)), [1, 1, 2]);
}

#[test]
fn bad_edits_are_refused_with_their_position_and_change_nothing() {
    let mut territory = start(&board(6, 1));
    let disc = |op, x, radius| Edit::new(op, Shape::Stroke(Stroke::disc((x, 0), radius)));
    for (edit, cause) in [
        (on(Op::AddBase(3), 4, 0, 2, 1), Error::BasesOverlap { team: 3, other: 2, x: 5, y: 0 }),
        (on(Op::AddBase(0), 1, 0, 1, 1), Error::TeamNumber(0)),
        (on(Op::Fill(3), 0, 0, 1, 1), Error::NoBase(3)),
        (disc(Op::Fill(1), 0, 1), Error::NeedsRect),
        (disc(Op::Erase, 0, 257), Error::Radius(257)),
        (disc(Op::Erase, -4097, 1), Error::Coordinate(-4097)),
    ] {
        let refused = territory.step(&[on(Op::Paint(1), 1, 0, 1, 1), edit]).unwrap_err();
        assert_eq!(refused, Error::Edit { position: 1, cause: cause.into() });
    }
    assert_eq!(territory.step(&vec![on(Op::Fill(1), 0, 0, 6, 1); 20_000]), Err(Error::Cost { limit: 1 << 20 }));
    assert_eq!((territory.tick(), territory.score(1)), (0, 1));
}

#[test]
fn wiping_a_small_team_and_moving_a_base_cost_little_on_a_large_board() {
    let territory = start(&board(1024, 1024));
    let edits = [Op::EraseTeam(1), Op::RemoveBase(1)].map(|op| Edit::new(op, Shape::Board));
    let batch = territory.add_to_batch(Batch::default(), &edits).unwrap();
    assert!(territory.add_to_batch(batch, &[on(Op::AddBase(1), 9, 9, 3, 3)]).unwrap().cost() < 100);
}

#[test]
fn players_who_share_a_cut_are_each_credited_in_full() {
    let credits = |territory: &mut Territory, edits: &[Edit]| -> Vec<_> {
        let credits = &territory.step(edits).unwrap().credits;
        credits
            .iter()
            .map(|credit| (credit.player, credit.painted, credit.cut.values().sum::<u32>(), credit.restored))
            .collect()
    };
    for grace in [0, 9] {
        let mut board = board(9, 3);
        board.set_grace_ticks(grace).unwrap();
        let mut territory = start(&board);
        let twice = [on(Op::Paint(1), 0, 0, 8, 2).by(1), on(Op::Paint(1), 1, 0, 2, 2).by(1)];
        assert_eq!(credits(&mut territory, &twice), [(1, 15, 0, 0)]);
        let cut =
            [on(Op::Paint(2), 2, 0, 1, 1).by(2), on(Op::Erase, 2, 1, 1, 1).by(3), on(Op::Paint(2), 0, 1, 1, 1).by(4)];
        assert_eq!(credits(&mut territory, &cut), [(2, 1, 10, 0), (3, 0, 10, 0), (4, 1, 0, 0)]);
        let repair = [on(Op::Paint(1), 2, 1, 1, 1).by(5), on(Op::Paint(1), 0, 1, 1, 1).by(6)];
        assert_eq!(credits(&mut territory, &repair), [(5, 1, 0, if grace == 0 { 0 } else { 10 }), (6, 1, 0, 0)]);
    }
}
