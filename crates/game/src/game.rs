mod apply;
pub(crate) mod checkpoint;
mod hosting;
mod outcome;
mod packing;
mod stored;
#[cfg(test)]
mod trail_tests;

use hosting::Hosting;
pub use outcome::{Cast, Outcome};
use paintwar_territory::{Batch, Board, Cell, Edit, Engine, Scoring, ShapedEdit, Team, Territory, Tick};
use serde::{Deserialize, Serialize};

use crate::{
    EndReason, Error, Items, Player, PlayerId, Ranking, Record, Rules, Standing, Thing, TrailLayer, Trails, ending,
    fold, invalid,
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
    trails: TrailLayer,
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
        let living = state.players.iter().map(|player| (player.team, &player.life.trail));
        let all = living.chain(state.field.abandoned.iter().map(|(team, tiles)| (*team, tiles)));
        Self {
            trails: state.rules.parts.trails.map(|_| TrailLayer::of(all, &territory)).unwrap_or_default(),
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
        self.note_deeds(&deeds);
        let clears_at = self.state.phase_ends_at.map(|end| end.saturating_sub(self.state.rules.obstacles_clear_ticks));
        if self.state.phase == Phase::Playing
            && self.state.rules.obstacles_clear_ticks > 0
            && clears_at == Some(self.tick() + 1)
        {
            let obstacles = crate::row_rects(self.territory.cells(), self.territory.width(), Cell::OBSTACLE);
            self.state.edits.extend(obstacles.map(Edit::clear));
        }
        if self.state.rules.parts.trails.is_some() {
            self.add_loops();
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
        let mut turn = Turn::new(rules, &self.territory, (field, &mut self.trails, edits), &mut self.outcome);
        turn.spots.extend(players.iter().filter(|player| has_parts && !player.life.is_out).map(Spot::of));
        players.iter_mut().for_each(|player| turn.play(player, phase.is_in_play()));
        for (id, left) in turn.outcome.reseated.drain(..) {
            turn.outcome.moved.iter_mut().filter(|(moved, _)| *moved == id).for_each(|(_, before)| *before = left);
        }
        if has_parts {
            let end = phase_ends_at.filter(|_| *phase == Phase::Playing);
            turn.run_parts(players, *seed, end.and_then(|end| end.checked_sub(turn.tick)));
        }
        if let Some(trails) = rules.parts.trails.filter(|_| phase.is_in_play()) {
            trails.bring_in(players, *seed, self.rules_version >= 4, &mut turn);
        }
        turn.deeds
    }

    /// Counts towards each player's figures.
    fn note_deeds(&mut self, deeds: &[Deed]) {
        for deed in deeds {
            self.territory.credit_next(u16::try_from(deed.player).unwrap_or(0), deed.op, deed.tile);
        }
        let State { players, hosting, phase, .. } = &mut self.state;
        for player in players.iter().filter(|player| player.connected && phase.is_in_play()) {
            ending::add_to(&mut hosting.credits, player.id, |it| {
                it.connected_ticks = it.connected_ticks.saturating_add(1)
            });
        }
        for cast in &self.outcome.casts {
            ending::add_to(&mut hosting.credits, cast.player, |it| it.casts = it.casts.saturating_add(1));
        }
    }

    fn add_loops(&mut self) {
        let State { players, edits, hosting, totals, .. } = &mut self.state;
        hosting.edits.extend(edits.drain(..).map(ShapedEdit::from));
        Trails::add_fills_and_wipes(players, &self.territory, &mut hosting.edits);
        // A seat that is used again starts from nothing.
        for player in players.iter().filter(|player| !player.life.is_out && player.life.most_land == 0) {
            let team = player.team;
            totals
                .iter_mut()
                .filter(|it| it.team == team)
                .for_each(|it| *it = Standing { team, ..Standing::default() });
        }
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
        if let Some(trails) = &rules.parts.trails {
            trails.count_land(players, &self.territory, &mut self.trails, outcome);
        }
        outcome.tidy();
    }

    fn judge(&mut self) {
        if self.state.hosting.verdict.is_some() {
            return self.finish(EndReason::Stopped);
        }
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

    fn has_parts(&self) -> bool {
        self.rules_version >= 3
    }

    /// The mines, items, runners and warnings, in order of id.
    pub fn things(&self) -> &[Thing] {
        &self.state.field.things
    }

    /// The trails, by tile.
    pub fn trails(&self) -> &TrailLayer {
        &self.trails
    }

    /// Under trails, what everyone who has played did, the largest first. It has the first 20,000 of those who left.
    pub fn records(&self) -> Vec<Record> {
        let seated = self.state.players.iter().filter(|player| player.life.most_land > 0);
        let seated = seated.map(|player| Record::of(player, self.territory.score(player.team)));
        let mut records: Vec<_> = seated.chain(self.state.field.records.iter().cloned()).collect();
        records.sort_by_key(|record| std::cmp::Reverse((record.land, record.most_land)));
        records
    }

    /// The thing with this id.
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

    /// The one team that has rank 1 in a finished match. A draw has none, and nor has a match that was abandoned or
    /// that failed.
    pub fn winner(&self) -> Option<Team> {
        if self.state.phase != Phase::Finished || *self.ranking() == Ranking::Draw {
            return None;
        }
        match self.standings()[..] {
            [_, Standing { rank: 1, .. }, ..] | [] => None,
            [first, ..] => Some(first.team),
        }
    }

    /// The teams, best first.
    pub fn standings(&self) -> Vec<Standing> {
        ending::rank(&self.state.totals, &self.territory, self.ranking())
    }

    fn ranking(&self) -> &Ranking {
        match (self.state.end_reason, &self.state.hosting.verdict) {
            (Some(EndReason::Abandoned | EndReason::Failed), _) => &Ranking::Draw,
            (_, Some((ranking, _))) => ranking,
            (_, None) => &Ranking::ByScore,
        }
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
        let gear = players().flat_map(|player| [player.body.digest(), player.gear.digest(), player.life.digest()]);
        gear.fold(fold(fold(sum, self.state.field.digest()), self.trails.checksum()), fold)
    }
}
