//! Shows that agreement was not for want of stimulus.

use std::collections::BTreeMap;

use multiplus_rtl::{Format, Signal};

/// What the compared signals did, with like blocks taken together.
#[derive(Default)]
pub struct Coverage {
    /// By name without numbers: whether it was ever other than zero.
    moved: BTreeMap<String, bool>,
    /// By enumeration and value: whether any signal took it.
    values: BTreeMap<(&'static str, &'static str), bool>,
}

impl Coverage {
    /// `seen` has a bit for each value that the signal took.
    pub fn add(&mut self, signal: &Signal, seen: u64) {
        let mut kind = signal.name.replace(|letter: char| letter.is_ascii_digit(), "");
        for (from, to) in [("instruction_", "data_"), ("io_", "node_")] {
            kind = kind.replace(from, to);
        }
        *self.moved.entry(kind).or_default() |= seen > 1;
        if let Format::Named(names) = signal.format {
            for (code, value) in names.values.iter().enumerate() {
                *self.values.entry((names.of, value)).or_default() |= seen >> code & 1 == 1;
            }
        }
    }

    /// The signals that never moved and the states never reached, but for those that cannot.
    pub fn holes(&self) -> Vec<String> {
        let still = self.moved.iter().filter(|(_, moved)| !**moved).map(|(name, _)| name.clone());
        let unseen =
            self.values.iter().filter(|(_, seen)| !**seen).map(|((of, value), _)| format!("{of}::{value}"));
        still.chain(unseen).filter(|hole| !UNREACHABLE.iter().any(|end| hole.ends_with(end))).collect()
    }
}

/// No slave sends a server away or makes it wait, and a memory always answers `OK`.
const UNREACHABLE: &[&str] =
    &["server.master.done", "server.master.done_ack", "server.master.retries", "memory.data_port.status"];
