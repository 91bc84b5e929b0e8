//! Finished matches: compressed in the store, and then moved to a real SeaweedFS.

use std::{
    io::{Read, Write},
    net::TcpStream,
    process::{Command, Stdio},
    time::Duration,
};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    backend::{by, with_jwts},
    support::*,
};

const SECRET_KEY: &str = "the-secret-key-of-the-bucket";
const SEAWEED_FLAGS: &str = "-logdir=. -alsologtostderr=false server -dir=. -ip=127.0.0.1 -master.peers=none \
    -master.telemetry=false -master.volumeSizeLimitMB=8 -volume.max=32 -volume.minFreeSpace=0 \
    -s3 -s3.config=s3.json -s3.port.iceberg=0";

pub struct Seaweed {
    process: Process,
    s3_port: u16,
    /// It shows the same objects as plain files, with no key.
    filer_port: u16,
    _directory: TempDir,
}

impl Seaweed {
    pub async fn start() -> Self {
        let directory = TempDir::new().unwrap();
        let credentials = [json!({"accessKey": "paintwar", "secretKey": SECRET_KEY})];
        let identities = json!({"identities": [{"name": "game", "credentials": credentials, "actions": ["Admin"]}]});
        let mut command = Command::new("weed");
        save(directory.path(), "s3.json", identities.to_string());
        command.current_dir(directory.path()).args(SEAWEED_FLAGS.split(' '));
        let [_, _, filer_port, s3_port] = ["master", "volume", "filer", "s3"].map(|part| {
            let port = free_port();
            command.args([format!("-{part}.port={port}"), format!("-{part}.port.grpc={}", free_port())]);
            port
        });
        let child = command.stdout(Stdio::null()).spawn();
        let process = Process(child.expect("this test needs SeaweedFS's weed on PATH"));
        let make_bucket = || http(filer_port, "POST /buckets/games/", "", "").ok().filter(|answer| answer.0 < 300);
        eventually("the bucket is made", make_bucket).await;
        // A connection that is made while it starts may never be answered.
        let probe = || {
            let mut stream = TcpStream::connect(("127.0.0.1", s3_port)).ok()?;
            stream.set_read_timeout(Some(Duration::from_secs(1))).ok()?;
            stream.write_all(b"GET /status HTTP/1.0\r\n\r\n").ok()?;
            stream.read_exact(&mut [0]).ok()
        };
        eventually("S3 answers", probe).await;
        Self { process, s3_port, filer_port, _directory: directory }
    }

    pub fn settings(&self, folder: &str) -> Vec<String> {
        vec![
            format!("archive_url=http://127.0.0.1:{}/games/{folder}", self.s3_port),
            "archive_access_key=paintwar".into(),
            format!("archive_secret_key={SECRET_KEY}"),
            "archive_after_seconds=0".into(),
        ]
    }

    pub fn put(&self, name: &str, object: &[u8]) {
        let (status, ..) = http(self.filer_port, &format!("PUT /buckets/games/{name}"), "", object).unwrap();
        assert_eq!(status, 201);
    }

    fn count(&self, folder: &str) -> usize {
        let route = format!("GET /buckets/games/{folder}/");
        let listing = http(self.filer_port, &route, "Accept: application/json\r\n", "").unwrap().2;
        serde_json::from_slice::<Value>(&listing).unwrap_or_default()["Entries"].as_array().map_or(0, Vec::len)
    }
}

async fn played_by(server: &Server, subjects: [&str; 2]) -> String {
    let id = server.create(json!({"preset": "crossing"}));
    let mut first = server.connect(by(subjects[0], join_match(&id))).await;
    let _second = server.connect(by(subjects[1], join_match(&id))).await;
    until(&mut first, |mirror| mirror.tick() > 5).await;
    server.end(&id);
    id
}

