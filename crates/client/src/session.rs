use std::{collections::VecDeque, hash::BuildHasher};

use paintwar_protocol::{
    Action, Cast, ClientMessage, Dir, Edit, EditBatch, ErrorMessage, Finish, Move, Playback, Resume, ServerMessage,
    Steer, UseItem, Watch,
};

use crate::{Error, Event, Handshake, Mirror, backlog::Backlog};

/// A client's part in one match, over any number of sockets. It does no I/O: its owner gives it what is read, and
/// sends what it returns.
///
/// Each socket begins with a [`Session::handshake`]. When one closes with a code for which
/// [`should_reconnect`](paintwar_protocol::close::should_reconnect) holds, begin another.
pub struct Session {
    url: String,
    /// What to send first on the next socket.
    first: ClientMessage,
    jwt: Option<String>,
    /// How a player would watch its own match.
    as_watcher: Option<Watch>,
    mirror: Mirror,
    seq: u64,
    /// The last refusal, if nothing has come since. It explains a close.
    refusal: Option<ErrorMessage>,
    /// The last `move` or `steer` that was asked for, and its `seq`.
    direction: Option<(ClientMessage, u64)>,
    is_new_socket: bool,
    is_paused: bool,
    wants_overview: bool,
    outgoing: VecDeque<ClientMessage>,
    backlog: Backlog,
}

/// A key for a join, so that it can be sent again without taking a second seat. The standard library's hashers are
/// seeded from the system's randomness.
fn random_key() -> String {
    let hasher = std::hash::RandomState::new();
    format!("{:016x}{:016x}", hasher.hash_one(0), hasher.hash_one(1))
}

impl Session {
    /// `first` is `join`, `watch`, `resume` or `host`. The URL may leave out `/v1/ws`.
    pub fn new(url: &str, mut first: ClientMessage) -> Self {
        let mut jwt = None;
        if let ClientMessage::Join(join) = &mut first {
            join.key.get_or_insert_with(random_key);
            jwt = join.jwt.clone();
        } else if let ClientMessage::Resume(resume) = &mut first {
            jwt = resume.jwt.take();
        }
        Self {
            url: url.into(),
            first,
            jwt,
            as_watcher: None,
            mirror: Mirror::default(),
            seq: 0,
            refusal: None,
            direction: None,
            is_new_socket: false,
            is_paused: false,
            wants_overview: false,
            outgoing: VecDeque::new(),
            backlog: Backlog::default(),
        }
    }

    /// The match as it stands.
    pub fn mirror(&self) -> &Mirror {
        &self.mirror
    }

    /// How to begin the next socket. It starts at the first URL, since a node that it was sent to may have gone.
    pub fn handshake(&self) -> Handshake {
        Handshake::new(&self.url, self.first.clone())
    }

    /// Takes a message or a part of one, and returns an event when there is a whole one to report.
    pub fn receive(&mut self, message: ServerMessage) -> Option<Event> {
        let (was_playback, was_welcomed) = (self.mirror.welcome().playback, self.mirror.welcome().width > 0);
        let event = self.mirror.apply(message)?;
        self.refusal = None;
        match &event {
            Event::Welcome => {
                self.outgoing.clear();
                self.is_new_socket = true;
                self.backlog.on_new_socket();
                self.remember_seat();
                self.outgoing.extend(self.wants_overview.then_some(ClientMessage::Overview { off: false }));
                // A watcher that comes back to a finished match wants its end, or the place where it was.
                let welcome = self.mirror.welcome();
                let tick = Some(if was_playback { self.mirror.tick() } else { welcome.last_tick });
                if welcome.playback && was_welcomed {
                    self.outgoing.push_back(ClientMessage::Playback(Playback::new(None, tick)));
                }
            }
            Event::Snapshot { .. } => {
                if std::mem::take(&mut self.is_new_socket) {
                    self.resend_direction();
                }
                self.seq = self.seq.max(self.mirror.me().map_or(0, |me| me.seq));
                self.backlog.on_snapshot(self.mirror.edit_seq());
                self.outgoing.extend(self.is_paused.then_some(ClientMessage::Pause));
            }
            Event::Desync(_) => self.outgoing.push_back(ClientMessage::Sync),
            Event::Refused(refusal) => {
                refusal.seq.into_iter().for_each(|seq| self.backlog.on_refused(seq));
                self.direction.take_if(|(_, seq)| Some(*seq) == refusal.seq);
                self.refusal = Some(refusal.clone());
            }
            Event::Tick(update) => {
                if let Some(seq) = update.edit_seq {
                    self.backlog.on_acknowledged(seq, update.stored_seq.unwrap_or(0));
                }
            }
            Event::View
            | Event::Overview
            | Event::Timing(_)
            | Event::Lobby
            | Event::End(_)
            | Event::Pong(_)
            | Event::Reconnecting(_)
            | Event::Said(_)
            | Event::Command(_)
            | Event::Notice(_)
            | Event::SaidDropped(_)
            | Event::Warning(_) => {}
        }
        self.backlog.send(&mut self.outgoing);
        Some(event)
    }

