//! The directory of nodes that share a Valkey.

use std::time::Duration;

use super::{Lane, TIMEOUT, Valkey};
use crate::{
    Answer, Beat, Directory, Error, FORMAT_VERSION, NodeStatus, OpenLobby, Peer, Post,
    directory::{HOLD, HOLD_MEMORY, POST_LIFE},
};

impl Directory for Valkey {
    fn beat(&self, NodeStatus { url, room, tiles, lease, may_reap, is_first }: NodeStatus<'_>) -> Answer<'_, Beat> {
        let arguments = (url, room, tiles, lease.as_millis() as u64, may_reap, is_first, FORMAT_VERSION);
        let answer = self.call_on::<(u32, u32, u16)>(Lane::Lease, "beat", arguments);
        Box::pin(async {
            if self.0.link.is_time_to_ask_sentinels() {
                let this = self.0.clone();
                tokio::spawn(tokio::time::timeout(TIMEOUT, async move { this.link.follow_sentinels().await }));
            }
            match answer.await? {
                (.., needed) if needed > FORMAT_VERSION => Err(Error::Refused(format!(
                    "its format version is {needed}, but this release reads up to {FORMAT_VERSION}"
                ))),
                (recheck, orphans, _) => Ok(Beat { must_recheck: recheck > 0, has_orphans: orphans > 0 }),
            }
        })
    }

    fn take_orphans(&self, limit: usize) -> Answer<'_, Vec<String>> {
        self.call_on(Lane::Lease, "take_orphans", (limit, FORMAT_VERSION, self.0.rules_version))
    }

    fn retire(&self) -> Answer<'_, ()> {
        self.call("retire", None::<u8>)
    }

    fn peers(&self) -> Answer<'_, Vec<Peer>> {
        let answer = self.call::<Vec<_>>("peers", None::<u8>);
        Box::pin(async { Ok(answer.await?.into_iter().map(|(url, room, tiles)| Peer { url, room, tiles }).collect()) })
    }

    fn lobbies(&self, preset: &str, limit: usize) -> Answer<'_, Vec<OpenLobby>> {
        let answer = self.call::<Vec<_>>("lobbies", (preset, limit));
        let lobby = |(id, url, teams, open_seats): (String, String, String, u32)| OpenLobby {
            open_seats,
            id,
            url,
            full_teams: teams.split(['(', ')']).filter_map(|team| team.parse().ok()).collect(),
        };
        Box::pin(async move { Ok(answer.await?.into_iter().map(lobby).collect()) })
    }

    fn hold_seat(&self, id: &str, holder: &str) -> Answer<'_, bool> {
        self.call("hold_seat", (id, holder, HOLD.as_millis() as u64, HOLD_MEMORY.as_millis() as u64))
    }

    fn post(&self, topic: &'static str, text: String) -> Answer<'_, ()> {
        self.call("post", (topic, text, POST_LIFE.as_millis() as u64))
    }

    fn posts(&self, topic: &'static str) -> Answer<'_, Vec<Post>> {
        let answer = self.call_on::<Vec<_>>(Lane::Bulk, "posts", (topic, POST_LIFE.as_millis() as u64));
        let post = |(is_own, age, text)| Post { is_own, age: Duration::from_millis(age), text: super::text(text) };
        Box::pin(async move { Ok(answer.await?.into_iter().map(post).collect()) })
    }

    fn list(&self, public_only: bool, after: &str, limit: usize) -> Answer<'_, Vec<String>> {
        let answer = self.call::<Vec<_>>("list", (if public_only { "public" } else { "live" }, after, limit));
        Box::pin(async { Ok(answer.await?.into_iter().map(super::text).collect()) })
    }
}
