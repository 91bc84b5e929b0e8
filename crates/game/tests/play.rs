//! Movement, skills and endings, on maps drawn as text.

mod support;

use paintwar_game::{Direction::*, EndReason, Phase, Refusal};
use paintwar_territory::State;
use support::*;

#[test]
fn a_tap_moves_one_tile_and_a_turn_waits_for_the_next() {
    let mut game = start("1.../..../....", "");
    hold(&mut game, 1, Right);
    hold(&mut game, 1, None);
    assert_eq!(run(&mut game, 20), (1, 0));
    hold(&mut game, 1, Right);
    run(&mut game, 1);
    hold(&mut game, 1, Down);
    assert_eq!(run(&mut game, 20), (2, 2));
    assert_eq!(draw(&game), "111./..1./..1.");
}

#[test]
fn speed_follows_the_paint_underfoot_and_walking_may_spare_the_enemy() {
    let rules = "movement = { own_paint_factor = 1.08, enemy_paint_factor = 0.88, takes_enemy_paint = false }";
    let mut game = start("1.....2", rules);
    hold(&mut game, 1, Right);
    hold(&mut game, 2, Left);
    let mut speeds: Vec<_> = (0..20).map(|_| (run(&mut game, 1), game.players()[0].speed).1).collect();
    speeds.dedup();
    // The two met on the middle tile in one tick, so neither had it until both had gone.
    assert_eq!((speeds, draw(&game).as_str()), (vec![378, 350, 308, 0], "111.222"));
}

#[test]
fn a_hole_stops_a_step_but_traps_nobody() {
    let skill = |name, effect| {
        format!("skills.{name} = {{ effect = '{effect}', reach = 9, cooldown_seconds = 0, pattern = '#' }}\n")
    };
    let mut game = start("1...2", &(skill("a", "destroy") + &skill("b", "mend")));
    hold(&mut game, 1, Right);
    run(&mut game, 3);
    cast(&mut game, 2, 0, (2, 0)).unwrap();
    assert_eq!(run(&mut game, 9), (1, 0));
    cast(&mut game, 2, 0, (1, 0)).unwrap();
    run(&mut game, 1);
    assert_eq!(draw(&game), "1__.2");
    cast(&mut game, 1, 1, (2, 0)).unwrap();
    assert_eq!(run(&mut game, 20), (4, 0));
}

#[test]
fn a_pattern_turns_with_the_player_and_a_hit_suits_its_tile() {
    let rules = "skills.dash = { effect = 'dash', reach = 3, cooldown_seconds = 1 }
        skills.hook = { reach = 0, cooldown_seconds = 1, pattern = \"##\\n#.\\n+.\" }";
    let mut game = start("#1+.2/...../.....", rules);
    hold(&mut game, 2, Left);
    run(&mut game, 9);
    hold(&mut game, 1, Right);
    cast(&mut game, 1, 1, None).unwrap();
    assert_eq!(cast(&mut game, 1, 0, None), Err(Refusal::AlreadyCasting));
    hold(&mut game, 2, Down);
    cast(&mut game, 2, 0, None).unwrap();
    run(&mut game, 1);
    // Both took the tile below team 2's in the same tick.
    assert_eq!((draw(&game).as_str(), game.players()[1].tile()), ("#1..2/...../...2.", (3, 2)));
    assert_eq!(game.territory().cell(3, 2).unwrap().state(), State::Loose);
    run(&mut game, 18);
    assert_eq!(cast(&mut game, 1, 1, None), Err(Refusal::CoolingDown { ready_at: 30 }));
    run(&mut game, 1);
    assert_eq!(cast(&mut game, 1, 1, (0, 0)), Err(Refusal::OutOfReach { reach: 0 }));
    assert_eq!(cast(&mut game, 1, 1, None), Ok(()));
}

#[test]
fn a_match_ends_by_score_by_time_in_overtime_or_in_a_draw() {
    let ending = |goal: u32, walks_from: [u32; 2]| {
        let rules = format!(
            "match = {{ duration_seconds = 2, overtime_seconds = 1, obstacles_clear_seconds = 1, winning_score = {goal} }}"
        );
        let mut game = start("1../###/2../+++", &rules);
        while game.phase() != Phase::Finished {
            for player in (1..=2).filter(|&player| walks_from[player as usize - 1] == game.tick()).collect::<Vec<_>>() {
                hold(&mut game, player, Right);
            }
            game.step();
            assert_eq!(draw(&game).contains('+'), game.tick() < 20 || goal > 0);
        }
        (
            game.end_reason().unwrap(),
            game.tick(),
            game.winner(),
            game.standings().iter().map(|team| team.rank).collect::<Vec<_>>(),
        )
    };
    assert_eq!(ending(3, [1, 0]), (EndReason::Score, 6, Some(2), vec![1, 2]));
    assert_eq!(ending(0, [0, 99]), (EndReason::Time, 40, Some(1), vec![1, 2]));
    assert_eq!(ending(0, [99, 45]), (EndReason::Overtime, 48, Some(2), vec![1, 2]));
    assert_eq!(ending(0, [0, 0]), (EndReason::Draw, 60, None, vec![1, 1]));
    assert_eq!(ending(3, [0, 0]), (EndReason::Draw, 26, None, vec![1, 1]));
}
