//! The cluster store. All of its logic is in the Lua files of `valkey/`, where it runs atomically.

mod directory;
mod link;
mod safety;

use std::{
    sync::{Arc, LazyLock},
    time::Duration,
};

use link::{Lane, Link};
use redis::{FromRedisValue, Script, ToRedisArgs};
pub use safety::Safety;
use tokio::time::timeout;

use crate::{
    Answer, BoardPage, BoardPlace, Claimed, Delivery, DeliveryList, DeliveryTurn, EXPIRY_BATCH, Error, FORMAT_VERSION,
    Found, NextTry, NoteKind, Notes, PAGE_BYTES, PAGE_SEGMENTS, PIECE_BYTES, Rating, Redaction, Size, Store, Write,
    deliveries::QUEUEING_BATCH, ratings::tie_breaker,
};

/// A Valkey that is full refuses the script outright unless its first line says otherwise. Only what makes a new
/// match is refused, so that running ones, leases and expiry go on.
static SCRIPT: LazyLock<Script> = LazyLock::new(|| script("#!lua flags=allow-oom"));
static SCRIPT_UNLESS_FULL: LazyLock<Script> = LazyLock::new(|| script("#!lua"));

fn script(first_line: &str) -> Script {
    let (store, ratings) = (include_str!("valkey/store.lua"), include_str!("valkey/ratings.lua"));
    Script::new(&[first_line, store, ratings, "return operations[ARGV[1]](unpack(ARGV, 4))"].join("\n"))
}

/// After this long with no answer the connection is taken to be dead.
const TIMEOUT: Duration = Duration::from_secs(2);
/// A large write is given this much longer for each byte: 10 MB a second.
const TIME_A_BYTE: Duration = Duration::from_nanos(100);

/// One node's connections to a cluster's Valkey or Redis.
#[derive(Clone)]
pub struct Valkey(Arc<Inner>);

struct Inner {
    link: Link,
    prefix: String,
    node: String,
    rules_version: u16,
}

impl Valkey {
    /// Checks the URL, without connecting. `node` is new for every process, and `rules_version` is the latest that
    /// the node can play. No error holds the URL, since that may hold a password.
    pub fn new(url: &str, prefix: &str, node: &str, rules_version: u16) -> Result<Self, Error> {
        Self::trusting(None, url, prefix, node, rules_version)
    }

    /// The same, with PEM certificates to trust in place of the system's.
    pub fn trusting(
        authority: Option<Vec<u8>>,
        url: &str,
        prefix: &str,
        node: &str,
        rules_version: u16,
    ) -> Result<Self, Error> {
        let unknown = "it is not a redis:// or rediss:// URL, nor like redis+sentinel://HOST:PORT,HOST:PORT/NAME";
        let link = Link::new(url, authority).ok_or_else(|| Error::Refused(unknown.into()))?;
        let (prefix, node) = (format!("{prefix}:"), node.into());
        Ok(Self(Arc::new(Inner { link, prefix, node, rules_version })))
    }

    /// Asks the server whether it keeps what it is given.
    pub async fn safety(&self) -> Result<Safety, Error> {
        Ok(match self.info("default").await? {
            Some(info) => Safety::from_info(&info),
            None => Safety::Unknown("its `maxmemory-policy`, or whether it has `appendonly` or a replica"),
        })
    }

    /// A section of `INFO`, unless the server will not run that command.
    async fn info(&self, section: &str) -> Result<Option<String>, Error> {
        let ask = async {
            let (_, mut connection) = self.0.link.connect(Lane::Usual).await.map_err(unavailable)?;
            match redis::cmd("INFO").arg(section).query_async::<String>(&mut connection).await {
                Ok(info) => Ok(Some(info)),
                Err(error) if error.code().is_some_and(|code| matches!(code, "ERR" | "NOPERM")) => Ok(None),
                Err(error) => Err(unavailable(error)),
            }
        };
        timeout(TIMEOUT, ask).await.map_err(|_| late())?
    }

