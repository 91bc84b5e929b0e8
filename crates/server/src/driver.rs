//! Runs cores: new matches, matches that are loaded from the store, and playbacks. Each has a task, or shares one.

mod audience;
mod groups;
mod handle;
mod isolation;
mod registry;
mod reports;
mod services;
mod strain;
mod task;

use std::{
    collections::BTreeSet,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex, atomic::Ordering},
    time::Duration,
};

use futures_util::future::join_all;
use groups::Groups;
pub use handle::Handle;
use paintwar_game::{Error, Game, Replay};
use paintwar_match::{
    Code, Core, Event, Limits, Match, Now, Playback, Refusal, Setup,
    stored::{Loaded, decode_setup},
};
use paintwar_store::{Claimed, Store};
use paintwar_territory::Engine;
pub use registry::{Holding, Kind, Load, Registry, Reservation};
pub use services::{Services, refusal_for};
use task::Task;
use tokio::time::sleep;
use tracing::{error, info};

use crate::{
    Settings,
    clock::{CPU_CLOCK, Clock},
    lease::Lease,
    lock,
    log_limit::LogLimit,
    metrics::Metrics,
    off_the_runtime,
    pace::Pace,
};

/// A match with more tiles than this gets a thread of its own, so that the system can interrupt its heavy ticks for
/// the other matches. A smaller one gets a thread only once its ticks prove to be slow.
const OWN_THREAD_TILES: u64 = 256 * 256;
/// A match with more tiles or seats than this has a task to itself, since its ticks would hold up a group.
const MAX_GROUPED_TILES: u64 = 128 * 128;
const MAX_GROUPED_SEATS: u32 = 32;

pub type Opened = (Handle, Option<Reservation>);

pub struct Driver {
    pub services: Arc<Services>,
    pub registry: Arc<Registry>,
    groups: Groups,
    engine: Engine,
    limits: Limits,
    adopting: Mutex<BTreeSet<String>>,
    /// Matches that a later release stored, which are not tried again.
    too_new: Mutex<BTreeSet<String>>,
    banned: Mutex<Arc<BTreeSet<String>>>,
}

impl Driver {
    pub fn new(
        settings: &Settings,
        store: Arc<dyn Store>,
        metrics: Arc<Metrics>,
        clock: Clock,
        pace: Arc<Pace>,
    ) -> Arc<Self> {
        let limits = Limits {
            seat_hold_seconds: settings.seat_hold_seconds,
            lobby_hold_seconds: settings.lobby_hold_seconds,
            idle_match_seconds: settings.idle_match_seconds,
            journal_bytes: if store.keeps_journals() { Some(settings.max_journal_bytes) } else { None },
            cpu_clock: CPU_CLOCK,
        };
        let (lease, background_turn) = (Lease::new(settings), tokio::sync::Semaphore::new(1));
        Arc::new(Self {
            registry: Registry::new(settings, metrics.clone(), clock),
            services: Arc::new(Services {
                clock,
                pace,
                store,
                lease,
                metrics,
                background_turn,
                unwritten: 0.into(),
                printed: LogLimit::new(200),
                comings_and_goings: LogLimit::new(200),
                script_errors: Mutex::default(),
            }),
            groups: Groups::default(),
            engine: settings.engine,
            limits,
            adopting: Mutex::default(),
            too_new: Mutex::default(),
            banned: Mutex::default(),
        })
    }

    pub fn open_new(
        self: &Arc<Self>,
        setup: Setup,
        holding: Option<Holding>,
        make: impl FnOnce(Engine) -> Result<Game, Error> + Send + 'static,
    ) -> Result<Opened, Refusal> {
        let (setup, engine, limits) = (Arc::new(setup), self.engine, self.limits);
        self.open(setup.clone(), Kind::New, holding, move |now| {
            let game = make(engine)?;
            info!(id = setup.id, preset = setup.preset, tick = 0, "match created");
            Ok(Box::new(Match::new(now(), setup, game, limits)))
        })
    }