async fn archive_suite(bucket: &Seaweed, folder: &str, store_settings: &[&str]) {
    let own = bucket.settings(folder);
    let mut server = with_jwts(&[store_settings, &own.iter().map(String::as_str).collect::<Vec<_>>()].concat());
    let objects = || [bucket.count(&format!("{folder}/results")), bucket.count(&format!("{folder}/replays"))];

    // While the bucket stands still, matches are played and their records stay where they are.
    bucket.process.signal("STOP");
    let id = played_by(&server, ["ada", "bob"]).await;
    let (result, replay) = (server.info(&id), std::fs::read(server.replay(&id)).unwrap());
    let page = server.ok("GET /v1/results", Value::Null);
    assert_eq!(server.metric("matches_archived_total"), 0);
    bucket.process.signal("CONT");
    eventually("it is archived", || (server.metric("matches_archived_total") == 1).then_some(())).await;
    assert_eq!(objects(), [1, 1]);

    server.restart();
    assert_eq!((server.info(&id), std::fs::read(server.replay(&id)).unwrap()), (result, replay));
    assert_eq!(server.ok("GET /v1/results?subject=bob", Value::Null), page);
    assert_eq!(until_end(&mut server.connect(by("eve", watch(&id))).await).await.reason, "stopped");

    // Their last match is in the bucket, and that does not keep them from the next.
    bucket.process.signal("STOP");
    let next = played_by(&server, ["ada", "bob"]).await;
    bucket.process.signal("CONT");
    eventually("that is archived", || (server.metric("matches_archived_total") == 1).then_some(())).await;

    assert_eq!(server.ok("DELETE /v1/subjects/bob", Value::Null)["results"], 2);
    assert_eq!(objects(), [0, 0]);
    let result = server.info(&next).to_string();
    assert!(result.contains("\"ada\"") && !result.contains("\"bob\""), "{result}");
    assert_eq!(server.ok("GET /v1/results?subject=bob", Value::Null)["results"], json!([]));
    assert_eq!(server.call(&format!("GET /v1/matches/{next}/replay"), Value::Null).0, 404);
    assert!(!server.log.lock().unwrap().contains("Signature"));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Valkey and SeaweedFS"]
async fn archived_matches_are_served_erased_and_expired_like_any_other() {
    let (bucket, valkey) = (Seaweed::start().await, Valkey::start(free_port(), &[]));
    archive_suite(&bucket, "lone", &[]).await;
    archive_suite(&bucket, "cluster", &[&format!("cluster={}", valkey.url()), "public_url=ws://127.0.0.1:{port}"])
        .await;

    for name in ["0000000001-0123456789abcdef-00000000", "9999999999-0123456789abcdef-00000000", "0000000001-notes"] {
        assert!(http(bucket.filer_port, &format!("PUT /buckets/games/old/results/{name}"), "", "x").unwrap().0 < 300);
    }
    let _server = Server::start(&bucket.settings("old").iter().map(String::as_str).collect::<Vec<_>>());
    eventually("only the expired object goes", || (bucket.count("old/results") == 2).then_some(())).await;

    let mut wrong = bucket.settings("wrong");
    wrong[2] += "-mistyped";
    let server = Server::start(&wrong.iter().map(String::as_str).collect::<Vec<_>>());
    eventually("the log says why", || server.log.lock().unwrap().contains("403 SignatureDoesNotMatch").then_some(()))
        .await;
}

#[tokio::test]
async fn a_journal_is_compressed_after_its_match_and_gives_the_same_replay() {
    let mut server = Server::start(&[]);
    let id = server.create(painted_board(16));
    for tick in 0..40 {
        server.step(&id, comb(16, tick % 2 == 0));
    }
    let database = rusqlite::Connection::open(server.data().join("paintwar.db")).unwrap();
    let stored = || {
        let sql = "SELECT count(*), sum(length(bytes)) FROM segments";
        database.query_row(sql, [], |row| <(u32, u32)>::try_from(row)).unwrap()
    };
    let (_, loose_bytes) = stored();
    server.end(&id);
    let replay = std::fs::read(server.replay(&id)).unwrap();
    let (_, packed_bytes) = eventually("it is one segment", || Some(stored()).filter(|(count, _)| *count == 1)).await;
    assert!(packed_bytes < loose_bytes / 2);
    server.restart();
    assert_eq!(std::fs::read(server.replay(&id)).unwrap(), replay);
}
