//! Bans of subjects and addresses. The store has them, and each node a copy.

use std::{
    collections::{BTreeMap, BTreeSet},
    net::IpAddr,
    ops::Bound,
    sync::{Arc, Mutex},
};

use ipnet::IpNet;
use paintwar_match::{Closing, Code, ConnectionId, Key, Refusal};
use paintwar_protocol::http::{Ban, BanList, CreateBan};
use paintwar_store::{NoteKind, Notes};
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
/// How long after its end a ban is deleted from the store. Nodes' clocks differ by far less.
const KEPT_SECONDS: u64 = 3600;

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

/// Whom some bans cover.
#[derive(Default)]
struct Banned {
    subjects: BTreeSet<String>,
    /// By the length of their prefix, so that an address takes one look for each length.
    ranges: BTreeMap<u8, BTreeSet<IpNet>>,
}

impl Banned {
    fn add(&mut self, ban: &StoredBan) {
        self.subjects.extend(ban.subject.clone());
        if let Some(range) = ban.address {
            self.ranges.entry(range.prefix_len()).or_default().insert(range);
        }
    }

    fn remove(&mut self, ban: &StoredBan) {
        if let Some(subject) = &ban.subject {
            self.subjects.remove(subject);
        }
        if let Some(range) = ban.address {
            self.ranges.entry(range.prefix_len()).or_default().remove(&range);
        }
    }

    fn covers(&self, address: IpAddr, subject: Option<&String>) -> bool {
        let is_in = |(&length, ranges): (&u8, &BTreeSet<IpNet>)| {
            IpNet::new(address, length).is_ok_and(|range| ranges.contains(&range.trunc()))
        };
        subject.is_some_and(|subject| self.subjects.contains(subject)) || self.ranges.iter().any(is_in)
    }
}

#[derive(Default)]
struct Enforced {
    banned: Banned,
    connections: BTreeMap<ConnectionId, (IpAddr, Option<String>, Arc<Outbox>)>,
}

/// This node's copy of the store's bans.
#[derive(Default)]
struct Copied {
    version: u64,
    in_force: BTreeMap<String, StoredBan>,
    /// The end and the id of each that is in force.
    ends: BTreeSet<(u64, String)>,
    /// The ends of those that are over and still in the store, by id.
    over: BTreeMap<String, u64>,
}

