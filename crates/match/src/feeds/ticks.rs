//! One tick's message for each kind of subscriber.

use std::collections::{BTreeMap, BTreeSet};

use paintwar_game::{Game, PlayerId, Recipient};
use paintwar_protocol::{Format, Fragment, Phase, ServerMessage, Update};
use paintwar_territory::{Team, TeamChange, Tick};

use super::{
    chunks::{self, Checksums, Fragments},
    scope::{Chunk, View},
};
use crate::{
    Frames,
    wire::{self, Shown, Viewer},
};

/// What has happened on a scores feed since its last message.
#[derive(Default)]
pub struct Unsent {
    teams: BTreeMap<Team, TeamChange>,
    roster: Vec<PlayerId>,
    left: Vec<PlayerId>,
    bases_changed: bool,
    eliminated: Vec<Team>,
    /// Each with whom it was for before.
    displays: BTreeMap<String, Option<Recipient>>,
    announcements: Vec<String>,
}

impl Unsent {
    fn add_tick(&mut self, game: &Game, viewer: Viewer) {
        for change in game.team_changes().iter() {
            let sum = self.teams.entry(change.team).or_default();
            sum.team = change.team;
            sum.score = change.score;
            sum.delta += change.delta;
            sum.isolated += change.isolated;
            sum.restored += change.restored;
            sum.collapsed += change.collapsed;
        }
        let outcome = game.outcome();
        self.roster.extend(&outcome.roster);
        self.left.extend(&outcome.left);
        self.bases_changed |= game.territory().changes().bases_changed;
        self.eliminated.extend(&outcome.rulings.eliminated);
        for (id, was_for) in &outcome.rulings.displays {
            self.displays.entry(id.clone()).or_insert(*was_for);
        }
        for (text, to) in &outcome.rulings.announcements {
            if viewer.is_host || *to == Recipient::Everyone {
                self.announcements.push(text.clone());
            }
        }
    }
}

/// All of a message that is not a list. An [`Update`] has dozens of lists, and is slow to copy even when they are empty.
#[derive(Clone, Copy, Default)]
pub struct Head {
    pub tick: Tick,
    pub waits_for_host: bool,
    pub phase: Option<Phase>,
    pub phase_ends_at: Option<Tick>,
    pub edit_seq: Option<u64>,
    pub stored_seq: Option<u64>,
}

impl Head {
    fn to_update(self) -> Update {
        let Self { tick, waits_for_host, phase, phase_ends_at, edit_seq, stored_seq } = self;
        Update { tick, waits_for_host, phase, phase_ends_at, edit_seq, stored_seq, ..Update::default() }
    }
}

pub struct TickEncoder<'a> {
    game: &'a Game,
    /// False for a message that only announces a phase, and repeats the last tick's number.
    has_run: bool,
    head: Head,
    shown: Shown<'a>,
    by_chunk: BTreeMap<Chunk, Update>,
    changed_players: BTreeSet<PlayerId>,
    chunks: Fragments,
    /// What every viewport has.
    commons: BTreeMap<Format, Fragment>,
    /// The whole board's changes, for players who get a message of their own.
    boards: BTreeMap<Format, Fragment>,
}

impl<'a> TickEncoder<'a> {
    pub fn new(game: &'a Game, has_run: bool, head: Head) -> Self {
        Self {
            game,
            has_run,
            head,
            shown: if has_run { Shown::in_last_tick(game) } else { Shown::default() },
            by_chunk: BTreeMap::new(),
            changed_players: BTreeSet::new(),
            chunks: Fragments::default(),
            commons: BTreeMap::new(),
            boards: BTreeMap::new(),
        }
    }

    /// Has the messages from here on acknowledge the host's edits, given what the store has, or not.
    pub fn acknowledge(&mut self, stored_seq: Option<u64>) {
        self.head.edit_seq = stored_seq.map(|_| self.game.edit_seq());
        self.head.stored_seq = stored_seq;
    }

    /// To be called before any [`Self::view`].
    pub fn sort_into_chunks(&mut self, checksums: &mut Checksums) {
        if self.has_run {
            self.by_chunk = chunks::changes(self.game);
            self.changed_players = chunks::changed_players(self.game);
            checksums.forget(&self.by_chunk);
        }
    }

    /// Whether a referee has shown or told a player something that others are not to be sent.
    pub fn has_own_news(&self, viewer: Viewer) -> bool {
        self.shown.has_own_news(viewer)
    }