    pub fn open_playback(
        self: &Arc<Self>,
        setup: Arc<Setup>,
        replay: Replay,
        ratings: Vec<paintwar_protocol::RatingChange>,
        kind: Kind,
        holding: Option<Holding>,
    ) -> Result<Handle, Refusal> {
        let (id, engine) = (setup.id.clone(), self.engine);
        let opened = self.open(setup, kind, holding, move |now| {
            let mut playback = Playback::new(now(), id, replay, engine)?;
            playback.ratings = ratings;
            Ok(Box::new(playback))
        });
        Ok(opened?.0)
    }

    /// The core is made inside its own task. Requests wait in its inbox until then.
    pub fn open(
        self: &Arc<Self>,
        setup: Arc<Setup>,
        kind: Kind,
        holding: Option<Holding>,
        make: impl FnOnce(&dyn Fn() -> Now) -> Result<Box<dyn Core>, Error> + Send + 'static,
    ) -> Result<Opened, Refusal> {
        let (handle, inbox) = Handle::new(setup);
        let (registration, reservation) = self.registry.add(handle.clone(), kind, holding)?;
        let driver = self.clone();
        let is_small = handle.setup.tiles() <= MAX_GROUPED_TILES && handle.setup.seats <= MAX_GROUPED_SEATS;
        spawn(handle.setup.tiles(), async move {
            let clock = driver.services.clock;
            let make = move || catch_unwind(AssertUnwindSafe(|| make(&|| clock.now()))).ok();
            // A stored match is played up to where it was, which takes as long as its rules make it.
            let made = if kind == Kind::New { make() } else { off_the_runtime(make).await.flatten() };
            let refusal = match made.unwrap_or_else(|| Err(Error::Invalid("loading it panicked".into()))) {
                Ok(core) => {
                    let task = Box::new(Task::new(driver.services.clone(), registration, inbox, core));
                    return Box::pin(isolation::run(task, is_small.then_some(&driver.groups))).await;
                }
                Err(error) if registration.is_match() => driver.give_up_on(registration.name(), &error).await,
                Err(error) => Refusal::unplayable(&error),
            };
            // Its maker has yet to send the first request, and must hear the cause.
            if !registration.is_match() {
                let _ =
                    tokio::time::timeout(Duration::from_secs(1), std::future::poll_fn(|cx| inbox.wake.poll(cx))).await;
            }
            let refuse_the_rest = inbox.close();
            drop(registration);
            refuse_the_rest(&refusal);
        })?;
        Ok((handle, reservation))
    }

    /// Whether a match that the store says is this node's still has to be loaded.
    pub fn lacks(&self, id: &str) -> bool {
        self.registry.get(id).is_none() && !lock(&self.too_new).contains(id)
    }

    /// Loads a match that the store says is this node's, unless it is running already.
    pub async fn adopt(self: &Arc<Self>, id: &str) -> Result<Handle, Refusal> {
        // Two claims at once would fence each other.
        if !lock(&self.adopting).insert(id.into()) {
            return Err(Refusal::moving());
        }
        // In a task, so that a caller that goes away cannot leave the claim half done.
        let (driver, id) = (self.clone(), id.to_owned());
        let adopting = tokio::spawn(async move {
            let adopted = driver.claim_and_open(&id).await;
            lock(&driver.adopting).remove(&id);
            adopted
        });
        adopting.await.unwrap_or_else(|_| Err(Refusal::moving()))
    }

