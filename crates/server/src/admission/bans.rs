//! Bans of subjects and addresses. The store has them, and each node a copy.

use std::{
    collections::{BTreeMap, BTreeSet},
    net::IpAddr,
    sync::{Arc, Mutex},
};

use ipnet::IpNet;
use paintwar_match::{Closing, Code, ConnectionId, Key, Refusal};
use paintwar_protocol::http::{Ban, CreateBan};
use paintwar_store::NoteKind;
use serde::{Deserialize, Serialize};

use super::identity::MAX_SUBJECT_BYTES;
use crate::{
    Network,
    clock::unix_seconds,
    driver::{Driver, refusal_for},
    lock,
    outbox::Outbox,
};

const MAX_BANS: usize = 10_000;
const MAX_REASON_BYTES: usize = 256;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct StoredBan {
    subject: Option<String>,
    address: Option<IpNet>,
    until: u64,
    reason: Option<String>,
}

impl StoredBan {
    fn shown(self, id: String) -> Ban {
        let Self { subject, address, until, reason } = self;
        Ban { id, subject, address: address.map(|range| range.to_string()), until, reason }
    }
}

#[derive(Default)]
struct State {
    subjects: Arc<BTreeSet<String>>,
    ranges: Vec<IpNet>,
    connections: BTreeMap<ConnectionId, (IpAddr, Option<String>, Arc<Outbox>)>,
}

impl State {
    fn covers(&self, address: IpAddr, subject: Option<&String>) -> bool {
        subject.is_some_and(|it| self.subjects.contains(it)) || self.ranges.iter().any(|it| it.contains(&address))
    }
}

pub struct Bans {
    driver: Arc<Driver>,
    /// By id, with their version. It is held for the whole of a change.
    stored: tokio::sync::Mutex<(u64, BTreeMap<String, StoredBan>)>,
    state: Mutex<State>,
}

/// Lets a later ban find a connection, until it is dropped.
pub struct Presence(Arc<Bans>, ConnectionId);

impl Drop for Presence {
    fn drop(&mut self) {
        lock(&self.0.state).connections.remove(&self.1);
    }
}

impl Bans {
    pub fn new(driver: Arc<Driver>) -> Arc<Self> {
        Arc::new(Self { driver, stored: Default::default(), state: Mutex::default() })
    }

    pub fn admit(
        self: &Arc<Self>,
        connection: ConnectionId,
        (address, subject): (IpAddr, Option<String>),
        outbox: Arc<Outbox>,
    ) -> Result<Presence, Refusal> {
        let mut state = lock(&self.state);
        if state.covers(address, subject.as_ref()) {
            return Err(Refusal::banned());
        }
        state.connections.insert(connection, (address, subject, outbox));
        Ok(Presence(self.clone(), connection))
    }

    pub fn covers(&self, address: IpAddr, subject: Option<&String>) -> bool {
        lock(&self.state).covers(address, subject)
    }

    /// Takes up what has changed in the store, and ends the bans whose time is up, even if the store is away.
    pub async fn refresh(&self) -> Result<(), Refusal> {
        let (mut stored, store) = (self.stored.lock().await, &self.driver.services.store);
        let (news, now) = (store.notes(NoteKind::Ban, stored.0).await, unix_seconds());
        let has_news = matches!(news, Ok(Some(_)));
        if let Ok(Some(notes)) = &news {
            let sound =
                notes.entries.iter().filter_map(|(id, text)| Some((id.clone(), serde_json::from_str(text).ok()?)));
            *stored = (notes.version, sound.collect());
        }
        let before = stored.1.len();
        let is_long_over = |(_, ban): &(&String, &StoredBan)| ban.until + 3600 < now;
        if let Some((id, _)) = stored.1.iter().find(is_long_over).filter(|_| news.is_ok()) {
            let _ = store.set_note(NoteKind::Ban, id, None).await;
        }
        let in_force = || stored.1.values().filter(|ban| ban.until > now);
        let count = |state: &State| state.subjects.len() + state.ranges.len();
        if has_news || before > 0 && in_force().count() != count(&lock(&self.state)) {
            let subjects = Arc::new(in_force().filter_map(|ban| ban.subject.clone()).collect());
            self.enforce(Arc::clone(&subjects), in_force().filter_map(|ban| ban.address).collect());
            self.driver.set_banned(subjects).await;
        }
        news.map(drop).map_err(refusal_for)
    }