    /// One subject's results. The script gives nothing while its index is catching up.
    fn history(
        &self,
        subject: &str,
        is_newest_first: bool,
        cursor: &str,
        limit: usize,
    ) -> Answer<'_, Vec<(String, String)>> {
        let (subject, cursor) = (subject.to_owned(), checked_cursor(cursor));
        Box::pin(async move {
            let arguments = (subject, is_newest_first, cursor?.unwrap_or_default(), limit);
            loop {
                if let Some(page) = self.call("results_of", &arguments).await? {
                    return Ok(texts(page));
                }
            }
        })
    }

    fn call<T: FromRedisValue + Send>(&self, operation: &str, arguments: impl ToRedisArgs) -> Answer<'static, T> {
        self.call_on(Lane::Usual, operation, arguments)
    }

    fn call_on<T: FromRedisValue + Send>(
        &self,
        lane: Lane,
        name: &str,
        arguments: impl ToRedisArgs,
    ) -> Answer<'static, T> {
        self.run(&SCRIPT, lane, name, arguments)
    }

    fn run<T: FromRedisValue + Send>(
        &self,
        script: &'static Script,
        lane: Lane,
        operation: &str,
        arguments: impl ToRedisArgs,
    ) -> Answer<'static, T> {
        let this = self.0.clone();
        let arguments = (operation, &this.prefix, &this.node, arguments).to_redis_args();
        let bytes = arguments.iter().map(Vec::len).sum::<usize>();
        let (lane, patience) =
            (if bytes >= PIECE_BYTES { Lane::Bulk } else { lane }, TIMEOUT + TIME_A_BYTE * bytes as u32);
        Box::pin(async move {
            let connected = timeout(TIMEOUT, this.link.connect(lane)).await.map_err(|_| late())?;
            let (number, mut connection) = connected.map_err(unavailable)?;
            let mut invocation = script.prepare_invoke();
            for argument in &arguments {
                invocation.arg(argument);
            }
            let answer = timeout(patience, invocation.invoke_async(&mut connection)).await;
            // Any other failure, such as READONLY, may mean that the primary is now another server.
            if !answer
                .as_ref()
                .is_ok_and(|answer| answer.as_ref().err().is_none_or(|error| error.code() == Some("OOM")))
            {
                this.link.drop_connection(lane, number).await;
            }
            answer.map_err(|_| late())?.map_err(unavailable)
        })
    }
}

fn unavailable(error: redis::RedisError) -> Error {
    Error::Unavailable(format!("Valkey: {error}"))
}

fn late() -> Error {
    Error::Unavailable("Valkey did not answer in time".into())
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

/// A rating is stored as its mu, its sigma, its matches and its name, with spaces between. A new one has none.
fn read_ratings(pairs: Vec<(String, String)>) -> Vec<Rating> {
    let parse = |subject: &String, text: &str| {
        let mut fields = text.splitn(4, ' ');
        let (mu, sigma) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
        let matches = fields.next()?.parse().ok()?;
        Some(Rating { subject: subject.clone(), name: fields.next()?.into(), mu, sigma, matches })
    };
    pairs.into_iter().map(|(subject, text)| parse(&subject, &text).unwrap_or_else(|| Rating::new(subject))).collect()
}

/// Stored text, which is empty if it is damaged.
fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_default()
}

fn texts(pairs: Vec<(String, Vec<u8>)>) -> Vec<(String, String)> {
    pairs.into_iter().map(|(key, bytes)| (key, text(bytes))).collect()
}

/// The id of an entry in a stream, or `None` for the start.
fn checked_cursor(cursor: &str) -> Result<Option<String>, Error> {
    let is_number = |text: &str| text.parse::<u64>().is_ok() && !text.starts_with('+');
    match cursor.split_once('-') {
        Some((time, count)) if is_number(time) && is_number(count) => Ok(Some(cursor.into())),
        None if cursor.is_empty() => Ok(None),
        _ => Err(Error::BadCursor),
    }
}

