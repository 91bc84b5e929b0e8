//! The life of the process: open the store, recover, listen, reload, and stop on a signal. Nothing else names a store.

use std::{path::Path, pin::pin, sync::Arc, time::Duration};

use paintwar_game::{Preset, RULES_VERSION};
use paintwar_store::{Directory, Memory, Safety, Sqlite, Store, Valkey};
use tokio::{sync::watch, time::sleep};
use tokio_rustls::TlsAcceptor;
use tracing::{error, info, warn};

use crate::{
    Asset, Error, Settings,
    admission::{MAX_REFUSED_CONNECTIONS, Verifier},
    data_dir::{ADMIN_TOKEN_FILE, kept_admin_token, make_directory, random_key},
    node::{Node, Surroundings},
    off_the_runtime,
    pace::Pace,
    peers::HttpPeers,
    preset_files::PresetFiles,
    signals::{Signal, Signals},
    tls,
    transport::{app::App, http::router, listener},
};

/// File handles for the store, the listener and other nodes.
const SPARE_FILES: u64 = 256;

type Reread = Arc<dyn Fn() -> Result<(Settings, Vec<Preset>), Error> + Send + Sync>;

/// Serves until SIGINT or SIGTERM. On SIGHUP it calls `reread`, and takes the presets, JWT key and certificate from that.
///
/// It makes a runtime of its own, whose threads wake less often under load, and so use less CPU.
pub fn serve(
    settings: Settings,
    presets: Vec<Preset>,
    page: &'static [Asset],
    reread: impl Fn() -> Result<(Settings, Vec<Preset>), Error> + Send + Sync + 'static,
) -> Result<(), Error> {
    let pace = Arc::new(Pace::default());
    let (mut builder, for_threads) = (tokio::runtime::Builder::new_multi_thread(), pace.clone());
    let runtime = builder.enable_all().on_thread_park(move || for_threads.rest()).build();
    let runtime = runtime.map_err(|error| Error::Runtime(format!("no thread can be started: {error}")))?;
    let outcome = runtime.block_on(serve_at(pace, settings, presets, page, Arc::new(reread)));
    runtime.shutdown_timeout(Duration::from_millis(500));
    outcome
}

async fn serve_at(
    pace: Arc<Pace>,
    settings: Settings,
    presets: Vec<Preset>,
    page: &'static [Asset],
    reread: Reread,
) -> Result<(), Error> {
    let mut signals = Signals::new().map_err(|error| Error::Runtime(format!("signals cannot be caught: {error}")))?;
    raise_file_limit(&settings);
    let tls = watch::Sender::new(tls::acceptor(&settings)?);
    let (store, directory) = open_store(&settings).await?;
    let admin_token =
        settings.admin_token.clone().map_or_else(|| kept_admin_token(&settings.data_dir), |token| Ok(token.0))?;
    let unusable = |error| Error::Runtime(format!("cannot listen on {}: {error}", settings.listen));
    let socket = listener::bind(settings.listen).map_err(unusable)?;
    let address = socket.local_addr().map_err(unusable)?;
    let (peers, backend) = (Arc::new(HttpPeers::new(&settings)), Arc::new(HttpPeers::for_backend()));
    let node = Node::start(
        settings,
        presets,
        Surroundings { store, directory, peers, backend, admin_token, root_key: random_key(), pace },
    )
    .await?;
    let app = node.app.clone();
    if let Some(folder) = app.settings.presets_dir.clone() {
        tokio::spawn(follow_preset_files(PresetFiles::new(folder), app.clone(), reread.clone()));
    }
    tokio::spawn(listener::accept_all(socket, tls.subscribe(), app.clone(), router(&app, page)));
    let secure = if tls.borrow().is_some() { "s" } else { "" };
    info!("listening on http{secure}://{address} and ws{secure}://{address}/v1/ws");

    let mut next_stop = async || loop {
        let signal = tokio::select! {
            signal = signals.next() => signal,
            () = app.drain_request.notified() => Signal::Drain,
        };
        match signal {
            Signal::Reload => match reload(&app, &tls, reread.clone()).await {
                Ok(()) => info!("presets, keys and certificates are reloaded"),
                Err(cause) => {
                    app.metrics.reload_failures.inc();
                    error!(%cause, "nothing is reloaded; the old presets, keys and certificates stay");
                }
            },
            signal @ (Signal::Stop | Signal::Drain) => return signal,
        }
    };
    // In a cluster the other nodes take the matches, so there is nothing to wait for.
    if next_stop().await == Signal::Drain && !app.settings.is_in_cluster() {
        info!(seconds = app.settings.drain_seconds, "draining: waiting for matches to finish");
        tokio::select! {
            () = app.matchmaker.driver.drain() => {}
            () = sleep(Duration::from_secs(app.settings.drain_seconds.into())) => {}
            _ = pin!(next_stop()) => {}
        }
    }
    info!("stopping");
    node.stop().await
}

