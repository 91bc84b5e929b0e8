//! The lists of live matches and open lobbies. They only point at matches. An entry whose match is over is removed by
//! whoever finds it, and one that could not be written is tried again.

use futures_util::future::{join_all, try_join_all};

use super::{Valkey, calls::text, lock, scripts::LOBBIES};
use crate::{
    Error, Listing, OpenLobby,
    directory::{HOLD, HOLD_MEMORY},
};

/// Such as `(3)(12)`.
pub fn teams_text(teams: &[u16]) -> String {
    teams.iter().map(|team| format!("({team})")).collect()
}

impl Valkey {
    /// The match's own write has been kept, so a failure here is not passed on to it.
    pub(super) async fn list_match(&self, id: String, listing: Listing) {
        lock(&self.0.unlisted).remove(&id);
        let group = &self.0.keys.lobbies;
        let mut keys = group.keys(["live", "public"]);
        keys.extend([group.key_of("lobbies", &listing.preset), group.key_of("holds", &id)]);
        if self.call::<()>(&LOBBIES, "list", &keys, (&id, listing.is_public, listing.open_seats)).await.is_err() {
            lock(&self.0.unlisted).entry(id).or_insert(listing);
        }
    }

    pub(super) async fn list_the_unlisted(&self) {
        let unlisted = std::mem::take(&mut *lock(&self.0.unlisted));
        join_all(unlisted.into_iter().map(|(id, listing)| self.list_match(id, listing))).await;
    }

    pub(super) async fn unlist(&self, id: &str, preset: &str) {
        lock(&self.0.unlisted).remove(id);
        let mut keys = self.0.keys.lobbies.keys(["live", "public"]);
        keys.push(self.0.keys.lobbies.key_of("lobbies", preset));
        let _ = self.call::<()>(&LOBBIES, "unlist", &keys, id).await;
    }

    pub(super) async fn summaries(self, list: &str, mut after: String, limit: usize) -> Result<Vec<String>, Error> {
        let mut page = Vec::new();
        loop {
            let wanted = limit - page.len();
            let arguments = (self.0.keys.lobbies.key(list), format!("({after}"), "+", "LIMIT", 0, wanted);
            let ids: Vec<String> = self.command("ZRANGEBYLEX", arguments).await?;
            let is_last = ids.len() < wanted;
            let read = |id: &String| {
                self.command::<(Option<Vec<u8>>, Option<Vec<u8>>)>(
                    "HMGET",
                    (self.0.keys.of_match(id), "summary", "set_aside"),
                )
            };
            let stored = try_join_all(ids.iter().map(read)).await?;
            for (id, stored) in ids.into_iter().zip(stored) {
                match stored {
                    (Some(summary), None) => page.push(text(summary)),
                    _ => self.unlist(&id, "").await,
                }
                after = id;
            }
            if is_last || page.len() == limit {
                return Ok(page);
            }
        }
    }

    pub(super) async fn open_lobbies(self, preset: String, limit: usize) -> Result<Vec<OpenLobby>, Error> {
        let list = self.0.keys.lobbies.key_of("lobbies", preset);
        let arguments = (&list, 1, "+inf", "WITHSCORES", "LIMIT", 0, limit);
        let listed: Vec<(String, u32)> = self.command("ZRANGEBYSCORE", arguments).await?;
        let lobbies = join_all(listed.into_iter().map(|(id, seats)| self.open_lobby(&list, id, seats))).await;
        // A lobby whose shard cannot be reached could not seat anyone.
        Ok(lobbies.into_iter().flatten().flatten().collect())
    }

    async fn open_lobby(&self, list: &str, id: String, open_seats: u32) -> Result<Option<OpenLobby>, Error> {
        let fields = (self.0.keys.of_match(&id), "owner", "full_teams", "cursor", "set_aside");
        let (owner, teams, cursor, set_aside): (Option<String>, Option<String>, Option<String>, Option<Vec<u8>>) =
            self.command("HMGET", fields).await?;
        let url = match owner.filter(|_| cursor.is_none() && set_aside.is_none()) {
            Some(owner) if owner == self.0.node => return Ok(None),
            Some(owner) => self.url_if_alive(&owner).await?,
            None => None,
        };
        let Some(url) = url else {
            self.command::<()>("ZREM", (list, id)).await?;
            return Ok(None);
        };
        let full_teams = teams.unwrap_or_default().split(['(', ')']).filter_map(|team| team.parse().ok()).collect();
        Ok(Some(OpenLobby { id, url, open_seats, full_teams }))
    }

    pub(super) async fn hold(self, id: String, holder: String) -> Result<bool, Error> {
        let preset: Option<String> = self.command("HGET", (self.0.keys.of_match(&id), "preset")).await?;
        let Some(preset) = preset else { return Ok(false) };
        let keys = [self.0.keys.lobbies.key_of("lobbies", preset), self.0.keys.lobbies.key_of("holds", &id)];
        self.call(&LOBBIES, "hold_seat", &keys, (id, holder, HOLD.as_millis() as u64, HOLD_MEMORY.as_millis() as u64))
            .await
    }
}
