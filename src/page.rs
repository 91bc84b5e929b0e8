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

assets! {}
