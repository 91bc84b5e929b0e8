//! Steps 3 and 4: the deadlines of isolated tiles.
//!
//! A word has at most one entry in the queue, no later than its earliest deadline, so the queue stays bounded however
//! often a tile is cut and mended. Most words have one deadline at a time, and never touch the table by tile.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, VecDeque},
};

use super::grid::Word;
use crate::{Tick, bits::ones};

/// The tiles of a word that are due first. It may still list tiles that are no longer isolated.
#[derive(Clone, Copy, Default)]
struct Earliest {
    tiles: u64,
    deadline: Tick,
    is_queued: bool,
}

pub struct Timers {
    earliest: Vec<Earliest>,
    /// By tile index, for isolated tiles that are not among their word's earliest.
    later: Vec<Tick>,
    /// Deadlines and words. Nearly all come in order, and the heap takes the rest.
    in_order: VecDeque<(Tick, u32)>,
    others: BinaryHeap<Reverse<(Tick, u32)>>,
}

impl Timers {
    pub fn new(words: usize, tiles: usize) -> Self {
        let (in_order, others) = Default::default();
        Self { earliest: vec![Earliest::default(); words], later: vec![0; tiles], in_order, others }
    }

    /// Starts timers that end no sooner than any other in the word, on tiles that are not yet marked isolated.
    #[inline]
    pub fn start<const P: usize>(&mut self, at: usize, word: &Word<P>, tiles: u64, deadline: Tick) {
        let earliest = &mut self.earliest[at];
        if word.isolated == 0 {
            (earliest.tiles, earliest.deadline) = (tiles, deadline);
            self.enqueue(at);
        } else {
            earliest.tiles &= !tiles;
            ones(tiles).for_each(|bit| self.later[word.origin as usize + bit] = deadline);
        }
    }

    /// Sets the timers of a loaded board. [`Self::find_earliest`] follows for each word.
    pub fn load(&mut self, index: u32, len: u32, deadline: Tick) {
        self.later[index as usize..][..len as usize].fill(deadline);
    }

    /// Queues the first due of a word's isolated tiles, when all of them are in the table by tile.
    pub fn find_earliest(&mut self, at: usize, origin: u32, isolated: u64) {
        let deadline_of = |bit: usize| self.later[origin as usize + bit];
        let Some(deadline) = ones(isolated).map(deadline_of).min() else { return };
        let tiles = ones(isolated).fold(0, |tiles, bit| tiles | u64::from(deadline_of(bit) == deadline) << bit);
        (self.earliest[at].tiles, self.earliest[at].deadline) = (tiles, deadline);
        self.enqueue(at);
    }

    pub fn deadline(&self, at: usize, bit: u32, index: u32) -> Tick {
        let earliest = self.earliest[at];
        if earliest.tiles >> bit & 1 != 0 { earliest.deadline } else { self.later[index as usize] }
    }

    #[inline]
    pub fn any_due(&self, tick: Tick) -> bool {
        self.in_order.front().into_iter().chain(self.others.peek().map(|it| &it.0)).any(|entry| entry.0 <= tick)
    }

    /// The next word that has isolated tiles due by this tick, and those tiles.
    pub fn pop_due<const P: usize>(&mut self, words: &[Word<P>], tick: Tick) -> Option<(usize, u64)> {
        while self.any_due(tick) {
            let is_in_order = self.in_order.front().is_some_and(|entry| entry.0 <= tick);
            let at = if is_in_order { self.in_order.pop_front()? } else { self.others.pop()?.0 }.1 as usize;
            let (word, earliest) = (&words[at], &mut self.earliest[at]);
            earliest.is_queued = false;
            if earliest.deadline > tick {
                self.enqueue(at);
                continue;
            }
            let due = word.isolated & std::mem::take(&mut earliest.tiles);
            self.find_earliest(at, word.origin, word.isolated & !due);
            if due != 0 {
                return Some((at, due));
            }
        }
        None
    }

    #[inline]
    fn enqueue(&mut self, at: usize) {
        let earliest = &mut self.earliest[at];
        if !std::mem::replace(&mut earliest.is_queued, true) {
            let entry = (earliest.deadline, at as u32);
            if self.in_order.back().is_none_or(|last| last.0 <= entry.0) {
                self.in_order.push_back(entry);
            } else {
                self.others.push(Reverse(entry));
            }
        }
    }
}
