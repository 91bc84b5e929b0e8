//! Scripts, referees and outside bots.

use paintwar_client::Event;
use serde_json::{Value, json};

use crate::support::*;

const POINTS: &str = "extends = 'instant'\nmatch = { score = 'points', winning_score = 0 }";

fn upload(server: &Server, name: &str, hooks: &str) -> (u16, Value) {
    let script = format!("local rules = {{}}\n{hooks}\nreturn rules");
    server.call(&format!("PUT /v1/presets/{name}"), json!({"toml": POINTS, "script": script}))
}

fn score_of(server: &Server, id: &str) -> u64 {
    server.info(id)["scores"][0]["score"].as_u64().unwrap()
}

#[test]
fn a_match_keeps_its_script_state_and_timers_through_a_kill_and_a_new_upload() {
    let mut server = Server::start(&[]);
    let hooks = "function rules.start() state.n = 0 game.after(0.25, 'bonus', 100) end
        function rules.bonus(points) game.add_points(1, points) end
        function rules.tick() state.n += 1 game.add_points(1, state.n) end";
    assert!(upload(&server, "sums", hooks).0 < 300);
    let id = server.create(json!({"preset": "sums", "clock": "manual"}));
    for tick in 1..=8 {
        server.step(&id, json!([]));
        if tick == 2 {
            assert!(upload(&server, "sums", "function rules.tick() game.add_points(1, 5000) end").0 < 300);
        }
        if tick % 3 == 0 {
            server.restart();
        }
    }
    assert_eq!(score_of(&server, &id), 36 + 100);
    server.end(&id);
    assert_eq!(run(&["replay", "verify", &server.replay(&id)]).0, 0);
    let later = server.create(json!({"preset": "sums", "clock": "manual"}));
    server.step(&later, json!([]));
    assert_eq!(score_of(&server, &later), 5000);
}

#[tokio::test]
async fn the_left_hook_knows_where_a_player_stood_whenever_the_server_is_killed() {
    let mut server = Server::start(&[]);
    let hooks = "function rules.start() game.player(1):teleport(25, 24) end
        function rules.left(player) game.add_points(1, 100 * player.x + player.y) end";
    assert!(upload(&server, "leavers", hooks).0 < 300);
    let mut scores = Vec::new();
    for (kills_before, kills_after) in [(false, false), (true, false), (false, true)] {
        let id = server.create(json!({"preset": "leavers", "clock": "manual", "seed": "1"}));
        let _players = (server.connect(join_match(&id)).await, server.connect(join_match(&id)).await);
        for _ in 0..3 {
            server.step(&id, json!([]));
        }
        if kills_before {
            server.restart();
        }
        assert!(server.call(&format!("DELETE /v1/matches/{id}/players/1"), Value::Null).0 < 300);
        if kills_after {
            server.restart();
        }
        server.step(&id, json!([]));
        scores.push(score_of(&server, &id));
    }
    assert_eq!(scores, [2524; 3]);
}

#[tokio::test]
async fn a_runaway_script_ends_only_its_own_match_and_only_the_admin_learns_why() {
    let server = Server::start(&[]);
    upload(&server, "runaway", "function rules.command() while true do end end");
    let (mut victim, mut neighbour) = (server.connect(join("runaway")).await, server.connect(join("instant")).await);
    until_playing(&mut victim).await;
    victim.command("go", "").await;
    assert_eq!(until_end(&mut victim).await.reason, "failed");
    let route = format!("GET /v1/matches/{}", id_of(&victim));
    assert!(server.ok(&route, Value::Null)["script_error"].as_str().unwrap().starts_with("script.luau:2: "));
    assert_eq!(server.call_as(None, &route, Value::Null).1["script_error"], Value::Null);
    let tick = neighbour.mirror().tick();
    until(&mut neighbour, |mirror| mirror.tick() > tick + 10).await;
}

#[tokio::test]
async fn a_changed_script_file_is_used_by_new_matches() {
    let directory = tempfile::tempdir().unwrap();
    let script = |points: u32| format!("return {{ start = function() game.add_points(1, {points}) end }}");
    save(directory.path(), "mode.toml", format!("{POINTS}\nscript.file = 'mode.luau'"));
    save(directory.path(), "mode.luau", script(1));
    let server = Server::start_in(directory, &[]);
    save(server.directory.path(), "mode.luau", script(22));
    let first_score = || {
        let id = server.create(json!({"preset": "mode", "clock": "manual"}));
        server.step(&id, json!([]));
        server.end(&id)["scores"][0]["score"].as_u64()
    };
    eventually("the new script is used", || (first_score() == Some(22)).then_some(())).await;
}

#[test]
fn check_names_the_line_of_a_fault_and_finds_state_that_a_restart_would_lose() {
    let directory = tempfile::tempdir().unwrap();
    let preset =
        save(directory.path(), "mode.toml", "extends = 'classic'\nmatch.score = 'points'\nscript.file = 'mode.luau'");
    for (script, cause) in [
        ("return {\ntick = function() +", "mode.luau:2"),
        ("local rules = {}\nfunction rules.onTick() end\nreturn rules", "did you mean `tick`?"),
        ("return {\n\ntick = function() if game.tick == 50 then error('boom') end end }", "mode.luau:3: boom"),
        ("local n = 0\nreturn { tick = function() n += 1 game.add_points(1, n % 2) end }", "restart"),
    ] {
        save(directory.path(), "mode.luau", script);
        let (status, _, errors) = run(&["check", &preset]);
        assert!(status == 2 && errors.contains(cause), "{script}: {status} {errors}");
    }
}

