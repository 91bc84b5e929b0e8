//! The connections to a cluster's primary, which a URL names or Sentinels do.

use std::{
    sync::{Mutex, PoisonError},
    time::Duration,
};

use futures_util::future::{join_all, select_ok};
use redis::{
    AsyncConnectionConfig, Client, ConnectionAddr, ConnectionInfo, ErrorKind, IntoConnectionInfo, RedisResult,
    TlsCertificates, aio::MultiplexedConnection, io::tcp::TcpSettings,
};
use tokio::time::{Instant, timeout};

/// How often the Sentinels are asked whether the primary is still the same. An old one can go on taking writes.
const SENTINEL_INTERVAL: Duration = Duration::from_secs(1);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// A connection serves its commands in order, so each kind of traffic has its own.
#[derive(Clone, Copy)]
pub enum Lane {
    Lease,
    Usual,
    Bulk,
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
    open: Option<(MultiplexedConnection, Option<Address>)>,
}

pub struct Link {
    /// With Sentinels, all of it holds but its address.
    primary: ConnectionInfo,
    sentinels: Vec<Sentinel>,
    /// What the Sentinels call the primary.
    name: String,
    /// PEM certificates that are trusted in place of the system's.
    authority: Option<Vec<u8>>,
    lanes: [tokio::sync::Mutex<Slot>; 3],
    asked_at: Mutex<Option<Instant>>,
}

fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Link {
    pub fn new(url: &str, authority: Option<Vec<u8>>) -> Option<Self> {
        let (primary, sentinels, name) = match url.split_once("+sentinel://") {
            Some((scheme, rest)) => watched(scheme, rest)?,
            None => (url.into_connection_info().ok()?, Vec::new(), String::new()),
        };
        Some(Self { primary, sentinels, name, authority, lanes: Default::default(), asked_at: Mutex::default() })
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

    async fn open_through(&self, sentinel: &Sentinel) -> RedisResult<(MultiplexedConnection, Option<Address>)> {
        let address = self.ask(sentinel).await?;
        let mut info = self.primary.clone();
        if let ConnectionAddr::Tcp(host, port) | ConnectionAddr::TcpTls { host, port, .. } = &mut info.addr {
            (*host, *port) = address.clone();
        }
        let mut connection = self.open(info).await?;
        let role: Vec<redis::Value> = redis::cmd("ROLE").query_async(&mut connection).await?;
        if role.first() != Some(&redis::Value::BulkString(b"master".into())) {
            return Err((ErrorKind::MasterDown, "the Sentinels name a replica as the primary").into());
        }
        Ok((connection, Some(address)))
    }

    /// A lane's connection, and its number for [`Self::drop_connection`].
    pub async fn connect(&self, lane: Lane) -> RedisResult<(u64, MultiplexedConnection)> {
        let mut slot = self.lanes[lane as usize].lock().await;
        if let Some((connection, _)) = &slot.open {
            return Ok((slot.number, connection.clone()));
        }
        let (connection, address) = if self.sentinels.is_empty() {
            (self.open(self.primary.clone()).await?, None)
        } else {
            // All at once, so that one that is silent holds nothing up.
            select_ok(self.sentinels.iter().map(|sentinel| Box::pin(self.open_through(sentinel)))).await?.0
        };
        *slot = Slot { number: slot.number + 1, open: Some((connection.clone(), address)) };
        Ok((slot.number, connection))
    }

    pub async fn drop_connection(&self, lane: Lane, number: u64) {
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
