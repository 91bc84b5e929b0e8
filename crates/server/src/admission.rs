//! Who a client is, and what it may still spend. It knows nothing of where matches are.

mod accounts;
mod addresses;
mod allowance;
mod bans;
mod connections;
mod guests;
mod identity;
mod keys;
mod names;
mod new_keys;
mod origins;

use std::{
    collections::HashSet,
    net::IpAddr,
    ops::RangeInclusive,
    sync::{Arc, Mutex},
};

use accounts::Accounts;
pub use accounts::{Account, Cost, MessageAllowance};
use axum::http::{HeaderMap, header};
use bans::Bans;
pub use bans::Presence;
pub use connections::{Connections, MAX_REFUSED_CONNECTIONS, Pass};
pub use guests::Guests;
use identity::Claims;
pub use identity::{MAX_SUBJECT_BYTES, Verifier};
pub use keys::Keys;
use names::check_name;
use origins::Origins;
use paintwar_match::{
    Attach, Code, ConnectionId, Key, Newcomer, Refusal, Role, Subscription, id_of_code, same, tidy_code, token_claims,
};
use paintwar_protocol::{ClientMessage, Feed, Join};
use tracing::info;

use crate::{
    Settings,
    driver::Driver,
    driver::Services,
    lock,
    log_limit::LogLimit,
    matchmaker::{Destination, Party, Proof, Rematch, Visit},
    outbox::Outbox,
};

/// The most host tokens that are remembered as good. At the bound all are forgotten, and each costs one call again.
const MAX_KNOWN_HOSTS: usize = 20_000;

/// A join's key opens its seat, so it must be too long to guess, or to be the same as another player's by chance.
const KEY_CHARS: RangeInclusive<usize> = 16..=128;

pub struct Admission {
    pub connections: Arc<Connections>,
    pub origins: Origins,
    pub bans: Arc<Bans>,
    /// There if the server makes guests.
    pub guests: Option<Guests>,
    services: Arc<Services>,
    /// Anyone can cause these, so they have a limit of their own and cannot crowd out the players' lines.
    refused_logins: LogLimit,
    settings: Arc<Settings>,
    accounts: Arc<Accounts>,
    verifier: Mutex<Arc<Verifier>>,
    pub new_keys: new_keys::NewKeys,
    admin_token: String,
    /// Digests, so that a lookup's time tells nothing of a token.
    known_hosts: Mutex<HashSet<String>>,
}

/// Who makes an HTTP call.
#[derive(PartialEq, Eq)]
pub enum Caller {
    Admin,
    /// A token that may be a host's. Only its match can tell.
    Host(String),
    /// Someone with what looks like a seat's token. Only its match can tell whether it is one.
    Seat {
        player: u32,
        token: String,
    },
    /// Someone who may read public matches: anyone, or on a server with logins the bearer of a JWT.
    Reader {
        /// The only match that the JWT opens, if it names one.
        only_match: Option<String>,
        subject: Option<String>,
    },
    /// Someone with no token, on a server with logins.
    Stranger,
}

/// What a first message asks for, and the subject of its JWT.
type Wanted = (Role, Subscription, Destination, Option<String>);

impl Admission {
    pub fn new(
        settings: Arc<Settings>,
        verifier: Verifier,
        guests: Option<Guests>,
        admin_token: String,
        driver: Arc<Driver>,
    ) -> Self {
        let (metrics, clock) = (driver.services.metrics.clone(), driver.services.clock);
        Self {
            connections: Connections::new(settings.clone(), metrics),
            guests,
            services: driver.services.clone(),
            refused_logins: LogLimit::new(20),
            bans: Bans::new(driver),
            origins: Origins::new(&settings.allowed_origins),
            accounts: Accounts::new(settings.clone(), clock),
            settings,
            verifier: Mutex::new(verifier.into()),
            new_keys: Default::default(),
            admin_token,
            known_hosts: Mutex::default(),
        }
    }

    /// Keys that came from `jwks_url` stay.
    pub fn set_verifier(&self, mut verifier: Verifier) {
        let mut current = lock(&self.verifier);
        if self.settings.jwks_url.is_some() {
            verifier.keys = current.keys.clone();
        }
        *current = verifier.into();
    }

