//! What each release stored and said, which every later one must accept. A fixture is never changed or made again.

use std::{
    collections::BTreeMap,
    io::Read,
    path::{Path, PathBuf},
};

use paintwar_client::{Event, Mirror};
use paintwar_game::Replay;
use paintwar_match::{Attach, Core, Effect, Frames, Now, Playback, Request, Role, Subscription};
use paintwar_protocol::{End, Feed, Format, Rect, ServerMessage};
use serde_json::Value;
use tempfile::TempDir;

use crate::{archive::Seaweed, support::*};

const KEEP_ALL: [&str; 2] = ["result_retention_hours=1000000", "replay_retention_hours=1000000"];

fn releases() -> Vec<PathBuf> {
    let releases: Vec<_> = std::fs::read_dir("tests/fixtures").unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!releases.is_empty());
    releases
}

fn is_before_0_2(release: &Path) -> bool {
    release.ends_with("0.1") || release.ends_with("0.1.1")
}

/// Those that had an archive, and ran on Valkey Cluster.
fn releases_since_0_2() -> Vec<PathBuf> {
    let releases: Vec<_> = releases().into_iter().filter(|release| !is_before_0_2(release)).collect();
    assert!(!releases.is_empty());
    releases
}

fn copy_of_data(folder: &Path) -> TempDir {
    let directory = TempDir::new().unwrap();
    std::fs::create_dir(directory.path().join("data")).unwrap();
    std::fs::copy(folder.join("data/paintwar.db"), directory.path().join("data/paintwar.db")).unwrap();
    directory
}

fn files_in(folder: &Path, ending: &str) -> Vec<String> {
    let names = folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let names: Vec<_> = names.filter(|name| name.ends_with(ending)).collect();
    assert!(!names.is_empty(), "{folder:?} has no {ending}");
    names
}

/// Whether all that was expected is there. A later release may add fields.
fn covers(found: &Value, expected: &Value) -> bool {
    match (found, expected) {
        (Value::Object(_), Value::Object(expected)) => expected.iter().all(|(key, value)| covers(&found[key], value)),
        (Value::Array(found), Value::Array(expected)) => {
            found.len() == expected.len() && found.iter().zip(expected).all(|(found, expected)| covers(found, expected))
        }
        _ => found == expected,
    }
}

#[test]
fn replays_configs_and_presets_still_read() {
    for release in releases() {
        let (replays, settings) = (files_in(&release, ".replay"), files_in(&release, ".toml"));
        let commands = replays.iter().map(|file| (&["replay", "verify"][..], file));
        for (command, file) in commands.chain(settings.iter().map(|file| (&["check"][..], file))) {
            let (status, _, error) = run(&[command, &[release.join(file).to_str().unwrap()]].concat());
            assert_eq!(status, 0, "{error}");
        }
    }
}

/// The data directory is from a server that was killed, and the transcript goes on from there.
#[tokio::test]
async fn data_directories_still_open_and_transcripts_still_hold() {
    for release in releases() {
        let server = Server::start_in(copy_of_data(&release), &KEEP_ALL);
        follow(&release.join("transcript.jsonl"), &server).await;
    }
}

#[tokio::test]
#[ignore = "needs Valkey"]
async fn cluster_stores_still_open() {
    for release in releases() {
        take_over_dump(&release.join("cluster"), &[]).await;
    }
}

/// It has one primary, which serves every slot.
#[tokio::test]
#[ignore = "needs Valkey"]
async fn valkey_cluster_stores_still_open() {
    for release in releases_since_0_2() {
        let flags = ["--cluster-enabled", "yes", "--cluster-port", &free_port().to_string()];
        take_over_dump(&release.join("valkey-cluster"), &flags).await;
    }
}

