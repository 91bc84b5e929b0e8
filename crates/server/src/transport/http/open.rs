//! The routes beside the API: health, metrics, and the upgrade to a WebSocket.

use std::{sync::Arc, time::Duration};

use aide::NoApi;
use axum::{
    extract::{State, WebSocketUpgrade, ws::rejection::WebSocketUpgradeRejection},
    http::{HeaderMap, header},
};
use paintwar_match::{Code, Refusal};
use paintwar_protocol::{Format, MAX_MESSAGE_BYTES, MSGPACK_SUBPROTOCOL};

use super::{
    answers::{Answer, Reply},
    call::OpenCall,
};
use crate::transport::{app::App, session::Session};

/// A match whose task has not run for this long is stuck.
const STALL: Duration = Duration::from_secs(10);
/// The library's default of 128 KiB is zeroed on every read, and that would be most of a connection's cost.
const READ_BUFFER_BYTES: usize = 512;

pub async fn health(State(app): State<Arc<App>>, _: OpenCall) -> Answer<String> {
    match app.matchmaker.driver.registry.stalled(STALL) {
        0 => Ok(Reply::of("ok\n")),
        stalled => {
            Err(Code::Stalled.because(format!("{stalled} matches have not run for {} s", STALL.as_secs())).into())
        }
    }
}

pub async fn readiness(State(app): State<Arc<App>>, _: OpenCall) -> Answer<String> {
    let driver = &app.matchmaker.driver;
    if driver.registry.is_closed() {
        Err(Refusal::stopping().into())
    } else if driver.services.lease.is_cut_off(app.clock.elapsed()) {
        Err(Code::StoreUnavailable.because("this node is cut off from its cluster, and its matches stand still").into())
    } else {
        Ok(Reply::of("ready\n"))
    }
}

pub const METRICS_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub async fn metrics(State(app): State<Arc<App>>, call: OpenCall, headers: HeaderMap) -> Answer<String> {
    app.admission.check_metrics_reader(call.connection.pass.peer, &headers)?;
    app.metrics.tasks.set(tokio::runtime::Handle::current().metrics().num_alive_tasks() as i64);
    Ok(Reply::of(([(header::CONTENT_TYPE, METRICS_TYPE)], app.metrics.render())))
}

pub async fn upgrade(
    State(app): State<Arc<App>>,
    OpenCall { connection, address }: OpenCall,
    headers: HeaderMap,
    NoApi(upgrade): NoApi<Result<WebSocketUpgrade, WebSocketUpgradeRejection>>,
) -> Answer<(), 101> {
    let upgrade = upgrade.map_err(|rejection| Code::BadRequest.because(rejection.body_text()))?;
    // A client that is not a browser sends no origin, and the server's own page is always welcome.
    if let Some(origin) = headers.get(header::ORIGIN) {
        let host = origin.to_str().ok().and_then(|origin| origin.split_once("://")).map(|(_, host)| host);
        if !app.admission.origins.allows(origin.as_bytes())
            && headers.get(header::HOST).is_none_or(|own| Some(own.as_bytes()) != host.map(str::as_bytes))
        {
            return Err(Code::BadOrigin.because("pages of that origin may not connect").into());
        }
    }
    let (slot, limit) = (connection.pass.count_client(address), app.settings.max_frame_bytes as usize);
    let upgrade = (upgrade.protocols([MSGPACK_SUBPROTOCOL]))
        .read_buffer_size(READ_BUFFER_BYTES)
        .write_buffer_size(0)
        .max_write_buffer_size(4 * MAX_MESSAGE_BYTES)
        .max_frame_size(limit)
        .max_message_size(limit);
    Ok(Reply::of(upgrade.on_upgrade(move |socket| {
        let format = if socket.protocol().is_some() { Format::MessagePack } else { Format::Json };
        // The upgrade's own task is large, and ends here.
        let mut session = Session::new(app, socket, format, connection.direct_write.clone());
        tokio::spawn(async move {
            session.run(address, slot.as_ref().err().cloned()).await;
            if let Some(writer) = &connection.direct_write {
                Box::pin(writer.finish()).await;
            }
            drop(connection);
        });
        std::future::ready(())
    })))
}
