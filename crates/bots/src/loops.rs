//! A bot under trails. At each tile it does the first that applies: run home, cut a tail, go on with its loop.

use paintwar_game::{
    BotLevel, Command, Dice, Direction, Game, Player,
    parts::trails::{Life, Trails},
};

use crate::{
    aim,
    dangers::Dangers,
    goals, items,
    routes::{Point, distance},
    situation::{Goal, Plan, Situation, Tools},
};

/// The most tiles that a search for the way home visits.
const HOME_TILES: u32 = 2500;
/// How far it looks along a line for the edge of its land.
const SIGHT: u32 = 80;
/// Rivals further off than this are no threat, and no prey.
const RANGE: u32 = 60;

/// How a level plays.
struct Style {
    /// The longest side of a loop.
    longest: u32,
    /// How many loops it weighs.
    tries: u32,
    /// How many steps nearer than any rival to its tail it keeps to home, if it watches them at all.
    caution: Option<u32>,
    /// How far it goes for a tail.
    hunting: u32,
    /// Whether it grows towards its nearest rival, to pick a fight.
    is_raider: bool,
}

pub struct Looper {
    pub heeds_goals: bool,
    level: BotLevel,
    style: Style,
    dice: Dice,
    /// The sides of its loop that are still to walk, last first.
    legs: Vec<(Direction, u32)>,
    /// The way home, last step first, once it has turned for it.
    path: Vec<Point>,
    steered_for: Option<Point>,
}

impl Looper {
    pub fn new(level: BotLevel, mut dice: Dice) -> Self {
        let is_raider = level == BotLevel::Normal && dice.below(2) == 0;
        let mut style = match level {
            BotLevel::Easy => Style { longest: 7, tries: 1, caution: None, hunting: 0, is_raider },
            BotLevel::Normal => Style { longest: 14, tries: 3, caution: Some(0), hunting: 8, is_raider },
            BotLevel::Hard => Style { longest: 30, tries: 10, caution: Some(3), hunting: 14, is_raider },
        };
        if is_raider {
            style.hunting *= 3;
            style.tries = 8;
        }
        Self { heeds_goals: true, level, style, dice, legs: Vec::new(), path: Vec::new(), steered_for: None }
    }

    pub fn play(
        &mut self,
        game: &Game,
        player: &Player,
        dangers: &Dangers,
        tools: &mut Tools,
        commands: &mut Vec<Command>,
    ) {
        let from = player.next_tile();
        if player.is_out {
            self.forget_the_way();
            self.steered_for = None;
            if life_of(game, player).death.is_some_and(|death| game.tick() + 1 >= death.back_at) {
                commands.push(Command::Move { player: player.id, direction: None, seq: None });
            }
            return;
        }
        if self.steered_for.replace(from) == Some(from) {
            return;
        }
        let now = Situation::new(game, dangers, player, self.level);
        let wanted = self.steer(&now, tools);
        let way = wanted.filter(|&way| is_safe(&now, way)).or_else(|| self.swerve(&now)).unwrap_or(player.facing);
        let way = if now.abilities.gait.is_reversed { way.opposite() } else { way };
        if player.controls.held != Some(way) {
            commands.push(Command::Move { player: player.id, direction: Some(way), seq: None });
        }
        commands.extend(items::to_use(&now));
        let plan = Plan { goal: Goal::Expand, waypoints: Vec::new() };
        commands.extend(aim::choose(&now, &plan, &[from], tools, &mut self.dice));
    }

    fn forget_the_way(&mut self) {
        self.legs.clear();
        self.path.clear();
    }

    fn steer(&mut self, now: &Situation, tools: &mut Tools) -> Option<Direction> {
        let (life, is_home) = (life_of(now.game, now.player), owns(now, now.from));
        if is_home && !life.trail.is_empty() {
            self.forget_the_way();
        }
        let rivals: Vec<&Player> =
            now.rivals().filter(|it| !it.is_out && distance(it.tile(), now.from) < RANGE).collect();
        let tail = || life.trail.iter().rev().step_by(2).copied().chain([now.from]);
        let threat =
            rivals.iter().flat_map(|it| tail().map(|tile| distance(tile, it.tile()))).min().unwrap_or(u32::MAX);
        if let Some((steps, tile)) = self.prey(now, &rivals).filter(|&(steps, _)| is_home || steps + 1 < threat) {
            self.forget_the_way();
            let nearer = |way: &Direction| distance(way.from(now.from, 1), tile) < steps && is_safe(now, *way);
            return [now.facing].into_iter().chain(Direction::ALL).find(nearer);
        }
        if !is_home && self.style.caution.is_some_and(|caution| threat <= steps_home(now) + caution) {
            self.legs.clear();
        }
        if is_home && self.legs.is_empty() {
            let room = rivals.iter().map(|it| distance(it.tile(), now.from)).min().unwrap_or(RANGE);
            self.plan_loop(now, room);
        }
        if let Some((way, steps)) = self.legs.pop() {
            self.legs.extend((steps > 1).then_some((way, steps - 1)));
            return Some(way);
        }
        self.head_home(now, tools)
    }

