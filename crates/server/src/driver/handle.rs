//! The way into a core's task: one queue, so that all that a connection sends keeps its order.

use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    task::{Context, Poll},
};

use futures_util::task::AtomicWaker;
use paintwar_match::{Answer, Attach, ConnectionId, Event, ManualTick, Refusal, Request, Setup};
use paintwar_protocol::{
    ClientMessage,
    http::{MatchInfo, StepAnswer},
};
use tokio::sync::{mpsc, oneshot};

use crate::outbox::Outbox;

/// Four inputs for every seat of the largest match. A sender waits beyond that, which slows nobody else.
const INBOX_SIZE: usize = 8192;

pub type Reply = oneshot::Sender<Result<Answer, Refusal>>;

/// Is called once the match has heard of a connection, with its open seats if those have changed.
pub type OnHeard = Box<dyn FnOnce(Option<u32>) + Send>;

pub enum Envelope {
    Event(Event),
    Request(Box<Request>, Reply),
    /// One connection, or a party.
    Attach(Vec<(Attach, Arc<Outbox>, Reply)>, OnHeard),
}

/// Says that there is news, to a listener that stays registered and may move between tasks.
#[derive(Default)]
pub struct Bell {
    has_rung: AtomicBool,
    listener: AtomicWaker,
}

impl Bell {
    pub fn ring(&self) {
        self.has_rung.store(true, Ordering::Release);
        self.listener.wake();
    }

    pub fn poll(&self, cx: &Context) -> Poll<()> {
        self.listener.register(cx.waker());
        if self.has_rung.swap(false, Ordering::Acquire) { Poll::Ready(()) } else { Poll::Pending }
    }
}

#[derive(Clone)]
pub struct Handle {
    pub setup: Arc<Setup>,
    sender: mpsc::Sender<Envelope>,
    wake: Arc<Bell>,
    stored: Arc<OnceLock<()>>,
}

/// The task never waits on the queue itself, so that an input can lie there until the next tick without waking it.
pub struct Inbox {
    pub queue: mpsc::Receiver<Envelope>,
    pub wake: Arc<Bell>,
}

impl Handle {
    pub fn new(setup: Arc<Setup>) -> (Self, Inbox) {
        let ((sender, queue), wake) = (mpsc::channel(INBOX_SIZE), Arc::new(Bell::default()));
        (Self { setup, sender, wake: wake.clone(), stored: Arc::default() }, Inbox { queue, wake })
    }

    /// A match that has gone needs to hear nothing more, so this cannot fail.
    async fn post(&self, envelope: Envelope, can_wait: bool) {
        let _ = self.sender.send(envelope).await;
        if !can_wait || self.sender.capacity() < INBOX_SIZE / 2 {
            self.wake.ring();
        }
    }

    pub async fn tell(&self, event: Event) {
        self.post(Envelope::Event(event), false).await;
    }

    pub async fn pass_on(&self, from: ConnectionId, message: ClientMessage) {
        let can_wait = message.waits_for_the_tick();
        self.post(Envelope::Event(Event::Message(from, message.into())), can_wait).await;
    }

    /// A match that goes without answering has done nothing, so the caller may look for it again and repeat this.
    async fn call(&self, envelope: impl FnOnce(Reply) -> Envelope) -> Result<Answer, Refusal> {
        let (reply, answer) = oneshot::channel();
        self.post(envelope(reply), false).await;
        answer.await.unwrap_or_else(|_| Err(Refusal::moving()))
    }

    pub async fn ask(&self, request: Request) -> Result<Answer, Refusal> {
        self.call(|reply| Envelope::Request(request.into(), reply)).await
    }

    /// Waits until the store has the match.
    pub async fn confirm(&self) -> Result<(), Refusal> {
        if self.stored.get().is_none() {
            self.ask(Request::Created).await?;
            self.stored.get_or_init(|| ());
        }
        Ok(())
    }

    pub async fn attach(&self, attach: Attach, outbox: Arc<Outbox>, on_heard: OnHeard) -> Result<(), Refusal> {
        self.call(|reply| Envelope::Attach(vec![(attach, outbox, reply)], on_heard)).await.map(drop)
    }

    pub async fn attach_party(&self, party: Vec<(Attach, Arc<Outbox>)>, on_heard: OnHeard) -> Vec<Result<(), Refusal>> {
        let (replies, answers): (Vec<_>, Vec<_>) = party.iter().map(|_| oneshot::channel()).unzip();
        let party = party.into_iter().zip(replies).map(|((attach, outbox), reply)| (attach, outbox, reply));
        self.post(Envelope::Attach(party.collect(), on_heard), false).await;
        let answers = futures_util::future::join_all(answers).await.into_iter();
        answers.map(|answer| answer.unwrap_or_else(|_| Err(Refusal::moving())).map(drop)).collect()
    }

    /// For the requests that are answered with a match's state or result.
    pub async fn info(&self, request: Request) -> Result<MatchInfo, Refusal> {
        let (Answer::Info(info) | Answer::Inspection(info)) = self.ask(request).await? else {
            unreachable!("that request is answered with info")
        };
        Ok(*info)
    }

    pub async fn step(&self, step: ManualTick) -> Result<StepAnswer, Refusal> {
        let Answer::Stepped(ran) = self.ask(Request::Step(step)).await? else { unreachable!("a step has its answer") };
        Ok(*ran)
    }
}

impl Inbox {
    /// Takes no more, and returns a function that refuses whatever is still here.
    pub fn close(mut self) -> impl FnOnce(&Refusal) {
        self.queue.close();
        let rest: Vec<_> = std::iter::from_fn(|| self.queue.try_recv().ok()).collect();
        move |refusal| {
            let refuse = |reply: Reply| drop(reply.send(Err(refusal.clone())));
            for envelope in rest {
                match envelope {
                    Envelope::Request(_, reply) => refuse(reply),
                    Envelope::Attach(party, _) => party.into_iter().for_each(|(.., reply)| refuse(reply)),
                    Envelope::Event(_) => {}
                }
            }
        }
    }
}
