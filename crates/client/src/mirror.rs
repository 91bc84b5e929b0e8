use std::collections::{BTreeMap, BTreeSet};

use paintwar_protocol::{
    Base, Dir, Display, Gear, Life, Marks, Overview, Phase, Player, Rect, RosterEntry, ServerMessage, Status, Thing,
    Update, Welcome,
};
use paintwar_territory::{self as territory, Cell, State};

use crate::{Event, tiles::Tiles};

/// What a client knows of a match, built from the server's messages alone. It does no I/O.
#[derive(Default)]
pub struct Mirror {
    welcome: Welcome,
    tick: u32,
    phase: Phase,
    phase_ends_at: Option<u32>,
    scores: BTreeMap<u16, u32>,
    roster: BTreeMap<u32, RosterEntry>,
    /// Each with the tick at which it was listed.
    players: BTreeMap<u32, (Player, u32)>,
    ready_at: BTreeMap<u32, BTreeMap<String, u32>>,
    gear: BTreeMap<u32, Gear>,
    things: BTreeMap<u32, Thing>,
    lives: BTreeMap<u32, Life>,
    displays: BTreeMap<String, Display>,
    eliminated: BTreeSet<u16>,
    waits_for_host: bool,
    host_state: Option<String>,
    overview: Overview,
    marks: Marks,
    tiles: Tiles,
    /// Empty unless the rules have trails.
    trails: Tiles,
    /// The bases, if they are not those of the welcome.
    bases: Option<Vec<Base>>,
    edit_seq: u64,
    /// False until a snapshot, and again after a mismatch. Ticks are passed over meanwhile.
    is_synced: bool,
    /// The epoch of the last snapshot.
    epoch: u64,
    /// The parts so far of a message that is split.
    partial: Option<ServerMessage>,
}

impl Mirror {
    /// Takes in a message or a part of one. Returns an event when there is a whole message to report.
    pub fn apply(&mut self, message: ServerMessage) -> Option<Event> {
        let (outcome, event) = match self.join_parts(message)? {
            ServerMessage::Welcome(mut welcome) => {
                // A player who has come back for the result is still that player.
                if welcome.playback && welcome.match_id == self.welcome.match_id {
                    (welcome.player, welcome.team) = (self.welcome.player, self.welcome.team);
                }
                (self.welcome, self.is_synced) = (welcome, false);
                return Some(Event::Welcome);
            }
            ServerMessage::Snapshot(update) => {
                let has_reloaded = std::mem::replace(&mut self.epoch, self.welcome.epoch) != self.welcome.epoch;
                let rewound = has_reloaded && !self.welcome.playback && self.welcome.epoch_tick < self.tick;
                (self.take_snapshot(&update), Event::Snapshot { rewound })
            }
            ServerMessage::Tick(update) if self.is_synced => (self.take_tick(&update), Event::Tick(update.into())),
            ServerMessage::View(update) if self.is_synced => (self.take_view(&update), Event::View),
            ServerMessage::End(end) => {
                (self.tick, self.phase) = (end.tick, Phase::Finished);
                self.scores.extend(end.scores.iter().map(|score| (score.team, score.score)));
                return Some(Event::End(end));
            }
            ServerMessage::Error(error) => return Some(Event::Refused(error)),
            ServerMessage::Command(command) => return Some(Event::Command(command)),
            ServerMessage::Notice(notice) => return Some(Event::Notice(notice.text)),
            ServerMessage::Said(said) => return Some(Event::Said(said)),
            ServerMessage::SaidDropped(dropped) => return Some(Event::SaidDropped(dropped.count)),
            ServerMessage::Warning(warning) => return Some(Event::Warning(warning)),
            ServerMessage::Overview(overview) => {
                (self.overview, self.marks) = (overview, Marks::default());
                return Some(Event::Overview);
            }
            ServerMessage::Marks(marks) => {
                self.marks = marks;
                return Some(Event::Overview);
            }
            ServerMessage::Timing(timing) => return Some(Event::Timing(timing)),
            ServerMessage::Lobby(lobby) => {
                self.welcome.bot_level = Some(lobby.bot_level);
                self.welcome.leader = lobby.leader;
                return Some(Event::Lobby);
            }
            ServerMessage::Pong(pong) => return Some(Event::Pong(pong)),
            ServerMessage::Tick(_)
            | ServerMessage::Waiting(_)
            | ServerMessage::View(_)
            | ServerMessage::Redirect(_)
            | ServerMessage::Unknown => {
                return None;
            }
        };
        self.is_synced = outcome.is_ok();
        Some(outcome.map_or_else(|cause| Event::Desync(format!("tick {}: {cause}", self.tick)), |()| event))
    }

