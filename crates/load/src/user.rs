//! One simulated user, from its first connection to the end of the run.

mod inputs;

use std::{
    collections::VecDeque,
    pin::pin,
    sync::{Arc, mpsc},
    time::Duration,
};

use inputs::Inputs;
use paintwar_client::{
    Client, Error, Event, Options, Traffic,
    protocol::{ClientMessage, Feed, Finish, Host, Join, Rect, Watch},
};
use paintwar_game::Dice;
use tokio::time::{Instant, sleep, sleep_until, timeout, timeout_at};

use crate::{Behaviour, plan::Role, shared::Shared};

const SLOW_READ_INTERVAL: Duration = Duration::from_millis(500);
/// An input that has waited this long when its match or the run ends is counted at its age, so a stall cannot hide.
const OVERDUE: Duration = Duration::from_millis(250);
const RETRY_FOR: Duration = Duration::from_secs(10);
/// A user who has waited this long for admission when the run ends counts as an error.
const ADMISSION_OVERDUE: Duration = Duration::from_secs(1);
/// How far a player may stray from the middle of its viewport before it is moved.
const VIEW_SLACK: u32 = 8;

struct User {
    shared: Arc<Shared>,
    number: u32,
    role: Role,
    dice: Dice,
    /// How many matches it has been in.
    stays: u32,
    counted: Traffic,
    /// Inputs that are not yet acknowledged, each with when it was due.
    pending: VecDeque<(u64, Instant)>,
    /// The ids of the pings that went behind messages which have no acknowledgement of their own.
    chasers: VecDeque<u64>,
    /// Whether the next snapshot is one that a connection starts with.
    expects_snapshot: bool,
    view_centre: Option<(u32, u32)>,
}

