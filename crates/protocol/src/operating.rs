//! What an operator sees and sends.

use serde::{Deserialize, Serialize};

use crate::is_default;

/// A line of text from the server's operator. Show it as text only.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Notice {
    /// From 1 to 400 bytes.
    pub text: String,
}

/// How a node stood over five seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct NodeSample {
    /// When they ended, in seconds since 1970.
    pub at: u64,
    /// The seats that people held.
    pub players: u64,
    /// Its matches and playbacks.
    pub matches: u64,
    /// How long after its deadline the latest tick began.
    pub lateness_ms: f64,
    /// How many requests and messages it refused.
    pub refusals: u64,
}

/// A match that ended because its script failed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ScriptError {
    /// When, in seconds since 1970.
    pub at: u64,
    /// The match's preset.
    pub preset: String,
    /// The match's id.
    #[serde(rename = "match")]
    pub match_id: String,
    /// The file, the line and the cause.
    pub message: String,
}

/// One node.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct NodeInfo {
    /// What it is drained by. It is new at each start.
    pub name: String,
    /// Its `public_url`, in a cluster.
    #[serde(skip_serializing_if = "is_default")]
    pub url: Option<String>,
    /// Its release.
    pub version: String,
    /// `ready`, `draining`, or `silent` if it has not been heard of for 12 s.
    pub state: String,
    /// Its open connections.
    pub connections: u64,
    /// Its `max_matches`.
    pub max_matches: u32,
    /// The last five minutes, oldest first. The last one is the present.
    pub samples: Vec<NodeSample>,
    /// The last ten, oldest first.
    pub script_errors: Vec<ScriptError>,
}

/// How large the store is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct StoreInfo {
    /// The size of the database, or the memory that Valkey uses.
    pub bytes: u64,
    /// The size at which it would be full, or 0 if that is not known.
    pub limit_bytes: u64,
    /// Its growth over the last hour, or since this node started.
    pub growth_bytes_per_hour: i64,
}

/// The nodes and their store.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct NodeList {
    /// In order of name.
    pub nodes: Vec<NodeInfo>,
    /// The store.
    pub store: StoreInfo,
}

/// Something that the admin has done.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct AdminAction {
    /// When, in seconds since 1970.
    pub at: u64,
    /// What, such as `ban` or `end`.
    pub action: String,
    /// The address that the request came from.
    pub from: String,
    /// The match that it was done to.
    #[serde(rename = "match", skip_serializing_if = "is_default")]
    pub match_id: Option<String>,
    /// The subject that it was done to.
    #[serde(skip_serializing_if = "is_default")]
    pub subject: Option<String>,
    /// Anything else that says what was done, such as a preset's name.
    #[serde(skip_serializing_if = "is_default")]
    pub detail: String,
}

/// The last thousand things that the admin has done.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct AdminActions {
    /// Newest first.
    pub actions: Vec<AdminAction>,
}

/// Any preset, as an editor needs it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PresetDetail {
    /// Whether it was uploaded, and so can be deleted.
    pub uploaded: bool,
    /// What to upload in order to keep it as it is.
    pub source: crate::backend::PresetSource,
    /// Its TOML, with all that it inherits filled in.
    pub resolved: String,
}
