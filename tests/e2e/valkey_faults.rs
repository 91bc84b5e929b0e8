//! A Valkey that is full, damaged, half migrated, or replaced by its replica.

use serde_json::{Value, json};

use crate::{operating::noisy_match, support::*};

fn node(url: &str, settings: &[&str]) -> Server {
    Server::start(&[&[&format!("cluster={url}"), "public_url=ws://127.0.0.1:{port}"], settings].concat())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Valkey"]
async fn a_full_valkey_refuses_only_new_matches() {
    let valkey = Valkey::start(free_port(), &[]);
    let mut first = node(&valkey.url(), &[]);
    let (manual, old) = (first.create(painted_board(4)), first.create(painted_board(4)));
    first.end(&old);
    valkey.command::<()>(&format!("ZADD paintwar:finished 1 {old}"));
    valkey.command::<()>("CONFIG SET maxmemory 1");
    assert_eq!(first.call("POST /v1/matches", painted_board(4)).0, 503);
    assert_eq!(first.refusal(join("classic")).await, closed(4001, "store_unavailable"));
    assert_eq!(first.step(&manual, json!([]))["tick"], 1);

    let second = node(&valkey.url(), &[]);
    eventually("the old result expires", || {
        (second.call(&format!("GET /v1/matches/{old}"), Value::Null).0 == 404).then_some(())
    })
    .await;
    first.process.kill();
    eventually("the match is taken over", || (second.metric("matches") == 1).then_some(())).await;
    assert_eq!(second.end(&manual)["tick"], 1);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Valkey"]
async fn a_large_checkpoint_passes_from_node_to_node_in_pieces() {
    let valkey = Valkey::start(free_port(), &[]);
    let [mut first, second] = [(); 2].map(|()| node(&valkey.url(), &[]));
    let id = noisy_match(&first);
    let checksum = first.info(&id)["checksum"].clone();
    first.process.signal("TERM");
    assert_eq!(first.process.exit_code().await, Some(0));
    assert!(valkey.command::<u32>(&format!("LLEN paintwar:pieces:{id}")) > 1);
    assert_eq!(valkey.command::<(u16, u16)>(&format!("HMGET paintwar:match:{id} format rules")), (3, 4));
    eventually("it is taken over", || (second.metric("matches_recovered_total") == 1).then_some(())).await;
    assert_eq!(second.end(&id)["checksum"], checksum);
    assert_eq!(run(&["replay", "verify", &second.replay(&id)]).0, 0);
    assert_eq!(valkey.command::<Vec<String>>("KEYS paintwar:[pu][ip][el]*"), [""; 0]);
}

#[tokio::test]
#[ignore = "needs Valkey"]
async fn a_migration_goes_on_where_it_was_cut_short_and_damage_is_then_noticed() {
    use paintwar_store::Store;
    let valkey = Valkey::start(free_port(), &[]);
    let mut server = node(&valkey.url(), &[]);
    let ids: Vec<_> = (0..100).map(|_| server.create(painted_board(4))).collect();
    ids.iter().for_each(|id| drop(server.end(id)));
    server.process.kill();
    // As the first release left it, and then one step of a node that was killed.
    ids.iter().for_each(|id| valkey.command(&format!("HDEL paintwar:match:{id} digest")));
    valkey.command::<()>("DEL paintwar:layout");
    let killed = paintwar_store::Valkey::connect(&valkey.url(), None, "paintwar", "killed", 1).await.unwrap();
    assert_eq!(killed.migrate().await, Ok(true));
    let checked = || ids.iter().filter(|id| valkey.command(&format!("HEXISTS paintwar:match:{id} digest"))).count();
    assert_eq!(checked(), 64);
    server.restart();
    eventually("it is done", || valkey.command::<Option<u16>>("HGET paintwar:layout version")).await;
    assert_eq!(checked(), 100);

    let result: String = valkey.command(&format!("HGET paintwar:match:{} result", ids[99]));
    valkey.command::<()>(&format!("HSET paintwar:match:{} result {}", ids[99], result.replace(":16", ":17")));
    assert_eq!(server.ok("GET /v1/results?limit=200", Value::Null)["results"].as_array().unwrap().len(), 99);
    assert_eq!(server.metric("damaged_entries_total"), 1);

    valkey.command::<()>("HSET paintwar:layout needs 99");
    let settings = ["--cluster", &valkey.url(), "--public-url", "ws://a", "--set", &format!("admin_token={ADMIN}")];
    let start =
        run(&[&["serve", "--listen", "127.0.0.1:0", "--set", "allow_lossy_valkey=true"], &settings[..]].concat());
    assert!(matches!(start, (1, _, error) if error.contains("format version is 99")));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Valkey"]
async fn nodes_follow_a_sentinel_failover() {
    let directory = tempfile::tempdir().unwrap();
    let flags = ["--dir", directory.path().to_str().unwrap(), "--repl-diskless-sync-delay", "0"];
    let primary = Valkey::start(free_port(), &flags);
    let replica =
        Valkey::start(free_port(), &[&flags[..], &["--replicaof", "127.0.0.1", &primary.port.to_string()]].concat());
    eventually("the replica follows", || {
        primary.command::<String>("INFO replication").contains("state=online").then_some(())
    })
    .await;
    let watch =
        format!("sentinel monitor games 127.0.0.1 {} 1\nsentinel down-after-milliseconds games 1000\n", primary.port);
    let sentinel = Valkey::start_sentinel(&save(directory.path(), "sentinel.conf", watch), free_port());
    // The first Sentinel in the list is not there.
    let server = node(&format!("redis+sentinel://127.0.0.1:{},127.0.0.1:{}/games", free_port(), sentinel.port), &[]);
    let (id, mut ada) = (server.create(painted_board(4)), server.connect(join("instant")).await);
    until_playing(&mut ada).await;

    eventually("a failover begins", || sentinel.try_command::<()>("SENTINEL FAILOVER games").ok()).await;
    let serial = || replica.try_command::<u64>(&format!("HGET paintwar:match:{} serial", id_of(&ada))).ok();
    eventually("the replica is promoted", || {
        replica.try_command::<String>("INFO replication").ok()?.contains("role:master").then_some(())
    })
    .await;
    let before = serial();
    eventually("the node writes to it", || serial().filter(|&now| Some(now) > before)).await;
    let step = || server.call(&format!("POST /v1/matches/{id}/step"), json!({"tick": 1}));
    eventually("a step is taken", || (step().0 == 200).then_some(())).await;
    server.end(&id_of(&ada));
    assert!(until_end(&mut ada).await.durable && replica.command::<u32>("XLEN paintwar:results") == 1);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Valkey"]
async fn a_node_whose_valkey_is_read_only_is_not_ready_until_it_can_write_again() {
    let valkey = Valkey::start(free_port(), &[]);
    let server = node(&valkey.url(), &["partition_seconds=1", "lease_seconds=1"]);
    let (id, status) =
        (server.create(painted_board(4)), |wanted| (server.call("GET /readyz", Value::Null).0 == wanted).then_some(()));
    valkey.command::<()>(&format!("REPLICAOF 127.0.0.1 {}", free_port()));
    eventually("it is not ready", || status(503)).await;
    valkey.command::<()>("REPLICAOF NO ONE");
    eventually("it is ready", || status(200)).await;
    assert_eq!(server.step(&id, json!([]))["tick"], 1);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Valkey"]
async fn joins_that_never_follow_their_redirect_hide_no_lobby() {
    let valkey = Valkey::start(free_port(), &[]);
    let [owner, door] = [(); 2].map(|()| node(&valkey.url(), &["unlimited_addresses=", "trusted_proxies=127.0.0.1"]));
    let ada = owner.connect(join("classic")).await;
    for address in ["192.0.2.1"; 20].into_iter().chain(["192.0.2.2"]) {
        let mut socket = door.socket(&[("X-Forwarded-For", address)]).await.sending(join("classic")).await;
        assert_eq!(socket.next().await.unwrap()["match"], id_of(&ada));
    }
}

#[test]
#[ignore = "needs Valkey"]
fn a_node_does_not_start_on_a_valkey_that_can_lose_its_data() {
    let valkey = Valkey::start(free_port(), &[]);
    let refusal = || {
        let (url, token) = (valkey.url(), format!("admin_token={ADMIN}"));
        let flags = ["--listen", "127.0.0.1:0", "--cluster", &url, "--public-url", "ws://127.0.0.1:1", "--set", &token];
        let (status, _, error) = run(&[&["serve"], &flags[..]].concat());
        assert_ne!(status, 0);
        error
    };
    assert!(refusal().contains("appendonly"));
    valkey.command::<()>("CONFIG SET maxmemory-policy allkeys-lru maxmemory 100mb");
    assert!(refusal().contains("maxmemory-policy"));
}

#[tokio::test]
#[ignore = "needs Valkey"]
async fn a_private_authority_is_trusted_and_a_sentinel_is_asked_over_one_connection() {
    let directory = tempfile::tempdir().unwrap();
    certify(directory.path());
    let path = |name: &str| directory.path().join(name).to_str().unwrap().to_owned();
    let (certificate, key, ports) = (path("certificate.pem"), path("key.pem"), [free_port(), free_port()]);
    let tls = |port| {
        format!(
            "tls-port {port}\ntls-cert-file {certificate}\ntls-key-file {key}\ntls-ca-cert-file {certificate}\n\
             tls-auth-clients no\ntls-replication yes\n"
        )
    };
    let _primary = Valkey::start(free_port(), &["--include", &save(directory.path(), "primary.conf", tls(ports[0]))]);
    let watch = format!("{}sentinel monitor games 127.0.0.1 {} 1\n", tls(ports[1]), ports[0]);
    let sentinel = Valkey::start_sentinel(&save(directory.path(), "sentinel.conf", watch), free_port());
    let url = format!("rediss+sentinel://127.0.0.1:{}/games", ports[1]);
    // The system's certificates, for this server, are another's.
    let home = tempfile::tempdir().unwrap();
    certify(home.path());
    let settings =
        [&*format!("cluster={url}"), "public_url=ws://127.0.0.1:{port}", &format!("cluster_ca_file={certificate}")];
    let server = Server::start_in(home, &settings);
    server.create(painted_board(4));

    let mut counter = redis::Client::open(sentinel.url()).unwrap().get_connection().unwrap();
    let mut count = |name: &str| {
        let stats: redis::InfoDict = redis::cmd("INFO").arg("stats").query(&mut counter).unwrap();
        stats.get::<u64>(name).unwrap()
    };
    let (connections, commands) = (count("total_connections_received"), count("total_commands_processed"));
    let mut own = 0;
    eventually("it is asked four more times", || {
        own += 1;
        (count("total_commands_processed") >= commands + own + 4).then_some(())
    })
    .await;
    assert!(count("total_connections_received") <= connections + 1);
}
