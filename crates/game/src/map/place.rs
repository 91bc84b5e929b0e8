//! Bases for a map that has none. A placing is fair when each base is the nearest, on foot, to an equal share of
//! the map's largest open area.

use paintwar_territory::{Base, Cell, MAX_TEAM, Rect, Team};

use super::Map;
use crate::{Dice, Direction, Error, invalid, within};

/// The tiles that the search for a fairer placing may visit in all: about a second's work.
const SEARCH_TILES: usize = 100_000_000;
const UNREACHED: u16 = u16::MAX;

impl Map {
    /// Gives a map without bases one square base for each team, smaller than `size` where that does not fit.
    pub fn place_bases(&mut self, teams: u32, size: u32) -> Result<(), Error> {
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
        self.even_out(&mut corners, &fits, size, area.len());
        corners.sort_unstable();
        let base = |(team, corner): (Team, u32)| Base {
            team,
            rect: Rect::new(corner % self.width, corner / self.width, size, size),
        };
        self.bases = (1..).zip(corners).map(base).collect();
        Ok(())
    }

    /// Walks out from all `starts` at once, marks each tile with the start that is nearest, and lists the tiles.
    fn claim(&self, starts: &[u32], nearest: &mut [u16]) -> Vec<u32> {
        let mut queue = starts.to_vec();
        (0..).zip(starts).for_each(|(start, &tile)| nearest[tile as usize] = start);
        let mut head = 0;
        while let Some(&tile) = queue.get(head) {
            head += 1;
            for (x, y) in Direction::ALL.map(|direction| direction.from((tile % self.width, tile / self.width), 1)) {
                if x < self.width && y < self.height {
                    let next = (y * self.width + x) as usize;
                    if nearest[next] == UNREACHED && self.terrain[next] == Cell::NEUTRAL {
                        nearest[next] = nearest[tile as usize];
                        queue.push(next as u32);
                    }
                }
            }
        }
        queue
    }

    fn largest_area(&self) -> Vec<u32> {
        let (mut nearest, mut largest) = (vec![UNREACHED; self.terrain.len()], Vec::new());
        for tile in 0..self.terrain.len() {
            if nearest[tile] == UNREACHED && self.terrain[tile] == Cell::NEUTRAL {
                largest = std::cmp::max_by_key(self.claim(&[tile as u32], &mut nearest), largest, Vec::len);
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

    /// Nudges one base at a time, and keeps each move that brings the shares closer.
    fn even_out(&self, corners: &mut [u32], fits: &[u8], size: u32, area: usize) {
        let mut nearest = vec![UNREACHED; self.terrain.len()];
        let mut unfairness = |corners: &[u32]| {
            nearest.fill(UNREACHED);
            let middles: Vec<u32> = corners.iter().map(|corner| corner + size / 2 * (self.width + 1)).collect();
            let mut shares = vec![0u64; corners.len()];
            let reached = self.claim(&middles, &mut nearest);
            reached.iter().for_each(|&tile| shares[usize::from(nearest[tile as usize])] += 1);
            // A base that has strayed out of the area adds tiles from another.
            (reached.len() == area).then(|| shares.iter().map(|share| share * share).sum::<u64>())
        };
        let spacing = ((area / corners.len()).isqrt() as u32).max(2);
        let least_gap = size.max(spacing / 2);
        let rounds = (SEARCH_TILES / self.terrain.len()).min(150 * corners.len()) as u32;
        let (mut best, mut dice) = (unfairness(corners), Dice::new(0));
        for round in 0..rounds {
            let (moved, radius) =
                (dice.below(corners.len() as u32) as usize, 1 + (spacing / 2) * (rounds - round) / rounds);
            let old = corners[moved];
            let site = (0..32).find_map(|_| {
                let mut nudge = |at: u32| (at + dice.below(2 * radius + 1)).checked_sub(radius);
                let (x, y) = (nudge(old % self.width).filter(|&x| x < self.width)?, nudge(old / self.width)?);
                let site = y * self.width + x;
                let is_apart = corners.iter().all(|&other| other == old || self.gap(site, other) >= least_gap);
                (u32::from(*fits.get(site as usize)?) >= size && is_apart).then_some(site)
            });
            corners[moved] = site.unwrap_or(old);
            match unfairness(corners) {
                Some(score) if Some(score) < best => best = Some(score),
                _ => corners[moved] = old,
            }
        }
    }
}
