//! A match's connections, and the way from its messages to their sockets.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use bytes::Bytes;
use paintwar_match::{Closing, ConnectionId, Delivery, Event, Frames};

use crate::{
    metrics::Metrics,
    outbox::{Outbox, Push, WireFrames},
};

/// The most writes that a match makes itself for one event, which take under 10 ms. A larger crowd's go through the
/// connections' own tasks, and so over all cores.
const MAX_DIRECT_WRITES: usize = 1024;

pub struct Audience {
    pub outboxes: BTreeMap<ConnectionId, Arc<Outbox>>,
    /// What the core must hear at once.
    pub news: Vec<Event>,
    pub is_gathering: bool,
    /// The frames of the deltas that wait for the next flush.
    held: BTreeMap<ConnectionId, Vec<Bytes>>,
    /// Those who need a snapshot, and have no room for one yet.
    draining: BTreeSet<ConnectionId>,
    direct_writes: usize,
    wire: WireFrames,
    metrics: Arc<Metrics>,
}

impl Audience {
    pub fn new(metrics: Arc<Metrics>) -> Self {
        let (outboxes, news, held, draining, wire) = Default::default();
        Self { outboxes, news, is_gathering: false, held, draining, direct_writes: 0, wire, metrics }
    }

    pub fn begin_event(&mut self) {
        self.direct_writes = 0;
    }

    pub fn send(&mut self, to: &[ConnectionId], frames: &Frames, delivery: Delivery) {
        match delivery {
            Delivery::Delta if self.is_gathering => {
                for &id in to {
                    self.held.entry(id).or_default().extend_from_slice(frames.parts());
                }
                return;
            }
            Delivery::Delta | Delivery::Snapshot | Delivery::Certain if !self.held.is_empty() => {
                for &id in to {
                    self.flush_one(id);
                }
            }
            // An answer, or something that was said, may overtake a tick.
            Delivery::Delta | Delivery::Snapshot | Delivery::Certain | Delivery::Answer | Delivery::Relay => {}
        }
        self.push(to, frames, delivery);
    }

    pub fn flush(&mut self) {
        self.is_gathering = false;
        while let Some((id, parts)) = self.held.pop_first() {
            self.push(&[id], &Frames::new(parts), Delivery::Delta);
        }
    }

    fn flush_one(&mut self, id: ConnectionId) {
        if let Some(parts) = self.held.remove(&id) {
            self.push(&[id], &Frames::new(parts), Delivery::Delta);
        }
    }

    fn push(&mut self, to: &[ConnectionId], frames: &Frames, delivery: Delivery) {
        let (may_write, mut written) = (matches!(delivery, Delivery::Delta | Delivery::Relay), 0);
        self.wire.clear();
        for id in to {
            let Some(outbox) = self.outboxes.get(id) else { continue };
            // All who are sent the same frames have the same format.
            let is_direct = may_write && self.direct_writes + written < MAX_DIRECT_WRITES;
            let wire = if is_direct { self.wire.of(outbox.format, frames) } else { None };
            match outbox.push(frames, delivery, wire) {
                Push::Written => written += 1,
                Push::Queued | Push::Dropped => {}
                Push::FellBehind => {
                    self.metrics.resyncs.inc();
                    self.news.push(Event::Behind(*id));
                }
            }
        }
        self.direct_writes += written;
        self.metrics.frames_sent.inc_by((written * frames.parts().len()) as u64);
        self.metrics.sent_bytes.inc_by((written * frames.size()) as u64);
    }

    pub fn await_drain(&mut self, id: ConnectionId) {
        self.held.remove(&id);
        let Some(outbox) = self.outboxes.get(&id) else { return };
        outbox.drop_deltas();
        if outbox.is_clear() {
            self.news.push(Event::Drained(id));
        } else {
            self.draining.insert(id);
        }
    }

    pub fn is_anyone_draining(&self) -> bool {
        !self.draining.is_empty()
    }

    /// Those who were draining, and now have room for a snapshot.
    pub fn take_drained(&mut self) -> Vec<ConnectionId> {
        let drained: Vec<_> = self.draining.iter().copied().filter(|id| self.outboxes[id].is_clear()).collect();
        for id in &drained {
            self.draining.remove(id);
        }
        drained
    }

    pub fn close(&mut self, id: ConnectionId, closing: Closing) {
        self.held.remove(&id);
        self.draining.remove(&id);
        if let Some(outbox) = self.outboxes.remove(&id) {
            outbox.close(closing);
        }
    }
}

#[test]
fn held_ticks_go_at_a_flush_or_before_whatever_must_follow_them() {
    use std::task::{Context, Poll, Waker};

    use crate::outbox::Next;

    let (mut audience, outbox) =
        (Audience::new(Metrics::new().into()), Outbox::new(paintwar_protocol::Format::Json, 99, None));
    audience.outboxes.insert(1, outbox.clone());
    let sent = || {
        let mut text = Vec::new();
        while let Poll::Ready(Next::Frame(frame)) = outbox.poll_next(&Context::from_waker(Waker::noop())) {
            text.extend(frame);
        }
        String::from_utf8(text).unwrap()
    };
    for (follower, expected) in
        [(Delivery::Answer, ["x", "ab"]), (Delivery::Certain, ["abx", ""]), (Delivery::Delta, ["abx", ""])]
    {
        audience.is_gathering = true;
        for tick in ["a", "b"] {
            audience.send(&[1], &Frames::new(vec![tick.into()]), Delivery::Delta);
        }
        audience.is_gathering = false;
        assert_eq!(sent(), "");
        audience.send(&[1], &Frames::new(vec!["x".into()]), follower);
        let at_once = sent();
        audience.flush();
        assert_eq!([at_once, sent()], expected);
    }
}
