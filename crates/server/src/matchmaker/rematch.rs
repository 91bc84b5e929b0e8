//! Rematches. The new match's id follows from the old one's key, so every node finds the same one.

use paintwar_game::{EndReason, Preset};
use paintwar_match::{
    Code, Company, Expected, Guest, Newcomer, Origin, Refusal, Request, Role, Setup, stored::returning_player,
};
use paintwar_protocol::http::{MatchInfo, Participant};
use paintwar_store::Found;

use super::{Location, MatchOptions, Matchmaker, Placement, Proof, Rematch, Visit};
use crate::driver::refusal_for;

/// How many times a rematch can be given up and asked for again.
const MAX_TRIES: u32 = 8;

impl Matchmaker {
    pub(super) async fn rematch(&self, request: &Rematch, visit: &Visit) -> Result<Placement, Refusal> {
        let Rematch { id, player, .. } = request;
        let proof = Proof::Seat { player: *player, token: request.token.clone() };
        let (setup, result) = match self.locate(id).await {
            Err(Refusal { code: Code::NotFound, .. }) => return Err(Refusal::bad_token()),
            Err(refusal) => return Err(refusal),
            Ok(Location::Elsewhere(url)) => return Ok(Placement::on_node(&url, None)),
            Ok(Location::Here(handle)) => {
                proof.check(&handle.setup)?;
                let has_ended = handle.info(Request::Info).await?.reason.is_some();
                return Err(if has_ended {
                    Refusal::moving()
                } else {
                    Code::WrongPhase.because("the match has not finished")
                });
            }
            Ok(Location::Finished(setup, result)) => (setup, result),
        };
        proof.check(&setup)?;
        let name = setup
            .preset
            .as_ref()
            .ok_or_else(|| Code::NotAllowed.because("only its host can make a hosted match again"))?;
        if setup.origin == Origin::Queue {
            return Err(Code::NotAllowed.because("a match from the queue has no rematch: join the queue again"));
        }
        if !setup.allows_rematch {
            return Err(Code::NotAllowed.because("the game's backend made this match, and has allowed it no rematch"));
        }
        // A backend that asks for a rematch of its roster means its JWTs to be good for that too.
        if request.is_bound_to_it && !setup.has_roster() {
            return Err(Code::Unauthorized.because("the JWT is for that one match, and opens no other"));
        }
        let visit = &self.as_before(&setup, *player, visit).await?;
        for number in 0..MAX_TRIES {
            let mut options = options_of_try(&setup, number);
            let placement = match self.locate(&options.source.id_and_code(options.is_private).0).await {
                Ok(Location::Elsewhere(url)) => Placement::on_node(&url, None),
                Ok(Location::Here(handle)) => self.enter(visit, handle, None).await?,
                Ok(Location::Finished(_, it)) if it.reason.as_deref() == Some(EndReason::Abandoned.name()) => continue,
                Ok(Location::Finished(..)) => break,
                Err(Refusal { code: Code::NotFound, .. }) => {
                    let preset = self.presets.get(name)?;
                    if setup.origin.company() == Company::Friends {
                        options.bot_level = Some(setup.bot_level);
                    }
                    options.expected = guests(&setup, &result, &preset);
                    (options.request, options.lobby_seconds) =
                        (Some("rematch".into()), Some(self.settings.rematch_seconds));
                    let opened = self.open_named(visit, &preset, Origin::Rematch(company_of(&setup)), options);
                    // Another node may be making the same match.
                    if let Ok((handle, _)) = &opened {
                        handle.confirm().await?;
                    }
                    self.enter_opened(opened, &preset, visit).await?
                }
                Err(refusal) => return Err(refusal),
            };
            return Ok(placement);
        }
        Err(Code::WrongPhase.because("the rematch is over"))
    }

    /// The rematch that someone who asked for one now would be led to, if it exists.
    /// A `player` who was removed is refused, since a private rematch's code would let it in.
    pub async fn find_rematch(&self, id: &str, player: Option<u32>) -> Result<Option<Location>, Refusal> {
        let Location::Finished(setup, _) = self.locate(id).await? else { return Ok(None) };
        if let Some(player) = player {
            self.returning_player(id, player).await?;
        }
        for number in 0..MAX_TRIES {
            let options = options_of_try(&setup, number);
            match self.locate(&options.source.id_and_code(options.is_private).0).await {
                Ok(Location::Finished(_, it)) if it.reason.as_deref() == Some(EndReason::Abandoned.name()) => {}
                Ok(location) => return Ok(Some(location)),
                Err(Refusal { code: Code::NotFound, .. }) => break,
                Err(refusal) => return Err(refusal),
            }
        }
        Ok(None)
    }

    async fn returning_player(&self, id: &str, player: u32) -> Result<Newcomer, Refusal> {
        let found = self.driver.services.store.find(id).await.map_err(refusal_for)?;
        let Some(Found::Finished { meta, result }) = found else { return Err(Refusal::bad_token()) };
        returning_player(&self.archive.open(meta, result).await?.0, player)
    }

    /// The visit, with the name, team and subject that its seat had.
    async fn as_before(&self, setup: &Setup, player: u32, visit: &Visit) -> Result<Visit, Refusal> {
        let Role::Newcomer(caller) = &visit.attach.role else { return Err(Refusal::bad_token()) };
        let mut newcomer = self.returning_player(&setup.id, player).await?;
        if visit.is_signed_in || caller.subject.is_some() {
            if newcomer.subject.is_some() && newcomer.subject != caller.subject {
                return Err(Code::Unauthorized.because("the JWT is not that of the player who had the seat"));
            }
            newcomer.subject = caller.subject.clone();
        }
        // A guest need not send its JWT for a rematch, so admission has not seen this subject.
        if newcomer.subject.as_deref().is_some_and(|subject| self.driver.is_banned(subject)) {
            return Err(Refusal::banned());
        }
        newcomer.holder = caller.holder.clone();
        Ok(visit.in_role(Role::Newcomer(newcomer)))
    }
}

fn options_of_try(setup: &Setup, number: u32) -> MatchOptions {
    MatchOptions::new(setup.key.derive(&format!("rematch {number}")), setup.code.is_some())
}

/// A backend's match with no roster was open to anyone, or to anyone with its code, and so is its rematch.
fn company_of(setup: &Setup) -> Company {
    match (setup.has_roster(), &setup.code) {
        (true, _) => Company::Invited,
        (false, Some(_)) => Company::Friends,
        (false, None) => Company::Strangers,
    }
}

/// A roster stays as it was. Otherwise seats are kept for those who were there at the end, or if nobody was, for all.
fn guests(setup: &Setup, result: &MatchInfo, preset: &Preset) -> Vec<Expected> {
    let people = || result.players.iter().filter(|player| !player.bot);
    let is_deserted = people().all(|player| player.left);
    let guest = |it: &Participant| Expected::new(Guest::FormerSeat(it.id), it.team);
    let stayers = people().filter(|player| (is_deserted || !player.left) && preset.has_team(player.team));
    if setup.has_roster() { setup.expected.clone() } else { stayers.take(setup.seats as usize).map(guest).collect() }
}
