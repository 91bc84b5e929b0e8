use paintwar_client::{Event, Options, State};
use paintwar_protocol::{ClientMessage, Dir, EventKind, Format, Phase, Playback, Rect};
use serde_json::{Value, json};

use crate::support::*;

#[tokio::test]
async fn one_player_cuts_another_off_and_it_is_repaired_once_and_collapses_once() {
    let server = Server::start(&[]);
    let (mut ada, mut bob) = (server.connect(join("crossing")).await, server.connect(join("crossing")).await);
    let mut scores = server.connect(json!({"type": "watch", "match": id_of(&ada), "feed": "scores"})).await;
    until_playing(&mut ada).await;
    ada.walk(Dir::Right).await;
    until(&mut ada, |mirror| mirror.score(1) == 8).await;

    bob.walk(Dir::Down).await;
    let (cut_at, tiles) = until_event(&mut ada, EventKind::Isolated, 1).await;
    assert_eq!((tiles, ada.mirror().score(1), ada.mirror().deadline(5, 1)), (4, 3, Some(cut_at + 60)));
    ada.walk(Dir::Left).await;
    assert_eq!(until_event(&mut ada, EventKind::Restored, 1).await.1, 4);
    assert_eq!(ada.mirror().score(1), 8);

    until(&mut ada, |mirror| mirror.me().unwrap().x == 0).await;
    bob.walk(Dir::Up).await;
    let (cut_at, _) = until_event(&mut ada, EventKind::Isolated, 1).await;
    let late = server.connect(watch(&id_of(&ada))).await;
    assert_eq!(late.mirror().deadline(7, 1), Some(cut_at + 60));
    for client in [&mut ada, &mut bob, &mut scores] {
        assert_eq!(until_event(client, EventKind::Collapsed, 1).await, (cut_at + 60, 4));
        assert_eq!(client.mirror().score(1), 3);
    }
    assert_eq!(bob.mirror().cell(7, 1).unwrap().state(), State::Neutral);
    assert!(scores.mirror().cells().is_empty());
}

#[tokio::test]
async fn a_private_match_is_joined_by_its_code_and_started_by_its_creator() {
    let server = Server::start(&[]);
    let mut ada = server.connect(json!({"type": "join", "preset": "instant", "private": true, "name": "Ada"})).await;
    let (id, code) = (id_of(&ada), ada.mirror().welcome().code.clone().unwrap());
    for first in [watch(&id), join_match(&id), json!({"type": "watch", "match": id, "code": "0000000000"})] {
        assert_eq!(server.refusal(first).await, closed(4501, "unauthorized"));
    }
    assert_eq!(server.call_as(None, "GET /v1/matches", Value::Null).1["matches"], json!([]));
    assert_eq!(server.call_as(None, &format!("GET /v1/matches/{id}"), Value::Null).0, 401);

    let typed = format!("{}-{}", &code[..5], &code[5..]).to_lowercase();
    let mut bob = server.connect(json!({"type": "join", "code": typed})).await;
    bob.send(&ClientMessage::Start).await;
    assert_eq!(until_refused(&mut bob).await, "not_allowed");
    ada.walk(Dir::Down).await;
    assert_eq!(until_refused(&mut ada).await, "wrong_phase");
    ada.send(&ClientMessage::Start).await;
    until_playing(&mut bob).await;
    until(&mut bob, |mirror| mirror.roster().values().filter(|entry| entry.bot).count() == 2).await;
    // The move that was sent in the lobby is not carried into play.
    assert_eq!(bob.mirror().players().find(|player| player.id == 1).map(|ada| (ada.speed, ada.seq)), Some((0, 0)));
}

#[tokio::test]
async fn skills_are_checked_and_shown() {
    let server = Server::start(&[]);
    let mut ada = server.connect(join("instant")).await;
    until_playing(&mut ada).await;
    ada.cast("cross", Some((12, 16))).await;
    assert_eq!(until_refused(&mut ada).await, "out_of_reach");
    ada.cast("fireball", None).await;
    assert_eq!(until_refused(&mut ada).await, "unknown_skill");
    ada.cast("cross", None).await;
    let (tick, cast) = wait_for(&mut ada, |event, _| {
        let Event::Tick(tick) = event else { return None };
        Some((tick.tick, tick.casts.into_iter().find(|cast| cast.player == 1)?))
    })
    .await;
    assert_eq!((cast.x, cast.y, cast.ready_at, ada.mirror().score(1)), (12, 15, tick + 120, 25 + 7));
    ada.cast("cross", None).await;
    assert_eq!(until_refused(&mut ada).await, "cooling_down");
    assert_eq!(server.connect(resume(&ada)).await.mirror().ready_at(1, "cross"), tick + 120);
}

