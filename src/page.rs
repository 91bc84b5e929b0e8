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
    "/web/controls.js", "javascript", "web/controls.js";
    "/web/death.js", "javascript", "web/death.js";
    "/web/dom.js", "javascript", "web/dom.js";
    "/web/hud.js", "javascript", "web/hud.js";
    "/web/main.js", "javascript", "web/main.js";
    "/web/match.js", "javascript", "web/match.js";
    "/web/menu.js", "javascript", "web/menu.js";
    "/web/overview.js", "javascript", "web/overview.js";
    "/web/sound.js", "javascript", "web/sound.js";
    "/web/things.js", "javascript", "web/things.js";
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
