//! Where a visit ends up: in a match here, on its way to another node, or waiting for its party or in a queue.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
};

use paintwar_match::{Closing, Code, ConnectionId, Refusal};
use paintwar_protocol::{Redirect, Waiting};
use tokio::sync::oneshot;

use super::{
    Party, Visit,
    queue::{self, Waiter},
};
use crate::{
    driver::{Handle, Reservation},
    lock,
    metrics::Metrics,
};

pub enum Placement {
    Here(Handle),
    Redirected(Redirect),
    Waiting(Member),
    Queued(Box<(Waiter, Visit)>),
}

impl Placement {
    pub fn on_node(url: &str, match_id: Option<String>) -> Self {
        Self::Redirected(Redirect { url: format!("{url}/v1/ws"), match_id })
    }
}

impl Visit {
    pub async fn enter(&self, handle: Handle, reservation: Option<Reservation>) -> Result<Placement, Refusal> {
        let on_heard = Box::new(move |seats_left| reservation.into_iter().for_each(|seat| seat.redeem(seats_left)));
        handle.attach(self.attach.clone(), self.outbox.clone(), on_heard).await?;
        Ok(Placement::Here(handle))
    }
}

type Outcome = Result<Placement, Refusal>;
type Members = Vec<(Visit, oneshot::Sender<Outcome>)>;

pub struct Parties {
    /// By key. Each has a connection, which bounds them.
    waiting: Mutex<BTreeMap<String, (Party, Members)>>,
    metrics: Arc<Metrics>,
}

/// One connection's place in a party, which it gives up by dropping this.
pub struct Member {
    parties: Arc<Parties>,
    pub party: Party,
    connection: ConnectionId,
    pub outcome: oneshot::Receiver<Outcome>,
}

impl Parties {
    pub fn new(metrics: Arc<Metrics>) -> Arc<Self> {
        Arc::new(Self { waiting: Mutex::default(), metrics })
    }

    /// Returns all the members too, if this is the last.
    pub fn add(self: &Arc<Self>, party: &Party, visit: &Visit) -> Result<(Member, Option<Members>), Refusal> {
        let (mut waiting, (sender, outcome)) = (lock(&self.waiting), oneshot::channel());
        let (terms, members) = waiting.entry(party.key.clone()).or_insert_with(|| (party.clone(), Vec::new()));
        if terms != party {
            return Err(
                Code::BadRequest.because("the party's first member gave another `preset`, `party_size` or `private`")
            );
        }
        let is_same = |(other, _): &mut (Visit, _)| visit.holder().is_some() && other.holder() == visit.holder();
        for (replaced, _) in members.extract_if(.., is_same) {
            replaced.outbox.close(Closing::Refused(queue::replaced()));
        }
        members.push((visit.clone(), sender));
        let all = (members.len() == party.size as usize).then(|| waiting.remove(&party.key)).flatten();
        self.metrics.parties_waiting.set(waiting.len() as i64);
        let member =
            Member { parties: self.clone(), party: party.clone(), connection: visit.attach.connection, outcome };
        Ok((member, all.map(|(_, members)| members)))
    }
}

impl Member {
    /// How the party stands, unless it is being seated.
    pub fn status(&self) -> Option<Waiting> {
        let waiting = lock(&self.parties.waiting);
        let (party, members) = waiting.get(&self.party.key)?;
        let is_waiting = members.iter().any(|(visit, _)| visit.attach.connection == self.connection);
        is_waiting.then_some(Waiting { present: members.len() as u32, party_size: party.size, ..Waiting::default() })
    }

    /// Leaves the party. If it is too late for that, an outcome still comes.
    pub fn withdraw(&self) {
        let mut waiting = lock(&self.parties.waiting);
        let Some((_, members)) = waiting.get_mut(&self.party.key) else { return };
        members.retain(|(visit, _)| visit.attach.connection != self.connection);
        if members.is_empty() {
            waiting.remove(&self.party.key);
        }
        self.parties.metrics.parties_waiting.set(waiting.len() as i64);
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        self.withdraw();
    }
}
