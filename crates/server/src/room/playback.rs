//! A finished match, played back to one watcher through the ordinary feeds.

use std::{sync::Arc, time::Duration};

use paintwar_game::{Error, Playback, Replay};
use paintwar_protocol::{ClientMessage, Welcome};
use paintwar_territory::Tick;
use tokio::time::{Instant, sleep_until};

use super::{Request, meta::join_segments, schedule::Schedule};
use crate::{
    feeds::Feeds,
    hub::{Hub, Registration},
    outbox::Closing,
    refusal::{Code, Refusal},
    wire,
};

const MAX_SPEED: f64 = 32.0;
/// How long a seek or a fast playback keeps its thread from the live matches that share it.
const TURN: Duration = Duration::from_millis(1);

struct Projector {
    hub: Arc<Hub>,
    registration: Registration,
    replay: Replay,
    playback: Playback,
    feeds: Feeds,
    speed: f64,
    /// The tick that is being sought. Nothing is sent on the way there.
    goal: Option<Tick>,
    turn_began: Instant,
}

pub async fn run(hub: Arc<Hub>, mut registration: Registration, id: String, segments: Vec<Vec<u8>>) {
    let damaged = |error: Error| Code::Damaged.because(format!("the replay cannot be played: {error}"));
    let replay = join_segments(&segments).and_then(Replay::from_records);
    drop(segments);
    registration.inputs.close();
    let (playback, replay) = match replay.and_then(|replay| Ok((replay.play(hub.config.engine)?, replay))) {
        Ok(opened) => opened,
        Err(error) => {
            return registration.inbox.recv().await.into_iter().for_each(|first| first.refuse(&damaged(error.clone())));
        }
    };
    let Some(Request::Attach { peer, wish, reply, .. }) = registration.inbox.recv().await else { return };
    let scope = wish.scope(playback.game());
    let (Ok(()), Ok(scope)) = (reply.send(scope.clone().map(drop)), scope) else { return };
    let mut feeds = Feeds::new(playback.game(), hub.metrics.clone());
    let welcome = Welcome {
        playback: true,
        start_tick: replay.start_tick(),
        last_tick: replay.last_tick(),
        ..wire::welcome(&id, playback.game())
    };
    feeds.admit(peer.id, peer.outbox, scope, welcome);
    let mut projector =
        Projector { hub, registration, replay, playback, feeds, speed: 1.0, goal: None, turn_began: Instant::now() };
    let refusal = projector.play().await.map_or_else(damaged, |()| Refusal::stopping());
    projector.feeds.close_all(&Closing::Refused(refusal));
}

impl Projector {
    async fn play(&mut self) -> Result<(), Error> {
        let (mut schedule, mut owed) =
            (Schedule::new(self.playback.game().rules().tick_rate, self.hub.registry.began), 0.0);
        loop {
            self.registration.note_progress(Instant::now());
            if let Some(goal) = self.goal {
                if self.playback.game().tick() >= goal || !self.playback.advance()? {
                    self.goal = None;
                    self.feeds.restart(self.playback.game());
                }
                self.share_thread().await;
                // A long seek gives way to a newer one.
                if self.registration.inbox.is_empty() {
                    continue;
                }
            } else {
                self.feeds.serve_snapshots(self.playback.game());
            }
            tokio::select! {
                biased;
                request = self.registration.inbox.recv() => match request {
                    Some(Request::Message(id, message)) => match self.steer(id, &message) {
                        Err(refusal) => self.feeds.refuse(id, &refusal, None),
                        Ok(()) if self.goal.is_some_and(|goal| goal < self.playback.game().tick()) => {
                            self.playback = self.replay.play(self.hub.config.engine)?;
                        }
                        Ok(()) => {}
                    },
                    Some(Request::Recheck) => {}
                    _ => return Ok(()),
                },
                () = sleep_until(schedule.deadline()) => {
                    self.turn_began = Instant::now();
                    schedule.take(self.turn_began);
                    self.feeds.retry_snapshots();
                    owed += self.speed;
                    while owed >= 1.0 {
                        owed -= 1.0;
                        if !self.show_next_tick()? {
                            return Ok(());
                        }
                        self.share_thread().await;
                    }
                }
            }
        }
    }

    async fn share_thread(&mut self) {
        if self.turn_began.elapsed() >= TURN {
            tokio::task::yield_now().await;
            self.turn_began = Instant::now();
        }
    }

    /// Returns false once it has sent `end`.
    fn show_next_tick(&mut self) -> Result<bool, Error> {
        let has_run = self.playback.advance()?;
        let game = self.playback.game();
        if has_run && self.playback.has_jumped() {
            self.feeds.restart(game);
        } else {
            self.feeds.broadcast(game, has_run);
        }
        if !has_run {
            self.feeds.end(game, true);
        }
        Ok(has_run)
    }

    fn steer(&mut self, id: u64, message: &ClientMessage) -> Result<(), Refusal> {
        match message {
            ClientMessage::Playback(change) => {
                let speed = change.speed.unwrap_or(self.speed);
                if !(0.0..=MAX_SPEED).contains(&speed) {
                    return Err(Code::BadRequest.because(format!("`speed` is from 0 to {MAX_SPEED}")));
                }
                (self.speed, self.goal) = (speed, change.tick.or(self.goal));
                if self.goal.is_some() {
                    // What the watcher holds is of no use from here on.
                    self.feeds.restart(self.playback.game());
                }
                Ok(())
            }
            ClientMessage::Leave => {
                self.feeds.close(id, Closing::Done);
                Ok(())
            }
            _ => self.feeds.handle(id, message, self.playback.game()),
        }
    }
}
