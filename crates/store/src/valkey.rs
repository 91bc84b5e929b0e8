//! The cluster store. All of its logic is in `valkey/store.lua`, where it runs atomically.

use std::{
    sync::{Arc, LazyLock},
    time::Duration,
};

use redis::{AsyncConnectionConfig, Client, FromRedisValue, Script, ToRedisArgs, aio::MultiplexedConnection};
use tokio::{sync::Mutex, time::timeout};

use crate::{Answer, Claimed, EXPIRY_BATCH, Error, FORMAT_VERSION, Found, Store, Write};

static SCRIPT: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("valkey/store.lua")));

/// After this long with no answer the connection is taken to be dead.
const TIMEOUT: Duration = Duration::from_secs(2);
/// A large write is given this much longer for each byte: 10 MB a second.
const TIME_A_BYTE: Duration = Duration::from_nanos(100);

/// One node's connection to a cluster's Valkey or Redis.
#[derive(Clone)]
pub struct Valkey(Arc<Inner>);

struct Inner {
    client: Client,
    /// Numbered, so that a late failure of an old connection does not drop a new one.
    connection: Mutex<(u64, Option<MultiplexedConnection>)>,
    prefix: String,
    node: String,
    rules_version: u16,
}

/// What a node tells the others when it renews its lease.
#[derive(Clone, Debug)]
pub struct NodeStatus<'a> {
    /// Where clients and other nodes reach it.
    pub url: &'a str,
    /// How many more matches it would take.
    pub room: usize,
    /// How many more tiles those may have in all.
    pub tiles: u64,
    /// How long its matches stay its own without another beat.
    pub lease: Duration,
    /// Whether to make orphans of the matches of nodes whose leases have run out.
    pub may_reap: bool,
    /// Whether the node has just started, so that it is no surprise if the store does not know it.
    pub is_first: bool,
}

/// The answer to a beat.
#[derive(Clone, Copy, Debug)]
pub struct Beat {
    /// The store had forgotten this node, or has given one of its matches away: each should write, to find out.
    pub must_recheck: bool,
    /// Whether any match is without an owner.
    pub has_orphans: bool,
}

impl Valkey {
    /// Checks the URL, without connecting. `node` is new for every process, and `rules_version` is the latest that
    /// the node can play. No error holds the URL, since that may hold a password.
    pub fn new(url: &str, prefix: &str, node: &str, rules_version: u16) -> Result<Self, Error> {
        let client = Client::open(url).map_err(|_| Error::Refused("it is not a redis:// or rediss:// URL".into()))?;
        let (prefix, node) = (format!("{prefix}:"), node.into());
        Ok(Self(Arc::new(Inner { client, connection: Mutex::default(), prefix, node, rules_version })))
    }

    /// Renews this node's lease on all of its matches.
    pub async fn beat(&self, status: NodeStatus<'_>) -> Result<Beat, Error> {
        let NodeStatus { url, room, tiles, lease, may_reap, is_first } = status;
        let arguments = (url, room, tiles, lease.as_millis() as u64, may_reap, is_first);
        let (recheck, orphans): (u32, u32) = self.call("beat", arguments).await?;
        Ok(Beat { must_recheck: recheck > 0, has_orphans: orphans > 0 })
    }

    /// Makes this node the owner of its share of the matches that have none, up to `limit`.
    pub async fn take_orphans(&self, limit: usize) -> Result<Vec<String>, Error> {
        self.call("take_orphans", (limit, FORMAT_VERSION, self.0.rules_version)).await
    }

    /// Gives up the lease, and any match still held under it.
    pub async fn retire(&self) -> Result<(), Error> {
        self.call("retire", None::<u8>).await
    }

    /// A lobby of this preset on another node that has a seat, on this team if there is one: its id, and that node's URL.
    pub async fn take_seat(&self, preset: &str, team: Option<u16>) -> Result<Option<(String, String)>, Error> {
        self.call("take_seat", (preset, team.unwrap_or(0))).await
    }

    /// The URL of the other node with the most room, of those that can take a match of this size.
    pub async fn roomiest_node(&self, tiles: u64) -> Result<Option<String>, Error> {
        self.call("roomiest_node", tiles).await
    }

    /// The summaries of the cluster's live matches, in order of id.
    pub async fn list(&self, public_only: bool, after: &str, limit: usize) -> Result<Vec<String>, Error> {
        self.call("list", (if public_only { "public" } else { "live" }, after, limit)).await
    }

