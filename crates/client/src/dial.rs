//! Making a connection: from a URL and a first message to a socket whose first part of a welcome has come.

use std::{
    hash::BuildHasher,
    net::SocketAddr,
    sync::{Arc, OnceLock},
    time::Duration,
};

use futures_util::{SinkExt, StreamExt};
use paintwar_protocol::{ClientMessage, Format, MSGPACK_SUBPROTOCOL, ServerMessage};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpSocket, lookup_host},
    time::{Instant, sleep, timeout_at},
};
use tokio_tungstenite::{
    Connector, MaybeTlsStream, WebSocketStream, client_async_tls_with_config,
    tungstenite::{ClientRequestBuilder, Message, http::Uri, protocol::WebSocketConfig},
};

use crate::{Error, Handshake, Progress, delay::delayed, options::Options};

const FIRST_BACKOFF: Duration = Duration::from_millis(100);
const MAX_BACKOFF: Duration = Duration::from_secs(1);
const PARTY_PING: Duration = Duration::from_secs(1);
/// The close code for a connection that ended without one.
pub const BROKEN: u16 = 1006;

pub trait Stream: AsyncRead + AsyncWrite + Unpin + Send {}

impl<S: AsyncRead + AsyncWrite + Unpin + Send> Stream for S {}

pub type Socket = WebSocketStream<MaybeTlsStream<Box<dyn Stream>>>;

pub fn frame(message: &ClientMessage, format: Format) -> Message {
    match format {
        Format::Json => Message::Text(message.encode(format).try_into().expect("JSON is UTF-8")),
        Format::MessagePack => Message::Binary(message.encode(format)),
    }
}

/// What a read of the socket means.
#[expect(clippy::large_enum_variant, reason = "nearly every read is a message, and none is stored")]
pub enum Heard {
    Message(ServerMessage, usize),
    Closed(u16),
    Nothing,
}

pub fn interpret<E>(read: Option<Result<Message, E>>) -> Result<Heard, Error> {
    let decode = |format: Format, bytes: &[u8]| match format.decode(bytes) {
        Ok(message) => Ok(Heard::Message(message, bytes.len())),
        Err(error) => Err(Error::Protocol(error.to_string())),
    };
    match read {
        Some(Ok(Message::Text(text))) => decode(Format::Json, text.as_bytes()),
        Some(Ok(Message::Binary(bytes))) => decode(Format::MessagePack, &bytes),
        Some(Ok(Message::Close(frame))) => Ok(Heard::Closed(frame.map_or(BROKEN, |frame| frame.code.into()))),
        Some(Ok(_)) => Ok(Heard::Nothing),
        Some(Err(_)) | None => Ok(Heard::Closed(BROKEN)),
    }
}

/// Tries until it is admitted, refused for good, or out of time.
pub async fn dial(handshake: Handshake, options: Options, is_return: bool) -> Result<(Socket, ServerMessage), Error> {
    let (mut deadline, mut backoff) = (Instant::now() + options.reconnect_for, FIRST_BACKOFF);
    let mut has_reached_a_node = is_return;
    loop {
        // The wait is random, so that a node's clients do not all come back in one instant.
        let share = std::hash::RandomState::new().hash_one(0) % 512 + 512;
        if has_reached_a_node {
            sleep(backoff * share as u32 / 1024).await;
            backoff = (2 * backoff).min(MAX_BACKOFF);
        }
        let error = match try_once(handshake.clone(), &options, &mut has_reached_a_node, &mut deadline).await {
            Ok(admitted) => return Ok(admitted),
            Err(error) => error,
        };
        // An address that has never answered is more likely wrong than busy.
        let may_retry = handshake.may_retry(&error) && (has_reached_a_node || !matches!(error, Error::Connect(_)));
        if !may_retry || Instant::now() >= deadline {
            return Err(error);
        }
        if let Some(listener) = &options.failed_tries {
            let _ = listener.send(error);
        }
    }
}

