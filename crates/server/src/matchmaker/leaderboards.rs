//! Ratings, leaderboards and their seasons, and the erasure of a subject.

use std::{collections::BTreeMap, sync::Arc};

use paintwar_match::{Code, Refusal, stored::without_subject};
use paintwar_protocol::http::{Erasure, Leaderboard, LeaderboardEntry, Rating};
use paintwar_store::{BoardPlace, Found, NoteKind, Redaction, Store};

use crate::{archive::Archive, driver::refusal_for};

const ERASURE_PAGE: usize = 50;

pub struct Leaderboards {
    store: Arc<dyn Store>,
    archive: Arc<Archive>,
    /// The version of the store's notes on seasons, and by preset the season of each that is past its first.
    seasons: tokio::sync::Mutex<(u64, BTreeMap<String, u32>)>,
}

fn board_of(preset: &str, season: u32) -> String {
    format!("{preset}/{season}")
}

impl Leaderboards {
    pub fn new(store: Arc<dyn Store>, archive: Arc<Archive>) -> Self {
        Self { store, archive, seasons: Default::default() }
    }

    /// It asks the store each time, so that a new season is in force on every node once it has been answered.
    async fn season(&self, preset: &str) -> Result<u32, Refusal> {
        let known = self.seasons.lock().await.0;
        let news = self.store.notes(NoteKind::Season, known).await.map_err(refusal_for)?;
        let mut seasons = self.seasons.lock().await;
        if let Some(notes) = news {
            seasons.0 = notes.version;
            for (preset, text) in notes.entries {
                let season = seasons.1.entry(preset).or_insert(1);
                *season = text.parse().unwrap_or(1).max(*season);
            }
        }
        Ok(seasons.1.get(preset).copied().unwrap_or(1))
    }

    pub async fn current_board(&self, preset: &str) -> Result<String, Refusal> {
        Ok(board_of(preset, self.season(preset).await?))
    }

    /// The season that was asked for, if it has begun, or else the present one.
    async fn chosen_season(&self, preset: &str, wanted: Option<u32>) -> Result<u32, Refusal> {
        let present = self.season(preset).await?;
        match wanted.unwrap_or(present) {
            season if (1..=present).contains(&season) => Ok(season),
            _ => Err(Code::NotFound.because(format!("the seasons are 1 to {present}"))),
        }
    }

    /// Naming the season makes a retry harmless.
    pub async fn start_season(&self, preset: &str, season: u32) -> Result<(), Refusal> {
        let present = self.season(preset).await?;
        if season != present && season != present + 1 {
            return Err(Code::NotAllowed.because(format!("the next season is {}", present + 1)));
        }
        self.store.set_note(NoteKind::Season, preset, Some(&season.to_string())).await.map_err(refusal_for)
    }

    pub async fn rating(&self, preset: &str, season: Option<u32>, subject: &str) -> Result<Rating, Refusal> {
        let board = board_of(preset, self.chosen_season(preset, season).await?);
        let found = self.store.ratings(&board, vec![subject.into()]).await.map_err(refusal_for)?.remove(0);
        Ok(Rating {
            mu: found.mu,
            sigma: found.sigma,
            rating: found.thousandths() as f64 / 1000.0,
            matches: found.matches,
        })
    }

    /// Every entry has its subject, which the caller takes out for anyone but the admin.
    pub async fn page(
        &self,
        preset: &str,
        season: Option<u32>,
        place: BoardPlace,
        limit: usize,
    ) -> Result<Leaderboard, Refusal> {
        let season = self.chosen_season(preset, season).await?;
        let page = self.store.board(&board_of(preset, season), place, limit).await.map_err(refusal_for)?;
        let mut entries: Vec<LeaderboardEntry> = Vec::new();
        for (position, stored) in (page.before..).zip(page.ratings) {
            let rating = stored.thousandths() as f64 / 1000.0;
            let rank = match entries.last() {
                None => page.better + 1,
                Some(above) if above.rating == rating => above.rank,
                Some(_) => position + 1,
            };
            entries.push(LeaderboardEntry {
                rank,
                name: stored.name,
                rating,
                matches: stored.matches,
                subject: Some(stored.subject),
                you: false,
            });
        }
        let end = page.before.saturating_add(entries.len() as u64);
        let next = if end < page.total { Some(end.to_string()) } else { None };
        Ok(Leaderboard { season, total: page.total, entries, next })
    }

    /// Takes a subject off every board and out of every result. After a failure it can be asked for again.
    pub async fn erase(&self, subject: &str) -> Result<Erasure, Refusal> {
        self.store.erase_ratings(subject).await.map_err(refusal_for)?;
        let (mut erasure, mut cursor) = (Erasure::default(), String::new());
        loop {
            let page = self.store.results_of(subject, &cursor, ERASURE_PAGE).await.map_err(refusal_for)?;
            if page.is_empty() {
                return Ok(erasure);
            }
            for (own_cursor, text) in self.archive.open_page(page).await? {
                cursor = own_cursor;
                // A damaged result shows nothing of anyone.
                if let Ok(result) = paintwar_match::stored::decode_result(&text) {
                    self.erase_from(&result.summary.id, subject).await?;
                    erasure.results += 1;
                }
            }
        }
    }

    /// Another subject of the match may be being erased too, so it looks again until it finds this one gone.
    async fn erase_from(&self, id: &str, subject: &str) -> Result<(), Refusal> {
        let mut last_written = None;
        while let Some(Found::Finished { meta, result: old_result }) = self.store.find(id).await.map_err(refusal_for)? {
            let (meta, opened) = self.archive.open(meta, old_result.clone()).await?;
            let (meta, result) =
                without_subject(&meta, &opened, subject).map_err(|cause| Code::Damaged.because(cause))?;
            // The first round is never skipped, since an erasure that was cut short may have left the index entry.
            if last_written.is_some_and(|written| written == old_result || result == old_result) {
                break;
            }
            last_written = Some(result.clone());
            let redaction = Redaction { id: id.into(), subject: Some(subject.into()), old_result, result, meta };
            self.archive.redact(redaction).await?;
        }
        Ok(())
    }
}
