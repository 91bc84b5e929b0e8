use serde::{Deserialize, Serialize};

/// An estimate of someone's skill.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skill {
    /// The estimate.
    pub mu: f64,
    /// How uncertain it is.
    pub sigma: f64,
}

impl Skill {
    /// What players are shown, to three decimal places: a skill that they very likely have at least.
    pub fn rating(self) -> f64 {
        ((self.mu - 3.0 * self.sigma) * 1000.0 + 0.5).floor() / 1000.0
    }
}
