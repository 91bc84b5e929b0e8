//! Valkey Cluster: three primaries with replicas, through a failover and a resharding.

use std::collections::BTreeSet;

use futures_util::future::join_all;
use paintwar_protocol::Dir;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

const SLOTS: usize = 16_384;

pub struct ValkeyCluster {
    /// The three primaries, and then their replicas.
    servers: Vec<Valkey>,
    _directory: TempDir,
}

impl ValkeyCluster {
    /// With `replicas` for each primary.
    pub async fn start(replicas: usize) -> Self {
        let (directory, mut servers) = (TempDir::new().unwrap(), Vec::<Valkey>::new());
        for number in 0..3 * (1 + replicas) {
            let (folder, bus) = (directory.path().join(number.to_string()), free_port());
            std::fs::create_dir(&folder).unwrap();
            let flags = format!(
                "--cluster-enabled yes --cluster-port {bus} --cluster-node-timeout 2000 --cluster-require-full-coverage no \
                 --repl-diskless-sync-delay 0 --dir"
            );
            let flags: Vec<_> = flags.split(' ').chain(folder.to_str()).collect();
            let server = Valkey::start(free_port(), &flags);
            if number < 3 {
                let range = (number * SLOTS / 3, (number + 1) * SLOTS / 3 - 1);
                server.command::<()>(&format!("CLUSTER ADDSLOTSRANGE {} {}", range.0, range.1));
            }
            for other in &servers {
                other.command::<()>(&format!("CLUSTER MEET 127.0.0.1 {} {bus}", server.port));
            }
            servers.push(server);
        }
        for (number, replica) in servers.iter().enumerate().skip(3) {
            let follow = format!("CLUSTER REPLICATE {}", name_of(&servers[number % 3]));
            eventually("a replica knows its primary", || replica.try_command::<()>(&follow).ok()).await;
            eventually("it follows", || says(replica, "INFO replication", "master_link_status:up")).await;
        }
        for server in &servers {
            eventually("every slot is served", || says(server, "CLUSTER INFO", "cluster_slots_ok:16384")).await;
            eventually("the cluster is up", || says(server, "CLUSTER INFO", "cluster_state:ok")).await;
        }
        Self { servers, _directory: directory }
    }

    pub fn url(&self) -> String {
        self.servers[0].url()
    }
}

fn name_of(server: &Valkey) -> String {
    server.command("CLUSTER MYID")
}

fn says(server: &Valkey, command: &str, text: &str) -> Option<()> {
    server.command::<String>(command).contains(text).then_some(())
}

/// Moves every slot that has keys, a key at a time, as `valkey-cli --cluster reshard` does.
fn reshard(from: &Valkey, to: &Valkey) -> usize {
    let keys: Vec<String> = from.command("KEYS *");
    let slots: BTreeSet<u16> = keys.iter().map(|key| from.command(&format!("CLUSTER KEYSLOT {key}"))).collect();
    for slot in &slots {
        to.command::<()>(&format!("CLUSTER SETSLOT {slot} IMPORTING {}", name_of(from)));
        from.command::<()>(&format!("CLUSTER SETSLOT {slot} MIGRATING {}", name_of(to)));
        while let Some(key) = from.command::<Vec<String>>(&format!("CLUSTER GETKEYSINSLOT {slot} 1")).pop() {
            from.command::<()>(&format!("MIGRATE 127.0.0.1 {} {key} 0 5000", to.port));
        }
        for server in [to, from] {
            server.command::<()>(&format!("CLUSTER SETSLOT {slot} NODE {}", name_of(to)));
        }
    }
    slots.len()
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Valkey"]
async fn matches_outlive_a_resharding_a_killed_primary_and_their_node() {
    outlive("KILL").await;
}

/// A frozen primary answers nothing, like a machine that has vanished.
#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Valkey"]
async fn matches_outlive_a_resharding_a_silent_primary_and_their_node() {
    outlive("STOP").await;
}

async fn outlive(signal: &str) {
    let valkey = ValkeyCluster::start(1).await;
    // The one member that the URL names is the one that fails, and it holds the leases.
    let settings = [&*format!("cluster={}", valkey.url()), "public_url=ws://127.0.0.1:{port}"];
    let [mut first, door] = [(); 2].map(|()| Server::start(&settings));
    let (mut ids, mut players) = (Vec::new(), Vec::new());
    for _ in 0..24 {
        ids.push(first.create(json!({"preset": "instant"})));
        let mut player = door.connect(join_match(&ids[ids.len() - 1])).await;
        players.push(tokio::spawn(async move {
            until_playing(&mut player).await;
            player.walk(Dir::Down).await;
            until_end(&mut player).await.tick
        }));
    }
    let manual = first.create(painted_board(4));
    let step = async |tick: u32| {
        let route = format!("POST /v1/matches/{manual}/step");
        eventually("a step is taken", || (door.call(&route, json!({"tick": tick})).0 == 200).then_some(())).await;
    };
    assert!(valkey.servers[..3].iter().all(|primary| primary.command::<u32>("DBSIZE") > 0));
    assert_eq!(door.ok("GET /v1/matches", Value::Null)["matches"].as_array().unwrap().len(), 25);

    assert!(reshard(&valkey.servers[1], &valkey.servers[2]) > 3);
    step(1).await;
    assert_eq!(valkey.servers[0].command::<u32>("WAIT 1 0"), 1);
    valkey.servers[0].process.signal(signal);
    eventually("its replica is promoted", || says(&valkey.servers[3], "INFO replication", "role:master")).await;
    step(2).await;
    first.process.kill();
    eventually("every match is taken over", || (door.metric("matches") == 25).then_some(())).await;
    step(3).await;

    ids.push(manual.clone());
    let mut ticks = Vec::new();
    for id in &ids {
        let end =
            || Some(door.call(&format!("DELETE /v1/matches/{id}"), Value::Null)).filter(|(status, _)| *status == 200);
        ticks.push(eventually("it ends", end).await.1["tick"].as_u64().unwrap());
        assert_eq!(run(&["replay", "verify", &door.replay(id)]).0, 0);
    }
    let seen: Vec<u64> = join_all(players).await.into_iter().map(|tick| tick.unwrap().into()).collect();
    assert_eq!((&ticks[..24], ticks[24]), (&seen[..], 3));
    let results = door.ok("GET /v1/results", Value::Null)["results"].clone();
    assert_eq!(
        results.as_array().unwrap().iter().map(|result| &result["id"]).collect::<Vec<_>>(),
        ids.iter().collect::<Vec<_>>()
    );
    assert_eq!(door.ok("GET /v1/matches", Value::Null)["matches"], json!([]));
}
