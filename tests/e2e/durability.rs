use std::{
    io::{BufRead, BufReader, Write},
    sync::mpsc::{Sender, channel},
    time::Duration,
};

use paintwar_game::Dice;
use paintwar_protocol::{Board, Dir, Edit};
use paintwar_territory::{Engine, Territory};
use serde_json::{Value, json};

use crate::support::*;

fn edits_of(tick: u32) -> Value {
    let mut dice = Dice::new(tick.into());
    let edit =
        |(op, team)| json!({"op": op, "team": team, "x": dice.below(10), "y": dice.below(16), "w": 1 + dice.below(6)});
    [("erase", 0), ("erase", 0), ("paint", 1)].map(edit).into()
}

/// All that a server has answered.
#[derive(Default)]
struct Answered {
    tick: u32,
    created: Vec<String>,
    ended: Vec<String>,
    tokens: Vec<Value>,
}

/// Steps, makes and ends matches as fast as it can, until the server is gone.
fn hammer(port: u16, id: &str, answered: &mut Answered, progress: &Sender<()>) -> Option<()> {
    let ask = |route: &str, body| {
        call(port, Some(ADMIN), route, &body).ok().map(|(_, answer)| answer).filter(Value::is_object)
    };
    loop {
        let tick = answered.tick + 1;
        assert_eq!(
            ask(&format!("POST /v1/matches/{id}/step"), json!({"tick": tick, "edits": edits_of(tick)}))?["tick"],
            tick
        );
        answered.tick = tick;
        let _ = progress.send(());
        if tick.is_multiple_of(4) {
            let other = ask("POST /v1/matches", painted_board(2))?["id"].as_str()?.to_owned();
            answered.created.push(other.clone());
            ask(&format!("DELETE /v1/matches/{other}"), Value::Null)?;
            answered.ended.push(other);
        }
    }
}

#[tokio::test]
async fn fifty_kills_lose_nothing_that_was_answered() {
    let directory = tempfile::tempdir().unwrap();
    // A small arena keeps each of the fifty starts quick.
    save(directory.path(), "arena.toml", "");
    let (mut server, mut dice, mut answered) = (Server::start_in(directory, &[]), Dice::new(50), Answered::default());
    let id = server.create(painted_board(16));
    for _ in 0..50 {
        let (port, hosted, mut socket) = (server.port, id.clone(), server.socket(&[]).await);
        let (progress, steps) = channel();
        let hammering = std::thread::spawn(move || (hammer(port, &hosted, &mut answered, &progress), answered).1);
        socket = socket.sending(json!({"type": "join", "preset": "crossing", "private": true})).await;
        // The moment is some answers in, and then somewhere inside the next request.
        steps.iter().take(dice.below(8) as usize).count();
        std::thread::sleep(Duration::from_micros(dice.below(3000).into()));
        server.process.kill();
        answered = hammering.join().unwrap();
        answered.tokens.extend(socket.next().await.map(|welcome| welcome["token"].clone()));
        server.restart();

        let tick = server.info(&id)["tick"].as_u64().unwrap() as u32;
        assert!(
            tick == answered.tick || tick == answered.tick + 1,
            "tick {tick} after {} were answered",
            answered.tick
        );
        answered.created.drain(..).for_each(|other| drop(server.info(&other)));
        answered.ended.drain(..).for_each(|other| assert_eq!(server.info(&other)["phase"], "finished"));
        for token in answered.tokens.iter().rev().take(2) {
            server.connect(json!({"type": "resume", "token": token})).await;
        }
    }
    assert!(answered.tick > 20 && answered.tokens.len() > 5, "the kills came too early to test anything");
    let result = server.end(&id);
    let board = serde_json::from_value::<Board>(painted_board(16)["board"].take()).unwrap().build().unwrap();
    let mut model = Territory::new(&board, Engine::Reference).unwrap();
    for tick in 1..=result["tick"].as_u64().unwrap() as u32 {
        model.step(&Edit::convert(&serde_json::from_value::<Vec<_>>(edits_of(tick)).unwrap()).unwrap()).unwrap();
    }
    assert_eq!(result["checksum"], model.checksum());
    assert_eq!(run(&["replay", "verify", &server.replay(&id)]).0, 0);
}

