//! A match's entry in a list, and its result. Both are JSON.

use paintwar_game::{Error, Phase};
use paintwar_protocol::{
    Credit, RatingChange, Score, Standing, Tally,
    http::{Figures, MatchInfo, MatchSummary, Participant, Seated},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{People, Person, meta::StoredClock};
use crate::wire;

#[derive(Serialize, Deserialize)]
struct StoredSummary {
    id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    preset: Option<String>,
    clock: StoredClock,
    private: bool,
    phase: Phase,
    width: u32,
    height: u32,
    seats: u32,
    people: u32,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    needs_host: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    ranked: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    tag: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    code: Option<String>,
    /// Each is a name and a subject.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    seated: Vec<(String, Option<String>)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    subject_marks: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
struct StoredResult {
    #[serde(flatten)]
    summary: StoredSummary,
    tick: u32,
    checksum: u32,
    scores: Vec<StoredScore>,
    standings: Vec<StoredStanding>,
    players: Vec<Person>,
    reason: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    winner: Option<u16>,
    finished_at: Option<u64>,
    /// Each is a player, and the tiles that it painted, cut and restored.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    credits: Vec<(u32, u64, u64, u64)>,
    /// For each of the credits, the tiles of the player's own team that it cut off. Format 2 has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    team_damage: Vec<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    data: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    records: Vec<StoredTally>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    absent: Vec<String>,
    /// The subjects of those who were only in its lobby. The store indexes them for erasure, and nobody is shown them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    subjects: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    script_error: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    origin: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    seed: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    started_at: Option<u64>,
    /// Each is a player, its rank, its rating before and after, and its mu and sigma.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    ratings: Vec<(u32, u32, f64, f64, f64, f64)>,
}

#[derive(Serialize, Deserialize)]
struct StoredTally {
    player: u32,
    team: u16,
    name: String,
    bot: bool,
    land: u32,
    most_land: u32,
    kills: u32,
    deaths: u32,
}

impl From<Tally> for StoredTally {
    fn from(Tally { player, team, name, bot, land, most_land, kills, deaths }: Tally) -> Self {
        Self { player, team, name, bot, land, most_land, kills, deaths }
    }
}

impl From<StoredTally> for Tally {
    fn from(StoredTally { player, team, name, bot, land, most_land, kills, deaths }: StoredTally) -> Self {
        Self { player, team, name, bot, land, most_land, kills, deaths }
    }
}

#[derive(Serialize, Deserialize)]
struct StoredScore {
    team: u16,
    score: u32,
}

#[derive(Serialize, Deserialize)]
struct StoredStanding {
    team: u16,
    rank: u32,
    score: u32,
    painted: u64,
    isolated: u64,
    restored: u64,
    collapsed: u64,
    lost: u64,
}

impl From<MatchSummary> for StoredSummary {
    fn from(summary: MatchSummary) -> Self {
        Self {
            id: summary.id,
            preset: summary.preset,
            clock: summary.clock.into(),
            private: summary.private,
            phase: wire::game_phase(summary.phase),
            width: summary.width,
            height: summary.height,
            seats: summary.seats,
            people: summary.people,
            needs_host: summary.needs_host,
            ranked: summary.ranked,
            tag: summary.tag,
            code: summary.code,
            subject_marks: summary.subject_marks,
            seated: summary.seated.into_iter().map(|person| (person.name, person.subject)).collect(),
        }
    }
}

impl From<StoredSummary> for MatchSummary {
    fn from(stored: StoredSummary) -> Self {
        Self {
            id: stored.id,
            preset: stored.preset,
            clock: stored.clock.into(),
            private: stored.private,
            phase: wire::phase(stored.phase),
            width: stored.width,
            height: stored.height,
            seats: stored.seats,
            people: stored.people,
            needs_host: stored.needs_host,
            ranked: stored.ranked,
            tag: stored.tag,
            code: stored.code,
            subject_marks: stored.subject_marks,
            seated: stored.seated.into_iter().map(|(name, subject)| Seated { name, subject }).collect(),
        }
    }
}

impl From<Participant> for Person {
    fn from(Participant { id, team, name, bot, left, subject, left_because, figures, .. }: Participant) -> Self {
        let team_damage = figures.map(|it| it.team_damage).filter(|&tiles| tiles > 0);
        let figures = figures.map(|it| (it.painted, it.cut, it.restored, it.casts, it.connected_seconds));
        Self { id, team, name, bot, left, subject, left_because, figures, team_damage, ..Self::default() }
    }
}

impl From<Person> for Participant {
    fn from(Person { id, team, name, bot, left, subject, left_because, figures, team_damage, .. }: Person) -> Self {
        let figures = figures.map(|(painted, cut, restored, casts, connected_seconds)| Figures {
            painted,
            team_damage: team_damage.unwrap_or(0),
            cut,
            restored,
            casts,
            connected_seconds,
        });
        Self { id, team, name, bot, left, subject, left_because, figures, ..Self::default() }
    }
}

impl From<Standing> for StoredStanding {
    fn from(Standing { team, rank, score, painted, isolated, restored, collapsed, lost }: Standing) -> Self {
        Self { team, rank, score, painted, isolated, restored, collapsed, lost }
    }
}

impl From<StoredStanding> for Standing {
    fn from(
        StoredStanding { team, rank, score, painted, isolated, restored, collapsed, lost }: StoredStanding,
    ) -> Self {
        Self { team, rank, score, painted, isolated, restored, collapsed, lost }
    }
}

fn each<A, B: From<A>>(entries: Vec<A>) -> Vec<B> {
    entries.into_iter().map(B::from).collect()
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("plain data is written to memory")
}

fn from_json<T: DeserializeOwned>(text: &str, what: &str) -> Result<T, Error> {
    serde_json::from_str(text).map_err(|_| Error::Invalid(format!("its {what} is damaged")))
}

/// A live match's entry in a cluster's list.
pub fn encode_summary(summary: MatchSummary) -> String {
    to_json(&StoredSummary::from(summary))
}

/// Reads what [`encode_summary`] gave.
pub fn decode_summary(text: &str) -> Result<MatchSummary, Error> {
    from_json::<StoredSummary>(text, "summary").map(Into::into)
}

pub fn encode_result(result: MatchInfo, people: &People) -> String {
    to_json(&StoredResult {
        summary: result.summary.into(),
        tick: result.tick,
        checksum: result.checksum,
        scores: result.scores.iter().map(|it| StoredScore { team: it.team, score: it.score }).collect(),
        standings: each(result.standings),
        players: each(result.players),
        reason: result.reason,
        winner: result.winner,
        finished_at: result.finished_at,
        credits: result.credits.iter().map(|it| (it.player, it.painted, it.cut, it.restored)).collect(),
        team_damage: result.credits.iter().map(|it| it.team_damage).collect(),
        data: result.data,
        absent: result.absent,
        subjects: people.turned_away.iter().filter_map(|person| person.subject.clone()).collect(),
        records: each(result.records),
        script_error: result.script_error,
        origin: result.origin,
        seed: result.seed,
        started_at: result.started_at,
        ratings: result.ratings.iter().map(|it| (it.player, it.rank, it.before, it.after, it.mu, it.sigma)).collect(),
    })
}

/// Reads a finished match's result.
pub fn decode_result(text: &str) -> Result<MatchInfo, Error> {
    let stored: StoredResult = from_json(text, "result")?;
    let mut credits = Vec::new();
    for (position, &(player, painted, cut, restored)) in stored.credits.iter().enumerate() {
        let team_damage = stored.team_damage.get(position).copied().unwrap_or(0);
        credits.push(Credit { player, painted, cut, restored, team_damage });
    }
    let mut ratings = Vec::new();
    for (player, rank, before, after, mu, sigma) in stored.ratings {
        ratings.push(RatingChange { player, rank, before, after, mu, sigma });
    }
    Ok(MatchInfo {
        summary: stored.summary.into(),
        tick: stored.tick,
        checksum: stored.checksum,
        scores: stored.scores.iter().map(|it| Score { team: it.team, score: it.score, delta: 0 }).collect(),
        standings: each(stored.standings),
        players: each(stored.players),
        reason: stored.reason,
        winner: stored.winner,
        finished_at: stored.finished_at,
        credits,
        data: stored.data,
        absent: stored.absent,
        records: each(stored.records),
        script_error: stored.script_error,
        origin: stored.origin,
        seed: stored.seed,
        started_at: stored.started_at,
        ratings,
        ..MatchInfo::default()
    })
}
