//! One bot: it keeps a plan, follows it a tile at a time, and makes a new one when that runs out.

use paintwar_game::{BotLevel, Command, Dice, Direction, Game, Player};
use paintwar_territory::{Cell, Enclosure, State, Tick};

use crate::{
    aim,
    dangers::Dangers,
    expand, fence,
    goals::{self, Pursuit},
    hazards, items, ladder,
    routes::{Point, distance},
    situation::{Goal, Plan, Situation, Tools},
};

/// How often a bot looks up from its plan for something more pressing.
const REVIEW_TICKS: Tick = 6;
/// How long a bot with nothing to do waits before it looks again.
const IDLE_TICKS: Tick = 5;
/// The most tiles that one route may search.
const ROUTE_TILES: u32 = 12_000;

pub struct Pilot {
    pub heeds_goals: bool,
    /// The referee's goal that it is after, if any.
    pursuit: Option<Pursuit>,
    level: BotLevel,
    dice: Dice,
    plan: Plan,
    /// The way to the next waypoint, last step first.
    path: Vec<Point>,
    /// The tile for which it has chosen its next turn.
    steered_for: Option<Point>,
    review_at: Tick,
    wait_until: Tick,
    has_chosen: bool,
    /// Whether its controls were reversed when it last steered.
    was_reversed: bool,
}

impl Pilot {
    pub fn new(level: BotLevel, dice: Dice) -> Self {
        let plan = Plan { goal: Goal::Expand, waypoints: Vec::new() };
        Self {
            heeds_goals: true,
            pursuit: None,
            level,
            dice,
            plan,
            path: Vec::new(),
            steered_for: None,
            review_at: 0,
            wait_until: 0,
            has_chosen: false,
            was_reversed: false,
        }
    }

    pub fn play(
        &mut self,
        game: &Game,
        player: &Player,
        dangers: &Dangers,
        tools: &mut Tools,
        commands: &mut Vec<Command>,
    ) {
        if !std::mem::replace(&mut self.has_chosen, true)
            && let Some(choice) = self.choose_weapon(game, player)
        {
            return commands.push(choice);
        }
        let (from, is_reversed) = (player.next_tile(), self.makes_up_for_reversal(game, player));
        let is_moving = player.speed > 0 || player.velocity != [0, 0];
        let has_turned = is_moving && self.steered_for == Some(from) && self.was_reversed == is_reversed;
        if has_turned || game.tick() < self.wait_until {
            return;
        }
        let mut now = Situation::new(game, dangers, player, self.level);
        if now.abilities.gait.is_held {
            return;
        }
        self.steered_for = Some(from);
        self.was_reversed = is_reversed;
        let direction = self.steer(&now, tools);
        if direction.is_none() {
            self.wait_until = game.tick() + 1 + self.dice.below(IDLE_TICKS);
        }
        if game.rules().free_movement.is_some() {
            now.facing = direction.unwrap_or(player.facing);
        }
        let direction = if is_reversed { direction.map(Direction::opposite) } else { direction };
        if direction != player.controls.held {
            commands.push(Command::Move { player: player.id, direction, seq: None });
        }
        commands.extend(items::to_use(&now));
        commands.extend(aim::choose(&now, &self.plan, &self.path, tools, &mut self.dice));
    }

    fn steer(&mut self, now: &Situation, tools: &mut Tools) -> Option<Direction> {
        // An easy bot stops to think now and then.
        if self.level == BotLevel::Easy && self.dice.below(16) == 0 {
            return None;
        }
        // A dash may have skipped a few steps.
        if let Some(skipped) = self.path.iter().rev().take(8).position(|&place| place == now.from) {
            self.path.truncate(self.path.len() - skipped - 1);
        }
        let is_broken = |&next: &Point| distance(next, now.from) != 1 || now.cell(next).is_blocked();
        let is_taken = |&end: &Point| {
            self.plan.goal == Goal::Expand && now.is_enemy(now.cell(end)) && !now.can_claim(now.cell(end))
        };
        if self.path.last().is_some_and(is_broken) || self.path.first().is_some_and(is_taken) {
            self.path.clear();
        }
        // A fence that has come loose encloses nothing.
        if self.plan.goal == Goal::Fence && now.cell(now.player.tile()) == Cell::new(now.player.team, State::Loose) {
            (self.plan.goal, self.plan.waypoints, self.path) = (Goal::Expand, Vec::new(), Vec::new());
        }
        if tools.routes.budget > 0 {
            self.follow_goals(now);
            self.review(now, tools);
            self.find_path(now, tools);
        }
        if hazards::is_feared(now, now.from) {
            let order = self.random_order();
            hazards::escape(now, tools, order, &mut self.path);
        } else if self.path.last().is_some_and(|&next| hazards::is_feared(now, next)) {
            self.path.clear();
        }
        Direction::ALL.into_iter().find(|direction| self.path.last() == Some(&direction.from(now.from, 1)))
    }

    /// It breaks ties, so that no corner of the board suits the bots better than another.
    fn random_order(&mut self) -> [Direction; 4] {
        let mut order = Direction::ALL;
        self.dice.shuffle(&mut order);
        order
    }

