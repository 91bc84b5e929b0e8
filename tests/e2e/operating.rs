//! Backups, reloads, idle connections, and a store that is damaged or short of room.

use std::{
    io::{BufRead, BufReader, Read, Write},
    sync::atomic::{AtomicBool, Ordering},
};

use paintwar_game::Dice;
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_backup_of_a_busy_server_restores() {
    let (server, copy, is_done) = (Server::start(&[]), tempfile::tempdir().unwrap(), AtomicBool::new(false));
    let (id, result) = (server.create(painted_board(8)), server.end(&server.create(painted_board(4))));
    server.step(&id, comb(8, true));
    let (data, target) = (server.data(), copy.path().join("data"));
    let back_up = || run(&["backup", "--data-dir", data.to_str().unwrap(), target.to_str().unwrap()]);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Ordering::Relaxed) {
                server.step(&id, json!([]));
            }
        });
        let outcome = back_up();
        is_done.store(true, Ordering::Relaxed);
        assert_eq!(outcome.0, 0, "{outcome:?}");
    });
    assert!(matches!(back_up(), (2, _, error) if error.contains("not empty")));
    let restored = Server::start_in(copy, &[]);
    assert_eq!(restored.ok("GET /v1/results", Value::Null)["results"], json!([result]));
    assert_eq!(restored.end(&id)["checksum"], server.end(&id)["checksum"]);
    assert_eq!(run(&["replay", "verify", &restored.replay(&id)]).0, 0);
}

#[tokio::test]
async fn a_hangup_reloads_presets_and_keys_or_keeps_the_old_ones() {
    let (directory, [old, new]) = (
        tempfile::tempdir().unwrap(),
        [(); 2].map(|()| rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap()),
    );
    save(directory.path(), "public.pem", old.public_key_pem());
    let server = Server::start_in(directory, &["jwt_public_key_file=public.pem", "jwt_audience=game"]);
    let join_with = |pair: &rcgen::KeyPair, preset: &str| {
        let claims = json!({"aud": "game", "exp": jsonwebtoken::get_current_timestamp() + 600});
        let key = jsonwebtoken::EncodingKey::from_ec_pem(pair.serialize_pem().as_bytes()).unwrap();
        let jwt = jsonwebtoken::encode(&jsonwebtoken::Header::new(jsonwebtoken::Algorithm::ES256), &claims, &key);
        json!({"type": "join", "preset": preset, "jwt": jwt.unwrap()})
    };
    let mut ada = server.connect(join_with(&old, "instant")).await;
    save(server.directory.path(), "public.pem", new.public_key_pem());
    save(server.directory.path(), "fresh.toml", "match.duration = 3");
    server.process.signal("HUP");
    eventually("it is refused", || (server.metric("reload_failures_total") == 1).then_some(())).await;
    server.connect(join_with(&old, "instant")).await;

    save(server.directory.path(), "fresh.toml", "match.duration_seconds = 3");
    server.process.signal("HUP");
    eventually("it is reloaded", || server.log.lock().unwrap().contains("are reloaded").then_some(())).await;
    server.connect(join_with(&new, "fresh")).await;
    assert_eq!(server.refusal(join_with(&old, "fresh")).await, closed(4501, "unauthorized"));
    until_playing(&mut ada).await;
}

#[tokio::test]
async fn a_hangup_reloads_the_certificate() {
    let directory = tempfile::tempdir().unwrap();
    certify(directory.path());
    let server = Server::start_in(directory, &["tls_certificate_file=certificate.pem", "tls_key_file=key.pem"]);
    let is_trusted = || {
        let mut load = paintwar();
        load.env("SSL_CERT_FILE", server.directory.path().join("certificate.pem"));
        load.args([
            "load",
            "--url",
            &format!("wss://127.0.0.1:{}", server.port),
            "--clients",
            "1",
            "--duration",
            "1s",
            "--json",
        ]);
        serde_json::from_slice::<Value>(&load.output().unwrap().stdout).is_ok_and(|report| report["connected"] == 1)
    };
    certify(server.directory.path());
    assert!(!is_trusted());
    server.process.signal("HUP");
    eventually("the new certificate is served", || is_trusted().then_some(())).await;
}

