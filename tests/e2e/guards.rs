use std::io::{Read, Write};

use futures_util::SinkExt;
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;

use crate::support::*;

#[tokio::test]
async fn sizes_rates_and_names_are_limited_and_counted() {
    let server = Server::start(&["max_frame_bytes=2000", "max_body_bytes=2000", "max_messages_per_second=5"]);
    assert_eq!(server.refusal(json!({"type": "join", "name": "n".repeat(2000)})).await, closed(4500, "too_large"));
    assert_eq!(server.call("POST /v1/matches", json!({"preset": "p".repeat(2000)})).0, 413);
    for name in ["n".repeat(33), "two\nlines".into(), "\u{202e}backwards".into()] {
        assert_eq!(
            server.refusal(json!({"type": "join", "preset": "classic", "name": name})).await,
            closed(4500, "bad_name")
        );
    }
    let mut pinger = server.socket(&[]).await.sending(join("classic")).await;
    for _ in 0..200 {
        pinger.0.feed(Message::Ping(Default::default())).await.unwrap();
    }
    pinger.0.flush().await.unwrap();
    assert_eq!(pinger.closing().await, closed(4003, "too_fast"));
    assert_eq!(["too_large", "bad_name", "too_fast"].map(|code| server.refusals(code)), [2, 3, 1]);
}

#[tokio::test]
async fn a_bad_message_closes_only_a_connection_that_has_not_been_admitted() {
    let server = Server::start(&[]);
    assert_eq!(server.refusal(json!({"type": "dance"})).await, closed(4500, "unknown_type"));
    assert_eq!(server.refusal(json!(["join"])).await, closed(4500, "bad_request"));
    assert_eq!(server.refusal(join("chess")).await, closed(4502, "not_found"));
    // As Unity and Godot write it.
    let first = json!({"type": "join", "preset": "classic", "match": "", "team": 2.0, "unknown": [1]});
    let mut socket = server.socket(&[]).await.sending(first).await;
    let welcome = socket.next_of("welcome").await;
    assert_eq!(welcome["team"], 2);
    server.connect(json!({"type": "watch", "match": welcome["match"], "code": "", "feed": ""})).await;
    for bad in [json!({"type": "move", "dir": "sideways"}), json!({"type": "move", "dir": "up", "seq": 1.5})] {
        socket = socket.sending(bad).await;
        assert_eq!(socket.next_of("error").await["code"], "bad_request");
    }
    socket.sending(json!({"type": "ping"})).await.next_of("pong").await;
}

#[test]
fn a_body_that_is_broken_is_not_called_too_large() {
    let server = Server::start(&[]);
    let (mut caller, mut answer) = (std::net::TcpStream::connect(("127.0.0.1", server.port)).unwrap(), String::new());
    let head = format!("POST /v1/matches HTTP/1.1\r\nHost: x\r\n{}", bearer(ADMIN));
    caller.write_all(format!("{head}Transfer-Encoding: chunked\r\n\r\nzz\r\n").as_bytes()).unwrap();
    caller.read_to_string(&mut answer).unwrap();
    assert!(answer.starts_with("HTTP/1.1 400") && answer.contains("the body cannot be read"), "{answer}");
}

#[tokio::test]
async fn slow_headers_and_a_missing_first_message_time_out() {
    let server = Server::start(&["header_seconds=1", "first_message_seconds=1"]);
    let mut dawdler = std::net::TcpStream::connect(("127.0.0.1", server.port)).unwrap();
    dawdler.write_all(b"GET /healthz HTTP/1.1\r\nHo").unwrap();
    assert_eq!(server.socket(&[]).await.closing().await, closed(4002, "request_timeout"));
    dawdler.read_to_end(&mut Vec::new()).unwrap();
    eventually("it is counted", || (server.refusals("header_timeout") == 1).then_some(())).await;
}

#[tokio::test]
async fn connections_matches_and_tiles_are_capped() {
    let server = Server::start(&["max_connections=3", "max_matches=2", "max_tiles=2600"]);
    let only = |count| {
        eventually("connections have closed", {
            let server = &server;
            move || (server.metric("connections") == count).then_some(())
        })
    };
    let id = id_of(&server.connect(join("instant")).await);
    assert_eq!(server.call("POST /v1/matches", painted_board(11)).1["code"], "too_many_tiles");
    only(1).await;
    server.create(painted_board(10));
    assert_eq!(server.refusal(join("crossing")).await, closed(4001, "too_many_matches"));
    only(1).await;
    let _held = (server.connect(watch(&id)).await, server.connect(watch(&id)).await, server.connect(watch(&id)).await);
    assert_eq!(server.refusal(watch(&id)).await, closed(4001, "too_many_connections"));
    assert_eq!((server.call("GET /v1/presets", Value::Null).0, server.call("GET /healthz", Value::Null).0), (503, 200));
}

