//! The way into a match's task.

use std::sync::Arc;

use paintwar_game::PlayerId;
use paintwar_protocol::{ClientMessage, http::MatchInfo};
use paintwar_territory::{Edit, Team, Tick};
use tokio::sync::{mpsc, oneshot};

use super::meta::Setup;
use crate::{
    feeds::{ConnectionId, Wish},
    hub::Reservation,
    outbox::Outbox,
    refusal::Refusal,
};

/// A sender waits when this many requests are queued, which slows that sender and nobody else.
pub const INBOX_REQUESTS: usize = 1024;

/// Four for every seat of the largest match.
pub const INBOX_INPUTS: usize = 8192;

pub type Input = (ConnectionId, Box<ClientMessage>);
pub type Reply<T> = oneshot::Sender<Result<T, Refusal>>;

/// A connection, as a match knows it.
#[derive(Clone)]
pub struct Peer {
    pub id: ConnectionId,
    pub outbox: Arc<Outbox>,
}

/// What a connection comes as. Its token or code has been checked.
#[derive(Clone)]
pub enum Role {
    Newcomer { name: String, team: Option<Team>, subject: Option<String> },
    Player(PlayerId),
    Watcher,
    Host,
}

pub enum Request {
    Attach {
        peer: Peer,
        role: Role,
        wish: Wish,
        reservation: Option<Reservation>,
        reply: Reply<()>,
    },
    Detach(ConnectionId),
    Message(ConnectionId, Box<ClientMessage>),
    /// Answered once the store has the match.
    Created(Reply<()>),
    /// `is_host` says that it counts as a sign of life from a host.
    Info {
        is_host: bool,
        reply: Reply<MatchInfo>,
    },
    Step {
        edits: Vec<Edit>,
        tick: Option<Tick>,
        reply: Reply<Tick>,
    },
    End(Reply<MatchInfo>),
    Remove(PlayerId, Reply<()>),
    /// Write everything, to find out whether the match is still this node's.
    Recheck,
    /// Stop ticking, write everything, and let the match go.
    Stop,
    #[cfg(test)]
    Panic,
}

#[derive(Clone)]
pub struct Handle {
    pub setup: Arc<Setup>,
    pub inbox: mpsc::Sender<Request>,
    /// Moves and casts. They act only in the next tick, so they wait here without waking the match.
    pub inputs: mpsc::Sender<Input>,
}

impl Handle {
    /// A match that has gone needs to hear nothing more, so this cannot fail.
    pub async fn tell(&self, request: Request) {
        let _ = self.inbox.send(request).await;
    }

    pub async fn pass_on(&self, from: ConnectionId, message: ClientMessage) {
        if matches!(message, ClientMessage::Move(_) | ClientMessage::Cast(_)) && !self.inputs.is_closed() {
            let _ = self.inputs.send((from, message.into())).await;
        } else {
            self.tell(Request::Message(from, message.into())).await;
        }
    }

    /// A match that goes without answering has done nothing, so the caller may look for it again and repeat this.
    pub async fn ask<T>(&self, request: impl FnOnce(Reply<T>) -> Request) -> Result<T, Refusal> {
        let (reply, answer) = oneshot::channel();
        self.tell(request(reply)).await;
        answer.await.unwrap_or_else(|_| Err(Refusal::moving()))
    }
}

impl Request {
    /// Answers a request that will not be carried out.
    pub fn refuse(self, refusal: &Refusal) {
        let refusal = refusal.clone();
        match self {
            Self::Attach { reply, .. } | Self::Created(reply) | Self::Remove(_, reply) => {
                drop(reply.send(Err(refusal)))
            }
            Self::Info { reply, .. } | Self::End(reply) => drop(reply.send(Err(refusal))),
            Self::Step { reply, .. } => drop(reply.send(Err(refusal))),
            _ => {}
        }
    }
}
