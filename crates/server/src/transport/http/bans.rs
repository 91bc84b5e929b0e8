//! The routes that list, make and lift bans.

use axum::{Json, extract::Path, http::StatusCode};
use paintwar_protocol::http::{Ban, BanList, CreateBan};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    answers::{Answer, Parameters, Reply},
    call::Call,
    lists::page_size,
};

#[derive(Deserialize, JsonSchema)]
pub struct BanPath {
    id: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BanPaging {
    /// The last page's `next`.
    #[serde(default)]
    after: String,
    /// The most entries. The default is 50.
    limit: Option<usize>,
    /// Lists only this subject's ban.
    subject: Option<String>,
}

pub async fn list(paging: Parameters<BanPaging>, call: Call) -> Answer<Json<BanList>> {
    call.require_admin()?;
    let BanPaging { after, limit, subject } = paging.0?;
    Ok(Reply::json(&call.app.admission.bans.page(subject.as_deref(), &after, page_size(limit)?).await?))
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