    pub fn set_keys(&self, keys: Keys) {
        Arc::make_mut(&mut lock(&self.verifier)).keys = Some(keys.into());
    }

    pub fn client_address(&self, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
        addresses::client(&self.settings, peer, headers)
    }

    /// The metrics are for the admin, for the bearer of their own token, and for programs on this machine.
    pub fn check_metrics_reader(&self, peer: IpAddr, headers: &HeaderMap) -> Result<(), Refusal> {
        // A request with an origin is a web page's, which may be any site that the operator has open.
        let is_local =
            peer.is_loopback() && !addresses::came_through_a_proxy(headers) && !headers.contains_key(header::ORIGIN);
        let token = headers.get(header::AUTHORIZATION).and_then(|value| bearer_token(value.as_bytes()));
        let is_good = |token: &str| {
            same(token, &self.admin_token)
                || self.settings.metrics_token.as_ref().is_some_and(|own| same(token, &own.0))
        };
        if is_local || token.is_some_and(is_good) {
            return Ok(());
        }
        Err(Code::Unauthorized.because("the metrics need `metrics_token` or the admin token as the bearer"))
    }

    pub fn account(&self, address: IpAddr) -> Account {
        self.accounts.of(addresses::subscriber(&self.settings, address))
    }

    /// For a call that another node has charged already.
    pub fn free_account(&self) -> Account {
        self.accounts.of(None)
    }

    /// Whether an `Authorization` header has the admin token, or a host's that has worked before. Their calls are free.
    pub fn is_trusted(&self, credentials: Option<&[u8]>) -> bool {
        let Some(token) = credentials.and_then(bearer_token) else { return false };
        same(token, &self.admin_token) || lock(&self.known_hosts).contains(&Key::of(token).text())
    }

    /// Reads an `Authorization` header.
    pub fn caller(&self, credentials: Option<&[u8]>, address: IpAddr) -> Result<Caller, Refusal> {
        let claims = match credentials.and_then(bearer_token) {
            Some(token) if same(token, &self.admin_token) => return Ok(Caller::Admin),
            None if credentials.is_some() => return Err(Refusal::bad_token()),
            None if self.settings.needs_jwt() => return Ok(Caller::Stranger),
            None => Claims::default(),
            // A server with no logins ignores any JWT but a guest's here, as it does in a `watch`.
            Some(token) if jsonwebtoken::decode_header(token).is_ok() => self.claims(Some(token))?,
            Some(token) => {
                return Ok(match token_claims(token).1 {
                    Some(player) => Caller::Seat { player, token: token.into() },
                    None => Caller::Host(token.into()),
                });
            }
        };
        if self.bans.covers(address, claims.sub.as_ref()) {
            return Err(Refusal::banned());
        }
        Ok(Caller::Reader { only_match: claims.match_id, subject: claims.sub })
    }

    /// Stops charging for a token that has opened its match.
    pub fn note_host(&self, token: &str) {
        let mut known = lock(&self.known_hosts);
        if known.len() >= MAX_KNOWN_HOSTS {
            known.clear();
        }
        known.insert(Key::of(token).text());
    }

    /// Charges for a first message, and then reads who it is from and what it wants.
    pub fn visit(
        &self,
        first: Result<ClientMessage, Refusal>,
        address: IpAddr,
        connection: ConnectionId,
        outbox: Arc<Outbox>,
    ) -> Result<(Visit, Option<Presence>), Refusal> {
        let account = self.account(address);
        account.pay(Cost::FIRST_MESSAGE)?;
        let read = self.read(first?).inspect_err(|refusal| self.log_refused_login(refusal, address, None, None));
        let (role, subscription, destination, subject) = read?;
        // A host is the game's own server, and the admin its operator, whatever range they are in.
        let is_trusted = role == Role::Host || matches!(destination, Destination::Match { proof: Proof::Admin, .. });
        let mut presence = None;
        if !is_trusted {
            let admitted = self.bans.admit(connection, (address, subject.clone()), outbox.clone());
            let log = |refusal: &Refusal| {
                self.log_refused_login(refusal, address, subject.as_deref(), destination.match_id())
            };
            presence = Some(admitted.inspect_err(log)?);
        }
        let attach = Attach::new(connection, outbox.format, role, subscription);
        let is_signed_in = self.settings.needs_jwt();
        Ok((Visit { attach, outbox, destination, payer: Arc::new(account), is_signed_in }, presence))
    }

