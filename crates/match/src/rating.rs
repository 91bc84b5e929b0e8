//! What a ranked match does to its players' ratings: Weng and Lin's full Bradley-Terry model, with OpenSkill's defaults.

use paintwar_game::{EndReason, Game};
use paintwar_protocol::RatingChange;
use paintwar_territory::Team;
use skillratings::{
    MultiTeamOutcome,
    weng_lin::{WengLinConfig, WengLinRating, weng_lin_multi_team},
};

use crate::{Guest, Setup, Skill, stored::Person};

const CONFIG: WengLinConfig = WengLinConfig { beta: 25.0 / 6.0, uncertainty_tolerance: 0.0001 };
/// The uncertainty that is added before each match, so that a rating can always move.
const TAU: f64 = 25.0 / 300.0;

/// Everyone's skill after a match of these teams, each with its rank. A lower rank is better.
pub fn rate(teams: &[(u32, Vec<Skill>)]) -> Vec<Vec<Skill>> {
    let widened = |skill: &Skill| WengLinRating { rating: skill.mu, uncertainty: skill.sigma.hypot(TAU) };
    let members: Vec<Vec<_>> = teams.iter().map(|(_, skills)| skills.iter().map(widened).collect()).collect();
    let ranks = teams.iter().map(|(rank, _)| MultiTeamOutcome::new(*rank as usize));
    let outcome: Vec<_> = members.iter().map(Vec::as_slice).zip(ranks).collect();
    let skill = |rating: WengLinRating| Skill { mu: rating.rating, sigma: rating.uncertainty };
    weng_lin_multi_team(&outcome, &CONFIG).into_iter().map(|team| team.into_iter().map(skill).collect()).collect()
}

/// One person's part in a rated match.
#[derive(Clone, Debug)]
pub struct Rated {
    /// Who it is.
    pub subject: String,
    /// The name that it played under.
    pub name: String,
    /// Its skill when the match was made.
    pub before: Skill,
    /// What clients and the result are told.
    pub change: RatingChange,
}

/// What a finished match does to each rating. It is empty unless the match is ranked and counts.
pub(crate) fn rate_match(setup: &Setup, game: &Game, people: &[Person]) -> Vec<Rated> {
    let Some(stakes) = &setup.stakes else { return Vec::new() };
    // A referee's `finish` has the reason `stopped` too, and that is a real result.
    let was_cut_short = game.end_reason() == Some(EndReason::Stopped) && !setup.has_referee;
    if was_cut_short || matches!(game.end_reason(), Some(EndReason::Failed | EndReason::Abandoned)) {
        return Vec::new();
    }
    let standings = game.standings();
    let mut teams: Vec<(Team, Vec<(&Person, Skill)>)> = standings.iter().map(|it| (it.team, Vec::new())).collect();
    for (expected, &skill) in setup.expected.iter().zip(&stakes.skills) {
        let Guest::Subject(subject) = &expected.guest else { continue };
        let Some(person) = people.iter().rfind(|person| person.subject.as_ref() == Some(subject)) else {
            // Someone never came.
            return Vec::new();
        };
        if let Some((_, members)) = teams.iter_mut().find(|(team, _)| *team == expected.team) {
            members.push((person, skill));
        }
    }
    let mut outcome = Vec::new();
    for (standing, (_, members)) in standings.iter().zip(&teams) {
        if !members.is_empty() {
            outcome.push((standing.rank, members.iter().map(|(_, skill)| *skill).collect()));
        }
    }
    teams.retain(|(_, members)| !members.is_empty());

    let (as_played, mut rated) = (rate(&outcome), Vec::new());
    for (position, (team, members)) in teams.iter().enumerate() {
        // A team that has forfeited is at the bottom already. Any other's leaver is rated as if it had come last.
        let has_leaver = members.iter().any(|(person, _)| person.is_leaver) && !game.rulings().forfeited.contains(team);
        let mut as_last = Vec::new();
        if has_leaver {
            let mut worse = outcome.clone();
            worse[position].0 = u32::MAX;
            as_last = rate(&worse).swap_remove(position);
        }
        for (seat, &(person, before)) in members.iter().enumerate() {
            let (rank, after) = if has_leaver && person.is_leaver {
                (teams.len() as u32, as_last[seat])
            } else {
                (outcome[position].0, as_played[position][seat])
            };
            let Skill { mu, sigma } = after;
            let change =
                RatingChange { player: person.id, rank, before: before.rating(), after: after.rating(), mu, sigma };
            rated.push(Rated {
                subject: person.subject.clone().unwrap_or_default(),
                name: person.name.clone(),
                before,
                change,
            });
        }
    }
    rated
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_rates(teams: &[(u32, &[(f64, f64)])], expected: &[(f64, f64)]) {
        let skills = |members: &[(f64, f64)]| members.iter().map(|&(mu, sigma)| Skill { mu, sigma }).collect();
        let teams: Vec<_> = teams.iter().map(|&(rank, members)| (rank, skills(members))).collect();
        let rated = rate(&teams).concat();
        assert_eq!(rated.len(), expected.len());
        for (skill, (mu, sigma)) in rated.iter().zip(expected) {
            assert!((skill.mu - mu).abs() < 1e-5 && (skill.sigma - sigma).abs() < 1e-5, "{rated:?}");
        }
    }

    /// The expected values are from `BradleyTerryFull` in Python's openskill 6.2.0.
    #[test]
    fn ratings_agree_with_openskill() {
        let new = [(25.0, 25.0 / 3.0)];
        assert_rates(&[(1, &new), (2, &new)], &[(27.635389, 8.065901), (22.364611, 8.065901)]);
        let (strong, weak) = ([(30.0, 4.0)], [(22.0, 7.0)]);
        assert_rates(&[(2, &strong), (1, &weak)], &[(28.893739, 3.973271), (25.386934, 6.737778)]);
        assert_rates(&[(1, &strong), (1, &weak)], &[(29.695144, 3.973271), (22.933348, 6.737778)]);
        assert_rates(
            &[(1, &[(28.0, 3.0), (20.0, 8.0)]), (2, &[(25.0, 5.0), (24.0, 6.0)])],
            &[(28.360014, 2.987977), (22.558407, 7.747288), (24.000453, 4.944765), (22.560775, 5.903703)],
        );
        let [a, b, c, d] = [[(31.0, 2.0)], [(25.0, 8.0)], [(19.0, 5.0)], [(27.0, 6.0)]];
        assert_rates(
            &[(3, &a), (1, &b), (4, &c), (2, &d)],
            &[(30.552387, 1.994661), (34.179081, 6.785843), (16.819241, 4.780609), (28.998673, 5.49119)],
        );
        assert_rates(
            &[(2, &a), (1, &b), (2, &c), (4, &d)],
            &[(30.764933, 1.994661), (34.179081, 6.785843), (20.941182, 4.780609), (21.15361, 5.49119)],
        );
    }
}
