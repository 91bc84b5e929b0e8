//! The routes for matches and results.

use std::sync::Arc;

use axum::{
    extract::{Path, Query, State, rejection::QueryRejection},
    http::{Method, StatusCode, header},
    response::{IntoResponse, Response},
};
use paintwar_game::{Game, Replay};
use paintwar_protocol::{
    Edit,
    http::{Clock, CreateMatch, CreatedMatch, MatchInfo, MatchPage, ResultPage, Step, Stepped},
};
use serde::Deserialize;

use super::{App, Call, Caller, json};
use crate::{
    hub::{Naming, Place, retry_while_moving},
    refusal::{Code, Refusal},
    room::{
        Handle, Request,
        meta::{Origin, Setup, join_segments},
    },
    secrets::{Key, token_claims},
};

const DEFAULT_PAGE: usize = 50;
pub const MAX_PAGE: usize = 200;

type Answer = Result<Response, Refusal>;

fn bad(message: impl ToString) -> Refusal {
    Code::BadRequest.because(message)
}

async fn off_the_runtime<T: Send + 'static>(
    job: impl FnOnce() -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    tokio::task::spawn_blocking(job).await.unwrap_or_else(|_| Err(Code::Damaged.because("the request failed")))
}

pub async fn create(State(app): State<Arc<App>>, mut call: Call) -> Answer {
    call.require_admin()?;
    call.read_body().await?;
    let request: CreateMatch = call.parse()?;
    let hub = &app.hub;
    let naming = || match &request.key {
        Some(key) => Naming {
            source: app.admin_key.derive(&format!("create {key}")),
            is_private: request.private,
            request: Some(Key::of(&serde_json::to_string(&request).unwrap_or_default()).text()),
        },
        None => hub.random_naming(request.private),
    };
    retry_while_moving(|| async {
        let naming = naming();
        // Whether it was private decides its id, so a key that was used either way is found.
        for is_private in [false, true].into_iter().filter(|_| request.key.is_some()) {
            let setup = match hub.locate(&naming.source.id_and_code(is_private).0).await {
                Err(Refusal { code: Code::NotFound, .. }) => continue,
                Err(refusal) => return Err(refusal),
                Ok(Place::Elsewhere(url)) => return app.forward(&url, &call).await,
                Ok(Place::Here(handle)) => handle.ask(Request::Created).await.map(|()| handle.setup)?,
                Ok(Place::Finished(setup, _)) => setup,
            };
            if setup.request != naming.request {
                return Err(Code::KeyReused.because("that `key` was used with another request"));
            }
            return Ok(created(&setup));
        }
        match open(&app, &request, naming).await {
            Ok(handle) => handle.ask(Request::Created).await.map(|()| created(&handle.setup)),
            Err(refusal) if call.is_forwarded => Err(refusal),
            Err(refusal) => {
                let of_board = request.board.as_ref().map(|board| (board.width, board.height));
                let of_preset =
                    request.preset.as_ref().and_then(|name| hub.preset(name).ok()).map(|preset| preset.size());
                let size = of_board.or(of_preset).unwrap_or_default();
                app.forward(&hub.node_with_room(size, refusal).await?, &call).await
            }
        }
    })
    .await
}

async fn open(app: &App, request: &CreateMatch, naming: Naming) -> Result<Handle, Refusal> {
    let hub = &app.hub;
    match (&request.preset, &request.board) {
        (Some(_), None) if request.clock == Clock::Manual || request.tick_rate.is_some() => {
            Err(bad("a manual `clock` and `tick_rate` go with `board`; a preset has its own"))
        }
        (Some(preset), None) => {
            let seed = request.seed.as_deref().map(str::parse).transpose();
            let seed = seed.map_err(|_| bad("`seed` is a whole number below 2^64, as a string"))?;
            Ok(hub.open_ordinary(hub.preset(preset)?, Origin::Backend, naming, seed)?.0)
        }
        (None, Some(_)) if request.seed.is_some() => Err(bad("`seed` goes with `preset`")),
        (None, Some(board)) => {
            let side = |tiles: u32| u64::from(if tiles > paintwar_territory::MAX_SIDE { 0 } else { tiles });
            hub.registry.has_room(side(board.width) * side(board.height))?;
            let (board, tick_rate, engine) = (board.clone(), request.tick_rate.unwrap_or(20), hub.config.engine);
            let make = move || Game::hosted(&board.build().map_err(bad)?, tick_rate, engine).map_err(bad);
            hub.open_hosted(off_the_runtime(make).await?, request.clock, naming)
        }
        _ => Err(bad("give either `preset` or `board`")),
    }
}

