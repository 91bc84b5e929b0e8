//! A host's edits are read strictly, and a fault in them refuses the batch without closing the connection.

use serde::Deserialize;

use crate::{ClientMessage, DecodeError, EditBatch, Format, lenient::whole, strict::place};

impl Format {
    /// Reads a message as [`Format::decode_leniently`] does, but notes an unreadable `edit` in its `fault`.
    pub fn decode_from_host(self, bytes: &[u8]) -> Result<ClientMessage, DecodeError> {
        #[derive(Deserialize)]
        struct Head {
            #[serde(rename = "type")]
            kind: String,
            #[serde(default, deserialize_with = "whole")]
            seq: u64,
            #[serde(default)]
            more: bool,
        }
        let Some(Head { seq, more, .. }) = self.decode_leniently::<Head>(bytes).ok().filter(|head| head.kind == "edit")
        else {
            return self.decode_leniently(bytes);
        };
        Ok(ClientMessage::Edit(match self.decode_leniently::<StrictEdits>(bytes) {
            Ok(StrictEdits(batch)) => batch,
            Err(fault) => EditBatch { seq, more, fault: Some(fault.0), ..EditBatch::default() },
        }))
    }
}

/// A batch that refuses an unknown key in an edit or an action. With `width` for `w`, an edit would paint one tile.
struct StrictEdits(EditBatch);

impl<'de> Deserialize<'de> for StrictEdits {
    fn deserialize<D: serde::Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        let mut unknown_key = None;
        let batch = serde_ignored::deserialize(reader, |path| {
            let place = place(&path);
            if unknown_key.is_none() && (place.starts_with(".edits[") || place.starts_with(".actions[")) {
                unknown_key = Some(place[1..].to_owned());
            }
        })?;
        match unknown_key {
            Some(key) => Err(serde::de::Error::custom(format_args!("unknown field `{key}`"))),
            None => Ok(Self(batch)),
        }
    }
}
