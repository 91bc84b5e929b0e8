//! What a referee has decided, as each client may see it.

use std::collections::{BTreeMap, BTreeSet};

use paintwar_game::{Display, DisplayKind, Game, PlayerId, Recipient};
use paintwar_protocol::{self as wire, Update};
use paintwar_territory::Team;

/// Whom a message is for. The default is a watcher, who sees only what is for everyone.
#[derive(Clone, Copy, Default)]
pub struct Viewer {
    pub player: PlayerId,
    pub team: Team,
    /// Its team as of its last message, which a referee may have changed since.
    pub former_team: Team,
    /// A host sees all that it has shown anyone.
    pub is_host: bool,
}

impl Viewer {
    pub const HOST: Self = Self { player: 0, team: 0, former_team: 0, is_host: true };

    fn sees(self, to: Recipient) -> bool {
        self.is_host || to.includes(self.player, self.team)
    }

    fn saw(self, to: Recipient) -> bool {
        self.is_host || to.includes(self.player, self.former_team)
    }

    /// Whether it sees any display that a watcher does not.
    pub fn has_own_displays(self, game: &Game) -> bool {
        game.rulings().displays.values().any(|display| display.to != Recipient::Everyone && self.sees(display.to))
    }
}

fn display(id: &str, display: &Display) -> wire::Display {
    let to = match display.to {
        Recipient::Everyone => None,
        Recipient::Team(team) => Some(wire::Recipient { team, player: 0 }),
        Recipient::Player(player) => Some(wire::Recipient { team: 0, player }),
    };
    let of_kind = |kind: &str| wire::Display {
        id: id.into(),
        kind: kind.into(),
        text: display.text.clone(),
        team: display.team,
        to,
        ..wire::Display::default()
    };
    match display.kind.clone() {
        DisplayKind::Zone(area) => wire::Display { area: Some(area.into()), ..of_kind("zone") },
        DisplayKind::Marker { tile: (x, y), icon } => {
            wire::Display { x: Some(x), y: Some(y), icon, ..of_kind("marker") }
        }
        DisplayKind::CarriedMarker { player, icon } => wire::Display { player, icon, ..of_kind("marker") },
        DisplayKind::Meter { value, max } => {
            wire::Display { value: Some(value as f64 / 1000.0), max: Some(max as f64 / 1000.0), ..of_kind("meter") }
        }
        DisplayKind::Text => of_kind("text"),
        DisplayKind::Button { command } => wire::Display { command, ..of_kind("button") },
    }
}

/// All the displays that a viewer may see, for a snapshot.
pub fn displays(game: &Game, viewer: Viewer) -> Vec<wire::Display> {
    let seen = game.rulings().displays.iter().filter(|(_, shown)| viewer.sees(shown.to));
    seen.map(|(id, shown)| display(id, shown)).collect()
}

/// Adds one display to a tick: as it now is, as hidden, or not at all if the viewer has no part in it.
pub fn add_display(update: &mut Update, game: &Game, viewer: Viewer, id: &str, was_for: Option<Recipient>) {
    match game.rulings().displays.get(id) {
        Some(shown) if viewer.sees(shown.to) => update.displays.push(display(id, shown)),
        Some(_) | None if was_for.is_some_and(|to| viewer.saw(to)) => update.hidden.push(id.into()),
        Some(_) | None => {}
    }
}

/// The last tick's displays and announcements, sorted by whom they concern.
#[derive(Default)]
pub struct Shown<'a> {
    /// A display is listed under whom it is for, and under whom it was for.
    ids: BTreeMap<Recipient, Vec<&'a str>>,
    /// The position of each among the announcements.
    lines: BTreeMap<Recipient, Vec<usize>>,
}

impl<'a> Shown<'a> {
    pub fn in_last_tick(game: &'a Game) -> Self {
        let (news, mut shown) = (&game.outcome().rulings, Self::default());
        for (id, &was_for) in &news.displays {
            let is_for = game.rulings().displays.get(id).map(|display| display.to);
            for to in was_for.into_iter().chain(is_for) {
                shown.ids.entry(to).or_default().push(id);
            }
        }
        for (position, (_, to)) in news.announcements.iter().enumerate() {
            shown.lines.entry(*to).or_default().push(position);
        }
        shown
    }

    /// Whom a viewer is among, besides everyone.
    fn narrower_than_everyone(&self, viewer: Viewer) -> Vec<Recipient> {
        if viewer.is_host {
            return self.ids.keys().chain(self.lines.keys()).copied().filter(|&to| to != Recipient::Everyone).collect();
        }
        vec![Recipient::Team(viewer.team), Recipient::Team(viewer.former_team), Recipient::Player(viewer.player)]
    }

    /// Whether a viewer needs a message of its own.
    pub fn has_own_news(&self, viewer: Viewer) -> bool {
        if self.ids.is_empty() && self.lines.is_empty() {
            return viewer.team != viewer.former_team;
        }
        let has_news = |to: &Recipient| self.ids.contains_key(to) || self.lines.contains_key(to);
        viewer.team != viewer.former_team || self.narrower_than_everyone(viewer).iter().any(has_news)
    }

    pub fn add_to(&self, update: &mut Update, game: &Game, viewer: Viewer) {
        if self.ids.is_empty() && self.lines.is_empty() && viewer.team == viewer.former_team {
            return;
        }
        let news = &game.outcome().rulings;
        let (mut ids, mut lines) = (BTreeSet::<&str>::new(), BTreeSet::<usize>::new());
        for to in self.narrower_than_everyone(viewer).iter().chain([&Recipient::Everyone]) {
            ids.extend(self.ids.get(to).into_iter().flatten());
            if viewer.sees(*to) {
                lines.extend(self.lines.get(to).into_iter().flatten());
            }
        }
        if viewer.team != viewer.former_team {
            let swapped =
                game.rulings().displays.iter().filter(|(_, shown)| viewer.sees(shown.to) != viewer.saw(shown.to));
            ids.extend(swapped.map(|(id, _)| id.as_str()));
        }
        for id in ids {
            let unchanged = || game.rulings().displays.get(id).map(|shown| shown.to);
            add_display(update, game, viewer, id, news.displays.get(id).copied().unwrap_or_else(unchanged));
        }
        update.announcements.extend(lines.into_iter().map(|position| news.announcements[position].0.clone()));
    }
}
