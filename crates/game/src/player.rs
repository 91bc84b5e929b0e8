use paintwar_territory::{Cell, Op, State, Team, Tick};
use serde::{Deserialize, Serialize};

use crate::{
    Body, Gear, Life, Rules,
    parts::trails::Step,
    parts::{at_rank, free_movement::FULL, things::centre},
    turn::Turn,
};

/// A player's number in its match, from 1. It is never used again.
pub type PlayerId = u32;

/// The progress at which a player arrives on the next tile.
pub const TILE_PROGRESS: u32 = 1000;

/// A way to walk or face.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// Towards row 0.
    Up,
    /// Away from row 0.
    Down,
    /// Towards column 0.
    Left,
    /// Away from column 0.
    Right,
}

impl Direction {
    /// All four.
    pub const ALL: [Self; 4] = [Self::Up, Self::Down, Self::Left, Self::Right];

    /// The place that lies `tiles` this way. Past the top or left edge it wraps to a place off any board.
    #[inline]
    pub fn from(self, (x, y): (u32, u32), tiles: u32) -> (u32, u32) {
        match self {
            Self::Up => (x, y.wrapping_sub(tiles)),
            Self::Down => (x, y.wrapping_add(tiles)),
            Self::Left => (x.wrapping_sub(tiles), y),
            Self::Right => (x.wrapping_add(tiles), y),
        }
    }

    /// One step this way, across and down.
    pub fn unit(self) -> [i32; 2] {
        [[0, -1], [0, 1], [-1, 0], [1, 0]][self as usize]
    }

    /// The way back.
    pub fn opposite(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }

    /// The one that is nearest to a step across and down, unless that is no step. A tie goes across.
    pub fn nearest(step: [i32; 2]) -> Option<Self> {
        let axis = usize::from(step[1].unsigned_abs() > step[0].unsigned_abs());
        (step != [0, 0]).then(|| Self::along(axis, step[axis]))
    }

    /// 0 for across, and 1 for down.
    pub(crate) fn axis(self) -> usize {
        usize::from(matches!(self, Self::Up | Self::Down))
    }

    pub(crate) fn along(axis: usize, sign: i32) -> Self {
        [[Self::Left, Self::Right], [Self::Up, Self::Down]][axis][usize::from(sign > 0)]
    }
}

/// A seat and its avatar.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Player {
    /// Its number.
    pub id: PlayerId,
    /// Its team.
    pub team: Team,
    /// What others see.
    pub name: String,
    /// Whether no person is behind it.
    pub bot: bool,
    /// Whether a person is at the controls now.
    pub connected: bool,
    /// The column of the tile that it last arrived on.
    pub x: u32,
    /// The row of that tile.
    pub y: u32,
    /// The way it walks, or last tried to.
    pub facing: Direction,
    /// What its progress gains each tick; 0 while it stands.
    pub speed: u32,
    /// How far it is towards the next tile, out of [`TILE_PROGRESS`].
    pub progress: u32,
    /// The last input that a tick has taken.
    pub seq: u64,
    /// For each skill, the first tick in which it can act again.
    pub ready_at: Vec<Tick>,
    /// The direction that it goes on in.
    pub held: Option<Direction>,
    /// The last direction sent, until a step has been taken or tried that way, so that no tap is too quick to count.
    pub(crate) tapped: Option<Direction>,
    pub(crate) next_seq: u64,
    pub(crate) casting: Option<(u8, Option<(u32, u32)>)>,
    /// Where it is within its tile, under free movement. Its `speed` and `progress` then stay 0.
    #[serde(skip)]
    pub body: Body,
    /// Its level, weapon, items and statuses.
    #[serde(skip)]
    pub gear: Gear,
    /// Its trail, and whether it is alive.
    #[serde(skip)]
    pub life: Life,
}

impl Player {
    /// The tile that it last arrived on.
    pub fn tile(&self) -> (u32, u32) {
        (self.x, self.y)
    }

    /// The tile at which it can next turn: the one it is walking to, or the one it stands on.
    pub fn next_tile(&self) -> (u32, u32) {
        self.facing.from(self.tile(), u32::from(self.speed > 0))
    }

    /// Across and down, in thousandths of a tile from the centre of the first tile. A step on the grid is left out.
    pub fn position(&self) -> [i32; 2] {
        let centre = centre(self.tile());
        [centre[0] + self.body.offset[0], centre[1] + self.body.offset[1]]
    }

    pub(crate) fn hold(&mut self, direction: Option<Direction>, rules: &Rules) {
        // A client may repeat the key that is down, and that is no new tap.
        // Under trails, the second turn of a quick U-turn waits for the first.
        let is_second_turn =
            rules.parts.trails.is_some() && self.tapped.is_some() && direction == Some(self.facing.opposite());
        if direction.is_some() && direction != self.held && !is_second_turn {
            self.tapped = direction;
        }
        self.held = direction;
        if rules.parts.free_movement.is_some() {
            self.body.stick = direction.map_or([0, 0], |direction| direction.unit().map(|unit| unit * FULL));
        }
    }

