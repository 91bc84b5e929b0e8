use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::{Value, json};

use crate::support::*;

const SECRET: &str = "a-secret-of-at-least-thirty-two-characters";

fn sign(algorithm: Algorithm, key: &EncodingKey, changes: Value) -> String {
    let mut claims = json!({"sub": "user-7", "aud": "game", "exp": jsonwebtoken::get_current_timestamp() + 600});
    claims.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    jsonwebtoken::encode(&Header::new(algorithm), &claims, key).unwrap()
}

fn with(jwt: &str) -> Value {
    json!({"type": "join", "preset": "classic", "name": "Typed", "jwt": jwt})
}

#[tokio::test]
async fn a_jwt_is_checked_fixes_the_seat_and_reaches_the_result_but_no_log() {
    let server =
        Server::start(&[&format!("jwt_secret={SECRET}"), "jwt_audience=game", "log_level=trace", "log_format=json"]);
    let jwt = |changes| sign(Algorithm::HS256, &EncodingKey::from_secret(SECRET.as_bytes()), changes);
    let (id, other) = (server.create(json!({"preset": "instant"})), server.create(json!({"preset": "instant"})));
    let forged = sign(Algorithm::HS256, &EncodingKey::from_secret(b"another"), json!({}));
    let elsewhere = json!({"type": "watch", "match": other, "jwt": jwt(json!({"match": id}))});
    let bad = [json!({"exp": 1000}), json!({"aud": "other"}), json!({"exp": null})].map(|changes| with(&jwt(changes)));
    for first in [join("classic"), watch(&id), with(&forged), elsewhere].into_iter().chain(bad) {
        assert_eq!(server.refusal(first).await, closed(4501, "unauthorized"));
    }
    let good = jwt(json!({"name": "Ada", "match": id, "team": 3}));
    let mut ada = server.connect(with(&good)).await;
    until_playing(&mut ada).await;
    assert_eq!(
        (id_of(&ada), ada.mirror().roster()[&1].name.as_str(), ada.mirror().welcome().team),
        (id.clone(), "Ada", Some(3))
    );
    server.end(&id);
    assert_eq!(server.ok("GET /v1/results", Value::Null)["results"][0]["players"][0]["subject"], "user-7");
    assert!(!server.call_as(None, &format!("GET /v1/matches/{id}"), Value::Null).1.to_string().contains("user-7"));

    let log = server.log.lock().unwrap();
    assert!(log.lines().all(|line| serde_json::from_str::<Value>(line).is_ok()), "{log}");
    assert!(
        [SECRET, ADMIN, &good, ada.mirror().welcome().token.as_ref().unwrap()]
            .iter()
            .all(|secret| !log.contains(secret))
    );
}

#[tokio::test]
async fn a_public_key_verifies_and_cannot_be_used_as_a_secret() {
    let (directory, pair) =
        (tempfile::tempdir().unwrap(), rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap());
    save(directory.path(), "public.pem", pair.public_key_pem());
    let mistake = format!("jwt_public_key_file={}", save(directory.path(), "private.pem", pair.serialize_pem()));
    let (token, listen) = (format!("admin_token={ADMIN}"), format!("127.0.0.1:{}", free_port()));
    let settings = ["--set", &mistake, "--set", "jwt_audience=game", "--set", &token];
    let (status, _, error) = run(&[&["serve", "--in-memory", "--listen", &listen], &settings[..]].concat());
    assert!(status == 2 && error.contains("it holds a private key"), "{error}");
    let server = Server::start_in(directory, &["jwt_public_key_file=public.pem", "jwt_audience=game"]);
    let private = EncodingKey::from_ec_pem(pair.serialize_pem().as_bytes()).unwrap();
    server.connect(with(&sign(Algorithm::ES256, &private, json!({})))).await;
    let confused = sign(Algorithm::HS256, &EncodingKey::from_secret(pair.public_key_pem().as_bytes()), json!({}));
    assert_eq!(server.refusal(with(&confused)).await, closed(4501, "unauthorized"));
}

#[test]
fn tls_serves_clients_that_trust_its_certificate() {
    let directory = tempfile::tempdir().unwrap();
    certify(directory.path());
    let server = Server::start_in(directory, &["tls_certificate_file=certificate.pem", "tls_key_file=key.pem"]);
    let load = |roots: &str| {
        let url = format!("wss://127.0.0.1:{}", server.port);
        let mut command = paintwar();
        command.args(["load", "--url", &url, "--clients", "2", "--duration", "2s", "--source", "127.0.0.1"]);
        command.args(["--preset", "instant"]);
        command.env("SSL_CERT_FILE", server.directory.path().join(roots)).output().unwrap().status.code()
    };
    assert_eq!((load("certificate.pem"), load("key.pem")), (Some(0), Some(1)));
}

#[cfg(unix)]
#[tokio::test]
async fn with_no_admin_token_one_is_made_and_kept_private() {
    use std::os::unix::fs::PermissionsExt;
    let (directory, port) = (tempfile::tempdir().unwrap(), free_port());
    let mut command = paintwar();
    command
        .current_dir(&directory)
        .args(["serve", "--listen", &format!("127.0.0.1:{port}")])
        .stderr(std::process::Stdio::null());
    let _server = Process(command.spawn().unwrap());
    eventually("it listens", || call(port, None, "GET /readyz", &Value::Null).ok()).await;
    let path = directory.path().join("paintwar-data/admin-token");
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let token = std::fs::read_to_string(path).unwrap();
    assert_eq!(call(port, Some(token.trim()), "GET /v1/results", &Value::Null).unwrap().0, 200);
    assert_eq!(run(&["health", "--listen", &format!("127.0.0.1:{port}")]).0, 0);
}
