//! One seat for each person, over all matches and all nodes.
//!
//! For each [holder](paintwar_match::Newcomer::holder), the store names the only match in which it may have a seat.
//! That entry is set before the seat is given, and cleared only once the seat is known to be gone. The match's own node
//! does both while it has the holder's turn, so a second join cannot slip in between the entry and the seat.

use std::time::Duration;

use axum::{body::Body, extract::Request as HttpRequest, http::header};
use paintwar_match::{Code, Refusal, Request, Role};
use paintwar_protocol::http::ReleaseSeat;
use tokio::time::timeout;

use super::{Location, Lookup, Matchmaker, Placement, Visit};
use crate::driver::{Handle, Reservation, refusal_for};

/// How long the store keeps a subject's entry, which must outlast any match.
const SUBJECT_LIFE: Duration = Duration::from_secs(7 * 86_400);
/// A join's key is needed only while its client is still trying to get in.
const KEY_LIFE: Duration = Duration::from_secs(600);
const RELEASE_PATIENCE: Duration = Duration::from_secs(5);

impl Matchmaker {
    /// For a join that names no match: the way back to the seat that its holder has, if it has one.
    pub(super) async fn return_to_seat(&self, holder: &str, visit: &Visit) -> Result<Option<Placement>, Refusal> {
        let _turn = self.holder_turns.take([holder]).await;
        let Some(id) = self.store().seat_of(holder).await.map_err(refusal_for)? else { return Ok(None) };
        let handle = match self.locate_live(&id).await? {
            Some(Location::Here(handle)) => handle,
            Some(Location::Elsewhere(url)) => return Ok(Some(Placement::on_node(&url, None))),
            Some(Location::Finished(..)) | None => return Ok(None),
        };
        match visit.in_role(Role::Holder(holder.into())).enter(handle, None).await {
            Err(Refusal { code: Code::NotFound, .. }) => {
                self.forget_seat(holder, &id).await?;
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }

    /// Brings a visit into a match on this node. A newcomer gives up any seat that it has in another.
    pub(super) async fn enter(
        &self,
        visit: &Visit,
        handle: Handle,
        reservation: Option<Reservation>,
    ) -> Result<Placement, Refusal> {
        let visit = &if handle.setup.is_ranked() { visit.held_by_subject() } else { visit.clone() };
        let _turn = self.holder_turns.take(visit.holder()).await;
        self.claim_seat(visit, &handle).await?;
        visit.enter(handle, reservation).await
    }

    /// Makes this match the only one in which the visit's holder may have a seat. The caller has the holder's turn.
    pub(super) async fn claim_seat(&self, visit: &Visit, handle: &Handle) -> Result<(), Refusal> {
        let Role::Newcomer(newcomer) = &visit.attach.role else { return Ok(()) };
        let Some(holder) = &newcomer.holder else { return Ok(()) };
        let id = &handle.setup.id;
        let before = self.store().seat_of(holder).await.map_err(refusal_for)?;
        if before.as_ref() == Some(id) {
            return Ok(());
        }
        // Nobody gives up a seat for a match that would then refuse them.
        handle.ask(Request::CheckJoin(newcomer.clone().into())).await?;
        let Some(other) = &before else { return self.note_seat(visit, handle, None).await };
        match self.locate_live(other).await? {
            Some(Location::Here(other)) => self.release_here(&other, holder).await?,
            Some(Location::Elsewhere(url)) => self.release_elsewhere(&url, other, holder).await?,
            Some(Location::Finished(..)) | None => return self.note_seat(visit, handle, Some(other)).await,
        }
        self.note_seat(visit, handle, None).await
    }

    async fn note_seat(&self, visit: &Visit, handle: &Handle, before: Option<&str>) -> Result<(), Refusal> {
        let Some(holder) = visit.holder() else { return Ok(()) };
        // Another node must be able to find the match that the entry names.
        handle.confirm().await?;
        let life = if visit.is_signed_in || visit.subject() == Some(holder) { SUBJECT_LIFE } else { KEY_LIFE };
        let has_moved = self.store().move_seat(holder, before, Some(&handle.setup.id), life).await;
        // If the entry has changed meanwhile, a join on another node has come first.
        if has_moved.map_err(refusal_for)? { Ok(()) } else { Err(Refusal::moving()) }
    }

    /// Frees a holder's seat in a match on this node, when another node asks.
    pub async fn release(&self, handle: &Handle, holder: &str) -> Result<(), Refusal> {
        let _turn = timeout(RELEASE_PATIENCE, self.holder_turns.take([holder])).await.map_err(|_| Refusal::moving())?;
        self.release_here(handle, holder).await
    }

    async fn release_here(&self, handle: &Handle, holder: &str) -> Result<(), Refusal> {
        handle.ask(Request::Release(holder.into())).await?;
        self.forget_seat(holder, &handle.setup.id).await
    }

    async fn release_elsewhere(&self, node_url: &str, id: &str, holder: &str) -> Result<(), Refusal> {
        let url = format!("{}/v1/matches/{id}/release", node_url.replacen("ws", "http", 1));
        let body = serde_json::to_string(&ReleaseSeat { holder: holder.into() }).expect("text is written to memory");
        let request = HttpRequest::post(url).header(header::AUTHORIZATION, format!("Bearer {}", self.admin_token));
        let request = request.body(Body::from(body)).map_err(|_| Refusal::moving())?;
        match timeout(RELEASE_PATIENCE, self.peers.send(request)).await {
            Ok(Ok(answer)) if answer.status().is_success() => Ok(()),
            Ok(_) | Err(_) => Err(Refusal::moving()),
        }
    }

    /// Clears the entry, so that other nodes stop sending the holder to a match in which it has no seat.
    async fn forget_seat(&self, holder: &str, id: &str) -> Result<(), Refusal> {
        self.store().move_seat(holder, Some(id), None, Duration::ZERO).await.map_err(refusal_for)?;
        Ok(())
    }

    /// Where a match is. One that is over, has expired or cannot be loaded holds nobody's seat, and gives `None`.
    async fn locate_live(&self, id: &str) -> Result<Option<Location>, Refusal> {
        match self.look_up(id).await {
            Ok(Lookup::Located(location)) => Ok(Some(location)),
            Ok(Lookup::Unread { .. }) | Err(Refusal { code: Code::NotFound | Code::Damaged, .. }) => Ok(None),
            Err(refusal) => Err(refusal),
        }
    }
}