#[tokio::test]
async fn a_live_match_goes_on_after_a_crash_and_loses_nothing_in_a_stop() {
    let mut server = Server::start(&[]);
    let mut ada = server.connect(join("instant")).await;
    until_playing(&mut ada).await;
    ada.cast("cross", None).await;
    ada.walk(Dir::Down).await;
    until(&mut ada, |mirror| mirror.tick() >= 50).await;
    let (ready_at, seen) = (ada.mirror().ready_at(1, "cross"), ada.mirror().tick());
    // With the store held up, the ticks from here on are certain to be lost.
    let blocker = rusqlite::Connection::open(server.data().join("paintwar.db")).unwrap();
    blocker.execute_batch("BEGIN IMMEDIATE").unwrap();
    let last_kept = server.info(&id_of(&ada))["tick"].as_u64().unwrap() as u32;
    until(&mut ada, |mirror| mirror.tick() > last_kept).await;
    server.process.kill();
    drop(blocker);
    server.restart();
    assert!(until_snapshot(&mut ada).await, "the client was not told of the rewind");
    let mirror = ada.mirror();
    assert!((seen - 20..=last_kept).contains(&mirror.welcome().epoch_tick), "{seen} went back too far");
    assert_eq!((mirror.welcome().epoch, mirror.ready_at(1, "cross"), mirror.me().unwrap().seq), (2, ready_at, 2));
    assert!(mirror.score(1) >= 32);

    server.process.signal("INT");
    assert_eq!(server.process.exit_code().await, Some(0));
    server.restart();
    assert!(!until_snapshot(&mut ada).await);
    server.end(&id_of(&ada));
    assert!(run(&["replay", "verify", &server.replay(&id_of(&ada))]).1.ends_with("match the record\n"));
}

#[tokio::test]
async fn a_stop_says_goodbye_and_fails_if_the_store_hangs() {
    let mut server = Server::start(&[]);
    let mut ada = server.socket(&[]).await.sending(join("instant")).await;
    let token = ada.next_of("welcome").await["token"].clone();
    let blocker = rusqlite::Connection::open(server.data().join("paintwar.db")).unwrap();
    blocker.execute_batch("BEGIN IMMEDIATE").unwrap();
    server.process.signal("INT");
    assert_eq!(ada.closing().await, closed(4000, "stopping"));
    assert_eq!(server.process.exit_code().await, Some(1));
    eventually("it says why", || server.log.lock().unwrap().contains("could not be written").then_some(())).await;
    drop(blocker);
    server.restart();
    assert_eq!(server.connect(json!({"type": "resume", "token": token})).await.mirror().welcome().epoch, 2);
}

