//! Every way that the server says no, with the HTTP status and the close code of each.

use paintwar_protocol::{ErrorMessage, close::*};

macro_rules! codes {
    ($($variant:ident = $name:literal, $status:literal, $close:expr;)*) => {
        /// A kind of refusal.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Code {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Code {
            /// Every one.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Its name in messages and metrics.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// The status of an HTTP answer that has it.
            pub fn status(self) -> u16 {
                match self {
                    $(Self::$variant => $status,)*
                }
            }

            /// The code of a close that it causes.
            pub fn close_code(self) -> u16 {
                match self {
                    $(Self::$variant => $close,)*
                }
            }
        }
    };
}

codes! {
    BadRequest = "bad_request", 400, BAD_MESSAGE;
    UnknownType = "unknown_type", 400, BAD_MESSAGE;
    BadName = "bad_name", 400, BAD_MESSAGE;
    TooLarge = "too_large", 413, BAD_MESSAGE;
    BadFrame = "bad_frame", 400, BAD_FRAME;
    Unauthorized = "unauthorized", 401, UNAUTHORIZED;
    BadOrigin = "bad_origin", 403, UNAUTHORIZED;
    NotFound = "not_found", 404, NOT_FOUND;
    WrongMethod = "wrong_method", 405, BAD_MESSAGE;
    WrongPhase = "wrong_phase", 409, REFUSED;
    WrongClock = "wrong_clock", 409, REFUSED;
    WrongTick = "wrong_tick", 409, REFUSED;
    KeyReused = "key_reused", 409, REFUSED;
    NotAllowed = "not_allowed", 409, REFUSED;
    ViewRequired = "view_required", 400, REFUSED;
    CoolingDown = "cooling_down", 409, REFUSED;
    NotReady = "not_ready", 409, REFUSED;
    NoHost = "no_host", 409, REFUSED;
    OutOfReach = "out_of_reach", 400, REFUSED;
    UnknownSkill = "unknown_skill", 400, REFUSED;
    MatchFull = "match_full", 409, REFUSED;
    LobbyGone = "lobby_gone", 409, BUSY;
    Replaced = "replaced", 409, REPLACED;
    Removed = "removed", 409, REMOVED;
    Banned = "banned", 403, REMOVED;
    NotInvited = "not_invited", 403, UNAUTHORIZED;
    PartyIncomplete = "party_incomplete", 408, REFUSED;
    Damaged = "damaged", 500, REFUSED;
    TooManyMatches = "too_many_matches", 503, BUSY;
    TooManyTiles = "too_many_tiles", 503, BUSY;
    TooManyConnections = "too_many_connections", 503, BUSY;
    TooManyFromAddress = "too_many_from_address", 429, BUSY;
    OverShare = "over_share", 429, BUSY;
    TooManyAttempts = "too_many_attempts", 429, BUSY;
    TooManySteps = "too_many_steps", 429, BUSY;
    TooFast = "too_fast", 429, TOO_FAST;
    HeaderTimeout = "header_timeout", 408, TIMED_OUT;
    RequestTimeout = "request_timeout", 408, TIMED_OUT;
    Silent = "silent", 408, TIMED_OUT;
    TooSlow = "too_slow", 408, TIMED_OUT;
    StoreUnavailable = "store_unavailable", 503, BUSY;
    KeysUnavailable = "keys_unavailable", 503, BUSY;
    NodeUnreachable = "node_unreachable", 503, BUSY;
    Stalled = "stalled", 503, BUSY;
    Moving = "moving", 503, MOVING;
    Stopping = "stopping", 503, MOVING;
}

/// Why something was not done.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// For programs.
    pub code: Code,
    /// For people.
    pub message: String,
}

/// A message may quote what a client sent, which must not make it too long to send.
const MAX_MESSAGE_CHARS: usize = 500;

impl Code {
    /// A refusal of this kind.
    pub fn because(self, message: impl ToString) -> Refusal {
        Refusal { code: self, message: message.to_string().chars().take(MAX_MESSAGE_CHARS).collect() }
    }
}

impl Refusal {
    /// Nothing was done, and the match should be looked for again.
    pub fn moving() -> Self {
        Code::Moving.because("the match is changing hands; try again")
    }

    /// The server is going away.
    pub fn stopping() -> Self {
        Code::Stopping.because("the server is stopping; try again")
    }

    /// The same words whether or not the match exists.
    pub fn bad_token() -> Self {
        Code::Unauthorized.because("the token is missing, wrong or no longer valid")
    }

    /// A subject or an address is under a ban.
    pub fn banned() -> Self {
        Code::Banned.because("this player or address is banned from the server for now")
    }

    /// Someone has been removed from the match, and stays out of it.
    pub fn removed() -> Self {
        Code::Removed.because("an admin, the host or the lobby's leader has removed this player from the match")
    }

    /// It comes too late.
    pub fn finished() -> Self {
        Code::WrongPhase.because("the match has finished")
    }

    /// The cause is for the operator, who has it in the log.
    pub fn store_unavailable() -> Self {
        Code::StoreUnavailable.because("the store cannot be reached or written just now; try again")
    }

    /// A message of a type that this release does not have.
    pub fn unknown_type() -> Self {
        Code::UnknownType.because("the message's `type` is not known")
    }

    /// A finished match's records are damaged.
    pub fn unplayable(cause: &dyn std::fmt::Display) -> Self {
        Code::Damaged.because(format!("the replay cannot be played: {cause}"))
    }

    pub(crate) fn not_yours() -> Self {
        Code::NotAllowed.because("this connection cannot send that message")
    }

    /// The `error` that tells of it, with the `seq` of the input that it refuses.
    pub fn to_wire(&self, seq: Option<u64>) -> ErrorMessage {
        ErrorMessage { code: self.code.name().into(), message: self.message.clone(), seq }
    }
}

impl From<paintwar_game::Refusal> for Refusal {
    fn from(refusal: paintwar_game::Refusal) -> Self {
        use paintwar_game::Refusal::*;
        let code = match refusal {
            WrongPhase(_) => Code::WrongPhase,
            NotReady(_) => Code::NotReady,
            Hosted | NoSeats | NotHosted | NotInRules(_) => Code::NotAllowed,
            Full => Code::MatchFull,
            UnknownPlayer(_) => Code::NotFound,
            UnknownSkill => Code::UnknownSkill,
            CoolingDown { .. } | AlreadyCasting => Code::CoolingDown,
            OutOfReach { .. } => Code::OutOfReach,
            UnknownTeam(_) | RankedTwice(_) | TooManyEdits { .. } | BadEdit(_) | TooMuchData { .. } | BadAction(_) => {
                Code::BadRequest
            }
        };
        code.because(refusal)
    }
}

#[cfg(test)]
mod tests {
    use super::Code;

    #[test]
    fn the_protocol_page_lists_every_code_under_its_close() {
        let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/protocol.md")).unwrap();
        for code in Code::ALL {
            let row = page.lines().find(|line| line.starts_with(&format!("| {} |", code.close_code()))).unwrap();
            assert!(row.contains(&format!("`{}`", code.name())), "{code:?}");
        }
    }
}
