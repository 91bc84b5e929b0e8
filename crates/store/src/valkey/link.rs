//! The connections to a single primary, which a URL names or Sentinels do, or to all primaries of a Valkey Cluster.

use std::{sync::Mutex, time::Duration};

use futures_util::future::{join_all, select_ok};
use redis::{
    AsyncConnectionConfig, Client, Cmd, ConnectionAddr, ConnectionInfo, ErrorKind, IntoConnectionInfo, RedisResult,
    TlsCertificates, Value, aio::MultiplexedConnection, cluster::ClusterClient, cluster_async::ClusterConnection,
    io::tcp::TcpSettings,
};
use tokio::time::{Instant, timeout};

use super::lock;

/// How often the Sentinels are asked whether the primary is still the same. An old one can go on taking writes.
const SENTINEL_INTERVAL: Duration = Duration::from_secs(1);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// A connection to a Valkey Cluster serves nobody while it connects to one member, and opening it may do that twice.
const CLUSTER_CONNECT_TIMEOUT: Duration = Duration::from_millis(400);
/// The library repeats a command after this long. Its caller has given up by then, so it is never sent twice for that.
const CLUSTER_ANSWER_TIMEOUT: Duration = Duration::from_millis(2500);
/// While commands fail, a connection to a Valkey Cluster is replaced this often.
const CLUSTER_RENEWAL: Duration = Duration::from_secs(2);

/// A connection serves its commands in order, so each kind of traffic has its own.
#[derive(Clone, Copy)]
pub enum Lane {
    Lease,
    Usual,
    Bulk,
}

#[derive(Clone)]
pub enum Connection {
    Single(MultiplexedConnection),
    Cluster(ClusterConnection),
}

impl Connection {
    pub async fn query(&mut self, command: &Cmd) -> RedisResult<Value> {
        match self {
            Self::Single(connection) => command.query_async(connection).await,
            Self::Cluster(connection) => command.query_async(connection).await,
        }
    }
}

/// A host and a port.
type Address = (String, u16);

struct Sentinel {
    info: ConnectionInfo,
    connection: Mutex<Option<MultiplexedConnection>>,
}

#[derive(Default)]
struct Slot {
    /// So that a late failure of an old connection does not drop a new one.
    number: u64,
    /// With the address that the Sentinels gave for it.
    open: Option<(Connection, Option<Address>)>,
    /// When a replacement was last begun.
    renewed_at: Option<Instant>,
}

pub struct Link {
    /// One at least. With Sentinels, all of it holds but its address.
    servers: Vec<ConnectionInfo>,
    is_cluster: bool,
    sentinels: Vec<Sentinel>,
    /// What the Sentinels call the primary.
    name: String,
    /// PEM certificates that are trusted in place of the system's.
    authority: Option<Vec<u8>>,
    lanes: [tokio::sync::Mutex<Slot>; 3],
    asked_at: Mutex<Option<Instant>>,
}

fn at_address(mut info: ConnectionInfo, address: Address) -> ConnectionInfo {
    if let ConnectionAddr::Tcp(host, port) | ConnectionAddr::TcpTls { host, port, .. } = &mut info.addr {
        (*host, *port) = address;
    }
    info
}

impl Link {
    pub fn new(url: &str, authority: Option<Vec<u8>>) -> Option<Self> {
        let (servers, sentinels, name) = match url.split_once("+sentinel://") {
            Some((scheme, rest)) => {
                let (primary, sentinels, name) = watched(scheme, rest)?;
                (vec![primary], sentinels, name)
            }
            None => (named_servers(url)?, Vec::new(), String::new()),
        };
        let (lanes, asked_at) = Default::default();
        Some(Self { servers, is_cluster: false, sentinels, name, authority, lanes, asked_at })
    }