#[tokio::test]
async fn the_clock_stops_until_a_new_host_takes_over_with_the_old_state() {
    let server = Server::start(&[]);
    let board = json!({"width": 9, "height": 1, "bases": [{"team": 1, "x": 0, "y": 0}]});
    let made = server.ok("POST /v1/matches", json!({"board": board, "players_per_team": 1, "duration_seconds": 600}));
    let id = made["id"].as_str().unwrap();
    let mut player = server.connect(join_match(id)).await;
    let first = json!({"type": "host", "token": made["host_token"]});
    let mut old = server.socket(&[]).await.sending(first).await;
    old = old.sending(json!({"type": "edit", "seq": 5, "state": "five"})).await;
    while old.next_of("tick").await["edit_seq"] != 5 {}
    drop(old);
    until(&mut player, |mirror| mirror.waits_for_host()).await;
    // The players are told a moment before the list is.
    let is_listed = || server.ok("GET /v1/matches?needs_host=true", Value::Null)["matches"][0]["id"] == id;
    eventually("it is listed as needing a host", || is_listed().then_some(())).await;
    assert_eq!(server.info(id)["tick"], player.mirror().tick());

    let first =
        json!({"type": "host", "token": server.ok(&format!("GET /v1/matches/{id}/host"), Value::Null)["host_token"]});
    let mut second = server.socket(&[]).await.sending(first.clone()).await;
    let snapshot = second.next_of("snapshot").await;
    assert_eq!((&snapshot["edit_seq"], &snapshot["state"]), (&json!(5), &json!("five")));
    second = second.sending(json!({"type": "edit", "seq": 1})).await;
    assert_eq!(second.next_of("error").await["seq"], 1);
    second = second.sending(json!({"type": "edit", "seq": 6, "actions": [{"op": "announce", "text": "back"}]})).await;
    let is_back = |event, _: &_| matches!(event, Event::Tick(tick) if tick.announcements == ["back"]).then_some(());
    wait_for(&mut player, is_back).await;
    let _third = server.socket(&[]).await.sending(first).await.sending(json!({"type": "edit", "seq": 7})).await;
    assert_eq!(second.closing().await, closed(4503, "replaced"));
}

#[test]
fn one_bad_action_refuses_a_whole_step() {
    let server = Server::start(&[]);
    let board = json!({"width": 9, "height": 1, "bases": [{"team": 1, "x": 0, "y": 0}]});
    let id = server.create(json!({"board": board, "clock": "manual", "score": "points"}));
    let step = |team: u16| {
        let actions =
            json!([{"op": "add_points", "team": 1, "points": 4}, {"op": "add_points", "team": team, "points": 1}]);
        server.call(&format!("POST /v1/matches/{id}/step"), json!({"actions": actions})).0
    };
    assert_eq!((step(7), step(1), score_of(&server, &id)), (400, 200, 5));
}

#[cfg(unix)]
#[test]
fn an_outside_bot_that_crashes_hangs_or_talks_nonsense_loses_and_the_tournament_goes_on() {
    let hangs = r#"/bin/sh -c 'echo []; while read line; do :; done'"#;
    let answers_twice = r#"/bin/sh -c 'while read line; do printf "[]\n[]\n"; done'"#;
    for (program, cause) in [
        ("/bin/sh -c 'exit 3'", "ended"),
        ("/bin/cat", "JSON array"),
        (hangs, "no answer"),
        (answers_twice, "more than one line"),
    ] {
        let bots = format!("exec:{program},easy,easy,easy");
        let (status, output, errors) =
            run(&["tournament", "--bots", &bots, "--matches", "2", "--bot-timeout", "100ms", "--json"]);
        assert!(status == 0 && errors.contains(cause), "{program}: {status} {errors}");
        let summary: Value = serde_json::from_str(&output).unwrap();
        assert_eq!((&summary["matches"], &summary["seats"][0]["wins"]), (&json!(2), &json!(0)));
    }
}

#[test]
fn load_sends_a_game_its_own_messages_and_fails_if_it_measured_nothing() {
    let server = Server::start(&[]);
    let board = json!({"width": 9, "height": 1, "bases": [{"team": 1, "x": 0, "y": 0}]});
    let id = server.create(json!({"board": board, "players_per_team": 4}));
    let url = server.url();
    let flags = ["load", "--url", &url, "--match", &id, "--clients", "2", "--duration", "1s", "--json"];
    let (status, _, errors) = run(&flags);
    assert!(status == 1 && errors.contains("--messages"), "{status} {errors}");
    let file = save(server.directory.path(), "messages.jsonl", r#"{"type":"say","data":"hello"}"#);
    let (status, _, errors) = run(&[&flags[..], &["--messages", &file]].concat());
    assert_eq!(status, 0, "{errors}");
}
