//! What each release stored and said, which every later one must accept. A fixture is never changed or made again.

use std::{collections::BTreeMap, path::PathBuf};

use serde_json::Value;

use crate::support::*;

fn releases() -> Vec<PathBuf> {
    let releases: Vec<_> = std::fs::read_dir("tests/fixtures").unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!releases.is_empty());
    releases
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
        for (command, file) in
            [(&["replay", "verify"][..], "teams.replay"), (&["check"], "server.toml"), (&["check"], "preset.toml")]
        {
            let (status, _, error) = run(&[command, &[release.join(file).to_str().unwrap()]].concat());
            assert_eq!(status, 0, "{error}");
        }
    }
}

/// The data directory is from a server that was killed, and the transcript goes on from there.
#[tokio::test]
async fn data_directories_still_open_and_transcripts_still_hold() {
    for release in releases() {
        let directory = tempfile::tempdir().unwrap();
        std::fs::create_dir(directory.path().join("data")).unwrap();
        std::fs::copy(release.join("data/paintwar.db"), directory.path().join("data/paintwar.db")).unwrap();
        let server = Server::start_in(directory, &["result_retention_hours=1000000", "replay_retention_hours=1000000"]);
        let mut sockets = BTreeMap::new();
        for line in std::fs::read_to_string(release.join("transcript.jsonl")).unwrap().lines() {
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
                let found = socket.next_of(entry["expect"]["type"].as_str().unwrap()).await;
                sockets.insert(name, socket);
                found
            };
            assert!(covers(&found, &entry["expect"]), "{line}\ngot {found}");
        }
        for result in server.ok("GET /v1/results", Value::Null)["results"].as_array().unwrap() {
            assert_eq!(run(&["replay", "verify", &server.replay(result["id"].as_str().unwrap())]).0, 0);
        }
    }
}