#[tokio::test]
async fn a_forwarded_address_counts_only_from_a_trusted_proxy() {
    let limits = ["unlimited_addresses=", "max_connections_per_address=1", "max_attempts_per_minute=2"];
    let from = async |server: &Server, forwarded: &str, first: Value| {
        let mut socket = server.socket(&[("X-Forwarded-For", forwarded)]).await.sending(first).await;
        (socket.next().await.unwrap()["code"].as_str().unwrap_or("admitted").to_owned(), socket)
    };
    let direct = Server::start(&limits);
    let (first, _held) = from(&direct, "192.0.2.1", join("classic")).await;
    assert_eq!([first, from(&direct, "192.0.2.2", join("classic")).await.0], ["admitted", "too_many_from_address"]);

    let proxied = Server::start(&[&limits[..], &["trusted_proxies=127.0.0.1"]].concat());
    let (first, _held) = from(&proxied, "192.0.2.1", join("classic")).await;
    assert_eq!([first, from(&proxied, "192.0.2.2", join("classic")).await.0], ["admitted", "admitted"]);
    assert_eq!(from(&proxied, "198.51.100.7, 192.0.2.1", join("classic")).await.0, "too_many_from_address");

    let guessed = Server::start(&["unlimited_addresses=", "max_attempts_per_minute=2"]);
    for expected in ["not_found", "not_found", "too_many_attempts"] {
        assert_eq!(guessed.refusal(json!({"type": "watch", "code": "ABCDE12345"})).await.1, expected);
    }
}

#[tokio::test]
async fn origins_can_be_restricted_and_the_page_turned_off() {
    let server = Server::start(&["allowed_origins=https://game.example", "page=false"]);
    let preflight = |origin: &str| {
        let headers = format!("Origin: {origin}\r\nAccess-Control-Request-Method: POST\r\n");
        http(server.port, "OPTIONS /v1/matches", &headers, "").unwrap().1
    };
    assert!(preflight("https://game.example").contains("access-control-allow-origin: https://game.example"));
    assert!(!preflight("https://other.example").contains("access-control-allow-origin"));
    server.socket(&[("Origin", "https://game.example")]).await;
    let request =
        tokio_tungstenite::tungstenite::ClientRequestBuilder::new(format!("{}/v1/ws", server.url()).parse().unwrap());
    assert!(tokio_tungstenite::connect_async(request.with_header("Origin", "https://other.example")).await.is_err());
    assert_eq!((server.refusals("bad_origin"), server.call("GET /", Value::Null).0), (1, 404));
}

#[tokio::test]
async fn playbacks_leave_room_for_matches_and_a_stranger_sends_no_body() {
    let server = Server::start(&["max_matches=7"]);
    let id = server.create(json!({"preset": "classic"}));
    let mut ada = server.connect(join_match(&id)).await;
    until(&mut ada, |mirror| mirror.phase_ends_at().is_some()).await;
    let mut stranger = std::net::TcpStream::connect(("127.0.0.1", server.port)).unwrap();
    write!(
        stranger,
        "POST /v1/matches/{id}/step HTTP/1.0\r\n{}Content-Length: 999\r\n\r\n",
        bearer(&format!("{id}.host.x"))
    )
    .unwrap();
    let mut status = [0; 12];
    stranger.read_exact(&mut status).unwrap();
    assert!(status.ends_with(b"401"));

    server.end(&id);
    let mut viewer =
        server.socket(&[]).await.sending(watch(&id)).await.sending(json!({"type": "playback", "speed": 0})).await;
    assert_eq!(viewer.next_of("welcome").await["playback"], true);
    assert_eq!(server.refusal(watch(&id)).await, closed(4001, "too_many_matches"));
    server.connect(join("classic")).await;
}

#[tokio::test]
async fn joins_and_calls_with_no_token_draw_on_an_address_allowance() {
    let limits = ["unlimited_addresses=", "max_attempts_per_minute=2"];
    // Opening a match is half an attempt, and a join a tenth.
    for (more, matches) in [(None, 2..4), (Some("crowded_addresses=127.0.0.0/24"), 29..40)] {
        let server = Server::start(&[&limits[..], more.as_slice()].concat());
        let mut seated = Vec::new();
        let private = json!({"type": "join", "preset": "classic", "private": true});
        while let Ok(client) = server.try_connect(private.clone(), once()).await {
            seated.push(client);
        }
        assert!(matches.contains(&seated.len()) && server.refusals("too_many_attempts") == 1, "{}", seated.len());
    }

    let server = Server::start(&limits);
    let mut statuses = (0..1000).map(|_| server.call_as(None, "GET /v1/presets", Value::Null).0);
    assert!(statuses.position(|status| status == 429).is_some_and(|allowed| allowed >= 50));
}
