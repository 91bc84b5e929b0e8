//! What a load test's clients are given: their messages and their logins.

use std::{path::Path, time::SystemTime};

use jsonwebtoken::{Algorithm, EncodingKey, Header};
use paintwar_protocol::{ClientMessage, Format};
use serde_json::{Value, json};

use crate::{
    failure::{Failure, Outcome, in_file},
    files::read_text,
};

/// The longest run, and a day more.
const JWT_SECONDS: u64 = 8 * 86_400;

/// Messages in JSON, one after another or in an array.
pub fn read_messages(path: &Path) -> Outcome<Vec<ClientMessage>> {
    let (text, mut values) = (read_text(path)?, Vec::new());
    for value in serde_json::Deserializer::from_str(&text).into_iter::<Value>() {
        let value = value.map_err(|error| in_file(path)(format!("it must hold messages in JSON: {error}")))?;
        match value.as_array() {
            Some(list) => values.extend_from_slice(list),
            None => values.push(value),
        }
    }
    let mut messages = Vec::new();
    for (number, value) in (1..).zip(values) {
        let at_fault = |cause: &dyn std::fmt::Display| in_file(path)(format!("message {number}: {cause}"));
        let message: ClientMessage =
            Format::Json.decode_leniently(value.to_string().as_bytes()).map_err(|error| at_fault(&error))?;
        if !message.waits_for_the_tick() && !matches!(message, ClientMessage::Say(_) | ClientMessage::Command(_)) {
            return Err(at_fault(&"its `type` must be move, steer, cast, use, command or say"));
        }
        messages.push(message);
    }
    if messages.is_empty() { Err(in_file(path)("it has no messages")) } else { Ok(messages) }
}

/// A JWT for each client, each with a subject of its own. The file holds a shared secret, or a private key in PEM.
pub fn sign_jwts(key_file: &Path, claims: Option<&str>, clients: u32) -> Outcome<Vec<String>> {
    let (algorithm, key) = signing_key(&read_text(key_file)?).map_err(in_file(key_file))?;
    let mut claims: serde_json::Map<String, Value> = serde_json::from_str(claims.unwrap_or("{}"))
        .map_err(|error| Failure::Input(format!("--jwt-claims must be a JSON object: {error}")))?;
    let mut header = Header::new(algorithm);
    header.kid = claims.remove("kid").and_then(|id| id.as_str().map(Into::into));
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    claims.entry("exp").or_insert(json!(now.as_secs() + JWT_SECONDS));

    let mut jwts = Vec::new();
    for number in 0..clients {
        // The time keeps one machine's subjects apart from another's, and from those of an earlier run.
        claims.insert("sub".into(), json!(format!("load-{:x}-{number}", now.as_nanos())));
        jwts.push(jsonwebtoken::encode(&header, &claims, &key).map_err(in_file(key_file))?);
    }
    Ok(jwts)
}

fn signing_key(text: &str) -> Result<(Algorithm, EncodingKey), &'static str> {
    if text.trim().is_empty() {
        return Err("it is empty");
    }
    if !text.contains("-----BEGIN") {
        return Ok((Algorithm::HS256, EncodingKey::from_secret(text.trim().as_bytes())));
    }
    let pem = text.as_bytes();
    let keys = [
        (Algorithm::RS256, EncodingKey::from_rsa_pem(pem)),
        (Algorithm::ES256, EncodingKey::from_ec_pem(pem)),
        (Algorithm::ES384, EncodingKey::from_ec_pem(pem)),
        (Algorithm::EdDSA, EncodingKey::from_ed_pem(pem)),
    ];
    for (algorithm, key) in keys {
        if let Ok(key) = key
            && jsonwebtoken::crypto::sign(b"", &key, algorithm).is_ok()
        {
            return Ok((algorithm, key));
        }
    }
    Err("it is not a private key for RSA, P-256, P-384 or Ed25519 in PKCS #8")
}
