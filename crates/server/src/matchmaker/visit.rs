//! What admission hands to the matchmaker.

use std::sync::Arc;

use paintwar_match::{Attach, Code, Refusal, Role, Setup, same};

use crate::{
    driver::{Holding, Kind, Load},
    outbox::Outbox,
};

/// Whoever pays for the work that a visit leads to.
pub trait Payer: Send + Sync {
    /// Pays for a match or a playback before it is made, and counts it against a share for as long as it runs.
    fn pay_to_open(&self, kind: Kind, load: Load, bots: u32) -> Result<Option<Holding>, Refusal>;

    /// What it is known by, if it has limits.
    fn name(&self) -> Option<String>;
}

/// A connection that has been let in, and wants a match.
#[derive(Clone)]
pub struct Visit {
    pub attach: Attach,
    pub outbox: Arc<Outbox>,
    pub destination: Destination,
    pub payer: Arc<dyn Payer>,
    /// Whether it came with a JWT.
    pub is_signed_in: bool,
}

#[derive(Clone)]
pub enum Destination {
    Match {
        id: String,
        proof: Proof,
    },
    /// Any lobby of a preset.
    Lobby(String),
    /// A new private match of a preset.
    Private(String),
    Party(Party),
    Rematch(Rematch),
}

impl Destination {
    /// The match that it names, if it names one.
    pub fn match_id(&self) -> Option<&str> {
        match self {
            Self::Match { id, .. } | Self::Rematch(Rematch { id, .. }) => Some(id),
            Self::Lobby(_) | Self::Private(_) | Self::Party(_) => None,
        }
    }
}

/// Asks for the match that follows the one in which a token had a seat.
#[derive(Clone)]
pub struct Rematch {
    pub id: String,
    pub player: u32,
    pub token: String,
    /// Whether the JWT opens that one match alone.
    pub is_bound_to_it: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Party {
    /// A digest of its secret.
    pub key: String,
    pub preset: String,
    pub size: u32,
    pub is_private: bool,
}

/// What shows that a visit may enter a match. Only the match's setup can tell whether it does.
#[derive(Clone)]
pub enum Proof {
    Code(Option<String>),
    Seat {
        player: u32,
        token: String,
    },
    Host(String),
    /// The admin token, which has been checked.
    Admin,
}

impl Proof {
    pub fn check(&self, setup: &Setup) -> Result<(), Refusal> {
        match self {
            Self::Admin => Ok(()),
            Self::Code(code) if setup.admits(code.as_deref()) => Ok(()),
            Self::Code(_) => Err(Code::Unauthorized.because("the match needs its code")),
            Self::Seat { player, token } if same(&setup.key.seat_token(&setup.id, *player), token) => Ok(()),
            Self::Host(token) if setup.is_host(token) => Ok(()),
            Self::Seat { .. } | Self::Host(_) => Err(Refusal::bad_token()),
        }
    }
}

impl Visit {
    /// Who this is, if it wants a seat and is to have no second one.
    pub fn holder(&self) -> Option<&str> {
        let Role::Newcomer(newcomer) = &self.attach.role else { return None };
        newcomer.holder.as_deref()
    }

    pub fn subject(&self) -> Option<&str> {
        let Role::Newcomer(newcomer) = &self.attach.role else { return None };
        newcomer.subject.as_deref()
    }

    /// In ranked play a subject has one seat, even where it may otherwise have several.
    pub fn held_by_subject(&self) -> Self {
        let mut visit = self.clone();
        if let Role::Newcomer(newcomer) = &mut visit.attach.role
            && newcomer.subject.is_some()
        {
            newcomer.holder.clone_from(&newcomer.subject);
        }
        visit
    }

    /// The same connection, as someone else.
    pub fn in_role(&self, role: Role) -> Self {
        let mut visit = self.clone();
        visit.attach.role = role;
        visit
    }
}
