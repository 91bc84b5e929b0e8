//! The presets of a node: its own, from the binary and from files, and over them those that were uploaded.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Mutex},
};

use paintwar_game::{Attachments, Placement, Preset};
use paintwar_match::{Code, Refusal};
use paintwar_protocol::http::{PresetDetail, PresetSource};
use paintwar_script::Script;
use paintwar_store::{NoteKind, Notes, Store};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tracing::error;

use crate::{CPU_CLOCK, driver::refusal_for, lock, off_the_runtime};

const MAX_UPLOADS: usize = 100;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct StoredPreset {
    toml: String,
    map: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    script: Option<String>,
}

/// This node's copy of one kind of note.
#[derive(Clone)]
struct Copied<T> {
    version: u64,
    by_name: BTreeMap<String, T>,
}

impl<T> Default for Copied<T> {
    fn default() -> Self {
        Self { version: 0, by_name: BTreeMap::new() }
    }
}

impl<T: DeserializeOwned> Copied<T> {
    /// Returns the names that were written.
    fn take_up(&mut self, notes: Notes) -> Vec<String> {
        for name in notes.gone(self.by_name.keys()) {
            self.by_name.remove(&name);
        }
        self.version = notes.version;
        let mut written = Vec::new();
        for (name, text) in notes.entries {
            if let Ok(value) = serde_json::from_str(&text) {
                self.by_name.insert(name.clone(), value);
                written.push(name);
            }
        }
        written
    }
}

#[derive(Default)]
struct Uploads {
    /// The presets that they were made over.
    own: Arc<[Arc<Preset>]>,
    sources: Copied<StoredPreset>,
    /// Those that have yet to be made on this node.
    unmade: BTreeSet<String>,
}

pub struct Presets {
    placements: tokio::sync::Mutex<Copied<Placement>>,
    store: Arc<dyn Store>,
    own: Mutex<Arc<[Arc<Preset>]>>,
    uploaded: Mutex<BTreeMap<String, Arc<Preset>>>,
    /// It is held for the whole of a refresh.
    uploads: tokio::sync::Mutex<Uploads>,
}

async fn build(
    name: &str,
    source: &StoredPreset,
    own: Arc<[Arc<Preset>]>,
    placement: Option<Placement>,
) -> Result<Preset, Refusal> {
    let (name, StoredPreset { toml, map, script }) = (name.to_owned(), source.clone());
    let make = move || {
        let attachments = Attachments {
            map: map.as_deref(),
            script: script.as_deref(),
            placement: placement.as_ref(),
            ..Attachments::default()
        };
        let preset = Preset::uploaded(&name, &toml, attachments, &own).map_err(|error| error.to_string())?;
        Script::check(&preset, CPU_CLOCK).map_err(|failure| failure.to_string())?;
        Ok::<_, String>(preset)
    };
    let made = off_the_runtime(make).await.ok_or_else(|| Code::Damaged.because("the request failed"))?;
    made.map_err(|error| Code::BadRequest.because(error))
}

impl Presets {
    /// Makes an upload, with the bases that were placed on its map before, if any were.
    async fn make(&self, name: &str, source: &StoredPreset, own: Arc<[Arc<Preset>]>) -> Result<Arc<Preset>, Refusal> {
        let earlier = self.placement_of(name).await?;
        let preset = build(name, source, own, earlier.clone()).await?;
        if let Some(placement) = preset.placement()
            && earlier.as_ref() != Some(placement)
        {
            let text = serde_json::to_string(placement).expect("plain data is written to memory");
            // Without the note, the bases are only placed again at the next start.
            if let Err(cause) = self.store.set_note(NoteKind::Placement, name, Some(&text)).await {
                error!(name, %cause, "an uploaded preset's bases cannot be stored");
            }
        }
        Ok(Arc::new(preset))
    }

    async fn placement_of(&self, name: &str) -> Result<Option<Placement>, Refusal> {
        let mut placements = self.placements.lock().await;
        if let Some(notes) = self.store.notes(NoteKind::Placement, placements.version).await.map_err(refusal_for)? {
            placements.take_up(notes);
        }
        Ok(placements.by_name.get(name).cloned())
    }
    pub fn new(store: Arc<dyn Store>) -> Self {
        Self {
            store,
            own: Mutex::default(),
            uploaded: Mutex::default(),
            uploads: Default::default(),
            placements: Default::default(),
        }
    }

    /// Matches that are running keep the rules that they have.
    pub fn set_own(&self, presets: Vec<Preset>) {
        *lock(&self.own) = presets.into_iter().map(Arc::new).collect();
    }

