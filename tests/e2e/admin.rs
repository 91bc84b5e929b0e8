//! What an operator can see and do.

use paintwar_client::Event;
use serde_json::{Value, json};

use crate::{
    backend::{by, jwt_of, with_jwts},
    cluster::Cluster,
    support::*,
};

#[tokio::test]
async fn each_event_is_logged_once_with_its_fields_and_no_token() {
    let server = with_jwts(&[]);
    let (ada, bob) =
        (server.connect(by("ada", join("crossing"))).await, server.connect(by("bob", join("instant"))).await);
    let (id, token) = (id_of(&ada), ada.mirror().welcome().token.clone().unwrap());
    server.ok(&format!("DELETE /v1/matches/{id}/players/1"), Value::Null);
    bob.leave().await;
    server.ok("POST /v1/bans", json!({"subject": "eve", "seconds": 60}));
    server.refusal(json!({"type": "join", "jwt": "a.wrong.token"})).await;

    let count = |words: &[&str]| {
        let log = server.log.lock().unwrap();
        log.lines().filter(|line| words.iter().all(|word| line.contains(word))).count()
    };
    let events: [&[&str]; 5] = [
        &["joined", &id, "ada", "127.0.0.1"],
        &["removed", &id, "ada"],
        &["left", "bob"],
        &["ban", "eve"],
        &["refused", "127.0.0.1"],
    ];
    for words in events {
        assert_eq!(eventually(words[0], || Some(count(words)).filter(|&lines| lines > 0)).await, 1, "{words:?}");
    }
    for secret in [&token, &jwt_of("ada"), ADMIN, "a.wrong.token"] {
        assert_eq!(count(&[secret]), 0);
    }
    let actions = server.ok("GET /v1/actions", Value::Null).to_string();
    assert!(actions.contains("eve") && actions.contains(&id), "{actions}");
}

#[tokio::test]
async fn only_the_admin_sees_addresses_and_private_matches() {
    let server = Server::start(&[]);
    let player = server.connect(json!({"type": "join", "preset": "classic", "private": true, "name": "Ada"})).await;
    let (id, code) = (id_of(&player), player.mirror().welcome().code.clone());
    assert_eq!(server.ok("GET /v1/matches?name=ada", Value::Null)["matches"][0]["code"], json!(code));
    assert_eq!(server.info(&id)["players"][0]["address"], "127.0.0.1");
    assert_eq!(id_of(&server.connect(json!({"type": "watch", "match": id, "token": ADMIN})).await), id);
    server.refusal(json!({"type": "watch", "match": id, "token": "not-the-admin-token"})).await;

    let public = server.connect(join("instant")).await;
    let seen = server.call_as(None, &format!("GET /v1/matches/{}", id_of(&public)), Value::Null).1.to_string();
    assert!(!seen.contains("127.0.0.1"), "{seen}");
    for route in ["GET /v1/nodes", "GET /v1/actions", "POST /v1/notices", "GET /v1/presets/classic/detail"] {
        assert_eq!(server.call_as(None, route, Value::Null).0, 401, "{route}");
    }
}

#[test]
fn the_console_has_a_strict_policy_and_a_switch() {
    let (status, headers, _) = http(Server::start(&[]).port, "GET /admin", "", "").unwrap();
    assert!(status == 200 && headers.contains("require-trusted-types-for") && !headers.contains("unsafe-"));
    assert_eq!(http(Server::start(&["console=false"]).port, "GET /admin", "", "").unwrap().0, 404);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Valkey"]
async fn any_node_finds_tells_and_drains_for_the_whole_cluster() {
    let mut cluster = Cluster::start(&[]).await;
    let [owner, _, entry] = &cluster.nodes;
    let id = owner.create(json!({"preset": "instant"}));
    let mut player = entry.connect(json!({"type": "join", "match": id, "name": "Griefer"})).await;
    let found = |query: &str| entry.ok(&format!("GET /v1/matches?{query}"), Value::Null)["matches"].clone();
    eventually("the match is found", || (found("name=grief")[0]["id"] == id).then_some(())).await;
    assert_eq!([found("name=angel"), found("preset=war")], [json!([]), json!([])]);

    entry.ok("POST /v1/notices", json!({"text": "Back in five"}));
    let heard = wait_for(&mut player, |event, _| if let Event::Notice(text) = event { Some(text) } else { None });
    assert_eq!(heard.await, "Back in five");

    let nodes = || entry.ok("GET /v1/nodes", Value::Null)["nodes"].as_array().unwrap().clone();
    let nodes = eventually("every node reports", || Some(nodes()).filter(|nodes| nodes.len() == 3)).await;
    let node = nodes.iter().find(|node| node["url"] == owner.url()).unwrap();
    entry.ok(&format!("POST /v1/nodes/{}/drain", node["name"].as_str().unwrap()), Value::Null);
    assert_eq!(cluster.nodes[0].process.exit_code().await, Some(0));
    assert!(!until_snapshot(&mut player).await);
}
