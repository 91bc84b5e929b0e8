//! Parties, rematches and lobby controls, on one node and across a cluster.

use futures_util::future::join_all;
use paintwar_client::{Client, Event};
use serde_json::{Value, from_value, json};

use crate::support::*;

fn in_party(preset: &str, size: usize) -> Value {
    json!({"type": "join", "preset": preset, "party": "ours", "party_size": size})
}

fn rematch(client: &Client) -> Value {
    json!({"type": "join", "rematch": client.mirror().welcome().token})
}

fn place(client: &Client) -> (String, Option<u16>) {
    (id_of(client), client.mirror().welcome().team)
}

async fn send(client: &mut Client, message: Value) {
    client.send(&from_value(message).unwrap()).await;
}

/// Each member comes by the next door.
async fn a_party_stays_together_twice(doors: &[&Server]) {
    let _strangers = (doors[0].connect(join("teams")).await, doors[0].connect(join("teams")).await);
    let party = join_all(doors.iter().map(|door| door.connect(in_party("teams", 3)))).await;
    assert!(party.iter().all(|member| place(member) == place(&party[0])));
    let too_soon = doors[1].try_connect(rematch(&party[0]), once()).await.err().unwrap();
    assert!(too_soon.to_string().contains("wrong_phase"), "{too_soon}");
    doors[2].end(&id_of(&party[0]));
    let again = join_all(doors.iter().zip(&party).map(|(door, member)| door.connect(rematch(member)))).await;
    assert!(again.iter().all(|member| place(member) == (id_of(&again[0]), place(&party[0]).1)));
    assert_ne!(id_of(&again[0]), id_of(&party[0]));
    let twice = doors[1].connect(rematch(&party[0])).await;
    assert_eq!(twice.mirror().welcome().token, again[0].mirror().welcome().token);
}

#[tokio::test]
async fn on_one_node() {
    let server = Server::start(&[]);
    a_party_stays_together_twice(&[&server; 3]).await;
}

#[tokio::test]
#[ignore = "needs Valkey"]
async fn across_a_cluster() {
    let valkey = Valkey::start(free_port(), &[]);
    let nodes =
        [(); 3].map(|()| Server::start(&[&format!("cluster={}", valkey.url()), "public_url=ws://127.0.0.1:{port}"]));
    a_party_stays_together_twice(&nodes.each_ref()).await;
}

#[tokio::test]
async fn a_party_that_never_completes_holds_no_seat_and_is_told_so() {
    let server = Server::start(&["party_seconds=2"]);
    let gone = server.socket(&[]).await.sending(in_party("teams", 2)).await;
    eventually("it waits", || (server.metric("parties_waiting") == 1).then_some(())).await;
    drop(gone);
    eventually("it has gone", || (server.metric("parties_waiting") == 0).then_some(())).await;
    let mut alone = server.socket(&[]).await.sending(in_party("teams", 2)).await.sending(json!({"type": "ping"})).await;
    assert_eq!(alone.next().await, Ok(json!({"type": "waiting", "present": 1, "party_size": 2})));
    assert_eq!(server.refusal(in_party("teams", 3)).await, closed(4500, "bad_request"));
    assert_eq!(server.refusal(in_party("classic", 5)).await, closed(4500, "bad_request"));
    assert_eq!((alone.closing().await, server.metric("matches")), (closed(4505, "party_incomplete"), 0));
}

#[tokio::test]
async fn a_private_lobby_is_arranged_outlives_its_creator_and_a_kill_and_is_played_again() {
    let mut server = Server::start(&["seat_hold_seconds=3"]);
    let mut creator = server.connect(json!({"type": "join", "preset": "teams", "private": true})).await;
    let by_code = json!({"type": "join", "code": creator.mirror().welcome().code});
    let (mut friend, mut pest) = (server.connect(by_code.clone()).await, server.connect(by_code.clone()).await);
    send(&mut friend, json!({"type": "remove", "player": 3})).await;
    assert_eq!(until_refused(&mut friend).await, "not_allowed");
    send(&mut creator, json!({"type": "remove", "player": 3})).await;
    assert_eq!(until_refused(&mut pest).await, "removed");
    send(&mut creator, json!({"type": "bots", "level": "hard"})).await;
    wait_for(&mut friend, |event, _| (event == Event::Lobby).then_some(())).await;
    send(&mut friend, json!({"type": "team", "team": 1})).await;
    until(&mut friend, |mirror| mirror.welcome().team == Some(1)).await;

    let (back, left_at) = (resume(&creator), friend.mirror().tick());
    drop(creator);
    until(&mut friend, |mirror| mirror.leader() == Some(2)).await;
    eventually("the hold would have run out", || {
        (server.info(&id_of(&friend))["tick"].as_u64()? > left_at as u64 + 90).then_some(())
    })
    .await;
    server.restart();
    let creator = server.connect(back).await;
    assert_eq!(
        (creator.mirror().welcome().bot_level.as_deref(), creator.mirror().roster()[&2].team),
        (Some("hard"), 1)
    );

    server.end(&id_of(&creator));
    assert_eq!(run(&["replay", "verify", &server.replay(&id_of(&creator))]).0, 0);
    assert_eq!(server.refusal(rematch(&pest)).await, closed(4504, "removed"));
    let again = [server.connect(rematch(&friend)).await, server.connect(rematch(&creator)).await];
    assert_eq!((place(&again[0]), again[0].mirror().welcome().code.is_some()), (place(&again[1]), true));
}

