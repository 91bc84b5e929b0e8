//! The HTTP API, and matches that a host edits.

use paintwar_protocol::{ClientMessage, Edit, EditBatch, EventKind, Op, Rect};
use serde_json::{Value, json};

use crate::support::*;

#[tokio::test]
async fn a_host_token_opens_its_own_match_alone() {
    let server = Server::start(&[]);
    let [own, other] = [(); 2].map(|()| server.ok("POST /v1/matches", painted_board(4)));
    let (id, token) = (own["id"].as_str().unwrap(), own["host_token"].as_str());
    let (path, step) = (format!("/v1/matches/{id}"), json!({"edits": []}));
    assert_eq!(server.call_as(other["host_token"].as_str(), &format!("POST {path}/step"), step.clone()).0, 401);
    assert_eq!(server.call_as(token, "POST /v1/matches", painted_board(4)).0, 401);
    assert_eq!(server.call_as(token, &format!("POST {path}/step"), step.clone()), (200, json!({"tick": 1})));
    assert_eq!(server.call_as(token, &format!("GET {path}/replay"), Value::Null).0, 409);
    assert_eq!(server.refusal(join_match(id)).await, closed(4505, "not_allowed"));
    assert_eq!(server.call_as(token, &format!("DELETE {path}"), Value::Null).1["tick"], 1);
    assert_eq!(server.call_as(token, &format!("GET {path}/replay"), Value::Null).0, 200);
    assert_eq!(server.call_as(token, &format!("POST {path}/step"), step).0, 409);
    assert_eq!(server.call("GET /v1/matches/0000000000000000", Value::Null).0, 404);
}

#[tokio::test]
async fn retries_are_harmless_and_refusals_name_their_cause() {
    let server = Server::start(&[]);
    let keyed = |side| {
        let mut request = painted_board(side);
        request["key"] = "order 1".into();
        server.call("POST /v1/matches", request)
    };
    let (status, created) = keyed(4);
    assert_eq!((status, keyed(4), keyed(5).0), (201, (201, created.clone()), 409));
    let step = |body| server.call(&format!("POST /v1/matches/{}/step", created["id"].as_str().unwrap()), body);
    for (tick, status) in [(1, 200), (1, 200), (3, 409), (2, 200)] {
        assert_eq!(step(json!({"tick": tick, "edits": []})).0, status);
    }
    let good = json!({"op": "erase", "x": 1, "y": 1});
    for (body, cause) in [
        (
            json!({"edits": [good, {"op": "erase", "x": 4, "y": 0}]}),
            "edit 1: the rectangle x=4 y=0 w=1 h=1 leaves the 4×4 board",
        ),
        (json!({"edits": [good, {"op": "paint", "x": 1, "y": 0}]}), "edit 1: `paint` needs a `team`"),
        (json!({"edits": [{"op": "erase", "x": -1, "y": 0}]}), "edit 0: the rectangle at x=-1 y=0 leaves the board"),
        (json!({"edits": [good, {"op": "erase", "x": 1, "y": 0, "width": 2}]}), "unknown field `edits[1].width`"),
        (json!({"edit": []}), "unknown field `edit`"),
    ] {
        let (status, answer) = step(body);
        assert!(status == 400 && answer["message"].as_str().unwrap().contains(cause), "{answer}");
    }
    assert_eq!(step(json!({})).1["tick"], 3);
}

