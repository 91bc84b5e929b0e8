//! One tick's message for each kind of subscriber.

use std::collections::{BTreeMap, BTreeSet};

use paintwar_game::{Game, PlayerId};
use paintwar_protocol::{Format, Fragment, ServerMessage, Update};
use paintwar_territory::TeamChange;

use super::{
    chunks::{self, Checksums, Fragments},
    scope::{Chunk, View},
};
use crate::{Frames, wire};

/// What has happened on a scores feed since its last message.
#[derive(Default)]
pub struct Unsent {
    teams: BTreeMap<u16, TeamChange>,
    roster: Vec<u32>,
    left: Vec<u32>,
    bases_changed: bool,
}

pub struct TickEncoder<'a> {
    game: &'a Game,
    /// False for a message that only announces a phase, and repeats the last tick's number.
    has_run: bool,
    head: Update,
    by_chunk: BTreeMap<Chunk, Update>,
    changed_players: BTreeSet<PlayerId>,
    chunks: Fragments,
    commons: BTreeMap<Format, Fragment>,
}

impl<'a> TickEncoder<'a> {
    pub fn new(game: &'a Game, has_run: bool, shows_phase: bool) -> Self {
        let mut head = Update { tick: game.tick(), ..Update::default() };
        if shows_phase {
            (head.phase, head.phase_ends_at) = (Some(wire::phase(game.phase())), game.phase_ends_at());
        }
        Self {
            game,
            has_run,
            head,
            by_chunk: BTreeMap::new(),
            changed_players: BTreeSet::new(),
            chunks: Fragments::default(),
            commons: BTreeMap::new(),
        }
    }

    /// Has the messages from here on acknowledge the host's edits, given what the store has, or not.
    pub fn acknowledge(&mut self, stored_seq: Option<u64>) {
        (self.head.edit_seq, self.head.stored_seq) = (stored_seq.map(|_| self.game.edit_seq()), stored_seq);
    }

    /// To be called before any [`Self::view`].
    pub fn sort_into_chunks(&mut self, checksums: &mut Checksums) {
        if self.has_run {
            self.by_chunk = chunks::changes(self.game);
            self.changed_players = chunks::changed_players(self.game);
            checksums.forget(&self.by_chunk);
        }
    }

    /// What every viewport has.
    fn common_now(&self) -> Update {
        let mut update = self.head.clone();
        if self.has_run {
            wire::add_common_changes(&mut update, self.game);
        }
        update
    }

    fn is_head_news(&self) -> bool {
        self.head.phase.is_some() || self.head.edit_seq.is_some()
    }

    fn is_news(&self, update: &Update) -> bool {
        self.is_head_news() || *update != self.head
    }

    pub fn board(&self, format: Format) -> Option<Frames> {
        let (game, mut update) = (self.game, self.common_now());
        if self.has_run {
            wire::add_board_changes(&mut update, game);
        }
        self.is_news(&update).then(|| Frames::of(format, ServerMessage::Tick(Checksums::add_for_board(update, game))))
    }

    /// A change of phase is sent at once, whether or not the feed is due.
    pub fn scores(&self, format: Format, unsent: &mut Unsent, is_due: bool) -> Option<Frames> {
        if self.has_run {
            for change in &self.game.territory().changes().teams {
                let sum = unsent.teams.entry(change.team).or_default();
                (sum.team, sum.score, sum.delta) = (change.team, change.score, sum.delta + change.delta);
                sum.isolated += change.isolated;
                sum.restored += change.restored;
                sum.collapsed += change.collapsed;
            }
            unsent.roster.extend(&self.game.outcome().roster);
            unsent.bases_changed |= self.game.territory().changes().bases_changed;
            unsent.left.extend(&self.game.outcome().left);
        }
        if !is_due && self.head.phase.is_none() {
            return None;
        }
        let Unsent { teams, roster, left, bases_changed } = std::mem::take(unsent);
        let roster = roster.iter().filter_map(|&id| self.game.player(id)).map(wire::roster_entry).collect();
        let mut update = Update { roster, left, ..self.head.clone() };
        update.add_changes(&teams.into_values().collect::<Vec<_>>());
        if bases_changed {
            update.add_bases(self.game.territory());
        }
        self.is_news(&update).then(|| Frames::of(format, ServerMessage::Tick(update)))
    }

    /// A player's own avatar, if it has changed where that player's view does not show it.
    pub fn own_avatar(&self, player: PlayerId, view: View, format: Format) -> Option<Fragment> {
        if !self.changed_players.contains(&player) {
            return None;
        }
        chunks::avatar_out_of_view(self.game, player, view, format)
    }

    pub fn view(
        &mut self,
        format: Format,
        view: View,
        own: Option<&Fragment>,
        checksums: &mut Checksums,
    ) -> Option<Frames> {
        if !self.commons.contains_key(&format) {
            self.commons.insert(format, Fragment::take(format, &mut self.common_now()));
        }
        let is_head_news = self.is_head_news();
        let chunks = self.chunks.get(format, view.chunks(), |chunk| self.by_chunk.get(&chunk).cloned());
        let fragments: Vec<_> = [&self.commons[&format]].into_iter().chain(chunks).chain(own).collect();
        if !is_head_news && fragments.iter().all(|fragment| fragment.is_empty()) {
            return None;
        }
        let bases_changed = self.has_run && self.game.territory().changes().bases_changed;
        let head = checksums.add(Update { bases_changed, ..self.head.clone() }, view, self.game);
        Some(Frames::new(ServerMessage::Tick(head).encode_with(format, &fragments)))
    }
}