#[tokio::test]
async fn a_match_ends_frees_all_it_held_and_can_be_played_back() {
    let server = Server::start(&[]);
    let mut ada = server.connect(join("brief")).await;
    let id = id_of(&ada);
    let mut slow = server.connect(json!({"type": "watch", "match": id, "feed": "scores", "rate": 2})).await;
    let (end, slow_end) = tokio::join!(until_end(&mut ada), until_end(&mut slow));
    assert!(end.durable && end == slow_end && end.standings.last().unwrap().rank == 4, "{end:?}");
    assert!(slow.traffic().frames <= 10, "{:?}", slow.traffic());
    eventually("the match is freed", || (server.metric("matches") + server.metric("tiles") == 0).then_some(())).await;
    assert_eq!(server.call_as(None, &format!("GET /v1/matches/{id}"), Value::Null).1["phase"], "finished");
    assert_eq!(server.refusal(resume(&ada)).await, closed(4505, "wrong_phase"));

    let mut viewer = server.connect(watch(&id)).await;
    assert_eq!((viewer.mirror().welcome().last_tick, viewer.mirror().tick()), (end.tick, 0));
    assert_eq!(viewer.mirror().welcome().start_tick, end.tick - ada.mirror().welcome().rules.duration_ticks);
    for tick in [30, 10] {
        viewer.send(&ClientMessage::Playback(Playback::new(Some(0.0), Some(tick)))).await;
        until_snapshot(&mut viewer).await;
        assert_eq!((viewer.mirror().tick(), viewer.mirror().phase()), (tick, Phase::Playing));
    }
    viewer.send(&ClientMessage::Playback(Playback::new(Some(8.0), None))).await;
    assert_eq!(until_end(&mut viewer).await, end);
    assert_eq!(viewer.mirror().cells(), ada.mirror().cells());
}

#[tokio::test]
async fn a_viewport_holds_what_the_whole_board_does_in_either_format() {
    let server = Server::start(&[]);
    let id = server.create(painted_board(200));
    let mut whole = server.connect(watch(&id)).await;
    let first = json!({"type": "watch", "match": id, "view": {"x": 40, "y": 40, "w": 30, "h": 10}});
    let packed = Options { format: Format::MessagePack, ..Options::default() };
    let mut part = server.try_connect(first, packed).await.unwrap();
    assert_eq!(part.mirror().view(), Rect { x: 32, y: 32, w: 64, h: 32 });
    server.step(&id, comb(200, true));
    server.step(&id, json!([{"op": "erase", "x": 100, "y": 0}]));
    part.set_view(Rect { x: 70, y: 50, w: 500, h: 40 }).await;
    wait_for(&mut part, |event, _| (event == Event::View).then_some(())).await;
    until(&mut whole, |mirror| mirror.tick() == 2).await;
    assert_eq!(
        (part.mirror().view(), part.mirror().scores()),
        (Rect { x: 64, y: 32, w: 136, h: 64 }, whole.mirror().scores())
    );
    for (x, y) in (64..200).flat_map(|x| (32..96).map(move |y| (x, y))) {
        let [seen, expected] =
            [&part, &whole].map(|client| (client.mirror().cell(x, y), client.mirror().deadline(x, y)));
        assert_eq!(seen, expected);
    }
    assert_eq!(part.mirror().deadline(150, 50), Some(5));

    let huge = server.create(json!({"board": {"width": 1025, "height": 1024, "bases": [{"team": 1, "x": 0, "y": 0}]}}));
    assert_eq!(server.refusal(watch(&huge)).await, closed(4505, "view_required"));
}

#[tokio::test]
async fn people_drop_into_an_arena_and_bots_take_the_seats_that_they_leave() {
    let directory = tempfile::tempdir().unwrap();
    save(directory.path(), "arena.toml", "extends = 'instant'\nmatch.drop_in = true");
    let server = Server::start_in(directory, &[]);
    let mut ada = server.connect(join("arena")).await;
    until_playing(&mut ada).await;
    let bob = server.connect(join("arena")).await;
    assert_eq!(id_of(&bob), id_of(&ada));
    let people = |mirror: &paintwar_client::Mirror| mirror.roster().values().filter(|entry| !entry.bot).count();
    until(&mut ada, |mirror| people(mirror) == 2 && mirror.roster().len() == 4).await;
    bob.leave().await;
    until(&mut ada, |mirror| people(mirror) == 1 && mirror.roster().len() == 4).await;
}

#[tokio::test]
async fn ticks_that_are_sent_together_leave_every_client_exact() {
    let mut server = Server::start(&[]);
    let upload = |ticks| json!({"toml": format!("extends = 'classic'\nmatch = {{ lobby_seconds = 0, ticks_per_send = {ticks} }}")});
    assert!(server.call("PUT /v1/presets/thrifty", upload(5)).1.to_string().contains("match.ticks_per_send"));
    server.ok("PUT /v1/presets/thrifty", upload(4));
    let mut ada = server.connect(join("thrifty")).await;
    until(&mut ada, |mirror| mirror.tick() > 9).await;
    ada.send(&ClientMessage::Sync).await;
    until_snapshot(&mut ada).await;
    server.restart();
    until(&mut ada, |mirror| mirror.welcome().epoch > 1 && mirror.tick() > 30).await;
    assert_eq!(ada.mirror().welcome().ticks_per_send, 4);
    let result = server.end(&id_of(&ada));
    assert_eq!(json!(until_end(&mut ada).await.tick), result["tick"]);
    assert_eq!(json!(ada.mirror().score(1)), result["scores"][0]["score"]);
}
