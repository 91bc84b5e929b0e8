//! Starting a match's task: for a new match, for one that is loaded from the store, and for a playback.

use std::sync::Arc;

use paintwar_game::{BotLevel, Error, Game, Preset, journal::catch_up};
use paintwar_protocol::http::Clock;
use paintwar_store::Claimed;
use paintwar_territory::Engine;
use tracing::{error, info};

use super::{Arrival, Hub, Reservation};
use crate::{
    lock,
    refusal::{Code, Refusal},
    room::{
        Handle, Room,
        meta::{Meta, Origin, Setup, join_segments, unseal},
        playback,
    },
    secrets::Key,
};

/// A match with more tiles than this gets a thread of its own, so that the system can interrupt its heavy ticks for
/// the other matches. On a smaller board even the heaviest tick is short.
const OWN_THREAD_TILES: u64 = 256 * 256;

/// What tells one new match from another.
pub struct Naming {
    /// What its id and code are made from.
    pub source: Key,
    pub is_private: bool,
    pub request: Option<String>,
}

impl Hub {
    pub fn random_naming(&self, is_private: bool) -> Naming {
        Naming { source: self.keys.next(), is_private, request: None }
    }

    fn setup(&self, naming: Naming, origin: Origin, (width, height): (u32, u32)) -> Setup {
        let (id, code) = naming.source.id_and_code(naming.is_private);
        Setup {
            id,
            key: self.keys.next(),
            code,
            origin,
            preset: None,
            clock: Clock::Realtime,
            width,
            height,
            seats: 0,
            lobby_ticks: 0,
            bot_level: BotLevel::default(),
            bots_per_team: 0,
            request: naming.request,
        }
    }

    pub fn open_ordinary(
        self: &Arc<Self>,
        preset: &Arc<Preset>,
        origin: Origin,
        naming: Naming,
        seed: Option<u64>,
    ) -> Result<(Handle, Option<Reservation>), Refusal> {
        let is_demo = origin == Origin::Demo;
        let setup = Setup {
            preset: Some(preset.name().into()),
            seats: preset.teams() * preset.rules().players_per_team,
            lobby_ticks: preset.lobby_ticks,
            bot_level: if is_demo { BotLevel::Hard } else { preset.bot_level },
            bots_per_team: preset.bots_per_team.max(is_demo.into()),
            ..self.setup(naming, origin, preset.size())
        };
        let (preset, seed) = (preset.clone(), seed.unwrap_or_else(|| self.keys.next().seed()));
        self.open(Meta { setup: setup.into(), people: Vec::new() }, None, move |engine| preset.new_game(seed, engine))
    }

    pub fn open_hosted(self: &Arc<Self>, game: Game, clock: Clock, naming: Naming) -> Result<Handle, Refusal> {
        let size = (game.territory().width(), game.territory().height());
        let setup = Setup { clock, ..self.setup(naming, Origin::Backend, size) };
        Ok(self.open(Meta { setup: setup.into(), people: Vec::new() }, None, |_| Ok(game))?.0)
    }

    /// The game is made inside the match's own task. Requests wait in its inbox until then.
    fn open(
        self: &Arc<Self>,
        meta: Meta,
        stored: Option<(u64, u32)>,
        make: impl FnOnce(Engine) -> Result<Game, Error> + Send + 'static,
    ) -> Result<(Handle, Option<Reservation>), Refusal> {
        let arrival = if stored.is_some() { Arrival::Recovered } else { Arrival::New };
        let (handle, registration, reservation) = self.registry.add(&meta.setup.id, meta.setup.clone(), arrival)?;
        let hub = self.clone();
        spawn(handle.setup.tiles(), async move {
            let made = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| make(hub.config.engine)));
            match made.unwrap_or_else(|_| Err(Error::Invalid("loading it panicked".into()))) {
                Ok(game) => {
                    let what = if stored.is_some() { "match recovered" } else { "match created" };
                    info!(id = meta.setup.id, preset = meta.setup.preset, tick = game.tick(), "{what}");
                    hub.metrics.matches_recovered.inc_by(stored.is_some().into());
                    Box::pin(Room::new(hub, registration, meta, game, stored).run()).await;
                }
                Err(error) => registration.refuse_the_rest(&hub.give_up_on(&meta.setup.id, &error).await),
            }
        })?;
        Ok((handle, reservation))
    }

    pub async fn open_playback(self: &Arc<Self>, setup: Arc<Setup>) -> Result<Handle, Refusal> {
        let name = format!("playback {}", self.next_connection());
        let (handle, registration, _) = self.registry.add(&name, setup.clone(), Arrival::Playback)?;
        let segments = self.journal_of(&setup.id).await?;
        spawn(setup.tiles(), playback::run(self.clone(), registration, setup.id.clone(), segments))?;
        Ok(handle)
    }

    /// Loads a match that the store says is this node's, unless it is running already.
    pub async fn adopt(self: &Arc<Self>, id: &str) -> Result<Handle, Refusal> {
        // Two claims at once would fence each other.
        if !lock(&self.adopting).insert(id.into()) {
            return Err(Refusal::moving());
        }
        // In a task, so that a caller that goes away cannot leave the claim half done.
        let (hub, id) = (self.clone(), id.to_owned());
        let adopting = tokio::spawn(async move {
            let adopted = hub.claim_and_open(&id).await;
            lock(&hub.adopting).remove(&id);
            adopted
        });
        adopting.await.unwrap_or_else(|_| Err(Refusal::moving()))
    }

    async fn claim_and_open(self: &Arc<Self>, id: &str) -> Result<Handle, Refusal> {
        if let Some(handle) = self.registry.get(id) {
            return Ok(handle);
        }
        if self.is_draining() {
            return Err(Refusal::stopping());
        }
        let claimed =
            self.store.claim(id).await.inspect_err(|cause| error!(id, %cause, "a match cannot be loaded now"))?;
        let claimed = claimed.ok_or_else(Refusal::moving)?;
        match Meta::decode(&claimed.meta) {
            Ok(meta) => {
                Ok(self.open(meta, Some((claimed.epoch, claimed.segments)), move |engine| load(&claimed, engine))?.0)
            }
            Err(error) => Err(self.give_up_on(id, &error).await),
        }
    }

    async fn give_up_on(&self, id: &str, error: &Error) -> Refusal {
        if matches!(error, Error::Newer { .. }) {
            error!(id, %error, "a match is left for a later release");
            lock(&self.too_new).insert(id.into());
        } else {
            self.set_aside(id, &error.to_string()).await;
        }
        Code::Damaged.because(format!("the match cannot be loaded: {error}"))
    }

    pub async fn set_aside(&self, id: &str, reason: &str) {
        error!(id, reason, "a match is set aside; its journal stays in the store");
        self.metrics.matches_set_aside.inc();
        let _ = self.store.set_aside(id, reason).await;
    }
}

fn load(claimed: &Claimed, engine: Engine) -> Result<Game, Error> {
    if claimed.tail_from as usize + claimed.tail.len() != claimed.segments as usize {
        return Err(Error::Invalid("a segment is missing".into()));
    }
    let mut game = Game::restore(unseal(&claimed.checkpoint, "the checkpoint")?, engine)?;
    catch_up(&mut game, &join_segments(&claimed.tail)?, engine)?;
    Ok(game)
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
