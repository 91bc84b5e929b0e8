//! One suite for every store.

use std::time::Duration;

use futures_util::future::{join_all, try_join_all};
use paintwar_store::{
    BoardPlace, Chore, Claimed, Delivery, DeliveryList, DeliveryTurn, Directory, Error, Found, Listing, Memory,
    NextTry, NodeStatus, NoteKind, RatingUpdate, Sqlite, Store, Write, all_segments,
};

use crate::{
    support::{Valkey, free_port},
    valkey_cluster::ValkeyCluster,
};

fn write(id: &str, epoch: u64, serial: u64, number: u32, segment: &str) -> Write {
    Write { id: id.into(), epoch, serial, number, segment: segment.into(), is_urgent: true, ..Write::default() }
}

fn first(id: &str) -> Write {
    Write { is_new: true, checkpoint: Some(b"c0".into()), meta: Some(b"m\xff".into()), ..write(id, 1, 1, 0, "s0") }
}

async fn a_reader_of_notes_gets_only_what_has_changed(store: &dyn Store) {
    let entry = |key: &str, text: &str| (key.to_owned(), text.to_owned());
    store.set_note(NoteKind::Ban, "a", Some("1")).await.unwrap();
    store.set_note(NoteKind::Ban, "b b", Some("2")).await.unwrap();
    let first = store.notes(NoteKind::Ban, 0).await.unwrap().unwrap();
    assert_eq!((first.is_whole, first.entries.len()), (true, 2));
    assert_eq!(store.notes(NoteKind::Ban, first.version).await, Ok(None));
    store.set_note(NoteKind::Ban, "b b", None).await.unwrap();
    store.set_note(NoteKind::Ban, "c", Some("3")).await.unwrap();
    let news = store.notes(NoteKind::Ban, first.version).await.unwrap().unwrap();
    assert_eq!((news.is_whole, news.entries, news.deleted), (false, vec![entry("c", "3")], vec!["b b".into()]));
    let flood = (0..1100).map(|_| store.set_note(NoteKind::Ban, "c", None));
    try_join_all(flood).await.unwrap();
    let late = store.notes(NoteKind::Ban, news.version).await.unwrap().unwrap();
    assert_eq!((late.is_whole, late.entries), (true, vec![entry("a", "1")]));
}

/// Each subject gains a whole number of points, so that many are tied, and the pages are compared with a plain sort.
async fn boards_are_in_order_and_each_result_counts_once(store: &dyn Store) {
    let gain = |n: u64| (n * 7919 % 41) as f64;
    let update = |n: u64| RatingUpdate {
        subject: format!("s{n}"),
        name: format!("N{n}"),
        mu_change: gain(n),
        sigma_factor: 1.0,
    };
    let ratings = Some(("duel 1".to_owned(), (0..300).map(update).collect()));
    store.write(first("rated")).await.unwrap();
    for serial in [2, 3] {
        let result = Some(("first".into(), 100));
        store.write(Write { result, ratings: ratings.clone(), ..write("rated", 1, serial, 1, "") }).await.unwrap();
    }
    let found = store.ratings("duel 1", vec!["s1".into(), "new".into()]).await.unwrap();
    assert_eq!([(found[0].mu, found[0].matches), (found[1].mu, found[1].matches)], [(25.0 + gain(1), 1), (25.0, 0)]);

    let whole = store.board("duel 1", BoardPlace::After(0), 300).await.unwrap().ratings;
    assert!(whole.len() == 300 && whole.is_sorted_by(|a, b| a.mu >= b.mu));
    for start in [0, 1, 57, 295] {
        let page = store.board("duel 1", BoardPlace::After(start as u64), 5).await.unwrap();
        let better = whole.iter().filter(|other| other.mu > whole[start].mu).count() as u64;
        assert_eq!((page.total, page.better, &page.ratings[..]), (300, better, &whole[start..start + 5]));
    }
    let middle = whole[150].subject.clone();
    let around = store.board("duel 1", BoardPlace::Around(middle.clone()), 5).await.unwrap();
    assert_eq!((around.before, &around.ratings[..]), (148, &whole[148..153]));
    assert_eq!(store.board("duel 2", BoardPlace::After(0), 5).await.unwrap().total, 0);

    store.erase_ratings(&middle).await.unwrap();
    assert!(store.board("duel 1", BoardPlace::Around(middle), 5).await.unwrap().ratings.is_empty());
    assert_eq!(store.latest_results(None, "", 1).await.unwrap()[0].1, "first");
    while store.expire(200, 200).await.unwrap() {}
    assert_eq!(store.board("duel 1", BoardPlace::After(150), 1).await.unwrap().ratings, whole[151..152]);
}

