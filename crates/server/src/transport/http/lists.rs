//! The routes that list live matches and results.

use axum::Json;
use paintwar_match::{Code, Refusal};
use paintwar_protocol::http::{MatchPage, ResultPage};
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
    pub after: String,
    /// The most entries. The default is 50.
    #[schemars(range(min = 1, max = MAX_PAGE))]
    pub limit: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MatchPaging {
    /// The last page's `next`.
    #[serde(default)]
    after: String,
    /// The most entries. The default is 50.
    #[schemars(range(min = 1, max = MAX_PAGE))]
    limit: Option<usize>,
    /// For the admin: only the hosted and refereed matches that have no host connected.
    #[serde(default)]
    needs_host: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ResultPaging {
    /// The last page's `next`.
    #[serde(default)]
    after: String,
    /// The most entries. The default is 50.
    #[schemars(range(min = 1, max = MAX_PAGE))]
    limit: Option<usize>,
    /// Only the matches of the person whose JWT had this `sub`.
    subject: Option<String>,
}

pub fn page_size(limit: Option<usize>) -> Result<usize, Refusal> {
    let limit = Some(limit.unwrap_or(DEFAULT_PAGE)).filter(|limit| (1..=MAX_PAGE).contains(limit));
    limit.ok_or_else(|| Code::BadRequest.because(format!("`limit` is from 1 to {MAX_PAGE}")))
}

pub async fn matches(paging: Parameters<MatchPaging>, call: Call) -> Answer<Json<MatchPage>> {
    let (public_only, only_match) = match &call.caller {
        Caller::Admin => (false, None),
        Caller::Reader { only_match } => (true, only_match.as_ref()),
        Caller::Host(_) | Caller::Stranger => return Err(call.unauthorized().into()),
    };
    let MatchPaging { after, limit, needs_host } = paging.0?;
    if needs_host {
        call.require_admin()?;
        return Ok(Reply::json(&call.app.matchmaker.list_hostless(after, page_size(limit)?).await?));
    }
    let mut page = call.app.matchmaker.list(public_only, &after, page_size(limit)?).await?;
    if let Some(id) = only_match {
        page.matches.retain(|summary| summary.id == *id);
    }
    Ok(Reply::json(&page))
}

pub async fn results(paging: Parameters<ResultPaging>, call: Call) -> Answer<Json<ResultPage>> {
    call.require_admin()?;
    let ResultPaging { after, limit, subject } = paging.0?;
    Ok(Reply::json(&call.app.matchmaker.results(subject.as_deref(), after, page_size(limit)?).await?))
}
