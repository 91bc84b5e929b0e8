//! One simulated user, from its first connection to the end of the run.

use std::{
    collections::VecDeque,
    pin::pin,
    sync::{Arc, mpsc},
    time::Duration,
};

use paintwar_client::{
    Client, Error, Event, Options, Traffic,
    protocol::{ClientMessage, Dir, Feed, Join, Phase, Rect, Watch},
};
use paintwar_game::Dice;
use tokio::time::{Instant, sleep, sleep_until, timeout, timeout_at};

use crate::{Behaviour, Shared};

const SLOW_READ_INTERVAL: Duration = Duration::from_millis(500);
/// An input that has waited this long when its match or the run ends is counted at its age, so a stall cannot hide.
const OVERDUE: Duration = Duration::from_millis(250);
const RETRY_FOR: Duration = Duration::from_secs(10);
/// A user who has waited this long for admission when the run ends counts as an error.
const ADMISSION_OVERDUE: Duration = Duration::from_secs(1);
/// One input in this many is a skill, if one is ready.
const CAST_ODDS: u32 = 10;
/// How far a player may stray from the middle of its viewport before it is moved.
const VIEW_SLACK: u32 = 8;

struct User {
    shared: Arc<Shared>,
    number: u32,
    behaviour: Behaviour,
    dice: Dice,
    has_connected: bool,
    counted: Traffic,
    /// Inputs that are not yet acknowledged, each with when it was due.
    pending: VecDeque<(u64, Instant)>,
    /// Whether the next snapshot is one that a connection starts with.
    expects_snapshot: bool,
    view_centre: Option<(u32, u32)>,
}

pub async fn live(shared: Arc<Shared>, number: u32, behaviour: Behaviour) {
    let (plan, start) = (&shared.plan, shared.start);
    let mut user = User {
        shared: shared.clone(),
        number,
        behaviour,
        dice: Dice::new(plan.seed.wrapping_mul(1 << 32).wrapping_add(number.into())),
        has_connected: false,
        counted: Traffic::default(),
        pending: VecDeque::new(),
        expects_snapshot: false,
        view_centre: None,
    };
    let end = start + plan.duration;
    sleep_until((start + plan.ramp * number / plan.clients).min(end)).await;
    while Instant::now() < end {
        let (began, (failed_tries, causes)) = (Instant::now(), mpsc::channel());
        let Ok(connected) = timeout_at(end, user.connect(failed_tries)).await else {
            if began.elapsed() > ADMISSION_OVERDUE {
                let cause = causes.try_iter().last().map(|error| error.to_string());
                user.fail(cause.unwrap_or_else(|| "it was still waiting for a match when the run ended".into()));
            }
            break;
        };
        let outcome = match connected {
            Ok(client) => user.stay(client, end).await,
            Err(error) => Err(error),
        };
        if let Err(error) = outcome {
            user.fail(error.to_string());
            sleep_until(end.min(Instant::now() + Duration::from_secs(1))).await;
        }
    }
}

impl User {
    fn fail(&self, cause: String) {
        let mut tally = self.shared.tally();
        tally.now.errors += 1;
        tally.note_cause(cause);
    }

    async fn connect(&mut self, failed_tries: mpsc::Sender<Error>) -> Result<Client, Error> {
        let plan = &self.shared.plan;
        let in_turn = |count: usize| self.number as usize % count.max(1);
        let jwt = plan.jwts.get(in_turn(plan.jwts.len())).cloned();
        let view =
            plan.view.filter(|_| self.behaviour != Behaviour::Scores).map(|side| Rect { x: 0, y: 0, w: side, h: side });
        let first = if self.behaviour.plays() {
            let mut join = plan.match_id.as_ref().map_or_else(|| Join::preset(&plan.preset), Join::match_id);
            (join.jwt, join.view) = (jwt, view);
            ClientMessage::Join(join.named(format!("load {}", self.number)))
        } else {
            let match_id = loop {
                let picked = plan.match_id.clone().or_else(|| {
                    let tally = self.shared.tally();
                    tally.matches.keys().nth(self.dice.below(tally.matches.len() as u32) as usize).cloned()
                });
                if let Some(id) = picked {
                    break id;
                }
                sleep(Duration::from_millis(50)).await;
            };
            let mut watch = Watch::match_id(match_id);
            (watch.jwt, watch.view) = (jwt, view);
            if self.behaviour == Behaviour::Scores {
                (watch.feed, watch.rate) = (Feed::Scores, plan.score_rate);
            }
            ClientMessage::Watch(watch)
        };
        let mut options = Options::default();
        options.format = plan.format;
        (options.reconnect_for, options.failed_tries) = (RETRY_FOR, Some(failed_tries));
        options.source = plan.sources.get(in_turn(plan.sources.len())).copied();
        options.receive_buffer_bytes = matches!(self.behaviour, Behaviour::Slow | Behaviour::Stall).then_some(4096);
        Client::connect(&plan.url, first, options).await
    }

