//! A way for a match to write a frame straight to a plain TCP socket.
//!
//! Waking a connection's task to pass one small frame through the WebSocket library costs half as much again as the
//! write itself, nearly all of it in cache misses. The library still does everything else. Both write under one lock,
//! and neither starts while the other has left a frame half written.

use std::{
    io,
    pin::Pin,
    sync::{Arc, Mutex},
    task::{Context, Poll, ready},
};

use tokio::{
    io::AsyncWrite,
    net::{
        TcpStream,
        tcp::{OwnedReadHalf, OwnedWriteHalf},
    },
};

use crate::lock;

#[derive(Clone)]
pub struct DirectWrite(Arc<Mutex<Writer>>);

struct Writer {
    socket: OwnedWriteHalf,
    /// What the socket did not take of a frame that was written directly.
    rest: Vec<u8>,
    /// The library offers whole frames, so it is between two exactly when its last offer was taken in full.
    is_mid_frame: bool,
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
        (reader, Self(Arc::new(Mutex::new(Writer { socket, rest: Vec::new(), is_mid_frame: false }))))
    }

    /// Never waits. After an error, the connection's own next write finds the same one.
    pub fn try_send(&self, frame: &[u8]) -> Sent {
        let mut writer = lock(&self.0);
        if writer.is_mid_frame || !writer.rest.is_empty() {
            return Sent::Nothing;
        }
        // Not through tokio, whose look at its own readiness flags would be one more cache miss.
        match socket2::SockRef::from(writer.socket.as_ref()).send(frame) {
            Ok(written) if written == frame.len() => Sent::Whole,
            Ok(written) => {
                writer.rest = frame[written..].to_vec();
                Sent::Partly
            }
            Err(_) => Sent::Nothing,
        }
    }
}

impl Writer {
    fn poll_rest(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        while !self.rest.is_empty() {
            let written = ready!(Pin::new(&mut self.socket).poll_write(cx, &self.rest))?;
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
        let written = ready!(Pin::new(&mut writer.socket).poll_write(cx, bytes))?;
        writer.is_mid_frame = written < bytes.len();
        Poll::Ready(Ok(written))
    }

    fn poll_flush(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        lock(&self.0).poll_rest(cx)
    }

    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut lock(&self.0).socket).poll_shutdown(cx)
    }
}

#[tokio::test]
async fn a_frame_that_was_cut_short_is_finished_before_any_other() {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
    let (_reader, direct) = DirectWrite::split(listener.accept().await.unwrap().0);
    let mut stream = direct.clone();
    stream.write_all(b"<").await.unwrap();
    let (frame, mut received) = (vec![b'a'; 32 << 20], Vec::new());
    assert_eq!([direct.try_send(&frame), direct.try_send(b"b")], [Sent::Partly, Sent::Nothing]);
    let finish = async { stream.write_all(b">").await.and(stream.shutdown().await) };
    tokio::try_join!(finish, client.read_to_end(&mut received)).unwrap();
    assert!(received == [b"<", &frame[..], b">"].concat());
}