    fn call<T: FromRedisValue + Send>(&self, operation: &str, arguments: impl ToRedisArgs) -> Answer<'static, T> {
        let this = self.0.clone();
        let arguments = (operation, &this.prefix, &this.node, arguments).to_redis_args();
        let patience = TIMEOUT + TIME_A_BYTE * arguments.iter().map(Vec::len).sum::<usize>() as u32;
        Box::pin(async move {
            let late = || Error::Unavailable("Valkey did not answer in time".into());
            let (number, mut connection) = timeout(TIMEOUT, this.connect()).await.map_err(|_| late())??;
            let mut invocation = SCRIPT.prepare_invoke();
            for argument in &arguments {
                invocation.arg(argument);
            }
            let answer = timeout(patience, invocation.invoke_async(&mut connection)).await;
            let answer = answer.map_err(|_| late()).and_then(|answer| answer.map_err(unavailable));
            if answer.is_err() {
                let mut current = this.connection.lock().await;
                if current.0 == number {
                    current.1 = None;
                }
            }
            answer
        })
    }
}

impl Inner {
    async fn connect(&self) -> Result<(u64, MultiplexedConnection), Error> {
        let mut current = self.connection.lock().await;
        let connection = match &current.1 {
            Some(connection) => connection.clone(),
            None => {
                let settings = redis::io::tcp::TcpSettings::default().set_nodelay(true);
                let config = AsyncConnectionConfig::new().set_tcp_settings(settings);
                let connecting = self.client.get_multiplexed_async_connection_with_config(&config);
                let connection = connecting.await.map_err(unavailable)?;
                *current = (current.0 + 1, Some(connection.clone()));
                connection
            }
        };
        Ok((current.0, connection))
    }
}

fn unavailable(error: redis::RedisError) -> Error {
    Error::Unavailable(format!("Valkey: {error}"))
}

impl Store for Valkey {
    fn write(&self, write: Write) -> Answer<'static, ()> {
        let (listing, (result, finished_at)) = (write.listing.unwrap_or_default(), write.result.unwrap_or_default());
        let (checkpoint, meta) = (write.checkpoint.unwrap_or_default(), write.meta.unwrap_or_default());
        let full_teams: String = listing.full_teams.iter().map(|team| format!("({team})")).collect();
        let answer = self.call::<(String, u32)>(
            "write",
            (
                (write.id, write.epoch, write.serial, write.is_new, write.number, write.segment),
                (checkpoint, meta, FORMAT_VERSION, self.0.rules_version),
                (listing.summary, listing.is_public, listing.preset, listing.open_seats, full_teams),
                (result, finished_at),
            ),
        );
        Box::pin(async {
            let (verdict, segments) = answer.await?;
            match verdict.as_str() {
                "ok" => Ok(()),
                "exists" => Err(Error::Exists),
                "behind" => Err(Error::Behind { segments }),
                _ => Err(Error::Fenced),
            }
        })
    }

    fn owned(&self) -> Answer<'_, Vec<String>> {
        self.call("owned", None::<u8>)
    }

    fn claim(&self, id: &str) -> Answer<'_, Option<Claimed>> {
        let answer = self.call::<Option<_>>("claim", id);
        Box::pin(async {
            Ok(answer.await?.map(|(epoch, meta, checkpoint, tail, tail_from, segments)| Claimed {
                epoch,
                meta,
                checkpoint,
                tail,
                tail_from,
                segments,
            }))
        })
    }

    fn release(&self, id: &str, epoch: u64) -> Answer<'_, ()> {
        self.call("release", (id, epoch))
    }

    fn set_aside(&self, id: &str, reason: &str) -> Answer<'_, ()> {
        self.call("set_aside", (id, reason))
    }

    fn find(&self, id: &str) -> Answer<'_, Option<Found>> {
        let answer = self.call::<Option<(String, String, Vec<u8>)>>("find", id);
        Box::pin(async {
            Ok(answer.await?.map(|(state, text, meta)| match state.as_str() {
                "finished" => Found::Finished { meta, result: text },
                "set_aside" => Found::SetAside,
                "here" => Found::Here,
                "elsewhere" => Found::Elsewhere(text),
                _ => Found::Moving,
            }))
        })
    }

    fn segments(&self, id: &str) -> Answer<'_, Vec<Vec<u8>>> {
        self.call("segments", id)
    }

    fn results(&self, after: &str, limit: usize) -> Answer<'_, Vec<(String, String)>> {
        let is_number = |text: &str| text.parse::<u64>().is_ok() && !text.starts_with('+');
        let from = match after.split_once('-') {
            Some((time, count)) if is_number(time) && is_number(count) => format!("({after}"),
            None if after.is_empty() => "-".into(),
            _ => return Box::pin(async { Err(Error::BadCursor) }),
        };
        let answer = self.call::<Vec<Vec<String>>>("results", (from, limit));
        let pair = |entry: Vec<String>| <[String; 2]>::try_from(entry).ok().map(Into::into);
        Box::pin(async move { Ok(answer.await?.into_iter().filter_map(pair).collect()) })
    }

    fn expire(&self, journals_before: u64, results_before: u64) -> Answer<'_, bool> {
        let answer = self.call::<usize>("expire", (journals_before, results_before, EXPIRY_BATCH));
        Box::pin(async { Ok(answer.await? == EXPIRY_BATCH) })
    }
}
