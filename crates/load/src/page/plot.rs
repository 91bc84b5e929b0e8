//! Lines over time, in SVG.

use super::number;

const WIDTH: f64 = 440.0;
const HEIGHT: f64 = 150.0;
/// A longer run is drawn by the highest value of each stretch, so that no spike is lost.
const MAX_POINTS: usize = 440;

pub struct Line {
    pub name: &'static str,
    pub now: Vec<(usize, f64)>,
    pub earlier: Vec<(usize, f64)>,
}

/// The multiples of a round step, from 0 until they cover `most`.
fn marks(most: f64) -> Vec<f64> {
    let most = most.clamp(1.0, 1e15);
    let unit = 10_f64.powf((most / 5.0).log10().floor()).max(1.0);
    let step = [1.0, 2.0, 5.0].map(|n| n * unit).into_iter().find(|step| 5.0 * step >= most).unwrap_or(10.0 * unit);
    (0..=(most / step).ceil() as u32).map(|n| f64::from(n) * step).collect()
}

/// Nothing, if there are no points.
pub fn plot(title: &str, lines: &[Line]) -> String {
    let points = || lines.iter().flat_map(|line| line.now.iter().chain(&line.earlier));
    let Some(last) = points().map(|&(second, _)| second.max(1) as f64).reduce(f64::max) else { return String::new() };
    let levels = marks(points().map(|&(_, value)| value).fold(0.0, f64::max));
    let top = levels[levels.len() - 1];
    let (x, y) = (|second: f64| WIDTH * second / last, |value: f64| HEIGHT * (1.0 - value / top));
    let mut svg = String::new();
    for (level, y) in levels.iter().map(|&level| (number(level), y(level))) {
        svg +=
            &format!("<path class='grid' d='M0 {y:.1}H{WIDTH}'/><text class='level' x='-6' y='{y:.1}'>{level}</text>");
    }
    for second in marks(last).into_iter().filter(|&second| second <= last) {
        svg += &format!("<text x='{:.1}' y='{}'>{second} s</text>", x(second), HEIGHT + 18.0);
    }
    for (position, line) in lines.iter().enumerate().rev() {
        for (class, points) in [("earlier", &line.earlier), ("now", &line.now)] {
            let stretches = points.chunks(points.len().div_ceil(MAX_POINTS).max(1));
            let peaks = stretches.filter_map(|stretch| stretch.iter().max_by(|a, b| a.1.total_cmp(&b.1)));
            // The first point comes twice, so that a line of one is still drawn.
            let peaks: Vec<_> = peaks.map(|&(at, value)| format!("{:.1},{:.1} ", x(at as f64), y(value))).collect();
            let path: String = peaks.iter().take(1).chain(&peaks).map(String::as_str).collect();
            svg += &format!("<polyline class='line{position} {class}' points='{path}'/>");
        }
    }
    let key: String = (0..).zip(lines).map(|(at, line)| format!("<span class=line{at}>{}</span>", line.name)).collect();
    format!(
        "<figure><figcaption><b>{title}</b>{key}</figcaption>\
         <svg role='img' aria-label='{title}' viewBox='-56 -10 {} {}'>{svg}</svg></figure>",
        WIDTH + 76.0,
        HEIGHT + 36.0
    )
}
