//! The presets of a node: its own, from the binary and from files, and over them those that were uploaded.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
};

use paintwar_game::Preset;
use paintwar_match::{Code, Refusal};
use paintwar_protocol::http::PresetSource;
use paintwar_store::{NoteKind, Store};
use serde::{Deserialize, Serialize};
use tracing::error;

use crate::{driver::refusal_for, lock, off_the_runtime};

const MAX_UPLOADS: usize = 100;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct StoredPreset {
    toml: String,
    map: Option<String>,
}

#[derive(Default)]
struct Uploads {
    version: u64,
    /// The presets that they were made over.
    own: Arc<[Arc<Preset>]>,
    sources: BTreeMap<String, StoredPreset>,
}

pub struct Presets {
    store: Arc<dyn Store>,
    own: Mutex<Arc<[Arc<Preset>]>>,
    uploaded: Mutex<BTreeMap<String, Arc<Preset>>>,
    /// It is held for the whole of a refresh.
    uploads: tokio::sync::Mutex<Uploads>,
}

async fn make(name: &str, source: &StoredPreset, own: Arc<[Arc<Preset>]>) -> Result<Arc<Preset>, Refusal> {
    let (name, StoredPreset { toml, map }) = (name.to_owned(), source.clone());
    let made = off_the_runtime(move || Preset::without_files(&name, &toml, map.as_deref(), &own)).await;
    made.ok_or_else(|| Code::Damaged.because("the request failed"))?
        .map(Arc::new)
        .map_err(|it| Code::BadRequest.because(it))
}

impl Presets {
    pub fn new(store: Arc<dyn Store>) -> Self {
        Self { store, own: Mutex::default(), uploaded: Mutex::default(), uploads: Default::default() }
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
        let known = || self.all().iter().map(|preset| preset.name()).collect::<Vec<_>>().join(", ");
        found.ok_or_else(|| Code::NotFound.because(format!("there is no such preset; try {}", known())))
    }

    /// Takes up what has changed in the store, or in the presets that the uploads extend.
    pub async fn refresh(&self) -> Result<(), Refusal> {
        let (mut uploads, own) = (self.uploads.lock().await, lock(&self.own).clone());
        let news = self.store.notes(NoteKind::Preset, uploads.version).await.map_err(refusal_for)?;
        let is_reloaded = !Arc::ptr_eq(&own, &uploads.own);
        let (version, sources) = match news {
            Some(notes) => {
                let read = |(name, text): (String, String)| Some((name, serde_json::from_str(&text).ok()?));
                (notes.version, notes.entries.into_iter().filter_map(read).collect())
            }
            None if is_reloaded => (uploads.version, uploads.sources.clone()),
            None => return Ok(()),
        };
        for (name, source) in sources.iter().filter(|(name, it)| is_reloaded || uploads.sources.get(*name) != Some(it))
        {
            match make(name, source, own.clone()).await {
                Ok(preset) => drop(lock(&self.uploaded).insert(name.clone(), preset)),
                Err(cause) => error!(name, cause = cause.message, "an uploaded preset cannot be used on this node"),
            }
        }
        lock(&self.uploaded).retain(|name, _| sources.contains_key(name));
        *uploads = Uploads { version, own, sources };
        Ok(())
    }

    pub async fn source(&self, name: &str) -> Result<PresetSource, Refusal> {
        self.refresh().await?;
        let source = self.uploads.lock().await.sources.get(name).cloned();
        let StoredPreset { toml, map } =
            source.ok_or_else(|| Code::NotFound.because("no preset of that name was uploaded"))?;
        Ok(PresetSource { toml, map })
    }

    pub async fn upload(&self, name: &str, PresetSource { toml, map }: PresetSource) -> Result<Arc<Preset>, Refusal> {
        let (source, own) = (StoredPreset { toml, map }, lock(&self.own).clone());
        let preset = make(name, &source, own).await?;
        if self.source(name).await.is_err() && self.uploads.lock().await.sources.len() >= MAX_UPLOADS {
            return Err(Code::NotAllowed.because(format!("at most {MAX_UPLOADS} presets can be uploaded")));
        }
        self.write(name, serde_json::to_string(&source).ok()).await.map(|()| preset)
    }

    pub async fn delete(&self, name: &str) -> Result<(), Refusal> {
        self.source(name).await?;
        self.write(name, None).await
    }

    async fn write(&self, name: &str, text: Option<String>) -> Result<(), Refusal> {
        self.store.set_note(NoteKind::Preset, name, text.as_deref()).await.map_err(refusal_for)?;
        self.refresh().await
    }
}
