//! The routes for ratings, leaderboards, guests and erasure.

use axum::{Json, extract::Path, http::StatusCode};
use paintwar_match::{Code, Refusal};
use paintwar_protocol::http::{Erasure, Guest, Leaderboard, Rating};
use paintwar_store::BoardPlace;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    answers::{Answer, Parameters, Reply},
    call::Call,
    lists::page_size,
};
use crate::admission::Caller;

/// What a player writes for its own subject, which it need not know.
const ME: &str = "me";

#[derive(Deserialize, JsonSchema)]
pub struct BoardPath {
    preset: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct RatingPath {
    preset: String,
    /// A subject, or `me` for the bearer of a JWT.
    subject: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct SeasonPath {
    preset: String,
    season: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct SubjectPath {
    subject: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct InSeason {
    /// The default is the present one.
    season: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BoardPaging {
    /// The default is the present one.
    season: Option<u32>,
    /// How many entries to pass over, as in the last page's `next`.
    after: Option<u32>,
    /// In place of `after`, the subject that the page has in its middle, or `me` for the bearer of a JWT.
    around: Option<String>,
    /// The most entries. The default is 50.
    limit: Option<usize>,
}

/// The admin may ask about anyone, and a player about itself.
fn subject_named<'a>(named: &'a str, call: &'a Call) -> Result<&'a str, Refusal> {
    match call.subject() {
        Some(own) if named == own || named == ME => Ok(own),
        Some(_) | None => call.require_admin().map(|()| named),
    }
}

/// A board outlives its preset, but only the admin can read it then.
fn check_preset(name: &str, call: &Call) -> Result<(), Refusal> {
    match call.caller {
        Caller::Admin => Ok(()),
        Caller::Reader { .. } => call.app.matchmaker.presets.get(name).map(drop),
        Caller::Host(_) | Caller::Seat { .. } | Caller::Stranger => Err(call.unauthorized()),
    }
}

pub async fn rating(Path(path): Path<RatingPath>, query: Parameters<InSeason>, call: Call) -> Answer<Json<Rating>> {
    let subject = subject_named(&path.subject, &call)?;
    check_preset(&path.preset, &call)?;
    Ok(Reply::json(&call.app.matchmaker.leaderboards.rating(&path.preset, query.0?.season, subject).await?))
}

pub async fn leaderboard(
    Path(path): Path<BoardPath>,
    paging: Parameters<BoardPaging>,
    call: Call,
) -> Answer<Json<Leaderboard>> {
    check_preset(&path.preset, &call)?;
    let BoardPaging { season, after, around, limit } = paging.0?;
    let place = match (after, around) {
        (Some(_), Some(_)) => return Err(Code::BadRequest.because("give `after` or `around`, not both").into()),
        (None, Some(named)) => BoardPlace::Around(subject_named(&named, &call)?.into()),
        (after, None) => BoardPlace::After(after.unwrap_or(0).into()),
    };
    let mut board = call.app.matchmaker.leaderboards.page(&path.preset, season, place, page_size(limit)?).await?;
    if call.caller != Caller::Admin {
        for entry in &mut board.entries {
            entry.you = entry.subject.take().as_deref() == call.subject();
        }
    }
    Ok(Reply::json(&board))
}

pub async fn start_season(Path(SeasonPath { preset, season }): Path<SeasonPath>, call: Call) -> Answer<(), 204> {
    call.require_admin()?;
    call.app.matchmaker.presets.get(&preset)?;
    let season = season.parse().map_err(|_| Code::BadRequest.because("a season is a number"))?;
    call.app.matchmaker.leaderboards.start_season(&preset, season).await?;
    call.record("season", None, None, &format!("{preset}, season {season}"));
    Ok(Reply::of(StatusCode::NO_CONTENT))
}

pub async fn erase(Path(SubjectPath { subject }): Path<SubjectPath>, call: Call) -> Answer<Json<Erasure>> {
    call.require_admin()?;
    let (matchmaker, mut after) = (&call.app.matchmaker, Some(String::new()));
    // A live match would store the subject again when it ends.
    let mark = paintwar_match::mark_of_subject(&subject);
    while let Some(cursor) = after {
        let page = matchmaker.search(false, cursor, 1, |it| it.subject_marks.contains(&mark)).await?;
        if let Some(live) = page.matches.first() {
            return Err(Code::WrongPhase
                .because(format!("the subject has a part in the match {}; erase it once that has ended", live.id))
                .into());
        }
        after = page.next;
    }
    let erasure = matchmaker.leaderboards.erase(&subject).await?;
    matchmaker.results.clear();
    // The record must not keep what has just been erased.
    call.app.admin_record.erase(&subject).await?;
    call.record("erase", None, None, &format!("a subject in {} results", erasure.results));
    Ok(Reply::json(&erasure))
}

pub async fn make_guest(call: Call) -> Answer<Json<Guest>, 201> {
    let guests =
        call.app.admission.guests.as_ref().ok_or_else(|| Code::NotAllowed.because("this server makes no guests"))?;
    call.account.pay_for_guest()?;
    Ok(Reply::json(&guests.make(&call.app.matchmaker.random_options(false).source)))
}
