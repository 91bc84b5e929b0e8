//! A core and the client's mirror, joined in memory with no socket.
#![expect(clippy::wildcard_enum_match_arm, reason = "a test passes over what it is not waiting for")]

mod durability;
mod feeds;
mod harness;
mod hosting;
mod parts;
mod play;
mod prediction;
mod timing;
mod trails;
mod vectors;
