//! The server's rules of movement, in the same integers. `clients/vectors.json` holds them to the game's results.

use std::collections::BTreeMap;

use paintwar_protocol::{Cast, ClientMessage, Dir, Level, Player, Status};
use paintwar_territory::{Cell, State};

use crate::Mirror;

type Pair = [i32; 2];

const TILE: i32 = 1000;
const CLEARANCE: i32 = 150;
const GRID_DEAD_ZONE: i32 = 300;
const WAYS: [Pair; 4] = [[0, -1], [0, 1], [-1, 0], [1, 0]];
const DIRS: [Dir; 4] = [Dir::Up, Dir::Down, Dir::Left, Dir::Right];
/// How much loose paint a predicted tile may join up.
const MAX_JOINED: usize = 256;

fn ahead([x, y]: Pair, [dx, dy]: Pair, tiles: i32) -> Pair {
    [x + dx * tiles, y + dy * tiles]
}

fn way_of(dir: Dir) -> Option<Pair> {
    DIRS.iter().position(|&known| known == dir).map(|at| WAYS[at])
}

fn nearest([x, y]: Pair) -> Option<Pair> {
    ([x, y] != [0, 0]).then(|| if y.abs() > x.abs() { [0, y.signum()] } else { [x.signum(), 0] })
}

fn square([x, y]: Pair) -> i32 {
    x * x + y * y
}

#[derive(Clone, Copy, Default)]
pub struct Controls {
    held: Option<Pair>,
    /// The last direction sent, until a step has been taken or tried that way.
    tapped: Option<Pair>,
    stick: Pair,
}

#[derive(Clone, Default)]
pub struct Avatar {
    pub tick: u32,
    pub controls: Controls,
    tile: Pair,
    facing: Pair,
    speed: i32,
    progress: i32,
    offset: Pair,
    /// By the position of a status, the tick at which it ends; and of a skill, the tick at which it is ready.
    until: Vec<u32>,
    ready_at: Vec<u32>,
}

impl Avatar {
    /// A player some ticks after it was listed.
    pub fn listed(player: &Player, ticks: u32) -> Self {
        let (ticks, body) = (ticks.min(1000) as i32, player.body.unwrap_or_default());
        Self {
            tile: [player.x as i32, player.y as i32],
            facing: way_of(player.facing).unwrap_or(WAYS[0]),
            speed: player.speed as i32,
            progress: (player.progress as i32 + player.speed as i32 * ticks).min(TILE),
            offset: ahead([body.x, body.y], [body.dx, body.dy], ticks).map(|off| off.clamp(-TILE / 2, TILE / 2)),
            ..Self::default()
        }
    }

    /// The client's own, if it is on the board and in view.
    pub fn of(mirror: &Mirror, tick: u32) -> Option<Self> {
        let (welcome, (listed, me)) = (mirror.welcome(), mirror.listing(mirror.welcome().player?)?);
        let active = mirror.gear(me.id).map_or(&[][..], |gear| &gear.statuses);
        let until = |status: &Status| active.iter().find(|it| it.name == status.name).map_or(0, |it| it.until);
        // Out of view, the tiles that it would walk on are not known.
        mirror.cell(me.x, me.y)?;
        mirror.life(me.id).is_none_or(|life| life.alive && !life.waits).then(|| Self {
            tick,
            until: welcome.statuses.iter().map(until).collect(),
            ready_at: welcome.skills.iter().map(|skill| mirror.ready_at(me.id, &skill.name)).collect(),
            ..Self::listed(&me, tick.saturating_sub(listed))
        })
    }

    pub fn pose(&self) -> (Pair, Dir) {
        let place = ahead(ahead(self.offset, self.tile, TILE), self.facing, self.progress);
        (place, DIRS[WAYS.iter().position(|&way| way == self.facing).unwrap_or(0)])
    }
}

pub struct Motion<'a> {
    pub avatar: Avatar,
    pub painted: Vec<(u32, u32)>,
    mirror: &'a Mirror,
    team: u16,
    level: usize,
    /// The tiles that earlier steps have changed, and that this one does.
    changed: BTreeMap<Pair, Cell>,
    edits: Vec<(Pair, Cell)>,
}

impl<'a> Motion<'a> {
    pub fn new(mirror: &'a Mirror, avatar: Avatar) -> Self {
        let (team, player) = (mirror.welcome().team.unwrap_or(0), mirror.welcome().player.unwrap_or(0));
        let (level, (painted, changed, edits)) =
            (mirror.gear(player).map_or(1, |it| it.level as usize), Default::default());
        Self { avatar, painted, mirror, team, level, changed, edits }
    }