    /// Finds out whether the URL names a Valkey Cluster. If so it learns the other members, so that it can connect
    /// again when those in the URL have failed.
    pub async fn discover(&mut self) -> RedisResult<()> {
        if !self.sentinels.is_empty() {
            return Ok(());
        }
        let mut connection = select_ok(self.servers.iter().map(|info| Box::pin(self.open(info.clone())))).await?.0;
        let ranges: Vec<Vec<Value>> = match redis::cmd("CLUSTER").arg("SLOTS").query_async(&mut connection).await {
            Ok(ranges) => ranges,
            Err(error) if matches!(error.code(), Some("ERR" | "NOPERM")) => return Ok(()),
            Err(error) => return Err(error),
        };
        self.is_cluster = true;
        // A range has its first and last slot, and then its servers.
        for member in ranges.iter().flat_map(|range| range.iter().skip(2)) {
            let Some([host, port, ..]) = member.as_sequence() else { continue };
            // A member that has met no other does not know its own address.
            let host: String = redis::from_redis_value(host).unwrap_or_default();
            if host.is_empty() {
                continue;
            }
            let info = at_address(self.servers[0].clone(), (host, redis::from_redis_value(port)?));
            if self.servers.iter().all(|known| known.addr != info.addr) {
                self.servers.push(info);
            }
        }
        Ok(())
    }

    pub fn is_cluster(&self) -> bool {
        self.is_cluster
    }

    pub fn has_several_hosts(&self) -> bool {
        self.servers.len() > 1
    }

    async fn open_cluster(&self) -> RedisResult<ClusterConnection> {
        let mut builder = ClusterClient::builder(self.servers.clone())
            .tcp_settings(TcpSettings::default().set_nodelay(true))
            .connection_timeout(CLUSTER_CONNECT_TIMEOUT)
            .response_timeout(CLUSTER_ANSWER_TIMEOUT)
            // A slot that is being moved refuses a script for a moment.
            .retries(8)
            .min_retry_wait(10)
            .max_retry_wait(200);
        if let root_cert @ Some(_) = self.authority.clone() {
            builder = builder.certs(TlsCertificates { client_tls: None, root_cert });
        }
        let (client, runtime) = (builder.build()?, tokio::runtime::Handle::current());
        let connect = move || runtime.block_on(client.get_async_connection());
        tokio::task::spawn_blocking(connect).await.map_err(std::io::Error::other)?
    }

    async fn open(&self, info: ConnectionInfo) -> RedisResult<MultiplexedConnection> {
        let is_encrypted = matches!(info.addr, ConnectionAddr::TcpTls { .. });
        let client = match self.authority.clone() {
            root_cert @ Some(_) => Client::build_with_tls(info, TlsCertificates { client_tls: None, root_cert })?,
            None => Client::open(info)?,
        };
        let connect = async move {
            let config = AsyncConnectionConfig::new().set_tcp_settings(TcpSettings::default().set_nodelay(true));
            client.get_multiplexed_async_connection_with_config(&config.set_connection_timeout(CONNECT_TIMEOUT)).await
        };
        if !is_encrypted {
            return connect.await;
        }
        // The library reads the system's certificates from disk for each connection, which would make ticks late.
        let runtime = tokio::runtime::Handle::current();
        tokio::task::spawn_blocking(move || runtime.block_on(connect)).await.map_err(std::io::Error::other)?
    }

    /// The connection is kept only if it has answered.
    async fn ask(&self, sentinel: &Sentinel) -> RedisResult<Address> {
        let kept = lock(&sentinel.connection).take();
        let mut connection = match kept {
            Some(connection) => connection,
            None => self.open(sentinel.info.clone()).await?,
        };
        let address =
            redis::cmd("SENTINEL").arg("GET-MASTER-ADDR-BY-NAME").arg(&self.name).query_async(&mut connection).await?;
        *lock(&sentinel.connection) = Some(connection);
        Ok(address)
    }

    async fn open_through(&self, sentinel: &Sentinel) -> RedisResult<(Connection, Option<Address>)> {
        let address = self.ask(sentinel).await?;
        let mut connection = self.open(at_address(self.servers[0].clone(), address.clone())).await?;
        let role: Vec<redis::Value> = redis::cmd("ROLE").query_async(&mut connection).await?;
        if role.first() != Some(&redis::Value::BulkString(b"master".into())) {
            return Err((ErrorKind::MasterDown, "the Sentinels name a replica as the primary").into());
        }
        Ok((Connection::Single(connection), Some(address)))
    }

