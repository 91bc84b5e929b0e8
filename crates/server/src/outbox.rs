//! What a match has for one connection. The match pushes and never waits; the connection takes frames as it can.

mod direct_write;
mod link;

pub use link::Link;

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard},
    task::{Context, Poll, Waker},
};

use bytes::Bytes;
pub use direct_write::DirectWrite;
use direct_write::Sent;
use paintwar_match::{Closing, Delivery, Frames, Refusal};
use paintwar_protocol::{Format, MAX_MESSAGE_BYTES, SaidDropped, ServerMessage};
use tokio_tungstenite::tungstenite::protocol::frame::{
    FrameHeader,
    coding::{Data, OpCode},
};

use crate::lock;

/// The most messages that wait, however small they are: a few seconds of ticks.
const MAX_WAITING: usize = 256;
/// The bytes of `said` messages that may wait. It is room for one from every seat of the largest match at once.
const MAX_RELAY_BYTES: usize = 128 << 10;

/// Frames as they are on the wire, ready for a direct write. The buffer is used again for each message.
#[derive(Default)]
pub struct WireFrames(Vec<u8>);

impl WireFrames {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Fills the buffer, unless it has been filled since it was last cleared. A large message is not written directly.
    pub fn of(&mut self, format: Format, frames: &Frames) -> Option<&[u8]> {
        if frames.size() > MAX_MESSAGE_BYTES {
            return None;
        }
        if self.0.is_empty() {
            let opcode = OpCode::Data(if format == Format::Json { Data::Text } else { Data::Binary });
            for payload in frames.parts() {
                FrameHeader { opcode, ..FrameHeader::default() }.format(payload.len() as u64, &mut self.0).ok()?;
                self.0.extend_from_slice(payload);
            }
        }
        Some(&self.0)
    }
}

/// What became of a message.
#[derive(Debug, PartialEq, Eq)]
pub enum Push {
    /// It went straight to the socket.
    Written,
    Queued,
    Dropped,
    /// It was dropped with all waiting ticks, and the client needs a snapshot.
    FellBehind,
}

pub enum Next {
    Frame(Bytes),
    /// A frame that was written directly is not all out yet.
    Flush,
    Close(Closing),
}

pub struct Outbox {
    pub link: Arc<Link>,
    pub format: Format,
    limit: usize,
    direct: Option<DirectWrite>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    waiting: VecDeque<(Frames, Delivery)>,
    /// The message that has begun, which always finishes, and its next frame.
    sending: Option<(Frames, usize)>,
    delta_bytes: usize,
    /// The `said` messages that wait, their bytes, and those that the client has yet to be told were dropped.
    relays: usize,
    relay_bytes: usize,
    relays_dropped: u32,
    /// Until the waiting deltas outweigh a snapshot, they are the quicker way to catch up.
    snapshot_bytes: usize,
    /// Whether deltas have been dropped, so that later ones are of no use.
    awaits_snapshot: bool,
    closing: Option<Closing>,
    /// Whether the connection has written all that it took, and found nothing more.
    is_idle: bool,
    needs_flush: bool,
    waker: Option<Waker>,
}

impl Outbox {
    pub fn new(format: Format, limit: u32, direct: Option<DirectWrite>) -> Arc<Self> {
        Arc::new(Self { link: Arc::default(), format, limit: limit as usize, direct, state: Mutex::default() })
    }

    fn wake(mut state: MutexGuard<State>) {
        state.is_idle = false;
        let waker = state.waker.take();
        drop(state);
        waker.into_iter().for_each(Waker::wake);
    }

    /// Takes a message of any size. With its `wire` form, it goes to the socket now if nothing is ahead of it.
    pub fn push(&self, frames: &Frames, delivery: Delivery, wire: Option<&[u8]>) -> Push {
        let mut state = lock(&self.state);
        let is_full = state.waiting.len() - state.relays >= MAX_WAITING;
        match delivery {
            Delivery::Delta if state.awaits_snapshot => return Push::Dropped,
            Delivery::Delta if is_full || state.delta_bytes > self.limit + state.snapshot_bytes => {
                state.drop_deltas();
                return Push::FellBehind;
            }
            Delivery::Answer if is_full => return Push::Dropped,
            // Once one is dropped, so are all until the client has been told.
            Delivery::Relay if state.relay_bytes > MAX_RELAY_BYTES || state.relays_dropped > 0 => {
                state.relays_dropped = state.relays_dropped.saturating_add(1);
                return Push::Dropped;
            }
            Delivery::Snapshot => (state.snapshot_bytes, state.awaits_snapshot) = (frames.size(), false),
            Delivery::Delta | Delivery::Answer | Delivery::Certain | Delivery::Relay => {}
        }
        let direct = self.direct.as_ref().zip(wire).filter(|_| state.is_idle);
        let pushed = match direct.map_or(Sent::Nothing, |(direct, wire)| direct.try_send(wire)) {
            Sent::Whole => return Push::Written,
            Sent::Partly => {
                state.needs_flush = true;
                Push::Written
            }
            Sent::Nothing => {
                state.delta_bytes += if delivery == Delivery::Delta { frames.size() } else { 0 };
                if delivery == Delivery::Relay {
                    (state.relays, state.relay_bytes) = (state.relays + 1, state.relay_bytes + frames.size());
                }
                state.waiting.push_back((frames.clone(), delivery));
                Push::Queued
            }
        };
        Self::wake(state);
        pushed
    }

