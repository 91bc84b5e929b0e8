//! Rates and counts over many matches.

use std::fmt;

use serde::Serialize;

/// Wins, their share of all matches, and that share's 95% Wilson interval.
#[derive(Serialize)]
pub struct Wins {
    pub wins: usize,
    rate: f64,
    low: f64,
    high: f64,
}

#[derive(Serialize)]
pub struct Happening {
    per_match: f64,
    /// Those that had at least one.
    matches: usize,
}

impl Happening {
    /// From each match's count.
    pub fn new(counts: impl ExactSizeIterator<Item = u32> + Clone) -> Self {
        let per_match = counts.clone().map(f64::from).sum::<f64>() / counts.len() as f64;
        Self { per_match, matches: counts.filter(|&count| count > 0).count() }
    }
}

impl fmt::Display for Happening {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1} a match, in {} matches", self.per_match, self.matches)
    }
}

impl Wins {
    pub fn new(wins: usize, matches: usize) -> Self {
        const Z: f64 = 1.96;
        let (n, rate) = (matches as f64, wins as f64 / matches as f64);
        let (centre, spread) = (rate + Z * Z / (2.0 * n), Z * (rate * (1.0 - rate) / n + Z * Z / (4.0 * n * n)).sqrt());
        let [low, high] = [centre - spread, centre + spread].map(|bound| (bound / (1.0 + Z * Z / n)).clamp(0.0, 1.0));
        Self { wins, rate, low, high }
    }
}

impl fmt::Display for Wins {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [rate, low, high] = [self.rate, self.low, self.high].map(|share| share * 100.0);
        write!(f, "{:7} {rate:6.1}%   {low:.1}% to {high:.1}%", self.wins)
    }
}

#[test]
fn the_interval_is_wilsons() {
    let Wins { low, high, .. } = Wins::new(50, 100);
    assert_eq!([low, high].map(|bound| (bound * 1e4).round()), [4038.0, 5962.0]);
}
