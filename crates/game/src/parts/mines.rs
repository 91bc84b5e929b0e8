//! Mines: a delayed blast in a cross, which sets off the mines that it reaches.

use paintwar_territory::{Cell, Op, Territory, Tick};
use serde::{Deserialize, Serialize};

use super::{
    MAX_KINDS, at_rank,
    impact::Blow,
    statuses::{Context, Dose, DoseTable, check_doses},
    things::{Field, centre},
};
use crate::{
    Direction, Effect, Error, Moment, MomentKind, Outcome, Player, Rules, Thing, ThingKind, invalid, rules::MAX_TICKS,
    turn::Turn, units::required, within,
};

const MAX_ARM: u8 = 15;
/// What all the mines of a match may cover together. With every skill in use too, a tick stays within its edits.
const MAX_BLAST_TILES: u64 = 400_000;

/// How mines behave. The lists go by level, and their last entry holds for all higher ones.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mines {
    /// From laying to bursting.
    pub fuse_ticks: Tick,
    /// How much of that is a warning.
    pub warning_ticks: Tick,
    /// From being set off to bursting.
    pub chain_ticks: Tick,
    /// How many a player may have on the board.
    pub at_once: Vec<u8>,
    /// The length of the four arms.
    pub arms: Vec<u8>,
    /// The length of the four diagonal arms.
    pub diagonals: Vec<u8>,
    /// What a burst does, by its place in a chain. The last holds for all deeper ones.
    pub depths: Vec<Depth>,
}

/// What a burst does at one place in a chain.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Depth {
    /// On each tile. An obstacle breaks whatever it is.
    pub effect: Effect,
    /// On each player, its owner included.
    pub inflicts: Vec<Dose>,
    /// Whether it also hits a 3×3 at the end of each arm.
    pub has_tips: bool,
}

impl Mines {
    pub(crate) fn check(&self, rules: &Rules, seats: u64) -> Result<(), Error> {
        for (key, ticks) in [("fuse", self.fuse_ticks), ("chain", self.chain_ticks)] {
            within(&format!("mines.{key}_seconds, in ticks"), ticks, 1, MAX_TICKS)?;
        }
        within("mines.warning_seconds, in ticks", self.warning_ticks, 0, self.fuse_ticks)?;
        let most = |key: &str, list: &[u8]| {
            within(&format!("the length of `mines.{key}`"), list.len(), 1, MAX_KINDS)?;
            within(&format!("mines.{key}"), list.iter().copied().max().unwrap_or(0), 0, MAX_ARM).map(u64::from)
        };
        let tiles = 1 + 4 * (most("arms", &self.arms)? + most("diagonals", &self.diagonals)? + 9);
        let all = seats * most("at_once", &self.at_once)? * tiles;
        within("seats × mines.at_once × the tiles of a blast", all, 0, MAX_BLAST_TILES)?;
        within("the length of `mines.depths`", self.depths.len(), 1, MAX_KINDS)?;
        self.depths.iter().try_for_each(|depth| {
            if !depth.effect.has_pattern() {
                return invalid(format!("mines.depths: `{}` does not act on tiles", depth.effect.name()));
            }
            check_doses(&depth.inflicts, rules)
        })
    }

    /// How many a player may have on the board, whose level is one more than `rank`.
    pub fn at_once(&self, rank: u8) -> u8 {
        *at_rank(&self.at_once, rank)
    }

    /// What a burst does at a place in a chain, from 1.
    pub fn at_depth(&self, depth: u8) -> &Depth {
        at_rank(&self.depths, depth.saturating_sub(1))
    }

    /// The tiles that a mine would hit. An arm stops before a wall or a hole, and on the first obstacle.
    pub fn blast(&self, (x, y): (u32, u32), rank: u8, depth: u8, territory: &Territory) -> Vec<(u32, u32)> {
        let shifted = |(x, y): (u32, u32), (dx, dy): (i32, i32)| (x.wrapping_add_signed(dx), y.wrapping_add_signed(dy));
        let cell = |(x, y)| territory.cell(x, y).filter(|&cell| cell != Cell::WALL && cell != Cell::DESTROYED);
        let straight = Direction::ALL.map(|direction| (direction.unit().into(), *at_rank(&self.arms, rank)));
        let diagonal = [(-1, -1), (1, -1), (-1, 1), (1, 1)].map(|step| (step, *at_rank(&self.diagonals, rank)));
        let mut tiles = vec![(x, y)];
        for (arm, (step, length)) in straight.into_iter().chain(diagonal).enumerate() {
            let mut end = (x, y);
            for _ in 0..length {
                let Some(cell) = cell(shifted(end, step)) else { break };
                end = shifted(end, step);
                tiles.push(end);
                if cell == Cell::OBSTACLE {
                    break;
                }
            }
            if arm < straight.len() && self.at_depth(depth).has_tips {
                let tip = (0..9).map(|n| shifted(end, (n % 3 - 1, n / 3 - 1)));
                tiles.extend(tip.filter(|&tile| cell(tile).is_some()));
            }
        }
        tiles.sort_unstable();
        tiles.dedup();
        tiles
    }