    fn join_parts(&mut self, message: ServerMessage) -> Option<ServerMessage> {
        use ServerMessage::{End, Snapshot, Tick, View, Welcome};
        let (part, more) = match &message {
            Welcome(welcome) => (welcome.part, welcome.more),
            Snapshot(update) | Tick(update) | View(update) => (update.part, update.more),
            End(end) => (end.part, end.more),
            ServerMessage::Error(_)
            | ServerMessage::Pong(_)
            | ServerMessage::Said(_)
            | ServerMessage::Command(_)
            | ServerMessage::Notice(_)
            | ServerMessage::SaidDropped(_)
            | ServerMessage::Warning(_)
            | ServerMessage::Overview(_)
            | ServerMessage::Marks(_)
            | ServerMessage::Timing(_)
            | ServerMessage::Waiting(_)
            | ServerMessage::Lobby(_)
            | ServerMessage::Redirect(_)
            | ServerMessage::Unknown => {
                return Some(message);
            }
        };
        let mut whole = self.partial.take().filter(|_| part > 0);
        match (&mut whole, message) {
            (Some(Welcome(whole)), Welcome(next)) => {
                whole.bases.extend(next.bases);
                whole.skills.extend(next.skills);
                whole.upgrades.extend(next.upgrades);
                whole.levels.extend(next.levels);
                whole.statuses.extend(next.statuses);
                whole.items.extend(next.items);
                whole.doses.extend(next.doses);
                whole.more = more;
            }
            (Some(Snapshot(whole) | Tick(whole) | View(whole)), Snapshot(next) | Tick(next) | View(next)) => {
                whole.scores.extend(next.scores);
                whole.events.extend(next.events);
                whole.roster.extend(next.roster);
                whole.left.extend(next.left);
                whole.tiles.0.extend(next.tiles.0);
                whole.deadlines.0.extend(next.deadlines.0);
                whole.players.extend(next.players);
                whole.casts.extend(next.casts);
                whole.bases.extend(next.bases);
                whole.cooldowns.extend(next.cooldowns);
                whole.gear.extend(next.gear);
                whole.things.extend(next.things);
                whole.gone.extend(next.gone);
                whole.moments.extend(next.moments);
                whole.trails.0.extend(next.trails.0);
                whole.lives.extend(next.lives);
                whole.eliminated.extend(next.eliminated);
                whole.displays.extend(next.displays);
                whole.hidden.extend(next.hidden);
                whole.announcements.extend(next.announcements);
                whole.more = more;
            }
            (Some(End(whole)), End(next)) => {
                whole.scores.extend(next.scores);
                whole.credits.extend(next.credits);
                whole.records.extend(next.records);
                whole.ratings.extend(next.ratings);
                whole.standings.extend(next.standings);
                whole.more = more;
            }
            (_, first) => whole = Some(first),
        }
        self.partial = whole.take_if(|_| more);
        whole
    }

    fn checked_area(&self, area: Rect) -> Result<Rect, String> {
        let fits = |start: u32, len: u32, side: u32| len <= side.min(territory::MAX_SIDE).saturating_sub(start);
        let is_on_board = fits(area.x, area.w, self.welcome.width) && fits(area.y, area.h, self.welcome.height);
        if is_on_board { Ok(area) } else { Err("the view leaves the board".into()) }
    }

