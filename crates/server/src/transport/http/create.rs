//! The route that makes a match.

use axum::Json;
use paintwar_game::{Game, Rules, Scored};
use paintwar_match::{Code, Guest, Key, Origin, Refusal, Setup};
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
const MAX_TAG_BYTES: usize = 256;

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
            let of_preset = request
                .preset
                .as_ref()
                .or(request.map_of.as_ref())
                .and_then(|name| matchmaker.presets.get(name).ok())
                .map(|it| it.size());
            call.forward(&matchmaker.node_with_room(of_board.or(of_preset).unwrap_or_default(), refusal).await?).await
        }
    }
}

async fn open(app: &App, request: &CreateMatch, mut options: MatchOptions) -> Result<Handle, Refusal> {
    if request.tag.as_ref().is_some_and(|tag| tag.len() > MAX_TAG_BYTES) {
        return Err(bad(format!("`tag` is at most {MAX_TAG_BYTES} bytes")));
    }
    options.tag.clone_from(&request.tag);
    if request.roster.is_some() && !app.settings.needs_jwt() {
        return Err(bad("a `roster` needs JWTs, and this server has no key for them"));
    }
    match (&request.preset, &request.board, &request.map_of) {
        (Some(preset), None, None) => open_ordinary(app, preset, request, options).await,
        (None, Some(_), None) | (None, None, Some(_)) => open_hosted(app, request, options).await,
        _ => Err(bad("give one of `preset`, `board` and `map_of`")),
    }
}

/// Refuses the first key that was given, of those that this kind of match does not take.
fn refuse_given(keys: &[(&str, bool)], why: &str) -> Result<(), Refusal> {
    match keys.iter().find(|(_, is_given)| *is_given) {
        Some((key, _)) => Err(bad(format!("`{key}` {why}"))),
        None => Ok(()),
    }
}

fn seed_of(request: &CreateMatch) -> Result<Option<u64>, Refusal> {
    let seed = request.seed.as_deref().map(str::parse).transpose();
    seed.map_err(|_| bad("`seed` is a whole number below 2^64, as a string"))
}

fn scored(request: &CreateMatch) -> Option<Scored> {
    request.score.map(|score| match score {
        paintwar_protocol::Scored::Tiles => Scored::Tiles,
        paintwar_protocol::Scored::Points => Scored::Points,
    })
}

async fn open_ordinary(
    app: &App,
    name: &str,
    request: &CreateMatch,
    mut options: MatchOptions,
) -> Result<Handle, Refusal> {
    let hosted_keys = [
        ("tick_rate", request.tick_rate.is_some()),
        ("players_per_team", request.players_per_team.is_some()),
        ("duration_seconds", request.duration_seconds.is_some()),
        ("overtime_seconds", request.overtime_seconds.is_some()),
        ("winning_score", request.winning_score.is_some()),
        ("teams", !request.teams.is_empty()),
        ("min_players", request.min_players.is_some()),
    ];
    refuse_given(&hosted_keys, "goes with `board`; a preset has its own")?;
    if request.lobby_seconds.is_some_and(|seconds| seconds > 3600) {
        return Err(bad("`lobby_seconds` is at most 3600"));
    }
    let mut preset = app.matchmaker.presets.get(name)?;
    if request.referee {
        refuse_given(
            &[("rematch", request.rematch == Some(true))],
            "cannot go with `referee`: make the next match yourself",
        )?;
        let refereed = preset.with_host_as_referee().map_err(bad)?;
        preset = refereed.scored_by(scored(request).unwrap_or(preset.rules().scored)).into();
    } else {
        refuse_given(&[("score", request.score.is_some())], "goes with `board` or `referee`")?;
    }
    if let Some(roster) = &request.roster {
        let teams = (1..=MAX_TEAM).filter(|&team| preset.has_team(team));
        options.expected = roster::seat(roster, teams, preset.rules().players_per_team).map_err(bad)?;
        options.lobby_seconds = Some(ROSTER_LOBBY_SECONDS);
    }
    if request.ranked {
        if options.expected.iter().all(|expected| expected.team == options.expected[0].team) {
            return Err(bad("`ranked` needs a `roster` with people on two teams or more"));
        }
        refuse_given(&[("rematch", request.rematch == Some(true))], "cannot go with `ranked`")?;
        let mut subjects = Vec::new();
        for expected in &options.expected {
            if let Guest::Subject(subject) = &expected.guest {
                subjects.push(subject.clone());
            }
        }
        options.stakes = Some(app.matchmaker.stakes(&preset, subjects).await?);
        preset = preset.for_ranked_match().into();
    }
    if preset.is_backend_only {
        refuse_given(&[("rematch", request.rematch == Some(true))], "cannot go with a preset that is `backend_only`")?;
    }
    options.forbids_rematch = !request.rematch.unwrap_or(request.roster.is_none());
    options.lobby_seconds = request.lobby_seconds.or(options.lobby_seconds);
    Ok(app.matchmaker.open_ordinary(&preset, Origin::Backend, options, (seed_of(request)?, request.clock), None)?.0)
}

async fn open_hosted(app: &App, request: &CreateMatch, mut options: MatchOptions) -> Result<Handle, Refusal> {
    let preset_keys = [
        ("rematch", request.rematch == Some(true)),
        ("seed", request.seed.is_some() && request.map_of.is_none()),
        ("lobby_seconds", request.lobby_seconds.is_some()),
        ("referee", request.referee),
        ("ranked", request.ranked),
    ];
    refuse_given(&preset_keys, "goes with `preset`")?;
    let preset = request.map_of.as_ref().map(|name| app.matchmaker.presets.get(name)).transpose()?;
    let board = request.board.clone().unwrap_or_default();
    // A side that is too long is refused as such, when the board is built.
    let side = |tiles: u32| if tiles > MAX_SIDE { 0 } else { tiles };
    let size = preset.as_ref().map_or((side(board.width), side(board.height)), |preset| preset.size());
    app.matchmaker.driver.registry.check_room(Kind::New, Load::of_board(size))?;

    let (rules, engine) = (hosted_rules(request)?, app.settings.engine);
    let seed = seed_of(request)?.unwrap_or_else(|| options.source.derive("map").seed());
    let make = move || {
        let board = match preset {
            Some(preset) => preset.board(seed).map_err(bad)?,
            None => board.build().map_err(bad)?,
        };
        Game::hosted(&board, &rules, engine).map_err(bad)
    };
    let game = off_the_runtime(make).await.ok_or_else(|| Code::Damaged.because("the request failed"))??;
    if let Some(roster) = &request.roster {
        let (teams, seats) = (game.open_teams().into_iter(), game.rules().players_per_team);
        options.expected = roster::seat(roster, teams, seats).map_err(bad)?;
    }
    app.matchmaker.open_hosted(game, request.clock, options)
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
        scored: scored(request).unwrap_or_default(),
        seated_teams: request.teams.clone(),
        min_players: request.min_players.unwrap_or(0),
        ..Rules::default()
    })
}

fn created(setup: &Setup) -> Created {
    Reply::json(&CreatedMatch { id: setup.id.clone(), host_token: setup.host_token(), code: setup.code.clone() })
}
