//! A realtime host's batches of edits, kept until the store has them so that a crash loses none.

use std::collections::VecDeque;

use paintwar_protocol::{ClientMessage, EditBatch, Finish};

/// Edits to a message. Even the longest then come to half of the server's default `max_frame_bytes`.
const PART_EDITS: usize = 256;
/// The same for actions, which go in messages of their own.
const PART_ACTIONS: usize = 32;
/// The most messages that are kept. All of them at once are within a host's default allowance.
const MAX_PARTS: usize = 1024;

struct Batch {
    seq: u64,
    /// Its edits, actions and state.
    content: EditBatch,
    /// The `edit_seq` that acknowledged it, which it shares with the others of its tick.
    acknowledged_by: Option<u64>,
    was_sent: bool,
}

#[derive(Default)]
pub struct Backlog {
    batches: VecDeque<Batch>,
    last_seq: u64,
    /// The last batch that has been sent on this socket, or that the match had when it opened.
    sent_seq: u64,
    /// Whether any socket has had a snapshot, without which batches cannot be numbered, and whether this one has.
    has_opened: bool,
    is_open: bool,
    /// The acknowledgement that must come before more is sent, while lost ticks are being made again one by one.
    awaited: Option<u64>,
    /// The host's result, which goes out behind every batch, and whether it has on this socket.
    finish: Option<Finish>,
    is_finish_sent: bool,
}

fn parts(batch: &EditBatch) -> usize {
    (batch.edits.len().div_ceil(PART_EDITS) + batch.actions.len().div_ceil(PART_ACTIONS)).max(1)
}

impl Backlog {
    pub fn add(&mut self, content: EditBatch) -> Option<u64> {
        let kept: usize = self.batches.iter().map(|batch| parts(&batch.content)).sum();
        if !self.has_opened || kept + parts(&content) > MAX_PARTS {
            return None;
        }
        self.last_seq += 1;
        self.batches.push_back(Batch { seq: self.last_seq, content, acknowledged_by: None, was_sent: false });
        Some(self.last_seq)
    }

    pub fn finish(&mut self, finish: Finish) {
        self.finish = Some(finish);
        self.is_finish_sent = false;
    }

    pub fn on_new_socket(&mut self) {
        self.is_finish_sent = false;
        (self.is_open, self.awaited) = (false, None);
    }

    pub fn on_snapshot(&mut self, held: u64) {
        if !std::mem::replace(&mut self.is_open, true) {
            (self.sent_seq, self.last_seq) = (held, self.last_seq.max(held));
        }
        self.has_opened = true;
        self.on_acknowledged(held, 0);
    }

    pub fn on_acknowledged(&mut self, seq: u64, stored: u64) {
        self.batches.retain(|batch| batch.seq > stored);
        for batch in self.batches.iter_mut().take_while(|batch| batch.seq <= seq) {
            batch.acknowledged_by.get_or_insert(seq);
        }
        self.awaited.take_if(|awaited| *awaited <= seq);
    }

    pub fn on_refused(&mut self, seq: u64) {
        self.batches.retain(|batch| batch.seq != seq);
        self.awaited.take_if(|awaited| *awaited == seq);
    }

    /// The messages that can go now. A tick's edits are a set, so those of two lost ticks must not meet in one.
    pub fn send(&mut self, out: &mut VecDeque<ClientMessage>) {
        while self.is_open && self.awaited.is_none() {
            let unsent = self.batches.partition_point(|batch| batch.seq <= self.sent_seq);
            let Some(&Batch { acknowledged_by, was_sent: resent, .. }) = self.batches.get(unsent) else {
                if !std::mem::replace(&mut self.is_finish_sent, true) {
                    out.extend(self.finish.clone().map(ClientMessage::Finish));
                }
                return;
            };
            let mut whole = EditBatch { resent, ..EditBatch::default() };
            for batch in self.batches.range_mut(unsent..).take_while(|batch| batch.acknowledged_by == acknowledged_by) {
                whole.edits.extend(&batch.content.edits);
                whole.actions.extend_from_slice(&batch.content.actions);
                whole.state = batch.content.state.clone().or(whole.state);
                (self.sent_seq, batch.was_sent) = (batch.seq, true);
                if acknowledged_by.is_none() {
                    break;
                }
            }
            self.awaited = acknowledged_by.map(|_| self.sent_seq);
            out.extend(split(&EditBatch { seq: self.sent_seq, ..whole }));
        }
    }
}

/// The messages that carry a batch.
pub fn split(batch: &EditBatch) -> Vec<ClientMessage> {
    let part = EditBatch { seq: batch.seq, resent: batch.resent, more: true, ..EditBatch::default() };
    let mut parts = Vec::new();
    for edits in batch.edits.chunks(PART_EDITS) {
        parts.push(EditBatch { edits: edits.to_vec(), ..part.clone() });
    }
    for actions in batch.actions.chunks(PART_ACTIONS) {
        parts.push(EditBatch { actions: actions.to_vec(), ..part.clone() });
    }
    let last = parts.pop().unwrap_or(part);
    parts.push(EditBatch { more: false, state: batch.state.clone(), ..last });
    parts.into_iter().map(ClientMessage::Edit).collect()
}
