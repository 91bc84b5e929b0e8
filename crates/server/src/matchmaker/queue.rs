//! This node's part of the ranked queues: those who wait on it, and its rounds. `tickets.rs` has the part that is shared.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::{Arc, Mutex},
    time::Duration,
};

use paintwar_match::{Code, Refusal};
use paintwar_protocol::Waiting;
use paintwar_store::{Directory, Error};
use tokio::{sync::oneshot, time::Instant};

use super::{
    matching::Shape,
    tickets::{self, Bulletin, Findings, Group, Ticket},
};
use crate::{lock, metrics::Metrics, off_the_runtime};

pub const ROUND: Duration = Duration::from_millis(500);
const TOPIC: &str = "queue";
/// How long someone whose connection was lost keeps the time that it had waited.
const PLACE_KEPT: Duration = Duration::from_secs(30);
/// How long a group is posted, for the nodes of its players to find.
const GROUP_KEPT: Duration = Duration::from_secs(3);

/// An older connection of a waiting player may be about to take a seat. This is how long the newer one checks for that.
const LOOK_OUT: Duration = Duration::from_secs(10);

/// The group that a ticket is in, and its place among the group's tickets.
pub type Called = Result<(Arc<Group>, usize), Refusal>;

struct Entry {
    ticket: Ticket,
    /// When its `waited_ms` was right.
    counted_at: Instant,
    /// When it connected, or if it has no members, when it lost them.
    changed_at: Instant,
    /// In the order of the ticket's subjects.
    members: Vec<oneshot::Sender<Called>>,
    /// How many of its members have been called to a group, and are still on their way to its match.
    being_seated: usize,
    /// Whether it has left the queue for good. It is removed once `being_seated` is 0.
    is_given_up: bool,
    /// When it was last found that one of its subjects is in a group by an older ticket.
    overtaken_at: Option<Instant>,
}

impl Entry {
    fn waited(&self) -> Duration {
        Duration::from_millis(self.ticket.waited_ms) + self.counted_at.elapsed()
    }

    /// Tells every member the same. The ticket then only keeps their place.
    fn call(&mut self, called: &Called) {
        if called.is_ok() {
            self.being_seated += self.members.len();
        }
        for member in self.members.drain(..) {
            // A member who has just gone no longer listens.
            let _ = member.send(called.clone());
        }
        self.changed_at = Instant::now();
    }
}

#[derive(Default)]
struct State {
    /// Each has or lately had a connection, which bounds them.
    entries: BTreeMap<u64, Entry>,
    /// By subject, its newest entry.
    newest: BTreeMap<String, u64>,
    /// The groups that this node has formed lately, oldest first.
    groups: VecDeque<(Instant, Group)>,
    /// By preset, how many people waited in the last round.
    sizes: BTreeMap<String, u32>,
    /// Whether its last post had anything, which a later one must then take back.
    has_posted: bool,
    /// A node leads only from its second round at the front, by when the last leader has stepped down.
    was_at_the_front: bool,
}

pub struct Queue {
    directory: Arc<dyn Directory>,
    metrics: Arc<Metrics>,
    state: Mutex<State>,
}

/// One connection's place in a queue. Dropping it keeps the time that it has waited, for a return.
pub struct Waiter {
    queue: Arc<Queue>,
    ticket: u64,
    pub called: oneshot::Receiver<Called>,
}

impl Queue {
    pub fn new(directory: Arc<dyn Directory>, metrics: Arc<Metrics>) -> Arc<Self> {
        Arc::new(Self { directory, metrics, state: Mutex::default() })
    }

    /// Returns a waiter for each of the ticket's subjects.
    pub fn add(self: &Arc<Self>, ticket: Ticket) -> Vec<Waiter> {
        let (id, now) = (ticket.id, Instant::now());
        let (members, listeners): (Vec<_>, Vec<_>) = ticket.subjects.iter().map(|_| oneshot::channel()).unzip();
        let mut state = lock(&self.state);
        state.newest.extend(ticket.subjects.iter().map(|subject| (subject.clone(), id)));
        let entry = Entry {
            ticket,
            counted_at: now,
            changed_at: now,
            members,
            being_seated: 0,
            is_given_up: false,
            overtaken_at: None,
        };
        state.entries.insert(id, entry);
        listeners.into_iter().map(|called| Waiter { queue: self.clone(), ticket: id, called }).collect()
    }

    /// Sends away a subject's older connection, which may be dead, so that it is not given a seat that the newer one
    /// never hears of. If it is too late for that, the caller must wait, and then return to that seat.
    pub fn make_way(&self, subject: &str) -> Result<(), Refusal> {
        let mut state = lock(&self.state);
        let Some(&id) = state.newest.get(subject) else { return Ok(()) };
        let Some(entry) = state.entries.get_mut(&id) else { return Ok(()) };
        if entry.being_seated > 0 {
            return Err(Code::Moving.because("this player is being seated; join again"));
        }
        if entry.members.is_empty() {
            return Ok(());
        }
        if let Some(position) = entry.ticket.subjects.iter().position(|own| own == subject) {
            let _ = entry.members.remove(position).send(Err(replaced()));
        }
        entry.call(&Err(member_lost()));
        Ok(())
    }

