//! The routes that list, upload and delete presets.

use axum::{Json, extract::Path, http::StatusCode};
use paintwar_game::Preset;
use paintwar_protocol::http::{PresetDetail, PresetList, PresetSource, PresetSummary};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    answers::{Answer, Reply},
    call::Call,
};
use crate::admission::Caller;

#[derive(Deserialize, JsonSchema)]
pub struct PresetPath {
    name: String,
}

fn summarise(preset: &Preset) -> PresetSummary {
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
        ranked: preset.is_ranked,
        scripted: preset.script().is_some(),
        backend_only: preset.is_backend_only,
    }
}

pub async fn list(call: Call) -> Answer<Json<PresetList>> {
    let mut presets = call.app.matchmaker.presets.all();
    presets.retain(|preset| !preset.is_backend_only || call.caller == Caller::Admin);
    Ok(Reply::json(&PresetList { presets: presets.iter().map(|preset| summarise(preset)).collect() }))
}

pub async fn detail(Path(PresetPath { name }): Path<PresetPath>, call: Call) -> Answer<Json<PresetDetail>> {
    call.require_admin()?;
    Ok(Reply::json(&call.app.matchmaker.presets.detail(&name).await?))
}

pub async fn check(
    Path(PresetPath { name }): Path<PresetPath>,
    mut call: Call<Json<PresetSource>>,
) -> Answer<Json<PresetSummary>> {
    call.require_admin()?;
    call.read_body().await?;
    Ok(Reply::json(&summarise(&call.app.matchmaker.presets.check(&name, call.parse()?).await?)))
}

pub async fn get(Path(PresetPath { name }): Path<PresetPath>, call: Call) -> Answer<Json<PresetSource>> {
    call.require_admin()?;
    Ok(Reply::json(&call.app.matchmaker.presets.source(&name).await?))
}

pub async fn put(
    Path(PresetPath { name }): Path<PresetPath>,
    mut call: Call<Json<PresetSource>>,
) -> Answer<Json<PresetSummary>> {
    call.require_admin()?;
    call.read_body().await?;
    let preset = call.app.matchmaker.presets.upload(&name, call.parse()?).await?;
    call.record("publish", None, None, &name);
    Ok(Reply::json(&summarise(&preset)))
}

pub async fn delete(Path(PresetPath { name }): Path<PresetPath>, call: Call) -> Answer<(), 204> {
    call.require_admin()?;
    call.app.matchmaker.presets.delete(&name).await?;
    call.record("delete", None, None, &name);
    Ok(Reply::of(StatusCode::NO_CONTENT))
}
