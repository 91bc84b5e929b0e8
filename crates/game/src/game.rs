//! A match, and all that can be read of it.

use paintwar_territory::{Board, Engine, Team, Territory, Tick};

use crate::{
    Abilities, Credit, EndReason, Error, Mode, Outcome, Phase, Player, PlayerId, RULES_VERSION, Ranking, Rules,
    Standing, Thing,
    checksum::fold,
    core::{Core, Progress},
    credits::Credits,
    error::invalid,
    parts::Parts,
    standings,
};

/// One match. [`Game::apply`] takes its commands, and [`Game::step`] runs a tick.
pub struct Game {
    pub(crate) core: Core,
    pub(crate) parts: Parts,
}

impl Game {
    pub(crate) fn new(rules: Rules, parts: Parts, board: &Board, seed: u64, engine: Engine) -> Result<Self, Error> {
        let territory = Territory::new(board, engine)?;
        rules.check(territory.teams().len())?;
        let (best, goal) = (standings::lead(&territory).0, rules.winning_score);
        if goal > 0 && best >= goal {
            return invalid(format!("the map is won at tick 0: a team starts with {best} points, and {goal} win"));
        }
        let (phase, phase_ends_at) = match rules.mode {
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
        };
        Self::assemble(Core::new(rules, RULES_VERSION, seed, territory, progress), parts)
    }

    pub(crate) fn assemble(core: Core, mut parts: Parts) -> Result<Self, Error> {
        parts.try_for_each(|part| part.check(&core))?;
        parts.for_each_mut(|part| part.prepare(&core));
        Ok(Self { core, parts })
    }

    /// A match with no avatars, which is in play from tick 0 and takes a host's edits. Of `rules`, only the tick rate,
    /// the seats, the timer, overtime and the winning score count.
    pub fn hosted(board: &Board, rules: &Rules, engine: Engine) -> Result<Self, Error> {
        let rules = Rules {
            tick_rate: rules.tick_rate,
            players_per_team: rules.players_per_team,
            drop_in: rules.players_per_team > 0,
            duration_ticks: rules.duration_ticks,
            overtime_ticks: rules.overtime_ticks,
            winning_score: rules.winning_score,
            ..Rules::default()
        };
        Self::new(rules, Parts::default(), board, 0, engine)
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
            [first, ..] => Some(first.team),
        }
    }

    /// The teams, best first.
    pub fn standings(&self) -> Vec<Standing> {
        standings::rank(&self.core.progress.totals, self.territory(), self.ranking())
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

    /// Whether the match has taken edits from its host that no tick has run yet.
    pub fn has_waiting_edits(&self) -> bool {
        !self.core.progress.edits.is_empty() || self.core.progress.waiting_seq > 0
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
        sum
    }
}