#[tokio::test]
async fn a_realtime_host_edits_over_its_socket_and_the_match_expires_once_it_has_left() {
    let server = Server::start(&["idle_match_seconds=2"]);
    let mut request = painted_board(4);
    request["clock"] = "realtime".into();
    let created = server.ok("POST /v1/matches", request);
    let mut host = server.connect(json!({"type": "host", "token": created["host_token"]})).await;
    let mut watcher = server.connect(watch(&id_of(&host))).await;
    let cut = ClientMessage::Edit(EditBatch::new(vec![Edit::rect(Op::Erase, 0, Rect { x: 1, y: 0, w: 1, h: 4 })], 0));
    watcher.send(&cut).await;
    assert_eq!(until_refused(&mut watcher).await, "not_allowed");
    assert_eq!(server.call(&format!("POST /v1/matches/{}/step", id_of(&host)), json!({})).1["code"], "wrong_clock");
    host.send(&cut).await;
    assert_eq!(until_event(&mut host, EventKind::Collapsed, 1).await.1, 8);
    drop(host);
    assert_eq!(until_end(&mut watcher).await.reason, "abandoned");
}

#[tokio::test]
async fn lists_and_results_are_paged() {
    let server = Server::start(&["in_memory=true"]);
    let mut ids: Vec<_> = (0..5).map(|_| server.create(json!({"preset": "classic"}))).collect();
    server.create(painted_board(4));
    ids.sort();
    let collect = |token, route: &str, list: &str| {
        let (mut after, mut found) = (String::new(), Vec::new());
        loop {
            let page = server.call_as(token, &format!("GET {route}?limit=2&after={after}"), Value::Null).1;
            found.extend(page[list].as_array().unwrap().iter().map(|entry| entry["id"].as_str().unwrap().to_owned()));
            match page["next"].as_str().filter(|&next| next != after) {
                Some(next) => after = next.into(),
                None => return found,
            }
        }
    };
    assert_eq!(
        (collect(None, "/v1/matches", "matches"), collect(Some(ADMIN), "/v1/matches", "matches").len()),
        (ids.clone(), 6)
    );
    ids.iter().for_each(|id| drop(server.end(id)));
    assert_eq!(collect(Some(ADMIN), "/v1/results", "results"), ids);
    assert_eq!(server.call(&format!("GET /v1/matches/{}/replay", ids[0]), Value::Null).0, 404);
    assert!(!server.data().exists());
}

#[test]
fn the_committed_schemas_are_fresh_and_have_exactly_the_routes_that_exist() {
    let server = Server::start(&[]);
    for name in ["schema.json", "openapi.json"] {
        let (served, path) =
            (http(server.port, &format!("GET /v1/{name}"), "", "").unwrap().2, format!("docs/api/{name}"));
        if std::env::var_os("UPDATE_SCHEMAS").is_some() {
            std::fs::write(&path, &served).unwrap();
        }
        assert!(std::fs::read(&path).unwrap() == served, "{path} is stale: run the tests with UPDATE_SCHEMAS=1");
    }
    let (document, manual) =
        (server.ok("GET /v1/openapi.json", Value::Null), std::fs::read_to_string("docs/http.md").unwrap());
    let mut described = Vec::new();
    for (path, methods) in document["paths"].as_object().unwrap() {
        for method in ["GET", "POST", "PUT", "PATCH", "DELETE"] {
            let route = format!("{method} {}", path.replace("{id}", "ID").replace("{name}", "NAME"));
            let route = route.replace("{player}", "N").replace("{list}", "LIST").replace("{season}", "N");
            let route = route.replace("{preset}", "PRESET").replace("{subject}", "SUBJECT");
            let exists = ![404, 405].contains(&server.call_as(None, &route.replace("PRESET", "duel"), Value::Null).0);
            assert_eq!(methods.get(method.to_lowercase()).is_some(), exists, "{route}");
            described.extend(exists.then_some(route));
        }
    }
    let listed = manual.lines().filter_map(|line| Some(line.strip_prefix("| `")?.split_once('`')?.0));
    let mut listed: Vec<_> = listed.filter(|cell| cell.contains(" /")).collect();
    listed.sort_unstable();
    described.sort_unstable();
    assert_eq!(listed, described);
}

