//! The route that makes a match.

use axum::Json;
use paintwar_game::{Game, Rules};
use paintwar_match::{Code, Key, Origin, Refusal, Setup};
use paintwar_protocol::http::{CreateMatch, CreatedMatch};
use paintwar_territory::{MAX_SIDE, MAX_TEAM};

use super::{
    answers::{Answer, Reply},
    call::Call,
    roster,
};
use crate::{
    driver::{Handle, Kind, Load},
    matchmaker::{Location, MatchOptions, retry_while_moving},
    off_the_runtime,
    transport::app::App,
};

const ROSTER_LOBBY_SECONDS: u32 = 60;

type Created = Reply<Json<CreatedMatch>, 201>;

fn bad(message: impl ToString) -> Refusal {
    Code::BadRequest.because(message)
}

pub async fn create(mut call: Call<Json<CreateMatch>>) -> Answer<Json<CreatedMatch>, 201> {
    call.require_admin()?;
    call.read_body().await?;
    let request = call.parse()?;
    Ok(retry_while_moving(|| find_or_open(&call, &request)).await?)
}

async fn find_or_open(call: &Call<Json<CreateMatch>>, request: &CreateMatch) -> Result<Created, Refusal> {
    let matchmaker = &call.app.matchmaker;
    let options = match &request.key {
        Some(key) => MatchOptions {
            request: Some(Key::of(&serde_json::to_string(request).unwrap_or_default()).text()),
            ..MatchOptions::new(call.app.admin_key.derive(&format!("create {key}")), request.private)
        },
        None => matchmaker.random_options(request.private),
    };
    // Whether it was private decides its id, so a key that was used either way is found.
    let earlier_kinds: &[bool] = if request.key.is_some() { &[false, true] } else { &[] };
    for &is_private in earlier_kinds {
        let setup = match matchmaker.locate(&options.source.id_and_code(is_private).0).await {
            Err(Refusal { code: Code::NotFound, .. }) => continue,
            Err(refusal) => return Err(refusal),
            Ok(Location::Elsewhere(url)) => return call.forward(&url).await,
            Ok(Location::Here(handle)) => handle.setup,
            Ok(Location::Finished(setup, _)) => setup,
        };
        if setup.request != options.request {
            return Err(Code::KeyReused.because("that `key` was used with another request"));
        }
        return Ok(created(&setup));
    }
    match open(&call.app, request, options).await {
        Ok(handle) => handle.confirm().await.map(|()| created(&handle.setup)),
        Err(refusal) if call.is_forwarded => Err(refusal),
        Err(refusal) => {
            let of_board = request.board.as_ref().map(|board| (board.width, board.height));
            let of_preset =
                request.preset.as_ref().and_then(|name| matchmaker.presets.get(name).ok()).map(|it| it.size());
            call.forward(&matchmaker.node_with_room(of_board.or(of_preset).unwrap_or_default(), refusal).await?).await
        }
    }
}

async fn open(app: &App, request: &CreateMatch, mut options: MatchOptions) -> Result<Handle, Refusal> {
    let matchmaker = &app.matchmaker;
    let CreateMatch { players_per_team, duration_seconds, overtime_seconds, winning_score, .. } = *request;
    let has_hosted_rules = players_per_team.or(duration_seconds).or(overtime_seconds).or(winning_score).is_some();
    let roster = request.roster.as_deref();
    match (&request.preset, &request.board) {
        _ if roster.is_some() && !app.settings.needs_jwt() => {
            Err(bad("a `roster` needs JWTs, and this server has no key for them"))
        }
        _ if request.lobby_seconds.is_some_and(|seconds| seconds > 3600) => Err(bad("`lobby_seconds` is at most 3600")),
        (Some(_), None) if request.tick_rate.is_some() => {
            Err(bad("`tick_rate` goes with `board`; a preset has its own"))
        }
        (Some(_), None) if has_hosted_rules => {
            Err(bad("`players_per_team`, `winning_score` and the timers go with `board`; a preset has its own"))
        }
        (Some(preset), None) => {
            options.forbids_rematch = !request.rematch.unwrap_or(roster.is_none());
            let seed = request.seed.as_deref().map(str::parse).transpose();
            let seed = seed.map_err(|_| bad("`seed` is a whole number below 2^64, as a string"))?;
            let preset = matchmaker.presets.get(preset)?;
            let teams = (1..=MAX_TEAM).filter(|&team| preset.has_team(team));
            let expected = roster.map(|it| roster::seat(it, teams, preset.rules().players_per_team));
            options.expected = expected.transpose().map_err(bad)?.unwrap_or_default();
            options.lobby_seconds = request.lobby_seconds.or(roster.map(|_| ROSTER_LOBBY_SECONDS));
            Ok(matchmaker.open_ordinary(&preset, Origin::Backend, options, (seed, request.clock), None)?.0)
        }
        (None, Some(_)) if request.rematch == Some(true) => Err(bad("`rematch` goes with `preset`")),
        (None, Some(_)) if request.seed.is_some() => Err(bad("`seed` goes with `preset`")),
        (None, Some(_)) if request.lobby_seconds.is_some() => Err(bad("`lobby_seconds` goes with `preset`")),
        (None, Some(board)) => {
            // A side that is too long is refused as such, when the board is built.
            let side = |tiles: u32| if tiles > MAX_SIDE { 0 } else { tiles };
            matchmaker
                .driver
                .registry
                .check_room(Kind::New, Load::of_board((side(board.width), side(board.height))))?;
            let (board, rules, engine) = (board.clone(), hosted_rules(request)?, app.settings.engine);
            let make = move || Game::hosted(&board.build().map_err(bad)?, &rules, engine).map_err(bad);
            let game = off_the_runtime(make).await.ok_or_else(|| Code::Damaged.because("the request failed"))??;
            let expected = roster
                .map(|it| roster::seat(it, game.territory().teams().iter().copied(), game.rules().players_per_team));
            options.expected = expected.transpose().map_err(bad)?.unwrap_or_default();
            matchmaker.open_hosted(game, request.clock, options)
        }
        _ => Err(bad("give either `preset` or `board`")),
    }
}

fn hosted_rules(request: &CreateMatch) -> Result<Rules, Refusal> {
    let tick_rate = request.tick_rate.unwrap_or(20);
    let ticks = |key: &str, seconds: Option<u32>| match seconds.unwrap_or(0) {
        seconds @ ..=86_400 => Ok(seconds.saturating_mul(tick_rate)),
        seconds => Err(bad(format!("`{key}` is {seconds}, but must be at most 86400"))),
    };
    Ok(Rules {
        tick_rate,
        duration_ticks: ticks("duration_seconds", request.duration_seconds)?,
        overtime_ticks: ticks("overtime_seconds", request.overtime_seconds)?,
        players_per_team: request.players_per_team.unwrap_or(0),
        winning_score: request.winning_score.unwrap_or(0),
        ..Rules::default()
    })
}

fn created(setup: &Setup) -> Created {
    Reply::json(&CreatedMatch { id: setup.id.clone(), host_token: setup.host_token(), code: setup.code.clone() })
}