async fn try_once(
    mut handshake: Handshake,
    options: &Options,
    has_reached: &mut bool,
    give_up_at: &mut Instant,
) -> Result<(Socket, ServerMessage), Error> {
    let late = |_| Error::Connect("the server did not answer in time".into());
    let is_in_party = matches!(handshake.first_message(), ClientMessage::Join(join) if join.party.is_some());
    let mut deadline = Instant::now() + options.patience;
    loop {
        let url = handshake.url();
        let mut socket = timeout_at(deadline, open(url, options))
            .await
            .map_err(late)?
            .map_err(|cause| Error::Connect(format!("{url}: {cause}")))?;
        *has_reached = true;
        let _ = socket.send(frame(handshake.first_message(), options.format)).await;
        loop {
            // A party may wait for long, and only a ping shows that the server is still there.
            let ping_at = Instant::now() + PARTY_PING.min(options.patience / 2);
            let read = timeout_at(if is_in_party { ping_at.min(deadline) } else { deadline }, socket.next()).await;
            if read.is_err() && Instant::now() < deadline {
                let _ = socket.send(frame(&ClientMessage::Ping { id: 0 }, options.format)).await;
                continue;
            }
            match interpret(read.map_err(late)?)? {
                Heard::Message(ServerMessage::Waiting(status), _) => {
                    // Time in a queue is not time spent failing to connect.
                    deadline = Instant::now() + options.patience;
                    *give_up_at = Instant::now() + options.reconnect_for;
                    if let Some(listener) = &options.waiting {
                        let _ = listener.send(status);
                    }
                }
                Heard::Message(message, _) => match handshake.receive(message)? {
                    Progress::Admitted(welcome) => return Ok((socket, *welcome)),
                    Progress::Redirected => break,
                    Progress::Waiting => {}
                },
                Heard::Closed(code) => return Err(handshake.closed(code)),
                Heard::Nothing => {}
            }
        }
    }
}

async fn open(url: &str, options: &Options) -> Result<Socket, Box<dyn std::error::Error + Send + Sync>> {
    let uri: Uri = url.parse()?;
    let is_secure = match uri.scheme_str() {
        Some(scheme @ ("ws" | "wss")) => scheme == "wss",
        _ => return Err("the URL must start with ws:// or wss://".into()),
    };
    let host = uri.host().ok_or("the URL has no host")?.trim_matches(['[', ']']);
    let addresses = lookup_host((host, uri.port_u16().unwrap_or(if is_secure { 443 } else { 80 }))).await?;
    let mut stream = Err(std::io::Error::other("the host has no usable address"));
    for address in addresses.filter(|address| options.source.is_none_or(|source| source.is_ipv4() == address.is_ipv4()))
    {
        let socket = if address.is_ipv4() { TcpSocket::new_v4()? } else { TcpSocket::new_v6()? };
        options.source.map_or(Ok(()), |source| socket.bind(SocketAddr::new(source, 0)))?;
        options.receive_buffer_bytes.map_or(Ok(()), |bytes| socket.set_recv_buffer_size(bytes))?;
        stream = socket.connect(address).await;
        if stream.is_ok() {
            break;
        }
    }
    let stream = stream?;
    stream.set_nodelay(true)?;
    let stream: Box<dyn Stream> = match options.delay + options.jitter {
        Duration::ZERO => Box::new(stream),
        _ => Box::new(delayed(stream, options.delay, options.jitter)),
    };
    let mut request = ClientRequestBuilder::new(uri);
    if options.format == Format::MessagePack {
        request = request.with_sub_protocol(MSGPACK_SUBPROTOCOL);
    }
    // The library zeroes its whole read buffer on every read, so a small one is much faster.
    let config = WebSocketConfig::default().read_buffer_size(2048).write_buffer_size(0);
    let config = config.max_message_size(Some(paintwar_protocol::MAX_MESSAGE_BYTES));
    Ok(client_async_tls_with_config(request, stream, Some(config), is_secure.then(tls)).await?.0)
}

/// The system's roots, or those that `SSL_CERT_FILE` names. Reading them is slow, so it is done once.
#[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds in a fraction of the time")]
fn tls() -> Connector {
    static CONFIG: OnceLock<Arc<rustls::ClientConfig>> = OnceLock::new();
    let load = || {
        let mut roots = rustls::RootCertStore::empty();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        let builder = rustls::ClientConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
        let builder = builder.with_safe_default_protocol_versions().expect("ring supports the default versions");
        builder.with_root_certificates(roots).with_no_client_auth().into()
    };
    Connector::Rustls(CONFIG.get_or_init(load).clone())
}