pub async fn live(shared: Arc<Shared>, number: u32, role: Role) {
    let (plan, start) = (&shared.plan, shared.start);
    let mut user = User {
        shared: shared.clone(),
        number,
        role,
        dice: Dice::new(plan.seed.wrapping_mul(1 << 32).wrapping_add(number.into())),
        stays: 0,
        counted: Traffic::default(),
        pending: VecDeque::new(),
        chasers: VecDeque::new(),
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
        let mut counters = self.shared.counters();
        counters.now.errors += 1;
        counters.note_cause(cause);
    }

    async fn connect(&mut self, failed_tries: mpsc::Sender<Error>) -> Result<Client, Error> {
        let plan = &self.shared.plan;
        let in_turn = |count: usize| self.number as usize % count.max(1);
        let jwt = plan.jwts.get(in_turn(plan.jwts.len())).cloned();
        let view = plan.view.filter(|_| self.role.behaviour != Behaviour::Scores).map(|side| Rect {
            x: 0,
            y: 0,
            w: side,
            h: side,
        });
        let first = if self.role.behaviour == Behaviour::Host {
            ClientMessage::Host(Host::new(self.create_match().await.map_err(Error::Connect)?))
        } else if self.role.behaviour.plays() {
            let mut join = plan.match_id.as_ref().map_or_else(|| Join::preset(&plan.preset), Join::match_id);
            (join.jwt, join.view) = (jwt, view);
            if let (Behaviour::Party, (party, size)) = (self.role.behaviour, self.role.party) {
                join = join.in_party(format!("load {:x} {party}", self.shared.nonce), size);
            }
            ClientMessage::Join(join.named(format!("load {}", self.number)))
        } else {
            let match_id = loop {
                let picked = plan.match_id.clone().or_else(|| {
                    let counters = self.shared.counters();
                    counters.matches.keys().nth(self.dice.below(counters.matches.len() as u32) as usize).cloned()
                });
                if let Some(id) = picked {
                    break id;
                }
                sleep(Duration::from_millis(50)).await;
            };
            let mut watch = Watch::match_id(match_id);
            (watch.jwt, watch.view) = (jwt, view);
            if self.role.behaviour == Behaviour::Scores {
                (watch.feed, watch.rate) = (Feed::Scores, plan.score_rate);
            }
            ClientMessage::Watch(watch)
        };
        let reads_slowly = matches!(self.role.behaviour, Behaviour::Slow | Behaviour::Stall);
        let options = Options {
            format: plan.format,
            delay: plan.delay,
            jitter: plan.jitter,
            reconnect_for: RETRY_FOR,
            failed_tries: Some(failed_tries),
            source: plan.sources.get(in_turn(plan.sources.len())).copied(),
            receive_buffer_bytes: if reads_slowly { Some(4096) } else { None },
            ..Options::default()
        };
        Client::connect(&plan.url, first, options).await
    }

    /// Returns its host's token.
    async fn create_match(&self) -> Result<String, String> {
        let token = self.shared.plan.admin_token.as_deref().ok_or("a host needs the admin token")?;
        let answer = self.shared.http.post("/v1/matches", token, inputs::hosted_match()).await?;
        let created: serde_json::Value = serde_json::from_str(&answer).map_err(|error| error.to_string())?;
        Ok(created["host_token"].as_str().ok_or("the new match has no host_token")?.into())
    }

    fn check_party(&self, id: &str) {
        let ((party, size), mut counters) = (self.role.party, self.shared.counters());
        let (first, come) = counters.parties.entry((party, self.stays)).or_insert_with(|| (id.into(), 0));
        *come += 1;
        let (is_together, is_whole) = (first == id, *come == size);
        if is_whole {
            counters.parties.remove(&(party, self.stays));
        }
        drop(counters);
        if !is_together {
            self.fail("a party was split over two matches".into());
        }
    }

    /// Stays in one match until it or the run ends.
    async fn stay(&mut self, mut client: Client, end: Instant) -> Result<(), Error> {
        let (id, seats) = (client.mirror().welcome().match_id.clone(), u32::from(self.role.behaviour.plays()));
        (self.counted, self.expects_snapshot, self.view_centre) = (Traffic::default(), false, None);
        self.stays += 1;
        if self.role.behaviour == Behaviour::Party {
            self.check_party(&id);
        }
        {
            let mut counters = self.shared.counters();
            counters.connected += u32::from(self.stays == 1);
            counters.now.open += 1;
            if seats > 0 {
                *counters.matches.entry(id.clone()).or_default() += 1;
            }
        }
        if client.mirror().welcome().rules.trails {
            client.send(&ClientMessage::Overview { off: false }).await;
        }
        let outcome = timeout_at(end, self.behave(&mut client)).await;
        {
            let mut counters = self.shared.counters();
            self.pending
                .drain(..)
                .filter(|(_, due)| due.elapsed() > OVERDUE)
                .for_each(|(_, due)| counters.acknowledged(due));
            counters.now.open -= u32::from(outcome.is_ok());
            if counters.matches.get_mut(&id).is_some_and(|count| std::mem::replace(count, *count - seats) == seats) {
                counters.matches.remove(&id);
            }
        }
        if seats > 0 {
            let _ = timeout(Duration::from_secs(2) + 2 * self.shared.plan.delay, self.leave(client)).await;
        }
        outcome.unwrap_or(Ok(()))
    }

    /// A hosted match would outlast the run unless its host ended it.
    async fn leave(&self, mut client: Client) {
        if self.role.behaviour != Behaviour::Host {
            client.leave().await;
        } else if client.finish(Finish::new(None, "")).await {
            while client.next().await.is_ok() {}
        }
    }

    async fn behave(&mut self, client: &mut Client) -> Result<(), Error> {
        match self.role.behaviour {
            Behaviour::Play | Behaviour::Party | Behaviour::Host | Behaviour::Drop => self.play(client).await,
            Behaviour::Stall => std::future::pending().await,
            Behaviour::Watch | Behaviour::Scores | Behaviour::Slow | Behaviour::Flood => loop {
                match self.role.behaviour {
                    Behaviour::Slow => sleep(SLOW_READ_INTERVAL).await,
                    // It stops when the socket does, which is when the server has thrown it out.
                    Behaviour::Flood => {
                        while client.send(&ClientMessage::Ping { id: 0 }).await {
                            tokio::task::yield_now().await;
                        }
                    }
                    Behaviour::Play
                    | Behaviour::Party
                    | Behaviour::Host
                    | Behaviour::Drop
                    | Behaviour::Watch
                    | Behaviour::Scores
                    | Behaviour::Stall => {}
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
        let mut inputs = Inputs::new(&mut self.dice);
        let mut next_break = Instant::now() + Duration::from_millis(self.dice.below(10_000).into());
        loop {
            tokio::select! {
                biased;
                () = &mut input => {
                    let due = input.deadline();
                    input.as_mut().reset(due + gap(&mut self.dice));
                    self.act(client, &mut inputs, due).await;
                    if self.role.behaviour == Behaviour::Drop && due >= next_break {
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

    async fn act(&mut self, client: &mut Client, inputs: &mut Inputs, due: Instant) {
        let input = if self.role.behaviour == Behaviour::Host {
            inputs.host(client, &mut self.dice).await
        } else if !self.shared.plan.messages.is_empty() {
            self.follow_with_view(client).await;
            let Some(message) = inputs.next_of(&self.shared.plan.messages, client.mirror()) else { return };
            match inputs::send(message, client).await {
                Some(input) => Some(input),
                None => return self.chase(client, due).await,
            }
        } else {
            self.follow_with_view(client).await;
            inputs.play(client, &mut self.dice, self.pending.is_empty()).await
        };
        let Some((seq, was_sent)) = input else { return };
        // An input that a lost connection kept back waits for the next one to be taken, unless the loss was planned.
        self.pending.extend((was_sent || self.role.behaviour != Behaviour::Drop).then_some((seq, due)));
        self.shared.counters().now.inputs += u64::from(was_sent);
        if self.shared.plan.pings {
            client.send(&ClientMessage::Ping { id: (due - self.shared.start).as_micros() as u64 }).await;
        }
    }

    /// Sends a ping behind a `say` or a `command`. The pong shows that the match has taken that.
    async fn chase(&mut self, client: &mut Client, due: Instant) {
        let id = (due - self.shared.start).as_micros() as u64;
        if client.send(&ClientMessage::Ping { id }).await {
            self.chasers.push_back(id);
            self.shared.counters().now.inputs += 1;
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
        let (traffic, mut counters) = (client.traffic(), self.shared.counters());
        let before = std::mem::replace(&mut self.counted, traffic);
        counters.now.frames += traffic.frames - before.frames;
        counters.now.bytes += traffic.bytes - before.bytes;
        let is_host = self.role.behaviour == Behaviour::Host;
        let taken = if is_host { client.mirror().edit_seq() } else { client.mirror().me().map_or(0, |me| me.seq) };
        while let Some(&(_, due)) = self.pending.front().filter(|(seq, _)| *seq <= taken) {
            counters.acknowledged(due);
            self.pending.pop_front();
        }
        let is_provoked = matches!(self.role.behaviour, Behaviour::Flood | Behaviour::Slow);
        match event {
            Event::Welcome => (counters.now.resumes, self.expects_snapshot) = (counters.now.resumes + 1, true),
            Event::Snapshot { .. } => counters.now.resyncs += u64::from(!std::mem::take(&mut self.expects_snapshot)),
            Event::Pong(pong) if self.chasers.contains(&pong.id) => {
                self.chasers.retain(|&id| id > pong.id);
                counters.acknowledged(self.shared.start + Duration::from_micros(pong.id));
            }
            // Its pong will still come, but shows only that the match said no.
            Event::Refused(refusal) if refusal.seq.is_none() && !self.chasers.is_empty() => {
                self.chasers.pop_front();
                counters.now.errors += 1;
                counters.note_cause(format!("a message was refused: {}", refusal.message));
            }
            Event::Pong(pong) if self.role.behaviour.plays() => {
                counters.pings.record_since(self.shared.start + Duration::from_micros(pong.id))
            }
            Event::Desync(cause) => {
                counters.now.desyncs += 1;
                counters.note_cause(cause);
            }
            // An input can cross the end of its match on the way.
            Event::Refused(refusal) if refusal.seq.is_some() => {
                self.pending.retain(|(seq, _)| Some(*seq) != refusal.seq)
            }
            Event::Reconnecting(code) if !is_provoked => {
                counters.now.errors += 1;
                counters.note_cause(format!("the connection was lost with {code}"));
            }
            Event::End(_) => {
                counters.ends += 1;
                return false;
            }
            Event::Tick(_) | Event::View | Event::Refused(_) | Event::Pong(_) | Event::Reconnecting(_) => {}
            Event::Said(_)
            | Event::Command(_)
            | Event::Notice(_)
            | Event::SaidDropped(_)
            | Event::Warning(_)
            | Event::Timing(_)
            | Event::Overview
            | Event::Lobby => {}
        }
        true
    }
}
