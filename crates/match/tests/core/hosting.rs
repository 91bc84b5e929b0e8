use paintwar_client::Event as Heard;
use paintwar_match::{Event, Limits, Origin, Request, Role};
use paintwar_protocol::{End, Rect, http::Clock};
use serde_json::{Value, json};

use crate::{harness::Harness, play::DUEL};

fn board() -> Value {
    json!({"width": 70, "height": 4, "bases": [{"team": 1, "x": 0, "y": 0}, {"team": 2, "x": 69, "y": 3}]})
}

fn seated(clock: Clock) -> Harness {
    Harness::hosted_with(board(), clock, Limits::default(), |rules| rules.players_per_team = 2)
}

fn paint(w: u32) -> Value {
    json!([{"op": "paint", "team": 1, "x": 0, "y": 0, "w": w}])
}

fn said(game: &Harness, id: u64) -> Vec<(u32, &str)> {
    let heard = game.clients[&id].heard.iter();
    heard
        .filter_map(|event| if let Heard::Said(said) = event { Some((said.from, &*said.data)) } else { None })
        .collect()
}

fn end(game: &Harness, id: u64) -> &End {
    let Some(Heard::End(end)) = game.clients[&id].heard.last() else { panic!("it has not ended") };
    end
}

#[test]
fn what_is_said_reaches_its_audience_alone_and_is_never_stored() {
    let mut game = seated(Clock::Manual);
    let (host, watcher) = (game.attach(Role::Host, None), game.attach(Role::Watcher, None));
    let [ada, bo, cy] = [(); 3].map(|()| game.join());
    game.send(ada, json!({"type": "say", "data": "to all"}));
    game.send(ada, json!({"type": "say", "data": "to mine", "to": "team", "team": 2}));
    game.send(bo, json!({"type": "say", "data": "to host", "to": "host"}));
    game.send(host, json!({"type": "say", "data": "to two", "to": "team", "team": 2}));
    game.send(host, json!({"type": "say", "data": "to one", "player": 1}));
    game.send(watcher, json!({"type": "say", "data": "heckling"}));
    assert_eq!(said(&game, host), [(1, "to all"), (2, "to host")]);
    assert_eq!(said(&game, ada), [(0, "to one")]);
    assert_eq!(said(&game, bo), [(1, "to all"), (0, "to two")]);
    assert_eq!(said(&game, cy), [(1, "to all"), (1, "to mine")]);
    assert_eq!((said(&game, watcher), game.errors(watcher)), (vec![], vec!["not_allowed"]));
    game.ask(Request::End);
    assert!(!game.segments.concat().windows(6).any(|bytes| bytes == b"to all"));
}

#[test]
fn say_is_bounded_by_size_and_rate_and_a_preset_can_turn_it_off() {
    let mut game = seated(Clock::Realtime);
    let (host, ada, bo) = (game.attach(Role::Host, None), game.join(), game.join());
    game.send(ada, json!({"type": "say", "data": "x".repeat(1025)}));
    game.send(host, json!({"type": "say", "data": "\u{1}".repeat(8000)}));
    assert_eq!((game.errors(ada), game.errors(host)), (vec!["too_large"], vec!["too_large"]));
    (0..400).for_each(|_| game.send(ada, json!({"type": "say", "data": "two hear it"})));
    assert_eq!((said(&game, bo).len(), game.errors(ada)[1]), (301, "too_fast"));
    game.wait(50);
    game.send(ada, json!({"type": "say", "data": "again"}));
    assert_eq!(said(&game, bo).len(), 302);

    for (preset, errors) in
        [(DUEL.into(), vec![]), (DUEL.replace("lobby_seconds = 1", "say = false"), vec!["not_allowed"])]
    {
        let mut game = Harness::ordinary(&preset, Origin::QuickJoin);
        let ada = game.join();
        game.send(ada, json!({"type": "say", "data": "hello"}));
        assert_eq!(game.errors(ada), errors);
    }
}

#[test]
fn seats_have_no_avatars_and_go_by_real_time_under_a_manual_clock() {
    let mut game = seated(Clock::Manual);
    let host = game.attach(Role::Host, Some(Rect { x: 0, y: 0, w: 9, h: 4 }));
    let ada = game.join();
    game.send(ada, json!({"type": "move", "dir": "up"}));
    assert_eq!((game.errors(ada), game.mirror(ada).players().count()), (vec!["not_allowed"], 0));
    assert!(game.mirror(host).roster()[&1].connected);
    game.feed(Event::Closed(ada));
    game.wait(59_000);
    assert!(!game.mirror(host).roster()[&1].connected);
    game.wait(2000);
    assert!(game.mirror(host).roster().is_empty() && game.clients[&host].closed.is_none());

    let bo = game.join();
    game.feed(Event::Closed(host));
    game.wait(601_000);
    assert_eq!(end(&game, bo).reason, "abandoned");
}

