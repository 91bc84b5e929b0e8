use paintwar_motion::Direction;
use paintwar_territory::{Edit, Team, Tick};
use serde::{Deserialize, Serialize};

use crate::{Action, EndReason, Phase, PlayerId, Ranking};

/// Everything that can happen to a game between two ticks.
// Journals store a variant by its position, so new ones go last.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Command {
    /// Sets the direction that a player holds.
    Move {
        /// Who moves.
        player: PlayerId,
        /// `None` stops.
        direction: Option<Direction>,
        /// The sender's number for this input. Bots send none.
        seq: Option<u64>,
    },
    /// Uses a skill in the next tick.
    Cast {
        /// Who uses it.
        player: PlayerId,
        /// Its position in the rules.
        skill: u8,
        /// The tile to aim at. The default is straight ahead, at full reach.
        target: Option<(u32, u32)>,
        /// The sender's number for this input. Bots send none.
        seq: Option<u64>,
    },
    /// Seats a player, whose id is the next from 1 up.
    Join {
        /// What others see.
        name: String,
        /// The default is a team with the fewest people, and then the fewest players.
        team: Option<Team>,
        /// Whether no person is behind it. A person takes a bot's seat if there is no other.
        bot: bool,
    },
    /// Frees a seat.
    Leave {
        /// Who leaves.
        player: PlayerId,
    },
    /// Says whether a person is at the controls. Either way, the avatar stops.
    SetConnected {
        /// Whose connection it is.
        player: PlayerId,
        /// Whether it is open.
        connected: bool,
    },
    /// Shows when the lobby is expected to end. Only [`Command::Start`] ends it.
    SetLobbyEnd(Option<Tick>),
    /// Ends the lobby.
    Start,
    /// Ends the match without another tick.
    End(EndReason),
    /// Adds a host's edits and actions to the next tick. They are taken together, or refused together.
    Edit {
        /// The edits.
        edits: Vec<Edit>,
        /// The actions, which the tick begins with.
        actions: Vec<Action>,
        /// The host's number for them, or 0 for none.
        seq: u64,
    },
    /// Sets the stick that a player holds, under free movement.
    Steer {
        /// Who moves.
        player: PlayerId,
        /// Across and down, in thousandths of the stick's travel.
        stick: (i16, i16),
        /// The sender's number for this input. Bots send none.
        seq: Option<u64>,
    },
    /// Chooses a player's weapon. It can be changed until it is first used.
    Choose {
        /// Whose it is.
        player: PlayerId,
        /// Its position among the skills.
        skill: u8,
    },
    /// Uses an item in the next tick.
    UseItem {
        /// Who uses it.
        player: PlayerId,
        /// Where it is carried, from 0.
        slot: u8,
        /// The sender's number for this input. Bots send none.
        seq: Option<u64>,
    },
    /// Moves a player to another team, in the lobby.
    SetTeam {
        /// Who moves.
        player: PlayerId,
        /// A team with a free seat.
        team: Team,
    },
    /// Ends a hosted match as its host decides: at once, or with the next tick if edits are waiting for that.
    Declare {
        /// How the teams are placed.
        ranking: Ranking,
        /// What the host adds to the result.
        data: String,
    },
    /// Takes one action of a script, just after a tick. Edits and changes to a player land in the next tick, and all
    /// else counts at once.
    Act(Action),
    /// Ends a scripted match, or begins its overtime, now that its script has had its say on the last tick.
    Judge,
    /// Puts these teams out, below all others, because their people have gone. The last team left wins.
    Forfeit(Vec<Team>),
}

impl Command {
    /// Whether it can take a player out of a match in play. A join may take a bot's seat.
    pub fn may_unseat(&self) -> bool {
        matches!(self, Self::Join { .. } | Self::Leave { .. })
    }

    /// Whether it changes nothing that can be seen until the next tick has run.
    pub fn waits_for_the_tick(&self) -> bool {
        match self {
            Self::Move { .. } | Self::Cast { .. } | Self::Edit { .. } | Self::Steer { .. } | Self::UseItem { .. } => {
                true
            }
            Self::Join { .. }
            | Self::Leave { .. }
            | Self::SetConnected { .. }
            | Self::SetLobbyEnd(_)
            | Self::Start
            | Self::End(_)
            | Self::Declare { .. }
            | Self::Act(_)
            | Self::Judge
            | Self::Forfeit(_)
            | Self::SetTeam { .. }
            | Self::Choose { .. } => false,
        }
    }
}

/// Why a command was not taken. A refused command changes nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message is its variant's documentation")]
pub enum Refusal {
    #[error("that cannot be done while the match's phase is `{}`", .0.name())]
    WrongPhase(Phase),
    #[error("a hosted match has no avatars, so nothing can move or act on one")]
    Hosted,
    #[error("a hosted match has no bots, and has seats only if it was made with `players_per_team`")]
    NoSeats,
    #[error("only a match with a host or a referee takes edits, actions or a host's result")]
    NotHosted,
    #[error("there is no free seat")]
    Full,
    #[error("the match has no team {0}")]
    UnknownTeam(Team),
    #[error("`ranks` names team {0} twice")]
    RankedTwice(Team),
    #[error("the match has no player {0}")]
    UnknownPlayer(PlayerId),
    #[error("the match has no such skill")]
    UnknownSkill,
    #[error("the skill is not ready until tick {ready_at}")]
    CoolingDown { ready_at: Tick },
    #[error("the target is off the board or more than {reach} tiles away")]
    OutOfReach { reach: u32 },
    #[error("a player can use one skill a tick")]
    AlreadyCasting,
    #[error("a tick takes at most {limit} edits")]
    TooManyEdits { limit: usize },
    #[error(transparent)]
    BadEdit(#[from] paintwar_territory::Error),
    #[error("a result's `data` is at most {limit} bytes")]
    TooMuchData { limit: usize },
    #[error("{0}")]
    NotReady(&'static str),
    #[error("the match's rules have no {0}")]
    NotInRules(&'static str),
    #[error("{0}")]
    BadAction(String),
}
