//! Players' inputs as commands, and the events that have to wait their turn.

use std::collections::{BTreeSet, VecDeque};

use paintwar_game::{Command, Direction, Game, PlayerId, Ranking};
use paintwar_protocol::{Cast, Choose, ClientMessage, Finish, Move, Steer};

use crate::{Code, ConnectionId, Event, Refusal, wire};

/// The most messages that wait for a manual step: four for every seat of the largest match. Requests and closes are
/// bounded by the number of connections.
const MAX_POSTPONED: usize = 8192;
/// How far a stick has to be pushed to count as a direction, in thousandths.
const GRID_DEAD_ZONE: i16 = 300;

pub fn walk(player: PlayerId, input: &Move) -> Command {
    Command::Move { player, direction: wire::direction(input.dir), seq: input.seq }
}

pub fn cast(player: PlayerId, input: &Cast, game: &Game) -> Result<Command, Refusal> {
    if input.x.is_some() != input.y.is_some() {
        return Err(Code::BadRequest.because("a target needs both `x` and `y`"));
    }
    if game.rules().is_hosted() {
        return Err(paintwar_game::Refusal::Hosted.into());
    }
    let skill = skill_named(&input.skill, game)?;
    Ok(Command::Cast { player, skill, target: input.x.zip(input.y), seq: input.seq })
}

fn skill_named(name: &str, game: &Game) -> Result<u8, Refusal> {
    let position = game.rules().skills.iter().position(|skill| skill.name == name);
    Ok(position.ok_or(paintwar_game::Refusal::UnknownSkill)? as u8)
}

pub fn steer(player: PlayerId, input: &Steer, game: &Game) -> Command {
    let stick = input.thousandths();
    if game.rules().parts.free_movement.is_some() {
        return Command::Steer { player, stick: stick.into(), seq: input.seq };
    }
    let direction = Direction::nearest(stick.map(|axis| if axis.abs() < GRID_DEAD_ZONE { 0 } else { axis.into() }));
    Command::Move { player, direction, seq: input.seq }
}

pub fn choose(player: PlayerId, input: &Choose, game: &Game) -> Result<Command, Refusal> {
    Ok(Command::Choose { player, skill: skill_named(&input.weapon, game)? })
}

pub fn finish(input: &Finish) -> Result<Command, Refusal> {
    let mut order = input.ranks.clone();
    if input.winner != 0 && order.is_empty() {
        order.push(input.winner);
    }
    if input.winner != 0 && order[0] != input.winner {
        return Err(Code::BadRequest.because("`winner` is not the first of `ranks`"));
    }
    let ranking = match (order.is_empty(), input.draw) {
        (true, false) => Ranking::ByScore,
        (true, true) => Ranking::Draw,
        (false, false) => Ranking::Ordered(order),
        (false, true) => return Err(Code::BadRequest.because("a `draw` has no `winner` or `ranks`")),
    };
    Ok(Command::Declare { ranking, data: input.data.clone() })
}

/// The sender's number for a message, which a refusal repeats.
pub fn seq_of(message: &ClientMessage) -> Option<u64> {
    if let Some((seq, _)) = message.seq_and_tick() {
        seq
    } else if let ClientMessage::EditBatch(batch) = message {
        Some(batch.seq).filter(|&seq| seq > 0)
    } else {
        None
    }
}

/// A manual step is in the journal before it runs, so whatever could change the game waits here in between.
#[derive(Default)]
pub struct Postponed {
    events: VecDeque<Event>,
    /// Whose later messages must wait too, to keep their order.
    connections: BTreeSet<ConnectionId>,
}

impl Postponed {
    pub fn holds(&self, connection: ConnectionId) -> bool {
        self.connections.contains(&connection)
    }

    pub fn is_full(&self) -> bool {
        self.events.len() >= MAX_POSTPONED
    }

    pub fn push(&mut self, event: Event) {
        if let Event::Message(connection, _) = event {
            self.connections.insert(connection);
        }
        self.events.push_back(event);
    }

    pub fn take(&mut self) -> VecDeque<Event> {
        std::mem::take(self).events
    }
}