    fn common_changes(&self) -> Update {
        let mut update = self.head.to_update();
        if self.has_run {
            wire::add_common_changes(&mut update, self.game);
        }
        update
    }

    fn board_changes(&self) -> Update {
        let mut update = self.common_changes();
        if self.has_run {
            wire::add_board_changes(&mut update, self.game);
        }
        update
    }

    fn shown_to(&self, viewer: Viewer, format: Format) -> Option<Fragment> {
        let mut update = Update::default();
        self.shown.add_to(&mut update, self.game, viewer);
        let is_empty = update.displays.is_empty() && update.hidden.is_empty() && update.announcements.is_empty();
        if is_empty { None } else { Some(Fragment::take(format, &mut update)) }
    }

    /// The head of a message whose lists come from fragments.
    fn head_alone(&self) -> Update {
        Update { bases_changed: self.has_run && self.game.territory().changes().bases_changed, ..self.head.to_update() }
    }

    fn is_head_news(&self) -> bool {
        self.head.phase.is_some() || self.head.edit_seq.is_some()
    }

    fn is_news(&self, update: &Update) -> bool {
        // Nearly every tick with news has one of these, and looking at them is quicker than comparing all.
        let has_usual_news = !update.players.is_empty() || !update.tiles.0.is_empty();
        has_usual_news || self.is_head_news() || *update != self.head.to_update()
    }

    /// The message for all who see the whole board as this viewer does.
    pub fn board(&self, format: Format, viewer: Viewer) -> Option<Frames> {
        let mut update = self.board_changes();
        self.shown.add_to(&mut update, self.game, viewer);
        if !self.is_news(&update) {
            return None;
        }
        Some(Frames::of(format, ServerMessage::Tick(Checksums::add_for_board(update, self.game))))
    }

    /// The same for one player. The board's changes are still encoded only once.
    pub fn own_board(&mut self, format: Format, viewer: Viewer) -> Frames {
        if !self.boards.contains_key(&format) {
            self.boards.insert(format, Fragment::take(format, &mut self.board_changes()));
        }
        let shown = self.shown_to(viewer, format);
        let fragments: Vec<_> = [&self.boards[&format]].into_iter().chain(&shown).collect();
        let head = Checksums::add_for_board(self.head_alone(), self.game);
        Frames::new(ServerMessage::Tick(head).encode_with(format, &fragments))
    }

    /// A change of phase is sent at once, whether or not the feed is due.
    pub fn scores(&self, format: Format, viewer: Viewer, unsent: &mut Unsent, is_due: bool) -> Option<Frames> {
        if self.has_run {
            unsent.add_tick(self.game, viewer);
        }
        if !is_due && self.head.phase.is_none() {
            return None;
        }
        let Unsent { teams, roster, left, bases_changed, eliminated, displays, announcements } = std::mem::take(unsent);
        let roster = roster.iter().filter_map(|&id| self.game.player(id)).map(wire::roster_entry).collect();
        let mut update = Update { roster, left, eliminated, announcements, ..self.head.to_update() };
        update.add_changes(&teams.into_values().collect::<Vec<_>>());
        if bases_changed {
            update.add_bases(self.game.territory());
        }
        for (id, was_for) in displays {
            wire::add_display(&mut update, self.game, viewer, &id, was_for);
        }
        if self.is_news(&update) { Some(Frames::of(format, ServerMessage::Tick(update))) } else { None }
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
        viewer: Viewer,
        own_avatar: Option<&Fragment>,
        checksums: &mut Checksums,
    ) -> Option<Frames> {
        if !self.commons.contains_key(&format) {
            self.commons.insert(format, Fragment::take(format, &mut self.common_changes()));
        }
        let (is_head_news, head, shown) = (self.is_head_news(), self.head_alone(), self.shown_to(viewer, format));
        let chunks = self.chunks.get(format, view.chunks(), |chunk| self.by_chunk.get(&chunk).cloned());
        let fragments: Vec<_> =
            [&self.commons[&format]].into_iter().chain(chunks).chain(own_avatar).chain(&shown).collect();
        if !is_head_news && fragments.iter().all(|fragment| fragment.is_empty()) {
            return None;
        }
        Some(Frames::new(ServerMessage::Tick(checksums.add(head, view, self.game)).encode_with(format, &fragments)))
    }
}