async fn suite(store: &dyn Store) {
    a_reader_of_notes_gets_only_what_has_changed(store).await;
    assert_eq!((store.find("a").await, store.claim("a").await), (Ok(None), Ok(None)));
    assert_eq!(store.write(write("a", 1, 5, 3, "lost")).await, Err(Error::Behind { segments: 0 }));
    store.write(first("a")).await.unwrap();
    assert_eq!((store.write(first("a")).await, store.find("a").await), (Err(Error::Exists), Ok(Some(Found::Here))));
    assert_eq!(store.owned().await, Ok(vec!["a".into()]));

    // A retry replaces what an earlier attempt left, and that attempt cannot land after it.
    for (serial, segment) in [(2, "given up"), (4, "s1"), (3, "late")] {
        store.write(write("a", 1, serial, 1, segment)).await.unwrap();
    }
    assert_eq!(store.write(write("a", 1, 5, 3, "hole")).await, Err(Error::Behind { segments: 2 }));
    let (meta, checkpoint) = (b"m\xff".to_vec(), b"c0".to_vec());
    let expected =
        Claimed { epoch: 2, meta: meta.clone(), checkpoint, tail: vec![b"s1".into()], tail_from: 1, segments: 2 };
    assert_eq!(store.claim("a").await, Ok(Some(expected)));
    assert_eq!(store.write(write("a", 1, 6, 2, "stale")).await, Err(Error::Fenced));
    store.write(Write { checkpoint: Some(b"c2".into()), ..write("a", 2, 1, 2, "s2") }).await.unwrap();
    assert!(
        matches!(store.claim("a").await, Ok(Some(Claimed { epoch: 3, tail, tail_from: 3, .. })) if tail.is_empty())
    );

    // A match has one result, however often it is written.
    for serial in [1, 2] {
        store.write(Write { result: Some(("ra".into(), 100)), ..write("a", 3, serial, 3, "s3") }).await.unwrap();
    }
    assert_eq!(
        store.write(Write { result: Some(("other".into(), 100)), ..write("a", 4, 1, 0, "") }).await,
        Err(Error::Fenced)
    );
    assert_eq!(
        (store.find("a").await, store.claim("a").await),
        (Ok(Some(Found::Finished { meta, result: "ra".into() })), Ok(None))
    );
    assert_eq!(all_segments(store, "a").await.unwrap().concat(), b"s0s1s2s3");
    assert_eq!(store.segments_from("a", 2).await.unwrap().concat(), b"s2s3");
    assert!(store.journal_size("a").await.unwrap() >= 8 && store.journal_size("z").await == Ok(0));

    store.write(Write { result: Some(("rb".into(), 200)), ..first("b") }).await.unwrap();
    let [(cursor, result)] = &store.results("", 1).await.unwrap()[..] else { panic!() };
    let [(last, later)] = &store.results(cursor, 9).await.unwrap()[..] else { panic!() };
    assert_eq!((result.as_str(), later.as_str(), store.results(last, 9).await), ("ra", "rb", Ok(Vec::new())));
    assert_eq!(store.results("nonsense", 1).await, Err(Error::BadCursor));

    each_delivery_is_tracked_by_itself(store).await;
    each_chore_is_given_to_one_node_at_a_time(store).await;
    let minute = Duration::from_secs(60);
    for (from, to, has_moved) in [(None, Some("a"), true), (None, Some("b"), false), (Some("a"), Some("b"), true)] {
        assert_eq!(store.move_seat("ada", from, to, minute).await, Ok(has_moved));
    }
    assert_eq!((store.seat_of("ada").await, store.seat_of("bo").await), (Ok(Some("b".into())), Ok(None)));
    assert_eq!(
        (store.move_seat("ada", Some("b"), None, minute).await, store.seat_of("ada").await),
        (Ok(true), Ok(None))
    );

    store.write(first("c")).await.unwrap();
    store.set_aside("c", "damaged").await.unwrap();
    assert_eq!((store.find("c").await, store.owned().await), (Ok(Some(Found::SetAside)), Ok(Vec::new())));
    assert_eq!(store.expire(201, 101).await, Ok(false));
    assert_eq!(store.count_deliveries(DeliveryList::SetAside).await, Ok(0));
    assert_eq!((store.find("a").await, all_segments(store, "b").await), (Ok(None), Ok(Vec::new())));
    assert_eq!((store.results("", 9).await.unwrap().len(), all_segments(store, "c").await.unwrap().len()), (1, 1));
}

