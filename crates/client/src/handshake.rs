use paintwar_protocol::{ClientMessage, ErrorMessage, ServerMessage, close};

use crate::Error;

const MAX_REDIRECTS: usize = 4;

/// One try at being admitted, from a first message to a welcome, through any redirects. It does no I/O.
#[derive(Clone, Debug)]
pub struct Handshake {
    url: String,
    first: ClientMessage,
    is_quick_join: bool,
    redirects: usize,
    refusal: Option<ErrorMessage>,
}

/// How far a [`Handshake`] has come.
#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    /// Read on.
    Waiting,
    /// Close this socket, open one to [`Handshake::url`], and send [`Handshake::first_message`] there.
    Redirected,
    /// Give this message, and all that follow, to the [`Session`](crate::Session).
    Admitted(Box<ServerMessage>),
}

impl Handshake {
    pub(crate) fn new(url: &str, first: ClientMessage) -> Self {
        let url = if url.ends_with("/v1/ws") { url.into() } else { format!("{}/v1/ws", url.trim_end_matches('/')) };
        let is_quick_join = matches!(&first, ClientMessage::Join(join) if join.preset.is_some());
        Self { url, first, is_quick_join, redirects: 0, refusal: None }
    }

    /// Where to connect.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// What to send there.
    pub fn first_message(&self) -> &ClientMessage {
        &self.first
    }

    /// Takes a message that came before the welcome, or that is its first part.
    #[expect(clippy::wildcard_enum_match_arm, reason = "nothing else means anything before a welcome")]
    pub fn receive(&mut self, message: ServerMessage) -> Result<Progress, Error> {
        match message {
            ServerMessage::Welcome(_) => return Ok(Progress::Admitted(message.into())),
            ServerMessage::Redirect(_) if self.redirects == MAX_REDIRECTS => {
                return Err(Error::Connect("too many redirects".into()));
            }
            ServerMessage::Redirect(redirect) => {
                if let (ClientMessage::Join(join), Some(id)) = (&mut self.first, redirect.match_id) {
                    (join.preset, join.match_id) = (None, Some(id));
                }
                (self.url, self.redirects) = (redirect.url, self.redirects + 1);
                return Ok(Progress::Redirected);
            }
            ServerMessage::Error(refusal) => self.refusal = Some(refusal),
            _ => {}
        }
        Ok(Progress::Waiting)
    }

    /// Why the try has failed, now that its socket has closed with this code.
    pub fn closed(&mut self, code: u16) -> Error {
        Error::Closed { code, error: self.refusal.take() }
    }

    /// Whether a new try could do better than one that failed so.
    pub fn may_retry(&self, error: &Error) -> bool {
        match error {
            Error::Closed { error: Some(refusal), .. } if refusal.code == "lobby_gone" => self.is_quick_join,
            Error::Closed { code, .. } => close::should_reconnect(*code),
            Error::Connect(_) => true,
            Error::Protocol(_) => false,
        }
    }
}
