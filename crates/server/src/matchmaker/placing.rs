//! Which match a connection goes to. One node and many have the same policy: a lone node's directory is empty.

use std::sync::Arc;

use paintwar_game::Preset;
use paintwar_match::{Code, Origin, Refusal, Role, Setup};
use paintwar_protocol::{RatingChange, http::Clock};
use paintwar_territory::Team;

use super::{Destination, Location, MatchOptions, Matchmaker, Placement, Proof, Visit, retry_while_moving};
use crate::replays::Asker;
use crate::{
    driver::{Kind, Load, Opened, refusal_for},
    lock,
};

/// How many lobbies a quick join tries, here and again elsewhere, before it makes its own. One may have no seat on
/// the team that it wants.
pub const LOBBY_TRIES: usize = 16;

impl Matchmaker {
    pub async fn place(&self, visit: &Visit) -> Result<Placement, Refusal> {
        let wants_queue = self.wants_queue(visit);
        if wants_queue && visit.subject().is_none() {
            let advice = if self.settings.makes_guests() { "; `POST /v1/guests` gives one" } else { "" };
            return Err(Code::Unauthorized.because(format!("ranked play needs a `jwt` that has a `sub`{advice}")));
        }
        let visit = &if wants_queue { visit.held_by_subject() } else { visit.clone() };
        if wants_queue && let Some(subject) = visit.subject() {
            retry_while_moving(|| async { self.queue.make_way(subject) }).await?;
        }
        let names_no_match = !matches!(visit.destination, Destination::Match { .. } | Destination::Rematch(_));
        if names_no_match
            && let Some(holder) = visit.holder()
            && let Some(own_seat) = retry_while_moving(|| self.return_to_seat(holder, visit)).await?
        {
            return Ok(own_seat);
        }
        match &visit.destination {
            Destination::Match { id, proof } => {
                let hides_absence = !matches!(proof, Proof::Code(_) | Proof::Admin);
                let hide =
                    |it: Refusal| if hides_absence && it.code == Code::NotFound { Refusal::bad_token() } else { it };
                retry_while_moving(|| self.enter_match(id, proof, visit)).await.map_err(hide)
            }
            Destination::Lobby(name) if wants_queue => self.queue_alone(&*self.preset_for(name, visit)?, visit).await,
            Destination::Lobby(name) => self.quick_join(&self.preset_for(name, visit)?, visit).await,
            Destination::Party(party) => self.gather(party, visit).await,
            Destination::Rematch(request) => retry_while_moving(|| self.rematch(request, visit)).await,
            Destination::Private(name) => {
                let preset = self.preset_for(name, visit)?;
                self.enter_opened(self.open_for(visit, &preset, Origin::Private), &preset, visit).await
            }
        }
    }

    async fn enter_match(&self, id: &str, proof: &Proof, visit: &Visit) -> Result<Placement, Refusal> {
        match self.locate(id).await? {
            Location::Elsewhere(url) => Ok(Placement::on_node(&url, None)),
            Location::Here(handle) => {
                let setup = handle.setup.clone();
                proof.check(&setup)?;
                self.enter(visit, handle, None).await.map_err(|refusal| self.refusal_to_enter(&setup, visit, refusal))
            }
            Location::Finished(setup, result) => {
                proof.check(&setup)?;
                if visit.attach.role != Role::Watcher {
                    return Err(self.refusal_to_enter(&setup, visit, Refusal::finished()));
                }
                self.play_back(setup, result.ratings.clone(), visit).await
            }
        }
    }

    /// In a cluster a quick join is sent to a match by its id, which may fill, start or end before it arrives.
    fn refusal_to_enter(&self, setup: &Setup, visit: &Visit, refusal: Refusal) -> Refusal {
        let may_be_quick = self.settings.is_in_cluster()
            && matches!(visit.attach.role, Role::Newcomer(_))
            && setup.origin == Origin::QuickJoin;
        if may_be_quick && matches!(refusal.code, Code::MatchFull | Code::WrongPhase) {
            Code::LobbyGone.because(refusal.message)
        } else {
            refusal
        }
    }

    async fn play_back(
        &self,
        setup: Arc<Setup>,
        ratings: Vec<RatingChange>,
        visit: &Visit,
    ) -> Result<Placement, Refusal> {
        visit.attach.subscription.check((setup.width, setup.height))?;
        let kind = Kind::Playback { bytes: self.replays.size(&setup.id).await? };
        let load = Load::of(setup.tiles(), kind);
        self.driver.registry.check_room(kind, load)?;
        let holding = visit.payer.pay_to_open(kind, load, 0)?;
        let replay = self.replays.replay(&setup.id, Asker::Public).await?;
        visit.enter(self.driver.open_playback(setup, replay, ratings, kind, holding)?, None).await
    }

