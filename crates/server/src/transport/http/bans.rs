//! The routes that list, make and lift bans.

use axum::{Json, extract::Path, http::StatusCode};
use paintwar_protocol::http::{Ban, BanList, CreateBan};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    answers::{Answer, Parameters, Reply},
    call::Call,
    lists::{Paging, page_size},
};

#[derive(Deserialize, JsonSchema)]
pub struct BanPath {
    id: String,
}

pub async fn list(paging: Parameters<Paging>, call: Call) -> Answer<Json<BanList>> {
    call.require_admin()?;
    let Paging { after, limit } = paging.0?;
    Ok(Reply::json(&call.app.admission.bans.page(&after, page_size(limit)?).await?))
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
