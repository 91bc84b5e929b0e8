//! Encoding, and the splitting of long messages.
//!
//! A message is its head, which is all but its lists, and the lists' entries, each encoded by itself. So a part can
//! end after any entry, and entries that were encoded once can be copied into many messages.

use bytes::Bytes;
use serde::{Serialize, de::DeserializeOwned};

use crate::{ClientMessage, MAX_MESSAGE_BYTES, Runs, ServerMessage, Update};

/// Room kept in every part for `more`, `part`, and the name and brackets of a list that is being opened.
const FRAMING_BYTES: usize = 64;
/// Room for a small match's tick, so that writing one takes one allocation.
const USUAL_BYTES: usize = 768;
const IN_MEMORY: &str = "plain data is written to memory";

/// How a connection's messages are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Format {
    /// In text frames.
    #[default]
    Json,
    /// In binary frames.
    MessagePack,
}

/// Why bytes are not a message.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct DecodeError(pub(crate) String);

/// .NET and PowerShell put a byte order mark before the JSON that they send.
pub(crate) fn json_of(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

impl Format {
    /// Reads a message or the body of an answer. Unknown fields are ignored.
    pub fn decode<T: DeserializeOwned>(self, bytes: &[u8]) -> Result<T, DecodeError> {
        match self {
            Self::Json => {
                let bytes = json_of(bytes);
                // serde would read a struct from an array too, by position.
                if !bytes.trim_ascii_start().starts_with(b"{") {
                    return Err(DecodeError("expected a JSON object".into()));
                }
                serde_json::from_slice(bytes).map_err(|error| {
                    if !error.is_data() {
                        return DecodeError(format!("not valid JSON: {error}"));
                    }
                    // Keeping track of the path is slow, so it is done on a second pass.
                    let traced =
                        serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_slice(bytes));
                    DecodeError(traced.err().map_or_else(|| error.to_string(), |error| error.to_string()))
                })
            }
            Self::MessagePack => {
                let mut reader = rmp_serde::Deserializer::from_read_ref(bytes);
                reader.set_max_depth(16);
                T::deserialize(&mut reader).map_err(|error| DecodeError(error.to_string()))
            }
        }
    }

    /// Reads what a client has sent, where a field that is `null` counts as left out, and JSON may end with a NUL.
    pub fn decode_leniently<T: DeserializeOwned>(self, bytes: &[u8]) -> Result<T, DecodeError> {
        let bytes = bytes.strip_suffix(b"\0").filter(|_| self == Self::Json).unwrap_or(bytes);
        self.decode(bytes).or_else(|error| {
            let mut fields = self.decode(bytes).map_err(|_| error)?;
            crate::lenient::drop_nulls(&mut fields);
            Self::Json.decode(&Self::Json.write(&fields))
        })
    }

    fn write(self, value: &impl Serialize) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(USUAL_BYTES);
        match self {
            Self::Json => serde_json::to_writer(&mut bytes, value).expect(IN_MEMORY),
            Self::MessagePack => rmp_serde::encode::write_named(&mut bytes, value).expect(IN_MEMORY),
        }
        bytes
    }
}

impl ClientMessage {
    /// The message's frame.
    pub fn encode(&self, format: Format) -> Bytes {
        format.write(self).into()
    }
}

impl ServerMessage {
    /// The message's frames: one, or its parts.
    pub fn encode(mut self, format: Format) -> Vec<Bytes> {
        if let (Format::Json, Self::Tick(update)) = (format, &self)
            && update.tiles.0.len() < 1024
        {
            // Most ticks are far too short to need splitting.
            let whole = format.write(&self);
            if whole.len() <= MAX_MESSAGE_BYTES {
                return vec![whole.into()];
            }
        }
        let lists = match &mut self {
            Self::Snapshot(update) | Self::Tick(update) | Self::View(update) => Fragment::take(format, update).lists,
            Self::Welcome(welcome) => {
                vec![
                    List::take(format, "bases", &mut welcome.bases),
                    List::take(format, "skills", &mut welcome.skills),
                    List::take(format, "upgrades", &mut welcome.upgrades),
                    List::take(format, "levels", &mut welcome.levels),
                    List::take(format, "statuses", &mut welcome.statuses),
                    List::take(format, "items", &mut welcome.items),
                    List::take(format, "doses", &mut welcome.doses),
                ]
            }
            Self::End(end) => {
                vec![
                    List::take(format, "scores", &mut end.scores),
                    List::take(format, "standings", &mut end.standings),
                    List::take(format, "credits", &mut end.credits),
                    List::take(format, "records", &mut end.records),
                    List::take(format, "ratings", &mut end.ratings),
                ]
            }
            Self::Marks(marks) => {
                vec![List::take(format, "mates", &mut marks.mates), List::take(format, "cuts", &mut marks.cuts)]
            }
            Self::Error(_)
            | Self::Pong(_)
            | Self::Redirect(_)
            | Self::Said(_)
            | Self::SaidDropped(_)
            | Self::Warning(_)
            | Self::Overview(_)
            | Self::Timing(_)
            | Self::Waiting(_)
            | Self::Command(_)
            | Self::Lobby(_)
            | Self::Notice(_)
            | Self::Unknown => Vec::new(),
        };
        split(format, &self, lists.iter())
    }