    /// The nearest tile of a tail that it can reach before that tail's owner is home, and how far that is.
    fn prey(&self, now: &Situation, rivals: &[&Player]) -> Option<(u32, Point)> {
        let chances = rivals.iter().filter_map(|rival| {
            let life = life_of(now.game, rival);
            let (steps, tile) = life.trail.iter().map(|&tile| (distance(tile, now.from), tile)).min()?;
            // A raider bets that its prey will draw more of its loop before it turns for home.
            let is_in_time = self.style.is_raider || steps <= 2 || steps <= distance(rival.tile(), life.home) * 2 / 3;
            (steps > 0 && steps <= self.style.hunting && is_in_time && distance(tile, rival.tile()) > 1)
                .then_some((steps, tile))
        });
        chances.min()
    }

    /// Tries some rectangles on the edge of its land, no larger than the nearest rival leaves room for.
    fn plan_loop(&mut self, now: &Situation, room: u32) {
        let longest = self.style.longest.min(4 + room / 2);
        // A trail must come home, so a goal is reached a loop at a time.
        let goal = if self.heeds_goals { goals::choose(now.game, now.player) } else { None };
        let rivals = now.rivals().filter(|rival| self.style.is_raider && !rival.is_out);
        let quarry = rivals.map(|rival| rival.tile()).min_by_key(|&tile| distance(tile, now.from));
        let steps_to_goal = |place: Point| {
            let target = goal.map(|goal| goals::nearest_in(goal.area, place)).or(quarry);
            target.map_or(0, |target| distance(target, place))
        };
        let rectangle = |_| {
            let out = Direction::ALL[self.dice.below(4) as usize];
            let along = Direction::ALL[(out as usize & 2 ^ 2) + self.dice.below(2) as usize];
            let (depth, length) = (2 + self.dice.below(longest - 1), 2 + self.dice.below(longest - 1));
            let inside = (1..SIGHT).take_while(|&tiles| owns(now, out.from(now.from, tiles))).count() as u32;
            let (start, far) = (out.from(now.from, inside), along.from(out.from(now.from, inside + depth), length));
            if out == now.facing.opposite() || now.cell(far).is_blocked() {
                return None;
            }
            let sample = |n: u32| along.from(out.from(start, 1 + depth * (n % 4) / 4), length * (n / 4) / 4);
            let gain = (0..16).filter(|&n| !owns(now, sample(n))).count() as u32 * depth * length;
            let back = along.from(start, length);
            let steps = inside + 2 * depth + length + if owns(now, back) { 0 } else { length };
            let pull = if steps_to_goal(far) < steps_to_goal(now.from) { 4 } else { 1 };
            Some((gain * pull / steps, [(out.opposite(), depth), (along, length), (out, inside + depth)]))
        };
        self.path.clear();
        self.legs = (0..self.style.tries)
            .filter_map(rectangle)
            .max_by_key(|(gain, _)| *gain)
            .map_or(Vec::new(), |it| it.1.into());
    }

    fn head_home(&mut self, now: &Situation, tools: &mut Tools) -> Option<Direction> {
        if owns(now, now.from) {
            return Some(now.facing);
        }
        let is_stale = self.path.last().is_none_or(|&next| distance(next, now.from) != 1) || !owns(now, self.path[0]);
        if is_stale {
            self.path.clear();
            let (mut home, mut order) = (None, Direction::ALL);
            self.dice.shuffle(&mut order);
            tools.routes.explore_avoiding(
                now.territory,
                now.from,
                order,
                HOME_TILES,
                |place| is_barred(now, place),
                |place, _| {
                    home = owns(now, place).then_some(place);
                    home.is_none()
                },
            );
            home.into_iter().for_each(|home| tools.routes.trace(now.territory, home, &mut self.path));
        }
        // With none in range, it heads for where its land last was.
        let goal = self.path.pop().unwrap_or(life_of(now.game, now.player).home);
        Direction::ALL
            .into_iter()
            .filter(|&way| is_safe(now, way))
            .min_by_key(|way| distance(way.from(now.from, 1), goal))
    }

    /// Any way that does not kill it, and the one with the longest run ahead.
    fn swerve(&mut self, now: &Situation) -> Option<Direction> {
        self.forget_the_way();
        let run = |way: &Direction| {
            (1..8).map(|tiles| way.from(now.from, tiles)).take_while(|&it| !is_barred(now, it)).count()
        };
        Direction::ALL.into_iter().filter(|&way| is_safe(now, way)).max_by_key(run)
    }
}

fn trails(game: &Game) -> &Trails {
    game.parts().trails.as_ref().expect("a looper plays only under trails")
}

fn life_of<'a>(game: &'a Game, player: &Player) -> &'a Life {
    trails(game).life_of(player.id).expect("every seated player has a life")
}

fn owns(now: &Situation, place: Point) -> bool {
    now.cell(place).owner() == Some(now.player.team)
}

fn is_barred(now: &Situation, place: Point) -> bool {
    now.cell(place).is_blocked()
        || trails(now.game).layer().owner(place) == Some(now.player.team)
        || place == now.facing.opposite().from(now.from, 1)
}

fn is_safe(now: &Situation, way: Direction) -> bool {
    !is_barred(now, way.from(now.from, 1))
}

/// About how far home is: along a line where it can see it, and otherwise back to where it left.
fn steps_home(now: &Situation) -> u32 {
    let back = distance(now.from, life_of(now.game, now.player).home) + 2;
    let ways = Direction::ALL.into_iter().filter(|&way| way != now.facing.opposite());
    ways.filter_map(|way| (1..back).find(|&tiles| owns(now, way.from(now.from, tiles)))).fold(back, u32::min)
}
