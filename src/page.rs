//! The web page, the console and the JavaScript client, built into the binary.

use paintwar_server::Asset;

/// Each file of `clients` is served at its own path, other than the two pages.
macro_rules! assets {
    (pages: $($path:literal => $page:literal),*; $($kind:literal in $folder:literal: $($file:literal),*;)*) => {
        pub const ASSETS: &[Asset] = &[
            $(Asset {
                path: $path,
                content_type: "text/html; charset=utf-8",
                text: include_str!(concat!("../clients/", $page)),
            },)*
            $($(Asset {
                path: concat!("/", $folder, "/", $file),
                content_type: concat!("text/", $kind, "; charset=utf-8"),
                text: include_str!(concat!("../clients/", $folder, "/", $file)),
            },)*)*
        ];
    };
}

assets! {
    pages: "/" => "web/index.html", "/admin" => "admin/index.html";
    "css" in "web": "style.css";
    "css" in "admin": "style.css";
    "javascript" in "web":
        "actions.js", "art.js", "board.js", "camera.js", "connection.js", "controls.js", "cuts.js", "death.js",
        "displays.js", "dom.js", "feats.js", "help.js", "history.js", "hud.js", "identity.js", "labels.js",
        "leaderboard.js", "lobby.js", "main.js", "match.js", "menu.js", "messages.js", "notices.js", "outcome.js",
        "overview.js", "playback.js", "pointers.js", "problems.js", "result.js", "routes.js", "seats.js", "sound.js",
        "storage.js", "teams.js", "things.js", "visit.js";
    "javascript" in "admin":
        "api.js", "deliveries.js", "main.js", "match.js", "matches.js", "modes.js", "overview.js", "parts.js",
        "players.js", "viewer.js";
    "javascript" in "js/src":
        "backlog.js", "client.js", "clock.js", "index.js", "messages.js", "mirror.js", "motion.js", "predictor.js",
        "tiles.js";
}
