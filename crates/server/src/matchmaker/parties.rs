//! Parties. Their members wait on one node, with no seat, and are then seated in one step.

use std::sync::Arc;

use futures_util::future::try_join_all;
use paintwar_game::Preset;
use paintwar_match::{Code, Key, Origin, Refusal};

use super::{
    Matchmaker, Party, Placement, Visit,
    placing::{LOBBY_TRIES, another_lobby_may_do},
};
use crate::{
    driver::{Handle, Load, Opened, refusal_for},
    lock,
};

const MAX_PARTY: u32 = 64;

impl Matchmaker {
    pub(super) async fn gather(&self, party: &Party, visit: &Visit) -> Result<Placement, Refusal> {
        let preset = self.preset_for(&party.preset, visit)?;
        // Friends who played each other for ratings could hand each other wins.
        let teams = if self.wants_queue(visit) { 1 } else { preset.teams() };
        let most = (teams * preset.rules().players_per_team).min(MAX_PARTY);
        if party.size > most {
            return Err(Code::BadRequest.because(format!("a party for this preset has at most {most} members")));
        }
        if let Some(elsewhere) = self.meeting_place(party).await? {
            return Ok(elsewhere);
        }
        let (member, all) = self.parties.add(party, visit)?;
        if let Some(all) = all {
            let (visits, senders): (Vec<_>, Vec<_>) = all.into_iter().unzip();
            let outcomes: Vec<_> = if self.wants_queue(visit) {
                match self.queue_together(&preset, &visits).await {
                    Ok(places) => places.into_iter().map(Ok).collect(),
                    Err(refusal) => visits.iter().map(|_| Err(refusal.clone())).collect(),
                }
            } else {
                self.seat_party(party, &preset, &visits)
                    .await
                    .into_iter()
                    .map(|seat| seat.map(Placement::Here))
                    .collect()
            };
            for (sender, outcome) in senders.into_iter().zip(outcomes) {
                // A member who has just gone no longer listens, and its seat is held like any other.
                let _ = sender.send(outcome);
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
            self.open_for(payer, preset, if party.is_private { Origin::Private } else { Origin::QuickJoin })?;
        opened.1.iter_mut().for_each(|seats| seats.widen(party.size));
        Ok((opened, true))
    }
}
