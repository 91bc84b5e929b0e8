//! What is fixed when a match is made, and the limits of the node that runs it.

use std::sync::Arc;

use paintwar_game::{BotLevel, Game, Preset, Referee, ScriptSource};
use paintwar_protocol::http::Clock;
use paintwar_script::CpuClock;
use paintwar_territory::{Team, Tick};
use serde::{Deserialize, Serialize};

use crate::{Key, Skill, same};

/// How a match came to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A player who asked for any lobby.
    QuickJoin,
    /// A player who asked for a private match.
    Private,
    /// A call to the HTTP API.
    Backend,
    /// The server itself, to have something to show.
    Demo,
    /// The players of a finished match, which had this company.
    Rematch(Company),
    /// A ranked queue.
    Queue,
}

/// Who plays in a match. That decides how its lobby starts, and when it is given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Company {
    /// Whoever asks for a game.
    Strangers,
    /// Those who have its code.
    Friends,
    /// Those whom the game's backend or a ranked queue sends.
    Invited,
    /// Bots, for people to watch.
    Bots,
}

impl Origin {
    /// What a result calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::QuickJoin => "quick_join",
            Self::Private => "private",
            Self::Backend => "backend",
            Self::Demo => "demo",
            Self::Rematch(_) => "rematch",
            Self::Queue => "queue",
        }
    }

    /// Who plays in such a match.
    pub fn company(self) -> Company {
        match self {
            Self::QuickJoin => Company::Strangers,
            Self::Private => Company::Friends,
            Self::Backend | Self::Queue => Company::Invited,
            Self::Demo => Company::Bots,
            Self::Rematch(company) => company,
        }
    }
}

/// Someone for whom a match keeps a seat.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expected {
    /// Who it is.
    pub guest: Guest,
    /// Where the seat is.
    pub team: Team,
}

impl Expected {
    /// A seat for someone on a team.
    pub fn new(guest: Guest, team: Team) -> Self {
        Self { guest, team }
    }
}

/// How a match knows someone whom it expects.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Guest {
    /// By the `sub` of a JWT. A match that expects such people admits no others.
    Subject(String),
    /// By their id in the match before.
    FormerSeat(u32),
}

/// What a ranked match is played for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stakes {
    /// The leaderboard that it counts for.
    pub board: String,
    /// The skill of each person on its roster when it was made, in the roster's order.
    pub skills: Vec<Skill>,
}

/// What is fixed when a match is made.
#[derive(Clone)]
pub struct Setup {
    /// Its id.
    pub id: String,
    /// What its tokens derive from.
    pub key: Key,
    /// A private match's code.
    pub code: Option<String>,
    /// Who made it.
    pub origin: Origin,
    /// `None` for a hosted match.
    pub preset: Option<String>,
    /// What runs its ticks.
    pub clock: Clock,
    /// Columns.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// Seats in all.
    pub seats: u32,
    /// How long its lobby waits after the first player.
    pub lobby_ticks: Tick,
    /// How well its bots play.
    pub bot_level: BotLevel,
    /// Bots fill each team up to this many players.
    pub bots_per_team: u32,
    /// A digest of the request that made it, if that had a key.
    pub request: Option<String>,
    /// Whether `say` is refused.
    pub say_off: bool,
    /// The messages of this many ticks go to a client together.
    pub ticks_per_send: u32,
    /// Those for whom seats are kept.
    pub expected: Vec<Expected>,
    /// Whether its players may make a rematch of it.
    pub allows_rematch: bool,
    /// Its preset's script, as it was when the match was made.
    pub script: Option<Arc<ScriptSource>>,
    /// Whether it is a match of a preset that an outside program referees.
    pub has_referee: bool,
    /// It is there if the match is ranked.
    pub stakes: Option<Stakes>,
    /// What the backend gave its create, to know it by.
    pub tag: Option<String>,
    /// When play began, in seconds since 1970.
    pub started_at: Option<u64>,
}

