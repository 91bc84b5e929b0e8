//! Single cases that need a node's insides.

use std::sync::{Arc, Barrier};

use paintwar_game::{Command, Dice, Direction, Game, Preset};
use paintwar_match::{Autopilot, Key, Limits, Match, Origin, Request, Setup};
use paintwar_protocol::http::Clock;
use paintwar_protocol::{ClientMessage, End, Format, Join, Resume, ServerMessage};
use paintwar_store::Memory;

use super::{cluster::Cluster, network::Network, replay_all, store::Health};
use crate::{
    Settings,
    driver::Kind,
    node::{Node, Surroundings},
    outbox::Outbox,
};

/// Walks, and then panics in the middle of a tick: its deadline is taken, and the inputs for it are in the records.
struct Faulty(Vec<Command>);

impl Autopilot for Faulty {
    fn commands(&mut self, game: &Game) -> &[Command] {
        assert!(game.tick() < 40, "a planted fault");
        self.0 =
            vec![Command::Move { player: 2, direction: Some(Direction::ALL[game.tick() as usize % 4]), seq: None }];
        &self.0
    }
}

#[test]
fn a_panic_in_mid_tick_ends_one_match_and_tells_its_clients() {
    let dice = &mut Dice::new(0);
    let mut cluster = Cluster::new(1, false, dice);
    let (url, app) = (cluster.processes[0].url.clone(), cluster.processes[0].app.clone());
    let (preset, id) = (app.matchmaker.presets.get("tiny").unwrap(), Key::of("faulty").id_and_code(false).0);
    let setup = Arc::new(Setup::ordinary(id.clone(), Key::of("faulty"), Origin::Backend, &preset));
    cluster.processes[0].runtime.block_on(async {
        let opened = app.matchmaker.driver.open(setup.clone(), Kind::New, None, move |now| {
            let mut core = Match::new(now(), setup, preset.new_game(1, Default::default())?, Limits::default());
            core.set_autopilot(Box::new(Faulty(Vec::new())));
            Ok(Box::new(core))
        });
        opened.unwrap().0.ask(Request::Created).await.unwrap();
    });
    let links = [Join::match_id(&id), Join::preset("tiny")].map(|join| {
        let link = cluster.network.connect(&url, [192, 0, 2, 1].into(), Format::Json).unwrap();
        link.send(&ClientMessage::Join(join));
        link
    });
    let mut last = [None, None];
    for _ in 0..200 {
        cluster.step(dice);
        for (link, last) in links.iter().zip(&mut last) {
            *last = std::iter::from_fn(|| link.read()?.ok()).last().or(last.take());
        }
    }
    assert!(
        matches!(&last[0], Some(ServerMessage::End(End { tick: 40, reason, durable: true, .. })) if reason == "failed")
    );
    assert!(matches!(&last[1], Some(ServerMessage::Tick(tick)) if tick.tick > 80));
    assert_eq!((app.metrics.match_panics.get(), replay_all(&cluster.kept).0[&id].tick()), (1, 40));
}

#[test]
fn a_match_whose_first_write_lands_unannounced_is_adopted() {
    let dice = &mut Dice::new(0);
    let mut cluster = Cluster::new(1, false, dice);
    let (process, matchmaker) = (&cluster.processes[0], &cluster.processes[0].app.matchmaker);
    process.store.set_health(Health::Flaky);
    let refused = process.runtime.block_on(async {
        let (preset, mut refused) = (matchmaker.presets.get("tiny").unwrap(), 0);
        for _ in 0..12 {
            let opened = matchmaker.open_ordinary(
                &preset,
                Origin::Backend,
                matchmaker.random_options(false),
                (None, Clock::Realtime),
                None,
            );
            refused += u64::from(opened.unwrap().0.ask(Request::Created).await.is_err());
        }
        refused
    });
    cluster.end_trouble();
    (0..400).for_each(|_| cluster.step(dice));
    let metrics = &cluster.processes[0].app.metrics;
    assert!((1..refused).contains(&metrics.matches_recovered.get()));
    assert_eq!(metrics.matches.get() as usize, super::live_matches(&cluster.kept).len());
}

/// Its client cannot be told from one that asked for that match itself, and only a quick one tries again.
#[test]
fn a_quick_join_that_is_sent_to_a_match_which_ends_meanwhile_may_try_again() {
    let dice = &mut Dice::new(0);
    let mut cluster = Cluster::new(2, false, dice);
    let mut ask = |cluster: &mut Cluster, first| {
        let link = cluster.network.connect(&cluster.processes[0].url, [192, 0, 2, 1].into(), Format::Json).unwrap();
        link.send(&first);
        (0..1000).for_each(|_| cluster.step(dice));
        link.read().unwrap().unwrap()
    };
    let ServerMessage::Welcome(welcome) = ask(&mut cluster, ClientMessage::Join(Join::preset("tiny"))) else {
        panic!("no seat was given")
    };
    assert_eq!(super::result_count(&cluster.kept), 1);
    let (join, resume) = (Join::match_id(&welcome.match_id), Resume::new(welcome.token.unwrap(), None));
    for (first, code) in [(ClientMessage::Join(join), "lobby_gone"), (ClientMessage::Resume(resume), "wrong_phase")] {
        let answer = ask(&mut cluster, first);
        assert!(matches!(&answer, ServerMessage::Error(error) if error.code == code), "{answer:?}");
    }
}

/// A spare lobby is filled by whoever comes next, so the count is checked after every pair.
#[test]
fn two_who_join_at_once_share_a_lobby() {
    let duel = Preset::parse("duel", "map = { width = 8, height = 8, teams = 2, base_size = 1 }").unwrap();
    let (runtime, store) = (tokio::runtime::Runtime::new().unwrap(), Arc::new(Memory::results_only()));
    let (peers, root_key) = (Arc::new(Network::default()), Key::of("race"));
    let around = Surroundings {
        pace: Arc::default(),
        store: store.clone(),
        directory: store,
        peers,
        backend: Arc::new(Network::default()),
        admin_token: String::new(),
        root_key,
    };
    let app = runtime.block_on(Node::start(Settings::default(), vec![duel], around)).unwrap().app;
    let start = Barrier::new(2);
    let join = || {
        let (first, outbox) = (Ok(ClientMessage::Join(Join::preset("duel"))), Outbox::new(Format::Json, 1 << 16, None));
        let visit = app.admission.visit(first, [127, 0, 0, 1].into(), app.next_connection(), outbox).unwrap().0;
        start.wait();
        runtime.block_on(app.matchmaker.place(&visit)).unwrap();
    };
    for pairs in 1..=300 {
        std::thread::scope(|scope| drop([scope.spawn(join), scope.spawn(join)]));
        assert_eq!(app.metrics.matches.get(), pairs);
    }
}
