//! Who a client is: anyone, or whoever the game's backend says in a JWT.

use jsonwebtoken::{Algorithm::*, DecodingKey, Validation};
use paintwar_match::{Code, Refusal};
use serde::Deserialize;

use crate::{Error, Settings};

/// How far the backend's clock may be ahead of or behind this one.
const LEEWAY_SECONDS: u64 = 5;
const MAX_SUBJECT_BYTES: usize = 256;

#[derive(Default, Deserialize)]
pub struct Claims {
    pub sub: Option<String>,
    pub name: Option<String>,
    #[serde(rename = "match")]
    pub match_id: Option<String>,
    pub team: Option<u16>,
}

pub struct Verifier(Option<(DecodingKey, Validation)>);

impl Verifier {
    pub fn new(settings: &Settings) -> Result<Self, Error> {
        let (key, algorithms) = match (&settings.jwt_secret, &settings.jwt_public_key_file) {
            (Some(secret), _) => (DecodingKey::from_secret(secret.0.as_bytes()), vec![HS256]),
            (_, Some(path)) => {
                let fault =
                    |cause: String| Error::Config(format!("`jwt_public_key_file`: {}: {cause}", path.display()));
                let pem = std::fs::read(path).map_err(|error| fault(error.to_string()))?;
                if String::from_utf8_lossy(&pem).contains("PRIVATE KEY-----") {
                    return Err(fault("it holds a private key; give the public one alone".into()));
                }
                (DecodingKey::from_rsa_pem(&pem).map(|key| (key, vec![RS256, RS384, RS512, PS256, PS384, PS512])))
                    .or_else(|_| DecodingKey::from_ec_pem(&pem).map(|key| (key, vec![ES256, ES384])))
                    .or_else(|_| DecodingKey::from_ed_pem(&pem).map(|key| (key, vec![EdDSA])))
                    .map_err(|_| fault("it is not an RSA, EC or Ed25519 public key in PEM".into()))?
            }
            _ => return Ok(Self(None)),
        };
        let mut validation = Validation::default();
        (validation.algorithms, validation.leeway, validation.validate_nbf) = (algorithms, LEEWAY_SECONDS, true);
        validation.set_required_spec_claims(&["exp", "aud"]);
        validation.set_audience(settings.jwt_audience.as_slice());
        Ok(Self(Some((key, validation))))
    }

    pub fn claims(&self, jwt: Option<&str>) -> Result<Claims, Refusal> {
        let Some((key, validation)) = &self.0 else { return Ok(Claims::default()) };
        let jwt = jwt.ok_or_else(|| Code::Unauthorized.because("this server needs a `jwt` in the first message"))?;
        let claims: Claims = jsonwebtoken::decode(jwt, key, validation)
            .map_err(|error| Code::Unauthorized.because(format!("the JWT was refused: {error}")))?
            .claims;
        if claims.sub.as_ref().is_some_and(|subject| subject.len() > MAX_SUBJECT_BYTES) {
            return Err(Code::Unauthorized.because(format!("the JWT's `sub` is over {MAX_SUBJECT_BYTES} bytes")));
        }
        Ok(claims)
    }
}

/// Spaces, the blank Braille pattern, and what Unicode calls ignorable by default.
fn shows_nothing(symbol: char) -> bool {
    symbol.is_whitespace()
        || matches!(
            u32::from(symbol),
            0xad | 0x34f | 0x61c | 0x115f..=0x1160 | 0x17b4..=0x17b5 | 0x180b..=0x180f | 0x200b..=0x200f
                | 0x202a..=0x202e | 0x2060..=0x206f | 0x2800 | 0x3164 | 0xfe00..=0xfe0f | 0xfeff | 0xffa0
                | 0xfff0..=0xfff8 | 0x1bca0..=0x1bca3 | 0x1d173..=0x1d17a | 0xe0000..=0xe0fff
        )
}

pub fn check_name(name: Option<String>, max_chars: u32) -> Result<String, Refusal> {
    let name = name.as_deref().map(str::trim).filter(|name| !name.chars().all(shows_nothing)).unwrap_or("Guest");
    // The overrides would turn the text around a name backwards too.
    let is_control =
        |symbol: char| symbol.is_control() || matches!(symbol, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if name.chars().count() > max_chars as usize && name != "Guest" {
        Err(Code::BadName.because(format!("a name has at most {max_chars} characters")))
    } else if name.chars().any(is_control) {
        Err(Code::BadName.because("a name cannot hold control characters"))
    } else {
        Ok(name.into())
    }
}
