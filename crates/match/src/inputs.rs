//! Players' inputs as commands.

use paintwar_game::{Command, Direction, Game, PlayerId, Ranking};
use paintwar_protocol::{Cast, Choose, ClientMessage, Finish, ModeCommand, Move, Steer};

use crate::{Code, Refusal, Runner, wire};

const MAX_COMMAND_NAME_BYTES: usize = 64;
const MAX_COMMAND_DATA_BYTES: usize = 1024;

/// The command for a message that works a player's avatar, or `None` for any other message.
pub fn command_for(player: PlayerId, message: &ClientMessage, game: &Game) -> Result<Option<Command>, Refusal> {
    Ok(Some(if let ClientMessage::Move(input) = message {
        walk(player, input)
    } else if let ClientMessage::Cast(input) = message {
        cast(player, input, game)?
    } else if let ClientMessage::Steer(input) = message {
        steer(player, input, game)
    } else if let ClientMessage::Choose(input) = message {
        choose(player, input, game)?
    } else if let ClientMessage::Use(input) = message {
        Command::UseItem { player, slot: input.slot, seq: input.seq }
    } else {
        return Ok(None);
    }))
}

/// Refuses a `command` that is too long, or that comes from a player who can only watch.
pub fn check_command(player: PlayerId, command: &ModeCommand, game: &Game) -> Result<(), Refusal> {
    if command.name.len() > MAX_COMMAND_NAME_BYTES || command.data.len() > MAX_COMMAND_DATA_BYTES {
        let limits = format!("`name` is at most {MAX_COMMAND_NAME_BYTES} bytes, and `data` {MAX_COMMAND_DATA_BYTES}");
        return Err(Code::TooLarge.because(limits));
    }
    if game.player(player).is_some_and(|player| game.rulings().eliminated.contains_key(&player.team)) {
        return Err(Code::NotAllowed.because("the player's team is out, so it can only watch"));
    }
    Ok(())
}

pub fn give_to_script(player: PlayerId, command: &ModeCommand, runner: &mut Runner) -> Result<(), Refusal> {
    check_command(player, command, runner.game())?;
    let phase = runner.game().phase();
    let Some(script) = runner.script() else {
        return Err(Code::NotAllowed.because("the match has no script or host to take a `command`"));
    };
    if !phase.is_in_play() {
        return Err(paintwar_game::Refusal::WrongPhase(phase).into());
    }
    if !script.take_command(player, &command.name, &command.data) {
        return Err(Code::TooFast.because("too many of this player's commands are waiting for the next tick"));
    }
    Ok(())
}

fn walk(player: PlayerId, input: &Move) -> Command {
    Command::Move { player, direction: wire::direction(input.dir), seq: input.seq }
}

fn cast(player: PlayerId, input: &Cast, game: &Game) -> Result<Command, Refusal> {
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

fn steer(player: PlayerId, input: &Steer, game: &Game) -> Command {
    let stick = input.thousandths();
    if game.rules().free_movement.is_some() {
        return Command::Steer { player, stick: stick.into(), seq: input.seq };
    }
    let direction = Direction::of_stick(stick.map(i32::from));
    Command::Move { player, direction, seq: input.seq }
}

fn choose(player: PlayerId, input: &Choose, game: &Game) -> Result<Command, Refusal> {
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
