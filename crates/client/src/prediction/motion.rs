//! The client's own avatar in the ticks that the server has yet to confirm. It moves by the game's own code.

use paintwar_motion::{Avatar, Direction, FULL, FreeMovement, Gait, Speeds, TILE_PROGRESS};
use paintwar_protocol::{Cast, ClientMessage, Dir, Level, Player, Status};

use super::ground::PredictedGround;
use crate::Mirror;

/// A place in thousandths of a tile, and a facing.
pub type Pose = ([i32; 2], Dir);

/// In the order of [`Direction::ALL`].
const DIRS: [Dir; 4] = [Dir::Up, Dir::Down, Dir::Left, Dir::Right];
/// After a longer silence, only this many ticks are run to find out what the player holds.
const MAX_CATCH_UP: u32 = 256;

fn direction_of(dir: Dir) -> Option<Direction> {
    Direction::ALL.into_iter().find(|&direction| DIRS[direction as usize] == dir)
}

/// A player's avatar some ticks after it was listed.
pub fn avatar_of(player: &Player, ticks: u32) -> Avatar {
    let (ticks, body) = (ticks.min(1000), player.body.unwrap_or_default());
    let offset = [body.x + body.dx * ticks as i32, body.y + body.dy * ticks as i32];
    Avatar {
        speed: player.speed,
        progress: (player.progress + player.speed * ticks).min(TILE_PROGRESS),
        offset: offset.map(|offset| offset.clamp(-FULL / 2, FULL / 2)),
        ..Avatar::at((player.x, player.y), direction_of(player.facing).unwrap_or_default())
    }
}

pub fn pose_of(avatar: &Avatar) -> Pose {
    let ([x, y], [across, down]) = (avatar.position(), avatar.facing.unit());
    let progress = avatar.progress as i32;
    ([x + across * progress, y + down * progress], DIRS[avatar.facing as usize])
}

/// The client's own player at the end of a tick.
#[derive(Clone)]
pub struct OwnPlayer {
    pub tick: u32,
    pub avatar: Avatar,
    /// By the position of a status, the tick at which it ends.
    status_ends: Vec<u32>,
    /// By the position of a skill, the tick at which it is ready.
    ready_at: Vec<u32>,
}

impl OwnPlayer {
    /// As the mirror has it, if it is on the board and in view.
    pub fn of(mirror: &Mirror, tick: u32) -> Option<Self> {
        let welcome = mirror.welcome();
        let (listed_at, me) = mirror.listing(welcome.player?)?;
        // Out of view, the tiles that it would walk on are not known.
        mirror.cell(me.x, me.y)?;
        if mirror.life(me.id).is_some_and(|life| !life.alive || life.waits) {
            return None;
        }
        let active = mirror.gear(me.id).map_or(&[][..], |gear| &gear.statuses);
        let end_of = |status: &Status| active.iter().find(|it| it.name == status.name).map_or(0, |it| it.until);
        Some(Self {
            tick,
            avatar: avatar_of(&me, tick.saturating_sub(listed_at)),
            status_ends: welcome.statuses.iter().map(end_of).collect(),
            ready_at: welcome.skills.iter().map(|skill| mirror.ready_at(me.id, &skill.name)).collect(),
        })
    }
}

/// Runs ticks for the client's own player alone.
pub struct Motion<'a> {
    pub own: OwnPlayer,
    pub ground: PredictedGround<'a>,
    mirror: &'a Mirror,
    /// From 1.
    level: usize,
}

impl<'a> Motion<'a> {
    pub fn new(mirror: &'a Mirror, own: OwnPlayer) -> Self {
        let gear = mirror.gear(mirror.welcome().player.unwrap_or(0));
        Self { own, ground: PredictedGround::new(mirror), mirror, level: gear.map_or(1, |gear| gear.level as usize) }
    }

    pub fn pose(&self) -> Pose {
        pose_of(&self.own.avatar)
    }

