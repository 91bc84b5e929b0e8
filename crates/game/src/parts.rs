//! The optional rules. Each has a file of its own, with its TOML table, settings, state, checksum and tests.
//!
//! Checkpoints hold a part by the names of its fields. So a new field needs `#[serde(default)]`, and one that is
//! renamed needs `#[serde(alias)]`.

pub mod events;
pub mod items;
pub mod levels;
pub mod mines;
pub mod statuses;
pub mod trails;
pub mod weapons;

use serde::{Deserialize, Serialize};

use crate::{
    Error,
    part::{FromPreset, Part, PresetContext},
};

/// Declares all that follows from the list of parts.
macro_rules! parts {
    ($($name:ident: $part:ty,)*) => {
        /// The parts of a match, in the order in which they take their turns. One that it does not use is `None`.
        #[derive(Clone, Debug, Default, Serialize, Deserialize)]
        #[serde(default)]
        #[expect(missing_docs, reason = "each part's type says what it is")]
        pub struct Parts {
            $(#[serde(skip_serializing_if = "Option::is_none")] pub $name: Option<$part>,)*
        }

        /// The parts' tables in a preset.
        #[derive(Default, Deserialize)]
        #[serde(default)]
        pub(crate) struct Tables {
            $(pub $name: Option<<$part as FromPreset>::Table>,)*
        }

        impl Parts {
            /// The names of the parts, which are those of their tables too.
            pub const NAMES: &[&str] = &[$(stringify!($name),)*];

            pub(crate) fn from_preset(tables: &Tables, context: PresetContext) -> Result<Self, Error> {
                Ok(Self { $($name: <$part>::from_preset(tables.$name.as_ref(), context)?,)* })
            }

            #[inline]
            pub(crate) fn for_each<'a>(&'a self, mut visit: impl FnMut(&'a dyn Part)) {
                $(if let Some(part) = &self.$name { visit(part); })*
            }

            #[inline]
            pub(crate) fn for_each_mut(&mut self, mut visit: impl FnMut(&mut dyn Part)) {
                $(if let Some(part) = &mut self.$name { visit(part); })*
            }

            pub(crate) fn try_for_each<E>(&self, mut visit: impl FnMut(&dyn Part) -> Result<(), E>) -> Result<(), E> {
                $(if let Some(part) = &self.$name { visit(part)?; })*
                Ok(())
            }

            #[inline]
            pub(crate) fn are_used(&self) -> bool {
                $(self.$name.is_some())||*
            }
        }
    };
}

impl Parts {
    /// See [`Part::home_size`].
    pub(crate) fn home_size(&self) -> Option<u32> {
        let mut size = None;
        self.for_each(|part| size = size.or(part.home_size()));
        size
    }
}

// The order matters in three places. Trails settles who has died before anyone picks up an item. A level's factor on
// speed comes before a status's, since each rounds down. And things get their ids in this order.
parts! {
    trails: trails::Trails,
    weapons: weapons::Weapons,
    levels: levels::Levels,
    statuses: statuses::Statuses,
    items: items::Items,
    mines: mines::Mines,
    events: events::Events,
}