    /// The inputs are taken in the last of the ticks.
    pub fn run_to<'m>(&mut self, tick: u32, inputs: impl Iterator<Item = &'m ClientMessage>) {
        self.avatar.tick = self.avatar.tick.max(tick.saturating_sub(256));
        (self.avatar.tick + 1..tick).for_each(|_| self.step(std::iter::empty()));
        if self.avatar.tick < tick {
            self.step(inputs);
        }
    }

    pub fn step<'m>(&mut self, inputs: impl Iterator<Item = &'m ClientMessage>) {
        let (rules, mut casting) = (&self.mirror.welcome().rules, None);
        self.avatar.tick += 1;
        for input in inputs {
            if let ClientMessage::Move(input) = input {
                self.hold(way_of(input.dir));
            } else if let ClientMessage::Steer(input) = input {
                self.steer(input.thousandths().map(i32::from));
            } else if let ClientMessage::Cast(input) = input {
                casting = casting.or(self.ready_skill(&input.skill).map(|skill| (skill, input)));
            }
        }
        let Avatar { controls, speed, .. } = &mut self.avatar;
        let wanted = match rules.free_movement {
            true => controls.held.or(controls.tapped.take()),
            false => controls.tapped.filter(|_| *speed == 0 && casting.is_some() && !rules.trails),
        };
        self.avatar.facing = self.intended(wanted).filter(|_| !self.is_held()).unwrap_or(self.avatar.facing);
        casting.into_iter().for_each(|(skill, input)| self.cast(skill, input));
        if rules.free_movement {
            self.glide()
        } else {
            self.walk()
        }
        self.commit();
    }

    fn cell(&self, tile: Pair) -> Option<Cell> {
        self.changed.get(&tile).copied().or_else(|| self.mirror.cell(tile[0] as u32, tile[1] as u32))
    }

    fn is_floor(&self, tile: Pair) -> bool {
        self.cell(tile).is_some_and(|cell| !cell.is_blocked())
    }

    fn base_at(&self, [x, y]: Pair) -> Option<u16> {
        let holds = |start: u32, len: u32, at: i32| (at as u32).wrapping_sub(start) < len;
        self.mirror.bases().iter().find(|it| holds(it.x, it.w, x) && holds(it.y, it.h, y)).map(|base| base.team)
    }

    fn under(&self) -> impl Iterator<Item = &'a Status> {
        let statuses = self.mirror.welcome().statuses.iter().zip(&self.avatar.until);
        statuses.filter(|(_, until)| **until > self.avatar.tick).map(|(status, _)| status)
    }

    fn at_level(&self) -> Option<&Level> {
        self.mirror.welcome().levels.get(self.level.wrapping_sub(1))
    }

    fn is_held(&self) -> bool {
        self.under().any(|status| status.speed_factor == 0)
    }

    fn intended(&self, way: Option<Pair>) -> Option<Pair> {
        way.map(|way| if self.under().any(|status| status.reverses) { ahead([0, 0], way, -1) } else { way })
    }

    fn hold(&mut self, way: Option<Pair>) {
        let (controls, back) = (&mut self.avatar.controls, ahead([0, 0], self.avatar.facing, -1));
        let is_second_turn = self.mirror.welcome().rules.trails && controls.tapped.is_some() && way == Some(back);
        if way.is_some() && way != controls.held && !is_second_turn {
            controls.tapped = way;
        }
        (controls.held, controls.stick) = (way, ahead([0, 0], way.unwrap_or_default(), TILE));
    }

    fn steer(&mut self, stick: Pair) {
        let rules = &self.mirror.welcome().rules;
        if !rules.free_movement {
            return self.hold(nearest(stick.map(|axis| if axis.abs() < GRID_DEAD_ZONE { 0 } else { axis })));
        }
        let stick = if square(stick) < (rules.dead_zone as i32).pow(2) { [0, 0] } else { stick };
        self.avatar.controls =
            Controls { held: nearest(stick), tapped: nearest(stick).or(self.avatar.controls.tapped), stick };
    }

    fn pace(&self) -> i32 {
        let (rules, cell) = (&self.mirror.welcome().rules, self.cell(self.avatar.tile).unwrap_or(Cell::NEUTRAL));
        let by_paint = match cell.owner() {
            Some(owner) if owner != self.team => rules.enemy_paint_speed,
            Some(_) if cell.state() == State::Connected || rules.trails => rules.own_paint_speed,
            _ => rules.speed,
        };
        let factors =
            self.at_level().map(|it| it.speed_factor).into_iter().chain(self.under().map(|it| it.speed_factor));
        factors.fold(by_paint, |speed, factor| (speed.saturating_mul(factor) / 1000).min(8000)) as i32
    }

    fn walk(&mut self) {
        let (is_held, start) = (self.is_held(), self.avatar.tile);
        if is_held || self.avatar.speed > 0 && !self.is_floor(ahead(start, self.avatar.facing, 1)) {
            (self.avatar.speed, self.avatar.progress) = (0, 0);
        }
        if self.avatar.speed == 0 && !is_held {
            self.set_off();
        }
        self.avatar.progress += self.avatar.speed;
        if self.avatar.progress < TILE {
            self.claim(start, false);
        }
        while self.avatar.progress >= TILE {
            self.avatar.progress -= TILE;
            self.claim(ahead(self.avatar.tile, self.avatar.facing, 1), true);
            self.set_off();
        }
    }

    fn set_off(&mut self) {
        let (wanted, facing) = (self.avatar.controls.tapped.take().or(self.avatar.controls.held), self.avatar.facing);
        let mut way = self.intended(wanted);
        if self.mirror.welcome().rules.trails {
            way = way.filter(|&way| way != ahead([0, 0], facing, -1)).or(Some(facing));
        }
        self.avatar.facing = way.unwrap_or(facing);
        self.avatar.speed =
            if way.is_some_and(|way| self.is_floor(ahead(self.avatar.tile, way, 1))) { self.pace() } else { 0 };
        if self.avatar.speed == 0 {
            self.avatar.progress = 0;
        }
    }

    fn glide(&mut self) {
        let (rules, speed, start) = (&self.mirror.welcome().rules, self.pace(), self.avatar.tile);
        let (stick, offset) = (self.intended(Some(self.avatar.controls.stick)).unwrap_or_default(), self.avatar.offset);
        let to_centre = offset.map(|off| -off.clamp(-speed / 2, speed / 2));
        let is_along = |axis: usize| stick[1 - axis].abs() * TILE <= stick[axis].abs() * rules.lane_assist as i32;
        let step = match stick {
            [0, 0] if square(offset) <= (rules.settle as i32).pow(2) => to_centre,
            [0, 0] => [0, 0],
            _ if is_along(0) => [stick[0].signum() * speed, to_centre[1]],
            _ if is_along(1) => [to_centre[0], stick[1].signum() * speed],
            _ => stick.map(|it| (i64::from(it * speed) * 1000 / (i64::from(square(stick)) * 1_000_000).isqrt()) as i32),
        };
        for axis in 0..2 {
            let (mut from, mut to) = (offset[axis], offset[axis] + step[axis]);
            loop {
                let (sign, mut next) = (to.signum(), self.avatar.tile);
                next[axis] += sign;
                if !self.is_floor(next) {
                    to = sign * to.abs().min(CLEARANCE.max(sign * from - CLEARANCE)).min(TILE / 2);
                }
                if to.abs() <= TILE / 2 {
                    break;
                }
                (from, to) = (from - sign * TILE, to - sign * TILE);
                self.claim(next, true);
            }
            self.avatar.offset[axis] = to;
        }
        if self.avatar.tile == start {
            self.claim(start, false);
        }
    }

    /// Puts the avatar on a tile, and paints it as arriving or standing there does.
    fn claim(&mut self, tile: Pair, has_arrived: bool) {
        let (rules, cell) = (&self.mirror.welcome().rules, self.cell(tile).unwrap_or(Cell::WALL));
        let is_taken = has_arrived && cell.is_painted() && cell.team() != self.team && rules.walking_takes_enemy_paint;
        self.avatar.tile = tile;
        if rules.trails {
            self.painted
                .extend((has_arrived && cell.owner() != Some(self.team)).then_some((tile[0] as u32, tile[1] as u32)));
        } else if cell.is_bare_floor() || is_taken {
            self.edits.push((tile, Cell::new(self.team, State::Loose)));
        }
    }

    fn ready_skill(&self, name: &str) -> Option<usize> {
        let at = self.mirror.welcome().skills.iter().position(|skill| skill.name == name)?;
        let is_locked = self.under().any(|status| status.locks_skills.iter().any(|locked| locked == name));
        (self.avatar.ready_at[at] <= self.avatar.tick && !is_locked).then_some(at)
    }

    fn cast(&mut self, at: usize, input: &Cast) {
        let (welcome, Avatar { tile, facing, tick, .. }) = (self.mirror.welcome(), self.avatar.clone());
        let skill = &welcome.skills[at];
        let grown = welcome.upgrades.iter().rfind(|it| it.skill == skill.name && it.level as usize <= self.level);
        let (reach, pattern) = grown.map_or((skill.reach, &skill.pattern), |it| (it.reach, &it.pattern));
        let line: Vec<Pair> = (1..=reach as i32).map(|tiles| ahead(tile, facing, tiles)).collect();
        if skill.effect == "dash" {
            let open = line.iter().take_while(|&&next| self.is_floor(next)).count();
            line[..open].iter().for_each(|&next| self.claim(next, true));
        } else if skill.effect == "teleport" {
            let open = line.iter().take_while(|&&next| self.cell(next).is_some_and(|cell| cell != Cell::WALL));
            let can_land =
                |next: &&Pair| self.is_floor(**next) && self.base_at(**next).is_none_or(|it| it == self.team);
            let Some(&landing) = open.filter(can_land).last() else { return };
            (self.avatar.speed, self.avatar.progress) = (0, 0);
            self.claim(landing, true);
        }
        let is_on_board = |[x, y]: &&Pair| (*x as u32) < welcome.width && (*y as u32) < welcome.height;
        let aim = input.x.zip(input.y).map(|(x, y)| [x as i32, y as i32]);
        let target = aim.or(line.iter().rfind(is_on_board).copied()).unwrap_or(tile);
        for &[right, down] in pattern.as_chunks().0 {
            self.hit(ahead(ahead(target, [-facing[1], facing[0]], right), facing, -down), &skill.effect);
        }
        for dose in welcome.doses.iter().filter(|dose| dose.skill == skill.name) {
            let untils = welcome.statuses.iter().zip(&mut self.avatar.until);
            untils
                .filter(|(it, until)| it.name == dose.status && **until <= tick)
                .for_each(|it| *it.1 = tick + dose.ticks);
        }
        let factor = self.at_level().map_or(1000, |level| level.cooldown_factor);
        self.avatar.ready_at[at] = tick + ((u64::from(skill.cooldown_ticks) * u64::from(factor) / 1000) as u32).max(1);
    }

    fn hit(&mut self, tile: Pair, effect: &str) {
        let Some(cell) = self.cell(tile) else { return };
        let is_enemy = cell.is_painted() && cell.team() != self.team;
        let new = match effect {
            "hit" | "erase" if is_enemy => Cell::NEUTRAL,
            "hit" if cell == Cell::OBSTACLE => Cell::NEUTRAL,
            "hit" | "paint" if is_enemy || cell.is_bare_floor() => Cell::new(self.team, State::Loose),
            "destroy" if !cell.is_blocked() => Cell::DESTROYED,
            "block" if !cell.is_blocked() => Cell::OBSTACLE,
            "mend" if cell == Cell::DESTROYED => Cell::NEUTRAL,
            _ => return,
        };
        self.edits.push((tile, new));
    }

    /// Makes the tick's edits, and connects the paint that they join to the team's own.
    fn commit(&mut self) {
        let (connected, mut joining) = (Cell::new(self.team, State::Connected), Vec::new());
        for (tile, cell) in std::mem::take(&mut self.edits) {
            let is_blocked_now = self.changed.get(&tile).is_some_and(|it| it.is_blocked()) && cell.is_painted();
            if self.base_at(tile).is_none() && !is_blocked_now {
                self.changed.insert(tile, cell);
                self.painted.extend(cell.is_painted().then_some((tile[0] as u32, tile[1] as u32)));
                joining.push(tile);
            }
        }
        let mut left = MAX_JOINED;
        while let Some(tile) = joining.pop().filter(|_| left > 0) {
            let around = WAYS.map(|way| ahead(tile, way, 1));
            let is_cut_off = self.cell(tile).is_some_and(|cell| cell.owner() == Some(self.team) && cell != connected);
            if is_cut_off && around.iter().any(|&next| self.cell(next) == Some(connected)) {
                self.changed.insert(tile, connected);
                joining.extend(around);
                left -= 1;
            }
        }
    }
}
