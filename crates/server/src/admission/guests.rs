//! Identities that the server itself signs, where it has no logins.

use jsonwebtoken::{DecodingKey, EncodingKey, Header, Validation};
use paintwar_match::{Code, Key, Refusal};
use paintwar_protocol::http::Guest;
use paintwar_store::{Error, NoteKind, Store};
use serde::{Deserialize, Serialize};

/// The `kid` of a guest's JWT. A server with no logins ignores any other JWT.
const KEY_ID: &str = "paintwar-guest";

#[derive(Serialize, Deserialize)]
struct GuestClaims {
    sub: String,
}

pub struct Guests {
    secret: String,
}

impl Guests {
    /// Nodes that start together make the same secret from the admin token. It is then stored, so that a new admin token
    /// costs no guest its rating.
    pub async fn load(store: &dyn Store, admin_token: &str) -> Result<Self, Error> {
        let stored = store.notes(NoteKind::Keys, 0).await?.unwrap_or_default().entries;
        if let Some((_, secret)) = stored.into_iter().find(|(name, _)| name == KEY_ID) {
            return Ok(Self { secret });
        }
        let secret = Key::of(admin_token).derive(KEY_ID).text();
        // On a full disk the server must still start, and the next start stores it.
        let _ = store.set_note(NoteKind::Keys, KEY_ID, Some(&secret)).await;
        Ok(Self { secret })
    }

    pub fn make(&self, source: &Key) -> Guest {
        let claims = GuestClaims { sub: format!("guest-{}", &source.text()[..16]) };
        let header = Header { kid: Some(KEY_ID.into()), ..Header::default() };
        let jwt = jsonwebtoken::encode(&header, &claims, &EncodingKey::from_secret(self.secret.as_bytes()));
        Guest { jwt: jwt.expect("any secret can sign with HS256"), subject: claims.sub }
    }

    /// The subject, if the JWT is a guest's.
    pub fn subject(&self, jwt: &str) -> Result<Option<String>, Refusal> {
        if !jsonwebtoken::decode_header(jwt).is_ok_and(|header| header.kid.as_deref() == Some(KEY_ID)) {
            return Ok(None);
        }
        let mut validation = Validation::default();
        validation.required_spec_claims.clear();
        match jsonwebtoken::decode::<GuestClaims>(jwt, &DecodingKey::from_secret(self.secret.as_bytes()), &validation) {
            Ok(token) => Ok(Some(token.claims.sub)),
            Err(_) => Err(Code::Unauthorized.because("the guest's JWT is not from this server; ask for a new one")),
        }
    }
}
