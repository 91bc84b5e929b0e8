//! One node's way to the shared store and directory. It takes its time and, while it is failing, may lose a call,
//! carry it out unannounced, or carry out a write late.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use paintwar_game::Dice;
use paintwar_match::stored::seat_holders;
use paintwar_store::{
    Answer, Beat, BoardPage, BoardPlace, Claimed, Delivery, DeliveryList, DeliveryTurn, Directory, Error, Found,
    Memory, NextTry, NodeStatus, NoteKind, Notes, OpenLobby, Peer, Post, Rating, Redaction, Size, Store, Write,
};
use tokio::time::sleep;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Health {
    Sound,
    Flaky,
    Partitioned,
}

/// What the writes that were taken have said, by match.
#[derive(Default)]
pub struct Written {
    /// The epoch and the node of the last.
    writers: BTreeMap<String, (u64, String)>,
    /// The highest epoch and serial.
    latest: BTreeMap<String, (u64, u64)>,
    /// Who has a seat, until the match is over.
    holders: BTreeMap<String, Vec<String>>,
}

pub type Owners = Arc<Mutex<Written>>;

impl Written {
    fn note_holders(&mut self, id: &str, holders: Vec<String>) {
        self.holders.insert(id.into(), holders.clone());
        for holder in holders {
            let seats = self.holders.values().flatten().filter(|other| **other == holder).count();
            if seats > 1 {
                super::fail(format!("{holder} holds {seats} seats: {:?}", self.holders));
            }
        }
    }
}

pub struct FaultyStore {
    kept: Arc<Memory>,
    node: String,
    owners: Owners,
    state: Mutex<(Dice, Health)>,
}

enum Fate {
    Answered,
    Unanswered,
    Late,
    Lost,
}

fn planned<T>() -> Result<T, Error> {
    Err(Error::Unavailable("a planned fault".into()))
}

impl FaultyStore {
    pub fn new(kept: Memory, node: &str, owners: Owners, seed: u32) -> Arc<Self> {
        let state = Mutex::new((Dice::new(seed.into()), Health::Sound));
        Arc::new(Self { kept: kept.into(), node: node.into(), owners, state })
    }

    pub fn health(&self) -> Health {
        self.state.lock().unwrap().1
    }

    pub fn set_health(&self, health: Health) {
        self.state.lock().unwrap().1 = health;
    }

    /// A call's fate, and how long it takes each way.
    fn roll(&self, most_millis: u32) -> (Fate, [Duration; 2]) {
        let (dice, health) = &mut *self.state.lock().unwrap();
        let fate = match (*health, dice.below(4)) {
            (Health::Sound, _) | (Health::Flaky, 0) => Fate::Answered,
            (Health::Flaky, 1) => Fate::Unanswered,
            (Health::Flaky, 2) => Fate::Late,
            _ => Fate::Lost,
        };
        (fate, [(); 2].map(|()| Duration::from_millis(dice.below(most_millis).into())))
    }

    fn call<'a, T: Send + 'a>(&'a self, call: impl FnOnce(&'a Memory) -> Answer<'a, T> + Send + 'a) -> Answer<'a, T> {
        let (fate, [there, back]) = self.roll(20);
        Box::pin(async move {
            sleep(there).await;
            let outcome = match fate {
                Fate::Answered => call(&self.kept).await,
                Fate::Unanswered => call(&self.kept).await.and(planned()),
                Fate::Late | Fate::Lost => planned(),
            };
            sleep(back).await;
            outcome
        })
    }
}

