//! The queue, forfeits, ratings, leaderboards and guests.

use futures_util::future::join_all;
use paintwar_client::Client;
use serde_json::{Value, json};

use crate::{
    backend::{by, with_jwts},
    cluster::Cluster,
    support::*,
};

fn upload(server: &Server, name: &str, preset: &str) {
    server.ok(&format!("PUT /v1/presets/{name}"), json!({"toml": preset}));
}

fn guest(server: &Server) -> (String, String) {
    let (status, made) = server.call_as(None, "POST /v1/guests", Value::Null);
    assert!(status < 300, "{made}");
    (made["jwt"].as_str().unwrap().into(), made["subject"].as_str().unwrap().into())
}

fn queue_for(preset: &str, jwt: &str, name: &str) -> Value {
    json!({"type": "join", "preset": preset, "jwt": jwt, "name": name})
}

fn rating(server: &Server, preset: &str, subject: &str) -> Value {
    server.ok(&format!("GET /v1/ratings/{preset}/{subject}"), Value::Null)
}

async fn forfeit(mut winner: Client, mut loser: Client) -> paintwar_protocol::End {
    until_playing(&mut loser).await;
    loser.leave().await;
    until_end(&mut winner).await
}

#[tokio::test]
async fn guests_are_matched_and_a_forfeit_is_rated_listed_and_erased() {
    let mut server = Server::start(&[]);
    let [(ada, ada_subject), (bob, bob_subject)] = [guest(&server), guest(&server)];
    assert_eq!(server.refusal(join("duel")).await.1, "unauthorized");
    let (winner, loser) =
        tokio::join!(server.connect(queue_for("duel", &ada, "Ada")), server.connect(queue_for("duel", &bob, "Bob")));
    let (id, team) = (id_of(&winner), winner.mirror().welcome().team);
    let end = forfeit(winner, loser).await;
    assert_eq!((end.reason.as_str(), end.winner, end.ratings.len()), ("forfeit", team, 2));

    server.restart();
    let own = server.call_as(Some(&ada), "GET /v1/ratings/duel/me", Value::Null).1;
    assert_eq!(((own["mu"].as_f64().unwrap() * 100.0).round(), &own["matches"]), (2764.0, &json!(1)));
    let board = server.call_as(Some(&bob), "GET /v1/leaderboards/duel", Value::Null).1;
    let entries = board["entries"].as_array().unwrap();
    assert_eq!((&entries[0]["name"], &entries[0]["subject"]), (&json!("Ada"), &Value::Null));
    assert_eq!((&entries[1]["rank"], &entries[1]["you"]), (&json!(2), &json!(true)));
    let history = server.call_as(Some(&bob), "GET /v1/results?order=newest", Value::Null).1;
    assert_eq!((&history["results"][0]["id"], &history["results"][0]["origin"]), (&json!(id), &json!("queue")));

    server.ok("PUT /v1/leaderboards/duel/seasons/2", Value::Null);
    assert_eq!(rating(&server, "duel", &ada_subject)["matches"], 0);
    assert_eq!(server.ok("GET /v1/leaderboards/duel?season=1", Value::Null)["total"], 2);

    server.ok(&format!("DELETE /v1/subjects/{bob_subject}"), Value::Null);
    assert_eq!(server.ok("GET /v1/leaderboards/duel?season=1", Value::Null)["total"], 1);
    let result = server.info(&id).to_string();
    assert!(result.contains("Ada") && !result.contains("Bob") && !result.contains(&bob_subject), "{result}");
}

#[tokio::test]
async fn a_subject_waits_once_and_can_cancel() {
    let server = with_jwts(&[]);
    assert_eq!(server.call_as(None, "POST /v1/guests", Value::Null).0 / 100, 4);
    let mut first = server.socket(&[]).await.sending(by("ada", join("duel"))).await;
    assert_eq!(first.next_of("waiting").await["queued"], 1);
    let mut second = server.socket(&[]).await.sending(by("ada", join("duel"))).await;
    assert_eq!(first.closing().await.1, "replaced");
    assert_eq!(second.next_of("waiting").await["queued"], 1);
    second.sending(json!({"type": "leave"})).await.closing().await;

    let (bob, eve) = tokio::join!(server.connect(by("bob", join("duel"))), server.connect(by("eve", join("duel"))));
    assert_eq!(id_of(&bob), id_of(&eve));
}