/// Reads the presets again whenever one of their files changes.
async fn follow_preset_files(mut files: PresetFiles, app: Arc<App>, reread: Reread) {
    loop {
        files.changed().await;
        let reread = reread.clone();
        match off_the_runtime(move || reread()).await {
            Some(Ok((_, presets))) => {
                app.matchmaker.presets.set_own(presets);
                info!("a preset's file has changed, and new matches use it");
            }
            Some(Err(cause)) => error!(%cause, "a preset's file has changed and cannot be used; the old presets stay"),
            None => error!("reading the presets failed"),
        }
    }
}

/// Takes all that is new, or nothing if any of it is bad.
async fn reload(app: &App, tls: &watch::Sender<Option<TlsAcceptor>>, reread: Reread) -> Result<(), Error> {
    let read = move || {
        let (settings, presets) = reread()?;
        Ok::<_, Error>((presets, Verifier::new(&settings)?, tls::acceptor(&settings)?, settings.jwks_url))
    };
    let read = off_the_runtime(read).await.ok_or_else(|| Error::Runtime("reading them failed".into()));
    let (presets, verifier, acceptor, jwks_url) = read??;
    if acceptor.is_some() != tls.borrow().is_some() {
        return Err(Error::Config("TLS is turned on or off only by a restart".into()));
    }
    if jwks_url != app.settings.jwks_url {
        return Err(Error::Config("`jwks_url` is changed only by a restart".into()));
    }
    app.matchmaker.presets.set_own(presets);
    app.admission.set_verifier(verifier);
    tls.send_replace(acceptor);
    Ok(())
}

type Stores = (Arc<dyn Store>, Arc<dyn Directory>);

fn read_authority(path: &std::path::Path) -> Result<Vec<u8>, Error> {
    let unusable =
        |cause: &dyn std::fmt::Display| Error::Config(format!("`cluster_ca_file`: {}: {cause}", path.display()));
    let text = std::fs::read(path).map_err(|error| unusable(&error))?;
    let blocks = pem::parse_many(&text).map_err(|error| unusable(&error))?;
    if blocks.iter().any(|block| block.tag() == "CERTIFICATE") {
        Ok(text)
    } else {
        Err(unusable(&"it holds no PEM certificate"))
    }
}

async fn open_store(settings: &Settings) -> Result<Stores, Error> {
    if let Some(url) = &settings.cluster {
        let authority = settings.cluster_ca_file.as_deref().map(read_authority).transpose()?;
        let name = &random_key().text()[..12];
        let valkey = match Valkey::connect(&url.0, authority, &settings.cluster_prefix, name, RULES_VERSION).await {
            Ok(valkey) => Arc::new(valkey),
            Err(paintwar_store::Error::Refused(cause)) => return Err(Error::Config(format!("`cluster`: {cause}"))),
            Err(error) => return Err(Error::Runtime(format!("the store cannot be used: {error}"))),
        };
        check_valkey(&valkey, settings).await?;
        return Ok((valkey.clone(), valkey));
    }
    // A lone node has no others to find, so its directory stays empty.
    let directory = Arc::new(Memory::results_only());
    if settings.in_memory {
        return Ok((Arc::new(Memory::results_only()), directory));
    }
    make_directory(&settings.data_dir)?;
    Ok((Arc::new(Sqlite::open(&settings.data_dir).map_err(|error| Error::Runtime(error.to_string()))?), directory))
}

/// A node promises that nothing it has answered is lost, so it does not serve on a Valkey that forgets.
async fn check_valkey(valkey: &Valkey, settings: &Settings) -> Result<(), Error> {
    match valkey.safety().await.map_err(|error| Error::Runtime(format!("the store cannot be used: {error}")))? {
        Safety::Safe => {}
        Safety::Unknown(hidden) => warn!("Valkey does not show {hidden}; make sure that it keeps its data"),
        Safety::Unsafe(cause) if settings.allow_lossy_valkey => warn!("Valkey can lose matches, since {cause}"),
        Safety::Unsafe(cause) => {
            return Err(Error::Config(format!(
                "`cluster`: that Valkey can lose matches, since {cause}. For a trial, set `allow_lossy_valkey`"
            )));
        }
    }
    Ok(())
}

/// Copies a data directory, which a server may be using, to a new one that a server can start from.
pub fn back_up(data_dir: &Path, target: &Path) -> Result<(), Error> {
    if target.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(Error::Config(format!("{}: it is not empty", target.display())));
    }
    make_directory(target)?;
    Sqlite::back_up(data_dir, target).map_err(|error| Error::Runtime(error.to_string()))?;
    let token = data_dir.join(ADMIN_TOKEN_FILE);
    if token.exists() {
        let copied = std::fs::copy(&token, target.join(ADMIN_TOKEN_FILE));
        copied.map_err(|error| Error::Runtime(format!("{}: {error}", token.display())))?;
    }
    Ok(())
}

fn raise_file_limit(settings: &Settings) {
    let needed = u64::from(settings.max_connections + MAX_REFUSED_CONNECTIONS) + SPARE_FILES;
    match rlimit::increase_nofile_limit(needed) {
        Ok(limit) if limit < needed => warn!(limit, needed, "the open-file limit is too low for `max_connections`"),
        Ok(_) => {}
        Err(cause) => warn!(%cause, "the open-file limit cannot be raised"),
    }
}
