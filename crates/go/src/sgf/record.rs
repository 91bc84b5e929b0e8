//! What a record says about scoring its game.

/// The komi, handicap, rules and result of a game record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub(super) komi: Option<String>,
    /// The result, as it is written there.
    pub result: Option<String>,
    /// In lower case.
    pub(super) rules: String,
    pub(super) is_from_fox: bool,
    pub(super) handicap: u32,
    pub(super) has_territory_marks: bool,
    /// How many stones it marks as dead, which are no longer on the board.
    pub dead_stones: u32,
}

impl Record {
    fn has_rules(&self, names: &[&str]) -> bool {
        self.rules.split(|symbol: char| !symbol.is_alphabetic()).any(|word| names.contains(&word))
    }

    fn is_chinese(&self) -> bool {
        self.has_rules(&["chinese", "cn", "中国", "中国规则"])
    }

    /// The komi in points, or why that cannot be told.
    pub fn komi(&self) -> Result<f64, String> {
        let Some(text) = &self.komi else { return Ok(0.0) };
        let unclear = || format!("KM[{text:.20}] may not be a komi in points: give it with --komi");
        let mut komi: f64 = text.replace(',', ".").parse().map_err(|_| unclear())?;
        // Fox writes hundredths.
        let is_in_hundredths = komi.abs() >= 50.0 && komi % 25.0 == 0.0;
        if is_in_hundredths && self.is_from_fox {
            komi /= 100.0;
        }
        // Chinese counting is in stones, each worth two points, and only that gives a komi with a quarter.
        let is_in_stones = komi.abs() % 0.5 == 0.25;
        if is_in_stones && (self.is_from_fox || self.is_chinese()) {
            return Ok(2.0 * komi);
        }
        let may_be_either = is_in_hundredths && (!self.is_from_fox || (1.0..5.0).contains(&komi.abs()));
        if is_in_stones || may_be_either || komi.is_nan() || komi.abs() >= 150.0 { Err(unclear()) } else { Ok(komi) }
    }

    /// The points that White gets for Black's handicap stones, which would otherwise count as area.
    pub fn handicap_compensation(&self) -> u32 {
        if self.is_chinese() || self.has_rules(&["goe", "ing"]) {
            self.handicap
        } else if self.has_rules(&["aga", "bga", "french"]) {
            self.handicap.saturating_sub(1)
        } else {
            0
        }
    }

    /// Why the record's result is not this margin for Black, if it is not.
    pub fn why_it_differs(&self, margin: f64) -> Option<&'static str> {
        let result = self.result.as_ref()?.to_uppercase().replace(',', ".");
        let recorded = match result.split_once('+') {
            Some((winner, points)) => {
                let sign = if winner.trim().starts_with('W') { -1.0 } else { 1.0 };
                match points.trim().parse::<f64>() {
                    Ok(points) => sign * points,
                    Err(_) if points.trim().is_empty() && sign * margin > 0.0 => return None,
                    Err(_) if points.trim().is_empty() => sign * f64::INFINITY,
                    Err(_) => return Some("the game ended by resignation, time or forfeit, and was never counted"),
                }
            }
            None if ["0", "DRAW", "JIGO"].contains(&result.as_str()) => 0.0,
            None if result == "?" => return None,
            None => return Some("the game has no counted result"),
        };
        if recorded == margin {
            None
        } else if 2.0 * recorded == margin && (self.is_chinese() || self.is_from_fox) {
            Some("it is the same result in stones, each of which is two points")
        } else if !self.has_territory_marks {
            Some("it marks no dead stones with TB or TW, so every stone is counted as alive")
        } else if self.has_rules(&["japanese", "korean", "jp"]) {
            Some("its rules count territory and prisoners, and this counts area")
        } else {
            Some("a border may be open, or the game was counted with other rules or another komi")
        }
    }
}