    /// `shapes` has the ranked presets. A node on which nobody waits does nothing.
    pub async fn round(&self, shapes: BTreeMap<String, Shape>) -> Result<(), Error> {
        if !self.post().await? {
            return Ok(());
        }
        let (posts, was_at_the_front) = (self.directory.posts(TOPIC).await?, lock(&self.state).was_at_the_front);
        let ranked = shapes.clone();
        let metrics = self.metrics.clone();
        let think = move || {
            let began = std::time::Instant::now();
            let findings = tickets::read(posts);
            let may_lead = findings.is_leader && was_at_the_front;
            let formed = if may_lead { tickets::form_groups(&findings.waiting, &shapes) } else { Vec::new() };
            metrics.queue_round_seconds.observe(began.elapsed().as_secs_f64());
            (findings, formed)
        };
        let Some((mut findings, formed)) = off_the_runtime(think).await else { return Ok(()) };
        if !formed.is_empty() {
            lock(&self.state).groups.extend(formed.iter().map(|group| (Instant::now(), group.clone())));
            // Nobody here is called to a group of which the other nodes may never hear.
            self.post().await?;
            findings.groups.extend(formed);
        }
        self.act_on(findings, &ranked);
        Ok(())
    }

    /// Returns whether this node has any part in the queue.
    async fn post(&self) -> Result<bool, Error> {
        let (bulletin, had_posted) = self.bulletin();
        let is_empty = bulletin.tickets.is_empty() && bulletin.groups.is_empty();
        if !is_empty || had_posted {
            let text = off_the_runtime(move || serde_json::to_string(&bulletin).unwrap_or_default()).await;
            // An empty post does not count as a node's claim to lead.
            self.directory.post(TOPIC, if is_empty { String::new() } else { text.unwrap_or_default() }).await?;
        }
        let mut state = lock(&self.state);
        state.has_posted = !is_empty;
        state.was_at_the_front &= !is_empty;
        Ok(!is_empty)
    }

    fn bulletin(&self) -> (Bulletin, bool) {
        let mut state = lock(&self.state);
        state.groups.retain(|(formed_at, _)| formed_at.elapsed() < GROUP_KEPT);
        state.entries.retain(|_, entry| !entry.members.is_empty() || entry.changed_at.elapsed() < PLACE_KEPT);
        let State { entries, newest, .. } = &mut *state;
        newest.retain(|_, id| entries.contains_key(id));
        let mut bulletin =
            Bulletin { tickets: Vec::new(), groups: state.groups.iter().map(|(_, it)| it.clone()).collect() };
        for entry in state.entries.values() {
            let connected_ms =
                if entry.members.is_empty() { None } else { Some(entry.changed_at.elapsed().as_millis() as u64) };
            bulletin.tickets.push(Ticket {
                waited_ms: entry.waited().as_millis() as u64,
                connected_ms,
                ..entry.ticket.clone()
            });
        }
        self.metrics.queued_players.set(state.entries.values().map(|entry| entry.members.len() as i64).sum());
        (bulletin, state.has_posted)
    }

    fn act_on(&self, findings: Findings, ranked: &BTreeMap<String, Shape>) {
        let mut state = lock(&self.state);
        state.was_at_the_front = findings.is_leader;
        for group in findings.groups.into_iter().map(Arc::new) {
            for (position, id) in group.tickets.iter().enumerate() {
                if let Some(entry) = state.entries.get_mut(id) {
                    entry.call(&Ok((group.clone(), position)));
                }
            }
        }
        for id in findings.replaced {
            if let Some(entry) = state.entries.get_mut(&id) {
                entry.call(&Err(replaced()));
            }
        }
        for id in findings.overtaken {
            if let Some(entry) = state.entries.get_mut(&id) {
                entry.overtaken_at = Some(Instant::now());
            }
        }
        state.sizes.clear();
        for ticket in findings.waiting.into_values() {
            if let Some(entry) = state.entries.get_mut(&ticket.id) {
                entry.ticket.waited_ms = ticket.waited_ms;
                entry.counted_at = Instant::now();
                if ranked.get(&ticket.preset).is_none_or(|shape| ticket.subjects.len() > shape.team_size as usize) {
                    entry.call(&Err(Code::Moving.because("the preset has changed; join again")));
                }
            }
            *state.sizes.entry(ticket.preset).or_default() += ticket.subjects.len() as u32;
        }
    }
}

/// For a connection that waits, in a queue or for its party, when its player connects again.
pub(super) fn replaced() -> Refusal {
    Code::Replaced.because("a newer connection waits in its place")
}

/// The others connect again by themselves, and the party gathers afresh.
fn member_lost() -> Refusal {
    Code::Moving.because("a member of the party has lost its connection; join again")
}

impl Waiter {
    /// Whether an older connection of its subject, on another node, may have taken a seat since it began to wait.
    pub fn may_have_seat(&self) -> bool {
        let overtaken_at = lock(&self.queue.state).entries.get(&self.ticket).and_then(|entry| entry.overtaken_at);
        overtaken_at.is_some_and(|time| time.elapsed() < LOOK_OUT)
    }

    pub fn status(&self) -> Waiting {
        let state = lock(&self.queue.state);
        let Some(entry) = state.entries.get(&self.ticket) else { return Waiting::default() };
        let size = entry.ticket.subjects.len() as u32;
        let queued = state.sizes.get(&entry.ticket.preset).copied().unwrap_or(0).max(size);
        Waiting { present: size, party_size: size, queued, waited_seconds: entry.waited().as_secs() as u32 }
    }

    /// Leaves the queue for good, having cancelled or been seated.
    pub fn give_up_place(&self) {
        if let Some(entry) = lock(&self.queue.state).entries.get_mut(&self.ticket) {
            entry.is_given_up = true;
            entry.call(&Err(Code::PartyIncomplete.because("a member of the party has left the queue")));
        }
    }
}

impl Drop for Waiter {
    fn drop(&mut self) {
        let mut state = lock(&self.queue.state);
        let Some(entry) = state.entries.get_mut(&self.ticket) else { return };
        entry.call(&Err(member_lost()));
        entry.being_seated = entry.being_seated.saturating_sub(1);
        if entry.is_given_up && entry.being_seated == 0 {
            state.entries.remove(&self.ticket);
        }
    }
}
