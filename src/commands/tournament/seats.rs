//! The seats that outside programs play in one match.

use std::{collections::BTreeMap, time::Duration};

use paintwar_game::{Action, Command, Phase};
use paintwar_match::{Lockstep, Runner};
use paintwar_territory::Team;

use super::{contestant::Contestant, program::Program};
use crate::failure::{Failure, Outcome};

/// One thread's programs, by team and by seat within it. Each plays one match after another, until it fails.
pub type Programs = BTreeMap<(Team, u32), Program>;

pub struct OutsideSeats {
    seats: BTreeMap<(Team, u32), Lockstep>,
    /// The teams that have lost the match through a fault of their program.
    pub faulted: Vec<Team>,
    number: u32,
    patience: Duration,
}

impl OutsideSeats {
    pub fn new(number: u32, patience: Duration) -> Self {
        Self { seats: BTreeMap::new(), faulted: Vec::new(), number, patience }
    }

    /// Seats everyone and starts the match. A program has each seat of its team that a bot would have.
    pub fn start_match(
        &mut self,
        teams: &[(Team, Contestant)],
        per_team: u32,
        runner: &mut Runner,
        programs: &mut Programs,
    ) -> Outcome {
        let failed = |cause: &dyn std::fmt::Display| Failure::Input(format!("the match cannot be played: {cause}"));
        let mut players = Vec::new();
        for (team, contestant) in teams {
            let Contestant::Program(command) = contestant else { continue };
            for seat in (0..per_team).map(|number| (*team, number)) {
                let join = Command::Join { name: "Program".into(), team: Some(*team), bot: false };
                runner.apply(&join).map_err(|refusal| failed(&refusal))?;
                players.extend(runner.game().players().last().map(|player| (seat, player.id)));
                if let std::collections::btree_map::Entry::Vacant(place) = programs.entry(seat) {
                    place.insert(Program::start(command)?);
                }
            }
        }
        runner.seat_bots(per_team);
        runner.apply(&Command::Start).map_err(|refusal| failed(&refusal))?;
        for (seat, player) in players {
            let lockstep = Lockstep::new(&self.number.to_string(), runner.game(), player);
            self.seats.insert(seat, lockstep.map_err(|refusal| failed(&refusal.message))?);
        }
        Ok(())
    }

    /// Gives every program the tick that has just run, and takes its answer.
    pub fn after_tick(&mut self, runner: &mut Runner, programs: &mut Programs) {
        // All are told before any is waited for, so that they think at the same time.
        for (seat, lockstep) in &mut self.seats {
            programs.get_mut(seat).expect("a seat has its program").tell(lockstep.tick(runner.game()), true);
        }
        let is_over = runner.game().phase() == Phase::Finished;
        self.seats.retain(|&(team, number), lockstep| {
            let program = programs.get_mut(&(team, number)).expect("a seat has its program");
            match program.answer(self.patience) {
                Ok(_) if is_over => program.tell(lockstep.end(runner.game()), false),
                Ok(messages) => messages.iter().for_each(|message| lockstep.take(message, runner)),
                Err(fault) => {
                    programs.remove(&(team, number));
                    let (match_number, tick) = (self.number, runner.game().tick());
                    let outcome = if is_over { "is started afresh" } else { "loses the match" };
                    eprintln!("match {match_number}, tick {tick}: team {team}'s program {outcome}: it {fault}");
                    let out = Command::Edit { edits: Vec::new(), actions: vec![Action::Eliminate { team }], seq: 0 };
                    if runner.apply(&out).is_ok() && !self.faulted.contains(&team) {
                        self.faulted.push(team);
                    }
                    return false;
                }
            }
            true
        });
    }
}