#[tokio::test]
async fn a_turn_based_backend_needs_no_socket() {
    let mut server = Server::start(&[]);
    let board = json!({"width": 6, "height": 2, "grace_ticks": 9, "bases": [{"team": 1, "x": 0, "y": 0}]});
    let made = server.ok("POST /v1/matches", json!({"board": board, "clock": "manual"}));
    let call = |server: &Server, method: &str, rest: &str, body| {
        server.call_as(
            made["host_token"].as_str(),
            &format!("{method} /v1/matches/{}/{rest}", made["id"].as_str().unwrap()),
            body,
        )
    };
    let get = |server: &Server, rest: &str| call(server, "GET", rest, Value::Null);
    call(&server, "POST", "step", json!({"edits": [{"op": "paint", "team": 1, "x": 0, "y": 0, "w": 6}]}));
    assert_eq!(get(&server, "analysis?team=1").1["necks"][0], json!({"x": 1, "y": 0, "cuts_off": 4}));

    let cut = json!({"edits": [{"op": "block", "x": 2, "y": 0, "player": 5}], "tick": 2, "changes": true});
    let (_, answer) = call(&server, "POST", "step", cut.clone());
    assert_eq!((&answer["tiles"], &answer["scores"][0]["delta"]), (&json!([2, 1, 7, 3, 3, 10]), &json!(-4)));
    server.restart();
    assert_eq!(call(&server, "POST", "step", cut.clone()).1, answer);
    server.restart();
    let (_, again) = call(&server, "POST", "step", cut);
    assert!(again == answer || again["incomplete"] == true && again["tiles"].is_null(), "{again}");

    assert_eq!(get(&server, "analysis?team=1").1["repairs"], json!([{"tiles": [7, 8, 9], "saves": 3, "deadline": 11}]));
    let part = (200, json!({"tick": 2, "tiles": [2, 1, 7, 3, 1, 10], "deadlines": [3, 1, 11]}));
    assert_eq!(get(&server, "tiles?x=2&y=0&w=2&h=2"), part);
    for bad in ["tiles?x=5&y=0&w=2", "tiles?w=2", "tiles?left=1", "analysis?team=2", "analysis"] {
        assert_eq!(get(&server, bad).0, 400, "{bad}");
    }
    for _ in 0..2 {
        let (_, result) = call(&server, "POST", "finish", json!({"draw": true, "data": "agreed"}));
        assert_eq!(
            (&result["winner"], &result["data"], &result["credits"][0]["cut"]),
            (&Value::Null, &json!("agreed"), &json!(3))
        );
    }
    assert_eq!(get(&server, "tiles?x=2&y=0&w=2&h=2"), part);
    assert_eq!(run(&["replay", "verify", &server.replay(made["id"].as_str().unwrap())]).0, 0);
}

#[tokio::test]
async fn the_client_sends_again_exactly_the_edits_that_a_kill_lost() {
    let mut server = Server::start(&[]);
    let board = json!({"width": 50, "height": 50, "bases": [{"team": 1, "x": 0, "y": 0}]});
    let made = server.ok("POST /v1/matches", json!({"board": board, "tick_rate": 60}));
    let mut host = server.connect(json!({"type": "host", "token": made["host_token"]})).await;
    let every_tile: Vec<_> =
        (0..2500).map(|n| Edit::stroke(Op::Paint, 1, (n % 50, n / 50), (n % 50, n / 50), 0).by(1)).collect();
    let mut rewinds = 0;
    // Each pair counts the board only if its halves come once each, in different ticks.
    for pair in 1..=9 {
        for edits in [vec![Edit::board(Op::Erase, 1)], every_tile.clone()] {
            let seq = host.edit(edits).await.unwrap();
            until(&mut host, |mirror| mirror.edit_seq() >= seq).await;
        }
        if pair % 3 == 0 {
            server.restart();
            rewinds += u32::from(until_snapshot(&mut host).await);
            until(&mut host, |mirror| mirror.edit_seq() == 2 * pair).await;
        }
    }
    assert!(rewinds > 0);
    assert_eq!(server.info(made["id"].as_str().unwrap())["credits"][0]["painted"], 9 * 2499);
}
