//! Parties. Their members wait on one node, with no seat, and are then seated in one step.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
};

use futures_util::future::try_join_all;
use paintwar_game::Preset;
use paintwar_match::{Closing, Code, ConnectionId, Key, Origin, Refusal};
use paintwar_protocol::Waiting;
use tokio::sync::oneshot;

use super::{
    Matchmaker, Party, Placement, Visit,
    placing::{LOBBY_TRIES, another_lobby_may_do},
};
use crate::{
    driver::{Handle, Load, Opened, refusal_for},
    lock,
    metrics::Metrics,
};

const MAX_PARTY: u32 = 64;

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
    fn add(self: &Arc<Self>, party: &Party, visit: &Visit) -> Result<(Member, Option<Members>), Refusal> {
        let (mut waiting, (sender, outcome)) = (lock(&self.waiting), oneshot::channel());
        let (terms, members) = waiting.entry(party.key.clone()).or_insert_with(|| (party.clone(), Vec::new()));
        if terms != party {
            return Err(
                Code::BadRequest.because("the party's first member gave another `preset`, `party_size` or `private`")
            );
        }
        let is_same = |(other, _): &mut (Visit, _)| visit.holder().is_some() && other.holder() == visit.holder();
        for (replaced, _) in members.extract_if(.., is_same) {
            replaced.outbox.close(Closing::Refused(Code::Replaced.because("a newer connection waits in its place")));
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
        is_waiting.then_some(Waiting { present: members.len() as u32, party_size: party.size })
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

impl Matchmaker {
    pub(super) async fn gather(&self, party: &Party, visit: &Visit) -> Outcome {
        let preset = self.preset_for(&party.preset, visit)?;
        let most = (preset.teams() * preset.rules().players_per_team).min(MAX_PARTY);
        if party.size > most {
            return Err(Code::BadRequest.because(format!("a party for this preset has at most {most} members")));
        }
        if let Some(elsewhere) = self.meeting_place(party).await? {
            return Ok(elsewhere);
        }
        let (member, all) = self.parties.add(party, visit)?;
        if let Some(all) = all {
            let (visits, senders): (Vec<_>, Vec<_>) = all.into_iter().unzip();
            let seated = self.seat_party(party, &preset, &visits).await;
            for (sender, seat) in senders.into_iter().zip(seated) {
                // A member who has just gone no longer listens, and its seat is held like any other.
                let _ = sender.send(seat.map(Placement::Here));
            }
        }
        Ok(Placement::Waiting(member))
    }

    /// Where a party gathers, unless that is here. Every node works out the same one from the party's key.
    pub async fn meeting_place(&self, party: &Party) -> Result<Option<Placement>, Refusal> {
        let Some(own_url) = self.settings.node_url() else { return Ok(None) };
        let (tiles, free) =
            (Load::of_board(self.presets.get(&party.preset)?.size()).tiles, self.driver.registry.free());
        let peers = self.directory.peers().await.map_err(refusal_for)?.into_iter();
        let others = peers.filter(|peer| peer.room > 0 && peer.tiles >= tiles).map(|peer| peer.url);
        let nodes = others.chain((free.count > 0 && free.tiles >= tiles).then(|| own_url.clone()));
        let chosen = nodes.max_by_key(|url| Key::of(&party.key).derive(url).seed());
        Ok(chosen.filter(|url| *url != own_url).map(|url| Placement::on_node(&url, None)))
    }

    async fn seat_party(&self, party: &Party, preset: &Arc<Preset>, visits: &[Visit]) -> Vec<Result<Handle, Refusal>> {
        let (mut tried, mut opened) = (Vec::new(), 0);
        let _turn = self.holder_turns.take(visits.iter().filter_map(Visit::holder)).await;
        loop {
            let (handle, reservation) = match self.lobby_for(party, preset, &visits[visits.len() - 1], &tried) {
                Ok((lobby, is_new)) => {
                    opened += u32::from(is_new);
                    lobby
                }
                Err(refusal) => return vec![Err(refusal); visits.len()],
            };
            let on_heard =
                Box::new(move |seats_left| reservation.into_iter().for_each(|seats| seats.redeem(seats_left)));
            let members = visits.iter().map(|visit| (visit.attach.clone(), visit.outbox.clone())).collect();
            let answers = match try_join_all(visits.iter().map(|visit| self.claim_seat(visit, &handle))).await {
                Ok(_) => handle.attach_party(members, on_heard).await,
                Err(refusal) => vec![Err(refusal); visits.len()],
            };
            let is_too_late = |answer: &Result<(), Refusal>| answer.as_ref().is_err_and(another_lobby_may_do);
            // A stranger can slip into a new lobby, but if a second has no room either, the party's teams cannot fit.
            if opened == 2 || !answers.iter().all(is_too_late) {
                return answers.into_iter().map(|answer| answer.map(|()| handle.clone())).collect();
            }
            tried.push(handle.setup.id.clone());
        }
    }

    /// A lobby with seats reserved for a party, and whether it is new.
    fn lobby_for(
        &self,
        party: &Party,
        preset: &Arc<Preset>,
        payer: &Visit,
        tried: &[String],
    ) -> Result<(Opened, bool), Refusal> {
        let _turn = lock(&self.lobby_opening);
        let may_look = !party.is_private && tried.len() < LOBBY_TRIES;
        if let Some((handle, seats)) =
            may_look.then(|| self.driver.registry.reserve(preset.name(), party.size, tried)).flatten()
        {
            return Ok(((handle, Some(seats)), false));
        }
        let mut opened =
            self.open_for(payer, preset, if party.is_private { Origin::Player } else { Origin::QuickJoin })?;
        opened.1.iter_mut().for_each(|seats| seats.widen(party.size));
        Ok((opened, true))
    }
}
