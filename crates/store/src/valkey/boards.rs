//! Reading and erasing ratings.

use super::{Valkey, scripts::RESULTS};
use crate::{BoardPage, BoardPlace, Error, Rating};

/// A rating is stored as its mu, its sigma, its matches and its name, with spaces between. A new one has none.
fn read_rating(subject: &str, text: &str) -> Option<Rating> {
    let mut fields = text.splitn(4, ' ');
    let (mu, sigma) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
    let matches = fields.next()?.parse().ok()?;
    Some(Rating { subject: subject.into(), name: fields.next()?.into(), mu, sigma, matches })
}

impl Valkey {
    pub(super) async fn read_ratings(self, board: String, subjects: Vec<String>) -> Result<Vec<Rating>, Error> {
        if subjects.is_empty() {
            return Ok(Vec::new());
        }
        let keys: Vec<_> = subjects.iter().map(|subject| self.0.keys.results.key_of("ratings", subject)).collect();
        let texts: Vec<String> = self.call(&RESULTS, "ratings", &keys, board).await?;
        let mut ratings = Vec::new();
        for (subject, text) in subjects.into_iter().zip(texts) {
            ratings.push(read_rating(&subject, &text).unwrap_or_else(|| Rating::new(subject)));
        }
        Ok(ratings)
    }

    pub(super) async fn read_board(self, board: String, place: BoardPlace, limit: usize) -> Result<BoardPage, Error> {
        let keys = [self.0.keys.results.key_of("board", &board)];
        let (total, before, better, subjects) = match place {
            BoardPlace::After(count) => self.call(&RESULTS, "board", &keys, (limit, count)).await?,
            BoardPlace::Around(subject) => self.call(&RESULTS, "board", &keys, (limit, 0, subject)).await?,
        };
        Ok(BoardPage { total, before, better, ratings: self.read_ratings(board, subjects).await? })
    }

    pub(super) async fn erase_subject(self, subject: String) -> Result<(), Error> {
        // A result that was published later would bring the subject back.
        self.publish_all().await?;
        let group = &self.0.keys.results;
        let ratings = group.key_of("ratings", &subject);
        for board in self.command::<Vec<String>>("HKEYS", &ratings).await? {
            let keys = [ratings.clone(), group.key_of("board", &board)];
            self.call::<()>(&RESULTS, "erase_rating", &keys, (&subject, board)).await?;
        }
        self.command("DEL", self.0.keys.alone.key_of("last_match", subject)).await
    }
}
