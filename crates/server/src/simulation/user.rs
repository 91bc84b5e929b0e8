//! A client that plays or watches, and stalls, floods, drops and comes back.

use std::net::IpAddr;

use paintwar_client::{Error, Event, Handshake, Mirror, Progress, Session};
use paintwar_game::Dice;
use paintwar_protocol::{
    Cast, ClientMessage, Dir, Feed, Format, Join, Move, Phase, Rect, Resume, ServerMessage, Watch, close,
};

use super::{Record, admin::UPLOADED, cluster::Cluster, network::Link};

enum State {
    Away,
    Entering(Link, Box<Handshake>),
    Open(Link),
}

/// A connection that its user has walked away from, and that the server still takes for open.
struct Zombie {
    link: Link,
    seat: (String, u64, Option<u32>),
    /// The tick at which a newer connection took its seat.
    replaced_at: Option<u32>,
}

pub struct User {
    number: u8,
    plays: bool,
    format: Format,
    state: State,
    zombie: Option<Zombie>,
    mirror: Mirror,
    token: Option<String>,
    /// Whether it has left, or dropped in a lobby, so that its seat may rightly be gone.
    may_lose_seat: bool,
    /// The last tick that it saw before it lost its server.
    seen_tick: u32,
    stalled_steps: u32,
    is_paused: bool,
    /// For how long its roster has been wrong.
    wrong_steps: u32,
    /// The token of its last finished match.
    old_token: Option<String>,
    /// Whether it has come as one of a party, and has yet to see its friend.
    is_in_party: bool,
    is_in_rematch: bool,
    was_in_ranked: bool,
    /// A join that has had no answer, and is sent again as it was.
    unanswered: Option<Join>,
    /// Whether it may be given back a seat that it never heard of, or that it has not been told is gone.
    is_repeating: bool,
}

fn random_view(dice: &mut Dice) -> Rect {
    Rect { x: dice.below(70), y: dice.below(40), w: 1 + dice.below(40), h: 1 + dice.below(20) }
}

/// Whether the user with this number ever comes in a party.
pub fn has_friends(number: u8) -> bool {
    number % 4 < 2
}

impl User {
    pub fn new(number: u8, dice: &mut Dice) -> Self {
        Self {
            number,
            plays: dice.below(3) > 0,
            format: [Format::Json, Format::MessagePack][dice.below(2) as usize],
            state: State::Away,
            zombie: None,
            mirror: Mirror::default(),
            token: None,
            may_lose_seat: false,
            seen_tick: 0,
            stalled_steps: 0,
            is_paused: false,
            wrong_steps: 0,
            old_token: None,
            is_in_party: false,
            is_in_rematch: false,
            was_in_ranked: false,
            unanswered: None,
            is_repeating: false,
        }
    }

    fn address(&self) -> IpAddr {
        [192, 0, 2, self.number].into()
    }

    pub fn is_done(&self) -> bool {
        matches!(self.state, State::Away) && self.token.is_none()
    }

    /// The match, its epoch and the player, while it is connected.
    pub fn seat(&self) -> Option<(String, u64, Option<u32>)> {
        let welcome = self.mirror.welcome();
        matches!(self.state, State::Open(_)).then(|| (welcome.match_id.clone(), welcome.epoch, welcome.player))
    }

    /// With the faults over, the people who show as connected are soon exactly those who are.
    pub fn check_roster(&mut self, seats: &[(String, u64, Option<u32>)]) {
        let is_live = self.mirror.phase() == Phase::Playing && !self.mirror.welcome().playback;
        let Some((id, epoch, _)) = self.seat().filter(|_| is_live) else { return };
        let mut here: Vec<_> =
            seats.iter().filter(|seat| (&seat.0, seat.1) == (&id, epoch)).filter_map(|seat| seat.2).collect();
        here.sort_unstable();
        let shown: Vec<_> =
            self.mirror.roster().values().filter(|entry| entry.connected).map(|entry| entry.id).collect();
        self.wrong_steps = if shown == here { 0 } else { self.wrong_steps + 1 };
        assert!(self.wrong_steps < 120, "{shown:?} show as connected, and {here:?} are");
    }

    fn is_queueing(&self) -> bool {
        self.unanswered.as_ref().is_some_and(|join| join.preset.as_deref() == Some("ranked"))
    }

    fn may_be_in_lobby(&self) -> bool {
        self.mirror.phase() == Phase::Lobby || !self.mirror.is_synced()
    }

