//! Three real nodes and a real Valkey. Clients enter through the last node, and the first owns the matches.

use futures_util::future::join_all;
use paintwar_client::Client;
use paintwar_protocol::Dir;
use serde_json::{Value, json};
use tokio::{
    net::{TcpListener, TcpStream},
    task::{JoinHandle, JoinSet},
};

use crate::support::*;

const PASSWORD: &str = "the-valkey-password";

pub struct Cluster {
    pub nodes: [Server; 3],
    valkey: Valkey,
    /// Carries the first node's traffic to Valkey, until it is aborted.
    link: JoinHandle<()>,
    link_port: u16,
}

async fn link(port: u16, to: u16) -> JoinHandle<()> {
    let listener = TcpListener::bind(("127.0.0.1", port)).await.unwrap();
    tokio::spawn(async move {
        let mut pipes = JoinSet::new();
        while let Ok((mut near, _)) = listener.accept().await {
            pipes.spawn(async move {
                let mut far = TcpStream::connect(("127.0.0.1", to)).await?;
                near.set_nodelay(true).and(far.set_nodelay(true))?;
                tokio::io::copy_bidirectional(&mut near, &mut far).await
            });
        }
    })
}

impl Cluster {
    pub async fn start(settings: &[&str]) -> Self {
        let (valkey, link_port) = (Valkey::start(free_port(), &["--requirepass", PASSWORD]), free_port());
        let link = link(link_port, valkey.port).await;
        let node = |port| {
            let store = format!("cluster=redis://:{PASSWORD}@127.0.0.1:{port}");
            Server::start(&[&[&store, "public_url=ws://127.0.0.1:{port}"], settings].concat())
        };
        Self { nodes: [link_port, valkey.port, valkey.port].map(node), valkey, link, link_port }
    }

    /// Matches in play on the first node, each with a walking player and a watcher.
    async fn play(&self, matches: usize) -> Vec<Client> {
        let mut clients = Vec::new();
        for _ in 0..matches {
            let id = self.nodes[0].create(json!({"preset": "instant"}));
            let mut player = self.nodes[2].connect(join_match(&id)).await;
            until_playing(&mut player).await;
            player.walk(Dir::Down).await;
            clients.extend([player, self.nodes[2].connect(watch(&id)).await]);
        }
        clients
    }

    /// Ends every match. Each client must have its owner's checksum, and each match one result.
    async fn finish(&self, clients: &mut [Client]) {
        let (door, mut ids) = (&self.nodes[2], clients.iter().map(id_of).collect::<Vec<_>>());
        ids.dedup();
        ids.iter().for_each(|id| drop(door.end(id)));
        let results = door.ok("GET /v1/results?limit=200", Value::Null)["results"].as_array().unwrap().clone();
        for client in clients {
            let end = until_end(client).await;
            let [result] = &results.iter().filter(|result| result["id"] == id_of(client)).collect::<Vec<_>>()[..]
            else {
                panic!()
            };
            assert!(end.durable && result["tick"] == end.tick && result["checksum"] == client.mirror().checksum());
        }
        ids.iter().for_each(|id| assert_eq!(run(&["replay", "verify", &door.replay(id)]).0, 0));
        assert!(self.nodes.iter().all(|node| !node.log.lock().unwrap().contains(PASSWORD)));
    }
}

