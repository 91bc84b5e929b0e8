//! What a territory asks of either engine.

use crate::{Tick, edit::RectEdit, layout::Layout, ledger::Ledger, plan::Plan};

pub(crate) trait Stepper: Send + Sync {
    /// Runs one tick of plain edits that have been checked. The layout already has the plan's bases.
    fn step(&mut self, layout: &Layout, tick: Tick, edits: &[RectEdit], plan: &Plan, ledger: &mut Ledger);
    /// The deadline of a tile that is isolated.
    fn deadline(&self, index: u32) -> Tick;
}
