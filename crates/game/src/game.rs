mod apply;
pub(crate) mod checkpoint;
mod hosting;
mod packing;
mod stored;

use hosting::Hosting;
use paintwar_territory::{Batch, Board, Cell, Edit, Engine, Rect, Scoring, Team, Territory, Tick};
use serde::{Deserialize, Serialize};

use crate::{
    Direction, EndReason, Error, Items, Moment, Player, PlayerId, Rules, Standing, Thing, ending, fold, invalid,
    parts::{impact::Spot, levels::Deed, things::Field},
    turn::Turn,
};

/// Where a match is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Phase {
    /// Players gather. Ticks run, but nobody moves.
    Lobby,
    /// The match is on.
    Playing,
    /// First place was tied, and the first team to lead wins.
    Overtime,
    /// It is over.
    Finished,
}

impl Phase {
    /// The name that messages use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Lobby => "lobby",
            Self::Playing => "playing",
            Self::Overtime => "overtime",
            Self::Finished => "finished",
        }
    }

    /// Whether players can act.
    pub fn is_in_play(self) -> bool {
        matches!(self, Self::Playing | Self::Overtime)
    }
}

/// One use of a skill.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cast {
    /// Who used it.
    pub player: PlayerId,
    /// Its position in the rules.
    pub skill: u8,
    /// Where it was aimed, or where a dash began.
    pub target: (u32, u32),
    /// The way that the pattern was turned.
    pub facing: Direction,
    /// When the player can use it again.
    pub ready_at: Tick,
    /// The player's level less one, which chose the pattern.
    pub rank: u8,
}

/// What a tick did to the players, with the commands before it. [`Territory::changes`] has the tiles.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// Players who are new, or whose tile, facing, speed or `seq` changed, each with the tile that it had before.
    pub moved: Vec<(PlayerId, (u32, u32))>,
    /// Players who joined, dropped or came back.
    pub roster: Vec<PlayerId>,
    /// Players who gave up their seats.
    pub left: Vec<PlayerId>,
    /// The skills that were used.
    pub casts: Vec<Cast>,
    /// Whether it took edits that the host had numbered.
    pub took_seq: bool,
    /// Players who are new or whose [`Gear`](crate::Gear) changed, other than by a status running out.
    pub geared: Vec<PlayerId>,
    /// Players whose cooldowns were ended.
    pub refilled: Vec<PlayerId>,
    /// The ids of the things that changed, each with the area that it had before unless it is new.
    pub things: Vec<(u32, Option<Rect>)>,
    /// The ids of the things that are no more, each with its last area.
    pub gone: Vec<(u32, Rect)>,
    /// What else happened.
    pub moments: Vec<Moment>,
}

impl Outcome {
    fn clear(&mut self) {
        self.moved.clear();
        self.roster.clear();
        self.left.clear();
        self.casts.clear();
        self.geared.clear();
        self.refilled.clear();
        self.things.clear();
        self.gone.clear();
        self.moments.clear();
    }
}

/// All of a game's logical state but its territory.
#[derive(Clone, Debug)]
struct State {
    rules: Rules,
    seed: u64,
    phase: Phase,
    phase_ends_at: Option<Tick>,
    end_reason: Option<EndReason>,
    /// In order of id.
    players: Vec<Player>,
    last_player: PlayerId,
    /// In order of team.
    totals: Vec<Standing>,
    /// The next tick's edits so far.
    edits: Vec<Edit>,
    hosting: Hosting,
    field: Field,
}

/// One match.
pub struct Game {
    rules_version: u16,
    /// It only rises, since the journal keeps the records that raised it.
    format_version: u16,
    state: State,
    territory: Territory,
    /// A host's edits for the next tick.
    batch: Batch,
    /// What those of the last tick cost, if one has run since the game was made or loaded.
    last_cost: Option<u64>,
    /// What commands have done since the last tick, and what the last tick did.
    next_outcome: Outcome,
    outcome: Outcome,
}

impl Game {
    pub(crate) fn new(rules: Rules, board: &Board, seed: u64, engine: Engine) -> Result<Self, Error> {
        let territory = Territory::new(board, engine)?;
        rules.check(territory.teams().len())?;
        let (best, goal) = (ending::lead(&territory).0, rules.winning_score);
        if goal > 0 && best >= goal {
            return invalid(format!("the map is won at tick 0: a team starts with {best} points, and {goal} win"));
        }
        let state = State {
            phase: if rules.is_hosted() { Phase::Playing } else { Phase::Lobby },
            phase_ends_at: Some(rules.duration_ticks).filter(|&ticks| rules.is_hosted() && ticks > 0),
            rules,
            seed,
            end_reason: None,
            players: Vec::new(),
            last_player: 0,
            totals: territory.teams().iter().map(|&team| Standing { team, ..Standing::default() }).collect(),
            edits: Vec::new(),
            hosting: Hosting::default(),
            field: Field::default(),
        };
        let rules_version = state.rules.lowest_version().max(if board.scoring() == Scoring::Connected { 1 } else { 2 });
        Ok(Self::assemble(rules_version, state, territory))
    }