    pub fn drop_deltas(&self) {
        lock(&self.state).drop_deltas();
    }

    /// Whether a snapshot that was queued now would be the only large thing in the way.
    pub fn is_clear(&self) -> bool {
        let state = lock(&self.state);
        state.snapshot_bytes == 0 || state.sending.is_none() && state.waiting.len() == state.relays
    }

    pub fn close(&self, closing: Closing) {
        let mut state = lock(&self.state);
        state.closing.get_or_insert(closing);
        Self::wake(state);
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
        let Some((frames, position)) = state.sending.take().or_else(|| state.begin_next(self.format)) else {
            state.waker = Some(cx.waker().clone());
            state.is_idle = state.closing.is_none();
            return state.closing.clone().map_or(Poll::Pending, |closing| Poll::Ready(Next::Close(closing)));
        };
        let frame = frames.parts()[position].clone();
        state.sending = (position + 1 < frames.parts().len()).then_some((frames, position + 1));
        Poll::Ready(Next::Frame(frame))
    }
}

impl State {
    fn begin_next(&mut self, format: Format) -> Option<(Frames, usize)> {
        // The notice waits for room, or a reader that is just too slow would get little else.
        if self.relays_dropped > 0 && self.relay_bytes <= MAX_RELAY_BYTES - MAX_RELAY_BYTES / 8 {
            let notice = SaidDropped { count: std::mem::take(&mut self.relays_dropped) };
            return Some((Frames::of(format, ServerMessage::SaidDropped(notice)), 0));
        }
        let (frames, delivery) = self.waiting.pop_front()?;
        self.delta_bytes -= if delivery == Delivery::Delta { frames.size() } else { 0 };
        if delivery == Delivery::Relay {
            (self.relays, self.relay_bytes) = (self.relays - 1, self.relay_bytes - frames.size());
        }
        Some((frames, 0))
    }

    fn drop_deltas(&mut self) {
        self.waiting.retain(|(_, delivery)| *delivery != Delivery::Delta);
        (self.delta_bytes, self.awaits_snapshot) = (0, true);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn push(outbox: &Outbox, parts: &[&'static str], delivery: Delivery) -> Push {
        outbox.push(&Frames::new(parts.iter().map(|&part| part.into()).collect()), delivery, None)
    }

    fn take(outbox: &Outbox) -> Option<Bytes> {
        let Poll::Ready(Next::Frame(frame)) = outbox.poll_next(&Context::from_waker(Waker::noop())) else {
            return None;
        };
        Some(frame)
    }

    #[test]
    fn one_busy_tick_does_not_overflow_a_client_that_reads() {
        let outbox = Outbox::new(Format::Json, 4, None);
        assert_eq!(push(&outbox, &["far over", "the limit"], Delivery::Delta), Push::Queued);
        assert_eq!(take(&outbox).unwrap(), "far over");
        assert_eq!(push(&outbox, &["next"], Delivery::Delta), Push::Queued);
        assert_eq!([take(&outbox).unwrap(), take(&outbox).unwrap()], ["the limit", "next"]);
    }

    #[test]
    fn a_reader_that_is_slow_is_told_what_was_not_said_to_it_and_keeps_its_ticks() {
        let outbox = Outbox::new(Format::Json, 4, None);
        let dropped = (0..20_000).filter(|_| push(&outbox, &["ten bytes."], Delivery::Relay) == Push::Dropped).count();
        assert_eq!(push(&outbox, &["tick"], Delivery::Delta), Push::Queued);
        let frames: Vec<_> = std::iter::from_fn(|| take(&outbox)).collect();
        assert!(frames.contains(&format!(r#"{{"type":"said_dropped","count":{dropped}}}"#).into()));
        assert_eq!((frames.len(), frames.last().unwrap()), (20_002 - dropped, &"tick".into()));
    }

    #[test]
    fn a_snapshot_that_has_begun_finishes_while_the_backlog_is_dropped() {
        let outbox = Outbox::new(Format::Json, 4, None);
        push(&outbox, &["s1", "s2"], Delivery::Snapshot);
        assert_eq!(take(&outbox).unwrap(), "s1");
        let pushed = [(); 5].map(|()| push(&outbox, &["tick"], Delivery::Delta));
        assert_eq!(pushed, [Push::Queued, Push::Queued, Push::Queued, Push::FellBehind, Push::Dropped]);
        assert!(!outbox.is_clear());
        assert_eq!((take(&outbox).unwrap(), take(&outbox)), ("s2".into(), None));
        assert!(outbox.is_clear());
    }
}
