//! What a game's backend does: keys, rosters, histories, bans and presets. It is a stand-in on loopback.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    sync::{Arc, Mutex},
};

use base64::{Engine, prelude::*};
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use paintwar_client::Options;
use serde_json::{Value, json};

use crate::support::*;

pub const SECRET: &str = "a-secret-of-at-least-thirty-two-characters";

#[derive(Default)]
pub struct Backend {
    /// With none it answers 500.
    pub answer: Option<String>,
    /// The status, and any headers, with which it refuses a request that contains the text before them.
    pub refusals: Vec<(String, &'static str)>,
    /// The head and the body of each.
    pub requests: Vec<(String, String)>,
}

pub fn stand_in() -> (String, Arc<Mutex<Backend>>) {
    let (listener, backend) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Mutex<Backend>>::default());
    let (url, shared) = (format!("http://{}/", listener.local_addr().unwrap()), backend.clone());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten().map(BufReader::new) {
            let (mut head, mut body) = (String::new(), String::new());
            while stream.read_line(&mut head).is_ok_and(|length| length > 2) {}
            let _ = (&mut stream).take(header(&head, "content-length").parse().unwrap_or(0)).read_to_string(&mut body);
            let mut backend = shared.lock().unwrap();
            let refusal = backend.refusals.iter().find(|(text, _)| head.contains(text)).map(|&(_, status)| status);
            backend.requests.push((head, body));
            let status = refusal.unwrap_or(if backend.answer.is_some() { "200 OK" } else { "500 No" });
            let text = backend.answer.as_deref().unwrap_or_default();
            let _ = write!(stream.get_mut(), "HTTP/1.1 {status}\r\nconnection: close\r\n\r\n{text}");
        }
    });
    (url, backend)
}

pub fn header<'a>(head: &'a str, name: &str) -> &'a str {
    head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).unwrap_or_default()
}

fn sign(header: &Header, key: &EncodingKey, mut claims: Value) -> String {
    (claims["aud"], claims["exp"]) = (json!("game"), json!(jsonwebtoken::get_current_timestamp() + 600));
    jsonwebtoken::encode(header, &claims, key).unwrap()
}

pub fn jwt_of(subject: &str) -> String {
    sign(&Header::default(), &EncodingKey::from_secret(SECRET.as_bytes()), json!({"sub": subject}))
}

pub fn by(subject: &str, mut first: Value) -> Value {
    first["jwt"] = jwt_of(subject).into();
    first
}

pub fn with_jwts(more: &[&str]) -> Server {
    Server::start(&[&[&*format!("jwt_secret={SECRET}"), "jwt_audience=game"], more].concat())
}

