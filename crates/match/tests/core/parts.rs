//! What clients are told of a match of `war`, and what a kill leaves of it.

use paintwar_game::{Game, Phase};
use paintwar_match::{Limits, Match, Now, Origin, Role};
use paintwar_protocol::Rect;
use paintwar_territory::Engine;
use serde_json::json;

use crate::harness::Harness;

/// Holds a mirror to what a client that joined this moment would be sent.
fn assert_as_if_fresh(harness: &mut Harness, follower: u64) {
    let fresh = harness.attach(Role::Watcher, Some(harness.mirror(follower).view()));
    harness.wait(0);
    let [old, new] = [follower, fresh].map(|id| {
        let (mirror, tick) = (harness.mirror(id), harness.mirror(fresh).tick());
        let players = mirror.players().map(|player| {
            let gear = mirror.gear(player.id).unwrap();
            let ready = mirror.welcome().skills.iter().map(|skill| mirror.ready_at(player.id, &skill.name).max(tick));
            let place = mirror.position(player.id, tick.into());
            let statuses: Vec<_> = mirror.statuses(player.id, tick + 1).collect();
            format!(
                "{place:?} {:?} {statuses:?} {:?}",
                ready.collect::<Vec<_>>(),
                (gear.experience, &gear.weapon, &gear.items)
            )
        });
        (players.collect::<Vec<_>>(), mirror.things().cloned().collect::<Vec<_>>())
    });
    assert_eq!(old, new, "tick {}", harness.mirror(fresh).tick());
    harness.feed(paintwar_match::Event::Closed(fresh));
}

#[test]
fn a_follower_of_any_view_holds_what_a_newcomer_is_sent() {
    let mut harness = Harness::built_in("war", "items.hidden = 300\nmatch.winning_score = 0", Origin::Demo);
    let views = [(0, 0), (32, 0), (32, 32)].map(|(x, y)| Rect { x, y, w: 1, h: 1 });
    let followers =
        [None, Some(views[0]), Some(views[1]), Some(views[2])].map(|view| harness.attach(Role::Watcher, view));
    let mut kinds = std::collections::BTreeSet::new();
    for round in 0..230 {
        harness.wait(350);
        if harness.mirror(followers[0]).phase() == paintwar_protocol::Phase::Finished {
            break;
        }
        harness.send(
            followers[3],
            json!({"type": "view", "x": round % 3 * 16, "y": 20, "w": 16, "h": round % 2 * 20 + 1}),
        );
        followers.into_iter().for_each(|follower| assert_as_if_fresh(&mut harness, follower));
        kinds.extend(harness.mirror(followers[0]).things().map(|thing| thing.kind.clone()));
    }
    assert_eq!(Vec::from_iter(kinds), ["disc", "item", "lane", "mine", "runner"]);
}

#[test]
fn nothing_tells_of_an_item_that_is_still_hidden() {
    let mut harness = Harness::built_in("war", "", Origin::Demo);
    let watcher = harness.attach(Role::Watcher, None);
    for _ in 0..1000 {
        harness.wait(50);
        let mirror = harness.mirror(watcher);
        for item in mirror.things().filter(|thing| thing.kind == "item") {
            assert_ne!(mirror.cell(item.area.x, item.area.y), Some(paintwar_territory::Cell::OBSTACLE));
        }
    }
    assert!(harness.load().game().parts().levels.as_ref().unwrap().experience_of(1) > 0);
    assert!(!serde_json::to_string(harness.mirror(watcher).welcome()).unwrap().contains("seed"));
}

#[test]
fn a_person_chooses_steers_and_is_told_why_not() {
    let mut harness = Harness::built_in("war", "bots.per_team = 0", Origin::Private);
    let ada = harness.join();
    harness.send(ada, json!({"type": "choose", "weapon": "lance"}));
    harness.wait(50);
    assert_eq!(harness.mirror(ada).gear(1).unwrap().weapon, "lance");
    for message in [
        json!({"type": "start"}),
        json!({"type": "steer", "x": 0.6, "y": 0.8, "seq": 1}),
        json!({"type": "cast", "skill": "cone"}),
        json!({"type": "use", "slot": 0}),
        json!({"type": "use", "slot": 3}),
    ] {
        harness.send(ada, message);
    }
    harness.wait(50);
    let body = harness.mirror(ada).me().unwrap().body.unwrap();
    assert_eq!(((body.dx, body.dy), harness.errors(ada)), ((226, 302), vec!["not_ready", "not_ready", "not_allowed"]));
}

#[test]
fn a_match_that_is_loaded_in_the_middle_of_a_chain_goes_on_with_it() {
    let mut harness = Harness::built_in("war", "", Origin::Demo);
    let chained =
        |game: &Game| game.parts().mines.as_ref().unwrap().laid().iter().find(|mine| mine.depth >= 2).cloned();
    let (loaded, mine) = (0..200)
        .find_map(|_| {
            harness.wait(500);
            let loaded = harness.load();
            chained(loaded.game()).map(|mine| (loaded, mine))
        })
        .expect("a chain");
    let mut restored = Game::restore(&loaded.game().save(), Engine::Reference).unwrap();
    assert_eq!(
        (restored.rules_version(), restored.checksum()),
        (paintwar_game::RULES_VERSION, loaded.game().checksum())
    );
    (restored.tick()..mine.bursts_at).for_each(|_| restored.step());
    assert!(restored.outcome().moments.iter().any(|it| it.tile == mine.tile && it.kind == "burst" && it.size >= 2));

    harness.core = Box::new(Match::resume(Now::new(harness.now, 0), loaded, Limits::default()));
    harness.wait(200_000);
    let mut playback = harness.replay().play(Engine::Reference).unwrap();
    while playback.advance().unwrap() {}
    assert_eq!(playback.game().phase(), Phase::Finished);
}
