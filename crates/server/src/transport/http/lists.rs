//! The routes that list live matches and results.

use axum::Json;
use paintwar_match::{Code, Refusal};
use paintwar_protocol::http::{MatchPage, MatchSummary, ResultPage, Seated};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    answers::{Answer, Parameters, Reply},
    call::Call,
};
use crate::{
    admission::{Caller, Cost},
    matchmaker::{Payer, without_subjects},
};

const DEFAULT_PAGE: usize = 50;
const MAX_PAGE: usize = 200;
const MAX_OWN_PAGE: usize = 20;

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
    /// For the admin: only the matches that this subject is in.
    subject: Option<String>,
    /// For the admin: only the matches with a person whose name has this in it, in any letter case.
    name: Option<String>,
    /// Only the matches of this preset.
    preset: Option<String>,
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
    /// Only the matches of the person whose JWT had this `sub`. The bearer of a JWT always gets its own.
    subject: Option<String>,
    /// Which results come first.
    #[serde(default)]
    order: Order,
}

#[derive(Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Order {
    #[default]
    Oldest,
    Newest,
}

pub fn page_size(limit: Option<usize>) -> Result<usize, Refusal> {
    let limit = Some(limit.unwrap_or(DEFAULT_PAGE)).filter(|limit| (1..=MAX_PAGE).contains(limit));
    limit.ok_or_else(|| Code::BadRequest.because(format!("`limit` is from 1 to {MAX_PAGE}")))
}

pub async fn matches(paging: Parameters<MatchPaging>, call: Call) -> Answer<Json<MatchPage>> {
    let (public_only, only_match) = match &call.caller {
        Caller::Admin => (false, None),
        Caller::Reader { only_match, .. } => (true, only_match.as_ref()),
        Caller::Host(_) | Caller::Seat { .. } | Caller::Stranger => return Err(call.unauthorized().into()),
    };
    let MatchPaging { after, limit, needs_host, subject, name, preset } = paging.0?;
    let (matchmaker, limit, name) = (&call.app.matchmaker, page_size(limit)?, name.map(|name| name.to_lowercase()));
    let is_private_search = needs_host || subject.is_some() || name.is_some();
    if is_private_search {
        call.require_admin()?;
    }
    let is_sought = |person: &Seated| {
        (subject.is_none() || person.subject == subject)
            && name.as_ref().is_none_or(|name| person.name.to_lowercase().contains(name))
    };
    let is_wanted = |summary: &MatchSummary| {
        (summary.needs_host || !needs_host)
            && (preset.is_none() || summary.preset == preset)
            && (subject.is_none() && name.is_none() || summary.seated.iter().any(is_sought))
    };
    let mut page = if is_private_search || preset.is_some() {
        if public_only {
            // A search may read every match of the cluster.
            call.account.pay(Cost::ATTEMPT)?;
        }
        matchmaker.search(public_only, after, limit, is_wanted).await?
    } else {
        matchmaker.list(public_only, &after, limit).await?
    };
    if let Some(id) = only_match {
        page.matches.retain(|summary| summary.id == *id);
    }
    for summary in &mut page.matches {
        summary.subject_marks.clear();
        if public_only {
            summary.seated.clear();
            summary.tag = None;
        }
    }
    Ok(Reply::json(&page))
}

pub async fn results(paging: Parameters<ResultPaging>, call: Call) -> Answer<Json<ResultPage>> {
    if call.subject().is_none() || matches!(call.caller, Caller::Reader { only_match: Some(_), .. }) {
        call.require_admin()?;
    }
    let ResultPaging { after, limit, subject, order } = paging.0?;
    let (matchmaker, mut limit, is_newest_first) = (&call.app.matchmaker, page_size(limit)?, order == Order::Newest);
    let Some(own) = call.subject() else {
        return Ok(Reply::json(&matchmaker.results(subject.as_deref(), is_newest_first, after, limit).await?));
    };
    if subject.is_some_and(|subject| subject != own) {
        return Err(Code::Unauthorized.because("a player's JWT opens only its own results").into());
    }
    // A result can be large, and is paid for afterwards, so a player's reads are short and take turns.
    limit = limit.min(MAX_OWN_PAGE);
    let payer = call.account.name();
    let _turn = call.app.read_turns.take(payer.as_ref()).await;
    call.account.pay(Cost::NOTHING)?;
    let mut page = matchmaker.results(Some(own), is_newest_first, after, limit).await?;
    for result in &mut page.results {
        result.you =
            result.players.iter().rfind(|player| player.subject.as_deref() == Some(own)).map(|player| player.id);
        *result = without_subjects(std::mem::take(result));
    }
    Ok(Reply::json(&page))
}
