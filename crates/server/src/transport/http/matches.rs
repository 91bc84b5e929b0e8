//! The routes that are about one match.

use std::sync::Arc;

use axum::{
    Json,
    extract::Path,
    http::{Method, StatusCode, header},
};
use paintwar_game::EndReason;
use paintwar_match::{Code, ManualTick, Refusal, Request, token_claims};
use paintwar_protocol::{
    Edit, Finish, Update,
    http::{CreatedMatch, MatchInfo, ReleaseSeat, RematchInfo, Step, StepAnswer},
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    answers::{Answer, Reply},
    call::Call,
};
use crate::{
    admission::{Caller, Cost},
    driver::Handle,
    matchmaker::{Location, Payer, Proof, StoredResult, retry_while_moving, without_subjects},
    replays::Asker,
};

#[derive(Deserialize, JsonSchema)]
pub struct MatchPath {
    pub id: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct PlayerPath {
    id: String,
    player: String,
}

pub enum Target {
    Live(Handle),
    Finished(Arc<StoredResult>),
}

impl Target {
    pub fn live(self) -> Result<Handle, Refusal> {
        if let Self::Live(handle) = self { Ok(handle) } else { Err(Refusal::finished()) }
    }
}

/// Whether it is worth taking in the caller's body, and looking for the match.
async fn may_be_entitled<B>(call: &Call<B>, id: &str) -> bool {
    match &call.caller {
        Caller::Admin => true,
        Caller::Host(token) if token_claims(token).0 != id => false,
        // Only the match's own node can tell for sure.
        Caller::Host(token) if call.method == Method::POST => match call.app.matchmaker.locate(id).await {
            Ok(Location::Here(Handle { setup, .. }) | Location::Finished(setup, _)) => setup.is_host(token),
            found => !found.is_err_and(|refusal| refusal.code == Code::NotFound),
        },
        Caller::Host(_) => true,
        Caller::Seat { token, .. } => call.method == Method::GET && token_claims(token).0 == id,
        Caller::Reader { only_match, .. } => {
            matches!(call.method, Method::GET | Method::HEAD) && only_match.as_ref().is_none_or(|only| only == id)
        }
        Caller::Stranger => false,
    }
}

/// Finds a match and checks the caller's right to it. Then `act` has it, unless another node does.
pub async fn on_match<B, T, const STATUS: u16, F>(
    id: &str,
    mut call: Call<B>,
    act: impl Fn(Target, Arc<Call<B>>) -> F,
) -> Answer<T, STATUS>
where
    F: Future<Output = Result<Reply<T, STATUS>, Refusal>>,
{
    if !may_be_entitled(&call, id).await {
        return Err(call.unauthorized().into());
    }
    if call.method == Method::POST {
        call.read_body().await?;
    }
    let call = Arc::new(call);
    let attempt = || async {
        let (setup, target) = match call.app.matchmaker.locate(id).await {
            Err(Refusal { code: Code::NotFound, .. }) if call.caller != Caller::Admin => {
                return Err(Refusal::bad_token());
            }
            Err(refusal) => return Err(refusal),
            Ok(Location::Elsewhere(url)) => return call.forward(&url).await,
            Ok(Location::Here(handle)) => (handle.setup.clone(), Target::Live(handle)),
            Ok(Location::Finished(setup, result)) => (setup, Target::Finished(result)),
        };
        let is_entitled = match &call.caller {
            Caller::Admin => true,
            Caller::Host(token) => setup.is_host(token),
            Caller::Seat { player, token } => {
                Proof::Seat { player: *player, token: token.clone() }.check(&setup).is_ok()
            }
            Caller::Reader { .. } => setup.is_public(),
            Caller::Stranger => false,
        };
        if is_entitled { act(target, call.clone()).await } else { Err(Refusal::bad_token()) }
    };
    let reply = retry_while_moving(attempt).await?;
    if let Caller::Host(token) = &call.caller
        && reply.is_success()
    {
        call.app.admission.note_host(token);
    }
    Ok(reply)
}

fn shown_to(caller: &Caller, info: MatchInfo) -> Reply<Json<MatchInfo>> {
    Reply::json(&match caller {
        Caller::Admin => info,
        Caller::Host(_) => {
            let (state, summary) = (info.state.clone(), info.summary.clone());
            MatchInfo { state, summary, ..without_subjects(info) }
        }
        Caller::Seat { .. } | Caller::Reader { .. } | Caller::Stranger => without_subjects(info),
    })
}

pub async fn rematch(Path(MatchPath { id }): Path<MatchPath>, call: Call) -> Answer<Json<RematchInfo>> {
    // The answer has a private rematch's code.
    if !matches!(call.caller, Caller::Seat { .. } | Caller::Admin) {
        return Err(call.unauthorized().into());
    }
    let id = &id;
    on_match(id, call, |_, call| async move {
        let player = if let Caller::Seat { player, .. } = call.caller { Some(player) } else { None };
        let (setup, info) = match call.app.matchmaker.find_rematch(id, player).await? {
            None => return Ok(Reply::json(&RematchInfo::default())),
            Some(Location::Elsewhere(url)) => return call.forward(&url).await,
            Some(Location::Here(handle)) => (handle.setup.clone(), handle.info(Request::Info).await?),
            Some(Location::Finished(setup, result)) => (setup, result.info.clone()),
        };
        let (phase, people) = (Some(info.summary.phase), info.summary.people);
        Ok(Reply::json(&RematchInfo { id: Some(setup.id.clone()), code: setup.code.clone(), phase, people }))
    })
    .await
}

pub async fn get(Path(MatchPath { id }): Path<MatchPath>, call: Call) -> Answer<Json<MatchInfo>> {
    // An answer may be megabytes, and is paid for afterwards. So an address's reads take turns, and each sees the debt
    // that those before it have left.
    let app = call.app.clone();
    let payer = if call.asker() == Asker::Public { call.account.name() } else { None };
    let _turn = app.read_turns.take(payer.as_ref()).await;
    if payer.is_some() {
        call.account.pay(Cost::NOTHING)?;
    }
    on_match(&id, call, |target, call| async move {
        match target {
            Target::Live(handle) => {
                if call.asker() != Asker::Public {
                    handle.ask(Request::KeepAlive).await?;
                }
                let request = if call.caller == Caller::Admin { Request::Inspect } else { Request::Info };
                Ok(shown_to(&call.caller, handle.info(request).await?))
            }
            Target::Finished(result) if call.asker() != Asker::Public => {
                Ok(shown_to(&call.caller, result.info.clone()))
            }
            Target::Finished(result) => {
                Ok(Reply::of(([(header::CONTENT_TYPE, "application/json")], result.public_json())))
            }
        }
    })
    .await
}

pub async fn step(Path(MatchPath { id }): Path<MatchPath>, call: Call<Json<Step>>) -> Answer<Json<StepAnswer>> {
    on_match(&id, call, |target, call| async move {
        let Step { edits, actions, state, tick, changes } = call.parse()?;
        let handle = match target {
            // The step that ended the match, sent again.
            Target::Finished(result) if tick == Some(result.tick) && result.tick > 0 => {
                let (phase, checksum) = changes.then_some((result.summary.phase, result.checksum)).unzip();
                let update = Update { tick: result.tick, phase, checksum, ..Update::default() };
                return Ok(Reply::json(&StepAnswer { update, incomplete: changes }));
            }
            Target::Live(_) | Target::Finished(_) => target.live()?,
        };
        let edits = Edit::convert(&edits).map_err(|fault| Code::BadRequest.because(fault))?;
        let answer = handle.step(ManualTick { edits, actions, state, tick, changes }).await?;
        Reply::long_json(answer.update.tiles.0.len(), answer).await
    })
    .await
}

async fn end_with(target: Target, request: Request, caller: &Caller) -> Result<Reply<Json<MatchInfo>>, Refusal> {
    let result = match target {
        // This is that call again, after its answer was lost.
        Target::Finished(result) if result.reason.as_deref() == Some(EndReason::Stopped.name()) => result.info.clone(),
        Target::Live(_) | Target::Finished(_) => target.live()?.info(request).await?,
    };
    Ok(shown_to(caller, result))
}

pub async fn end(Path(MatchPath { id }): Path<MatchPath>, call: Call) -> Answer<Json<MatchInfo>> {
    let id = id.as_str();
    on_match(id, call, |target, call| async move {
        let was_live = matches!(target, Target::Live(_));
        let reply = end_with(target, Request::End, &call.caller).await?;
        if was_live {
            call.record("end", Some(id), None, "");
        }
        Ok(reply)
    })
    .await
}

pub async fn finish(Path(MatchPath { id }): Path<MatchPath>, call: Call<Json<Finish>>) -> Answer<Json<MatchInfo>> {
    on_match(
        &id,
        call,
        |target, call| async move { end_with(target, Request::Finish(call.parse()?), &call.caller).await },
    )
    .await
}

pub async fn host(Path(MatchPath { id }): Path<MatchPath>, call: Call) -> Answer<Json<CreatedMatch>> {
    call.require_admin()?;
    on_match(&id, call, |target, _| async move {
        let setup = target.live()?.setup;
        let token = setup.host_token().ok_or_else(|| Code::NotAllowed.because("the match has no host or referee"))?;
        Ok(Reply::json(&CreatedMatch { id: setup.id.clone(), host_token: Some(token), code: setup.code.clone() }))
    })
    .await
}

pub async fn remove_player(Path(PlayerPath { id, player }): Path<PlayerPath>, call: Call) -> Answer<(), 204> {
    let (id, player) = (id.as_str(), player.as_str());
    on_match(id, call, |target, call| async move {
        let player = player.parse().map_err(|_| Code::NotFound.because("a player's id is a number"))?;
        let handle = target.live()?;
        let person = handle.info(Request::Info).await?.players.into_iter().find(|person| person.id == player);
        handle.ask(Request::Remove(player)).await?;
        call.record(
            "remove",
            Some(id),
            person.and_then(|person| person.subject).as_deref(),
            &format!("player {player}"),
        );
        Ok(Reply::of(StatusCode::NO_CONTENT))
    })
    .await
}

pub async fn release(Path(MatchPath { id }): Path<MatchPath>, call: Call<Json<ReleaseSeat>>) -> Answer<(), 204> {
    call.require_admin()?;
    on_match(&id, call, |target, call| async move {
        if let Target::Live(handle) = target {
            call.app.matchmaker.release(&handle, &call.parse()?.holder).await?;
        }
        Ok(Reply::of(StatusCode::NO_CONTENT))
    })
    .await
}

pub async fn replay(Path(MatchPath { id }): Path<MatchPath>, call: Call) -> Answer<Vec<u8>> {
    let id = id.as_str();
    on_match(id, call, |target, call| async move {
        // A match that has only just ended answers once its result is stored.
        if let Target::Live(handle) = target
            && handle.info(Request::Info).await?.reason.is_none()
        {
            return Err(Code::WrongPhase.because("the match has not finished"));
        }
        let replays = &call.app.matchmaker.replays;
        let (size, asker) = (replays.size(id).await?, call.asker());
        if asker != Asker::Admin {
            call.account.pay(Cost::of_bytes(size))?;
        }
        let name = format!("attachment; filename=\"{id}.replay\"");
        let headers = [(header::CONTENT_TYPE, "application/octet-stream"), (header::CONTENT_DISPOSITION, &name)];
        Ok(Reply::of((headers, replays.file(id, asker).await?)))
    })
    .await
}
