use rand_core::{RngCore, SeedableRng};
use rand_pcg::Pcg32;

/// A seeded source of chance that gives the same numbers on every platform and in every release.
#[derive(Clone, Debug)]
pub struct Dice(Pcg32);

impl Dice {
    /// Dice for this seed. Neighbouring seeds give unrelated numbers.
    pub fn new(seed: u64) -> Self {
        Self(Pcg32::seed_from_u64(seed))
    }

    /// A number from 0 to `bound - 1`, or 0 if `bound` is 0.
    #[inline]
    pub fn below(&mut self, bound: u32) -> u32 {
        ((u64::from(self.0.next_u32()) * u64::from(bound)) >> 32) as u32
    }

    /// Puts the items in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last as u32 + 1) as usize);
        }
    }
}
