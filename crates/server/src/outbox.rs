//! What a match has for one connection. The match pushes and never waits; the connection takes frames as it can.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
    task::{Context, Poll, Waker},
};

use axum::extract::ws::Message;
use bytes::Bytes;
use paintwar_protocol::{Format, ServerMessage};
use tokio_tungstenite::tungstenite::protocol::frame::{
    FrameHeader,
    coding::{Data, OpCode},
};

use crate::{
    lock,
    net::shortcut::{Sent, Shortcut},
    refusal::Refusal,
};

/// The most messages that wait, however small they are: a few seconds of ticks.
const MAX_WAITING: usize = 256;

/// The frames of one message, shared by all who are sent it.
#[derive(Clone)]
pub struct Batch {
    frames: Arc<[Message]>,
    pub bytes: usize,
}

impl Batch {
    pub fn new(format: Format, frames: Vec<Bytes>) -> Self {
        let bytes = frames.iter().map(Bytes::len).sum();
        let frame = |payload: Bytes| match format {
            Format::Json => Message::Text(payload.try_into().expect("JSON is UTF-8")),
            Format::MessagePack => Message::Binary(payload),
        };
        Self { frames: frames.into_iter().map(frame).collect(), bytes }
    }

    pub fn of(format: Format, message: ServerMessage) -> Self {
        Self::new(format, message.encode(format))
    }

    pub fn frames(&self) -> &[Message] {
        &self.frames
    }

    /// The message as it is on the wire, if it is a single frame.
    pub fn framed(&self) -> Option<Vec<u8>> {
        let (kind, payload) = match &*self.frames {
            [Message::Text(text)] => (Data::Text, text.as_bytes()),
            [Message::Binary(bytes)] => (Data::Binary, &bytes[..]),
            _ => return None,
        };
        let mut wire = Vec::with_capacity(payload.len() + 4);
        FrameHeader { opcode: OpCode::Data(kind), ..FrameHeader::default() }
            .format(payload.len() as u64, &mut wire)
            .ok()?;
        wire.extend_from_slice(payload);
        Some(wire)
    }
}

/// Why a connection is to close.
#[derive(Clone, Debug)]
pub enum Closing {
    /// With 1000, after all that is waiting.
    Done,
    /// At once, with an error.
    Refused(Refusal),
}

pub enum Next {
    Frame(Message),
    /// A frame that took the shortcut is only partly written.
    Flush,
    Close(Closing),
}

pub struct Outbox {
    pub format: Format,
    limit: usize,
    shortcut: Option<Shortcut>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Each with whether a snapshot can stand in for it.
    waiting: VecDeque<(Batch, bool)>,
    /// The message that has begun, which always finishes, and its next frame.
    sending: Option<(Batch, usize)>,
    delta_bytes: usize,
    /// Until the waiting deltas outweigh a snapshot, they are the quicker way to catch up.
    snapshot_bytes: usize,
    closing: Option<Closing>,
    /// Whether the connection has written all that it took, and found nothing more.
    is_idle: bool,
    needs_flush: bool,
    waker: Option<Waker>,
}

impl Outbox {
    pub fn new(format: Format, limit: u32, shortcut: Option<Shortcut>) -> Arc<Self> {
        Arc::new(Self { format, limit: limit as usize, shortcut, state: Mutex::default() })
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = lock(&self.state);
        let output = change(&mut state);
        state.is_idle = false;
        let waker = state.waker.take();
        drop(state);
        waker.into_iter().for_each(Waker::wake);
        output
    }

    /// Writes a whole frame to the socket now, if nothing is ahead of it. Returns whether it was taken.
    pub fn try_shortcut(&self, framed: &[u8]) -> bool {
        let mut state = lock(&self.state);
        let sent = self.shortcut.as_ref().filter(|_| state.is_idle).map_or(Sent::Nothing, |way| way.try_send(framed));
        if sent == Sent::Partly {
            state.needs_flush = true;
            drop(state);
            self.change(|_| {});
        }
        sent != Sent::Nothing
    }

    /// Queues a tick of any size. If the client is too far behind, all waiting ticks are dropped instead, and the
    /// result is false: it needs a snapshot.
    pub fn push_delta(&self, batch: &Batch) -> bool {
        self.change(|state| {
            let keeps_up = state.delta_bytes <= self.limit + state.snapshot_bytes && state.waiting.len() < MAX_WAITING;
            if keeps_up {
                state.delta_bytes += batch.bytes;
                state.waiting.push_back((batch.clone(), true));
            } else {
                state.drop_deltas();
            }
            keeps_up
        })
    }