    pub(crate) fn hide_items(&mut self, secret: u64) {
        if let Some(items) = &self.state.rules.parts.items {
            self.state.field.hidden = items.hide(&self.territory, secret);
        }
    }

    fn assemble(rules_version: u16, state: State, territory: Territory) -> Self {
        let is_plain = rules_version == 1 && territory.cells().len() <= checkpoint::MAX_PLAIN_TILES;
        Self {
            rules_version,
            state,
            territory,
            format_version: if is_plain { 1 } else { 2 },
            batch: Batch::default(),
            last_cost: None,
            next_outcome: Outcome::default(),
            outcome: Outcome::default(),
        }
    }

    /// Runs one tick, unless the match is finished.
    pub fn step(&mut self) {
        if self.state.phase == Phase::Finished {
            return;
        }
        std::mem::swap(&mut self.outcome, &mut self.next_outcome);
        self.next_outcome.clear();
        let deeds = self.play_turn();
        let clears_at = self.state.phase_ends_at.map(|end| end.saturating_sub(self.state.rules.obstacles_clear_ticks));
        if self.state.phase == Phase::Playing
            && self.state.rules.obstacles_clear_ticks > 0
            && clears_at == Some(self.tick() + 1)
        {
            let obstacles = crate::row_rects(self.territory.cells(), self.territory.width(), Cell::OBSTACLE);
            self.state.edits.extend(obstacles.map(Edit::clear));
        }
        // Commands and rules are checked against the territory's limits, so only its last tick can fail here.
        if self.step_territory().is_err() {
            return self.finish(EndReason::Failed);
        }
        if self.has_parts() {
            self.follow_the_board(deeds);
        }
        ending::tally(&mut self.state.totals, &self.territory);
        self.judge();
    }

    fn play_turn(&mut self) -> Vec<Deed> {
        let has_parts = self.has_parts();
        let State { rules, players, edits, phase, phase_ends_at, field, seed, .. } = &mut self.state;
        self.outcome.roster.sort_unstable();
        self.outcome.roster.dedup();
        self.outcome.roster.retain(|id| players.binary_search_by_key(id, |player| player.id).is_ok());
        if rules.is_hosted() {
            return Vec::new();
        }
        let mut turn = Turn::new(rules, &self.territory, (field, edits), &mut self.outcome);
        turn.spots.extend(players.iter().filter(|_| has_parts).map(Spot::of));
        players.iter_mut().for_each(|player| turn.play(player, phase.is_in_play()));
        if has_parts {
            let end = phase_ends_at.filter(|_| *phase == Phase::Playing);
            turn.run_parts(players, *seed, end.and_then(|end| end.checked_sub(turn.tick)));
        }
        turn.deeds
    }

    /// What the parts make of the tiles that the tick has changed.
    fn follow_the_board(&mut self, deeds: Vec<Deed>) {
        let (State { rules, players, field, .. }, outcome) = (&mut self.state, &mut self.outcome);
        if let Some(levels) = &rules.parts.levels {
            levels.reward(deeds, (players, field), &self.territory, outcome);
        }
        if !field.hidden.is_empty() {
            Items::reveal(field, &self.territory, outcome);
        }
        rules.parts.mines.iter().for_each(|mines| mines.measure(field, rules, &self.territory, outcome));
        outcome.geared.sort_unstable();
        outcome.geared.dedup();
        outcome.things.sort_by_key(|(id, _)| *id);
        outcome.things.dedup_by_key(|(id, _)| *id);
    }

    fn judge(&mut self) {
        let State { rules, phase, phase_ends_at, .. } = &self.state;
        if !phase.is_in_play() || phase_ends_at.is_none() && rules.winning_score == 0 {
            return;
        }
        let (best, leader) = ending::lead(&self.territory);
        let is_won = rules.winning_score > 0 && best >= rules.winning_score;
        let is_due = phase_ends_at.is_some_and(|end| self.tick() >= end);
        match (phase, leader) {
            (Phase::Overtime, Some(_)) => self.finish(EndReason::Overtime),
            (Phase::Overtime, None) if is_due => self.finish(EndReason::Draw),
            (Phase::Playing, Some(_)) if is_won => self.finish(EndReason::Score),
            (Phase::Playing, Some(_)) if is_due => self.finish(EndReason::Time),
            (Phase::Playing, None) if (is_won || is_due) && rules.overtime_ticks == 0 => self.finish(EndReason::Draw),
            (Phase::Playing, None) if is_won || is_due => {
                self.state.phase_ends_at = Some(self.tick() + rules.overtime_ticks);
                self.state.phase = Phase::Overtime;
            }
            _ => {}
        }
    }

