//! Mines: a delayed blast in a cross, which sets off the mines that it reaches.

use paintwar_motion::{Direction, Tile};
use paintwar_territory::{Cell, Op, Rect, Team, Territory, Tick};
use serde::{Deserialize, Serialize};

use crate::{
    Abilities, Effect, Error, Moment, Player, PlayerId, Refusal, Thing, TimedStatus,
    checksum::fold,
    core::{Author, Core, Hit, TickEvent},
    error::{invalid, require_sound, within},
    part::{FromPreset, Part, PresetContext},
    settings::{MAX_KINDS, MAX_TICKS, TimedStatusTable, Units, at_level, required},
};

const MAX_ARM: u8 = 15;
/// What all the mines of a match may cover together. With every skill in use too, a tick stays within its edits.
const MAX_BLAST_TILES: u64 = 400_000;
const DIAGONALS: [[i32; 2]; 4] = [[-1, -1], [1, -1], [-1, 1], [1, 1]];

/// How mines behave, and those that are on the board. The lists of numbers go by level.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Mines {
    /// From laying to bursting.
    fuse_ticks: Tick,
    /// How much of that is a warning.
    warning_ticks: Tick,
    /// From being set off to bursting.
    chain_ticks: Tick,
    /// How many a player may have on the board.
    at_once: Vec<u8>,
    /// The length of the four arms.
    arms: Vec<u8>,
    /// The length of the four diagonal arms.
    diagonals: Vec<u8>,
    /// What a burst does, by its place in a chain. The last holds for all deeper ones.
    depths: Vec<Depth>,
    /// In order of id.
    pub(crate) laid: Vec<Mine>,
    /// The tiles whose mines this tick sets off, each with the depth that it gives them.
    #[serde(skip)]
    triggers: Vec<(Tile, u8)>,
    /// The tiles that this tick's teleports went through.
    #[serde(skip)]
    crossings: Vec<(Tile, PlayerId, Team)>,
}

/// What a burst does at one place in a chain.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Depth {
    /// On each tile. An obstacle breaks whatever it is.
    pub effect: Effect,
    /// On each player, its owner included.
    inflicts: Vec<TimedStatus>,
    /// Whether it also hits a 3×3 at the end of each arm.
    has_tips: bool,
}

/// One that is on the board.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mine {
    pub(crate) id: u32,
    /// Whose it is. That player may have left.
    pub owner: PlayerId,
    pub(crate) team: Team,
    /// Where it lies.
    pub tile: Tile,
    /// The level of the player who laid it, counted from 0.
    pub(crate) level_index: u8,
    /// Its place in a chain, from 1.
    pub depth: u8,
    /// The tiles that it would hit now, in order.
    pub blast: Vec<Tile>,
    pub(crate) warns_at: Tick,
    /// The tick in which it bursts.
    pub bursts_at: Tick,
}

impl Mine {
    /// The smallest rectangle that holds its blast.
    fn area(&self) -> Rect {
        let ((mut left, mut top), (mut right, mut bottom)) = (self.tile, self.tile);
        for &(x, y) in &self.blast {
            (left, right) = (left.min(x), right.max(x));
            (top, bottom) = (top.min(y), bottom.max(y));
        }
        Rect::new(left, top, right - left + 1, bottom - top + 1)
    }

    fn is_sound(&self, core: &Core) -> bool {
        let is_on_board = self.blast.iter().chain([&self.tile]).all(|&tile| core.cell(tile).is_some());
        self.depth > 0 && core.has_team(self.team) && is_on_board
    }
}

fn shifted((x, y): Tile, [across, down]: [i32; 2]) -> Tile {
    (x.wrapping_add_signed(across), y.wrapping_add_signed(down))
}

/// A tile, unless a blast cannot reach it: a wall, a hole, or a place off the board.
fn reachable((x, y): Tile, territory: &Territory) -> Option<Cell> {
    territory.cell(x, y).filter(|&cell| cell != Cell::WALL && cell != Cell::DESTROYED)
}

