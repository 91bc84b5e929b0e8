//! Events: at a set time, places on the board are marked, and after a warning they are hit.

mod table;

use paintwar_motion::{Direction, FULL, Tile, centre};
use paintwar_territory::{Dice, Rect, Territory, Tick};
use serde::{Deserialize, Serialize};

use crate::{
    Effect, Error, Moment, Phase, PlayerId, Thing, TimedStatus,
    checksum::fold,
    core::{Author, Core, Hit, is_within},
    error::{invalid, require_sound, within},
    part::Part,
    settings::{MAX_KINDS, MAX_TICKS, check_name},
};

/// How far behind a sweep's front a player is still caught, beyond its own step, so that nobody walks through it.
const SWEEP_DEPTH: i64 = 1500;
/// What all the marks of one event may cover in a tick.
const MAX_TILES: u32 = 4096;

/// The events of a match, and the places that they have marked.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Events {
    pub(crate) kinds: Vec<Event>,
    /// In order of id.
    pub(crate) marks: Vec<Mark>,
}

/// Something that happens to everyone.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Event {
    name: String,
    /// How long before the end its places are marked.
    ticks_left: Tick,
    /// How often it comes again, or 0 for never.
    every_ticks: Tick,
    /// From marking to striking.
    warning_ticks: Tick,
    /// How many places.
    count: u32,
    shape: Shape,
    /// On their tiles.
    effect: Option<Effect>,
    /// On the players in them.
    inflicts: Vec<TimedStatus>,
}

/// The places that an event marks. Lengths are in thousandths of a tile.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Shape {
    /// Each is hit all at once.
    Discs { radius: u32 },
    /// They lie side by side, and are swept from one edge of the board to the other. `speed` is the sweep's in a tick,
    /// and `push` is how far it carries a player.
    Lanes { width: u32, speed: u32, push: u32 },
}

/// A disc or a lane on the board.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Mark {
    pub id: u32,
    /// Its event's position among the kinds.
    pub event: u8,
    /// A disc's centre, or the middle of the edge where a lane's sweep begins.
    pub tile: Tile,
    /// The way that a lane is swept. A disc has none.
    pub sweep: Option<Direction>,
    /// When a disc was marked, or when a lane's sweep begins.
    pub starts_at: Tick,
    /// When a disc strikes, or when a lane's sweep ends.
    pub ends_at: Tick,
    /// Whom a lane has caught, since it catches nobody twice.
    pub caught: Vec<PlayerId>,
}

impl Events {
    /// The ticks from `now` until a mark hits a tile, if any has yet to.
    pub fn ticks_until_hit(&self, tile: Tile, now: Tick) -> Option<Tick> {
        self.marks.iter().filter_map(|mark| self.event_of(mark).ticks_until_hit(mark, centre(tile), now)).min()
    }

    /// What each kind is called.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.kinds.iter().map(|event| event.name.as_str())
    }

    fn event_of(&self, mark: &Mark) -> &Event {
        &self.kinds[usize::from(mark.event)]
    }

    fn is_sound(&self, mark: &Mark, core: &Core) -> bool {
        let Some(event) = self.kinds.get(usize::from(mark.event)) else { return false };
        core.cell(mark.tile).is_some() && mark.sweep.is_some() == matches!(event.shape, Shape::Lanes { .. })
    }
}

impl Event {
    /// A disc's radius, or half a lane's width.
    fn half_size(&self) -> u32 {
        match self.shape {
            Shape::Discs { radius } => radius,
            Shape::Lanes { width, .. } => width / 2,
        }
    }

    fn check(&self, tick_rate: u32) -> Result<(), Error> {
        check_name(&self.name)?;
        within("warning_seconds, in ticks", self.warning_ticks, 1, MAX_TICKS)?;
        if self.every_ticks > 0 {
            within("every_seconds, in ticks", self.every_ticks, self.warning_ticks.max(tick_rate), MAX_TICKS)?;
        }
        let side = within("a radius or half a width, in thousandths", self.half_size(), 1, 16_000)? / 500 + 1;
        let tiles_a_tick = match self.shape {
            Shape::Discs { .. } => side * side,
            Shape::Lanes { speed, push, .. } => {
                within("push, in thousandths", push, 0, 16_000)?;
                side * within("tiles_per_second, in thousandths of a tile a tick", speed, 1, 2000)?.div_ceil(1000)
            }
        };
        within("count", self.count, 1, MAX_TILES / tiles_a_tick)?;
        match self.effect {
            None | Some(Effect::Erase | Effect::Destroy | Effect::Block | Effect::Mend) => Ok(()),
            Some(Effect::Hit | Effect::Paint | Effect::Dash | Effect::Teleport | Effect::Mine) => {
                invalid("an event belongs to no team, so its `effect` is erase, destroy, block or mend")
            }
        }
    }

