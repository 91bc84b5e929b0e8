//! Paint War's HTTP and WebSocket server.
