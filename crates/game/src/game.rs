//! A match, and all that can be read of it.

use std::{borrow::Cow, collections::BTreeMap};

use paintwar_territory::{Board, Engine, Team, TeamChange, Territory, Tick};

use crate::{
    Abilities, Credit, EndReason, Error, Mode, Outcome, Phase, Player, PlayerId, RULES_VERSION, Ranking, Referee,
    Rules, Rulings, Scored, Standing, Thing,
    checksum::fold,
    core::{Core, Progress},
    credits::Credits,
    error::invalid,
    judge,
    parts::Parts,
    seats, standings,
};

/// One match. [`Game::apply`] takes its commands, and [`Game::step`] runs a tick.
pub struct Game {
    pub(crate) core: Core,
    pub(crate) parts: Parts,
}

impl Game {
    pub(crate) fn new(mut rules: Rules, parts: Parts, board: &Board, seed: u64, engine: Engine) -> Result<Self, Error> {
        let territory = Territory::new(board, engine)?;
        if rules.referee != Referee::None {
            // A team that the referee adds later has no seats.
            rules.seated_teams = territory.teams().to_vec();
        }
        rules.check(territory.teams().len())?;
        let (phase, phase_ends_at) = match rules.mode {
            Mode::Hosted if rules.min_players > 0 => (Phase::Lobby, None),
            Mode::Hosted if rules.duration_ticks > 0 => (Phase::Playing, Some(rules.duration_ticks)),
            Mode::Hosted => (Phase::Playing, None),
            Mode::Played { .. } => (Phase::Lobby, None),
        };
        let progress = Progress {
            phase,
            phase_ends_at,
            end_reason: None,
            verdict: None,
            players: Vec::new(),
            last_player: 0,
            last_thing: 0,
            totals: territory.teams().iter().map(|&team| Standing { team, ..Standing::default() }).collect(),
            credits: Credits::default(),
            edits: Vec::new(),
            taken_seq: 0,
            waiting_seq: 0,
            bases_changed: false,
            rulings: Rulings::default(),
        };
        let core = Core::new(rules, RULES_VERSION, seed, territory, progress);
        let (best, goal) = (judge::lead(&core).0, core.rules.winning_score);
        if goal > 0 && best >= goal {
            return invalid(format!("the map is won at tick 0: a team starts with {best} points, and {goal} win"));
        }
        Self::assemble(core, parts)
    }

    pub(crate) fn assemble(core: Core, mut parts: Parts) -> Result<Self, Error> {
        parts.try_for_each(|part| part.check(&core))?;
        parts.for_each_mut(|part| part.prepare(&core));
        Ok(Self { core, parts })
    }

    /// A match with no avatars, which takes a host's edits. Unless it has `min_players`, it is in play from tick 0.
    /// Of `rules`, only the tick rate,
    /// the seats, the timer, overtime and how it is scored count.
    pub fn hosted(board: &Board, rules: &Rules, engine: Engine) -> Result<Self, Error> {
        let mut board = Cow::Borrowed(board);
        for &team in &rules.seated_teams {
            board.to_mut().add_team(team)?;
        }
        let mut seated_teams = rules.seated_teams.clone();
        seated_teams.sort_unstable();
        seated_teams.dedup();
        let rules = Rules {
            scored: rules.scored,
            min_players: rules.min_players,
            seated_teams,
            tick_rate: rules.tick_rate,
            players_per_team: rules.players_per_team,
            drop_in: rules.players_per_team > 0,
            duration_ticks: rules.duration_ticks,
            overtime_ticks: rules.overtime_ticks,
            winning_score: rules.winning_score,
            ..Rules::default()
        };
        Self::new(rules, Parts::default(), &board, 0, engine)
    }

    /// The rules that every match has.
    pub fn rules(&self) -> &Rules {
        &self.core.rules
    }

    /// The optional rules that this match uses, with their state.
    pub fn parts(&self) -> &Parts {
        &self.parts
    }

    /// The version of the rules that the match began with, and keeps.
    pub fn rules_version(&self) -> u16 {
        self.core.rules_version
    }

    /// The seed that made the map, and that bots draw on.
    pub fn seed(&self) -> u64 {
        self.core.seed
    }

    /// The board.
    #[inline]
    pub fn territory(&self) -> &Territory {
        &self.core.territory
    }

    /// The last tick that ran.
    pub fn tick(&self) -> Tick {
        self.core.territory.tick()
    }

    /// Where the match is in its life.
    pub fn phase(&self) -> Phase {
        self.core.progress.phase
    }

    /// The tick at which the phase ends, if it has a clock.
    pub fn phase_ends_at(&self) -> Option<Tick> {
        self.core.progress.phase_ends_at
    }

    /// The seated players, in order of id.
    pub fn players(&self) -> &[Player] {
        &self.core.progress.players
    }

    /// The seated players who have avatars: all of them, unless the match is hosted.
    pub fn avatars(&self) -> &[Player] {
        if self.rules().is_hosted() { &[] } else { self.players() }
    }

    /// A seated player.
    pub fn player(&self, id: PlayerId) -> Option<&Player> {
        self.core.player(id).ok()
    }

    /// What a player can do in the next tick.
    #[inline]
    pub fn abilities(&self, player: &Player) -> Abilities {
        let mut abilities = Abilities::under(self.rules());
        self.parts.for_each(|part| part.adjust(player, &mut abilities));
        abilities
    }

