//! Passing matches from node to node.
//!
//! Leases are in one slot, and who owns a match is in its shard. Only the match's own hash decides who may write. So
//! if a crash leaves the two at odds, a takeover is late but nothing is wrong, and [`Valkey::survey`] puts it right.

use std::{collections::BTreeSet, hash::BuildHasher, sync::atomic::Ordering::Relaxed};

use futures_util::future::{join_all, try_join_all};

use super::{
    Lane, Valkey,
    calls::text,
    keys::Group,
    scripts::{ENDINGS, NODES, OWNING},
};
use crate::{Answer, Claimed, Directory, Error, FORMAT_VERSION, Found, Store};

/// A node takes this many orphans even if it is fuller than the others, since they may be unable to read them.
const MIN_TAKEN: usize = 4;
/// The most orphans, and the most unpublished results, that one look at a shard gives.
const MAX_ORPHANS_SEEN: usize = 2048;
const MAX_UNPUBLISHED_SEEN: usize = 64;

impl Valkey {
    pub(super) async fn load_claimed(self, id: String) -> Result<Option<Claimed>, Error> {
        let shard = self.0.keys.shard(&id);
        let pieces = shard.key_of("pieces", &id);
        let keys = [
            shard.key_of("match", &id),
            shard.key_of("journal", &id),
            pieces.clone(),
            shard.key_of("owned", &self.0.node),
        ];
        let claimed: Option<(_, _, Vec<u8>, u32, u32, _)> = self.call(&OWNING, "claim", &keys, &id).await?;
        let Some((epoch, meta, mut checkpoint, piece_count, tail_from, segments)) = claimed else { return Ok(None) };
        for number in 0..piece_count {
            checkpoint.extend(self.command::<Vec<u8>>("LINDEX", (&pieces, number)).await?);
        }
        let mut tail = Vec::new();
        while tail_from + (tail.len() as u32) < segments {
            let page = self.segments_from(&id, tail_from + tail.len() as u32).await?;
            if page.is_empty() {
                break;
            }
            tail.extend(page);
        }
        Ok(Some(Claimed { epoch, meta, checkpoint, tail, tail_from, segments }))
    }

    pub(super) async fn find_match(self, id: String) -> Result<Option<Found>, Error> {
        let (state, bytes, meta): (String, Vec<u8>, Vec<u8>) =
            self.call(&ENDINGS, "find", &[self.0.keys.of_match(&id)], None::<u8>).await?;
        match state.as_str() {
            "finished" => Ok(Some(Found::Finished { meta, result: text(bytes) })),
            "set_aside" => Ok(Some(Found::SetAside)),
            "live" if bytes == self.0.node.as_bytes() => Ok(Some(Found::Here)),
            "live" => Ok(Some(self.url_if_alive(&text(bytes)).await?.map_or(Found::Moving, Found::Elsewhere))),
            _ => {
                let keys = self.0.keys.nodes.keys(["leases", "healing"]);
                let may_be_lost: bool = self.call(&NODES, "may_have_lost_matches", &keys, None::<u8>).await?;
                Ok(may_be_lost.then_some(Found::Moving))
            }
        }
    }

