//! The scenarios that are compiled in.

use multiplus_input::Error;

/// A scenario that comes with the program.
#[derive(Clone, Copy, Debug)]
pub struct Builtin {
    name: &'static str,
    text: &'static str,
}

macro_rules! builtins {
    ($($name:literal,)+) => {
        &[$(Builtin { name: $name, text: include_str!(concat!("../scenarios/", $name, ".toml")) },)+]
    };
}

const ALL: &[Builtin] = builtins![
    "header-shift",
    "switch-contention",
    "backpressure",
    "partitions",
    "fabric-1024",
    "tree-saturation",
    "store-and-forward",
    "cut-through",
    "rendezvous",
    "circuit",
    "crossbar",
    "bus-handshake",
    "remote-read",
    "remote-write",
    "remote-fetch",
    "dma",
    "full-machine",
    "hot-spot",
    "synchronous-bus",
    "fast-network",
    "parallel-dma",
    "overlapped-replies",
    "parity-error",
    "size-vote",
    "timeout",
    "late-reply",
    "epoch-alias",
    "dead-link",
    "dead-memory",
    "noisy-links",
    "protocol-deadlock",
    "store-buffering",
    "message-passing",
    "iriw",
    "sor",
    "bubble-sort",
    "gauss",
    "placement",
    "ping-pong",
];

impl Builtin {
    /// All of them, the simplest first.
    pub fn all() -> &'static [Self] {
        ALL
    }

    /// The one called `name`.
    pub fn named(name: &str) -> Result<Self, Error> {
        ALL.iter()
            .find(|builtin| builtin.name.eq_ignore_ascii_case(name))
            .copied()
            .ok_or_else(|| Error::unknown("built-in scenario", name, ALL.iter().map(|builtin| builtin.name)))
    }

    /// Its name.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// A line on what to look for: the comment that its text begins with.
    pub fn about(self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches("# ")
    }

    /// Its TOML text.
    pub fn text(self) -> &'static str {
        self.text
    }
}
