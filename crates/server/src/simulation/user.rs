//! A client that plays or watches, and stalls, floods, drops and comes back.

use std::{
    sync::Arc,
    task::{Context, Poll, Waker},
};

use futures_util::{FutureExt, future::LocalBoxFuture};
use paintwar_client::{Event, Mirror};
use paintwar_game::Dice;
use paintwar_protocol::{
    Cast, ClientMessage, Dir, Feed, Format, Join, Move, Phase, Rect, Resume, ServerMessage, Watch,
};

use super::Record;
use crate::{
    hub::{Entrance, Hub},
    outbox::{Closing, Next, Outbox},
    refusal::{Code, Refusal},
    room::{Handle, Peer, Request},
};

enum Link {
    None,
    Entering(Peer, LocalBoxFuture<'static, Result<Entrance, Refusal>>),
    Open(Peer, Handle),
}

pub struct User {
    number: usize,
    plays: bool,
    format: Format,
    link: Link,
    /// A connection that it has walked away from, and that the server still takes for open.
    zombie: Option<(Peer, Handle)>,
    mirror: Mirror,
    token: Option<String>,
    /// Whether it has left, or dropped in a lobby, so that its seat may rightly be gone.
    may_lose_seat: bool,
    /// The last tick that it saw before a crash.
    seen_tick: u32,
    stalled_steps: u32,
    is_paused: bool,
}

pub fn read(outbox: &Outbox) -> Option<Result<ServerMessage, Closing>> {
    match outbox.poll_next(&Context::from_waker(Waker::noop())) {
        Poll::Ready(Next::Frame(frame)) => Some(Ok(outbox.format.decode(&frame.into_data()).unwrap())),
        Poll::Ready(Next::Close(closing)) => Some(Err(closing)),
        _ => None,
    }
}

fn random_view(dice: &mut Dice) -> Rect {
    Rect { x: dice.below(70), y: dice.below(40), w: 1 + dice.below(40), h: 1 + dice.below(20) }
}

impl User {
    pub fn new(number: usize, dice: &mut Dice) -> Self {
        Self {
            number,
            plays: dice.below(3) > 0,
            format: [Format::Json, Format::MessagePack][dice.below(2) as usize],
            link: Link::None,
            zombie: None,
            mirror: Mirror::default(),
            token: None,
            may_lose_seat: false,
            seen_tick: 0,
            stalled_steps: 0,
            is_paused: false,
        }
    }

    pub fn is_done(&self) -> bool {
        matches!(self.link, Link::None) && self.token.is_none()
    }

    pub fn lose_server(&mut self) {
        // Until its snapshot comes, a mirror still has the tick of the match before.
        let seen_tick = if self.mirror.is_synced() { self.mirror.tick() } else { 0 };
        (self.link, self.zombie, self.seen_tick) = (Link::None, None, seen_tick);
    }

    /// Once all have come back, the people who show as connected are exactly those who are.
    pub fn check_roster(&self, all: &[Self]) {
        if matches!(self.link, Link::Open(..)) && self.mirror.phase() == Phase::Playing && self.mirror.is_synced() {
            let is_here = |user: &&Self| {
                matches!(user.link, Link::Open(..)) && user.mirror.welcome().match_id == self.mirror.welcome().match_id
            };
            let mut here: Vec<_> = all.iter().filter(is_here).filter_map(|user| user.mirror.welcome().player).collect();
            here.sort_unstable();
            let shown: Vec<_> =
                self.mirror.roster().values().filter(|entry| entry.connected).map(|entry| entry.id).collect();
            // A watcher may be a tick behind the players, who go at the end.
            assert!(
                shown == here || here.is_empty() && self.token.is_none(),
                "{shown:?} show as connected, and {here:?} are"
            );
        }
    }

    pub fn act(&mut self, hub: &Arc<Hub>, dice: &mut Dice, record: &mut Record, hosted: Option<&str>, is_unruly: bool) {
        if let Some((peer, handle)) = self.zombie.take_if(|_| !is_unruly || dice.below(30) == 0) {
            self.may_lose_seat |= !matches!(self.link, Link::Open(..)) && self.mirror.phase() == Phase::Lobby;
            let _ = handle.inbox.try_send(Request::Detach(peer.id));
        }
        match &mut self.link {
            Link::None if self.token.is_some() && (!is_unruly || dice.below(20) == 0) => {
                self.enter(hub, dice, record, hosted)
            }
            Link::None if is_unruly && dice.below(20) == 0 => self.enter(hub, dice, record, hosted),
            Link::None => {}
            Link::Entering(peer, entering) => match entering.now_or_never() {
                Some(Ok(Entrance::Admitted(handle))) => {
                    let peer = peer.clone();
                    self.on_admitted(peer, handle, record);
                }
                Some(refused) => self.on_refused(&refused.err().unwrap()),
                None => {}
            },
            Link::Open(..) => {
                self.stalled_steps = if is_unruly { self.stalled_steps.saturating_sub(1) } else { 0 };
                self.send_something(dice, is_unruly);
                if self.stalled_steps == 0 {
                    self.read_all(record);
                }
            }
        }
    }

