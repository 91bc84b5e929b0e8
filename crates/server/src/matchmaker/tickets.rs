//! What the nodes of a cluster tell each other about their ranked queues, and what follows from it. There is no I/O here.
//!
//! Each node posts its own tickets, and reads everyone's. The first node in the directory's order that is still posting
//! is the leader: it forms the groups, and posts them for the others to find.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use paintwar_store::Post;
use serde::{Deserialize, Serialize};

use super::matching::{Entrant, Shape, make_matches};

/// A node whose post is older than this has stalled or died, so its players cannot be counted on.
const STALE_AFTER: Duration = Duration::from_millis(1500);

/// A player may connect again just after its older ticket was put in a group. The new ticket is not matched for this
/// long, which gives it time to find the seat that the older connection takes.
const HELD_BACK_MS: u64 = 1500;

/// A player or a party in a queue. Its times are relative, since the nodes' clocks may differ.
#[derive(Clone, Serialize, Deserialize)]
pub struct Ticket {
    pub id: u64,
    pub preset: String,
    pub subjects: Vec<String>,
    pub mu: f64,
    /// How long it has waited, over all of its connections.
    pub waited_ms: u64,
    /// How long its present connection has. With `None` it has none, and only keeps its place for a return.
    pub connected_ms: Option<u64>,
}

/// The people of one match.
#[derive(Clone, Serialize, Deserialize)]
pub struct Group {
    pub preset: String,
    pub tickets: Vec<u64>,
    /// The subjects of each team.
    pub teams: Vec<Vec<String>>,
}

/// One node's post.
#[derive(Default, Serialize, Deserialize)]
pub struct Bulletin {
    pub tickets: Vec<Ticket>,
    /// Those that it has formed lately.
    pub groups: Vec<Group>,
}

/// What one reading of all the posts has found.
#[derive(Default)]
pub struct Findings {
    /// The connected tickets that may be matched, each with the longest wait that any of its subjects has on record.
    pub waiting: BTreeMap<u64, Ticket>,
    /// The tickets of which a subject has a newer connection.
    pub replaced: BTreeSet<u64>,
    /// The tickets that came too late to replace an older one of the same subject, which is in a group.
    pub overtaken: BTreeSet<u64>,
    pub groups: Vec<Group>,
    pub is_leader: bool,
}

pub fn read(posts: Vec<Post>) -> Findings {
    let is_leader =
        posts.iter().find(|post| post.age < STALE_AFTER && !post.text.is_empty()).is_some_and(|post| post.is_own);
    let (mut findings, mut tickets) = (Findings { is_leader, ..Findings::default() }, Vec::new());
    for post in posts {
        let Ok(bulletin) = serde_json::from_str::<Bulletin>(&post.text) else { continue };
        let (age_ms, is_fresh) = (post.age.as_millis() as u64, post.age < STALE_AFTER);
        findings.groups.extend(bulletin.groups);
        for mut ticket in bulletin.tickets {
            ticket.waited_ms += age_ms;
            ticket.connected_ms = if is_fresh { ticket.connected_ms.map(|ms| ms + age_ms) } else { None };
            tickets.push(ticket);
        }
    }
    let mut longest_waits: BTreeMap<(&str, &str), u64> = BTreeMap::new();
    for ticket in &tickets {
        for subject in &ticket.subjects {
            let longest = longest_waits.entry((&ticket.preset, subject)).or_default();
            *longest = ticket.waited_ms.max(*longest);
        }
    }
    let grouped: BTreeSet<u64> = findings.groups.iter().flat_map(|group| group.tickets.iter().copied()).collect();
    let mut newest_first: Vec<&Ticket> =
        tickets.iter().filter(|it| it.connected_ms.is_some() && !grouped.contains(&it.id)).collect();
    newest_first.sort_by_key(|ticket| (ticket.connected_ms, ticket.id));
    let called: BTreeSet<&String> = findings.groups.iter().flat_map(|group| group.teams.iter().flatten()).collect();
    let mut seen = BTreeSet::new();
    for ticket in newest_first {
        if ticket.subjects.iter().any(|subject| seen.contains(subject)) {
            findings.replaced.insert(ticket.id);
            continue;
        }
        seen.extend(&ticket.subjects);
        if ticket.subjects.iter().any(|subject| called.contains(subject)) {
            findings.overtaken.insert(ticket.id);
            if ticket.connected_ms < Some(HELD_BACK_MS) {
                continue;
            }
        }
        let waits = ticket.subjects.iter().map(|subject| longest_waits[&(&*ticket.preset, &**subject)]);
        findings.waiting.insert(ticket.id, Ticket { waited_ms: waits.max().unwrap_or(0), ..ticket.clone() });
    }
    findings
}

/// The leader's work. A preset that has no shape is no longer ranked, or has yet to reach this node.
pub fn form_groups(waiting: &BTreeMap<u64, Ticket>, shapes: &BTreeMap<String, Shape>) -> Vec<Group> {
    let mut groups = Vec::new();
    for (preset, &shape) in shapes {
        let tickets: Vec<&Ticket> = waiting.values().filter(|ticket| ticket.preset == *preset).collect();
        let entrant = |it: &&Ticket| Entrant {
            mu: it.mu,
            size: it.subjects.len() as u32,
            waited: Duration::from_millis(it.waited_ms),
        };
        for lineup in make_matches(&tickets.iter().map(entrant).collect::<Vec<_>>(), shape) {
            let subjects_of = |team: &Vec<usize>| team.iter().flat_map(|&at| tickets[at].subjects.clone()).collect();
            let ids = lineup.iter().flatten().map(|&at| tickets[at].id).collect();
            groups.push(Group {
                preset: preset.clone(),
                tickets: ids,
                teams: lineup.iter().map(subjects_of).collect(),
            });
        }
    }
    groups
}

#[test]
fn a_subject_waits_once_and_keeps_its_place_when_its_node_dies() {
    let post = |is_own, age_ms, (id, waited_ms)| {
        let subjects = vec!["ada".into()];
        let ticket = Ticket { id, preset: "duel".into(), subjects, mu: 25.0, waited_ms, connected_ms: Some(waited_ms) };
        let text = serde_json::to_string(&Bulletin { tickets: vec![ticket], groups: Vec::new() }).unwrap();
        Post { is_own, age: Duration::from_millis(age_ms), text }
    };
    let both_alive = read(vec![post(false, 100, (1, 9000)), post(true, 0, (2, 50))]);
    assert_eq!((Vec::from_iter(both_alive.replaced), both_alive.is_leader), (vec![1], false));
    let one_dead = read(vec![post(false, 4000, (1, 9000)), post(true, 0, (2, 50))]);
    assert_eq!((one_dead.waiting.len(), one_dead.waiting[&2].waited_ms, one_dead.is_leader), (1, 13_000, true));
}

#[test]
fn a_ticket_is_held_back_for_a_moment_if_its_subject_is_in_a_group() {
    for (connected_ms, is_matched) in [(100, false), (2000, true)] {
        let (preset, subjects) = (String::from("duel"), vec![String::from("ada")]);
        let group = Group { preset: preset.clone(), tickets: vec![1], teams: vec![subjects.clone()] };
        let ticket = Ticket { id: 2, preset, subjects, mu: 25.0, waited_ms: 0, connected_ms: Some(connected_ms) };
        let text = serde_json::to_string(&Bulletin { tickets: vec![ticket], groups: vec![group] }).unwrap();
        let findings = read(vec![Post { is_own: true, age: Duration::ZERO, text }]);
        assert_eq!((findings.overtaken.contains(&2), findings.waiting.contains_key(&2)), (true, is_matched));
    }
}
