//! A write. Its fence, journal and result change together, in the match's shard. The other groups follow from that.

use super::{
    Lane, Valkey,
    appends::is_ordinary,
    listings::teams_text,
    publishing::Ending,
    scripts::{JOURNALS, NEW_JOURNALS, Script},
};
use crate::{Error, PIECE_BYTES, Write};

impl Valkey {
    pub(super) async fn write_match(self, mut write: Write) -> Result<(), Error> {
        if is_ordinary(&write) {
            let Some(given_back) = self.append(write).await? else { return Ok(()) };
            write = given_back;
        }
        let has_checkpoint = write.checkpoint.is_some();
        let (verdict, segments, taken_from, have_seats_changed) = self.write_to_shard(&mut write).await?;
        match verdict.as_str() {
            "written" | "repeated" => {}
            "exists" => return Err(Error::Exists),
            "behind" => return Err(Error::Behind { segments }),
            "incomplete" => return Err(Error::Unavailable("Valkey has lost pieces of a checkpoint".into())),
            _ => return Err(Error::Fenced),
        }
        if !taken_from.is_empty() {
            self.dispossess(&taken_from, &write.id).await;
        }
        if write.result.is_some() {
            let preset = write.listing.unwrap_or_default().preset;
            return tokio::join!(self.publish(&write.id), self.unlist(&write.id, &preset)).0;
        }
        // A new owner's first write has a checkpoint, so it mends a listing that the last owner did not live to make.
        if let Some(listing) = write.listing
            && (have_seats_changed || has_checkpoint)
        {
            self.list_match(write.id, listing).await;
        }
        Ok(())
    }

    async fn write_to_shard(&self, write: &mut Write) -> Result<(String, u32, String, bool), Error> {
        let large = write.take_large_checkpoint().unwrap_or_default();
        let script: &Script = if write.is_new { &NEW_JOURNALS } else { &JOURNALS };
        let (id, shard) = (&write.id, self.0.keys.shard(&write.id));
        let upload = shard.key_of("upload", format_args!("{id}:{}:{}", write.epoch, write.serial));
        for piece in large.chunks(PIECE_BYTES) {
            self.call_on::<()>(Lane::Bulk, script, "add_piece", std::slice::from_ref(&upload), piece).await?;
        }

        let mut keys = vec![shard.key_of("match", id), shard.key_of("journal", id), shard.key_of("pieces", id), upload];
        keys.push(shard.key_of("owned", &self.0.node));
        keys.extend(shard.keys(["owners", "orphans", "unpublished"]));
        let (checkpoint, meta) = (write.checkpoint.take().unwrap_or_default(), write.meta.take().unwrap_or_default());
        let listing = write.listing.clone().unwrap_or_default();
        let (result, ending) = match &write.result {
            Some((result, finished_at)) => (result.as_str(), Ending::new(*finished_at, write.ratings.take()).to_json()),
            None => ("", String::new()),
        };
        let arguments = (
            (id, write.epoch, write.serial, write.is_new, write.number, &write.segment),
            (checkpoint, large.len().div_ceil(PIECE_BYTES), meta, write.format_version, write.rules_version),
            (listing.summary, listing.preset, listing.open_seats, teams_text(&listing.full_teams)),
            (result, ending),
        );
        self.call(script, "write", &keys, arguments).await
    }
}
