//! What goes wrong with seats and sockets on real networks.

use futures_util::{StreamExt, future::join_all};
use paintwar_client::{Event, Options};
use paintwar_protocol::{ClientMessage, Dir};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;

use crate::support::*;

#[tokio::test]
async fn joins_that_race_fill_each_match_exactly() {
    let server = Server::start(&[]);
    let clients = join_all((0..20).map(|_| server.connect(join("crossing")))).await;
    let mut seats: Vec<_> = clients.iter().map(|client| (id_of(client), client.mirror().welcome().team)).collect();
    seats.sort();
    seats.dedup();
    assert_eq!((seats.len(), server.metric("matches")), (20, 10));

    let id = server.create(json!({"preset": "crossing"}));
    let tries = join_all((0..10).map(|_| server.try_connect(join_match(&id), Options::default()))).await;
    assert_eq!(tries.iter().flatten().count(), 2);
}

#[tokio::test]
async fn a_lobby_drops_its_ghost_and_nobody_is_matched_with_it() {
    let server = Server::start(&["lobby_hold_seconds=2"]);
    let ghost = server.connect(join("crossing")).await;
    let (id, token, mut watcher) = (id_of(&ghost), resume(&ghost), server.connect(watch(&id_of(&ghost))).await);
    drop(ghost);
    until(&mut watcher, |mirror| !mirror.roster()[&1].connected).await;
    let next = server.connect(join("crossing")).await;
    assert_ne!(id_of(&next), id);
    assert_eq!(until_end(&mut watcher).await.reason, "abandoned");
    assert!(server.refusal(token).await.0 >= 4500);
    eventually("the dead match is unlisted", || {
        (server.ok("GET /v1/matches", Value::Null)["matches"][1].is_null()).then_some(())
    })
    .await;
}

#[tokio::test]
async fn a_seat_outlives_wrong_tokens_and_old_sockets_and_a_bot_keeps_it_warm() {
    let server = Server::start(&[]);
    let mut old = server.socket(&[]).await.sending(join("instant")).await;
    let welcome = old.next_of("welcome").await;
    let (id, token) = (welcome["match"].as_str().unwrap(), welcome["token"].as_str().unwrap());
    let mut watcher = server.connect(watch(id)).await;
    let mut ada = server.connect(json!({"type": "resume", "token": token})).await;
    assert_eq!(old.closing().await, closed(4503, "replaced"));
    drop(old);
    until_playing(&mut ada).await;
    let seq = ada.walk(Dir::Stop).await.unwrap();
    until(&mut ada, |mirror| mirror.me().unwrap().seq == seq).await;
    assert!(ada.mirror().roster()[&1].connected);

    drop(ada);
    until(&mut watcher, |mirror| mirror.score(1) > 25).await;
    for wrong in [format!("{token}0"), token.replace(".1.", ".2."), format!("{id}.1."), String::new()] {
        assert_eq!(server.refusal(json!({"type": "resume", "token": wrong})).await, closed(4501, "unauthorized"));
    }
    let mut back = server.connect(json!({"type": "resume", "token": token})).await;
    assert_eq!(back.mirror().me().map(|me| (me.id, me.seq)), Some((1, seq)));
    until(&mut back, |mirror| mirror.me().unwrap().speed == 0).await;
    back.break_connection();
    until_snapshot(&mut back).await;
    assert!(back.mirror().roster()[&1].connected);
}

#[tokio::test]
async fn a_seat_is_freed_by_leaving_by_time_or_by_an_admin() {
    let server = Server::start(&["seat_hold_seconds=1"]);
    let id = server.create(json!({"preset": "classic"}));
    let mut stays = server.connect(join_match(&id)).await;
    let (leaves, drops) = (server.connect(join_match(&id)).await, server.connect(join_match(&id)).await);
    let mut removed = server.socket(&[]).await.sending(join_match(&id)).await;
    until_playing(&mut stays).await;
    let tokens = [resume(&leaves), resume(&drops)];
    leaves.leave().await;
    drop(drops);
    assert_eq!(server.call(&format!("DELETE /v1/matches/{id}/players/4"), Value::Null).0, 204);
    assert_eq!(removed.closing().await, closed(4504, "removed"));
    until(&mut stays, |mirror| mirror.roster().values().filter(|entry| entry.bot).count() == 3).await;
    for token in tokens {
        assert_eq!(server.refusal(token).await, closed(4501, "unauthorized"));
    }
}

#[tokio::test]
async fn a_slow_reader_skips_to_a_snapshot_and_a_healthy_one_misses_nothing() {
    let server = Server::start(&[]);
    let id = server.create(painted_board(400));
    let (mut slow, mut healthy) =
        (server.try_connect(watch(&id), thin_link()).await.unwrap(), server.connect(watch(&id)).await);
    // Each of these ticks is several times the limit of a queue.
    for tick in 1..=7 {
        server.step(&id, comb(400, tick % 2 == 1));
        assert!(matches!(healthy.next().await, Ok(Event::Tick(update)) if update.tick == tick));
    }
    until_snapshot(&mut slow).await;
    assert_eq!((slow.mirror().tick(), slow.mirror().cells()), (7, healthy.mirror().cells()));
    assert_eq!(server.metric("resyncs_total"), 1);
}