#[test]
fn a_timer_a_score_or_the_host_ends_it() {
    for (w, reason, tick) in [(1, "draw", 40), (2, "time", 40), (9, "score", 1)] {
        let limits = Limits::default();
        let mut game = Harness::hosted_with(board(), Clock::Realtime, limits, |rules| {
            (rules.duration_ticks, rules.winning_score) = (40, 9)
        });
        let host = game.attach(Role::Host, None);
        game.send(host, json!({"type": "edit", "edits": paint(w)}));
        game.wait(3000);
        assert_eq!((&*end(&game, host).reason, end(&game, host).tick), (reason, tick));
    }
    let mut game = seated(Clock::Manual);
    let (host, ada) = (game.attach(Role::Host, None), game.join());
    game.step(json!([{"op": "paint", "team": 1, "x": 0, "y": 0, "r": 1, "player": 1}]));
    game.send(ada, json!({"type": "finish", "winner": 1}));
    game.send(host, json!({"type": "finish", "winner": 3}));
    game.send(host, json!({"type": "finish", "winner": 2, "data": "by forfeit"}));
    assert_eq!((game.errors(ada), game.errors(host)), (vec!["not_allowed"], vec!["bad_request"]));
    let result = end(&game, ada);
    assert_eq!((result.winner, result.data.as_deref(), result.credits[0].painted), (Some(2), Some("by forfeit"), 2));
    assert_eq!((game.load().game().winner(), game.load().game().credits().len()), (Some(2), 1));
}

#[test]
fn a_batch_is_acknowledged_to_the_host_alone_and_taken_once_whichever_copy_comes_first() {
    let mut game = seated(Clock::Realtime);
    let (old, ada) = (game.attach(Role::Host, None), game.join());
    game.send(old, json!({"type": "edit", "seq": 1, "edits": []}));
    let new = game.attach(Role::Host, None);
    assert!(!game.mirror(new).is_synced(), "a snapshot came before the tick that takes the edits");
    game.wait(50);
    assert_eq!([old, new, ada].map(|id| game.mirror(id).edit_seq()), [1, 1, 0]);
    let erase = json!([{"op": "erase", "team": 1}]);
    for (from, seq, resent, edits) in
        [(old, 2, false, &paint(5)), (new, 3, true, &erase), (new, 2, true, &paint(5)), (old, 3, false, &paint(5))]
    {
        game.send(from, json!({"type": "edit", "seq": seq, "resent": resent, "edits": edits}));
        game.wait(50);
        assert_eq!(game.mirror(ada).score(1), if (from, seq) == (old, 2) { 5 } else { 1 });
    }
    game.wait(1000);
    assert_eq!(game.load().game().edit_seq(), 3);
}

#[test]
fn bases_and_teams_that_change_reach_every_client_and_the_store() {
    let mut game = Harness::hosted(board(), Limits::default());
    let early = [None, Some(Rect { x: 0, y: 0, w: 9, h: 4 })].map(|view| game.attach(Role::Watcher, view));
    game.step(paint(3));
    game.step(json!([{"op": "remove_base", "team": 1}, {"op": "remove_base", "team": 2}, {"op": "add_base", "team": 9, "x": 50, "y": 1}]));
    let late = [None, Some(Rect { x: 0, y: 0, w: 9, h: 4 })].map(|view| game.attach(Role::Watcher, view));
    for mirror in early.into_iter().chain(late).map(|id| game.mirror(id)) {
        assert_eq!(
            (mirror.bases().len(), mirror.bases()[0].team, mirror.score(9), mirror.scores().len()),
            (1, 9, 1, 3)
        );
    }
    game.feed(Event::Recheck);
    assert_eq!(game.load().game().territory().teams(), [1, 2, 9]);
}

fn ranks(end: &End) -> Vec<(u16, u32)> {
    end.standings.iter().map(|standing| (standing.team, standing.rank)).collect()
}

