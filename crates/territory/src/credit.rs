//! Who painted, cut and restored what in a tick, among the edits that name a player.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Cell, Op, State, Team, bits::stretches, edit::Strip};

/// What one player's edits did in one tick, in tiles. Players who share a deed each get all of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Credit {
    /// The player that the edits named.
    pub player: u16,
    /// Tiles under its edits that became the paint of the team that it painted for.
    pub painted: u32,
    /// The team that those tiles went to, if there were any.
    pub painted_for: Option<Team>,
    /// By team, the tiles that it cut off. If it takes the one tile that joins 40 others to their base, that is 40.
    pub cut: BTreeMap<Team, u32>,
    /// The isolated tiles in each stretch of newly connected paint that it painted a part of.
    pub restored: u32,
}

/// Tiles that went from one cell to another. They lie in order of index, and may cross the end of a row.
#[derive(Clone, Copy)]
pub(crate) struct Transition {
    pub start: u32,
    pub end: u32,
    pub old: Cell,
    pub new: Cell,
}

/// What a tick did, in more detail than its changes. It is kept only while someone is to be credited.
#[derive(Default)]
pub(crate) struct Log {
    pub transitions: Vec<Transition>,
    /// Tiles that were cut off, even if they then collapsed: a team, an index and a bit for each tile from there on.
    pub cuts: Vec<(Team, u32, u64)>,
}

/// Tiles of one row and one team.
#[derive(Clone, Copy)]
struct Segment {
    start: u32,
    end: u32,
    team: Team,
    /// The tiles that count. In the first segment of a patch, those of the whole patch.
    weight: u32,
    /// An earlier segment of its patch, or itself.
    parent: u32,
}

/// Segments in order of index, grouped where they touch.
struct Patches(Vec<Segment>);

impl Patches {
    /// Each part is a range of indexes, its team, and whether its tiles count.
    fn new(parts: impl Iterator<Item = (u32, u32, Team, bool)>, width: u32) -> Self {
        let mut patches = Self(Vec::new());
        for (start, end, team, counts) in parts {
            for y in start / width..end.div_ceil(width) {
                let (start, end, own) = (start.max(y * width), end.min((y + 1) * width), patches.0.len());
                let weight = (end - start) * u32::from(counts);
                let left = (start % width > 0).then(|| patches.overlapping(start - 1, start));
                let above = (y > 0).then(|| patches.overlapping(start - width, end - width));
                patches.0.push(Segment { start, end, team, weight, parent: own as u32 });
                for other in left.into_iter().chain(above).flatten() {
                    if patches.0[other].team == team {
                        patches.join(own, other);
                    }
                }
            }
        }
        patches
    }

    fn overlapping(&self, start: u32, end: u32) -> std::ops::Range<usize> {
        self.0.partition_point(|segment| segment.end <= start)..self.0.partition_point(|segment| segment.start < end)
    }

    fn first_of(&mut self, mut at: usize) -> usize {
        while self.0[at].parent as usize != at {
            self.0[at].parent = self.0[self.0[at].parent as usize].parent;
            at = self.0[at].parent as usize;
        }
        at
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.first_of(a), self.first_of(b));
        if a != b {
            self.0[a.max(b)].parent = a.min(b) as u32;
            self.0[a.min(b)].weight += self.0[a.max(b)].weight;
        }
    }

    /// The weight of the team's patches that have a tile in the range, and are not yet in `counted`.
    fn claim(&mut self, start: u32, end: u32, team: Team, counted: &mut BTreeSet<usize>) -> u32 {
        let mut weight = 0;
        for at in self.overlapping(start, end) {
            let first = self.first_of(at);
            if self.0[at].team == team && counted.insert(first) {
                weight += self.0[first].weight;
            }
        }
        weight
    }
}

/// In order of player. Those who did nothing are left out.
pub(crate) fn credit(mut strips: Vec<Strip>, mut log: Log, width: u32) -> Vec<Credit> {
    // A tile that two edits of one player cover counts once.
    strips.sort_unstable();
    strips.dedup_by(|next, kept| {
        let is_same = Strip { tiles: kept.tiles, ..*next } == *kept;
        kept.tiles |= if is_same { next.tiles } else { 0 };
        is_same
    });
    let cut_runs =
        |(team, index, tiles)| stretches(tiles).map(move |(bit, len)| (index + bit, index + bit + len, team, true));
    let mut cuts: Vec<_> = log.cuts.drain(..).flat_map(cut_runs).collect();
    cuts.sort_unstable();
    let mut cuts = Patches::new(cuts.into_iter(), width);
    let was_restored = |step: &Transition| step.old == Cell::new(step.new.team(), State::Isolated);
    let any_restored = log.transitions.iter().any(|step| step.new.state() == State::Connected && was_restored(step));
    let joined = log.transitions.iter().filter(|step| any_restored && step.new.state() == State::Connected);
    let mut joined =
        Patches::new(joined.map(|step| (step.start, step.end, step.new.team(), was_restored(step))), width);

    let mut credits = Vec::new();
    for own in strips.chunk_by(|a, b| a.player == b.player) {
        let mut credit = Credit { player: own[0].player, ..Credit::default() };
        let (mut counted_cuts, mut counted_joins) = (BTreeSet::new(), BTreeSet::new());
        for (strip, (bit, len)) in own.iter().flat_map(|strip| stretches(strip.tiles).map(move |run| (strip, run))) {
            let from = strip.y * width + strip.x + bit;
            let steps = &log.transitions[log.transitions.partition_point(|step| step.end <= from)..];
            for step in steps.iter().take_while(|step| step.start < from + len).filter(|step| is_by(strip.op, step)) {
                let (start, end) = (step.start.max(from), step.end.min(from + len));
                if let Some(team) = step.new.owner() {
                    credit.painted += end - start;
                    credit.painted_for = Some(team);
                    credit.restored += joined.claim(start, end, team, &mut counted_joins);
                }
                if step.old.state() == State::Connected {
                    let level = (start - u32::from(start % width > 0), end + u32::from(end % width > 0));
                    let above = (start.saturating_sub(width), end.saturating_sub(width));
                    for (start, end) in [level, above, (start + width, end + width)] {
                        let tiles = cuts.claim(start, end, step.old.team(), &mut counted_cuts);
                        if tiles > 0 {
                            *credit.cut.entry(step.old.team()).or_default() += tiles;
                        }
                    }
                }
            }
        }
        if credit.painted > 0 || !credit.cut.is_empty() {
            credits.push(credit);
        }
    }
    credits
}

/// Whether the operation is what changed these tiles' owner.
fn is_by(op: Op, step: &Transition) -> bool {
    step.old.owner() != step.new.owner()
        && match op {
            Op::Paint(team) => step.new.owner() == Some(team),
            Op::Erase => step.new.is_bare_floor(),
            Op::Destroy => step.new == Cell::DESTROYED,
            Op::Block => step.new == Cell::OBSTACLE,
            Op::Clear | Op::Fill(_) | Op::EraseTeam(_) | Op::AddBase(_) | Op::RemoveBase(_) => false,
        }
}