    /// Why a player cannot lay one now, if it cannot.
    pub(crate) fn hindrance(&self, player: &Player, field: &Field, seats: u32) -> Option<&'static str> {
        let mines = || field.things.iter().filter(|thing| matches!(thing.kind, ThingKind::Mine { .. }));
        // Mines outlast their owners, so those who come and go could otherwise lay any number.
        let in_all = seats as usize * usize::from(self.at_once.iter().copied().max().unwrap_or(0));
        let own = mines().filter(|mine| mine.owner == player.id).count();
        if own >= usize::from(self.at_once(player.gear.rank)) || mines().count() >= in_all {
            Some("all of the player's mines are on the board")
        } else {
            mines().any(|mine| mine.tile() == player.tile()).then_some("there is a mine on this tile already")
        }
    }

    pub(crate) fn lay(&self, player: &Player, turn: &mut Turn) {
        let (rank, bursts_at) = (player.gear.rank, turn.tick + self.fuse_ticks);
        let kind = ThingKind::Mine { rank, depth: 1, blast: self.blast(player.tile(), rank, 1, turn.territory) };
        let mine = Thing::new(kind, centre(player.tile()), (bursts_at - self.warning_ticks, bursts_at));
        turn.field.add(mine.owned_by(player), turn.outcome);
    }

    pub(crate) fn burst<'a>(&'a self, mine: &Thing, depth: u8, blast: &[(u32, u32)], turn: &mut Turn<'a>) {
        let Depth { effect, inflicts, .. } = self.at_depth(depth);
        for &tile in blast {
            turn.edit(tile, mine.owner, true, |cell| {
                if cell == Cell::OBSTACLE { Some(Op::Clear) } else { effect.on(cell, mine.team) }
            });
        }
        let area = mine.area(turn.rules, turn.territory);
        let is_hit = |tile: (u32, u32)| area.contains(tile.0, tile.1) && blast.binary_search(&tile).is_ok();
        turn.strike(Blow { by: mine.owner, doses: inflicts, ..Blow::default() }, |spot| is_hit(spot.tile));
        turn.triggers.extend(blast.iter().map(|&tile| (tile, depth.saturating_add(1))));
        let kind = MomentKind::Burst { depth, blast: blast.to_vec() };
        turn.outcome.moments.push(Moment { kind, player: 0, by: mine.owner, tile: mine.tile() });
    }

    /// Sets off and hands over the mines that this tick has reached.
    pub(crate) fn disturb(&self, turn: &mut Turn) {
        if turn.triggers.is_empty() && turn.crossings.is_empty() {
            return;
        }
        turn.triggers.sort_unstable();
        for mine in &mut turn.field.things {
            let (tile, area) = (mine.tile(), mine.area(turn.rules, turn.territory));
            let ThingKind::Mine { depth, .. } = &mut mine.kind else { continue };
            let deepest = turn.triggers[..turn.triggers.partition_point(|&(at, _)| at <= tile)].last();
            if let Some(&(_, reached)) = deepest.filter(|(at, _)| *at == tile) {
                *depth = reached.max(*depth);
                mine.starts_at = mine.starts_at.min(turn.tick);
                mine.ends_at = mine.ends_at.min(turn.tick + self.chain_ticks);
                turn.outcome.things.push((mine.id, Some(area)));
            }
            // Two thieves at once cancel.
            let mut thieves = turn.crossings.iter().filter(|&&(at, _, team)| at == tile && team != mine.team);
            if let (Some(&(_, thief, team)), None) = (thieves.next(), thieves.next()) {
                turn.outcome.moments.push(Moment { kind: MomentKind::Stolen, player: mine.owner, by: thief, tile });
                (mine.owner, mine.team) = (thief, team);
                turn.outcome.things.push((mine.id, Some(area)));
            }
        }
    }

    /// Brings every blast up to date with the board and its mine's depth, once the territory has run the tick.
    pub(crate) fn measure(&self, field: &mut Field, rules: &Rules, territory: &Territory, outcome: &mut Outcome) {
        for mine in &mut field.things {
            let (tile, area) = (mine.tile(), mine.area(rules, territory));
            let ThingKind::Mine { rank, depth, blast } = &mut mine.kind else { continue };
            let now = self.blast(tile, *rank, *depth, territory);
            if now != *blast {
                *blast = now;
                outcome.things.push((mine.id, Some(area)));
            }
        }
    }
}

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
    inflicts: DoseTable,
    tips: bool,
}

impl MinesTable {
    pub fn build(&self, context: Context) -> Result<Mines, Error> {
        let depth = |table: &DepthTable| {
            let inflicts = context.doses("depths.inflicts", &table.inflicts)?;
            Ok(Depth { effect: table.effect, inflicts, has_tips: table.tips })
        };
        let plain = [DepthTable::default()];
        Ok(Mines {
            fuse_ticks: context.units.ticks("fuse_seconds", required("fuse_seconds", self.fuse_seconds)?)?.max(1),
            warning_ticks: context.units.ticks("warning_seconds", self.warning_seconds)?,
            chain_ticks: context.units.ticks("chain_seconds", self.chain_seconds)?.max(1),
            at_once: self.at_once.clone().unwrap_or(vec![1]),
            arms: required("arms", self.arms.clone())?,
            diagonals: self.diagonals.clone().unwrap_or(vec![0]),
            depths: self.depths.as_deref().unwrap_or(&plain).iter().map(depth).collect::<Result<_, Error>>()?,
        })
    }
}
