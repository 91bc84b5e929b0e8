//! Bases for a map that has none. A placing is fair when all bases have as much floor to themselves, reach as much
//! of it early, and are as exposed to their rivals.

use paintwar_territory::{Base, Cell, MAX_TEAM, Rect, Team, checksum};
use serde::{Deserialize, Serialize};

use crate::Map;
use crate::{Error, error::invalid, error::within};
use paintwar_motion::Direction;
use paintwar_territory::Dice;

/// The tiles that the search for a fairer placing may visit in all: about a second's work.
const SEARCH_TILES: usize = 40_000_000;
/// Floor that is further than this from every base plays no part in a match.
const HORIZON: u32 = 96;
const UNREACHED: u16 = u16::MAX;

/// The bases that were chosen for a map. It takes seconds to choose them, so they are worth keeping.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Placement {
    /// What they were chosen for: the terrain's checksum, its width and height, the teams and the size of a base.
    inputs: [u32; 5],
    bases: Vec<Base>,
}

impl Map {
    /// As [`Map::place_bases`], but it takes the bases from `earlier` if those were placed for the same map.
    pub fn place_bases_again(
        &mut self,
        teams: u32,
        size: u32,
        earlier: Option<&Placement>,
    ) -> Result<Placement, Error> {
        let inputs = [checksum(&self.terrain, 0), self.width, self.height, teams, size];
        match earlier {
            Some(earlier) if earlier.inputs == inputs => self.bases = earlier.bases.clone(),
            Some(_) | None => self.place_bases(teams, size)?,
        }
        Ok(Placement { inputs, bases: self.bases.clone() })
    }

    /// Whether a square of this side fits on its floor.
    pub fn has_room_for(&self, side: u32) -> bool {
        self.square_sizes().iter().any(|&size| u32::from(size) >= side)
    }
    /// Gives a map without bases one square base for each team, smaller than `size` where that does not fit.
    pub fn place_bases(&mut self, teams: u32, size: u32) -> Result<(), Error> {
        self.search_for_bases(teams, size, Dice::new(0), SEARCH_TILES)
    }

    /// The same after a far shorter search, which ends somewhere else for each seed.
    pub fn place_bases_quickly(&mut self, teams: u32, size: u32, seed: u64) -> Result<(), Error> {
        self.search_for_bases(teams, size, Dice::new(seed), SEARCH_TILES / 40)
    }

    /// Moves one base by a few tiles, if the place that the dice choose is free floor.
    pub fn nudge_a_base(&mut self, dice: &mut Dice) {
        let moved = dice.below(self.bases.len() as u32) as usize;
        let old = self.bases[moved].rect;
        // Steps alone would never take a base past a wall.
        let jumps = dice.below(4) == 0;
        let mut nudge = |at: u32, most: u32| {
            if jumps { dice.below(most + 1) } else { (at + dice.below(7)).saturating_sub(3).min(most) }
        };
        let new = Rect { x: nudge(old.x, self.width - old.w), y: nudge(old.y, self.height - old.h), ..old };
        let corner = |rect: Rect| rect.y * self.width + rect.x;
        let is_floor = new.rows(self.width).flatten().all(|tile| self.terrain[tile] == Cell::NEUTRAL);
        let is_apart =
            self.bases.iter().all(|other| other.rect == old || self.gap(corner(other.rect), corner(new)) > old.w);
        let is_reachable = || self.claim(corner(old), &mut vec![false; self.terrain.len()]).contains(&corner(new));
        if is_floor && is_apart && is_reachable() {
            self.bases[moved].rect = new;
        }
    }

    fn search_for_bases(&mut self, teams: u32, size: u32, dice: Dice, effort: usize) -> Result<(), Error> {
        if !self.bases.is_empty() {
            return Ok(());
        }
        let teams = within("map.teams", teams, 1, MAX_TEAM.into())? as usize;
        let area = self.largest_area();
        let fits = self.square_sizes();
        // A base size is usable when it leaves a real choice of places.
        let sites_for =
            |size: u32| area.iter().copied().filter(|&tile| u32::from(fits[tile as usize]) >= size).collect();
        let sizes = (1..=within("map.base_size", size, 1, 64)?).rev().map(|size| (size, sites_for(size)));
        let placing = sizes
            .filter(|(size, sites): &(u32, Vec<u32>)| *size == 1 || sites.len() * 20 >= area.len())
            .find_map(|(size, sites)| Some((size, self.spread(&sites, teams, size)?)));
        let Some((size, mut corners)) = placing else {
            return invalid(format!("its largest open area has {} tiles, too few for {teams} bases", area.len()));
        };
        self.even_out(&mut corners, &fits, size, &area, dice, effort);
        corners.sort_unstable();
        let base = |(team, corner): (Team, u32)| Base {
            team,
            rect: Rect::new(corner % self.width, corner / self.width, size, size),
        };
        self.bases = (1..).zip(corners).map(base).collect();
        Ok(())
    }

