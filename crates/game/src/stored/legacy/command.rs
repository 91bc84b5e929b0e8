//! Commands, by the position of each variant and field.

use paintwar_motion::{Direction, Tile};
use paintwar_territory::{Edit, Op, Rect, Shape, Team, Tick};
use serde::Deserialize;

use crate::{EndReason, PlayerId, Ranking};

#[derive(Deserialize)]
pub enum Command {
    Move { player: PlayerId, direction: Option<Direction>, seq: Option<u64> },
    Cast { player: PlayerId, skill: u8, target: Option<Tile>, seq: Option<u64> },
    EditRects(Vec<RectEdit>),
    Join { name: String, team: Option<Team>, bot: bool },
    Leave { player: PlayerId },
    SetConnected { player: PlayerId, connected: bool },
    SetLobbyEnd(Option<Tick>),
    Start,
    End(EndReason),
    Edit { edits: Vec<Edit>, seq: u64 },
    Finish { winner: Winner, data: String },
    Steer { player: PlayerId, stick: (i16, i16), seq: Option<u64> },
    Choose { player: PlayerId, skill: u8 },
    UseItem { player: PlayerId, slot: u8, seq: Option<u64> },
    SetTeam { player: PlayerId, team: Team },
    Declare { ranking: Ranking, data: String },
}

#[derive(Deserialize)]
pub enum Winner {
    Leader,
    Team(Team),
    Nobody,
}

#[derive(Clone, Copy, Deserialize)]
pub struct RectEdit {
    op: Op,
    rect: Rect,
}

impl RectEdit {
    pub fn convert(self) -> Edit {
        Edit::new(self.op, Shape::Rect(self.rect))
    }
}

impl Command {
    /// The commands that do the same today.
    pub fn convert(self) -> Vec<crate::Command> {
        use crate::Command as Current;
        let command = match self {
            Self::Move { player, direction, seq } => Current::Move { player, direction, seq },
            Self::Cast { player, skill, target, seq } => Current::Cast { player, skill, target, seq },
            Self::EditRects(edits) => {
                Current::Edit { edits: edits.into_iter().map(RectEdit::convert).collect(), actions: Vec::new(), seq: 0 }
            }
            Self::Join { name, team, bot } => Current::Join { name, team, bot },
            Self::Leave { player } => Current::Leave { player },
            Self::SetConnected { player, connected } => Current::SetConnected { player, connected },
            Self::SetLobbyEnd(tick) => Current::SetLobbyEnd(tick),
            Self::Start => Current::Start,
            Self::End(reason) => Current::End(reason),
            Self::Edit { edits, seq } => Current::Edit { edits, actions: Vec::new(), seq },
            Self::Steer { player, stick, seq } => Current::Steer { player, stick, seq },
            Self::Choose { player, skill } => Current::Choose { player, skill },
            Self::UseItem { player, slot, seq } => Current::UseItem { player, slot, seq },
            Self::SetTeam { player, team } => Current::SetTeam { player, team },
            Self::Declare { ranking, data } => Current::Declare { ranking, data },
            Self::Finish { winner, data } => {
                let ranking = match winner {
                    Winner::Leader => Ranking::ByScore,
                    Winner::Team(team) => Ranking::Ordered(vec![team]),
                    Winner::Nobody => Ranking::Draw,
                };
                // It ended the match at once, even if edits were waiting for a tick.
                return vec![Current::Declare { ranking, data }, Current::End(EndReason::Stopped)];
            }
        };
        vec![command]
    }
}
