//! One core's task: it gives the core its events, and performs its effects. It knows no rule of the game.

use std::{
    collections::BTreeMap,
    future::poll_fn,
    panic::{AssertUnwindSafe, catch_unwind},
    pin::pin,
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use paintwar_match::{
    Attach, Closing, Code, ConnectionId, Core, Effect, Event, Now, Refusal, Request, RequestId, WriteError,
};
use paintwar_store::{Answer, Error};
use tokio::time::{sleep, sleep_until};
use tracing::{error, info, warn};

use super::{
    audience::Audience,
    handle::{Envelope, Inbox, Reply},
    registry::Registration,
    reports::Reporter,
    services::Services,
    strain::Strain,
};
use crate::pace::Appointment;

/// How often it looks whether a slow client has room for a snapshot, if nothing wakes it sooner.
const DRAIN_POLL: Duration = Duration::from_millis(50);
/// How long background work keeps its thread at a time.
const BACKGROUND_SLICE: Duration = Duration::from_millis(1);
/// A match with more connections than this leaves its group, which its writes would hold up.
const MAX_GROUPED_CONNECTIONS: usize = 32;

/// How much longer than others a heavy match may go without running, before the node counts as stuck.
const HEAVY_PATIENCE: Duration = Duration::from_secs(50);

pub struct Task {
    pub services: Arc<Services>,
    strain: Strain,
    reporter: Reporter,
    registration: Registration,
    inbox: Inbox,
    core: Box<dyn Core>,
    now: Now,
    /// When the work on the last event began, and what the core took of the last wake-up.
    began: Duration,
    tick_time: Duration,
    effects: Vec<Effect>,
    audience: Audience,
    /// Each with the connection that it would attach.
    replies: BTreeMap<RequestId, (Reply, Option<ConnectionId>)>,
    last_request: RequestId,
    write: Option<Answer<'static, ()>>,
    epoch: u64,
    is_store_failing: bool,
    is_cut_off: bool,
    panics: u8,
    farewell: Option<Refusal>,
}

impl Task {
    pub fn new(services: Arc<Services>, registration: Registration, inbox: Inbox, core: Box<dyn Core>) -> Self {
        Self {
            now: services.clock.now(),
            strain: Strain::default(),
            reporter: Reporter::new(services.clone(), registration.name(), registration.preset()),
            audience: Audience::new(services.metrics.clone()),
            began: Duration::ZERO,
            tick_time: Duration::ZERO,
            services,
            registration,
            inbox,
            core,
            effects: Vec::new(),
            replies: BTreeMap::new(),
            last_request: 0,
            write: None,
            epoch: 0,
            is_store_failing: false,
            is_cut_off: false,
            panics: 0,
            farewell: None,
        }
    }

    pub fn name(&self) -> &str {
        self.registration.name()
    }

    pub fn is_over(&self) -> bool {
        self.farewell.is_some()
    }

    pub fn is_heavy(&self) -> bool {
        self.strain.is_heavy(self.now.steady)
    }

    /// Lets go of the match and its connections, once it is over.
    pub async fn finish(mut self: Box<Self>) {
        let farewell = self.farewell.take().expect("only a task that is over is finished");
        if self.registration.is_match() {
            if self.panics > 1 {
                self.services.set_aside(self.registration.name(), "it panicked twice").await;
            } else if self.registration.is_node_closed() {
                let _ = self.services.store.release(self.registration.name(), self.epoch).await;
            }
        }
        // Whoever is refused will look for the match again, and must not find it here.
        let refuse_the_rest = self.inbox.close();
        drop(self.registration);
        refuse_the_rest(&farewell);
        self.audience.outboxes.values().for_each(|outbox| outbox.close(Closing::Refused(farewell.clone())));
    }

    pub fn fits_a_group(&self) -> bool {
        !self.is_over()
            && !self.is_heavy()
            && self.audience.outboxes.len() <= MAX_GROUPED_CONNECTIONS
            && self.registration.is_match()
    }

    pub fn wake_at(&self) -> Duration {
        let poll_at = self.audience.is_anyone_draining().then(|| self.now.steady + DRAIN_POLL);
        poll_at.into_iter().fold(self.core.wake_at(), Duration::min)
    }

    /// Runs alone, until it is over or should move.
    pub async fn serve_until(&mut self, should_move: impl Fn(&Self) -> bool) {
        let (clock, mut appointment) = (self.services.clock, Appointment::new(self.services.pace.clone()));
        let mut timer = pin!(sleep_until(clock.instant_at(self.wake_at())));
        while !self.is_over() && !should_move(self) {
            if self.core.is_background() {
                appointment.set(None);
                self.take_background_turn().await;
                continue;
            }
            let wake_at = clock.instant_at(self.wake_at());
            if timer.is_elapsed() || wake_at < timer.deadline() {
                timer.as_mut().reset(wake_at);
            }
            // Other threads need not wake for a match that has one of its own.
            appointment.set(if self.is_heavy() { None } else { Some(timer.deadline()) });
            let is_due = poll_fn(|cx| {
                let is_due = timer.as_mut().poll(cx).is_ready();
                if is_due || self.take_news(cx) { Poll::Ready(is_due) } else { Poll::Pending }
            });
            if is_due.await {
                appointment.set(None);
                self.on_timer();
                poll_fn(|cx| Poll::Ready(self.take_news(cx))).await;
            }
            tokio::task::coop::consume_budget().await;
        }
    }

    /// Takes what is in the inbox and what the store has answered, and returns whether there was anything.
    pub fn take_news(&mut self, cx: &mut Context) -> bool {
        let has_mail = self.inbox.wake.poll(cx).is_ready();
        if !has_mail && self.write.is_none() {
            return false;
        }
        // A manual clock's ticks run here.
        let began = self.services.clock.elapsed();
        if has_mail {
            self.take_inbox();
        }
        let has_news = self.poll_write(cx) || has_mail;
        if has_news {
            self.note_strain(began);
        }
        has_news
    }

    fn note_strain(&mut self, began: Duration) {
        let now = self.services.clock.elapsed();
        self.strain.note(now - began, now);
    }

    fn poll_write(&mut self, cx: &mut Context) -> bool {
        let mut is_answered = false;
        while let Some(Poll::Ready(outcome)) = self.write.as_mut().map(|write| write.as_mut().poll(cx)) {
            self.on_written(outcome);
            is_answered = true;
        }
        is_answered
    }

    async fn take_background_turn(&mut self) {
        let services = self.services.clone();
        let _turn = services.background_turn.acquire().await;
        let began = services.clock.elapsed();
        while self.farewell.is_none() && self.core.is_background() && self.now.steady < began + BACKGROUND_SLICE {
            self.on_timer();
        }
        match services.clock.elapsed() - began {
            spent if spent >= BACKGROUND_SLICE => sleep(spent).await,
            _ => tokio::task::yield_now().await,
        }
    }

    pub fn on_timer(&mut self) {
        self.wake_core();
        self.perform_waking();
    }

    /// The first half of a wake-up, which sends nothing of its tick.
    pub fn wake_core(&mut self) {
        // The inputs that have been waiting are for this tick.
        self.take_inbox();
        self.now = self.services.clock.now();
        let patience = if self.is_heavy() { HEAVY_PATIENCE } else { Duration::ZERO };
        self.registration.note_progress(self.now.steady + patience);
        if self.is_cut_off != self.services.lease.is_cut_off(self.now.steady) {
            self.is_cut_off = !self.is_cut_off;
            self.feed(Event::CutOff(self.is_cut_off));
        }
        self.call_core(Event::Wake);
        self.tick_time = self.services.clock.elapsed() - self.now.steady;
        self.strain.note(self.tick_time, self.now.steady + self.tick_time);
    }

    /// The second half, as in [`Self::take_news`].
    pub fn finish_waking(&mut self, cx: &mut Context) -> bool {
        self.perform_waking();
        self.poll_write(cx)
    }

    fn perform_waking(&mut self) {
        // So that a tick's time leaves out the other matches that ran in between.
        self.began = self.services.clock.elapsed() - self.tick_time;
        self.perform_all();
        for id in self.audience.take_drained() {
            self.feed(Event::Drained(id));
        }
    }

    /// Takes only what is there now, so that a flood cannot keep the timer waiting.
    fn take_inbox(&mut self) {
        for position in 0..self.inbox.queue.len() {
            if self.farewell.is_some() {
                return;
            }
            let Ok(envelope) = self.inbox.queue.try_recv() else { return };
            if position % 64 == 0 {
                self.now = self.services.clock.now();
            }
            match envelope {
                Envelope::Event(event) => self.feed(event),
                Envelope::Request(request, reply) => {
                    let id = self.expect_reply(reply, None);
                    self.feed(Event::Request(id, *request));
                }
                Envelope::Attach(party, on_heard) => {
                    let note = |(attach, outbox, reply): (Attach, _, _)| {
                        self.audience.outboxes.insert(attach.connection, outbox);
                        (self.expect_reply(reply, Some(attach.connection)), attach)
                    };
                    let party: Vec<_> = party.into_iter().map(note).collect();
                    self.call_core(match <[_; 1]>::try_from(party) {
                        Ok([(id, attach)]) => Event::Request(id, Request::Attach(attach.into())),
                        Err(party) => Event::Party(party),
                    });
                    let seats =
                        |effect: &Effect| if let Effect::Publish(it) = effect { Some(it.open_seats) } else { None };
                    self.began = self.now.steady;
                    on_heard(self.effects.iter().rev().find_map(seats));
                    self.perform_all();
                }
            }
        }
    }

    fn expect_reply(&mut self, reply: Reply, attaching: Option<ConnectionId>) -> RequestId {
        self.last_request += 1;
        self.replies.insert(self.last_request, (reply, attaching));
        self.last_request
    }

    fn on_written(&mut self, outcome: Result<(), Error>) {
        (self.write, self.now) = (None, self.services.clock.now());
        let (id, metrics) = (self.registration.name(), &self.services.metrics);
        let outcome = outcome.map_err(|error| match error {
            Error::Behind { segments } => {
                warn!(id, "the store has lost part of the journal; writing a checkpoint");
                WriteError::Behind(segments)
            }
            Error::Fenced | Error::Exists => {
                warn!(id, "another node has the match; sending its clients on");
                metrics.matches_fenced.inc();
                WriteError::Fenced
            }
            cause @ (Error::Unavailable(_) | Error::Refused(_) | Error::BadCursor) => {
                metrics.store_failures.inc();
                if !std::mem::replace(&mut self.is_store_failing, true) {
                    error!(id, %cause, "the journal cannot be written; play goes on");
                }
                WriteError::Unavailable
            }
        });
        if outcome.is_ok() && std::mem::take(&mut self.is_store_failing) {
            info!(id, "the journal is being written again");
        }
        self.feed(Event::Stored(outcome));
    }

    fn feed(&mut self, event: Event) {
        self.began = self.now.steady;
        self.call_core(event);
        self.perform_all();
    }

    /// The effects from before a panic are kept, since the core takes them for done.
    fn call_core(&mut self, event: Event) {
        if self.farewell.is_some() {
            return;
        }
        if catch_unwind(AssertUnwindSafe(|| self.core.handle(self.now, event, &mut self.effects))).is_ok() {
            return;
        }
        self.panics += 1;
        if self.panics > 1 {
            return self.effects.push(Effect::Exit(Code::Damaged.because("the match has failed")));
        }
        self.services.metrics.match_panics.inc();
        error!(id = self.registration.name(), "the match panicked, and is being ended");
        self.call_core(Event::Panicked);
    }

    fn perform_all(&mut self) {
        while !self.effects.is_empty() {
            let mut effects = std::mem::take(&mut self.effects);
            self.audience.begin_event();
            for effect in effects.drain(..) {
                self.perform(effect);
            }
            self.effects = effects;
            for event in std::mem::take(&mut self.audience.news) {
                self.call_core(event);
            }
        }
    }

    fn perform(&mut self, effect: Effect) {
        match effect {
            Effect::Send(to, frames, delivery) => self.audience.send(to.ids(), &frames, delivery),
            Effect::Gather => self.audience.is_gathering = true,
            Effect::Hold => self.audience.is_gathering = false,
            Effect::Flush => self.audience.flush(),
            Effect::AwaitDrain(id) => self.audience.await_drain(id),
            Effect::Close(id, closing) => self.audience.close(id, closing),
            Effect::Persist(write) => {
                self.epoch = write.epoch;
                self.write = Some(self.services.write(self.registration.name(), *write));
            }
            Effect::Publish(listing) => self.registration.publish(listing.summary, listing.open_seats),
            Effect::Reply(id, mut answer) => {
                if let Ok(paintwar_match::Answer::Inspection(info)) = &mut answer {
                    self.reporter.add_links(info);
                }
                let Some((reply, attaching)) = self.replies.remove(&id) else { return };
                if answer.is_err() {
                    attaching.map(|connection| self.audience.outboxes.remove(&connection));
                }
                if reply.send(answer).is_err() {
                    self.audience.news.extend(attaching.map(Event::Closed));
                }
            }
            Effect::Report(report) => self.reporter.report(report, self.began, &self.audience.outboxes),
            Effect::Exit(farewell) => {
                // Those who were not admitted may yet be, by another match.
                self.replies
                    .values()
                    .filter_map(|(_, attaching)| *attaching)
                    .for_each(|id| _ = self.audience.outboxes.remove(&id));
                self.farewell.get_or_insert(farewell);
            }
        }
    }
}