    /// What the parts have on the board, in order of id.
    pub fn things(&self) -> Vec<Thing<'_>> {
        let mut things = Vec::new();
        self.parts.for_each(|part| part.add_things(&self.core, &mut things));
        things.sort_by_key(|thing| thing.id);
        things
    }

    /// A team's score: its tiles, or its points if the match is scored by those.
    pub fn score(&self, team: Team) -> u32 {
        self.core.score(team)
    }

    /// What the last tick did to each team, in order of team, with its [score](Self::score) and the change in that.
    pub fn team_changes(&self) -> Cow<'_, [TeamChange]> {
        let of_tiles = &self.territory().changes().teams;
        if self.rules().scored == Scored::Tiles {
            return Cow::Borrowed(of_tiles);
        }
        let mut changes: BTreeMap<_, _> = of_tiles.iter().map(|change| (change.team, *change)).collect();
        let points_before = &self.outcome().rulings.points_before;
        for &team in points_before.keys() {
            changes.entry(team).or_insert(TeamChange { team, ..TeamChange::default() });
        }
        for (team, change) in &mut changes {
            change.score = self.score(*team);
            change.delta = points_before.get(team).map_or(0, |&before| change.score.wrapping_sub(before) as i32);
        }
        Cow::Owned(changes.into_values().collect())
    }

    /// What a referee has decided so far.
    pub fn rulings(&self) -> &Rulings {
        &self.core.progress.rulings
    }

    /// The teams that no referee has eliminated, in order.
    pub fn teams_still_in(&self) -> impl Iterator<Item = Team> {
        self.core.teams_still_in()
    }

    /// The teams that a newcomer may join, in order.
    pub fn open_teams(&self) -> Vec<Team> {
        seats::open_teams(&self.core)
    }

    /// Whether [`Command::Judge`](crate::Command::Judge) would end the match or begin its overtime.
    pub fn awaits_judgement(&self) -> bool {
        judge::judgement(&self.core).is_some()
    }

    /// Whether its referee has ended it, though it has yet to be judged.
    pub fn has_verdict(&self) -> bool {
        self.core.progress.verdict.is_some()
    }

    /// The number of seats.
    pub fn capacity(&self) -> u32 {
        self.core.capacity()
    }

    /// What the last tick did to the players.
    pub fn outcome(&self) -> &Outcome {
        &self.core.outcome
    }

    /// Why the match ended, once it has.
    pub fn end_reason(&self) -> Option<EndReason> {
        self.core.progress.end_reason
    }

    /// The one team that has rank 1 in a finished match. A draw has none, and nor has a match that was abandoned or
    /// that failed.
    pub fn winner(&self) -> Option<Team> {
        if self.phase() != Phase::Finished || *self.ranking() == Ranking::Draw {
            return None;
        }
        match self.standings()[..] {
            [_, Standing { rank: 1, .. }, ..] | [] => None,
            [only] if self.rulings().eliminated.contains_key(&only.team) => None,
            [first, ..] => Some(first.team),
        }
    }

    /// The teams, best first.
    pub fn standings(&self) -> Vec<Standing> {
        let scored = self.core.progress.totals.iter().map(|&total| Standing { score: self.score(total.team), ..total });
        standings::rank(scored.collect(), self.rulings(), self.ranking())
    }

    fn ranking(&self) -> &Ranking {
        match (self.end_reason(), &self.core.progress.verdict) {
            (Some(EndReason::Abandoned | EndReason::Failed), _) => &Ranking::Draw,
            (_, Some((ranking, _))) => ranking,
            (_, None) => &Ranking::ByScore,
        }
    }

    /// What the players, and those that a host's edits named, have done, in order of player.
    pub fn credits(&self) -> &[Credit] {
        &self.core.progress.credits.0
    }

    /// What the host added to the result.
    pub fn result_data(&self) -> Option<&str> {
        let (_, data) = self.core.progress.verdict.as_ref()?;
        if data.is_empty() { None } else { Some(data) }
    }

    /// Whether the match has taken edits or actions from its referee that no tick has run yet.
    pub fn has_waiting_edits(&self) -> bool {
        let progress = &self.core.progress;
        !progress.edits.is_empty() || !progress.rulings.waiting.is_empty() || progress.waiting_seq > 0
    }

    /// What the host's edits of the last tick cost, unless none has run since the game was made or loaded.
    pub fn last_edit_cost(&self) -> Option<u64> {
        self.core.last_edit_cost
    }

    /// The host's number for the last edits that a tick has taken, or 0.
    pub fn edit_seq(&self) -> u64 {
        self.core.progress.taken_seq
    }

    /// The host's number for the last edits that wait for the next tick, if they have one.
    pub fn waiting_edit_seq(&self) -> Option<u64> {
        let seq = self.core.progress.waiting_seq;
        if seq > 0 && self.end_reason().is_none() { Some(seq) } else { None }
    }

    /// Whether a base has been added or removed since tick 0.
    pub fn have_bases_changed(&self) -> bool {
        self.core.progress.bases_changed
    }

    /// A digest of the board, the phase, the avatars and the parts, which journals keep for each tick.
    pub fn checksum(&self) -> u32 {
        let mut sum = fold(self.territory().checksum(), [self.phase() as u32]);
        for player in self.players() {
            let step = player.progress << 3 | (player.facing as u32) << 1 | u32::from(player.is_out);
            let offset = (player.offset[0] as u32) << 16 ^ player.offset[1] as u32;
            sum = fold(sum, [player.id, player.x << 16 | player.y, step, offset]);
            sum = fold(sum, player.ready_at.iter().copied());
        }
        self.parts.for_each(|part| sum = fold(sum, [part.checksum()]));
        self.rulings().add_to_checksum(sum)
    }
}
