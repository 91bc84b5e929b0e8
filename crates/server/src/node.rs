//! One node, put together from its stages: transport → admission → matchmaker → driver. It has no socket yet.

use std::{sync::Arc, time::Duration};

use paintwar_game::Preset;
use paintwar_match::{Key, Origin, Refusal};
use paintwar_protocol::http;
use paintwar_store::{Directory, Store};
use tokio::{
    sync::watch,
    task::JoinHandle,
    time::{sleep, timeout},
};

use crate::{
    Error, Settings,
    admin_record::AdminRecord,
    admission::{Admission, Guests, Verifier},
    archive::Archive,
    clock::Clock,
    driver::Driver,
    jwks,
    matchmaker::Matchmaker,
    metrics::Metrics,
    ownership::Ownership,
    pace::Pace,
    peers::Peers,
    retention,
    status::Status,
    transport::app::App,
    webhook,
};

/// How long a stop waits for matches to be written, and then for sockets to close. Together they stay inside the
/// 10 s that container runtimes allow.
const WRITE_PATIENCE: Duration = Duration::from_secs(5);
const CLOSE_PATIENCE: Duration = Duration::from_millis(2500);

/// How often a node looks for bans and presets that came through another.
const NOTES_POLL: Duration = Duration::from_millis(500);

/// All that a node takes from the world around it.
pub struct Surroundings {
    pub store: Arc<dyn Store>,
    pub directory: Arc<dyn Directory>,
    pub peers: Arc<dyn Peers>,
    /// The way to `jwks_url`, the webhook and the archive's bucket.
    pub backend: Arc<dyn Peers>,
    pub admin_token: String,
    /// All ids, seeds and tokens follow from it.
    pub root_key: Key,
    pub pace: Arc<Pace>,
}

pub struct Node {
    pub app: Arc<App>,
    ownership: Arc<Ownership>,
    lease: JoinHandle<()>,
}

impl Node {
    /// Recovers its matches or joins its cluster, and starts its work in the background.
    pub async fn start(settings: Settings, presets: Vec<Preset>, around: Surroundings) -> Result<Self, Error> {
        let Surroundings { store, directory, peers, backend, admin_token, root_key, pace } = around;
        let (settings, metrics, clock) = (Arc::new(settings), Arc::new(Metrics::new()), Clock::start());
        let driver = Driver::new(&settings, store.clone(), metrics.clone(), clock, pace);
        let unusable = |error| Error::Runtime(format!("the store cannot be used: {error}"));
        let archive = Archive::new(&settings, store.clone(), backend.clone(), metrics.clone());
        // Before any match runs, so that no result is taken for history.
        let webhook = webhook::start(&settings, store.clone(), archive.clone(), backend.clone(), metrics.clone());
        let guests = if settings.makes_guests() {
            Some(Guests::load(&*store, &admin_token).await.map_err(unusable)?)
        } else {
            None
        };
        let name = root_key.derive("name").text()[..8].to_owned();
        let app = Arc::new(App {
            admin_record: AdminRecord::start(store.clone(), name.clone()),
            status: Status::new(name, settings.clone(), driver.clone(), directory.clone()),
            drain_request: Default::default(),
            deliveries: webhook.await.map_err(unusable)?,
            admin_key: Key::of(&admin_token),
            admission: Admission::new(
                settings.clone(),
                Verifier::new(&settings)?,
                guests,
                admin_token.clone(),
                driver.clone(),
            ),
            matchmaker: Matchmaker::new(
                settings.clone(),
                driver.clone(),
                directory.clone(),
                archive.clone(),
                peers.clone(),
                admin_token,
                root_key,
            ),
            settings: settings.clone(),
            clock,
            metrics,
            peers,
            stopping: watch::Sender::new(false),
            read_turns: Default::default(),
            connection_count: 0.into(),
        });
        app.matchmaker.presets.set_own(presets);
        take_up_notes(&app).await;
        let follower = app.clone();
        tokio::spawn(async move {
            loop {
                sleep(NOTES_POLL).await;
                take_up_notes(&follower).await;
            }
        });
        if let Some(url) = &settings.jwks_url {
            jwks::Fetcher::start(app.clone(), backend, url.0.clone()).await;
        }
        // This comes last, since a recovered match's seats are held only for a time, and nobody can return to one
        // until the node listens.
        let ownership = Ownership::new(&settings, driver, directory);
        ownership.start().await.map_err(unusable)?;
        tokio::spawn(ownership.clone().adopt_strays());
        let queueing = app.clone();
        tokio::spawn(async move { queueing.matchmaker.run_queue().await });
        tokio::spawn(app.status.clone().keep_posting());
        if settings.demo {
            tokio::spawn(keep_demo_running(app.clone()));
        }
        retention::start(settings, store, archive);
        Ok(Self { app, lease: tokio::spawn(ownership.clone().keep_lease()), ownership })
    }

    /// Writes every match, hands it to the cluster if there is one, and closes every connection.
    pub async fn stop(self) -> Result<(), Error> {
        let (app, driver) = (&self.app, &self.app.matchmaker.driver);
        let farewell = if app.settings.is_in_cluster() { Refusal::moving() } else { Refusal::stopping() };
        let unwritten = timeout(WRITE_PATIENCE, driver.stop(farewell)).await;
        self.lease.abort();
        app.stopping.send_replace(true);
        let last_posts = async {
            if let Some(deliveries) = &app.deliveries {
                deliveries.stop().await;
            }
        };
        // The pause lets answers that are already made reach their HTTP clients.
        let closing = async {
            tokio::join!(
                self.ownership.retire(),
                app.status.withdraw(),
                app.stopping.closed(),
                last_posts,
                sleep(Duration::from_millis(100))
            )
        };
        let _ = timeout(CLOSE_PATIENCE, closing).await;
        let count = match unwritten {
            Ok(0) => return Ok(()),
            Ok(count) => count.to_string(),
            Err(_) => "some".into(),
        };
        Err(Error::Runtime(format!(
            "{count} of the matches could not be written, and will go on from their last write"
        )))
    }
}

/// A failure leaves what the node has, until the next look.
async fn take_up_notes(app: &App) {
    let bans = async {
        app.admission.bans.refresh().await?;
        app.admission.bans.tidy().await
    };
    let _ = tokio::join!(bans, app.matchmaker.presets.refresh());
}

async fn keep_demo_running(app: Arc<App>) {
    let matchmaker = &app.matchmaker;
    while let Ok(preset) = matchmaker.presets.get("classic") {
        if !matchmaker.driver.registry.has_demo() {
            let _ = matchmaker.open_ordinary(
                &preset,
                Origin::Demo,
                matchmaker.random_options(false),
                (None, http::Clock::Realtime),
                None,
            );
        }
        sleep(Duration::from_secs(1)).await;
    }
}
