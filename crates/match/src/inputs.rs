//! Players' inputs as commands.

use paintwar_game::{Command, Direction, Game, PlayerId, Ranking};
use paintwar_protocol::{Cast, Choose, ClientMessage, Finish, Move, Steer};

use crate::{Code, Refusal, wire};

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
    if game.rules().free_movement.is_some() {
        return Command::Steer { player, stick: stick.into(), seq: input.seq };
    }
    let direction = Direction::of_stick(stick.map(i32::from));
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
    } else if let ClientMessage::Edit(batch) = message {
        Some(batch.seq).filter(|&seq| seq > 0)
    } else {
        None
    }
}