impl Store for FaultyStore {
    fn write(&self, write: Write) -> Answer<'static, ()> {
        let (kept, owners, (fate, [there, back])) = (self.kept.clone(), self.owners.clone(), self.roll(100));
        let (id, writer) = (write.id.clone(), (write.epoch, self.node.clone()));
        let land = async move {
            let is_handed_on = matches!(kept.find(&id).await?, Some(Found::Elsewhere(_) | Found::Moving));
            let holders = match &write.meta {
                _ if write.result.is_some() => Some(Vec::new()),
                Some(meta) => Some(seat_holders(meta).unwrap()),
                None => None,
            };
            let order = (write.epoch, write.serial);
            kept.write(write).await?;
            let mut written = owners.lock().unwrap();
            // A write that comes after a later one is answered, but changes nothing.
            if written.latest.get(&id).is_none_or(|latest| *latest < order) {
                written.latest.insert(id.clone(), order);
                if let Some(holders) = holders {
                    written.note_holders(&id, holders);
                }
            }
            let before = written.writers.insert(id.clone(), writer.clone());
            match before.filter(|before| before.0 >= writer.0) {
                Some(before) if before != writer => {
                    super::fail(format!("{id} has two owners: {writer:?} wrote after {before:?}"));
                }
                // The next owner may not have written yet, so the order of writes would not show this.
                Some(_) if is_handed_on => super::fail(format!("{writer:?} wrote {id} after it was handed on")),
                _ => {}
            }
            Ok(())
        };
        Box::pin(async move {
            sleep(there).await;
            let outcome = match fate {
                Fate::Answered => land.await,
                Fate::Unanswered => land.await.and(planned()),
                Fate::Late => {
                    tokio::spawn(async move { (sleep(back * 30).await, land.await) });
                    planned()
                }
                Fate::Lost => planned(),
            };
            sleep(back).await;
            outcome
        })
    }

    fn owned(&self) -> Answer<'_, Vec<String>> {
        self.call(Memory::owned)
    }

    fn claim(&self, id: &str) -> Answer<'_, Option<Claimed>> {
        let id = id.to_owned();
        self.call(move |kept| kept.claim(&id))
    }

    fn release(&self, id: &str, epoch: u64) -> Answer<'_, ()> {
        let id = id.to_owned();
        self.call(move |kept| kept.release(&id, epoch))
    }

    fn set_aside(&self, id: &str, reason: &str) -> Answer<'_, ()> {
        super::fail(format!("{id} was set aside: {reason}"));
        self.kept.set_aside(id, reason)
    }

    fn find(&self, id: &str) -> Answer<'_, Option<Found>> {
        let id = id.to_owned();
        self.call(move |kept| kept.find(&id))
    }

    fn segments_from(&self, id: &str, first: u32) -> Answer<'_, Vec<Vec<u8>>> {
        let id = id.to_owned();
        self.call(move |kept| kept.segments_from(&id, first))
    }

    fn journal_size(&self, id: &str) -> Answer<'_, u64> {
        let id = id.to_owned();
        self.call(move |kept| kept.journal_size(&id))
    }

    fn results_of(&self, subject: &str, after: &str, limit: usize) -> Answer<'_, Vec<(String, String)>> {
        let (subject, after) = (subject.to_owned(), after.to_owned());
        self.call(move |kept| kept.results_of(&subject, &after, limit))
    }

    fn pack_journal(&self, id: &str, packed: Vec<u8>) -> Answer<'_, ()> {
        let id = id.to_owned();
        self.call(move |kept| kept.pack_journal(&id, packed))
    }

    fn take_chores(&self, chore: paintwar_store::Chore, age: Duration, limit: usize) -> Answer<'_, Vec<String>> {
        self.call(move |kept| kept.take_chores(chore, age, limit))
    }

    fn finish_chore(&self, chore: paintwar_store::Chore, id: &str) -> Answer<'_, ()> {
        let id = id.to_owned();
        self.call(move |kept| kept.finish_chore(chore, &id))
    }

    fn results(&self, after: &str, limit: usize) -> Answer<'_, Vec<(String, String)>> {
        let after = after.to_owned();
        self.call(move |kept| kept.results(&after, limit))
    }

    fn latest_results(&self, subject: Option<&str>, before: &str, limit: usize) -> Answer<'_, Vec<(String, String)>> {
        let (subject, before) = (subject.map(str::to_owned), before.to_owned());
        self.call(move |kept| kept.latest_results(subject.as_deref(), &before, limit))
    }

    fn redact(&self, redaction: Redaction) -> Answer<'_, ()> {
        self.call(move |kept| kept.redact(redaction))
    }

    fn ratings(&self, board: &str, subjects: Vec<String>) -> Answer<'_, Vec<Rating>> {
        let board = board.to_owned();
        self.call(move |kept| kept.ratings(&board, subjects))
    }

    fn board(&self, board: &str, place: BoardPlace, limit: usize) -> Answer<'_, BoardPage> {
        let board = board.to_owned();
        self.call(move |kept| kept.board(&board, place, limit))
    }

    fn erase_ratings(&self, subject: &str) -> Answer<'_, ()> {
        let subject = subject.to_owned();
        self.call(move |kept| kept.erase_ratings(&subject))
    }

    fn size(&self) -> Answer<'_, Size> {
        self.call(Memory::size)
    }

    fn take_delivery_turn(&self, turn: DeliveryTurn) -> Answer<'_, Option<Vec<Delivery>>> {
        self.call(move |kept| kept.take_delivery_turn(turn))
    }

    fn settle_delivery(&self, delivery: Delivery, next: NextTry) -> Answer<'_, ()> {
        self.call(move |kept| kept.settle_delivery(delivery, next))
    }

    fn deliveries(&self, list: DeliveryList, after: &str, limit: usize) -> Answer<'_, Vec<Delivery>> {
        let after = after.to_owned();
        self.call(move |kept| kept.deliveries(list, &after, limit))
    }

    fn count_deliveries(&self, list: DeliveryList) -> Answer<'_, u64> {
        self.call(move |kept| kept.count_deliveries(list))
    }

    fn seat_of(&self, holder: &str) -> Answer<'_, Option<String>> {
        let holder = holder.to_owned();
        self.call(move |kept| kept.seat_of(&holder))
    }

    fn move_seat(&self, holder: &str, from: Option<&str>, to: Option<&str>, keep_for: Duration) -> Answer<'_, bool> {
        let (holder, from, to) = (holder.to_owned(), from.map(str::to_owned), to.map(str::to_owned));
        self.call(move |kept| kept.move_seat(&holder, from.as_deref(), to.as_deref(), keep_for))
    }

    fn notes(&self, kind: NoteKind, known: u64) -> Answer<'_, Option<Notes>> {
        self.call(move |kept| kept.notes(kind, known))
    }

    fn set_note(&self, kind: NoteKind, key: &str, text: Option<&str>) -> Answer<'_, ()> {
        let (key, text) = (key.to_owned(), text.map(str::to_owned));
        self.call(move |kept| kept.set_note(kind, &key, text.as_deref()))
    }

    fn migrate(&self) -> Answer<'_, bool> {
        self.call(Memory::migrate)
    }

    fn prepare_to_stop(&self) {}

    fn keeps_journals(&self) -> bool {
        true
    }

    fn expire(&self, journals_before: u64, results_before: u64) -> Answer<'_, bool> {
        self.call(move |kept| kept.expire(journals_before, results_before))
    }
}

