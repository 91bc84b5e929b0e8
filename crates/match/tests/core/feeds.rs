use paintwar_match::{Event, Limits, Role};
use paintwar_protocol::Rect;
use serde_json::json;

use crate::{
    durability::{board, stripes},
    harness::Harness,
};

#[test]
fn a_newcomer_has_its_snapshot_within_a_second_however_many_keep_asking() {
    for side in [128, 400] {
        let mut game = Harness::hosted(board(512), Limits::default());
        game.step(stripes(512));
        let view = |n: u32| Rect { x: n % 12 * 32, y: n / 12 * 32, w: side, h: side };
        let askers: Vec<_> = (0..120).map(|n| game.attach(Role::Watcher, Some(view(n)))).collect();
        game.clients.clear();
        let mut newcomer = None;
        for tick in 0..40 {
            askers.iter().for_each(|&id| game.send(id, json!({"type": "sync"})));
            if tick == 20 {
                newcomer = Some(game.attach(Role::Watcher, Some(Rect { x: 0, y: 0, w: 64, h: 64 })));
            }
            game.step(json!([]));
            game.wait(50);
        }
        assert!(game.mirror(newcomer.unwrap()).is_synced(), "beside views of {side}");
    }
}

#[test]
fn a_client_that_falls_behind_or_pauses_ends_with_the_last_board() {
    let mut game = Harness::hosted(board(8), Limits::default());
    let [steady, behind, paused] = [(); 3].map(|()| game.attach(Role::Watcher, None));
    game.send(paused, json!({"type": "pause"}));
    game.step(stripes(8));
    game.feed(Event::Behind(behind));
    game.step(json!([{"op": "erase", "x": 0, "y": 1, "w": 8}]));
    assert_eq!([steady, behind, paused].map(|id| game.mirror(id).tick()), [2, 2, 0]);
    game.ask(paintwar_match::Request::End);
    assert!([behind, paused].iter().all(|&id| game.mirror(id).cells() == game.mirror(steady).cells()));
}

#[test]
fn a_player_who_looks_away_still_hears_of_itself() {
    let changes = "map = { width = 128, height = 128 }\nmatch.lobby_seconds = 0";
    let mut game = Harness::built_in("classic", changes, paintwar_match::Origin::Backend);
    let (ada, watcher) = (game.join(), game.attach(Role::Watcher, None));
    let far_away = Rect { x: 100, y: 100, w: 1, h: 1 };
    let agrees = |game: &Harness, id| game.mirror(id).me() == game.mirror(watcher).players().find(|it| it.id == 1);
    game.wait(200);
    game.send(ada, json!({"type": "view", "x": far_away.x, "y": far_away.y}));
    game.send(ada, json!({"type": "move", "dir": "right", "seq": 1}));
    game.wait(1000);
    assert!(agrees(&game, ada) && game.mirror(ada).me().unwrap().seq == 1);

    game.feed(Event::Closed(ada));
    game.wait(3000);
    let back = game.attach(Role::Player(1), Some(far_away));
    game.wait(100);
    let place = |player: &paintwar_protocol::Player| (player.x, player.y);
    assert_eq!(game.mirror(back).me().map(place), game.mirror(watcher).players().find(|it| it.id == 1).map(place));
    assert_eq!(game.mirror(back).bases(), game.mirror(watcher).bases());
}
