//! Who has which seat, and which connection is whose.
//!
//! A person's seat is *joining* until the store has it, then *taken* by one connection or *held* for a resume.

use std::collections::{BTreeMap, BTreeSet};

use paintwar_game::PlayerId;
use paintwar_territory::Tick;

use crate::{
    ConnectionId, Refusal,
    stored::{People, Person},
};

/// The most people who may pass through one match, since its result lists them all.
const MAX_PEOPLE: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Seat {
    Joining,
    Taken(ConnectionId),
    /// In ticks, so that time spent down does not count.
    Held {
        until: Tick,
    },
}

/// Why a seat is freed.
pub enum Departure {
    Quit,
    Dropped,
    /// The person has taken a seat in another match.
    Moved,
    Removed(Refusal),
}

impl Departure {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Quit | Self::Moved => "quit",
            Self::Dropped => "dropped",
            Self::Removed(_) => "removed",
        }
    }
}

/// What a connection may do besides watch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Actor {
    Player(PlayerId),
    Host,
}

pub struct Seats {
    seats: BTreeMap<PlayerId, Seat>,
    actors: BTreeMap<ConnectionId, Actor>,
    hosts: BTreeSet<ConnectionId>,
    people: People,
}

impl Seats {
    pub fn new(people: People) -> Self {
        Self { seats: BTreeMap::new(), actors: BTreeMap::new(), hosts: BTreeSet::new(), people }
    }

    /// Those who are seated or have been in play, in order of id.
    pub fn people(&self) -> &[Person] {
        &self.people.listed
    }

    pub fn everyone(&self) -> &People {
        &self.people
    }

    /// Those who have been removed, from the lobby or from play.
    pub fn removed(&self) -> impl Iterator<Item = &Person> {
        self.people.listed.iter().chain(&self.people.turned_away).filter(|person| person.was_removed())
    }

    /// The seat that a holder has.
    pub fn of_holder(&self, holder: &str) -> Option<PlayerId> {
        self.seated().find(|person| person.holder() == Some(holder)).map(|person| person.id)
    }

    pub fn can_list(&self, more: usize) -> bool {
        self.people.listed.len() + self.people.turned_away.len() + more <= MAX_PEOPLE
    }

    pub fn count(&self) -> u32 {
        self.seats.len() as u32
    }

    pub fn present(&self) -> u32 {
        self.seats.values().filter(|seat| matches!(seat, Seat::Taken(_))).count() as u32
    }

    /// Whether there are seats, and all of them are only held.
    pub fn are_all_held(&self) -> bool {
        !self.seats.is_empty() && self.seats.values().all(|seat| matches!(seat, Seat::Held { .. }))
    }

    /// Whether no person has a seat and no host is connected.
    pub fn is_deserted(&self) -> bool {
        self.seats.is_empty() && self.actors.is_empty()
    }

    pub fn get(&self, player: PlayerId) -> Option<Seat> {
        self.seats.get(&player).copied()
    }

    /// The person who has been here longest.
    pub fn first(&self) -> Option<PlayerId> {
        self.seats.keys().next().copied()
    }

    /// In a rematch, the seated person who led the match before, or 0.
    pub fn former_leader(&self) -> PlayerId {
        self.seated().find(|person| person.leads).map_or(0, |person| person.id)
    }

    /// Remembers who leads now, for a rematch.
    pub fn note_leader(&mut self) {
        let leader = self.leader();
        for person in &mut self.people.listed {
            person.leads = Some(person.id) == leader;
        }
    }

    /// Of those who are connected, the former leader, or else the one who has been here longest.
    pub fn leader(&self) -> Option<PlayerId> {
        if self.connection(self.former_leader()).is_some() {
            return Some(self.former_leader());
        }
        self.seats.iter().find(|(_, seat)| matches!(seat, Seat::Taken(_))).map(|(&player, _)| player)
    }

    /// The people who have a seat now.
    pub fn seated(&self) -> impl Iterator<Item = &Person> {
        self.people.listed.iter().filter(|person| self.seats.contains_key(&person.id))
    }

    pub fn person_mut(&mut self, player: PlayerId) -> Option<&mut Person> {
        let position = self.people.listed.binary_search_by_key(&player, |person| person.id).ok()?;
        Some(&mut self.people.listed[position])
    }

    pub fn actor(&self, connection: ConnectionId) -> Option<Actor> {
        self.actors.get(&connection).copied()
    }

    pub fn actors(&self) -> impl Iterator<Item = (ConnectionId, Actor)> {
        self.actors.iter().map(|(&connection, &actor)| (connection, actor))
    }

    pub fn has_host(&self) -> bool {
        !self.hosts.is_empty()
    }

    pub fn hosts(&self) -> impl Iterator<Item = ConnectionId> {
        self.hosts.iter().copied()
    }

    pub fn connection(&self, player: PlayerId) -> Option<ConnectionId> {
        if let Some(Seat::Taken(connection)) = self.get(player) { Some(connection) } else { None }
    }

    /// The seats whose hold runs out by this tick.
    pub fn held_until(&self, tick: Tick) -> Vec<PlayerId> {
        let is_due = |seat: &Seat| matches!(seat, Seat::Held { until } if *until <= tick);
        self.seats.iter().filter(|(_, seat)| is_due(seat)).map(|(&player, _)| player).collect()
    }

    pub fn add(&mut self, person: Person) {
        self.seats.insert(person.id, Seat::Joining);
        self.people.listed.push(person);
    }

    pub fn add_host(&mut self, connection: ConnectionId) {
        self.actors.insert(connection, Actor::Host);
        self.hosts.insert(connection);
    }

    /// Returns what the seat was. A connection that had it is nobody's from here on, so its close unseats no one.
    pub fn set(&mut self, player: PlayerId, seat: Option<Seat>) -> Option<Seat> {
        let before = match seat {
            Some(seat) => self.seats.insert(player, seat),
            None => self.seats.remove(&player),
        };
        if let Some(Seat::Taken(old)) = before {
            self.actors.remove(&old);
        }
        if let Some(Seat::Taken(new)) = seat {
            self.actors.insert(new, Actor::Player(player));
        }
        before
    }

    pub fn disconnect(&mut self, connection: ConnectionId) -> Option<Actor> {
        self.hosts.remove(&connection);
        self.actors.remove(&connection)
    }

    /// Leaves someone out of the result, who never played.
    pub fn forget(&mut self, player: PlayerId) {
        let People { listed, turned_away } = &mut self.people;
        for person in listed.extract_if(.., |person| person.id == player) {
            let is_new_subject = person.subject.is_some() && turned_away.iter().all(|it| it.subject != person.subject);
            if person.was_removed() || is_new_subject {
                turned_away.push(person);
            }
        }
    }

    pub fn mark_left(&mut self, player: PlayerId, departure: Departure) {
        if let Some(person) = self.person_mut(player) {
            person.left = true;
            person.left_because = Some(departure.name().into());
        }
    }
}