#[tokio::test]
#[ignore = "needs SeaweedFS"]
async fn archives_still_open() {
    let bucket = Seaweed::start().await;
    for (number, release) in releases_since_0_2().into_iter().enumerate() {
        let archive = release.join("archive");
        for kind in ["results", "replays"] {
            let folder = archive.join("bucket").join(kind);
            for name in files_in(&folder, "") {
                bucket.put(&format!("{number}/{kind}/{name}"), &std::fs::read(folder.join(&name)).unwrap());
            }
        }
        let own = bucket.settings(&number.to_string());
        let settings: Vec<_> = own.iter().map(String::as_str).chain(KEEP_ALL).collect();
        follow(&archive.join("transcript.jsonl"), &Server::start_in(copy_of_data(&archive), &settings)).await;
    }
}

/// The dump is from a cluster whose nodes were killed. Redis 7.0 wrote it, so Valkey and Redis both read it.
async fn take_over_dump(folder: &Path, flags: &[&str]) {
    let directory = TempDir::new().unwrap();
    for name in files_in(folder, "") {
        std::fs::copy(folder.join(&name), directory.path().join(name)).unwrap();
    }
    let valkey = Valkey::start(free_port(), &[&["--dir", directory.path().to_str().unwrap()], flags].concat());
    eventually("Valkey serves its keys", || valkey.try_command::<bool>("EXISTS any").ok()).await;
    let store = format!("cluster={}", valkey.url());
    let server = Server::start(&[&[&store, "public_url=ws://127.0.0.1:{port}"], &KEEP_ALL[..]].concat());
    let live = server.ok("GET /v1/matches", Value::Null)["matches"].as_array().unwrap().len() as u64;
    eventually("it has taken the matches over", || (server.metric("matches") == live).then_some(())).await;
    follow(&folder.join("transcript.jsonl"), &server).await;
}

/// Sends what a transcript sends, and expects what it expects. Then every finished match must have a sound replay.
async fn follow(transcript: &Path, server: &Server) {
    let mut sockets = BTreeMap::new();
    for line in std::fs::read_to_string(transcript).unwrap().lines() {
        let entry: Value = serde_json::from_str(line).unwrap();
        let found = if let Some(route) = entry["http"].as_str() {
            let (status, answer) = server.call_as(entry["token"].as_str(), route, entry["body"].clone());
            assert_eq!(entry["status"], status, "{line}");
            answer
        } else {
            let name = entry["socket"].as_str().unwrap().to_owned();
            let mut socket = if let Some(open) = sockets.remove(&name) { open } else { server.socket(&[]).await };
            if !entry["send"].is_null() {
                socket = socket.sending(entry["send"].clone()).await;
            }
            let found = match entry["expect"]["type"].as_str() {
                Some(kind) => socket.next_of(kind).await,
                None => Value::Null,
            };
            sockets.insert(name, socket);
            found
        };
        assert!(covers(&found, &entry["expect"]), "{line}\ngot {found}");
    }
    for result in server.ok("GET /v1/results", Value::Null)["results"].as_array().unwrap() {
        assert_eq!(run(&["replay", "verify", &server.replay(result["id"].as_str().unwrap())]).0, 0);
    }
}

