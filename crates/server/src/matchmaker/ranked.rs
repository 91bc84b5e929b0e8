//! The way into a ranked match: through the queue, and then to the match that is made for a group.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use paintwar_game::Preset;
use paintwar_match::{Code, Expected, Guest, Key, Origin, Refusal, Skill, Stakes};
use paintwar_territory::MAX_TEAM;
use tokio::time::{Instant, sleep};

use super::{
    Destination, Location, MatchOptions, Matchmaker, Placement, Visit,
    matching::Shape,
    queue::{ROUND, Waiter},
    tickets::{Group, Ticket},
};
use crate::driver::{Kind, Load, refusal_for};

/// How long a queue's match waits for the rest of its players after the first.
const LOBBY_SECONDS: u32 = 15;
/// The first ticket's node opens a group's match. If it has not after this long, the second's does, and so on.
const TURN_TO_OPEN: Duration = Duration::from_secs(2);
const PATIENCE: Duration = Duration::from_secs(8);
const POLL: Duration = Duration::from_millis(100);

impl Matchmaker {
    /// Runs for as long as the node does.
    pub async fn run_queue(&self) {
        loop {
            sleep(ROUND).await;
            let mut shapes = BTreeMap::new();
            for preset in self.presets.all().iter().filter(|preset| preset.is_ranked) {
                let shape = Shape { teams: preset.teams() as usize, team_size: preset.rules().players_per_team };
                shapes.insert(preset.name().to_owned(), shape);
            }
            if self.queue.round(shapes).await.is_err() {
                self.driver.services.metrics.store_failures.inc();
            }
        }
    }

    /// Whether a visit asks for a ranked preset's queue. A private match of such a preset is a friendly one.
    pub(super) fn wants_queue(&self, visit: &Visit) -> bool {
        let name = match &visit.destination {
            Destination::Lobby(name) => name,
            Destination::Party(party) if !party.is_private => &party.preset,
            Destination::Party(_) | Destination::Private(_) | Destination::Match { .. } | Destination::Rematch(_) => {
                return false;
            }
        };
        self.presets.get(name).is_ok_and(|preset| preset.is_ranked && !preset.is_backend_only)
    }

    pub(super) async fn queue_alone(&self, preset: &Preset, visit: &Visit) -> Result<Placement, Refusal> {
        if let Err(refusal) = self.driver.registry.check_room(Kind::New, Load::of_board(preset.size())) {
            return Ok(Placement::on_node(&self.node_with_room(preset.size(), refusal).await?, None));
        }
        Ok(self.queue_together(preset, std::slice::from_ref(visit)).await?.remove(0))
    }

    /// Puts a player or a whole party in the queue, and gives each visit's place in it.
    pub(super) async fn queue_together(&self, preset: &Preset, visits: &[Visit]) -> Result<Vec<Placement>, Refusal> {
        let subjects: Vec<String> = visits.iter().filter_map(Visit::subject).map(String::from).collect();
        let skills = self.stakes(preset, subjects.clone()).await?.skills;
        let mu = skills.iter().map(|skill| skill.mu).sum::<f64>() / skills.len() as f64;
        let ticket = Ticket {
            id: self.keys.next().seed(),
            preset: preset.name().into(),
            subjects,
            mu,
            waited_ms: 0,
            connected_ms: Some(0),
        };
        let waiters = self.queue.add(ticket).into_iter();
        Ok(waiters.zip(visits).map(|(waiter, visit)| Placement::Queued(Box::new((waiter, visit.clone())))).collect())
    }

    /// The board that a match of these subjects would count for, and their skills on it.
    pub async fn stakes(&self, preset: &Preset, subjects: Vec<String>) -> Result<Stakes, Refusal> {
        let board = self.leaderboards.current_board(preset.name()).await?;
        let ratings = self.store().ratings(&board, subjects).await.map_err(refusal_for)?;
        Ok(Stakes {
            board,
            skills: ratings.iter().map(|rating| Skill { mu: rating.mu, sigma: rating.sigma }).collect(),
        })
    }

    /// The way to a seat that an older connection of the same subject has taken since this one began to wait.
    pub async fn seat_taken_meanwhile(&self, waiter: &Waiter, visit: &Visit) -> Option<Placement> {
        let subject = visit.subject().filter(|_| waiter.may_have_seat())?;
        // If the store cannot say, the visit waits on, and asks again.
        self.return_to_seat(subject, visit).await.ok().flatten()
    }

    /// Takes a visit to its group's match. The match's id follows from the group, so every node finds the same one.
    /// Once it has a seat, leaving is a loss. So `has_gone` is asked at the last moment whether it has cancelled.
    pub async fn enter_group(
        &self,
        group: &Group,
        position: usize,
        visit: &Visit,
        mut has_gone: impl FnMut() -> bool,
    ) -> Result<Placement, Refusal> {
        let source = Key::of(&self.admin_token).derive(&format!("queue {:?}", group.tickets));
        let (id, began) = (source.id_and_code(false).0, Instant::now());
        while began.elapsed() < PATIENCE {
            let outcome = match self.locate(&id).await {
                Ok(_) if has_gone() => break,
                Ok(Location::Here(handle)) => self.enter(visit, handle, None).await,
                Ok(Location::Elsewhere(url)) => return Ok(Placement::on_node(&url, Some(id))),
                Ok(Location::Finished(..)) => break,
                Err(Refusal { code: Code::NotFound, .. })
                    if began.elapsed() >= TURN_TO_OPEN * position.min(3) as u32 =>
                {
                    match self.open_for_group(group, source.clone(), visit).await {
                        Ok(()) => continue,
                        Err(refusal) => Err(refusal),
                    }
                }
                Err(refusal) => Err(refusal),
            };
            match outcome {
                Err(Refusal { code: Code::WrongPhase, .. }) => break,
                // The match is yet to be made, or another node may still make it.
                Err(refusal) if refusal.code == Code::NotFound || refusal.code.status() == 503 => sleep(POLL).await,
                outcome => return outcome,
            }
        }
        Err(Code::Moving.because("the match that was found could not be entered; join again"))
    }

    async fn open_for_group(&self, group: &Group, source: Key, visit: &Visit) -> Result<(), Refusal> {
        let preset = Arc::new(self.presets.get(&group.preset)?.for_ranked_match());
        let mut options = MatchOptions::new(source, false);
        let teams = (1..=MAX_TEAM).filter(|&team| preset.has_team(team));
        for (team, subjects) in teams.zip(&group.teams) {
            options
                .expected
                .extend(subjects.iter().map(|subject| Expected::new(Guest::Subject(subject.clone()), team)));
        }
        options.stakes = Some(self.stakes(&preset, group.teams.concat()).await?);
        options.request = Some("queue".into());
        options.lobby_seconds = Some(LOBBY_SECONDS);
        options.forbids_rematch = true;
        self.open_named(visit, &preset, Origin::Queue, options)?.0.confirm().await
    }
}
