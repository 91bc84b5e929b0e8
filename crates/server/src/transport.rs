//! Sockets, TLS, HTTP, WebSocket frames and their time-outs. It knows nothing of what a match does.

pub mod app;
mod client_timer;
pub mod http;
pub mod listener;
pub mod session;
