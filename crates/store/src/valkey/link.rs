//! The connections to a cluster's primary, which a URL names or Sentinels do.

use std::{
    sync::{Mutex, PoisonError},
    time::Duration,
};

use futures_util::future::select_ok;
use redis::{
    AsyncConnectionConfig, Client, ConnectionAddr, ConnectionInfo, IntoConnectionInfo, RedisResult, TlsMode,
    aio::MultiplexedConnection,
    sentinel::{Sentinel, SentinelNodeConnectionInfo},
};
use tokio::time::Instant;

/// How often the Sentinels are asked whether the primary is still the same. An old one can go on taking writes.
const SENTINEL_INTERVAL: Duration = Duration::from_secs(1);

/// A connection serves its commands in order, so each kind of traffic has its own.
#[derive(Clone, Copy)]
pub enum Lane {
    Lease,
    Usual,
    Bulk,
}

enum Primary {
    Fixed(Client),
    Watched { sentinels: Vec<ConnectionInfo>, name: String, login: SentinelNodeConnectionInfo },
}

#[derive(Default)]
struct Slot {
    /// So that a late failure of an old connection does not drop a new one.
    number: u64,
    open: Option<(MultiplexedConnection, ConnectionAddr)>,
}

pub struct Link {
    primary: Primary,
    lanes: [tokio::sync::Mutex<Slot>; 3],
    asked_at: Mutex<Option<Instant>>,
}

impl Link {
    pub fn new(url: &str) -> Option<Self> {
        let primary = match url.split_once("+sentinel://") {
            Some((scheme, rest)) => watched(scheme, rest)?,
            None => Primary::Fixed(Client::open(url).ok()?),
        };
        Some(Self { primary, lanes: Default::default(), asked_at: Mutex::default() })
    }

    async fn find_primary(&self) -> RedisResult<Client> {
        match &self.primary {
            Primary::Fixed(client) => Ok(client.clone()),
            Primary::Watched { sentinels, name, login } => {
                // All at once, since the library would wait for one that is silent before it asked the next.
                let ask = |sentinel: &ConnectionInfo| {
                    let sentinel = Sentinel::build(vec![sentinel.clone()]);
                    Box::pin(async move { sentinel?.async_master_for(name, Some(login)).await })
                };
                Ok(select_ok(sentinels.iter().map(ask)).await?.0)
            }
        }
    }

    /// A lane's connection, and its number for [`Self::drop_connection`].
    pub async fn connect(&self, lane: Lane) -> RedisResult<(u64, MultiplexedConnection)> {
        let mut slot = self.lanes[lane as usize].lock().await;
        if let Some((connection, _)) = &slot.open {
            return Ok((slot.number, connection.clone()));
        }
        let config =
            AsyncConnectionConfig::new().set_tcp_settings(redis::io::tcp::TcpSettings::default().set_nodelay(true));
        let client = self.find_primary().await?;
        let connection = client.get_multiplexed_async_connection_with_config(&config).await?;
        *slot = Slot {
            number: slot.number + 1,
            open: Some((connection.clone(), client.get_connection_info().addr.clone())),
        };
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
        let mut asked_at = self.asked_at.lock().unwrap_or_else(PoisonError::into_inner);
        let is_due = matches!(self.primary, Primary::Watched { .. })
            && asked_at.is_none_or(|time| time.elapsed() >= SENTINEL_INTERVAL);
        *asked_at = is_due.then(Instant::now).or(*asked_at);
        is_due
    }

    /// Drops the connections to any server that is no longer the primary.
    pub async fn follow_sentinels(&self) {
        let Ok(primary) = self.find_primary().await else { return };
        for lane in &self.lanes {
            lane.lock().await.open.take_if(|(_, address)| *address != primary.get_connection_info().addr);
        }
    }
}

/// `rest` is `[USER:PASSWORD@]HOST:PORT,HOST:PORT/NAME[/DATABASE][?sentinel_password=PASSWORD]`.
fn watched(scheme: &str, rest: &str) -> Option<Primary> {
    let (rest, password) = rest.split_once("?sentinel_password=").unwrap_or((rest, ""));
    let (login, rest) = rest.rsplit_once('@').unwrap_or(("", rest));
    let (hosts, path) = rest.split_once('/')?;
    let (name, database) = path.split_once('/').unwrap_or((path, ""));
    let parse = |login: &str, host: &str, database: &str| {
        format!("{scheme}://{login}@{host}/{database}").into_connection_info().ok()
    };
    let sentinels = hosts.split(',').map(|host| parse(&format!(":{password}"), host, "")).collect::<Option<_>>()?;
    let login = SentinelNodeConnectionInfo {
        tls_mode: (scheme == "rediss").then_some(TlsMode::Secure),
        redis_connection_info: Some(parse(login, "primary", database)?.redis),
    };
    (!name.is_empty()).then(|| Primary::Watched { sentinels, name: name.into(), login })
}
