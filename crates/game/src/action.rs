//! What a referee can do. A referee is a preset's script, or a host.

use paintwar_motion::Tile;
use paintwar_territory::{Edit, Rect, Team, Tick};
use serde::{Deserialize, Serialize};

use crate::PlayerId;

/// How the teams are placed at the end of a match.
// Journals store a variant by its position, so new ones go last.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ranking {
    /// By score. Equal scores share a rank.
    ByScore,
    /// These teams from first to last, and then any others by score.
    Ordered(Vec<Team>),
    /// Nobody has won, so every team has rank 1.
    Draw,
}

/// One decision of a referee.
// Journals store a variant and its fields by position, so new variants go last.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the fields are named as the variants describe them")]
pub enum Action {
    /// Adds an edit to the next tick.
    Edit(Edit),
    /// Changes a team's points. They stop at 0.
    AddPoints { team: Team, points: i32 },
    /// Puts a team out. Its players leave the board, and it ranks below all who are still in.
    Eliminate { team: Team },
    /// Ends the match.
    Finish { ranking: Ranking, data: String },
    /// Puts a player on a tile, or on the nearest one that can be walked on.
    Teleport { player: PlayerId, tile: Tile },
    /// Moves a player to another team, even a full one. It stays where it is.
    SetTeam { player: PlayerId, team: Team },
    /// Puts a player under a status, by its position among the preset's. One that already holds begins afresh.
    Inflict { player: PlayerId, status: u8, ticks: Tick },
    /// Ends a status.
    Cure { player: PlayerId, status: u8 },
    /// Takes a player off the board, and then returns it to its base.
    KnockOut { player: PlayerId, ticks: Tick },
    /// Shows something, in place of anything with the same id.
    Show { id: String, display: Box<Display> },
    /// Takes a display away, if it is there.
    Hide { id: String },
    /// Sends a passing line of text.
    Announce { text: String, to: Recipient },
    /// Tells bots where it pays to be, or with `None` takes that back.
    Goal { id: String, goal: Option<Goal> },
}

impl Action {
    /// The player whom it moves or changes. Such an action lands in the next tick.
    pub fn player(&self) -> Option<PlayerId> {
        match *self {
            Self::Teleport { player, .. }
            | Self::SetTeam { player, .. }
            | Self::Inflict { player, .. }
            | Self::Cure { player, .. }
            | Self::KnockOut { player, .. } => Some(player),
            Self::Edit(_)
            | Self::AddPoints { .. }
            | Self::Eliminate { .. }
            | Self::Finish { .. }
            | Self::Show { .. }
            | Self::Hide { .. }
            | Self::Announce { .. }
            | Self::Goal { .. } => None,
        }
    }
}

/// Whom a display, an announcement or a goal is for. The narrower sorts later.
// Journals store a variant by its position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Recipient {
    /// All players and watchers.
    #[default]
    Everyone,
    /// The players of one team.
    Team(Team),
    /// One player.
    Player(PlayerId),
}

impl Recipient {
    /// Whether it includes a player of this team. A watcher has 0 for both.
    pub fn includes(self, player: PlayerId, team: Team) -> bool {
        match self {
            Self::Everyone => true,
            Self::Team(wanted) => wanted == team,
            Self::Player(wanted) => wanted == player,
        }
    }
}

/// Something that any client can draw without knowing the mode.
// Journals store the fields by position.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Display {
    /// What it is.
    pub kind: DisplayKind,
    /// Its label.
    pub text: String,
    /// The team whose colour it has, or 0.
    pub team: Team,
    /// Who sees it.
    pub to: Recipient,
}

/// The kinds of display.
// Journals store a variant and its fields by position, so new variants go last.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the fields are named as the variants describe them")]
pub enum DisplayKind {
    /// An area of the board.
    Zone(Rect),
    /// An icon on a tile.
    Marker { tile: Tile, icon: String },
    /// An icon that a player carries.
    CarriedMarker { player: PlayerId, icon: String },
    /// A value and the most that it can be, both in thousandths.
    Meter { value: i64, max: i64 },
    /// Only its label.
    Text,
    /// Something to press, which sends a command.
    Button { command: String },
}

/// Where it pays for some bots to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Goal {
    /// The place.
    pub area: Rect,
    /// Whose bots go there.
    pub to: Recipient,
}
