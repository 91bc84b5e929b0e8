//! What one address may take, and what it leaves for the rest.

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::support::*;

const PROXIED: [&str; 2] = ["unlimited_addresses=", "trusted_proxies=127.0.0.1"];

/// The code of the first answer, or `welcome`.
async fn from(server: &Server, address: &str, first: Value) -> (String, Socket) {
    let mut socket = server.socket(&[("X-Forwarded-For", address)]).await.sending(first).await;
    let answer = socket.next().await.unwrap();
    (answer["code"].as_str().filter(|_| answer["type"] == "error").unwrap_or("welcome").into(), socket)
}

fn arena(changes: Value) -> Value {
    let mut first = json!({"type": "join", "preset": "arena", "view": {"x": 0, "y": 0}});
    first.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    first
}

#[tokio::test]
async fn a_match_is_paid_for_before_it_is_made() {
    let server = Server::start(&PROXIED);
    for bad in [json!({"team": 999}), json!({"view": {"x": 0, "y": 0, "w": 999}})] {
        assert_eq!((from(&server, "192.0.2.1", arena(bad)).await.0, server.metric("tiles")), ("bad_request".into(), 0));
    }
    let tries = join_all((0..20).map(|_| from(&server, "192.0.2.2", arena(json!({"private": true}))))).await;
    assert_eq!((tries.iter().filter(|(code, _)| code == "welcome").count(), server.metric("matches")), (3, 3));
    for _ in 0..6 {
        assert_eq!(from(&server, "192.0.2.3", arena(json!({}))).await.0, "welcome");
    }
    assert_eq!(server.metric("matches"), 4);
}

#[tokio::test]
async fn an_address_holds_only_its_share_of_matches_and_playbacks() {
    let server = Server::start(&[&PROXIED[..], &["max_matches=160", "max_share_percent=10"]].concat());
    let finished = server.create(json!({"preset": "classic"}));
    let private = json!({"type": "join", "preset": "classic", "private": true});
    let mut ada = server.connect(join_match(&finished)).await;
    until_playing(&mut ada).await;
    server.end(&finished);
    for (first, share) in [(private, 16), (watch(&finished), 2)] {
        let mut held = Vec::new();
        for _ in 0..share {
            let (code, socket) = from(&server, "192.0.2.1", first.clone()).await;
            assert_eq!(code, "welcome");
            held.push(if first["type"] == "watch" {
                socket.sending(json!({"type": "playback", "speed": 0})).await
            } else {
                socket
            });
        }
        assert_eq!(from(&server, "192.0.2.1", first.clone()).await.0, "over_share");
        assert_eq!(from(&server, "192.0.2.2", first.clone()).await.0, "welcome");
        held.pop().unwrap().sending(json!({"type": "leave"})).await.closing().await;
        let again = async { while from(&server, "192.0.2.1", first.clone()).await.0 != "welcome" {} };
        tokio::time::timeout(PATIENCE, again).await.unwrap();
    }
}

#[test]
fn no_header_skips_the_limits_but_a_host_is_not_metered() {
    let server = Server::start(&[&PROXIED[..], &["max_attempts_per_minute=1"]].concat());
    let made = server.ok("POST /v1/matches", painted_board(4));
    let (route, id) = (format!("GET /v1/matches/{}", made["id"].as_str().unwrap()), made["id"].as_str().unwrap());
    let is_metered = |headers: &str| (0..300).any(|_| http(server.port, &route, headers, "").unwrap().0 == 429);
    assert!(is_metered("X-Forwarded-For: é, 198.51.100.1\r\n") && is_metered("X-Forwarded-For: unknown\r\n"));
    for (address, credentials) in [(2, "Bearer junk"), (3, &format!("Bearer {id}.host.x")), (4, "Basic é")] {
        assert!(is_metered(&format!("X-Forwarded-For: 198.51.100.{address}\r\nAuthorization: {credentials}\r\n")));
    }
    assert!(!is_metered(&format!("X-Forwarded-For: 198.51.100.5\r\n{}", bearer(made["host_token"].as_str().unwrap()))));
    assert_eq!(http(server.port, "GET /healthz", "X-Forwarded-For: 198.51.100.1\r\n", "").unwrap().0, 200);
}

