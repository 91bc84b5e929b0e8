//! The directory of nodes that share one [`Memory`].

use std::time::Duration;

use super::{Memory, State};
use crate::{
    Answer, Beat, Directory, NodeStatus, OpenLobby, Peer, Post,
    directory::{HOLD, HOLD_MEMORY, POST_LIFE},
};

pub struct Node {
    pub peer: Peer,
    pub lease_ends: Duration,
    pub must_recheck: bool,
}

impl State {
    pub(super) fn url_if_alive(&self, node: Option<&String>, now: Duration) -> Option<String> {
        self.nodes.get(node?).filter(|node| node.lease_ends > now).map(|node| node.peer.url.clone())
    }

    fn forget_node(&mut self, name: &str) {
        self.nodes.remove(name);
        let owned =
            self.matches.values_mut().filter(|stored| stored.is_live() && stored.owner.as_deref() == Some(name));
        owned.for_each(|stored| stored.is_orphan = true);
    }
}

impl Directory for Memory {
    fn beat(&self, status: NodeStatus<'_>) -> Answer<'_, Beat> {
        self.answer(|state, now| {
            let peer = Peer { url: status.url.into(), room: status.room, tiles: status.tiles };
            let before = state
                .nodes
                .insert(self.node.clone(), Node { peer, lease_ends: now + status.lease, must_recheck: false });
            let lapsed = state.nodes.iter().filter(|(_, node)| status.may_reap && node.lease_ends <= now);
            lapsed.map(|(name, _)| name.clone()).collect::<Vec<_>>().iter().for_each(|name| state.forget_node(name));
            // A node that has been forgotten can still write, and die before its next beat.
            let State { nodes, matches, .. } = state;
            for stored in matches.values_mut().filter(|stored| status.may_reap && stored.is_live()) {
                stored.is_orphan |= stored.owner.as_ref().is_none_or(|owner| !nodes.contains_key(owner));
            }
            let has_orphans = state.matches.values().any(|stored| stored.is_orphan);
            Ok(Beat { must_recheck: before.is_none_or(|node| node.must_recheck), has_orphans })
        })
    }

    fn take_orphans(&self, limit: usize) -> Answer<'_, Vec<String>> {
        self.answer(|state, _| {
            let orphans = state.matches.iter().filter(|(_, stored)| stored.is_orphan).map(|(id, _)| id.clone());
            let orphans: Vec<_> = orphans.collect();
            let share = orphans.len().div_ceil(state.nodes.len().max(1)).min(limit);
            orphans[..share].iter().for_each(|id| state.give(id, &self.node));
            Ok(orphans[..share].to_vec())
        })
    }

    fn retire(&self) -> Answer<'_, ()> {
        self.answer(|state, _| {
            state.forget_node(&self.node);
            Ok(())
        })
    }

    fn peers(&self) -> Answer<'_, Vec<Peer>> {
        self.answer(|state, now| {
            let others = state.nodes.iter().filter(|(name, node)| **name != self.node && node.lease_ends > now);
            Ok(others.map(|(_, node)| node.peer.clone()).collect())
        })
    }

    fn lobbies(&self, preset: &str, limit: usize) -> Answer<'_, Vec<OpenLobby>> {
        self.answer(|state, now| {
            let mut open = Vec::new();
            for (id, stored) in state.matches.iter().filter(|(_, stored)| stored.owner.as_ref() != Some(&self.node)) {
                let listing =
                    stored.listing.as_ref().filter(|listing| listing.preset == preset && listing.open_seats > 0);
                if let Some((listing, url)) = listing.zip(state.url_if_alive(stored.owner.as_ref(), now)) {
                    open.push((
                        listing.open_seats,
                        OpenLobby {
                            id: id.clone(),
                            url,
                            open_seats: listing.open_seats,
                            full_teams: listing.full_teams.clone(),
                        },
                    ));
                }
            }
            open.sort_by_key(|(seats, _)| *seats);
            Ok(open.into_iter().take(limit).map(|(_, lobby)| lobby).collect())
        })
    }

    fn hold_seat(&self, id: &str, holder: &str) -> Answer<'_, bool> {
        self.answer(|state, now| {
            let Some(stored) = state.matches.get_mut(id) else { return Ok(false) };
            stored.holds.retain(|(_, until)| *until + HOLD_MEMORY > now);
            let others = stored.holds.iter().filter(|(other, until)| other != holder && *until > now).count();
            let has_seat = stored.listing.as_ref().is_some_and(|listing| listing.open_seats as usize > others);
            if has_seat && stored.holds.iter().all(|(other, _)| other != holder) {
                stored.holds.push((holder.into(), now + HOLD));
            }
            Ok(has_seat)
        })
    }

    fn post(&self, topic: &'static str, text: String) -> Answer<'_, ()> {
        self.answer(|state, now| {
            state.extras.posts.entry(topic).or_default().insert(self.node.clone(), (now, text));
            Ok(())
        })
    }

    fn posts(&self, topic: &'static str) -> Answer<'_, Vec<Post>> {
        self.answer(|state, now| {
            let by_node = state.extras.posts.entry(topic).or_default();
            by_node.retain(|_, (time, _)| now - *time < POST_LIFE);
            let mut posts = Vec::new();
            for (node, (time, text)) in by_node {
                posts.push(Post { is_own: *node == self.node, age: now - *time, text: text.clone() });
            }
            Ok(posts)
        })
    }

    fn list(&self, public_only: bool, after: &str, limit: usize) -> Answer<'_, Vec<String>> {
        self.answer(|state, _| {
            let later = state.matches.iter().filter(|(id, _)| id.as_str() > after);
            let listed = later.filter_map(|(_, stored)| stored.listing.as_ref());
            let shown = listed.filter(|listing| listing.is_public || !public_only);
            Ok(shown.take(limit).map(|listing| listing.summary.clone()).collect())
        })
    }
}
