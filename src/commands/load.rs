mod inputs;
mod table;

use std::{
    io::Write,
    net::IpAddr,
    path::{Path, PathBuf},
    time::Duration,
};

use indicatif::{ProgressBar, ProgressStyle};
use paintwar_load::{Behaviour, Plan, Probe, Report, Second, Thresholds};
use paintwar_protocol::Format;

use crate::{
    failure::{Failure, Outcome, in_file},
    files::{self, print_json, read_text},
};

const KINDS: [(&str, Behaviour); 9] = [
    ("play", Behaviour::Play),
    ("party", Behaviour::Party),
    ("drop", Behaviour::Drop),
    ("host", Behaviour::Host),
    ("watch", Behaviour::Watch),
    ("scores", Behaviour::Scores),
    ("slow", Behaviour::Slow),
    ("stall", Behaviour::Stall),
    ("flood", Behaviour::Flood),
];
/// A search's threshold unless one is given, before the round trip of `--delay` is added.
const SEARCH_P99_MS: f64 = 100.0;

/// Put real connections on a server, check what they are sent, and measure it
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  paintwar load --url ws://127.0.0.1:7878 --clients 1000 --duration 30s --mix play=80,watch=10,slow=5,drop=5 --max-p99-ms 70\n  paintwar load --find-capacity --clients 20000 --report capacity.html\n  paintwar load --merge east.json west.json --compare last-week.json --report both.html"
)]
pub struct Arguments {
    /// The server, as ws:// or wss://
    #[arg(long, default_value = "ws://127.0.0.1:7878")]
    url: String,
    /// How many connections; with --find-capacity, the most to try
    #[arg(long, default_value_t = 100, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    clients: u32,
    /// How long to run, such as 10s or 5m
    #[arg(long, default_value = "10s", value_parser = span)]
    duration: Duration,
    /// The part of that over which they connect [default: 1 ms each, and half the run at most]
    #[arg(long, value_parser = span)]
    ramp: Option<Duration>,
    /// Weights of: play, party, drop (and resume), host (needs PAINTWAR_ADMIN_TOKEN), watch, scores, slow (reader), stall (never reads), flood
    #[arg(long, default_value = "play=1", value_delimiter = ',', value_name = "KIND=WEIGHT,…", value_parser = share)]
    mix: Vec<(Behaviour, u32)>,
    /// How many join together in a party
    #[arg(long, default_value_t = 3, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=64))]
    party_size: u32,
    /// A delay on every connection, each way, such as 75ms
    #[arg(long, default_value = "0s", value_parser = span)]
    delay: Duration,
    /// How far that delay varies, up or down
    #[arg(long, default_value = "0s", value_parser = span)]
    jitter: Duration,
    /// What players join
    #[arg(long, default_value = "classic")]
    preset: String,
    /// One match for all to join or watch; otherwise watchers follow the players
    #[arg(long = "match", value_name = "ID")]
    match_id: Option<String>,
    /// Each player's inputs a second
    #[arg(long, default_value_t = 5.0, value_name = "HZ")]
    input_rate: f64,
    /// A file of the messages that players send in turn, in JSON, for a scripted or a hosted game
    #[arg(long, value_name = "FILE")]
    messages: Option<PathBuf>,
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
    /// Sign a JWT for each client with this test key: the server's jwt_secret, or a private key in PEM
    #[arg(long, value_name = "FILE", conflicts_with = "jwts")]
    jwt_key: Option<PathBuf>,
    /// More claims for those JWTs, such as '{"aud":"paintwar"}'; a "kid" goes into the header
    #[arg(long, value_name = "JSON", requires = "jwt_key")]
    jwt_claims: Option<String>,
    /// Local addresses to connect from, in turn
    #[arg(long, value_delimiter = ',', value_name = "IP,…")]
    source: Vec<IpAddr>,
    /// Exit with 1 if the 99th percentile of latency is above this, or was not measured
    #[arg(long, value_name = "MS")]
    max_p99_ms: Option<f64>,
    /// Exit with 1 if the server's ticks are later than this at p99, by its /metrics
    #[arg(long, value_name = "MS")]
    max_lateness_ms: Option<f64>,
    /// Exit with 1 if there are more errors than this
    #[arg(long, value_name = "N")]
    max_errors: Option<u64>,
    /// Exit with 1 if there are more desyncs than this
    #[arg(long, default_value_t = 0, value_name = "N")]
    max_desyncs: u64,
    /// Raise the load until a threshold breaks, and name the cause; by default, no errors and 100 ms beyond --delay
    #[arg(long)]
    find_capacity: bool,
    /// Run nothing, but add up the --json output of runs that were made side by side
    #[arg(long, num_args = 1.., value_name = "FILE.json", conflicts_with = "find_capacity")]
    merge: Vec<PathBuf>,
    /// Write a page with plots over time
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Show an earlier run's --json output beside this one on that page
    #[arg(long, value_name = "FILE.json", requires = "report")]
    compare: Option<PathBuf>,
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
    let known = KINDS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
    let (_, kind) = known.ok_or_else(|| format!("use {}", KINDS.map(|(name, _)| name).join(", ")))?;
    Ok((*kind, weight.trim().parse().map_err(|_| "a weight is a whole number")?))
}

