//! Events: at a set time, places on the board are marked, and after a warning they are hit.

use paintwar_territory::{Rect, Territory, Tick};
use serde::{Deserialize, Serialize};

use super::{
    free_movement::FULL,
    impact::{Blow, is_within},
    statuses::{Context, Dose, DoseTable, check_doses},
    things::centre,
};
use crate::{
    Dice, Direction, Effect, Error, Moment, MomentKind, Rules, Thing, ThingKind, invalid,
    rules::MAX_TICKS,
    turn::Turn,
    units::{check_name, required, thousandths},
    within,
};

/// How far behind a sweep's front a player is still caught, beyond its own step: nobody walks through it.
const SWEEP_DEPTH: i64 = 1500;
/// What all the marks of one event may cover in a tick.
const MAX_TILES: u32 = 4096;

/// Something that happens to everyone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// What messages call it.
    pub name: String,
    /// How long before the end its places are marked.
    pub ticks_left: Tick,
    /// How often it comes again, or 0 for never.
    pub every_ticks: Tick,
    /// From marking to striking.
    pub warning_ticks: Tick,
    /// How many places.
    pub count: u32,
    /// What the places are.
    pub shape: EventShape,
    /// On their tiles.
    pub effect: Option<Effect>,
    /// On the players in them.
    pub inflicts: Vec<Dose>,
}

/// The places that an [`Event`] marks. Lengths are in thousandths of a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum EventShape {
    /// Discs, each hit all at once.
    Discs {
        /// From the centre of a tile.
        radius: u32,
    },
    /// Lanes that lie side by side, and are swept from one edge of the board to the other.
    Lanes {
        /// Across a lane.
        width: u32,
        /// Of the sweep, in a tick.
        speed: u32,
        /// How far it carries a player.
        push: u32,
    },
}

impl Event {
    /// A disc's radius, or half a lane's width, in thousandths of a tile.
    pub fn half_size(&self) -> u32 {
        match self.shape {
            EventShape::Discs { radius } => radius,
            EventShape::Lanes { width, .. } => width / 2,
        }
    }

    pub(crate) fn check(&self, rules: &Rules) -> Result<(), Error> {
        check_name(&self.name)?;
        check_doses(&self.inflicts, rules)?;
        within("warning_seconds, in ticks", self.warning_ticks, 1, MAX_TICKS)?;
        if self.every_ticks > 0 {
            within("every_seconds, in ticks", self.every_ticks, self.warning_ticks.max(rules.tick_rate), MAX_TICKS)?;
        }
        let side = within("a radius or half a width, in thousandths", self.half_size(), 1, 16_000)? / 500 + 1;
        let tiles = match self.shape {
            EventShape::Discs { .. } => side * side,
            EventShape::Lanes { speed, push, .. } => {
                within("push, in thousandths", push, 0, 16_000)?;
                side * within("tiles_per_second, in thousandths of a tile a tick", speed, 1, 2000)?.div_ceil(1000)
            }
        };
        within("count", self.count, 1, MAX_TILES / tiles)?;
        match self.effect {
            None | Some(Effect::Erase | Effect::Destroy | Effect::Block | Effect::Mend) => Ok(()),
            Some(Effect::Hit | Effect::Paint | Effect::Dash | Effect::Teleport | Effect::Mine) => {
                invalid("an event belongs to no team, so its `effect` is erase, destroy, block or mend")
            }
        }
    }

    pub(crate) fn is_due(&self, ticks_left: Tick) -> bool {
        self.ticks_left.checked_sub(ticks_left).is_some_and(|since| since.is_multiple_of(self.every_ticks))
    }

    pub(crate) fn mark(&self, event: u8, seed: u64, turn: &mut Turn) {
        let mut dice = Dice::new(seed ^ (u64::from(turn.tick) << 8 | u64::from(event)).rotate_left(20));
        let (sides, strikes_at) = ([turn.territory.width(), turn.territory.height()], turn.tick + self.warning_ticks);
        let direction = Direction::ALL[dice.below(4) as usize];
        for number in 0..self.count {
            let thing = match self.shape {
                EventShape::Discs { .. } => {
                    let position = centre(sides.map(|side| dice.below(side)).into());
                    Thing::new(ThingKind::Disc(event), position, (turn.tick, strikes_at))
                }
                EventShape::Lanes { speed, .. } => {
                    // Each lane lies somewhere in its own strip of the board.
                    let (axis, mut tile) = (direction.axis(), [0, 0]);
                    tile[axis] = if direction.unit()[axis] > 0 { 0 } else { sides[axis] - 1 };
                    tile[1 - axis] = (number * sides[1 - axis] + dice.below(sides[1 - axis])) / self.count;
                    let ends_at = strikes_at + (sides[axis] * FULL as u32).div_ceil(speed);
                    let kind = ThingKind::Lane { event, direction, caught: Vec::new() };
                    Thing::new(kind, centre(tile.into()), (strikes_at, ends_at))
                }
            };
            turn.field.add(thing, turn.outcome);
        }
    }

    /// The ticks from `now` until one of this event's things hits a position, if it has yet to.
    pub fn ticks_until_hit(&self, thing: &Thing, position: [i32; 2], now: Tick) -> Option<Tick> {
        match (self.shape, &thing.kind) {
            (EventShape::Lanes { speed, .. }, &ThingKind::Lane { direction, .. }) => {
                let along = self.place_in_lane(thing, direction, position)?.max(0) as u32;
                let (first, last) = (along.div_ceil(speed), (along + SWEEP_DEPTH as u32) / speed + 1);
                (now <= thing.starts_at + last).then(|| (thing.starts_at + first).saturating_sub(now))
            }
            _ => is_within(position, thing.position, self.half_size()).then(|| thing.ends_at.saturating_sub(now)),
        }
    }