    /// Stays in one match until it or the run ends.
    async fn stay(&mut self, mut client: Client, end: Instant) -> Result<(), Error> {
        let (id, seats) = (client.mirror().welcome().match_id.clone(), u32::from(self.behaviour.plays()));
        (self.counted, self.expects_snapshot, self.view_centre) = (Traffic::default(), false, None);
        {
            let mut tally = self.shared.tally();
            tally.connected += u32::from(!std::mem::replace(&mut self.has_connected, true));
            tally.now.open += 1;
            if seats > 0 {
                *tally.matches.entry(id.clone()).or_default() += 1;
            }
        }
        if client.mirror().welcome().rules.trails {
            client.send(&ClientMessage::Overview { off: false }).await;
        }
        let outcome = timeout_at(end, self.behave(&mut client)).await;
        {
            let mut tally = self.shared.tally();
            self.pending
                .drain(..)
                .filter(|(_, due)| due.elapsed() > OVERDUE)
                .for_each(|(_, due)| tally.acknowledged(due));
            tally.now.open -= u32::from(outcome.is_ok());
            if tally.matches.get_mut(&id).is_some_and(|count| std::mem::replace(count, *count - seats) == seats) {
                tally.matches.remove(&id);
            }
        }
        if seats > 0 {
            let _ = timeout(Duration::from_secs(2), client.leave()).await;
        }
        outcome.unwrap_or(Ok(()))
    }

    async fn behave(&mut self, client: &mut Client) -> Result<(), Error> {
        match self.behaviour {
            Behaviour::Play | Behaviour::Drop => self.play(client).await,
            Behaviour::Stall => std::future::pending().await,
            Behaviour::Watch | Behaviour::Scores | Behaviour::Slow | Behaviour::Flood => loop {
                match self.behaviour {
                    Behaviour::Slow => sleep(SLOW_READ_INTERVAL).await,
                    // It stops when the socket does, which is when the server has thrown it out.
                    Behaviour::Flood => {
                        while client.send(&ClientMessage::Ping { id: 0 }).await {
                            tokio::task::yield_now().await;
                        }
                    }
                    Behaviour::Play | Behaviour::Drop | Behaviour::Watch | Behaviour::Scores | Behaviour::Stall => {}
                }
                let event = client.next().await?;
                if !self.observe(client, event) {
                    return Ok(());
                }
            },
        }
    }

    async fn play(&mut self, client: &mut Client) -> Result<(), Error> {
        let interval = Duration::from_secs_f64(1.0 / self.shared.plan.input_rate);
        // A little jitter keeps the inputs from always landing at the same point of a tick.
        let gap = |dice: &mut Dice| interval * (750 + dice.below(501)) / 1000;
        let mut input = pin!(sleep(interval * self.dice.below(1000) / 1000));
        let mut next_break = Instant::now() + Duration::from_millis(self.dice.below(10_000).into());
        loop {
            tokio::select! {
                biased;
                () = &mut input => {
                    let due = input.deadline();
                    input.as_mut().reset(due + gap(&mut self.dice));
                    self.act(client, due).await;
                    if self.behaviour == Behaviour::Drop && due >= next_break {
                        next_break = due + Duration::from_millis((2000 + self.dice.below(6000)).into());
                        self.pending.clear();
                        client.break_connection();
                    }
                }
                event = client.next() => if !self.observe(client, event?) {
                    return Ok(());
                },
            }
        }
    }

