//! The routes that list, upload and delete presets.

use axum::{Json, extract::Path, http::StatusCode};
use paintwar_game::Preset;
use paintwar_protocol::http::{PresetList, PresetSource, PresetSummary};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    answers::{Answer, Reply},
    call::Call,
};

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
    }
}

pub async fn list(call: Call) -> Answer<Json<PresetList>> {
    Ok(Reply::json(&PresetList { presets: call.app.matchmaker.presets.all().iter().map(|it| summarise(it)).collect() }))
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
    Ok(Reply::json(&summarise(&*call.app.matchmaker.presets.upload(&name, call.parse()?).await?)))
}

pub async fn delete(Path(PresetPath { name }): Path<PresetPath>, call: Call) -> Answer<(), 204> {
    call.require_admin()?;
    call.app.matchmaker.presets.delete(&name).await?;
    Ok(Reply::of(StatusCode::NO_CONTENT))
}
