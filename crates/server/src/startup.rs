//! The life of the process: open the store, recover, listen, and stop on a signal.

use std::{fs, io::Write, path::Path, sync::Arc, time::Duration};

use paintwar_game::{Preset, RULES_VERSION};
use paintwar_store::{Memory, Sqlite, Store, Valkey};
use tokio::time::{sleep, timeout};
use tracing::{info, warn};

use crate::{
    Asset, Config, Error,
    http::{App, router},
    hub::{Cluster, Hub},
    net::{gate::MAX_REFUSED_CONNECTIONS, listener, tls},
    secrets::Key,
};

/// How long a stop waits for matches to be written, and then for sockets to close. Together they stay inside the
/// 10 s that container runtimes allow.
const WRITE_PATIENCE: Duration = Duration::from_secs(5);
const CLOSE_PATIENCE: Duration = Duration::from_millis(2500);
/// File handles for the store, the listener and other nodes.
const SPARE_FILES: u64 = 256;

/// Serves until SIGINT or SIGTERM.
pub async fn run(config: Config, presets: Vec<Preset>, page: &'static [Asset]) -> Result<(), Error> {
    let mut signals = Signals::new().map_err(|error| Error::Runtime(format!("signals cannot be caught: {error}")))?;
    raise_file_limit(&config);
    let tls = tls::acceptor(&config)?;
    let (store, cluster) = open_store(&config)?;
    let admin_token =
        config.admin_token.clone().map_or_else(|| kept_admin_token(&config.data_dir), |token| Ok(token.0))?;
    let unusable = |error| Error::Runtime(format!("cannot listen on {}: {error}", config.listen));
    let socket = listener::bind(config.listen).map_err(unusable)?;
    let address = socket.local_addr().map_err(unusable)?;
    let hub = Hub::new(config, presets, store, cluster, Key::random())?;
    hub.start().await?;

    let app = App::new(hub.clone(), admin_token);
    let secure = if tls.is_some() { "s" } else { "" };
    tokio::spawn(listener::accept_all(socket, tls, app.clone(), router(&app, page)));
    tokio::spawn(hub.clone().adopt_strays());
    tokio::spawn(hub.clone().expire_old_matches());
    tokio::spawn(hub.clone().keep_demo_running());
    let lease = tokio::spawn(hub.clone().keep_lease());
    info!("listening on http{secure}://{address} and ws{secure}://{address}/v1/ws");

    // In a cluster the other nodes take the matches, so there is nothing to wait for.
    if signals.next().await == Signal::Drain && !hub.is_in_cluster() {
        info!(seconds = hub.config.drain_seconds, "draining: waiting for matches to finish");
        tokio::select! {
            () = hub.drain() => {}
            () = sleep(Duration::from_secs(hub.config.drain_seconds.into())) => {}
            _ = signals.next() => {}
        }
    }
    info!("stopping");
    if timeout(WRITE_PATIENCE, hub.stop()).await.is_err() {
        warn!("some matches could not be written in time");
    }
    lease.abort();
    app.stopping.send_replace(true);
    let retire = async {
        if let Some(cluster) = &hub.cluster {
            let _ = cluster.valkey.retire().await;
        }
    };
    // The pause lets answers that are already made reach their HTTP clients.
    let closing = async { tokio::join!(retire, app.stopping.closed(), sleep(Duration::from_millis(100))) };
    let _ = timeout(CLOSE_PATIENCE, closing).await;
    Ok(())
}

fn open_store(config: &Config) -> Result<(Arc<dyn Store>, Option<Cluster>), Error> {
    if let (Some(url), Some(public_url)) = (&config.cluster, &config.public_url) {
        let valkey = Valkey::new(&url.0, &config.cluster_prefix, &Key::random().text()[..12], RULES_VERSION);
        let valkey = valkey.map_err(|error| Error::Config(format!("`cluster`: {error}")))?;
        return Ok((Arc::new(valkey.clone()), Some(Cluster::new(valkey, public_url))));
    }
    if config.in_memory {
        return Ok((Arc::new(Memory::results_only()), None));
    }
    make_directory(&config.data_dir)?;
    Ok((Arc::new(Sqlite::open(&config.data_dir).map_err(|error| Error::Runtime(error.to_string()))?), None))
}

fn make_directory(path: &Path) -> Result<(), Error> {
    let mut directory = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut directory, 0o700);
    directory.recursive(true).create(path).map_err(|error| Error::Runtime(format!("{}: {error}", path.display())))
}

/// The token in the data directory, which is made on the first start.
fn kept_admin_token(directory: &Path) -> Result<String, Error> {
    make_directory(directory)?;
    let path = directory.join("admin-token");
    let fault = |cause: &dyn std::fmt::Display| Error::Runtime(format!("{}: {cause}", path.display()));
    let mut file = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
    let mut file = file.append(true).create(true).open(&path).map_err(|error| fault(&error))?;
    let mut token =
        fs::read_to_string(&path).map_err(|error| fault(&error))?.trim_start_matches('\u{feff}').trim().to_owned();
    if token.is_empty() {
        token = Key::random().text();
        writeln!(file, "{token}").and_then(|()| file.sync_all()).map_err(|error| fault(&error))?;
    } else if !crate::config::is_usable_token(&token) {
        return Err(fault(&"the admin token needs at least 16 characters, all of them printable ASCII"));
    }
    info!("the admin token is in {}", path.display());
    Ok(token)
}

fn raise_file_limit(config: &Config) {
    let needed = u64::from(config.max_connections + MAX_REFUSED_CONNECTIONS) + SPARE_FILES;
    match rlimit::increase_nofile_limit(needed) {
        Ok(limit) if limit < needed => warn!(limit, needed, "the open-file limit is too low for `max_connections`"),
        Ok(_) => {}
        Err(cause) => warn!(%cause, "the open-file limit cannot be raised"),
    }
}

#[derive(PartialEq)]
enum Signal {
    Stop,
    Drain,
}

#[cfg(unix)]
struct Signals([tokio::signal::unix::Signal; 3]);

#[cfg(unix)]
impl Signals {
    fn new() -> std::io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        // Caught and never read: a write past a limit on file size then fails like any other, and does not kill.
        const FILE_TOO_LARGE: SignalKind = SignalKind::from_raw(25);
        Ok(Self([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?, signal(FILE_TOO_LARGE)?]))
    }

    async fn next(&mut self) -> Signal {
        let [interrupt, terminate, _] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => Signal::Stop,
            _ = terminate.recv() => Signal::Drain,
        }
    }
}

#[cfg(not(unix))]
struct Signals;

#[cfg(not(unix))]
impl Signals {
    fn new() -> std::io::Result<Self> {
        Ok(Self)
    }

    async fn next(&mut self) -> Signal {
        let _ = tokio::signal::ctrl_c().await;
        Signal::Stop
    }
}
