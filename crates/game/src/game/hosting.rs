//! A host's edits and result, and the credit for any match's edits.

use std::collections::BTreeSet;

use paintwar_territory::{Batch, Board, Edit, Engine, Op, ShapedEdit};

use super::Game;
use crate::{Credit, Error, Ranking, Refusal, Rules, ending};

/// The most edits that a host may gather for one tick: about ten request bodies of the default size.
const MAX_EDITS: usize = 1 << 18;
/// Even if every byte is escaped, it fits in each part of an `end` message.
const MAX_DATA_BYTES: usize = 2048;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Hosting {
    /// The next tick's edits so far, beside the plain ones.
    pub edits: Vec<ShapedEdit>,
    /// The number of the last batch that a tick has taken, and of one that waits for the next, or 0.
    pub taken_seq: u64,
    pub waiting_seq: u64,
    pub bases_changed: bool,
    /// The ranking and the data that the host has ended the match with.
    pub verdict: Option<(Ranking, String)>,
    /// In order of player.
    pub credits: Vec<Credit>,
}

pub(super) fn shaped(edits: &[Edit]) -> Vec<ShapedEdit> {
    edits.iter().map(|&edit| edit.into()).collect()
}

impl Game {
    /// The most edits that one tick takes from a host.
    pub const MAX_EDITS: usize = MAX_EDITS;

    /// A match with no avatars and no clock, which is in play from tick 0 and takes [`Command::Edit`](crate::Command).
    pub fn hosted(board: &Board, tick_rate: u32, engine: Engine) -> Result<Self, Error> {
        Self::hosted_with(board, &Rules { tick_rate, ..Rules::default() }, engine)
    }

    /// A hosted match with the tick rate, seats, timer, overtime and winning score of these rules.
    pub fn hosted_with(board: &Board, rules: &Rules, engine: Engine) -> Result<Self, Error> {
        let Rules { tick_rate, players_per_team, duration_ticks, overtime_ticks, winning_score, .. } = *rules;
        let drop_in = players_per_team > 0;
        let rules = Rules {
            tick_rate,
            players_per_team,
            drop_in,
            duration_ticks,
            overtime_ticks,
            winning_score,
            ..Rules::default()
        };
        Self::new(rules, board, 0, engine)
    }

    /// Whether [`Command::Edit`](crate::Command) would take these, and if so what they cost.
    pub fn check_edits(&self, edits: &[Edit]) -> Result<u64, Refusal> {
        self.check_shaped_edits(&shaped(edits))
    }

    /// The same for edits of any shape.
    pub fn check_shaped_edits(&self, edits: &[ShapedEdit]) -> Result<u64, Refusal> {
        Ok(self.batch_with(edits)?.cost() - self.batch.cost())
    }

    pub(super) fn batch_with(&self, edits: &[ShapedEdit]) -> Result<Batch, Refusal> {
        if !self.state.rules.is_hosted() {
            return Err(Refusal::NotHosted);
        }
        if self.state.edits.len() + self.state.hosting.edits.len() + edits.len() > MAX_EDITS {
            return Err(Refusal::TooManyEdits { limit: MAX_EDITS });
        }
        Ok(self.batch.clone().with(&self.territory, edits)?)
    }

    pub(super) fn step_territory(&mut self) -> Result<(), paintwar_territory::Error> {
        let (plain, hosting) = (&mut self.state.edits, &mut self.state.hosting);
        if hosting.edits.is_empty() {
            self.territory.step(plain)?;
        } else {
            self.territory.step_shaped(&[std::mem::take(&mut hosting.edits), shaped(plain)].concat())?;
        }
        plain.clear();
        self.last_cost = Some(std::mem::take(&mut self.batch).cost());
        self.outcome.took_seq = hosting.waiting_seq > 0;
        if self.outcome.took_seq {
            hosting.taken_seq = std::mem::take(&mut hosting.waiting_seq);
        }
        hosting.bases_changed |= self.territory.changes().bases_changed;
        ending::credit(&mut hosting.credits, &self.state.players, &self.territory);
        Ok(())
    }

    pub(super) fn declare(&mut self, ranking: &Ranking, data: &str) -> Result<(), Refusal> {
        if !self.state.rules.is_hosted() {
            return Err(Refusal::NotHosted);
        }
        if data.len() > MAX_DATA_BYTES {
            return Err(Refusal::TooMuchData { limit: MAX_DATA_BYTES });
        }
        if let Ranking::Ordered(ranked) = ranking {
            // A team whose first base is among the waiting edits exists by the time that the match ends.
            let mut known: BTreeSet<_> = self.territory.teams().iter().copied().collect();
            for edit in &self.state.hosting.edits {
                if let Op::AddBase(team) = edit.op {
                    known.insert(team);
                }
            }
            let mut seen = BTreeSet::new();
            for &team in ranked {
                if !known.contains(&team) {
                    return Err(Refusal::UnknownTeam(team));
                }
                if !seen.insert(team) {
                    return Err(Refusal::RankedTwice(team));
                }
            }
        }
        self.state.hosting.verdict = Some((ranking.clone(), data.into()));
        Ok(())
    }

    /// Whether the match has taken edits from its host that no tick has run yet.
    pub fn has_waiting_edits(&self) -> bool {
        let hosting = &self.state.hosting;
        !self.state.edits.is_empty() || !hosting.edits.is_empty() || hosting.waiting_seq > 0
    }

    /// What the host's edits of the last tick cost, unless none has run since the game was made or loaded.
    pub fn last_edit_cost(&self) -> Option<u64> {
        self.last_cost
    }

    /// The host's number for the last edits that a tick has taken, or 0.
    pub fn edit_seq(&self) -> u64 {
        self.state.hosting.taken_seq
    }

    /// The host's number for the last edits that wait for the next tick, if they have one.
    pub fn waiting_edit_seq(&self) -> Option<u64> {
        Some(self.state.hosting.waiting_seq).filter(|&seq| seq > 0 && self.state.end_reason.is_none())
    }

    /// Whether a base has been added or removed since tick 0.
    pub fn have_bases_changed(&self) -> bool {
        self.state.hosting.bases_changed
    }

    /// What the players, and those that a host's edits named, have done, in order of player.
    pub fn credits(&self) -> &[Credit] {
        &self.state.hosting.credits
    }

    /// What the host added to the result.
    pub fn result_data(&self) -> Option<&str> {
        self.state.hosting.verdict.as_ref().map(|(_, data)| data.as_str()).filter(|data| !data.is_empty())
    }
}
