//! The Lua scripts. Each call of one is atomic.

use std::sync::LazyLock;

pub struct Script {
    pub source: String,
    pub hash: String,
}

impl Script {
    fn new(source: String) -> Self {
        Self { hash: redis::Script::new(&source).get_hash().into(), source }
    }
}

/// A Valkey that is full refuses a script outright unless its first line says otherwise. Only what makes a new match is
/// refused, so that running ones, leases and expiry go on.
const EVEN_IF_FULL: &str = "#!lua flags=allow-oom";
const UNLESS_FULL: &str = "#!lua";

/// Lua can pass only a few thousand arguments, so an operation that has a long list reads it from `ARGV`.
const DISPATCH: &str = "return operations[ARGV[1]](unpack(ARGV, 3, math.min(#ARGV, 1000)))";

macro_rules! script {
    ($name:ident, $first_line:expr, $file:literal) => {
        pub static $name: LazyLock<Script> = LazyLock::new(|| {
            Script::new([$first_line, include_str!("lua/prelude.lua"), include_str!($file), DISPATCH].join("\n"))
        });
    };
}

script!(DELIVERIES, EVEN_IF_FULL, "lua/deliveries.lua");
script!(ENDINGS, EVEN_IF_FULL, "lua/endings.lua");
script!(JOURNALS, EVEN_IF_FULL, "lua/journals.lua");
script!(NEW_JOURNALS, UNLESS_FULL, "lua/journals.lua");
script!(LOBBIES, EVEN_IF_FULL, "lua/lobbies.lua");
script!(NODES, EVEN_IF_FULL, "lua/nodes.lua");
script!(NOTES, EVEN_IF_FULL, "lua/notes.lua");
script!(OWNING, EVEN_IF_FULL, "lua/owning.lua");
script!(RESULTS, EVEN_IF_FULL, "lua/results.lua");

pub static APPENDS: LazyLock<Script> =
    LazyLock::new(|| Script::new([EVEN_IF_FULL, include_str!("lua/appends.lua")].join("\n")));