impl Store for Valkey {
    fn write(&self, mut write: Write) -> Answer<'static, ()> {
        let (this, large) = (self.clone(), write.take_large_checkpoint());
        let script: &Script = if write.is_new { &SCRIPT_UNLESS_FULL } else { &SCRIPT };
        let (listing, (result, finished_at)) = (write.listing.unwrap_or_default(), write.result.unwrap_or_default());
        let (checkpoint, meta) = (write.checkpoint.unwrap_or_default(), write.meta.unwrap_or_default());
        let full_teams: String = listing.full_teams.iter().map(|team| format!("({team})")).collect();
        let pieces = large.as_ref().map_or(0, |checkpoint| checkpoint.len().div_ceil(PIECE_BYTES));
        let (id, epoch, serial) = (write.id, write.epoch, write.serial);
        let (board, updates) = write.ratings.unwrap_or_default();
        let updates: Vec<_> = updates
            .iter()
            .map(|it| (&it.subject, &it.name, it.mu_change, it.sigma_factor, tie_breaker(&it.subject)))
            .collect();
        let commit = self.run::<(String, u32)>(
            script,
            Lane::Usual,
            "write",
            (
                (&id, epoch, serial, write.is_new, write.number, write.segment),
                (checkpoint, pieces, meta, write.format_version, write.rules_version),
                (listing.summary, listing.is_public, listing.preset, listing.open_seats, full_teams),
                (result, finished_at, board, updates),
            ),
        );
        Box::pin(async move {
            for piece in large.unwrap_or_default().chunks(PIECE_BYTES) {
                this.run::<()>(script, Lane::Bulk, "add_piece", (&id, epoch, serial, piece)).await?;
            }
            let (verdict, segments) = commit.await?;
            match verdict.as_str() {
                "ok" => Ok(()),
                "exists" => Err(Error::Exists),
                "behind" => Err(Error::Behind { segments }),
                "incomplete" => Err(Error::Unavailable("Valkey has lost pieces of a checkpoint".into())),
                _ => Err(Error::Fenced),
            }
        })
    }

    fn owned(&self) -> Answer<'_, Vec<String>> {
        self.call("owned", None::<u8>)
    }

    fn claim(&self, id: &str) -> Answer<'_, Option<Claimed>> {
        let (answer, id) = (self.call::<Option<(_, _, Vec<u8>, u32, _, _)>>("claim", id), id.to_owned());
        Box::pin(async move {
            let Some((epoch, meta, mut checkpoint, pieces, tail_from, segments)) = answer.await? else {
                return Ok(None);
            };
            for number in 0..pieces {
                checkpoint.extend(self.call_on::<Vec<u8>>(Lane::Bulk, "piece", (&id, number)).await?);
            }
            let mut tail = Vec::new();
            while tail_from + (tail.len() as u32) < segments {
                let page = self.segments_from(&id, tail_from + tail.len() as u32).await?;
                if page.is_empty() {
                    break;
                }
                tail.extend(page);
            }
            Ok(Some(Claimed { epoch, meta, checkpoint, tail, tail_from, segments }))
        })
    }

    fn release(&self, id: &str, epoch: u64) -> Answer<'_, ()> {
        self.call("release", (id, epoch))
    }

    fn set_aside(&self, id: &str, reason: &str) -> Answer<'_, ()> {
        self.call("set_aside", (id, reason))
    }

    fn find(&self, id: &str) -> Answer<'_, Option<Found>> {
        let answer = self.call::<Option<(String, Vec<u8>, Vec<u8>)>>("find", id);
        Box::pin(async {
            Ok(answer.await?.map(|(state, bytes, meta)| match state.as_str() {
                "finished" => Found::Finished { meta, result: text(bytes) },
                "set_aside" => Found::SetAside,
                "here" => Found::Here,
                "elsewhere" => Found::Elsewhere(text(bytes)),
                _ => Found::Moving,
            }))
        })
    }

    fn segments_from(&self, id: &str, first: u32) -> Answer<'_, Vec<Vec<u8>>> {
        self.call_on(Lane::Bulk, "segments_from", (id, first, PAGE_BYTES, PAGE_SEGMENTS))
    }

    fn journal_size(&self, id: &str) -> Answer<'_, u64> {
        self.call("journal_size", id)
    }

    fn results(&self, after: &str, limit: usize) -> Answer<'_, Vec<(String, String)>> {
        let after = checked_cursor(after);
        Box::pin(async move {
            let from = after?.map_or("-".into(), |after| format!("({after}"));
            Ok(texts(self.call("results", (from, limit)).await?))
        })
    }

    fn results_of(&self, subject: &str, after: &str, limit: usize) -> Answer<'_, Vec<(String, String)>> {
        self.history(subject, false, after, limit)
    }

    fn latest_results(&self, subject: Option<&str>, before: &str, limit: usize) -> Answer<'_, Vec<(String, String)>> {
        if let Some(subject) = subject {
            return self.history(subject, true, before, limit);
        }
        let before = checked_cursor(before);
        Box::pin(async move {
            let from = before?.map_or("+".into(), |before| format!("({before}"));
            Ok(texts(self.call("latest_results", (from, limit)).await?))
        })
    }

    fn redact(&self, Redaction { id, subject, old_result, result, meta }: Redaction) -> Answer<'_, ()> {
        self.call("redact", (id, subject, old_result, result, meta))
    }

    fn ratings(&self, board: &str, subjects: Vec<String>) -> Answer<'_, Vec<Rating>> {
        let answer = self.call("ratings", (board, subjects));
        Box::pin(async { Ok(read_ratings(answer.await?)) })
    }

    fn board(&self, board: &str, place: BoardPlace, limit: usize) -> Answer<'_, BoardPage> {
        let answer = match place {
            BoardPlace::After(count) => self.call("board", (board, limit, count)),
            BoardPlace::Around(subject) => self.call("board", (board, limit, 0, subject)),
        };
        Box::pin(async {
            let (total, before, better, ratings) = answer.await?;
            Ok(BoardPage { total, before, better, ratings: read_ratings(ratings) })
        })
    }

    fn erase_ratings(&self, subject: &str) -> Answer<'_, ()> {
        self.call("erase_ratings", subject)
    }

    fn size(&self) -> Answer<'_, Size> {
        Box::pin(async {
            let info = self.info("memory").await?.unwrap_or_default();
            let field = |name| info.lines().find_map(|line| line.strip_prefix(name)?.trim().parse().ok()).unwrap_or(0);
            Ok(Size { bytes: field("used_memory:"), limit_bytes: field("maxmemory:") })
        })
    }

    fn take_delivery_turn(&self, turn: DeliveryTurn) -> Answer<'_, Option<Vec<Delivery>>> {
        let arguments = (turn.skips_history, turn.lease.as_millis() as u64, QUEUEING_BATCH, turn.limit);
        let answer = self.call::<Option<_>>("take_delivery_turn", arguments);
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
        self.call("settle_delivery", (id, list, text, wait.as_millis() as u64))
    }

    fn deliveries(&self, list: DeliveryList, after: &str, limit: usize) -> Answer<'_, Vec<Delivery>> {
        let answer = self.call("deliveries", (list.name(), after, limit));
        Box::pin(async { Ok(read_deliveries(answer.await?)) })
    }

    fn count_deliveries(&self, list: DeliveryList) -> Answer<'_, u64> {
        self.call("count_deliveries", list.name())
    }

    fn seat_of(&self, holder: &str) -> Answer<'_, Option<String>> {
        self.call("seat_of", holder)
    }

    fn move_seat(&self, holder: &str, from: Option<&str>, to: Option<&str>, keep_for: Duration) -> Answer<'_, bool> {
        self.call("move_seat", (holder, from.unwrap_or_default(), to.unwrap_or_default(), keep_for.as_secs()))
    }

    fn notes(&self, kind: NoteKind, known: u64) -> Answer<'_, Option<Notes>> {
        let answer = self.call_on::<Option<(u64, bool, _)>>(Lane::Bulk, "notes", (kind.name(), known));
        Box::pin(async {
            let Some((version, is_whole, entries)) = answer.await? else { return Ok(None) };
            if is_whole {
                return Ok(Some(Notes::whole(version, texts(entries))));
            }
            // A key that has been deleted comes with an empty text.
            let changed = texts(entries).into_iter().map(|(key, text)| (key, (!text.is_empty()).then_some(text)));
            Ok(Some(Notes::changes(version, changed)))
        })
    }

    fn set_note(&self, kind: NoteKind, key: &str, text: Option<&str>) -> Answer<'_, ()> {
        self.call("set_note", (kind.name(), crate::notes::LOGGED_CHANGES, key, text))
    }

    fn expire(&self, journals_before: u64, results_before: u64) -> Answer<'_, bool> {
        let answer = self.call::<usize>("expire", (journals_before, results_before, EXPIRY_BATCH));
        Box::pin(async { Ok(answer.await? == EXPIRY_BATCH) })
    }

    fn migrate(&self) -> Answer<'_, bool> {
        self.call_on(Lane::Bulk, "migrate", FORMAT_VERSION)
    }

    fn prepare_to_stop(&self) {}

    fn keeps_journals(&self) -> bool {
        true
    }
}