#[tokio::test]
async fn a_party_is_one_team_and_its_leaver_loses_though_the_team_wins() {
    let server = with_jwts(&[]);
    upload(&server, "pairs", "extends = 'duel'\nmatch.players_per_team = 2");
    let party = json!({"type": "join", "preset": "pairs", "party": "friends-forever", "party_size": 2});
    let joins = [by("a", party.clone()), by("b", party), by("c", join("pairs")), by("d", join("pairs"))];
    let mut players = join_all(joins.map(|first| server.connect(first))).await;
    let teams: Vec<_> = players.iter().map(|player| player.mirror().welcome().team).collect();
    assert!(teams[0] == teams[1] && teams[1] != teams[2] && teams[2] == teams[3], "{teams:?}");
    let mut stayer = players.remove(0);
    until_playing(&mut stayer).await;
    for leaver in players {
        leaver.leave().await;
    }
    assert_eq!(until_end(&mut stayer).await.winner, teams[0]);
    let gained = ["a", "b", "c", "d"].map(|subject| rating(&server, "pairs", subject)["mu"].as_f64().unwrap() > 25.0);
    assert_eq!(gained, [true, false, false, false]);
}

#[tokio::test]
async fn a_backend_can_rank_a_closed_preset_and_a_no_show_is_not_rated() {
    let server = with_jwts(&[]);
    upload(&server, "cup", "extends = 'duel'\nmatch.backend_only = true");
    assert_eq!(server.refusal(by("ada", join("cup"))).await.1, "not_allowed");
    let roster = json!([{"subject": "ada", "team": 1}, {"subject": "bob", "team": 2}]);
    let create = |lobby_seconds| json!({"preset": "cup", "ranked": true, "roster": roster, "tag": "final", "lobby_seconds": lobby_seconds});

    let unplayed = server.create(create(0));
    let end = until_end(&mut server.connect(by("ada", join_match(&unplayed))).await).await;
    assert!(end.ratings.is_empty(), "{end:?}");
    assert_eq!(rating(&server, "cup", "ada")["matches"], 0);

    let id = server.create(create(60));
    forfeit(server.connect(by("ada", join_match(&id))).await, server.connect(by("bob", join_match(&id))).await).await;
    let result = &server.ok("GET /v1/results?order=newest", Value::Null)["results"][0];
    assert_eq!((&result["tag"], &result["origin"]), (&json!("final"), &json!("backend")));
    assert_eq!(rating(&server, "cup", "ada")["matches"], 1);
}