/// Adds one arm of a blast to `tiles`, and returns its last tile. An arm ends on the first obstacle.
fn add_arm(from: Tile, step: [i32; 2], length: u8, territory: &Territory, tiles: &mut Vec<Tile>) -> Tile {
    let mut end = from;
    for _ in 0..length {
        let Some(cell) = reachable(shifted(end, step), territory) else { break };
        end = shifted(end, step);
        tiles.push(end);
        if cell == Cell::OBSTACLE {
            break;
        }
    }
    end
}

impl Mines {
    /// Those on the board.
    pub fn laid(&self) -> &[Mine] {
        &self.laid
    }

    /// How many a player of some level may have on the board.
    pub fn at_once(&self, level_index: u8) -> u8 {
        *at_level(&self.at_once, level_index)
    }

    /// What a burst does at a place in a chain, from 1.
    pub fn at_depth(&self, depth: u8) -> &Depth {
        at_level(&self.depths, depth.saturating_sub(1))
    }

    /// The tiles that a mine on this tile would hit, in order.
    pub fn blast(&self, tile: Tile, level_index: u8, depth: u8, territory: &Territory) -> Vec<Tile> {
        let mut tiles = vec![tile];
        for direction in Direction::ALL {
            let end = add_arm(tile, direction.unit(), *at_level(&self.arms, level_index), territory, &mut tiles);
            if self.at_depth(depth).has_tips {
                let around_the_end = (0..9).map(|number| shifted(end, [number % 3 - 1, number / 3 - 1]));
                tiles.extend(around_the_end.filter(|&tile| reachable(tile, territory).is_some()));
            }
        }
        for step in DIAGONALS {
            add_arm(tile, step, *at_level(&self.diagonals, level_index), territory, &mut tiles);
        }
        tiles.sort_unstable();
        tiles.dedup();
        tiles
    }

    fn lay(&mut self, owner: PlayerId, level_index: u8, core: &mut Core) {
        let Ok(player) = core.player(owner) else { return };
        let (team, tile, bursts_at) = (player.team, player.tile(), core.next_tick() + self.fuse_ticks);
        let blast = self.blast(tile, level_index, 1, &core.territory);
        let warns_at = bursts_at - self.warning_ticks;
        self.laid.push(Mine {
            id: core.new_thing(),
            owner,
            team,
            tile,
            level_index,
            depth: 1,
            blast,
            warns_at,
            bursts_at,
        });
    }

    fn burst(&mut self, mine: Mine, core: &mut Core) {
        let Depth { effect, inflicts, .. } = self.at_depth(mine.depth);
        let on_tile = |cell| if cell == Cell::OBSTACLE { Some(Op::Clear) } else { effect.on(cell, mine.team) };
        for &tile in &mine.blast {
            core.edit_tile(tile, Author::WithSkill(mine.owner), on_tile);
        }
        let area = mine.area();
        let skill = core.rules.skills.iter().find(|skill| skill.effect == Effect::Mine);
        let cause = skill.map(|skill| skill.name.clone()).unwrap_or_default();
        let hit = Hit { by: mine.owner, cause, statuses: inflicts.clone(), ..Hit::default() };
        core.strike(&hit, |target| {
            area.contains(target.tile.0, target.tile.1) && mine.blast.binary_search(&target.tile).is_ok()
        });
        self.triggers.extend(mine.blast.iter().map(|&tile| (tile, mine.depth.saturating_add(1))));
        core.outcome.gone.push((mine.id, area));
        let (by, tile, size) = (mine.owner, mine.tile, mine.depth.into());
        core.outcome.moments.push(Moment { kind: "burst", by, tile, size, tiles: mine.blast, ..Moment::default() });
    }