    /// A lane's connection, and its number for [`Self::note_failure`].
    pub async fn connect(&self, lane: Lane) -> RedisResult<(u64, Connection)> {
        let mut slot = self.lanes[lane as usize].lock().await;
        if let Some((connection, _)) = &slot.open {
            return Ok((slot.number, connection.clone()));
        }
        let (connection, address) = if self.is_cluster {
            (Connection::Cluster(self.open_cluster().await?), None)
        } else if self.sentinels.is_empty() {
            (Connection::Single(self.open(self.servers[0].clone()).await?), None)
        } else {
            // All at once, so that one that is silent holds nothing up.
            select_ok(self.sentinels.iter().map(|sentinel| Box::pin(self.open_through(sentinel)))).await?.0
        };
        slot.number += 1;
        slot.open = Some((connection.clone(), address));
        Ok((slot.number, connection))
    }

    /// Opens a new connection to a Valkey Cluster, which asks afresh who serves each slot. The old one would never find
    /// out that a silent primary has been replaced, since nothing redirects it. It stays in use until the new one is
    /// ready, so that the other primaries' matches go on writing.
    pub async fn renew(&self, lane: Lane) {
        let mut slot = self.lanes[lane as usize].lock().await;
        if slot.renewed_at.is_some_and(|time| time.elapsed() < CLUSTER_RENEWAL) {
            return;
        }
        slot.renewed_at = Some(Instant::now());
        drop(slot);
        if let Ok(connection) = self.open_cluster().await {
            self.lanes[lane as usize].lock().await.open = Some((Connection::Cluster(connection), None));
        }
    }

    /// Drops a connection to a single primary.
    pub async fn note_failure(&self, lane: Lane, number: u64) {
        let mut slot = self.lanes[lane as usize].lock().await;
        let was_open = slot.number == number && slot.open.take().is_some();
        drop(slot);
        // The lease's is the only one in steady use, so it finds out for all that the server has gone.
        if was_open && matches!(lane, Lane::Lease) {
            for other in [Lane::Usual, Lane::Bulk] {
                self.lanes[other as usize].try_lock().into_iter().for_each(|mut slot| slot.open = None);
            }
        }
    }

    pub fn is_time_to_ask_sentinels(&self) -> bool {
        let mut asked_at = lock(&self.asked_at);
        let is_due = !self.sentinels.is_empty() && asked_at.is_none_or(|time| time.elapsed() >= SENTINEL_INTERVAL);
        *asked_at = is_due.then(Instant::now).or(*asked_at);
        is_due
    }

    /// Drops the connections to any server that most of the Sentinels that answer no longer call the primary.
    pub async fn follow_sentinels(&self) {
        let answers =
            join_all(self.sentinels.iter().map(|sentinel| timeout(SENTINEL_INTERVAL, self.ask(sentinel)))).await;
        let named: Vec<Address> = answers.into_iter().flatten().flatten().collect();
        let is_outvoted = |address: &Address| 2 * named.iter().filter(|other| *other == address).count() < named.len();
        for lane in &self.lanes {
            lane.lock().await.open.take_if(|(_, address)| address.as_ref().is_some_and(is_outvoted));
        }
    }
}

/// A URL may have several hosts, with commas between them.
fn named_servers(url: &str) -> Option<Vec<ConnectionInfo>> {
    if let Ok(info) = url.into_connection_info() {
        return Some(vec![info]);
    }
    let (scheme, rest) = url.split_once("://")?;
    let (login, hosts) = rest.rsplit_once('@').unwrap_or(("", rest));
    hosts.split(',').map(|host| format!("{scheme}://{login}@{host}").into_connection_info().ok()).collect()
}

/// `rest` is `[USER:PASSWORD@]HOST:PORT,HOST:PORT/NAME[/DATABASE][?sentinel_password=PASSWORD]`.
fn watched(scheme: &str, rest: &str) -> Option<(ConnectionInfo, Vec<Sentinel>, String)> {
    let (rest, password) = rest.split_once("?sentinel_password=").unwrap_or((rest, ""));
    let (login, rest) = rest.rsplit_once('@').unwrap_or(("", rest));
    let (hosts, path) = rest.split_once('/')?;
    let (name, database) = path.split_once('/').unwrap_or((path, ""));
    let parse = |login: &str, host: &str, database: &str| {
        format!("{scheme}://{login}@{host}/{database}").into_connection_info().ok()
    };
    let mut sentinels = Vec::new();
    for host in hosts.split(',') {
        sentinels.push(Sentinel { info: parse(&format!(":{password}"), host, "")?, connection: Mutex::default() });
    }
    if name.is_empty() { None } else { Some((parse(login, "primary", database)?, sentinels, name.into())) }
}