    fn is_due(&self, ticks_left: Tick) -> bool {
        self.ticks_left.checked_sub(ticks_left).is_some_and(|since_first| since_first.is_multiple_of(self.every_ticks))
    }

    /// Marks its places. `event` is its own position among the kinds.
    fn mark(&self, event: u8, marks: &mut Vec<Mark>, core: &mut Core) {
        let tick = core.next_tick();
        let mut dice = Dice::new(core.seed ^ (u64::from(tick) << 8 | u64::from(event)).rotate_left(20));
        let (sides, strikes_at) = ([core.territory.width(), core.territory.height()], tick + self.warning_ticks);
        let direction = Direction::ALL[dice.below(4) as usize];
        for number in 0..self.count {
            let (id, caught) = (core.new_thing(), Vec::new());
            marks.push(match self.shape {
                Shape::Discs { .. } => {
                    let tile = (dice.below(sides[0]), dice.below(sides[1]));
                    Mark { id, event, tile, sweep: None, starts_at: tick, ends_at: strikes_at, caught }
                }
                Shape::Lanes { speed, .. } => {
                    let (along, across) = (direction.axis(), 1 - direction.axis());
                    let mut tile = [0, 0];
                    tile[along] = if direction.unit()[along] > 0 { 0 } else { sides[along] - 1 };
                    // Each lane lies somewhere in its own strip of the board.
                    tile[across] = (number * sides[across] + dice.below(sides[across])) / self.count;
                    let ends_at = strikes_at + (sides[along] * FULL as u32).div_ceil(speed);
                    Mark {
                        id,
                        event,
                        tile: tile.into(),
                        sweep: Some(direction),
                        starts_at: strikes_at,
                        ends_at,
                        caught,
                    }
                }
            });
        }
    }

    /// The smallest rectangle that holds all that a mark threatens.
    fn area(&self, mark: &Mark, territory: &Territory) -> Rect {
        let reach = self.half_size().div_ceil(1000);
        let span = |axis: usize, middle: u32, side: u32| {
            if mark.sweep.is_some_and(|direction| direction.axis() == axis) {
                return (0, side);
            }
            let first = middle.saturating_sub(reach);
            (first, (middle + reach).min(side - 1) - first + 1)
        };
        let ((x, w), (y, h)) = (span(0, mark.tile.0, territory.width()), span(1, mark.tile.1, territory.height()));
        Rect::new(x, y, w, h)
    }

    fn ticks_until_hit(&self, mark: &Mark, position: [i32; 2], now: Tick) -> Option<Tick> {
        let Shape::Lanes { speed, .. } = self.shape else {
            return is_within(position, centre(mark.tile), self.half_size()).then(|| mark.ends_at.saturating_sub(now));
        };
        let along = self.distance_along(mark, position)?.max(0) as u32;
        let first_hit = mark.starts_at.saturating_add(along.div_ceil(speed));
        let last_hit = mark.starts_at.saturating_add((along + SWEEP_DEPTH as u32) / speed + 1);
        (now <= last_hit).then(|| first_hit.saturating_sub(now))
    }

    /// How far along a lane a position is, if it is in it.
    fn distance_along(&self, lane: &Mark, position: [i32; 2]) -> Option<i64> {
        let (direction, start) = (lane.sweep?, centre(lane.tile));
        let (along, across) = (direction.axis(), 1 - direction.axis());
        let is_inside = position[across].abs_diff(start[across]) <= self.half_size();
        is_inside.then(|| i64::from((position[along] - start[along]) * direction.unit()[along]))
    }

