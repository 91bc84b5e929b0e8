//! Results that are posted to a stand-in backend.

use std::sync::{Arc, Mutex};

use base64::{Engine, prelude::*};
use jsonwebtoken::{Algorithm, EncodingKey};
use serde_json::{Value, json};

use crate::{
    backend::{Backend, SECRET, header, stand_in},
    support::*,
};

const NEW_SECRET: &str = "the-secret-that-takes-the-old-one's-place";

fn start() -> (Server, Arc<Mutex<Backend>>) {
    let (url, backend) = stand_in();
    let secrets = [SECRET, NEW_SECRET].map(|secret| format!("whsec_{}", BASE64_STANDARD.encode(secret))).join(",");
    (Server::start(&[&format!("results_webhook_url={url}"), &format!("results_webhook_secret={secrets}")]), backend)
}

fn finish_a_match(server: &Server) -> String {
    let id = server.create(json!({"preset": "classic"}));
    server.end(&id);
    id
}

async fn until_metric(server: &Server, name: &str, value: u64) {
    eventually(name, || (server.metric(name) == value).then_some(())).await;
}

fn posts_of(backend: &Mutex<Backend>, id: &str) -> usize {
    backend.lock().unwrap().requests.iter().filter(|(head, _)| header(head, "webhook-id") == id).count()
}

#[tokio::test]
async fn a_result_is_signed_with_each_secret_and_sent_until_it_is_taken_across_a_kill() {
    let (mut server, backend) = start();
    let id = finish_a_match(&server);
    eventually("it fails", || (server.metric("webhook_failures_total") > 0).then_some(())).await;
    server.process.kill();
    backend.lock().unwrap().answer = Some(String::new());
    server.restart();
    until_metric(&server, "webhook_deliveries_total", 1).await;

    let (head, body) = backend.lock().unwrap().requests.pop().unwrap();
    let signed = format!("{id}.{}.{body}", header(&head, "webhook-timestamp"));
    let signatures = [SECRET, NEW_SECRET].map(|secret| {
        let key = EncodingKey::from_secret(secret.as_bytes());
        let signature = jsonwebtoken::crypto::sign(signed.as_bytes(), &key, Algorithm::HS256).unwrap();
        format!("v1,{}", BASE64_STANDARD.encode(BASE64_URL_SAFE_NO_PAD.decode(signature).unwrap()))
    });
    assert_eq!(header(&head, "webhook-signature"), signatures.join(" "));
    assert_eq!(serde_json::from_str::<Value>(&body).unwrap()["data"], server.info(&id));
}

#[tokio::test]
async fn results_that_are_always_refused_neither_hold_up_nor_repeat_the_others() {
    let (mut server, backend) = start();
    for _ in 0..70 {
        let id = finish_a_match(&server);
        backend.lock().unwrap().refusals.push((id, "400 Never"));
    }
    backend.lock().unwrap().answer = Some(String::new());
    let taken = finish_a_match(&server);
    until_metric(&server, "webhook_deliveries_total", 1).await;
    let waiting = |server: &Server| server.ok("GET /v1/deliveries/waiting?limit=200", Value::Null);
    eventually("that is stored", || (!waiting(&server).to_string().contains(&taken)).then_some(())).await;

    server.restart();
    finish_a_match(&server);
    until_metric(&server, "webhook_deliveries_total", 1).await;
    until_metric(&server, "webhook_pending", 70).await;
    assert_eq!(posts_of(&backend, &taken), 1);
    assert!(waiting(&server).to_string().contains("it answered 400"));
}

#[tokio::test]
async fn gone_stops_the_posts_until_the_admin_sends_them_again() {
    let (server, backend) = start();
    backend.lock().unwrap().refusals.push(("POST".into(), "410 Gone"));
    let first = finish_a_match(&server);
    until_metric(&server, "webhook_stopped", 1).await;
    let second = finish_a_match(&server);
    assert_eq!([posts_of(&backend, &first), posts_of(&backend, &second)], [1, 0]);

    *backend.lock().unwrap() = Backend { answer: Some(String::new()), ..Backend::default() };
    assert_eq!(server.call_as(None, "POST /v1/deliveries", Value::Null).0, 401);
    server.ok("POST /v1/deliveries", Value::Null);
    until_metric(&server, "webhook_deliveries_total", 2).await;
    until_metric(&server, "webhook_pending", 0).await;
    server.ok(&format!("POST /v1/matches/{first}/deliver"), Value::Null);
    eventually("it comes once more", || (posts_of(&backend, &first) == 2).then_some(())).await;
}

#[tokio::test]
async fn the_admin_ends_a_pause_and_the_wait_of_each_result() {
    let (server, backend) = start();
    backend.lock().unwrap().refusals.push(("POST".into(), "429 Busy\r\nretry-after: 3600"));
    finish_a_match(&server);
    let attempts = || server.ok("GET /v1/deliveries/waiting", Value::Null)["deliveries"][0]["attempts"].clone();
    eventually("it has been refused", || (attempts() == 1).then_some(())).await;
    finish_a_match(&server);
    until_metric(&server, "webhook_pending", 2).await;

    *backend.lock().unwrap() = Backend { answer: Some(String::new()), ..Backend::default() };
    server.ok("POST /v1/deliveries", Value::Null);
    until_metric(&server, "webhook_deliveries_total", 2).await;
}

#[tokio::test]
async fn a_backend_that_cannot_be_reached_is_listed_with_the_cause() {
    let url = format!("results_webhook_url=http://127.0.0.1:{}/", free_port());
    let server = Server::start(&[&url, &format!("results_webhook_secret=whsec_{}", BASE64_STANDARD.encode(SECRET))]);
    finish_a_match(&server);
    let cause = || server.ok("GET /v1/deliveries/waiting", Value::Null)["deliveries"][0]["cause"].to_string();
    eventually("the cause is named", || cause().contains("refused").then_some(())).await;
}
