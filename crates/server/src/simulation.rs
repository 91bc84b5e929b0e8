//! The real hub, matches, seats, feeds and journal on virtual time, among unreliable clients, an unreliable store
//! and crashes. One seed decides everything. `SIMULATION_SEEDS=17..18` repeats a failure.

mod faulty_store;
mod host;
mod user;

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use faulty_store::FaultyStore;
use futures_util::FutureExt;
use host::Host;
use paintwar_game::{Dice, Game, Preset, Replay};
use paintwar_protocol::{ClientMessage, End, Format, Join, ServerMessage, http::MatchInfo};
use paintwar_store::Store;
use paintwar_territory::Engine;
use user::User;

use crate::{
    Config,
    hub::{Entrance, Hub},
    outbox::Outbox,
    room::{
        Peer, Request,
        meta::{Origin, join_segments},
    },
    secrets::Key,
};

const STEP: Duration = Duration::from_millis(25);
/// Two chunks wide and two high, so that views move.
const PRESET: &str = r####"
    match = { players_per_team = 2, lobby_seconds = 1, duration_seconds = 12, overtime_seconds = 1 }
    map = { width = 40, height = 34, teams = 2, base_size = 2, obstacles = 60, walls = 20 }
    movement.tiles_per_second = 18
    territory = { grace_seconds = 1, enclosure = "capture" }
    bots.level = "hard"
    skills.hit = { reach = 2, cooldown_seconds = 1, pattern = "###" }
    skills.dash = { effect = "dash", reach = 3, cooldown_seconds = 1 }
"####;

/// What the clients have been told, to be held against the store in the end.
#[derive(Default)]
struct Record {
    /// By match and player, the user who was given the seat.
    seats: BTreeMap<(String, u32), usize>,
    /// Each durable `end`, with the mirror that it left.
    ends: Vec<(End, paintwar_client::Mirror)>,
    /// Whether the store had kept up with everything before each crash so far.
    store_kept_up: bool,
}

/// What a run came across, to show that the faults bite.
#[derive(Debug, Default, PartialEq)]
struct Seen {
    resyncs: u64,
    store_failures: u64,
    recoveries: u64,
    ends: usize,
    digest: u32,
}

fn start_hub(store: &Arc<FaultyStore>, root: &str) -> Arc<Hub> {
    let config = Config { max_queue_bytes: 1024, idle_match_seconds: 100, ..Config::default() };
    Hub::new(config, vec![Preset::parse("tiny", PRESET).unwrap()], store.clone(), None, Key::of(root)).unwrap()
}

fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap()
}

fn simulate(seed: u64) -> Seen {
    let (mut dice, store) = (Dice::new(seed), FaultyStore::new(seed));
    let mut users: Vec<_> = (0..3 + dice.below(6) as usize).map(|number| User::new(number, &mut dice)).collect();
    let (mut host, mut record) = (Host::new(&mut dice), Record { store_kept_up: true, ..Record::default() });
    let mut seen = Seen::default();
    let lives = 1 + dice.below(4);
    for life in 1..=lives {
        // Dropping a runtime drops every task where it stands, as `kill -9` would.
        runtime().block_on(async {
            let hub = start_hub(&store, &format!("{seed} {life}"));
            store.set_failing(false);
            hub.start().await.unwrap();
            let mut healthy_steps = u32::MAX / 2;
            for _ in 0..dice.below(400) {
                if dice.below(if store.is_failing() { 40 } else { 200 }) == 0 {
                    store.set_failing(!store.is_failing());
                }
                healthy_steps = if store.is_failing() { 0 } else { healthy_steps + 1 };
                host.act(&hub, &mut dice, true);
                users.iter_mut().for_each(|user| user.act(&hub, &mut dice, &mut record, host.id(), true));
                tokio::time::sleep(STEP).await;
            }
            if life == lives {
                store.set_failing(false);
                converge(&hub, &mut users, &mut host, &mut dice, &mut record).await;
            } else if dice.below(4) == 0 && !store.is_failing() {
                hub.stop().await;
            }
            record.store_kept_up &= healthy_steps > 80;
            seen.resyncs += hub.metrics.resyncs.get();
            seen.store_failures += hub.metrics.store_failures.get();
            seen.recoveries += hub.metrics.matches_recovered.get();
            users.iter_mut().for_each(User::lose_server);
            host.lose_server();
        });
    }
    let games = replay_all(&store);
    host.check(&games);
    for (end, mirror) in &record.ends {
        let game = &games[&mirror.welcome().match_id];
        let (view, territory) = (paintwar_territory::Rect::from(mirror.view()), game.territory());
        let cells: Vec<_> = view.rows(territory.width()).flat_map(|row| &territory.cells()[row]).copied().collect();
        assert!(mirror.cells() == cells, "a mirror differs from the reference engine's board");
        assert_eq!(*end, End { more: false, ..crate::wire::end(game, true) }, "a result was announced and not kept");
    }
    for (id, _) in record.seats.keys() {
        assert!(games.contains_key(id), "a match that seated someone has no result");
    }
    Seen { ends: record.ends.len(), digest: games.values().fold(0, |sum, game| sum ^ game.checksum()), ..seen }
}