/// The store has the results `a` and `b`.
async fn each_chore_is_given_to_one_node_at_a_time(store: &dyn Store) {
    for chore in [Chore::Pack, Chore::Archive] {
        let take = async || store.take_chores(chore, Duration::ZERO, 1).await.unwrap();
        assert_eq!([take().await, take().await, take().await], [vec!["a"], vec!["b"], vec![]]);
        store.finish_chore(chore, "a").await.unwrap();
    }
    store.pack_journal("a", b"packed".into()).await.unwrap();
    assert_eq!(all_segments(store, "a").await.unwrap(), [b"packed"]);
}

/// Writes that nobody waits for go in batches, and are judged one by one.
async fn a_batch_has_an_answer_for_each_write(store: &dyn Store) {
    let ids: Vec<_> = (0..300).map(|number| format!("batched {number}")).collect();
    try_join_all(ids.iter().map(|id| store.write(first(id)))).await.unwrap();
    store.claim(&ids[0]).await.unwrap();
    let idle = |id: &String, number| store.write(Write { is_urgent: false, ..write(id, 1, 2, number, id) });
    let mut writes = vec![idle(&ids[0], 1), idle(&ids[1], 2), idle(&ids[2], 0)];
    writes.extend(ids[3..].iter().map(|id| idle(id, 1)));
    let answers = join_all(writes).await;
    assert_eq!(answers[..2], [Err(Error::Fenced), Err(Error::Behind { segments: 1 })]);
    assert!(answers[2..].iter().all(Result::is_ok));
    let journal = async |id| String::from_utf8(all_segments(store, id).await.unwrap().concat()).unwrap();
    let journals = [journal(&ids[0]).await, journal(&ids[1]).await, journal(&ids[2]).await, journal(&ids[299]).await];
    assert_eq!(journals, ["s0", "s0", "batched 2", "s0batched 299"]);
}

/// The store has the results `a` and `b`.
async fn each_delivery_is_tracked_by_itself(store: &dyn Store) {
    let turn = DeliveryTurn { skips_history: false, lease: Duration::from_secs(60), limit: 9 };
    let due = async || store.take_delivery_turn(turn).await.unwrap().unwrap();
    let refused = |id: &str| Delivery { id: id.into(), attempts: 3, waited_seconds: 7, cause: "it said no".into() };
    assert_eq!(due().await.iter().map(|delivery| &delivery.id).collect::<Vec<_>>(), ["a", "b"]);
    store.settle_delivery(refused("a"), NextTry::After(Duration::from_secs(600))).await.unwrap();
    store.settle_delivery(refused("b"), NextTry::After(Duration::ZERO)).await.unwrap();
    assert_eq!(due().await, [refused("b")]);
    assert_eq!(store.deliveries(DeliveryList::Waiting, "a", 9).await, Ok(vec![refused("b")]));
    store.settle_delivery(refused("a"), NextTry::SetAside).await.unwrap();
    store.settle_delivery(refused("b"), NextTry::Done).await.unwrap();
    assert_eq!((due().await, store.count_deliveries(DeliveryList::Waiting).await), (Vec::new(), Ok(0)));
    assert_eq!(store.deliveries(DeliveryList::SetAside, "", 9).await, Ok(vec![refused("a")]));
}

