//! The routes that read a match's board. Large reads take turns, away from the threads that run matches.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{Json, extract::Path};
use paintwar_game::Game;
use paintwar_match::{self as core, Code, Refusal, Request, reading};
use paintwar_protocol::http::{Analysis, Tiles};
use paintwar_territory::{Engine, Rect, Team};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    answers::{Answer, Parameters, Reply},
    call::Call,
    matches::{MatchPath, Target, on_match},
};
use crate::{admission::Cost, off_the_runtime, replays::Asker};

/// Work on up to this many tiles takes about a millisecond at worst, and waits for no turn.
const SMALL_TILES: u64 = 160 * 160;
/// How long a finished match may take to play to its end.
const REPLAY_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Area {
    /// The left column. Without all four, the whole board is read.
    x: Option<u32>,
    /// The top row.
    y: Option<u32>,
    /// The width. The default is 1.
    w: Option<u32>,
    /// The height. The default is 1.
    h: Option<u32>,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Whose {
    /// The team to analyse.
    team: Team,
}

/// Charges for work on some tiles, and then does it.
async fn on_tiles<T: Send + 'static>(
    call: &Call,
    tiles: u64,
    work: impl Future<Output = Result<T, Refusal>> + Send + 'static,
) -> Result<T, Refusal> {
    if call.asker() == Asker::Public {
        call.account.pay(Cost::of_tiles(tiles))?;
    }
    if tiles <= SMALL_TILES { work.await } else { call.app.matchmaker.replays.in_turn(call.asker(), work).await }
}

fn failed() -> Refusal {
    Code::Damaged.because("the request failed")
}

/// Reads a finished match, whose last board only its replay has.
async fn at_the_end<T: Send + 'static>(
    call: Arc<Call>,
    id: &str,
    read: impl FnOnce(&Game) -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    let (replays, asker) = (&call.app.matchmaker.replays, call.asker());
    let size = replays.size(id).await?;
    if asker == Asker::Public {
        call.account.pay(Cost::ATTEMPT).and_then(|()| call.account.pay(Cost::of_bytes(size)))?;
    }
    let replay = replays.replay(id, asker).await?;
    let play = move || {
        let (began, damaged) = (Instant::now(), |error| Refusal::unplayable(&error));
        let mut playback = replay.play(Engine::default()).map_err(damaged)?;
        while playback.advance().map_err(damaged)? {
            if began.elapsed() > REPLAY_PATIENCE {
                return Err(Code::TooLarge.because("the match is too long to play through here: download its replay"));
            }
        }
        read(playback.game())
    };
    replays.in_turn(asker, async { off_the_runtime(play).await.ok_or_else(failed)? }).await
}

pub async fn tiles(Path(MatchPath { id }): Path<MatchPath>, area: Parameters<Area>, call: Call) -> Answer<Json<Tiles>> {
    let (id, area) = (id.as_str(), &area.0);
    on_match(id, call, |target, call| async move {
        let (width, height) = match &target {
            Target::Live(handle) => (handle.setup.width, handle.setup.height),
            Target::Finished(result) => (result.summary.width, result.summary.height),
        };
        let rect = match area.clone()? {
            Area { x: None, y: None, w: None, h: None } => Rect::new(0, 0, width, height),
            Area { x: Some(x), y: Some(y), w, h } => Rect::new(x, y, w.unwrap_or(1), h.unwrap_or(1)),
            _ => return Err(Code::BadRequest.because("a rectangle needs `x` and `y`")),
        };
        let tiles = match target {
            Target::Finished(_) => at_the_end(call, id, move |game| reading::tiles(game, rect)).await?,
            Target::Live(handle) => {
                if call.asker() != Asker::Public {
                    handle.ask(Request::KeepAlive).await?;
                }
                let (size, ask) =
                    (rect.area().min(handle.setup.tiles()), async move { handle.ask(Request::Tiles(rect)).await });
                let core::Answer::Tiles(tiles) = on_tiles(&call, size, ask).await? else { return Err(failed()) };
                *tiles
            }
        };
        Reply::long_json(tiles.tiles.0.len(), tiles).await
    })
    .await
}

pub async fn analysis(
    Path(MatchPath { id }): Path<MatchPath>,
    whose: Parameters<Whose>,
    call: Call,
) -> Answer<Json<Analysis>> {
    let (id, whose) = (id.as_str(), &whose.0);
    on_match(id, call, |target, call| async move {
        if call.asker() == Asker::Public {
            return Err(Refusal::bad_token());
        }
        let team = whose.clone()?.team;
        let Target::Live(handle) = target else {
            return Ok(Reply::json(&at_the_end(call, id, move |game| reading::analysis(game, team)).await?));
        };
        let size = handle.setup.tiles();
        let work = async move {
            let core::Answer::Checkpoint(saved) = handle.ask(Request::Checkpoint(team)).await? else {
                return Err(failed());
            };
            let analyse =
                move || reading::analysis(&Game::restore(&saved, Engine::Reference).map_err(|_| failed())?, team);
            off_the_runtime(analyse).await.ok_or_else(failed)?
        };
        Ok(Reply::json(&on_tiles(&call, size, work).await?))
    })
    .await
}
