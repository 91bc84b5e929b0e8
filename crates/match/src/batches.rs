//! A host's edits, actions and state, from its messages to one command for each batch.

use std::collections::BTreeMap;

use paintwar_game::{Command, Game};
use paintwar_protocol::{Action, Edit, EditBatch};

use crate::{Code, ConnectionId, Refusal};

/// A host's snapshot has its state in every part, and must still have room for some of the board.
const MAX_STATE_BYTES: usize = 12 * 1024;
/// Above what the largest match takes in one tick.
const MAX_ACTIONS: usize = 1 << 16;

#[derive(Default)]
pub struct Batches {
    /// The parts so far of each connection's batch, or why it will be refused.
    parts: BTreeMap<ConnectionId, Result<EditBatch, Refusal>>,
}

impl Batches {
    /// Returns the batch once it is whole.
    pub fn take(&mut self, from: ConnectionId, part: &EditBatch) -> Result<Option<EditBatch>, Refusal> {
        let whole = self.join(from, part);
        if part.more {
            self.parts.insert(from, whole);
            return Ok(None);
        }
        whole.map(Some)
    }

    fn join(&mut self, from: ConnectionId, part: &EditBatch) -> Result<EditBatch, Refusal> {
        // The bounds are on all of a match's host connections together.
        let held = || self.parts.values().flatten().chain([part]);
        let edits: usize = held().map(|batch| batch.edits.len()).sum();
        let actions: usize = held().map(|batch| batch.actions.len()).sum();
        let mut whole = self.parts.remove(&from).unwrap_or(Ok(EditBatch::default()))?;
        if let Some(fault) = &part.fault {
            return Err(Code::BadRequest.because(fault));
        }
        if edits > Game::MAX_EDITS {
            return Err(paintwar_game::Refusal::TooManyEdits { limit: Game::MAX_EDITS }.into());
        }
        if actions > MAX_ACTIONS {
            return Err(Code::TooLarge.because(format!("a batch has at most {MAX_ACTIONS} actions")));
        }
        whole.edits.extend(&part.edits);
        whole.actions.extend_from_slice(&part.actions);
        Ok(EditBatch { seq: part.seq, resent: part.resent, state: part.state.clone().or(whole.state.take()), ..whole })
    }

    pub fn forget(&mut self, connection: ConnectionId) {
        self.parts.remove(&connection);
    }
}

/// The command for a host's edits and actions. The game has yet to check it.
pub fn command(
    edits: Vec<paintwar_territory::Edit>,
    actions: &[Action],
    seq: u64,
    game: &Game,
) -> Result<Command, Refusal> {
    let actions =
        paintwar_script::actions::convert_all(actions, game).map_err(|fault| Code::BadRequest.because(fault))?;
    Ok(Command::Edit { edits, actions, seq })
}

pub fn convert_edits(edits: &[Edit]) -> Result<Vec<paintwar_territory::Edit>, Refusal> {
    Edit::convert(edits).map_err(|fault| Code::BadRequest.because(fault))
}

pub fn check_state(state: Option<&String>) -> Result<(), Refusal> {
    let Some(state) = state else { return Ok(()) };
    let size = serde_json::to_string(state).expect("plain data is written to memory").len() - "\"\"".len();
    if size > MAX_STATE_BYTES {
        return Err(
            Code::TooLarge.because(format!("`state` takes {size} bytes in JSON, and may take {MAX_STATE_BYTES}"))
        );
    }
    Ok(())
}
