//! 64 tiles of a row as the bits of a word; bit 0 is the leftmost.

/// `len` bits from bit `first` on; `len` is from 1 to 64.
#[inline]
pub fn bits(first: u32, len: u32) -> u64 {
    u64::MAX >> (64 - len) << first
}

#[inline]
pub fn lowest_bit(tiles: u64) -> u64 {
    tiles & tiles.wrapping_neg()
}

/// The lowest run of set bits.
#[inline]
pub fn lowest_run(tiles: u64) -> u64 {
    tiles & !tiles.wrapping_add(lowest_bit(tiles))
}

/// The positions of the set bits, rising.
#[inline]
pub fn ones(mut tiles: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (tiles != 0).then(|| tiles.trailing_zeros() as usize);
        tiles &= tiles.wrapping_sub(1);
        bit
    })
}

/// The whole runs of `open` that `seeds` touch.
#[inline(always)]
pub fn fill(seeds: u64, open: u64) -> u64 {
    follow(seeds & open, open & open >> 1)
}

/// The tiles that are joined to `seeds`, where a bit of `links` joins its tile to the next.
#[inline(always)]
pub fn follow(seeds: u64, mut links: u64) -> u64 {
    // Upwards, an addition's carry runs to the end of each run.
    let mut filled = links.wrapping_add(seeds & links) ^ links | seeds;
    // Downwards there is no carry, so the reach doubles six times.
    if filled >> 1 & links & !filled != 0 {
        for shift in [1, 2, 4, 8, 16, 32] {
            filled |= links & filled >> shift;
            links &= links >> shift;
        }
    }
    filled
}

/// The part of a rectangle's columns in each word that they reach: the word's first column, and its tiles.
pub fn words_of(rect: crate::Rect) -> impl Iterator<Item = (u32, u64)> {
    let end = rect.x + rect.w;
    (rect.x / 64..end.div_ceil(64)).map(move |word| {
        let first = rect.x.max(word * 64);
        (word * 64, bits(first % 64, end.min(word * 64 + 64) - first))
    })
}

/// The first bit and the length of each run of set bits, rising.
pub fn stretches(mut tiles: u64) -> impl Iterator<Item = (u32, u32)> {
    std::iter::from_fn(move || {
        let run = lowest_run(tiles);
        tiles &= !run;
        (run != 0).then(|| (run.trailing_zeros(), run.count_ones()))
    })
}
