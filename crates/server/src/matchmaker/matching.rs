//! Who plays whom. One round of a ranked queue, with no I/O.

use std::{cmp::Reverse, time::Duration};

/// A player, or a party that must stay on one team.
#[derive(Clone, Copy, Debug)]
pub struct Entrant {
    /// The mean skill of its members.
    pub mu: f64,
    /// How many people it is.
    pub size: u32,
    /// How long it has been in the queue.
    pub waited: Duration,
}

/// The seats that a match must fill.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// How many teams play.
    pub teams: usize,
    /// How many people each has.
    pub team_size: u32,
}

/// For each team, the positions of its entrants.
pub type Lineup = Vec<Vec<usize>>;

/// How far from its own skill an entrant accepts others. It is 2 at first, 22 after 10 s, and soon past anyone.
fn tolerance(waited: Duration) -> f64 {
    let seconds = waited.as_secs_f64();
    2.0 + seconds + seconds * seconds / 10.0
}

/// The entrants that are still unmatched, in order of skill, as a list from which one can be taken at no cost.
struct Ladder {
    below: Vec<Option<usize>>,
    above: Vec<Option<usize>>,
    is_matched: Vec<bool>,
}

impl Ladder {
    fn new(entrants: &[Entrant]) -> Self {
        let mut order: Vec<usize> = (0..entrants.len()).collect();
        order.sort_by(|&a, &b| entrants[a].mu.total_cmp(&entrants[b].mu));
        let count = entrants.len();
        let mut ladder = Self { below: vec![None; count], above: vec![None; count], is_matched: vec![false; count] };
        for pair in order.windows(2) {
            ladder.above[pair[0]] = Some(pair[1]);
            ladder.below[pair[1]] = Some(pair[0]);
        }
        ladder
    }

    fn take(&mut self, entrant: usize) {
        self.is_matched[entrant] = true;
        if let Some(below) = self.below[entrant] {
            self.above[below] = self.above[entrant];
        }
        if let Some(above) = self.above[entrant] {
            self.below[above] = self.below[entrant];
        }
    }
}

/// Whoever has waited longest chooses first, and takes the nearest in skill that it accepts.
pub fn make_matches(entrants: &[Entrant], shape: Shape) -> Vec<Lineup> {
    let mut by_wait: Vec<usize> = (0..entrants.len()).collect();
    by_wait.sort_by_key(|&entrant| Reverse(entrants[entrant].waited));
    let seats = shape.teams as u32 * shape.team_size;
    let mut people_left: u32 = entrants.iter().map(|entrant| entrant.size).sum();
    let (mut ladder, mut lineups) = (Ladder::new(entrants), Vec::new());
    for chooser in by_wait {
        if people_left < seats {
            break;
        }
        if !ladder.is_matched[chooser]
            && let Some(mut lineup) = gather(chooser, entrants, &ladder, shape)
        {
            for &entrant in lineup.iter().flatten() {
                ladder.take(entrant);
            }
            people_left -= seats;
            even_out(&mut lineup, entrants);
            lineups.push(lineup);
        }
    }
    lineups
}

/// Fills every seat with the chooser and its neighbours in skill, if that can be done.
fn gather(chooser: usize, entrants: &[Entrant], ladder: &Ladder, shape: Shape) -> Option<Lineup> {
    let Entrant { mu, waited, .. } = entrants[chooser];
    let gap = |entrant: Option<usize>| entrant.map_or(f64::INFINITY, |entrant| (entrants[entrant].mu - mu).abs());
    let (mut lineup, mut free) = (vec![Vec::new(); shape.teams], vec![shape.team_size; shape.teams]);
    let (mut next, mut below, mut above) = (chooser, ladder.below[chooser], ladder.above[chooser]);
    // Parties that do not fit are passed over. It looks past more of them the longer it has waited.
    let most_looks = (4 + waited.as_secs().min(20) as usize) * shape.teams * shape.team_size as usize;
    for _ in 0..most_looks {
        // The fullest team that has room, which keeps whole teams free for parties.
        let size = entrants[next].size;
        if let Some(team) = (0..shape.teams).filter(|&team| free[team] >= size).min_by_key(|&team| free[team]) {
            free[team] -= size;
            lineup[team].push(next);
        }
        if free.iter().all(|&seats| seats == 0) {
            return Some(lineup);
        }
        if gap(below).min(gap(above)) > tolerance(waited) {
            return None;
        }
        if gap(below) <= gap(above) {
            next = below?;
            below = ladder.below[next];
        } else {
            next = above?;
            above = ladder.above[next];
        }
    }
    None
}

/// Swaps entrants of one size between the strongest team and the weakest, for as long as that brings them closer.
fn even_out(lineup: &mut Lineup, entrants: &[Entrant]) {
    let strength_of = |entrant: usize| entrants[entrant].mu * f64::from(entrants[entrant].size);
    for _ in 0..lineup.iter().map(Vec::len).sum() {
        let strengths: Vec<f64> = lineup.iter().map(|team| team.iter().copied().map(strength_of).sum()).collect();
        let by_strength = |a: &usize, b: &usize| strengths[*a].total_cmp(&strengths[*b]);
        let strong = (0..lineup.len()).max_by(by_strength).unwrap_or(0);
        let weak = (0..lineup.len()).min_by(by_strength).unwrap_or(0);
        let gap = strengths[strong] - strengths[weak];
        // A gain must be more than rounding, or two entrants could be swapped back and forth.
        let (mut least_gap, mut best_swap) = (gap - 0.01, None);
        for (from, &one) in lineup[strong].iter().enumerate() {
            for (to, &other) in lineup[weak].iter().enumerate() {
                let new_gap = (gap - 2.0 * (strength_of(one) - strength_of(other))).abs();
                if entrants[one].size == entrants[other].size && new_gap < least_gap {
                    least_gap = new_gap;
                    best_swap = Some((from, to));
                }
            }
        }
        let Some((from, to)) = best_swap else { return };
        (lineup[strong][from], lineup[weak][to]) = (lineup[weak][to], lineup[strong][from]);
    }
}