impl Directory for FaultyStore {
    fn beat(&self, NodeStatus { url, room, tiles, lease, may_reap, is_first }: NodeStatus<'_>) -> Answer<'_, Beat> {
        let url = url.to_owned();
        self.call(move |kept| kept.beat(NodeStatus { url: &url, room, tiles, lease, may_reap, is_first }))
    }

    fn take_orphans(&self, limit: usize) -> Answer<'_, Vec<String>> {
        self.call(move |kept| kept.take_orphans(limit))
    }

    fn retire(&self) -> Answer<'_, ()> {
        self.call(Memory::retire)
    }

    fn peers(&self) -> Answer<'_, Vec<Peer>> {
        self.call(Memory::peers)
    }

    fn lobbies(&self, preset: &str, limit: usize) -> Answer<'_, Vec<OpenLobby>> {
        let preset = preset.to_owned();
        self.call(move |kept| kept.lobbies(&preset, limit))
    }

    fn hold_seat(&self, id: &str, holder: &str) -> Answer<'_, bool> {
        let (id, holder) = (id.to_owned(), holder.to_owned());
        self.call(move |kept| kept.hold_seat(&id, &holder))
    }

    fn post(&self, topic: &'static str, text: String) -> Answer<'_, ()> {
        self.call(move |kept| kept.post(topic, text))
    }

    fn posts(&self, topic: &'static str) -> Answer<'_, Vec<Post>> {
        self.call(move |kept| kept.posts(topic))
    }

    fn list(&self, public_only: bool, after: &str, limit: usize) -> Answer<'_, Vec<String>> {
        let after = after.to_owned();
        self.call(move |kept| kept.list(public_only, &after, limit))
    }
}
