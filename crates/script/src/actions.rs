//! A referee's calls as data, and the game's actions that they stand for. Scripts and hosts both come through here, so
//! they have the same powers and get the same errors.

use paintwar_game::{Action, Display, DisplayKind, Game, Goal, Ranking, Recipient};
use paintwar_protocol::{self as wire, ActionOp};
use paintwar_territory::Tick;

use crate::names::suggestion;

const DISPLAY_KINDS: [&str; 5] = ["zone", "marker", "meter", "text", "button"];
/// In thousandths it is still a whole number that every JSON reader holds exactly.
const MAX_METER: f64 = 1e12;

fn needed<T>(value: Option<T>, key: &str) -> Result<T, String> {
    value.ok_or_else(|| format!("it needs `{key}`, which is left out or nil"))
}

/// Teams and players are numbered from 1, so 0 stands for none.
fn numbered<T: Default + PartialEq>(number: T, key: &str) -> Result<T, String> {
    if number == T::default() { Err(format!("it needs `{key}`, a number from 1")) } else { Ok(number) }
}

/// The game's form of some actions. An error names the one at fault.
pub fn convert_all(actions: &[wire::Action], game: &Game) -> Result<Vec<Action>, String> {
    let mut converted = Vec::new();
    for (position, action) in actions.iter().enumerate() {
        converted.push(convert(action, game).map_err(|fault| format!("action {position}: {fault}"))?);
    }
    Ok(converted)
}

/// The game's form of an action. The game has yet to check it.
pub fn convert(action: &wire::Action, game: &Game) -> Result<Action, String> {
    let (team, player) = (|| numbered(action.team, "team"), || numbered(action.player, "player"));
    let ticks = || ticks_of(needed(action.seconds, "seconds")?, game);
    let id = || needed(Some(action.id.clone()).filter(|id| !id.is_empty()), "id");
    Ok(match action.op {
        ActionOp::Edit => Action::Edit(needed(action.edit, "edit")?.to_territory()?),
        ActionOp::AddPoints => Action::AddPoints { team: team()?, points: needed(action.points, "points")? },
        ActionOp::Eliminate => Action::Eliminate { team: team()? },
        ActionOp::Finish => {
            let ranking =
                if action.ranks.is_empty() { Ranking::ByScore } else { Ranking::Ordered(action.ranks.clone()) };
            Action::Finish { ranking, data: action.data.clone() }
        }
        ActionOp::Teleport => {
            Action::Teleport { player: player()?, tile: (needed(action.x, "x")?, needed(action.y, "y")?) }
        }
        ActionOp::SetTeam => Action::SetTeam { player: player()?, team: team()? },
        ActionOp::Inflict => {
            Action::Inflict { player: player()?, status: status(&action.status, game)?, ticks: ticks()? }
        }
        ActionOp::Cure => Action::Cure { player: player()?, status: status(&action.status, game)? },
        ActionOp::KnockOut => Action::KnockOut { player: player()?, ticks: ticks()? },
        ActionOp::Show => {
            Action::Show { id: id()?, display: display(needed(action.display.as_ref(), "display")?)?.into() }
        }
        ActionOp::Hide => Action::Hide { id: id()? },
        ActionOp::Announce => Action::Announce { text: action.text.clone(), to: recipient(action.to)? },
        ActionOp::Goal => {
            let to = recipient(action.to)?;
            Action::Goal { id: id()?, goal: action.area.map(|area| Goal { area: area.into(), to }) }
        }
    })
}

/// A time in ticks, which is one at least.
pub(crate) fn ticks_of(seconds: f64, game: &Game) -> Result<Tick, String> {
    if !(0.0..=86_400.0).contains(&seconds) {
        return Err(format!("`seconds` is {seconds}, but must be from 0 to 86400"));
    }
    Ok(((seconds * f64::from(game.rules().tick_rate)).round() as Tick).max(1))
}

fn status(name: &str, game: &Game) -> Result<u8, String> {
    let kinds = game.parts().statuses.as_ref().map_or(&[][..], |statuses| &statuses.kinds);
    match kinds.iter().position(|kind| kind.name == name) {
        Some(position) => Ok(position as u8),
        None => {
            let known = kinds.iter().map(|kind| kind.name.as_str());
            Err(format!("the preset has no `[statuses.{name:.40}]`{}", suggestion(name, known)))
        }
    }
}

fn recipient(to: Option<wire::Recipient>) -> Result<Recipient, String> {
    let Some(to) = to else { return Ok(Recipient::Everyone) };
    match to {
        // It comes from a variable that was nil or 0. Taken for everyone, it would give a secret away.
        wire::Recipient { team: 0, player: 0 } => {
            Err("`to` names no `team` and no `player`: for everyone, leave `to` out".into())
        }
        wire::Recipient { team, player: 0 } => Ok(Recipient::Team(team)),
        wire::Recipient { team: 0, player } => Ok(Recipient::Player(player)),
        wire::Recipient { .. } => Err("`to` names a `team` or a `player`, and not both".into()),
    }
}

fn display(display: &wire::Display) -> Result<Display, String> {
    let icon = display.icon.clone();
    let kind = match display.kind.as_str() {
        "zone" => DisplayKind::Zone(needed(display.area, "area")?.into()),
        "marker" if display.player != 0 => DisplayKind::CarriedMarker { player: display.player, icon },
        "marker" => match display.x.zip(display.y) {
            Some(tile) => DisplayKind::Marker { tile, icon },
            None => return Err("a marker needs `x` and `y`, or a `player`".into()),
        },
        "meter" => {
            DisplayKind::Meter { value: thousandths(display.value, "value")?, max: thousandths(display.max, "max")? }
        }
        "text" => DisplayKind::Text,
        "button" => DisplayKind::Button { command: display.command.clone() },
        other => {
            return Err(format!("there is no display of the kind `{other:.40}`{}", suggestion(other, DISPLAY_KINDS)));
        }
    };
    Ok(Display { kind, text: display.text.clone(), team: display.team, to: recipient(display.to)? })
}

fn thousandths(number: Option<f64>, key: &str) -> Result<i64, String> {
    let number = needed(number, key)?;
    if number.abs() <= MAX_METER { Ok((number * 1000.0).round() as i64) } else { Err(format!("`{key}` is too large")) }
}
