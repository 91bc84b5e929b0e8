//! Whether a match's ticks are slow enough to hold up others. No rule of thumb can foresee that, so it is measured.

use std::time::Duration;

/// A tick that takes up to this long delays nobody.
const HARMLESS: Duration = Duration::from_millis(2);
/// A match is heavy once the time beyond that adds up to this. One very slow tick is enough, but a thread that the
/// system happened to interrupt is not.
const MAX_EXCESS: Duration = Duration::from_millis(25);
/// It stays heavy until its ticks have been harmless for this long.
const CALM: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Strain {
    /// What recent ticks took beyond the harmless time. Each quick one works some of it off.
    excess: Duration,
    heavy_until: Duration,
}

impl Strain {
    pub fn note(&mut self, spent: Duration, now: Duration) {
        self.excess = (self.excess + spent).saturating_sub(HARMLESS).min(MAX_EXCESS);
        if self.excess == MAX_EXCESS {
            self.heavy_until = now + CALM;
        }
    }

    pub fn is_heavy(&self, now: Duration) -> bool {
        now < self.heavy_until
    }
}

#[test]
fn a_match_is_heavy_from_one_very_slow_tick_or_many_slow_ones() {
    let is_heavy_after = |ticks: &[u64]| {
        let (mut strain, mut now) = (Strain::default(), Duration::ZERO);
        for &millis in ticks {
            now += Duration::from_millis(50);
            strain.note(Duration::from_millis(millis), now);
        }
        strain.is_heavy(now)
    };
    assert!(is_heavy_after(&[0, 900]) && is_heavy_after(&[5; 10]));
    assert!(!is_heavy_after(&[1; 1000]) && !is_heavy_after(&[10, 0, 0, 0, 0].repeat(100)));
    assert!(!is_heavy_after(&[&[900][..], &[0; 201]].concat()));
}
