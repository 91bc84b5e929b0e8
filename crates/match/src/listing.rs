//! How a live match is described to lists, to quick join and to a backend.

use paintwar_game::Game;
use paintwar_protocol::http::{MatchInfo, MatchSummary, Participant, Seated};
use paintwar_territory::Team;

use crate::{Guest, Key, Listing, Setup, lobby::Lobby, seating, seats::Seats, wire};

fn summary(setup: &Setup, game: &Game, seats: &Seats) -> MatchSummary {
    MatchSummary {
        id: setup.id.clone(),
        preset: setup.preset.clone(),
        clock: setup.clock,
        private: setup.code.is_some(),
        phase: wire::phase(game.phase()),
        width: setup.width,
        height: setup.height,
        seats: game.capacity(),
        people: seats.count(),
        needs_host: game.rules().has_host() && !seats.has_host() && game.end_reason().is_none(),
        ranked: setup.is_ranked(),
        tag: setup.tag.clone(),
        code: None,
        seated: Vec::new(),
        subject_marks: Vec::new(),
    }
}

/// A short stand-in for a subject, since a listing is written often and a match may have seen thousands of people.
pub fn mark_of_subject(subject: &str) -> u32 {
    Key::of(subject).seed() as u32
}

pub fn listing(setup: &Setup, game: &Game, seats: &Seats, lobby: &Lobby) -> Listing {
    let mut people: Vec<Team> = game.players().iter().filter(|player| !player.bot).map(|player| player.team).collect();
    people.sort_unstable();
    let mut full_teams = Vec::new();
    for teammates in people.chunk_by(PartialEq::eq) {
        if teammates.len() >= game.rules().players_per_team as usize {
            full_teams.push(teammates[0]);
        }
    }
    // A ranked match's leaver still has a rating at stake in it.
    let involved = seats.people().iter().filter(|person| !person.left || setup.is_ranked());
    let seated = involved.map(|person| Seated { name: person.name.clone(), subject: person.subject.clone() }).collect();
    let mut subject_marks = Vec::new();
    for person in seats.everyone().listed.iter().chain(&seats.everyone().turned_away) {
        subject_marks.extend(person.subject.as_deref().map(mark_of_subject));
    }
    for expected in &setup.expected {
        if let Guest::Subject(subject) = &expected.guest {
            subject_marks.push(mark_of_subject(subject));
        }
    }
    let summary = MatchSummary { code: setup.code.clone(), seated, subject_marks, ..summary(setup, game, seats) };
    Listing { summary, open_seats: lobby.open_seats(game, seats), full_teams }
}

pub fn info(setup: &Setup, game: &Game, seats: &Seats) -> MatchInfo {
    let mut players: Vec<_> = seats.people().iter().cloned().map(Participant::from).collect();
    for bot in game.players().iter().filter(|player| player.bot) {
        players.push(Participant {
            id: bot.id,
            team: bot.team,
            name: bot.name.clone(),
            bot: true,
            ..Participant::default()
        });
    }
    for player in &mut players {
        player.figures = Some(wire::figures(game, player.id));
    }
    let mut absent = Vec::new();
    for expected in seating::missing(setup, seats, true) {
        if let Guest::Subject(subject) = &expected.guest {
            absent.push(subject.clone());
        }
    }
    MatchInfo {
        summary: summary(setup, game, seats),
        tick: game.tick(),
        checksum: game.territory().checksum(),
        scores: wire::scores(game),
        standings: wire::standings(game),
        players,
        absent,
        reason: game.end_reason().map(|reason| reason.name().into()),
        winner: game.winner(),
        credits: wire::credits(game),
        records: wire::tallies(game),
        data: game.result_data().map(Into::into),
        origin: Some(setup.origin.name().into()),
        started_at: setup.started_at,
        ..MatchInfo::default()
    }
}