#[test]
fn edits_that_were_taken_run_in_a_last_tick_however_the_match_is_ended() {
    for by_delete in [false, true] {
        // The last edits reach the winning score too, and must not take the ending from the host.
        let mut game = Harness::hosted_with(board(), Clock::Realtime, Limits::default(), |it| it.winning_score = 5);
        let host = game.attach(Role::Host, None);
        game.send(host, json!({"type": "edit", "seq": 1, "edits": paint(9)}));
        if by_delete {
            game.ask(Request::End);
        } else {
            game.send(host, json!({"type": "finish", "data": "kept"}));
        }
        let end = end(&game, host);
        assert_eq!((end.tick, end.winner, &*end.reason, end.data.is_some()), (1, Some(1), "stopped", !by_delete));
        assert_eq!((game.mirror(host).score(1), game.mirror(host).edit_seq()), (9, 1));
        let mut playback = game.replay().play(Default::default()).unwrap();
        while playback.advance().unwrap() {}
        assert_eq!((playback.game().winner(), playback.game().territory().score(1)), (Some(1), 9));
    }
}

#[test]
fn the_winner_and_the_ranks_always_agree() {
    let third_team = json!([{"op": "add_base", "team": 3, "x": 30, "y": 0, "w": 2}]);
    let cases = [
        (json!({}), Some(1), [(1, 1), (3, 2), (2, 3)]),
        (json!({"winner": 2}), Some(2), [(2, 1), (1, 2), (3, 3)]),
        (json!({"ranks": [3.0, 2, 1]}), Some(3), [(3, 1), (2, 2), (1, 3)]),
        (json!({"draw": true}), None, [(1, 1), (3, 1), (2, 1)]),
    ];
    for (mut finish, winner, expected) in cases {
        let mut game = seated(Clock::Realtime);
        let host = game.attach(Role::Host, None);
        game.send(host, json!({"type": "edit", "edits": paint(9)}));
        game.send(host, json!({"type": "edit", "edits": third_team}));
        for bad in [json!([1, 1]), json!([4]), json!([1])] {
            game.send(host, json!({"type": "finish", "ranks": bad, "winner": if bad == json!([1]) { 2 } else { 0 }}));
        }
        assert_eq!(game.errors(host), ["bad_request"; 3]);
        finish["type"] = "finish".into();
        game.send(host, finish);
        assert_eq!((end(&game, host).winner, ranks(end(&game, host))), (winner, expected.into()));
    }
    let mut game = seated(Clock::Manual);
    game.step(paint(9));
    let watcher = game.attach(Role::Watcher, None);
    game.wait(601_000);
    let end = end(&game, watcher);
    assert_eq!((&*end.reason, end.winner, ranks(end)), ("abandoned", None, vec![(1, 1), (2, 1)]));
}

#[test]
fn cutting_off_ones_own_team_is_damage_with_a_seat_or_without() {
    let mut game = seated(Clock::Manual);
    let (host, _on_team_one, _on_team_two) = (game.attach(Role::Host, None), game.join(), game.join());
    game.step(json!([{"op": "paint", "team": 1, "x": 1, "y": 0, "w": 29, "player": 9}]));
    for (x, player) in [(25, 1), (19, 2), (12, 9)] {
        game.step(json!([{"op": "erase", "x": x, "y": 0, "player": player}]));
    }
    game.ask(Request::End);
    let credits: Vec<_> = end(&game, host).credits.iter().map(|it| (it.player, it.cut, it.team_damage)).collect();
    assert_eq!(credits, [(1, 0, 4), (2, 5, 0), (9, 0, 6)]);
}

#[test]
fn a_step_answers_with_all_that_its_tick_message_has() {
    let mut game = Harness::manual("war", "");
    let ada = game.join();
    game.step(json!([]));
    game.send(ada, json!({"type": "cast", "skill": "mine", "seq": 1}));
    let step = paintwar_match::ManualTick { changes: true, ..Default::default() };
    let request = game.ask(Request::Step(step));
    let Ok(paintwar_match::Answer::Stepped(answer)) = &game.replies[&request] else { panic!("no step ran") };
    let Some(Heard::Tick(tick)) = game.clients[&ada].heard.last() else { panic!("no tick came") };
    assert!(!tick.players.is_empty() && !tick.casts.is_empty() && !tick.things.is_empty());
    assert_eq!(paintwar_protocol::Update { phase: None, phase_ends_at: None, ..answer.update.clone() }, **tick);
}

#[test]
fn a_cast_at_the_corner_is_aimed_like_any_other() {
    let mut game = Harness::manual("classic", "");
    let ada = game.join();
    game.step(json!([]));
    game.send(ada, json!({"type": "cast", "skill": "cross", "x": 0, "y": 0}));
    assert_eq!(game.errors(ada), ["out_of_reach"]);
}
