//! A territory's size, rules, bases and teams.

use crate::{Base, Board, Enclosure, Error, Rect, Scoring, Team, Tick};

pub(crate) struct Layout {
    pub width: u32,
    pub height: u32,
    pub grace_ticks: Tick,
    pub enclosure: Enclosure,
    pub scoring: Scoring,
    pub bases: Vec<Base>,
    /// In order of number.
    pub teams: Vec<Team>,
    /// In the order in which they came, so that a team keeps its position when another joins.
    pub by_position: Vec<Team>,
    /// By team number.
    positions: Vec<Option<u16>>,
}

impl Layout {
    /// `baseless` are teams that have had a base, and have none now.
    pub fn of(board: &Board, baseless: &[Team]) -> Result<Self, Error> {
        let mut layout = Self {
            width: board.width(),
            height: board.height(),
            grace_ticks: board.grace_ticks(),
            enclosure: board.enclosure(),
            scoring: board.scoring(),
            bases: board.bases().to_vec(),
            teams: Vec::new(),
            by_position: Vec::new(),
            positions: Vec::new(),
        };
        board
            .bases()
            .iter()
            .map(|base| base.team)
            .chain(baseless.iter().chain(&board.named_teams).copied())
            .for_each(|team| layout.add_team(team));
        if layout.teams.is_empty() {
            return Err(Error::BaseCount);
        }
        match board.painters.iter().find(|&&team| layout.position(team).is_none()) {
            Some(&team) => Err(Error::NoBase(team)),
            None => Ok(layout),
        }
    }

    pub fn add_team(&mut self, team: Team) {
        if let Err(place) = self.teams.binary_search(&team) {
            self.teams.insert(place, team);
            self.positions.resize(self.positions.len().max(usize::from(team) + 1), None);
            self.positions[usize::from(team)] = Some(self.by_position.len() as u16);
            self.by_position.push(team);
        }
    }

    #[inline]
    pub fn position(&self, team: Team) -> Option<u16> {
        *self.positions.get(usize::from(team))?
    }

    pub fn highest_team(&self) -> Team {
        self.teams.last().copied().unwrap_or(0)
    }

    pub fn baseless_teams(&self) -> Vec<Team> {
        let mut has_base = vec![false; self.positions.len()];
        self.bases.iter().for_each(|base| has_base[usize::from(base.team)] = true);
        self.teams.iter().copied().filter(|&team| !has_base[usize::from(team)]).collect()
    }

    pub fn whole(&self) -> Rect {
        Rect::new(0, 0, self.width, self.height)
    }
}
