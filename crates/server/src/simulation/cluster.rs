//! Nodes that run, freeze, stop and die. Each has a runtime of its own on virtual time, and all advance in step.

use std::{
    sync::{
        Arc, LazyLock,
        atomic::{AtomicU32, Ordering},
    },
    time::Duration,
};

use paintwar_game::{Attachments, Dice, Preset};
use paintwar_match::Key;
use paintwar_store::Memory;
use tokio::{runtime::Runtime, task::JoinHandle};

use super::{
    ADMIN_TOKEN, ATTEMPTS_A_MINUTE, MATCHES_AN_ADDRESS, STEP, Seen,
    backend::Backend,
    network::{Endpoint, Network},
    store::{FaultyStore, Health, Owners},
};
use crate::{
    Secret, Secrets, Settings,
    node::{Node, Surroundings},
    transport::{app::App, http::router},
};

/// `tiny` is two chunks wide and two high, so that views move. `large` costs an attempt for its tiles.
static PRESETS: LazyLock<Vec<Preset>> = LazyLock::new(|| {
    let tiny = r####"
        match = { players_per_team = 2, lobby_seconds = 1, duration_seconds = 12, overtime_seconds = 1 }
        map = { width = 40, height = 34, teams = 2, base_size = 2, obstacles = 60, walls = 20 }
        movement.tiles_per_second = 18
        territory = { grace_seconds = 1, enclosure = "capture" }
        bots.level = "hard"
        skills.hit = { reach = 2, cooldown_seconds = 1, pattern = "###" }
        skills.dash = { effect = "dash", reach = 3, cooldown_seconds = 1 }
    "####;
    let large = "map = { width = 256, height = 128, teams = 2, base_size = 1 }";
    let tiny = Arc::new(Preset::parse("tiny", tiny).unwrap());
    let audit = Attachments { script: Some(include_str!("audit.luau")), ..Attachments::default() };
    let scripted = "extends = 'tiny'\nmatch = { score = 'points', winning_score = 0 }";
    let scripted = Preset::uploaded("scripted", scripted, audit, std::slice::from_ref(&tiny)).unwrap();
    let ranked = "extends = 'tiny'\nmatch.players_per_team = 1\nranked.enabled = true";
    let ranked = Preset::uploaded("ranked", ranked, Attachments::default(), std::slice::from_ref(&tiny)).unwrap();
    let pairs = "extends = 'tiny'\nranked.enabled = true";
    let pairs = Preset::uploaded("pairs", pairs, Attachments::default(), std::slice::from_ref(&tiny)).unwrap();
    vec![(*tiny).clone(), scripted, ranked, pairs, Preset::parse("large", large).unwrap()]
});

const JWT_SECRET: &str = "the simulation's secret for its users' JWTs";

pub struct Process {
    pub url: String,
    pub app: Arc<App>,
    pub store: Arc<FaultyStore>,
    node: Option<Node>,
    stopping: Option<JoinHandle<()>>,
    /// The steps for which it has been frozen, and those that are left.
    frozen: (u32, u32),
    pub runtime: Runtime,
}

pub struct Cluster {
    pub kept: Memory,
    pub network: Network,
    pub backend: Backend,
    pub processes: Vec<Process>,
    /// With one, it is a lone server and no cluster.
    size: usize,
    has_logins: bool,
    owners: Owners,
    steps: Arc<AtomicU32>,
    /// The steps since anything but a kill last went wrong.
    calm_steps: u32,
    /// Whether every kill so far could have lost no more than the last write.
    pub has_kept_up: bool,
    pub seen: Seen,
}

impl Cluster {
    pub fn new(size: usize, has_logins: bool, dice: &mut Dice) -> Self {
        let steps = Arc::<AtomicU32>::default();
        let clock = steps.clone();
        let (network, backend, processes, owners, seen) = Default::default();
        let kept = Memory::with_clock(move || STEP * clock.load(Ordering::Relaxed));
        let mut cluster = Self {
            kept,
            network,
            backend,
            processes,
            size,
            has_logins,
            owners,
            steps,
            calm_steps: u32::MAX / 2,
            has_kept_up: true,
            seen,
        };
        (0..size).for_each(|_| cluster.start_process(dice));
        cluster
    }

    /// A subject's JWT, if there are logins.
    pub fn jwt_of(&self, subject: &str) -> Option<String> {
        let claims = serde_json::json!({"sub": subject, "aud": "game", "exp": u32::MAX});
        let key = jsonwebtoken::EncodingKey::from_secret(JWT_SECRET.as_bytes());
        self.has_logins.then(|| jsonwebtoken::encode(&Default::default(), &claims, &key).unwrap())
    }

    pub fn now(&self) -> Duration {
        STEP * self.steps.load(Ordering::Relaxed)
    }

