//! The web page and the JavaScript client, built into the binary.

use paintwar_server::Asset;

macro_rules! assets {
    ($($path:literal, $kind:literal, $file:literal;)*) => {
        pub const ASSETS: &[Asset] = &[$(Asset {
            path: $path,
            content_type: concat!("text/", $kind, "; charset=utf-8"),
            text: include_str!(concat!("../clients/", $file)),
        },)*];
    };
}

assets! {
    "/", "html", "web/index.html";
    "/web/style.css", "css", "web/style.css";
    "/web/actions.js", "javascript", "web/actions.js";
    "/web/art.js", "javascript", "web/art.js";
    "/web/board.js", "javascript", "web/board.js";
    "/web/camera.js", "javascript", "web/camera.js";
    "/web/connection.js", "javascript", "web/connection.js";
    "/web/controls.js", "javascript", "web/controls.js";
    "/web/cuts.js", "javascript", "web/cuts.js";
    "/web/death.js", "javascript", "web/death.js";
    "/web/displays.js", "javascript", "web/displays.js";
    "/web/dom.js", "javascript", "web/dom.js";
    "/web/help.js", "javascript", "web/help.js";
    "/web/hud.js", "javascript", "web/hud.js";
    "/web/lobby.js", "javascript", "web/lobby.js";
    "/web/main.js", "javascript", "web/main.js";
    "/web/match.js", "javascript", "web/match.js";
    "/web/menu.js", "javascript", "web/menu.js";
    "/web/messages.js", "javascript", "web/messages.js";
    "/web/notices.js", "javascript", "web/notices.js";
    "/web/overview.js", "javascript", "web/overview.js";
    "/web/playback.js", "javascript", "web/playback.js";
    "/web/pointers.js", "javascript", "web/pointers.js";
    "/web/problems.js", "javascript", "web/problems.js";
    "/web/result.js", "javascript", "web/result.js";
    "/web/routes.js", "javascript", "web/routes.js";
    "/web/saved.js", "javascript", "web/saved.js";
    "/web/sound.js", "javascript", "web/sound.js";
    "/web/teams.js", "javascript", "web/teams.js";
    "/web/things.js", "javascript", "web/things.js";
    "/web/visit.js", "javascript", "web/visit.js";
    "/js/src/backlog.js", "javascript", "js/src/backlog.js";
    "/js/src/client.js", "javascript", "js/src/client.js";
    "/js/src/clock.js", "javascript", "js/src/clock.js";
    "/js/src/index.js", "javascript", "js/src/index.js";
    "/js/src/messages.js", "javascript", "js/src/messages.js";
    "/js/src/mirror.js", "javascript", "js/src/mirror.js";
    "/js/src/motion.js", "javascript", "js/src/motion.js";
    "/js/src/predictor.js", "javascript", "js/src/predictor.js";
    "/js/src/tiles.js", "javascript", "js/src/tiles.js";
}
