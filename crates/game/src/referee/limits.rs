//! Which of a referee's actions a game takes. docs/scripts.md lists these limits.

use std::collections::BTreeSet;

use paintwar_motion::Tile;
use paintwar_territory::{Batch, Edit, Op, Rect, Team};

use crate::{Action, Display, DisplayKind, Game, Goal, Ranking, Recipient, Refusal, Scored, settings::MAX_TICKS};

/// Even if every byte is escaped, it fits in each part of an `end` message.
const MAX_DATA_BYTES: usize = 2048;
const MAX_TEXT_BYTES: usize = 400;
/// For an id, an icon and a command's name.
const MAX_NAME_BYTES: usize = 64;
/// The most displays that are for more than one player. Each costs every client that sees it.
const MAX_SHARED_DISPLAYS: usize = 256;

fn bad<T>(message: String) -> Result<T, Refusal> {
    Err(Refusal::BadAction(message))
}

fn check_length(key: &str, text: &str, least: usize, most: usize) -> Result<(), Refusal> {
    if (least..=most).contains(&text.len()) {
        return Ok(());
    }
    bad(format!("`{key}` has {} bytes, but must have from {least} to {most}", text.len()))
}

fn check_count(what: &str, count: usize, most: usize) -> Result<(), Refusal> {
    if count <= most { Ok(()) } else { bad(format!("this match can have at most {most} {what}")) }
}

impl Game {
    /// The most edits that a referee may gather for one tick: about ten request bodies of the default size.
    pub const MAX_EDITS: usize = 1 << 18;

    /// Whether the next tick would take these edits and actions together, and if so what its edits would then come to.
    pub fn check_actions(&self, edits: &[Edit], actions: &[Action]) -> Result<Batch, Refusal> {
        let mut batch = self.price(self.core.batch.clone(), edits)?;
        for (position, action) in actions.iter().enumerate() {
            let checked = match action {
                Action::Edit(edit) => self.price(std::mem::take(&mut batch), &[*edit]).map(|larger| batch = larger),
                other @ (Action::AddPoints { .. }
                | Action::Eliminate { .. }
                | Action::Finish { .. }
                | Action::Teleport { .. }
                | Action::SetTeam { .. }
                | Action::Inflict { .. }
                | Action::Cure { .. }
                | Action::KnockOut { .. }
                | Action::Show { .. }
                | Action::Hide { .. }
                | Action::Announce { .. }
                | Action::Goal { .. }) => self.check_action(other, edits),
            };
            match checked {
                Err(refusal) if actions.len() > 1 => return bad(format!("action {position}: {refusal}")),
                checked => checked?,
            }
        }
        self.check_counts(actions)?;
        Ok(batch)
    }

    /// Holds a checkpoint's rulings to the limits that they were taken under.
    pub(crate) fn check_rulings(&self) -> Result<(), Refusal> {
        let rulings = self.rulings();
        for action in &rulings.waiting {
            match self.check_action(action, &[]) {
                Ok(()) | Err(Refusal::UnknownPlayer(_)) => {}
                Err(refusal) => return Err(refusal),
            }
        }
        for display in rulings.displays.values() {
            self.check_display(display)?;
        }
        for goal in rulings.goals.values() {
            self.check_area(goal.area)?;
        }
        Ok(())
    }

    fn price(&self, batch: Batch, edits: &[Edit]) -> Result<Batch, Refusal> {
        if self.core.progress.edits.len() + edits.len() > Self::MAX_EDITS {
            return Err(Refusal::TooManyEdits { limit: Self::MAX_EDITS });
        }
        let batch = self.territory().add_to_batch(batch, edits)?;
        // Avatars edit in the same tick, and the other half is kept for them.
        let limit = self.territory().edit_area_limit() / 2;
        if !self.rules().is_hosted() && batch.cost() > limit {
            return Err(paintwar_territory::Error::Cost { limit }.into());
        }
        Ok(batch)
    }

    /// `edits` come with it, and may give a team its first base.
    fn check_action(&self, action: &Action, edits: &[Edit]) -> Result<(), Refusal> {
        if let Some(player) = action.player() {
            self.core.player(player)?;
            if self.rules().is_hosted() && !matches!(action, Action::SetTeam { .. }) {
                return Err(Refusal::Hosted);
            }
        }
        match action {
            Action::Edit(_) | Action::Cure { .. } | Action::Hide { .. } | Action::Goal { goal: None, .. } => Ok(()),
            Action::AddPoints { .. } if self.rules().scored == Scored::Tiles => {
                bad("the match is scored by tiles: to give points, set `score` to \"points\"".into())
            }
            Action::AddPoints { team, .. } | Action::Eliminate { team } => self.check_team(*team),
            Action::Finish { ranking, data } => self.check_verdict(ranking, data, edits),
            Action::Teleport { .. } | Action::SetTeam { .. } if self.parts.home_size().is_some() => {
                bad("under trails each player is a team with an unbroken trail, so it cannot be moved".into())
            }
            Action::Teleport { tile, .. } => self.check_tile(*tile),
            Action::SetTeam { team, .. } => self.check_team(*team),
            Action::Inflict { ticks, .. } | Action::KnockOut { ticks, .. } => {
                if (1..=MAX_TICKS).contains(ticks) {
                    Ok(())
                } else {
                    bad("it must last from a tick to a day".into())
                }
            }
            Action::Show { id, display } => check_length("id", id, 1, MAX_NAME_BYTES).and(self.check_display(display)),
            Action::Announce { text, to } => check_length("text", text, 1, MAX_TEXT_BYTES).and(self.check_to(*to)),
            Action::Goal { id, goal: Some(Goal { area, to }) } => {
                check_length("id", id, 1, MAX_NAME_BYTES)?;
                self.check_area(*area)?;
                self.check_to(*to)
            }
        }
    }