    /// Shortens the fuses of the mines that this tick has reached.
    fn set_off(&mut self, core: &mut Core) {
        self.triggers.sort_unstable();
        for mine in &mut self.laid {
            let up_to_here = &self.triggers[..self.triggers.partition_point(|&(tile, _)| tile <= mine.tile)];
            if let Some(&(tile, deepest)) = up_to_here.last()
                && tile == mine.tile
            {
                mine.depth = mine.depth.max(deepest);
                mine.warns_at = mine.warns_at.min(core.next_tick());
                mine.bursts_at = mine.bursts_at.min(core.next_tick() + self.chain_ticks);
                core.outcome.things.push((mine.id, Some(mine.area())));
            }
        }
    }

    /// A rival who teleports through a mine takes it over. Two thieves at once cancel.
    fn hand_over(&mut self, core: &mut Core) {
        for mine in &mut self.laid {
            let mut thieves = self.crossings.iter().filter(|&&(tile, _, team)| tile == mine.tile && team != mine.team);
            if let (Some(&(tile, thief, team)), None) = (thieves.next(), thieves.next()) {
                core.outcome.moments.push(Moment {
                    kind: "stolen",
                    player: mine.owner,
                    by: thief,
                    tile,
                    ..Moment::default()
                });
                mine.owner = thief;
                mine.team = team;
                core.outcome.things.push((mine.id, Some(mine.area())));
            }
        }
    }
}

/// The highest number in one of the lists that go by level.
fn checked_most(key: &str, list: &[u8]) -> Result<u64, Error> {
    within(&format!("the length of `mines.{key}`"), list.len(), 1, MAX_KINDS)?;
    Ok(within(&format!("mines.{key}"), list.iter().copied().max().unwrap_or(0), 0, MAX_ARM)?.into())
}

impl Part for Mines {
    fn check(&self, core: &Core) -> Result<(), Error> {
        within("mines.fuse_seconds, in ticks", self.fuse_ticks, 1, MAX_TICKS)?;
        within("mines.chain_seconds, in ticks", self.chain_ticks, 1, MAX_TICKS)?;
        within("mines.warning_seconds, in ticks", self.warning_ticks, 0, self.fuse_ticks)?;
        let blast_tiles = 1 + 4 * (checked_most("arms", &self.arms)? + checked_most("diagonals", &self.diagonals)? + 9);
        let most_mines = u64::from(core.capacity()) * checked_most("at_once", &self.at_once)?;
        within("seats × mines.at_once × the tiles of a blast", most_mines * blast_tiles, 0, MAX_BLAST_TILES)?;
        within("the length of `mines.depths`", self.depths.len(), 1, MAX_KINDS)?;
        if let Some(depth) = self.depths.iter().find(|depth| !depth.effect.has_pattern()) {
            return invalid(format!("mines.depths: `{}` does not act on tiles", depth.effect.name()));
        }
        require_sound(self.laid.iter().all(|mine| mine.is_sound(core)), "mines")
    }

    fn check_cast(&self, skill: u8, player: &Player, abilities: &Abilities, core: &Core) -> Result<(), Refusal> {
        if core.rules.skills[usize::from(skill)].effect != Effect::Mine {
            return Ok(());
        }
        // Mines outlast their owners, so players who come and go could otherwise lay any number.
        let most_in_all = core.capacity() as usize * usize::from(self.at_once.iter().copied().max().unwrap_or(0));
        let own = self.laid.iter().filter(|mine| mine.owner == player.id).count();
        if own >= self.at_once(abilities.level_index).into() || self.laid.len() >= most_in_all {
            return Err(Refusal::NotReady("all of the player's mines are on the board"));
        }
        if self.laid.iter().any(|mine| mine.tile == player.tile()) {
            return Err(Refusal::NotReady("there is a mine on this tile already"));
        }
        Ok(())
    }

    fn before_tick(&mut self) {
        self.triggers.clear();
        self.crossings.clear();
    }

