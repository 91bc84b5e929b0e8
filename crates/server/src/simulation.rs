//! Real nodes, from the session and the routes down, on virtual time among unreliable clients and an unreliable store.
//! Nodes freeze, are cut off, stop and die. One seed decides everything: `SIMULATION_SEEDS=17..18` repeats a failure.
#![expect(clippy::wildcard_enum_match_arm, reason = "an actor passes over what it is not waiting for")]

mod admin;
mod backend;
mod cases;
mod cluster;
mod hoarder;
mod host;
mod network;
mod queue_cases;
mod store;
mod user;

use std::{cell::RefCell, collections::BTreeMap, time::Duration};

use admin::Admin;
use cluster::Cluster;
use futures_util::FutureExt;
use hoarder::Hoarder;
use host::Host;
use paintwar_game::{Dice, Game, Replay};
use paintwar_match::{
    Guest,
    stored::{decode_result, decode_setup, join_segments},
};
use paintwar_protocol::{End, http::MatchInfo};
use paintwar_store::{BoardPlace, Directory, Found, Memory, Store};
use paintwar_territory::Engine;
use user::User;

const STEP: Duration = Duration::from_millis(25);
const ADMIN_TOKEN: &str = "the simulation's admin token";
const ATTEMPTS_A_MINUTE: u32 = 20;
const MATCHES_AN_ADDRESS: u32 = 3;