#[tokio::test]
async fn a_call_that_has_begun_is_answered_during_a_stop() {
    let mut server = Server::start(&[]);
    let (id, mut idle) = (server.create(painted_board(4)), server.socket(&[]).await);
    let mut caller = std::net::TcpStream::connect(("127.0.0.1", server.port)).unwrap();
    let head = format!("POST /v1/matches/{id}/step HTTP/1.1\r\nHost: x\r\n{}", bearer(ADMIN));
    write!(caller, "{head}Expect: 100-continue\r\nContent-Length: 2\r\n\r\n").unwrap();
    let mut statuses = BufReader::new(&caller).lines().map_while(Result::ok).filter(|line| line.starts_with("HTTP/"));
    assert_eq!(statuses.next().unwrap(), "HTTP/1.1 100 Continue");
    server.process.signal("INT");
    assert_eq!(idle.closing().await, closed(4000, "stopping"));
    drop(idle);
    (&caller).write_all(b"{}").unwrap();
    assert_eq!(statuses.next().unwrap(), "HTTP/1.1 503 Service Unavailable");
    assert_eq!(server.process.exit_code().await, Some(0));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn play_goes_on_while_the_disk_is_full_and_the_journal_heals() {
    let mut server = Server::start(&["max_messages_per_second=10000"]);
    let limit_files = |server: &Server, bytes| {
        rlimit::prlimit(server.process.0.id() as i32, rlimit::Resource::FSIZE, Some((bytes, rlimit::INFINITY)), None)
            .unwrap();
    };
    let (manual, mut ada) = (server.create(painted_board(8)), server.connect(join("instant")).await);
    let mut request = painted_board(8);
    request["clock"] = "realtime".into();
    let mut host =
        server.connect(json!({"type": "host", "token": server.ok("POST /v1/matches", request)["host_token"]})).await;
    let mut bob = server.connect(join("brief")).await;
    limit_files(&server, 0);

    assert_eq!(server.call(&format!("POST /v1/matches/{manual}/step"), json!({"edits": comb(8, true)})).0, 503);
    assert_eq!((server.info(&manual)["tick"].clone(), server.call("GET /readyz", Value::Null).0), (json!(0), 200));
    assert_eq!(server.refusal(join("classic")).await, closed(4001, "store_unavailable"));
    assert!(!until_end(&mut bob).await.durable);
    ada.break_connection();
    until_snapshot(&mut ada).await;
    // More than a journal holds on to.
    let edits =
        vec![Edit::rect(paintwar_protocol::Op::Erase, 0, paintwar_protocol::Rect { x: 7, y: 7, w: 1, h: 1 }); 1000];
    for _ in 0..60 {
        host.send(&paintwar_protocol::ClientMessage::Edit(paintwar_protocol::EditBatch::new(edits.clone(), 0))).await;
    }
    eventually("a gap is counted", || (server.metric("journal_gaps_total") == 1).then_some(())).await;
    assert!(server.metric("store_failures_total") > 0 && server.log.lock().unwrap().contains("cannot be written"));

    limit_files(&server, rlimit::INFINITY);
    assert_eq!(server.step(&manual, json!([]))["tick"], 1);
    [id_of(&ada), id_of(&host)].iter().for_each(|id| drop(server.end(id)));
    eventually("the late result is stored", || (server.metric("matches_finished_total") == 3).then_some(())).await;
    server.restart();
    assert_eq!(server.info(&manual)["scores"][0]["score"], 64);
    for (client, ending) in
        [(&ada, "match the record\n"), (&bob, "match the record\n"), (&host, "the store was down\n")]
    {
        assert!(run(&["replay", "verify", &server.replay(&id_of(client))]).1.ends_with(ending));
    }
}

#[tokio::test]
async fn one_damaged_journal_is_set_aside_and_the_rest_load() {
    let mut server = Server::start(&[]);
    let ids = [(); 2].map(|()| server.create(painted_board(8)));
    ids.iter().for_each(|id| drop(server.step(id, comb(8, true))));
    server.process.kill();
    let database = || rusqlite::Connection::open(server.data().join("paintwar.db")).unwrap();
    let damage =
        "UPDATE segments SET bytes = x'0102030405' WHERE number = 1 AND match = (SELECT key FROM matches WHERE id = ?)";
    assert_eq!(database().execute(damage, [&ids[0]]), Ok(1));
    server.restart();
    assert_eq!(server.call(&format!("GET /v1/matches/{}", ids[0]), Value::Null).1["code"], "damaged");
    assert_eq!(
        (server.step(&ids[1], json!([]))["tick"].clone(), server.metric("matches_set_aside_total")),
        (json!(2), 1)
    );
    let kept = "SELECT count(*) FROM segments JOIN matches ON match = key WHERE set_aside LIKE '%CRC%'";
    let database = rusqlite::Connection::open(server.data().join("paintwar.db")).unwrap();
    assert_eq!(database.query_row(kept, [], |row| row.get(0)), Ok(2));
}

#[tokio::test]
async fn a_directory_in_use_or_from_a_later_release_is_refused_untouched() {
    let mut server = Server::start(&[]);
    let (data, path) = (server.data(), server.data().join("paintwar.db"));
    let second = || run(&["serve", "--listen", "127.0.0.1:0", "--data-dir", data.to_str().unwrap()]);
    assert!(matches!(second(), (1, _, error) if error.contains("another server is using it")));
    server.process.kill();
    rusqlite::Connection::open(&path).unwrap().pragma_update(None, "user_version", 99).unwrap();
    let contents = || (std::fs::read(&path).unwrap(), data.read_dir().unwrap().count());
    let before = contents();
    assert!(matches!(second(), (1, _, error) if error.contains("format version is 99")));
    assert!(contents() == before);
}

#[test]
fn a_cursor_outlives_a_server_that_keeps_nothing() {
    let mut server = Server::start(&["in_memory=true"]);
    server.end(&server.create(painted_board(4)));
    let page = server.ok("GET /v1/results", Value::Null);
    server.restart();
    let result = server.end(&server.create(painted_board(4)));
    let page = server.ok(&format!("GET /v1/results?after={}", page["next"].as_str().unwrap()), Value::Null);
    assert_eq!(page["results"], json!([result]));
}
