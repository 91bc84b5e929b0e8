use paintwar_client::Event as Heard;
use paintwar_match::{Closing, Code, Event, Limits, Match, Now, Origin, Playback, Request, Role};
use paintwar_protocol::Phase;
use serde_json::json;

use crate::harness::Harness;

pub const DUEL: &str =
    "map = { width = 40, height = 20, teams = 2 }\nmatch = { lobby_seconds = 1, duration_seconds = 90 }";

#[test]
fn a_move_that_follows_a_start_is_taken() {
    let mut game = Harness::ordinary(DUEL, Origin::Private);
    let ada = game.join();
    game.send(ada, json!({"type": "move", "dir": "up", "seq": 1}));
    game.send(ada, json!({"type": "start"}));
    game.send(ada, json!({"type": "move", "dir": "down", "seq": 2}));
    game.wait(50);
    assert_eq!((game.errors(ada), game.mirror(ada).me().unwrap().seq), (vec!["wrong_phase"], 2));
}

#[test]
fn an_old_connection_that_closes_does_not_unseat_the_new_one() {
    let mut game = Harness::ordinary(DUEL, Origin::QuickJoin);
    let old = game.join();
    let new = game.attach(Role::Player(1), None);
    assert!(matches!(&game.clients[&old].closed, Some(Closing::Refused(why)) if why.code == Code::Replaced));
    game.feed(Event::Closed(old));
    game.wait(5000);
    assert!(game.mirror(new).phase() == Phase::Playing && game.mirror(new).roster()[&1].connected);
}

#[test]
fn a_match_goes_on_from_its_journal_with_every_seat_held() {
    let mut first = Harness::ordinary(DUEL, Origin::QuickJoin);
    let ada = first.join();
    first.wait(40_000);
    let mut second = Harness::of(Match::resume(Now::default(), first.load(), Limits::default()));
    let back = second.attach(Role::Player(1), None);
    let (before, after) = (first.mirror(ada), second.mirror(back));
    assert_eq!((after.welcome().epoch, &after.welcome().token), (2, &before.welcome().token));
    assert!((790..=800).contains(&after.tick()) && after.score(2) > 25);
}

#[test]
fn a_seek_back_starts_from_a_keyframe_and_shows_the_same_board() {
    let mut game = Harness::ordinary(DUEL, Origin::QuickJoin);
    let ada = game.join();
    game.wait(80_000);
    let (tick, cells) = (game.mirror(ada).tick(), game.mirror(ada).cells().to_vec());
    game.wait(5000);
    game.ask(Request::End);

    let mut playback =
        Harness::of(Playback::new(Now::default(), "id".into(), game.replay(), Default::default()).unwrap());
    let viewer = playback.attach(Role::Watcher, None);
    let mut slices_to = |tick: u32| {
        playback.send(viewer, json!({"type": "playback", "speed": 0, "tick": tick}));
        let slices = std::iter::from_fn(|| playback.core.is_background().then(|| playback.feed(Event::Wake))).count();
        playback.wait(100);
        (slices, playback.mirror(viewer).tick(), playback.mirror(viewer).cells().to_vec())
    };
    assert!(slices_to(tick + 50).0 > 1, "a long seek is sliced");
    slices_to(0);
    // One slice goes to the keyframe, and one plays on from it.
    assert!(slices_to(tick) == (2, tick, cells));
    assert!(!playback.clients[&viewer].heard.iter().any(|event| matches!(event, Heard::Tick(_))));
}
