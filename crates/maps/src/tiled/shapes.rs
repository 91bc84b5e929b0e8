//! The tiles that an object covers.

use paintwar_territory::{MAX_SIDE, Rect};

use super::{library::Object, list, number, text};
use crate::{Error, error::invalid};

const MAX_CORNERS: usize = 1024;

/// The first column and row of some tiles, and those past their last. They may lie off the map.
#[derive(Clone, Copy)]
pub struct Span(pub [i64; 2], pub [i64; 2]);

impl Span {
    pub fn tile(x: i64, y: i64) -> Self {
        Self([x, y], [x + 1, y + 1])
    }

    pub fn side(self, axis: usize) -> u32 {
        (self.1[axis] - self.0[axis]).clamp(0, u32::MAX.into()) as u32
    }

    pub fn join(self, other: Self) -> Self {
        Self([0, 1].map(|axis| self.0[axis].min(other.0[axis])), [0, 1].map(|axis| self.1[axis].max(other.1[axis])))
    }

    pub fn holds(self, other: Self) -> bool {
        (0..2).all(|axis| self.0[axis] <= other.0[axis] && other.1[axis] <= self.1[axis])
    }

    /// The part of another that lies in this, counted from this one's corner.
    pub fn clip(self, other: Self) -> Option<Rect> {
        let [from, to] = [other.0, other.1]
            .map(|corner| [0, 1].map(|axis| (corner[axis].clamp(self.0[axis], self.1[axis]) - self.0[axis]) as u32));
        (from[0] < to[0] && from[1] < to[1]).then(|| Rect::new(from[0], from[1], to[0] - from[0], to[1] - from[1]))
    }
}

/// A box whose corners are quarters of an ellipse with these radii.
fn rounded(corner: [f64; 2], size: [f64; 2], radii: [f64; 2]) -> Vec<[f64; 2]> {
    let mut points = Vec::new();
    for (quarter, is_far) in (0..).zip([[true, true], [false, true], [false, false], [true, false]]) {
        let centre =
            [0, 1].map(|axis| corner[axis] + if is_far[axis] { size[axis] - radii[axis] } else { radii[axis] });
        for step in 0..=16 {
            let (sin, cos) = (f64::from(16 * quarter + step) * std::f64::consts::TAU / 64.0).sin_cos();
            points.push([centre[0] + radii[0] * cos, centre[1] + radii[1] * sin]);
        }
    }
    points
}

