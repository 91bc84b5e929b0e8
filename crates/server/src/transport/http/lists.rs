//! The routes that list presets, live matches and results.

use std::sync::Arc;

use axum::Json;
use paintwar_game::Preset;
use paintwar_match::{Code, Refusal};
use paintwar_protocol::http::{MatchPage, PresetList, PresetSummary, ResultPage};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    answers::{Answer, Parameters, Reply},
    call::Call,
};
use crate::admission::Caller;

const DEFAULT_PAGE: usize = 50;
const MAX_PAGE: usize = 200;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Paging {
    /// The last page's `next`.
    #[serde(default)]
    after: String,
    /// The most entries. The default is 50.
    #[schemars(range(min = 1, max = MAX_PAGE))]
    limit: Option<usize>,
}

fn page(Parameters(paging): Parameters<Paging>) -> Result<(String, usize), Refusal> {
    let Paging { after, limit } = paging?;
    let limit = Some(limit.unwrap_or(DEFAULT_PAGE)).filter(|limit| (1..=MAX_PAGE).contains(limit));
    Ok((after, limit.ok_or_else(|| Code::BadRequest.because(format!("`limit` is from 1 to {MAX_PAGE}")))?))
}

pub async fn presets(call: Call) -> Answer<Json<PresetList>> {
    let summarise = |preset: Arc<Preset>| {
        let ((width, height), rules) = (preset.size(), preset.rules());
        PresetSummary {
            name: preset.name().into(),
            description: preset.description.clone(),
            width,
            height,
            teams: preset.teams(),
            players_per_team: rules.players_per_team,
            tick_rate: rules.tick_rate,
            duration_ticks: rules.duration_ticks,
            winning_score: rules.winning_score,
        }
    };
    Ok(Reply::json(&PresetList { presets: call.app.matchmaker.presets().into_iter().map(summarise).collect() }))
}

pub async fn matches(paging: Parameters<Paging>, call: Call) -> Answer<Json<MatchPage>> {
    let public_only = call.caller == Caller::Anonymous;
    if !public_only {
        call.require_admin()?;
    }
    let (after, limit) = page(paging)?;
    Ok(Reply::json(&call.app.matchmaker.list(public_only, &after, limit).await?))
}

pub async fn results(paging: Parameters<Paging>, call: Call) -> Answer<Json<ResultPage>> {
    call.require_admin()?;
    let (after, limit) = page(paging)?;
    Ok(Reply::json(&call.app.matchmaker.results(after, limit).await?))
}
