//! What to put on a server, and who does what.

use std::{net::IpAddr, time::Duration};

use paintwar_client::protocol::{ClientMessage, Format};
use paintwar_http::Routes;

/// What a connection does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Behaviour {
    /// Joins, and sends inputs on a schedule.
    Play,
    /// Plays, and joins in a party.
    Party,
    /// Makes a hosted match, and sends it strokes on a schedule.
    Host,
    /// Plays, but breaks its connection every few seconds and resumes.
    Drop,
    /// Watches the `full` feed.
    Watch,
    /// Watches the `scores` feed.
    Scores,
    /// Watches, but reads two messages a second.
    Slow,
    /// Watches, and never reads.
    Stall,
    /// Watches, sends pings as fast as it can, and connects again when it is thrown out.
    Flood,
}

impl Behaviour {
    /// Whether it sends inputs, in a match that watchers can follow.
    pub fn plays(self) -> bool {
        matches!(self, Self::Play | Self::Party | Self::Host | Self::Drop)
    }
}

/// What to put on a server.
#[derive(Clone)]
pub struct Plan {
    /// The server.
    pub url: String,
    /// How many connections.
    pub clients: u32,
    /// How they are shared out, by weight.
    pub mix: Vec<(Behaviour, u32)>,
    /// The time over which they connect. It is part of `duration`.
    pub ramp: Duration,
    /// How long the run lasts.
    pub duration: Duration,
    /// What players join.
    pub preset: String,
    /// One match for all. Without it, watchers follow the players' matches.
    pub match_id: Option<String>,
    /// A player's inputs a second.
    pub input_rate: f64,
    /// What players send, in turn. If there are none, they walk about and use their skills.
    pub messages: Vec<ClientMessage>,
    /// Whether players send a ping with each input.
    pub pings: bool,
    /// A scores watcher's messages a second, or 0 for every tick.
    pub score_rate: u32,
    /// The side of a viewport, which follows the player.
    pub view: Option<u32>,
    /// The encoding.
    pub format: Format,
    /// Decides the inputs and their timing.
    pub seed: u64,
    /// Tokens, which the connections take in turn.
    pub jwts: Vec<String>,
    /// Local addresses, which the connections take in turn.
    pub sources: Vec<IpAddr>,
    /// Is added to every connection, each way.
    pub delay: Duration,
    /// How far the delay varies, up or down.
    pub jitter: Duration,
    /// How many make a party.
    pub party_size: u32,
    /// What hosts make their matches with.
    pub admin_token: Option<String>,
    /// What opens the server's metrics, in place of the admin token.
    pub metrics_token: Option<String>,
}

#[derive(Clone, Copy)]
pub(crate) struct Role {
    pub behaviour: Behaviour,
    /// For the member of a party, its number and size.
    pub party: (u32, u32),
}

impl Plan {
    /// The server's HTTP routes, which lie beside its WebSocket.
    pub(crate) fn routes(&self) -> Routes {
        let root = self.url.trim_end_matches('/').trim_end_matches("/v1/ws").replacen("ws", "http", 1);
        Routes::new(root, Duration::from_secs(5))
    }

    /// One for each connection. The last party is as large as the members that are left.
    pub(crate) fn roles(&self) -> impl Iterator<Item = Role> {
        let kinds = || interleave(&self.mix).take(self.clients as usize);
        let (members, size) = (kinds().filter(|&kind| kind == Behaviour::Party).count() as u32, self.party_size.max(1));
        kinds().scan(0, move |earlier, kind| {
            let number = *earlier / size;
            *earlier += u32::from(kind == Behaviour::Party);
            Some(Role { behaviour: kind, party: (number, size.min(members - number * size)) })
        })
    }
}

/// Kinds in an order in which any stretch has about the weights of the whole.
fn interleave(mix: &[(Behaviour, u32)]) -> impl Iterator<Item = Behaviour> {
    let (total, mut credit) = (mix.iter().map(|(_, weight)| i64::from(*weight)).sum::<i64>(), vec![0; mix.len()]);
    std::iter::from_fn(move || {
        credit.iter_mut().zip(mix).for_each(|(credit, (_, weight))| *credit += i64::from(*weight));
        let next = (0..mix.len()).rev().max_by_key(|&position| credit[position])?;
        credit[next] -= total;
        Some(mix[next].0)
    })
}

#[test]
fn a_mix_is_shared_out_exactly() {
    let mix = [(Behaviour::Host, 5), (Behaviour::Stall, 200), (Behaviour::Party, 50)];
    let all: Vec<_> = interleave(&mix).take(255).collect();
    assert_eq!(mix.map(|(kind, _)| all.iter().filter(|&&other| other == kind).count()), [5, 200, 50]);
}
