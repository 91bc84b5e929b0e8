//! The routes that list the results which the webhook has yet to take, and send them again.

use axum::{Json, extract::Path, http::StatusCode};
use paintwar_match::{Code, Refusal};
use paintwar_protocol::http::DeliveryPage;
use paintwar_store::DeliveryList;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    answers::{Answer, Parameters, Reply},
    call::Call,
    lists::{Paging, page_size},
    matches::MatchPath,
};
use crate::webhook::Deliveries;

#[derive(Deserialize, JsonSchema)]
pub struct ListPath {
    /// `waiting` or `set_aside`.
    list: String,
}

fn deliveries(call: &Call) -> Result<&Deliveries, Refusal> {
    call.require_admin()?;
    call.app.deliveries.as_ref().ok_or_else(|| Code::NotAllowed.because("this server has no `results_webhook_url`"))
}

pub async fn list(Path(path): Path<ListPath>, paging: Parameters<Paging>, call: Call) -> Answer<Json<DeliveryPage>> {
    let deliveries = deliveries(&call)?;
    let list = match path.list.as_str() {
        "waiting" => DeliveryList::Waiting,
        "set_aside" => DeliveryList::SetAside,
        _ => return Err(Code::NotFound.because("the lists are `waiting` and `set_aside`").into()),
    };
    let Paging { after, limit } = paging.0?;
    Ok(Reply::json(&deliveries.page(list, &after, page_size(limit)?).await?))
}

pub async fn resend(Path(MatchPath { id }): Path<MatchPath>, call: Call) -> Answer<(), 204> {
    deliveries(&call)?.resend(&id).await?;
    call.record("resend", Some(&id), None, "");
    Ok(Reply::of(StatusCode::NO_CONTENT))
}

pub async fn resend_all(call: Call) -> Answer<(), 204> {
    deliveries(&call)?.resend_all().await?;
    call.record("resend", None, None, "all that were waiting or set aside");
    Ok(Reply::of(StatusCode::NO_CONTENT))
}
