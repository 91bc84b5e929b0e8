//! Who a client is: anyone, or whoever the game's backend says in a JWT.

use std::sync::Arc;

use jsonwebtoken::{Validation, errors::ErrorKind};
use paintwar_match::{Code, Key, Refusal};
use serde_json::Value;

use super::{keys::Keys, names::fit_name, new_keys::NewKeys};
use crate::{Error, Settings};

/// How far the backend's clock may be ahead of or behind this one.
const LEEWAY_SECONDS: u64 = 5;
pub const MAX_SUBJECT_BYTES: usize = 256;

#[derive(Default)]
pub struct Claims {
    pub sub: Option<String>,
    pub name: Option<String>,
    pub match_id: Option<String>,
    pub team: Option<u16>,
    /// A digest of what the token says, which stands for its bearer if it has no `sub`.
    pub digest: Option<String>,
}

#[derive(Clone)]
pub struct Verifier {
    settings: Arc<Settings>,
    /// There are none until `jwks_url` has answered.
    pub keys: Option<Arc<Keys>>,
}

fn refused(why: impl std::fmt::Display) -> Refusal {
    Code::Unauthorized.because(format!("the JWT was refused: {why}"))
}

impl Verifier {
    pub fn new(settings: &Settings) -> Result<Self, Error> {
        let keys = match (&settings.jwt_secret, &settings.jwt_public_key_file) {
            (Some(secret), _) => Some(Keys::of_secret(&secret.0)),
            (_, Some(path)) => {
                let read = std::fs::read(path).map_err(|error| error.to_string()).and_then(|pem| Keys::of_pem(&pem));
                Some(
                    read.map_err(|cause| Error::Config(format!("`jwt_public_key_file`: {}: {cause}", path.display())))?,
                )
            }
            _ => None,
        };
        Ok(Self { settings: settings.clone().into(), keys: keys.map(Arc::new) })
    }

    pub fn claims(&self, jwt: Option<&str>, new_keys: &NewKeys) -> Result<Claims, Refusal> {
        if !self.settings.needs_jwt() {
            return Ok(Claims::default());
        }
        let jwt = jwt.ok_or_else(|| Code::Unauthorized.because("this server needs a `jwt` in the first message"))?;
        let all = self.verify(jwt.trim(), new_keys)?;
        for (name, wanted) in self.settings.jwt_required_claims.iter().filter_map(|rule| rule.split_once('=')) {
            if !has_claim(&all, name.trim(), wanted.trim()) {
                return Err(refused(format!("its `{}` is not what this server requires", name.trim())));
            }
        }
        let text =
            |value: &Value| value.as_str().map(String::from).or_else(|| value.as_number().map(|it| it.to_string()));
        let plain = |name: &str| {
            let odd = || refused(format!("its `{name}` is neither text nor a number"));
            Some(claim(&all, name))
                .filter(|value| !value.is_null())
                .map(|value| text(value).ok_or_else(odd))
                .transpose()
        };
        let Settings { jwt_name_claim, jwt_team_claim, max_name_chars, .. } = &*self.settings;
        let (sub, team) = (plain("sub")?, plain(jwt_team_claim)?.filter(|team| !team.is_empty()));
        if sub.as_ref().is_some_and(|subject| subject.len() > MAX_SUBJECT_BYTES) {
            return Err(refused(format!("its `sub` is over {MAX_SUBJECT_BYTES} bytes")));
        }
        let no_team =
            |_| refused(format!("its `{jwt_team_claim}` is not a team's number; `jwt_team_claim` chooses that claim"));
        Ok(Claims {
            sub: sub.filter(|subject| !subject.is_empty()),
            name: text(claim(&all, jwt_name_claim)).and_then(|name| fit_name(&name, *max_name_chars)),
            match_id: plain("match")?,
            digest: Some(Key::of(&all.to_string()).text()),
            team: team.map(|team| team.trim().trim_end_matches(".0").parse()).transpose().map_err(no_team)?,
        })
    }

    fn verify(&self, jwt: &str, new_keys: &NewKeys) -> Result<Value, Refusal> {
        let unfetched =
            || Code::KeysUnavailable.because("the server has yet to get the keys that sign JWTs; try again");
        let keys = self.keys.as_ref().ok_or_else(unfetched)?;
        let header = jsonwebtoken::decode_header(jwt).map_err(|error| explain(error.kind()))?;
        let mut validation = Validation::new(header.alg);
        (validation.leeway, validation.validate_nbf) = (LEEWAY_SECONDS, true);
        validation.validate_aud = self.settings.jwt_audience.is_some();
        if let Some(audience) = &self.settings.jwt_audience {
            validation.required_spec_claims.insert("aud".into());
            validation.set_audience(&[audience]);
        }
        if let Some(issuer) = &self.settings.jwt_issuer {
            validation.required_spec_claims.insert("iss".into());
            validation.set_issuer(&[issuer]);
        }
        for key in keys.fitting(&header) {
            match jsonwebtoken::decode(jwt, key, &validation) {
                Err(error) if *error.kind() == ErrorKind::InvalidSignature => {}
                outcome => return outcome.map(|token| token.claims).map_err(|error| explain(error.kind())),
            }
        }
        let unknown_id = header.kid.filter(|id| self.settings.jwks_url.is_some() && !keys.has_id(id));
        if unknown_id.is_some_and(|id| new_keys.may_bring(&id)) {
            return Err(unfetched());
        }
        Err(refused("no key of this server's has signed it"))
    }
}

/// A list has a value if any of its entries is that, and so has a `scope`, which is a list parted by spaces.
fn has_claim(all: &Value, name: &str, wanted: &str) -> bool {
    let is_wanted = |value: &Value| match value {
        Value::String(text) => text == wanted || name == "scope" && text.split(' ').any(|scope| scope == wanted),
        Value::Bool(_) | Value::Number(_) => wanted.parse::<Value>().is_ok_and(|wanted| wanted == *value),
        Value::Null | Value::Array(_) | Value::Object(_) => false,
    };
    let value = claim(all, name);
    value.as_array().map_or_else(|| is_wanted(value), |entries| entries.iter().any(is_wanted))
}

/// A claim by its whole name, which may be a URL, or else by a path with dots.
fn claim<'a>(all: &'a Value, name: &str) -> &'a Value {
    all.get(name).unwrap_or_else(|| name.split('.').fold(all, |outer, key| &outer[key]))
}

#[expect(clippy::wildcard_enum_match_arm, reason = "the rest are all ways to be malformed")]
fn explain(fault: &ErrorKind) -> Refusal {
    match fault {
        ErrorKind::ExpiredSignature => refused("it has expired"),
        ErrorKind::ImmatureSignature => refused("it is not valid yet"),
        ErrorKind::InvalidAudience => refused("its `aud` is not this server's"),
        ErrorKind::InvalidIssuer => refused("its `iss` is not the one that this server trusts"),
        ErrorKind::MissingRequiredClaim(name) => refused(format!("it has no `{name}`")),
        _ => refused("it is malformed, or signed in a way that is not supported"),
    }
}