    /// A direction that the match never took, or lost in a crash, is still the one that the player holds.
    fn resend_direction(&mut self) {
        if let Some((message, seq)) = &self.direction
            && self.mirror.me().is_some_and(|me| me.seq < *seq)
        {
            self.outgoing.push_back(message.clone());
        }
    }

    fn remember_seat(&mut self) {
        let welcome = self.mirror.welcome();
        let Some(token) = welcome.token.clone() else { return };
        let join = if let ClientMessage::Join(join) = &self.first { Some(join) } else { None };
        self.as_watcher.get_or_insert_with(|| {
            let mut watch = Watch::match_id(&welcome.match_id);
            (watch.code, watch.jwt) = (welcome.code.clone(), self.jwt.clone());
            watch
        });
        if let Some(view) = join.map(|join| join.view) {
            self.first = ClientMessage::Resume(Resume::new(token, view));
        }
    }

    /// The next message that it wants sent of its own accord. Ask after each [`Session::receive`].
    pub fn next_outgoing(&mut self) -> Option<ClientMessage> {
        self.outgoing.pop_front()
    }

    /// Whether [`Session::next_outgoing`] has a message.
    pub fn has_outgoing(&self) -> bool {
        !self.outgoing.is_empty()
    }

    /// Tells it of a message that its owner sends, so that a `view`, a `pause` or an `overview` holds on the next socket too.
    pub fn note_sent(&mut self, message: &ClientMessage) {
        match (message, &mut self.first) {
            (ClientMessage::View(rect), ClientMessage::Resume(first)) => first.view = Some(*rect),
            (ClientMessage::View(rect), ClientMessage::Watch(first)) => first.view = Some(*rect),
            (ClientMessage::View(rect), ClientMessage::Host(first)) => first.view = Some(*rect),
            (ClientMessage::Overview { off }, _) => self.wants_overview = !off,
            (ClientMessage::Pause | ClientMessage::Sync, _) => self.is_paused = *message == ClientMessage::Pause,
            _ => {}
        }
    }

    /// The message that holds a direction, and its `seq`.
    pub fn walk(&mut self, dir: Dir) -> (ClientMessage, u64) {
        self.seq += 1;
        self.direction.insert((ClientMessage::Move(Move::new(dir, Some(self.seq))), self.seq)).clone()
    }

    /// The message that uses a skill on a tile or straight ahead, and its `seq`.
    pub fn cast(&mut self, skill: &str, target: Option<(u32, u32)>) -> (ClientMessage, u64) {
        self.seq += 1;
        (ClientMessage::Cast(Cast::new(skill, target, Some(self.seq))), self.seq)
    }

    /// The message that holds a stick, each of whose axes is from −1 to 1, and its `seq`.
    pub fn steer(&mut self, stick: (f64, f64)) -> (ClientMessage, u64) {
        self.seq += 1;
        self.direction.insert((ClientMessage::Steer(Steer::new(stick, Some(self.seq))), self.seq)).clone()
    }

    /// The message that uses the item in a slot, and its `seq`.
    pub fn use_item(&mut self, slot: u8) -> (ClientMessage, u64) {
        self.seq += 1;
        (ClientMessage::Use(UseItem::new(slot, Some(self.seq))), self.seq)
    }

    /// Takes a host's edits for the next tick, and returns their `seq`. They come out of [`Session::next_outgoing`],
    /// split if they are many, and again on a later socket if the match has lost them. It returns `None`, and takes
    /// nothing, before the first snapshot or when 1,024 messages are waiting for the store.
    pub fn edit(&mut self, edits: Vec<Edit>) -> Option<u64> {
        self.referee(edits, Vec::new(), None)
    }

    /// The same, with a referee's actions, and with the state that a host which takes over will be given.
    pub fn referee(&mut self, edits: Vec<Edit>, actions: Vec<Action>, state: Option<String>) -> Option<u64> {
        let seq = self.backlog.add(EditBatch { edits, actions, state, ..EditBatch::default() })?;
        self.backlog.send(&mut self.outgoing);
        Some(seq)
    }

    /// Takes a host's result. It comes out of [`Session::next_outgoing`] behind all the edits so far, and again on a
    /// later socket if the match has lost it.
    pub fn finish(&mut self, finish: Finish) {
        self.backlog.finish(finish);
        self.backlog.send(&mut self.outgoing);
    }

    /// Why an admitted socket has closed with this code.
    pub fn closed(&mut self, code: u16) -> Error {
        Error::Closed { code, error: self.refusal.take() }
    }

    /// Whether there is another way in after a handshake has failed for good: a player whose match ended while it
    /// was away fetches the result as a watcher.
    pub fn fall_back(&mut self, error: &Error) -> bool {
        let is_finished = matches!(error, Error::Closed { error: Some(refusal), .. } if refusal.code == "wrong_phase");
        let (ClientMessage::Resume(resume), Some(mut watch), true) = (&self.first, self.as_watcher.take(), is_finished)
        else {
            return false;
        };
        watch.view = resume.view;
        self.first = ClientMessage::Watch(watch);
        true
    }
}
