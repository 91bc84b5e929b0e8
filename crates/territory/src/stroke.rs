//! Discs and strokes, exact in integers.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::{Error, MAX_RADIUS, Rect};

/// Where a stroke's ends may lie: on the largest board, or up to its side away.
pub(crate) const COORDINATES: RangeInclusive<i32> = -4096..=8191;

/// The tiles within a radius of a segment. What lies off the board is left out.
// Journals store the fields by position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stroke {
    /// One end, as a column and a row from −4096 to 8191.
    pub from: (i32, i32),
    /// The other end.
    pub to: (i32, i32),
    /// The radius, up to [`MAX_RADIUS`].
    pub radius: u32,
}

impl Stroke {
    /// A round brush drawn from one tile to another.
    pub const fn new(from: (i32, i32), to: (i32, i32), radius: u32) -> Self {
        Self { from, to, radius }
    }

    /// A round brush in one place.
    pub const fn disc(centre: (i32, i32), radius: u32) -> Self {
        Self::new(centre, centre, radius)
    }

    pub(crate) fn check(self) -> Result<(), Error> {
        let ends = [self.from.0, self.from.1, self.to.0, self.to.1];
        match ends.into_iter().find(|end| !COORDINATES.contains(end)) {
            Some(end) => Err(Error::Coordinate(end)),
            None if self.radius > MAX_RADIUS => Err(Error::Radius(self.radius)),
            None => Ok(()),
        }
    }

    fn covers(self, x: i32, y: i32) -> bool {
        let from_start = |(x, y): (i32, i32)| (i64::from(x - self.from.0), i64::from(y - self.from.1));
        let ((px, py), (dx, dy), reach) = (from_start((x, y)), from_start(self.to), i64::from(self.radius).pow(2));
        let (along, length) = (px * dx + py * dy, dx * dx + dy * dy);
        px * px + py * py <= reach
            || (px - dx).pow(2) + (py - dy).pow(2) <= reach
            || 0 < along && along < length && (px * dy - py * dx).pow(2) <= reach * length
    }

    /// The part of the board that holds it.
    pub(crate) fn bounds(self, width: u32, height: u32) -> Rect {
        let span = |a: i32, b: i32, side: u32| {
            let clip = |at: i32| at.clamp(0, side as i32) as u32;
            (clip(a.min(b) - self.radius as i32), clip(a.max(b) + self.radius as i32 + 1))
        };
        let ((left, right), (top, bottom)) =
            (span(self.from.0, self.to.0, width), span(self.from.1, self.to.1, height));
        Rect::new(left, top, right - left, bottom - top)
    }

    /// No less than the tiles that it covers, in constant time.
    pub(crate) fn area_at_most(self, width: u32, height: u32) -> u64 {
        let (thickness, steps) =
            (2 * self.radius + 1, self.from.0.abs_diff(self.to.0) + self.from.1.abs_diff(self.to.1));
        self.bounds(width, height).area().min(u64::from(thickness + steps) * u64::from(thickness))
    }

    /// Its tiles in each row. It is convex, so they are one run, around the point of the row nearest to the segment.
    pub(crate) fn rows(self, width: u32, height: u32) -> impl Iterator<Item = Rect> {
        let bounds = self.bounds(width, height);
        let (left, right) = (bounds.x as i32, (bounds.x + bounds.w) as i32 - 1);
        let ((x1, y1), (x2, y2)) = (self.from, self.to);
        (bounds.y as i32..(bounds.y + bounds.h) as i32).filter(move |_| left <= right).filter_map(move |y| {
            let level = y.clamp(y1.min(y2), y1.max(y2));
            let nearest = x1 + ((x2 - x1) * (level - y1)).checked_div(y2 - y1).unwrap_or(0);
            let inside = (nearest - 1..=nearest + 1).map(|x| x.clamp(left, right)).find(|&x| self.covers(x, y))?;
            let last_covered = |mut outside: i32| {
                let mut inside = inside;
                while inside.abs_diff(outside) > 1 {
                    let middle = inside.midpoint(outside);
                    *(if self.covers(middle, y) { &mut inside } else { &mut outside }) = middle;
                }
                inside as u32
            };
            let (first, last) = (last_covered(left - 1), last_covered(right + 1));
            Some(Rect::new(first, y as u32, last - first + 1, 1))
        })
    }
}