    /// The preset, if a match of it could take this visit. No match is made to find that out.
    pub(super) fn preset_for(&self, name: &str, visit: &Visit) -> Result<Arc<Preset>, Refusal> {
        let preset = self.presets.get(name)?;
        if preset.is_backend_only {
            return Err(Code::NotAllowed.because("only the game's backend makes matches of this preset"));
        }
        visit.attach.subscription.check(preset.size())?;
        match team_of(visit).filter(|&team| !preset.has_team(team)) {
            Some(team) => Err(paintwar_game::Refusal::UnknownTeam(team).into()),
            None => Ok(preset),
        }
    }

    async fn quick_join(&self, preset: &Arc<Preset>, visit: &Visit) -> Result<Placement, Refusal> {
        let mut tried = Vec::new();
        let opened = loop {
            let reserve =
                || (tried.len() < LOBBY_TRIES).then(|| self.driver.registry.reserve(preset.name(), 1, &tried))?;
            let fullest_here = self.driver.registry.fullest(preset.name(), &tried);
            if let Some(elsewhere) = self.lobby_elsewhere(preset, visit, fullest_here).await? {
                return Ok(elsewhere);
            }
            let (handle, reservation) = {
                let _turn = lock(&self.lobby_opening);
                match reserve() {
                    Some(reserved) => reserved,
                    None => break self.open_for(visit, preset, Origin::QuickJoin),
                }
            };
            tried.push(handle.setup.id.clone());
            match self.enter(visit, handle, Some(reservation)).await {
                Err(refusal) if another_lobby_may_do(&refusal) => {}
                outcome => return outcome,
            }
        };
        self.enter_opened(opened, preset, visit).await
    }

    /// Another node's lobby, if it has fewer open seats than the fullest one here. Nodes that start empty each open a
    /// lobby, and would otherwise go on filling their own.
    async fn lobby_elsewhere(
        &self,
        preset: &Preset,
        visit: &Visit,
        open_seats_here: Option<u32>,
    ) -> Result<Option<Placement>, Refusal> {
        for lobby in self.directory.lobbies(preset.name(), LOBBY_TRIES).await.map_err(refusal_for)? {
            if open_seats_here.is_some_and(|here| here <= lobby.open_seats) {
                break;
            }
            let holder = visit.payer.name().unwrap_or_else(|| self.keys.next().text());
            if team_of(visit).is_none_or(|team| !lobby.full_teams.contains(&team))
                && self.directory.hold_seat(&lobby.id, &holder).await.map_err(refusal_for)?
            {
                return Ok(Some(Placement::on_node(&lobby.url, Some(lobby.id))));
            }
        }
        Ok(None)
    }

    pub(super) fn open_for(&self, visit: &Visit, preset: &Arc<Preset>, origin: Origin) -> Result<Opened, Refusal> {
        self.open_named(visit, preset, origin, self.random_options(origin == Origin::Private))
    }

    pub(super) fn open_named(
        &self,
        visit: &Visit,
        preset: &Arc<Preset>,
        origin: Origin,
        options: MatchOptions,
    ) -> Result<Opened, Refusal> {
        let load = Load::of_board(preset.size());
        self.driver.registry.check_room(Kind::New, load)?;
        // Its opener takes one of the seats that bots would fill.
        let bots = (preset.teams() * preset.bots_per_team).saturating_sub(1);
        let holding = visit.payer.pay_to_open(Kind::New, load, bots)?;
        self.open_ordinary(preset, origin, options, (None, Clock::Realtime), holding)
    }

    /// Enters a match that was opened for this visit, or goes to a node that has room for one.
    pub(super) async fn enter_opened(
        &self,
        opened: Result<Opened, Refusal>,
        preset: &Preset,
        visit: &Visit,
    ) -> Result<Placement, Refusal> {
        match opened {
            Ok((handle, reservation)) => self.enter(visit, handle, reservation).await,
            Err(refusal) => Ok(Placement::on_node(&self.node_with_room(preset.size(), refusal).await?, None)),
        }
    }

    /// Where to send a new match that this node has refused.
    pub async fn node_with_room(&self, size: (u32, u32), refusal: Refusal) -> Result<String, Refusal> {
        if !matches!(refusal.code, Code::TooManyMatches | Code::TooManyTiles | Code::Stopping) {
            return Err(refusal);
        }
        let peers = self.directory.peers().await.map_err(refusal_for)?;
        let fitting = peers.into_iter().filter(|peer| peer.room > 0 && peer.tiles >= Load::of_board(size).tiles);
        fitting.max_by_key(|peer| peer.room).map(|peer| peer.url).ok_or(refusal)
    }
}

pub fn another_lobby_may_do(refusal: &Refusal) -> bool {
    matches!(refusal.code, Code::MatchFull | Code::WrongPhase | Code::Moving | Code::Removed)
}

fn team_of(visit: &Visit) -> Option<Team> {
    if let Role::Newcomer(newcomer) = &visit.attach.role { newcomer.team } else { None }
}
