use std::{
    io::{Read, Write},
    net::{Ipv4Addr, Ipv6Addr, TcpStream},
    time::Duration,
};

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
    let ask = || {
        let (mut stream, mut answer) = (TcpStream::connect_timeout(&address, PATIENCE)?, String::new());
        if config.tls_key_file.is_none() {
            stream.set_read_timeout(Some(PATIENCE))?;
            stream.write_all(b"GET /healthz HTTP/1.0\r\n\r\n")?;
            stream.take(4096).read_to_string(&mut answer)?;
            if answer.split(' ').nth(1) != Some("200") {
                return Err(std::io::Error::other(answer.lines().last().unwrap_or("no answer")));
            }
        }
        Ok(())
    };
    ask().map_err(|error: std::io::Error| Failure::Runtime(format!("{address} is not healthy: {error}")))?;
    Ok(writeln!(out, "ok")?)
}
