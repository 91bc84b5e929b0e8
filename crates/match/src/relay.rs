//! `say`: who hears a message, and how much may be said.

use std::{collections::BTreeMap, time::Duration};

use paintwar_game::{Game, PlayerId};
use paintwar_protocol::{Audience, Format, MAX_MESSAGE_BYTES, Said, Say, ServerMessage};

use crate::{
    Code, ConnectionId, Frames, Refusal,
    seats::{Actor, Seats},
};

const MAX_PLAYER_BYTES: usize = 1024;
const MAX_HOST_BYTES: usize = 8192;
/// Deliveries a second. A message counts once for each who hears it, and once more for each full KiB.
const PLAYER_RATE: u32 = 600;
const ALL_PLAYERS_RATE: u32 = 40_000;
/// Enough to reach every seat of the largest match 40 times a second.
const HOST_RATE: u32 = 82_000;
const BURST: Duration = Duration::from_secs(1);

/// The time up to which a sender has used its rate.
#[derive(Clone, Copy, Default)]
struct Spent(Duration);

impl Spent {
    fn has_room(self, now: Duration) -> bool {
        self.0 <= now + BURST
    }

    fn add(&mut self, deliveries: u32, rate: u32, now: Duration) {
        self.0 = self.0.max(now) + Duration::from_secs(deliveries.into()) / rate;
    }
}

#[derive(Default)]
pub struct Relay {
    host: Spent,
    all_players: Spent,
    players: BTreeMap<PlayerId, Spent>,
}

impl Relay {
    /// Charges the sender, and returns the message with the connections that are to hear it.
    pub fn pass(
        &mut self,
        sender: Actor,
        say: &Say,
        (game, seats): (&Game, &Seats),
        now: Duration,
    ) -> Result<(ServerMessage, Vec<ConnectionId>), Refusal> {
        let (from, limit) = if let Actor::Player(id) = sender { (id, MAX_PLAYER_BYTES) } else { (0, MAX_HOST_BYTES) };
        if say.data.len() > limit {
            return Err(Code::TooLarge.because(format!("`data` is at most {limit} bytes")));
        }
        let mut budgets = match sender {
            Actor::Host => [Some((&mut self.host, HOST_RATE)), None],
            Actor::Player(id) => [
                Some((self.players.entry(id).or_default(), PLAYER_RATE)),
                Some((&mut self.all_players, ALL_PLAYERS_RATE)),
            ],
        };
        if let Some((_, rate)) = budgets.iter().flatten().find(|(spent, _)| !spent.has_room(now)) {
            return Err(Code::TooFast.because(format!("`say` is past its limit of {rate} deliveries a second")));
        }
        let message = ServerMessage::Said(Said { from, data: say.data.clone() });
        // JSON spells a control character with six bytes.
        if 6 * say.data.len() > MAX_MESSAGE_BYTES / 2
            && Frames::of(Format::Json, message.clone()).size() > MAX_MESSAGE_BYTES
        {
            return Err(Code::TooLarge.because(format!("`data` makes a message of over {MAX_MESSAGE_BYTES} bytes")));
        }
        let hearers = hearers(sender, say, game, seats)?;
        let deliveries = (hearers.len().max(1) * (1 + say.data.len() / 1024)) as u32;
        budgets.iter_mut().flatten().for_each(|(spent, rate)| spent.add(deliveries, *rate, now));
        Ok((message, hearers))
    }

    pub fn forget(&mut self, player: PlayerId) {
        self.players.remove(&player);
    }
}

fn hearers(sender: Actor, say: &Say, game: &Game, seats: &Seats) -> Result<Vec<ConnectionId>, Refusal> {
    let team_of = |actor| if let Actor::Player(id) = actor { game.player(id).map(|player| player.team) } else { None };
    let others = seats.actors().filter(|&(_, actor)| actor != sender);
    Ok(match (say.player, say.to) {
        (Some(0), _) | (None, Audience::Host) if game.rules().has_host() && !seats.has_host() => {
            return Err(Code::NoHost.because("the match's host is not connected"));
        }
        (Some(0), _) | (None, Audience::Host) => seats.hosts().filter(|_| sender != Actor::Host).collect(),
        (Some(player), _) => {
            game.player(player).ok_or(paintwar_game::Refusal::UnknownPlayer(player))?;
            seats.connection(player).filter(|_| sender != Actor::Player(player)).into_iter().collect()
        }
        (None, Audience::Team) => {
            let team = team_of(sender).or(Some(say.team)).filter(|&team| team != 0);
            let team = team.ok_or_else(|| Code::BadRequest.because("a host must name the `team` that it speaks to"))?;
            others.filter(|&(_, actor)| team_of(actor) == Some(team)).map(|(id, _)| id).collect()
        }
        (None, Audience::All) => others.map(|(id, _)| id).collect(),
    })
}
