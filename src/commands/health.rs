use std::{
    io::Write,
    net::{Ipv4Addr, Ipv6Addr, TcpStream},
    time::Duration,
};

use paintwar_http::Routes;

use super::serve::Settings;
use crate::failure::{Failure, Outcome};

const PATIENCE: Duration = Duration::from_secs(3);

/// Ask the local server's /healthz, for an image that has no curl
///
/// It finds the server from the same settings as `serve`. With TLS it only tests that the port is open.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  paintwar health --listen 127.0.0.1:7878")]
pub struct Arguments {
    #[command(flatten)]
    settings: Settings,
}

pub fn run(arguments: Arguments, out: &mut impl Write) -> Outcome {
    let config = arguments.settings.read()?;
    let mut address = config.listen;
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    let answer = if config.tls_key_file.is_some() {
        TcpStream::connect_timeout(&address, PATIENCE).map(drop).map_err(|error| error.to_string())
    } else {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(Routes::new(format!("http://{address}"), PATIENCE).get("/healthz", None)).map(drop)
    };
    answer.map_err(|error| Failure::Runtime(format!("{address} is not healthy: {error}")))?;
    Ok(writeln!(out, "ok")?)
}
