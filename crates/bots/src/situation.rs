//! What the pilot and the planners share: what a bot decides from, what it decides, and the tools for it.

use paintwar_game::{Abilities, BotLevel, Direction, Game, Player, Skill, TimedStatus, parts::statuses::Status};
use paintwar_territory::{Cell, State, Territory, analysis::Analyser};

use crate::{
    dangers::Dangers,
    routes::{Point, Routes},
};

/// What the bots of a match share.
pub struct Tools {
    pub analyser: Analyser,
    pub routes: Routes,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    Expand,
    Fence,
    /// Pick up an item.
    Fetch,
    /// It would save this many tiles.
    Repair(u32),
    /// Get within this many steps of a rival's neck.
    Cut(u32),
}

pub struct Plan {
    pub goal: Goal,
    /// The tiles to pass through, last first.
    pub waypoints: Vec<Point>,
}

/// What a bot decides from.
pub struct Situation<'a> {
    pub game: &'a Game,
    pub territory: &'a Territory,
    pub dangers: &'a Dangers,
    pub player: &'a Player,
    pub abilities: Abilities,
    pub level: BotLevel,
    /// The tile at which it can next turn.
    pub from: Point,
    /// The way that a skill used now would be turned.
    pub facing: Direction,
}

impl<'a> Situation<'a> {
    pub fn new(game: &'a Game, dangers: &'a Dangers, player: &'a Player, level: BotLevel) -> Self {
        let (territory, abilities) = (game.territory(), game.abilities(player));
        Self { game, territory, dangers, player, abilities, level, from: player.next_tile(), facing: player.facing }
    }

    /// The kinds of the statuses that a skill or an item gives.
    pub fn kinds_of(&self, given: &[TimedStatus]) -> impl Iterator<Item = &Status> {
        let kinds = self.game.parts().statuses.as_ref().map_or(&[][..], |statuses| &statuses.kinds);
        given.iter().filter_map(|timed| kinds.get(usize::from(timed.status)))
    }
    #[inline]
    pub fn cell(&self, (x, y): Point) -> Cell {
        self.territory.cell(x, y).unwrap_or(Cell::WALL)
    }

    #[inline]
    pub fn is_mine(&self, place: Point) -> bool {
        self.cell(place) == Cell::new(self.player.team, State::Connected)
    }

    #[inline]
    pub fn is_enemy(&self, cell: Cell) -> bool {
        cell.owner().is_some_and(|owner| owner != self.player.team)
    }

    #[inline]
    pub fn touches_mine(&self, place: Point) -> bool {
        Direction::ALL.iter().any(|direction| self.is_mine(direction.from(place, 1)))
    }

    /// Whether walking onto such a tile paints it.
    #[inline]
    pub fn can_claim(&self, cell: Cell) -> bool {
        cell.is_bare_floor() || self.game.rules().walking_takes_enemy_paint && self.is_enemy(cell)
    }

    pub fn has_mines(&self) -> bool {
        self.game.parts().mines.is_some()
    }

    pub fn rivals(&self) -> impl Iterator<Item = &Player> {
        self.game
            .players()
            .iter()
            .filter(|other| other.team != self.player.team && !self.game.rulings().benched.contains_key(&other.id))
    }

    /// The skills that are this player's, each with its position.
    pub fn skills(&self) -> impl Iterator<Item = (u8, &Skill)> {
        let all = (0..).zip(&self.game.rules().skills);
        let choice = self.game.parts().weapons.as_ref().and_then(|weapons| weapons.of(self.player.id));
        all.filter(move |(position, skill)| !skill.traits.is_weapon || choice.is_some_and(|it| it.skill == *position))
    }

    pub fn is_base(&self, (x, y): Point) -> bool {
        let Some(team) = self.cell((x, y)).owner() else { return false };
        self.territory.bases().iter().any(|base| base.team == team && base.rect.contains(x, y))
    }
}
