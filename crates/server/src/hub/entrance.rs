//! A connection's first message: who it is, which match it wants, and whether it may.

use std::sync::Arc;

use paintwar_game::Preset;
use paintwar_protocol::{ClientMessage, Join, Redirect, Watch};

use super::{Hub, Place, Reservation, retry_while_moving};
use crate::{
    feeds::Wish,
    identity::{Claims, check_name},
    lock,
    refusal::{Code, Refusal},
    room::{
        Handle, Peer, Request, Role,
        meta::{Origin, Setup},
    },
    secrets::{id_of_code, same, tidy_code, token_claims},
};

/// How many lobbies a quick join tries before it makes its own. One may have no seat on the team it wants.
const LOBBY_TRIES: usize = 16;

pub enum Entrance {
    Admitted(Handle),
    Redirected(Redirect),
}

fn redirect(node_url: &str, match_id: Option<String>) -> Entrance {
    Entrance::Redirected(Redirect { url: format!("{node_url}/v1/ws"), match_id })
}

/// What a connection asks of whichever match it reaches.
struct Visit<'a> {
    peer: &'a Peer,
    role: Role,
    wish: Wish,
}

impl Visit<'_> {
    async fn attach(&self, handle: Handle, reservation: Option<Reservation>) -> Result<Entrance, Refusal> {
        let (peer, role, wish) = (self.peer.clone(), self.role.clone(), self.wish);
        handle.ask(|reply| Request::Attach { peer, role, wish, reservation, reply }).await?;
        Ok(Entrance::Admitted(handle))
    }
}

impl Hub {
    pub async fn enter(self: &Arc<Self>, first: ClientMessage, peer: &Peer) -> Result<Entrance, Refusal> {
        let hide_absence =
            |refusal: Refusal| if refusal.code == Code::NotFound { Refusal::bad_token() } else { refusal };
        match first {
            ClientMessage::Join(join) => self.join(join, peer).await,
            ClientMessage::Watch(Watch { match_id, code, feed, rate, jwt, view, .. }) => {
                let target = Target::new(match_id, code, &self.verifier.claims(jwt.as_deref())?)?;
                let target = target.ok_or_else(|| Code::BadRequest.because("`watch` needs a `match` or a `code`"))?;
                let visit = Visit { peer, role: Role::Watcher, wish: Wish { feed, rate, view } };
                self.visit(&target.id, &visit, |setup| target.check(setup)).await
            }
            ClientMessage::Resume(resume) => {
                let (id, Some(player)) = token_claims(&resume.token) else { return Err(Refusal::bad_token()) };
                let visit =
                    Visit { peer, role: Role::Player(player), wish: Wish { view: resume.view, ..Wish::default() } };
                let check = |setup: &Setup| require(same(&setup.key.seat_token(id, player), &resume.token));
                self.visit(id, &visit, check).await.map_err(hide_absence)
            }
            ClientMessage::Host(host) => {
                let visit = Visit { peer, role: Role::Host, wish: Wish { feed: host.feed, rate: 0, view: host.view } };
                let check = |setup: &Setup| require(setup.is_host(&host.token));
                self.visit(token_claims(&host.token).0, &visit, check).await.map_err(hide_absence)
            }
            ClientMessage::Unknown => Err(Code::UnknownType.because("the message's `type` is not known")),
            _ => Err(Code::BadRequest.because("the first message is `join`, `watch`, `resume` or `host`")),
        }
    }

    async fn visit(
        self: &Arc<Self>,
        id: &str,
        visit: &Visit<'_>,
        check: impl Fn(&Setup) -> Result<(), Refusal>,
    ) -> Result<Entrance, Refusal> {
        retry_while_moving(|| async {
            match self.locate(id).await? {
                Place::Elsewhere(url) => Ok(redirect(&url, None)),
                Place::Here(handle) => {
                    check(&handle.setup)?;
                    // In a cluster a quick join is sent to a lobby by its id, and may lose the race for it.
                    let may_be_quick = self.is_in_cluster() && handle.setup.origin == Origin::QuickJoin;
                    visit.attach(handle, None).await.map_err(|refusal| match refusal.code {
                        Code::MatchFull | Code::WrongPhase if may_be_quick => Code::LobbyGone.because(refusal.message),
                        _ => refusal,
                    })
                }
                Place::Finished(setup, _) => {
                    check(&setup)?;
                    if !matches!(visit.role, Role::Watcher) {
                        return Err(Refusal::finished());
                    }
                    visit.attach(self.open_playback(setup).await?, None).await
                }
            }
        })
        .await
    }

