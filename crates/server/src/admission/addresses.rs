//! Whose a connection is, and what that is counted under.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use axum::http::HeaderMap;

use crate::{Network, Settings};

/// Any of these shows that a request has come through a proxy.
const PROXY_HEADERS: [&str; 6] =
    ["x-forwarded-for", "x-real-ip", "forwarded", "x-forwarded-host", "x-forwarded-proto", "via"];

/// Stands for all clients whose proxy has not said in plain words who they are.
const UNKNOWN: IpAddr = IpAddr::V4(Ipv4Addr::UNSPECIFIED);

fn is_in(networks: &[Network], address: IpAddr) -> bool {
    networks.iter().any(|network| network.0.contains(&address))
}

/// What limits by address are counted under.
#[derive(Clone, Copy)]
pub struct Subscriber {
    /// One subscriber has a whole IPv6 /64.
    pub address: IpAddr,
    /// What its limits are multiplied by.
    pub factor: u32,
}

/// `None` for an address that has no limits.
pub fn subscriber(settings: &Settings, address: IpAddr) -> Option<Subscriber> {
    if is_in(&settings.unlimited_addresses, address) || is_in(&settings.trusted_proxies, address) {
        return None;
    }
    let factor = if is_in(&settings.crowded_addresses, address) { settings.crowded_address_factor } else { 1 };
    let address = match address {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        IpAddr::V4(_) => address,
    };
    Some(Subscriber { address, factor })
}

pub fn came_through_a_proxy(headers: &HeaderMap) -> bool {
    PROXY_HEADERS.iter().any(|&name| headers.contains_key(name))
}

/// The client behind a connection. If that is a proxy's, the client is the last hop that is not a proxy itself.
///
/// An address with no limits counts as a proxy too, once it says that it forwards. Otherwise a proxy on loopback would
/// lift the limits of everyone behind it.
pub fn client(settings: &Settings, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
    let is_trusted = |address| is_in(&settings.trusted_proxies, address);
    if !came_through_a_proxy(headers) || !is_trusted(peer) && !is_in(&settings.unlimited_addresses, peer) {
        return peer;
    }
    let hops = hops(headers);
    for &hop in hops.iter().rev() {
        let is_local_proxy = hop.is_loopback() && !is_trusted(peer);
        if !is_trusted(hop) && !is_local_proxy {
            return hop;
        }
    }
    // Every hop was a proxy. Only one that the operator has named is believed when it says that the client is local.
    match hops.first() {
        Some(&first) if is_trusted(peer) => first,
        Some(_) | None => UNKNOWN,
    }
}

/// The addresses that a request has passed, from the client on. The client may have written any bytes before the
/// first true one, so each is read by itself.
fn hops(headers: &HeaderMap) -> Vec<IpAddr> {
    let Some(name) = ["x-forwarded-for", "x-real-ip", "forwarded"].into_iter().find(|&name| headers.contains_key(name))
    else {
        return Vec::new();
    };
    let mut hops = Vec::new();
    for line in headers.get_all(name) {
        for hop in String::from_utf8_lossy(line.as_bytes()).to_ascii_lowercase().split(',') {
            // `Forwarded` writes a hop like for="[::1]:80";proto=https.
            let hop = hop.split(';').find_map(|pair| pair.trim().strip_prefix("for=")).unwrap_or(hop);
            let hop = hop.trim().trim_matches('"');
            let address = hop.trim_matches(['[', ']']).parse().or_else(|_| hop.parse().map(|at: SocketAddr| at.ip()));
            hops.push(address.unwrap_or(UNKNOWN).to_canonical());
        }
    }
    hops
}

#[cfg(test)]
mod tests {
    use axum::http::HeaderValue;

    use super::*;

    fn behind(peer: [u8; 4], name: &'static str, lines: &[&[u8]]) -> String {
        let trusted_proxies = vec![String::from("10.0.0.0/8").try_into().unwrap()];
        let mut headers = HeaderMap::new();
        for line in lines {
            headers.append(name, HeaderValue::from_bytes(line).unwrap());
        }
        client(&Settings { trusted_proxies, ..Default::default() }, peer.into(), &headers).to_string()
    }

    #[test]
    fn no_header_makes_a_client_look_like_its_proxy() {
        let behind = |lines: &[&[u8]]| behind([10, 0, 0, 1], "x-forwarded-for", lines);
        assert_eq!(behind(&[b"\xff\xfe, 192.0.2.1"]), "192.0.2.1");
        assert_eq!(behind(&[b"192.0.2.9, \xc3\xa9", b"[::ffff:192.0.2.1]:80 , 10.0.0.2"]), "192.0.2.1");
        assert_eq!([behind(&[b"192.0.2.1, unknown"]), behind(&[b""])], ["0.0.0.0"; 2]);
        assert_eq!(behind(&[]), "10.0.0.1");
    }

    #[test]
    fn a_proxy_on_loopback_lifts_no_limit() {
        let cases: [(_, &[u8], _); 6] = [
            ("x-forwarded-for", b"127.0.0.1, 192.0.2.1", "192.0.2.1"),
            ("x-forwarded-for", b"192.0.2.1, 127.0.0.1", "192.0.2.1"),
            ("x-forwarded-for", b"127.0.0.1", "0.0.0.0"),
            ("x-real-ip", b"192.0.2.1", "192.0.2.1"),
            ("forwarded", b"for=192.0.2.9, proto=https;For=\"[2001:db8::1]\"", "2001:db8::1"),
            ("via", b"1.1 proxy", "0.0.0.0"),
        ];
        for (name, value, expected) in cases {
            assert_eq!(behind([127, 0, 0, 1], name, &[value]), expected, "{name}");
        }
        assert_eq!(behind([192, 0, 2, 7], "x-forwarded-for", &[b"127.0.0.1"]), "192.0.2.7");
    }
}