    /// The frames of a snapshot, tick or view that has no lists of its own, filled with those of the fragments.
    pub fn encode_with(&self, format: Format, fragments: &[&Fragment]) -> Vec<Bytes> {
        let kinds = fragments.first().map_or(0, |fragment| fragment.lists.len());
        split(format, self, (0..kinds).flat_map(|kind| fragments.iter().map(move |fragment| &fragment.lists[kind])))
    }
}

/// The lists of an [`Update`], encoded once to be shared among messages.
#[derive(Debug)]
pub struct Fragment {
    lists: Vec<List>,
}

impl Fragment {
    /// Takes the lists out of an update.
    pub fn take(format: Format, update: &mut Update) -> Self {
        let lists = vec![
            List::take(format, "scores", &mut update.scores),
            List::take(format, "events", &mut update.events),
            List::take(format, "roster", &mut update.roster),
            List::take(format, "left", &mut update.left),
            List::take_runs(format, "tiles", &mut update.tiles),
            List::take_runs(format, "deadlines", &mut update.deadlines),
            List::take(format, "players", &mut update.players),
            List::take(format, "casts", &mut update.casts),
            List::take(format, "cooldowns", &mut update.cooldowns),
            List::take(format, "bases", &mut update.bases),
            List::take(format, "gear", &mut update.gear),
            List::take(format, "things", &mut update.things),
            List::take(format, "gone", &mut update.gone),
            List::take(format, "moments", &mut update.moments),
            List::take_runs(format, "trails", &mut update.trails),
            List::take(format, "lives", &mut update.lives),
            List::take(format, "eliminated", &mut update.eliminated),
            List::take_with(format, "displays", &mut update.displays, rmp_serde::encode::write_named),
            List::take(format, "hidden", &mut update.hidden),
            List::take(format, "announcements", &mut update.announcements),
        ];
        Self { lists }
    }

    /// Whether all its lists are empty.
    pub fn is_empty(&self) -> bool {
        self.lists.iter().all(|list| list.ends.is_empty())
    }
}