impl Setup {
    fn bare(id: String, key: Key, origin: Origin, (width, height): (u32, u32)) -> Self {
        Self {
            id,
            key,
            code: None,
            origin,
            preset: None,
            clock: Clock::Realtime,
            width,
            height,
            seats: 0,
            lobby_ticks: 0,
            bot_level: BotLevel::default(),
            bots_per_team: 0,
            request: None,
            say_off: false,
            ticks_per_send: 1,
            expected: Vec::new(),
            allows_rematch: false,
            script: None,
            has_referee: false,
            stakes: None,
            tag: None,
            started_at: None,
        }
    }

    /// A public match of a preset.
    pub fn ordinary(id: String, key: Key, origin: Origin, preset: &Preset) -> Self {
        let is_demo = origin == Origin::Demo;
        Self {
            preset: Some(preset.name().into()),
            seats: preset.teams() * preset.rules().players_per_team,
            lobby_ticks: preset.lobby_ticks,
            bot_level: if is_demo { BotLevel::Hard } else { preset.bot_level },
            say_off: !preset.say,
            ticks_per_send: preset.ticks_per_send,
            // A rematch would have no referee, or be a match that the backend did not make.
            allows_rematch: preset.rules().referee != Referee::Host && !preset.is_backend_only,
            has_referee: preset.rules().referee == Referee::Host,
            script: preset.script().cloned(),
            bots_per_team: preset.bots_per_team.max(is_demo.into()),
            ..Self::bare(id, key, origin, preset.size())
        }
    }

    /// A hosted match of this game.
    pub fn hosted(id: String, key: Key, clock: Clock, game: &Game) -> Self {
        let size = (game.territory().width(), game.territory().height());
        Self { clock, seats: game.capacity(), ..Self::bare(id, key, Origin::Backend, size) }
    }

    /// Whether only the subjects that it expects may join.
    pub fn has_roster(&self) -> bool {
        matches!(self.expected.first(), Some(Expected { guest: Guest::Subject(_), .. }))
    }

    /// Whether it is played by the rules of ranked matches.
    pub fn is_ranked(&self) -> bool {
        self.stakes.is_some()
    }

    /// Whether a player starts it.
    pub(crate) fn has_leader(&self) -> bool {
        matches!(self.origin, Origin::Private | Origin::Rematch(Company::Friends | Company::Strangers))
    }

    /// The size of its board.
    pub fn tiles(&self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    /// Whether anyone may read it.
    pub fn is_public(&self) -> bool {
        self.preset.is_some() && self.code.is_none()
    }

    /// The token of its host or its referee, if it has one.
    pub fn host_token(&self) -> Option<String> {
        if self.preset.is_none() || self.has_referee { Some(self.key.host_token(&self.id)) } else { None }
    }

    /// Whether this is its host's token.
    pub fn is_host(&self, token: &str) -> bool {
        self.host_token().is_some_and(|right| same(&right, token))
    }

    /// Whether this code, or the lack of one, lets someone in.
    pub fn admits(&self, code: Option<&str>) -> bool {
        self.code.as_deref().is_none_or(|right| same(right, code.unwrap_or_default()))
    }
}

/// The settings of the node that runs a match.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// How long a seat waits for a resume. The default is 60.
    pub seat_hold_seconds: u32,
    /// The same in a quick-join lobby. The default is 3.
    pub lobby_hold_seconds: u32,
    /// How long a match that nobody attends to lasts. The default is 600.
    pub idle_match_seconds: u32,
    /// The size at which a journal starts again from a checkpoint, or `None` to keep no journal. The default is
    /// 64 MiB, which is also about the most records that a match holds in memory.
    pub journal_bytes: Option<u64>,
    /// With it, a script is limited in CPU time as well as in steps. The default is none.
    pub cpu_clock: Option<CpuClock>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            seat_hold_seconds: 60,
            lobby_hold_seconds: 3,
            idle_match_seconds: 600,
            journal_bytes: Some(64 << 20),
            cpu_clock: None,
        }
    }
}