/// Three nodes of one cluster.
async fn directory_suite<T: Store + Directory>([owner, other, third]: [T; 3]) {
    for (node, url, room) in [(&owner, "ws://owner", 1), (&other, "ws://other", 2), (&third, "ws://third", 3)] {
        let lease = std::time::Duration::from_secs(60);
        node.beat(NodeStatus { url, room, tiles: 9, lease, may_reap: true, is_first: true }).await.unwrap();
    }
    let mut peers: Vec<_> = other.peers().await.unwrap().into_iter().map(|peer| (peer.url, peer.room)).collect();
    peers.sort();
    assert_eq!(peers, [("ws://owner".into(), 1), ("ws://third".into(), 3)]);

    let listing = |open_seats| {
        Some(Listing { summary: "s".into(), is_public: false, preset: "p".into(), open_seats, full_teams: vec![3, 12] })
    };
    owner.write(Write { listing: listing(2), ..first("a") }).await.unwrap();
    let [lobby] = &other.lobbies("p", 9).await.unwrap()[..] else { panic!() };
    assert_eq!((&*lobby.id, &*lobby.url, &lobby.full_teams[..]), ("a", "ws://owner", &[3, 12][..]));
    assert_eq!((owner.lobbies("p", 9).await, other.lobbies("q", 9).await), (Ok(Vec::new()), Ok(Vec::new())));
    assert_eq!((other.list(false, "", 9).await, other.list(true, "", 9).await), (Ok(vec!["s".into()]), Ok(Vec::new())));
    for (holder, has_seat) in [("x", true), ("x", true), ("y", true), ("z", false), ("x", true)] {
        assert_eq!(other.hold_seat("a", holder).await, Ok(has_seat), "{holder}");
    }
    // The first has arrived, and the second still counts.
    owner.write(Write { listing: listing(1), ..write("a", 1, 2, 1, "s1") }).await.unwrap();
    assert_eq!((other.hold_seat("a", "z").await, other.hold_seat("a", "y").await), (Ok(false), Ok(true)));

    owner.retire().await.unwrap();
    assert_eq!((other.find("a").await, other.lobbies("p", 9).await), (Ok(Some(Found::Moving)), Ok(Vec::new())));
    assert_eq!((other.take_orphans(9).await, third.take_orphans(9).await), (Ok(vec!["a".into()]), Ok(Vec::new())));
    assert_eq!(owner.write(write("a", 1, 3, 2, "stale")).await, Err(Error::Fenced));
    assert_eq!(third.find("a").await, Ok(Some(Found::Elsewhere("ws://other".into()))));
}

#[tokio::test]
async fn memory() {
    suite(&Memory::with_journals()).await;
    boards_are_in_order_and_each_result_counts_once(&Memory::with_journals()).await;
    let shared = Memory::with_journals();
    directory_suite(["a", "b", "c"].map(|name| shared.node(name))).await;
}

#[tokio::test]
async fn sqlite() {
    let directory = tempfile::tempdir().unwrap();
    let store = Sqlite::open(directory.path()).unwrap();
    suite(&store).await;
    boards_are_in_order_and_each_result_counts_once(&store).await;
    a_batch_has_an_answer_for_each_write(&store).await;
}

#[tokio::test]
#[ignore = "needs Valkey"]
async fn valkey() {
    let server = Valkey::start(free_port(), &[]);
    valkey_suite(&server.url()).await;
}

#[tokio::test]
#[ignore = "needs Valkey"]
async fn valkey_cluster() {
    let servers = ValkeyCluster::start(0).await;
    valkey_suite(&servers.url()).await;
}