    async fn claim_and_open(self: &Arc<Self>, id: &str) -> Result<Handle, Refusal> {
        if let Some(handle) = self.registry.get(id) {
            return Ok(handle);
        }
        if self.registry.is_closed() {
            return Err(Refusal::stopping());
        }
        let claimed = self.services.store.claim(id).await;
        let claimed = claimed.inspect_err(|cause| error!(id, %cause, "a match cannot be loaded now"));
        let claimed = claimed.map_err(refusal_for)?.ok_or_else(Refusal::moving)?;
        let setup = match decode_setup(&claimed.meta) {
            Ok(setup) => Arc::new(setup),
            Err(error) => return Err(self.give_up_on(id, &error).await),
        };
        let (engine, limits, metrics) = (self.engine, self.limits, self.services.metrics.clone());
        let opened = self.open(setup.clone(), Kind::Recovered, None, move |now| {
            let loaded = load(&claimed, engine)?;
            info!(id = setup.id, preset = setup.preset, tick = loaded.game().tick(), "match recovered");
            metrics.matches_recovered.inc();
            Ok(Box::new(Match::resume(now(), loaded, limits)))
        });
        let (handle, banned) = (opened?.0, lock(&self.banned).clone());
        if !banned.is_empty() {
            handle.tell(Event::Banned(banned)).await;
        }
        Ok(handle)
    }

    /// Frees these subjects' seats, in the matches that are here and in those that come later.
    pub async fn ban(&self, subjects: BTreeSet<String>) {
        Arc::make_mut(&mut lock(&self.banned)).extend(subjects.iter().cloned());
        let subjects = Arc::new(subjects);
        self.tell_all(|| Event::Banned(subjects.clone())).await;
    }

    pub fn is_banned(&self, subject: &str) -> bool {
        lock(&self.banned).contains(subject)
    }

    pub fn lift_ban(&self, subject: &str) {
        Arc::make_mut(&mut lock(&self.banned)).remove(subject);
    }

    async fn give_up_on(&self, id: &str, error: &Error) -> Refusal {
        if matches!(error, Error::Newer { .. }) {
            error!(id, %error, "a match is left for a later release");
            lock(&self.too_new).insert(id.into());
        } else {
            self.services.set_aside(id, &error.to_string()).await;
        }
        Code::Damaged.because(format!("the match cannot be loaded: {error}"))
    }

    pub async fn tell_all(&self, event: impl Fn() -> Event) {
        join_all(self.registry.handles().iter().map(|handle| handle.tell(event()))).await;
    }

    async fn wait_until(&self, is_done: impl Fn(&Registry) -> bool) {
        loop {
            let shrank = self.registry.shrank.notified();
            if is_done(&self.registry) {
                return;
            }
            shrank.await;
            // Many go at once, and one look covers them all.
            sleep(Duration::from_millis(20)).await;
        }
    }

    /// Takes no new matches, and waits for those that are running to finish.
    pub async fn drain(&self) {
        self.registry.close();
        self.wait_until(|registry| !registry.has_play()).await;
    }

    /// Stops every match where it is, and hands it to the cluster if there is one. Returns how many could not be written.
    pub async fn stop(&self, farewell: Refusal) -> u32 {
        self.registry.close();
        self.services.store.prepare_to_stop();
        self.tell_all(|| Event::Stop(farewell.clone())).await;
        self.wait_until(|registry| registry.handles().is_empty()).await;
        self.services.unwritten.load(Ordering::Relaxed)
    }
}

fn load(claimed: &Claimed, engine: Engine) -> Result<Loaded, Error> {
    if claimed.tail_from as usize + claimed.tail.len() != claimed.segments as usize {
        return Err(Error::Invalid("a segment is missing".into()));
    }
    Loaded::new(&claimed.meta, &claimed.checkpoint, &claimed.tail, (claimed.epoch, claimed.segments), engine)
}

fn spawn(tiles: u64, task: impl Future<Output = ()> + Send + 'static) -> Result<(), Refusal> {
    if tiles <= OWN_THREAD_TILES {
        tokio::spawn(task);
        return Ok(());
    }
    let runtime = tokio::runtime::Handle::current();
    let thread = std::thread::Builder::new().name("match".into()).spawn(move || runtime.block_on(task));
    thread.map(drop).map_err(|error| Code::TooManyMatches.because(format!("no thread can be started: {error}")))
}
