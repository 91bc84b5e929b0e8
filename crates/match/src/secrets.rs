//! Ids, codes and tokens. A token is a MAC under its match's key, so the store needs no list of them.

use paintwar_game::PlayerId;
use ring::hmac;
use subtle::ConstantTimeEq;
use unicode_normalization::UnicodeNormalization;

/// Crockford's base 32, which leaves out the letters that look like digits.
const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
const ID_CHARS: usize = 16;
/// 50 bits: short enough to read out, and far beyond guessing at the permitted rate of attempts.
const CODE_CHARS: usize = 10;

/// Compares secrets in constant time.
pub fn same(a: &str, b: &str) -> bool {
    a.as_bytes().ct_eq(b.as_bytes()).into()
}

/// 256 bits from which other secrets are derived.
#[derive(Clone, PartialEq, Eq)]
pub struct Key([u8; 32]);

impl Key {
    /// A key of these bits.
    pub fn new(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }

    pub(crate) fn bytes(&self) -> [u8; 32] {
        self.0
    }

    /// The key that a text stands for.
    pub fn of(text: &str) -> Self {
        Self([0; 32]).derive(text)
    }

    /// Another key, from which this one cannot be found.
    pub fn derive(&self, purpose: &str) -> Self {
        let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &self.0), purpose.as_bytes());
        Self(tag.as_ref().try_into().expect("SHA-256 gives 32 bytes"))
    }

    /// 160 bits as text.
    pub fn text(&self) -> String {
        self.0.iter().map(|byte| char::from(ALPHABET[usize::from(byte % 32)])).collect()
    }

    /// A new match's id, and its code if it is private.
    pub fn id_and_code(&self, is_private: bool) -> (String, Option<String>) {
        let code = is_private.then(|| self.derive("code").text()[..CODE_CHARS].to_uppercase());
        (code.as_deref().map_or_else(|| self.derive("id").text()[..ID_CHARS].into(), id_of_code), code)
    }

    /// A seed for a map and its bots.
    pub fn seed(&self) -> u64 {
        u64::from_le_bytes(*self.derive("seed").0.first_chunk().expect("a key is longer than a seed"))
    }

    /// The token that resumes a seat, if this is its match's key.
    pub fn seat_token(&self, id: &str, player: PlayerId) -> String {
        format!("{id}.{player}.{}", self.derive(&format!("seat {player}")).text())
    }

    pub(crate) fn host_token(&self, id: &str) -> String {
        format!("{id}.host.{}", self.derive("host").text())
    }
}

/// A code as it was made, from a code as it was typed.
pub fn tidy_code(typed: &str) -> String {
    // Chat programs add dashes and invisible spaces, and some keyboards type full-width letters.
    let symbols = typed.nfkc().filter(|symbol| symbol.is_alphanumeric());
    symbols.collect::<String>().to_uppercase().replace('O', "0").replace(['I', 'L'], "1")
}

/// A private match's id follows from its code, so that no index of codes is needed.
pub fn id_of_code(code: &str) -> String {
    Key::of(code).text()[..ID_CHARS].into()
}

/// Whether a match could have this id.
pub fn is_id(text: &str) -> bool {
    text.len() == ID_CHARS && text.bytes().all(|byte| ALPHABET.contains(&byte))
}

/// The match that a token claims to be for, and the player if it is a seat's.
pub fn token_claims(token: &str) -> (&str, Option<PlayerId>) {
    let mut parts = token.split('.');
    (parts.next().unwrap_or_default(), parts.next().and_then(|player| player.parse().ok()))
}
