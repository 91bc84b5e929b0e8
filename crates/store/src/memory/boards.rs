//! Leaderboards in memory.

use std::collections::{BTreeMap, BTreeSet};

use crate::{BoardPage, BoardPlace, Rating, RatingUpdate};

#[derive(Default)]
pub struct Board {
    by_subject: BTreeMap<String, Rating>,
    /// Sort keys and subjects, worst first.
    order: BTreeSet<(i64, String)>,
}

impl Board {
    pub fn get(&self, subject: String) -> Rating {
        self.by_subject.get(&subject).cloned().unwrap_or_else(|| Rating::new(subject))
    }

    pub fn remove(&mut self, subject: &str) {
        if let Some(old) = self.by_subject.remove(subject) {
            self.order.remove(&(old.sort_key(), old.subject));
        }
    }

    pub fn apply(&mut self, update: &RatingUpdate) {
        let mut rating = self.get(update.subject.clone());
        self.remove(&update.subject);
        rating.apply(update);
        self.order.insert((rating.sort_key(), rating.subject.clone()));
        self.by_subject.insert(rating.subject.clone(), rating);
    }

    pub fn page(&self, place: &BoardPlace, limit: usize) -> BoardPage {
        let best_first = || self.order.iter().rev().map(|(_, subject)| &self.by_subject[subject]);
        let total = self.order.len();
        let before = match place {
            BoardPlace::After(count) => *count as usize,
            BoardPlace::Around(subject) => {
                let position = self.order.iter().rev().position(|(_, other)| other == subject);
                position.map_or(total, |position| position.saturating_sub(limit / 2))
            }
        };
        let ratings: Vec<Rating> = best_first().skip(before).take(limit).cloned().collect();
        let first = ratings.first().map_or(i64::MAX, Rating::thousandths);
        let better = best_first().take_while(|rating| rating.thousandths() > first).count();
        BoardPage { total: total as u64, before: before as u64, better: better as u64, ratings }
    }
}