#[tokio::test]
async fn a_rematch_keeps_the_level_of_its_bots_and_its_leader() {
    let server = Server::start(&[]);
    let mut leader = server.connect(json!({"type": "join", "preset": "classic", "private": true})).await;
    let mut friend = server.connect(json!({"type": "join", "code": leader.mirror().welcome().code})).await;
    leader.send(&serde_json::from_value(json!({"type": "bots", "level": "hard"})).unwrap()).await;
    for _ in 0..2 {
        leader.send(&paintwar_protocol::ClientMessage::Start).await;
        until_playing(&mut leader).await;
        server.end(&id_of(&leader));
        friend = server.connect(rematch(&friend)).await;
        leader = server.connect(rematch(&leader)).await;
        until(&mut friend, |mirror| mirror.leader() == Some(2)).await;
        assert_eq!((leader.mirror().leader(), leader.mirror().welcome().bot_level.as_deref()), (Some(2), Some("hard")));
    }
}

#[tokio::test]
async fn a_join_is_safe_to_repeat_and_a_leave_outlasts_a_broken_connection() {
    let server = Server::start(&[]);
    let id = server.create(json!({"preset": "crossing"}));
    let first = json!({"type": "join", "match": id, "key": "the-same-for-both-tries"});
    let lost = server.socket(&[]).await.sending(first.clone()).await.next_of("welcome").await;
    let mut again = server.connect(first).await;
    assert_eq!(
        (again.mirror().welcome().token.as_deref(), &server.info(&id)["people"]),
        (lost["token"].as_str(), &json!(1))
    );
    again.break_connection();
    again.leave().await;
    assert_eq!(server.info(&id)["people"], 0);
}

#[tokio::test]
async fn optional_fields_are_read_as_engines_write_them() {
    let server = Server::start(&[]);
    let zero = json!({"x": 0, "y": 0, "w": 0, "h": 0});
    let first = json!({"type": "join", "preset": "teams", "private": true, "view": zero, "team": null, "party": "", "party_size": 0});
    let code =
        server.socket(&[]).await.sending(first).await.next_of("welcome").await["code"].as_str().unwrap().to_owned();
    let wide: String = code[5..].chars().filter_map(|symbol| char::from_u32(symbol as u32 + 0xfee0)).collect();
    let pasted =
        json!({"type": "join", "code": format!("{}\u{200b}–{wide}", &code[..5]), "private": null, "name": "\u{3164}"});
    let mut socket = server.socket(&[]).await;
    futures_util::SinkExt::send(&mut socket.0, format!("{pasted}\0").into()).await.unwrap();
    assert_eq!(socket.next_of("snapshot").await["roster"][1]["name"], "Guest");
}

#[tokio::test]
async fn a_seats_token_finds_the_rematch_unless_its_player_was_removed() {
    let server = Server::start(&[]);
    let leader = server.connect(json!({"type": "join", "preset": "classic", "private": true})).await;
    let pest = server.connect(json!({"type": "join", "code": leader.mirror().welcome().code})).await;
    let (id, [token, pests_token]) = (id_of(&leader), [&leader, &pest].map(|it| it.mirror().welcome().token.clone()));
    server.ok(&format!("DELETE /v1/matches/{id}/players/2"), Value::Null);
    server.end(&id);
    let again = server.connect(json!({"type": "join", "rematch": token})).await;
    let ask = |token: Option<&str>| server.call_as(token, &format!("GET /v1/matches/{id}/rematch"), Value::Null).1;
    assert_eq!(ask(token.as_deref())["code"], json!(again.mirror().welcome().code));
    assert_eq!([&ask(pests_token.as_deref())["code"], &ask(None)["code"]], ["removed", "unauthorized"]);
}
