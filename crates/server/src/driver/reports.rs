//! Turns what a core reports into metrics and lines of the log.

use std::{
    collections::BTreeMap,
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use paintwar_match::{ConnectionId, Report};
use paintwar_protocol::http::{MatchInfo, ScriptError};
use tracing::{error, info, warn};

use super::services::Services;
use crate::{
    clock::unix_seconds,
    lock,
    outbox::{Link, Outbox},
};

const KEPT_SCRIPT_ERRORS: usize = 10;

pub struct Reporter {
    services: Arc<Services>,
    id: String,
    preset: String,
    /// By player, the last connection to its seat. Addresses are never stored, so a match that has moved has none yet.
    links: BTreeMap<u32, Arc<Link>>,
}

impl Reporter {
    pub fn new(services: Arc<Services>, id: &str, preset: Option<&str>) -> Self {
        Self { services, id: id.into(), preset: preset.unwrap_or_default().into(), links: BTreeMap::new() }
    }

    /// `began` is when the work that led to the report began.
    pub fn report(&mut self, report: Report, began: Duration, outboxes: &BTreeMap<ConnectionId, Arc<Outbox>>) {
        let (id, Services { metrics, clock, .. }) = (self.id.as_str(), &*self.services);
        match report {
            Report::Lateness(lateness, skipped) => metrics.note_lateness(lateness, skipped),
            Report::Ticked => metrics.tick_seconds.observe((clock.elapsed() - began).as_secs_f64()),
            Report::Seated { player, connection, name, subject, is_new } => {
                let link = outboxes.get(&connection).map(|outbox| outbox.link.clone()).unwrap_or_default();
                if is_new && self.may_log_a_player() {
                    info!(r#match = id, player, name, subject, address = link.address(), "a player has joined");
                }
                self.links.insert(player, link);
            }
            Report::Left { player, subject, why } => {
                let address = self.links.remove(&player).and_then(|link| link.address());
                if self.may_log_a_player() {
                    let what = if why == "removed" { "has been removed" } else { "has left" };
                    info!(r#match = id, player, subject, address, why, "a player {what}");
                }
            }
            Report::Printed(line) if self.services.printed.admits(clock.elapsed()) => {
                info!(id, line, "a script printed")
            }
            Report::Printed(_) => _ = metrics.script_lines_dropped.inc(),
            Report::ScriptFailed(cause) => {
                metrics.script_failures.inc();
                error!(id, cause, "a script has failed, which ends its match");
                let mut errors = lock(&self.services.script_errors);
                errors.push_back(ScriptError {
                    at: unix_seconds(),
                    preset: self.preset.clone(),
                    match_id: id.into(),
                    message: cause,
                });
                if errors.len() > KEPT_SCRIPT_ERRORS {
                    errors.pop_front();
                }
            }
            Report::Refused(code) => metrics.refused(code),
            Report::JournalGap => _ = metrics.journal_gaps.inc(),
            Report::JournalFull => {
                warn!(id, "the journal is at `max_journal_bytes`, so its replay now begins here");
                metrics.journals_restarted.inc();
            }
            Report::Finished(reason) => {
                metrics.matches_finished.inc();
                info!(id, reason = reason.name(), "match finished");
            }
            Report::Unwritten => _ = self.services.unwritten.fetch_add(1, Ordering::Relaxed),
        }
    }

    fn may_log_a_player(&self) -> bool {
        let has_room = self.services.comings_and_goings.admits(self.services.clock.elapsed());
        if !has_room {
            self.services.metrics.log_lines_dropped.inc();
        }
        has_room
    }

    /// Adds what the core cannot know.
    pub fn add_links(&self, info: &mut MatchInfo) {
        for player in &mut info.players {
            if let Some(link) = self.links.get(&player.id) {
                player.address = link.address();
                player.round_trip_ms = link.round_trip_ms();
            }
        }
    }
}