    /// Charges a whole attempt for a first message that was refused for what it named or how it was made.
    pub fn note_refusal(&self, address: IpAddr, refusal: &Refusal) {
        use Code::{BadRequest, Banned, NotFound, NotInvited, Removed, Unauthorized, UnknownType};
        if matches!(refusal.code, NotFound | Unauthorized | NotInvited | BadRequest | UnknownType | Banned | Removed) {
            self.account(address).charge(Cost::WRONG_GUESS);
        }
    }

    /// Logs a refusal, if it is for who the client is.
    pub fn log_refused_login(&self, refusal: &Refusal, address: IpAddr, subject: Option<&str>, match_id: Option<&str>) {
        if !matches!(
            refusal.code,
            Code::Unauthorized | Code::NotInvited | Code::Banned | Code::Removed | Code::KeysUnavailable
        ) {
            return;
        }
        if !self.refused_logins.admits(self.services.clock.elapsed()) {
            self.services.metrics.log_lines_dropped.inc();
            return;
        }
        // What a client sent as an id may be a token.
        let match_id = match_id.filter(|id| paintwar_match::is_id(id));
        let (code, cause, address) = (refusal.code.name(), &refusal.message, address.to_string());
        info!(r#match = match_id, subject, address, code, cause, "a login is refused");
    }

    fn claims(&self, jwt: Option<&str>) -> Result<Claims, Refusal> {
        if let (Some(guests), Some(jwt)) = (&self.guests, jwt) {
            return Ok(Claims { sub: guests.subject(jwt.trim())?, ..Claims::default() });
        }
        let verifier = lock(&self.verifier).clone();
        verifier.claims(jwt, &self.new_keys)
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "any other message is refused as a first one")]
    fn read(&self, first: ClientMessage) -> Result<Wanted, Refusal> {
        match first {
            ClientMessage::Join(join) => self.read_join(join),
            ClientMessage::Watch(watch) if watch.token.is_some() => {
                if !watch.token.is_some_and(|token| same(&token, &self.admin_token)) {
                    return Err(Refusal::bad_token());
                }
                let id = watch
                    .match_id
                    .ok_or_else(|| Code::BadRequest.because("a `watch` with a `token` needs a `match`"))?;
                let subscription = Subscription::new(watch.feed, watch.rate, watch.view);
                Ok((Role::Watcher, subscription, Destination::Match { id, proof: Proof::Admin }, None))
            }
            ClientMessage::Watch(watch) => {
                let claims = self.claims(watch.jwt.as_deref())?;
                let named = named_match(watch.match_id, watch.code, &claims)?;
                let named = named.ok_or_else(|| Code::BadRequest.because("`watch` needs a `match` or a `code`"))?;
                Ok((Role::Watcher, Subscription::new(watch.feed, watch.rate, watch.view), named, claims.sub))
            }
            ClientMessage::Resume(resume) => {
                let (id, Some(player)) = token_claims(&resume.token) else { return Err(Refusal::bad_token()) };
                let destination =
                    Destination::Match { id: id.into(), proof: Proof::Seat { player, token: resume.token } };
                Ok((Role::Player(player), Subscription::new(Feed::Full, 0, resume.view), destination, None))
            }
            ClientMessage::Host(host) => {
                let destination =
                    Destination::Match { id: token_claims(&host.token).0.into(), proof: Proof::Host(host.token) };
                Ok((Role::Host, Subscription::new(host.feed, 0, host.view), destination, None))
            }
            ClientMessage::Unknown => Err(Refusal::unknown_type()),
            _ => Err(Code::BadRequest.because("the first message is `join`, `watch`, `resume` or `host`")),
        }
    }

