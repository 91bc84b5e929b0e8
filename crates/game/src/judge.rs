//! When a match is over.

use paintwar_territory::Team;

use crate::{EndReason, Phase, core::Core};

/// What the rules say must happen next.
pub enum Judgement {
    End(EndReason),
    Overtime,
}

/// The highest score among the teams that are still in, and the team that has it alone, if one does.
pub fn lead(core: &Core) -> (u32, Option<Team>) {
    let best = core.teams_still_in().map(|team| core.score(team)).max().unwrap_or(0);
    let mut leaders = core.teams_still_in().filter(|&team| core.score(team) == best);
    match (leaders.next(), leaders.next()) {
        (Some(team), None) => (best, Some(team)),
        _ => (best, None),
    }
}

/// `None` if play goes on as it is.
pub fn judgement(core: &Core) -> Option<Judgement> {
    let (progress, goal) = (&core.progress, core.rules.winning_score);
    if !progress.phase.is_in_play() {
        return None;
    }
    if progress.verdict.is_some() {
        return Some(Judgement::End(EndReason::Decided));
    }
    if !progress.rulings.eliminated.is_empty() && core.teams_still_in().count() <= 1 {
        return Some(Judgement::End(EndReason::Elimination));
    }
    if progress.phase_ends_at.is_none() && goal == 0 {
        return None;
    }
    let (best, leader) = lead(core);
    let is_won = goal > 0 && best >= goal;
    let is_time_up = progress.phase_ends_at.is_some_and(|end| core.territory.tick() >= end);
    let reason = match (progress.phase == Phase::Overtime, leader) {
        (true, Some(_)) => EndReason::Overtime,
        (true, None) if is_time_up => EndReason::Draw,
        (true, None) => return None,
        (false, _) if !is_won && !is_time_up => return None,
        (false, Some(_)) if is_won => EndReason::Score,
        (false, Some(_)) => EndReason::Time,
        (false, None) if core.rules.overtime_ticks == 0 => EndReason::Draw,
        (false, None) => return Some(Judgement::Overtime),
    };
    Some(Judgement::End(reason))
}

/// Ends the match, or begins overtime, if it is time to.
pub fn judge(core: &mut Core) {
    match judgement(core) {
        Some(Judgement::End(reason)) => core.finish(reason),
        Some(Judgement::Overtime) => {
            core.progress.phase = Phase::Overtime;
            core.progress.phase_ends_at = Some(core.territory.tick() + core.rules.overtime_ticks);
        }
        None => {}
    }
}

/// Puts teams out because their people have gone. If that leaves none, nobody has won.
pub fn forfeit(core: &mut Core, teams: &[Team]) {
    for &team in teams {
        core.progress.rulings.eliminated.entry(team).or_insert(core.territory.tick());
        if core.progress.rulings.forfeited.insert(team) {
            core.next_outcome.rulings.eliminated.push(team);
        }
    }
    match core.teams_still_in().count() {
        0 => core.finish(EndReason::Abandoned),
        1 => core.finish(EndReason::Forfeit),
        _ => {}
    }
}
