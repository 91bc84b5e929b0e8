//! Whose a connection is, and what that is counted under.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use crate::{Network, Settings};

/// Stands for all clients whose proxy has not said in plain words who they are.
const UNKNOWN: IpAddr = IpAddr::V4(Ipv4Addr::UNSPECIFIED);

fn is_in(networks: &[Network], address: IpAddr) -> bool {
    networks.iter().any(|network| network.0.contains(&address))
}

/// What an address is counted under, unless it has no limits. One subscriber has a whole IPv6 /64.
pub fn key(settings: &Settings, address: IpAddr) -> Option<IpAddr> {
    let is_exempt = is_in(&settings.unlimited_addresses, address) || is_in(&settings.trusted_proxies, address);
    (!is_exempt).then(|| match address {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        IpAddr::V4(_) => address,
    })
}

/// The client behind a connection: the last hop in `X-Forwarded-For` that is not a trusted proxy, if it came by one.
/// The client may have written any bytes before that hop, so each is read by itself.
pub fn client<'a>(settings: &Settings, peer: IpAddr, lines: impl DoubleEndedIterator<Item = &'a [u8]>) -> IpAddr {
    let mut hops = lines.flat_map(|line| line.split(|&byte| byte == b',')).rev();
    let parse = |hop: &str| hop.parse().or_else(|_| hop.parse().map(|at: SocketAddr| at.ip())).ok();
    let mut client = peer;
    while is_in(&settings.trusted_proxies, client)
        && let Some(hop) = hops.next()
    {
        client = str::from_utf8(hop.trim_ascii()).ok().and_then(parse).unwrap_or(UNKNOWN).to_canonical();
    }
    client
}

#[test]
fn no_header_makes_a_client_look_like_its_proxy() {
    let settings =
        Settings { trusted_proxies: vec![String::from("10.0.0.0/8").try_into().unwrap()], ..Default::default() };
    let behind = |lines: &[&[u8]]| client(&settings, [10, 0, 0, 1].into(), lines.iter().copied()).to_string();
    assert_eq!(behind(&[b"\xff\xfe, 192.0.2.1"]), "192.0.2.1");
    assert_eq!(behind(&[b"192.0.2.9, \xc3\xa9", b"[::ffff:192.0.2.1]:80 , 10.0.0.2"]), "192.0.2.1");
    assert_eq!([behind(&[b"192.0.2.1, unknown"]), behind(&[b""])], ["0.0.0.0"; 2]);
    assert_eq!(behind(&[]), "10.0.0.1");
}
