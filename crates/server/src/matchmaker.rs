//! Which match, on which node: finding one by its id, listing them, making one, and choosing one for a visit.

mod leaderboards;
pub mod matching;
mod one_seat;
mod parties;
mod placement;
mod placing;
mod presets;
mod queue;
mod ranked;
mod rematch;
mod results;
mod tickets;
mod visit;

use std::{
    collections::BTreeMap,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use leaderboards::Leaderboards;
use paintwar_game::{BotLevel, Game, Preset};
use paintwar_match::{
    Code, Expected, Key, Origin, Refusal, Setup, Stakes, is_id,
    stored::{decode_result, decode_summary},
};
use paintwar_protocol::http::{Clock, MatchInfo, MatchPage, MatchSummary, ResultPage};
use paintwar_store::{Directory, Found, Store};
use placement::Parties;
pub use placement::{Member, Placement};
use presets::Presets;
use queue::Queue;
pub use queue::Waiter;
use results::Results;
pub use results::{StoredResult, without_subjects};
use tokio::time::{Instant, sleep};
use tracing::error;
pub use visit::{Destination, Party, Payer, Proof, Rematch, Visit};

use crate::{
    Settings,
    archive::Archive,
    driver::{Driver, Handle, Holding, Opened, refusal_for},
    peers::Peers,
    replays::Replays,
    turns::Turns,
};

/// How long a request waits for a match that is between owners, and how often it looks.
const MOVING_PATIENCE: Duration = Duration::from_secs(2);
const MOVING_POLL: Duration = Duration::from_millis(40);

pub struct Matchmaker {
    pub driver: Arc<Driver>,
    pub replays: Arc<Replays>,
    directory: Arc<dyn Directory>,
    pub presets: Presets,
    parties: Arc<Parties>,
    queue: Arc<Queue>,
    pub leaderboards: Leaderboards,
    pub results: Results,
    archive: Arc<Archive>,
    keys: KeySource,
    settings: Arc<Settings>,
    /// Held from the last look for a seat to the opening of a lobby, so that joins that race do not each open one.
    lobby_opening: Mutex<()>,
    holder_turns: Turns,
    /// The way to the other nodes, and the token that they take.
    peers: Arc<dyn Peers>,
    admin_token: String,
}

/// Gives out keys that cannot be told from random ones.
struct KeySource {
    root: Key,
    count: AtomicU64,
}

impl KeySource {
    fn next(&self) -> Key {
        self.root.derive(&self.count.fetch_add(1, Ordering::Relaxed).to_string())
    }
}

pub enum Location {
    Here(Handle),
    /// On the node with this URL.
    Elsewhere(String),
    Finished(Arc<Setup>, Arc<StoredResult>),
}

/// What tells one new match from another.
pub struct MatchOptions {
    /// What its id and code are made from.
    pub source: Key,
    pub is_private: bool,
    pub request: Option<String>,
    /// Those for whom it keeps seats.
    pub expected: Vec<Expected>,
    /// How long its lobby waits, if not as its preset says.
    pub lobby_seconds: Option<u32>,
    /// Whether to refuse its players a rematch.
    pub forbids_rematch: bool,
    /// How well its bots play, if not as its preset says.
    pub bot_level: Option<BotLevel>,
    /// What it is played for, if it is ranked.
    pub stakes: Option<Stakes>,
    pub tag: Option<String>,
}

impl MatchOptions {
    pub fn new(source: Key, is_private: bool) -> Self {
        Self {
            source,
            is_private,
            request: None,
            expected: Vec::new(),
            lobby_seconds: None,
            forbids_rematch: false,
            bot_level: None,
            stakes: None,
            tag: None,
        }
    }

    fn apply(self, tick_rate: u32, make: impl FnOnce(String) -> Setup) -> Setup {
        let (id, code) = self.source.id_and_code(self.is_private);
        let mut setup = make(id);
        (setup.code, setup.request, setup.expected) = (code, self.request, self.expected);
        setup.bot_level = self.bot_level.unwrap_or(setup.bot_level);
        setup.allows_rematch &= !self.forbids_rematch;
        setup.stakes = self.stakes;
        setup.tag = self.tag;
        setup.lobby_ticks = self.lobby_seconds.map_or(setup.lobby_ticks, |seconds| seconds * tick_rate);
        setup
    }
}

impl Matchmaker {
    /// All of its ids, seeds and tokens follow from `root`.
    pub fn new(
        settings: Arc<Settings>,
        driver: Arc<Driver>,
        directory: Arc<dyn Directory>,
        archive: Arc<Archive>,
        peers: Arc<dyn Peers>,
        admin_token: String,
        root: Key,
    ) -> Self {
        Self {
            replays: Replays::new(driver.services.store.clone(), archive.clone()),
            presets: Presets::new(driver.services.store.clone()),
            parties: Parties::new(driver.services.metrics.clone()),
            queue: Queue::new(directory.clone(), driver.services.metrics.clone()),
            leaderboards: Leaderboards::new(driver.services.store.clone(), archive.clone()),
            archive,
            driver,
            directory,
            results: Results::default(),
            keys: KeySource { root, count: AtomicU64::new(0) },
            settings,
            lobby_opening: Mutex::default(),
            holder_turns: Turns::default(),
            peers,
            admin_token,
        }
    }

    fn store(&self) -> &dyn Store {
        &*self.driver.services.store
    }

    pub fn random_options(&self, is_private: bool) -> MatchOptions {
        MatchOptions::new(self.keys.next(), is_private)
    }

    pub fn open_ordinary(
        &self,
        preset: &Arc<Preset>,
        origin: Origin,
        options: MatchOptions,
        (seed, clock): (Option<u64>, Clock),
        holding: Option<Holding>,
    ) -> Result<Opened, Refusal> {
        let mut setup =
            options.apply(preset.rules().tick_rate, |id| Setup::ordinary(id, self.keys.next(), origin, preset));
        setup.clock = clock;
        let (preset, seed) = (preset.clone(), seed.unwrap_or_else(|| self.keys.next().seed()));
        // A test that steps a match wants the same one each time.
        let secret = if clock == Clock::Manual { !seed } else { self.keys.next().seed() };
        self.driver.open_new(setup, holding, move |engine| preset.new_game_with_secret(seed, secret, engine))
    }

    pub fn open_hosted(&self, game: Game, clock: Clock, options: MatchOptions) -> Result<Handle, Refusal> {
        let setup = options.apply(game.rules().tick_rate, |id| Setup::hosted(id, self.keys.next(), clock, &game));
        Ok(self.driver.open_new(setup, None, |_| Ok(game))?.0)
    }

    pub async fn locate(&self, id: &str) -> Result<Location, Refusal> {
        let (meta, result) = match self.look_up(id).await? {
            Lookup::Located(location) => return Ok(location),
            Lookup::Unread { meta, result } => self.archive.open(meta, result).await?,
        };
        let read = self.results.read(meta, result).await;
        let (setup, result) = read.inspect_err(|_| self.note_damage(id)).map_err(|error| damaged(&error))?;
        Ok(Location::Finished(setup, result))
    }

    /// Stops short of reading a result, which may be large, or in a bucket that is down.
    async fn look_up(&self, id: &str) -> Result<Lookup, Refusal> {
        let no_match = || Code::NotFound.because("there is no such match");
        if !is_id(id) {
            return Err(no_match());
        }
        if let Some(handle) = self.driver.registry.get(id) {
            // A request with a key may be making the same id on two nodes, and the loser has other tokens.
            if handle.setup.request.is_some() {
                handle.confirm().await?;
            }
            return Ok(Lookup::Located(Location::Here(handle)));
        }
        if let Some((setup, result)) = self.results.get(id) {
            return Ok(Lookup::Located(Location::Finished(setup, result)));
        }
        match self.store().find(id).await.map_err(refusal_for)?.ok_or_else(no_match)? {
            Found::Here => Ok(Lookup::Located(Location::Here(self.driver.adopt(id).await?))),
            Found::Elsewhere(url) => Ok(Lookup::Located(Location::Elsewhere(url))),
            Found::Moving => Err(Refusal::moving()),
            Found::SetAside => Err(damaged(&"it has been set aside")),
            Found::Finished { meta, result } => Ok(Lookup::Unread { meta, result }),
        }
    }

    fn note_damage(&self, entry: &str) {
        error!(entry, "the store holds a damaged entry, which is passed over");
        self.driver.services.metrics.damaged_entries.inc();
    }

    /// This node knows its own matches best, and the directory has the others'.
    pub async fn list(&self, public_only: bool, after: &str, limit: usize) -> Result<MatchPage, Refusal> {
        let listed = self.directory.list(public_only, after, limit).await.map_err(refusal_for)?;
        let sound =
            listed.iter().filter_map(|text| decode_summary(text).inspect_err(|_| self.note_damage("a summary")).ok());
        let mut by_id: BTreeMap<_, _> = sound.map(|summary| (summary.id.clone(), summary)).collect();
        // The directory may have more between its last and this node's later ones.
        let bound = by_id.keys().next_back().filter(|_| listed.len() == limit).cloned();
        let own = self.driver.registry.list(public_only, after, limit).into_iter();
        by_id.extend(own.filter(|it| bound.as_ref().is_none_or(|last| it.id <= *last)).map(|it| (it.id.clone(), it)));
        let matches: Vec<_> = by_id.into_values().take(limit).collect();
        Ok(MatchPage { next: matches.get(limit - 1).map(|last| last.id.clone()).or(bound), matches })
    }

    /// The matches that are wanted. One call looks at a bounded number of all matches, so a short page may have a `next`.
    pub async fn search(
        &self,
        public_only: bool,
        after: String,
        limit: usize,
        is_wanted: impl Fn(&MatchSummary) -> bool,
    ) -> Result<MatchPage, Refusal> {
        const LOOKS: usize = 50;
        const MATCHES_A_LOOK: usize = 200;
        let mut found = MatchPage { matches: Vec::new(), next: Some(after) };
        for _ in 0..LOOKS {
            let Some(after) = found.next.take() else { break };
            let page = self.list(public_only, &after, MATCHES_A_LOOK).await?;
            found.matches.extend(page.matches.into_iter().filter(&is_wanted));
            found.next = page.next;
            if found.matches.len() >= limit {
                found.matches.truncate(limit);
                found.next = found.matches.last().map(|last| last.id.clone());
                break;
            }
        }
        Ok(found)
    }

    /// A page is empty only at the end, however many results are damaged.
    pub async fn results(
        &self,
        subject: Option<&str>,
        is_newest_first: bool,
        after: String,
        limit: usize,
    ) -> Result<ResultPage, Refusal> {
        let mut page = ResultPage { results: Vec::new(), next: after };
        loop {
            let wanted = limit - page.results.len();
            let store = &self.driver.services.store;
            let stored = match subject {
                _ if is_newest_first => store.latest_results(subject, &page.next, wanted),
                Some(subject) => store.results_of(subject, &page.next, wanted),
                None => store.results(&page.next, wanted),
            };
            let stored = self.archive.open_page(stored.await.map_err(refusal_for)?).await?;
            let is_last = stored.len() < wanted;
            for (cursor, text) in stored {
                match decode_result(&text) {
                    Ok(result) if subject.is_none_or(|subject| has_part_in(&result, subject)) => {
                        page.results.push(result)
                    }
                    Ok(_) => {}
                    Err(_) => self.note_damage(&cursor),
                }
                page.next = cursor;
            }
            if is_last || page.results.len() == limit {
                return Ok(page);
            }
        }
    }
}

enum Lookup {
    Located(Location),
    /// It is over, and this is what the store has.
    Unread {
        meta: Vec<u8>,
        result: String,
    },
}

/// The store's index also has the matches that a subject left in the lobby, but those are no part of its history.
fn has_part_in(result: &MatchInfo, subject: &str) -> bool {
    result.players.iter().any(|player| player.subject.as_deref() == Some(subject))
        || result.absent.iter().any(|absent| absent == subject)
}

fn damaged(cause: &dyn std::fmt::Display) -> Refusal {
    Code::Damaged.because(format!("the match cannot be loaded: {cause}"))
}

pub async fn retry_while_moving<T, F: Future<Output = Result<T, Refusal>>>(
    attempt: impl Fn() -> F,
) -> Result<T, Refusal> {
    let deadline = Instant::now() + MOVING_PATIENCE;
    loop {
        match attempt().await {
            Err(Refusal { code: Code::Moving, .. }) if Instant::now() < deadline => sleep(MOVING_POLL).await,
            outcome => return outcome,
        }
    }
}
