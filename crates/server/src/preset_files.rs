//! Notices when a file in `presets_dir` has changed, so that an author needs only to save it.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use tokio::time::sleep;

use crate::off_the_runtime;

const LOOK_EVERY: Duration = Duration::from_millis(500);
/// Presets, scripts, maps, and what Tiled maps refer to.
const EXTENSIONS: [&str; 13] =
    ["toml", "luau", "lua", "txt", "map", "csv", "json", "tmj", "tmx", "tsj", "tsx", "tj", "tx"];
/// The folder may be a whole project's, of which only so much is looked at.
const MAX_DEPTH: u32 = 3;
const MAX_ENTRIES: usize = 4096;

/// Each file's path, size and time of change.
type Listing = BTreeSet<(PathBuf, u64, Option<SystemTime>)>;

pub struct PresetFiles {
    folder: PathBuf,
    last: Listing,
}

impl PresetFiles {
    pub fn new(folder: PathBuf) -> Self {
        Self { last: list(&folder), folder }
    }

    /// Returns once some file has changed, come or gone.
    pub async fn changed(&mut self) {
        loop {
            sleep(LOOK_EVERY).await;
            let folder = self.folder.clone();
            if let Some(now) = off_the_runtime(move || list(&folder)).await
                && now != self.last
            {
                self.last = now;
                return;
            }
        }
    }
}

fn list(folder: &Path) -> Listing {
    let (mut listing, mut seen) = (Listing::new(), 0);
    let mut folders = std::collections::VecDeque::from([(folder.to_owned(), 1)]);
    while let Some((folder, depth)) = folders.pop_front() {
        for entry in folder.read_dir().into_iter().flatten().flatten().take(MAX_ENTRIES - seen) {
            seen += 1;
            let path = entry.path();
            // It follows links, since that is how Kubernetes replaces a mounted file.
            let Ok(metadata) = path.metadata() else { continue };
            let extension = path.extension().unwrap_or_default();
            if entry.file_name().as_encoded_bytes().starts_with(b".") {
                continue;
            } else if metadata.is_dir() && depth < MAX_DEPTH {
                folders.push_back((path, depth + 1));
            } else if EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)) {
                listing.insert((path, metadata.len(), metadata.modified().ok()));
            }
        }
    }
    listing
}
