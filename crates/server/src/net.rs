//! Sockets: accepting them, limiting them, and running a WebSocket.

pub mod gate;
pub mod listener;
pub mod session;
pub mod shortcut;
pub mod tls;
