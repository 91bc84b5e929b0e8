//! A realtime host's edits, from its messages to one command for each batch.

use std::collections::BTreeMap;

use paintwar_game::{Command, Game};
use paintwar_protocol::{Edit, EditBatch};

use crate::{Code, ConnectionId, Refusal};

#[derive(Default)]
pub struct Batches {
    /// The parts so far of each connection's batch, or why it will be refused.
    parts: BTreeMap<ConnectionId, Result<Vec<Edit>, Refusal>>,
    /// The connection that last sent a batch again, and that batch's number.
    last_resent: (ConnectionId, u64),
}

impl Batches {
    /// Returns a command once the batch is whole, unless the match has it already.
    pub fn take(&mut self, from: ConnectionId, batch: &EditBatch, game: &Game) -> Result<Option<Command>, Refusal> {
        // The bound is on all of a match's host connections together.
        let held: usize = self.parts.values().flatten().map(Vec::len).sum();
        let whole = self.parts.remove(&from).unwrap_or(Ok(Vec::new())).and_then(|mut edits| {
            batch.fault.as_ref().map_or(Ok(()), |fault| Err(Code::BadRequest.because(fault)))?;
            if held + batch.edits.len() > Game::MAX_EDITS {
                return Err(paintwar_game::Refusal::TooManyEdits { limit: Game::MAX_EDITS }.into());
            }
            edits.extend(&batch.edits);
            Ok(edits)
        });
        if batch.more {
            self.parts.insert(from, whole);
            return Ok(None);
        }
        // A batch may come on both the old connection and the new, in either order.
        let is_overtaken = from < self.last_resent.0 && (1..=self.last_resent.1).contains(&batch.seq);
        if is_overtaken || batch.resent && batch.seq <= game.waiting_edit_seq().unwrap_or(game.edit_seq()) {
            return Ok(None);
        }
        if batch.resent {
            self.last_resent = (from, batch.seq);
        }
        let edits = Edit::convert(&whole?).map_err(|fault| Code::BadRequest.because(fault))?;
        Ok(Some(Command::Edit { edits, seq: batch.seq }))
    }

    pub fn forget(&mut self, connection: ConnectionId) {
        self.parts.remove(&connection);
    }
}
