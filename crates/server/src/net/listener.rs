//! Accepting connections. `axum::serve` has no time-outs, no limits and no say in socket options, so this is ours.

use std::{io, net::SocketAddr, sync::Arc, time::Duration};

use axum::Router;
use hyper::{server::conn::http1, service::Service};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpListener, TcpSocket, TcpStream},
    time::{sleep, timeout},
};
use tokio_rustls::TlsAcceptor;
use tracing::warn;

use super::{gate::Pass, shortcut::Shortcut};
use crate::{Config, http::App, refusal::Code};

/// Room for a whole node's clients to come back at once. The system may cap it lower.
const BACKLOG: u32 = 8192;
const MAX_HEADER_BYTES: usize = 32 * 1024;

pub fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4()? } else { TcpSocket::new_v6()? };
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

pub async fn accept_all(listener: TcpListener, tls: Option<TlsAcceptor>, app: Arc<App>, router: Router) {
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
        let Some(mut pass) = app.gate.admit(peer.ip()) else { continue };
        let _ = tune(&stream, &app.hub.config);
        let (app, router) = (app.clone(), router.clone());
        match tls.clone() {
            None => {
                let (stream, shortcut) = Shortcut::split(stream);
                pass.shortcut = Some(shortcut);
                tokio::spawn(serve(stream, pass, app, router))
            }
            Some(tls) => tokio::spawn(async move {
                match timeout(Duration::from_secs(app.hub.config.header_seconds.into()), tls.accept(stream)).await {
                    Ok(Ok(stream)) => serve(stream, pass, app, router).await,
                    Ok(Err(_)) => {}
                    Err(_) => app.hub.metrics.refused(Code::HeaderTimeout),
                }
            }),
        };
    }
}

#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
fn tune(stream: &TcpStream, config: &Config) -> io::Result<()> {
    stream.set_nodelay(true)?;
    #[cfg(target_os = "linux")]
    {
        let socket = socket2::SockRef::from(stream);
        // Otherwise the kernel would hold megabytes of stale ticks for a slow client, out of the outbox's sight.
        socket.set_tcp_notsent_lowat(32 * 1024)?;
        // This ends an HTTP download that nobody reads. A WebSocket has its own, shorter, limit.
        socket.set_tcp_user_timeout(Some(Duration::from_secs(3 * u64::from(config.silence_seconds))))?;
    }
    Ok(())
}

async fn serve(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    pass: Pass,
    app: Arc<App>,
    router: Router,
) {
    let (pass, router) = (Arc::new(pass), TowerToHyperService::new(router));
    let service = hyper::service::service_fn(move |mut request: hyper::Request<hyper::body::Incoming>| {
        request.extensions_mut().insert(pass.clone());
        router.call(request)
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(Duration::from_secs(app.hub.config.header_seconds.into()))
        .max_buf_size(MAX_HEADER_BYTES)
        .serve_connection(TokioIo::new(stream), service);
    if connection.with_upgrades().await.is_err_and(|error| error.is_timeout()) {
        app.hub.metrics.refused(Code::HeaderTimeout);
    }
}
