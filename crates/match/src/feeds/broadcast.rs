//! Sends each group its `tick`.

use std::sync::Arc;

use paintwar_game::{Game, Phase, PlayerId};
use paintwar_protocol::{ServerMessage, Update};

use super::{
    Feeds, Status,
    chunks::Checksums,
    overview::Audience,
    scope::Scope,
    ticks::{Head, TickEncoder},
};
use crate::{
    Delivery, Effect, Frames, Recipients,
    effect::Context,
    wire::{self, Viewer},
};

impl Feeds {
    /// Tells everyone that the clock has stopped for want of a host, or that it runs again.
    pub fn set_waiting_for_host(&mut self, is_waiting: bool, game: &Game, context: &mut Context) {
        if std::mem::replace(&mut self.snapshots.waits_for_host, is_waiting) != is_waiting {
            self.snapshots.forget();
            self.repeat_tick(Update::default(), game, context);
        }
    }

    /// Tells everyone who has come or gone, when no tick is coming to do that.
    pub fn announce_roster(&mut self, game: &Game, mut players: Vec<PlayerId>, context: &mut Context) {
        if players.is_empty() {
            return;
        }
        let roster = players.iter().filter_map(|&id| game.player(id)).map(wire::roster_entry).collect();
        players.retain(|&id| game.player(id).is_none());
        self.repeat_tick(Update { roster, left: players, ..Update::default() }, game, context);
    }

    /// Sends a `tick` that has the last one's number.
    fn repeat_tick(&mut self, news: Update, game: &Game, context: &mut Context) {
        let update = Update { tick: game.tick(), waits_for_host: self.snapshots.waits_for_host, ..news };
        for (key, group) in &self.groups {
            let update = match key.scope {
                Scope::Board => Checksums::add_for_board(update.clone(), game),
                Scope::Scores { .. } => update.clone(),
                Scope::View(view) => self.snapshots.checksums.add(update.clone(), view, game),
            };
            let frames = Frames::of(key.format, ServerMessage::Tick(update));
            context.push(Effect::Send(Recipients::Group(group.members.clone()), frames, Delivery::Delta));
        }
    }

    /// Sends what the last tick changed, if it `has_run` since the last call, and any change of phase.
    pub fn broadcast(&mut self, game: &Game, has_run: bool, context: &mut Context) {
        self.snapshots.forget();
        let mut head = Head { tick: game.tick(), waits_for_host: self.snapshots.waits_for_host, ..Head::default() };
        let phase = (game.phase(), game.phase_ends_at());
        if std::mem::replace(&mut self.shown_phase, phase) != phase {
            head.phase = Some(wire::phase(game.phase()));
            head.phase_ends_at = game.phase_ends_at();
        }
        let mut encoder = TickEncoder::new(game, has_run, head);
        let checksums = &mut self.snapshots.checksums;
        // Views sort last.
        if self.groups.last_key_value().is_some_and(|(key, _)| matches!(key.scope, Scope::View(_))) {
            encoder.sort_into_chunks(checksums);
        } else {
            *checksums = Checksums::default();
        }
        // No snapshot could make up for the last tick, since `end` follows it at once.
        let delivery = if game.phase() == Phase::Finished { Delivery::Certain } else { Delivery::Delta };
        let can_show = game.rules().has_host() || game.rules().referee != paintwar_game::Referee::None;

        for (key, group) in &mut self.groups {
            let acknowledges = key.is_host && has_run && game.outcome().took_seq;
            encoder.acknowledge(if acknowledges { Some(self.stored_seq) } else { None });

            // A player gets a message of its own if it is shown something that others are not, or is looking away from
            // its avatar.
            let mut apart = Vec::new();
            let may_differ = !key.is_host && (can_show || matches!(key.scope, Scope::View(_)));
            for &id in if may_differ { &group.members[..] } else { &[] } {
                let subscriber = self.subscribers.get_mut(&id).expect("a group's members are subscribers");
                let viewer = subscriber.viewer;
                subscriber.viewer.former_team = viewer.team;
                let has_own_news = viewer.player != 0 && encoder.has_own_news(viewer);
                let frames = match key.scope {
                    Scope::Board if has_own_news => Some(encoder.own_board(key.format, viewer)),
                    Scope::View(view) => match encoder.own_avatar(viewer.player, view, key.format) {
                        None if !has_own_news => continue,
                        avatar => encoder.view(key.format, view, viewer, avatar.as_ref(), checksums),
                    },
                    Scope::Board | Scope::Scores { .. } => continue,
                };
                apart.push(id);
                if let Some(frames) = frames {
                    context.send(id, frames, delivery);
                }
            }
            let mut members = group.members.clone();
            if apart.len() == members.len() {
                continue;
            } else if !apart.is_empty() {
                Arc::make_mut(&mut members).retain(|member| apart.binary_search(member).is_err());
            }

            let viewer = if key.is_host { Viewer::HOST } else { Viewer::default() };
            let frames = match key.scope {
                Scope::Board => encoder.board(key.format, viewer),
                Scope::Scores { every } => {
                    encoder.scores(key.format, viewer, &mut group.unsent, game.tick() % every == key.remainder)
                }
                Scope::View(view) => encoder.view(key.format, view, viewer, None, checksums),
            };
            if let Some(frames) = frames {
                context.push(Effect::Send(Recipients::Group(members), frames, delivery));
            }
        }
        if has_run {
            self.send_overview(game, context);
        }
    }

    fn send_overview(&mut self, game: &Game, context: &mut Context) {
        let Some(cuts) = &mut self.cuts else { return };
        cuts.note(game.territory(), game.territory().changes().runs.iter().copied());
        if game.tick().is_multiple_of(game.rules().tick_rate) {
            let mut audience = Audience::new();
            for (&id, subscriber) in &self.subscribers {
                if subscriber.wants_overview && matches!(subscriber.status, Status::Following(_)) {
                    audience.entry((subscriber.format, subscriber.viewer.team)).or_default().push(id);
                }
            }
            cuts.send(game, audience, context);
        }
    }
}
