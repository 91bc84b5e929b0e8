//! The directory of nodes that share a Valkey.

use std::time::Duration;

use futures_util::future::{join_all, try_join_all};

use super::{
    Lane, Valkey,
    calls::{TIMEOUT, text},
    scripts::NODES,
};
use crate::{Answer, Beat, Directory, Error, FORMAT_VERSION, NodeStatus, OpenLobby, Peer, Post, directory::POST_LIFE};

impl Valkey {
    /// It has a task of its own, since a shard that is slow must not hold up the next beat.
    fn begin_forgetting(&self, nodes: Vec<String>) {
        let Ok(turn) = self.0.forgetting.clone().try_lock_owned() else { return };
        let this = self.clone();
        tokio::spawn(async move {
            join_all(nodes.iter().map(|node| this.forget(node))).await;
            drop(turn);
        });
    }
}

impl Directory for Valkey {
    fn beat(&self, NodeStatus { url, room, tiles, lease, may_reap, is_first }: NodeStatus<'_>) -> Answer<'_, Beat> {
        let group = &self.0.keys.nodes;
        let mut keys = vec![group.key("layout"), group.key("leases"), group.key_of("node", &self.0.node)];
        // On a single Valkey `orphans` is the one shard's. Nodes of earlier releases add to it and announce nothing.
        keys.extend(group.keys(["healing", "unleased", "orphan_notice", "orphans"]));
        let arguments = (url, room, tiles, lease.as_millis() as u64, may_reap, is_first, FORMAT_VERSION);
        let answer = self.call_on::<(u32, u32, u16, Vec<String>)>(Lane::Lease, &NODES, "beat", &keys, arguments);
        Box::pin(async {
            if self.0.link.is_time_to_ask_sentinels() {
                let this = self.0.clone();
                tokio::spawn(tokio::time::timeout(TIMEOUT, async move { this.link.follow_sentinels().await }));
            }
            let (recheck, orphans, needed, departed) = answer.await?;
            if needed > FORMAT_VERSION {
                let cause = format!("its format version is {needed}, but this release reads up to {FORMAT_VERSION}");
                return Err(Error::Refused(cause));
            }
            if !departed.is_empty() {
                self.begin_forgetting(departed);
            }
            Ok(Beat { must_recheck: recheck > 0, has_orphans: orphans > 0 })
        })
    }

    fn take_orphans(&self, limit: usize) -> Answer<'_, Vec<String>> {
        Box::pin(self.take_share(limit))
    }

    fn retire(&self) -> Answer<'_, ()> {
        Box::pin(async {
            self.call::<()>(&NODES, "retire", &self.0.keys.nodes.keys(["leases", "unleased"]), None::<u8>).await?;
            self.forget(&self.0.node).await
        })
    }

    fn mend(&self) -> Answer<'_, ()> {
        Box::pin(async { tokio::join!(self.survey(), self.list_the_unlisted()).0 })
    }

    fn peers(&self) -> Answer<'_, Vec<Peer>> {
        Box::pin(async {
            let group = &self.0.keys.nodes;
            let mut nodes: Vec<String> = self.call(&NODES, "alive", &[group.key("leases")], None::<u8>).await?;
            nodes.retain(|node| *node != self.0.node);
            let read = |node| self.command("HMGET", (group.key_of("node", node), "url", "room", "tiles"));
            let mut peers = Vec::new();
            for fields in try_join_all(nodes.into_iter().map(read)).await? {
                if let (Some(url), Some(room), Some(tiles)) = fields {
                    peers.push(Peer { url, room, tiles });
                }
            }
            Ok(peers)
        })
    }

    fn lobbies(&self, preset: &str, limit: usize) -> Answer<'_, Vec<OpenLobby>> {
        Box::pin(self.clone().open_lobbies(preset.into(), limit))
    }

    fn hold_seat(&self, id: &str, holder: &str) -> Answer<'_, bool> {
        Box::pin(self.clone().hold(id.into(), holder.into()))
    }

    fn post(&self, topic: &'static str, text: String) -> Answer<'_, ()> {
        self.call(&NODES, "post", &[self.0.keys.alone.key_of("posts", topic)], (text, POST_LIFE.as_millis() as u64))
    }

    fn posts(&self, topic: &'static str) -> Answer<'_, Vec<Post>> {
        let keys = [self.0.keys.alone.key_of("posts", topic)];
        let answer = self.call_on::<Vec<_>>(Lane::Bulk, &NODES, "posts", &keys, POST_LIFE.as_millis() as u64);
        let post = |(is_own, age, bytes)| Post { is_own, age: Duration::from_millis(age), text: text(bytes) };
        Box::pin(async move { Ok(answer.await?.into_iter().map(post).collect()) })
    }

    fn list(&self, public_only: bool, after: &str, limit: usize) -> Answer<'_, Vec<String>> {
        Box::pin(self.clone().summaries(if public_only { "public" } else { "live" }, after.into(), limit))
    }
}