    /// How far along a lane a position is, if it is in it.
    fn place_in_lane(&self, lane: &Thing, direction: Direction, position: [i32; 2]) -> Option<i64> {
        let (axis, from) = (direction.axis(), lane.position);
        let is_inside = position[1 - axis].abs_diff(from[1 - axis]) <= self.half_size();
        is_inside.then(|| i64::from((position[axis] - from[axis]) * direction.unit()[axis]))
    }

    fn act_on(&self, area: Rect, turn: &mut Turn, covers: impl Fn([i32; 2]) -> bool) {
        let Some(effect) = self.effect else { return };
        let tiles = (area.y..area.y + area.h).flat_map(|y| (area.x..area.x + area.w).map(move |x| (x, y)));
        tiles.filter(|&tile| covers(centre(tile))).for_each(|tile| turn.edit(tile, 0, false, |it| effect.on(it, 0)));
    }

    pub(crate) fn strike<'a>(&'a self, event: u8, disc: &Thing, turn: &mut Turn<'a>) {
        let covers = |position| is_within(position, disc.position, self.half_size());
        self.act_on(disc.area(turn.rules, turn.territory), turn, covers);
        turn.strike(Blow { doses: &self.inflicts, ..Blow::default() }, |spot| covers(spot.position));
        turn.outcome.moments.push(Moment { kind: MomentKind::Struck(event), player: 0, by: 0, tile: disc.tile() });
    }

    pub(crate) fn sweep<'a>(&'a self, lane: &mut Thing, turn: &mut Turn<'a>) {
        let (EventShape::Lanes { speed, push, .. }, &ThingKind::Lane { direction, ref caught, .. }) =
            (self.shape, &lane.kind)
        else {
            return;
        };
        let (speed, mut caught) = (i64::from(speed), caught.clone());
        let front = i64::from(turn.tick - lane.starts_at) * speed;
        let is_behind_front = |position, depth: i64| {
            self.place_in_lane(lane, direction, position).is_some_and(|at| at <= front && at > front - depth)
        };
        let area = strip_at(lane.area(turn.rules, turn.territory), direction, front, turn.territory);
        self.act_on(area, turn, |position| is_behind_front(position, speed));
        let blow = Blow { by: 0, doses: &self.inflicts, push: direction.unit().map(|unit| unit * push as i32) };
        turn.strike(blow, |spot| {
            let is_caught = is_behind_front(spot.position, speed + SWEEP_DEPTH) && !caught.contains(&spot.player);
            caught.extend(is_caught.then_some(spot.player));
            is_caught
        });
        if let ThingKind::Lane { caught: kept, .. } = &mut lane.kind {
            *kept = caught;
        }
    }
}

/// The few rows or columns of a lane that its front may have passed in the last tick.
fn strip_at(lane: Rect, direction: Direction, front: i64, territory: &Territory) -> Rect {
    let side = i64::from([territory.width(), territory.height()][direction.axis()]);
    let passed = front / i64::from(FULL);
    let first = if direction.unit()[direction.axis()] > 0 { passed - 2 } else { side - 1 - passed };
    let first = first.clamp(0, side) as u32;
    if direction.axis() == 0 { Rect { x: first, w: 3, ..lane } } else { Rect { y: first, h: 3, ..lane } }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EventTable {
    pub enabled: Option<bool>,
    seconds_left: Option<f64>,
    every_seconds: f64,
    warning_seconds: Option<f64>,
    count: Option<u32>,
    radius: Option<f64>,
    width: Option<f64>,
    tiles_per_second: Option<f64>,
    push: Option<f64>,
    effect: Option<Effect>,
    inflicts: DoseTable,
}

impl EventTable {
    pub fn build(&self, name: &str, context: Context) -> Result<Event, Error> {
        let units = context.units;
        let shape = match (self.radius, self.width) {
            (Some(_), None) if self.tiles_per_second.or(self.push).is_some() => {
                return invalid("`tiles_per_second` and `push` go with the `width` of a lane, not with a `radius`");
            }
            (Some(radius), None) => EventShape::Discs { radius: thousandths("radius", radius, 0.5, 16.0)? },
            (None, Some(width)) => EventShape::Lanes {
                width: thousandths("width", width, 1.0, 32.0)?,
                speed: units.speed("tiles_per_second", required("tiles_per_second", self.tiles_per_second)?)?,
                push: thousandths("push", self.push.unwrap_or(0.0), 0.0, 16.0)?,
            },
            _ => return invalid("it needs either a `radius`, for discs, or a `width`, for lanes"),
        };
        Ok(Event {
            name: name.into(),
            ticks_left: units.ticks("seconds_left", required("seconds_left", self.seconds_left)?)?,
            every_ticks: units.ticks("every_seconds", self.every_seconds)?,
            warning_ticks: units.ticks("warning_seconds", required("warning_seconds", self.warning_seconds)?)?.max(1),
            count: self.count.unwrap_or(1),
            shape,
            effect: self.effect,
            inflicts: context.doses("inflicts", &self.inflicts)?,
        })
    }
}
