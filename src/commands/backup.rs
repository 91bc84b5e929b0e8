use std::{io::Write, path::PathBuf};

use super::serve::Settings;
use crate::failure::{Failure, Outcome};

/// Copy a data directory, even while its server is running
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  paintwar backup --data-dir paintwar-data monday\n  paintwar serve --data-dir monday     # restores it"
)]
pub struct Arguments {
    /// A new or empty directory for the copy
    target: PathBuf,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(arguments: Arguments, out: &mut impl Write) -> Outcome {
    let settings = arguments.settings.read()?;
    if settings.cluster.is_some() || settings.in_memory {
        return Err(Failure::Input(
            "these settings keep no data directory; back a cluster up with Valkey's own tools".into(),
        ));
    }
    paintwar_server::back_up(&settings.data_dir, &arguments.target)?;
    Ok(writeln!(out, "ok: {} is copied to {}", settings.data_dir.display(), arguments.target.display())?)
}