    pub fn all(&self) -> Vec<Arc<Preset>> {
        let mut all: BTreeMap<_, _> = lock(&self.own).iter().map(|it| (it.name().to_owned(), it.clone())).collect();
        all.extend(lock(&self.uploaded).clone());
        all.into_values().collect()
    }

    pub fn get(&self, name: &str) -> Result<Arc<Preset>, Refusal> {
        let uploaded = lock(&self.uploaded).get(name).cloned();
        let found = uploaded.or_else(|| lock(&self.own).iter().rfind(|preset| preset.name() == name).cloned());
        let known =
            || self.all().iter().filter(|it| !it.is_backend_only).map(|it| it.name()).collect::<Vec<_>>().join(", ");
        found.ok_or_else(|| Code::NotFound.because(format!("there is no such preset; try {}", known())))
    }

    /// Takes up what has changed in the store, or in the presets that the uploads extend.
    pub async fn refresh(&self) -> Result<(), Refusal> {
        let (mut uploads, own) = (self.uploads.lock().await, lock(&self.own).clone());
        let uploads = &mut *uploads;
        if let Some(notes) = self.store.notes(NoteKind::Preset, uploads.sources.version).await.map_err(refusal_for)? {
            uploads.unmade.extend(uploads.sources.take_up(notes));
            lock(&self.uploaded).retain(|name, _| uploads.sources.by_name.contains_key(name));
        }
        if !Arc::ptr_eq(&own, &uploads.own) {
            uploads.own = own.clone();
            uploads.unmade.extend(uploads.sources.by_name.keys().cloned());
        }
        while let Some(name) = uploads.unmade.first().cloned() {
            if let Some(source) = uploads.sources.by_name.get(&name) {
                match self.make(&name, source, own.clone()).await {
                    Ok(preset) => drop(lock(&self.uploaded).insert(name.clone(), preset)),
                    // The next refresh goes on from here.
                    Err(refusal) if refusal.code == Code::StoreUnavailable => return Err(refusal),
                    Err(cause) => error!(name, cause = cause.message, "an uploaded preset cannot be used on this node"),
                }
            }
            uploads.unmade.remove(&name);
        }
        Ok(())
    }

    pub async fn source(&self, name: &str) -> Result<PresetSource, Refusal> {
        self.refresh().await?;
        let source = self.uploads.lock().await.sources.by_name.get(name).cloned();
        let StoredPreset { toml, map, script } =
            source.ok_or_else(|| Code::NotFound.because("no preset of that name was uploaded"))?;
        Ok(PresetSource { toml, map, script })
    }

    pub async fn detail(&self, name: &str) -> Result<PresetDetail, Refusal> {
        let (uploaded, preset) = (self.source(name).await.ok(), self.get(name)?);
        let script = preset.script().map(|script| script.text.clone());
        let as_it_is = PresetSource { toml: format!("extends = \"{name}\"\n"), map: None, script };
        Ok(PresetDetail {
            uploaded: uploaded.is_some(),
            source: uploaded.unwrap_or(as_it_is),
            resolved: preset.to_toml(),
        })
    }

    /// Refuses what an upload would, and stores nothing.
    pub async fn check(&self, name: &str, PresetSource { toml, map, script }: PresetSource) -> Result<Preset, Refusal> {
        let own = lock(&self.own).clone();
        build(name, &StoredPreset { toml, map, script }, own, self.placement_of(name).await?).await
    }

    pub async fn upload(
        &self,
        name: &str,
        PresetSource { toml, map, script }: PresetSource,
    ) -> Result<Arc<Preset>, Refusal> {
        let (source, own) = (StoredPreset { toml, map, script }, lock(&self.own).clone());
        if self.source(name).await.is_err() && self.uploads.lock().await.sources.by_name.len() >= MAX_UPLOADS {
            return Err(Code::NotAllowed.because(format!("at most {MAX_UPLOADS} presets can be uploaded")));
        }
        let preset = self.make(name, &source, own).await?;
        self.write(name, serde_json::to_string(&source).ok()).await.map(|()| preset)
    }

    pub async fn delete(&self, name: &str) -> Result<(), Refusal> {
        self.source(name).await?;
        self.store.set_note(NoteKind::Placement, name, None).await.map_err(refusal_for)?;
        self.write(name, None).await
    }

    async fn write(&self, name: &str, text: Option<String>) -> Result<(), Refusal> {
        self.store.set_note(NoteKind::Preset, name, text.as_deref()).await.map_err(refusal_for)?;
        self.refresh().await
    }
}