    fn check_display(&self, display: &Display) -> Result<(), Refusal> {
        check_length("text", &display.text, 0, MAX_TEXT_BYTES)?;
        self.check_to(display.to)?;
        if display.team != 0 {
            self.check_team(display.team)?;
        }
        match &display.kind {
            DisplayKind::Zone(area) => self.check_area(*area),
            DisplayKind::Marker { tile, icon } => {
                self.check_tile(*tile).and(check_length("icon", icon, 0, MAX_NAME_BYTES))
            }
            DisplayKind::CarriedMarker { icon, .. } => check_length("icon", icon, 0, MAX_NAME_BYTES),
            DisplayKind::Button { command } => check_length("command", command, 1, MAX_NAME_BYTES),
            DisplayKind::Meter { .. } | DisplayKind::Text => Ok(()),
        }
    }

    /// Counts the new actions with those that wait. One that hides something makes no room until its tick has run.
    fn check_counts(&self, actions: &[Action]) -> Result<(), Refusal> {
        let (rulings, seats) = (self.rulings(), self.capacity() as usize);
        if actions.len() > 1 || actions.iter().any(|action| action.player().is_some()) {
            check_count("actions waiting for one tick", rulings.waiting.len() + actions.len(), 1024 + 16 * seats)?;
        }
        let is_counted =
            |action: &Action| matches!(action, Action::Show { .. } | Action::Goal { .. } | Action::Announce { .. });
        if !actions.iter().any(is_counted) {
            return Ok(());
        }
        let is_shared = |display: &Display| !matches!(display.to, Recipient::Player(_));
        let (mut displays, mut shared, mut goals) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        // A host's are all among those that wait. A script's have been made at once, since the last tick.
        let made = if self.rules().has_host() { 0 } else { self.outcome().rulings.announcements.len() };
        let mut announcements = made;
        for action in rulings.waiting.iter().chain(actions) {
            if let Action::Show { id, display } = action {
                let old = rulings.displays.get(id);
                if old.is_none() {
                    displays.insert(id);
                }
                if is_shared(display) && !old.is_some_and(is_shared) {
                    shared.insert(id);
                }
            } else if let Action::Goal { id, goal: Some(_) } = action
                && !rulings.goals.contains_key(id)
            {
                goals.insert(id);
            } else if let Action::Announce { .. } = action {
                announcements += 1;
            }
        }
        if !shared.is_empty() {
            let count = shared.len() + rulings.displays.values().filter(|display| is_shared(display)).count();
            check_count("displays that are for more than one player", count, MAX_SHARED_DISPLAYS)?;
        }
        check_count("displays", rulings.displays.len() + displays.len(), MAX_SHARED_DISPLAYS + 8 * seats)?;
        check_count("goals", rulings.goals.len() + goals.len(), 64 + 2 * seats)?;
        check_count("announcements in one tick", announcements, self.max_announcements())
    }

    fn max_announcements(&self) -> usize {
        32 + 2 * self.capacity() as usize
    }

    /// How many more announcements a script may make before the next tick.
    pub fn announcements_left(&self) -> usize {
        self.max_announcements().saturating_sub(self.outcome().rulings.announcements.len())
    }

    /// A team whose first base is among `edits`, or among those that wait, exists by the time that the match ends.
    pub(crate) fn check_verdict(&self, ranking: &Ranking, data: &str, edits: &[Edit]) -> Result<(), Refusal> {
        if data.len() > MAX_DATA_BYTES {
            return Err(Refusal::TooMuchData { limit: MAX_DATA_BYTES });
        }
        let Ranking::Ordered(ranked) = ranking else { return Ok(()) };
        let mut known: BTreeSet<_> = self.territory().teams().iter().copied().collect();
        for edit in self.core.progress.edits.iter().chain(edits) {
            if let Op::AddBase(team) = edit.op {
                known.insert(team);
            }
        }
        let mut seen = BTreeSet::new();
        for &team in ranked {
            if !known.contains(&team) {
                return Err(Refusal::UnknownTeam(team));
            }
            if !seen.insert(team) {
                return Err(Refusal::RankedTwice(team));
            }
        }
        Ok(())
    }

    fn check_team(&self, team: Team) -> Result<(), Refusal> {
        if self.core.has_team(team) { Ok(()) } else { Err(Refusal::UnknownTeam(team)) }
    }

    /// A player who has left may still be named, and is simply sent nothing.
    fn check_to(&self, to: Recipient) -> Result<(), Refusal> {
        match to {
            Recipient::Team(team) => self.check_team(team),
            Recipient::Player(player) if !(1..=self.core.progress.last_player).contains(&player) => {
                Err(Refusal::UnknownPlayer(player))
            }
            Recipient::Everyone | Recipient::Player(_) => Ok(()),
        }
    }

    fn check_tile(&self, (x, y): Tile) -> Result<(), Refusal> {
        self.check_area(Rect::tile(x, y))
    }

    fn check_area(&self, area: Rect) -> Result<(), Refusal> {
        Ok(area.check(self.territory().width(), self.territory().height())?)
    }
}