    async fn act(&mut self, client: &mut Client, due: Instant) {
        self.follow_with_view(client).await;
        let mirror = client.mirror();
        let Some(me) = mirror.me().filter(|_| matches!(mirror.phase(), Phase::Playing | Phase::Overtime)) else {
            return;
        };
        let next_seq = me.seq + 1;
        // With an input in flight the cooldowns may be out of date.
        let may_cast = self.dice.below(CAST_ODDS) == 0 && self.pending.is_empty();
        let weapon = mirror.gear(me.id).map(|gear| &gear.weapon);
        let ready = mirror
            .welcome()
            .skills
            .iter()
            .filter(|skill| !skill.weapon || Some(&skill.name) == weapon)
            .find(|skill| may_cast && mirror.ready_at(me.id, &skill.name) <= mirror.tick());
        let sent = match ready.map(|skill| skill.name.clone()) {
            Some(skill) => client.cast(&skill, None).await,
            None => client.walk([Dir::Up, Dir::Down, Dir::Left, Dir::Right][self.dice.below(4) as usize]).await,
        };
        // An input that a lost connection kept back waits for the next one to be taken, unless the loss was planned.
        let awaited = sent.or((self.behaviour == Behaviour::Play).then_some(next_seq));
        self.pending.extend(awaited.map(|seq| (seq, due)));
        self.shared.tally().now.inputs += u64::from(sent.is_some());
        if self.shared.plan.pings {
            client.send(&ClientMessage::Ping { id: (due - self.shared.start).as_micros() as u64 }).await;
        }
    }

    async fn follow_with_view(&mut self, client: &mut Client) {
        let (mirror, Some(side)) = (client.mirror(), self.shared.plan.view) else { return };
        let home = mirror.welcome().bases.iter().find(|base| Some(base.team) == mirror.welcome().team);
        let life = mirror.welcome().player.and_then(|player| mirror.life(player)).map(|life| (life.x, life.y));
        let place =
            mirror.me().map(|me| (me.x, me.y)).or(life).or(self.view_centre).or(home.map(|base| (base.x, base.y)));
        let Some((x, y)) = place else { return };
        if self
            .view_centre
            .is_none_or(|centre| centre.0.abs_diff(x).max(centre.1.abs_diff(y)) > VIEW_SLACK.min(side / 4))
        {
            self.view_centre = place;
            client
                .set_view(Rect { x: x.saturating_sub(side / 2), y: y.saturating_sub(side / 2), w: side, h: side })
                .await;
        }
    }

    /// Counts an event. Returns false when the match has ended.
    fn observe(&mut self, client: &Client, event: Event) -> bool {
        let (traffic, mut tally) = (client.traffic(), self.shared.tally());
        let before = std::mem::replace(&mut self.counted, traffic);
        tally.now.frames += traffic.frames - before.frames;
        tally.now.bytes += traffic.bytes - before.bytes;
        let taken = client.mirror().me().map_or(0, |me| me.seq);
        while let Some(&(_, due)) = self.pending.front().filter(|(seq, _)| *seq <= taken) {
            tally.acknowledged(due);
            self.pending.pop_front();
        }
        let is_provoked = matches!(self.behaviour, Behaviour::Flood | Behaviour::Slow);
        match event {
            Event::Welcome => (tally.now.resumes, self.expects_snapshot) = (tally.now.resumes + 1, true),
            Event::Snapshot { .. } => tally.now.resyncs += u64::from(!std::mem::take(&mut self.expects_snapshot)),
            Event::Pong(pong) if self.behaviour.plays() => {
                tally.pings.record_since(self.shared.start + Duration::from_micros(pong.id))
            }
            Event::Desync(cause) => {
                tally.now.desyncs += 1;
                tally.note_cause(cause);
            }
            // An input can cross the end of its match on the way.
            Event::Refused(refusal) if refusal.seq.is_some() => {
                self.pending.retain(|(seq, _)| Some(*seq) != refusal.seq)
            }
            Event::Reconnecting(code) if !is_provoked => {
                tally.now.errors += 1;
                tally.note_cause(format!("the connection was lost with {code}"));
            }
            Event::End(_) => {
                tally.ends += 1;
                return false;
            }
            Event::Tick(_) | Event::View | Event::Refused(_) | Event::Pong(_) | Event::Reconnecting(_) | _ => {}
        }
        true
    }
}