    pub fn push_snapshot(&self, batch: &Batch) {
        self.change(|state| {
            state.snapshot_bytes = batch.bytes;
            state.waiting.push_back((batch.clone(), false));
        });
    }

    /// Queues a message that comes once in a connection's life.
    pub fn push(&self, batch: &Batch) {
        self.change(|state| state.waiting.push_back((batch.clone(), false)));
    }

    /// Queues the answer to something that the client sent, unless it is not reading its answers.
    pub fn reply(&self, message: ServerMessage) {
        let batch = Batch::of(self.format, message);
        self.change(|state| state.waiting.extend((state.waiting.len() < MAX_WAITING).then_some((batch, false))));
    }

    pub fn drop_deltas(&self) {
        lock(&self.state).drop_deltas();
    }

    /// Whether a snapshot that was queued now would be the only large thing in the way.
    pub fn is_clear(&self) -> bool {
        let state = lock(&self.state);
        state.snapshot_bytes == 0 || state.sending.is_none() && state.waiting.is_empty()
    }

    pub fn close(&self, closing: Closing) {
        self.change(|state| {
            state.closing.get_or_insert(closing);
        });
    }

    /// The reason to close at once, if there is one. It also asks to be woken when there is news.
    pub fn poll_refusal(&self, cx: &Context<'_>) -> Option<Refusal> {
        let mut state = lock(&self.state);
        state.waker = Some(cx.waker().clone());
        if let Some(Closing::Refused(refusal)) = &state.closing { Some(refusal.clone()) } else { None }
    }

    pub fn poll_next(&self, cx: &Context<'_>) -> Poll<Next> {
        let mut state = lock(&self.state);
        if let Some(closing @ Closing::Refused(_)) = &state.closing {
            return Poll::Ready(Next::Close(closing.clone()));
        }
        if std::mem::take(&mut state.needs_flush) {
            return Poll::Ready(Next::Flush);
        }
        let Some((batch, position)) = state.sending.take().or_else(|| state.begin_next()) else {
            state.waker = Some(cx.waker().clone());
            state.is_idle = state.closing.is_none();
            return state.closing.clone().map_or(Poll::Pending, |closing| Poll::Ready(Next::Close(closing)));
        };
        let frame = batch.frames[position].clone();
        state.sending = (position + 1 < batch.frames.len()).then_some((batch, position + 1));
        Poll::Ready(Next::Frame(frame))
    }
}

impl State {
    fn begin_next(&mut self) -> Option<(Batch, usize)> {
        let (batch, is_delta) = self.waiting.pop_front()?;
        self.delta_bytes -= if is_delta { batch.bytes } else { 0 };
        Some((batch, 0))
    }

    fn drop_deltas(&mut self) {
        self.waiting.retain(|(_, is_delta)| !is_delta);
        self.delta_bytes = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn batch(frames: &[&str]) -> Batch {
        Batch::new(Format::Json, frames.iter().map(|frame| Bytes::from(frame.to_string())).collect())
    }

    fn take(outbox: &Outbox) -> Option<String> {
        match outbox.poll_next(&Context::from_waker(Waker::noop())) {
            Poll::Ready(Next::Frame(frame)) => Some(frame.to_text().unwrap().into()),
            _ => None,
        }
    }

    #[test]
    fn one_busy_tick_does_not_overflow_a_client_that_reads() {
        let outbox = Outbox::new(Format::Json, 4, None);
        assert!(outbox.push_delta(&batch(&["far over", "the limit"])));
        assert_eq!(take(&outbox).unwrap(), "far over");
        assert!(outbox.push_delta(&batch(&["next"])));
        assert_eq!([take(&outbox).unwrap(), take(&outbox).unwrap()], ["the limit", "next"]);
    }

    #[test]
    fn a_snapshot_that_has_begun_finishes_while_the_backlog_is_dropped() {
        let outbox = Outbox::new(Format::Json, 4, None);
        outbox.push_snapshot(&batch(&["s1", "s2"]));
        assert_eq!(take(&outbox).unwrap(), "s1");
        let accepted = std::iter::repeat_with(|| outbox.push_delta(&batch(&["tick"]))).take_while(|&kept| kept).count();
        assert_eq!(accepted, 3);
        assert!(!outbox.is_clear());
        assert_eq!((take(&outbox).unwrap().as_str(), take(&outbox)), ("s2", None));
        assert!(outbox.is_clear());
    }
}
