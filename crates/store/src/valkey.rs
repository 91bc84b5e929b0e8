//! The cluster store, on a single Valkey or on Valkey Cluster. [`keys`] has its layout.

mod appends;
mod boards;
mod calls;
mod directory;
mod history;
mod keys;
mod link;
mod listings;
mod ownership;
mod publishing;
mod safety;
mod scripts;
mod writes;

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError, atomic::AtomicBool},
    time::Duration,
};

use calls::{TIMEOUT, late, text, unavailable};
use keys::{Group, Keys};
use link::{Lane, Link};
use redis::{FromRedisValue, ToRedisArgs};
pub use safety::Safety;
use scripts::{DELIVERIES, JOURNALS, LOBBIES, NOTES, OWNING, RESULTS};
use tokio::time::timeout;

use crate::{
    Answer, BoardPage, BoardPlace, Chore, Claimed, Delivery, DeliveryList, DeliveryTurn, Error, Found, Listing,
    NextTry, NoteKind, Notes, PAGE_BYTES, PAGE_SEGMENTS, Rating, Redaction, Size, Store, Write, chores::HOLD,
    deliveries::QUEUEING_BATCH, notes::LOGGED_CHANGES,
};

/// One node's connections to a cluster's Valkey or Redis.
#[derive(Clone)]
pub struct Valkey(Arc<Inner>);

struct Inner {
    link: Link,
    keys: Keys,
    node: String,
    rules_version: u16,
    /// The writes that wait for the next batch.
    appends: Mutex<Vec<appends::Append>>,
    /// By id, the listings that could not be written.
    unlisted: Mutex<BTreeMap<String, Listing>>,
    /// Whether the last survey missed a shard.
    had_shard_down: AtomicBool,
    /// Held while this node makes orphans of the matches of others.
    forgetting: Arc<tokio::sync::Mutex<()>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Valkey {
    /// Connects, and finds out whether it is to Valkey Cluster. `authority` has PEM certificates to trust in place of
    /// the system's. `node` is new for every process, and `rules_version` is the latest that the node can play. No error
    /// holds the URL, since that may hold a password.
    pub async fn connect(
        url: &str,
        authority: Option<Vec<u8>>,
        prefix: &str,
        node: &str,
        rules_version: u16,
    ) -> Result<Self, Error> {
        let unknown = "it is not a redis:// or rediss:// URL, nor like redis+sentinel://HOST:PORT,HOST:PORT/NAME";
        let mut link = Link::new(url, authority).ok_or_else(|| Error::Refused(unknown.into()))?;
        timeout(TIMEOUT, link.discover()).await.map_err(|_| late())?.map_err(unavailable)?;
        if link.has_several_hosts() && !link.is_cluster() {
            return Err(Error::Refused("it names several hosts, but they are not a Valkey Cluster".into()));
        }
        if link.is_cluster() && prefix.contains(['{', '}']) {
            return Err(Error::Refused("on Valkey Cluster, a brace in `cluster_prefix` would upset the slots".into()));
        }
        let keys = if link.is_cluster() { Keys::sharded(prefix) } else { Keys::single(prefix) };
        let (appends, unlisted, had_shard_down, forgetting) = Default::default();
        Ok(Self(Arc::new(Inner {
            link,
            keys,
            node: node.into(),
            rules_version,
            appends,
            unlisted,
            had_shard_down,
            forgetting,
        })))
    }

    fn call_deliveries<T: FromRedisValue>(&self, operation: &str, arguments: impl ToRedisArgs) -> Answer<'static, T> {
        let group = &self.0.keys.results;
        let mut keys = group.keys(["deliveries", "deliveries:waiting", "deliveries:set_aside", "deliveries:due"]);
        keys.extend(group.keys(["deliverer", "results", "progress"]));
        self.call(&DELIVERIES, operation, &keys, arguments)
    }

    fn keys_of_notes(&self, kind: NoteKind) -> [String; 3] {
        let group = &self.0.keys.notes;
        [group.key("progress"), group.key_of("notes", kind.name()), group.key_of("changes", kind.name())]
    }
}

