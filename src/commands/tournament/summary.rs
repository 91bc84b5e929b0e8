use std::{collections::BTreeSet, fmt, time::Duration};

use paintwar_game::{BotLevel, Preset};
use paintwar_territory::Team;
use serde::Serialize;

use super::{
    Played, pace,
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
}

#[derive(Serialize)]
struct Seat {
    team: Team,
    bot: BotLevel,
    #[serde(flatten)]
    wins: Wins,
}

#[derive(Serialize)]
struct Level {
    bot: BotLevel,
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
        seats: &[(Team, BotLevel)],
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
        let seat = |&(team, bot): &(Team, BotLevel)| Seat {
            team,
            bot,
            wins: Wins::new(count(&|one| one.winner == Some(team)), matches),
        };
        let seats: Vec<Seat> = seats.iter().map(seat).collect();
        let level = |bot: BotLevel| {
            let own = || seats.iter().filter(move |seat| seat.bot == bot);
            let scores =
                played.iter().flat_map(|one| one.scores.iter().zip(&seats)).filter(|(_, seat)| seat.bot == bot);
            let mean_score = scores.map(|(&score, _)| f64::from(score)).sum::<f64>() / (matches * own().count()) as f64;
            Level {
                bot,
                mean_score,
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
            levels: seats.iter().map(|seat| seat.bot).collect::<BTreeSet<_>>().into_iter().map(level).collect(),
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
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} matches of {}, {} drawn\n", self.matches, self.preset, self.draws)?;
        writeln!(f, "team   bot       wins    rate   95% interval")?;
        self.seats.iter().try_for_each(|seat| writeln!(f, "{:<6} {:7}{}", seat.team, seat.bot, seat.wins))?;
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
        writeln!(
            f,
            "speed      {:.0}× real time a core; the bots take {:.0} µs a tick",
            self.times_real_time, self.bots_us_per_tick
        )
    }
}