    fn take_snapshot(&mut self, update: &Update) -> Result<(), String> {
        let board = Rect { x: 0, y: 0, w: self.welcome.width, h: self.welcome.height };
        let area = update.checksum.map_or(Rect::default(), |_| update.view.unwrap_or(board));
        self.tiles = Tiles::new(self.checked_area(area)?, self.welcome.width);
        (self.scores, self.roster, self.players, self.ready_at, self.bases, self.edit_seq) = Default::default();
        (self.gear, self.things, self.lives, self.displays, self.eliminated) = Default::default();
        self.host_state.clone_from(&update.state);
        self.waits_for_host = update.waits_for_host;
        self.trails = Tiles::new(if self.welcome.rules.trails { area } else { Rect::default() }, self.welcome.width);
        self.take_lists(update)
    }

    fn take_tick(&mut self, update: &Update) -> Result<(), String> {
        for score in &update.scores {
            let before = self.score(score.team);
            if i64::from(before) + i64::from(score.delta) != i64::from(score.score) {
                return Err(format!("team {} went from {before} to {} by {}", score.team, score.score, score.delta));
            }
        }
        self.waits_for_host = update.waits_for_host;
        self.take_lists(update)
    }

    fn take_view(&mut self, update: &Update) -> Result<(), String> {
        self.tiles = self.tiles.moved_to(self.checked_area(update.view.unwrap_or_default())?);
        if self.welcome.rules.trails {
            self.trails = self.trails.moved_to(self.tiles.area);
        }
        let own = self.welcome.player;
        self.players.retain(|&id, (player, _)| Some(id) == own || self.tiles.position(player.x, player.y).is_some());
        self.ready_at.retain(|id, _| self.players.contains_key(id));
        self.gear.retain(|id, _| self.players.contains_key(id));
        self.things.retain(|_, thing| self.tiles.overlaps(thing.area));
        self.take_lists(update)
    }

    fn take_lists(&mut self, update: &Update) -> Result<(), String> {
        (self.tick, self.edit_seq) = (update.tick, update.edit_seq.unwrap_or(self.edit_seq));
        if update.bases_changed {
            self.bases = Some(update.bases.clone());
        }
        if let Some(phase) = update.phase {
            (self.phase, self.phase_ends_at) = (phase, update.phase_ends_at);
        }
        self.scores.extend(update.scores.iter().map(|score| (score.team, score.score)));
        self.roster.extend(update.roster.iter().map(|entry| (entry.id, entry.clone())));
        if let Some(own) = update.roster.iter().find(|entry| Some(entry.id) == self.welcome.player) {
            self.welcome.team = Some(own.team);
        }
        self.take_players(update);
        self.eliminated.extend(&update.eliminated);
        for id in &update.hidden {
            self.displays.remove(id);
        }
        self.displays.extend(update.displays.iter().map(|display| (display.id.clone(), display.clone())));
        for thing in &update.things {
            match self.tiles.overlaps(thing.area) {
                true => self.things.insert(thing.id, thing.clone()),
                false => self.things.remove(&thing.id),
            };
        }
        update.gone.iter().for_each(|id| _ = self.things.remove(id));
        self.tiles.write_all(&update.tiles, update.tick.saturating_add(self.welcome.grace_ticks))?;
        self.trails.write_all(&update.trails, 0)?;
        for &[index, len, tick] in update.deadlines.triples() {
            let range = self.tiles.range(index, len)?;
            self.tiles.deadlines[range].fill(tick);
        }
        if update.checksum.is_some() && update.trail_checksum != self.trails.checksum && !self.trails.has_unknown_cells
        {
            return Err(format!("the trails' checksum is {}, not {}", self.trails.checksum, update.trail_checksum));
        }
        match update.checksum {
            Some(sent) if sent != self.tiles.checksum && !self.tiles.has_unknown_cells => {
                Err(format!("the checksum is {}, not {sent}", self.tiles.checksum))
            }
            _ => Ok(()),
        }
    }

