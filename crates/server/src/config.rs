//! The server's settings. `config/server.toml` describes each one, and a test keeps its defaults true.

mod placeholders;

use std::{
    fmt,
    net::{IpAddr, SocketAddr, ToSocketAddrs},
    path::{Path, PathBuf},
};

use base64::{Engine as _, prelude::BASE64_STANDARD};
use ipnet::IpNet;
use paintwar_territory::Engine;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::{Error, bucket_url};

/// Text that must never reach a log.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Secret(pub String);

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<secret>")
    }
}

/// One secret, or several while one is being rotated: a list, or a text with commas or spaces between them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Secrets {
    /// A text.
    Text(Secret),
    /// A list.
    List(Vec<Secret>),
}

impl Secrets {
    fn each(&self) -> impl Iterator<Item = &str> {
        let texts = match self {
            Self::Text(text) => std::slice::from_ref(text),
            Self::List(texts) => texts,
        };
        texts.iter().flat_map(|text| text.0.split(',')).flat_map(str::split_whitespace)
    }
}

/// An address, or a range such as `10.0.0.0/8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Network(pub(crate) IpNet);

impl TryFrom<String> for Network {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let network = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
        network.map(Self).map_err(|_| format!("{text:?} is not an address, or a range such as 10.0.0.0/8"))
    }
}

/// How logs are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LogFormat {
    /// For people.
    Text,
    /// One object a line.
    Json,
}