    pub fn start_process(&mut self, dice: &mut Dice) {
        let (name, is_lone) = (format!("node{}", dice.below(u32::MAX)), self.size == 1);
        let url = format!("ws://{name}");
        let settings = Settings {
            cluster: (!is_lone).then(|| Secret("memory".into())),
            public_url: Some(url.clone()),
            jwt_secret: self.has_logins.then(|| Secret(JWT_SECRET.into())),
            jwt_audience: self.has_logins.then(|| "game".into()),
            max_queue_bytes: 1024,
            max_attempts_per_minute: ATTEMPTS_A_MINUTE,
            max_matches: 100,
            max_share_percent: MATCHES_AN_ADDRESS,
            max_journal_bytes: if dice.below(4) == 0 { 8192 } else { 1 << 20 },
            seat_hold_seconds: 15,
            partition_seconds: 4,
            party_seconds: 4,
            rematch_seconds: 2,
            results_webhook_url: Some(Secret("http://backend/".into())),
            results_webhook_secret: Some(Secrets::Text(Secret("A".repeat(32)))),
            ..Settings::default()
        };
        let kept = self.kept.node(if is_lone { "" } else { &name });
        let store = FaultyStore::new(kept, &name, self.owners.clone(), dice.below(u32::MAX));
        let around = Surroundings {
            pace: Arc::default(),
            store: store.clone(),
            directory: if is_lone { Arc::new(Memory::with_journals()) } else { store.clone() },
            peers: Arc::new(self.network.clone()),
            backend: Arc::new(self.backend.clone()),
            admin_token: ADMIN_TOKEN.into(),
            root_key: Key::of(&name),
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
        let node = runtime.block_on(Node::start(settings, PRESETS.clone(), around)).unwrap();
        let app = node.app.clone();
        let endpoint = Endpoint { runtime: runtime.handle().clone(), router: router(&app, &[]), app: app.clone() };
        self.network.set(&url, Some(endpoint));
        self.processes.push(Process { url, app, store, node: Some(node), stopping: None, frozen: (0, 0), runtime });
    }

    /// Dropping a runtime drops every task where it stands, as `kill -9` would.
    pub fn kill(&mut self, position: usize) {
        let Process { url, app, .. } = self.processes.remove(position);
        self.network.set(&url, None);
        self.has_kept_up &= self.calm_steps > 80;
        self.seen.resyncs += app.metrics.resyncs.get();
        self.seen.store_failures += app.metrics.store_failures.get();
        self.seen.recoveries += app.metrics.matches_recovered.get();
        self.seen.fenced += app.metrics.matches_fenced.get();
        assert_eq!(app.metrics.match_panics.get(), 0, "a match panicked");
    }

    pub fn cause_trouble(&mut self, dice: &mut Dice) {
        let position = dice.below(self.size as u32) as usize;
        let Some(process) = self.processes.get_mut(position) else { return };
        match dice.below(1000) {
            0..3 => self.kill(position),
            3 => {
                if let Some(node) = process.node.take() {
                    process.stopping = Some(process.runtime.spawn(async { drop(node.stop().await) }));
                }
            }
            4..6 => process.frozen.1 = dice.below(300),
            6..9 => process.store.set_health(Health::Flaky),
            9..11 => process.store.set_health(Health::Partitioned),
            11..31 => process.store.set_health(Health::Sound),
            31..37 => self.backend.0.lock().unwrap().is_down ^= true,
            _ => {}
        }
    }

    pub fn end_trouble(&mut self) {
        self.backend.0.lock().unwrap().is_down = false;
        for process in &mut self.processes {
            process.frozen.1 = 0;
            process.store.set_health(Health::Sound);
        }
    }

    pub fn step(&mut self, dice: &mut Dice) {
        self.steps.fetch_add(1, Ordering::Relaxed);
        // A node that is stopping may have given up on the store already, and then time mends nothing.
        self.calm_steps += u32::from(self.processes.iter().all(|process| process.stopping.is_none()));
        for process in &mut self.processes {
            if process.frozen.1 > 0 || process.store.health() != Health::Sound {
                // In a cluster this alone can cost a node its matches.
                (self.calm_steps, self.has_kept_up) = (0, self.has_kept_up && self.size == 1);
            }
            if let (missed, left @ 1..) = process.frozen {
                process.frozen = (missed + 1, left - 1);
                continue;
            }
            let missed = STEP * std::mem::take(&mut process.frozen.0);
            process.runtime.block_on(async {
                if !missed.is_zero() {
                    tokio::time::advance(missed).await;
                }
                tokio::time::sleep(STEP).await;
            });
        }
        let has_stopped = |process: &Process| process.stopping.as_ref().is_some_and(JoinHandle::is_finished);
        while let Some(position) = self.processes.iter().position(has_stopped) {
            self.kill(position);
        }
        if self.processes.len() < self.size && dice.below(20) == 0 {
            self.start_process(dice);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.processes
            .iter()
            .all(|process| (process.app.metrics.matches.get(), process.app.metrics.tiles.get()) == (0, 0))
    }
}
