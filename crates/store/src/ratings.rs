//! Ratings and leaderboards. A *board* is one season of one preset, and a store does not look inside its name.

/// One subject's place on one board.
#[derive(Clone, Debug, PartialEq)]
pub struct Rating {
    /// Who it is.
    pub subject: String,
    /// The name that it had in its last rated match.
    pub name: String,
    /// The estimate of its skill.
    pub mu: f64,
    /// How uncertain that is.
    pub sigma: f64,
    /// How many of its matches have been rated.
    pub matches: u32,
}

/// What a match does to one rating. It is a difference, so that two matches of one subject can end in either order.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct RatingUpdate {
    /// Whose rating it is.
    pub subject: String,
    /// The name that it played under.
    pub name: String,
    /// What is added to `mu`.
    pub mu_change: f64,
    /// What `sigma` is multiplied by.
    pub sigma_factor: f64,
}

/// Where a page of a board lies.
#[derive(Clone, Debug)]
pub enum BoardPlace {
    /// After this many entries.
    After(u64),
    /// With this subject in its middle. It is empty if the subject is not on the board.
    Around(String),
}

/// A page of a board.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BoardPage {
    /// The size of the whole board.
    pub total: u64,
    /// How many entries come before the page.
    pub before: u64,
    /// How many of those have a higher rating than its first entry, and not merely an equal one.
    pub better: u64,
    /// Best first.
    pub ratings: Vec<Rating>,
}

/// The low bits of a sort key. They spread out the many subjects who share a rating, such as all who have won once.
pub(crate) const TIE_BITS: u32 = 16;

pub(crate) fn tie_breaker(subject: &str) -> i64 {
    (crc32fast::hash(subject.as_bytes()) % (1 << TIE_BITS)).into()
}

impl Rating {
    /// The rating of someone who has yet to play. `results.lua` has these numbers too.
    pub fn new(subject: String) -> Self {
        Self { subject, name: String::new(), mu: 25.0, sigma: 25.0 / 3.0, matches: 0 }
    }

    /// The rating that a board is ordered by, in thousandths.
    pub fn thousandths(&self) -> i64 {
        ((self.mu - 3.0 * self.sigma) * 1000.0 + 0.5).floor() as i64
    }

    /// A board is in falling order of this, and then of subject.
    pub(crate) fn sort_key(&self) -> i64 {
        (self.thousandths() << TIE_BITS) + tie_breaker(&self.subject)
    }

    pub(crate) fn apply(&mut self, update: &RatingUpdate) {
        self.name.clone_from(&update.name);
        self.mu += update.mu_change;
        self.sigma *= update.sigma_factor;
        self.matches += 1;
    }
}