/// Each file is a playback of the replay that it names, or else of `teams.replay`, as its release sent it:
/// frames, each after its length in two bytes.
#[test]
fn frames_are_sent_and_read_as_each_release_sent_them() {
    let view = Some(Rect { x: 20, y: 0, w: 20, h: 20 });
    let feeds = [("board", Feed::Full, 0, None), ("view", Feed::Full, 0, view), ("scores", Feed::Scores, 2, None)];
    let files = |release: PathBuf| {
        files_in(&release.join("frames"), ".json.gz").into_iter().map(move |it| (release.clone(), it))
    };
    for (release, file_name) in releases().into_iter().flat_map(files) {
        let name = file_name.trim_end_matches(".json.gz");
        let (mode, wanted) = name.split_once('-').unwrap_or(("teams", name));
        let (_, feed, rate, view) = feeds.into_iter().find(|feed| feed.0 == wanted).unwrap();
        let replay = Replay::decode(&std::fs::read(release.join(format!("{mode}.replay"))).unwrap()).unwrap();
        for (kind, format) in [("json", Format::Json), ("msgpack", Format::MessagePack)] {
            let file = std::fs::File::open(release.join(format!("frames/{name}.{kind}.gz"))).unwrap();
            let mut file = flate2::read::GzDecoder::new(file);
            let mut next = || {
                let mut length = [0; 2];
                file.read_exact(&mut length).ok()?;
                let mut frame = vec![0; u16::from_le_bytes(length).into()];
                file.read_exact(&mut frame).ok().map(|()| frame)
            };
            let (frozen, mut mirror): (Vec<_>, _) = (std::iter::from_fn(&mut next).collect(), Mirror::default());
            let heard: Vec<_> = frozen.iter().filter_map(|frame| mirror.apply(format.decode(frame).unwrap())).collect();
            assert!(mirror.is_synced() && matches!(heard.last(), Some(Event::End(_))));

            let id = mirror.welcome().match_id.clone();
            let mut core = Playback::new(Now::default(), id, replay.clone(), Default::default()).unwrap();
            let (attach, mut effects) =
                (Attach::new(0, format, Role::Watcher, Subscription::new(feed, rate, view)), Vec::new());
            core.handle(
                Now::default(),
                paintwar_match::Event::Request(0, Request::Attach(attach.into())),
                &mut effects,
            );
            while !matches!(effects.last(), Some(Effect::Exit(_))) {
                core.handle(Now::new(core.wake_at(), 0), paintwar_match::Event::Wake, &mut effects);
            }
            let sent = effects
                .iter()
                .filter_map(|effect| if let Effect::Send(_, frames, _) = effect { Some(frames) } else { None });
            let sent: Vec<_> = sent.flat_map(Frames::parts).collect();
            assert_eq!(sent.len(), frozen.len(), "{name}.{kind}");
            if !is_before_0_2(&release) {
                assert!(sent.iter().zip(&frozen).all(|(sent, frozen)| sent == &frozen), "{name}.{kind}");
                continue;
            }
            // The result has gained a field, so it may be split in other places. It is compared as a whole.
            let mut mirror = Mirror::default();
            let last = sent.iter().filter_map(|frame| mirror.apply(format.decode(frame).unwrap())).last();
            let (Some(Event::End(end)), Some(Event::End(frozen_end))) = (last, heard.last()) else { panic!("no end") };
            assert_same_end_as_0_1(end, frozen_end.clone(), &file_name);
            for (sent, frozen) in sent.into_iter().zip(&frozen).filter(|(sent, frozen)| sent != frozen) {
                // The first release left out the cooldowns of a player who walks into view.
                let (mut message, frozen) = (format.decode(sent).unwrap(), format.decode(frozen).unwrap());
                if let (ServerMessage::End(_), ServerMessage::End(_)) = (&message, &frozen) {
                    continue;
                } else if let ServerMessage::Welcome(welcome) = &mut message {
                    // Neither named them.
                    welcome.hazards.clear();
                } else if let (ServerMessage::Tick(tick), Some(_)) = (&mut message, view) {
                    tick.cooldowns.clear();
                }
                assert_eq!(message, frozen, "{name}.{kind}");
            }
        }
    }
}

fn assert_same_end_as_0_1(mut end: End, mut frozen_end: End, file_name: &str) {
    // The first release left out the credits, and both counted damage to one's own team as a cut.
    end.credits.retain(|_| !frozen_end.credits.is_empty());
    for credit in &mut end.credits {
        credit.cut += std::mem::take(&mut credit.team_damage);
    }
    // They also ranked a host's winner by its score, where it is now first.
    if frozen_end.winner.is_some_and(|winner| winner != frozen_end.standings[0].team) {
        frozen_end.standings.sort_by_key(|standing| Some(standing.team) != frozen_end.winner);
        (1..).zip(&mut frozen_end.standings).for_each(|(rank, standing)| standing.rank = rank);
    }
    assert_eq!(end, frozen_end, "{file_name}");
}
