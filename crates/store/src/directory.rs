//! The nodes of a cluster and their open lobbies. A directory says what there is, and the matchmaker chooses.

use std::time::Duration;

use crate::Answer;

/// How long a seat is kept for a join that has been sent to it.
pub(crate) const HOLD: Duration = Duration::from_secs(2);
/// How long after that the same holder cannot keep another in that lobby.
pub(crate) const HOLD_MEMORY: Duration = Duration::from_secs(60);

/// How long a post is kept, unless its node replaces it.
pub(crate) const POST_LIFE: Duration = Duration::from_secs(30);

/// What one node has last said on a topic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Post {
    /// Whether it is this node's.
    pub is_own: bool,
    /// How long ago it was posted.
    pub age: Duration,
    /// What it says.
    pub text: String,
}

/// What a node tells the others when it renews its lease.
#[derive(Clone, Debug)]
pub struct NodeStatus<'a> {
    /// Where clients and other nodes reach it.
    pub url: &'a str,
    /// How many more matches it would take.
    pub room: usize,
    /// How many more tiles those may have in all.
    pub tiles: u64,
    /// How long its matches stay its own without another beat.
    pub lease: Duration,
    /// Whether to make orphans of the matches of nodes whose leases have run out.
    pub may_reap: bool,
    /// Whether the node has just started, so that it is no surprise if the store does not know it.
    pub is_first: bool,
}

/// The answer to a beat.
#[derive(Clone, Copy, Debug)]
pub struct Beat {
    /// The store had forgotten this node, or has given one of its matches away: each should write, to find out.
    pub must_recheck: bool,
    /// Whether any match is without an owner.
    pub has_orphans: bool,
}

/// Another node, whose lease is running.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Peer {
    /// Where it is reached.
    pub url: String,
    /// How many more matches it would take.
    pub room: usize,
    /// How many more tiles those may have in all.
    pub tiles: u64,
}

/// A match on another node that quick join may fill.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OpenLobby {
    /// Its id.
    pub id: String,
    /// Its node's URL.
    pub url: String,
    /// How many more people it takes.
    pub open_seats: u32,
    /// The teams that have no seat.
    pub full_teams: Vec<u16>,
}

/// One node's view of its cluster. Matches enter it by the [`Listing`](crate::Listing) of their writes.
pub trait Directory: Send + Sync {
    /// Renews this node's lease on all of its matches.
    fn beat(&self, status: NodeStatus<'_>) -> Answer<'_, Beat>;

    /// Makes this node the owner of its share of the matches that have none and that it can read, up to `limit`.
    fn take_orphans(&self, limit: usize) -> Answer<'_, Vec<String>>;

    /// Gives up the lease, and any match still held under it.
    fn retire(&self) -> Answer<'_, ()>;

    /// Completes what a failure has left half done, in a store that cannot do everything in one step.
    fn mend(&self) -> Answer<'_, ()> {
        Box::pin(async { Ok(()) })
    }

    /// The other nodes.
    fn peers(&self) -> Answer<'_, Vec<Peer>>;

    /// Some of a preset's open lobbies on other nodes, fullest first.
    fn lobbies(&self, preset: &str, limit: usize) -> Answer<'_, Vec<OpenLobby>>;

    /// Whether a lobby has a seat for `holder`, who is then counted against it for two seconds or until it arrives.
    /// A holder is counted once a minute at most, so one that never arrives cannot hide the lobby.
    fn hold_seat(&self, id: &str, holder: &str) -> Answer<'_, bool>;

    /// Replaces what this node has to say on a topic. A post is kept for 30 s, even if its node dies.
    fn post(&self, topic: &'static str, text: String) -> Answer<'_, ()>;

    /// Every node's post on a topic, in an order that is the same for all nodes.
    fn posts(&self, topic: &'static str) -> Answer<'_, Vec<Post>>;

    /// The summaries of the cluster's live matches, in order of id.
    fn list(&self, public_only: bool, after: &str, limit: usize) -> Answer<'_, Vec<String>>;
}