    fn after_players(&mut self, core: &mut Core) {
        let due: Vec<Mine> = self.laid.extract_if(.., |mine| core.next_tick() >= mine.bursts_at).collect();
        for mine in due {
            self.burst(mine, core);
        }
        if !self.triggers.is_empty() {
            self.set_off(core);
        }
        if !self.crossings.is_empty() {
            self.hand_over(core);
        }
    }

    /// Brings every blast up to date with the board, and with its mine's depth.
    fn after_board(&mut self, core: &mut Core) {
        for position in 0..self.laid.len() {
            let mine = &self.laid[position];
            let blast = self.blast(mine.tile, mine.level_index, mine.depth, &core.territory);
            if blast != mine.blast {
                core.outcome.things.push((mine.id, Some(mine.area())));
                self.laid[position].blast = blast;
            }
        }
    }

    fn hear(&mut self, event: &TickEvent, core: &mut Core) {
        if let TickEvent::Cast { player, skill, level_index, tiles } = event {
            let skill = &core.rules.skills[usize::from(*skill)];
            if skill.traits.sets_off_mines {
                self.triggers.extend(tiles.iter().map(|&tile| (tile, 1)));
            }
            if skill.effect == Effect::Mine {
                self.lay(*player, *level_index, core);
            }
        } else if let TickEvent::JumpedOver { player, team, tile } = *event {
            self.crossings.push((tile, player, team));
        }
    }

    fn add_things<'a>(&'a self, _: &Core, things: &mut Vec<Thing<'a>>) {
        for mine in &self.laid {
            things.push(Thing {
                owner: mine.owner,
                team: mine.team,
                starts_at: mine.warns_at,
                ends_at: mine.bursts_at,
                size: mine.depth.into(),
                area: mine.area(),
                tiles: &mine.blast,
                ..Thing::on_tile(mine.id, "mine", mine.tile)
            });
        }
    }

    fn checksum(&self) -> u32 {
        let numbers =
            |mine: &Mine| [mine.id, mine.owner, mine.tile.0 << 16 | mine.tile.1, mine.depth.into(), mine.bursts_at];
        fold(0, self.laid.iter().flat_map(numbers))
    }
}

/// `[mines]`
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MinesTable {
    fuse_seconds: Option<f64>,
    warning_seconds: f64,
    chain_seconds: f64,
    at_once: Option<Vec<u8>>,
    arms: Option<Vec<u8>>,
    diagonals: Option<Vec<u8>>,
    depths: Option<Vec<DepthTable>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct DepthTable {
    effect: Effect,
    inflicts: TimedStatusTable,
    tips: bool,
}

impl MinesTable {
    fn build(&self, units: Units) -> Result<Mines, Error> {
        let mut depths = Vec::new();
        for table in self.depths.as_deref().unwrap_or(&[DepthTable::default()]) {
            let inflicts = units.timed_statuses("depths.inflicts", &table.inflicts)?;
            depths.push(Depth { effect: table.effect, inflicts, has_tips: table.tips });
        }
        Ok(Mines {
            fuse_ticks: units.required_ticks("fuse_seconds", self.fuse_seconds)?,
            warning_ticks: units.ticks("warning_seconds", self.warning_seconds)?,
            chain_ticks: units.ticks("chain_seconds", self.chain_seconds)?.max(1),
            at_once: self.at_once.clone().unwrap_or(vec![1]),
            arms: required("arms", self.arms.clone())?,
            diagonals: self.diagonals.clone().unwrap_or(vec![0]),
            depths,
            ..Mines::default()
        })
    }
}

impl FromPreset for Mines {
    type Table = MinesTable;

    fn from_preset(table: Option<&MinesTable>, context: PresetContext) -> Result<Option<Self>, Error> {
        let Some(skill) = context.rules.skills.iter().find(|skill| skill.effect == Effect::Mine) else {
            return Ok(None);
        };
        let Some(table) = table else {
            return invalid(format!("skills.{}: a skill that lays mines needs a `[mines]` table", skill.name));
        };
        table.build(context.units).map(Some).map_err(|error| error.at("mines"))
    }
}
