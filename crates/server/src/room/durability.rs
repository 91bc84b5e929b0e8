//! What waits for the store: a new match, a welcome, a manual step and the result.

use std::time::{Duration, SystemTime};

use paintwar_game::{Command, Game, Phase};
use paintwar_protocol::http::{Clock, MatchInfo};
use paintwar_store::{Error, Listing};
use paintwar_territory::{Edit, Team, Tick};
use tokio::time::Instant;
use tracing::{error, info, warn};

use super::{Life, Reply, Room, journal::Extras, seats::Joining};
use crate::refusal::{Code, Refusal};

/// How long the result waits for the store before it goes out marked as not durable.
const END_PATIENCE: Duration = Duration::from_secs(2);
const MAX_QUEUED_STEPS: usize = 64;

pub enum Waiter {
    Done(Reply<()>),
    Joining(Joining),
    Step(Command, Reply<Tick>),
    Result(Reply<MatchInfo>),
}

pub struct QueuedStep {
    pub edits: Vec<Edit>,
    pub tick: Option<Tick>,
    pub reply: Reply<Tick>,
}

pub struct Ending {
    result: MatchInfo,
    /// Whether the last tick has run without being sent. It shows the result, so it waits with it.
    holds_tick: bool,
    announce_by: Instant,
    pub is_announced: bool,
    has_been_tried: bool,
}

impl Room {
    pub(super) fn queue_step(&mut self, step: QueuedStep) {
        self.idle_since = Instant::now();
        if self.setup.clock != Clock::Manual {
            let _ = step.reply.send(Err(Code::WrongClock.because("only a manual clock takes `step`")));
        } else if self.steps.len() == MAX_QUEUED_STEPS {
            let _ = step.reply.send(Err(Code::TooManySteps.because("too many steps are waiting; send one at a time")));
        } else {
            self.steps.push_back(step);
        }
    }

    /// The first queued step that has a tick to run. Those before it are answered.
    fn next_step(&mut self) -> Option<Waiter> {
        while let Some(QueuedStep { edits, tick, reply }) = self.steps.pop_front() {
            let last = self.game.tick();
            let answer = match (tick, self.game.check_edits(&edits)) {
                (Some(tick), _) if tick == last && last > 0 => Ok(last),
                _ if self.game.phase() == Phase::Finished => Err(Refusal::finished()),
                (Some(tick), _) if tick != last + 1 => {
                    Err(Code::WrongTick.because(format!("the next tick is {}, not {tick}", last + 1)))
                }
                (_, Err(refusal)) => Err(refusal.into()),
                (_, Ok(_)) => return Some(Waiter::Step(Command::Edit(edits), reply)),
            };
            let _ = reply.send(answer);
        }
        None
    }

    /// Notices that the game has finished, and announces it if the store is taking too long.
    pub(super) fn tend_ending(&mut self, holds_tick: bool) {
        if self.game.phase() == Phase::Finished && self.ending.is_none() {
            let finished_at = SystemTime::UNIX_EPOCH.elapsed().ok().map(|time| time.as_secs());
            let (result, announce_by) = (MatchInfo { finished_at, ..self.info() }, Instant::now() + END_PATIENCE);
            self.ending = Some(Ending { result, holds_tick, announce_by, is_announced: false, has_been_tried: false });
        }
        if self.ending.as_ref().is_some_and(|ending| ending.is_announced || Instant::now() >= ending.announce_by) {
            self.announce(false);
        }
    }

    fn announce(&mut self, durable: bool) {
        let Some(ending) = &mut self.ending else { return };
        if !std::mem::replace(&mut ending.is_announced, true) {
            self.feeds.broadcast(&self.game, ending.holds_tick);
        }
        self.feeds.end(&self.game, durable);
    }

    /// Starts a write if none is in flight and there is a reason for one.
    pub(super) fn flush(&mut self) {
        if self.journal.is_busy() || self.life == Life::Over {
            return;
        }
        let can_step = !self.journal.needs_checkpoint || self.ending.is_some();
        if let Some(step) = (can_step && self.life == Life::Running).then(|| self.next_step()).flatten() {
            self.waiting.push(step);
        }
        let is_stopping = self.life != Life::Running;
        let is_new_result =
            self.ending.as_mut().is_some_and(|ending| !std::mem::replace(&mut ending.has_been_tried, true));
        let is_urgent = !self.waiting.is_empty() || !self.steps.is_empty() || is_new_result || is_stopping;
        let has_news = !self.journal.is_clean() || self.ending.is_some();
        if !(is_urgent || has_news && self.journal.is_due()) {
            return;
        }
        self.writing = std::mem::take(&mut self.waiting);
        let step =
            self.writing.iter().find_map(|waiter| if let Waiter::Step(edits, _) = waiter { Some(edits) } else { None });
        let result = self.ending.as_ref().map(|Ending { result, .. }| (json(result), result.finished_at.unwrap_or(0)));
        self.writing_result = result.is_some();
        let (summary, open_seats) = &self.published;
        let listing = || Listing {
            summary: json(summary),
            is_public: summary.is_public(),
            preset: summary.preset.clone().unwrap_or_default(),
            open_seats: *open_seats,
            full_teams: full_teams(&self.game),
        };
        self.journal.write(&self.game, &self.meta, listing, Extras { is_urgent, step, result });
    }