/// A delivery is stored as its attempts, its seconds of waiting and its cause, with spaces between. A new one has none.
fn read_deliveries(pairs: Vec<(String, String)>) -> Vec<Delivery> {
    let read = |(id, text): (String, String)| {
        let mut fields = text.splitn(3, ' ');
        let attempts = fields.next().and_then(|field| field.parse().ok()).unwrap_or(0);
        let waited_seconds = fields.next().and_then(|field| field.parse().ok()).unwrap_or(0);
        Delivery { id, attempts, waited_seconds, cause: fields.next().unwrap_or_default().into() }
    };
    pairs.into_iter().map(read).collect()
}

impl Store for Valkey {
    fn write(&self, write: Write) -> Answer<'static, ()> {
        Box::pin(self.clone().write_match(write))
    }

    fn owned(&self) -> Answer<'_, Vec<String>> {
        Box::pin(async {
            let ask = |shard: &Group| self.command::<Vec<String>>("SMEMBERS", shard.key_of("owned", &self.0.node));
            Ok(self.ask_every_shard(ask).await?.into_iter().flat_map(|(_, ids)| ids).collect())
        })
    }

    fn claim(&self, id: &str) -> Answer<'_, Option<Claimed>> {
        Box::pin(self.clone().load_claimed(id.into()))
    }

    fn release(&self, id: &str, epoch: u64) -> Answer<'_, ()> {
        let release = self.call::<()>(&OWNING, "release", &self.keys_to_let_go(id), (id, epoch));
        Box::pin(async {
            release.await?;
            self.announce_orphans().await
        })
    }

    fn set_aside(&self, id: &str, reason: &str) -> Answer<'_, ()> {
        self.call(&OWNING, "set_aside", &self.keys_to_let_go(id), (id, reason))
    }

    fn find(&self, id: &str) -> Answer<'_, Option<Found>> {
        Box::pin(self.clone().find_match(id.into()))
    }

    fn segments_from(&self, id: &str, first: u32) -> Answer<'_, Vec<Vec<u8>>> {
        let keys = [self.0.keys.journal(id)];
        self.call_on(Lane::Bulk, &JOURNALS, "segments_from", &keys, (first, PAGE_BYTES, PAGE_SEGMENTS))
    }

    fn journal_size(&self, id: &str) -> Answer<'_, u64> {
        self.call(&JOURNALS, "journal_size", &[self.0.keys.of_match(id), self.0.keys.journal(id)], None::<u8>)
    }

    fn pack_journal(&self, id: &str, packed: Vec<u8>) -> Answer<'_, ()> {
        self.call_on(Lane::Bulk, &JOURNALS, "pack", &[self.0.keys.of_match(id), self.0.keys.journal(id)], packed)
    }

    fn take_chores(&self, chore: Chore, age: Duration, limit: usize) -> Answer<'_, Vec<String>> {
        let group = &self.0.keys.results;
        let keys = [group.key("results"), group.key("progress"), group.key_of("chores", chore.name())];
        self.call(
            &RESULTS,
            "take_chores",
            &keys,
            (chore.name(), age.as_millis() as u64, HOLD.as_millis() as u64, limit),
        )
    }

    fn finish_chore(&self, chore: Chore, id: &str) -> Answer<'_, ()> {
        self.command("ZREM", (self.0.keys.results.key_of("chores", chore.name()), id))
    }

    fn results(&self, after: &str, limit: usize) -> Answer<'_, Vec<(String, String)>> {
        Box::pin(self.clone().page_of_results(None, false, after.into(), limit))
    }

    fn results_of(&self, subject: &str, after: &str, limit: usize) -> Answer<'_, Vec<(String, String)>> {
        Box::pin(self.clone().page_of_results(Some(subject.into()), false, after.into(), limit))
    }

    fn latest_results(&self, subject: Option<&str>, before: &str, limit: usize) -> Answer<'_, Vec<(String, String)>> {
        Box::pin(self.clone().page_of_results(subject.map(Into::into), true, before.into(), limit))
    }

    fn redact(&self, redaction: Redaction) -> Answer<'_, ()> {
        Box::pin(self.redact_match(redaction))
    }

    fn ratings(&self, board: &str, subjects: Vec<String>) -> Answer<'_, Vec<Rating>> {
        Box::pin(self.clone().read_ratings(board.into(), subjects))
    }

    fn board(&self, board: &str, place: BoardPlace, limit: usize) -> Answer<'_, BoardPage> {
        Box::pin(self.clone().read_board(board.into(), place, limit))
    }

    fn erase_ratings(&self, subject: &str) -> Answer<'_, ()> {
        Box::pin(self.clone().erase_subject(subject.into()))
    }

    fn size(&self) -> Answer<'_, Size> {
        Box::pin(self.fullest_primary())
    }

    fn take_delivery_turn(&self, turn: DeliveryTurn) -> Answer<'_, Option<Vec<Delivery>>> {
        let arguments = (turn.skips_history, turn.lease.as_millis() as u64, QUEUEING_BATCH, turn.limit);
        let answer = self.call_deliveries::<Option<_>>("take_turn", arguments);
        Box::pin(async { Ok(answer.await?.map(read_deliveries)) })
    }

    fn settle_delivery(&self, delivery: Delivery, next: NextTry) -> Answer<'_, ()> {
        let Delivery { id, attempts, waited_seconds, cause } = delivery;
        let (list, wait) = match next {
            NextTry::Done => ("", Duration::ZERO),
            NextTry::After(wait) => (DeliveryList::Waiting.name(), wait),
            NextTry::SetAside => (DeliveryList::SetAside.name(), Duration::ZERO),
        };
        let text = format!("{attempts} {waited_seconds} {cause}");
        self.call_deliveries("settle", (id, list, text, wait.as_millis() as u64))
    }

    fn deliveries(&self, list: DeliveryList, after: &str, limit: usize) -> Answer<'_, Vec<Delivery>> {
        let answer = self.call_deliveries("page", (list.name(), after, limit));
        Box::pin(async { Ok(read_deliveries(answer.await?)) })
    }

    fn count_deliveries(&self, list: DeliveryList) -> Answer<'_, u64> {
        self.call_deliveries("count", list.name())
    }

    fn seat_of(&self, holder: &str) -> Answer<'_, Option<String>> {
        self.command("GET", self.0.keys.alone.key_of("last_match", holder))
    }

    fn move_seat(&self, holder: &str, from: Option<&str>, to: Option<&str>, keep_for: Duration) -> Answer<'_, bool> {
        let keys = [self.0.keys.alone.key_of("last_match", holder)];
        self.call(&LOBBIES, "move_seat", &keys, (from.unwrap_or_default(), to.unwrap_or_default(), keep_for.as_secs()))
    }

    fn notes(&self, kind: NoteKind, known: u64) -> Answer<'_, Option<Notes>> {
        let answer = self.call_on(Lane::Bulk, &NOTES, "read", &self.keys_of_notes(kind), (kind.name(), known));
        Box::pin(async {
            let Some::<(u64, bool, Vec<(String, Vec<u8>)>)>((version, is_whole, entries)) = answer.await? else {
                return Ok(None);
            };
            let entries = entries.into_iter().map(|(key, bytes)| (key, text(bytes)));
            if is_whole {
                return Ok(Some(Notes::whole(version, entries.collect())));
            }
            // A key that has been deleted comes with an empty text.
            Ok(Some(Notes::changes(version, entries.map(|(key, text)| (key, (!text.is_empty()).then_some(text))))))
        })
    }

    fn set_note(&self, kind: NoteKind, key: &str, text: Option<&str>) -> Answer<'_, ()> {
        self.call(&NOTES, "write", &self.keys_of_notes(kind), (kind.name(), LOGGED_CHANGES, key, text))
    }

    fn expire(&self, journals_before: u64, results_before: u64) -> Answer<'_, bool> {
        Box::pin(self.expire_some(journals_before, results_before))
    }

    fn migrate(&self) -> Answer<'_, bool> {
        Box::pin(self.migrate_some())
    }

    fn prepare_to_stop(&self) {}

    fn keeps_journals(&self) -> bool {
        true
    }
}