    /// One tick of a mark. Returns whether it stays.
    fn run(&self, mark: &mut Mark, core: &mut Core) -> bool {
        let is_over = core.next_tick() >= mark.ends_at;
        match self.shape {
            Shape::Discs { .. } if is_over => self.strike(mark, core),
            Shape::Lanes { speed, push, .. } if core.next_tick() >= mark.starts_at => {
                self.sweep(mark, speed, push, core)
            }
            Shape::Discs { .. } | Shape::Lanes { .. } => return true,
        }
        if is_over {
            core.outcome.gone.push((mark.id, self.area(mark, &core.territory)));
        }
        !is_over
    }

    fn edit_tiles(&self, area: Rect, core: &mut Core, covers: impl Fn([i32; 2]) -> bool) {
        let Some(effect) = self.effect else { return };
        for y in area.y..area.y + area.h {
            for x in area.x..area.x + area.w {
                if covers(centre((x, y))) {
                    core.edit_tile((x, y), Author::Nobody, |cell| effect.on(cell, 0));
                }
            }
        }
    }

    fn strike(&self, disc: &Mark, core: &mut Core) {
        let covers = |position| is_within(position, centre(disc.tile), self.half_size());
        self.edit_tiles(self.area(disc, &core.territory), core, covers);
        core.strike(&Hit { statuses: self.inflicts.clone(), ..Hit::default() }, |target| covers(target.position));
        let (name, size) = (self.name.clone(), self.half_size());
        core.outcome.moments.push(Moment { kind: "struck", name, tile: disc.tile, size, ..Moment::default() });
    }

    fn sweep(&self, lane: &mut Mark, speed: u32, push: u32, core: &mut Core) {
        let Some(direction) = lane.sweep else { return };
        let mut caught = std::mem::take(&mut lane.caught);
        let speed = i64::from(speed);
        let front = i64::from(core.next_tick() - lane.starts_at) * speed;
        let is_behind_front = |position, depth: i64| {
            self.distance_along(lane, position).is_some_and(|along| along <= front && along > front - depth)
        };
        let strip = strip_at(self.area(lane, &core.territory), direction, front, &core.territory);
        self.edit_tiles(strip, core, |position| is_behind_front(position, speed));
        let hit = Hit {
            statuses: self.inflicts.clone(),
            push: direction.unit().map(|unit| unit * push as i32),
            ..Hit::default()
        };
        core.strike(&hit, |target| {
            let is_caught = is_behind_front(target.position, speed + SWEEP_DEPTH) && !caught.contains(&target.player);
            if is_caught {
                caught.push(target.player);
            }
            is_caught
        });
        lane.caught = caught;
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

impl Part for Events {
    fn check(&self, core: &Core) -> Result<(), Error> {
        within("the number of events", self.kinds.len(), 0, MAX_KINDS)?;
        for event in &self.kinds {
            event.check(core.rules.tick_rate).map_err(|error| error.at(format!("events.{}", event.name)))?;
        }
        require_sound(self.marks.iter().all(|mark| self.is_sound(mark, core)), "events")
    }

    fn after_players(&mut self, core: &mut Core) {
        self.marks.retain_mut(|mark| self.kinds[usize::from(mark.event)].run(mark, core));
        // Events count down to the end of normal time, so overtime has none.
        if core.progress.phase == Phase::Playing
            && let Some(end) = core.progress.phase_ends_at
            && let Some(ticks_left) = end.checked_sub(core.next_tick())
        {
            for (position, event) in (0..).zip(&self.kinds) {
                if event.is_due(ticks_left) {
                    event.mark(position, &mut self.marks, core);
                }
            }
        }
    }

    fn add_things<'a>(&'a self, core: &Core, things: &mut Vec<Thing<'a>>) {
        for mark in &self.marks {
            let event = self.event_of(mark);
            let (kind, size, speed) = match event.shape {
                Shape::Discs { radius } => ("disc", radius, 0),
                Shape::Lanes { width, speed, .. } => ("lane", width, speed as i32),
            };
            things.push(Thing {
                name: &event.name,
                velocity: mark.sweep.map_or([0, 0], |direction| direction.unit().map(|unit| unit * speed)),
                starts_at: mark.starts_at,
                ends_at: mark.ends_at,
                size,
                area: event.area(mark, &core.territory),
                ..Thing::on_tile(mark.id, kind, mark.tile)
            });
        }
    }

    fn checksum(&self) -> u32 {
        fold(0, self.marks.iter().flat_map(|mark| [mark.id, mark.tile.0 << 16 | mark.tile.1, mark.ends_at]))
    }
}
