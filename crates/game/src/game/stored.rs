//! A game's state as checkpoints hold it. These types change only with the format, whatever the API's types gain.
//! The parts are held as they are, and only where a match uses them.

use paintwar_territory::{Edit, ShapedEdit, Team, Tick};
use serde::{Deserialize, Serialize};

use super::{Hosting, State};
use crate::{
    Body, Credit, Direction, Effect, EndReason, Gear, Life, Parts, Phase, Player, PlayerId, Ranking, Rules, Skill,
    Standing, Traits, parts::things::Field,
};

/// Declares a stored type with the fields of another, and the conversions both ways. The patterns name every field,
/// so one that the other type gains does not compile until it is stored or marked as derived.
macro_rules! stored {
    ($(#[$derives:meta])* $stored:ident for $live:ident {
        $($(#[$rule:meta])* $field:ident: $kind:ty,)*
        $(@each $list:ident: $entry:ty,)*
        $(@derived $derived:ident,)*
    }) => {
        $(#[$derives])*
        #[derive(Serialize, Deserialize)]
        pub(super) struct $stored {
            $($(#[$rule])* $field: $kind,)*
            $($list: Vec<$entry>,)*
        }

        impl From<$live> for $stored {
            fn from($live { $($field,)* $($list,)* $($derived: _,)* }: $live) -> Self {
                Self { $($field: $field.into(),)* $($list: $list.into_iter().map(Into::into).collect(),)* }
            }
        }

        impl From<$stored> for $live {
            fn from($stored { $($field,)* $($list,)* }: $stored) -> Self {
                Self {
                    $($field: $field.into(),)*
                    $($list: $list.into_iter().map(Into::into).collect(),)*
                    $($derived: Default::default(),)*
                }
            }
        }
    };
}

stored!(StoredState for State {
    rules: StoredRules,
    seed: u64,
    phase: Phase,
    phase_ends_at: Option<Tick>,
    end_reason: Option<EndReason>,
    last_player: PlayerId,
    edits: Vec<Edit>,
    #[serde(default, skip_serializing_if = "is_unused")]
    hosting: StoredHosting,
    #[serde(default, skip_serializing_if = "is_unused")]
    field: Field,
    @each players: StoredPlayer,
    @each totals: StoredTotals,
});

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct StoredHosting {
    edits: Vec<ShapedEdit>,
    taken_seq: u64,
    waiting_seq: u64,
    bases_changed: bool,
    /// Format 2 kept the winner alone, and the host's data.
    #[serde(default, skip_serializing)]
    verdict: Option<(Option<Team>, String)>,
    #[serde(default)]
    declared: Option<(Ranking, String)>,
    credits: Vec<StoredCredit>,
}

impl From<Hosting> for StoredHosting {
    fn from(Hosting { edits, taken_seq, waiting_seq, bases_changed, verdict, credits }: Hosting) -> Self {
        let credits = credits.into_iter().map(Into::into).collect();
        Self { edits, taken_seq, waiting_seq, bases_changed, verdict: None, declared: verdict, credits }
    }
}

impl From<StoredHosting> for Hosting {
    fn from(stored: StoredHosting) -> Self {
        let StoredHosting { edits, taken_seq, waiting_seq, bases_changed, verdict, declared, credits } = stored;
        let verdict = match verdict {
            Some((Some(winner), data)) => Some((Ranking::Ordered(vec![winner]), data)),
            Some((None, data)) => Some((Ranking::Draw, data)),
            None => declared,
        };
        let credits = credits.into_iter().map(Into::into).collect();
        Self { edits, taken_seq, waiting_seq, bases_changed, verdict, credits }
    }
}

fn is_unused<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

stored!(#[derive(PartialEq)] StoredCredit for Credit {
    player: u16,
    painted: u64,
    cut: u64,
    #[serde(default)]
    team_damage: u64,
    #[serde(default)]
    team: Team,
    restored: u64,
    casts: u32,
    connected_ticks: u32,
});

stored!(StoredRules for Rules {
    preset: Option<String>,
    tick_rate: u32,
    players_per_team: u32,
    drop_in: bool,
    duration_ticks: Tick,
    overtime_ticks: Tick,
    obstacles_clear_ticks: Tick,
    winning_score: u32,
    speed: u32,
    own_paint_speed: u32,
    enemy_paint_speed: u32,
    walking_takes_enemy_paint: bool,
    #[serde(default, skip_serializing_if = "is_unused")]
    parts: Parts,
    @each skills: StoredSkill,
});

stored!(StoredSkill for Skill {
    name: String,
    effect: Effect,
    pattern: Vec<(i8, i8)>,
    reach: u32,
    cooldown_ticks: Tick,
    #[serde(default, skip_serializing_if = "is_unused")]
    traits: Traits,
});

stored!(StoredPlayer for Player {
    id: PlayerId,
    team: Team,
    name: String,
    bot: bool,
    connected: bool,
    x: u32,
    y: u32,
    facing: Direction,
    speed: u32,
    progress: u32,
    seq: u64,
    ready_at: Vec<Tick>,
    held: Option<Direction>,
    tapped: Option<Direction>,
    next_seq: u64,
    casting: Option<(u8, Option<(u32, u32)>)>,
    #[serde(default, skip_serializing_if = "is_unused")]
    body: Body,
    #[serde(default, skip_serializing_if = "is_unused")]
    gear: Gear,
    #[serde(default, skip_serializing_if = "is_unused")]
    life: Life,
});

stored!(StoredTotals for Standing {
    team: Team,
    painted: u64,
    isolated: u64,
    restored: u64,
    collapsed: u64,
    lost: u64,
    @derived rank,
    @derived score,
});
