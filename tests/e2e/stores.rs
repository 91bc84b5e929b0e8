//! One suite for every store.

use paintwar_store::{Claimed, Error, Found, Memory, NodeStatus, Sqlite, Store, Write};

use crate::support::{Valkey, free_port};

fn write(id: &str, epoch: u64, serial: u64, number: u32, segment: &str) -> Write {
    Write { id: id.into(), epoch, serial, number, segment: segment.into(), is_urgent: true, ..Write::default() }
}

fn first(id: &str) -> Write {
    Write { is_new: true, checkpoint: Some(b"c0".into()), meta: Some(b"m\xff".into()), ..write(id, 1, 1, 0, "s0") }
}

async fn suite(store: &dyn Store) {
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
    assert_eq!(store.segments("a").await.unwrap().concat(), b"s0s1s2s3");

    store.write(Write { result: Some(("rb".into(), 200)), ..first("b") }).await.unwrap();
    let [(cursor, result)] = &store.results("", 1).await.unwrap()[..] else { panic!() };
    let [(last, later)] = &store.results(cursor, 9).await.unwrap()[..] else { panic!() };
    assert_eq!((result.as_str(), later.as_str(), store.results(last, 9).await), ("ra", "rb", Ok(Vec::new())));
    assert_eq!(store.results("nonsense", 1).await, Err(Error::BadCursor));

    store.write(first("c")).await.unwrap();
    store.set_aside("c", "damaged").await.unwrap();
    assert_eq!((store.find("c").await, store.owned().await), (Ok(Some(Found::SetAside)), Ok(Vec::new())));
    assert_eq!(store.expire(201, 101).await, Ok(false));
    assert_eq!((store.find("a").await, store.segments("b").await), (Ok(None), Ok(Vec::new())));
    assert_eq!((store.results("", 9).await.unwrap().len(), store.segments("c").await.unwrap().len()), (1, 1));
}

#[tokio::test]
async fn memory() {
    suite(&Memory::with_journals()).await;
}

#[tokio::test]
async fn sqlite() {
    let directory = tempfile::tempdir().unwrap();
    suite(&Sqlite::open(directory.path()).unwrap()).await;
}

#[tokio::test]
#[ignore = "needs Valkey"]
async fn valkey() {
    let server = Valkey::start(free_port(), &[]);
    let node = |prefix, name, rules| {
        paintwar_store::Valkey::new(&format!("redis://127.0.0.1:{}", server.port), prefix, name, rules).unwrap()
    };
    // The second run would trip over the first if prefixes did not keep them apart.
    let status = NodeStatus {
        url: "ws://peer",
        room: 9,
        tiles: 9,
        lease: std::time::Duration::from_secs(60),
        may_reap: true,
        is_first: true,
    };
    for store in [node("one", "n", 1), node("two", "n", 1)] {
        // A store that does not know the node may have lost the match too, so it does not say that there is none.
        assert_eq!(store.find("a").await, Ok(Some(Found::Moving)));
        store.beat(status.clone()).await.unwrap();
        suite(&store).await;
    }

    let (newer, older, peer) = (node("p", "newer", 2), node("p", "older", 1), node("p", "peer", 2));
    newer.write(first("a")).await.unwrap();
    newer.retire().await.unwrap();
    assert!(peer.beat(status).await.unwrap().has_orphans);
    assert_eq!((older.take_orphans(9).await, peer.take_orphans(9).await), (Ok(Vec::new()), Ok(vec!["a".into()])));
    assert_eq!(older.find("a").await, Ok(Some(Found::Elsewhere("ws://peer".into()))));
    assert_eq!(newer.write(write("a", 1, 2, 1, "stale")).await, Err(Error::Fenced));

    // After the store has been emptied, the highest epoch wins, whoever comes first.
    let again = |epoch| Write { is_new: false, epoch, ..first("b") };
    assert_eq!((older.write(again(1)).await, peer.write(again(2)).await), (Ok(()), Ok(())));
    assert_eq!(older.write(again(1)).await, Err(Error::Fenced));
}
