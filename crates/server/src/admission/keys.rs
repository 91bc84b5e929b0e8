//! The keys that sign JWTs, from a secret, a PEM file or a JWKS.

use base64::{Engine as _, prelude::BASE64_URL_SAFE_NO_PAD};
use jsonwebtoken::{
    Algorithm::{self, *},
    DecodingKey, Header,
};
use serde::Deserialize;
use serde_json::Value;
use tracing::warn;

/// A token that names no key is tried against them all.
const MAX_KEYS: usize = 32;
const RSA: &[Algorithm] = &[RS256, RS384, RS512, PS256, PS384, PS512];
const SUPPORTED: &str = "use RSA of 2048 bits or more, P-256, P-384 or Ed25519";
/// The DER of each curve's object identifier.
const CURVES: [(&str, &[u8]); 6] = [
    ("P-256", b"\x06\x08\x2a\x86\x48\xce\x3d\x03\x01\x07"),
    ("P-384", b"\x06\x05\x2b\x81\x04\x00\x22"),
    ("P-521", b"\x06\x05\x2b\x81\x04\x00\x23"),
    ("secp256k1", b"\x06\x05\x2b\x81\x04\x00\x0a"),
    ("Ed25519", b"\x06\x03\x2b\x65\x70"),
    ("Ed448", b"\x06\x03\x2b\x65\x71"),
];

struct Key {
    id: Option<String>,
    key: DecodingKey,
    algorithms: &'static [Algorithm],
}

pub struct Keys(Vec<Key>);

fn unsupported(kind: &str) -> String {
    format!("{kind:.20} is not supported: {SUPPORTED}")
}

impl Keys {
    pub fn of_secret(secret: &str) -> Self {
        Self(vec![Key { id: None, key: DecodingKey::from_secret(secret.as_bytes()), algorithms: &[HS256] }])
    }

    pub fn of_pem(text: &[u8]) -> Result<Self, String> {
        let blocks = pem::parse_many(text).map_err(|error| format!("it is not PEM: {error}"))?;
        if blocks.iter().any(|block| block.tag().contains("PRIVATE")) {
            return Err("it holds a private key; give the public one alone".into());
        }
        Self::of_usable(blocks.iter().map(from_pem))
    }

    pub fn of_jwks(text: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Set {
            keys: Vec<Value>,
        }
        let set: Set = serde_json::from_str(text).map_err(|_| "it is not a JWKS, an object with a list of `keys`")?;
        Self::of_usable(set.keys.iter().filter(|key| key["use"] != "enc").map(from_jwk))
    }

    /// A key that cannot be used is named, and is an error only if there is no other.
    fn of_usable(read: impl Iterator<Item = Result<Key, String>>) -> Result<Self, String> {
        let (mut keys, mut faults) = (Vec::new(), Vec::new());
        for (number, key) in (1..).zip(read) {
            match key {
                _ if number > MAX_KEYS => return Err(format!("it has more than {MAX_KEYS} keys")),
                Ok(key) => keys.push(key),
                Err(fault) => faults.push(format!("key {number}: {fault}")),
            }
        }
        if keys.is_empty() {
            return Err(faults.into_iter().next().unwrap_or_else(|| "it holds no public key".into()));
        }
        faults.iter().for_each(|cause| warn!(cause, "a key for JWTs is passed over"));
        Ok(Self(keys))
    }

    pub fn has_id(&self, id: &str) -> bool {
        self.0.iter().any(|key| key.id.as_deref() == Some(id))
    }

    pub fn fitting(&self, header: &Header) -> impl Iterator<Item = &DecodingKey> {
        let is_named = |key: &Key| key.id.is_none() || header.kid.is_none() || key.id == header.kid;
        self.0.iter().filter(move |key| key.algorithms.contains(&header.alg) && is_named(key)).map(|key| &key.key)
    }
}

fn from_pem(block: &pem::Pem) -> Result<Key, String> {
    let (text, der) = (pem::encode(block).into_bytes(), block.contents());
    let curve = CURVES.iter().find(|(_, id)| der.windows(id.len()).any(|part| part == *id)).map(|(name, _)| *name);
    let (key, algorithms): (_, &[_]) = match (DecodingKey::from_rsa_pem(&text), curve) {
        (Ok(_), _) if der.len() < 256 => return Err(unsupported("so short an RSA key")),
        (key @ Ok(_), _) | (key, None) => (key, RSA),
        (_, Some("P-256")) => (DecodingKey::from_ec_pem(&text), &[ES256]),
        (_, Some("P-384")) => (DecodingKey::from_ec_pem(&text), &[ES384]),
        (_, Some("Ed25519")) => (DecodingKey::from_ed_pem(&text), &[EdDSA]),
        (_, Some(other)) => return Err(unsupported(other)),
    };
    Ok(Key { id: None, key: key.map_err(|_| unsupported("its kind"))?, algorithms })
}

/// Some libraries write an RSA number with a zero byte in front, as a sign, which the verifier does not take.
fn rsa_number(text: &str) -> Result<Vec<u8>, String> {
    let bytes = BASE64_URL_SAFE_NO_PAD.decode(text).map_err(|_| "it is not in base64url")?;
    Ok(bytes.into_iter().skip_while(|&byte| byte == 0).collect())
}

/// A member that is null counts as left out.
fn from_jwk(jwk: &Value) -> Result<Key, String> {
    let member = |name: &str| jwk[name].as_str().unwrap_or_default().trim_end_matches('=');
    let (key, algorithms): (_, &[_]) = match (member("kty"), member("crv")) {
        ("RSA", _) => {
            let (modulus, exponent) = (rsa_number(member("n"))?, rsa_number(member("e"))?);
            if modulus.len() < 256 {
                return Err(unsupported("so short an RSA key"));
            }
            (Ok(DecodingKey::from_rsa_raw_components(&modulus, &exponent)), RSA)
        }
        ("EC", "P-256") => (DecodingKey::from_ec_components(member("x"), member("y")), &[ES256]),
        ("EC", "P-384") => (DecodingKey::from_ec_components(member("x"), member("y")), &[ES384]),
        ("OKP", "Ed25519") => (DecodingKey::from_ed_components(member("x")), &[EdDSA]),
        (kind, "") | (_, kind) => return Err(unsupported(&format!("{kind:?}"))),
    };
    Ok(Key { id: jwk["kid"].as_str().map(String::from), key: key.map_err(|_| "it is not in base64url")?, algorithms })
}