    fn take_players(&mut self, update: &Update) {
        self.players.extend(update.players.iter().map(|player| (player.id, (*player, update.tick))));
        self.gear.extend(update.gear.iter().map(|gear| (gear.player, gear.clone())));
        let casts = update.casts.iter().map(|cast| (cast.player, &cast.skill, cast.ready_at));
        for (player, skill, tick) in casts.chain(update.cooldowns.iter().map(|c| (c.player, &c.skill, c.ready_at))) {
            if self.players.contains_key(&player) {
                self.ready_at.entry(player).or_default().insert(skill.clone(), tick);
            }
        }
        // The server tells a client of its own player wherever that is.
        let others = update.players.iter().filter(|player| Some(player.id) != self.welcome.player);
        let out_of_view = others.filter(|player| self.tiles.position(player.x, player.y).is_none());
        for id in out_of_view.map(|player| &player.id).chain(&update.left) {
            (_, _, _) = (self.players.remove(id), self.ready_at.remove(id), self.gear.remove(id));
        }
        self.lives.extend(update.lives.iter().map(|life| (life.player, life.clone())));
        update.left.iter().for_each(|id| _ = (self.roster.remove(id), self.lives.remove(id)));
    }

    /// The match, its rules and this client's seat.
    pub fn welcome(&self) -> &Welcome {
        &self.welcome
    }

    /// Whether it holds a snapshot and every tick since.
    pub fn is_synced(&self) -> bool {
        self.is_synced
    }

    /// The last tick that it has heard of.
    pub fn tick(&self) -> u32 {
        self.tick
    }

    /// Where the match is in its life.
    pub fn phase(&self) -> Phase {
        self.phase
    }

    /// The tick at which the phase ends, if it has a clock.
    pub fn phase_ends_at(&self) -> Option<u32> {
        self.phase_ends_at
    }

    /// A team's score.
    pub fn score(&self, team: u16) -> u32 {
        self.scores.get(&team).copied().unwrap_or(0)
    }

    /// Every team's score.
    pub fn scores(&self) -> &BTreeMap<u16, u32> {
        &self.scores
    }

    /// The bases that stand.
    pub fn bases(&self) -> &[Base] {
        self.bases.as_ref().unwrap_or(&self.welcome.bases)
    }

    /// For a host, the `seq` of its last edits that a tick has taken.
    pub fn edit_seq(&self) -> u64 {
        self.edit_seq
    }

    /// Who is in the match, by id.
    pub fn roster(&self) -> &BTreeMap<u32, RosterEntry> {
        &self.roster
    }

    /// In a lobby that a player starts, who that is.
    pub fn leader(&self) -> Option<u32> {
        if self.phase != Phase::Lobby || self.welcome.bot_level.is_none() {
            return None;
        }
        let named = self.roster.get(&self.welcome.leader);
        named.into_iter().chain(self.roster.values()).find(|entry| entry.connected).map(|entry| entry.id)
    }

    /// The players in view, as each was last listed.
    pub fn players(&self) -> impl Iterator<Item = &Player> {
        self.players.values().map(|(player, _)| player)
    }

    /// This client's own player, in view or not.
    pub fn me(&self) -> Option<&Player> {
        self.players.get(&self.welcome.player?).map(|(player, _)| player)
    }

    /// When a player in view was last listed, and how.
    pub(crate) fn listing(&self, player: u32) -> Option<(u32, Player)> {
        self.players.get(&player).map(|&(player, tick)| (tick, player))
    }

    /// Where to draw a player, in tiles, at a time that may lie between ticks.
    pub fn position(&self, player: u32, tick: f64) -> Option<(f64, f64)> {
        let (player, listed) = self.players.get(&player)?;
        if let Some(body) = player.body {
            let along = |tile: u32, offset: i32, speed: i32| {
                f64::from(tile)
                    + ((f64::from(offset) + f64::from(speed) * (tick - f64::from(*listed))) / 1000.0).clamp(-1.0, 1.0)
            };
            return Some((along(player.x, body.x, body.dx), along(player.y, body.y, body.dy)));
        }
        let progress = f64::from(player.progress) + f64::from(player.speed) * (tick - f64::from(*listed));
        let (x, y, ahead) = (f64::from(player.x), f64::from(player.y), (progress / 1000.0).clamp(0.0, 1.0));
        Some(match player.facing {
            Dir::Up => (x, y - ahead),
            Dir::Down => (x, y + ahead),
            Dir::Left => (x - ahead, y),
            Dir::Right => (x + ahead, y),
            Dir::Stop => (x, y),
        })
    }