    /// The floor that can be walked to from a tile, which it marks.
    fn claim(&self, start: u32, is_reached: &mut [bool]) -> Vec<u32> {
        let mut queue = vec![start];
        is_reached[start as usize] = true;
        let mut head = 0;
        while let Some(&tile) = queue.get(head) {
            head += 1;
            for (x, y) in Direction::ALL.map(|direction| direction.from((tile % self.width, tile / self.width), 1)) {
                if x < self.width && y < self.height {
                    let next = (y * self.width + x) as usize;
                    if !is_reached[next] && self.terrain[next] == Cell::NEUTRAL {
                        is_reached[next] = true;
                        queue.push(next as u32);
                    }
                }
            }
        }
        queue
    }

    fn largest_area(&self) -> Vec<u32> {
        let (mut is_reached, mut largest) = (vec![false; self.terrain.len()], Vec::new());
        for tile in 0..self.terrain.len() {
            if !is_reached[tile] && self.terrain[tile] == Cell::NEUTRAL {
                largest = std::cmp::max_by_key(self.claim(tile as u32, &mut is_reached), largest, Vec::len);
            }
        }
        largest
    }

    /// By tile, the side of the largest square of floor whose top left corner it is.
    fn square_sizes(&self) -> Vec<u8> {
        let (width, mut sizes) = (self.width as usize, vec![0u8; self.terrain.len()]);
        for tile in (0..sizes.len()).rev().filter(|&tile| self.terrain[tile] == Cell::NEUTRAL) {
            let at = |next: usize| sizes.get(next).copied().filter(|_| tile % width + 1 < width).unwrap_or(0);
            sizes[tile] = at(tile + 1).min(at(tile + width)).min(at(tile + width + 1)).saturating_add(1);
        }
        sizes
    }

    fn gap(&self, a: u32, b: u32) -> u32 {
        (a % self.width).abs_diff(b % self.width).max((a / self.width).abs_diff(b / self.width))
    }

    /// A first placing: the sites are halved along their longer side until there is a part for each team.
    fn spread(&self, sites: &[u32], teams: usize, size: u32) -> Option<Vec<u32>> {
        let (mut corners, mut parts) = (Vec::new(), vec![(sites.to_vec(), teams)]);
        while let Some((mut sites, teams)) = parts.pop() {
            let extent = |of: &dyn Fn(&u32) -> u32| Some((sites.iter().map(of).min()?, sites.iter().map(of).max()?));
            let (across, down) = (extent(&|tile| tile % self.width)?, extent(&|tile| tile / self.width)?);
            if teams == 1 {
                let middle = down.0.midpoint(down.1) * self.width + across.0.midpoint(across.1);
                sites.sort_by_cached_key(|&site| (self.gap(site, middle), site));
                corners.push(*sites.iter().find(|&&site| corners.iter().all(|&other| self.gap(site, other) >= size))?);
            } else {
                let is_wide = across.1 - across.0 >= down.1 - down.0;
                let split = sites.len() * (teams / 2) / teams;
                sites.select_nth_unstable_by_key(split, |&tile| (if is_wide { tile % self.width } else { 0 }, tile));
                parts.push((sites.split_off(split), teams - teams / 2));
                parts.push((sites, teams / 2));
            }
        }
        Some(corners)
    }