fn created(setup: &Setup) -> Response {
    let body = CreatedMatch { id: setup.id.clone(), host_token: setup.host_token(), code: setup.code.clone() };
    (StatusCode::CREATED, json(&body)).into_response()
}

/// Finds a match and checks the caller's right to it. Then `act` has it, unless another node does.
async fn on_match<F>(
    app: &App,
    id: &str,
    mut call: Call,
    act: impl Fn(Result<Handle, MatchInfo>, Arc<Call>) -> F,
) -> Answer
where
    F: Future<Output = Answer>,
{
    let is_read = matches!(call.method, Method::GET | Method::HEAD);
    let may_be_entitled = match &call.caller {
        Caller::Admin => true,
        Caller::Bearer(token) if token_claims(token).0 != id => false,
        // The token is checked before a body is taken in, unless only another node can check it.
        Caller::Bearer(token) if call.method == Method::POST => match app.hub.locate(id).await {
            Ok(Place::Here(Handle { setup, .. }) | Place::Finished(setup, _)) => setup.is_host(token),
            found => !found.is_err_and(|refusal| refusal.code == Code::NotFound),
        },
        Caller::Bearer(_) => true,
        Caller::Anonymous => is_read,
    };
    if !may_be_entitled {
        return Err(Refusal::bad_token());
    }
    if call.method == Method::POST {
        call.read_body().await?;
    }
    let call = Arc::new(call);
    retry_while_moving(|| async {
        let (setup, target) = match app.hub.locate(id).await {
            Err(Refusal { code: Code::NotFound, .. }) if call.caller != Caller::Admin => {
                return Err(Refusal::bad_token());
            }
            Err(refusal) => return Err(refusal),
            Ok(Place::Elsewhere(url)) => return app.forward(&url, &call).await,
            Ok(Place::Here(handle)) => (handle.setup.clone(), Ok(handle)),
            Ok(Place::Finished(setup, result)) => (setup, Err(*result)),
        };
        match &call.caller {
            Caller::Bearer(token) if !setup.is_host(token) => Err(Refusal::bad_token()),
            Caller::Anonymous if !setup.is_public() => Err(Refusal::bad_token()),
            _ => act(target, call.clone()).await,
        }
    })
    .await
}

pub async fn get(State(app): State<Arc<App>>, Path(id): Path<String>, call: Call) -> Answer {
    on_match(&app, &id, call, |target, call| async move {
        let is_host = call.caller != Caller::Anonymous;
        let mut info = match target {
            Ok(handle) => handle.ask(|reply| Request::Info { is_host, reply }).await?,
            Err(result) => result,
        };
        if call.caller != Caller::Admin {
            info.players.iter_mut().for_each(|player| player.subject = None);
        }
        Ok(json(&info))
    })
    .await
}

pub async fn step(State(app): State<Arc<App>>, Path(id): Path<String>, call: Call) -> Answer {
    on_match(&app, &id, call, |target, call| async move {
        let Step { edits, tick, .. } = call.parse()?;
        let (handle, edits) = (target.map_err(|_| Refusal::finished())?, Edit::convert(&edits).map_err(bad)?);
        Ok(json(&Stepped { tick: handle.ask(|reply| Request::Step { edits, tick, reply }).await? }))
    })
    .await
}