    fn finish(&mut self, reason: EndReason) {
        (self.state.phase, self.state.phase_ends_at, self.state.end_reason) = (Phase::Finished, None, Some(reason));
    }

    /// The rules in force.
    pub fn rules(&self) -> &Rules {
        &self.state.rules
    }

    /// The version of the rules that the match began with, and keeps: the lowest that holds them.
    pub fn rules_version(&self) -> u16 {
        self.rules_version
    }

    /// The seed that made the map, and that bots draw on.
    pub fn seed(&self) -> u64 {
        self.state.seed
    }

    /// The board.
    #[inline]
    pub fn territory(&self) -> &Territory {
        &self.territory
    }

    /// The last tick that ran.
    pub fn tick(&self) -> Tick {
        self.territory.tick()
    }

    /// Where the match is in its life.
    pub fn phase(&self) -> Phase {
        self.state.phase
    }

    /// The tick at which the phase ends, if it has a clock.
    pub fn phase_ends_at(&self) -> Option<Tick> {
        self.state.phase_ends_at
    }

    /// The seated players, in order of id.
    pub fn players(&self) -> &[Player] {
        &self.state.players
    }

    /// Whether the rules have any of the [`Parts`](crate::Parts), or a skill that needs them.
    pub fn has_parts(&self) -> bool {
        self.rules_version >= 3
    }

    /// The mines, items, runners and warnings, in order of id.
    pub fn things(&self) -> &[Thing] {
        &self.state.field.things
    }

    /// One of them.
    pub fn thing(&self, id: u32) -> Option<&Thing> {
        self.things().binary_search_by_key(&id, |thing| thing.id).ok().map(|position| &self.things()[position])
    }

    /// The seated players who are on the board: all of them, unless the match is hosted.
    pub fn avatars(&self) -> &[Player] {
        if self.state.rules.is_hosted() { &[] } else { &self.state.players }
    }

    /// A seated player.
    pub fn player(&self, id: PlayerId) -> Option<&Player> {
        self.position_of(id).map(|position| &self.state.players[position])
    }

    fn position_of(&self, id: PlayerId) -> Option<usize> {
        self.state.players.binary_search_by_key(&id, |player| player.id).ok()
    }

    /// The number of seats.
    pub fn capacity(&self) -> u32 {
        (self.state.rules.players_per_team * self.territory.teams().len() as u32).min(crate::rules::MAX_PLAYERS)
    }

    /// What the last tick did to the players.
    pub fn outcome(&self) -> &Outcome {
        &self.outcome
    }

    /// Why the match ended, once it has.
    pub fn end_reason(&self) -> Option<EndReason> {
        self.state.end_reason
    }

    /// The team that the host named, or else that leads alone in a finished match. One that was abandoned or failed
    /// has no winner.
    pub fn winner(&self) -> Option<Team> {
        if let Some((winner, _)) = self.state.hosting.verdict {
            return winner;
        }
        let was_decided = !matches!(self.state.end_reason?, EndReason::Abandoned | EndReason::Failed);
        ending::lead(&self.territory).1.filter(|_| was_decided)
    }

    /// The teams, best first.
    pub fn standings(&self) -> Vec<Standing> {
        ending::rank(&self.state.totals, &self.territory)
    }

    /// A digest of the board, the phase, the avatars and the things, which journals keep for each tick.
    pub fn checksum(&self) -> u32 {
        let players = || self.state.players.iter();
        let sum = players().fold(fold(self.territory.checksum(), self.state.phase as u32), |sum, player| {
            let cooldowns = player.ready_at.iter().fold(0, |sum, &tick| fold(sum, tick));
            let parts = [player.id, player.x << 16 | player.y, player.progress << 2 | player.facing as u32, cooldowns];
            parts.into_iter().fold(sum, fold)
        });
        if !self.has_parts() {
            return sum;
        }
        let gear = players().flat_map(|player| [player.body.digest(), player.gear.digest()]);
        gear.fold(fold(sum, self.state.field.digest()), fold)
    }
}