#[tokio::test]
async fn a_busy_large_snapshot_finishes_on_a_thin_link_while_ticks_go_on() {
    let server = Server::start(&[]);
    let id = server.create(painted_board(1024));
    server.step(&id, comb(256, true));
    let joining = join_all((0..4).map(|_| server.try_connect(watch(&id), thin_link())));
    let stepping = async {
        for x in 0..10 {
            server.step(&id, json!([{"op": "destroy", "x": 500 + x, "y": 500}]));
            tokio::task::yield_now().await;
        }
    };
    for mut client in tokio::join!(joining, stepping).0.into_iter().map(Result::unwrap) {
        until(&mut client, |mirror| mirror.tick() == 11).await;
        assert_eq!(server.info(&id)["checksum"], client.mirror().checksum());
    }
}

#[tokio::test]
async fn a_paused_client_gets_no_backlog() {
    let server = Server::start(&[]);
    let id = server.create(painted_board(8));
    let mut tab = server.connect(watch(&id)).await;
    tab.send(&ClientMessage::Pause).await;
    tab.send(&ClientMessage::Ping { id: 7 }).await;
    assert!(matches!(tab.next().await, Ok(Event::Pong(pong)) if (pong.id, pong.tick) == (7, 0)));
    (1..=5).for_each(|tick| drop(server.step(&id, comb(8, tick % 2 == 1))));
    tab.send(&ClientMessage::Sync).await;
    assert_eq!((tab.next().await, tab.mirror().tick()), (Ok(Event::Snapshot { rewound: false }), 5));
}

#[tokio::test]
async fn a_quiet_lobby_has_heartbeats_and_a_silent_client_is_let_go() {
    let server = Server::start(&["silence_seconds=2"]);
    let mut silent = server.socket(&[]).await.sending(join("crossing")).await;
    let mut awake =
        server.socket(&[]).await.sending(json!({"type": "join", "preset": "classic", "private": true})).await;
    while server.refusals("silent") == 0 {
        while !matches!(awake.0.next().await.unwrap().unwrap(), Message::Ping(_)) {}
    }
    awake.sending(json!({"type": "ping", "id": 3.0})).await.next_of("pong").await;
    assert_eq!(silent.closing().await, closed(4002, "silent"));
}

#[tokio::test]
async fn sigterm_drains_and_then_says_goodbye() {
    let mut server = Server::start(&[]);
    let (mut ada, id) = (server.connect(join("instant")).await, server.create(painted_board(4)));
    let mut idle = server.socket(&[]).await;
    server.process.signal("TERM");
    eventually("it is not ready", || (server.call("GET /readyz", Value::Null).0 == 503).then_some(())).await;
    assert_eq!(server.call("GET /healthz", Value::Null).0, 200);
    assert_eq!(server.refusal(join("classic")).await, closed(4000, "stopping"));
    assert_eq!(server.step(&id, json!([]))["tick"], 1);
    server.end(&id);
    server.end(&id_of(&ada));
    assert!(until_end(&mut ada).await.durable);
    assert_eq!(idle.closing().await, closed(4000, "stopping"));
    assert_eq!(server.process.exit_code().await, Some(0));
}

#[tokio::test]
async fn a_player_who_was_away_at_the_end_still_gets_the_result() {
    let server = Server::start(&[]);
    let mut ada = server.connect(json!({"type": "join", "preset": "classic", "private": true})).await;
    ada.break_connection();
    let result = server.end(&id_of(&ada));
    assert_eq!((result["tick"].clone(), ada.mirror().welcome().team), (until_end(&mut ada).await.tick.into(), Some(1)));
}

#[tokio::test]
async fn players_with_fixed_teams_fill_the_lobbies_that_suit_them() {
    let (server, mut clients) = (Server::start(&[]), Vec::new());
    for team in [1, 1, 1, 1, 2, 2, 2, 2] {
        clients.push(server.connect(json!({"type": "join", "preset": "crossing", "team": team})).await);
    }
    assert_eq!(server.metric("matches"), 4);
}

#[tokio::test]
async fn a_slow_reader_that_keeps_talking_still_gets_the_result() {
    let server = Server::start(&["first_message_seconds=3"]);
    let id = server.create(painted_board(90));
    let mut options = once();
    options.receive_buffer_bytes = Some(4096);
    let mut watcher = server.try_connect(watch(&id), options).await.unwrap();
    server.step(&id, comb(90, true));
    let result = server.end(&id);
    // A refusal's close would have been given up on by the time that this comes.
    assert_eq!(server.socket(&[]).await.closing().await, closed(4002, "request_timeout"));
    watcher.send(&paintwar_protocol::ClientMessage::Ping { id: 1 }).await;
    until_end(&mut watcher).await;
    assert_eq!(result["checksum"], watcher.mirror().checksum());
}

#[tokio::test]
async fn a_frame_that_breaks_the_protocol_gets_a_close_frame_and_long_headers_are_refused() {
    let server = Server::start(&[]);
    let mut socket = server.socket(&[]).await;
    // A client's frame must be masked, and this one is not.
    tokio::io::AsyncWriteExt::write_all(socket.0.get_mut(), b"\x81\x02{}").await.unwrap();
    assert_eq!(socket.closing().await, closed(1002, "bad_frame"));
    let status = |bytes| http(server.port, "GET /healthz", &format!("X: {}\r\n", "x".repeat(bytes)), "").unwrap().0;
    assert_eq!([status(32_000), status(33_000)], [200, 431]);
}
