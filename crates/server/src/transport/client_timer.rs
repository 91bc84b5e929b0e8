//! How long an HTTP client may keep the server waiting. hyper has one time-out for both a request's headers and the
//! silence before them, but the first must be short and the second must outlast a load balancer's.

use std::{
    io,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use tokio::{
    io::{AsyncRead, ReadBuf},
    sync::watch,
    time::timeout,
};

use crate::Settings;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Awaiting {
    Headers,
    /// The server's own answer, which has no time-out here.
    Answer,
    NextRequest,
}

#[derive(Clone)]
pub struct ClientTimer(Arc<watch::Sender<Awaiting>>);

impl ClientTimer {
    pub fn start() -> Self {
        Self(watch::Sender::new(Awaiting::Headers).into())
    }

    pub fn set(&self, awaiting: Awaiting) {
        self.0.send_replace(awaiting);
    }

    /// Waits until the client has taken too long, and says over what.
    pub async fn run_out(&self, settings: &Settings) -> Awaiting {
        let mut changes = self.0.subscribe();
        loop {
            let awaiting = *changes.borrow_and_update();
            let patience = match awaiting {
                Awaiting::Headers => Duration::from_secs(settings.header_seconds.into()),
                Awaiting::Answer => Duration::MAX,
                Awaiting::NextRequest => Duration::from_secs(settings.keep_alive_seconds.into()),
            };
            if timeout(patience, changes.changed()).await.is_err() {
                return awaiting;
            }
        }
    }

    /// A reader that tells this timer when a request begins, for as long as the timer lasts.
    pub fn watch<R>(&self, reader: R) -> Watched<R> {
        Watched { reader, timer: Some(Arc::downgrade(&self.0)) }
    }
}

pub struct Watched<R> {
    reader: R,
    timer: Option<std::sync::Weak<watch::Sender<Awaiting>>>,
}

impl<R: AsyncRead + Unpin> AsyncRead for Watched<R> {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        std::task::ready!(Pin::new(&mut self.reader).poll_read(cx, buffer))?;
        match self.timer.as_ref().and_then(std::sync::Weak::upgrade) {
            Some(timer) if *timer.borrow() == Awaiting::NextRequest => _ = timer.send_replace(Awaiting::Headers),
            Some(_) => {}
            None => self.timer = None,
        }
        Poll::Ready(Ok(()))
    }
}
