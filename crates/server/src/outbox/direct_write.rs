//! A way for a match to write a frame straight to a socket.
//!
//! Waking a connection's task to pass one small frame through the WebSocket library costs half as much again as the
//! write itself, nearly all of it in cache misses. The library still does everything else. Both write under one lock,
//! and neither starts while the other has left a frame half written.

use std::{
    io,
    pin::Pin,
    sync::{Arc, Mutex},
    task::{Context, Poll, Waker, ready},
};

use tokio::{
    io::{AsyncRead, AsyncWrite, ReadHalf},
    net::{
        TcpStream,
        tcp::{OwnedReadHalf, OwnedWriteHalf},
    },
};

use crate::lock;

#[derive(Clone)]
pub struct DirectWrite(Arc<Mutex<Writer>>);

enum Socket {
    Plain(OwnedWriteHalf),
    /// It may keep some of what it takes until it is flushed.
    Encrypted(Box<dyn AsyncWrite + Unpin + Send>),
}

impl Socket {
    fn stream(&mut self) -> Pin<&mut (dyn AsyncWrite + Unpin)> {
        Pin::new(match self {
            Self::Plain(socket) => socket,
            Self::Encrypted(stream) => stream,
        })
    }

    /// What it took, and whether all of that has gone out. If it has to wait, the connection is woken to do so.
    fn write_now(&mut self, frame: &[u8]) -> Option<(usize, bool)> {
        if let Self::Plain(socket) = self {
            // Not through tokio, whose look at its own readiness flags would be one more cache miss.
            return Some((socket2::SockRef::from(socket.as_ref()).send(frame).ok()?, true));
        }
        let cx = &mut Context::from_waker(Waker::noop());
        let Poll::Ready(Ok(taken)) = self.stream().poll_write(cx, frame) else { return None };
        Some((taken, matches!(self.stream().poll_flush(cx), Poll::Ready(Ok(())))))
    }
}

struct Writer {
    socket: Socket,
    /// What the socket did not take of a frame that was written directly.
    rest: Vec<u8>,
    /// The library offers whole frames, so it is between two exactly when its last offer was taken in full.
    is_mid_frame: bool,
    /// Whether the socket may still hold some of a frame that was written directly.
    is_unflushed: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Sent {
    Whole,
    /// The rest goes out when the connection is next flushed.
    Partly,
    Nothing,
}

impl DirectWrite {
    /// Returns the half to read from, and the half that the libraries and a match both write to.
    pub fn split(stream: TcpStream) -> (OwnedReadHalf, Self) {
        let (reader, socket) = stream.into_split();
        (reader, Self::of(Socket::Plain(socket)))
    }

    pub fn split_encrypted<S: AsyncRead + AsyncWrite + Send + 'static>(stream: S) -> (ReadHalf<S>, Self) {
        let (reader, writer) = tokio::io::split(stream);
        (reader, Self::of(Socket::Encrypted(Box::new(writer))))
    }

    fn of(socket: Socket) -> Self {
        Self(Arc::new(Mutex::new(Writer { socket, rest: Vec::new(), is_mid_frame: false, is_unflushed: false })))
    }

    /// Ends the stream in order. Under TLS that sends `close_notify`, by which a client can tell that nothing was cut off.
    pub async fn finish(&self) {
        let shutdown = std::future::poll_fn(|cx| lock(&self.0).socket.stream().poll_shutdown(cx));
        let _ = tokio::time::timeout(std::time::Duration::from_secs(1), shutdown).await;
    }

    /// Never waits. After an error, the connection's own next write finds the same one.
    pub fn try_send(&self, frame: &[u8]) -> Sent {
        let mut writer = lock(&self.0);
        if writer.is_mid_frame || writer.is_unflushed {
            return Sent::Nothing;
        }
        match writer.socket.write_now(frame) {
            Some((written, true)) if written == frame.len() => Sent::Whole,
            Some((written, _)) => {
                (writer.rest, writer.is_unflushed) = (frame[written..].to_vec(), true);
                Sent::Partly
            }
            None => Sent::Nothing,
        }
    }
}

impl Writer {
    fn poll_rest(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        while !self.rest.is_empty() {
            let written = ready!(self.socket.stream().poll_write(cx, &self.rest))?;
            self.rest = self.rest.split_off(written);
        }
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for DirectWrite {
    fn poll_write(self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        let mut writer = lock(&self.0);
        writer.is_mid_frame = true;
        ready!(writer.poll_rest(cx))?;
        let written = ready!(writer.socket.stream().poll_write(cx, bytes))?;
        writer.is_mid_frame = written < bytes.len();
        Poll::Ready(Ok(written))
    }

    fn poll_flush(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let mut writer = lock(&self.0);
        ready!(writer.poll_rest(cx))?;
        ready!(writer.socket.stream().poll_flush(cx))?;
        writer.is_unflushed = false;
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        lock(&self.0).socket.stream().poll_shutdown(cx)
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt, BufStream};

    use super::*;

    async fn check(split: impl FnOnce(TcpStream) -> DirectWrite) {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mut client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        let direct = split(listener.accept().await.unwrap().0);
        let mut stream = direct.clone();
        stream.write_all(b"<").await.and(stream.flush().await).unwrap();
        let (frame, mut received) = (vec![b'a'; 32 << 20], Vec::new());
        assert_eq!(direct.try_send(&frame), Sent::Partly);
        assert_eq!(direct.try_send(b"b"), Sent::Nothing);
        let finish = async { stream.write_all(b">").await.and(stream.flush().await).and(stream.shutdown().await) };
        tokio::try_join!(finish, client.read_to_end(&mut received)).unwrap();
        assert!(received == [b"<", &frame[..], b">"].concat());
    }

    #[tokio::test]
    async fn a_frame_that_was_cut_short_is_finished_before_any_other() {
        check(|socket| DirectWrite::split(socket).1).await;
        // Like TLS, this takes all and sends what it can.
        check(|socket| DirectWrite::split_encrypted(BufStream::with_capacity(1, 64 << 20, socket)).1).await;
    }
}