/// Waits for each client to be back under a later epoch, and returns whether any was rewound.
async fn until_moved(clients: &mut [Client]) -> bool {
    let moves = clients.iter_mut().map(async |client| {
        let (epoch, mut rewound) = (client.mirror().welcome().epoch, false);
        while client.mirror().welcome().epoch == epoch {
            rewound = until_snapshot(client).await;
        }
        rewound
    });
    join_all(moves).await.contains(&true)
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Valkey"]
async fn the_others_share_out_the_matches_of_a_node_that_is_killed() {
    let mut cluster = Cluster::start(&[]).await;
    let mut clients = cluster.play(16).await;
    cluster.nodes[0].process.kill();
    until_moved(&mut clients).await;
    let shares = [1, 2].map(|node| cluster.nodes[node].metric("matches"));
    assert!(shares[0] + shares[1] == 16 && !shares.contains(&0), "{shares:?}");
    assert_eq!(
        cluster.nodes[1].call_as(None, "GET /v1/matches", Value::Null).1["matches"].as_array().unwrap().len(),
        16
    );
    cluster.finish(&mut clients).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Valkey"]
async fn a_node_that_was_stopped_past_its_lease_sends_its_clients_on() {
    let cluster = Cluster::start(&[]).await;
    let (mut clients, idle) = (cluster.play(2).await, cluster.nodes[0].create(painted_board(4)));
    cluster.nodes[0].process.signal("STOP");
    eventually("all are taken", || {
        (cluster.nodes[1].metric("matches") + cluster.nodes[2].metric("matches") == 3).then_some(())
    })
    .await;
    cluster.nodes[0].process.signal("CONT");
    until_moved(&mut clients).await;
    eventually("it lets go of all", || (cluster.nodes[0].metric("matches") == 0).then_some(())).await;
    assert_eq!(cluster.nodes[0].step(&idle, json!([]))["tick"], 1);
    cluster.finish(&mut clients).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Valkey"]
async fn an_owner_that_is_cut_off_plays_on_then_pauses_then_yields() {
    let mut cluster = Cluster::start(&["partition_seconds=5"]).await;
    let mut clients = cluster.play(2).await;
    let (owner, tick) = (&cluster.nodes[0], clients[0].mirror().tick());
    cluster.link.abort();
    until(&mut clients[0], |mirror| mirror.tick() > tick + 20).await;
    assert_eq!(owner.call("GET /readyz", Value::Null).0, 200);
    assert_eq!(owner.call("POST /v1/matches", painted_board(4)).1["code"], "store_unavailable");
    // Failed writes go on while ticks stand still, and so serve as a clock.
    let (id, mut last) = (id_of(&clients[0]), (Value::Null, 0));
    eventually("it pauses", || {
        let now = (owner.info(&id)["tick"].clone(), owner.metric("store_failures_total"));
        if now.0 != last.0 {
            last = now.clone();
        }
        (now.1 > last.1 + 10).then_some(())
    })
    .await;
    cluster.link = link(cluster.link_port, cluster.valkey.port).await;
    until_moved(&mut clients).await;
    cluster.finish(&mut clients).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Valkey"]
async fn owners_register_again_with_a_valkey_that_comes_back_empty() {
    let mut cluster = Cluster::start(&[]).await;
    let (mut clients, idle) = (cluster.play(2).await, cluster.nodes[1].create(painted_board(4)));
    cluster.nodes[2].step(&idle, comb(4, true));
    cluster.valkey.process.kill();
    cluster.valkey = Valkey::start(cluster.valkey.port, &["--requirepass", PASSWORD]);
    let door = &cluster.nodes[2];
    for id in clients.iter().map(id_of).chain([idle.clone()]) {
        eventually("it is found again", || {
            (door.call(&format!("GET /v1/matches/{id}"), Value::Null).0 == 200).then_some(())
        })
        .await;
    }
    assert_eq!(door.step(&idle, json!([]))["tick"], 2);
    cluster.finish(&mut clients).await;
    assert!(run(&["replay", "verify", &door.replay(&id_of(&clients[0]))]).1.contains("gap"));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Valkey"]
async fn joins_from_all_nodes_race_for_the_last_seat() {
    let cluster = Cluster::start(&["max_matches=1"]).await;
    let first = cluster.nodes[0].connect(join("crossing")).await;
    let racers = (0..9).map(|n| cluster.nodes[n % 3].try_connect(join_match(&id_of(&first)), once()));
    let mut clients: Vec<_> = join_all(racers).await.into_iter().flatten().chain([first]).collect();
    assert_eq!(clients.len(), 2);
    // The first node is full, so a lobby is made on another, and a quick join anywhere finds it.
    clients
        .extend([cluster.nodes[0].connect(join("crossing")).await, cluster.nodes[0].connect(join("crossing")).await]);
    assert!(id_of(&clients[2]) == id_of(&clients[3]) && id_of(&clients[2]) != id_of(&clients[0]));
    cluster.finish(&mut clients).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Valkey"]
async fn a_rolling_restart_loses_no_tick() {
    let mut cluster = Cluster::start(&[]).await;
    let mut clients = cluster.play(3).await;
    for node in 0..3 {
        cluster.nodes[node].process.signal("TERM");
        assert_eq!(cluster.nodes[node].process.exit_code().await, Some(0));
        cluster.nodes[node].restart();
        for client in &mut clients {
            // Past the owner's present tick, it has been through any move that there was.
            let now = cluster.nodes[2].info(&id_of(client))["tick"].as_u64().unwrap() as u32;
            let is_past = |event, mirror: &paintwar_client::Mirror| {
                assert_ne!(event, paintwar_client::Event::Snapshot { rewound: true });
                (mirror.tick() > now).then_some(())
            };
            wait_for(client, is_past).await;
        }
    }
    assert!(clients.iter().all(|client| client.mirror().welcome().epoch > 1));
    cluster.finish(&mut clients).await;
}

#[tokio::test]
#[ignore = "needs Valkey"]
async fn nodes_reach_valkey_over_tls() {
    let (directory, port) = (tempfile::tempdir().unwrap(), free_port().to_string());
    certify(directory.path());
    let [certificate, key] =
        ["certificate.pem", "key.pem"].map(|name| directory.path().join(name).display().to_string());
    let tls =
        ["--tls-port", &port, "--tls-cert-file", &certificate, "--tls-key-file", &key, "--tls-auth-clients", "no"];
    let _valkey = Valkey::start(free_port(), &tls);
    let node = Server::start_in(
        directory,
        &[&format!("cluster=rediss://127.0.0.1:{port}"), "public_url=wss://game.example/one"],
    );
    assert_eq!(node.step(&node.create(painted_board(4)), json!([]))["tick"], 1);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Valkey"]
async fn a_new_match_goes_only_to_a_node_that_has_tiles_for_it() {
    let cluster = Cluster::start(&["max_tiles=4000"]).await;
    // By count of matches, the one node that has the tiles has the least room.
    cluster.nodes[..2].iter().for_each(|node| drop(node.create(json!({"preset": "classic"}))));
    (0..3).for_each(|_| drop(cluster.nodes[2].create(painted_board(4))));
    let _ada = cluster.nodes[0].connect(join("classic")).await;
    assert_eq!(cluster.nodes[2].metric("matches"), 4);
    // The nodes learn of each other's room with their next beats.
    let private = json!({"type": "join", "preset": "classic", "private": true});
    let refusal = async { while cluster.nodes[0].refusal(private.clone()).await != closed(4001, "too_many_tiles") {} };
    tokio::time::timeout(PATIENCE, refusal).await.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Valkey"]
async fn a_quick_join_is_sent_only_to_a_lobby_that_has_a_seat_on_its_team() {
    let cluster = Cluster::start(&[]).await;
    let join_on = async |node: usize, team: u16| {
        let first = json!({"type": "join", "preset": "crossing", "team": team});
        cluster.nodes[node].try_connect(first, once()).await.unwrap()
    };
    let (ada, bob, cy) = (join_on(0, 1).await, join_on(1, 1).await, join_on(2, 2).await);
    assert!(id_of(&ada) != id_of(&bob) && [id_of(&ada), id_of(&bob)].contains(&id_of(&cy)));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Valkey"]
async fn a_forwarded_call_does_not_count_against_the_node_that_forwards_it() {
    let cluster = Cluster::start(&["unlimited_addresses=", "max_attempts_per_minute=1"]).await;
    let route = format!("GET /v1/matches/{}", cluster.nodes[0].create(json!({"preset": "classic"})));
    let status = |node: usize, headers| http(cluster.nodes[node].port, &route, headers, "").unwrap().0;
    // The nodes share this test's address, whose allowance on the owner is used up here. The mark cannot be faked.
    assert!((0..1000).any(|_| status(0, "X-Paintwar-Forwarded: 1\r\n") == 429));
    assert_eq!([status(1, ""), status(2, "")], [200; 2]);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Valkey"]
async fn quick_joins_fill_the_fullest_match_of_any_node() {
    let cluster = Cluster::start(&[]).await;
    let first = json!({"type": "join", "preset": "arena", "view": {"x": 0, "y": 0}});
    let early = futures_util::future::join_all(cluster.nodes.iter().map(|node| node.connect(first.clone()))).await;
    let mut later = Vec::new();
    for number in 0..30 {
        later.push(cluster.nodes[number % early.len()].connect(first.clone()).await);
    }
    // The first few may break a tie.
    assert!(later[6..].iter().all(|client| id_of(client) == id_of(&later[6])));
}