    pub fn act(
        &mut self,
        cluster: &Cluster,
        dice: &mut Dice,
        record: &mut Record,
        hosted: Option<&str>,
        is_unruly: bool,
    ) {
        if let Some(Zombie { link, replaced_at: Some(replaced_at), .. }) = &self.zombie
            && let Some(Ok(ServerMessage::Tick(tick))) = link.read()
        {
            assert!(tick.tick <= *replaced_at, "two connections hold one seat");
        }
        self.zombie.take_if(|_| !is_unruly || dice.below(30) == 0);
        match self.state {
            State::Away if self.token.is_some() && dice.below(if is_unruly { 20 } else { 4 }) == 0 => {
                self.enter(cluster, dice, record, hosted)
            }
            State::Away if is_unruly && dice.below(20) == 0 => self.enter(cluster, dice, record, hosted),
            State::Away => {}
            // The last one in the queue would wait for ever.
            State::Entering(ref link, _) if !is_unruly && self.is_queueing() && dice.below(200) == 0 => {
                link.send(&ClientMessage::Leave);
                (self.state, self.unanswered) = (State::Away, None);
            }
            State::Entering(..) => self.shake_hands(cluster, is_unruly && dice.below(8) == 0, record),
            State::Open(_) => {
                self.stalled_steps = if is_unruly { self.stalled_steps.saturating_sub(1) } else { 0 };
                self.send_something(dice, is_unruly);
                if self.stalled_steps == 0 {
                    self.read_all(cluster, record);
                }
            }
        }
    }

    fn enter(&mut self, cluster: &Cluster, dice: &mut Dice, record: &Record, hosted: Option<&str>) {
        let view = (dice.below(2) == 0).then(|| random_view(dice));
        let jwt = cluster.jwt_of(&format!("user {}", self.number));
        self.is_repeating = self.unanswered.is_some();
        let first = if let Some(token) = self.token.clone() {
            (self.is_in_rematch, self.is_in_party) = (false, false);
            ClientMessage::Resume(Resume::new(token, view))
        } else if let Some(join) = &self.unanswered {
            ClientMessage::Join(join.clone())
        } else if self.plays {
            let mut join = self.choose_join(dice, record, view);
            if jwt.is_some() && join.party.is_none() && join.preset.is_some() && dice.below(2) == 0 {
                join.preset = Some("ranked".into());
            }
            join.jwt = jwt;
            join.key = Some(format!("the key of join {}", dice.below(u32::MAX)));
            self.unanswered = Some(join.clone());
            ClientMessage::Join(join)
        } else {
            let known: Vec<_> = record.seats.keys().map(|(id, _)| id.as_str()).chain(hosted).chain(hosted).collect();
            let Some(&id) = known.get(dice.below(known.len() as u32) as usize) else { return };
            let (feed, rate) = if dice.below(3) == 0 { (Feed::Scores, dice.below(5)) } else { (Feed::Full, 0) };
            let mut watch = Watch::match_id(id);
            (watch.feed, watch.rate, watch.view) = (feed, rate, view);
            watch.jwt = jwt;
            ClientMessage::Watch(watch)
        };
        if let Some(url) = cluster.network.any_url(dice) {
            self.dial(cluster, Session::new(&url, first).handshake().into());
        }
    }

    fn choose_join(&mut self, dice: &mut Dice, record: &Record, view: Option<Rect>) -> Join {
        self.is_in_rematch = self.old_token.is_some() && dice.below(2) == 0;
        self.is_in_party = !self.is_in_rematch && has_friends(self.number) && dice.below(4) > 0;
        if self.is_in_rematch {
            return Join::rematch(self.old_token.clone().unwrap());
        }
        if self.is_in_party {
            return Join::preset("tiny").named("friend").in_party("friends", 2);
        }
        let mut join = Join::preset(match dice.below(3) {
            0 if record.has_uploaded => UPLOADED,
            1 => "scripted",
            _ => "tiny",
        });
        join.view = view;
        join
    }

    fn dial(&mut self, cluster: &Cluster, handshake: Box<Handshake>) {
        if let Some(link) = cluster.network.connect(handshake.url(), self.address(), self.format) {
            link.send(handshake.first_message());
            self.state = State::Entering(link, handshake);
        }
    }

    fn shake_hands(&mut self, cluster: &Cluster, loses_welcome: bool, record: &mut Record) {
        let State::Entering(link, mut handshake) = std::mem::replace(&mut self.state, State::Away) else { return };
        let progress = match link.read() {
            None => Ok(Progress::Waiting),
            Some(Ok(message)) => handshake.receive(message),
            Some(Err(code)) => Err(handshake.closed(code)),
        };
        match progress {
            Ok(Progress::Admitted(_)) if loses_welcome && self.unanswered.is_some() => record.lost_welcomes += 1,
            Ok(Progress::Admitted(welcome)) => self.on_admitted(link, *welcome, record),
            Ok(Progress::Redirected) => {
                record.redirects += 1;
                self.dial(cluster, handshake);
            }
            Ok(_) => self.state = State::Entering(link, handshake),
            Err(error) if handshake.may_retry(&error) => {}
            Err(Error::Closed { error: Some(refusal), .. }) => {
                let is_suspect = record.suspect == Some(self.number);
                let preset = self.unanswered.take().and_then(|join| join.preset);
                match &*refusal.code {
                    "unauthorized" if self.may_lose_seat || is_suspect => self.token = None,
                    "banned" | "removed" if is_suspect => (self.token, self.old_token) = (None, None),
                    "wrong_phase" if self.token.is_some() || self.is_in_rematch => {
                        (self.token, self.old_token) = (None, None)
                    }
                    // The node has yet to hear of it.
                    "not_found" if preset.as_deref() == Some(UPLOADED) || self.is_in_rematch && record.has_uploaded => {
                    }
                    "party_incomplete" if self.is_in_party => {}
                    // It was sent to its match, and came too late. Or an old try of its own was taken for the newer.
                    "wrong_phase" | "replaced" if preset.as_deref() == Some("ranked") => {}
                    "not_allowed" if self.is_in_rematch && self.was_in_ranked => self.old_token = None,
                    "match_full" if self.is_in_rematch => self.old_token = None,
                    _ => panic!("user {} was refused: {refusal:?}", self.number),
                }
            }
            Err(error) => panic!("user {}: {error}", self.number),
        }
    }