thread_local! {
    static FAILURE: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Fails the run from inside a node, whose runtime would swallow a panic.
fn fail(cause: String) {
    FAILURE.with_borrow_mut(|failure| _ = failure.get_or_insert(cause));
}

/// What the clients have been told, to be held against the store in the end.
#[derive(Default)]
struct Record {
    /// By match and player, the user who was given the seat.
    seats: BTreeMap<(String, u32), u8>,
    /// Each durable `end`, with the mirror that it left.
    ends: Vec<(End, paintwar_client::Mirror)>,
    lost_welcomes: u64,
    /// What the admin has done or is doing, which users must allow for.
    suspect: Option<u8>,
    has_uploaded: bool,
    /// The ban may land on a party that is being seated, and take one member away. It can do so only once.
    may_lose_a_friend: bool,
    redirects: u64,
    parties: u64,
    rematches: u64,
}

/// What a run came across, to show that the faults bite.
#[derive(Debug, Default, PartialEq)]
struct Seen {
    resyncs: u64,
    store_failures: u64,
    recoveries: u64,
    fenced: u64,
    redirects: u64,
    lost_answers: u64,
    hoarder_refusals: u64,
    ends: u64,
    parties: u64,
    rematches: u64,
    webhook_refusals: u64,
    lost_welcomes: u64,
    bans: u64,
    uploads: u64,
    scripted: u64,
    rated: u64,
    digest: u32,
}

fn simulate(seed: u64) -> Seen {
    let dice = &mut Dice::new(seed);
    let has_logins = dice.below(2) == 0;
    let mut cluster = Cluster::new(1 + dice.below(3) as usize, has_logins, dice);
    let mut admin = Admin::new(has_logins, dice);
    // For how long the ban has been answered, with no trouble.
    let mut banned_steps = 0;
    let mut users: Vec<_> = (0..3 + dice.below(6) as u8).map(|number| User::new(number, dice)).collect();
    let (mut host, mut hoarder, mut record) = (Host::new(dice), Hoarder::new(dice), Record::default());
    record.may_lose_a_friend = admin.suspect.is_some_and(user::has_friends);
    let troubled_steps = dice.below(1600);
    // With the faults over, every match must run to its end, every client must see that, and nothing may be left.
    for step in 0.. {
        assert!(step < troubled_steps + 4000, "it did not converge: {:?} are left", live_matches(&cluster.kept));
        let is_troubled = step < troubled_steps;
        if is_troubled {
            cluster.cause_trouble(dice);
        } else {
            cluster.end_trouble();
            let seats: Vec<_> = users.iter().filter_map(User::seat).collect();
            users.iter_mut().for_each(|user| user.check_roster(&seats));
        }
        host.act(&cluster.network, dice, is_troubled);
        admin.act(&cluster, dice);
        (record.suspect, record.has_uploaded) = (admin.suspect, admin.has_uploaded);
        banned_steps += u32::from(admin.has_banned && !is_troubled);
        if let Some(suspect) = admin.suspect {
            assert!(banned_steps < 400 || users[usize::from(suspect)].seat().is_none(), "a banned user is connected");
        }
        hoarder.act(&cluster, dice, is_troubled);
        users.iter_mut().for_each(|user| user.act(&cluster, dice, &mut record, host.id(), is_troubled));
        cluster.step(dice);
        FAILURE.take().inspect(|cause| panic!("{cause}"));
        if host.is_done()
            && admin.is_done(&cluster)
            && users.iter().all(User::is_done)
            && cluster.is_empty()
            && live_matches(&cluster.kept).is_empty()
            && cluster.backend.0.lock().unwrap().taken.len() == result_count(&cluster.kept)
        {
            break;
        }
    }
    (0..cluster.processes.len()).for_each(|_| cluster.kill(0));

    let (games, results) = replay_all(&cluster.kept);
    host.check(&games);
    let inbox = std::mem::take(&mut *cluster.backend.0.lock().unwrap());
    assert!(inbox.taken == results, "the webhook took other results than the store has");
    for (end, mirror) in &record.ends {
        let id = &mirror.welcome().match_id;
        let (view, territory, result) =
            (paintwar_territory::Rect::from(mirror.view()), games[id].territory(), &results[id]);
        let cells: Vec<_> = view.rows(territory.width()).flat_map(|row| &territory.cells()[row]).copied().collect();
        assert!(mirror.cells() == cells, "a mirror differs from the reference engine's board");
        let kept = (result.tick, result.reason.as_ref(), result.winner, &result.standings);
        assert_eq!(
            (end.tick, Some(&end.reason), end.winner, &end.standings),
            kept,
            "a result was announced and not kept"
        );
    }
    for (id, _) in record.seats.keys() {
        assert!(games.contains_key(id), "a match that seated someone has no result");
    }
    Seen {
        redirects: record.redirects,
        lost_answers: host.lost_answers,
        hoarder_refusals: hoarder.refused,
        ends: record.ends.len() as u64,
        parties: record.parties,
        rematches: record.rematches,
        webhook_refusals: inbox.refused,
        lost_welcomes: record.lost_welcomes,
        bans: admin.has_banned.into(),
        uploads: admin.has_uploaded.into(),
        rated: check_ratings(&cluster.kept, &results),
        scripted: results.values().filter(|result| result.summary.preset.as_deref() == Some("scripted")).count() as u64,
        digest: games.values().fold(0, |sum, game| sum ^ game.checksum()),
        ..cluster.seen
    }
}

/// Each subject's rating must hold each of its rated results once. Returns how many changes there were.
fn check_ratings(store: &Memory, results: &BTreeMap<String, MatchInfo>) -> u64 {
    let mut expected: BTreeMap<String, (u32, f64)> = BTreeMap::new();
    for result in results.values() {
        let Some(Found::Finished { meta, .. }) = store.find(&result.summary.id).now_or_never().unwrap().unwrap() else {
            panic!()
        };
        let setup = decode_setup(&meta).unwrap();
        for change in &result.ratings {
            let subject =
                result.players.iter().find(|player| player.id == change.player).unwrap().subject.clone().unwrap();
            let seat = setup.expected.iter().position(|it| it.guest == Guest::Subject(subject.clone())).unwrap();
            let (matches, mu) = expected.entry(subject).or_insert((0, 25.0));
            *matches += 1;
            *mu += change.mu - setup.stakes.as_ref().unwrap().skills[seat].mu;
        }
    }
    let board = store.board("ranked/1", BoardPlace::After(0), usize::MAX).now_or_never().unwrap().unwrap().ratings;
    assert_eq!(board.len(), expected.len());
    for rating in board {
        let (matches, mu) = expected[&rating.subject];
        assert!(rating.matches == matches && (rating.mu - mu).abs() < 1e-9, "{rating:?} after {matches} results");
    }
    expected.values().map(|(matches, _)| u64::from(*matches)).sum()
}

fn result_count(store: &Memory) -> usize {
    store.results("", usize::MAX).now_or_never().unwrap().unwrap().len()
}

fn live_matches(store: &Memory) -> Vec<String> {
    store.list(false, "", usize::MAX).now_or_never().unwrap().unwrap()
}

/// Plays every stored match again on the reference engine, and holds it to its one result.
fn replay_all(store: &Memory) -> (BTreeMap<String, Game>, BTreeMap<String, MatchInfo>) {
    let (mut games, mut results) = (BTreeMap::new(), BTreeMap::new());
    for (_, result) in store.results("", usize::MAX).now_or_never().unwrap().unwrap() {
        let result = decode_result(&result).unwrap();
        assert_eq!(result.script_error, None);
        let segments = paintwar_store::all_segments(store, &result.summary.id).now_or_never().unwrap().unwrap();
        let replay = Replay::from_records(join_segments(&segments).unwrap()).unwrap();
        let mut playback = replay.play(Engine::Reference).unwrap();
        while playback.advance().unwrap() {}
        let game = Game::restore(&playback.game().save(), Engine::Reference).unwrap();
        assert_eq!((game.tick(), game.territory().checksum()), (result.tick, result.checksum));
        assert!(games.insert(result.summary.id.clone(), game).is_none(), "a match has two results");
        results.insert(result.summary.id.clone(), result);
    }
    (games, results)
}

#[test]
fn nothing_that_was_answered_is_lost() {
    let seeds = std::env::var("SIMULATION_SEEDS").unwrap_or_else(|_| "0..50".into());
    let (first, end) = seeds.split_once("..").expect("SIMULATION_SEEDS is like 0..10000");
    let (seeds, mut totals) = (first.parse::<u64>().unwrap()..end.parse().unwrap(), BTreeMap::new());
    for seed in seeds.clone() {
        let seen = std::panic::catch_unwind(|| simulate(seed))
            .unwrap_or_else(|_| panic!("SIMULATION_SEEDS={seed}..{} fails", seed + 1));
        let counts = [
            ("resyncs", seen.resyncs),
            ("failed writes", seen.store_failures),
            ("recoveries", seen.recoveries),
            ("fences", seen.fenced),
            ("redirects", seen.redirects),
            ("lost answers", seen.lost_answers),
            ("limits", seen.hoarder_refusals),
            ("results", seen.ends),
            ("party seats", seen.parties),
            ("rematch seats", seen.rematches),
            ("refused posts", seen.webhook_refusals),
            ("lost welcomes", seen.lost_welcomes),
            ("bans", seen.bans),
            ("uploads", seen.uploads),
            ("rated players", seen.rated),
            ("scripted matches", seen.scripted),
        ];
        counts.into_iter().for_each(|(kind, count)| *totals.entry(kind).or_insert(0) += count);
    }
    println!("{totals:?}");
    assert!(seeds.count() < 50 || totals.values().all(|&count| count > 0), "some kind of fault never happened");
}

#[test]
fn a_seed_repeats() {
    (3..6).for_each(|seed| assert_eq!(simulate(seed), simulate(seed)));
}
