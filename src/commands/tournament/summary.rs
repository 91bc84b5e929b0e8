use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    time::Duration,
};

use paintwar_game::Preset;
use paintwar_territory::Team;
use serde::Serialize;

use super::{
    Played,
    contestant::Contestant,
    pace,
    parts::Figures,
    statistics::{Happening, Wins},
};

#[derive(Serialize)]
pub struct Summary {
    preset: String,
    matches: usize,
    draws: usize,
    seats: Vec<Seat>,
    levels: Vec<Level>,
    length_seconds: Lengths,
    /// Matches in which a team lost paint.
    contested: usize,
    cuts: Happening,
    repairs: Happening,
    collapses: Happening,
    #[serde(flatten)]
    parts: Figures,
    #[serde(flatten)]
    pace: pace::Figures,
    /// On one core.
    times_real_time: f64,
    bots_us_per_tick: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    script: Option<Script>,
}

#[derive(Serialize)]
struct Script {
    us_per_tick: f64,
    /// In any one tick.
    most_steps: u64,
    most_kib: usize,
    /// The matches that it failed.
    failures: usize,
    errors: Vec<ScriptError>,
}

#[derive(Serialize)]
struct ScriptError {
    error: String,
    matches: usize,
}

impl Script {
    fn new(played: &[Played], ticks: f64) -> Self {
        const MAX_ERRORS: usize = 10;
        let mut counts = BTreeMap::<&String, usize>::new();
        for error in played.iter().filter_map(|one| one.script.failure.as_ref()) {
            *counts.entry(error).or_default() += 1;
        }
        let mut errors: Vec<_> =
            counts.iter().map(|(&error, &matches)| ScriptError { error: error.clone(), matches }).collect();
        errors.sort_by_key(|error| std::cmp::Reverse(error.matches));
        errors.truncate(MAX_ERRORS);
        Self {
            us_per_tick: played.iter().map(|one| one.script.time.as_secs_f64()).sum::<f64>() * 1e6 / ticks,
            most_steps: played.iter().map(|one| one.script.most_steps).max().unwrap_or(0),
            most_kib: played.iter().map(|one| one.script.most_bytes).max().unwrap_or(0) / 1024,
            failures: counts.values().sum(),
            errors,
        }
    }
}

impl fmt::Display for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { us_per_tick, most_steps, most_kib, failures, .. } = self;
        writeln!(
            f,
            "script     {us_per_tick:.1} µs a tick; at most {most_steps} steps and {most_kib} KiB; {failures} failures"
        )?;
        for ScriptError { error, matches } in &self.errors {
            writeln!(f, "{matches:9}× {}", error.escape_debug())?;
        }
        Ok(())
    }
}

#[derive(Serialize)]
struct Seat {
    team: Team,
    bot: Contestant,
    mean_score: f64,
    /// The matches that its program lost by crashing, hanging or writing nonsense.
    faults: usize,
    #[serde(flatten)]
    wins: Wins,
}

#[derive(Serialize)]
struct Level {
    bot: Contestant,
    seats: usize,
    /// Of one seat, at the end.
    mean_score: f64,
    #[serde(flatten)]
    wins: Wins,
}

#[derive(Serialize)]
struct Lengths {
    p10: f64,
    median: f64,
    p90: f64,
    clock: f64,
}

impl Summary {
    pub(super) fn new(
        preset: &Preset,
        seats: &[(Team, Contestant)],
        mut played: Vec<Played>,
        times: &pace::TickTimes,
    ) -> Self {
        played.sort_by_key(|one| one.ticks);
        let matches = played.len();
        let count = |holds: &dyn Fn(&Played) -> bool| played.iter().filter(|one| holds(one)).count();
        let seconds = |ticks: u32| f64::from(ticks) / f64::from(preset.rules().tick_rate);
        let [p10, median, p90] = [1, 5, 9].map(|tenths| seconds(played[matches * tenths / 10].ticks));
        let [cuts, repairs, collapses] =
            std::array::from_fn(|kind| Happening::new(played.iter().map(|one| one.events[kind])));
        let seat = |(position, (team, bot)): (usize, &(Team, Contestant))| Seat {
            team: *team,
            bot: bot.clone(),
            mean_score: played.iter().map(|one| f64::from(one.scores[position])).sum::<f64>() / matches as f64,
            faults: count(&|one| one.faulted.contains(team)),
            wins: Wins::new(count(&|one| one.winner == Some(*team)), matches),
        };
        let seats: Vec<Seat> = seats.iter().enumerate().map(seat).collect();
        let level = |bot: &Contestant| {
            let own = || seats.iter().filter(|seat| seat.bot == *bot);
            Level {
                bot: bot.clone(),
                mean_score: own().map(|seat| seat.mean_score).sum::<f64>() / own().count() as f64,
                seats: own().count(),
                wins: Wins::new(own().map(|seat| seat.wins.wins).sum(), matches),
            }
        };
        let ticks: f64 = played.iter().map(|one| f64::from(one.ticks)).sum();
        let total = |time: fn(&Played) -> Duration| played.iter().map(time).sum::<Duration>().as_secs_f64();
        Self {
            preset: preset.name().into(),
            matches,
            draws: count(&|one| one.winner.is_none()),
            levels: seats.iter().map(|seat| &seat.bot).collect::<BTreeSet<_>>().into_iter().map(level).collect(),
            seats,
            length_seconds: Lengths { p10, median, p90, clock: seconds(preset.rules().duration_ticks) },
            contested: count(&|one| one.met),
            cuts,
            repairs,
            collapses,
            parts: Figures::new(preset, &played),
            pace: pace::Figures::new(&played, times),
            times_real_time: ticks * seconds(1) / total(|one| one.time),
            bots_us_per_tick: total(|one| one.bots_time) * 1e6 / ticks,
            script: preset.script().map(|_| Script::new(&played, ticks)),
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} matches of {}, {} drawn\n", self.matches, self.preset, self.draws)?;
        writeln!(f, "team   bot       wins    rate   95% interval")?;
        for seat in &self.seats {
            let faults = if seat.faults > 0 { format!("   lost {} by a fault", seat.faults) } else { String::new() };
            writeln!(f, "{:<6} {:7}{}{faults}", seat.team, seat.bot, seat.wins)?;
        }
        writeln!(
            f,
            "\nby level, with its seats taken together:\nseats  bot       wins    rate   95% interval     mean score"
        )?;
        self.levels.iter().try_for_each(|level| {
            writeln!(f, "{:<6} {:7}{:35}{:.0}", level.seats, level.bot, level.wins.to_string(), level.mean_score)
        })?;
        self.parts.write_weapons(f)?;
        let Lengths { p10, median, p90, clock } = self.length_seconds;
        writeln!(f, "\nlength     median {median:.0} s of {clock:.0} s; 8 in 10 last {p10:.0} to {p90:.0} s")?;
        writeln!(f, "contested  {} matches", self.contested)?;
        for (name, happening) in [("cuts", &self.cuts), ("repairs", &self.repairs), ("collapses", &self.collapses)] {
            writeln!(f, "{name:10} {happening}")?;
        }
        self.parts.write_happenings(f)?;
        write!(f, "{}", self.pace)?;
        if let Some(script) = &self.script {
            write!(f, "{script}")?;
        }
        writeln!(
            f,
            "speed      {:.0}× real time a core; the bots take {:.0} µs a tick",
            self.times_real_time, self.bots_us_per_tick
        )
    }
}
