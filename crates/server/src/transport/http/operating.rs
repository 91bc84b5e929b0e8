//! The routes that list and drain nodes, speak to players, and show what the admin has done.

use axum::{Json, extract::Path, http::StatusCode};
use futures_util::future::join_all;
use paintwar_match::{Code, Event, Refusal};
use paintwar_protocol::{
    Notice,
    http::{AdminActions, NodeList},
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    answers::{Answer, Reply},
    call::Call,
    matches::{MatchPath, on_match},
};

const MAX_NOTICE_BYTES: usize = 400;

#[derive(Deserialize, JsonSchema)]
pub struct NodePath {
    name: String,
}

pub async fn nodes(call: Call) -> Answer<Json<NodeList>> {
    call.require_admin()?;
    Ok(Reply::json(&call.app.status.list().await?))
}

pub async fn drain(Path(NodePath { name }): Path<NodePath>, call: Call) -> Answer<(), 202> {
    call.require_admin()?;
    let app = &call.app;
    if name != app.status.name {
        let url = app.status.list().await?.nodes.into_iter().find(|node| node.name == name).and_then(|node| node.url);
        return Ok(call.forward(&url.ok_or_else(|| Code::NotFound.because("there is no such node"))?).await?);
    }
    // A second signal would cut a drain short, and a retry must not.
    if !app.matchmaker.driver.registry.is_closed() {
        call.record("drain", None, None, &name);
        app.admin_record.flush().await;
        app.matchmaker.driver.registry.close();
        app.drain_request.notify_one();
    }
    Ok(Reply::of(StatusCode::ACCEPTED))
}

fn notice_in(call: &Call<Json<Notice>>) -> Result<Notice, Refusal> {
    let notice = call.parse()?;
    if notice.text.trim().is_empty() || notice.text.len() > MAX_NOTICE_BYTES {
        return Err(Code::BadRequest.because(format!("`text` has 1 to {MAX_NOTICE_BYTES} bytes")));
    }
    Ok(notice)
}

pub async fn tell_all(mut call: Call<Json<Notice>>) -> Answer<(), 204> {
    call.require_admin()?;
    call.read_body().await?;
    let notice = notice_in(&call)?;
    let mut others = Vec::new();
    if !call.is_forwarded {
        let nodes = call.app.status.list().await?.nodes.into_iter();
        others.extend(
            nodes
                .filter(|node| node.name != call.app.status.name && node.state != "silent")
                .filter_map(|node| node.url),
        );
        call.record("announce", None, None, &notice.text);
    }
    call.app.matchmaker.driver.tell_all(|| Event::Notice(notice.clone().into())).await;
    let answers = join_all(others.iter().map(|url| call.forward::<(), 204>(url))).await;
    let missed = answers.iter().filter(|answer| !answer.as_ref().is_ok_and(Reply::is_success)).count();
    if missed > 0 {
        return Err(Code::NodeUnreachable
            .because(format!("{missed} of the other nodes did not answer; the rest have sent it"))
            .into());
    }
    Ok(Reply::of(StatusCode::NO_CONTENT))
}

pub async fn tell_match(Path(MatchPath { id }): Path<MatchPath>, call: Call<Json<Notice>>) -> Answer<(), 204> {
    call.require_admin()?;
    let id = id.as_str();
    on_match(id, call, |target, call| async move {
        let (handle, notice) = (target.live()?, notice_in(&call)?);
        call.record("announce", Some(id), None, &notice.text);
        handle.tell(Event::Notice(notice.into())).await;
        Ok(Reply::of(StatusCode::NO_CONTENT))
    })
    .await
}

pub async fn actions(call: Call) -> Answer<Json<AdminActions>> {
    call.require_admin()?;
    call.app.admin_record.flush().await;
    Ok(Reply::json(&call.app.admin_record.list().await?))
}
