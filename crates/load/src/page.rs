//! A run as one HTML page, which has no scripts and loads nothing.

mod plot;

use plot::{Line, plot};

use crate::{Report, Second, ServerSecond};

const STYLE: &str = include_str!("page/style.css");

type Series = fn(&Report) -> Vec<(usize, f64)>;

fn of_run(run: &Report, value: fn(&Second) -> f64) -> Vec<(usize, f64)> {
    run.series.iter().map(|second| (second.second, value(second))).collect()
}

fn of_server(run: &Report, value: fn(&ServerSecond) -> f64) -> Vec<(usize, f64)> {
    run.server_series().iter().map(|second| (second.second, value(second))).collect()
}

/// A second in which nothing was acknowledged has no latency, and not one of 0.
fn measured(mut points: Vec<(usize, f64)>) -> Vec<(usize, f64)> {
    points.retain(|&(_, time)| time > 0.0);
    points
}

const PLOTS: [(&str, &[(&str, Series)]); 8] = [
    (
        "Input to acknowledgement, ms",
        &[
            ("p99", |run| measured(of_run(run, |it| it.p99_ms))),
            ("median", |run| measured((1..).zip(run.series_p50_ms.iter().copied()).collect())),
        ],
    ),
    ("Connections", &[("open", |run| of_run(run, |it| it.open.into()))]),
    (
        "Messages a second",
        &[("received", |run| of_run(run, |it| it.frames as f64)), ("sent", |run| of_run(run, |it| it.inputs as f64))],
    ),
    ("KB a second", &[("received", |run| of_run(run, |it| it.bytes as f64 / 1000.0))]),
    (
        "Trouble a second",
        &[
            ("errors", |run| of_run(run, |it| it.errors as f64)),
            ("resyncs", |run| of_run(run, |it| it.resyncs as f64)),
            ("desyncs", |run| of_run(run, |it| it.desyncs as f64)),
        ],
    ),
    ("Server: tick lateness, ms", &[("p99, at most", |run| of_server(run, |it| it.lateness_p99_ms))]),
    ("Server: CPU, % of a core", &[("process", |run| of_server(run, |it| it.cpu_percent))]),
    ("Server: memory, MiB", &[("resident", |run| of_server(run, |it| it.memory_mib))]),
];

type Figure = fn(&Report) -> Option<f64>;

const FIGURES: [(&str, Figure); 13] = [
    ("Capacity", |run| run.capacity.map(f64::from)),
    ("Clients", |run| Some(run.clients.into())),
    ("Connected", |run| Some(run.connected.into())),
    ("Latency, median, ms", |run| Some(run.latency_ms).filter(|it| it.samples > 0).map(|it| it.p50)),
    ("Latency, p99, ms", |run| Some(run.latency_ms).filter(|it| it.samples > 0).map(|it| it.p99)),
    ("Errors", |run| Some(run.errors as f64)),
    ("Desyncs", |run| Some(run.desyncs as f64)),
    ("Resyncs", |run| Some(run.resyncs as f64)),
    ("Messages a second", |run| Some(run.frames_per_second)),
    ("Server: tick lateness, p99, ms at most", Report::lateness_p99_ms),
    ("Server: most CPU, % of a core", |run| run.server_series().iter().map(|it| it.cpu_percent).reduce(f64::max)),
    ("Server: most memory, MiB", |run| run.server_series().iter().map(|it| it.memory_mib).reduce(f64::max)),
    ("This tool's own lag, p99, ms", |run| Some(run.own_lag_ms.p99)),
];

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn number(value: f64) -> String {
    if value.abs() >= 100.0 || value.fract() == 0.0 { format!("{value:.0}") } else { format!("{value:.1}") }
}

fn table(heads: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let heads: String = heads.iter().map(|head| format!("<th>{head}")).collect();
    let cells = |row: Vec<String>| row.iter().map(|cell| format!("<td>{}", escape(cell))).collect::<String>();
    format!("<table><tr>{heads}{}</table>", rows.map(|row| format!("<tr>{}", cells(row))).collect::<String>())
}

fn summary(run: &Report, earlier: Option<&Report>) -> String {
    let row = |(name, figure): &(&str, Figure)| {
        let (now, before) = (figure(run)?, earlier.map(figure));
        let change =
            |before: f64| if before > 0.0 { format!("{:+.0}%", 100.0 * (now / before - 1.0)) } else { String::new() };
        let compared = before.map(|before| [before.map_or("–".into(), number), before.map(change).unwrap_or_default()]);
        Some([name.to_string(), number(now)].into_iter().chain(compared.into_iter().flatten()).collect())
    };
    table(
        &["", "This run", "Earlier", "Change"][..if earlier.is_some() { 4 } else { 2 }],
        FIGURES.iter().filter_map(row),
    )
}

/// The page of a run, with an earlier one beside it if there is one.
pub fn page(run: &Report, earlier: Option<&Report>) -> String {
    let (clients, seconds) = (run.clients, number(run.seconds));
    let mut notes = Vec::new();
    notes.extend(run.capacity.map(|capacity| match &run.limited_by {
        Some(cause) => format!("The capacity is {capacity} clients. Above that it was limited by {}.", cause.message),
        None => format!("Nothing broke up to {capacity} clients, the most that was tried."),
    }));
    notes
        .extend(run.was_bottleneck.then(|| "This tool could not keep up, so the latencies are partly its own.".into()));
    notes.extend(
        run.server.is_none().then(|| "The server did not show its /metrics, so its own figures are missing. From another machine, set PAINTWAR_METRICS_TOKEN.".into()),
    );
    notes.extend(run.notes.iter().cloned());
    let mut body = format!("<h1>Load test: {clients} clients for {seconds} s</h1>");
    body.extend(notes.iter().map(|note| format!("<p>{}</p>", escape(note))));
    body += &summary(run, earlier);
    if !run.probes.is_empty() {
        let outcome = |probe: &crate::Probe| probe.failure.as_ref().map_or("passed".into(), |it| it.message.clone());
        let rows = run.probes.iter().map(|it| vec![outcome(it), it.clients.to_string(), number(it.p99_ms)]);
        body += &format!("<h2>The search</h2>{}", table(&["Outcome", "Clients", "p99, ms"], rows));
    }
    if !run.causes.is_empty() {
        let rows = run.causes.iter().map(|(cause, count)| vec![cause.clone(), count.to_string()]);
        body += &format!("<h2>Errors</h2>{}", table(&["Cause", "Times"], rows));
    }
    body += &format!("<h2>Over time{}</h2><main>", earlier.map_or("", |_| "; the earlier run is dashed"));
    for (title, series) in PLOTS {
        let line = |&(name, points): &(&'static str, Series)| Line {
            name,
            now: points(run),
            earlier: earlier.map(points).unwrap_or_default(),
        };
        body += &plot(title, &series.iter().map(line).collect::<Vec<_>>());
    }
    format!(
        "<!doctype html><html lang=en><meta charset=utf-8><meta name=viewport content='width=device-width'>\
         <title>Load test: {clients} clients</title><style>{STYLE}</style>{body}</main></html>\n"
    )
}