    fn on_admitted(&mut self, link: Link, welcome: ServerMessage, record: &mut Record) {
        let is_resume = self.token.is_some();
        self.unanswered = None;
        self.is_in_party &= !self.is_repeating;
        assert_eq!(self.mirror.apply(welcome), Some(Event::Welcome));
        let welcome = self.mirror.welcome();
        if let Some(player) = welcome.player.filter(|_| !welcome.playback) {
            let before = record.seats.insert((welcome.match_id.clone(), player), self.number);
            let before = before.filter(|&before| !self.is_in_rematch || before != self.number);
            record.rematches += u64::from(self.is_in_rematch);
            assert_eq!(before, is_resume.then_some(self.number), "a seat was given out twice");
        }
        self.token = welcome.token.clone();
        self.seen_tick *= u32::from(is_resume);
        self.may_lose_seat &= is_resume;
        (self.state, self.is_paused, self.stalled_steps) = (State::Open(link), false, 0);
    }

    fn send_something(&mut self, dice: &mut Dice, is_unruly: bool) {
        let State::Open(link) = &self.state else { return };
        match if is_unruly { dice.below(400) } else { 400 } {
            0..60 => {
                let dir = [Dir::Up, Dir::Down, Dir::Left, Dir::Right, Dir::Stop][dice.below(5) as usize];
                link.send(&ClientMessage::Move(Move::new(dir, Some(1))));
            }
            60..70 => link.send(&ClientMessage::Cast(Cast::new(["hit", "dash"][dice.below(2) as usize], None, None))),
            70..80 => link.send(&ClientMessage::View(random_view(dice))),
            80 => {
                (0..100).for_each(|id| link.send(&[ClientMessage::Ping { id }, ClientMessage::Sync][id as usize % 2]))
            }
            81..84 => self.stalled_steps = dice.below(200),
            84 => {
                self.is_paused = true;
                link.send(&ClientMessage::Pause);
            }
            85..88 if self.zombie.is_none() => {
                self.may_lose_seat |= self.may_be_in_lobby();
                let seat = self.seat().unwrap();
                let State::Open(link) = std::mem::replace(&mut self.state, State::Away) else { return };
                self.zombie = Some(Zombie { link, seat, replaced_at: None });
            }
            88 => {
                self.may_lose_seat = true;
                link.send(&ClientMessage::Leave);
            }
            90..100 | 400 if std::mem::take(&mut self.is_paused) => link.send(&ClientMessage::Sync),
            _ => {}
        }
    }

    /// A member's first snapshot must show its friend on its team.
    fn check_party(&self, record: &mut Record) {
        let team = self.mirror.roster().values().filter(|it| Some(it.team) == self.mirror.welcome().team);
        let members = team.filter(|it| it.name == "friend").count();
        if members == 1 && record.may_lose_a_friend {
            record.may_lose_a_friend = false;
            return;
        }
        assert_eq!(members, 2, "a party was split");
        record.parties += 1;
    }

    fn read_all(&mut self, cluster: &Cluster, record: &mut Record) {
        while let State::Open(link) = &self.state
            && let Some(next) = link.read()
        {
            match next.map(|message| self.mirror.apply(message)) {
                Err(code) => {
                    self.may_lose_seat |= self.may_be_in_lobby() && ![close::MOVING, 1006].contains(&code);
                    self.seen_tick = if self.mirror.is_synced() { self.mirror.tick() } else { 0 };
                    self.state = State::Away;
                }
                Ok(Some(Event::Desync(cause))) => panic!("user {}: {cause}", self.number),
                Ok(Some(Event::Snapshot { .. })) => {
                    if std::mem::take(&mut self.is_in_party) {
                        self.check_party(record);
                    }
                    let (tick, seat) = (self.mirror.tick(), self.seat());
                    let lost = std::mem::take(&mut self.seen_tick).saturating_sub(tick);
                    assert!(lost <= 20 || !cluster.has_kept_up, "a crash lost {lost} ticks");
                    if let Some(zombie) =
                        self.zombie.as_mut().filter(|it| it.seat.2.is_some() && Some(&it.seat) == seat.as_ref())
                    {
                        zombie.replaced_at.get_or_insert(tick);
                    }
                }
                Ok(Some(Event::End(end))) if end.durable => {
                    self.old_token = self.token.take();
                    self.was_in_ranked = self.mirror.welcome().ranked;
                    record.ends.push((end, std::mem::take(&mut self.mirror)));
                }
                Ok(_) => {}
            }
        }
    }
}
