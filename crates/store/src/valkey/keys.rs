//! The name of every key.
//!
//! Keys come in groups, and one script touches only one group. On Valkey Cluster a group's keys share a hash tag, and
//! so a slot. On a single Valkey there are no tags, and all matches are in one shard.
//!
//! | Group | Key | Type | Content |
//! |---|---|---|---|
//! | a shard | `match:ID` | hash | the fence, versions, metadata, checkpoint and listing; later the result |
//! | | `journal:ID` | list | the segments |
//! | | `pieces:ID`, `upload:ID:EPOCH:SERIAL` | list | a large checkpoint, and one that is being written |
//! | | `owned:NODE`, `orphans` | set | the unfinished matches that a node has, and that none has |
//! | | `owners` | set | the nodes that have an `owned` set |
//! | | `unpublished` | set | the matches whose result has yet to reach the other groups |
//! | nodes | `layout` | hash | `version`, a migration's `cursor`, and in `needs` the lowest version that may use it |
//! | | `leases` | zset | node → when its lease ends, in milliseconds of Valkey's clock |
//! | | `unleased` | zset | node with no lease → when its matches become orphans |
//! | | `node:NODE` | hash | `url`, `room`, `tiles`, `recheck` |
//! | | `healing`, `orphan_notice` | string | there for a while after a node was forgotten, or a match orphaned |
//! | lobbies | `live`, `public` | zset | ids, for listing |
//! | | `lobbies:PRESET` | zset | id → open seats |
//! | | `holds:ID` | zset | who has been sent to a seat → until when that counts |
//! | results | `results` | stream | ids, in order |
//! | | `journals`, `finished` | zset | id → when it finished, for expiry |
//! | | `publishing` | hash | id → its cursor, for a repeat of its publishing; it goes with the journal |
//! | | `chores:CHORE` | zset | id → when it is due |
//! | | `progress` | hash | how far the index, the webhook and each chore have followed `results` |
//! | | `ratings:SUBJECT` | hash | board → `MU SIGMA MATCHES NAME` |
//! | | `board:BOARD` | zset | subject → its rating in thousandths, times 65536, plus a number that breaks ties |
//! | | `deliveries` | hash | id → `ATTEMPTS SECONDS-WAITED CAUSE` |
//! | | `deliveries:waiting`, `deliveries:set_aside`, `deliveries:due` | zset | ids; id → when it is next posted |
//! | | `deliverer` | string | the node whose turn it is to deliver |
//! | notes | `notes:KIND` | hash | key → text |
//! | | `changes:KIND` | zset | `VERSION KEY` of the last changes → that version |
//! | | `progress` | hash | each kind's version |
//! | each alone | `subject:SUBJECT` | zset | `CURSOR ID` of its results, with the cursor padded so that it sorts |
//! | | `last_match:HOLDER` | string | the only match in which that holder may have a seat |
//! | | `posts:TOPIC` | hash | node → `TIME TEXT`, which it last posted |

use std::fmt::Display;

use crc16::{State, XMODEM};

/// It divides evenly among most numbers of primaries. Stored data depends on it, and on the tags that follow from it.
const SHARDS: u32 = 60;
const SLOTS: u32 = 16_384;

/// What the names of a group's keys begin with.
pub struct Group(String);

impl Group {
    pub fn key(&self, name: &str) -> String {
        format!("{}{name}", self.0)
    }

    /// Such as `match:ID`.
    pub fn key_of(&self, kind: &str, name: impl Display) -> String {
        format!("{}{kind}:{name}", self.0)
    }

    pub fn keys<const N: usize>(&self, names: [&str; N]) -> Vec<String> {
        names.map(|name| self.key(name)).into()
    }
}

pub struct Keys {
    pub shards: Vec<Group>,
    pub nodes: Group,
    pub lobbies: Group,
    pub results: Group,
    pub notes: Group,
    /// For keys that no script uses together with another, and that may be in any slot.
    pub alone: Group,
}

/// The first number whose slot lies in the middle of one of `SHARDS` equal ranges. A new cluster gives each primary an
/// equal range of slots, and so an equal number of shards.
fn tag_in_range(range: u32) -> u32 {
    let middle = (2 * range + 1) * SLOTS / (2 * SHARDS);
    let slot = |tag: u32| u32::from(State::<XMODEM>::calculate(tag.to_string().as_bytes())) % SLOTS;
    (0..).find(|&tag| slot(tag).abs_diff(middle) < 32).expect("numbers reach every slot")
}

impl Keys {
    pub fn single(prefix: &str) -> Self {
        let group = || Group(format!("{prefix}:"));
        Self {
            shards: vec![group()],
            nodes: group(),
            lobbies: group(),
            results: group(),
            notes: group(),
            alone: group(),
        }
    }

    pub fn sharded(prefix: &str) -> Self {
        // The three busy groups fall on different primaries, if there are three or more.
        let group = |tag: &str| Group(format!("{prefix}:{{{tag}}}:"));
        Self {
            shards: (0..SHARDS).map(|shard| group(&tag_in_range(shard).to_string())).collect(),
            nodes: group("b"),
            lobbies: group("c"),
            results: group("a"),
            notes: group("d"),
            alone: Group(format!("{prefix}:")),
        }
    }

    pub fn shard_number(&self, id: &str) -> usize {
        crc32fast::hash(id.as_bytes()) as usize % self.shards.len()
    }

    pub fn shard(&self, id: &str) -> &Group {
        &self.shards[self.shard_number(id)]
    }

    pub fn of_match(&self, id: &str) -> String {
        self.shard(id).key_of("match", id)
    }

    pub fn journal(&self, id: &str) -> String {
        self.shard(id).key_of("journal", id)
    }
}

#[test]
fn the_names_that_stored_data_depends_on_stay_as_they_are() {
    assert_eq!(Keys::single("p").of_match("0123456789abcdef"), "p:match:0123456789abcdef");
    let keys = Keys::sharded("p");
    assert_eq!(keys.of_match("0123456789abcdef"), "p:{4}:match:0123456789abcdef");
    let all: String = keys.shards.iter().map(|shard| shard.key("")).collect();
    assert_eq!(crc32fast::hash(all.as_bytes()), 209_417_593);
}
