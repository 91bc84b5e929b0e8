//! The routes that list, make and lift bans.

use axum::{Json, extract::Path, http::StatusCode};
use paintwar_protocol::http::{Ban, BanList, CreateBan};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    answers::{Answer, Reply},
    call::Call,
};

#[derive(Deserialize, JsonSchema)]
pub struct BanPath {
    id: String,
}

pub async fn list(call: Call) -> Answer<Json<BanList>> {
    call.require_admin()?;
    Ok(Reply::json(&BanList { bans: call.app.admission.bans.list().await? }))
}

pub async fn create(mut call: Call<Json<CreateBan>>) -> Answer<Json<Ban>, 201> {
    call.require_admin()?;
    call.read_body().await?;
    Ok(Reply::json(&call.app.admission.bans.add(call.parse()?).await?))
}

pub async fn lift(Path(BanPath { id }): Path<BanPath>, call: Call) -> Answer<(), 204> {
    call.require_admin()?;
    call.app.admission.bans.lift(&id).await?;
    Ok(Reply::of(StatusCode::NO_CONTENT))
}