#[tokio::test]
async fn an_idle_connection_outlasts_the_header_time_out_and_is_no_refusal() {
    let server = Server::start(&["header_seconds=1", "keep_alive_seconds=4"]);
    let connect = || std::net::TcpStream::connect(("127.0.0.1", server.port)).unwrap();
    let call = |mut stream: &std::net::TcpStream| {
        stream.write_all(b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n").unwrap();
        assert!(BufReader::new(stream).lines().any(|line| line.unwrap() == "ok"));
    };
    let (mut kept, mut dawdler) = (connect(), connect());
    call(&kept);
    call(&dawdler);
    dawdler.write_all(b"GET /hea").unwrap();
    dawdler.read_to_end(&mut Vec::new()).unwrap();
    call(&kept);
    kept.read_to_end(&mut Vec::new()).unwrap();
    assert_eq!(server.refusals("header_timeout"), 1);
}

#[test]
fn a_delete_can_be_sent_again() {
    let mut server = Server::start(&[]);
    let id = server.create(painted_board(4));
    let result = server.end(&id);
    server.restart();
    assert_eq!(server.end(&id), result);
}

#[test]
fn damaged_results_are_passed_over_and_counted() {
    let server = Server::start(&[]);
    let results = [(); 4].map(|()| server.end(&server.create(painted_board(4))));
    let database = rusqlite::Connection::open(server.data().join("paintwar.db")).unwrap();
    let damage = "UPDATE results SET json = CAST(x'ff7b' AS TEXT) WHERE cursor = 1;
                  UPDATE results SET json = replace(json, '\"score\":16', '\"score\":17') WHERE cursor = 2;";
    database.execute_batch(damage).unwrap();
    let page = server.ok("GET /v1/results?limit=1", Value::Null);
    assert_eq!((page, server.metric("damaged_entries_total")), (json!({"results": [results[2]], "next": "3"}), 2));
    let route = format!("GET /v1/matches/{}", results[1]["id"].as_str().unwrap());
    assert_eq!(server.call(&route, Value::Null).1["code"], "damaged");
}

#[test]
fn an_empty_database_beside_its_log_is_refused_untouched() {
    let mut server = Server::start(&[]);
    server.create(painted_board(4));
    server.process.kill();
    let (data, log) = (server.data(), std::fs::read(server.data().join("paintwar.db-wal")).unwrap());
    std::fs::write(data.join("paintwar.db"), "").unwrap();
    let start = run(&["serve", "--listen", "127.0.0.1:0", "--data-dir", data.to_str().unwrap()]);
    assert!(matches!(start, (1, _, error) if error.contains("paintwar.db-wal")));
    assert!(std::fs::read(data.join("paintwar.db-wal")).unwrap() == log);
}

/// A board whose checkpoint packs to over half a megabyte.
pub fn noisy_match(server: &Server) -> String {
    let bases: Value = (0..512).map(|x| json!({"team": x + 1, "x": x, "y": 0})).collect();
    let (id, mut dice) = (
        server.create(json!({"clock": "manual", "board": {"width": 512, "height": 512, "bases": bases}})),
        Dice::new(1),
    );
    server.step(&id, json!([{"op": "paint", "team": 1, "x": 0, "y": 1, "w": 512, "h": 511}]));
    for rows in (1..512).collect::<Vec<_>>().chunks(64) {
        let tiles = rows.iter().flat_map(|y| (0..512).map(move |x| (x, y)));
        server.step(
            &id,
            tiles.map(|(x, y)| json!({"op": "paint", "team": 1 + dice.below(512), "x": x, "y": y})).collect(),
        );
    }
    id
}

#[tokio::test]
async fn a_large_checkpoint_is_written_in_pieces_and_the_file_shrinks_after_retention() {
    let mut server = Server::start(&["replay_retention_hours=0"]);
    let id = noisy_match(&server);
    let checksum = server.info(&id)["checksum"].clone();
    server.process.signal("INT");
    assert_eq!(server.process.exit_code().await, Some(0));
    let path = server.data().join("paintwar.db");
    let count = "SELECT count(*) FROM checkpoint_pieces";
    assert!(rusqlite::Connection::open(&path).unwrap().query_row(count, [], |row| row.get::<_, u32>(0)).unwrap() > 1);
    let full = path.metadata().unwrap().len();
    server.restart();
    assert_eq!(server.end(&id)["checksum"], checksum);
    // Retention runs at a start, on what ended before that second.
    eventually("the file shrinks", || {
        let has_shrunk = path.metadata().unwrap().len() < full / 4
            && server.call(&format!("GET /v1/matches/{id}/replay"), Value::Null).0 == 404;
        has_shrunk.then_some(()).or_else(|| {
            server.restart();
            std::thread::sleep(std::time::Duration::from_millis(500));
            None
        })
    })
    .await;
}

/// These make a mount namespace of their own, which needs `unshare` and the right to use it.
#[cfg(target_os = "linux")]
mod confined {
    use std::process::Command;

    use super::*;

    fn in_namespace(script: &str) -> Command {
        let mut command = Command::new("unshare");
        command.args(["--map-root-user", "--mount", "sh", "-ec", script, "sh"]);
        command
    }

    /// As in the image, nothing but the data directory can be written.
    #[tokio::test]
    #[ignore = "needs unshare"]
    async fn writes_need_no_temporary_directory() {
        let script = "for d in /var/tmp /usr/tmp /tmp; do [ ! -d $d ] || { mount --rbind $d $d; mount -o remount,bind,ro $d; }; done
                      exec \"$@\"";
        let directory = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        // SQLite's last resort is the working directory.
        let script = format!("cd /proc\n{script}");
        let places = ["data_dir", "presets_dir"].map(|key| format!("{key}={}", directory.path().display()));
        let mut server = Server::start_under(directory, &[&places[0], &places[1]], move || in_namespace(&script));
        let id = noisy_match(&server);
        for _ in 0..2 {
            server.process.signal("INT");
            assert_eq!(server.process.exit_code().await, Some(0));
            server.restart();
        }
        server.step(&id, json!([]));
        assert_eq!((server.end(&id)["tick"].clone(), server.metric("store_failures_total")), (json!(10), 0));
    }

    #[tokio::test]
    #[ignore = "needs unshare"]
    async fn a_stop_and_a_start_on_a_full_disk_lose_nothing() {
        let (directory, disk) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let mount = format!("mount -t tmpfs -o size=80m none {}; echo mounted; exec sleep 600", disk.path().display());
        let mut holder = Process(in_namespace(&mount).stdout(std::process::Stdio::piped()).spawn().unwrap());
        assert_eq!(BufReader::new(holder.0.stdout.take().unwrap()).lines().next().unwrap().unwrap(), "mounted");
        let (pid, data) = (holder.0.id().to_string(), format!("data_dir={}", disk.path().display()));
        let filler = format!("/proc/{pid}/root{}/filler", disk.path().display());
        let fill = || {
            let mut file = std::fs::File::options().append(true).create(true).open(&filler).unwrap();
            while file.write_all(&[1; 4096]).is_ok() {}
        };
        let place = format!("--wd={}", directory.path().display());
        let mut server = Server::start_under(directory, &[&data], move || {
            let mut command = Command::new("nsenter");
            command.args(["--target", &pid, "--user", "--mount", "--preserve-credentials", &place]);
            command
        });
        let mut ada = server.connect(join("instant")).await;
        until_playing(&mut ada).await;
        fill();
        eventually("writes fail", || (server.metric("store_failures_total") > 1).then_some(())).await;
        server.process.signal("INT");
        assert_eq!(server.process.exit_code().await, Some(0));

        fill();
        server.restart();
        assert!(!until_snapshot(&mut ada).await);
        eventually("writes fail", || (server.metric("store_failures_total") > 0).then_some(())).await;
        std::fs::remove_file(&filler).unwrap();
        eventually("it heals", || {
            (server.call(&format!("DELETE /v1/matches/{}", id_of(&ada)), Value::Null).0 == 200).then_some(())
        })
        .await;
        assert!(run(&["replay", "verify", &server.replay(&id_of(&ada))]).1.ends_with("match the record\n"));
    }
}