    fn enforce(&self, subjects: Arc<BTreeSet<String>>, ranges: Vec<IpNet>) {
        let mut state = lock(&self.state);
        let known: BTreeSet<IpNet> = std::mem::replace(&mut state.ranges, ranges.clone()).into_iter().collect();
        state.subjects = subjects.clone();
        let new = State {
            subjects,
            ranges: ranges.into_iter().filter(|it| !known.contains(it)).collect(),
            ..State::default()
        };
        let banned = state.connections.values().filter(|(address, subject, _)| new.covers(*address, subject.as_ref()));
        banned.for_each(|(.., outbox)| outbox.close(Closing::Refused(Refusal::banned())));
    }

    pub async fn list(&self) -> Result<Vec<Ban>, Refusal> {
        self.refresh().await?;
        let (all, now) = (self.stored.lock().await.1.clone(), unix_seconds());
        Ok(all.into_iter().filter(|(_, ban)| ban.until > now).map(|(id, ban)| ban.shown(id)).collect())
    }

    pub async fn add(&self, CreateBan { subject, address, seconds, reason, .. }: CreateBan) -> Result<Ban, Refusal> {
        let bad = |message: String| Code::BadRequest.because(message);
        let address = address.as_deref().map(range_of).transpose().map_err(bad)?;
        let name = match (&subject, address) {
            _ if seconds == 0 => return Err(bad("`seconds` must be at least 1".into())),
            _ if reason.as_ref().is_some_and(|it| it.len() > MAX_REASON_BYTES) => {
                return Err(bad(format!("`reason` is at most {MAX_REASON_BYTES} bytes")));
            }
            (Some(subject), None) if subject.len() <= MAX_SUBJECT_BYTES => format!("subject {subject}"),
            (None, Some(range)) => format!("address {range}"),
            _ => return Err(bad(format!("give either `address`, or a `subject` of up to {MAX_SUBJECT_BYTES} bytes"))),
        };
        let (id, all) = (Key::of(&name).id_and_code(false).0, self.list().await?);
        if all.len() >= MAX_BANS && all.iter().all(|ban| ban.id != id) {
            return Err(Code::NotAllowed.because(format!("there are at most {MAX_BANS} bans at a time")));
        }
        let ban = StoredBan { subject, address, until: unix_seconds() + 1 + u64::from(seconds), reason };
        self.write(&id, serde_json::to_string(&ban).ok()).await.map(|()| ban.shown(id))
    }

    pub async fn lift(&self, id: &str) -> Result<(), Refusal> {
        self.list()
            .await?
            .iter()
            .find(|ban| ban.id == id)
            .ok_or_else(|| Code::NotFound.because("there is no such ban"))?;
        self.write(id, None).await
    }

    async fn write(&self, id: &str, text: Option<String>) -> Result<(), Refusal> {
        self.driver.services.store.set_note(NoteKind::Ban, id, text.as_deref()).await.map_err(refusal_for)?;
        self.refresh().await
    }
}

/// One subscriber has a whole IPv6 /64.
fn range_of(text: &str) -> Result<IpNet, String> {
    Ok(match text.trim().parse().map(|address: IpAddr| address.to_canonical()) {
        Ok(address) => IpNet::new_assert(address, if address.is_ipv4() { 32 } else { 64 }).trunc(),
        Err(_) => Network::try_from(text.trim().to_owned())?.0.trunc(),
    })
}