pub struct Bans {
    driver: Arc<Driver>,
    /// It is held for the whole of a refresh.
    copied: tokio::sync::Mutex<Copied>,
    state: Mutex<Enforced>,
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
        Arc::new(Self { driver, copied: Default::default(), state: Mutex::default() })
    }

    pub fn admit(
        self: &Arc<Self>,
        connection: ConnectionId,
        (address, subject): (IpAddr, Option<String>),
        outbox: Arc<Outbox>,
    ) -> Result<Presence, Refusal> {
        let mut state = lock(&self.state);
        if state.banned.covers(address, subject.as_ref()) {
            return Err(Refusal::banned());
        }
        state.connections.insert(connection, (address, subject, outbox));
        Ok(Presence(self.clone(), connection))
    }

    pub fn covers(&self, address: IpAddr, subject: Option<&String>) -> bool {
        lock(&self.state).banned.covers(address, subject)
    }

    /// Takes up what has changed in the store, and ends the bans whose time is up, even if the store is away.
    pub async fn refresh(&self) -> Result<(), Refusal> {
        let mut copied = self.copied.lock().await;
        let store = &self.driver.services.store;
        let news = store.notes(NoteKind::Ban, copied.version).await;
        let now = unix_seconds();
        while let Some((until, id)) = copied.ends.first().cloned()
            && until <= now
        {
            self.end(&id, &mut copied);
            copied.over.insert(id, until);
        }
        if let Some(notes) = news.map_err(refusal_for)? {
            let new = self.take_up(notes, &mut copied, now);
            self.expel(new).await;
        }
        Ok(())
    }

    /// Deletes from the store one of the bans that are long over.
    pub async fn tidy(&self) -> Result<(), Refusal> {
        let copied = self.copied.lock().await;
        let Some((id, _)) = copied.over.iter().find(|(_, until)| **until + KEPT_SECONDS < unix_seconds()) else {
            return Ok(());
        };
        self.driver.services.store.set_note(NoteKind::Ban, id, None).await.map_err(refusal_for)
    }

    /// Returns whom the new bans cover.
    fn take_up(&self, notes: Notes, copied: &mut Copied, now: u64) -> Banned {
        for id in notes.gone(copied.in_force.keys().chain(copied.over.keys())) {
            self.end(&id, copied);
            copied.over.remove(&id);
        }
        copied.version = notes.version;
        let mut new = Banned::default();
        for (id, text) in notes.entries {
            let Ok(ban) = serde_json::from_str::<StoredBan>(&text) else { continue };
            if ban.until <= now {
                self.end(&id, copied);
                copied.over.insert(id, ban.until);
                continue;
            }
            copied.over.remove(&id);
            lock(&self.state).banned.add(&ban);
            match copied.in_force.insert(id.clone(), ban.clone()) {
                Some(earlier) => drop(copied.ends.remove(&(earlier.until, id.clone()))),
                None => new.add(&ban),
            }
            copied.ends.insert((ban.until, id));
        }
        new
    }

    fn end(&self, id: &str, copied: &mut Copied) {
        let Some(ban) = copied.in_force.remove(id) else { return };
        copied.ends.remove(&(ban.until, id.into()));
        lock(&self.state).banned.remove(&ban);
        if let Some(subject) = &ban.subject {
            self.driver.lift_ban(subject);
        }
    }

    /// Closes their connections, and frees their seats.
    async fn expel(&self, banned: Banned) {
        for (address, subject, outbox) in lock(&self.state).connections.values() {
            if banned.covers(*address, subject.as_ref()) {
                outbox.close(Closing::Refused(Refusal::banned()));
            }
        }
        if !banned.subjects.is_empty() {
            self.driver.ban(banned.subjects).await;
        }
    }

    pub async fn page(&self, subject: Option<&str>, after: &str, limit: usize) -> Result<BanList, Refusal> {
        self.refresh().await?;
        let copied = self.copied.lock().await;
        let later = copied.in_force.range::<str, _>((Bound::Excluded(after), Bound::Unbounded));
        let later = later.filter(|(_, ban)| subject.is_none() || ban.subject.as_deref() == subject);
        let bans: Vec<Ban> = later.take(limit).map(|(id, ban)| ban.clone().shown(id.clone())).collect();
        Ok(BanList { next: bans.get(limit - 1).map(|last| last.id.clone()), bans })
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
        let id = Key::of(&name).id_and_code(false).0;
        if !self.is_in_force(&id).await? && self.copied.lock().await.in_force.len() >= MAX_BANS {
            return Err(Code::NotAllowed.because(format!("there are at most {MAX_BANS} bans at a time")));
        }
        let ban = StoredBan { subject, address, until: unix_seconds() + 1 + u64::from(seconds), reason };
        self.write(&id, serde_json::to_string(&ban).ok()).await.map(|()| ban.shown(id))
    }

    /// Returns the ban that it has ended.
    pub async fn lift(&self, id: &str) -> Result<Ban, Refusal> {
        self.refresh().await?;
        let ban = self.copied.lock().await.in_force.get(id).cloned();
        let ban = ban.ok_or_else(|| Code::NotFound.because("there is no such ban"))?;
        self.write(id, None).await?;
        Ok(ban.shown(id.into()))
    }

    async fn is_in_force(&self, id: &str) -> Result<bool, Refusal> {
        self.refresh().await?;
        Ok(self.copied.lock().await.in_force.contains_key(id))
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