async fn valkey_suite(url: &str) {
    let node =
        async |prefix, name, rules| paintwar_store::Valkey::connect(url, None, prefix, name, rules).await.unwrap();
    // The second run would trip over the first if prefixes did not keep them apart.
    let status = NodeStatus {
        url: "ws://peer",
        room: 9,
        tiles: 9,
        lease: std::time::Duration::from_secs(60),
        may_reap: true,
        is_first: true,
    };
    for store in [node("one", "n", 1).await, node("two", "n", 1).await] {
        // A store that does not know the node may have lost the match too, so it does not say that there is none.
        assert_eq!(store.find("a").await, Ok(Some(Found::Moving)));
        store.beat(status.clone()).await.unwrap();
        suite(&store).await;
        boards_are_in_order_and_each_result_counts_once(&store).await;
        a_batch_has_an_answer_for_each_write(&store).await;
    }

    directory_suite([node("three", "a", 1).await, node("three", "b", 1).await, node("three", "c", 1).await]).await;

    let (newer, older, peer) = (node("p", "newer", 2).await, node("p", "older", 1).await, node("p", "peer", 2).await);
    newer.write(Write { rules_version: 2, ..first("a") }).await.unwrap();
    newer.write(Write { rules_version: 1, ..first("old rules") }).await.unwrap();
    newer.retire().await.unwrap();
    assert!(peer.beat(status).await.unwrap().has_orphans);
    assert_eq!(older.take_orphans(9).await, Ok(vec!["old rules".into()]));
    assert_eq!(peer.take_orphans(9).await, Ok(vec!["a".into()]));
    assert_eq!(older.find("a").await, Ok(Some(Found::Elsewhere("ws://peer".into()))));
    assert_eq!(newer.write(write("a", 1, 2, 1, "stale")).await, Err(Error::Fenced));

    // After the store has been emptied, the highest epoch wins, whoever comes first.
    let again = |epoch| Write { is_new: false, epoch, ..first("b") };
    assert_eq!((older.write(again(1)).await, peer.write(again(2)).await), (Ok(()), Ok(())));
    assert_eq!(older.write(again(1)).await, Err(Error::Fenced));
}

/// A key of the wrong type makes the step after the match's own fail, as a crash between two slots would.
#[tokio::test]
#[ignore = "needs Valkey"]
async fn what_is_left_half_done_between_two_slots_is_mended() {
    let server = Valkey::start(free_port(), &[]);
    let node = async |name| paintwar_store::Valkey::connect(&server.url(), None, "p", name, 1).await.unwrap();
    let (doomed, heir) = (node("doomed").await, node("heir").await);
    let lease = Duration::from_secs(60);
    let status = NodeStatus { url: "ws://heir", room: 9, tiles: 9, lease, may_reap: true, is_first: true };
    heir.beat(status.clone()).await.unwrap();

    server.command::<()>("MSET p:live broken p:finished broken");
    let listing = Some(Listing { summary: "s".into(), preset: "p".into(), open_seats: 2, ..Listing::default() });
    doomed.write(Write { listing, ..first("lobby") }).await.unwrap();
    let update = RatingUpdate { subject: "ada".into(), name: "Ada".into(), mu_change: 1.0, sigma_factor: 1.0 };
    let (result, ratings) = (r#"{"absent":["ada"]}"#, Some(("duel".into(), vec![update])));
    assert!(doomed.write(Write { result: Some((result.into(), 1)), ratings, ..first("over") }).await.is_err());
    server.command::<()>("DEL p:live p:finished");
    assert_eq!((heir.results("", 9).await, heir.list(false, "", 9).await), (Ok(Vec::new()), Ok(Vec::new())));

    assert_eq!(tokio::join!(heir.mend(), heir.mend(), doomed.mend()), (Ok(()), Ok(()), Ok(())));
    let results = heir.results("", 9).await.unwrap();
    assert_eq!((results.len(), heir.results_of("ada", "", 9).await), (1, Ok(results)));
    let rating = heir.ratings("duel", vec!["ada".into()]).await.unwrap().remove(0);
    assert_eq!((rating.mu, rating.matches, heir.list(false, "", 9).await), (26.0, 1, Ok(vec!["s".into()])));

    // The node never had a lease that could run out, and yet its match is taken over.
    assert!(server.command::<Option<u64>>("ZSCORE p:unleased doomed").is_some());
    server.command::<()>("ZADD p:unleased 0 doomed");
    while !heir.beat(status.clone()).await.unwrap().has_orphans {}
    assert_eq!(heir.take_orphans(9).await, Ok(vec!["lobby".into()]));
}
