//! What clients are told of trails, and the overview.

use paintwar_client::Event;
use paintwar_game::Phase;
use paintwar_match::{Origin, Role};
use paintwar_protocol::Rect;
use paintwar_territory::Engine;
use serde_json::json;

use crate::harness::Harness;

const SMALL: &str = "map = { width = 100, height = 100, teams = 12 }\nmatch.duration_seconds = 60";

/// The harness fails on any checksum that differs, of the tiles or of the trails.
#[test]
fn people_come_and_go_while_views_move_and_the_result_has_them_all() {
    let mut harness = Harness::built_in("trails", SMALL, Origin::Demo);
    let (board, view) =
        (harness.attach(Role::Watcher, None), harness.attach(Role::Watcher, Some(Rect { x: 0, y: 0, w: 1, h: 1 })));
    let mut trail_tiles = 0;
    for round in 0..20 {
        let person = harness.join();
        harness.wait(1500);
        harness.send(view, json!({"type": "view", "x": round * 17 % 90, "y": round * 29 % 90, "w": 40, "h": 20}));
        let (whole, part) = (harness.mirror(board), harness.mirror(view));
        let Rect { x, y, w, h } = part.view();
        for (x, y) in (0..w * h).map(|n| (x + n % w, y + n / w)) {
            assert_eq!(whole.trail(x, y), part.trail(x, y));
            trail_tiles += u32::from(part.trail(x, y).is_some());
        }
        assert!(whole.roster().keys().all(
            |&id| whole.life(id).is_some() && whole.life(id).map(|it| it.alive) == part.life(id).map(|it| it.alive)
        ));
        harness.send(person, json!({"type": "leave"}));
    }
    harness.wait(31_000);
    let Some(Event::End(end)) = harness.clients[&view].heard.last() else { panic!("no end") };
    assert!(trail_tiles > 100 && end.records.iter().filter(|record| !record.bot).count() == 20);
    let mut playback = harness.replay().play(Engine::Reference).unwrap();
    while playback.advance().unwrap() {}
    assert_eq!(playback.game().phase(), Phase::Finished);
}

#[test]
fn the_overview_shows_who_owns_what_and_a_team_only_its_own_cuts() {
    let (bases, paint) = (
        json!([{"team": 1, "x": 0, "y": 0}, {"team": 2, "x": 399, "y": 199}]),
        json!([{"team": 1, "x": 0, "y": 0, "w": 200, "h": 100}]),
    );
    let board = json!({"width": 400, "height": 200, "bases": bases, "paint": paint});
    let clock = paintwar_protocol::http::Clock::Manual;
    let mut harness = Harness::hosted_with(board, clock, Default::default(), |rules| rules.players_per_team = 1);
    let [first, second, silent] = [harness.join(), harness.join(), harness.attach(Role::Watcher, None)];
    [first, second].into_iter().for_each(|id| harness.send(id, json!({"type": "overview"})));
    harness.step(json!([{"op": "erase", "x": 194, "y": 0, "h": 100}]));
    (1..20).for_each(|_| _ = harness.step(json!([])));
    let (overview, marks) = harness.mirror(first).overview();
    assert_eq!((overview.square, &overview.owners[..4], overview.owners.len()), (10, &[20, 1, 20, 0][..], 40));
    assert_eq!((marks.cuts.iter().map(|cut| cut.tiles).sum::<u32>(), marks.cuts[0].collapses_at), (500, 61));
    assert_eq!(harness.mirror(second).overview(), (overview, &Default::default()));
    assert!(!harness.clients[&silent].heard.contains(&Event::Overview));
}
