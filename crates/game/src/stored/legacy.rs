//! Formats 1 and 2, which are read and never written. Nothing here may change, except to follow the types that it
//! converts to.

mod checkpoint;
mod checksum;
mod command;
mod parts;
mod territory;

pub use checkpoint::read_checkpoint;
pub use checksum::checksum;
pub use command::Command;