    /// Nudges one base at a time, and keeps a move that makes the placing fairer or, early on, not much less fair.
    fn even_out(&self, corners: &mut [u32], fits: &[u8], size: u32, area: &[u32], mut dice: Dice, effort: usize) {
        let mut is_site = vec![false; self.terrain.len()];
        area.iter().for_each(|&tile| is_site[tile as usize] = u32::from(fits[tile as usize]) >= size);
        let (spacing, mut survey) = (((area.len() / corners.len()).isqrt() as u32).max(2), Survey::new(self));
        let least_gap = size.max(spacing.min(HORIZON) / 2);
        let mut current = (survey.unfairness(corners, size), corners.to_vec());
        let mut best = current.0;
        let rounds = (effort / survey.queue.len()).min(1500 * corners.len()) as u32;
        for round in 0..rounds {
            let (moved, left) = (dice.below(corners.len() as u32) as usize, u64::from(rounds - round));
            let (old, radius) =
                (current.1[moved], 1 + (u64::from(spacing.min(HORIZON) / 2) * left / u64::from(rounds)) as u32);
            let site = (0..32).find_map(|_| {
                let mut nudge = |at: u32| (at + dice.below(2 * radius + 1)).checked_sub(radius);
                let (x, y) = (nudge(old % self.width).filter(|&x| x < self.width)?, nudge(old / self.width)?);
                let site = y * self.width + x;
                let is_apart = current.1.iter().all(|&other| other == old || self.gap(site, other) >= least_gap);
                (*is_site.get(site as usize)? && is_apart).then_some(site)
            });
            current.1[moved] = site.unwrap_or(old);
            let score = survey.unfairness(&current.1, size);
            if score > current.0 + current.0 * left / u64::from(rounds) * u64::from(dice.below(100)) / 100 {
                current.1[moved] = old;
                continue;
            }
            current.0 = score;
            if score < best {
                best = score;
                corners.copy_from_slice(&current.1);
            }
        }
    }
}

/// Measures placings, with room that it uses again.
struct Survey<'a> {
    map: &'a Map,
    /// By tile, the nearest base and the steps from it.
    nearest: Vec<(u16, u16)>,
    queue: Vec<u32>,
}

impl<'a> Survey<'a> {
    fn new(map: &'a Map) -> Self {
        Self { map, nearest: vec![(UNREACHED, 0); map.terrain.len()], queue: Vec::new() }
    }

    /// How far the bases differ, summed over all that is measured of each.
    fn unfairness(&mut self, corners: &[u32], size: u32) -> u64 {
        let Map { width, height, ref terrain, .. } = *self.map;
        self.queue.drain(..).for_each(|tile| self.nearest[tile as usize].0 = UNREACHED);
        for (base, corner) in (0..).zip(corners) {
            let tiles = Rect::new(corner % width, corner / width, size, size).rows(width).flatten();
            self.queue.extend(tiles.inspect(|&tile| self.nearest[tile] = (base, 0)).map(|tile| tile as u32));
        }
        // Its floor, that of it within 6 and within 14 steps, its border by nearness, and its nearest rival's nearness.
        let (mut measures, mut head) = (vec![[0_u64; 5]; corners.len()], 0);
        while let Some(&tile) = self.queue.get(head) {
            head += 1;
            let (base, steps) = self.nearest[tile as usize];
            let own = &mut measures[usize::from(base)];
            [HORIZON as u16, 6, 14].into_iter().enumerate().for_each(|(at, most)| own[at] += u64::from(steps <= most));
            for (x, y) in Direction::ALL.map(|direction| direction.from((tile % width, tile / width), 1)) {
                let Some(next) = (x < width && y < height).then(|| (y * width + x) as usize) else { continue };
                match self.nearest[next] {
                    (UNREACHED, _) if terrain[next] == Cell::NEUTRAL && u32::from(steps) < HORIZON => {
                        self.nearest[next] = (base, steps + 1);
                        self.queue.push(next as u32);
                    }
                    (other, _) if other != base && other != UNREACHED => {
                        let nearness = 10_000 / (u64::from(steps) + 4);
                        (own[3], own[4]) = (own[3] + nearness, own[4].max(nearness));
                    }
                    _ => {}
                }
            }
        }
        let spread = |(at, weight): (usize, u64)| {
            let mean = measures.iter().map(|it| it[at]).sum::<u64>() / corners.len() as u64;
            // Differences in how near far rivals are count for little.
            let scale = mean.max([1, 1, 1, 1000, 200][at]);
            weight * measures.iter().map(|it| (1000 * it[at].abs_diff(mean) / scale).pow(2)).sum::<u64>()
        };
        [4, 2, 4, 1, 1].into_iter().enumerate().map(spread).sum()
    }
}