    /// The inputs are taken in the last of the ticks.
    pub fn run_to<'m>(&mut self, tick: u32, inputs: impl Iterator<Item = &'m ClientMessage>) {
        self.own.tick = self.own.tick.max(tick.saturating_sub(MAX_CATCH_UP));
        while self.own.tick + 1 < tick {
            self.step(std::iter::empty());
        }
        if self.own.tick < tick {
            self.step(inputs);
        }
    }

    pub fn step<'m>(&mut self, inputs: impl Iterator<Item = &'m ClientMessage>) {
        self.own.tick += 1;
        let gait = self.gait();
        self.ground.paints = self.paints();
        let mut casting = None;
        for input in inputs {
            if let ClientMessage::Move(input) = input {
                self.own.avatar.hold(direction_of(input.dir), gait);
            } else if let ClientMessage::Steer(input) = input {
                let stick = input.thousandths().map(i32::from);
                match gait.free {
                    Some(free) => self.own.avatar.steer(free.read(stick)),
                    None => self.own.avatar.hold(Direction::of_stick(stick), gait),
                }
            } else if let ClientMessage::Cast(input) = input
                && casting.is_none()
            {
                casting = self.ready_skill(&input.skill).map(|skill| (skill, input));
            }
        }
        self.own.avatar.turn_on_the_spot(casting.is_some(), gait);
        if let Some((skill, input)) = casting {
            self.cast(skill, input);
        }
        // A skill may have put its user under a status.
        let gait = self.gait();
        self.ground.speeds = self.speeds();
        self.ground.paints = self.paints();
        self.own.avatar.advance(gait, &mut self.ground);
        self.ground.land_edits();
    }

    fn statuses(&self) -> impl Iterator<Item = &'a Status> {
        let all = self.mirror.welcome().statuses.iter().zip(&self.own.status_ends);
        all.filter(|(_, end)| **end > self.own.tick).map(|(status, _)| status)
    }

    fn paints(&self) -> bool {
        self.statuses().all(|status| !status.stops_painting)
    }

    fn level(&self) -> Option<&Level> {
        self.mirror.welcome().levels.get(self.level.wrapping_sub(1))
    }

    fn gait(&self) -> Gait {
        let rules = &self.mirror.welcome().rules;
        let free = FreeMovement { dead_zone: rules.dead_zone, lane_assist: rules.lane_assist, settle: rules.settle };
        Gait {
            free: if rules.free_movement { Some(free) } else { None },
            never_stops: rules.trails,
            is_held: self.statuses().any(|status| status.speed_factor == 0),
            is_reversed: self.statuses().any(|status| status.reverses),
        }
    }

    fn speeds(&self) -> Speeds {
        let rules = &self.mirror.welcome().rules;
        let mut speeds =
            Speeds { neutral: rules.speed, own_paint: rules.own_paint_speed, enemy_paint: rules.enemy_paint_speed };
        if let Some(level) = self.level() {
            speeds.scale(level.speed_factor);
        }
        for status in self.statuses() {
            speeds.scale(status.speed_factor);
        }
        speeds
    }

    /// The position of a skill, if it can be used in this tick.
    fn ready_skill(&self, name: &str) -> Option<usize> {
        let position = self.mirror.welcome().skills.iter().position(|skill| skill.name == name)?;
        let is_locked = self.statuses().any(|status| status.locks_skills.iter().any(|locked| locked == name));
        if is_locked || self.own.ready_at[position] > self.own.tick { None } else { Some(position) }
    }

    fn cast(&mut self, position: usize, input: &Cast) {
        let welcome = self.mirror.welcome();
        let skill = &welcome.skills[position];
        let upgrade = welcome.upgrades.iter().rfind(|it| it.skill == skill.name && it.level as usize <= self.level);
        let (reach, pattern) = upgrade.map_or((skill.reach, &skill.pattern), |it| (it.reach, &it.pattern));
        let (avatar, ground) = (&mut self.own.avatar, &mut self.ground);
        if skill.effect == "dash" {
            avatar.dash(reach, ground);
        } else if skill.effect == "teleport" {
            // With nowhere to land, nothing is spent.
            let Some(length) = avatar.jump_length(reach, |tile| ground.is_wall(tile), |tile| ground.can_land(tile))
            else {
                return;
            };
            avatar.jump(length, ground);
        } else {
            let mut line = (0..=reach).map(|tiles| avatar.facing.from(avatar.tile(), tiles));
            let straight_ahead = line.rfind(|&(x, y)| x < welcome.width && y < welcome.height);
            let target = input.x.zip(input.y).or(straight_ahead).unwrap_or(avatar.tile());
            for &[right, down] in pattern.as_chunks().0 {
                ground.hit(avatar.facing.turn_pattern(target, right, down), &skill.effect);
            }
        }

        let tick = self.own.tick;
        for given in welcome.doses.iter().filter(|given| given.skill == skill.name) {
            for (status, end) in welcome.statuses.iter().zip(&mut self.own.status_ends) {
                if status.name == given.status && *end <= tick {
                    *end = tick + given.ticks;
                }
            }
        }
        let factor = self.level().map_or(1000, |level| level.cooldown_factor);
        let cooldown = u64::from(skill.cooldown_ticks) * u64::from(factor) / 1000;
        self.own.ready_at[position] = tick + (cooldown as u32).max(1);
    }
}
