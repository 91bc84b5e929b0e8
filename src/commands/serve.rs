use std::{io::Write, path::PathBuf};

use paintwar_server::{ConfigBuilder, Error, LogFormat};
use tracing_subscriber::{filter::Targets, layer::SubscriberExt, util::SubscriberInitExt};

use crate::{
    failure::{Failure, Outcome},
    files::read_text,
    page, presets,
};

/// Run the server
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  paintwar serve --demo\n  paintwar serve --listen 0.0.0.0:7878 --config server.toml --set max_matches=200"
)]
pub struct Arguments {
    #[command(flatten)]
    settings: Settings,
    /// Print a config file with every setting, its default and its meaning, and exit
    #[arg(long)]
    print_config: bool,
}

#[derive(clap::Args)]
pub struct Settings {
    /// The address to listen on [default: 127.0.0.1:7878]
    #[arg(long, value_name = "ADDR")]
    listen: Option<String>,
    /// Where journals and the admin token are kept [default: paintwar-data]
    #[arg(long, value_name = "DIR")]
    data_dir: Option<String>,
    /// A TOML file of settings
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// A directory of your own presets
    #[arg(long, value_name = "DIR")]
    presets_dir: Option<String>,
    /// Join a cluster through this Valkey or Redis
    #[arg(long, value_name = "redis://HOST:PORT")]
    cluster: Option<String>,
    /// Where clients reach this node of a cluster
    #[arg(long, value_name = "ws://HOST:PORT")]
    public_url: Option<String>,
    /// Keep no journals
    #[arg(long)]
    in_memory: bool,
    /// Keep a match of bots running, to watch
    #[arg(long)]
    demo: bool,
    /// Any other setting; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

impl Settings {
    pub fn read(&self) -> Outcome<paintwar_server::Settings> {
        let mut builder = ConfigBuilder::default();
        if let Some(path) = &self.config {
            builder.file(path, &read_text(path)?)?;
        }
        builder.environment(variables())?;
        let flags = [
            ("listen", self.listen.as_deref()),
            ("data_dir", self.data_dir.as_deref()),
            ("presets_dir", self.presets_dir.as_deref()),
            ("cluster", self.cluster.as_deref()),
            ("public_url", self.public_url.as_deref()),
            ("in_memory", self.in_memory.then_some("true")),
            ("demo", self.demo.then_some("true")),
        ];
        for (key, value) in flags.into_iter().filter_map(|(key, value)| Some((key, value?))) {
            builder.set(&format!("--{}", key.replace('_', "-")), key, value)?;
        }
        for setting in &self.set {
            let (key, value) = setting.split_once('=').ok_or_else(|| Failure::Input("--set takes KEY=VALUE".into()))?;
            builder.set("--set", key.trim(), value)?;
        }
        Ok(builder.settings()?)
    }
}

pub fn variables() -> impl Iterator<Item = (String, String)> {
    std::env::vars_os().map(|(name, value)| (name.to_string_lossy().into(), value.to_string_lossy().into()))
}

pub fn run(arguments: Arguments, out: &mut impl Write) -> Outcome {
    if arguments.print_config {
        return Ok(out.write_all(include_bytes!("../../config/server.toml"))?);
    }
    let read = move || -> Outcome<_> {
        let settings = arguments.settings.read()?;
        presets::all(settings.presets_dir.as_deref()).map(|presets| (settings, presets))
    };
    let (settings, presets) = read()?;
    let reread = move || read().map_err(|failure| Error::Config(failure.into_message()));
    start_logging(&settings);
    crate::allocator::give_freed_blocks_back();
    Ok(paintwar_server::serve(settings, presets, page::ASSETS, reread)?)
}

fn start_logging(settings: &paintwar_server::Settings) {
    // Only the project's own lines: a library's debug output could hold a token.
    let own = Targets::new().with_target("paintwar", settings.log_level.parse().unwrap_or(tracing::Level::INFO));
    // A log that cannot be written, on a full disk for one, must not stop a match.
    let lines =
        tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false).log_internal_errors(false);
    let logger = tracing_subscriber::registry().with(own);
    match settings.log_format {
        LogFormat::Text => logger.with(lines).init(),
        LogFormat::Json => logger.with(lines.json().flatten_event(true)).init(),
    }
}