    pub(super) fn url_if_alive(&self, node: &str) -> Answer<'static, Option<String>> {
        let group = &self.0.keys.nodes;
        self.call(&NODES, "url_if_alive", &[group.key("leases"), group.key_of("node", node)], node)
    }

    /// The keys of an operation by which this node gives a match up.
    pub(super) fn keys_to_let_go(&self, id: &str) -> [String; 3] {
        let shard = self.0.keys.shard(id);
        [shard.key_of("match", id), shard.key_of("owned", &self.0.node), shard.key("orphans")]
    }

    pub(super) fn announce_orphans(&self) -> Answer<'static, ()> {
        self.call(&NODES, "announce_orphans", &[self.0.keys.nodes.key("orphan_notice")], None::<u8>)
    }

    /// The node may still be running the match, and be too idle to find out by a write. If this fails, it finds out later.
    pub(super) async fn dispossess(&self, node: &str, id: &str) {
        let _ = tokio::join!(
            self.command::<()>("SREM", (self.0.keys.shard(id).key_of("owned", node), id)),
            self.call::<()>(&NODES, "ask_to_recheck", &[self.0.keys.nodes.key_of("node", node)], None::<u8>)
        );
    }

    /// Makes orphans of a node's matches. It stays among the `unleased`, for the next try, until every shard is done.
    pub(super) async fn forget(&self, node: &str) -> Result<(), Error> {
        let orphan_all = |shard: &Group| {
            let keys = [shard.key_of("owned", node), shard.key("owners"), shard.key("orphans")];
            self.call::<()>(&OWNING, "orphan_all", &keys, node)
        };
        let done = self.ask_every_shard(orphan_all).await?.len();
        self.announce_orphans().await?;
        if done < self.0.keys.shards.len() {
            return Ok(());
        }
        let group = &self.0.keys.nodes;
        self.call(&NODES, "forget", &[group.key("leases"), group.key("unleased"), group.key_of("node", node)], node)
            .await
    }

    /// Takes enough orphans to leave this node with as much room as the others will have.
    pub(super) async fn take_share(&self, room: usize) -> Result<Vec<String>, Error> {
        let look = |shard: &Group| self.command::<Vec<String>>("SRANDMEMBER", (shard.key("orphans"), MAX_ORPHANS_SEEN));
        let mut shards = self.ask_every_shard(look).await?;
        shards.retain(|(_, orphans)| !orphans.is_empty());
        let total: usize = shards.iter().map(|(_, orphans)| orphans.len()).sum();
        if total == 0 {
            return Ok(Vec::new());
        }
        let rooms: Vec<usize> = self.peers().await?.iter().map(|peer| peer.room).filter(|&room| room > 0).collect();
        let room_left = (room + rooms.iter().sum::<usize>()).saturating_sub(total) / (rooms.len() + 1);
        let wanted = room.saturating_sub(room_left).max(MIN_TAKEN).min(room);

        // Nodes begin at different shards, so that they do not all reach for the same matches.
        let start = std::hash::RandomState::new().hash_one(()) as usize % shards.len();
        shards.rotate_left(start);
        let (mut takings, mut left) = (Vec::new(), wanted);
        for (shard, orphans) in &shards {
            let share = orphans.len().min(left);
            if share > 0 {
                takings.push(self.take_from(shard, orphans, share));
            }
            left -= share;
        }
        let taken: Vec<(String, String)> = join_all(takings).await.into_iter().flatten().flatten().collect();
        let had_owners = taken.iter().filter(|(_, owner)| !owner.is_empty());
        join_all(had_owners.map(|(id, owner)| self.dispossess(owner, id))).await;
        Ok(taken.into_iter().map(|(id, _)| id).collect())
    }

    fn take_from(&self, shard: &Group, orphans: &[String], wanted: usize) -> Answer<'static, Vec<(String, String)>> {
        let mut keys = vec![shard.key_of("owned", &self.0.node), shard.key("owners"), shard.key("orphans")];
        keys.extend(orphans.iter().map(|id| shard.key_of("match", id)));
        self.call(&OWNING, "take", &keys, (wanted, FORMAT_VERSION, self.0.rules_version, orphans))
    }

    /// Finishes whatever a node began in a shard and did not live to carry into the other groups.
    pub(super) async fn survey(&self) -> Result<(), Error> {
        let look = |shard: &Group| {
            let keys = shard.keys(["owners", "orphans", "unpublished"]);
            self.call_on::<(Vec<String>, usize, Vec<String>)>(
                Lane::Bulk,
                &OWNING,
                "survey",
                &keys,
                MAX_UNPUBLISHED_SEEN,
            )
        };
        let (mut owners, mut orphans, mut unpublished) = (BTreeSet::new(), 0, Vec::new());
        let answers = self.ask_every_shard(look).await;
        let is_whole = answers.as_ref().is_ok_and(|answers| answers.len() == self.0.keys.shards.len());
        // A shard that is back may be a replica that lacks the last writes, and an idle match would never find out.
        if self.0.had_shard_down.swap(!is_whole, Relaxed) && is_whole {
            let own = [self.0.keys.nodes.key_of("node", &self.0.node)];
            self.call::<()>(&NODES, "ask_to_recheck", &own, None::<u8>).await?;
        }
        for (_, (its_owners, its_orphans, its_unpublished)) in answers? {
            owners.extend(its_owners);
            orphans += its_orphans;
            unpublished.extend(its_unpublished);
        }
        self.call::<()>(&NODES, "note_owners", &self.0.keys.nodes.keys(["leases", "unleased"]), owners).await?;
        if orphans > 0 {
            self.announce_orphans().await?;
        }
        try_join_all(unpublished.iter().map(|id| self.publish(id))).await.map(drop)
    }
}