/// Its outline in tiles, clockwise or not. Unless it `may_be_round`, an ellipse or a capsule is its box.
fn outline(object: &Object, tile: (f64, f64), may_be_round: bool) -> Result<Vec<[f64; 2]>, Error> {
    let (mut size, mut corner) = ([object.number("width")?, object.number("height")?], [0.0; 2]);
    if !object.get("gid").is_null() {
        let (set, alignment) = (object.tileset(), text(object.tileset(), "objectalignment"));
        for (axis, (key, offset)) in [("tilewidth", "x"), ("tileheight", "y")].into_iter().enumerate() {
            size[axis] = if size[axis] > 0.0 { size[axis] } else { number(set, key)? };
            let [near, far] = [["left", "right"], ["top", "bottom"]][axis].map(|side| alignment.contains(side));
            let share = if matches!(alignment, "" | "unspecified") {
                axis as f64
            } else {
                (1.0 + f64::from(far) - f64::from(near)) / 2.0
            };
            let scale = Some(size[axis] / number(set, key)?).filter(|scale| scale.is_finite()).unwrap_or(1.0);
            corner[axis] = number(&set["tileoffset"], offset)? * scale - size[axis] * share;
        }
    }
    let in_box = |[x, y]: [f64; 2]| [corner[0] + x * size[0], corner[1] + y * size[1]];
    let drawn = ["polygon", "polyline"]
        .into_iter()
        .map(|key| list(object.source_of(key), key))
        .find(|points| !points.is_empty());
    let points: Vec<_> = match drawn {
        Some(points) if points.len() > MAX_CORNERS => {
            return Err(object.blame(Error(format!("a polygon has at most {MAX_CORNERS} corners"))));
        }
        Some(points) => {
            points.iter().map(|it| Ok([number(it, "x")?, number(it, "y")?])).collect::<Result<_, Error>>()?
        }
        None if may_be_round && *object.get("ellipse") == true => rounded(corner, size, size.map(|side| side / 2.0)),
        None if may_be_round && *object.get("capsule") == true => {
            rounded(corner, size, [size[0].min(size[1]) / 2.0; 2])
        }
        None => [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(in_box).into(),
    };
    let (sin, cos) = object.number("rotation")?.to_radians().sin_cos();
    let (left, top) = (object.number("x")? + object.leaf.offset.0, object.number("y")? + object.leaf.offset.1);
    let exact = |at: f64| (at * 4096.0).round() / 4096.0;
    Ok(points
        .into_iter()
        .map(|[x, y]| [exact((left + x * cos - y * sin) / tile.0), exact((top + x * sin + y * cos) / tile.1)])
        .collect())
}

/// A shape's tiles as a wall. Points and text have none, and a polyline has those that it runs through.
pub fn cover(object: &Object, tile: (f64, f64)) -> Result<Vec<Span>, Error> {
    let points = outline(object, tile, true)?;
    if *object.get("point") == true || !object.get("text").is_null() || points.iter().all(|point| *point == points[0]) {
        return Ok(Vec::new());
    }
    if object.get("polyline").is_null() {
        return fill(&points).map_err(|error| object.blame(error));
    }
    check_size(bounds(&points)).map_err(|error| object.blame(error))?;
    let along = |pair: &[[f64; 2]]| {
        let (from, to) = (pair[0], pair[1]);
        let steps = 2 * ((to[0] - from[0]).abs() + (to[1] - from[1]).abs()) as u32 + 1;
        let at = move |step: u32, axis: usize| {
            (from[axis] + (to[axis] - from[axis]) * f64::from(step) / f64::from(steps)).floor() as i64
        };
        (0..=steps).map(move |step| Span::tile(at(step, 0), at(step, 1)))
    };
    Ok(points.windows(2).flat_map(along).collect())
}

/// The same as a base, which has a tile at least. An ellipse counts as its box.
pub fn cover_base(object: &Object, tile: (f64, f64)) -> Result<Vec<Span>, Error> {
    fill(&outline(object, tile, false)?).map_err(|error| object.blame(error))
}

/// The nearest whole tiles to a shape's box, or the one at its middle if it is thinner than a tile.
fn bounds(points: &[[f64; 2]]) -> Span {
    let [across, down] = [0, 1].map(|axis| {
        let (start, end) = points
            .iter()
            .fold((f64::MAX, f64::MIN), |(start, end), point| (start.min(point[axis]), end.max(point[axis])));
        let first = if end - start < 1.0 { start.midpoint(end).floor() } else { (start + 0.5).floor() };
        (first as i64, (end + 0.5).floor().max(first + 1.0) as i64)
    });
    Span([across.0, down.0], [across.1, down.1])
}

fn check_size(span: Span) -> Result<(), Error> {
    if span.side(0).max(span.side(1)) > 2 * MAX_SIDE { invalid("it is far larger than any map") } else { Ok(()) }
}

/// The tiles whose middles are inside, row by row.
fn fill(points: &[[f64; 2]]) -> Result<Vec<Span>, Error> {
    let (whole, mut rows) = (bounds(points), Vec::new());
    let edges = || points.iter().zip(points.iter().cycle().skip(1));
    if points.len() == 4 && edges().all(|(a, b)| a[0] == b[0] || a[1] == b[1]) {
        return Ok(vec![whole]);
    }
    check_size(whole)?;
    for y in whole.0[1]..whole.1[1] {
        let middle = y as f64 + 0.5;
        let crossing = edges().filter(|(a, b)| (a[1] <= middle) != (b[1] <= middle));
        let mut columns: Vec<_> = crossing
            .map(|(a, b)| (a[0] + (b[0] - a[0]) * (middle - a[1]) / (b[1] - a[1]) + 0.5).floor() as i64)
            .collect();
        columns.sort_unstable();
        rows.extend(
            columns.as_chunks().0.iter().filter(|[from, to]| from < to).map(|&[from, to]| Span([from, y], [to, y + 1])),
        );
    }
    let middle = [0, 1].map(|axis| whole.0[axis].midpoint(whole.1[axis] - 1));
    Ok(if rows.is_empty() { vec![Span::tile(middle[0], middle[1])] } else { rows })
}
