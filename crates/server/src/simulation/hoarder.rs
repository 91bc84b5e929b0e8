//! One address that opens as many large private matches as it is let, several at once.

use std::{collections::BTreeMap, time::Duration};

use paintwar_game::Dice;
use paintwar_protocol::{ClientMessage, Format, Join, Rect, ServerMessage};

use super::{ATTEMPTS_A_MINUTE, MATCHES_AN_ADDRESS, cluster::Cluster, network::Link};

/// A tenth for the join, a half for the match, and one for its tiles.
const ATTEMPTS_A_MATCH: f64 = 1.6;

#[derive(Default)]
pub struct Hoarder {
    /// Whether it leaves each match at once, so that its allowance and not its share is what stops it.
    leaves: bool,
    /// Each with its node, and whether it has been welcomed.
    links: Vec<(String, Link, bool)>,
    /// By node: when it first asked, and how many it has been given.
    given: BTreeMap<String, (Duration, u32)>,
    pub refused: u64,
}

impl Hoarder {
    pub fn new(dice: &mut Dice) -> Self {
        Self { leaves: dice.below(2) == 0, ..Self::default() }
    }

    pub fn act(&mut self, cluster: &Cluster, dice: &mut Dice, goes_on: bool) {
        if let Some(url) = cluster.network.any_url(dice).filter(|_| goes_on && dice.below(60) == 0) {
            self.given.entry(url.clone()).or_insert((cluster.now(), 0));
            let mut join = Join::preset("large");
            (join.private, join.view) = (true, Some(Rect { x: 0, y: 0, w: 1, h: 1 }));
            for link in (0..4).filter_map(|_| cluster.network.connect(&url, [192, 0, 2, 200].into(), Format::Json)) {
                join.jwt = cluster.jwt_of(&format!("hoarder {}", dice.below(u32::MAX)));
                link.send(&ClientMessage::Join(join.clone()));
                self.links.push((url.clone(), link, false));
            }
        }
        self.links.retain_mut(|(url, link, is_seated)| {
            while let Some(next) = link.read() {
                match next {
                    Ok(ServerMessage::Welcome(_)) => {
                        let (since, given) = self.given.get_mut(url).unwrap();
                        (*is_seated, *given) = (true, *given + 1);
                        let allowance =
                            f64::from(ATTEMPTS_A_MINUTE) * (1.0 + (cluster.now() - *since).as_secs_f64() / 60.0);
                        assert!(f64::from(*given) * ATTEMPTS_A_MATCH <= allowance + 1.0, "an address was not charged");
                    }
                    Ok(ServerMessage::Error(error)) => {
                        self.refused += u64::from(["too_many_attempts", "over_share"].contains(&&*error.code));
                    }
                    Ok(_) => {}
                    Err(_) => return false,
                }
            }
            let leaves = *is_seated && (self.leaves || !goes_on);
            if leaves {
                link.send(&ClientMessage::Leave);
            }
            !leaves
        });
        for process in &cluster.processes {
            let held = self.links.iter().filter(|(url, _, is_seated)| *url == process.url && *is_seated).count();
            // One that has just been fenced is gone before its socket says so.
            let limit = u64::from(MATCHES_AN_ADDRESS) + process.app.metrics.matches_fenced.get();
            assert!(held as u64 <= limit, "an address holds more than its share");
        }
    }
}