    fn read_join(&self, join: Join) -> Result<Wanted, Refusal> {
        let subscription = Subscription::new(Feed::Full, 0, join.view);
        let claims = self.claims(join.jwt.as_deref())?;
        let holder = self.holder(&claims, join.key.as_deref())?;
        // The name and the team are those of the old seat.
        if let Some(token) = join.rematch {
            let (id, Some(player)) = token_claims(&token) else { return Err(Refusal::bad_token()) };
            if claims.match_id.as_ref().is_some_and(|only| only != id) {
                return Err(Code::Unauthorized.because("the JWT is for another match"));
            }
            let rematch = Rematch { id: id.into(), player, is_bound_to_it: claims.match_id.is_some(), token };
            let mut newcomer = Newcomer::new(String::new(), None, claims.sub.clone());
            newcomer.holder = holder;
            return Ok((Role::Newcomer(newcomer), subscription, Destination::Rematch(rematch), claims.sub));
        }
        if join.party.is_some() != (join.party_size > 0) && join.party_size != 1 {
            return Err(Code::BadRequest.because("`party` and `party_size` go together"));
        }
        let names_a_match = join.match_id.is_some() || join.code.is_some();
        let named = named_match(join.match_id, join.code, &claims)?;
        let name = check_name(claims.name.or(join.name), self.settings.max_name_chars)?;
        let destination = match (named, join.preset) {
            (Some(_), Some(_)) if names_a_match => {
                return Err(Code::BadRequest.because("`join` takes a `preset` or a match, not both"));
            }
            (Some(named), _) => named,
            (None, Some(preset)) if join.party_size > 1 => {
                let key = Key::of(&join.party.unwrap_or_default()).text();
                Destination::Party(Party { key, preset, size: join.party_size, is_private: join.private })
            }
            (None, Some(preset)) if join.private => Destination::Private(preset),
            (None, Some(preset)) => Destination::Lobby(preset),
            (None, None) => {
                return Err(Code::BadRequest.because("`join` needs a `preset`, a `match`, a `code` or a `rematch`"));
            }
        };
        let team = claims.team.or(Some(join.team)).filter(|&team| team != 0);
        let mut newcomer = Newcomer::new(name, team, claims.sub.clone());
        newcomer.has_fixed_team = claims.team.is_some_and(|team| team != 0);
        newcomer.holder = holder;
        Ok((Role::Newcomer(newcomer), subscription, destination, claims.sub))
    }

    /// What is to have one seat at most: the bearer of a JWT, or else all the tries of one join.
    fn holder(&self, claims: &Claims, key: Option<&str>) -> Result<Option<String>, Refusal> {
        if key.is_some_and(|key| !KEY_CHARS.contains(&key.chars().count())) {
            let (least, most) = KEY_CHARS.into_inner();
            return Err(Code::BadRequest.because(format!("a join's `key` is a secret of {least} to {most} characters")));
        }
        let bearer = claims.sub.as_ref().or(claims.digest.as_ref());
        // Guests cost nothing, so holding one to a single seat would only keep two tabs from playing each other.
        if self.settings.one_seat_per_subject && self.settings.needs_jwt() && bearer.is_some() {
            return Ok(bearer.cloned());
        }
        Ok(key.map(|key| Key::of(key).derive(claims.sub.as_deref().unwrap_or_default()).text()))
    }
}

/// The token in an `Authorization` header.
fn bearer_token(credentials: &[u8]) -> Option<&str> {
    let (scheme, token) = str::from_utf8(credentials).ok()?.split_once(' ')?;
    if scheme.eq_ignore_ascii_case("bearer") { Some(token.trim()) } else { None }
}

/// The match that a `join` or a `watch` names, or else that its JWT does.
fn named_match(id: Option<String>, code: Option<String>, claims: &Claims) -> Result<Option<Destination>, Refusal> {
    let code = code.as_deref().map(tidy_code);
    let named = id.or_else(|| code.as_deref().map(id_of_code));
    if named.is_some() && claims.match_id.is_some() && named != claims.match_id {
        return Err(Code::Unauthorized.because("the JWT is for another match"));
    }
    Ok(named.or_else(|| claims.match_id.clone()).map(|id| Destination::Match { id, proof: Proof::Code(code) }))
}