    /// The first tick in which a player in view can use a skill.
    pub fn ready_at(&self, player: u32, skill: &str) -> u32 {
        self.ready_at.get(&player).and_then(|skills| skills.get(skill)).copied().unwrap_or(0)
    }

    /// The level, weapon, items and statuses of a player in view, where the rules have parts.
    pub fn gear(&self, player: u32) -> Option<&Gear> {
        self.gear.get(&player)
    }

    /// The statuses that hold for a player in view in some tick, from the last one on.
    pub fn statuses(&self, player: u32, tick: u32) -> impl Iterator<Item = &Status> {
        let active = self.gear(player).into_iter().flat_map(|gear| &gear.statuses).filter(move |it| tick < it.until);
        active.filter_map(|active| self.welcome.statuses.iter().find(|status| status.name == active.name))
    }

    /// The mines, items, runners and warnings in view, in order of id.
    pub fn things(&self) -> impl Iterator<Item = &Thing> {
        self.things.values()
    }

    /// What a script or a host is showing this client, in order of id.
    pub fn displays(&self) -> impl Iterator<Item = &Display> {
        self.displays.values()
    }

    /// Whether a referee has put a team out.
    pub fn is_eliminated(&self, team: u16) -> bool {
        self.eliminated.contains(&team)
    }

    /// Whether the clock has stopped because the match's host has gone.
    pub fn waits_for_host(&self) -> bool {
        self.waits_for_host
    }

    /// For a host, the `state` that the match held at its last snapshot.
    pub fn host_state(&self) -> Option<&str> {
        self.host_state.as_deref()
    }

    /// Whether a player is on the board, and under trails how it has fared. With `None` it is on the board.
    pub fn life(&self, player: u32) -> Option<&Life> {
        self.lives.get(&player)
    }

    /// The team whose trail is on a tile in view.
    pub fn trail(&self, x: u32, y: u32) -> Option<u16> {
        self.trails.cells[self.trails.position(x, y)?].owner()
    }

    /// The last overview, and the marks on it. They are empty unless the client has sent `overview`.
    pub fn overview(&self) -> (&Overview, &Marks) {
        (&self.overview, &self.marks)
    }

    /// The rectangle whose tiles it holds.
    pub fn view(&self) -> Rect {
        self.tiles.area
    }

    /// The tiles of [`Mirror::view`], row by row.
    pub fn cells(&self) -> &[Cell] {
        &self.tiles.cells
    }

    /// A tile, if it is in view.
    pub fn cell(&self, x: u32, y: u32) -> Option<Cell> {
        self.tiles.position(x, y).map(|position| self.tiles.cells[position])
    }

    /// The tick in which a tile collapses, if it is in view and isolated.
    pub fn deadline(&self, x: u32, y: u32) -> Option<u32> {
        let position = self.tiles.position(x, y)?;
        (self.tiles.cells[position].state() == State::Isolated).then(|| self.tiles.deadlines[position])
    }

    /// The checksum of the tiles in view.
    pub fn checksum(&self) -> u32 {
        self.tiles.checksum
    }
}

#[test]
fn a_cell_of_a_later_release_is_held_as_a_wall() {
    let mut mirror = Mirror::default();
    (mirror.welcome.width, mirror.welcome.height) = (2, 1);
    let snapshot = br#"{"type":"snapshot","tick":0,"checksum":7,"tiles":[0,1,9,1,1,15]}"#;
    let event = mirror.apply(paintwar_protocol::Format::Json.decode(snapshot).unwrap());
    assert_eq!((event, mirror.cell(1, 0)), (Some(Event::Snapshot { rewound: false }), Some(Cell::WALL)));
}