    pub(super) fn on_written(&mut self, outcome: Result<(), Error>, was_failing: bool) {
        let id = &self.setup.id;
        let waiters = std::mem::take(&mut self.writing);
        match &outcome {
            Ok(()) if was_failing => info!(id, "the journal is being written again"),
            Ok(()) => {}
            Err(Error::Behind { .. }) => {
                warn!(id, "the store has lost part of the journal; writing a checkpoint");
                // Nothing was written, and the write that heals it starts at once.
                for waiter in waiters {
                    match waiter {
                        Waiter::Step(Command::Edit(edits), reply) => {
                            self.steps.push_front(QueuedStep { edits, tick: None, reply });
                        }
                        other => self.waiting.push(other),
                    }
                }
                return;
            }
            Err(Error::Fenced | Error::Exists) => {
                warn!(id, "another node has the match; sending its clients on");
                self.hub.metrics.matches_fenced.inc();
                self.life = Life::Over;
                return;
            }
            Err(cause) if !was_failing => error!(id, %cause, "the journal cannot be written; play goes on"),
            Err(_) => {}
        }
        let stored = outcome.map_err(Refusal::from);
        waiters.into_iter().for_each(|waiter| self.release(waiter, stored.clone()));
        if let Err(refusal) = &stored {
            self.steps.drain(..).for_each(|step| drop(step.reply.send(Err(refusal.clone()))));
            std::mem::take(&mut self.waiting).into_iter().for_each(|waiter| self.release(waiter, stored.clone()));
        }
        if stored.is_ok() && self.writing_result {
            self.hub.metrics.matches_finished.inc();
            info!(id = self.setup.id, reason = self.game.end_reason().map(|reason| reason.name()), "match finished");
            self.announce(true);
            self.life = Life::Over;
        } else if self.journal.is_new {
            self.farewell = stored.err().unwrap_or_else(Refusal::moving);
            self.life = Life::Over;
        } else if self.life != Life::Running && (stored.is_err() || self.journal.is_clean() && self.ending.is_none()) {
            self.life = Life::Over;
        }
    }

    pub(super) fn fail_writers(&mut self) {
        let late = Refusal::from(Error::Unavailable(String::new()));
        std::mem::take(&mut self.writing).into_iter().for_each(|waiter| self.release(waiter, Err(late.clone())));
    }

    fn release(&mut self, waiter: Waiter, stored: Result<(), Refusal>) {
        match waiter {
            Waiter::Done(reply) => drop(reply.send(stored)),
            Waiter::Joining(joining) => self.settle_join(joining, stored),
            Waiter::Result(reply) => drop(reply.send(stored.map(|()| self.current_info()))),
            Waiter::Step(edits, reply) => drop(reply.send(stored.and_then(|()| self.run_step(&edits)))),
        }
    }

    /// Runs a tick that the journal already has.
    fn run_step(&mut self, edits: &Command) -> Result<Tick, Refusal> {
        let began = Instant::now();
        self.game.apply(edits)?;
        self.game.step();
        self.journal.record(|recorder| recorder.check(&self.game));
        self.after_tick(began);
        Ok(self.game.tick())
    }

    /// Whether a manual step is in the journal and has yet to run. No command may come between the two.
    pub(super) fn is_mid_step(&self) -> bool {
        self.writing.iter().any(|waiter| matches!(waiter, Waiter::Step(..)))
    }

    pub(super) fn current_info(&self) -> MatchInfo {
        self.ending.as_ref().map_or_else(|| self.info(), |ending| ending.result.clone())
    }
}

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("plain data is written to memory")
}

/// The teams whose every seat is held by a person.
fn full_teams(game: &Game) -> Vec<Team> {
    let mut people: Vec<_> = game.players().iter().filter(|player| !player.bot).map(|player| player.team).collect();
    people.sort_unstable();
    let teams = people.chunk_by(PartialEq::eq);
    teams.filter(|team| team.len() >= game.rules().players_per_team as usize).map(|team| team[0]).collect()
}