    pub(crate) fn steer(&mut self, stick: [i32; 2]) {
        self.held = Direction::nearest(stick);
        (self.tapped, self.body.stick) = (self.held.or(self.tapped), stick);
    }

    fn intended(&self, direction: Option<Direction>, rules: &Rules) -> Option<Direction> {
        if self.gear.is_reversed(rules) { direction.map(Direction::opposite) } else { direction }
    }

    /// A player who is not in the middle of a step can turn and act in one tick.
    pub(crate) fn turn_on_the_spot(&mut self, rules: &Rules) {
        let wanted = match rules.parts.free_movement {
            Some(_) => self.held.or(std::mem::take(&mut self.tapped)),
            None => self.tapped.filter(|_| self.speed == 0 && self.casting.is_some() && rules.parts.trails.is_none()),
        };
        if let Some(facing) = self.intended(wanted, rules).filter(|_| !self.gear.is_held(rules)) {
            self.facing = facing;
        }
    }

    /// Its speed on the tile that it is on, in thousandths of a tile a tick.
    pub(crate) fn pace(&self, turn: &Turn) -> u32 {
        let rules = turn.rules;
        let by_paint = match turn.territory.cell(self.x, self.y) {
            Some(cell)
                if cell.owner() == Some(self.team)
                    && (cell.state() == State::Connected || rules.parts.trails.is_some()) =>
            {
                rules.own_paint_speed
            }
            Some(cell) if cell.owner().is_some_and(|owner| owner != self.team) => rules.enemy_paint_speed,
            _ => rules.speed,
        };
        let level = rules.parts.levels.as_ref().map(|levels| at_rank(&levels.steps, self.gear.rank).speed_factor);
        let factors = level.into_iter().chain(self.gear.under(rules).map(|status| status.speed_factor));
        factors.fold(by_paint, |speed, factor| (speed * factor / 1000).min(8 * TILE_PROGRESS))
    }

    /// One tick of walking from tile to tile.
    pub(crate) fn walk(&mut self, turn: &mut Turn) {
        let is_held = self.gear.is_held(turn.rules);
        if self.life.waits {
            // Its first move may go any way, even straight back.
            let Some(way) = self.intended(self.tapped.or(self.held), turn.rules) else { return };
            (self.facing, self.life.waits) = (way, false);
            turn.outcome.lives.push(self.id);
        }
        if is_held || self.speed > 0 && turn.floor_at(self.next_tile()).is_none() {
            (self.speed, self.progress) = (0, 0);
        }
        if self.speed == 0 && !is_held {
            self.set_off(turn);
        }
        self.progress += self.speed;
        let mut has_arrived = false;
        while self.progress >= TILE_PROGRESS {
            self.progress -= TILE_PROGRESS;
            self.arrive(self.next_tile(), turn);
            self.set_off(turn);
            has_arrived = true;
        }
        if !has_arrived {
            self.claim_underfoot(turn);
        }
    }

    pub(crate) fn dash(&mut self, tiles: u32, turn: &mut Turn) {
        for _ in 0..tiles {
            let next = self.facing.from(self.tile(), 1);
            if turn.floor_at(next).is_none() {
                break;
            }
            self.arrive(next, turn);
        }
    }

    fn set_off(&mut self, turn: &mut Turn) {
        let (wanted, has_trails) = (self.tapped.take().or(self.held), turn.rules.parts.trails.is_some());
        let mut direction = self.intended(wanted, turn.rules);
        if has_trails {
            direction = direction.filter(|&way| way != self.facing.opposite()).or(Some(self.facing));
        }
        self.facing = direction.unwrap_or(self.facing);
        let is_open = direction.is_some() && turn.floor_at(self.facing.from(self.tile(), 1)).is_some();
        turn.crashed.extend((has_trails && !is_open).then_some(self.id));
        self.speed = if is_open { self.pace(turn) } else { 0 };
        if self.speed == 0 {
            self.progress = 0;
        }
    }

    pub(crate) fn claim_underfoot(&self, turn: &mut Turn) {
        if turn.rules.parts.trails.is_none() {
            turn.edit(self.tile(), self.id, false, |cell| cell.is_bare_floor().then_some(Op::Paint(self.team)));
        }
    }

    pub(crate) fn arrive(&mut self, tile: (u32, u32), turn: &mut Turn) {
        let takes_any = turn.rules.walking_takes_enemy_paint;
        let can_claim = |cell: Cell| cell.is_bare_floor() || takes_any && !cell.is_blocked();
        match turn.rules.parts.trails {
            Some(_) => turn.steps.push(Step { player: self.id, from: self.tile(), to: tile, way: self.facing }),
            None => turn.edit(tile, self.id, false, |cell| can_claim(cell).then_some(Op::Paint(self.team))),
        }
        (self.x, self.y) = tile;
        if turn.rules.parts.items.is_some() {
            turn.visits.push((tile, self.id));
        }
    }
}
