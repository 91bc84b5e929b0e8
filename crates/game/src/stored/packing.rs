//! A territory's tiles and deadlines in few bytes, whatever its pattern, and with little memory to make them.
//!
//! Each row is its runs that differ from the row above. Then come the deadlines of the isolated tiles, in order of
//! index, as a count and a tick for each stretch that shares one. All of it is postcard, in a deflate stream.

use std::io::{BufReader, BufWriter, Read};

use flate2::{Compression, read::DeflateDecoder, write::DeflateEncoder};
use paintwar_territory::{Cell, DeadlineRun, Engine, MAX_SIDE, Outline, State, Territory, Tick};
use serde::de::DeserializeOwned;

use crate::{Error, error::invalid};

/// The tiles to pass over, and the length and cell of a run. One of no length ends the row.
type Difference = (u32, u32, Cell);

pub fn pack(territory: &Territory) -> Vec<u8> {
    const IN_MEMORY: &str = "bytes are written to memory";
    let mut out = BufWriter::new(DeflateEncoder::new(Vec::new(), Compression::fast()));
    let blank = vec![Cell::NEUTRAL; territory.width() as usize];
    let rows = || territory.cells().chunks(blank.len());
    for (above, row) in [&blank[..]].into_iter().chain(rows()).zip(rows()) {
        let mut x = if above == row { row.len() } else { 0 };
        while let Some(same) = (x..row.len()).position(|at| row[at] != above[at]) {
            let run = &row[x + same..];
            let len = run.iter().take_while(|&&cell| cell == run[0]).count();
            postcard::to_io::<Difference, _>(&(same as u32, len as u32, run[0]), &mut out).expect(IN_MEMORY);
            x += same + len;
        }
        postcard::to_io::<Difference, _>(&(0, 0, Cell::NEUTRAL), &mut out).expect(IN_MEMORY);
    }
    let has_timers = territory.teams().iter().any(|&team| territory.counts(team).isolated > 0);
    let tiles = if has_timers { territory.cells().len() as u32 } else { 0 };
    let mut deadlines = (0..tiles).filter_map(|index| territory.deadline(index)).peekable();
    while let Some(tick) = deadlines.next() {
        let count = 1 + std::iter::from_fn(|| deadlines.next_if_eq(&tick)).count() as u32;
        postcard::to_io(&(count, tick), &mut out).expect(IN_MEMORY);
    }
    out.into_inner().map_err(|error| error.into_error()).and_then(DeflateEncoder::finish).expect(IN_MEMORY)
}

/// Every entry covers a tile at least, so the work is bounded by the board however far the bytes inflate.
pub fn unpack(outline: &Outline, bytes: &[u8], engine: Engine) -> Result<Territory, Error> {
    let (width, height) = (outline.width as usize, outline.height as usize);
    if !(1..=MAX_SIDE as usize).contains(&width) || height > MAX_SIDE as usize {
        return damaged();
    }
    let (mut input, mut cells) = (BufReader::new(DeflateDecoder::new(bytes)), Vec::with_capacity(width * height));
    let mut row = vec![Cell::NEUTRAL; width];
    for _ in 0..height {
        let mut x = 0;
        while let (same, len @ 1.., cell) = read::<Difference>(&mut input)? {
            let start = x + same as usize;
            x = start + len as usize;
            let Some(run) = row.get_mut(start..x) else { return damaged() };
            run.fill(cell);
        }
        cells.extend_from_slice(&row);
    }
    let (mut deadlines, mut left) = (Vec::<DeadlineRun>::new(), (0, 0));
    for (index, _) in (0..).zip(&cells).filter(|(_, cell)| cell.state() == State::Isolated) {
        let (count @ 1.., tick) = (if left.0 == 0 { read::<(u32, Tick)>(&mut input)? } else { left }) else {
            return damaged();
        };
        left = (count - 1, tick);
        match deadlines.last_mut() {
            Some(last) if last.index + last.len == index && last.tick == tick => last.len += 1,
            _ => deadlines.push(DeadlineRun { index, len: 1, tick }),
        }
    }
    Ok(Territory::restore(outline, cells, &deadlines, engine)?)
}

fn read<T: DeserializeOwned>(input: &mut impl Read) -> Result<T, Error> {
    postcard::from_io((input, &mut [][..])).map_or_else(|_| damaged(), |(value, _)| Ok(value))
}

fn damaged<T>() -> Result<T, Error> {
    invalid("a checkpoint is damaged: its tiles cannot be unpacked")
}