#[derive(Debug)]
struct List {
    name: &'static str,
    /// Whether MessagePack has it as bytes, and not as an array.
    is_packed: bool,
    /// In JSON, each entry ends with a comma.
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl List {
    fn take(format: Format, name: &'static str, entries: &mut Vec<impl Serialize>) -> Self {
        Self::take_with(format, name, entries, rmp_serde::encode::write)
    }

    /// `pack` writes an entry as MessagePack.
    fn take_with<T: Serialize>(
        format: Format,
        name: &'static str,
        entries: &mut Vec<T>,
        pack: impl Fn(&mut Vec<u8>, &T) -> Result<(), rmp_serde::encode::Error>,
    ) -> Self {
        let mut bytes = Vec::with_capacity(32 * entries.len());
        let encode = |entry| {
            match format {
                Format::Json => serde_json::to_writer(&mut bytes, &entry).map(|()| bytes.push(b',')).expect(IN_MEMORY),
                Format::MessagePack => pack(&mut bytes, &entry).expect(IN_MEMORY),
            }
            bytes.len()
        };
        let ends = entries.drain(..).map(encode).collect();
        Self { name, is_packed: false, bytes, ends }
    }

    fn take_runs(format: Format, name: &'static str, runs: &mut Runs) -> Self {
        let mut bytes = Vec::with_capacity(4 * runs.0.len());
        let encode = |triple: &[u32; 3]| {
            for mut number in *triple {
                if format == Format::Json {
                    bytes.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
                    bytes.push(b',');
                } else {
                    while number >= 0x80 {
                        bytes.push(number as u8 | 0x80);
                        number >>= 7;
                    }
                    bytes.push(number as u8);
                }
            }
            bytes.len()
        };
        let ends = std::mem::take(runs).triples().iter().map(encode).collect();
        Self { name, is_packed: true, bytes, ends }
    }
}

/// Lists of one name that follow each other are joined.
fn split<'a>(format: Format, head: &ServerMessage, lists: impl Iterator<Item = &'a List>) -> Vec<Bytes> {
    let head = format.write(head);
    let (mut frames, mut part) = (Vec::new(), Part::new(format, &head));
    for list in lists {
        let (mut start, mut ends) = (0, &list.ends[..]);
        while !ends.is_empty() {
            let room = (MAX_MESSAGE_BYTES - FRAMING_BYTES).saturating_sub(part.bytes.len());
            let fitting = ends.partition_point(|end| end - start <= room).max(usize::from(part.open.is_none()));
            if fitting == 0 {
                frames.push(std::mem::replace(&mut part, Part::new(format, &head)).finish(frames.len(), true));
                continue;
            }
            part.append(list, &list.bytes[start..ends[fitting - 1]], fitting);
            (start, ends) = (ends[fitting - 1], &ends[fitting..]);
        }
    }
    frames.push(part.finish(frames.len(), false));
    frames
}

/// A frame that is being filled. MessagePack's lengths are written as 16 bits, and filled in at the end.
struct Part<'a> {
    format: Format,
    bytes: Vec<u8>,
    fields: u16,
    /// The list that entries go into, where its entries start, and how many it has.
    open: Option<(&'a List, usize, usize)>,
}

impl<'a> Part<'a> {
    fn new(format: Format, mut head: &[u8]) -> Self {
        let (mut bytes, mut fields) = (Vec::with_capacity(1024), 0);
        if format == Format::Json {
            head = &head[..head.len() - "}".len()];
        } else {
            fields = rmp::decode::read_map_len(&mut head).expect("a message is a map") as u16;
            bytes.extend([rmp::Marker::Map16.to_u8(), 0, 0]);
        }
        bytes.extend_from_slice(head);
        Self { format, bytes, fields, open: None }
    }

    fn key(&mut self, name: &str) {
        self.fields += 1;
        match self.format {
            Format::Json => [",\"", name, "\":"].iter().for_each(|text| self.bytes.extend_from_slice(text.as_bytes())),
            Format::MessagePack => rmp::encode::write_str(&mut self.bytes, name).expect(IN_MEMORY),
        }
    }

    fn append(&mut self, list: &'a List, entries: &[u8], count: usize) {
        if self.open.is_none_or(|(open, ..)| open.name != list.name) {
            self.close_list();
            self.key(list.name);
            match self.format {
                Format::Json => self.bytes.push(b'['),
                _ if list.is_packed => self.bytes.extend([rmp::Marker::Bin16.to_u8(), 0, 0]),
                _ => self.bytes.extend([rmp::Marker::Array16.to_u8(), 0, 0]),
            }
        }
        self.open.get_or_insert((list, self.bytes.len(), 0)).2 += count;
        self.bytes.extend_from_slice(entries);
    }

    fn close_list(&mut self) {
        let Some((list, start, count)) = self.open.take() else { return };
        let end = self.bytes.len();
        if self.format == Format::Json {
            self.bytes[end - 1] = b']';
        } else {
            let length = if list.is_packed { end - start } else { count } as u16;
            self.bytes[start - 2..start].copy_from_slice(&length.to_be_bytes());
        }
    }

    fn finish(mut self, number: usize, more: bool) -> Bytes {
        self.close_list();
        if more {
            self.key("more");
            self.bytes.extend(self.format.write(&true));
        }
        if number > 0 {
            self.key("part");
            self.bytes.extend(self.format.write(&number));
        }
        match self.format {
            Format::Json => self.bytes.push(b'}'),
            Format::MessagePack => self.bytes[1..3].copy_from_slice(&self.fields.to_be_bytes()),
        }
        self.bytes.into()
    }
}