    /// A bot that stands in for a person leaves the choice to that person.
    fn choose_weapon(&mut self, game: &Game, player: &Player) -> Option<Command> {
        let choice = game.parts().weapons.as_ref()?.of(player.id)?;
        if !player.bot || choice.has_fired {
            return None;
        }
        let skills = (0..).zip(&game.rules().skills);
        let weapons: Vec<u8> =
            skills.filter(|(_, skill)| skill.traits.is_weapon).map(|(position, _)| position).collect();
        Some(Command::Choose { player: player.id, skill: weapons[self.dice.below(weapons.len() as u32) as usize] })
    }

    /// Whether it has noticed that its controls are reversed.
    fn makes_up_for_reversal(&self, game: &Game, player: &Player) -> bool {
        let tenths = match self.level {
            BotLevel::Easy => 30,
            BotLevel::Normal => 12,
            BotLevel::Hard => 5,
        };
        let Some(statuses) = &game.parts().statuses else { return false };
        let ticks_to_notice = tenths * game.rules().tick_rate / 10;
        statuses.of(player.id).any(|(active, status)| status.reverses && game.tick() >= active.since + ticks_to_notice)
    }

    /// Drops what it was doing when its goal has moved.
    fn follow_goals(&mut self, now: &Situation) {
        let pursuit = if self.heeds_goals { goals::choose(now.game, now.player) } else { None };
        if pursuit.map(|it| it.area) != self.pursuit.map(|it| it.area) {
            self.plan = Plan { goal: Goal::Expand, waypoints: Vec::new() };
            self.path.clear();
        }
        self.pursuit = pursuit;
    }

    /// Finds the way into its goal, or to work within it. Returns false if there is no way on foot.
    fn pursue(&mut self, pursuit: Pursuit, now: &Situation, tools: &mut Tools, order: [Direction; 4]) -> bool {
        self.plan.goal = Goal::Expand;
        if let Some(own_paint) = goals::way_back(pursuit, now, tools, order) {
            tools.routes.trace(now.territory, own_paint, &mut self.path);
            return true;
        }
        let area = pursuit.area;
        if area.contains(now.from.0, now.from.1) {
            if let Some(target) = goals::work_within(area, now, tools, order) {
                tools.routes.trace(now.territory, target, &mut self.path);
            }
            return true;
        }
        let limit = (64 * distance(now.from, goals::nearest_in(area, now.from))).clamp(3000, ROUTE_TILES);
        let Some(end) = tools.routes.seek_area(now.territory, now.from, area, order, limit) else { return false };
        tools.routes.trace(now.territory, end, &mut self.path);
        true
    }

    fn review(&mut self, now: &Situation, tools: &mut Tools) {
        if self.level == BotLevel::Easy || now.game.tick() < self.review_at {
            return;
        }
        self.review_at = now.game.tick() + REVIEW_TICKS;
        let was_urgent = matches!(self.plan.goal, Goal::Repair(_) | Goal::Cut(_) | Goal::Fetch);
        let calm = || was_urgent.then_some(Plan { goal: Goal::Expand, waypoints: Vec::new() });
        let pressing = match self.pursuit {
            Some(Pursuit { is_pressing: true, .. }) => None,
            Some(_) => ladder::repair(now, tools),
            None => ladder::most_pressing(now, self.plan.goal, tools),
        };
        if let Some(plan) = pressing.or_else(calm) {
            let is_same = plan.waypoints.last().is_some() && plan.waypoints.last() == self.plan.waypoints.last();
            if !is_same {
                self.path.clear();
            }
            self.plan = plan;
        }
    }

    fn find_path(&mut self, now: &Situation, tools: &mut Tools) {
        if !self.path.is_empty() {
            return;
        }
        let order = self.random_order();
        if self.follow_waypoints(now, tools, order) {
            return;
        }
        if let Some(pursuit) = self.pursuit
            && self.pursue(pursuit, now, tools, order)
        {
            return;
        }
        if now.territory.enclosure() != Enclosure::Off
            && let Some(waypoints) = fence::plan(now, &mut self.dice)
        {
            self.plan = Plan { goal: Goal::Fence, waypoints };
            if self.follow_waypoints(now, tools, order) {
                return;
            }
        }
        self.plan.goal = Goal::Expand;
        if let Some(target) = expand::nearby(now, tools, order) {
            tools.routes.trace(now.territory, target, &mut self.path);
        } else if let Some(target) = expand::far_away(now, &mut self.dice) {
            self.plan.waypoints.push(target);
            self.follow_waypoints(now, tools, order);
        }
    }

    /// Finds the way to the next waypoint that is still ahead and can be reached.
    fn follow_waypoints(&mut self, now: &Situation, tools: &mut Tools, order: [Direction; 4]) -> bool {
        while let Some(&goal) = self.plan.waypoints.last() {
            let slack = match self.plan.goal {
                Goal::Cut(reach) => reach,
                Goal::Expand | Goal::Fence | Goal::Fetch | Goal::Repair(_) => u32::from(now.cell(goal).is_blocked()),
            };
            if distance(now.from, goal) > slack {
                let limit = (64 * distance(now.from, goal)).clamp(1000, ROUTE_TILES);
                let Some(end) = tools.routes.seek(now.territory, (now.from, goal), slack, order, limit) else { break };
                tools.routes.trace(now.territory, end, &mut self.path);
                return true;
            }
            self.plan.waypoints.pop();
            // A fence is closed as soon as it is back on its own land.
            if self.plan.goal == Goal::Fence && self.plan.waypoints.len() == 1 && now.is_mine(now.from) {
                break;
            }
        }
        self.plan.waypoints.clear();
        false
    }
}
