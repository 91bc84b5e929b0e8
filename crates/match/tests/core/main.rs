//! A core and the client's mirror, joined in memory with no socket.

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
