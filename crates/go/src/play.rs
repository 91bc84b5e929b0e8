//! Playing a stone, with its captures.

use super::{Colour, Position};

impl Position {
    /// As SGF defines it: the stone takes the place of any that is there, and a group of its own that is left with
    /// no liberty is removed.
    pub(super) fn play(&mut self, point: usize, colour: Colour) {
        self.points[point] = Some(colour);
        for next in self.neighbours(point) {
            if self.points[next].is_some_and(|other| other != colour) {
                self.remove_if_surrounded(next);
            }
        }
        self.remove_if_surrounded(point);
    }

    fn neighbours(&self, point: usize) -> impl Iterator<Item = usize> + use<> {
        let (width, x) = (self.width, point % self.width);
        let below = Some(point + width).filter(|&below| below < self.points.len());
        [(x > 0).then(|| point - 1), (x + 1 < width).then_some(point + 1), point.checked_sub(width), below]
            .into_iter()
            .flatten()
    }

    fn remove_if_surrounded(&mut self, start: usize) {
        let (mut group, mut is_seen, mut looked_at) = (vec![start], vec![false; self.points.len()], 0);
        is_seen[start] = true;
        while let Some(&point) = group.get(looked_at) {
            looked_at += 1;
            for next in self.neighbours(point) {
                if self.points[next].is_none() {
                    return;
                }
                if self.points[next] == self.points[start] && !std::mem::replace(&mut is_seen[next], true) {
                    group.push(next);
                }
            }
        }
        group.into_iter().for_each(|point| self.points[point] = None);
    }
}
