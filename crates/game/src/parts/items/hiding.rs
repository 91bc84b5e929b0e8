//! Which obstacles hide an item.

use std::collections::BTreeMap;

use paintwar_territory::{Base, Cell, Dice, Territory};

/// How many obstacles are looked at to find each team its share.
const MAX_CANDIDATES: usize = 64 * super::MAX_HIDDEN as usize;

/// Hides up to `count` items, with as many nearest to each team's base as to any other's. Gives each one's kind by
/// the index of its tile.
pub fn hide(count: u32, kinds: usize, territory: &Territory, secret: u64) -> BTreeMap<u32, u8> {
    let mut dice = Dice::new(secret);
    let cells = (0..).zip(territory.cells());
    let mut obstacles: Vec<u32> = cells.filter(|(_, cell)| **cell == Cell::OBSTACLE).map(|(index, _)| index).collect();
    dice.shuffle(&mut obstacles);

    let mut homes = territory.bases().to_vec();
    homes.sort_by_key(|base| base.team);
    homes.dedup_by_key(|base| base.team);
    let mut plots = vec![Vec::new(); homes.len().max(1)];
    for &index in obstacles.iter().take(MAX_CANDIDATES) {
        plots[nearest(&homes, index % territory.width(), index / territory.width())].push(index);
    }

    let share = plots.iter().map(Vec::len).fold(count as usize / plots.len(), usize::min);
    let mut hidden = BTreeMap::new();
    for plot in &plots {
        for &index in &plot[..share] {
            hidden.insert(index, dice.below(kinds as u32) as u8);
        }
    }
    hidden
}

/// The position of the base whose middle is nearest to a tile.
fn nearest(bases: &[Base], x: u32, y: u32) -> usize {
    // In half tiles, so that the middle of a base is a whole number.
    let squared_distance = |Base { rect, .. }: &Base| {
        (2 * x + 1).abs_diff(2 * rect.x + rect.w).pow(2) + (2 * y + 1).abs_diff(2 * rect.y + rect.h).pow(2)
    };
    (0..bases.len()).min_by_key(|&position| squared_distance(&bases[position])).unwrap_or(0)
}
