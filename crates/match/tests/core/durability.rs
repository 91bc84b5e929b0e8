use paintwar_client::Event as Heard;
use paintwar_game::{Game, Replay};
use paintwar_match::{Answer, Code, Limits, Newcomer, Origin, Request, Role, WriteError, stored::join_segments};
use paintwar_protocol::Rect;
use paintwar_territory::Engine;
use serde_json::{Value, json};

use crate::{harness::Harness, play::DUEL};

pub fn board(side: u32) -> Value {
    let bases = json!([{"team": 1, "x": 0, "y": 0, "w": side}, {"team": 2, "x": 0, "y": side - 1, "w": side}]);
    json!({"width": side, "height": side, "grace_ticks": 100_000, "bases": bases})
}

/// Columns of one tile for each team in turn.
pub fn stripes(side: u32) -> Value {
    (0..side).map(|x| json!({"op": "paint", "team": 1 + x % 2, "x": x, "y": 1, "h": side - 2})).collect()
}

#[test]
fn a_welcome_waits_for_the_store_and_a_failure_frees_the_seat() {
    let mut game = Harness::ordinary(DUEL, Origin::Backend);
    game.store_waits = true;
    let ada = game.join();
    assert!(game.clients[&ada].heard.is_empty());
    game.answer_write(Ok(()));
    assert_eq!(game.mirror(ada).welcome().player, Some(1));
    let bob = game.join();
    game.answer_write(Err(WriteError::Unavailable));
    assert_eq!(game.replies[&bob].as_ref().unwrap_err().code, Code::StoreUnavailable);
    game.wait(50);
    assert_eq!(game.mirror(ada).roster().len(), 1);
}

#[test]
fn a_seat_is_denied_only_by_the_match_s_owner() {
    for (role, code) in [(Role::Player(2), Code::Unauthorized), (Role::Holder("bob".into()), Code::NotFound)] {
        let outcomes = [
            (Ok(()), Some(code)),
            (Err(WriteError::Unavailable), Some(Code::StoreUnavailable)),
            // With no answer, the server looks for the match again.
            (Err(WriteError::Fenced), None),
        ];
        for (outcome, expected) in outcomes {
            let mut game = Harness::ordinary(DUEL, Origin::Backend);
            game.join();
            game.store_waits = true;
            let bob = game.attach(role.clone(), None);
            game.answer_write(outcome);
            assert_eq!(game.replies.get(&bob).map(|reply| reply.as_ref().unwrap_err().code), expected);
            assert_eq!(game.load().game().players().len(), 1);
        }
    }
}

/// A join that carries the same key each time.
fn ada() -> Role {
    let mut ada = Newcomer::new("Ada".into(), None, None);
    ada.holder = Some("ada".into());
    Role::Newcomer(ada)
}

#[test]
fn a_join_gets_its_seat_back_only_from_the_match_s_owner() {
    for role in [ada(), Role::Holder("ada".into())] {
        for outcome in [Ok(()), Err(WriteError::Unavailable), Err(WriteError::Fenced)] {
            let mut game = Harness::ordinary(DUEL, Origin::Backend);
            let first = game.attach(ada(), None);
            game.store_waits = true;
            let second = game.attach(role.clone(), None);
            assert!(game.clients[&second].heard.is_empty());
            game.answer_write(outcome);
            assert_eq!(game.clients[&second].heard.contains(&Heard::Welcome), outcome.is_ok());
            assert_eq!(game.clients[&first].closed.is_some(), outcome.is_ok());
        }
    }
}

#[test]
fn a_join_whose_seat_goes_while_it_waits_is_placed_afresh() {
    let mut game = Harness::ordinary(DUEL, Origin::Backend);
    let first = game.attach(ada(), None);
    game.join();
    game.wait(1000);
    game.store_waits = true;
    let second = game.attach(ada(), None);
    game.send(first, json!({"type": "leave"}));
    game.store_waits = false;
    game.answer_write(Ok(()));
    assert_eq!(game.replies[&second].as_ref().unwrap_err().code, Code::Moving);
    let end = game.ask(Request::End);
    let Ok(Answer::Info(result)) = &game.replies[&end] else { panic!("there is no result") };
    assert!(result.players.iter().any(|player| player.id == 1 && player.left), "{result:?}");
}