    async fn join(self: &Arc<Self>, join: Join, peer: &Peer) -> Result<Entrance, Refusal> {
        let claims = self.verifier.claims(join.jwt.as_deref())?;
        let names_a_match = join.match_id.is_some() || join.code.is_some();
        let target = Target::new(join.match_id, join.code, &claims)?;
        let name = check_name(claims.name.or(join.name), self.config.max_name_chars)?;
        let team = claims.team.or(Some(join.team)).filter(|&team| team != 0);
        let wish = Wish { view: join.view, ..Wish::default() };
        let visit = Visit { peer, role: Role::Newcomer { name, team, subject: claims.sub }, wish };
        match (target, join.preset) {
            (Some(_), Some(_)) if names_a_match => {
                Err(Code::BadRequest.because("`join` takes a `preset` or a match, not both"))
            }
            (Some(target), _) => self.visit(&target.id, &visit, |setup| target.check(setup)).await,
            (None, Some(preset)) if join.private => {
                let preset = self.preset(&preset)?;
                let opened = self.open_ordinary(preset, Origin::Player, self.random_naming(true), None);
                self.join_opened(opened, preset, &visit).await
            }
            (None, Some(preset)) => self.quick_join(self.preset(&preset)?, &visit).await,
            (None, None) => Err(Code::BadRequest.because("`join` needs a `preset`, a `match` or a `code`")),
        }
    }

    async fn quick_join(self: &Arc<Self>, preset: &Arc<Preset>, visit: &Visit<'_>) -> Result<Entrance, Refusal> {
        let team = if let Role::Newcomer { team, .. } = visit.role { team } else { None };
        let mut tried = Vec::new();
        let opened = loop {
            let reserve = || (tried.len() < LOBBY_TRIES).then(|| self.registry.reserve(preset.name(), &tried))?;
            let reserved = reserve();
            if let (None, Some(cluster)) = (&reserved, &self.cluster)
                && let Some((id, url)) = cluster.valkey.take_seat(preset.name(), team).await?
            {
                return Ok(redirect(&url, Some(id)));
            }
            let (handle, reservation) = {
                let _turn = lock(&self.lobby_opening);
                match reserved.or_else(reserve) {
                    Some(reserved) => reserved,
                    None => break self.open_ordinary(preset, Origin::QuickJoin, self.random_naming(false), None),
                }
            };
            tried.push(handle.setup.id.clone());
            match visit.attach(handle, Some(reservation)).await {
                Err(Refusal { code: Code::MatchFull | Code::WrongPhase | Code::Moving, .. }) => {}
                outcome => return outcome,
            }
        };
        self.join_opened(opened, preset, visit).await
    }

    /// Enters a match that was opened for this visit, or goes to a node that has room for one.
    async fn join_opened(
        &self,
        opened: Result<(Handle, Option<Reservation>), Refusal>,
        preset: &Preset,
        visit: &Visit<'_>,
    ) -> Result<Entrance, Refusal> {
        match opened {
            Ok((handle, reservation)) => visit.attach(handle, reservation).await,
            Err(refusal) => Ok(redirect(&self.node_with_room(preset.size(), refusal).await?, None)),
        }
    }
}

fn require(is_right: bool) -> Result<(), Refusal> {
    if is_right { Ok(()) } else { Err(Refusal::bad_token()) }
}

/// The match that a `join` or a `watch` names.
struct Target {
    id: String,
    code: Option<String>,
}

impl Target {
    fn new(id: Option<String>, code: Option<String>, claims: &Claims) -> Result<Option<Self>, Refusal> {
        let code = code.as_deref().map(tidy_code);
        let named = id.or_else(|| code.as_deref().map(id_of_code));
        if named.is_some() && claims.match_id.is_some() && named != claims.match_id {
            return Err(Code::Unauthorized.because("the JWT is for another match"));
        }
        Ok(named.or_else(|| claims.match_id.clone()).map(|id| Self { id, code }))
    }

    fn check(&self, setup: &Setup) -> Result<(), Refusal> {
        if setup.admits(self.code.as_deref()) {
            Ok(())
        } else {
            Err(Code::Unauthorized.because("the match needs its code"))
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use paintwar_protocol::Format;
    use paintwar_store::Memory;

    use super::*;
    use crate::{Config, outbox::Outbox, secrets::Key};

    /// A spare lobby is filled by whoever comes next, so the count is checked after every pair.
    #[test]
    fn two_who_join_at_once_share_a_lobby() {
        let duel = Preset::parse("duel", "map = { width = 8, height = 8, teams = 2, base_size = 1 }").unwrap();
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let _entered = runtime.enter();
        let store = Arc::new(Memory::results_only());
        let hub = Hub::new(Config::default(), vec![duel], store, None, Key::of("race")).unwrap();
        let gate = Barrier::new(2);
        let join = || {
            let peer = Peer { id: hub.next_connection(), outbox: Outbox::new(Format::Json, 1 << 16, None) };
            gate.wait();
            runtime.block_on(hub.enter(ClientMessage::Join(Join::preset("duel")), &peer)).unwrap();
        };
        for pairs in 1..=300 {
            std::thread::scope(|scope| drop([scope.spawn(join), scope.spawn(join)]));
            assert_eq!(hub.metrics.matches.get(), pairs);
        }
    }
}