#[cfg(test)]
mod tests {
    use paintwar_game::Dice;
    use paintwar_match::{Skill, rating::rate};

    use super::*;

    const DUEL: Shape = Shape { teams: 2, team_size: 1 };

    /// Entrants are a skill, a size and seconds waited. Teams and their members come back in order.
    fn lineups(entrants: &[(f64, u32, u64)], shape: Shape) -> Vec<Lineup> {
        let entrant =
            |&(mu, size, seconds): &(f64, u32, u64)| Entrant { mu, size, waited: Duration::from_secs(seconds) };
        let mut lineups = make_matches(&entrants.iter().map(entrant).collect::<Vec<_>>(), shape);
        for lineup in &mut lineups {
            lineup.iter_mut().for_each(|team| team.sort_unstable());
            lineup.sort();
        }
        lineups
    }

    #[test]
    fn the_nearest_in_skill_meet_and_a_lone_strong_player_does_in_the_end() {
        assert_eq!(lineups(&[(25.0, 1, 1), (40.0, 1, 0), (26.0, 1, 0), (27.0, 1, 0)], DUEL), [[[0], [2]]]);
        assert!(lineups(&[(60.0, 1, 5), (25.0, 1, 0)], DUEL).is_empty());
        assert_eq!(lineups(&[(60.0, 1, 15), (25.0, 1, 0)], DUEL).len(), 1);
    }

    #[test]
    fn parties_stay_together_and_teams_are_even() {
        let pairs = Shape { teams: 2, team_size: 2 };
        assert_eq!(lineups(&[(20.0, 1, 30), (22.0, 1, 0), (28.0, 1, 0), (30.0, 1, 0)], pairs), [[[0, 3], [1, 2]]]);
        assert_eq!(lineups(&[(25.0, 1, 9), (25.0, 2, 0), (26.0, 1, 0)], pairs), [[vec![0, 2], vec![1]]]);
        assert!(lineups(&[(25.0, 2, 60); 3], Shape { teams: 2, team_size: 3 }).is_empty());
    }

    fn normal(dice: &mut Dice) -> f64 {
        (0..12).map(|_| f64::from(dice.below(1_000_000)) / 1e6).sum::<f64>() - 6.0
    }

    fn ranks(values: &[f64]) -> Vec<f64> {
        values.iter().map(|value| values.iter().filter(|other| *other < value).count() as f64).collect()
    }

    /// 1,000 players with hidden skills play duels of two minutes, with a rest between. Each performs within about β of
    /// its skill. Time goes in rounds of half a second.
    #[test]
    fn waits_are_short_and_ratings_find_the_hidden_skills() {
        let dice = &mut Dice::new(1);
        let hidden: Vec<f64> = (0..1000).map(|_| 25.0 + 25.0 / 3.0 * normal(dice)).collect();
        let mut skills = vec![Skill { mu: 25.0, sigma: 25.0 / 3.0 }; 1000];
        let mut queues_at: Vec<u32> = (0..1000).map(|_| dice.below(280)).collect();
        let (mut played, mut after_30, mut waits) = (vec![0; 1000], vec![0.0; 1000], Vec::new());
        for round in 0.. {
            let waiting: Vec<usize> = (0..1000).filter(|&player| queues_at[player] <= round).collect();
            let waited = |player: usize| Duration::from_millis(500) * (round - queues_at[player]);
            let entrants: Vec<_> =
                waiting.iter().map(|&it| Entrant { mu: skills[it].mu, size: 1, waited: waited(it) }).collect();
            for lineup in make_matches(&entrants, DUEL) {
                let pair = [0, 1].map(|team| waiting[lineup[team][0]]);
                let [one, other] = pair.map(|player| hidden[player] + 25.0 / 6.0 * normal(dice));
                let new = rate(&[
                    (u32::from(one < other), vec![skills[pair[0]]]),
                    (u32::from(one >= other), vec![skills[pair[1]]]),
                ]);
                for (team, player) in pair.into_iter().enumerate() {
                    waits.push(entrants[lineup[team][0]].waited);
                    skills[player] = new[team][0];
                    queues_at[player] = round + 240 + dice.below(80);
                    played[player] += 1;
                    if played[player] == 30 {
                        after_30[player] = skills[player].rating();
                    }
                }
            }
            if played.iter().all(|&matches| matches >= 30) {
                break;
            }
        }
        waits.sort();
        let squares: f64 = ranks(&hidden).iter().zip(ranks(&after_30)).map(|(a, b)| (a - b).powi(2)).sum();
        let (correlation, median) = (1.0 - 6.0 * squares / (1000.0 * 999_999.0), waits[waits.len() / 2]);
        println!("median wait {median:?}, longest {:?}, rank correlation {correlation:.3}", waits.last());
        assert!(median < Duration::from_secs(10) && correlation > 0.9, "{median:?} {correlation}");
    }
}