pub async fn end(State(app): State<Arc<App>>, Path(id): Path<String>, call: Call) -> Answer {
    on_match(&app, &id, call, |target, _| async {
        Ok(json(&target.map_err(|_| Refusal::finished())?.ask(Request::End).await?))
    })
    .await
}

pub async fn remove_player(
    State(app): State<Arc<App>>,
    Path((id, player)): Path<(String, String)>,
    call: Call,
) -> Answer {
    call.require_admin()?;
    let player = player.parse().map_err(|_| Code::NotFound.because("a player's id is a number"))?;
    on_match(&app, &id, call, |target, _| async move {
        target.map_err(|_| Refusal::finished())?.ask(|reply| Request::Remove(player, reply)).await?;
        Ok(StatusCode::NO_CONTENT.into_response())
    })
    .await
}

pub async fn replay(State(app): State<Arc<App>>, Path(id): Path<String>, call: Call) -> Answer {
    let (app, id) = (&*app, id.as_str());
    on_match(app, id, call, |target, _| async move {
        // A match that has only just ended answers once its result is stored.
        if let Ok(handle) = target
            && handle.ask(|reply| Request::Info { is_host: false, reply }).await?.reason.is_none()
        {
            return Err(Code::WrongPhase.because("the match has not finished"));
        }
        // A task of its own keeps its turn until the work is done, even if the caller has gone.
        let (turn, hub, owned_id) = (app.replay_turns.clone().acquire_owned().await, app.hub.clone(), id.to_owned());
        let packing = tokio::spawn(async move {
            let (_turn, segments) = (turn, hub.journal_of(&owned_id).await?);
            off_the_runtime(move || {
                Ok(Replay::encode(&join_segments(&segments).map_err(|error| Code::Damaged.because(error))?))
            })
            .await
        });
        let name = format!("attachment; filename=\"{id}.replay\"");
        let headers = [(header::CONTENT_TYPE, "application/octet-stream"), (header::CONTENT_DISPOSITION, &name)];
        Ok((headers, packing.await.map_err(|_| Refusal::stopping())??).into_response())
    })
    .await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Paging {
    #[serde(default)]
    after: String,
    limit: Option<usize>,
}

fn paging(query: Result<Query<Paging>, QueryRejection>) -> Result<(String, usize), Refusal> {
    let Query(Paging { after, limit }) = query.map_err(|rejection| bad(rejection.body_text()))?;
    let limit = Some(limit.unwrap_or(DEFAULT_PAGE)).filter(|limit| (1..=MAX_PAGE).contains(limit));
    Ok((after, limit.ok_or_else(|| bad(format!("`limit` is from 1 to {MAX_PAGE}")))?))
}

fn parse_stored<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, Refusal> {
    serde_json::from_str(text)
        .map_err(|error| Code::Damaged.because(format!("the store holds a damaged entry: {error}")))
}

pub async fn list(State(app): State<Arc<App>>, query: Result<Query<Paging>, QueryRejection>, call: Call) -> Answer {
    let public_only = call.caller == Caller::Anonymous;
    if !public_only {
        call.require_admin()?;
    }
    let (after, limit) = paging(query)?;
    let matches = match &app.hub.cluster {
        Some(cluster) => cluster
            .valkey
            .list(public_only, &after, limit)
            .await?
            .iter()
            .map(|text| parse_stored(text))
            .collect::<Result<_, _>>()?,
        None => app.hub.registry.list(public_only, &after, limit),
    };
    let next = matches.get(limit - 1).map(|last| last.id.clone());
    Ok(json(&MatchPage { matches, next }))
}

pub async fn results(State(app): State<Arc<App>>, query: Result<Query<Paging>, QueryRejection>, call: Call) -> Answer {
    call.require_admin()?;
    let (after, limit) = paging(query)?;
    let page = app.hub.store.results(&after, limit).await?;
    let results = page.iter().map(|(_, text)| parse_stored(text)).collect::<Result<_, _>>()?;
    Ok(json(&ResultPage { results, next: page.last().map_or(after, |(cursor, _)| cursor.clone()) }))
}
