use std::{net::IpAddr, sync::mpsc::Sender, time::Duration};

use paintwar_protocol::{Format, Waiting};

use crate::Error;

/// How a client connects. Start from `Options::default()`.
#[derive(Clone, Debug)]
pub struct Options {
    /// The encoding. The default is JSON.
    pub format: Format,
    /// How long to keep trying after a connection is lost or refused for now: 60 s, as long as a seat is held.
    /// With zero there is no second try.
    pub reconnect_for: Duration,
    /// Is sent the cause of each failed try that will be repeated, such as a full server, to explain a wait.
    pub failed_tries: Option<Sender<Error>>,
    /// Is sent how a party or a ranked queue stands, every second until the welcome. To cancel, drop the future.
    pub waiting: Option<Sender<Waiting>>,
    /// How long a server may be silent, even when pinged, before the connection is taken to be lost: 10 s.
    pub patience: Duration,
    /// The local address to connect from.
    pub source: Option<IpAddr>,
    /// A fixed size for the socket's receive buffer. A small one stands in for a slow link in tests.
    pub receive_buffer_bytes: Option<u32>,
    /// A time that is added to all traffic, each way, to stand in for a distant server in tests.
    pub delay: Duration,
    /// How far that time may vary, up or down. Nothing overtakes.
    pub jitter: Duration,
    /// Whether to name each input's tick and keep the server's clock, for `Client::positions`. The default is not to.
    pub predict: bool,
}

impl Default for Options {
    fn default() -> Self {
        let (reconnect_for, patience) = (Duration::from_secs(60), Duration::from_secs(10));
        Self {
            format: Format::Json,
            reconnect_for,
            failed_tries: None,
            waiting: None,
            patience,
            source: None,
            receive_buffer_bytes: None,
            delay: Duration::ZERO,
            jitter: Duration::ZERO,
            predict: false,
        }
    }
}
