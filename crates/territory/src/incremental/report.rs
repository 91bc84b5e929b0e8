//! Turns a word's masks back into cells, for the ledger.

use super::grid::Word;
use crate::{
    Cell, Team,
    bits::{bits, lowest_bit, ones},
    ledger::Ledger,
};

/// With more runs than this, it is quicker to work out all of a word's cells at once.
const FEW_RUNS: u32 = 8;
// A tile's code: its state's number, whether it has a team, and that team's position.
const HAS_TEAM: usize = 3;
const POSITION: usize = 4;

/// Writes the tiles of a word that have changed.
#[inline]
pub fn write<const P: usize>(word: &mut Word<P>, teams: &[Team], ledger: &mut Ledger) {
    let mut changed = std::mem::take(&mut word.changed);
    // No tile ever turns into a wall.
    let states = [
        word.painted & !word.isolated | word.clearable,
        word.painted & !word.connected | word.clearable & word.teams.0[0],
        word.enclosed | word.clearable,
        word.painted | word.enclosed,
    ];
    let cell = |code: u16| {
        let team = teams.get(usize::from(code >> POSITION)).map_or(0, |&team| team * (code >> HAS_TEAM & 1));
        Cell::of_numbers(team, code & 7)
    };
    let like_next = states.iter().fold(changed & changed >> 1, |same, plane| same & !(plane ^ plane >> 1))
        & (word.teams.agreeing_with_next() | !states[HAS_TEAM]);
    let ends = changed & !like_next;
    if ends & ends.wrapping_sub(1) != 0 && ends.count_ones() > FEW_RUNS {
        let codes = transpose(states, &word.teams.0);
        return ledger.write_scattered(word.origin, changed, ends, |bit| cell((codes[bit % 16] >> (bit & 48)) as u16));
    }
    while changed != 0 {
        let bit = changed.trailing_zeros();
        let state = (0..POSITION).fold(0, |code, plane| code | ((states[plane] >> bit & 1) as u16) << plane);
        let (index, new) = (word.origin + bit, cell(state | word.teams.first_position(changed) << POSITION));
        let (most, old) = ((like_next >> bit).trailing_ones() + 1, &ledger.cells[index as usize..]);
        let len = match *old {
            // What a brush leaves, with no branch that depends on its length.
            [first, second, third, ..] if most <= 3 => {
                let has_second = (most > 1) & (second == first);
                1 + u32::from(has_second) + u32::from(has_second & (most > 2) & (third == first))
            }
            _ => same_as_first(&old[..most as usize]),
        };
        ledger.write(index, len, new);
        changed &= !bits(bit, len);
    }
}

/// Turns up to 16 planes into 16 bits for each tile. Tile `16 * n + m` is in the n-th quarter of element m.
#[inline]
fn transpose<const P: usize>(states: [u64; POSITION], teams: &[u64; P]) -> [u64; 16] {
    let mut rows = [0; 16];
    rows[..POSITION].copy_from_slice(&states);
    rows[POSITION..][..P].copy_from_slice(teams);
    swap_corners::<8>(&mut rows, 0x00ff_00ff_00ff_00ff);
    swap_corners::<4>(&mut rows, 0x0f0f_0f0f_0f0f_0f0f);
    swap_corners::<2>(&mut rows, 0x3333_3333_3333_3333);
    swap_corners::<1>(&mut rows, 0x5555_5555_5555_5555);
    rows
}

/// In every square of `2 * N` bits a side, swaps the two quarters that lie off its diagonal.
#[inline(always)]
fn swap_corners<const N: usize>(rows: &mut [u64; 16], low: u64) {
    for row in (0..8).map(|pair| pair / N * 2 * N + pair % N) {
        let swapped = (rows[row] >> N ^ rows[row + N]) & low;
        rows[row] ^= swapped << N;
        rows[row + N] ^= swapped;
    }
}

/// How many cells in a row equal the first.
#[inline]
fn same_as_first(cells: &[Cell]) -> u32 {
    // With no early exit a long run is compared by vector code.
    let is_uniform = cells.len() >= 16 && cells.iter().fold(true, |all, cell| all & (*cell == cells[0]));
    (if is_uniform { cells.len() } else { cells.iter().take_while(|cell| **cell == cells[0]).count() }) as u32
}

/// Splits paint by the owner that the ledger has for it. After a few teams, it is quicker to go tile by tile.
#[inline]
pub fn by_team<const P: usize>(
    word: &Word<P>,
    mut tiles: u64,
    ledger: &mut Ledger,
    mut visit: impl FnMut(&mut Ledger, Team, u64),
) {
    let owner = |ledger: &Ledger, bit: usize| ledger.cells[word.origin as usize + bit].team();
    for _ in 0..4 {
        if tiles == 0 {
            return;
        }
        let same = tiles & word.teams.matching(word.teams.first(lowest_bit(tiles)));
        visit(ledger, owner(ledger, tiles.trailing_zeros() as usize), same);
        tiles &= !same;
    }
    ones(tiles).for_each(|bit| visit(ledger, owner(ledger, bit), 1 << bit));
}
