use std::{io::Write, net::IpAddr, path::PathBuf, time::Duration};

use indicatif::{ProgressBar, ProgressStyle};
use paintwar_load::{Behaviour, Percentiles, Plan, Report};
use paintwar_protocol::Format;

use crate::{
    failure::{Failure, Outcome},
    files::{print_json, read_text},
};

const BEHAVIOURS: [(&str, Behaviour); 7] = [
    ("play", Behaviour::Play),
    ("drop", Behaviour::Drop),
    ("watch", Behaviour::Watch),
    ("scores", Behaviour::Scores),
    ("slow", Behaviour::Slow),
    ("stall", Behaviour::Stall),
    ("flood", Behaviour::Flood),
];

/// Put real connections on a server, check what they are sent, and measure it
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  paintwar load --url ws://127.0.0.1:7878 --clients 1000 --duration 30s --mix play=80,watch=10,slow=5,drop=5 --max-p99-ms 70"
)]
pub struct Arguments {
    /// The server, as ws:// or wss://
    #[arg(long, default_value = "ws://127.0.0.1:7878")]
    url: String,
    /// How many connections
    #[arg(long, default_value_t = 100, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    clients: u32,
    /// How long to run, such as 10s or 5m
    #[arg(long, default_value = "10s", value_parser = span)]
    duration: Duration,
    /// The part of that over which they connect [default: 1 ms each, and half the run at most]
    #[arg(long, value_parser = span)]
    ramp: Option<Duration>,
    /// Weights of: play, drop (and resume), watch, scores, slow (reader), stall (never reads), flood
    #[arg(long, default_value = "play=1", value_delimiter = ',', value_name = "KIND=WEIGHT,…", value_parser = share)]
    mix: Vec<(Behaviour, u32)>,
    /// What players join
    #[arg(long, default_value = "classic")]
    preset: String,
    /// One match for all to join or watch; otherwise watchers follow the players
    #[arg(long = "match", value_name = "ID")]
    match_id: Option<String>,
    /// Each player's inputs a second
    #[arg(long, default_value_t = 5.0, value_name = "HZ")]
    input_rate: f64,
    /// Send a ping with each input, and report its round trip
    #[arg(long)]
    ping: bool,
    /// Messages a second that `scores` watchers ask for [default: every tick]
    #[arg(long, value_name = "HZ")]
    score_rate: Option<u32>,
    /// Use a square viewport of this side, which follows the player
    #[arg(long, value_name = "TILES")]
    view: Option<u32>,
    /// Use MessagePack
    #[arg(long)]
    msgpack: bool,
    /// Decides the inputs and their timing
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// A file with a JWT on each line, which the connections take in turn
    #[arg(long, value_name = "FILE")]
    jwts: Option<PathBuf>,
    /// Local addresses to connect from, in turn
    #[arg(long, value_delimiter = ',', value_name = "IP,…")]
    source: Vec<IpAddr>,
    /// Exit with 1 if the 99th percentile of latency is above this, or was not measured
    #[arg(long, value_name = "MS")]
    max_p99_ms: Option<f64>,
    /// Exit with 1 if there are more errors than this
    #[arg(long, value_name = "N")]
    max_errors: Option<u64>,
    /// Exit with 1 if there are more desyncs than this
    #[arg(long, default_value_t = 0, value_name = "N")]
    max_desyncs: u64,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn span(text: &str) -> Result<Duration, String> {
    let span = humantime::parse_duration(text).map_err(|error| error.to_string())?;
    if span.as_secs() <= 7 * 86_400 { Ok(span) } else { Err("a week is the most".into()) }
}

fn share(text: &str) -> Result<(Behaviour, u32), String> {
    let (name, weight) = text.split_once('=').unwrap_or((text, "1"));
    let known = BEHAVIOURS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
    let (_, behaviour) = known.ok_or_else(|| format!("use {}", BEHAVIOURS.map(|(name, _)| name).join(", ")))?;
    Ok((*behaviour, weight.trim().parse().map_err(|_| "a weight is a whole number")?))
}

impl Arguments {
    fn plan(&self) -> Outcome<Plan> {
        let mix: Vec<_> = self.mix.iter().copied().filter(|(_, weight)| *weight > 0).collect();
        let faults = [
            (
                !self.url.starts_with("ws://") && !self.url.starts_with("wss://"),
                "--url must start with ws:// or wss://",
            ),
            (self.duration.is_zero(), "--duration must be more than 0"),
            (!(0.01..=10_000.0).contains(&self.input_rate), "--input-rate is from 0.01 to 10000"),
            (mix.is_empty(), "--mix needs a weight above 0"),
            (
                self.match_id.is_none() && !mix.iter().any(|(kind, _)| kind.plays()),
                "watchers need --match, or players to follow",
            ),
        ];
        if let Some((_, fault)) = faults.iter().find(|(is_fault, _)| *is_fault) {
            return Err(Failure::Input((*fault).into()));
        }
        let jwts = self.jwts.as_deref().map(read_text).transpose()?.unwrap_or_default();
        Ok(Plan {
            url: self.url.clone(),
            clients: self.clients,
            mix,
            ramp: self.ramp.unwrap_or(Duration::from_millis(self.clients.into()).min(self.duration / 2)),
            duration: self.duration,
            preset: self.preset.clone(),
            match_id: self.match_id.clone(),
            input_rate: self.input_rate,
            pings: self.ping,
            score_rate: self.score_rate.unwrap_or(0),
            view: self.view,
            format: if self.msgpack { Format::MessagePack } else { Format::Json },
            seed: self.seed,
            jwts: jwts.split_whitespace().map(String::from).collect(),
            sources: self.source.clone(),
        })
    }
}

pub fn run(arguments: Arguments, out: &mut impl Write) -> Outcome {
    let (plan, needed) = (arguments.plan()?, u64::from(arguments.clients) + 64);
    if rlimit::increase_nofile_limit(needed).is_ok_and(|limit| limit < needed) {
        eprintln!("warning: the open-file limit is too low for {} connections", arguments.clients);
    }
    let style =
        ProgressStyle::with_template("{bar:30} {pos}/{len} s  {msg}").unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(plan.duration.as_secs()).with_style(style);
    let report = tokio::runtime::Runtime::new()?.block_on(paintwar_load::run(plan, |second| {
        bar.set_message(format!("{} open, {} messages/s, p99 {:.0} ms", second.open, second.frames, second.p99_ms));
        bar.inc(1);
    }));
    bar.finish_and_clear();
    if arguments.json {
        print_json(out, &report)?
    } else {
        print_table(&report, out)?
    }

    let latency = report.latency_ms;
    let misses = [
        (report.connected == 0, "no client could connect"),
        (report.desyncs > arguments.max_desyncs, "there were more desyncs than --max-desyncs"),
        (arguments.max_errors.is_some_and(|most| report.errors > most), "there were more errors than --max-errors"),
        (
            arguments.max_p99_ms.is_some() && latency.samples == 0,
            "no input was acknowledged, so --max-p99-ms cannot be met",
        ),
        (arguments.max_p99_ms.is_some_and(|most| latency.p99 > most), "the latency was above --max-p99-ms"),
    ];
    misses.iter().find(|(is_missed, _)| *is_missed).map_or(Ok(()), |(_, miss)| Err(Failure::Runtime((*miss).into())))
}

fn print_table(report: &Report, out: &mut impl Write) -> std::io::Result<()> {
    writeln!(out, "second    open   inputs  messages        KB  resyncs  errors  p99 ms")?;
    for s in &report.series {
        let (second, open, inputs, frames, kb, resyncs, errors) =
            (s.second, s.open, s.inputs, s.frames, s.bytes / 1000, s.resyncs, s.errors);
        writeln!(out, "{second:6} {open:7} {inputs:8} {frames:9} {kb:9} {resyncs:8} {errors:7} {:7.1}", s.p99_ms)?;
    }
    let Report { clients, connected, errors, desyncs, resyncs, resumes, ends, .. } = report;
    writeln!(out, "\nconnected  {connected} of {clients}")?;
    writeln!(
        out,
        "counts     {errors} errors, {desyncs} desyncs, {resyncs} resyncs, {resumes} resumes, {ends} results"
    )?;
    let (inputs, frames, kb) = (report.inputs_per_second, report.frames_per_second, report.bytes_per_second / 1000.0);
    writeln!(out, "a second   {inputs:.0} inputs, {frames:.0} messages, {kb:.0} KB")?;
    for (name, times) in [("latency", report.latency_ms), ("ping", report.ping_ms), ("own lag", report.own_lag_ms)] {
        if let Percentiles { samples: 1.., p50, p90, p99, max } = times {
            writeln!(out, "{name:10} p50 {p50:.1}  p90 {p90:.1}  p99 {p99:.1}  max {max:.1} ms")?;
        }
    }
    report.causes.iter().try_for_each(|(cause, count)| writeln!(out, "{count:9}× {}", cause.escape_debug()))?;
    if report.was_bottleneck {
        writeln!(out, "This tool could not keep up with its own schedule, so the latencies are partly its own.")?;
    }
    Ok(())
}
