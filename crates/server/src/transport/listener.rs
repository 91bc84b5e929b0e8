//! Accepting connections. `axum::serve` has no time-outs, no limits and no say in socket options, so this is ours.

use std::{io, net::SocketAddr, pin::pin, sync::Arc, time::Duration};

use axum::{Router, http::StatusCode, response::IntoResponse};
use futures_util::{FutureExt, future};
use hyper::{server::conn::http1, service::Service};
use hyper_util::{rt::TokioIo, service::TowerToHyperService};
use paintwar_match::Code;
use tokio::{
    io::AsyncRead,
    net::{TcpListener, TcpSocket, TcpStream},
    sync::watch,
    time::{sleep, timeout},
};
use tokio_rustls::TlsAcceptor;
use tracing::warn;

use super::{
    app::{App, Connection},
    client_timer::{Awaiting, ClientTimer},
};
use crate::{Settings, admission::Pass, outbox::DirectWrite};

/// Room for a whole node's clients to come back at once. The system may cap it lower.
const BACKLOG: u32 = 8192;
const MAX_HEADER_BYTES: usize = 32 * 1024;

pub fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4()? } else { TcpSocket::new_v6()? };
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

pub async fn accept_all(
    listener: TcpListener,
    tls: watch::Receiver<Option<TlsAcceptor>>,
    app: Arc<App>,
    router: Router,
) {
    loop {
        let (stream, peer) = match listener.accept().await {
            Ok(accepted) => accepted,
            Err(cause) => {
                // Most likely there are no file handles left, and trying again at once would only spin.
                warn!(%cause, "a connection cannot be accepted");
                sleep(Duration::from_millis(100)).await;
                continue;
            }
        };
        let Some(pass) = app.admission.connections.admit(peer.ip()) else { continue };
        let _ = tune(&stream, &app.settings);
        let (app, router) = (app.clone(), router.clone());
        match tls.borrow().clone() {
            None => tokio::spawn(serve(DirectWrite::split(stream), pass, app, router)),
            Some(tls) => tokio::spawn(async move {
                match timeout(Duration::from_secs(app.settings.header_seconds.into()), tls.accept(stream)).await {
                    Ok(Ok(stream)) => serve(DirectWrite::split_encrypted(stream), pass, app, router).await,
                    Ok(Err(_)) => {}
                    Err(_) => app.metrics.refused(Code::HeaderTimeout),
                }
            }),
        };
    }
}

#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
fn tune(stream: &TcpStream, settings: &Settings) -> io::Result<()> {
    stream.set_nodelay(true)?;
    #[cfg(target_os = "linux")]
    {
        let socket = socket2::SockRef::from(stream);
        // Otherwise the kernel would hold megabytes of stale ticks for a slow client, out of the outbox's sight.
        socket.set_tcp_notsent_lowat(32 * 1024)?;
        // This ends an HTTP download that nobody reads. A WebSocket has its own, shorter, limit.
        socket.set_tcp_user_timeout(Some(Duration::from_secs(3 * u64::from(settings.silence_seconds))))?;
    }
    Ok(())
}

fn size_of_head<B>(request: &hyper::Request<B>) -> usize {
    let path = request.uri().path_and_query().map_or(0, |path| path.as_str().len());
    path + request
        .headers()
        .iter()
        .map(|(name, value)| name.as_str().len() + value.len() + ": \r\n".len())
        .sum::<usize>()
}

async fn serve(
    (reader, writer): (impl AsyncRead + Unpin + Send + 'static, DirectWrite),
    pass: Pass,
    app: Arc<App>,
    router: Router,
) {
    let connection = Connection { pass, direct_write: Some(writer.clone()) };
    let (connection, router, timer) = (Arc::new(connection), TowerToHyperService::new(router), ClientTimer::start());
    let (stream, for_requests) = (TokioIo::new(tokio::io::join(timer.watch(reader), writer.clone())), timer.clone());
    let service = hyper::service::service_fn(move |mut request: hyper::Request<hyper::body::Incoming>| {
        // hyper's own limit is on its buffer, which can grow past what was asked for.
        if size_of_head(&request) > MAX_HEADER_BYTES {
            return future::ok(StatusCode::REQUEST_HEADER_FIELDS_TOO_LARGE.into_response()).left_future();
        }
        request.extensions_mut().insert(connection.clone());
        for_requests.set(Awaiting::Answer);
        let timer = for_requests.clone();
        router.call(request).inspect(move |_| timer.set(Awaiting::NextRequest)).right_future()
    });
    let mut builder = http1::Builder::new();
    let serving = builder.header_read_timeout(None).max_buf_size(MAX_HEADER_BYTES).serve_connection(stream, service);
    let mut serving = pin!(serving.with_upgrades());
    tokio::select! {
        _ = &mut serving => {}
        awaited = timer.run_out(&app.settings) => if awaited == Awaiting::Headers {
            app.metrics.refused(Code::HeaderTimeout);
            writer.finish().await;
        } else {
            // A long download may still be going out.
            serving.as_mut().graceful_shutdown();
            let _ = serving.await;
        },
    }
}