    fn enter(&mut self, hub: &Arc<Hub>, dice: &mut Dice, record: &Record, hosted: Option<&str>) {
        let view = (dice.below(2) == 0).then(|| random_view(dice));
        let first = if let Some(token) = self.token.clone() {
            ClientMessage::Resume(Resume::new(token, view))
        } else if self.plays {
            let mut join = Join::preset("tiny");
            join.view = view;
            ClientMessage::Join(join)
        } else {
            let known: Vec<_> = record.seats.keys().map(|(id, _)| id.as_str()).chain(hosted).chain(hosted).collect();
            let Some(&id) = known.get(dice.below(known.len() as u32) as usize) else { return };
            let (feed, rate) = if dice.below(3) == 0 { (Feed::Scores, dice.below(5)) } else { (Feed::Full, 0) };
            let mut watch = Watch::match_id(id);
            (watch.feed, watch.rate, watch.view) = (feed, rate, view);
            ClientMessage::Watch(watch)
        };
        let peer =
            Peer { id: hub.next_connection(), outbox: Outbox::new(self.format, hub.config.max_queue_bytes, None) };
        let (hub, entering) = (hub.clone(), peer.clone());
        self.link = Link::Entering(peer, async move { hub.enter(first, &entering).await }.boxed_local());
    }

    fn on_admitted(&mut self, peer: Peer, handle: Handle, record: &mut Record) {
        let is_resume = self.token.is_some();
        if let (Some((old, _)), true) = (&self.zombie, is_resume) {
            let closing = std::iter::from_fn(|| read(&old.outbox)).find_map(Result::err);
            assert!(closing.is_some(), "two connections hold one seat");
        }
        (self.link, self.is_paused, self.stalled_steps) = (Link::Open(peer.clone(), handle), false, 0);
        assert_eq!(read(&peer.outbox).and_then(|first| self.mirror.apply(first.ok()?)), Some(Event::Welcome));
        let welcome = self.mirror.welcome();
        if let Some(player) = welcome.player {
            let before = record.seats.insert((welcome.match_id.clone(), player), self.number);
            assert_eq!(before, is_resume.then_some(self.number), "a seat was given out twice");
        }
        self.token = welcome.token.clone();
        self.seen_tick *= u32::from(is_resume);
        self.may_lose_seat &= is_resume;
    }

    fn on_refused(&mut self, refusal: &Refusal) {
        self.link = Link::None;
        match refusal.code {
            Code::StoreUnavailable | Code::Moving => {}
            Code::Unauthorized if self.may_lose_seat => self.token = None,
            Code::WrongPhase if self.token.is_some() => self.token = None,
            _ => panic!("user {} was refused: {refusal:?}", self.number),
        }
    }

    fn send_something(&mut self, dice: &mut Dice, is_unruly: bool) {
        let Link::Open(peer, handle) = &self.link else { return };
        let send = |message| handle.pass_on(peer.id, message).now_or_never().unwrap_or_default();
        match if is_unruly { dice.below(400) } else { 400 } {
            0..60 => {
                let dir = [Dir::Up, Dir::Down, Dir::Left, Dir::Right, Dir::Stop][dice.below(5) as usize];
                send(ClientMessage::Move(Move::new(dir, Some(1))));
            }
            60..70 => send(ClientMessage::Cast(Cast::new(["hit", "dash"][dice.below(2) as usize], None, None))),
            70..80 => send(ClientMessage::View(random_view(dice))),
            80 => {
                (0..100).for_each(|id| send([ClientMessage::Ping { id }, ClientMessage::Sync][id as usize % 2].clone()))
            }
            81..84 => self.stalled_steps = dice.below(200),
            84 => {
                self.is_paused = true;
                send(ClientMessage::Pause);
            }
            85..88 if self.zombie.is_none() => {
                self.zombie = Some((peer.clone(), handle.clone()));
                self.link = Link::None;
            }
            88 => {
                self.may_lose_seat = true;
                send(ClientMessage::Leave);
            }
            90..100 | 400 if std::mem::take(&mut self.is_paused) => send(ClientMessage::Sync),
            _ => {}
        }
    }

    fn read_all(&mut self, record: &mut Record) {
        let Link::Open(Peer { outbox, .. }, _) = &self.link else { return };
        let outbox = outbox.clone();
        while let Some(next) = read(&outbox) {
            let Ok(message) = next else {
                self.link = Link::None;
                return;
            };
            match self.mirror.apply(message) {
                Some(Event::Desync(cause)) => panic!("user {}: {cause}", self.number),
                Some(Event::Snapshot { .. }) => {
                    let lost = std::mem::take(&mut self.seen_tick).saturating_sub(self.mirror.tick());
                    assert!(lost <= 20 || !record.store_kept_up, "a crash lost {lost} ticks");
                }
                Some(Event::End(end)) if end.durable => {
                    self.token = None;
                    record.ends.push((end, std::mem::take(&mut self.mirror)));
                }
                _ => {}
            }
        }
    }
}
