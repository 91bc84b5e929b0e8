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
    let ban = call.app.admission.bans.add(call.parse()?).await?;
    let detail = [&ban.address, &ban.reason].into_iter().flatten().cloned().collect::<Vec<_>>().join(": ");
    call.record("ban", None, ban.subject.as_deref(), &detail);
    Ok(Reply::json(&ban))
}

pub async fn lift(Path(BanPath { id }): Path<BanPath>, call: Call) -> Answer<(), 204> {
    call.require_admin()?;
    let ban = call.app.admission.bans.lift(&id).await?;
    call.record("lift", None, ban.subject.as_deref(), &ban.address.unwrap_or_default());
    Ok(Reply::of(StatusCode::NO_CONTENT))
}
