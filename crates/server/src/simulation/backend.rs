//! A game's backend, which takes results from the webhook when it is in the mood.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
};

use axum::{
    extract::Request,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use futures_util::future::BoxFuture;
use paintwar_protocol::http::MatchInfo;

use crate::peers::{Peers, Undelivered};

#[derive(Default)]
pub struct Inbox {
    pub is_down: bool,
    pub taken: BTreeMap<String, MatchInfo>,
    pub refused: u64,
}

#[derive(Clone, Default)]
pub struct Backend(pub Arc<Mutex<Inbox>>);

impl Peers for Backend {
    fn send(&self, request: Request) -> BoxFuture<'_, Result<Response, Undelivered>> {
        Box::pin(async {
            let body = axum::body::to_bytes(request.into_body(), usize::MAX).await.unwrap();
            let event: serde_json::Value = serde_json::from_slice(&body).unwrap();
            let (result, mut inbox) =
                (serde_json::from_value::<MatchInfo>(event["data"].clone()).unwrap(), self.0.lock().unwrap());
            if inbox.is_down {
                inbox.refused += 1;
                return Ok(StatusCode::BAD_GATEWAY.into_response());
            }
            inbox.taken.insert(result.summary.id.clone(), result);
            Ok(StatusCode::NO_CONTENT.into_response())
        })
    }
}