#[test]
fn a_replay_is_charged_by_its_size() {
    let server = Server::start(&[&PROXIED[..], &["max_attempts_per_minute=3"]].concat());
    let made = server.ok("POST /v1/matches", painted_board(8));
    let (id, edits) = (made["id"].as_str().unwrap(), Value::from(vec![json!({"op": "erase", "x": 1, "y": 1}); 27_000]));
    (0..2).for_each(|_| drop(server.step(id, edits.clone())));
    server.end(id);
    let headers = format!("X-Forwarded-For: 192.0.2.1\r\n{}", bearer(made["host_token"].as_str().unwrap()));
    let status = |method| http(server.port, &format!("{method} /v1/matches/{id}/replay"), &headers, "").unwrap().0;
    assert_eq!(["GET", "HEAD", "HEAD"].map(status), [200, 200, 429]);
    assert_eq!(run(&["replay", "verify", &server.replay(id)]).0, 0);
}

#[tokio::test]
async fn a_large_message_counts_for_more_unless_it_is_a_hosts() {
    let server = Server::start(&[]);
    let padded = json!({"type": "ping", "padding": "p".repeat(60_000)});
    let made = server.ok("POST /v1/matches", painted_board(4));
    let mut host = server.socket(&[]).await.sending(json!({"type": "host", "token": made["host_token"]})).await;
    let mut watcher = server.socket(&[]).await.sending(watch(made["id"].as_str().unwrap())).await;
    for _ in 0..20 {
        host = host.sending(padded.clone()).await;
        host.next_of("pong").await;
        let _ = futures_util::SinkExt::send(&mut watcher.0, padded.to_string().into()).await;
    }
    assert_eq!(watcher.closing().await, closed(4003, "too_fast"));
}

#[tokio::test]
async fn bots_count_in_an_address_s_share() {
    let server = Server::start(&[&PROXIED[..], &["max_bots_per_address=7"]].concat());
    let private = json!({"type": "join", "preset": "classic", "private": true});
    let held = [from(&server, "192.0.2.1", private.clone()).await, from(&server, "192.0.2.1", private.clone()).await];
    assert!(held.iter().all(|(code, _)| code == "welcome"));
    assert_eq!(from(&server, "192.0.2.1", private).await.0, "over_share");
    assert_eq!(from(&server, "192.0.2.1", join("crossing")).await.0, "welcome");
}

#[test]
fn an_answer_is_charged_by_its_size() {
    let server = Server::start(&[&PROXIED[..], &["max_attempts_per_minute=1"]].concat());
    for number in 0..40 {
        let toml = format!("extends = 'classic'\ndescription = '{}'", "é".repeat(100_000));
        assert_eq!(
            server.ok(&format!("PUT /v1/presets/p{number}"), json!({"toml": toml}))["description"],
            "é".repeat(500)
        );
    }
    let status = || http(server.port, "GET /v1/presets", "X-Forwarded-For: 192.0.2.1\r\n", "").unwrap().0;
    assert!((0..20).any(|_| status() == 429));
}

#[test]
fn bans_come_in_pages_and_a_preset_with_countless_skills_is_refused() {
    let server = Server::start(&[]);
    for number in 0..5 {
        server.ok("POST /v1/bans", json!({"subject": number.to_string(), "seconds": 600}));
    }
    let first = server.ok("GET /v1/bans?limit=3", Value::Null);
    let rest = server.ok(&format!("GET /v1/bans?limit=3&after={}", first["next"].as_str().unwrap()), Value::Null);
    assert_eq!([&first, &rest].map(|page| page["bans"].as_array().unwrap().len()), [3, 2]);
    let toml: String = (0..1000).map(|number| format!("skills.s{number}.cooldown_seconds = 1\n")).collect();
    assert!(server.call("PUT /v1/presets/many", json!({"toml": toml})).1.to_string().contains("1000 tables"));
}

#[tokio::test]
async fn a_match_with_slow_ticks_moves_to_a_thread_of_its_own_and_ends_there() {
    let server = Server::start(&[]);
    let made = server.ok("POST /v1/matches", painted_board(128));
    let id = made["id"].as_str().unwrap();
    let slow = Value::from(vec![json!({"op": "erase", "x": 1, "y": 1}); 40_000]);
    let step = || drop(server.step(id, slow.clone()));
    eventually("it moves", || (step(), server.metric("heavy_matches") == 1).1.then_some(())).await;
    let tick = server.step(id, json!([]))["tick"].clone();
    assert_eq!(server.end(id)["tick"], tick);
    eventually("its thread ends", || (server.metric("heavy_matches") == 0).then_some(())).await;
}