/// Declares each setting once: its name, type and default, and for a number its range.
macro_rules! settings {
    ($($(#[$attribute:meta])* $key:ident: $kind:ty =  $default:expr $(, in $range:expr)?;)*) => {
        /// Every setting, under the name that it has in the file.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[expect(missing_docs, reason = "the annotated config file is their documentation")]
        pub struct Settings {
            $($(#[$attribute])* pub $key: $kind,)*
        }

        impl Default for Settings {
            fn default() -> Self {
                Self { $($key: $default,)* }
            }
        }

        const KEYS: &[&str] = &[$(stringify!($key),)*];

        impl Settings {
            fn check_ranges(&self) -> Result<(), String> {
                $($(if !$range.contains(&self.$key) {
                    return Err(format!("it is {}, but must be from {} to {}", self.$key, $range.start(), $range.end()));
                })?)*
                Ok(())
            }
        }
    };
}

const DAY: u32 = 86_400;

/// A host's name may stand for its address. IPv4 is preferred, since that is what clients of `localhost` most often try.
fn resolve<'de, D: serde::Deserializer<'de>>(reader: D) -> Result<SocketAddr, D::Error> {
    let text = String::deserialize(reader)?;
    let found = text.to_socket_addrs().ok().and_then(|addresses| addresses.min_by_key(SocketAddr::is_ipv6));
    found.ok_or_else(|| serde::de::Error::custom("it is a host and a port, such as 0.0.0.0:7878 or localhost:7878"))
}

settings! {
    #[serde(deserialize_with = "resolve")]
    listen: SocketAddr = SocketAddr::from(([127, 0, 0, 1], 7878));
    data_dir: PathBuf = "paintwar-data".into();
    in_memory: bool = false;
    presets_dir: Option<PathBuf> = None;
    engine: Engine = Engine::Incremental;
    page: bool = true;
    console: bool = true;
    demo: bool = false;
    log_format: LogFormat = LogFormat::Text;
    log_level: String = "info".into();

    admin_token: Option<Secret> = None;
    metrics_token: Option<Secret> = None;
    jwt_secret: Option<Secret> = None;
    jwt_public_key_file: Option<PathBuf> = None;
    jwks_url: Option<Secret> = None;
    jwt_audience: Option<String> = None;
    jwt_issuer: Option<String> = None;
    jwt_required_claims: Vec<String> = Vec::new();
    jwt_name_claim: String = "name".into();
    jwt_team_claim: String = "team".into();
    one_seat_per_subject: bool = true;
    guests: bool = true;
    max_guests_per_hour: u32 = 60, in 1..=1_000_000;
    results_webhook_url: Option<Secret> = None;
    results_webhook_secret: Option<Secrets> = None;
    tls_certificate_file: Option<PathBuf> = None;
    tls_key_file: Option<PathBuf> = None;
    allowed_origins: Vec<String> = Vec::new();
    trusted_proxies: Vec<Network> = Vec::new();
    unlimited_addresses: Vec<Network> = ["127.0.0.0/8", "::1"].iter().flat_map(|&net| String::from(net).try_into()).collect();
    crowded_addresses: Vec<Network> = Vec::new();
    crowded_address_factor: u32 = 10, in 1..=1000;

    max_connections: u32 = 20_000, in 1..=10_000_000;
    max_connections_per_address: u32 = 2000, in 1..=10_000_000;
    max_attempts_per_minute: u32 = 120, in 1..=1_000_000;
    max_messages_per_second: u32 = 200, in 1..=1_000_000;
    max_frame_bytes: u32 = 65_536, in 1024..=1 << 24;
    max_body_bytes: u32 = 2 << 20, in 1024..=1 << 28;
    max_queue_bytes: u32 = 262_144, in 1024..=1 << 28;
    max_matches: u32 = 5000, in 1..=1_000_000;
    max_tiles: u64 = 1 << 27, in 1..=1_u64 << 40;
    max_share_percent: u32 = 10, in 1..=100;
    max_bots_per_address: u32 = 1000, in 0..=10_000_000;
    max_journal_bytes: u64 = 64 << 20, in 4096..=1_u64 << 32;
    max_name_chars: u32 = 32, in 1..=256;

    header_seconds: u32 = 10, in 1..=DAY;
    first_message_seconds: u32 = 10, in 1..=DAY;
    silence_seconds: u32 = 30, in 1..=DAY;
    seat_hold_seconds: u32 = 60, in 0..=DAY;
    lobby_hold_seconds: u32 = 3, in 0..=DAY;
    keep_alive_seconds: u32 = 75, in 1..=DAY;
    party_seconds: u32 = 30, in 1..=3600;
    rematch_seconds: u32 = 30, in 1..=3600;
    idle_match_seconds: u32 = 600, in 1..=365 * DAY;
    drain_seconds: u32 = 180, in 0..=DAY;
    result_retention_hours: u32 = 720, in 1..=1_000_000;
    replay_retention_hours: u32 = 168, in 0..=1_000_000;

    archive_url: Option<Secret> = None;
    archive_region: String = "us-east-1".into();
    archive_access_key: Option<Secret> = None;
    archive_secret_key: Option<Secret> = None;
    archive_after_seconds: u32 = 600, in 0..=365 * DAY;

    cluster: Option<Secret> = None;
    cluster_ca_file: Option<PathBuf> = None;
    cluster_prefix: String = "paintwar".into();
    public_url: Option<String> = None;
    lease_seconds: u32 = 3, in 1..=600;
    partition_seconds: u32 = 30, in 0..=DAY;
    allow_lossy_valkey: bool = false;
}

impl Settings {
    pub(crate) fn is_in_cluster(&self) -> bool {
        self.cluster.is_some()
    }

    /// Where other nodes send clients, with no slash at the end. A lone node has none.
    pub(crate) fn node_url(&self) -> Option<String> {
        let url = self.public_url.as_ref().filter(|_| self.is_in_cluster());
        url.map(|url| url.trim_end_matches('/').trim_end_matches("/v1/ws").into())
    }

    pub(crate) fn needs_jwt(&self) -> bool {
        self.jwt_secret.is_some() || self.jwt_public_key_file.is_some() || self.jwks_url.is_some()
    }

    pub(crate) fn makes_guests(&self) -> bool {
        self.guests && !self.needs_jwt()
    }

    /// The bytes that each of the webhook's secrets stands for, if all of them are sound.
    pub(crate) fn webhook_keys(&self) -> Option<Vec<Vec<u8>>> {
        let mut keys = Vec::new();
        for secret in self.results_webhook_secret.as_ref()?.each() {
            let key = BASE64_STANDARD.decode(secret.strip_prefix("whsec_").unwrap_or(secret)).ok()?;
            if key.len() < 16 {
                return None;
            }
            keys.push(key);
        }
        if keys.is_empty() { None } else { Some(keys) }
    }
}

/// Whether it is `https`, or else `http` to a host that may have that.
fn is_web_url(url: &Secret, may_be_plain: impl Fn(&str) -> bool) -> bool {
    let Ok(url) = url.0.parse::<hyper::Uri>() else { return false };
    // The client would drop a password without a word.
    let host = url.host().filter(|_| url.authority().is_some_and(|it| !it.as_str().contains('@')));
    host.is_some_and(|host| url.scheme_str() == Some("https") || url.scheme_str() == Some("http") && may_be_plain(host))
}

fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse().is_ok_and(|it: IpAddr| it.is_loopback())
}

fn is_path(key: &str) -> bool {
    key.ends_with("_dir") || key.ends_with("_file")
}

/// The message does not repeat the value, in case it is a real secret after all.
fn check_not_a_placeholder(place: &str, key: &str, value: &Value) -> Result<(), Error> {
    if let Value::Array(entries) = value {
        return entries.iter().try_for_each(|entry| check_not_a_placeholder(place, key, entry));
    }
    let Some(text) = value.as_str() else { return Ok(()) };
    let has_parts = is_path(key) || key.ends_with("_url") || key == "cluster";
    let is_placeholder = if has_parts { placeholders::is_in_path(text) } else { placeholders::is_in_text(text) };
    if is_placeholder && KEYS.contains(&key) {
        return Err(Error::Config(format!(
            "{place}: `{key}` looks as if a shell should expand it, but nothing has. Write the value out, or have your \
             shell put it in the environment variable PAINTWAR_{}",
            key.to_uppercase()
        )));
    }
    Ok(())
}

/// Builds [`Settings`] from the defaults and then from each source in turn, later over earlier.
#[derive(Default)]
pub struct ConfigBuilder(Table);

impl ConfigBuilder {
    /// Whether there is a setting of this name.
    pub fn has_key(key: &str) -> bool {
        KEYS.contains(&key)
    }

    /// Takes the text of a TOML file. Paths in it are relative to the file.
    pub fn file(&mut self, path: &Path, text: &str) -> Result<(), Error> {
        // TOML's own errors quote the line, which may hold a secret.
        let place = |offset: usize| format!("{}, line {}", path.display(), text[..offset].matches('\n').count() + 1);
        let entries: std::collections::BTreeMap<toml::Spanned<String>, Value> =
            toml::from_str(text).map_err(|error| {
                Error::Config(format!("{}: {}", place(error.span().map_or(0, |span| span.start)), error.message()))
            })?;
        for (key, value) in entries {
            let place = place(key.span().start);
            let key = key.into_inner();
            let settings = match value.as_table() {
                // Many servers' configs begin with this heading, and so people write it.
                Some(table) if key == "server" => table.clone(),
                Some(_) => {
                    return Err(Error::Config(format!(
                        "{place}: settings are not grouped: remove the heading [{key}]"
                    )));
                }
                None => Table::from_iter([(key, value)]),
            };
            for (key, mut value) in settings {
                check_not_a_placeholder(&place, &key, &value)?;
                if let Value::String(text) = &mut value
                    && is_path(&key)
                {
                    *text = path.with_file_name("").join(&text).to_string_lossy().into();
                }
                self.put(&place, &key, [value])?;
            }
        }
        Ok(())
    }

    /// Takes every `PAINTWAR_*` variable, but for those that Kubernetes makes for a service of that name.
    pub fn environment(&mut self, variables: impl Iterator<Item = (String, String)>) -> Result<(), Error> {
        for (name, value) in variables {
            let is_injected = name.contains("_SERVICE_") || name.contains("_TCP") || value.starts_with("tcp://");
            if let Some(key) = name.strip_prefix("PAINTWAR_").filter(|_| !is_injected) {
                self.set(&name, &key.to_lowercase(), &value)?;
            }
        }
        Ok(())
    }

    /// Takes one setting as text. A list is separated by commas. `place` names where it came from.
    pub fn set(&mut self, place: &str, key: &str, text: &str) -> Result<(), Error> {
        check_not_a_placeholder(place, key, &text.into())?;
        let items = text.split(',').map(str::trim).filter(|item| !item.is_empty());
        let (plain, list) = (Value::from(text), Value::Array(items.map(Value::from).collect()));
        let is_list =
            Table::try_from(Settings::default()).is_ok_and(|table| table.get(key).is_some_and(Value::is_array));
        self.put(place, key, text.parse().into_iter().chain([if is_list { list } else { plain }]))
    }

    /// Keeps the first reading of a value that fits its setting.
    fn put(&mut self, place: &str, key: &str, readings: impl IntoIterator<Item = Value>) -> Result<(), Error> {
        if !KEYS.contains(&key) {
            return Err(Error::Config(format!(
                "{place}: there is no setting `{key}`; `paintwar serve --print-config` lists them"
            )));
        }
        let mut problem = String::new();
        for value in readings {
            let alone = Table::from_iter([(key.to_owned(), value.clone())]).try_into::<Settings>();
            match alone.map(|config| config.check_ranges()) {
                Ok(Ok(())) => {
                    self.0.insert(key.into(), value);
                    return Ok(());
                }
                Ok(Err(out_of_range)) => {
                    problem = out_of_range;
                    break;
                }
                Err(_) if key == "cluster" || ["_token", "_secret", "_key"].iter().any(|end| key.ends_with(end)) => {
                    problem = "it must be text".into()
                }
                Err(error) => problem = error.message().into(),
            }
        }
        Err(Error::Config(format!("{place}: `{key}`: {problem}")))
    }

    /// The settings, once they are known to make sense together.
    pub fn settings(self) -> Result<Settings, Error> {
        let mut config: Settings = self.0.try_into().map_err(|error| Error::Config(error.message().into()))?;
        // One that was read from a file often ends in a line break, which no header can carry.
        config.admin_token = config.admin_token.map(|token| Secret(token.0.trim().into()));
        config.metrics_token = config.metrics_token.map(|token| Secret(token.0.trim().into()));
        let has_jwt_key = config.needs_jwt();
        let key_sources =
            [config.jwt_secret.is_some(), config.jwt_public_key_file.is_some(), config.jwks_url.is_some()];
        let is_bad_url = |url: &String| {
            let parsed = url.parse::<hyper::Uri>().ok().filter(|url| url.host().is_some() && url.query().is_none());
            !parsed.is_some_and(|url| matches!(url.scheme_str(), Some("ws" | "wss")))
        };
        let is_bad_origin = |origin: &String| {
            origin != "*" && origin.split_once("://").is_none_or(|(_, host)| host.is_empty() || host.contains('/'))
        };
        let is_bad_bucket =
            |url: &Secret| !is_web_url(url, |_| true) || bucket_url::read_url(&url.0, &config.archive_region).is_none();
        let (in_cluster, has_archive) = (config.cluster.is_some(), config.archive_url.is_some());
        let faults = [
            (
                config.admin_token.as_ref().is_some_and(|token| !is_usable_token(&token.0)),
                "`admin_token` needs at least 16 characters, all of them printable ASCII",
            ),
            (
                config.metrics_token.as_ref().is_some_and(|token| !is_usable_token(&token.0)),
                "`metrics_token` needs at least 16 characters, all of them printable ASCII",
            ),
            (
                config.metrics_token.is_some() && config.metrics_token == config.admin_token,
                "`metrics_token` must differ from `admin_token`, or it would open everything",
            ),
            (
                config.jwt_secret.as_ref().is_some_and(|secret| secret.0.len() < 32),
                "`jwt_secret` needs at least 32 characters",
            ),
            (
                key_sources.into_iter().filter(|&is_set| is_set).count() > 1,
                "set only one of `jwt_secret`, `jwt_public_key_file` and `jwks_url`",
            ),
            (
                config.jwks_url.as_ref().is_some_and(|url| !is_web_url(url, is_loopback)),
                "`jwks_url` is like https://HOST/PATH; plain http is for loopback only",
            ),
            (config.jwks_url.is_some() && config.jwt_issuer.is_none(), "`jwks_url` needs `jwt_issuer`"),
            (!has_jwt_key && config.jwt_issuer.is_some(), "`jwt_issuer` needs a JWT key"),
            (
                config.results_webhook_url.as_ref().is_some_and(|url| !is_web_url(url, |_| true)),
                "`results_webhook_url` is like https://HOST/PATH, with no user or password",
            ),
            (
                config.results_webhook_url.is_some() != config.results_webhook_secret.is_some(),
                "`results_webhook_url` and `results_webhook_secret` go together",
            ),
            (
                config.results_webhook_secret.is_some() && config.webhook_keys().is_none(),
                "each `results_webhook_secret` is whsec_ and 24 to 64 bytes in base64; `openssl rand -base64 32` makes some",
            ),
            (
                has_jwt_key != (config.jwt_audience.is_some() || !config.jwt_required_claims.is_empty()),
                "a JWT key goes together with `jwt_audience`, `jwt_required_claims` or both",
            ),
            (
                config
                    .jwt_required_claims
                    .iter()
                    .any(|rule| rule.split_once('=').is_none_or(|(name, _)| name.trim().is_empty())),
                "each of `jwt_required_claims` is like \"token_use=access\"",
            ),
            (
                config.cluster_ca_file.is_some()
                    && !config.cluster.as_ref().is_some_and(|url| url.0.starts_with("rediss")),
                "`cluster_ca_file` needs a `cluster` URL that begins with rediss",
            ),
            (
                config.tls_certificate_file.is_some() != config.tls_key_file.is_some(),
                "`tls_certificate_file` and `tls_key_file` go together",
            ),
            (
                config.allowed_origins.iter().any(is_bad_origin),
                "`allowed_origins` are like https://game.example, with no path",
            ),
            (config.log_level.parse::<tracing::Level>().is_err(), "`log_level` is error, warn, info, debug or trace"),
            (
                config.public_url.as_ref().is_some_and(is_bad_url),
                "`public_url` is like ws://HOST:PORT or wss://HOST/PATH",
            ),
            (
                config.archive_url.as_ref().is_some_and(is_bad_bucket),
                "`archive_url` is like https://HOST/BUCKET, https://HOST/BUCKET/FOLDER or https://BUCKET.HOST",
            ),
            (
                has_archive != config.archive_access_key.is_some()
                    || has_archive != config.archive_secret_key.is_some(),
                "`archive_url`, `archive_access_key` and `archive_secret_key` go together",
            ),
            (has_archive && config.in_memory, "`archive_url` and `in_memory` cannot both be set"),
            (in_cluster && config.in_memory, "`cluster` and `in_memory` cannot both be set"),
            (in_cluster && config.admin_token.is_none(), "a cluster needs one `admin_token` for all of its nodes"),
            (in_cluster && config.public_url.is_none(), "a cluster node needs its own `public_url`"),
        ];
        faults
            .iter()
            .find(|(is_fault, _)| *is_fault)
            .map_or(Ok(config), |(_, fault)| Err(Error::Config((*fault).into())))
    }
}

pub fn is_usable_token(token: &str) -> bool {
    token.len() >= 16 && token.bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(build: impl FnOnce(&mut ConfigBuilder) -> Result<(), Error>) -> String {
        let mut builder = ConfigBuilder::default();
        build(&mut builder).and_then(|()| builder.settings()).unwrap_err().to_string()
    }

    #[test]
    fn later_sources_win() {
        let mut builder = ConfigBuilder::default();
        let file = "\u{feff}max_matches = 1\r\nmax_tiles = 2\r\nmax_name_chars = 3\r\npresets_dir = 'modes'";
        builder.file(Path::new("etc/p.toml"), file).unwrap();
        let variables = [
            ("PAINTWAR_MAX_TILES", "20"),
            ("PAINTWAR_MAX_NAME_CHARS", "30"),
            ("PAINTWAR_TRUSTED_PROXIES", "10.0.0.0/8, ::1"),
            ("PAINTWAR_ADMIN_TOKEN", "1234567890123456\r\n"),
            ("PAINTWAR_PORT", "tcp://10.0.0.1:7878"),
        ];
        builder.environment(variables.iter().map(|&(name, value)| (name.into(), value.into()))).unwrap();
        builder.set("--set", "max_name_chars", "40").unwrap();
        let config = builder.settings().unwrap();
        assert_eq!((config.max_matches, config.max_tiles, config.max_name_chars), (1, 20, 40));
        assert_eq!(config.presets_dir.unwrap(), Path::new("etc/modes"));
        assert_eq!((config.trusted_proxies.len(), config.admin_token.unwrap().0.len()), (2, 16));
    }

    #[test]
    fn a_refusal_names_the_setting_and_its_place_but_no_secret() {
        let file = |text: &'static str| refusal(|builder| builder.file(Path::new("p.toml"), text));
        assert!(file("page = true\nmax_matchs = 3").starts_with("p.toml, line 2: there is no setting `max_matchs`"));
        assert_eq!(
            file("\n\nmax_matches = 0"),
            "p.toml, line 3: `max_matches`: it is 0, but must be from 1 to 1000000"
        );
        assert!(!file("admin_token = hunter2hunter2").contains("hunter2"));
        assert!(file("admin_token = 'a long pässword indeed'").contains("printable ASCII"));
        assert!(!file("admin_token = 123456789").contains("12345"));
        let variable = refusal(|builder| builder.environment([("PAINTWAR_PAGE".into(), "maybe".into())].into_iter()));
        assert!(variable.starts_with("PAINTWAR_PAGE: `page`: "), "{variable}");
        assert!(refusal(|builder| builder.set("--cluster", "cluster", "redis://h")).contains("admin_token"));
    }

    #[test]
    fn a_value_that_a_shell_should_have_expanded_is_refused_with_its_variable() {
        for (line, variable) in [
            ("admin_token = '${GAME_ADMIN_TOKEN}'", "PAINTWAR_ADMIN_TOKEN"),
            ("jwt_secret = '${A_NAME_OF_MORE_THAN_32_CHARACTERS}'", "PAINTWAR_JWT_SECRET"),
            ("results_webhook_secret = ['$OLD', '$NEW']", "PAINTWAR_RESULTS_WEBHOOK_SECRET"),
            ("data_dir = '~/paintwar'", "PAINTWAR_DATA_DIR"),
        ] {
            let message = refusal(|builder| builder.file(Path::new("etc/p.toml"), line));
            assert!(message.starts_with("etc/p.toml, line 1: ") && message.ends_with(variable), "{message}");
        }
        assert!(refusal(|builder| builder.set("--data-dir", "data_dir", "~/x")).contains("shell"));
    }

    #[test]
    fn keys_come_over_plain_http_from_loopback_only() {
        let urls = ["https://a.example/k", "http://127.0.0.1:1/k", "http://[::1]/k", "http://localhost/k"];
        assert!(urls.iter().all(|&url| is_web_url(&Secret(url.into()), is_loopback)));
        let urls = ["http://a.example/k", "http://127.0.0.1.a.example/k", "http://localhost@a.example/", "a.example"];
        assert!(!urls.iter().any(|&url| is_web_url(&Secret(url.into()), is_loopback)));
    }

    #[test]
    fn the_annotated_file_has_every_setting_at_its_default() {
        let text = include_str!("../../../config/server.toml");
        assert_eq!(toml::from_str::<Settings>(text).unwrap(), Settings::default());
        for key in KEYS {
            assert!(text.contains(&format!("\n{key} = ")) || text.contains(&format!("\n# {key} = ")), "{key}");
        }
    }
}