#[test]
fn an_address_can_make_only_so_many_guests() {
    let server = Server::start(&["max_guests_per_hour=2", "unlimited_addresses=[]"]);
    let statuses = [0; 3].map(|_| server.call_as(None, "POST /v1/guests", Value::Null).0 == 429);
    assert_eq!(statuses, [false, false, true]);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Valkey"]
async fn there_is_one_queue_and_it_outlives_any_node() {
    let mut cluster = Cluster::start(&[]).await;
    // A guest of one node is known to the others.
    let [(ada, ada_subject), (bob, _)] = [guest(&cluster.nodes[0]), guest(&cluster.nodes[0])];
    let mut waiting = cluster.nodes[1].socket(&[]).await.sending(queue_for("duel", &ada, "Ada")).await;
    waiting.next_of("waiting").await;
    cluster.nodes[0].process.kill();
    let mut loser = cluster.nodes[2].connect(queue_for("duel", &bob, "Bob")).await;
    assert_eq!(waiting.next_of("welcome").await["match"], id_of(&loser));
    until_playing(&mut loser).await;
    loser.leave().await;
    assert_eq!(waiting.next_of("end").await["reason"], "forfeit");
    assert_eq!(rating(&cluster.nodes[2], "duel", &ada_subject)["matches"], 1);
}

#[tokio::test]
async fn the_admins_end_of_a_refereed_match_is_not_rated() {
    let server = with_jwts(&[]);
    let roster = json!([{"subject": "ada", "team": 1}, {"subject": "bob", "team": 2}]);
    let id = server.create(json!({"preset": "duel", "ranked": true, "referee": true, "roster": roster}));
    let _players = join_all(["ada", "bob"].map(|subject| server.connect(by(subject, join_match(&id))))).await;
    assert_eq!((&server.end(&id)["ratings"], &rating(&server, "duel", "ada")["matches"]), (&Value::Null, &json!(0)));
}

#[tokio::test]
async fn nobody_is_erased_while_a_match_that_they_left_could_store_them_again() {
    let server = with_jwts(&[]);
    let id = server.create(json!({"preset": "crossing"}));
    let [mut ada, _stayer] =
        [server.connect(by("ada", join_match(&id))).await, server.connect(by("eve", join_match(&id))).await];
    until_playing(&mut ada).await;
    ada.leave().await;
    eventually("she has left", || (server.info(&id)["people"] == 1).then_some(())).await;
    assert_eq!(server.call("DELETE /v1/subjects/ada", Value::Null).0, 409);

    let invited = server.create(json!({"preset": "classic", "roster": [{"subject": "bob"}]}));
    assert_eq!(server.call("DELETE /v1/subjects/bob", Value::Null).0, 409);
    assert!(!server.ok("GET /v1/matches", Value::Null).to_string().contains("marks"));
    server.end(&invited);
    assert_eq!(server.ok("DELETE /v1/subjects/bob", Value::Null)["results"], 1);
}

#[tokio::test]
async fn a_party_that_no_longer_fits_is_told() {
    let server = with_jwts(&[]);
    upload(&server, "pairs", "extends = 'duel'\nmatch.players_per_team = 2");
    let party = json!({"type": "join", "preset": "pairs", "party": "friends-forever", "party_size": 2});
    let mut first = server.socket(&[]).await.sending(by("a", party.clone())).await;
    let _second = server.socket(&[]).await.sending(by("b", party)).await;
    first.next_of("waiting").await;
    upload(&server, "pairs", "extends = 'duel'");
    assert_eq!(first.closing().await.1, "moving");
}

#[tokio::test]
async fn erasure_finds_someone_who_was_only_in_a_lobby_and_the_admin_s_record_of_them() {
    let server = with_jwts(&[]);
    for (subject, is_removed) in [("ada", false), ("bob", true)] {
        let id = server.create(json!({"preset": "classic", "lobby_seconds": 600}));
        let player = server.connect(by(subject, join_match(&id))).await;
        if is_removed {
            server.ok(&format!("DELETE /v1/matches/{id}/players/1"), Value::Null);
        } else {
            player.leave().await;
        }
        eventually("the seat is free", || (server.info(&id)["people"] == 0).then_some(())).await;
        assert!(!server.end(&id).to_string().contains(subject));
        assert_eq!(server.ok(&format!("GET /v1/results?subject={subject}"), Value::Null)["results"], json!([]));

        assert_eq!(server.ok(&format!("DELETE /v1/subjects/{subject}"), Value::Null)["results"], 1);
        assert_eq!(server.call(&format!("GET /v1/matches/{id}/replay"), Value::Null).0, 404);
        assert_eq!(server.ok(&format!("DELETE /v1/subjects/{subject}"), Value::Null)["results"], 0);
    }
    let actions = server.ok("GET /v1/actions", Value::Null).to_string();
    assert!(actions.contains("remove") && !actions.contains("\"bob\""), "{actions}");
}

#[tokio::test]
async fn a_banned_guest_gets_no_rematch_by_leaving_its_jwt_out() {
    let server = Server::start(&[]);
    let (jwt, subject) = guest(&server);
    let mut player = server.connect(queue_for("instant", &jwt, "Ada")).await;
    until_playing(&mut player).await;
    server.end(&id_of(&player));
    server.ok("POST /v1/bans", json!({"subject": subject, "seconds": 600}));
    let rematch = json!({"type": "join", "rematch": player.mirror().welcome().token});
    assert_eq!(server.refusal(rematch).await.1, "banned");
}
