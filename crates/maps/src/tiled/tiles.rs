//! The tiles of a layer, in every encoding, and how large the map is.

use std::io::Read;

use base64::Engine as _;
use paintwar_territory::MAX_SIDE;
use serde::Deserialize;
use serde_json::Value;

use super::{ID_BITS, Leaf, list, number, shapes::Span, text};
use crate::{Error, error::invalid};

/// How many tiles may be unpacked or covered in all, which bounds what a small file can cost: 32 of the largest layers.
const MAX_WORK: u64 = 1 << 29;

pub struct Tiles {
    declared: Span,
    is_infinite: bool,
    tile: (f64, f64),
    work: u64,
}

impl Tiles {
    pub fn new(map: &Value, tile: (f64, f64)) -> Result<Self, Error> {
        let declared = Span([0, 0], [number(map, "width")? as i64, number(map, "height")? as i64]);
        Ok(Self { declared, is_infinite: super::is_true(&map["infinite"]), tile, work: 0 })
    }

    fn pay(&mut self, tiles: u64) -> Result<(), Error> {
        self.work = self.work.saturating_add(tiles);
        if self.work > MAX_WORK {
            invalid(format!("its layers and shapes have over {MAX_WORK} tiles in all"))
        } else {
            Ok(())
        }
    }

    /// A row of a shape counts for more than its tiles.
    pub fn paid_for(&mut self, spans: Vec<Span>) -> Result<Vec<Span>, Error> {
        let cost = |span: &Span| 64 + u64::from(span.side(0).min(MAX_SIDE)) * u64::from(span.side(1).min(MAX_SIDE));
        self.pay(spans.iter().map(cost).sum()).map(|()| spans)
    }

    /// An infinite map keeps the size that it states if all of it fits. Otherwise it is as large as its tiles and bases.
    pub fn area(&mut self, leaves: &[Leaf], bases: impl Iterator<Item = Span>) -> Result<Span, Error> {
        if !self.is_infinite {
            return Ok(self.declared);
        }
        let mut used = bases.reduce(Span::join);
        for leaf in leaves.iter().filter(|leaf| leaf.is("tilelayer")) {
            self.each(leaf, |span, _| {
                used = Some(used.map_or(span, |used| used.join(span)));
                Ok(())
            })?;
        }
        Ok(used.filter(|&used| !self.declared.holds(used)).unwrap_or(self.declared))
    }

    /// Visits each tile that is not empty, where Tiled draws it, with its id.
    pub fn each(&mut self, leaf: &Leaf, mut visit: impl FnMut(Span, u32) -> Result<(), Error>) -> Result<(), Error> {
        let shift = [leaf.offset.0 / self.tile.0, leaf.offset.1 / self.tile.1].map(|tiles| tiles.round() as i64);
        let mut read = || {
            let parts = if self.is_infinite { list(leaf.layer, "chunks") } else { std::slice::from_ref(leaf.layer) };
            for part in parts {
                let [x, y, w, h] =
                    [number(part, "x")?, number(part, "y")?, number(part, "width")?, number(part, "height")?]
                        .map(|it| it as i64);
                let span = if self.is_infinite { Span([x, y], [x + w, y + h]) } else { self.declared };
                let count = u64::from(span.side(0)) * u64::from(span.side(1));
                if span.side(0).max(span.side(1)) > MAX_SIDE {
                    return invalid(format!("a side is at most {MAX_SIDE}"));
                }
                self.pay(count)?;
                let (left, top, width) = (span.0[0] + shift[0], span.0[1] + shift[1], i64::from(span.side(0)));
                let mut used =
                    (0..).zip(ids(&part["data"], leaf.layer, count as usize)?).filter(|(_, id)| id & ID_BITS != 0);
                used.try_for_each(|(at, id)| visit(Span::tile(left + at % width, top + at / width), id & ID_BITS))?;
            }
            Ok(())
        };
        read().map_err(|error: Error| error.at(format!("layer {:?}", leaf.name())))
    }
}

fn ids(data: &Value, layer: &Value, tiles: usize) -> Result<Vec<u32>, Error> {
    let not_ids = |error: &dyn std::fmt::Display| Error(format!("its data is not a list of tile ids: {error}"));
    let ids = match data.as_str() {
        Some(csv) if layer["encoding"] == "csv" => {
            csv.split(',').map(|id| id.trim().parse().map_err(|error| not_ids(&error))).collect::<Result<_, _>>()?
        }
        Some(packed) => unpack(packed, text(layer, "compression"), tiles)?,
        None => Vec::deserialize(data).map_err(|error| not_ids(&error))?,
    };
    match ids.len() {
        found if found > tiles => invalid(format!("it has more than the map's {tiles} tiles")),
        found if found < tiles => invalid(format!("it has {found} tiles, but the map has {tiles}")),
        _ => Ok(ids),
    }
}

fn unpack(text: &str, compression: &str, tiles: usize) -> Result<Vec<u32>, Error> {
    let text: String = text.split_whitespace().collect();
    let packed = (base64::engine::general_purpose::STANDARD.decode(text))
        .or_else(|error| invalid(format!("its data is not base64: {error}")))?;
    let damaged = |error: &dyn std::fmt::Display| Error(format!("its data is damaged: {error}"));
    let reader: Box<dyn Read> = match compression {
        "" => Box::new(&packed[..]),
        "zlib" => Box::new(flate2::read::ZlibDecoder::new(&packed[..])),
        "gzip" => Box::new(flate2::read::GzDecoder::new(&packed[..])),
        "zstd" => Box::new(ruzstd::decoding::StreamingDecoder::new(&packed[..]).map_err(|e| damaged(&e))?),
        other => return invalid(format!("{other:?} is not a known compression")),
    };
    let mut bytes = Vec::new();
    reader.take(4 * (tiles as u64 + 1)).read_to_end(&mut bytes).map_err(|error| damaged(&error))?;
    Ok(bytes.as_chunks().0.iter().map(|&id| u32::from_le_bytes(id)).collect())
}