impl Arguments {
    fn plan(&self) -> Outcome<Plan> {
        let mix: Vec<_> = self.mix.iter().copied().filter(|(_, weight)| *weight > 0).collect();
        let admin_token = std::env::var("PAINTWAR_ADMIN_TOKEN").ok().filter(|token| !token.is_empty());
        let has = |wanted: Behaviour| mix.iter().any(|&(kind, _)| kind == wanted);
        let faults = [
            (
                !self.url.starts_with("ws://") && !self.url.starts_with("wss://"),
                "--url must start with ws:// or wss://",
            ),
            (self.duration.is_zero(), "--duration must be more than 0"),
            (!(0.01..=10_000.0).contains(&self.input_rate), "--input-rate is from 0.01 to 10000"),
            (self.delay + self.jitter > Duration::from_secs(1), "--delay and --jitter come to 1 s at most"),
            (
                has(Behaviour::Host) && admin_token.is_none(),
                "hosts need the server's admin token in PAINTWAR_ADMIN_TOKEN",
            ),
            (has(Behaviour::Party) && self.match_id.is_some(), "parties join a preset, so they cannot have --match"),
            (mix.is_empty(), "--mix needs a weight above 0"),
            (
                self.match_id.is_none() && !mix.iter().any(|(kind, _)| kind.plays()),
                "watchers need --match, or players to follow",
            ),
        ];
        if let Some((_, fault)) = faults.iter().find(|(is_fault, _)| *is_fault) {
            return Err(Failure::Input((*fault).into()));
        }
        let jwts = match (&self.jwts, &self.jwt_key) {
            (Some(path), _) => read_text(path)?.split_whitespace().map(String::from).collect(),
            (None, Some(key)) => inputs::sign_jwts(key, self.jwt_claims.as_deref(), self.clients)?,
            (None, None) => Vec::new(),
        };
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
            jwts,
            messages: self.messages.as_deref().map(inputs::read_messages).transpose()?.unwrap_or_default(),
            sources: self.source.clone(),
            party_size: self.party_size,
            admin_token,
            metrics_token: std::env::var("PAINTWAR_METRICS_TOKEN").ok().filter(|token| !token.is_empty()),
            delay: self.delay,
            jitter: self.jitter,
        })
    }

    fn thresholds(&self) -> Thresholds {
        let has_inputs = self.mix.iter().any(|&(kind, weight)| weight > 0 && kind.plays());
        let usual = SEARCH_P99_MS + 2000.0 * (self.delay + self.jitter).as_secs_f64();
        Thresholds {
            p99_ms: self.max_p99_ms.or((self.find_capacity && has_inputs).then_some(usual)),
            errors: self.max_errors.or(self.find_capacity.then_some(0)),
            lateness_ms: self.max_lateness_ms,
            desyncs: self.max_desyncs,
        }
    }

    fn measure(&self) -> Outcome<Report> {
        let (plan, needed) = (self.plan()?, u64::from(self.clients) + 64);
        if rlimit::increase_nofile_limit(needed).is_ok_and(|limit| limit < needed) {
            eprintln!("warning: the open-file limit is too low for {} connections", self.clients);
        }
        // So that a long run is not lost for want of a place to put it.
        if let Some(path) = &self.report {
            std::fs::File::options().create(true).append(true).open(path).map_err(in_file(path))?;
        }
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} s  {msg}");
        let bar = ProgressBar::new(self.duration.as_secs()).with_style(style.unwrap_or(ProgressStyle::default_bar()));
        let progress = |second: &Second| {
            bar.set_message(format!("{} open, {} messages/s, p99 {:.0} ms", second.open, second.frames, second.p99_ms));
            bar.set_position(second.second as u64);
        };
        let on_probe = |probe: &Probe| {
            let outcome = probe.failure.as_ref().map_or("passed".into(), |it| format!("failed: {}", it.message));
            bar.suspend(|| eprintln!("{:7} clients, p99 {:5.0} ms, {outcome}", probe.clients, probe.p99_ms));
        };
        let runtime = tokio::runtime::Runtime::new()?;
        let report = if self.find_capacity {
            runtime.block_on(paintwar_load::find_capacity(plan, &self.thresholds(), progress, on_probe))
        } else {
            runtime.block_on(paintwar_load::run(plan, progress))
        };
        bar.finish_and_clear();
        Ok(report)
    }
}

fn read_report(path: &Path) -> Outcome<Report> {
    let report = serde_json::from_str(&read_text(path)?);
    report.map_err(|error| in_file(path)(format!("this is not the output of `paintwar load --json`: {error}")))
}

pub fn run(arguments: Arguments, out: &mut impl Write) -> Outcome {
    let earlier = arguments.compare.as_deref().map(read_report).transpose()?;
    let runs: Vec<_> = arguments.merge.iter().map(|path| read_report(path)).collect::<Outcome<_>>()?;
    let report = match runs.split_first() {
        None => arguments.measure()?,
        Some((first, others)) => Report::merge(first, others).map_err(|position| {
            in_file(&arguments.merge[position])("it has no histograms, which runs have from version 0.1.1 on")
        })?,
    };
    if arguments.json {
        print_json(out, &report)?
    } else {
        table::print(&report, out)?
    }
    if let Some(path) = &arguments.report {
        files::write(path, paintwar_load::page(&report, earlier.as_ref()).as_bytes())?;
    }
    let miss = arguments.thresholds().missed_by(&report);
    let miss = miss.or((report.capacity == Some(0)).then_some("even the smallest run failed"));
    miss.map_or(Ok(()), |miss| Err(Failure::Runtime(miss.into())))
}