/// With the faults over, every match must run to its end, every client must see that, and nothing may be left.
async fn converge(hub: &Arc<Hub>, users: &mut [User], host: &mut Host, dice: &mut Dice, record: &mut Record) {
    for step in 0.. {
        assert!(step < 3000, "it did not converge: {} matches are left", hub.registry.handles().len());
        host.act(hub, dice, false);
        users.iter_mut().for_each(|user| user.act(hub, dice, record, host.id(), false));
        if step == 120 {
            users.iter().for_each(|user| user.check_roster(users));
        }
        if users.iter().all(User::is_done) && host.is_done() && hub.registry.handles().is_empty() {
            break;
        }
        tokio::time::sleep(STEP).await;
    }
    assert_eq!((hub.metrics.matches.get(), hub.metrics.tiles.get()), (0, 0));
}

/// Plays every stored match again on the reference engine, and holds it to its one result.
fn replay_all(store: &FaultyStore) -> BTreeMap<String, Game> {
    let mut games = BTreeMap::new();
    for (_, result) in store.kept.results("", usize::MAX).now_or_never().unwrap().unwrap() {
        let result: MatchInfo = serde_json::from_str(&result).unwrap();
        let segments = store.kept.segments(&result.summary.id).now_or_never().unwrap().unwrap();
        let replay = Replay::from_records(join_segments(&segments).unwrap()).unwrap();
        let mut playback = replay.play(Engine::Reference).unwrap();
        while playback.advance().unwrap() {}
        let game = Game::restore(&playback.game().save(), Engine::Reference).unwrap();
        assert_eq!((game.tick(), game.territory().checksum()), (result.tick, result.checksum));
        assert!(games.insert(result.summary.id, game).is_none(), "a match has two results");
    }
    games
}

#[test]
fn nothing_that_was_answered_is_lost() {
    let seeds = std::env::var("SIMULATION_SEEDS").unwrap_or_else(|_| "0..60".into());
    let (first, end) = seeds.split_once("..").expect("SIMULATION_SEEDS is like 0..10000");
    let run = |seed: u64| {
        std::panic::catch_unwind(|| simulate(seed))
            .unwrap_or_else(|_| panic!("SIMULATION_SEEDS={seed}..{} fails", seed + 1))
    };
    let all: Vec<Seen> = (first.parse().unwrap()..end.parse().unwrap()).map(run).collect();
    let totals = all
        .iter()
        .fold([0; 4], |[a, b, c, d], s| [a + s.resyncs, b + s.store_failures, c + s.recoveries, d + s.ends as u64]);
    println!("resyncs, failed writes, recoveries and results checked: {totals:?}");
    assert!(all.len() < 50 || !totals.contains(&0), "some kind of fault never happened");
}

#[test]
fn a_seed_repeats() {
    assert_eq!(simulate(3), simulate(3));
}

#[test]
fn a_panic_ends_one_match_and_tells_its_clients() {
    runtime().block_on(async {
        let hub = start_hub(&FaultyStore::new(0), "panic");
        let mut seated = Vec::new();
        for id in 0..2 {
            let peer = Peer { id, outbox: Outbox::new(Format::Json, 1 << 20, None) };
            let mut join = Join::preset("tiny");
            join.private = true;
            let Ok(Entrance::Admitted(handle)) = hub.enter(ClientMessage::Join(join), &peer).await else { panic!() };
            seated.push((peer, handle));
        }
        seated[0].1.tell(Request::Panic).await;
        hub.registry.shrank.notified().await;
        let last = std::iter::from_fn(|| user::read(&seated[0].0.outbox)?.ok()).last();
        assert!(matches!(last, Some(ServerMessage::End(End { reason, durable: true, .. })) if reason == "failed"));
        assert!(seated[1].1.ask(|reply| Request::Info { is_host: false, reply }).await.unwrap().reason.is_none());
        assert_eq!(hub.metrics.match_panics.get(), 1);
    });
}

#[test]
fn a_stored_match_with_no_task_is_adopted() {
    let store = FaultyStore::new(0);
    runtime().block_on(async {
        let hub = start_hub(&store, "first");
        let opened = hub.open_ordinary(hub.preset("tiny").unwrap(), Origin::Backend, hub.random_naming(false), None);
        opened.unwrap().0.ask(Request::Created).await.unwrap();
    });
    runtime().block_on(async {
        let hub = start_hub(&store, "never started");
        let _ = tokio::time::timeout(Duration::from_secs(20), hub.clone().adopt_strays()).await;
        assert_eq!((hub.metrics.matches.get(), hub.metrics.matches_recovered.get()), (1, 1));
    });
}