#[test]
fn the_newer_of_two_joins_keeps_the_seat_when_a_write_is_made_again() {
    let mut game = Harness::ordinary(DUEL, Origin::Backend);
    game.store_waits = true;
    let (first, second) = (game.attach(ada(), None), game.attach(ada(), None));
    game.store_waits = false;
    game.answer_write(Err(WriteError::Behind(1)));
    assert!(game.clients[&first].closed.is_some());
    assert!(game.clients[&second].closed.is_none());
    assert_eq!(game.mirror(second).welcome().player, Some(1));
}

#[test]
fn a_step_runs_once_it_is_durable_and_an_end_waits_for_it() {
    let mut game = Harness::hosted(board(8), Limits::default());
    let watcher = game.attach(Role::Watcher, None);
    game.store_waits = true;
    let (step, end) = (game.step(stripes(8)), game.ask(Request::End));
    assert_eq!((game.mirror(watcher).tick(), game.replies.get(&step)), (0, None));
    game.answer_write(Ok(()));
    assert!(game.replies[&step].is_ok() && game.mirror(watcher).tick() == 1 && !game.replies.contains_key(&end));
    game.wait(2000);
    assert!(matches!(game.clients[&watcher].heard.last(), Some(Heard::End(end)) if !end.durable && end.tick == 1));
}

#[test]
fn a_large_board_is_packed_and_is_not_saved_again_while_it_is_idle() {
    let mut game = Harness::hosted(board(1024), Limits::default());
    game.step(stripes(1024));
    game.step([1, 1022].map(|y| json!({"op": "erase", "x": 0, "y": y, "w": 1024})).into());
    game.step(json!([{"op": "paint", "team": 1, "x": 4, "y": 1}]));
    game.step(json!([{"op": "erase", "x": 4, "y": 1}]));
    (0..5000).for_each(|_| _ = game.step(json!([])));
    let sizes: Vec<_> = game.checkpoints.iter().map(|(_, checkpoint)| checkpoint.len()).collect();
    assert!(sizes.len() == 2 && sizes[1] < 64_000, "{sizes:?}");

    let (loaded, mut played) = (game.load(), game.replay().play(Engine::Incremental).unwrap());
    while played.advance().unwrap() {}
    assert!(loaded.game().territory().cells() == played.game().territory().cells());
    assert_eq!(loaded.game().territory().all_deadlines(), played.game().territory().all_deadlines());
    assert_eq!(loaded.game().territory().counts(1).isolated, 512 * 1020);
}

#[test]
fn every_match_is_written_in_the_newest_format() {
    let mut game = Harness::hosted(board(256), Limits::default());
    game.store_waits = true;
    game.step(stripes(256));
    assert!(game.in_flight.as_ref().is_some_and(|write| (write.format_version, write.rules_version) == (3, 4)));
    assert_eq!(Replay::encode(&join_segments(&game.segments).unwrap())[8..12], [3, 0, 4, 0]);
}

#[test]
fn a_full_journal_starts_again_and_loses_no_play() {
    let limits = Limits { journal_bytes: Some(20_000), ..Limits::default() };
    let mut game = Harness::hosted(board(16), limits);
    let watcher = game.attach(Role::Watcher, Some(Rect { x: 0, y: 0, w: 16, h: 16 }));
    for tick in 0..1000 {
        game.step(if tick % 2 == 0 { stripes(16) } else { json!([{"op": "erase", "x": 0, "y": tick % 16, "w": 16}]) });
        assert!(game.segments.iter().skip(1).map(Vec::len).sum::<usize>() < 20_000);
    }
    game.ask(Request::End);
    let (replay, mut played) = (game.replay(), game.replay().play(Engine::Reference).unwrap());
    assert!(replay.gaps() == 1 && replay.last_tick() == 1000 && played.game().tick() > 800);
    while played.advance().unwrap() {}
    assert_eq!(Game::territory(played.game()).cells(), game.mirror(watcher).cells());
}
