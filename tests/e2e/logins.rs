//! What a login is needed for, and that nobody gets a second seat with one.

use paintwar_client::Client;
use serde_json::{Value, json};

use crate::{
    backend::{by, jwt_of, with_jwts},
    support::*,
};

fn rematch_of(client: &Client) -> Value {
    json!({"type": "join", "rematch": client.mirror().welcome().token})
}

fn private(preset: &str) -> Value {
    json!({"type": "join", "preset": preset, "private": true})
}

#[test]
fn reading_a_public_match_takes_a_jwt() {
    let server = with_jwts(&[]);
    let id = server.create(json!({"preset": "classic"}));
    server.end(&id);
    for path in [String::new(), format!("/{id}"), format!("/{id}/tiles"), format!("/{id}/replay")] {
        let status = |token| server.call_as(token, &format!("GET /v1/matches{path}"), Value::Null).0;
        let jwt = jwt_of("ada");
        assert_eq!([status(None), status(Some("a.wrong.token")), status(Some(&jwt))], [401, 401, 200], "{path}");
    }
    let (status, own) = server.call_as(Some(&jwt_of("ada")), "GET /v1/results", Value::Null);
    assert_eq!((status, &own["results"]), (200, &json!([])));
}

async fn every_way_in_leaves_one_seat(first: &Server, second: &Server) {
    let people_in = |id: &str| first.info(id)["people"].as_u64().unwrap();
    let old = first.connect(by("ada", join("instant"))).await;
    first.end(&id_of(&old));

    let quick = first.connect(by("ada", join("crossing"))).await;
    let _stays = first.connect(by("bo", join("crossing"))).await;
    let party = json!({"type": "join", "preset": "teams", "party": "a-secret", "party_size": 2});
    for again in [join("teams"), private("teams"), party] {
        let back = second.connect(by("ada", again)).await;
        assert_eq!(back.mirror().welcome().token, quick.mirror().welcome().token);
    }

    let named = second.create(json!({"preset": "crossing"}));
    let _also_stays = second.connect(by("cy", join_match(&named))).await;
    let _moved = second.connect(by("ada", join_match(&named))).await;
    assert_eq!([people_in(&id_of(&quick)), people_in(&named)], [1, 2]);

    let rematch = first.connect(by("ada", rematch_of(&old))).await;
    assert_eq!([people_in(&named), people_in(&id_of(&rematch))], [1, 1]);
}

#[tokio::test]
async fn a_subject_has_one_seat() {
    let server = with_jwts(&[]);
    every_way_in_leaves_one_seat(&server, &server).await;
}

#[tokio::test]
#[ignore = "needs Valkey"]
async fn a_subject_has_one_seat_in_a_cluster() {
    let valkey = Valkey::start(free_port(), &[]);
    let cluster = format!("cluster={}", valkey.url());
    let [first, second] = [(); 2].map(|()| with_jwts(&[&cluster, "public_url=ws://127.0.0.1:{port}"]));
    every_way_in_leaves_one_seat(&first, &second).await;
}

#[tokio::test]
async fn a_rematch_takes_its_player_s_jwt_and_a_roster_s_consent() {
    let server = with_jwts(&[]);
    for is_asked_for in [false, true] {
        let id = server.create(json!({"preset": "classic", "roster": [{"subject": "ada"}], "rematch": is_asked_for}));
        let ada = server.connect(by("ada", join_match(&id))).await;
        assert_eq!(ada.mirror().welcome().no_rematch, !is_asked_for);
        server.end(&id);
        assert_eq!(server.refusal(rematch_of(&ada)).await, closed(4501, "unauthorized"));
        if is_asked_for {
            assert_eq!(server.refusal(by("eve", rematch_of(&ada))).await, closed(4501, "unauthorized"));
            assert_ne!(id_of(&server.connect(by("ada", rematch_of(&ada))).await), id);
        } else {
            assert_eq!(server.refusal(by("ada", rematch_of(&ada))).await, closed(4505, "not_allowed"));
        }
    }
}

#[tokio::test]
async fn a_removed_subject_stays_out_of_that_match_across_a_kill() {
    let mut server = with_jwts(&[]);
    let id = server.create(json!({"preset": "crossing"}));
    let _eve = server.try_connect(by("eve", join_match(&id)), once()).await.unwrap();
    server.ok(&format!("DELETE /v1/matches/{id}/players/1"), Value::Null);
    assert_eq!(server.refusal(by("eve", join_match(&id))).await, closed(4504, "removed"));
    server.restart();
    assert_eq!(server.refusal(by("eve", join_match(&id))).await, closed(4504, "removed"));
    server.connect(by("eve", join("classic"))).await;
}

#[test]
fn metrics_take_a_token_from_all_but_this_machine() {
    let token = "a-token-that-only-reads-metrics";
    let server = Server::start(&[&format!("metrics_token={token}")]);
    let status = |headers: &str| http(server.port, "GET /metrics", headers, "").unwrap().0;
    assert_eq!(status(""), 200);
    for proxied in ["X-Forwarded-For: 192.0.2.1\r\n", "Forwarded: for=192.0.2.1\r\n", "X-Real-IP: 192.0.2.1\r\n"] {
        let statuses = [String::new(), bearer(token), bearer(ADMIN)].map(|token| status(&format!("{proxied}{token}")));
        assert_eq!(statuses, [401, 200, 200], "{proxied}");
    }
    assert_eq!(server.call_as(Some(token), "GET /v1/results", Value::Null).0, 401);
}
