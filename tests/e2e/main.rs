//! End to end, through the real binary and real sockets. Tests that need Valkey are ignored unless asked for.

mod admin;
mod archive;
mod backend;
mod bystanders;
mod cli;
mod cluster;
mod connections;
mod durability;
mod fixtures;
mod friends;
mod guards;
mod hosting;
mod identity;
mod layers;
mod load;
mod logins;
mod operating;
mod play;
mod ranked;
mod saved;
mod scripts;
mod stores;
mod support;
mod valkey_cluster;
mod valkey_faults;
mod webhook;
