//! A distant network's timing on a connection, for tests.

use std::{hash::BuildHasher, time::Duration};

use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, DuplexStream},
    net::TcpStream,
    sync::mpsc,
    time::{Instant, sleep_until},
};

const CHUNK_BYTES: usize = 2048;
/// What may be on the way in each direction. Beyond it the sender waits, as it would for TCP's window.
const CHUNKS_IN_FLIGHT: usize = 256;

/// The same stream, on which all comes `delay` late each way, give or take `jitter`, and in order.
pub fn delayed(stream: TcpStream, delay: Duration, jitter: Duration) -> DuplexStream {
    let (near, far) = tokio::io::duplex(CHUNK_BYTES);
    let ((from_client, to_client), (from_server, to_server)) = (tokio::io::split(far), stream.into_split());
    // Once the client has gone and its last words have arrived, nothing is worth waiting for.
    let down = tokio::spawn(carry(from_server, to_client, delay, jitter));
    tokio::spawn(async move {
        carry(from_client, to_server, delay, jitter).await;
        down.abort();
    });
    near
}

async fn carry(mut from: impl AsyncRead + Unpin, mut to: impl AsyncWrite + Unpin, delay: Duration, jitter: Duration) {
    let (sender, mut in_flight) = mpsc::channel(CHUNKS_IN_FLIGHT);
    let read = async move {
        let (mut buffer, chance) = ([0; CHUNK_BYTES], std::hash::RandomState::new());
        for number in 0_u64.. {
            let length = from.read(&mut buffer).await.unwrap_or(0);
            let lag = (delay + jitter * (chance.hash_one(number) % 1025) as u32 / 512).saturating_sub(jitter);
            // The end of the stream is as late as the rest.
            if sender.send((Instant::now() + lag, buffer[..length].to_vec())).await.is_err() || length == 0 {
                return;
            }
        }
    };
    let write = async move {
        while let Some((due, bytes)) = in_flight.recv().await {
            sleep_until(due).await;
            if to.write_all(&bytes).await.is_err() {
                return;
            }
        }
        let _ = to.shutdown().await;
    };
    tokio::join!(read, write);
}
