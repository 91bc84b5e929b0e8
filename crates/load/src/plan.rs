//! What to put on a server, and who does what.

use std::time::Duration;

use crate::{Behaviour, Plan};

/// What a connection does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// One of the behaviours of a [`Plan`].
    Plain(Behaviour),
    /// Plays, and joins in a party.
    Party,
    /// Makes a hosted match, and sends it strokes on a schedule.
    Host,
}

impl Kind {
    /// Whether it is in a match of its own accord, which watchers can follow.
    pub fn leads(self) -> bool {
        !matches!(self, Self::Plain(behaviour) if !behaviour.plays())
    }
}

/// A [`Plan`], and what that has no room for.
#[derive(Clone)]
#[non_exhaustive]
pub struct Trial {
    /// Its `mix` is not used.
    pub plan: Plan,
    /// How the connections are shared out, by weight.
    pub mix: Vec<(Kind, u32)>,
    /// Is added to every connection, each way.
    pub delay: Duration,
    /// How far the delay varies, up or down.
    pub jitter: Duration,
    /// How many make a party: 3.
    pub party_size: u32,
    /// What hosts make their matches with.
    pub admin_token: Option<String>,
    /// What opens the server's metrics, in place of the admin token.
    pub metrics_token: Option<String>,
}

impl From<Plan> for Trial {
    fn from(plan: Plan) -> Self {
        let mix = plan.mix.iter().map(|&(behaviour, weight)| (Kind::Plain(behaviour), weight)).collect();
        Self {
            plan,
            mix,
            delay: Duration::ZERO,
            jitter: Duration::ZERO,
            party_size: 3,
            admin_token: None,
            metrics_token: None,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Role {
    pub kind: Kind,
    /// For the member of a party, its number and size.
    pub party: (u32, u32),
}

impl Trial {
    /// One for each connection. The last party is as large as the members that are left.
    pub(crate) fn roles(&self) -> impl Iterator<Item = Role> {
        let kinds = || interleave(&self.mix).take(self.plan.clients as usize);
        let (members, size) = (kinds().filter(|&kind| kind == Kind::Party).count() as u32, self.party_size.max(1));
        kinds().scan(0, move |earlier, kind| {
            let number = *earlier / size;
            *earlier += u32::from(kind == Kind::Party);
            Some(Role { kind, party: (number, size.min(members - number * size)) })
        })
    }
}

/// Kinds in an order in which any stretch has about the weights of the whole.
fn interleave(mix: &[(Kind, u32)]) -> impl Iterator<Item = Kind> {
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
    let mix = [(Kind::Host, 5), (Kind::Plain(Behaviour::Stall), 200), (Kind::Party, 50)];
    let all: Vec<_> = interleave(&mix).take(255).collect();
    assert_eq!(mix.map(|(kind, _)| all.iter().filter(|&&other| other == kind).count()), [5, 200, 50]);
}
