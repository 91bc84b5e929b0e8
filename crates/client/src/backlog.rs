//! A realtime host's batches of edits, kept until the store has them so that a crash loses none.

use std::collections::VecDeque;

use paintwar_protocol::{ClientMessage, Edit, EditBatch, Finish};

/// Edits to a message. Even the longest then come to half of the server's default `max_frame_bytes`.
const PART_EDITS: usize = 256;
/// The most messages that are kept. All of them at once are within a host's default allowance.
const MAX_PARTS: usize = 1024;

struct Batch {
    seq: u64,
    edits: Vec<Edit>,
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

fn parts(edits: usize) -> usize {
    edits.div_ceil(PART_EDITS).max(1)
}

impl Backlog {
    pub fn add(&mut self, edits: Vec<Edit>) -> Option<u64> {
        let kept: usize = self.batches.iter().map(|batch| parts(batch.edits.len())).sum();
        if !self.has_opened || kept + parts(edits.len()) > MAX_PARTS {
            return None;
        }
        self.last_seq += 1;
        self.batches.push_back(Batch { seq: self.last_seq, edits, acknowledged_by: None, was_sent: false });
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
            let mut edits = Vec::new();
            for batch in self.batches.range_mut(unsent..).take_while(|batch| batch.acknowledged_by == acknowledged_by) {
                edits.extend(&batch.edits);
                (self.sent_seq, batch.was_sent) = (batch.seq, true);
                if acknowledged_by.is_none() {
                    break;
                }
            }
            self.awaited = acknowledged_by.map(|_| self.sent_seq);
            out.extend(split(&edits, self.sent_seq, resent));
        }
    }
}

/// The messages that carry a batch.
pub fn split(edits: &[Edit], seq: u64, resent: bool) -> impl Iterator<Item = ClientMessage> {
    (0..parts(edits.len())).map(move |part| {
        let (start, end) = (part * PART_EDITS, edits.len().min((part + 1) * PART_EDITS));
        let mut message = EditBatch::new(edits[start..end].to_vec(), seq);
        (message.more, message.resent) = (end < edits.len(), resent);
        ClientMessage::Edit(message)
    })
}