struct Signer(rcgen::KeyPair, &'static str);

impl Signer {
    fn new(id: &'static str) -> Self {
        Self(rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap(), id)
    }

    fn jwk(&self) -> Value {
        let [x, y] = [1..33, 33..65].map(|part| BASE64_URL_SAFE_NO_PAD.encode(&self.0.public_key_raw()[part]));
        json!({"kty": "EC", "crv": "P-256", "kid": self.1, "x": x, "y": y})
    }

    fn join(&self, claims: Value) -> Value {
        let header = Header { kid: Some(self.1.into()), ..Header::new(Algorithm::ES256) };
        let jwt = sign(&header, &EncodingKey::from_ec_pem(self.0.serialize_pem().as_bytes()).unwrap(), claims);
        json!({"type": "join", "preset": "teams", "private": true, "name": "Typed", "jwt": jwt})
    }
}

#[tokio::test]
async fn keys_rotate_and_outlast_an_outage_and_a_kill() {
    let ((url, backend), old, new) = (stand_in(), Signer::new("old"), Signer::new("new"));
    let settings = [&*format!("jwks_url={url}"), "jwt_issuer=studio", "jwt_audience=game", "jwt_team_claim=app.side"];
    let mut server = Server::start(&settings);
    let claims = json!({"iss": "studio", "sub": 7, "name": "ada@a.example", "app": {"side": "2"}});
    assert_eq!(server.refusal(old.join(claims.clone())).await, closed(4001, "keys_unavailable"));
    backend.lock().unwrap().answer = Some(json!({"keys": [{"kty": "EC", "crv": "P-521"}, old.jwk()]}).to_string());
    let ada = server.connect(old.join(claims.clone())).await;
    assert_eq!((&*ada.mirror().roster()[&1].name, ada.mirror().welcome().team), ("Typed", Some(2)));
    assert_eq!(server.info(&id_of(&ada))["players"][0]["subject"], "7");
    assert!(server.log.lock().unwrap().contains("P-521"));

    let fetches = backend.lock().unwrap().requests.len();
    for first in [old.join(json!({"iss": "other"})), old.join(json!({}))] {
        assert_eq!(server.refusal(first).await, closed(4501, "unauthorized"));
    }
    // A key that one more fetch does not bring is refused for good, and a flood of them causes no more fetches.
    assert_eq!(server.refusal(new.join(claims.clone())).await, closed(4001, "keys_unavailable"));
    let refusal = server.try_connect(new.join(claims.clone()), Default::default()).await.err().unwrap();
    assert!(refusal.to_string().contains("no key of this server's"), "{refusal}");
    assert!(backend.lock().unwrap().requests.len() <= fetches + 2);
    backend.lock().unwrap().answer = None;
    server.restart();
    server.connect(old.join(claims.clone())).await;
    eventually("a fetch fails", || (server.metric("jwks_failures_total") > 0).then_some(())).await;
    backend.lock().unwrap().answer = Some(json!({"keys": [new.jwk()]}).to_string());
    server.connect(new.join(claims.clone())).await;
    assert!(server.try_connect(old.join(claims), Default::default()).await.is_err());
}

#[tokio::test]
async fn every_key_of_a_file_is_used_and_one_that_cannot_be_is_named() {
    let (directory, signers) = (tempfile::tempdir().unwrap(), [Signer::new("a"), Signer::new("b")]);
    let start =
        b"\x30\x81\x9b\x30\x10\x06\x07\x2a\x86\x48\xce\x3d\x02\x01\x06\x05\x2b\x81\x04\x00\x23\x03\x81\x86\x00\x04";
    let p521 = BASE64_STANDARD.encode([&start[..], &[1; 132]].concat());
    let p521 =
        save(directory.path(), "p521.pem", format!("-----BEGIN PUBLIC KEY-----\n{p521}\n-----END PUBLIC KEY-----\n"));
    let (file, token) = (format!("jwt_public_key_file={p521}"), format!("admin_token={ADMIN}"));
    let (status, _, error) = run(&[
        "serve",
        "--in-memory",
        "--listen",
        "127.0.0.1:0",
        "--set",
        &file,
        "--set",
        "jwt_audience=game",
        "--set",
        &token,
    ]);
    assert!(status == 2 && error.contains("P-521 is not supported"), "{error}");
    save(directory.path(), "keys.pem", signers[0].0.public_key_pem() + &signers[1].0.public_key_pem());
    let server = Server::start_in(directory, &["jwt_public_key_file=keys.pem", "jwt_audience=game"]);
    for signer in &signers {
        server.connect(signer.join(json!({"name": "N".repeat(300)}))).await;
    }
}

async fn a_roster_is_kept_and_its_result_is_found(first: &Server, second: &Server) {
    let roster = json!([{"subject": "ada", "team": 2}, {"subject": "bo"}, {"subject": "cy", "team": 2}]);
    let crowded = json!([{"subject": "a", "team": 1}, {"subject": "b", "team": 1}]);
    assert_eq!(first.call("POST /v1/matches", json!({"preset": "classic", "roster": crowded})).0, 400);
    let id = first.create(json!({"preset": "teams", "roster": roster, "lobby_seconds": 1}));
    assert_eq!(first.refusal(by("eve", join_match(&id))).await, closed(4501, "not_invited"));
    let (mut ada, mut bo) =
        (second.connect(by("ada", join_match(&id))).await, first.connect(by("bo", join_match(&id))).await);
    until_playing(&mut ada).await;
    ada.send(&serde_json::from_value(json!({"type": "move", "dir": "up"})).unwrap()).await;
    ada.send(&serde_json::from_value(json!({"type": "cast", "skill": "cross"})).unwrap()).await;
    bo.send(&paintwar_protocol::ClientMessage::Leave).await;
    let began = ada.mirror().tick();
    until(&mut ada, |mirror| mirror.tick() > began + 30 && !mirror.roster().contains_key(&2)).await;
    let back = second.connect(by("ada", join("classic"))).await;
    assert_eq!(back.mirror().welcome().token, ada.mirror().welcome().token);

    let result = second.end(&id);
    let (own, figures) = (&result["players"][0], &result["players"][0]["figures"]);
    assert_eq!(
        (&own["team"], &result["absent"], &result["players"][1]["left_because"]),
        (&json!(2), &json!(["cy"]), &json!("quit"))
    );
    assert!(figures["casts"] == 1 && figures["painted"] != 0 && figures["connected_seconds"] != 0, "{figures}");
    let (status, shown) = first.call_as(Some(&jwt_of("eve")), &format!("GET /v1/matches/{id}"), Value::Null);
    assert_eq!((status, shown.get("absent")), (200, None));
    let later = id_of(&first.connect(by("ada", join("classic"))).await);
    first.end(&later);
    let page = |query: &str| second.ok(&format!("GET /v1/results?limit=1&{query}"), Value::Null);
    let rest =
        |subject: &str| page(&format!("subject={subject}&after={}", page("subject=ada")["next"].as_str().unwrap()));
    assert_eq!([&page("subject=ada")["results"][0]["id"], &rest("ada")["results"][0]["id"]], [&id, &later]);
    assert_eq!([&rest("bo")["results"], &page("subject=ad")["results"]], [&json!([]); 2]);
}

async fn bans_and_presets_reach_every_node_and_outlast_a_kill(first: &mut Server, second: Option<&Server>) {
    let upload = |toml: &str| first.call("PUT /v1/presets/small", json!({"toml": toml, "map": "1....\n....2\n"}));
    assert!(
        upload("extends = 'classic'\nmap.file = '/etc/hostname'").1["message"].as_str().unwrap().contains("map.file")
    );
    assert!(
        upload("extends = '../classic'").0 == 400 && upload("[match]\nduraton = 1").1.to_string().contains("duraton")
    );
    assert_eq!(upload("extends = 'classic'\nmatch.winning_score = 0").1["width"], 5);
    let door = second.unwrap_or(first);
    eventually("it is there", || door.ok("GET /v1/presets", Value::Null).to_string().contains("small").then_some(()))
        .await;
    let mut eve = door.connect(by("eve", join("small"))).await;
    let from = |last: u8| {
        let mut options: Options = once();
        options.source = Some([127, 0, 0, last].into());
        options
    };
    let mut bo =
        door.try_connect(by("bo", json!({"type": "join", "preset": "teams", "private": true})), from(9)).await.unwrap();
    let ban = first.ok("POST /v1/bans", json!({"subject": "eve", "seconds": 600}));
    first.ok("POST /v1/bans", json!({"address": "127.0.0.8/30", "seconds": 600}));
    assert_eq!([until_refused(&mut eve).await, until_refused(&mut bo).await], ["banned"; 2]);
    eventually("the seat is freed", || (door.info(&id_of(&bo))["people"] == 0).then_some(())).await;
    first.restart();
    assert_eq!(first.refusal(by("eve", join("small"))).await, closed(4504, "banned"));
    assert!(first.try_connect(by("cy", join("small")), from(10)).await.is_err());
    assert_eq!(first.ok("GET /v1/bans", Value::Null)["bans"].as_array().unwrap().len(), 2);
    first.ok(&format!("DELETE /v1/bans/{}", ban["id"].as_str().unwrap()), Value::Null);
    first.connect(by("eve", json!({"type": "join", "preset": "small", "private": true}))).await;
    first.ok("DELETE /v1/presets/small", Value::Null);
    assert_eq!(first.refusal(by("cy", join("small"))).await, closed(4502, "not_found"));
    first.ok("POST /v1/bans", json!({"address": "127.0.0.8/30", "seconds": 1}));
    eventually("it runs out", || (first.ok("GET /v1/bans", Value::Null)["bans"] == json!([])).then_some(())).await;
    first.try_connect(by("cy", json!({"type": "join", "preset": "teams", "private": true})), from(10)).await.unwrap();
}

#[tokio::test]
async fn on_one_node() {
    let mut server = with_jwts(&[]);
    a_roster_is_kept_and_its_result_is_found(&server, &server).await;
    bans_and_presets_reach_every_node_and_outlast_a_kill(&mut server, None).await;
}

#[tokio::test]
#[ignore = "needs Valkey"]
async fn across_a_cluster() {
    let (valkey, (url, backend)) = (Valkey::start(free_port(), &[]), stand_in());
    let (cluster, hook) = (format!("cluster={}", valkey.url()), format!("results_webhook_url={url}"));
    let secret = format!("results_webhook_secret={}", BASE64_STANDARD.encode(SECRET));
    let [mut first, second] =
        [(); 2].map(|()| with_jwts(&[&cluster, "public_url=ws://127.0.0.1:{port}", &hook, &secret]));
    a_roster_is_kept_and_its_result_is_found(&first, &second).await;
    bans_and_presets_reach_every_node_and_outlast_a_kill(&mut first, Some(&second)).await;
    first.process.kill();
    backend.lock().unwrap().answer = Some(String::new());
    eventually("the other node delivers", || (second.metric("webhook_deliveries_total") >= 2).then_some(())).await;
}

#[test]
fn the_dashboard_and_the_alerts_name_only_metrics_that_exist() {
    let server = Server::start(&[]);
    let served = String::from_utf8(http(server.port, "GET /metrics", "", "").unwrap().2).unwrap();
    let dashboard = std::fs::read_to_string("config/monitoring/dashboard.json").unwrap();
    serde_json::from_str::<Value>(&dashboard).unwrap();
    for text in [dashboard, std::fs::read_to_string("config/monitoring/alerts.yml").unwrap()] {
        let words = text.split(|symbol: char| !symbol.is_alphanumeric() && symbol != '_');
        let names: Vec<_> = words.filter(|word| word.starts_with("paintwar_")).collect();
        assert!(names.len() > 8);
        for name in names {
            assert!(served.lines().any(|line| line.split([' ', '{']).next() == Some(name)), "{name}");
        }
    }
}
